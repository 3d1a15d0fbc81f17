package datafile

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Target is a type to convert to.
type Target struct {
	Type Type
	// Signless marks an integer that may be signed or unsigned, as OpenCL's are in SPIR-V.
	Signless bool
	// Alone marks a single number, into which narrower ones cannot be meant to be packed.
	Alone bool
}

// MismatchError is for data that is not of the declared type, and cannot be taken to mean a value of it.
type MismatchError struct {
	Want, Got Type
	Cause     string
}

func (e *MismatchError) Error() string {
	return fmt.Sprintf("it takes %v, not %v: %s. Give it %[1]v, or write %[4]s before the source to pass its bits", e.Want, e.Got, e.Cause, RawPrefix)
}

// Conversion turns the values of an array into those of another type.
type Conversion struct {
	From, To Type
	signless bool
	meaning  Meaning
}

// ConversionTo returns how a's values become those of a target. It fails where the bits might be meant rather than the values.
func (a Array) ConversionTo(target Target) (Conversion, error) {
	from, to := a.Type, target.Type
	if target.Signless && !to.IsFloat() {
		to = to.WithSign(from.IsSigned() || from.IsFloat())
	}
	c := Conversion{From: from, To: to, signless: target.Signless, meaning: a.Meaning}
	isNarrow := from.Size() <= 2 && from.Size() < to.Size()
	switch {
	case from == to, a.Meaning == Booleans, a.Meaning == Colours && to.IsFloat():
	case a.Meaning == Colours && from.Size() == to.Size():
		c.To = from
	case a.Meaning == Colours:
		return c, c.mismatch("the picture has %d bits a channel", 8*from.Size())
	case from.IsFloat() && !to.IsFloat() && from.Size() <= to.Size():
		return c, c.mismatch("floats may be meant as numbers or as bits")
	case isNarrow && !target.Alone && (from == U8 || !to.IsFloat()):
		return c, c.mismatch("narrow values may be meant one by one or packed together")
	}
	return c, nil
}

// WithSign returns the signed or the unsigned integer type of the same size.
func (t Type) WithSign(signed bool) Type {
	switch {
	case signed && !t.IsSigned():
		return t - U8 + I8
	case !signed && t.IsSigned():
		return t - I8 + U8
	}
	return t
}

func (c Conversion) mismatch(format string, args ...any) error {
	return &MismatchError{c.To, c.From, fmt.Sprintf(format, args...)}
}

// Apply converts one value. Only a float may be rounded, and only to another.
func (c Conversion) Apply(bits uint64) (uint64, error) {
	from, to, x := c.From, c.To, c.From.Float(bits)
	switch {
	case from == to:
		return bits, nil
	case c.meaning == Colours:
		return to.Round(x / float64(from.Mask())), nil
	case from.IsFloat() && to.IsFloat():
		if rounded := to.Round(x); math.IsInf(x, 0) || !math.IsInf(to.Float(rounded), 0) {
			return rounded, nil
		}
	case to.IsFloat():
		// Smaller integers of a float's size would be its denormals, which nobody means.
		if from.Size() == to.Size() && math.Abs(x) >= math.Ldexp(1, to.fractionBits()) {
			return 0, c.mismatch("%s may be meant as a number or as bits", from.Format(bits))
		}
		if rounded := to.Round(x); to.Float(rounded) == x && from.isExactly(bits, x) {
			return rounded, nil
		}
	case from.IsFloat(): // and wider than the integer
		if x == math.Trunc(x) && math.Abs(x) < 1<<62 && c.holds(uint64(int64(x)), x < 0) {
			return uint64(int64(x)) & to.Mask(), nil
		}
	default:
		if from.IsSigned() {
			bits = uint64(from.Int(bits))
		}
		if c.holds(bits, x < 0) {
			return bits & to.Mask(), nil
		}
	}
	return 0, c.mismatch("%s is no value of %v", from.Format(bits), to)
}

func (t Type) fractionBits() int { return [...]int{10, 23, 52}[t-F16] }

// isExactly reports whether x is the very value of an integer.
func (t Type) isExactly(bits uint64, x float64) bool {
	if math.Abs(x) < 1<<53 {
		return true
	}
	return strconv.FormatFloat(x, 'f', 0, 64) == t.Format(bits)
}

// holds reports whether the integer type c.To has a value, given in two's complement.
func (c Conversion) holds(value uint64, isNegative bool) bool {
	switch {
	case isNegative:
		return (c.To.IsSigned() || c.signless) && c.To.Int(value) == int64(value)
	case c.To.IsSigned() && !c.signless:
		return value <= c.To.Mask()>>1
	}
	return value <= c.To.Mask()
}

// Convert returns the array with the same meaning in another type. One without Data, which stands for zeros, stays so.
func (a Array) Convert(target Target) (Array, error) {
	c, err := a.ConversionTo(target)
	if err != nil || c.From == c.To {
		return a, err
	}
	out := Array{Type: c.To, Shape: a.Shape}
	out.Data = slices.Grow(out.Data, len(a.Data)/c.From.Size()*c.To.Size())
	for value := range slices.Chunk(a.Data, c.From.Size()) {
		bits, err := c.Apply(c.From.Load(value))
		if err != nil {
			return a, err
		}
		out.Data = c.To.Append(out.Data, bits)
	}
	return out, nil
}
