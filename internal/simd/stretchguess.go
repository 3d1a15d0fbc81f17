package simd

import (
	"math/bits"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// These guess from an address's arithmetic whether lanes share a stretch of memory. A wrong guess costs only a test.

// tableIndex finds the one summand of an address that comes from the lanes' data, if it is small. It
// returns that, the bytes for each of its steps, and the greatest offset that it gives.
func (w *widener) tableIndex(pointer *ir.Value) (entry *ir.Value, stride, greatest int64) {
	var found []analysis.Term
	var visit func(v *ir.Value, stride int64)
	visit = func(v *ir.Value, stride int64) {
		switch {
		case !w.followsData(v):
		case v.Op == ir.OpAdd && len(found) < 2:
			visit(v.Args[0], stride)
			visit(v.Args[1], stride)
		case v.Op == ir.OpSExt && v.Args[0].Type == ir.I32, v.Op == ir.OpZExt && v.Args[0].Type == ir.I32:
			visit(v.Args[0], stride)
		case v.Op == ir.OpMul && v.Args[1].Op == ir.OpConst && v.Args[1].Imm <= CacheLine:
			visit(v.Args[0], stride*v.Args[1].Signed())
		case v.Op == ir.OpShl && v.Args[1].Op == ir.OpConst && v.Args[1].Imm <= 6:
			visit(v.Args[0], stride<<v.Args[1].Imm)
		default:
			found = append(found, analysis.Term{Index: v, Stride: stride})
		}
	}
	for _, term := range analysis.Decompose(w.m, pointer).Terms {
		visit(term.Index, term.Stride)
	}
	if len(found) != 1 || found[0].Stride <= 0 || found[0].Stride > pageBytes {
		return nil, 0, 0
	}
	if w.ranges == nil {
		w.ranges = analysis.NewRanges(w.Divergence, w.shapes)
	}
	entry, stride = found[0].Index, found[0].Stride
	values, _ := w.ranges.At(entry, entry.Block)
	if values.High <= 0 || values.High > pageBytes || values.Low < -values.High { // a difference is seldom negative where it indexes
		return nil, 0, 0
	}
	return entry, stride, values.High * stride
}

// followsData reports whether a value is made from what each lane has loaded for itself.
func (w *widener) followsData(v *ir.Value) bool {
	return w.differsInRow(v, func(v *ir.Value) bool {
		return v.Effects()&ir.Reads != 0 || v.Op == ir.OpLoad || v.Op == ir.OpBuiltin && opOf(v).kind != opLane
	})
}

// differsInRow reports whether v is made from a value for which match holds, by way of values that differ within a register's worth of lanes.
func (w *widener) differsInRow(v *ir.Value, match func(*ir.Value) bool) bool {
	differs := func(v *ir.Value) bool { return w.flatRun(w.of(v)) < w.f.Machine.Lanes() }
	return analysis.DependsOn(v, differs, func(v *ir.Value) bool { return differs(v) && match(v) })
}

// mayRunAlongRow reports whether an address follows from the lanes' place alone, and not by long steps.
func (w *widener) mayRunAlongRow(pointer *ir.Value) bool {
	const longest = rowRegisters * CacheLine
	n := w.f.Machine.Lanes()
	return !w.followsData(pointer) && !w.differsInRow(pointer, func(v *ir.Value) bool {
		if s := w.of(v); s.run >= n {
			return s.offset(n-1) < 0 || s.offset(n-1) > longest
		}
		// What differs only because lanes may have come different ways is mostly the same in all.
		return w.takesLongSteps(v, longest/int64(n)) && w.differsInRow(v, func(v *ir.Value) bool { return !w.IsVarying(v) })
	})
}

// takesLongSteps reports whether an instruction may move neighbouring lanes further apart than a step, or out of order.
func (w *widener) takesLongSteps(v *ir.Value, step int64) bool {
	switch v.Op {
	case ir.OpMul: // by the length of a row, if it is not a constant
		return v.Args[1].Op != ir.OpConst || v.Args[1].Imm > uint64(step)
	case ir.OpShl:
		return v.Args[1].Op != ir.OpConst || v.Args[1].Imm >= uint64(bits.Len64(uint64(step)))
	case ir.OpGEP:
		return w.IsVarying(v.Args[1]) && w.m.SizeOf(v.Elem) > step
	}
	// A mask that is not a constant is a select, and so is a complement.
	return v.Op == ir.OpURem || v.Op == ir.OpSRem || (v.Op == ir.OpAnd || v.Op == ir.OpXor) && v.Args[1].Op == ir.OpConst && v.Args[1].Signed() > 1
}

// mayFillTile reports whether an address follows from consecutive numbers, cut into rows of at least a register's worth.
func (w *widener) mayFillTile(pointer *ir.Value) bool {
	n := w.f.Machine.Lanes()
	return !w.followsData(pointer) && w.differsInRow(pointer, func(v *ir.Value) bool {
		return analysis.IsDivision(v) && v.Args[1].Op == ir.OpConst && v.Args[1].Signed() >= int64(n) &&
			w.of(v.Args[0]).run >= n && w.of(v.Args[0]).offset(n-1) == int64(n-1)
	})
}
