package cpu

import (
	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// maxUnmasked is the most instructions that are copied to run without masks.
const maxUnmasked = 400

// unmask gives the larger arm of a branch like `if (id < n)` a copy that runs when
// every lane takes it, and so needs no mask.
func (k *kernel) unmask(a *analysis) {
	budget := maxUnmasked
	if k.options.Machine.hasMasks() {
		budget /= 8
	}
	var arms []*ir.Block
	for _, b := range a.order {
		if !a.node(b).isDivergent || !a.isTogether(b) || a.Of(b) != nil || !a.testsIDs(b.Terminator().Args[0], 3) {
			continue
		}
		arm := b.Succs[0]
		if other := b.Succs[1]; len(arm.Preds) > 1 || len(other.Preds) == 1 && pass.Size(a.dominated(other)) > pass.Size(a.dominated(arm)) {
			arm = other
		}
		blocks := a.dominated(arm)
		if size := pass.Size(blocks); len(arm.Preds) == 1 && size <= budget && !pass.Contains(blocks, isBarrier) &&
			pass.Contains(blocks, func(v *ir.Value) bool { return v.Op.IsAccess() && !a.isUniform(a.of(v.Args[0])) }) {
			budget, arms = budget-size, append(arms, arm)
		}
	}
	for _, arm := range arms {
		test := arm.Preds[0]
		cloner := pass.NewCloner(k.f)
		cloner.Clone(a.dominated(arm))
		masked := test.SplitAt(len(test.Values)-1, "masked")
		b, cond := pass.At(test), masked.Terminator().Args[0]
		if b.Pos = cond.Pos; masked.Succs[0] != arm {
			cond = b.Not(cond)
		}
		b.CondBr(emit(b, opFull, ir.I1, cond), cloner.Block(arm), masked)
		turnAllOn(cloner.Block(arm))
	}
	pass.Simplify(k.f)
}

// testsIDs reports whether a condition orders values that have strides, and so
// comes out the same in all the lanes of most subgroups.
func (a *analysis) testsIDs(cond *ir.Value, depth int) bool {
	switch {
	case cond.Op == ir.OpICmp:
		return cond.Predicate() > ir.NE && !a.isVarying(cond.Args[0]) && !a.isVarying(cond.Args[1])
	case depth > 0 && (cond.Op == ir.OpAnd || cond.Op == ir.OpOr):
		return a.testsIDs(cond.Args[0], depth-1) && a.testsIDs(cond.Args[1], depth-1)
	}
	return !a.isVarying(cond)
}

// turnAllOn marks a block that only runs after opFull has held.
func turnAllOn(block *ir.Block) {
	pass.Before(block.Values[len(block.Phis())], func(b *ir.Builder) { emit(b, opStart, ir.Void, b.Bool(true)) })
}
