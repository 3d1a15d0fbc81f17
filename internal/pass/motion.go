package pass

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Sink moves each pure value, and each load of what a barrier saved, down to the
// block that needs it, though never into a loop. The vectors that only a
// fallback uses then cost nothing on the fast path.
func Sink(f *ir.Func) {
	loops := FindLoops(f)
	needed := make([]*ir.Block, f.NumValues())
	need := func(v *ir.Value, in *ir.Block) { needed[v.ID] = loops.Dom.Common(needed[v.ID], in) }
	for _, b := range f.Blocks {
		for _, phi := range b.Phis() {
			for i, arg := range phi.Args {
				need(arg, b.Preds[i])
			}
		}
	}
	arrivals := make([][]*ir.Value, f.NumBlocks())
	for _, b := range slices.Backward(f.Blocks) {
		for _, v := range slices.Backward(b.Values[len(b.Phis()):]) {
			target := b
			if needed[v.ID] != nil && v.Op != ir.OpAlloca && (v.Effects() == 0 || v.Op == ir.OpLoad && v.Flags&ir.Saved != 0) {
				for target = needed[v.ID]; !loops.LoopOf(target).Holds(b); {
					target = loops.Dom.Parent(target)
				}
			}
			v.Block, arrivals[target.ID] = target, append(arrivals[target.ID], v)
			for _, arg := range v.Args {
				if !arg.IsConstant() {
					need(arg, target)
				}
			}
		}
	}
	for _, b := range f.Blocks {
		slices.Reverse(arrivals[b.ID])
		b.Values = append(b.Phis(), arrivals[b.ID]...)
	}
}

// Hoist moves the scalars that are the same in every turn to a new first block, which it returns.
// Only the parameter turn differs between turns. A load moves if it is Invariant and Safe, and isReadable agrees.
func Hoist(f *ir.Func, turn *ir.Value, isReadable func(load *ir.Value) bool) *ir.Block {
	f.SortBlocks()
	blocks := f.Blocks
	prologue := f.NewBlock("prologue")
	varies := func(v *ir.Value) bool { return v == turn || v.Block != nil && v.Block != prologue }
	for _, b := range blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
			isFixedLoad := v.Op == ir.OpLoad && v.Flags&ir.Safe != 0 && v.Effects() == ir.Traps && isReadable(v)
			moves := (analysis.IsPure(v) || v.Op == ir.OpAlloca || isFixedLoad) && !v.Type.IsVector() && !slices.ContainsFunc(v.Args, varies)
			if moves {
				prologue.Append(v)
			}
			return moves
		})
	}
	At(prologue).Br(blocks[0])
	f.Blocks = append([]*ir.Block{prologue}, blocks...)
	return prologue
}
