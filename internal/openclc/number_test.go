package openclc_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"

	"github.com/x448/float16"
)

// scalar is one of OpenCL C's types of number. Its values are held as their bits.
type scalar struct {
	name            string
	bits            int
	signed, isFloat bool
}

var (
	i8, u8   = scalar{name: "char", bits: 8, signed: true}, scalar{name: "uchar", bits: 8}
	i16, u16 = scalar{name: "short", bits: 16, signed: true}, scalar{name: "ushort", bits: 16}
	i32, u32 = scalar{name: "int", bits: 32, signed: true}, scalar{name: "uint", bits: 32}
	i64, u64 = scalar{name: "long", bits: 64, signed: true}, scalar{name: "ulong", bits: 64}
	f16, f32 = scalar{name: "half", bits: 16, isFloat: true}, scalar{name: "float", bits: 32, isFloat: true}
	f64      = scalar{name: "double", bits: 64, isFloat: true}

	integers = []scalar{i8, u8, i16, u16, i32, u32, i64, u64}
	floats   = []scalar{f16, f32, f64}
	numbers  = append(integers[:len(integers):len(integers)], floats...)
)

func integerOf(bits int, signed bool) scalar {
	for _, s := range integers {
		if s.bits == bits && s.signed == signed {
			return s
		}
	}
	panic("no such integer")
}

// vector is a type of OpenCL C. A scalar has the length 1.
type vector struct {
	scalar
	length int
}

func (s scalar) times(length int) vector { return vector{s, length} }

func suffix(length int) string {
	if length == 1 {
		return ""
	}
	return strconv.Itoa(length)
}

func (v vector) String() string { return v.name + suffix(v.length) }

func (s scalar) mask() uint64 { return ^uint64(0) >> (64 - s.bits) }

func (s scalar) integer(bits uint64) *big.Int {
	if s.signed {
		return big.NewInt(int64(bits<<(64-s.bits)) >> (64 - s.bits))
	}
	return new(big.Int).SetUint64(bits)
}

func (s scalar) wrap(n *big.Int) uint64 {
	return new(big.Int).And(n, new(big.Int).SetUint64(s.mask())).Uint64()
}

func (s scalar) limits() (least, most *big.Int) {
	if s.signed {
		return s.integer(1 << (s.bits - 1)), s.integer(s.mask() >> 1)
	}
	return new(big.Int), s.integer(s.mask())
}

func (s scalar) clamp(n *big.Int) *big.Int {
	least, most := s.limits()
	return lesser(greater(n, least), most)
}

func lesser(x, y *big.Int) *big.Int {
	if x.Cmp(y) < 0 {
		return x
	}
	return y
}

func greater(x, y *big.Int) *big.Int {
	if x.Cmp(y) > 0 {
		return x
	}
	return y
}

// float gives a value as a double, which is exact but for large integers.
func (s scalar) float(bits uint64) float64 {
	switch s {
	case f16:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case f32:
		return float64(math.Float32frombits(uint32(bits)))
	case f64:
		return math.Float64frombits(bits)
	}
	x, _ := s.integer(bits).Float64()
	return x
}

// format gives a float's significant bits, and the exponent of its greatest power of two.
func (s scalar) format() (precision, maxExponent int) {
	switch s {
	case f16:
		return 11, 15
	case f32:
		return 24, 127
	}
	return 53, 1023
}

// of gives the nearest float, or an integer that x is.
func (s scalar) of(x float64) uint64 {
	if !s.isFloat {
		return uint64(int64(x)) & s.mask()
	}
	return s.roundFloat(x, "_rte")
}

func (s scalar) roundFloat(x float64, mode string) uint64 {
	if x == 0 || math.IsNaN(x) || math.IsInf(x, 0) {
		return s.exact(x)
	}
	return s.round(new(big.Rat).SetFloat64(x), mode)
}

func (s scalar) exact(x float64) uint64 {
	switch s {
	case f16:
		return uint64(float16.Fromfloat32(float32(x)).Bits())
	case f32:
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// round gives the float for a number, by the mode that a conversion's suffix names.
func (s scalar) round(x *big.Rat, mode string) uint64 {
	precision, maxExponent := s.format()
	exponent := new(big.Float).SetPrec(200).SetRat(x).MantExp(nil)
	quantum := max(exponent, 2-maxExponent) - precision
	scale, _ := new(big.Float).SetMantExp(big.NewFloat(1), -quantum).Rat(nil)
	units, _ := roundToInteger(new(big.Rat).Mul(x, scale), mode).Float64()
	magnitude, greatest := math.Abs(math.Ldexp(units, quantum)), math.Ldexp(2-math.Ldexp(1, 1-precision), maxExponent)
	if magnitude > greatest {
		magnitude = math.Inf(1)
		if mode == "_rtz" || mode == "_rtp" && x.Sign() < 0 || mode == "_rtn" && x.Sign() > 0 {
			magnitude = greatest
		}
	}
	return s.exact(math.Copysign(magnitude, float64(x.Sign())))
}

func roundToInteger(x *big.Rat, mode string) *big.Int {
	floor, rest := new(big.Int).DivMod(x.Num(), x.Denom(), new(big.Int))
	pastHalf := new(big.Int).Lsh(rest, 1).Cmp(x.Denom())
	up := map[string]bool{"_rtp": true, "_rtz": x.Sign() < 0, "_rte": pastHalf > 0 || pastHalf == 0 && floor.Bit(0) == 1}[mode]
	if up && rest.Sign() != 0 {
		floor.Add(floor, big.NewInt(1))
	}
	return floor
}

// A domain draws a value.
type domain func(s scalar, random *rand.Rand) uint64

// anything favours the edges of every type.
func anything(s scalar, random *rand.Rand) uint64 {
	power := []int{0, 7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64}[random.IntN(12)]
	switch choice := random.IntN(8); {
	case choice < 2:
		return random.Uint64() & s.mask()
	case !s.isFloat && choice < 6:
		return ((uint64(1)<<power + random.Uint64N(5) - 2) * (random.Uint64N(2)*2 - 1)) & s.mask()
	case choice < 4:
		return (s.of(math.Ldexp(float64(random.IntN(2)*2-1), power)) + random.Uint64N(3) - 1) & s.mask()
	case choice == 4:
		return s.of([]float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN()}[random.IntN(5)])
	}
	return s.of(float64(random.IntN(1200)-600) / 4)
}

func between(low, high float64) domain {
	return func(s scalar, random *rand.Rand) uint64 { return s.of(low + (high-low)*random.Float64()) }
}

// wholeBelow draws numbers whose sums and products are exact in any order.
func wholeBelow(n int) domain {
	return func(s scalar, random *rand.Rand) uint64 { return s.of(float64(random.IntN(n))) }
}

func oneOf(values ...float64) domain {
	return func(s scalar, random *rand.Rand) uint64 { return s.of(values[random.IntN(len(values))]) }
}
