package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// hideProduct keeps a shift from a fault of LLVM 22 on x86. Where 16 bits are wanted of a 64-bit product of
// shorts that is shifted right by more than 16, it takes the high half and then shifts in zeros, not the sign.
// The pattern must be broken by a value that LLVM cannot see through, so this mixes in a zero from memory.
func (k *kernel) hideProduct(b *ir.Builder, v *ir.Value) {
	if !k.machine.isX86 || v.Op != ir.OpLShr && v.Op != ir.OpAShr || v.Type.Scalar() != ir.I64 {
		return
	}
	if amount := v.Args[1]; amount.Op == ir.OpConst && amount.Imm <= 16 {
		return
	}
	mayBeNegative := func(x *ir.Value) bool { return x.Op != ir.OpZExt && x.Op != ir.OpLShr }
	passesOn := func(x *ir.Value) bool { return x.Op == ir.OpPhi || x.Op == ir.OpSelect || x.Op == ir.OpFreeze }
	if analysis.DependsOn(v.Args[0], passesOn, func(x *ir.Value) bool { return x.Op == ir.OpMul && slices.ContainsFunc(x.Args, mayBeNegative) }) {
		zero := b.Resize(b.Binary(ir.OpAShr, dispatchField(b, ir.I32, dimensionsField, 0), i32(b, 31)), ir.I64, true)
		v.Args[0] = b.Xor(v.Args[0], b.Splat(zero, v.Type))
	}
}
