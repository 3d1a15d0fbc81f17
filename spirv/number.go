package spirv

// This file has the scalar types and the conversions between their bits, literal words and Go's numbers.

import (
	"fmt"
	"math"
	"strconv"
)

// scalar describes OpTypeBool, OpTypeInt or OpTypeFloat. Its op is zero for any other type.
type scalar struct {
	op     Op
	width  uint32
	signed bool
	format floatFormat
}

func scalarOf(t *Instruction) scalar {
	switch {
	case t == nil:
		return scalar{}
	case t.Op == OpTypeBool:
		return scalar{op: OpTypeBool, width: 1}
	case t.Op == OpTypeInt && len(t.Operands) == 2:
		return scalar{op: OpTypeInt, width: t.Operands[0], signed: t.Operands[1] != 0}
	case t.Op == OpTypeFloat && len(t.Operands) > 0:
		return scalar{op: OpTypeFloat, width: t.Operands[0], format: floatFormatOf(t.Operands)}
	}
	return scalar{}
}

// String returns a name like "u32", "f16" or "bool".
func (s scalar) String() string {
	switch {
	case s.op == OpTypeBool:
		return "bool"
	case s.op == OpTypeInt && s.signed:
		return fmt.Sprintf("i%d", s.width)
	case s.op == OpTypeInt:
		return fmt.Sprintf("u%d", s.width)
	case s.format == bfloat16:
		return "bf16"
	case s.format == float8E4M3:
		return "f8e4m3"
	case s.format == float8E5M2:
		return "f8e5m2"
	}
	return fmt.Sprintf("f%d", s.width)
}

// fitsWord64 reports whether a uint64 holds the type's values, and their meaning is known.
func (s scalar) fitsWord64() bool {
	if s.op == OpTypeFloat {
		return s.format != floatFormat{}
	}
	return s.op != 0 && s.width >= 1 && s.width <= 64
}

func (s scalar) mask() uint64 { return math.MaxUint64 >> (64 - s.width) }

func (s scalar) signExtend(bits uint64) int64 { return int64(bits<<(64-s.width)) >> (64 - s.width) }

// fromWords returns the bits of a literal.
func (s scalar) fromWords(words []uint32) uint64 {
	bits := uint64(words[0])
	if len(words) > 1 {
		bits |= uint64(words[1]) << 32
	}
	return bits & s.mask()
}

// appendWords appends a literal, in which a narrow signed integer is sign-extended.
func (s scalar) appendWords(words []uint32, bits uint64) []uint32 {
	if s.signed {
		bits = uint64(s.signExtend(bits))
	}
	if s.width > 32 {
		return append(words, uint32(bits), uint32(bits>>32))
	}
	return append(words, uint32(bits))
}

// text spells a value in decimal, with the fewest digits that give it back.
func (s scalar) text(bits uint64) string {
	switch {
	case s.op == OpTypeBool:
		return strconv.FormatBool(bits != 0)
	case s.op == OpTypeFloat:
		return strconv.FormatFloat(s.format.decode(bits), 'g', -1, int(max(s.width, 32)))
	case s.signed:
		return strconv.FormatInt(s.signExtend(bits), 10)
	}
	return strconv.FormatUint(bits, 10)
}

// floatFormat is a binary floating-point format in the manner of IEEE 754.
type floatFormat struct{ exponentBits, fractionBits uint8 }

var (
	binary16 = floatFormat{5, 10}
	binary32 = floatFormat{8, 23}
	binary64 = floatFormat{11, 52}
	bfloat16 = floatFormat{8, 7}
	// float8E4M3 has no infinity: its top exponent holds numbers and one NaN.
	float8E4M3 = floatFormat{4, 3}
	float8E5M2 = floatFormat{5, 2}
)

// floatFormatOf returns the format that OpTypeFloat's operands name, or the zero format.
func floatFormatOf(operands []uint32) floatFormat {
	formats := []floatFormat{binary16, binary32, binary64}
	if len(operands) > 1 {
		switch FPEncoding(operands[1]) {
		case FPEncodingBFloat16KHR:
			formats = []floatFormat{bfloat16}
		case FPEncodingFloat8E4M3EXT:
			formats = []floatFormat{float8E4M3}
		case FPEncodingFloat8E5M2EXT:
			formats = []floatFormat{float8E5M2}
		default:
			formats = nil
		}
	}
	for _, f := range formats {
		if 1+uint32(f.exponentBits+f.fractionBits) == operands[0] {
			return f
		}
	}
	return floatFormat{}
}

func (f floatFormat) bias() int       { return 1<<(f.exponentBits-1) - 1 }
func (f floatFormat) signBit() uint64 { return 1 << (f.exponentBits + f.fractionBits) }

// overflow returns the first pattern of bits after the largest finite number.
func (f floatFormat) overflow() uint64 {
	if f == float8E4M3 {
		return f.signBit() - 1
	}
	return f.signBit() - 1<<f.fractionBits
}

func (f floatFormat) isFinite(bits uint64) bool { return bits&^f.signBit() < f.overflow() }

// split returns the biased exponent and the fraction.
func (f floatFormat) split(bits uint64) (exponent int, fraction uint64) {
	return int(bits &^ f.signBit() >> f.fractionBits), bits & (1<<f.fractionBits - 1)
}

func (f floatFormat) decode(bits uint64) float64 {
	exponent, fraction := f.split(bits)
	var value float64
	switch {
	case !f.isFinite(bits) && fraction != 0:
		value = math.NaN()
	case !f.isFinite(bits):
		value = math.Inf(1)
	case exponent == 0:
		value = math.Ldexp(float64(fraction), 1-f.bias()-int(f.fractionBits))
	default:
		value = math.Ldexp(float64(fraction|1<<f.fractionBits), exponent-f.bias()-int(f.fractionBits))
	}
	if bits&f.signBit() != 0 {
		return math.Copysign(value, -1)
	}
	return value
}

// encode returns the bits of value. round is math.RoundToEven or math.Trunc.
func (f floatFormat) encode(value float64, round func(float64) float64) uint64 {
	if math.IsNaN(value) {
		return f.overflow() | 1<<(f.fractionBits-1)
	}
	var sign uint64
	if math.Signbit(value) {
		sign, value = f.signBit(), -value
	}
	if value == 0 {
		return sign
	}
	_, exponent := math.Frexp(value)
	biased := max(exponent-1+f.bias(), 1)
	if math.IsInf(value, 0) || biased >= 1<<f.exponentBits {
		return sign | f.overflow()
	}
	// The significand's leading one, and any carry out of it, add themselves to the exponent.
	significand := uint64(round(math.Ldexp(value, int(f.fractionBits)-(biased-f.bias()))))
	return sign | min(uint64(biased-1)<<f.fractionBits+significand, f.overflow())
}
