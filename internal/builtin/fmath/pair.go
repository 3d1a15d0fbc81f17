package fmath

// pair is an unevaluated sum with about twice the precision of its parts (Dekker).
type pair struct{ high, low value }

func exactly(x value) pair { return pair{x, x.Num(0)} }

func constantPair(like value, parts []float64) pair {
	return pair{like.Num(parts[0]), like.Num(parts[1])}
}

// exactSum is Knuth's two-sum.
func exactSum(x, y value) pair {
	sum := x.Add(y)
	fromY := sum.Sub(x)
	return pair{sum, x.Sub(sum.Sub(fromY)).Add(y.Sub(fromY))}
}

func exactProduct(x, y value) pair {
	product := x.Mul(y)
	return pair{product, x.FMA(y, product.Neg())}
}

func (x pair) add(y pair) pair {
	sum := exactSum(x.high, y.high)
	return pair{sum.high, sum.low.Add(x.low.Add(y.low))}
}

func (x pair) mul(y pair) pair {
	product := exactProduct(x.high, y.high)
	return pair{product.high, x.high.MulAdd(y.low, x.low.MulAdd(y.high, product.low))}
}

// times multiplies by a power of two, or its negative.
func (x pair) times(c value) pair { return pair{x.high.Mul(c), x.low.Mul(c)} }

func (x pair) neg() pair { return pair{x.high.Neg(), x.low.Neg()} }

// normalized moves into the high part what fits there.
func (x pair) normalized() pair {
	sum := x.high.Add(x.low)
	return pair{sum, x.high.Sub(sum).Add(x.low)}
}

func pickPair(cond value, x, y pair) pair {
	return pair{cond.Pick(x.high, y.high), cond.Pick(x.low, y.low)}
}

func quotient(x value, y pair) pair {
	q := x.Div(y.high)
	rest := q.Neg().MulAdd(y.low, q.Neg().FMA(y.high, x))
	return pair{q, rest.Div(y.high)}
}

// logPair is the logarithm of a double to about 64 bits. The low part means
// nothing unless the high part is finite.
func logPair(x value) pair {
	e, f := splitLog(normalizedBits(x), x)
	s := quotient(f, exactSum(f.Num(2), f))
	z := s.mul(s)
	series := constantPair(x, thirdPair).add(exactly(z.high.Mul(polynomial(z.high, atanhTail64))))
	atanh := s.add(s.mul(z).mul(series))
	y := pair{e.Times(lnTwo64[0]), e.Times(lnTwo64[1])}.add(atanh.times(x.Num(2))).normalized()
	return pair{logSpecials(x, y.high), y.low}
}

// log is the logarithm of a positive finite pair.
func (x pair) log() pair {
	y := logPair(x.high)
	return pair{y.high, y.low.Add(x.low.Div(x.high))}
}
