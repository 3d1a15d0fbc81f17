package fmath

import "math"

// power is an integer n, held so that 2^n is cheap to apply.
type power struct {
	n value
	// biased has n plus twice the bias in the bits of the sign and the exponent.
	biased value
}

// nearestPower rounds x·factor, which must be within twice the bias of zero. It
// adds a constant that moves the integer to the top of the fraction, and clears
// the rest.
func nearestPower(x value, factor float64) power {
	f := formatOf(x.Type())
	room := x.Width() - f.fraction
	shifter := math.Ldexp(1, room) + float64(2*f.bias)
	bits := x.TimesAdd(factor, x.Num(shifter+0.5)).Bits().Mask(^uint64(0) << (f.fraction - room))
	return power{bits.As(x.Type()).Plus(-shifter), bits.Shl(room)}
}

// scale is x·2^n. It takes two steps, so that it overflows and underflows gradually.
func (p power) scale(x value) value {
	half := p.biased.Shr(1).Mask(formatOf(x.Type()).infinityBits())
	return x.Mul(half.As(x.Type())).Mul(p.biased.Sub(half).As(x.Type()))
}

// normal is 2^n, where that is a normal number.
func (p power) normal() value { return p.biased.Sub(p.n.Num(1).Bits()).As(p.n.Type()) }

// limitExponent clamps x to where 2^(x/unit) has just overflowed, even if
// halved, or underflowed to zero.
func limitExponent(x value, unit float64) value {
	f := formatOf(x.Type())
	return x.Clamp(-float64(f.bias+f.fraction+2)*unit, float64(f.bias+3)*unit)
}

// reduceExp writes x as n·log 2 + r.
func reduceExp(x value) (p power, r value) {
	x = limitExponent(x, math.Ln2)
	p = nearestPower(x, math.Log2E)
	return p, subtractMultiple(x, p.n, bySize(x, lnTwo32, lnTwo64))
}

func onePlus(r value, q []float64) value { return polynomial(r, q).MulAdd(r, r.Num(1)) }

func expNearZero(r value) value { return onePlus(r, bySize(r, exp32, exp64)) }

// Exp is e^x.
func Exp(x value) value {
	p, r := reduceExp(x)
	return p.scale(expNearZero(r))
}

// RelaxedExp is e^x within 3 + 2|x| ULP.
func RelaxedExp(x value) value {
	x = limitExponent(x, math.Ln2)
	p := nearestPower(x, math.Log2E)
	return p.scale(expNearZero(p.n.TimesAdd(-math.Ln2, x)))
}

// expOfPair is e^x times a factor near 1.
func expOfPair(x pair, factor value) value {
	p, r := reduceExp(x.high)
	// The low part is large, or NaN, only where the result is out of range.
	low := x.high.Abs().Below(1000).Pick(x.low, r.Num(0))
	return p.scale(expNearZero(r.Add(low)).Mul(factor))
}

// Exp2 is 2^x.
func Exp2(x value) value {
	x = limitExponent(x, 1)
	p := nearestPower(x, 1)
	return p.scale(onePlus(x.Sub(p.n), bySize(x, expTwo32, expTwo64)))
}

// Exp10 is 10^x.
func Exp10(x value) value {
	x = limitExponent(x, math.Ln2/math.Ln10)
	p := nearestPower(x, math.Ln10/math.Ln2)
	r := subtractMultiple(x, p.n, bySize(x, log10Two32, log10Two64))
	return p.scale(expm1NearZero(r.Times(math.Ln10)).Plus(1))
}

func expm1NearZero(r value) value {
	return r.Square().MulAdd(polynomial(r, bySize(r, expm1Of32, expm1Of64)), r)
}

// Expm1 is e^x - 1.
func Expm1(x value) value {
	p, r := reduceExp(x)
	small := expm1NearZero(r)
	two := p.scale(x.Num(1))
	y := p.n.Above(60).Pick(p.scale(small.Plus(1)), two.MulAdd(small, two.Plus(-1)))
	return y.CopySign(x)
}

// halfExp is e^x / 2, which is finite for longer than e^x.
func halfExp(x value) value {
	p, r := reduceExp(x)
	return p.scale(expm1NearZero(r).TimesAdd(0.5, x.Num(0.5)))
}

// Sinh is the hyperbolic sine.
func Sinh(x value) value { return sinh(x, halfExp(x.Abs())) }

// RelaxedSinh overflows when e^|x| does, as Vulkan's formula for it has it.
func RelaxedSinh(x value) value { return sinh(x, Exp(x.Abs()).Times(0.5)) }

// sinh and cosh are given half of e^|x|.
func sinh(x, half value) value {
	a := x.Abs()
	small := oddPolynomial(a, a.Square(), bySize(x, sinh32, sinh64))
	return a.Below(1).Pick(small, half.Sub(half.Under(0.25))).CopySign(x)
}

// Cosh is the hyperbolic cosine.
func Cosh(x value) value { return cosh(halfExp(x.Abs())) }

// RelaxedCosh overflows as [RelaxedSinh] does.
func RelaxedCosh(x value) value { return cosh(Exp(x.Abs()).Times(0.5)) }

func cosh(half value) value { return half.Add(half.Under(0.25)) }

// Tanh is the hyperbolic tangent.
func Tanh(x value) value {
	a := x.Abs().Min(x.Num(20)).Times(2)
	p := nearestPower(a, math.Log2E)
	two := p.normal()
	y := two.MulAdd(expm1NearZero(subtractMultiple(a, p.n, bySize(x, lnTwo32, lnTwo64))), two.Plus(-1))
	return y.Div(y.Plus(2)).CopySign(x)
}
