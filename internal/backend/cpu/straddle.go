package cpu

import (
	"math/bits"

	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// A workgroup that copies a tile with a halo takes a counter apart, as in `i / 18` and
// `i % 18`. A register's lanes then straddle two rows, and are contiguous in each.

const (
	narrowestRow = 8
	// A subgroup that is much shorter than a row mostly wins its bet on staying in one.
	widestRowInSubgroups = 8
	rowDepth             = 16
)

// progress is how an index is expected to go from one lane to the next.
type progress struct {
	step int64
	row  int64 // how many lanes do so in a run at best, or 0 if all do
}

func (p progress) plus(q progress, factor int64) progress {
	if p.row == 0 || q.row != 0 && q.row < p.row {
		p.row = q.row
	}
	return progress{p.step + q.step*factor, p.row}
}

// progressOf is a guess. Nothing but speed depends on it.
func (a *analysis) progressOf(v *ir.Value, depth int) (p progress, known bool) {
	if s := a.of(v); !s.isGuarded() && s.run >= min(narrowestRow, int(a.lanes)) && s.run > 1 {
		return progress{step: s.offset(1) - s.offset(0)}, true
	}
	if depth == 0 || len(v.Args) == 0 || len(v.Args) > 3 || v.Op == ir.OpPhi || v.Effects() != 0 {
		return p, false
	}
	first := 0
	if v.Op == ir.OpSelect {
		first = 1
	}
	x, known := a.progressOf(v.Args[first], depth-1)
	if !known || len(v.Args) == 1 {
		return x, known && (v.Op == ir.OpSExt || v.Op == ir.OpZExt || v.Op == ir.OpTrunc || v.Op == ir.OpFreeze)
	}
	last := v.Args[len(v.Args)-1]
	y, known := a.progressOf(last, depth-1)
	switch {
	case !known:
	case v.Op == ir.OpAdd:
		return x.plus(y, 1), true
	case v.Op == ir.OpSub:
		return x.plus(y, -1), true
	case v.Op == ir.OpGEP:
		return x.plus(y, a.m.SizeOf(v.Elem)), true
	case v.Op == ir.OpMul && last.Op == ir.OpConst:
		return p.plus(x, last.Signed()), true
	case isDivision(v) && last.Op == ir.OpConst && x.step == 1:
		if p = (progress{row: last.Signed()}); isRemainder(v) {
			p.step = 1
		}
		return p.plus(x, 0), true
	case isMinOrMax(v) || v.Op == ir.OpSelect:
		if x.step == 0 {
			x, y = y, x
		}
		return x.plus(y, 0), true
	default:
		return x.plus(y, 0), x.step == 0 && y.step == 0
	}
	return p, false
}

// straddling returns how many lanes of an access are likely to lie in two rows at most, or 0.
func (w *widener) straddling(v *ir.Value) int {
	bytes, machine := w.m.SizeOf(v.AccessType()), w.k.options.Machine
	p, known := w.progressOf(v.Args[0], rowDepth)
	if !known || p.step != bytes || p.row < narrowestRow || p.row > widestRowInSubgroups*int64(w.lanes) || w.lanes < narrowestRow || !machine.hasMaskedAccess(bytes) {
		return 0
	}
	for _, term := range pass.Decompose(w.m, v.Args[0]).Terms {
		if term.Index.Flags&flagExact == 0 { // it might wrap between lanes
			return 0
		}
	}
	if base, _, scale := w.indexed(v.Args[0]); base == nil || bytes%scale != 0 {
		return 0
	}
	return min(w.width(), machine.lanes(), 1<<(bits.Len64(uint64(p.row))-1))
}

// straddled does an access as two masked ones for each chunk of lanes: for those in line
// with its first lane, and with its last. Any others go separately.
func (w *widener) straddled(v, mask *ir.Value, chunk int) *ir.Value {
	b, t := w.b, ir.Vector(v.AccessType(), chunk)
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
		b.When(b.Not(likely(b, b.Not(w.any(rest)))), func() { w.scattered(v, rest) })
		return nil
	}
	most := concat(b, loaded)
	return b.If(likely(b, b.Not(w.any(rest))), func() []*ir.Value { return []*ir.Value{most} },
		func() []*ir.Value { return []*ir.Value{b.Select(rest, w.scattered(v, rest), most)} })[0]
}
