// Package datafile converts between typed numbers, their text, and the .npy
// and .png files that hold arrays of them. Memory is little-endian throughout.
package datafile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/x448/float16"
)

// Type is a type of number. The zero value is none.
type Type uint8

// The types.
const (
	I8 Type = iota + 1
	I16
	I32
	I64
	U8
	U16
	U32
	U64
	F16
	F32
	F64
)

// TypeNames lists the types' names in order.
var TypeNames = []string{"i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "f32", "f64"}

// ParseType returns the type with a name such as "f32", or 0.
func ParseType(name string) Type { return Type(slices.Index(TypeNames, name) + 1) }

func (t Type) String() string {
	if t == 0 {
		return "untyped"
	}
	return TypeNames[t-1]
}

// Size returns the bytes in a value.
func (t Type) Size() int { return [...]int{1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8}[t] }

// IsFloat reports whether t is a floating-point type.
func (t Type) IsFloat() bool { return t >= F16 }

// IsSigned reports whether t is a signed integer type.
func (t Type) IsSigned() bool { return t >= I8 && t <= I64 }

// Mask has a one for each bit of a value.
func (t Type) Mask() uint64 { return math.MaxUint64 >> (64 - 8*t.Size()) }

// Load returns the bits of the value at the start of b.
func (t Type) Load(b []byte) uint64 {
	var word [8]byte
	copy(word[:], b[:t.Size()])
	return binary.LittleEndian.Uint64(word[:])
}

// Store writes a value at the start of b.
func (t Type) Store(b []byte, bits uint64) { t.Append(b[:0:t.Size()], bits) }

// Append adds a value to the end of b.
func (t Type) Append(b []byte, bits uint64) []byte {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	return append(b, word[:t.Size()]...)
}

// Int sign-extends a value.
func (t Type) Int(bits uint64) int64 {
	shift := 64 - 8*t.Size()
	return int64(bits<<shift) >> shift
}

// Float returns a value of any type as the nearest float64.
func (t Type) Float(bits uint64) float64 {
	switch {
	case t == F16:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case t == F32:
		return float64(math.Float32frombits(uint32(bits)))
	case t == F64:
		return math.Float64frombits(bits)
	case t.IsSigned():
		return float64(t.Int(bits))
	}
	return float64(bits)
}

// Round returns the bits of the value of a floating-point type nearest to x.
func (t Type) Round(x float64) uint64 {
	switch t {
	case F64:
		return math.Float64bits(x)
	case F32:
		return uint64(math.Float32bits(float32(x)))
	}
	// Rounding twice to nearest can go wrong, so the first rounding is to odd.
	bits := math.Float32bits(float32(x))
	if single := float64(float32(x)); single != x && !math.IsNaN(x) {
		if math.Abs(single) > math.Abs(x) {
			bits--
		}
		bits |= 1
	}
	return uint64(float16.Fromfloat32(math.Float32frombits(bits)).Bits())
}

// Parse returns the bits of a number in decimal, or in hexadecimal after 0x.
// It refuses one that is out of the type's range.
func (t Type) Parse(text string) (bits uint64, err error) {
	base := 10
	if strings.Contains(strings.ToLower(text), "0x") {
		base = 0
	}
	switch {
	case t.IsFloat():
		var x float64
		x, err = strconv.ParseFloat(text, max(32, 8*t.Size()))
		if t == F16 {
			x, err = strconv.ParseFloat(text, 64)
		}
		bits = t.Round(x)
		if math.IsInf(t.Float(bits), 0) && !math.IsInf(x, 0) {
			err = strconv.ErrRange
		}
	case t.IsSigned():
		var i int64
		i, err = strconv.ParseInt(text, base, 8*t.Size())
		bits = uint64(i) & t.Mask()
	default:
		bits, err = strconv.ParseUint(strings.TrimPrefix(text, "+"), base, 8*t.Size())
	}
	if errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("%s is out of the range of %v", text, t)
	}
	if err != nil {
		return 0, fmt.Errorf("%q is not a value of type %v", text, t)
	}
	return bits, nil
}

// ParseList returns the array that V1,V2,... spells.
func (t Type) ParseList(text string) (Array, error) {
	a := Array{Type: t}
	for value := range strings.SplitSeq(text, ",") {
		bits, err := t.Parse(strings.TrimSpace(value))
		if err != nil {
			return a, err
		}
		a.Data = t.Append(a.Data, bits)
	}
	a.Shape = []int{len(a.Data) / t.Size()}
	return a, nil
}

// Format returns a short text that reads back as the same value.
func (t Type) Format(bits uint64) string {
	switch {
	case t == F16:
		return strconv.FormatFloat(t.Float(bits), 'g', 5, 32)
	case t.IsFloat():
		return strconv.FormatFloat(t.Float(bits), 'g', -1, 8*t.Size())
	case t.IsSigned():
		return strconv.FormatInt(t.Int(bits), 10)
	}
	return strconv.FormatUint(bits, 10)
}
