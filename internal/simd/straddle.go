package simd

import (
	"math/bits"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// A workgroup that copies a tile with a halo takes a counter apart, as in `i / 18` and
// `i % 18`. A register's lanes then straddle two rows, and are contiguous in each.

const (
	narrowestRow = 8
	// A subgroup that is much shorter than a row mostly stays in one, as speculation has it.
	widestRowInSubgroups = 8
)

// straddling returns how many lanes of an access are likely to lie in two rows at most, or 0.
func (w *widener) straddling(v *ir.Value) int {
	bytes, machine := w.m.SizeOf(v.AccessType()), w.f.Machine
	if !w.f.uses.straddles || w.lanes < narrowestRow || !machine.hasMaskedAccess(bytes) {
		return 0
	}
	stride := analysis.GuessStride(v.Args[0], func(v *ir.Value) (int64, bool) {
		s := w.of(v)
		return s.offset(1) - s.offset(0), !s.isGuarded() && s.run >= narrowestRow
	})
	if !stride.Known || stride.Step != bytes || stride.Period < narrowestRow || stride.Period > widestRowInSubgroups*int64(w.lanes) {
		return 0
	}
	for _, term := range analysis.Decompose(w.m, v.Args[0]).Terms {
		if term.Index.Flags&ir.Exact == 0 && !w.IsUniform(term.Index) { // it might wrap between lanes
			return 0
		}
	}
	if base, _, scale := w.indexed(v.Args[0]); base == nil || bytes%scale != 0 {
		return 0
	}
	return min(w.width(), machine.Lanes(), 1<<(bits.Len64(uint64(stride.Period))-1))
}

// straddled does an access as two masked ones for each chunk of lanes: for those in line
// with its first lane, and with its last. Any others go separately.
func (w *widener) straddled(v, mask *ir.Value, chunk int) *ir.Value {
	b, t := w.b, ir.Vector(v.AccessType(), chunk)
	w.f.Applied(v.Pos, "an access that straddles two rows is two masked ones")
	base, index, scale := w.indexed(v.Args[0])
	steps := make([]int64, chunk)
	for lane := range steps {
		steps[lane] = int64(lane) * b.SizeOf(t.Elem) / scale
	}
	var loaded, left []*ir.Value
	for first := 0; first < w.width(); first += chunk {
		starts := b.Sub(slice(b, index, first, chunk), b.Ints(index.Type.Elem, steps))
		result, waiting := b.Zero(t), slice(b, mask, first, chunk)
		for _, lane := range [...]int{0, chunk - 1} {
			start := b.Emit(ir.OpExtractElement, index.Type.Elem, starts, i32(b, lane))
			pointer, inLine := b.GEP(b.Array(ir.I8, int(scale)), base, start), b.And(waiting, b.Compare(ir.EQ, starts, b.Splat(start, starts.Type)))
			if waiting = b.Xor(waiting, inLine); v.Op == ir.OpStore {
				b.IntrinsicOf(ir.Void, ir.MaskedStore, slice(b, w.vector(v.Args[1]), first, chunk), pointer, inLine).Align = v.Align
				continue
			}
			result = b.IntrinsicOf(t, ir.MaskedLoad, pointer, inLine, result)
			result.Align = v.Align
		}
		loaded, left = append(loaded, result), append(left, waiting)
	}
	rest := concat(b, left)
	if v.Op == ir.OpStore {
		b.When(b.Not(Likely(b, b.Not(w.any(rest)))), func() { w.scattered(v, rest) })
		return nil
	}
	most := concat(b, loaded)
	return b.If(Likely(b, b.Not(w.any(rest))), func() []*ir.Value { return []*ir.Value{most} },
		func() []*ir.Value { return []*ir.Value{b.Select(rest, w.scattered(v, rest), most)} })[0]
}
