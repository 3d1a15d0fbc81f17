package fmath

import "math"

// splitLog writes the positive number with these bits as 2^e·(1+f), where 1+f
// is between √½ and √2.
func splitLog(bits, like value) (e, f value) {
	t, layout := like.Type(), formatOf(like.Type())
	shifted := bits.Sub(like.Num(math.Sqrt2 / 2).Bits())
	e = shifted.Sar(layout.fraction)
	return smallToFloat(e, t), bits.Sub(shifted.Mask(^layout.fractionMask())).As(t).Plus(-1)
}

// normalizedBits gives a denormal the bits that it would have if the exponent
// field could go below zero.
func normalizedBits(x value) value {
	f := formatOf(x.Type())
	scaled := x.Times(math.Ldexp(1, f.fraction)).Bits()
	return x.Below(f.leastNormal()).Pick(scaled.Sub(scaled.Pattern(uint64(f.fraction)<<f.fraction)), x.Bits())
}

// logSpecials replaces y where x is not positive and finite.
func logSpecials(x, y value) value {
	y = x.Below(infinity()).Pick(y, x)
	return nanWhere(x.Below(0), y.Unless(x.Is(0), -infinity()))
}

// logarithm builds the common case straight, and all the others behind a branch.
func logarithm(x value, finish func(e, f value) value) value {
	layout, bits := formatOf(x.Type()), x.Bits()
	least := uint64(1) << layout.fraction
	usual := bits.Sub(bits.Pattern(least)).ULt(bits.Pattern(layout.infinityBits() - least))
	return finish(splitLog(bits, x)).Rarely(usual.Not(), func() value {
		return logSpecials(x, finish(splitLog(normalizedBits(x), x)))
	})
}

// logTail gives two factors of log(1+f) - f.
func logTail(f value, single []float64) (p, q value) {
	if f.Width() == 32 {
		return f.Square(), polynomial(f, single)
	}
	// log(1+f) = 2·atanh(s), and 2s = f - s·f.
	s := f.Div(f.Plus(2))
	z := s.Square()
	return s, z.Times(2).MulAdd(polynomial(z, atanh64), f.Neg())
}

func naturalLog(x value, single []float64) value {
	return logarithm(x, func(e, f value) value {
		p, q := logTail(f, single)
		return e.TimesAdd(math.Ln2, p.MulAdd(q, f))
	})
}

// Log is the natural logarithm.
func Log(x value) value { return naturalLog(x, log32) }

// RelaxedLog is Log with an absolute error near 1.
func RelaxedLog(x value) value { return naturalLog(x, logRelaxed32) }

// Log2 is the logarithm to base 2.
func Log2(x value) value {
	return logarithm(x, func(e, f value) value {
		p, q := logTail(f, log32)
		return p.MulAdd(q, f).TimesAdd(math.Log2E, e)
	})
}

// Log10 is the logarithm to base 10.
func Log10(x value) value {
	return logarithm(x, func(e, f value) value {
		p, q := logTail(f, log32)
		parts := bySize(x, log10Two32, log10Two64)
		small := e.TimesAdd(parts[1], p.Mul(q).Times(math.Log10E))
		return e.TimesAdd(parts[0], f.TimesAdd(math.Log10E, small))
	})
}

// log1pScaled is log((1+x)·2^n).
func log1pScaled(x, n value) value {
	sum := x.Plus(1)
	e, f := splitLog(sum.Bits(), x)
	exact := e.Is(0)
	lost := x.Sub(sum.Plus(-1)).Div(sum).Unless(exact, 0)
	f, e = exact.Pick(x, f), e.Add(n)
	p, q := logTail(f, log32)
	parts := bySize(x, lnTwo32, lnTwo64)
	return logSpecials(sum, e.TimesAdd(parts[0], f.Add(p.MulAdd(q, e.TimesAdd(parts[1], lost)))))
}

// Log1p is log(1+x).
func Log1p(x value) value { return x.Is(0).Pick(x, log1pScaled(x, x.Num(0))) }

// inverseHyperbolic is log(1+near), or log(2a) where a is so large that the
// two agree and near may have overflowed.
func inverseHyperbolic(a, near value) value {
	far := a.Above(1 << 30)
	return log1pScaled(far.Pick(a.Plus(-1), near), a.Num(0).Unless(far, 1))
}

// Asinh is the inverse of Sinh.
func Asinh(x value) value {
	a, z := x.Abs(), x.Square()
	return inverseHyperbolic(a, a.Add(z.Div(z.Plus(1).Sqrt().Plus(1)))).CopySign(x)
}

// Acosh is the inverse of Cosh.
func Acosh(x value) value {
	t := x.Plus(-1)
	return nanWhere(x.Below(1), inverseHyperbolic(x, t.Add(t.MulAdd(t, t.Add(t)).Sqrt())))
}

// Atanh is the inverse of Tanh.
func Atanh(x value) value {
	a := x.Abs()
	return nanWhere(a.Above(1), log1pScaled(a.Add(a).Div(a.From(1)), x.Num(0)).Times(0.5).CopySign(x))
}
