package harness

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

// ParseNumber reads a value as test files write one. An integer may be given
// signed or unsigned, and wraps; a float may be a hexadecimal number, and may
// overflow to infinity.
func ParseNumber(t datafile.Type, text string) (bits uint64, err error) {
	lower := strings.ToLower(text)
	hex := strings.Contains(lower, "0x")
	if t.IsFloat() {
		switch {
		case hex && !strings.Contains(lower, "p"):
			lower += "p0"
		case lower == "-nan":
			return t.Round(math.Copysign(math.NaN(), -1)), nil
		}
		if x, err := strconv.ParseFloat(lower, 64); err == nil || errors.Is(err, strconv.ErrRange) {
			return t.Round(x), nil
		}
	} else {
		digits, negative := strings.CutPrefix(strings.TrimPrefix(lower, "+"), "-")
		base := 10
		if hex {
			base = 0
		} else if whole, fraction, _ := strings.Cut(digits, "."); strings.Trim(fraction, "0") == "" {
			digits = whole
		}
		bits, err = strconv.ParseUint(digits, base, 64)
		if err == nil {
			if negative {
				bits = -bits
			}
			return bits & t.Mask(), nil
		}
	}
	return 0, fmt.Errorf("%q is not a value of type %v", text, t)
}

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
func (tol Tolerance) Accepts(t datafile.Type, got, want uint64) bool {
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
func ordinal(t datafile.Type, bits uint64) uint64 {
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
func Order(t datafile.Type, a, b uint64) (order int, ok bool) {
	return cmp.Compare(ordinal(t, a), ordinal(t, b)), !math.IsNaN(t.Float(a)) && !math.IsNaN(t.Float(b))
}

// Mismatches collects the wrong values of one check.
type Mismatches struct {
	first string
	count int
}

// Add records a wrong value. Only the first is described.
func (m *Mismatches) Add(format string, args ...any) {
	m.count++
	if m.count == 1 {
		m.first = fmt.Sprintf(format, args...)
	}
}

// Err returns nil if no value among total was wrong.
func (m *Mismatches) Err(total int) error {
	if m.count == 0 {
		return nil
	}
	return fmt.Errorf("%s (%d of %d wrong)", m.first, m.count, total)
}
