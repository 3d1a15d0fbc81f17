package cpu

import (
	"math/bits"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// ranges bounds integers, to remove bounds tests. A bound holds in every lane
// that has a stride, even one that is off, so it draws only on uniform branches.
type ranges struct {
	*analysis
	subgroups  int64 // or 0 if that is not known
	facts      map[*ir.Value][]fact
	phis       map[*ir.Value]interval
	isGuessing bool
}

// fact is a comparison of a value that holds wherever a block dominates.
type fact struct {
	block     *ir.Block
	predicate ir.Predicate
	other     *ir.Value
}

// interval is a range of signed values, both ends included.
type interval struct{ low, high int64 }

// vast stands for the ends of a 64-bit type, and leaves room to add.
const vast = 1 << 61

func anyOf(t *ir.Type) interval {
	if t.Bits > 61 {
		return interval{-vast, vast}
	}
	return interval{-1 << (t.Bits - 1), 1<<(t.Bits-1) - 1}
}

func (i interval) within(j interval) bool { return i.low >= j.low && i.high <= j.high }

func (i interval) union(j interval) interval { return interval{min(i.low, j.low), max(i.high, j.high)} }

func (i interval) isSmall() bool { return i.within(interval{-1 << 40, 1 << 40}) }

func newRanges(a *analysis, subgroups int64) *ranges {
	r := &ranges{analysis: a, subgroups: subgroups, facts: map[*ir.Value][]fact{}, phis: map[*ir.Value]interval{}}
	for _, b := range a.order {
		if last := b.Terminator(); last.Op == ir.OpCondBr && !a.node(b).isDivergent {
			for i, s := range b.Succs {
				if len(s.Preds) == 1 && !a.isJoin(s) {
					r.learn(s, last.Args[0], i == 0)
				}
			}
		}
	}
	return r
}

func (r *ranges) learn(b *ir.Block, cond *ir.Value, holds bool) {
	switch {
	case cond.Op == ir.OpAnd && holds, cond.Op == ir.OpOr && !holds:
		r.learn(b, cond.Args[0], holds)
		r.learn(b, cond.Args[1], holds)
	case cond.Op == ir.OpICmp && cond.Args[0].Type.Kind == ir.KindInt:
		p, x, y := cond.Predicate(), cond.Args[0], cond.Args[1]
		if !holds {
			p = p.Inverse()
		}
		if r.facts[x] = append(r.facts[x], fact{b, p, y}); !y.IsConstant() {
			r.facts[y] = append(r.facts[y], fact{b, p.Swapped(), x})
		}
	}
}

const rangeDepth = 8

// at returns the values that v may have in a block.
func (r *ranges) at(v *ir.Value, b *ir.Block, depth int) interval {
	if v.Op == ir.OpConst && v.Type.Bits <= 64 {
		if n := v.Signed(); n > -vast && n < vast {
			return interval{n, n}
		}
	}
	all := anyOf(v.Type)
	if depth == 0 || v.IsConstant() || v.Type.Bits > 64 {
		return all
	}
	i := r.compute(v, b, depth-1)
	if !i.within(all) || !i.isSmall() {
		i = all
	}
	for _, f := range r.facts[v] {
		if r.Dom.Dominates(f.block, b) {
			i = narrowed(i, f.predicate, r.at(f.other, b, min(depth-1, 2)))
		}
	}
	return i
}

func narrowed(i interval, p ir.Predicate, other interval) interval {
	if !other.isSmall() {
		return i
	}
	if p >= ir.ULT && p <= ir.ULE {
		if other.low < 0 || i.low < 0 && (p == ir.UGT || p == ir.UGE) {
			return i
		}
		i.low, p = max(i.low, 0), p+ir.SLT-ir.ULT
	}
	switch p {
	case ir.SLT:
		i.high = min(i.high, other.high-1)
	case ir.SLE:
		i.high = min(i.high, other.high)
	case ir.SGT:
		i.low = max(i.low, other.low+1)
	case ir.SGE:
		i.low = max(i.low, other.low)
	case ir.NE:
		switch other {
		case interval{i.high, i.high}:
			i.high--
		case interval{i.low, i.low}:
			i.low++
		}
	}
	return interval{i.low, max(i.low, i.high)}
}

func (r *ranges) compute(v *ir.Value, b *ir.Block, depth int) interval {
	all := anyOf(v.Type)
	arg := func(n int) interval { return r.at(v.Args[n], b, depth) }
	switch {
	case v.Op == ir.OpParam && v.Imm == subgroupParam && r.subgroups > 0:
		return interval{0, r.subgroups - 1}
	case opOf(v).kind == opLane:
		return interval{0, int64(r.lanes) - 1}
	case v.Op == ir.OpPhi:
		return r.phi(v)
	case v.Op == ir.OpSelect:
		return arg(1).union(arg(2))
	case v.Op == ir.OpSExt, v.Op == ir.OpTrunc:
		return arg(0)
	case v.Op == ir.OpZExt:
		if x := arg(0); x.low >= 0 {
			return x
		}
		return interval{0, int64(lowMask(min(61, v.Args[0].Type.Bits)))}
	case v.Op.IsBinary():
		return binaryRange(v.Op, v.Type, arg(0), arg(1))
	case v.IsIntrinsic(ir.SMin):
		x, y := arg(0), arg(1)
		return interval{min(x.low, y.low), min(x.high, y.high)}
	case v.IsIntrinsic(ir.SMax):
		x, y := arg(0), arg(1)
		return interval{max(x.low, y.low), max(x.high, y.high)}
	case v.IsIntrinsic(ir.UMin):
		return binaryRange(ir.OpAnd, v.Type, arg(0), arg(1)) // no larger than either
	}
	return all
}

func binaryRange(code ir.Op, t *ir.Type, x, y interval) interval {
	all := anyOf(t)
	switch {
	case code == ir.OpAnd && x.low >= 0 && y.low >= 0:
		return interval{0, min(x.high, y.high)}
	case code == ir.OpAnd && x.low >= 0:
		return interval{0, x.high}
	case code == ir.OpAnd && y.low >= 0:
		return interval{0, y.high}
	case code == ir.OpURem && y.low > 0:
		return interval{0, y.high - 1}
	case code == ir.OpLShr && x.low < 0 && y.low > 0 && y.high < int64(t.Bits):
		return interval{0, int64(min(vast, lowMask(t.Bits)>>y.low))}
	case !x.isSmall() || !y.isSmall():
		return all
	case code == ir.OpAdd:
		return interval{x.low + y.low, x.high + y.high}
	case code == ir.OpSub:
		return interval{x.low - y.high, x.high - y.low}
	case code == ir.OpShl && y.within(interval{0, 20}):
		return binaryRange(ir.OpMul, t, x, interval{1 << y.low, 1 << y.high})
	case code == ir.OpMul && y.within(interval{-1 << 20, 1 << 20}):
		a, b, c, d := x.low*y.low, x.low*y.high, x.high*y.low, x.high*y.high
		return interval{min(a, b, c, d), max(a, b, c, d)}
	case x.low < 0 || y.low < 0:
		return all
	case (code == ir.OpLShr || code == ir.OpAShr) && y.high < int64(t.Bits):
		return interval{x.low >> y.high, x.high >> y.low}
	case (code == ir.OpUDiv || code == ir.OpSDiv) && y.low > 0:
		return interval{x.low / y.high, x.high / y.low}
	case code == ir.OpSRem && y.low > 0:
		return interval{0, y.high - 1}
	case code == ir.OpOr || code == ir.OpXor:
		return interval{0, int64(lowMask(bits.Len64(uint64(x.high | y.high))))}
	}
	return all
}

// phi guesses a counter's range from the constants that it is compared with,
// and keeps a guess that one iteration preserves.
func (r *ranges) phi(v *ir.Value) interval {
	if known, ok := r.phis[v]; ok {
		return known
	}
	if r.isGuessing {
		return anyOf(v.Type)
	}
	all, loop := anyOf(v.Type), r.Of(v.Block)
	if r.phis[v] = all; r.isVarying(v) || !r.isHeader(v.Block) {
		return all
	}
	entering, next := v.Args[0], v.Args[1]
	if v.Block.Preds[0] == loop.Latch {
		entering, next = next, entering
	}
	first := r.at(entering, loop.Preheader, rangeDepth)
	if stepped, ok := r.inStep(v, first, next); ok {
		r.phis[v] = stepped
		return stepped
	}
	guesses := []interval{first, first.union(interval{})}
	for _, f := range append(slices.Clip(r.facts[v]), r.facts[next]...) {
		if bound := r.at(f.other, loop.Preheader, 2); f.other.Block == nil || !r.Holds(loop, f.other.Block) {
			guesses = append(guesses, first.union(interval{first.low, bound.high - 1}), first.union(bound),
				first.union(interval{first.low, min(2*bound.high+2, all.high)}))
		}
	}
	// While a guess is on trial, no other phi may learn from it.
	r.isGuessing = true
	for _, guess := range guesses {
		if r.phis[v] = guess; guess.isSmall() && guess.within(all) && r.at(next, loop.Latch, rangeDepth).within(guess) {
			break
		}
		r.phis[v] = all
	}
	r.isGuessing = false
	return r.phis[v]
}

// inStep bounds a counter that all lanes advance alike, in a loop that they leave one by
// one. It goes on only while some lane passes a test, and the others are not far from that one.
func (r *ranges) inStep(v *ir.Value, first interval, next *ir.Value) (i interval, ok bool) {
	loop := r.Of(v.Block)
	rest, step := pass.PlusConstant(next)
	if !r.divergent[loop] || rest != v || step <= 0 || step > 1<<20 || first.low < 0 || !first.isSmall() {
		return i, false
	}
	for _, block := range []*ir.Block{loop.Header, lastTest(loop)} {
		if block == nil {
			continue
		}
		test, stays := r.exitComparison(loop, block)
		if test == nil || test.Args[0] != v && test.Args[0] != next || test.Args[1].Op != ir.OpConst {
			continue
		}
		end := test.Args[1].Signed()
		i = interval{first.low, first.high + max(end-first.low, 0) + step}
		if isBelow := stays > ir.NE && stays.Holds(64, 0, 1); isBelow && end >= 0 && end < 1<<30 && i.high+step <= anyOf(v.Type).high {
			return i, true
		}
	}
	return i, false
}

// decide returns the outcome of a comparison in a block, if the ranges settle it.
func (r *ranges) decide(v *ir.Value, b *ir.Block) (outcome, settled bool) {
	p := v.Predicate()
	if t := v.Args[0].Type; t.Kind != ir.KindInt || t.Bits == 1 || t.Bits > 64 || p <= ir.NE {
		return false, false
	}
	y := r.at(v.Args[1], b, rangeDepth)
	if !y.isSmall() || y == anyOf(v.Args[1].Type) {
		return false, false
	}
	x := r.at(v.Args[0], b, rangeDepth)
	if !x.isSmall() || !p.IsSigned() && (x.low < 0 || y.low < 0) {
		return false, false
	}
	// An order holds throughout if it holds between both pairs of extremes.
	outcome = p.Holds(64, uint64(x.low), uint64(y.high))
	return outcome, outcome == p.Holds(64, uint64(x.high), uint64(y.low))
}

// foldComparisons replaces the comparisons that the ranges settle.
func (r *ranges) foldComparisons(f *ir.Func) {
	settled := map[*ir.Value]bool{}
	for _, b := range r.order {
		for _, v := range b.Values {
			if v.Op == ir.OpICmp {
				if outcome, ok := r.decide(v, b); ok {
					settled[v] = outcome
				}
			}
		}
	}
	for v, outcome := range settled {
		v.ReplaceWith(f.Module.Bool(outcome))
	}
	f.Resolve()
}

// unsignDivisions makes a division unsigned where neither operand is negative, as in
// `int(id) / 32`, which then becomes a shift and keeps its shape. It reports whether it did.
func (r *ranges) unsignDivisions() (changed bool) {
	for _, b := range r.order {
		for _, v := range b.Values {
			if isSignedDivision(v) && v.Type.Bits <= 64 && r.at(v.Args[0], b, rangeDepth).low >= 0 && r.at(v.Args[1], b, rangeDepth).low > 0 {
				v.Op, changed = map[ir.Op]ir.Op{ir.OpSDiv: ir.OpUDiv, ir.OpSRem: ir.OpURem}[v.Op], true
			}
		}
	}
	return changed
}

func isSignedDivision(v *ir.Value) bool { return v.Op == ir.OpSDiv || v.Op == ir.OpSRem }
