package gpu

import (
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// narrowPointers makes an access name its address space where its pointer comes
// straight from a variable or a parameter, so that unoptimised IR has the fast
// instructions too. LLVM's optimiser follows phis and memory for the rest.
func narrowPointers(f *ir.Func) {
	isWidened := func(pointer *ir.Value) bool { return pointer.Op == ir.OpAddrSpaceCast && pointer.Type == ir.Ptr }
	f.SortBlocks()
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case len(v.Args) == 0 || !isWidened(v.Args[0]):
		case v.Op == ir.OpGEP:
			base := v.Args[0].Args[0]
			return flat(b, b.Like(v, base.Type, append([]*ir.Value{base}, v.Args[1:]...)...))
		case v.Op.IsAccess(), v.IsIntrinsic(ir.MemSet):
			v.Args[0] = v.Args[0].Args[0]
		}
		return v
	})
	pass.DeadCode(f)
}
