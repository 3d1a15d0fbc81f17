package fmath

import (
	"math"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// powMagnitude is exp(y·log a), where y is a pair of doubles. It has the
// special cases of that formula.
func powMagnitude(a value, y pair) value {
	if a.Width() == 64 {
		return expOfPair(logPair(a).mul(y), a.Num(1))
	}
	// A float needs 32 bits of the logarithm: short polynomials on doubles.
	wide := a.FResize(ir.F64)
	e, f := splitLog(wide.Bits(), wide)
	s := f.Div(f.Plus(2))
	e = logSpecials(a, e.FResize(ir.F32)).FResize(ir.F64)
	log := e.TimesAdd(math.Ln2, oddPolynomial(s, s.Square(), atanhWide).Times(2))
	x := log.Mul(y.high).Clamp(-110, 90)
	p := nearestPower(x, math.Log2E)
	return onePlus(p.n.TimesAdd(-math.Ln2, x), expWide).Mul(p.normal()).FResize(ir.F32)
}

func isTwo(y value) bool { return y.V == y.Num(2).V }

func isInteger(x value) value { return x.Call(ir.FTrunc).Eq(x) }

// Pow is x^y, with C's special cases.
func Pow(x, y value) value {
	if isTwo(y) {
		return x.Square()
	}
	a, whole := x.Abs(), isInteger(y)
	result := powMagnitude(a, exactly(y.FResize(ir.F64))).Unless(a.Is(1).And(y.IsInf()), 1)
	result = whole.And(isInteger(y.Times(0.5)).Not()).Pick(result.CopySign(x), result)
	result = nanWhere(x.Below(0).And(x.IsFinite()).And(whole.Not()), result)
	return result.Unless(x.Is(1).Or(y.Is(0)), 1)
}

// Powr is exp(y·log x).
func Powr(x, y value) value { return powMagnitude(x, exactly(y.FResize(ir.F64))) }

// RelaxedPow is Exp2(y·Log2(x)), as Vulkan defines it.
func RelaxedPow(x, y value) value {
	if isTwo(y) {
		return x.Square()
	}
	return Exp2(y.Mul(Log2(x)))
}

// Pown is x^n for an integer n.
func Pown(x, n value) value {
	result := powMagnitude(x.Abs(), exactly(n.ToFloat(ir.F64)))
	return n.Has(1).Pick(result.CopySign(x), result).Unless(n.Is(0), 1)
}

// Rootn is x^(1/n) for an integer n.
func Rootn(x, n value) value {
	degree, odd := n.ToFloat(ir.F64), n.Has(1)
	result := powMagnitude(x.Abs(), quotient(degree.Num(1), exactly(degree)))
	return nanWhere(n.Is(0).Or(x.Below(0).And(odd.Not())), odd.Pick(result.CopySign(x), result))
}

// Cbrt is the cube root: an estimate and one step of Newton's method.
func Cbrt(x value) value {
	a := x.Abs()
	y := Exp2(Log2(a).Times(1.0 / 3))
	y = a.Div(y.Square()).Sub(y).TimesAdd(1.0/3, y)
	return isFiniteNonzero(x).Pick(y.CopySign(x), x)
}

// Rsqrt is 1/√x.
func Rsqrt(x value) value { return x.Sqrt().Under(1) }

// SafeScale returns a power of two that brings a sum of squares, which may
// have overflowed or underflowed, into range when each term's root is
// multiplied by it, and the inverse of that power.
func SafeScale(sum value) (scale, inverse value) {
	tiny, huge := sum.Below(bySize(sum, 0x1p-100, 0x1p-900)), sum.Is(infinity())
	up, down := bySize(sum, 0x1p100, 0x1p600), bySize(sum, 0x1p-68, 0x1p-516)
	one := sum.Num(1)
	return one.Unless(tiny, up).Unless(huge, down), one.Unless(tiny, 1/up).Unless(huge, 1/down)
}

// Hypot is √(x²+y²), without needless overflow or underflow.
func Hypot(x, y value) value {
	squares := func(x, y value) value { return x.MulAdd(x, y.Square()) }
	scale, inverse := SafeScale(squares(x, y))
	return squares(x.Mul(scale), y.Mul(scale)).Sqrt().Mul(inverse).Unless(x.IsInf().Or(y.IsInf()), infinity())
}
