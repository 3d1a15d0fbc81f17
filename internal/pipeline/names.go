package pipeline

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// nameAfterMembers gives a buffer whose variable has no name that of its only
// member, which is what GLSL's `buffer Values { float values[]; };` calls it.
func nameAfterMembers(kernels []abi.Kernel, m *spirv.Module, o *Options) {
	for _, k := range kernels {
		lacksName := func(p abi.Param) bool { return p.Kind == abi.Buffer && p.Name == "" && p.Block != "" }
		if !slices.ContainsFunc(k.Params, lacksName) {
			continue
		}
		properties, err := m.Reflect(spirv.ReflectOptions{Entry: k.Entry + ":" + spirv.ExecutionModelGLCompute.String(), Specs: o.Specs})
		if err != nil {
			continue // it is too large to describe, and the blocks' names will do
		}
		for _, b := range properties.EntryPoints[0].Bindings {
			for i, p := range k.Params {
				if lacksName(p) && p.Set == b.Set && p.Binding == b.Binding && p.Block == b.Name && len(b.Type.Members) == 1 {
					k.Params[i].Name = b.Type.Members[0].Name
				}
			}
		}
	}
}
