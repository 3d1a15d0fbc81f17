package spirv

// This file reads and writes numbers as the text of SPIRV-Tools has them.

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

var (
	scalarU32 = scalar{op: OpTypeInt, width: 32}
	scalarF32 = scalar{op: OpTypeFloat, width: 32, format: floatFormat{8, 23}}
)

// hasLiterals reports whether text can spell the values of the type.
func (s scalar) hasLiterals() bool {
	return s.op == OpTypeInt && s.width >= 1 && s.width <= maxIntegerWidth || s.op == OpTypeFloat && s.fitsWord64()
}

// appendLiteral appends the words of the number that text spells.
func (s scalar) appendLiteral(words []uint32, text string) ([]uint32, error) {
	if !s.fitsWord64() {
		return s.appendWideInteger(words, text)
	}
	var value uint64
	var err error
	if s.op == OpTypeFloat {
		value, err = s.parseFloatLiteral(text)
	} else {
		value, err = parseInteger(text, s, 8)
	}
	return s.appendWords(words, value), err
}

func (s scalar) appendWideInteger(words []uint32, text string) ([]uint32, error) {
	if len(text) > maxIntegerWidth {
		return nil, fmt.Errorf("the number is out of range for %v", s)
	}
	value, ok := new(big.Int).SetString(text, 0)
	if !ok || value.BitLen() > 32*literalWords(s.width) {
		return nil, fmt.Errorf("%q is not a number of type %v", text, s)
	}
	for range literalWords(s.width) {
		words = append(words, uint32(new(big.Int).And(value, big.NewInt(math.MaxUint32)).Uint64()))
		value.Rsh(value, 32)
	}
	return words, nil
}

// parseFloatLiteral rounds as spirv-as does: to nearest for 32 and 64 bits in decimal, else toward zero.
func (s scalar) parseFloatLiteral(text string) (uint64, error) {
	if digits, negative := strings.CutPrefix(text, "-"); hasHexPrefix(digits) {
		magnitude, ok := s.format.parseHex(digits[2:])
		if !ok {
			return 0, fmt.Errorf("%q is not a hexadecimal float such as 0x1.8p+3", text)
		}
		return magnitude | boolBits(negative)*s.format.signBit(), nil
	}
	value, err := strconv.ParseFloat(text, int(max(s.width, 32)))
	if errors.Is(err, strconv.ErrSyntax) || strings.ContainsAny(text, "nN_") {
		return 0, fmt.Errorf("%q is not a number", text)
	}
	result := s.format.encode(value, math.Trunc)
	if !s.format.isFinite(result) {
		return 0, fmt.Errorf("%s is out of range for %v", text, s)
	}
	return result, nil
}

// parseHex reads what follows "0x". The exponent after the largest spells infinity and the NaNs.
func (f floatFormat) parseHex(text string) (magnitude uint64, ok bool) {
	digits, exponentText, _ := strings.Cut(strings.ToLower(text), "p")
	written, err := strconv.ParseInt(exponentText, 10, 32)
	if err != nil || strings.Trim(digits, ".") == "" {
		return 0, false
	}
	whole, fraction, _ := strings.Cut(digits, ".")
	significand, exponent := uint64(0), written-4*int64(len(fraction))
	for _, c := range []byte(whole + fraction) {
		digit := strings.IndexByte("0123456789abcdef", c)
		switch {
		case digit < 0:
			return 0, false
		case significand>>60 != 0:
			exponent += 4
		default:
			significand = significand<<4 | uint64(digit)
		}
	}
	if significand == 0 {
		return 0, true
	}
	biased := exponent + int64(bits.Len64(significand)-1+f.bias())
	significand = significand << bits.LeadingZeros64(significand) >> (63 - f.fractionBits)
	switch {
	case biased >= 1<<f.exponentBits:
		return f.overflow(), true
	case biased < 1:
		return significand >> (1 - biased), true
	}
	return uint64(biased-1)<<f.fractionBits + significand, true
}

// literalText spells a literal so that appendLiteral gives back its bits.
func (s scalar) literalText(words []uint32) string {
	if !s.fitsWord64() {
		text := []byte("0x")
		for _, word := range slices.Backward(words) {
			text = fmt.Appendf(text, "%08x", word)
		}
		return string(text)
	}
	value := s.fromWords(words)
	if s.op == OpTypeInt {
		return s.text(value)
	}
	exponent, fraction := s.format.split(value)
	if s.width < 32 || !s.format.isFinite(value) || exponent == 0 && fraction != 0 {
		return s.format.hexText(value)
	}
	precision := 9
	if s.width == 64 {
		precision = 17
	}
	return strconv.FormatFloat(s.format.decode(value), 'g', precision, 64)
}

func (f floatFormat) hexText(value uint64) string {
	sign := ""
	if value&f.signBit() != 0 {
		sign = "-"
	}
	exponent, fraction := f.split(value)
	if exponent == 0 {
		if fraction == 0 {
			return sign + "0x0p+0"
		}
		shift := int(f.fractionBits) + 1 - bits.Len64(fraction)
		exponent, fraction = 1-shift, fraction<<shift
	}
	digits := strings.TrimRight(fmt.Sprintf(".%016x", fraction<<(64-f.fractionBits)), "0")
	return fmt.Sprintf("%s0x1%sp%+d", sign, strings.TrimSuffix(digits, "."), exponent-f.bias())
}
