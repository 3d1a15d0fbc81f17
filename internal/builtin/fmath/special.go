package fmath

import (
	"math"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// erfNear is erf(x) for |x| up to 1.
func erfNear(x value) value { return x.MulAdd(polynomial(x.Square(), bySize(x, erf32, erf64)), x) }

// erfcFactor is erfc(a)·exp(a²) for a from ½ to where erfc underflows.
func erfcFactor(a value) value {
	return polynomial(a.Plus(-3).Div(a.Plus(3)), bySize(a, erfc32, erfc64)).Div(a.Plus(0.5))
}

// Erf is the error function.
func Erf(x value) value {
	a := x.Abs().Min(x.Num(6))
	far := RelaxedExp(a.Square().Neg()).Mul(erfcFactor(a)).From(1)
	return a.Below(1).Pick(erfNear(a), far).CopySign(x)
}

// Erfc is 1 - Erf(x).
func Erfc(x value) value {
	a := x.Abs().Min(x.Num(bySize(x, 10.3, 28)))
	tail := expOfPair(exactProduct(a, a.Neg()), erfcFactor(a))
	return a.Below(0.5).Pick(erfNear(x).From(1), x.Below(0).Pick(tail.From(2), tail))
}

// logGamma is log|Γ(x)| for a finite double that is not a pole, and whether
// Γ(x) is negative. Small arguments are shifted up for Stirling's series, and
// negative ones reflected.
func logGamma(x value) (log pair, negative value) {
	const shift = 10
	a, one := x.Abs(), x.Num(1)
	small, reflected := a.Below(shift), x.Below(0)
	product := exactSum(a, one)
	for i := 2.0; i < shift; i++ {
		product = product.mul(exactSum(a, a.Num(i)))
	}
	z := exactSum(a, a.Num(0).Unless(small, shift))
	inverse := z.high.Under(1)
	log = z.add(exactly(a.Num(-0.5))).mul(z.log().add(exactly(a.Num(-1))))
	log = log.add(constantPair(x, stirlingPair)).add(exactly(inverse.Mul(polynomial(inverse.Square(), stirling64))))
	// This makes it log Γ(a+1) if a is small, and otherwise log Γ(a).
	log = log.add(pickPair(small, product, exactly(one)).log().neg())
	sine := Sinpi(a)
	divisor := reflected.Pick(sine.Abs().Times(1/math.Pi).Mul(small.Pick(one, a)), small.Pick(a, one))
	log = log.times(one.Unless(reflected, -1)).add(logPair(divisor).neg())
	return exactSum(log.high, log.low), reflected.And(sine.Above(0))
}

func isPole(x value) value { return isInteger(x).And(x.Above(0).Not()) }

// Lgamma is log|Γ(x)| and the sign of Γ(x), as an i32 that is 0 at a pole.
func Lgamma(x value) (y, sign value) {
	log, negative := logGamma(x.FResize(ir.F64))
	y = log.high.FResize(x.Type())
	// The pairs turn an overflow into a NaN.
	y = y.Unless(x.Is(1).Or(x.Is(2)), 0).Unless(isPole(x).Or(y.IsNaN()), infinity())
	sign = x.With(x.B.Int(ir.I32, 1)).Unless(negative, -1).Unless(isPole(x), 0)
	return x.IsNaN().Pick(x, y), sign
}

// Tgamma is Γ(x).
func Tgamma(x value) value {
	wide := x.FResize(ir.F64).Min(x.With(x.B.Float(ir.F64, 200)))
	log, negative := logGamma(wide)
	y := expOfPair(log, wide.Num(1).Unless(negative, -1))
	y = isInteger(wide).Pick(y.Call(ir.RoundEven), y).FResize(x.Type())
	return x.Is(0).Pick(x.Num(infinity()).CopySign(x), nanWhere(isPole(x), y))
}
