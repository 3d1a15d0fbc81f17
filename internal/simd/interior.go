package simd

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// A stencil spends its time on tests that only matter at the edge of the grid: of
// coordinates, of clamps, and of bounds. A subgroup can settle them all at its start
// from the ranges of what they compare, and then run a copy that has none.

// interior is what the copy may assume, and on which premises.
type interior struct {
	*shapes
	ranges *analysis.SymbolicRanges
	// spansTurns says that all turns must take the same copy, since they meet at barriers.
	spansTurns bool
	outcomes   map[*ir.Value]bool
	// settled lists the comparisons that have outcomes, the clamps and the divisions, in order.
	settled  []*ir.Value
	premises []analysis.Premise
	// flags are guards that no invocation changes.
	flags []*ir.Value
	// saved guesses the instructions that the copy does without.
	saved float64
	// registers is how many a vector takes.
	registers float64
}

// addInterior adds the copy where it pays, and marks what is left for the edges as rare.
func (f *Function) addInterior() {
	const maxCopied, worthwhile, premiseCost = 3000, 0.3, 12
	in := &interior{registers: f.Machine.registersFor(f.Width), outcomes: map[*ir.Value]bool{}, spansTurns: analysis.Contains(f.F.Blocks, pass.IsBarrier)}
	if float64(analysis.Size(f.F.Blocks))*max(2, in.registers) > maxCopied || in.spansTurns && f.Turns == 0 {
		return
	}
	test := f.hoist().SplitEdge(0)
	in.shapes = f.shapes()
	body := in.Order[2:]
	var holds *ir.Value
	pass.BeforeEnd(test, func(b *ir.Builder) {
		isPlace := func(v *ir.Value) bool { return v.Op == ir.OpParam && slices.Contains(f.PlaceParams, int(v.Imm)) }
		in.ranges = analysis.NewSymbolicRanges(in.Divergence, in, b, isPlace, 4*int64(f.Width))
		for _, block := range body {
			in.survey(block)
		}
		holds = in.ranges.Test(in.premises)
		for _, flag := range in.flags {
			holds = b.And(holds, flag)
		}
	})
	if len(in.settled) > 0 && !holds.Is(0) && in.saved >= max(worthwhile*in.measure(body).vector*in.registers, premiseCost*float64(len(in.premises))) {
		f.Applied(in.settled[0].Pos, "away from the grid's edges, a copy runs without %d tests, clamps and divisions", len(in.settled))
		version := pass.Version{Guard: func(*ir.Builder) *ir.Value { return holds }, Assumed: analysis.Constants{}}
		for _, flag := range in.flags {
			version.Assumed[flag] = in.m.Bool(true)
		}
		cloner := pass.AddVersions(body, version)[0]
		for _, v := range in.settled {
			in.assume(v, cloner)
		}
		for _, v := range analysis.Find(body, func(v *ir.Value) bool { return v.Op.IsAccess() || v.Op == ir.OpCondBr }) {
			v.Flags |= ir.Rare
		}
		f.F.Resolve()
	}
	f.tidyVersions()
}

// Range leaves the turn as a scalar, unless the test spans all turns.
func (in *interior) Range(v *ir.Value) (analysis.Interval, bool) {
	values, known := in.shapes.Range(v)
	return values, known && (in.spansTurns || v.Op != ir.OpParam)
}

func (in *interior) survey(block *ir.Block) {
	weight := pass.Weight(in.LoopOf(block))
	for _, v := range block.Values {
		switch {
		case v.Op.IsAccess() && v.Guard() != nil:
			in.saved += weight * in.expect(v.Guard(), true, true, logicDepth)
		case v.Op == ir.OpCondBr && in.LoopOf(block.Succs[0]) == in.LoopOf(block.Succs[1]):
			in.saved += weight * in.expect(v.Args[0], in.largerArm(block) == block.Succs[0], false, 2*logicDepth)
		case v.Op == ir.OpSelect:
			first, second := in.ranges.Of(v.Args[1]), in.ranges.Of(v.Args[2])
			if isFirst := first != nil && first.IsPlaced; isFirst != (second != nil && second.IsPlaced) {
				in.saved += weight * in.expect(v.Args[0], isFirst, false, logicDepth)
			}
		case analysis.IsExtremum(v) || analysis.IsDivision(v):
			if x := in.ranges.Of(v); x != nil && !in.IsUniform(v) && (analysis.IsExtremum(v) || in.ranges.Rows[v] != nil) && in.settle(v, x) {
				in.saved += weight * 8 * in.registersOf(v)
			}
		}
	}
}

