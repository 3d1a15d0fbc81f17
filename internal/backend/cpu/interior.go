package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// A stencil spends its time on tests that only matter at the edge of the grid: of
// coordinates, of clamps, and of bounds. A subgroup can settle them all at its start
// from the spans of what they compare, and then run a copy that has none.

const maxInteriorSize = 1500

// interior is what the copy may assume, and on which premises.
type interior struct {
	*spanner
	outcomes map[*ir.Value]bool
	// settled lists the comparisons that have outcomes, the clamps and the divisions, in order.
	settled  []*ir.Value
	premises []premise
	// flags are guards that no invocation changes.
	flags []*ir.Value
	// saved guesses the instructions that the copy does without.
	saved float64
	// registers is how many a vector takes.
	registers float64
}

// addInterior adds the copy where it pays. It reports whether it changed the function.
func (k *kernel) addInterior(*analysis) bool {
	const worthwhile, premiseCost = 0.3, 12
	if pass.Size(k.f.Blocks) > maxInteriorSize || pass.Contains(k.f.Blocks, isBarrier) {
		return false
	}
	prologue := hoistInvariants(k.f, true)
	a := analyse(k.f, k.grid.lanes)
	registers := max(1, float64(a.lanes)/float64(k.options.Machine.lanes()))
	work, body := measure(a).work*registers, slices.Clone(k.f.Blocks[1:])
	test := prologue.SplitEdge(0)
	test.Values = nil
	in := &interior{registers: registers, outcomes: map[*ir.Value]bool{}, spanner: &spanner{
		analysis: a, b: pass.At(test), prologue: prologue, spans: map[*ir.Value]*span{}, scalars: map[*ir.Value]*ir.Value{},
		placed: map[*ir.Value]bool{}, built: map[[3]*ir.Value]*ir.Value{}, rows: map[*ir.Value]*ir.Value{},
	}}
	for _, block := range a.order[1:] {
		in.survey(block)
	}
	holds := in.test()
	if test.Append(k.f.NewValue(ir.OpBr, ir.Void)); in.saved < max(worthwhile*work, premiseCost*float64(len(in.premises))) || len(in.settled) == 0 || holds.Is(0) {
		return true
	}
	cloner, start := pass.NewCloner(k.f), test.Succs[0]
	for _, flag := range in.flags {
		cloner.Map(flag, k.m.Bool(true))
	}
	cloner.Clone(body)
	test.Unterminate()
	pass.At(test).CondBr(holds, cloner.Block(start), start)
	for _, v := range in.settled {
		in.assume(v, cloner)
	}
	k.f.Resolve()
	return true
}

func (in *interior) survey(block *ir.Block) {
	weight := weightOf(in.Of(block))
	for _, v := range block.Values {
		switch {
		case v.Op.IsAccess() && v.Guard() != nil:
			in.saved += weight * in.expect(v.Guard(), true, true, logicDepth)
		case v.Op == ir.OpCondBr && in.Of(block.Succs[0]) == in.Of(block.Succs[1]):
			in.saved += weight * in.expect(v.Args[0], in.largerArm(block) == block.Succs[0], false, 2*logicDepth)
		case v.Op == ir.OpSelect:
			first, second := in.spanOf(v.Args[1], spanDepth), in.spanOf(v.Args[2], spanDepth)
			if isFirst := first != nil && first.isPlaced; isFirst != (second != nil && second.isPlaced) {
				in.saved += weight * in.expect(v.Args[0], isFirst, false, logicDepth)
			}
		case isMinOrMax(v) || isDivision(v):
			if x := in.spanOf(v, spanDepth); x != nil && !in.isUniform(in.of(v)) && (isMinOrMax(v) || in.rows[v] != nil) && in.settle(v, x) {
				in.saved += weight * 8 * in.registersOf(v)
			}
		}
	}
}

func (in *interior) registersOf(v *ir.Value) float64 {
	if in.isUniform(in.of(v)) {
		return 1
	}
	return in.registers
}

