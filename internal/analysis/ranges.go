package analysis

import (
	"math/bits"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Interval is the integers from Low to High, or none if High is less.
type Interval struct{ Low, High int64 }

// IsEmpty reports whether it has no integer.
func (i Interval) IsEmpty() bool { return i.High < i.Low }

// Within reports whether j has all of i.
func (i Interval) Within(j Interval) bool { return i.Low >= j.Low && i.High <= j.High }

// Meet returns what both have.
func (i Interval) Meet(j Interval) Interval { return Interval{max(i.Low, j.Low), min(i.High, j.High)} }

// Hull returns the least interval that has both.
func (i Interval) Hull(j Interval) Interval { return Interval{min(i.Low, j.Low), max(i.High, j.High)} }

// Plus bounds the sums.
func (i Interval) Plus(j Interval) Interval { return Interval{i.Low + j.Low, i.High + j.High} }

// Times bounds the products.
func (i Interval) Times(c int64) Interval {
	return Interval{min(i.Low*c, i.High*c), max(i.Low*c, i.High*c)}
}

// isSmall reports whether an interval leaves room to compute. Only such a one says anything of a 64-bit integer.
func (i Interval) isSmall() bool { return i.Within(Interval{-1 << 40, 1 << 40}) }

// vast stands for the ends of a 64-bit type.
const vast = 1 << 61

func anyOf(t *ir.Type) Interval {
	if t.Bits > 61 {
		return Interval{-vast, vast}
	}
	return Interval{-1 << (t.Bits - 1), 1<<(t.Bits-1) - 1}
}

// LowMask returns n ones.
func LowMask(n int) uint64 { return ^uint64(0) >> (64 - min(n, 64)) }

// Lanes is what the analyses of integers need to know of invocations that run in step.
type Lanes interface {
	// Range bounds a parameter or a builtin, if anything does.
	Range(v *ir.Value) (Interval, bool)
	// IsVarying is false only if the lanes' values are within a fixed distance of each other.
	IsVarying(v *ir.Value) bool
	// IsUniform is true only if they are equal.
	IsUniform(v *ir.Value) bool
}

// Ranges bounds integers, read as signed, by constants. A range holds in every lane of a value
// that is not varying, even one that is off, so it draws only on branches that are uniform.
type Ranges struct {
	*Divergence
	lanes      Lanes
	facts      map[*ir.Value][]fact
	phis       map[*ir.Value]Interval
	isGuessing bool
}

// fact is a comparison of a value that holds wherever a block dominates.
type fact struct {
	block     *ir.Block
	predicate ir.Predicate
	other     *ir.Value
}

// NewRanges gathers what the branches tell.
func NewRanges(d *Divergence, lanes Lanes) *Ranges {
	r := &Ranges{Divergence: d, lanes: lanes, facts: map[*ir.Value][]fact{}, phis: map[*ir.Value]Interval{}}
	for _, b := range d.Order {
		if last := b.Terminator(); last.Op == ir.OpCondBr && !d.Diverges(b) {
			for i, s := range b.Succs {
				if len(s.Preds) == 1 && !d.IsJoin(s) {
					r.learn(s, last.Args[0], i == 0)
				}
			}
		}
	}
	return r
}

func (r *Ranges) learn(b *ir.Block, cond *ir.Value, holds bool) {
	switch {
	case cond.Op == ir.OpAnd && holds, cond.Op == ir.OpOr && !holds:
		r.learn(b, cond.Args[0], holds)
		r.learn(b, cond.Args[1], holds)
	case cond.Op == ir.OpICmp && cond.Args[0].Type.Kind == ir.KindInt:
		p, x, y := cond.Predicate(), cond.Args[0], cond.Args[1]
		if !holds {
			p = p.Inverse()
		}
		r.facts[x] = append(r.facts[x], fact{b, p, y})
		if !y.IsConstant() {
			r.facts[y] = append(r.facts[y], fact{b, p.Swapped(), x})
		}
	}
}

const rangeDepth = 8

// At returns the values that an integer may have in a block, if anything is known of them.
func (r *Ranges) At(v *ir.Value, b *ir.Block) (i Interval, known bool) {
	i = r.at(v, b, rangeDepth)
	return i, i.isSmall()
}

func (r *Ranges) at(v *ir.Value, b *ir.Block, depth int) Interval {
	all := anyOf(v.Type)
	switch {
	case v.Type.Bits > 64:
		return all
	case v.Op == ir.OpConst && v.Signed() > -vast && v.Signed() < vast:
		return Interval{v.Signed(), v.Signed()}
	case depth == 0 || v.IsConstant():
		return all
	}
	i := r.compute(v, b, depth-1)
	if !i.Within(all) || !i.isSmall() {
		i = all
	}
	for _, f := range r.facts[v] {
		if r.Dom.Dominates(f.block, b) {
			i = narrowed(i, f.predicate, r.at(f.other, b, min(depth-1, 2)))
		}
	}
	return i
}

func narrowed(i Interval, p ir.Predicate, other Interval) Interval {
	if !other.isSmall() {
		return i
	}
	if p >= ir.ULT && p <= ir.ULE {
		if other.Low < 0 || i.Low < 0 && (p == ir.UGT || p == ir.UGE) {
			return i
		}
		i.Low, p = max(i.Low, 0), p+ir.SLT-ir.ULT
	}
	switch {
	case p == ir.NE && other == Interval{i.High, i.High}:
		i.High--
	case p == ir.NE && other == Interval{i.Low, i.Low}:
		i.Low++
	case p > ir.NE:
		i = i.Meet(Differences(p).Plus(other))
	}
	return Interval{i.Low, max(i.Low, i.High)}
}

// Differences returns where x - y lies if a predicate holds of x and y.
func Differences(p ir.Predicate) Interval {
	differences := Interval{1, -1}
	for _, sample := range [...]Interval{{-2 * vast, -1}, {0, 0}, {1, 2 * vast}} {
		if p.Holds(64, uint64(1+max(-1, min(sample.Low, 1))), 1) {
			differences = differences.Hull(sample)
		}
	}
	return differences
}

func (r *Ranges) compute(v *ir.Value, b *ir.Block, depth int) Interval {
	arg := func(n int) Interval { return r.at(v.Args[n], b, depth) }
	if known, ok := r.lanes.Range(v); ok {
		return known
	}
	switch {
	case v.Op == ir.OpPhi:
		return r.phi(v)
	case v.Op == ir.OpSelect:
		return arg(1).Hull(arg(2))
	case v.Op == ir.OpSExt, v.Op == ir.OpTrunc:
		return arg(0)
	case v.Op == ir.OpZExt:
		if x := arg(0); x.Low >= 0 {
			return x
		}
		return Interval{0, int64(LowMask(min(61, v.Args[0].Type.Bits)))}
	case v.Op.IsBinary():
		return binaryRange(v.Op, v.Type, arg(0), arg(1))
	case v.IsIntrinsic(ir.SMin):
		x, y := arg(0), arg(1)
		return Interval{min(x.Low, y.Low), min(x.High, y.High)}
	case v.IsIntrinsic(ir.SMax):
		x, y := arg(0), arg(1)
		return Interval{max(x.Low, y.Low), max(x.High, y.High)}
	case v.IsIntrinsic(ir.UMin):
		return binaryRange(ir.OpAnd, v.Type, arg(0), arg(1)) // no larger than either
	}
	return anyOf(v.Type)
}

func binaryRange(code ir.Op, t *ir.Type, x, y Interval) Interval {
	switch {
	case code == ir.OpAnd && x.Low >= 0 && y.Low >= 0:
		return Interval{0, min(x.High, y.High)}
	case code == ir.OpAnd && x.Low >= 0:
		return Interval{0, x.High}
	case code == ir.OpAnd && y.Low >= 0:
		return Interval{0, y.High}
	case code == ir.OpURem && y.Low > 0:
		return Interval{0, y.High - 1}
	case code == ir.OpLShr && x.Low < 0 && y.Low > 0 && y.High < int64(t.Bits):
		return Interval{0, int64(min(vast, LowMask(t.Bits)>>y.Low))}
	case !x.isSmall() || !y.isSmall():
	case code == ir.OpAdd:
		return x.Plus(y)
	case code == ir.OpSub:
		return x.Plus(y.Times(-1))
	case code == ir.OpShl && y.Within(Interval{0, min(20, int64(t.Bits)-1)}):
		return x.Times(1 << y.Low).Hull(x.Times(1 << y.High))
	case code == ir.OpMul && y.Within(Interval{-1 << 20, 1 << 20}):
		return x.Times(y.Low).Hull(x.Times(y.High))
	case x.Low < 0 || y.Low < 0:
	case (code == ir.OpLShr || code == ir.OpAShr) && y.High < int64(t.Bits):
		return Interval{x.Low >> y.High, x.High >> y.Low}
	case (code == ir.OpUDiv || code == ir.OpSDiv) && y.Low > 0:
		return Interval{x.Low / y.High, x.High / y.Low}
	case code == ir.OpSRem && y.Low > 0:
		return Interval{0, y.High - 1}
	case code == ir.OpOr || code == ir.OpXor:
		return Interval{0, int64(LowMask(bits.Len64(uint64(x.High | y.High))))}
	}
	return anyOf(t)
}

// phi guesses a variable's range from what it is compared with, and keeps a guess that one iteration preserves.
func (r *Ranges) phi(v *ir.Value) Interval {
	if known, ok := r.phis[v]; ok {
		return known
	}
	all := anyOf(v.Type)
	i, ok := r.LoopOf(v.Block).Induction(v)
	if !ok || r.isGuessing || r.lanes.IsVarying(v) {
		return all
	}
	r.phis[v] = all
	first := r.at(i.Start, i.Loop.Preheader, rangeDepth)
	if stepped, ok := r.inStep(i, first); ok {
		r.phis[v] = stepped
		return stepped
	}
	guesses := []Interval{first, first.Hull(Interval{})}
	for _, f := range slices.Concat(r.facts[v], r.facts[i.Next]) {
		if i.Loop.IsInvariant(f.other) {
			bound := r.at(f.other, i.Loop.Preheader, 2)
			guesses = append(guesses, first.Hull(Interval{first.Low, bound.High - 1}), first.Hull(bound),
				first.Hull(Interval{first.Low, min(2*bound.High+2, all.High)}))
		}
	}
	// While a guess is on trial, no other phi may learn from it.
	r.isGuessing = true
	for _, guess := range guesses {
		r.phis[v] = guess
		if guess.isSmall() && guess.Within(all) && r.at(i.Next, i.Loop.Latch, rangeDepth).Within(guess) {
			break
		}
		r.phis[v] = all
	}
	r.isGuessing = false
	return r.phis[v]
}

// inStep bounds a variable that all lanes advance alike, in a loop that they leave one by
// one. It goes on only while some lane passes a test, and the others are not far from that one.
func (r *Ranges) inStep(i Induction, first Interval) (values Interval, ok bool) {
	step := i.Stride()
	if !r.IsDivergent(i.Loop) || step <= 0 || step > 1<<20 || first.Low < 0 || !first.isSmall() {
		return values, false
	}
	for _, test := range i.ExitTests() {
		end := test.Bound.Signed()
		values = Interval{first.Low, first.High + max(end-first.Low, 0) + step}
		if test.Bound.Op == ir.OpConst && Differences(test.Stays).High <= 0 && end >= 0 && end < 1<<30 && values.High+step <= anyOf(i.Phi.Type).High {
			return values, true
		}
	}
	return values, false
}

// Decide returns the outcome of a comparison in its block, if the ranges settle it.
func (r *Ranges) Decide(v *ir.Value) (outcome, settled bool) {
	p, t := v.Predicate(), v.Args[0].Type
	if t.Kind != ir.KindInt || t.Bits == 1 || p <= ir.NE {
		return false, false
	}
	y, known := r.At(v.Args[1], v.Block)
	if !known || y == anyOf(t) {
		return false, false
	}
	x, known := r.At(v.Args[0], v.Block)
	if !known || !p.IsSigned() && (x.Low < 0 || y.Low < 0) {
		return false, false
	}
	// An order holds throughout if it holds between both pairs of extremes.
	outcome = p.Holds(64, uint64(x.Low), uint64(y.High))
	return outcome, outcome == p.Holds(64, uint64(x.High), uint64(y.Low))
}
