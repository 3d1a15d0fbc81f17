package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// maxUnmasked is the most instructions that are copied to run without masks.
const maxUnmasked = 400

// unmask gives the larger arm of a branch like `if (id < n)` a copy that runs when
// every lane takes it, and so needs no mask. Inner arms come first, as they run most.
func (k *kernel) unmask(a *analysis) {
	const rounds = 2
	budget := maxUnmasked
	if k.options.Machine.hasMasks() {
		budget /= 8
	}
	for round := range rounds {
		var arms []*ir.Block
		for _, b := range slices.Backward(a.order) {
			arm := a.armToUnmask(b)
			if arm == nil {
				continue
			}
			blocks := a.dominated(arm)
			if size := pass.Size(blocks); size <= budget && !slices.ContainsFunc(arms, func(inner *ir.Block) bool { return slices.Contains(blocks, inner) }) {
				budget, arms = budget-size, append(arms, arm)
			}
		}
		for _, arm := range arms {
			copyUnmasked(a.dominated(arm))
		}
		if pass.Simplify(k.f); len(arms) == 0 || round == rounds-1 {
			return
		}
		a = analyse(k.f, k.grid.lanes)
	}
}

// armToUnmask returns the arm of b's branch that is worth a copy, or nil.
func (a *analysis) armToUnmask(b *ir.Block) *ir.Block {
	if last := b.Terminator(); !a.node(b).isDivergent || last.Flags&flagUnmasked != 0 || !a.testsIDs(last.Args[0], logicDepth) {
		return nil
	}
	arm, loop := a.largerArm(b), a.Of(b)
	blocks := a.dominated(arm)
	if len(arm.Preds) > 1 || a.Of(arm) != loop || loop != nil && slices.Contains(blocks, loop.Latch) || pass.Contains(blocks, isBarrier) ||
		!pass.Contains(blocks, func(v *ir.Value) bool { return v.Op.IsAccess() && !a.isUniform(a.of(v.Args[0])) }) {
		return nil
	}
	return arm
}

// largerArm returns the successor of a branch that has more code to itself.
func (a *analysis) largerArm(b *ir.Block) *ir.Block {
	arm, other := b.Succs[0], b.Succs[1]
	if len(arm.Preds) > 1 || len(other.Preds) == 1 && pass.Size(a.dominated(other)) > pass.Size(a.dominated(arm)) {
		return other
	}
	return arm
}

func copyUnmasked(blocks []*ir.Block) {
	arm := blocks[0]
	test, cloner := arm.Preds[0], pass.NewCloner(arm.Func)
	cloner.Clone(blocks)
	masked := test.SplitAt(len(test.Values)-1, "masked")
	masked.Terminator().Flags |= flagUnmasked
	b, cond := pass.At(test), masked.Terminator().Args[0]
	if b.Pos = cond.Pos; masked.Succs[0] != arm {
		cond = b.Not(cond)
	}
	b.CondBr(emit(b, opFull, ir.I1, cond), cloner.Block(arm), masked)
	turnAllOn(cloner.Block(arm))
}

// logicDepth is how many ands, ors and nots are looked through.
const logicDepth = 5

// testsIDs reports whether a condition orders values that have strides, and so
// comes out the same in all the lanes of most subgroups.
func (a *analysis) testsIDs(cond *ir.Value, depth int) bool {
	switch {
	case !a.isVarying(cond):
		return true
	case cond.Op == ir.OpICmp:
		return cond.Predicate() > ir.NE && !a.isVarying(cond.Args[0]) && !a.isVarying(cond.Args[1])
	}
	return depth > 0 && cond.Op >= ir.OpAnd && cond.Op <= ir.OpXor && a.testsIDs(cond.Args[0], depth-1) && a.testsIDs(cond.Args[1], depth-1)
}

// turnAllOn marks a block that only runs after opFull has held.
func turnAllOn(block *ir.Block) {
	pass.Before(block.Values[len(block.Phis())], func(b *ir.Builder) { emit(b, opStart, ir.Void, b.Bool(true)) })
}
