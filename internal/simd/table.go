package simd

import (
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// tableOf returns the constant that a load reads an element of, if permuting all of it is cheaper than a gather.
func (w *widener) tableOf(v *ir.Value) *ir.Global {
	machine := w.f.Machine
	if !w.f.uses.tables || !fitsWord(v) || w.width() < machine.Lanes() || !w.IsVarying(v.Args[0]) {
		return nil
	}
	address, size := analysis.Decompose(w.m, v.Args[0]), w.m.SizeOf(v.Type)
	g := address.Root.Global()
	if g == nil || !g.Constant || g.Init == nil || w.m.SizeOf(g.Type) > machine.tableBytes || w.m.SizeOf(g.Type) < size ||
		address.Offset%size != 0 || address.StrideWithin(size) != size {
		return nil
	}
	for offset := int64(0); offset < w.m.SizeOf(g.Type); offset += size {
		if analysis.ConstantAt(w.m, g.Init, offset, v.Type) == nil {
			return nil
		}
	}
	return g
}

// lookUp does such a load as permutations.
func (w *widener) lookUp(v *ir.Value, table *ir.Global) *ir.Value {
	b, n, size, bytes := w.b, w.f.Machine.Lanes(), w.m.SizeOf(v.Type), w.m.SizeOf(table.Type)
	w.f.Applied(v.Pos, "a table of %d elements is looked up by permutation", bytes/size)
	address := analysis.Decompose(w.m, v.Args[0])
	offsets := b.Int(w.vectorType(ir.I32), address.Offset)
	for _, term := range address.Terms {
		offsets = b.Add(b.Mul(b.Resize(w.vector(term.Index), offsets.Type, true), b.Int(offsets.Type, term.Stride)), offsets)
	}
	var registers, parts []*ir.Value
	for first := int64(0); first < bytes; first += int64(n) * wordBytes {
		entries := make([]*ir.Value, int64(n)*wordBytes/size)
		for i := range entries {
			entries[i] = analysis.ConstantAt(w.m, table.Init, min(first+int64(i)*size, bytes-size), v.Type)
		}
		registers = append(registers, b.Bitcast(b.Compose(ir.Vector(v.Type, len(entries)), entries...), ir.Vector(ir.I32, n)))
	}
	for lane := 0; lane < w.width(); lane += n {
		parts = append(parts, w.elementAt(registers, slice(b, offsets, lane, n), v.Type, false))
	}
	return b.Select(w.vector(pass.GuardOf(w.m, v)), concat(b, parts), b.Zero(w.vectorType(v.Type)))
}
