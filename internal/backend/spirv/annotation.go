package spirv

import (
	"github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// metadataSection holds what describes a module and is not to be emitted.
const metadataSection = "llvm.metadata"

// listAnnotations puts the UserSemantic of functions and globals where clang's annotate attribute goes.
func listAnnotations(p *lower.Program) {
	m := p.Module
	row := m.Struct(false, llvmgen.Ptr, llvmgen.Ptr, llvmgen.Ptr, llvmgen.I32, llvmgen.Ptr)
	var rows []*llvmgen.Value
	annotate := func(address *llvmgen.Value, ds []lower.Decoration) {
		for _, d := range ds {
			if d.Kind != spirv.DecorationUserSemantic || d.Member >= 0 {
				continue
			}
			text, _ := spirv.DecodeString(d.Operands)
			bytes := m.Bytes(append([]byte(text), 0))
			g := m.NewGlobal("annotation", bytes.Type, 0)
			g.Init, g.Constant, g.Linkage, g.Section = bytes, true, llvmgen.Internal, metadataSection
			owner := (&llvmgen.Builder{Module: m}).Cast(llvmgen.OpAddrSpaceCast, address, llvmgen.Ptr)
			rows = append(rows, m.Aggregate(row, []*llvmgen.Value{owner, g.Address, m.Zero(llvmgen.Ptr), m.Zero(llvmgen.I32), m.Zero(llvmgen.Ptr)}))
		}
	}
	for _, v := range p.Variables {
		annotate(v.Global.Address, v.Decorations)
	}
	for _, d := range p.Decorated {
		if d.Value.Op == llvmgen.OpAddress {
			annotate(d.Value, d.Decorations)
		}
	}
	if len(rows) > 0 {
		addList(m, "llvm.global.annotations", rows).Section = metadataSection
	}
}
