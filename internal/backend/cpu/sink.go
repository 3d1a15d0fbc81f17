package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// sink moves each pure value, and each load of what a barrier saved, down to the
// block that needs it, though never into a loop. The vectors that only a
// fallback uses then cost nothing on the fast path.
func sink(f *ir.Func) {
	loops := pass.FindLoops(f)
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
			if needed[v.ID] != nil && v.Op != ir.OpAlloca && (v.Effects() == 0 || v.Op == ir.OpLoad && v.Flags&flagSaved != 0) {
				for target = needed[v.ID]; !loops.Holds(loops.Of(target), b); {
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
