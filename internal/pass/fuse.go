package pass

import (
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// FuseMultiplyAdds joins products to the sums that use them, where both allow
// contraction. This changes rounding. It then clears all fast-math and wrap
// flags, so that LLVM makes no such choice of its own: results do not depend on
// the lane width, and a lane that is off makes no poison.
func FuseMultiplyAdds(f *ir.Func) {
	uses := analysis.CountUses(f)
	fusable := func(v *ir.Value) bool { return v.Op == ir.OpFMul && v.Flags&ir.Contract != 0 }
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.OpFAdd && v.Op != ir.OpFSub || v.Flags&ir.Contract == 0 {
			return v
		}
		x, y := v.Args[0], v.Args[1]
		negated := func(w *ir.Value) *ir.Value {
			if v.Op == ir.OpFSub {
				return b.FNeg(w)
			}
			return w
		}
		switch {
		case x == y: // x*y - x*y stays zero
		case fusable(y) && (!fusable(x) || uses[y.ID] <= uses[x.ID]):
			return b.Intrinsic(ir.FMulAdd, negated(y.Args[0]), y.Args[1], x)
		case fusable(x):
			return b.Intrinsic(ir.FMulAdd, x.Args[0], x.Args[1], negated(y))
		}
		return v
	})
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			v.Flags &^= ir.FastMath | ir.NSW | ir.NUW | ir.InBounds
		}
	}
	DeadCode(f)
}
