package fmath

import (
	"math"

	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// smallToFloat converts by way of i32, since most machines have no vector
// conversion from i64.
func smallToFloat(n value, t *ir.Type) value { return n.Resize(ir.I32, true).ToFloat(t) }

func isFiniteNonzero(x value) value { return x.IsFinite().And(x.IsNot(0)) }

// IsNormal tests a float of any type.
func IsNormal(x value) value {
	f, bits := formatOf(x.Type()), x.Bits()
	least := uint64(1) << f.fraction
	return bits.Mask(f.infinityBits()).Sub(bits.Pattern(least)).ULt(bits.Pattern(f.infinityBits() - least))
}

// Frexp splits x into a significand from ½ to 1 and an i32 exponent. A zero, an
// infinity or a NaN gives itself and 0.
func Frexp(x value) (significand, exponent value) {
	f, bits, usual := formatOf(x.Type()), normalizedBits(x.Abs()), isFiniteNonzero(x)
	significand = bits.Mask(f.fractionMask()).Or(x.Num(0.5).Bits()).As(x.Type()).CopySign(x)
	exponent = bits.Sar(f.fraction).Resize(ir.I32, true).Plus(float64(1 - f.bias))
	return usual.Pick(significand, x), usual.Pick(exponent, exponent.Num(0))
}

// Ldexp is x·2^n, rounded once, for a signed integer n of any width.
func Ldexp(x, n value) value {
	f := formatOf(x.Type())
	if n.Width() < 32 {
		n = n.Resize(ir.I32, true)
	}
	significand, exponent := Frexp(x)
	exponent = exponent.Add(n.Clamp(-4096, 4096).Resize(ir.I32, true))
	exponent = exponent.Clamp(float64(-f.bias-f.fraction-2), float64(f.bias+2))
	return power{biased: exponent.Plus(float64(2*f.bias)).Resize(x.Type().AsInt(), false).Shl(f.fraction)}.scale(significand)
}

// Ilogb is the exponent of x as an i32, with OpenCL's FP_ILOGB0 and FP_ILOGBNAN.
func Ilogb(x value) value {
	_, exponent := Frexp(x)
	return exponent.Plus(-1).Unless(x.Is(0), math.MinInt32).Unless(x.IsFinite().Not(), math.MaxInt32)
}

// Logb is the exponent of x as a float.
func Logb(x value) value {
	_, exponent := Frexp(x)
	return logSpecials(x.Abs(), exponent.Plus(-1).ToFloat(x.Type()))
}

// Modf splits x into a fraction and a whole number, both with its sign.
func Modf(x value) (fraction, whole value) {
	whole = x.Call(ir.FTrunc)
	return x.Sub(whole).Unless(x.IsInf(), 0).CopySign(x), whole
}

// Fract is x - floor(x), kept below 1 even when it is rounded to t, and floor(x).
func Fract(x value, t *ir.Type) (fraction, floor value) {
	floor = x.Call(ir.Floor)
	fraction = x.Sub(floor).Min(x.Num(1 - math.Ldexp(1, -formatOf(t).fraction-1)))
	return x.IsInf().Or(x.Is(0)).Pick(x.Num(0).CopySign(x), fraction), floor
}

// Nextafter is the neighbour of x towards y, for floats of any type.
func Nextafter(x, y value) value {
	bits := x.Bits()
	step := bits.Num(1).Unless(x.Lt(y).Eq(x.SignBit()), -1)
	next := x.Is(0).Pick(x.Pattern(1).CopySign(y), bits.Add(step).As(x.Type()))
	return nanWhere(x.Compare(ir.FUNO, y), x.Eq(y).Pick(y, next))
}

// NaN returns the quiet NaN of type t with the low bits of code.
func NaN(code value, t *ir.Type) value {
	f := formatOf(t)
	code = code.Resize(t.AsInt(), false)
	return code.Mask(f.fractionMask()).Or(code.Pattern(f.infinityBits() | 1<<(f.fraction-1))).As(t)
}

// divide gives the exact quotient and remainder of positive numbers, whose
// quotient must fit in a significand.
func divide(a, d value) (q, r value) {
	q = a.Div(d).Call(ir.FTrunc)
	r = q.Neg().FMA(d, a)
	over := r.Below(0)
	return over.Pick(q.Plus(-1), q), over.Pick(r.Add(d), r)
}

// reduceModulo is a mod d for a finite a and a positive d, and otherwise a.
// Each round divides by d times a power of two, and clears most of a significand.
func reduceModulo(a, d value) value {
	f := formatOf(a.Type())
	return a.Rarely(a.Ge(d).And(a.IsFinite()).And(d.Above(0)), func() value {
		fraction := normalizedBits(d).Mask(f.fractionMask())
		return expr.Loop([]value{a}, func(state []value) ([]value, value) {
			r := state[0]
			exponent := r.Bits().Shr(f.fraction).Plus(float64(2 - f.fraction)).Max(fraction.Num(1))
			multiple := exponent.Shl(f.fraction).Or(fraction).As(a.Type())
			_, next := divide(r, multiple.Gt(d).And(r.Ge(multiple)).Pick(multiple, d))
			return []value{next}, next.Ge(d).And(next.Lt(r))
		})[0]
	})
}

func remainderIsUndefined(x, y value) value { return x.IsFinite().And(y.Abs().Above(0)).Not() }

// Fmod is the exact remainder of a division that rounds towards zero.
func Fmod(x, y value) value {
	return nanWhere(remainderIsUndefined(x, y), reduceModulo(x.Abs(), y.Abs()).CopySign(x))
}

// Remquo is the exact remainder of a division that rounds to nearest even, and
// as an i32, the sign and the low seven bits of the quotient.
func Remquo(x, y value) (remainder, quo value) {
	d, undefined := y.Abs(), remainderIsUndefined(x, y)
	a := reduceModulo(x.Abs(), d.Times(128))
	q, r := divide(a, d)
	r, quo = d.IsInf().Pick(a, r), q.ToIntSaturated(ir.I32, true)
	up := r.Gt(d.Sub(r)).Or(r.Eq(d.Sub(r)).And(quo.Has(1)))
	r, quo = up.Pick(r.Sub(d), r), up.Pick(quo.Plus(1), quo).Mask(127)
	return nanWhere(undefined, r.FlipSign(x)), x.FlipSign(y).SignBit().Pick(quo.Neg(), quo).Unless(undefined, 0)
}