// expect settles the comparisons that a condition needs to come out one way, and returns what that saves.
func (in *interior) expect(cond *ir.Value, outcome, isGuard bool, depth int) float64 {
	const guardCost, branchCost = 3, 5
	known, isKnown := in.outcomes[cond]
	switch {
	case isKnown && known != outcome, depth == 0, cond.IsConstant():
	case isKnown:
		return guardCost * in.registersOf(cond)
	case cond.Block == in.prologue && isGuard:
		in.flags, in.outcomes[cond] = append(in.flags, cond), true
		return guardCost
	case cond.Op == ir.OpAnd && outcome, cond.Op == ir.OpOr && !outcome:
		return in.expect(cond.Args[0], outcome, isGuard, depth-1) + in.expect(cond.Args[1], outcome, isGuard, depth-1)
	case cond.Op == ir.OpXor && cond.Args[1].Is(1):
		return in.expect(cond.Args[0], !outcome, isGuard, depth-1)
	case cond.Op == ir.OpICmp && cond.Block != in.prologue:
		if proof := in.prove(cond, outcome, isGuard); proof != nil && in.settle(cond, proof) {
			if in.outcomes[cond] = outcome; isGuard {
				return guardCost * in.registersOf(cond)
			}
			return branchCost * in.registersOf(cond)
		}
	}
	return 0
}

// prove returns a span whose premises give a comparison an outcome, if most subgroups can be expected to meet them.
func (in *interior) prove(cond *ir.Value, outcome, isGuard bool) *span {
	const nearZero = 16
	p, x, y := cond.Predicate(), in.spanOf(cond.Args[0], spanDepth), in.spanOf(cond.Args[1], spanDepth)
	if x == nil || y == nil || !isGuard && (x.isPlaced == y.isPlaced || x.isLoose || y.isLoose) {
		return nil
	}
	if !outcome {
		p = p.Inverse()
	}
	if y.isPlaced {
		p, x, y = p.Swapped(), y, x
	}
	isAtStart := y.isConstant() && y.low.offset <= nearZero
	switch {
	case p == ir.EQ:
		return nil
	case p == ir.NE && isAtStart:
		p = ir.SGT
	case p == ir.NE:
		p = ir.SLT
	}
	if isBelow := p.Holds(64, 0, 1); !isBelow {
		p, x, y = p.Swapped(), y, x
	} else if isAtStart && !isGuard {
		return nil
	}
	low := x.high
	if !p.Holds(64, 0, 0) {
		low = low.plus(1)
	}
	return x.unwrapped(!p.IsSigned()).joined(y.unwrapped(false)).given(low, y.low)
}

// settle adds a proof's premises, unless one of them can never hold.
func (in *interior) settle(v *ir.Value, proof *span) bool {
	if in.isTestedAtTop(v.Block) || slices.ContainsFunc(proof.premises, func(p premise) bool { return p.base == p.bound }) {
		return false
	}
	for _, p := range proof.premises {
		switch i := slices.IndexFunc(in.premises, func(q premise) bool { return q.base == p.base && q.bound == p.bound }); {
		case i < 0:
			in.premises = append(in.premises, p)
		default:
			in.premises[i].offset = max(in.premises[i].offset, p.offset)
		}
	}
	in.settled = append(in.settled, v)
	return true
}

// test returns whether all premises hold. Each that does not makes a difference negative.
func (in *interior) test() *ir.Value {
	b := in.b
	slack := b.Zero(ir.I64)
	for _, p := range in.premises {
		slack = b.Or(slack, b.Sub(in.value(limit{p.bound, -p.offset}), in.value(limit{base: p.base})))
	}
	holds := b.Compare(ir.SGE, slack, b.Zero(ir.I64))
	for _, flag := range in.flags {
		holds = b.And(holds, flag)
	}
	return holds
}

// assume replaces the copy of what has been settled.
func (in *interior) assume(v *ir.Value, cloner *pass.Cloner) {
	clone := cloner.Value(v)
	switch {
	case v.Op == ir.OpICmp:
		clone.ReplaceWith(in.m.Bool(in.outcomes[v]))
	case isDivision(v):
		var result *ir.Value
		pass.Before(clone, func(b *ir.Builder) {
			if result = b.Resize(in.rows[v], v.Type, false); isRemainder(v) {
				result = b.Sub(clone.Args[0], b.Mul(result, clone.Args[1]))
			}
		})
		clone.ReplaceWith(result)
	case in.spans[v.Args[0]].isPlaced:
		clone.ReplaceWith(clone.Args[0])
	default:
		clone.ReplaceWith(clone.Args[1])
	}
}
