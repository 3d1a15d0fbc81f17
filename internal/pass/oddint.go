package pass

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Integers of odd widths go in two steps. This file says the harder operations with the simple ones, and limbs.go
// does those on words. LLVM would call a library to divide or convert, and packs the lanes of a vector bit by bit.

// IntegersPass leaves only integers of 1, 8, 16, 32 and 64 bits, except where a call takes or gives another.
func (u *Unit) IntegersPass() Pass {
	return Required("integers", "compute integers of odd widths in words", func() {
		if !analysis.Contains(u.F.Blocks, touchesOddInt) {
			return
		}
		Scalarise(u.F)
		u.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if v.Order != ir.NotAtomic && v.Op.IsAccess() && v.AccessType().IsOddInt() {
				u.Refuse(spirv.Unsupported, v.Pos, "an atomic operation on an integer of %d bits", v.AccessType().Scalar().Bits)
			}
			if !touchesOddInt(v) {
				return v
			}
			b.FloatFlags = 0
			return expandOddInt(b, v)
		})
		splitIntoLimbs(u.F)
	})
}

func touchesOddInt(v *ir.Value) bool {
	return v.Type.IsOddInt() || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Type.IsOddInt() })
}

func expandOddInt(b *ir.Builder, v *ir.Value) *ir.Value {
	arg := func(i int) expr.X { return expr.Of(b, v.Args[i]) }
	switch v.Op {
	case ir.OpUDiv, ir.OpURem, ir.OpSDiv, ir.OpSRem:
		return divideOdd(v.Op, arg(0), arg(1)).V
	case ir.OpUIToFP, ir.OpSIToFP:
		return oddToFloat(arg(0), v.Type, v.Op == ir.OpSIToFP).V
	case ir.OpFPToUI, ir.OpFPToSI:
		return floatToOdd(arg(0), v.Type, v.Op == ir.OpFPToSI).V
	case ir.OpPtrToInt:
		return b.Resize(b.Cast(v.Op, v.Args[0], ir.I64), v.Type, false)
	case ir.OpIntToPtr:
		return b.Cast(v.Op, b.Resize(v.Args[0], ir.I64, false), v.Type)
	case ir.OpIntrinsic:
		args := make([]expr.X, len(v.Args))
		for i := range args {
			args[i] = arg(i)
		}
		if result, ok := oddIntrinsic(ir.Intrinsic(v.Imm), v.Type, args); ok {
			return result.V
		}
	}
	return v
}

func oddIntrinsic(i ir.Intrinsic, t *ir.Type, args []expr.X) (_ expr.X, ok bool) {
	x, y := args[0], args[len(args)-1]
	switch i {
	case ir.SMin:
		return x.Lt(y).Pick(x, y), true
	case ir.SMax:
		return x.Lt(y).Pick(y, x), true
	case ir.UMin:
		return x.ULt(y).Pick(x, y), true
	case ir.UMax:
		return x.ULt(y).Pick(y, x), true
	case ir.Abs:
		return negatedIf(x.Below(0), x), true
	case ir.Cttz:
		return x.Not().And(x.Plus(-1)).Call(ir.Ctpop), true
	case ir.UAddSat:
		sum := x.Add(y)
		return sum.Unless(sum.ULt(x), -1), true
	case ir.USubSat:
		return x.Sub(y).Unless(x.ULt(y), 0), true
	case ir.SAddSat:
		sum := x.Add(y)
		return sum.Xor(x).And(sum.Xor(y)).Below(0).Pick(signedLimit(x, x.Below(0)), sum), true
	case ir.SSubSat:
		difference := x.Sub(y)
		return difference.Xor(x).And(x.Xor(y)).Below(0).Pick(signedLimit(x, x.Below(0)), difference), true
	case ir.FShl, ir.FShr:
		n := divideOdd(ir.OpURem, args[2], x.Num(float64(x.Width())))
		rest := n.From(float64(x.Width() - 1))
		if i == ir.FShl {
			return x.ShlBy(n).Or(args[1].Shr(1).ShrBy(rest)), true
		}
		return x.Shl(1).ShlBy(rest).Or(args[1].ShrBy(n)), true
	case ir.FPToSISat, ir.FPToUISat:
		return floatToOdd(x, t, i == ir.FPToSISat), true
	}
	return x, false
}

func negatedIf(cond, x expr.X) expr.X { return cond.Pick(x.Neg(), x) }

// signedLimit is the least integer of like's type, or else the greatest.
func signedLimit(like, isLeast expr.X) expr.X {
	greatest := like.Num(-1).Shr(1)
	return isLeast.Pick(greatest.Not(), greatest)
}

