package expr

import (
	"math"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// And is x & y.
func (x X) And(y X) X { return x.With(x.B.And(x.V, y.V)) }

// Or is x | y.
func (x X) Or(y X) X { return x.With(x.B.Or(x.V, y.V)) }

// Xor is x ^ y.
func (x X) Xor(y X) X { return x.With(x.B.Xor(x.V, y.V)) }

// Not is ^x.
func (x X) Not() X { return x.With(x.B.Not(x.V)) }

// Mask is x & bits.
func (x X) Mask(bits uint64) X { return x.And(x.Pattern(bits)) }

// Has tests whether x has any of these bits.
func (x X) Has(bits uint64) X { return x.Mask(bits).IsNot(0) }

// ShlBy is x << n. For all shifts, n must be less than the width.
func (x X) ShlBy(n X) X { return x.With(x.B.Binary(ir.OpShl, x.V, n.V)) }

// ShrBy is x >> n, filled with zeros.
func (x X) ShrBy(n X) X { return x.With(x.B.Binary(ir.OpLShr, x.V, n.V)) }

// SarBy is x >> n, filled with the sign.
func (x X) SarBy(n X) X { return x.With(x.B.Binary(ir.OpAShr, x.V, n.V)) }

// Shl is ShlBy a constant.
func (x X) Shl(n int) X { return x.ShlBy(x.Pattern(uint64(n))) }

// Shr is ShrBy a constant.
func (x X) Shr(n int) X { return x.ShrBy(x.Pattern(uint64(n))) }

// Sar is SarBy a constant.
func (x X) Sar(n int) X { return x.SarBy(x.Pattern(uint64(n))) }

// MulHigh is the upper half of the whole product.
func (x X) MulHigh(y X, signed bool) X {
	if width := x.Width(); width != 64 {
		wide := ir.Int(2 * width)
		return x.Resize(wide, signed).Mul(y.Resize(wide, signed)).Shr(width).Resize(x.Type(), false)
	}
	// Halves, because no machine has vectors of i128.
	const half = 1<<32 - 1
	x0, x1, y0, y1 := x.Mask(half), x.Shr(32), y.Mask(half), y.Shr(32)
	first := x1.Mul(y0).Add(x0.Mul(y0).Shr(32))
	second := x0.Mul(y1).Add(first.Mask(half))
	high := x1.Mul(y1).Add(first.Shr(32)).Add(second.Shr(32))
	if signed {
		return high.Sub(x.Sar(63).And(y)).Sub(y.Sar(63).And(x))
	}
	return high
}

func (x X) shaped(t *ir.Type) *ir.Type { return x.Type().WithScalar(t.Scalar()) }

// Bits reinterprets a float as an integer.
func (x X) Bits() X { return x.As(x.Type().AsInt()) }

// As reinterprets each component. It and the conversions keep x's shape, and
// use only the scalar of t.
func (x X) As(t *ir.Type) X { return x.With(x.B.Bitcast(x.V, x.shaped(t))) }

// Resize truncates or extends an integer.
func (x X) Resize(t *ir.Type, signed bool) X {
	return x.With(x.B.Resize(x.V, x.shaped(t), signed))
}

// FResize rounds or extends a float.
func (x X) FResize(t *ir.Type) X { return x.With(x.B.FResize(x.V, x.shaped(t))) }

// ToFloat converts a signed integer.
func (x X) ToFloat(t *ir.Type) X { return x.cast(ir.OpSIToFP, t) }

// UnsignedToFloat converts an unsigned integer.
func (x X) UnsignedToFloat(t *ir.Type) X { return x.cast(ir.OpUIToFP, t) }

// ToInt converts a float that is known to be in the signed range of t.
func (x X) ToInt(t *ir.Type) X { return x.cast(ir.OpFPToSI, t) }

func (x X) cast(op ir.Op, t *ir.Type) X { return x.With(x.B.Cast(op, x.V, x.shaped(t))) }

// ToIntSaturated converts any float towards zero, and a NaN to zero.
func (x X) ToIntSaturated(t *ir.Type, signed bool) X {
	i := ir.FPToUISat
	if signed {
		i = ir.FPToSISat
	}
	return x.With(x.B.IntrinsicOf(x.shaped(t), i, x.V))
}

// IsNaN tests for a NaN.
func (x X) IsNaN() X { return x.Compare(ir.FUNO, x) }

// IsInf tests for an infinity of either sign.
func (x X) IsInf() X { return x.Abs().Is(math.Inf(1)) }

// IsFinite tests for what is neither.
func (x X) IsFinite() X { return x.Abs().Below(math.Inf(1)) }

// SignBit tests the sign of a float, even of a zero or a NaN.
func (x X) SignBit() X { return x.Bits().Below(0) }

// CopySign is x with the sign of y.
func (x X) CopySign(y X) X { return x.Call(ir.CopySign, y) }

// FlipSign negates a float where the top bit of y, a float or an integer, is set.
func (x X) FlipSign(y X) X { return x.Bits().Xor(y.Bits().Mask(1 << (x.Width() - 1))).As(x.Type()) }
