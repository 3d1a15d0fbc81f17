package harness

import (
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

// Tolerance is how far a value may be from the expected one.
type Tolerance = datafile.Tolerance

// The units of a tolerance.
const (
	Absolute = datafile.Absolute
	Percent  = datafile.Percent
	ULP      = datafile.ULP
)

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
