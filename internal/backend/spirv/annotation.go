package spirv

import (
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// metadataSection holds what describes a module and is not to be emitted.
const metadataSection = "llvm.metadata"

// listAnnotations puts the UserSemantic of functions and globals where clang's annotate attribute goes.
func listAnnotations(p *lower.Program) {
	m := p.Module
	row := m.Struct(false, ir.Ptr, ir.Ptr, ir.Ptr, ir.I32, ir.Ptr)
	var rows []*ir.Value
	annotate := func(address *ir.Value, ds []lower.Decoration) {
		for _, d := range ds {
			if d.Kind != spirv.DecorationUserSemantic || d.Member >= 0 {
				continue
			}
			text, _ := spirv.DecodeString(d.Operands)
			bytes := m.Bytes(append([]byte(text), 0))
			g := m.NewGlobal("annotation", bytes.Type, 0)
			g.Init, g.Constant, g.Linkage, g.Section = bytes, true, ir.Internal, metadataSection
			owner := (&ir.Builder{Module: m}).Cast(ir.OpAddrSpaceCast, address, ir.Ptr)
			rows = append(rows, m.Aggregate(row, []*ir.Value{owner, g.Address, m.Zero(ir.Ptr), m.Zero(ir.I32), m.Zero(ir.Ptr)}))
		}
	}
	for _, v := range p.Variables {
		annotate(v.Global.Address, v.Decorations)
	}
	for _, d := range p.Decorated {
		if d.Value.Op == ir.OpAddress {
			annotate(d.Value, d.Decorations)
		}
	}
	if len(rows) > 0 {
		addList(m, "llvm.global.annotations", rows).Section = metadataSection
	}
}
