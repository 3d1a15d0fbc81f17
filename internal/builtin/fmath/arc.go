package fmath

import "math"

// Unit is the measure of an angle: the size of half a turn.
type Unit float64

// The units.
const (
	Radians   Unit = math.Pi
	HalfTurns Unit = 1
)

func (u Unit) of(radians value) value {
	if u == Radians {
		return radians
	}
	return radians.Times(1 / math.Pi)
}

// complement is the angle of halfTurns, less x, with what rounding took from the former.
func (u Unit) complement(halfTurns float64, x value) value {
	if u == HalfTurns {
		return x.From(halfTurns)
	}
	high := x.Num(math.Pi / 2).V.Float()
	low := halfPiPair[0] - high + halfPiPair[1]
	return x.From(2 * halfTurns * low).Plus(2 * halfTurns * high)
}

// arcsine is asin|x|, or where far holds, half of acos|x|.
func (u Unit) arcsine(x value) (y, far value) {
	a := x.Abs()
	far = a.Above(0.5)
	z := far.Pick(a.TimesAdd(-0.5, a.Num(0.5)), a.Square())
	return u.of(oddPolynomial(far.Pick(z.Sqrt(), a), z, bySize(x, asin32, asin64))), far
}

// Asin is the arcsine.
func (u Unit) Asin(x value) value {
	y, far := u.arcsine(x)
	return far.Pick(u.complement(0.5, y.Add(y)), y).CopySign(x)
}

// Acos is the arccosine.
func (u Unit) Acos(x value) value {
	y, far := u.arcsine(x)
	twice := y.Add(y)
	return far.Pick(x.Below(0).Pick(u.complement(1, twice), twice), u.complement(0.5, y.CopySign(x)))
}

// arctangent is atan(t), or where steep holds, atan(1/t), for t from 0 to 1.
func (u Unit) arctangent(t, steep value) value {
	y := u.of(oddPolynomial(t, t.Square(), bySize(t, atan32, atan64)))
	return steep.Pick(u.complement(0.5, y), y).Unless(t.Is(1), float64(u)/4)
}

// Atan is the arctangent.
func (u Unit) Atan(x value) value {
	a := x.Abs()
	steep := a.Above(1)
	return u.arctangent(steep.Pick(a.Under(1), a), steep).CopySign(x)
}

// Atan2 is the angle of the point (x, y).
func (u Unit) Atan2(y, x value) value {
	rise, run := y.Abs(), x.Abs()
	steep := rise.Gt(run)
	t := steep.Pick(run, rise).Div(steep.Pick(rise, run))
	t = rise.Eq(run).Pick(t.Num(1).Unless(rise.Is(0), 0), t)
	angle := u.arctangent(t, steep)
	return x.SignBit().Pick(u.complement(1, angle), angle).CopySign(y)
}
