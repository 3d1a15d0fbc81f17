package fmath

import (
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// The operations here round towards zero on a machine, and under a compiler, that rounds
// to nearest. Each takes the nearest result, finds the sign of its error exactly, and steps
// back if it went too far. They take floats or doubles, and vectors of them.

// stepBack gives x's neighbour towards zero where overshoots holds. That of an infinity is finite.
func stepBack(x, overshoots value) value {
	return x.Bits().Add(overshoots.Resize(x.Type().AsInt(), true)).As(x.Type())
}

// isNegative also holds for a negative number that has underflowed to zero.
func isNegative(x value) value { return x.SignBit().And(x.IsNaN().Not()) }

// twoSum gives the nearest sum and its error (Dekker).
func twoSum(x, y value) (sum, rest value) {
	sum, swap := x.Add(y), x.Abs().Lt(y.Abs())
	return sum, swap.Pick(x, y).Sub(sum.Sub(swap.Pick(y, x)))
}

// AddTowardZero is x + y.
func AddTowardZero(x, y value) value {
	sum, rest := twoSum(x, y)
	return stepBack(sum, rest.FlipSign(sum).Below(0))
}

// MulTowardZero is x·y.
func MulTowardZero(x, y value) value {
	product := x.Mul(y)
	return stepBack(product, isNegative(x.Abs().FMA(y.Abs(), product.Abs().Neg())))
}

// DivTowardZero is x/y.
func DivTowardZero(x, y value) value {
	quotient := x.Div(y)
	return stepBack(quotient, isNegative(quotient.Abs().Neg().FMA(y.Abs(), x.Abs())))
}

// SqrtTowardZero is the square root.
func SqrtTowardZero(x value) value {
	root := x.Sqrt()
	return stepBack(root, isNegative(root.Abs().Neg().FMA(root.Abs(), x.Abs())))
}

// NarrowTowardZero converts x to a smaller type.
func NarrowTowardZero(x value, to *ir.Type) value {
	nearest := x.FResize(to)
	return stepBack(nearest, nearest.FResize(x.Type()).Abs().Gt(x.Abs()))
}

// FMATowardZero is x·y + z.
func FMATowardZero(x, y, z value) value {
	if x.Width() < 64 { // the product is exact as a double
		wide := func(v value) value { return v.FResize(ir.F64) }
		return NarrowTowardZero(AddTowardZero(wide(x).Mul(wide(y)), wide(z)), x.Type())
	}
	// Scaled to near 1, nothing overflows or underflows. Of a term this far below
	// the other, only the sign counts.
	const farBelow = 200
	a, aExponent := Frexp(x)
	b, bExponent := Frexp(y)
	c, cExponent := Frexp(z)
	exponent := aExponent.Add(bExponent)
	distance := cExponent.Sub(exponent).Unless(z.Is(0), 0)
	result := moderateFMATowardZero(a, b, c.Mul(powerOfTwo(distance.Clamp(-farBelow, farBelow))))
	exponent = exponent.Add(distance.Plus(-farBelow).Max(distance.Num(0)))
	for range 3 {
		step := exponent.Clamp(-1000, 1000)
		result, exponent = MulTowardZero(result, powerOfTwo(step)), exponent.Sub(step)
	}
	return isFiniteNonzero(x).And(isFiniteNonzero(y)).And(z.IsFinite()).Pick(result, x.FMA(y, z))
}

// powerOfTwo is 2^n as a double, where that is a normal number.
func powerOfTwo(n value) value {
	f := formatOf(ir.F64)
	return n.Plus(float64(f.bias)).Resize(ir.I64, false).Shl(f.fraction).As(ir.F64)
}

// moderateFMATowardZero finds the error as Boldo and Muller do in "Exact and Approximated
// Error of the FMA" (2011), which needs room for all its terms.
func moderateFMATowardZero(x, y, z value) value {
	nearest, product := x.FMA(y, z), x.Mul(y)
	low, lowest := twoSum(z, x.FMA(y, product.Neg()))
	high, middle := twoSum(product, low)
	rest := expr.Fold([]value{high.Sub(nearest), middle, lowest}, value.Add)
	return stepBack(nearest, rest.FlipSign(nearest).Below(0))
}