// limbOf returns the word that an odd integer is kept in, or in several of.
func limbOf(t *ir.Type) *ir.Type {
	if t.Bits <= 32 {
		return ir.I32
	}
	return ir.I64
}

func divideOdd(op ir.Op, x, y expr.X) expr.X {
	isSigned := op == ir.OpSDiv || op == ir.OpSRem
	if word := limbOf(x.Type()); x.Width() < 64 {
		return x.With(x.B.Binary(op, x.Resize(word, isSigned).V, y.Resize(word, isSigned).V)).Resize(x.Type(), false)
	}
	switch op {
	case ir.OpSDiv:
		return negatedIf(x.Xor(y).Below(0), divideOdd(ir.OpUDiv, negatedIf(x.Below(0), x), negatedIf(y.Below(0), y)))
	case ir.OpSRem:
		return negatedIf(x.Below(0), divideOdd(ir.OpURem, negatedIf(x.Below(0), x), negatedIf(y.Below(0), y)))
	}
	// Long division, a bit at a time. The quotient takes the place of the dividend as that is shifted out.
	state := expr.Loop([]expr.X{x, x.Num(0), x.With(x.B.Zero(ir.I32))}, func(state []expr.X) ([]expr.X, expr.X) {
		bits, count := state[0], state[2].Plus(1)
		rest := state[1].Shl(1).Or(bits.Shr(x.Width() - 1))
		fits := rest.ULt(y).Not()
		return []expr.X{bits.Shl(1).Or(fits.Resize(x.Type(), false)), fits.Pick(rest.Sub(y), rest), count}, count.Below(float64(x.Width()))
	})
	if op == ir.OpUDiv {
		return state[0]
	}
	return state[1]
}

func oddToFloat(x expr.X, t *ir.Type, isSigned bool) expr.X {
	switch {
	case x.Width() < 64 && isSigned:
		return x.Resize(limbOf(x.Type()), true).ToFloat(t)
	case x.Width() < 64:
		return x.Resize(limbOf(x.Type()), false).UnsignedToFloat(t)
	case isSigned:
		return negatedIf(x.Below(0), oddToFloat(negatedIf(x.Below(0), x), t, false))
	}
	// The top 64 bits round as the whole does, if the last of them says whether any below is set.
	dropped := x.Call(ir.Ctlz).Resize(ir.I32, false).From(float64(x.Width() - 64))
	dropped = dropped.Max(dropped.Num(0))
	shift := dropped.Resize(x.Type(), false)
	top := x.ShrBy(shift)
	isInexact := top.ShlBy(shift).Eq(x).Not()
	rounded := top.Resize(ir.I64, false).Or(isInexact.Resize(ir.I64, false)).UnsignedToFloat(t)
	scale := dropped.Min(dropped.Num(127)).Plus(127).Shl(23).As(ir.F32)
	if t == ir.F64 {
		scale = dropped.Min(dropped.Num(1023)).Plus(1023).Resize(ir.I64, false).Shl(52).As(ir.F64)
	}
	return rounded.FResize(scale.Type()).Mul(scale).FResize(t)
}

// floatToOdd saturates, and gives zero for a NaN.
func floatToOdd(x expr.X, t *ir.Type, isSigned bool) expr.X {
	if t.Bits < 64 {
		n := x.ToIntSaturated(limbOf(t), isSigned)
		if isSigned {
			return n.Max(n.Num(-1).Shl(t.Bits-1)).Min(n.Pattern(1<<(t.Bits-1)-1)).Resize(t, false)
		}
		return n.Call(ir.UMin, n.Pattern(1<<t.Bits-1)).Resize(t, false)
	}
	const fraction, bias = 52, 1023
	bits := x.FResize(ir.F64).Bits()
	exponent, isNegative := bits.Shr(fraction).Mask(2*bias+1).Plus(-bias), bits.Below(0)
	significand := bits.Mask(1<<fraction - 1).Or(bits.Pattern(1 << fraction)).ShrBy(exponent.From(fraction).Clamp(0, 63))
	n := significand.Resize(t, false).ShlBy(exponent.Plus(-fraction).Clamp(0, float64(t.Bits-1)).Resize(t, false))
	if isSigned {
		n = exponent.Below(float64(min(t.Bits-1, bias+1))).Pick(negatedIf(isNegative, n), signedLimit(n, isNegative))
	} else {
		n = exponent.Below(float64(min(t.Bits, bias+1))).Pick(n, n.Num(-1)).Unless(isNegative, 0)
	}
	return n.Unless(x.IsNaN(), 0)
}
