package pipeline

import (
	"encoding/binary"
	"encoding/json"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// addInfo gives each CPU kernel its abi.Info.
func addInfo(result *Result, o *Options) {
	m, taken := result.Module, map[string]bool{}
	for _, f := range m.Funcs {
		taken[f.Name] = true
	}
	for _, g := range m.Globals {
		taken[g.Name] = true
	}
	for i := range result.Kernels {
		k := &result.Kernels[i]
		info := abi.Info{
			Version: abi.Version, Lanes: uint32(k.Lanes), Local: k.Local,
			Interface: k.Fingerprint(), WorkgroupBytes: k.WorkgroupBytes, SubgroupBytes: k.SubgroupBytes,
		}
		if k.Shader {
			info.Flags |= abi.FlagShader
		}
		if o.NoGlobalOffset {
			info.Flags |= abi.FlagNoGlobalOffset
		}
		data, _ := binary.Append(nil, binary.LittleEndian, &info) // its size is fixed
		words := make([]int64, len(data)/8)
		_, _ = binary.Decode(data, binary.LittleEndian, words)
		name := k.Symbol + "_info"
		for taken[name] {
			name += "_"
		}
		contents := m.Ints(ir.I64, words)
		g := m.NewGlobal(name, contents.Type, 0)
		g.Init, g.Constant, g.Align = contents, true, 8
		k.InfoSymbol, taken[name] = g.Name, true
	}
}

func embedProperties(code *ir.Module, m *spirv.Module, o *Options) error {
	properties, err := m.Reflect(spirv.ReflectOptions{Entry: o.Entry, Specs: o.Specs})
	if err != nil {
		return err
	}
	text, err := json.Marshal(properties)
	code.Metadata = append(code.Metadata, ir.NamedNode{
		Name: "spirv2ll.properties", Node: ir.Tuple(ir.Tuple(ir.StringNode(string(text)))),
	})
	return err
}
