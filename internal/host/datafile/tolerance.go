package datafile

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Unit is what a tolerance is measured in.
type Unit uint8

// The units.
const (
	Absolute Unit = iota
	Percent       // of the expected value
	ULP
)

// Tolerance is how far a value may be from the expected one. The zero value is exact.
type Tolerance struct {
	Amount float64
	Unit   Unit
}

// String returns the tolerance for the end of a message.
func (tol Tolerance) String() string {
	if tol.Amount == 0 {
		return ""
	}
	return fmt.Sprintf(" within %g%s", tol.Amount, [...]string{Percent: "%", ULP: " ulp"}[tol.Unit])
}

// Accepts compares two values of a type. No tolerance lets anything but a NaN
// stand for a NaN, or anything but that infinity for an infinity, or either for
// a number. The two zeros are equal.
func (tol Tolerance) Accepts(t Type, got, want uint64) bool {
	g, w := t.Float(got), t.Float(want)
	switch {
	case got == want:
		return true
	case math.IsNaN(g) || math.IsNaN(w):
		return math.IsNaN(g) && math.IsNaN(w)
	case math.IsInf(g, 0) || math.IsInf(w, 0):
		return false
	}
	distance := math.Abs(g - w)
	if tol.Unit == ULP || !t.IsFloat() {
		a, b := ordinal(t, got), ordinal(t, want)
		distance = float64(max(a, b) - min(a, b))
	}
	if tol.Unit == Percent {
		return distance <= tol.Amount/100*math.Abs(w)
	}
	return distance <= tol.Amount
}

// ordinal numbers the values of a type in order, with neighbours one apart.
func ordinal(t Type, bits uint64) uint64 {
	const middle = 1 << 63
	switch magnitude := bits & (t.Mask() >> 1); {
	case t.IsSigned():
		return uint64(t.Int(bits)) + middle
	case !t.IsFloat():
		return bits
	case magnitude != bits:
		return middle - magnitude
	default:
		return middle + magnitude
	}
}

// Order compares two values as [cmp.Compare] does, unless one is a NaN.
func Order(t Type, a, b uint64) (order int, ok bool) {
	return cmp.Compare(ordinal(t, a), ordinal(t, b)), !math.IsNaN(t.Float(a)) && !math.IsNaN(t.Float(b))
}

// ParseTolerance reads an absolute amount such as 1e-6, a relative one such as 0.1% or 1e-3rel, or a number of steps such as 4ulp.
func ParseTolerance(text string) (Tolerance, error) {
	number, unit, scale := text, Absolute, 1.0
	if rest, ok := strings.CutSuffix(text, "%"); ok {
		number, unit = rest, Percent
	} else if rest, ok := strings.CutSuffix(text, "rel"); ok {
		number, unit, scale = rest, Percent, 100
	} else if rest, ok := strings.CutSuffix(strings.ToLower(text), "ulp"); ok {
		number, unit = rest, ULP
	}
	amount, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || !(amount >= 0) || math.IsInf(amount*scale, 0) {
		return Tolerance{}, fmt.Errorf("%q is no tolerance; write one as 1e-6, 0.1%%, 1e-3rel or 4ulp", text)
	}
	return Tolerance{amount * scale, unit}, nil
}
