package simd

import (
	"math/bits"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Indices are clamped, divided into coordinates and masked, and after that have no
// stride that can be proved. Nearly always they have one all the same. Speculation gives
// such a value the shape that it usually has, and a scalar guard tells when it does.

// speculate returns a guarded shape for a value that would be varying, or varying.
func (a *shapes) speculate(v *ir.Value) shape {
	if v.Type.Kind != ir.KindInt || v.Effects() != 0 && !analysis.IsDivision(v) || len(v.Args) == 0 {
		return varying
	}
	if v.Op == ir.OpSelect {
		return a.speculateSelect(v)
	}
	s, strided := a.uniform(), 0
	for _, arg := range v.Args {
		x := a.of(arg)
		s.run, s.risk = min(s.run, x.run), max(s.risk, x.risk)
		if x.offsets != nil {
			strided++
		}
	}
	switch {
	case s.run == 1 || strided > 1 && !analysis.IsExtremum(v):
		return varying
	case strided == 0:
		return s
	}
	index, other := a.indexOperands(v)
	if index == nil {
		return varying
	}
	x := a.withOffsets(s.run, 64, a.of(index).offset)
	x.risk = a.of(index).risk
	if least, greatest := x.extent(); x.offsets == nil || least < 0 || greatest >= exactSlack || v.Type.Bits < 32 {
		return varying
	}
	offset, added := a.speculateOffsets(v, x, other)
	if offset == nil {
		return varying
	}
	result := a.withOffsets(s.run, v.Type.Bits, offset)
	result.risk = max(s.risk, added)
	return result
}

// indexOperands returns the operand that has offsets and the one that has none, or nil. Of a
// coordinate and its mirror image, as at the edge of a picture, it takes the one that rises.
func (a *shapes) indexOperands(v *ir.Value) (index, other *ir.Value) {
	switch {
	case len(v.Args) != 2:
		return nil, nil
	case a.of(v.Args[0]).prevailsOver(a.of(v.Args[1])):
		return v.Args[0], v.Args[1]
	case a.of(v.Args[1]).prevailsOver(a.of(v.Args[0])) && (v.Op.IsCommutative() || analysis.IsExtremum(v)):
		return v.Args[1], v.Args[0]
	}
	return nil, nil
}

// constantDivisor returns the number that v divides by, however it is spelt, or 0.
func constantDivisor(v *ir.Value) int64 {
	y := v.Args[1]
	switch c := y.Imm; {
	case y.Op != ir.OpConst || c >= 1<<31:
	case analysis.IsDivision(v):
		return int64(c)
	case (v.Op == ir.OpLShr || v.Op == ir.OpAShr) && c < 31:
		return 1 << c
	case v.Op == ir.OpAnd && c&(c+1) == 0:
		return int64(c + 1)
	}
	return 0
}

func (a *shapes) speculateOffsets(v *ir.Value, x shape, other *ir.Value) (offset func(lane int) int64, added risk) {
	_, span := x.extent()
	none := func(int) int64 { return 0 }
	switch d := constantDivisor(v); {
	case d > 0 && d&(d-1) != 0 && d < 2*span: // too few runs start at a multiple
	case d > 0 && analysis.IsRemainder(v):
		return func(lane int) int64 { return x.offset(lane) % d }, atRowEnds
	case d > 0:
		return func(lane int) int64 { return x.offset(lane) / d }, atRowEnds
	case analysis.IsExtremum(v):
		return x.offset, atEdges
	case v.Op == ir.OpUDiv || v.Op == ir.OpSDiv:
		return none, atRowEnds
	case analysis.IsDivision(v):
		return x.offset, atRowEnds
	case v.Op == ir.OpMul && x.risk == atRowEnds: // the innermost coordinate's stride is mostly one
		return x.offset, atRowEnds
	case v.Op == ir.OpLShr || v.Op == ir.OpAShr:
		return none, atSmallSteps
	case v.Op >= ir.OpAnd && v.Op <= ir.OpXor && (other.Op != ir.OpConst || v.Op != ir.OpAnd && other.Imm&blockMask(span) == 0):
		return x.offset, atSmallSteps
	}
	return nil, noRisk
}

// blockMask returns the low bits that hold the numbers up to span.
func blockMask(span int64) uint64 { return analysis.LowMask(bits.Len64(uint64(span))) }

// speculateSelect speculates that a run takes one arm: the one that prevails, if they differ.
func (a *shapes) speculateSelect(v *ir.Value) shape {
	x, y := a.of(v.Args[1]), a.of(v.Args[2])
	run, added := min(x.run, y.run, a.agreeingRun(v.Args[0], logicDepth)), max(x.risk, y.risk, atEdges)
	if y.prevailsOver(x) {
		x, y = y, x
	}
	if run == 1 || !x.looksLikeIndex() && !y.looksLikeIndex() || !x.prevailsOver(y) && a.meet(x, y).run < run && y.offsets != nil {
		return varying
	}
	s := a.withOffsets(run, 64, x.offset)
	s.risk = added
	return s
}

// isFinalCount reports whether a phi takes out of a loop the counter that has reached its limit, as where another loop does the rest.
func isFinalCount(loops *analysis.Loops, phi *ir.Value) bool {
	from := phi.Block.Preds[0]
	loop, branch := loops.LoopOf(from), from.Terminator()
	if len(phi.Args) != 1 || loop == nil || branch.Op != ir.OpCondBr || phi.Type.Kind != ir.KindInt {
		return false
	}
	test := branch.Args[0]
	return test.Op == ir.OpICmp && test.Args[0] == phi.Args[0] &&
		!analysis.DependsOn(test.Args[1], analysis.IsPure, func(v *ir.Value) bool { return !analysis.IsPure(v) && !loop.IsInvariant(v) })
}

// agreeingRun returns the run within which scalars can tell that a condition is the same.
func (a *shapes) agreeingRun(cond *ir.Value, depth int) int {
	switch {
	case !a.IsVarying(cond):
		return a.of(cond).run
	case cond.Op == ir.OpICmp:
		x, y := a.of(cond.Args[0]), a.of(cond.Args[1])
		if least, greatest := x.extent(); y.offsets == nil && cond.Args[0].Type.Kind == ir.KindInt && cond.Args[0].Type.Bits >= 32 &&
			least > -exactSlack && greatest < exactSlack {
			return min(x.run, y.run)
		}
	case depth > 0 && (cond.Op >= ir.OpAnd && cond.Op <= ir.OpXor || cond.Op == ir.OpSelect):
		run := int(a.lanes)
		for _, arg := range cond.Args {
			run = min(run, a.agreeingRun(arg, depth-1))
		}
		return run
	}
	return 1
}

// agreed returns a condition in a run's first lane, and whether the run's other lanes agree.
func (w *widener) agreed(cond *ir.Value, lane int) (value, holds *ir.Value) {
	b := w.b
	if !w.IsVarying(cond) {
		return w.scalar(cond, lane), b.Bool(true)
	}
	if cond.Op == ir.OpICmp {
		x, y, p := cond.Args[0], w.scalar(cond.Args[1], lane), cond.Predicate()
		low, high := w.ends(x, w.of(x), lane-lane%w.of(x).run)
		holds = b.Compare(ir.UGT, b.Sub(y, low), b.Sub(high, low))
		if p > ir.NE {
			holds = b.And(inOrder(b, p.IsSigned(), low, high), b.Compare(ir.EQ, b.Compare(p, low, y), b.Compare(p, high, y)))
		}
		return b.Compare(p, low, y), b.And(holds, b.And(w.holds(x), w.holds(cond.Args[1])))
	}
	values, tests := make([]*ir.Value, len(cond.Args)), make([]*ir.Value, len(cond.Args))
	for i, arg := range cond.Args {
		values[i], tests[i] = w.agreed(arg, lane)
	}
	if cond.Op == ir.OpSelect {
		tests[1] = b.Select(values[0], tests[1], tests[2])
	}
	return w.folded(cond, ir.I1, values), b.And(tests[0], tests[1])
}

// ends returns bounds, which may have wrapped, of a run of x that starts at a lane and has a shape.
func (w *widener) ends(x *ir.Value, s shape, lane int) (low, high *ir.Value) {
	least, greatest := s.extent()
	first := w.scalar(x, lane)
	return w.b.Add(first, w.b.Int(x.Type, least)), w.b.Add(first, w.b.Int(x.Type, greatest))
}

func inOrder(b *ir.Builder, signed bool, low, high *ir.Value) *ir.Value {
	if signed {
		return b.Compare(ir.SLE, low, high)
	}
	return b.Compare(ir.ULE, low, high)
}

// speculationHolds returns whether what is speculated of v holds in the run that starts at a lane.
func (w *widener) speculationHolds(v *ir.Value, lane int) *ir.Value {
	b, t := w.b, v.Type
	if v.Op == ir.OpSelect {
		value, holds := w.agreed(v.Args[0], lane)
		x, y := w.of(v.Args[1]), w.of(v.Args[2])
		if first, second := x.prevailsOver(y), y.prevailsOver(x); first != second {
			return b.And(holds, b.Xor(value, b.Bool(second)))
		}
		return holds
	}
	index, other := w.indexOperands(v)
	if index == nil || w.of(index).offsets == nil {
		return b.Bool(true)
	}
	s, y := w.withOffsets(w.of(v).run, 64, w.of(index).offset), w.scalar(other, lane)
	low, high := w.ends(index, s, lane)
	_, span := s.extent()
	isNatural := b.Compare(ir.ULT, low, b.Const(t, analysis.LowMask(t.Bits-1)-uint64(span)))
	apply := func(x *ir.Value) *ir.Value { return w.folded(v, t, []*ir.Value{x, y}) }
	switch d := constantDivisor(v); {
	case d > 0:
		var reach int64
		for _, offset := range s.offsets {
			reach = max(reach, offset%d)
		}
		fits := b.Compare(ir.ULT, b.Binary(ir.OpURem, low, b.Int(t, d)), b.Int(t, d-reach))
		if v.Op == ir.OpAnd {
			return fits
		}
		return b.And(isNatural, fits)
	case analysis.IsExtremum(v):
		isMin, signed, _ := analysis.Extremum(v)
		otherLow, otherHigh := w.ends(other, w.withOffsets(s.run, 64, w.of(other).offset), lane)
		neitherWraps := b.And(inOrder(b, signed, low, high), inOrder(b, signed, otherLow, otherHigh))
		if isMin {
			return b.And(neitherWraps, inOrder(b, signed, high, otherLow))
		}
		return b.And(neitherWraps, inOrder(b, signed, otherHigh, low))
	case v.Op == ir.OpUDiv || v.Op == ir.OpURem:
		return b.And(isNatural, b.Compare(ir.ULT, b.Add(b.Binary(ir.OpURem, low, y), b.Int(t, span)), y))
	case analysis.IsDivision(v):
		return b.And(isNatural, b.Compare(ir.SLT, b.Add(b.Binary(ir.OpSRem, low, y), b.Int(t, span)), y))
	case v.Op == ir.OpMul:
		return b.Compare(ir.EQ, y, b.Int(t, 1))
	case v.Op == ir.OpLShr || v.Op == ir.OpAShr:
		return b.And(isNatural, b.Compare(ir.EQ, apply(low), apply(high)))
	}
	// The run lies in one aligned block, whose low bits the operation leaves alone.
	block, unchanged := b.Const(t, blockMask(span)), b.Zero(t)
	if v.Op == ir.OpAnd {
		unchanged = block
	}
	return b.And(b.Compare(ir.ULE, b.Xor(low, high), block), b.Compare(ir.EQ, b.And(y, block), unchanged))
}

// fromFirsts returns the vector that a value has if its shape holds.
func (w *widener) fromFirsts(s shape, firsts []*ir.Value) *ir.Value {
	b, t := w.b, firsts[0].Type
	var parts []*ir.Value
	// Of two halves of a register, LLVM would join the scalars first, and spread them with two more shuffles.
	if whole := ir.Vector(t, 2*s.run); len(firsts) > 1 && int(b.SizeOf(whole))*8 == w.f.Machine.Bits {
		w.f.Applied(b.Pos, "two runs are blended into a register")
		isFirst := b.Ints(ir.I1, slices.Concat(slices.Repeat([]int64{1}, s.run), make([]int64, s.run)))
		for pair := range slices.Chunk(firsts, 2) {
			parts = append(parts, b.Select(isFirst, b.Splat(pair[0], whole), b.Splat(pair[1], whole)))
		}
	} else {
		for _, first := range firsts {
			parts = append(parts, b.Splat(first, ir.Vector(t, s.run)))
		}
	}
	if s.offsets == nil {
		return concat(b, parts)
	}
	return b.Add(concat(b, parts), b.Ints(t, s.offsets))
}