func (in *interior) registersOf(v *ir.Value) float64 {
	if in.IsUniform(v) {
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
	case cond.Block == in.Order[0] && isGuard:
		in.flags, in.outcomes[cond] = append(in.flags, cond), true
		return guardCost
	case cond.Op == ir.OpAnd && outcome, cond.Op == ir.OpOr && !outcome:
		return in.expect(cond.Args[0], outcome, isGuard, depth-1) + in.expect(cond.Args[1], outcome, isGuard, depth-1)
	case cond.Op == ir.OpXor && cond.Args[1].Is(1):
		return in.expect(cond.Args[0], !outcome, isGuard, depth-1)
	case cond.Op == ir.OpICmp && cond.Block != in.Order[0]:
		if proof := in.prove(cond, outcome, isGuard); proof != nil && in.settle(cond, proof) {
			in.outcomes[cond] = outcome
			if isGuard {
				return guardCost * in.registersOf(cond)
			}
			return branchCost * in.registersOf(cond)
		}
	}
	return 0
}

// prove returns a range whose premises give a comparison an outcome, if most subgroups can be expected to meet them.
func (in *interior) prove(cond *ir.Value, outcome, isGuard bool) *analysis.SymbolicRange {
	const nearZero = 16
	p, x, y := cond.Predicate(), in.ranges.Of(cond.Args[0]), in.ranges.Of(cond.Args[1])
	if x == nil || y == nil || !isGuard && (x.IsPlaced == y.IsPlaced || x.IsLoose || y.IsLoose) {
		return nil
	}
	if !outcome {
		p = p.Inverse()
	}
	if y.IsPlaced {
		p, x, y = p.Swapped(), y, x
	}
	isAtStart := y.IsConstant() && y.Low.Offset <= nearZero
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
	return x.Below(p, y)
}

// settle adds a proof's premises, unless one of them can never hold.
func (in *interior) settle(v *ir.Value, proof *analysis.SymbolicRange) bool {
	if !in.ranges.Covers(v.Block) || slices.ContainsFunc(proof.Premises, func(p analysis.Premise) bool { return p.Base == p.Bound }) {
		return false
	}
	for _, p := range proof.Premises {
		switch i := slices.IndexFunc(in.premises, func(q analysis.Premise) bool { return q.Base == p.Base && q.Bound == p.Bound }); {
		case i < 0:
			in.premises = append(in.premises, p)
		default:
			in.premises[i].Offset = max(in.premises[i].Offset, p.Offset)
		}
	}
	in.settled = append(in.settled, v)
	return true
}

// assume replaces the copy of what has been settled.
func (in *interior) assume(v *ir.Value, cloner *pass.Cloner) {
	clone := cloner.Value(v)
	switch {
	case v.Op == ir.OpICmp:
		clone.ReplaceWith(in.m.Bool(in.outcomes[v]))
	case analysis.IsDivision(v):
		var result *ir.Value
		pass.Before(clone, func(b *ir.Builder) {
			result = b.Resize(in.ranges.Rows[v], v.Type, false)
			if analysis.IsRemainder(v) {
				result = b.Sub(clone.Args[0], b.Mul(result, clone.Args[1]))
			}
		})
		clone.ReplaceWith(result)
	case in.ranges.Of(v.Args[0]).IsPlaced:
		clone.ReplaceWith(clone.Args[0])
	default:
		clone.ReplaceWith(clone.Args[1])
	}
}
