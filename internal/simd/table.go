package simd

import (
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// tableOf returns the constant that a load reads a word of, if that fits two registers.
func (w *widener) tableOf(v *ir.Value) *ir.Global {
	machine := w.f.Machine
	if !w.f.uses.tables || v.Op != ir.OpLoad || v.Type != ir.I32 && v.Type != ir.F32 || !machine.hasGathers || w.width() < machine.Lanes() || !w.IsVarying(v.Args[0]) {
		return nil
	}
	address := analysis.Decompose(w.m, v.Args[0])
	g := address.Root.Global()
	if g == nil || !g.Constant || g.Init == nil || w.m.SizeOf(g.Type) > int64(2*machine.Lanes()*wordBytes) ||
		address.Offset%wordBytes != 0 || address.StrideWithin(wordBytes) != wordBytes {
		return nil
	}
	for offset := int64(0); offset < w.m.SizeOf(g.Type); offset += wordBytes {
		if analysis.ConstantAt(w.m, g.Init, offset, v.Type) == nil {
			return nil
		}
	}
	return g
}

// lookUp does such a load as permutations.
func (w *widener) lookUp(v *ir.Value, table *ir.Global) *ir.Value {
	b, n, words := w.b, w.f.Machine.Lanes(), w.m.SizeOf(table.Type)/wordBytes
	w.f.Applied(v.Pos, "a table of %d words is looked up by permutation", words)
	address := analysis.Decompose(w.m, v.Args[0])
	index := b.Int(w.vectorType(ir.I32), address.Offset/wordBytes)
	for _, term := range address.Terms {
		index = b.Add(b.Mul(b.Resize(w.vector(term.Index), index.Type, true), b.Int(index.Type, term.Stride/wordBytes)), index)
	}
	register := func(first int64) *ir.Value {
		entries := make([]*ir.Value, n)
		for i := range entries {
			entries[i] = analysis.ConstantAt(w.m, table.Init, min(first+int64(i), words-1)*wordBytes, v.Type)
		}
		return b.Compose(ir.Vector(v.Type, n), entries...)
	}
	var parts []*ir.Value
	for lane := 0; lane < w.width(); lane += n {
		chosen := slice(b, index, lane, n)
		sources := b.And(chosen, b.Int(chosen.Type, int64(n-1)))
		part := permute(b, register(0), sources)
		if words > int64(n) {
			part = b.Select(b.Compare(ir.EQ, chosen, sources), part, permute(b, register(int64(n)), sources))
		}
		parts = append(parts, part)
	}
	return b.Select(w.vector(pass.GuardOf(w.m, v)), concat(b, parts), b.Zero(w.vectorType(v.Type)))
}
