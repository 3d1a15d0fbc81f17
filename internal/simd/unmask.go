package simd

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// unmask gives the larger arm of a branch like `if (id < n)` a copy that runs when
// every lane takes it, and so needs no mask. Inner arms come first, as they run most.
func (f *Function) unmask() {
	const rounds = 2
	budget := f.Machine.unmaskBudget
	for range rounds {
		s := f.shapes()
		var arms []*ir.Block
		for _, b := range slices.Backward(s.Order) {
			arm := s.armToUnmask(b)
			if arm != nil && !slices.ContainsFunc(arms, func(inner *ir.Block) bool { return s.Dom.Dominates(arm, inner) }) && budget.Spend(s.Dominated(arm), 1) {
				arms = append(arms, arm)
			}
		}
		if len(arms) == 0 {
			return
		}
		for _, arm := range arms {
			f.copyUnmasked(s.Dominated(arm))
		}
		f.simplify()
	}
}

func (f *Function) copyUnmasked(blocks []*ir.Block) {
	arm, branch := blocks[0], blocks[0].Preds[0].Terminator()
	f.Applied(branch.Pos, "an arm runs without masks when every lane takes it")
	branch.Flags |= ir.Versioned
	isSecond := branch.Block.Succs[0] != arm
	unmasked := pass.AddVersions(blocks, pass.Version{Guard: func(b *ir.Builder) *ir.Value {
		return emit(b, opFull, ir.I1, b.Xor(branch.Args[0], b.Bool(isSecond)))
	}})[0].Block(arm)
	pass.Before(unmasked.Values[len(unmasked.Phis())], func(b *ir.Builder) { Start(b, b.Bool(true)) })
}

// armToUnmask returns the arm of b's branch that is worth a copy, or nil.
func (a *shapes) armToUnmask(b *ir.Block) *ir.Block {
	if last := b.Terminator(); !a.Diverges(b) || last.Flags&(ir.Versioned|ir.Rare) != 0 || !a.testsIDs(last.Args[0], logicDepth) {
		return nil
	}
	arm, loop := a.largerArm(b), a.LoopOf(b)
	blocks := a.Dominated(arm)
	if len(arm.Preds) > 1 || a.LoopOf(arm) != loop || loop != nil && slices.Contains(blocks, loop.Latch) || analysis.Contains(blocks, pass.IsBarrier) ||
		!analysis.Contains(blocks, func(v *ir.Value) bool { return v.Op.IsAccess() && !a.IsUniform(v.Args[0]) }) {
		return nil
	}
	return arm
}

// largerArm returns the successor of a branch that has more code to itself.
func (a *shapes) largerArm(b *ir.Block) *ir.Block {
	arm, other := b.Succs[0], b.Succs[1]
	if len(arm.Preds) > 1 || len(other.Preds) == 1 && analysis.Size(a.Dominated(other)) > analysis.Size(a.Dominated(arm)) {
		return other
	}
	return arm
}

// logicDepth is how many ands, ors and nots are looked through.
const logicDepth = 5

// testsIDs reports whether a condition orders values that have strides, and so
// comes out the same in all the lanes of most subgroups.
func (a *shapes) testsIDs(cond *ir.Value, depth int) bool {
	switch {
	case !a.IsVarying(cond):
		return true
	case cond.Op == ir.OpICmp:
		return cond.Predicate() > ir.NE && !a.IsVarying(cond.Args[0]) && !a.IsVarying(cond.Args[1])
	}
	return depth > 0 && cond.Op >= ir.OpAnd && cond.Op <= ir.OpXor && a.testsIDs(cond.Args[0], depth-1) && a.testsIDs(cond.Args[1], depth-1)
}
