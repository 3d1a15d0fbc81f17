// Package bigmath evaluates elementary functions slowly and very precisely, by
// their series. It is the source of fmath's coefficients and the judge of its tests.
package bigmath

import (
	"math"
	"math/big"
	"sync"
)

// Precision is the number of bits in a result, of which the last few are noise.
const Precision = 256

// widePrecision is enough to reduce any double by a multiple of π.
const widePrecision = 1536

// N is an immutable real number.
type N struct{ *big.Float }

func fresh() *big.Float { return new(big.Float).SetPrec(Precision) }

// Of converts a float that is not NaN.
func Of(x float64) N { return N{fresh().SetFloat64(x)} }

// F rounds x to a float64.
func (x N) F() float64 {
	f, _ := x.Float64()
	return f
}

// Add is x + y.
func (x N) Add(y N) N { return N{fresh().Add(x.Float, y.Float)} }

// Sub is x - y.
func (x N) Sub(y N) N { return N{fresh().Sub(x.Float, y.Float)} }

// Mul is x * y.
func (x N) Mul(y N) N { return N{fresh().Mul(x.Float, y.Float)} }

// Div is x / y.
func (x N) Div(y N) N { return N{fresh().Quo(x.Float, y.Float)} }

// Plus is x + c.
func (x N) Plus(c float64) N { return x.Add(Of(c)) }

// Times is x * c.
func (x N) Times(c float64) N { return x.Mul(Of(c)) }

// Over is x / c.
func (x N) Over(c float64) N { return N{fresh().Quo(x.Float, big.NewFloat(c))} }

// Neg is -x.
func (x N) Neg() N { return N{fresh().Neg(x.Float)} }

// Abs is |x|.
func (x N) Abs() N { return N{fresh().Abs(x.Float)} }

// Sqrt is the square root.
func (x N) Sqrt() N { return N{fresh().Sqrt(x.Float)} }

// Scale is x * 2^n.
func (x N) Scale(n int) N { return N{new(big.Float).SetMantExp(x.Float, n)} }

// series sums terms, each made from the one before, until they no longer count.
func series(first N, next func(term N, k float64) N) N {
	sum, term := first, first
	for k := 1.0; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-Precision; k++ {
		term = next(term, k)
		sum = sum.Add(term)
	}
	return sum
}

// oddSeries is x + x·z/3 + x·z²/5 + ...
func oddSeries(x, z N) N {
	return series(x, func(term N, k float64) N { return term.Mul(z).Times(2*k - 1).Over(2*k + 1) })
}

// WidePi is π to 1536 bits, by Machin's formula in fixed point.
var WidePi = sync.OnceValue(func() N {
	arccot := func(n, factor int64) *big.Int {
		sum, power := new(big.Int), new(big.Int).Lsh(big.NewInt(factor*n), widePrecision)
		for k := int64(1); power.Sign() != 0; k += 2 {
			power.Quo(power, big.NewInt(-n*n))
			sum.Sub(sum, new(big.Int).Quo(power, big.NewInt(k)))
		}
		return sum
	}
	return N{new(big.Float).SetInt(new(big.Int).Sub(arccot(5, 16), arccot(239, 4)))}.Scale(-widePrecision)
})

// Pi is π.
func Pi() N { return N{fresh().Set(WidePi().Float)} }

// Ln2 is the natural logarithm of 2.
var Ln2 = sync.OnceValue(func() N { return oddSeries(Of(1).Over(3), Of(1).Over(9)).Scale(1) })

// Expm1 is e^x - 1.
func Expm1(x N) N {
	if math.Abs(x.F()) > 0.5 {
		return Exp(x).Plus(-1)
	}
	return series(x, func(term N, k float64) N { return term.Mul(x).Over(k + 1) })
}

// Exp is e^x, with x first limited to what is far outside the range of doubles.
func Exp(x N) N {
	if f := x.F(); math.Abs(f) > 1e5 {
		x = Of(math.Copysign(1e5, f))
	}
	n := math.Round(x.F() / math.Ln2)
	return Expm1(x.Sub(Ln2().Times(n))).Plus(1).Scale(int(n))
}

