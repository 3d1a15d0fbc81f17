package fmath

import (
	"math"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Widen turns the i16 bits of a half or a bfloat into a float, exactly.
func Widen(bits value, from *ir.Type) value {
	bits = bits.Resize(ir.I32, false)
	if from.Scalar() == ir.BF16 {
		return bits.Shl(16).As(ir.F32)
	}
	const rebias = (127 - 15) << 23
	magnitude := bits.Mask(0x7fff)
	normal := magnitude.Shl(13).Add(bits.Num(rebias).Unless(magnitude.Above(0x7bff), 2*rebias))
	denormal := magnitude.ToFloat(ir.F32).Times(0x1p-24).Bits()
	return magnitude.Below(0x400).Pick(denormal, normal).Or(bits.Mask(0x8000).Shl(16)).As(ir.F32)
}

// roundsAway tests whether a mode takes an inexact magnitude up. For the
// nearest it is true, which is what an overflow needs.
func roundsAway(mode spirv.FPRoundingMode, negative value) value {
	switch mode {
	case spirv.FPRoundingModeRTP:
		return negative.Not()
	case spirv.FPRoundingModeRTN:
		return negative
	}
	return negative.With(negative.B.Splat(negative.B.Bool(mode == spirv.FPRoundingModeRTE), negative.Type()))
}

// shiftRounding is magnitude >> n, rounded. n is at most the width less 2.
func shiftRounding(magnitude, n, negative value, mode spirv.FPRoundingMode) value {
	kept, mask := magnitude.ShrBy(n), n.Num(1).ShlBy(n).Plus(-1)
	bias := roundsAway(mode, negative).Pick(mask, n.Num(0))
	if mode == spirv.FPRoundingModeRTE {
		bias = mask.Shr(1).Add(kept.And(mask).Mask(1))
	}
	return kept.Add(magnitude.And(mask).Add(bias).ShrBy(n))
}

// Narrow rounds a float or a double once to a smaller type, and returns the
// bits. It uses only integers, so the machine's modes do not touch it.
func Narrow(x value, to *ir.Type, mode spirv.FPRoundingMode) value {
	return narrow(x, formatOf(to), to.Scalar().Bits, formatOf(to).infinityBits(), mode, false)
}

// WidenFloat8 turns the i8 bits of an 8-bit float into a float, exactly.
func WidenFloat8(bits value, encoding spirv.FPEncoding) value {
	bits = bits.Resize(ir.I16, false)
	if encoding == spirv.FPEncodingFloat8E5M2EXT {
		return Widen(bits.Shl(8), ir.F16)
	}
	// As the low bits of a half's exponent, E4M3's has a bias that is 8 too large.
	magnitude := bits.Mask(0x7f)
	half := magnitude.Shl(7).Unless(magnitude.Is(e4m3NaN), 0x7e00)
	return Widen(half.Or(bits.Mask(0x80).Shl(8)), ir.F16).Times(1 << 8)
}

// e4m3NaN follows the largest number of a format that has no infinity.
const e4m3NaN = 0x7f

// NarrowToFloat8 is Narrow for 8-bit floats. If it saturates, all that is too large gives the largest number.
func NarrowToFloat8(x value, encoding spirv.FPEncoding, mode spirv.FPRoundingMode, saturates bool) value {
	if encoding == spirv.FPEncodingFloat8E5M2EXT {
		e5m2 := format{2, 15}
		return narrow(x, e5m2, 8, e5m2.infinityBits(), mode, saturates)
	}
	return narrow(x, format{3, 7}, 8, e4m3NaN, mode, saturates)
}

// narrow takes in overflow the bits that follow those of the largest number.
func narrow(x value, small format, width int, overflow uint64, mode spirv.FPRoundingMode, saturates bool) value {
	from := formatOf(x.Type())
	bits, negative, dropped := x.Bits(), x.SignBit(), from.fraction-small.fraction
	magnitude := bits.Mask(1<<(x.Width()-1) - 1)
	// Take away the difference of the biases, or from what will be denormal, all but the leading 1.
	rebias := float64(from.bias - small.bias)
	removed := magnitude.Shr(from.fraction).Plus(-1).Clamp(0, rebias)
	shift := removed.From(rebias + float64(dropped)).Min(bits.Num(float64(from.fraction + 2)))
	if rebias == 0 {
		removed, shift = bits.Num(0), bits.Num(float64(dropped))
	}
	result := shiftRounding(magnitude.Sub(removed.Shl(from.fraction)), shift, negative, mode)
	limit := bits.Pattern(overflow - 1)
	if !saturates {
		limit = roundsAway(mode, negative).Or(magnitude.Eq(bits.Pattern(from.infinityBits()))).Pick(bits.Pattern(overflow), limit)
	}
	result = result.Min(limit)
	quiet := magnitude.Shr(dropped).Mask(small.fractionMask()).Or(bits.Pattern(overflow | 1<<(small.fraction-1)))
	result = magnitude.Gt(bits.Pattern(from.infinityBits())).Pick(quiet, result)
	return result.Or(bits.Shr(x.Width()-width).Mask(1<<(width-1))).Resize(ir.Int(width), false)
}

// FromInt converts an integer to a float of any type, rounded once.
func FromInt(n value, signed bool, to *ir.Type, mode spirv.FPRoundingMode) value {
	if n.Width() < 32 {
		n = n.Resize(ir.I32, signed)
	}
	negative, magnitude := n.ULt(n.Num(0)), n
	if signed {
		negative, magnitude = n.Below(0), n.Abs()
	}
	exact := to
	if to.Scalar().Bits < 32 {
		exact = ir.F32
	}
	shift := magnitude.Call(ir.Ctlz).From(float64(n.Width() - formatOf(to).fraction - 1)).Max(n.Num(0))
	y := shiftRounding(magnitude, shift, negative, mode).UnsignedToFloat(exact).Mul(n.Num(1).ShlBy(shift).UnsignedToFloat(exact))
	if f := formatOf(exact); n.Width() > f.bias+1 {
		y = y.IsInf().And(roundsAway(mode, negative).Not()).Pick(y.Pattern(f.infinityBits()-1), y)
	}
	y = negative.Pick(y.Neg(), y)
	if exact != to {
		return Narrow(y, to, mode).As(to)
	}
	return y
}

// RoundToWhole rounds a float to a whole number.
func RoundToWhole(x value, mode spirv.FPRoundingMode) value {
	switch mode {
	case spirv.FPRoundingModeRTE:
		return x.Call(ir.RoundEven)
	case spirv.FPRoundingModeRTP:
		return x.Call(ir.Ceil)
	case spirv.FPRoundingModeRTN:
		return x.Call(ir.Floor)
	}
	return x.Call(ir.FTrunc)
}

// FlushBelow gives a zero of x's sign where x would be a denormal of type t.
func FlushBelow(x value, t *ir.Type) value {
	bits, sign := x.Bits(), uint64(1)<<(x.Width()-1)
	return bits.Mask(sign-1).Lt(x.Num(formatOf(t).leastNormal()).Bits()).Pick(bits.Mask(sign), bits).As(x.Type())
}

// IsDenormal reports whether a number is a denormal of type t.
func IsDenormal(x float64, t *ir.Type) bool {
	return x != 0 && math.Abs(x) < formatOf(t).leastNormal()
}
