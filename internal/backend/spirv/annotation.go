package spirv

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// metadataSection holds what describes a module and is not to be emitted.
const metadataSection = "llvm.metadata"

// annotate puts each UserSemantic of a global, a function or a local variable where clang's annotate attribute goes.
func annotate(p *lower.Program) {
	m := p.Module
	row := m.Struct(false, ir.Ptr, ir.Ptr, ir.Ptr, ir.I32, ir.Ptr)
	var rows []*ir.Value
	list := func(address *ir.Value, ds []lower.Decoration) {
		for _, note := range annotations(m, address, ds) {
			rows = append(rows, m.Aggregate(row, note))
		}
	}
	for _, v := range p.Variables {
		list(v.Global.Address, v.Decorations)
	}
	for _, d := range p.Decorated {
		switch v := d.Value.Resolved(); {
		case d.Value.Op == ir.OpAddress:
			list(d.Value, d.Decorations)
		case v.Op == ir.OpAlloca && v.Block != nil:
			annotateLocal(m, v, d.Decorations)
		}
	}
	if len(rows) > 0 {
		addList(m, "llvm.global.annotations", rows).Section = metadataSection
	}
}

func annotateLocal(m *ir.Module, variable *ir.Value, ds []lower.Decoration) {
	block := variable.Block
	for _, note := range slices.Backward(annotations(m, variable, ds)) {
		call := block.Func.NewValue(ir.OpCall, ir.Void, note...)
		call.Ref = m.Declare("llvm.var.annotation.p0.p0", ir.Reads|ir.Writes, ir.Void, ir.Ptr, ir.Ptr, ir.Ptr, ir.I32, ir.Ptr)
		call.Block, call.Pos = block, variable.Pos
		block.Values = slices.Insert(block.Values, slices.Index(block.Values, variable)+1, call)
	}
}

// annotations returns LLVM's fields for each: the address, the text, and no file, line or arguments.
func annotations(m *ir.Module, address *ir.Value, ds []lower.Decoration) (notes [][]*ir.Value) {
	for _, d := range ds {
		if d.Kind != spirv.DecorationUserSemantic || d.Member >= 0 {
			continue
		}
		text, _ := spirv.DecodeString(d.Operands)
		bytes := m.Bytes(append([]byte(text), 0))
		g := m.NewGlobal("annotation", bytes.Type, 0)
		g.Init, g.Constant, g.Linkage, g.Section = bytes, true, ir.Internal, metadataSection
		owner := (&ir.Builder{Module: m}).Cast(ir.OpAddrSpaceCast, address, ir.Ptr)
		notes = append(notes, []*ir.Value{owner, g.Address, m.Zero(ir.Ptr), m.Zero(ir.I32), m.Zero(ir.Ptr)})
	}
	return notes
}
