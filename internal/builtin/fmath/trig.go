package fmath

import (
	"math"

	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Angle is a reduced argument: |x| = quarters·π/2 + rest, with |rest| up to π/4.
type Angle struct {
	x, rest value
	// quarters is an integer as wide as x, of which the low two bits count.
	quarters value
}

// nearestQuarter rounds a·factor, in any rounding mode, and gives it as a float and as low bits.
func nearestQuarter(a value, factor float64) (n, quarters value) {
	n = a.TimesAdd(factor, a.Num(0.5)).Call(ir.Floor)
	return n, n.Plus(math.Ldexp(1, formatOf(a.Type()).fraction)).Bits()
}

func reduceBy(x value, halfPi []float64) Angle {
	a := x.Abs()
	n, quarters := nearestQuarter(a, 2/math.Pi)
	return Angle{x, subtractMultiple(a, n, halfPi), quarters}
}

// Reduce reduces any argument, to full relative precision.
func Reduce(x value) Angle {
	near := reduceBy(x, bySize(x, halfPi32, halfPi64))
	parts := x.Abs().Above(bySize(x, 3000.0, 1<<20)).If(func() []value {
		if x.Width() == 64 {
			return reduceHuge(x.Abs())
		}
		wide := Reduce(x.FResize(ir.F64))
		return []value{wide.rest.FResize(ir.F32), wide.quarters.Resize(ir.I32, false)}
	}, func() []value { return []value{near.rest, near.quarters} })
	return Angle{x, parts[0], parts[1]}
}

// RelaxedReduce has no branch. Its absolute error grows with x, but the sine
// and the cosine stay between -1 and 1.
func RelaxedReduce(x value) Angle {
	angle := reduceBy(x, bySize(x, halfPiRelaxed32, halfPi64))
	angle.rest = angle.rest.Clamp(-1, 1)
	return angle
}

// reduceHuge multiplies a double's significand by the 192 bits of 2/π that
// decide the quarter and the fraction (Payne and Hanek).
func reduceHuge(a value) []value {
	b, bits := a.B, a.Bits()
	words := make([]*ir.Value, len(twoOverPi))
	for i, word := range twoOverPi {
		words[i] = b.Const(ir.I64, word)
	}
	table := expr.Table(b, "two_over_pi", b.Aggregate(b.Array(ir.I64, len(words)), words))
	start := bits.Shr(52).Plus(62 - 1075).Max(bits.Num(0))
	var window [4]value
	for i := range window {
		window[i] = table.Index(ir.I64, start.Shr(6).Plus(float64(i))).LoadInvariant(ir.I64)
	}
	for i := range 3 {
		window[i] = window[i].Call(ir.FShl, window[i+1], start)
	}
	m := bits.Mask(1<<52 - 1).Or(bits.Pattern(1 << 52))
	middle := m.Mul(window[1])
	low := middle.Add(m.MulHigh(window[2], false))
	high := m.Mul(window[0]).Add(m.MulHigh(window[1], false)).Add(low.ULt(middle).Resize(ir.I64, false))
	// The 126 bits of signed fraction, in pieces that convert exactly.
	first := high.Shl(2).Sar(11).ToFloat(ir.F64).Times(0x1p-53)
	second := high.Mask(1<<9 - 1).Shl(44).Or(low.Shr(20)).ToFloat(ir.F64).Times(0x1p-106)
	third := low.Mask(1<<20 - 1).ToFloat(ir.F64).Times(0x1p-126)
	rest := exactSum(first, second).add(exactly(third)).mul(constantPair(a, halfPiPair))
	return []value{nanWhere(a.IsInf(), rest.high.Add(rest.low)), high.Add(high.Pattern(1 << 61)).Shr(62)}
}

// shifted is sin(rest + quarters·π/2).
func (a Angle) shifted(quarters value) value {
	sin, cos := a.nearZero()
	return quarters.Has(1).Pick(cos, sin).FlipSign(quarters.Shl(quarters.Width() - 2))
}

func (a Angle) nearZero() (sin, cos value) {
	z := a.rest.Square()
	return oddPolynomial(a.rest, z, bySize(z, sin32, sin64)), onePlus(z, bySize(z, cos32, cos64))
}

// Sin is the sine.
func (a Angle) Sin() value { return a.shifted(a.quarters).FlipSign(a.x) }

// Cos is the cosine.
func (a Angle) Cos() value { return a.shifted(a.quarters.Plus(1)) }

// Tan is the tangent.
func (a Angle) Tan() value {
	sin, cos := a.nearZero()
	odd := a.quarters.Has(1)
	return odd.Pick(cos.Neg(), sin).Div(odd.Pick(sin, cos)).FlipSign(a.x)
}

// reduceHalfTurns reduces π·x, exactly but for the last product.
func reduceHalfTurns(x value) Angle {
	a := x.Abs()
	a = a.Sub(a.Times(0.5).Call(ir.Floor).Times(2))
	n, quarters := nearestQuarter(a, 2)
	return Angle{x, n.TimesAdd(-0.5, a).Times(math.Pi), quarters}
}

// Sinpi is sin(π·x). Here and in Cospi, adding zero makes an exact zero positive.
func Sinpi(x value) value {
	a := reduceHalfTurns(x)
	return a.shifted(a.quarters).Plus(0).FlipSign(x)
}

// Cospi is cos(π·x).
func Cospi(x value) value { return reduceHalfTurns(x).Cos().Plus(0) }

// Tanpi is tan(π·x).
func Tanpi(x value) value { return Sinpi(x).Div(Cospi(x)) }