// Log1p is the logarithm of 1 + x.
func Log1p(x N) N {
	if math.Abs(x.F()) > 0.45 {
		return Log(x.Plus(1))
	}
	s := x.Div(x.Plus(2))
	return oddSeries(s, s.Mul(s)).Scale(1)
}

// Log is the natural logarithm.
func Log(x N) N {
	n := x.Times(math.Sqrt2).MantExp(nil) - 1
	return Log1p(x.Scale(-n).Plus(-1)).Add(Ln2().Times(float64(n)))
}

// Sin is the sine.
func Sin(x N) N { return sine(x, 0) }

// Cos is the cosine.
func Cos(x N) N { return sine(x, 1) }

// sine is sin(x + quarters·π/2).
func sine(x N, quarters uint) N {
	wide := func() *big.Float { return new(big.Float).SetPrec(widePrecision) }
	halfPi := WidePi().Scale(-1).Float
	n, _ := wide().Quo(x.Float, halfPi).Int(nil)
	r := x.Sub(N{wide().Mul(wide().SetInt(n), halfPi)})
	quarters += n.Bit(0) + 2*n.Bit(1)
	first, shift, z := r, 1.0, r.Mul(r).Neg()
	if quarters&1 != 0 {
		first, shift = Of(1), -1
	}
	y := series(first, func(term N, k float64) N { return term.Mul(z).Over(2 * k * (2*k + shift)) })
	if quarters&2 != 0 {
		return y.Neg()
	}
	return y
}

// Atan is the arctangent.
func Atan(x N) N {
	if math.Abs(x.F()) > 0.2 {
		return Atan(x.Div(x.Mul(x).Plus(1).Sqrt().Plus(1))).Scale(1)
	}
	return oddSeries(x, x.Mul(x).Neg())
}

// Asin is the arcsine.
func Asin(x N) N { return Atan(x.Div(x.Mul(x).Neg().Plus(1).Sqrt().Plus(1))).Scale(1) }

// Erf is the error function.
func Erf(x N) N {
	if math.Abs(x.F()) > 6 {
		return Erfc(x).Neg().Plus(1)
	}
	z := x.Mul(x)
	sum := series(x, func(term N, k float64) N { return term.Mul(z).Over(k + 0.5) })
	return sum.Mul(Exp(z.Neg())).Div(Pi().Sqrt()).Scale(1)
}

// Erfc is 1 - Erf. Far out it uses Laplace's continued fraction, good to 120 bits.
func Erfc(x N) N {
	switch f := x.F(); {
	case f < -6:
		return Erfc(x.Neg()).Neg().Plus(2)
	case f <= 6:
		return Erf(x).Neg().Plus(1)
	}
	tail := x
	for k := 80.0; k > 0; k-- {
		tail = x.Add(Of(k / 2).Div(tail))
	}
	return Exp(x.Mul(x).Neg()).Div(tail).Div(Pi().Sqrt())
}

// LogGamma is the logarithm of |Γ(x)|, by Stirling's series, good to 100 bits.
func LogGamma(x N) N {
	if x.Sign() < 0 {
		return Log(Pi().Div(Sin(Pi().Mul(x)).Mul(x).Abs())).Sub(LogGamma(x.Neg()))
	}
	product := Of(1)
	for ; x.F() < 64; x = x.Plus(1) {
		product = product.Mul(x)
	}
	sum, power := x.Plus(-0.5).Mul(Log(x)).Sub(x).Add(Log(Pi().Scale(1).Sqrt().Div(product))), x
	bernoulli := [...][2]float64{{1, 6}, {-1, 30}, {1, 42}, {-1, 30}, {5, 66}, {-691, 2730}, {7, 6}, {-3617, 510}}
	for i, fraction := range bernoulli {
		k := float64(2*i + 2)
		sum = sum.Add(Of(fraction[0]).Over(fraction[1] * k * (k - 1)).Div(power))
		power = power.Mul(x).Mul(x)
	}
	return sum
}
