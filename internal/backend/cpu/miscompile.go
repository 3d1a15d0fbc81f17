package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/simd"
)

// avoidMiscompiles changes the operands of an instruction that LLVM's x86 back end would get wrong.
// Each pattern must be broken by a value that LLVM cannot see through.
func (k *kernel) avoidMiscompiles(b *ir.Builder, v *ir.Value) {
	switch {
	case !k.machine.isX86:
	case (v.Op == ir.OpLShr || v.Op == ir.OpAShr) && v.Type.Scalar() == ir.I64:
		hideProduct(b, v)
	case v.IsIntrinsic(ir.MaskedLoad) && (k.Machine != &simd.AVX512 || k.Options.Tune != ""):
		hideConstantLanes(b, v)
	}
}

// smallNumber is read from memory.
func smallNumber(b *ir.Builder) *ir.Value { return dispatchField(b, ir.I32, dimensionsField, 0) }

// hideConstantLanes is for machines without mask registers. If a register's worth of a mask turns out late to be constant,
// LLVM may read it wrongly and load the whole register, which faults beyond the end of a buffer.
func hideConstantLanes(b *ir.Builder, load *ir.Value) {
	mask := load.Args[1]
	movesLanes := func(x *ir.Value) bool {
		return x.Type.IsVector() && analysis.IsPure(x) && (x.Op != ir.OpICmp || x.Args[0].Op == ir.OpShuffle || x.Args[0].Op == ir.OpAnd || x.Args[0].Op == ir.OpSExt)
	}
	hasConstantLanes := func(x *ir.Value) bool {
		return x.Op == ir.OpAggregate || x.Op == ir.OpShuffle && x.Args[1].IsConstant() && x.Args[1].Op != ir.OpUndef
	}
	if !mask.IsConstant() && analysis.DependsOn(mask, movesLanes, hasConstantLanes) {
		numbers := b.Splat(smallNumber(b), mask.Type)
		load.Args[1] = b.Or(mask, b.Compare(ir.SLT, numbers, b.Zero(numbers.Type)))
	}
}

// hideProduct keeps a shift from a fault of LLVM 22. Where 16 bits are wanted of a 64-bit product of
// shorts that is shifted right by more than 16, it takes the high half and then shifts in zeros, not the sign.
// A shorter shift is not safe, since LLVM merges shifts, and drops the bitwise operations between them that it finds idle.
func hideProduct(b *ir.Builder, v *ir.Value) {
	mayBeNegative := func(x *ir.Value) bool { return x.Op != ir.OpZExt && x.Op != ir.OpLShr }
	passesOn := func(x *ir.Value) bool {
		return slices.Contains([]ir.Op{ir.OpPhi, ir.OpSelect, ir.OpFreeze, ir.OpAnd, ir.OpOr, ir.OpShl}, x.Op)
	}
	if analysis.DependsOn(v.Args[0], passesOn, func(x *ir.Value) bool { return x.Op == ir.OpMul && slices.ContainsFunc(x.Args, mayBeNegative) }) {
		zero := b.Resize(b.Binary(ir.OpAShr, smallNumber(b), i32(b, 31)), ir.I64, true)
		v.Args[0] = b.Xor(v.Args[0], b.Splat(zero, v.Type))
	}
}
