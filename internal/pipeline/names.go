package pipeline

import (
	"cmp"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/byname"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// nameBuffers gives each buffer the names that only reflection knows.
func nameBuffers(kernels []abi.Kernel, m *spirv.Module, o *Options) {
	for _, k := range kernels {
		if !slices.ContainsFunc(k.Params, func(p abi.Param) bool { return p.Block != "" }) {
			continue
		}
		properties, err := m.Reflect(spirv.ReflectOptions{Entry: k.Entry + ":" + k.Model().String(), Specs: o.Specs})
		if err != nil {
			continue // it is too large to describe, and the blocks' names will do
		}
		for _, b := range properties.EntryPoints[0].Bindings {
			for i := range k.Params {
				p := &k.Params[i]
				if p.Kind == abi.Buffer && p.Set == b.Set && p.Binding == b.Binding && p.Block == b.Type.Name && len(b.Type.Members) == 1 {
					p.Name, p.Member = cmp.Or(p.Name, byname.Of(b).Own[0]), b.Type.Members[0].Name
				}
			}
		}
	}
}
