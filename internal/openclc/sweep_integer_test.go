package openclc_test

import (
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
)

var roundings = []string{"", "_rte", "_rtz", "_rtp", "_rtn"}

func (cs *checks) conversions() {
	for _, to := range numbers {
		eachVector(numbers, func(from vector) {
			for _, mode := range roundings {
				for _, saturation := range []string{"", "_sat"} {
					if to.isFloat && saturation != "" {
						continue
					}
					c := call("convert_"+to.times(from.length).String()+saturation+mode, to.times(from.length), from)
					c.builtin = to.name + saturation + from.name // so that every pair of types is sampled
					if from.isFloat && !to.isFloat && saturation == "" {
						c = c.from(inRangeOf(to))
					}
					cs.add(c.each(func(x []uint64) uint64 { return convert(from.scalar, x[0], to, saturation != "", mode) }))
				}
			}
		})
	}
}

// inRangeOf draws floats that an integer type holds, however they are rounded.
func inRangeOf(to scalar) domain {
	least, most := to.limits()
	low, _ := least.Float64()
	high, _ := most.Float64()
	return func(s scalar, random *rand.Rand) uint64 {
		for {
			if x := anything(s, random); s.float(x) >= low && s.float(x) < high {
				return x
			}
		}
	}
}

func convert(from scalar, x uint64, to scalar, saturates bool, mode string) uint64 {
	if mode == "" {
		mode = map[bool]string{true: "_rte", false: "_rtz"}[to.isFloat]
	}
	switch {
	case to.isFloat && from.isFloat:
		return to.roundFloat(from.float(x), mode)
	case to.isFloat:
		return to.round(new(big.Rat).SetInt(from.integer(x)), mode)
	case from.isFloat && math.IsNaN(from.float(x)):
		return 0
	case from.isFloat:
		return to.wrap(to.clamp(roundToInteger(new(big.Rat).SetFloat64(max(-1e30, min(1e30, from.float(x)))), mode)))
	case saturates:
		return to.wrap(to.clamp(from.integer(x)))
	}
	return to.wrap(from.integer(x))
}

// eachInteger is each, by way of exact integers.
func (c check) eachInteger(f func(x ...*big.Int) *big.Int) check {
	return c.each(func(x []uint64) uint64 {
		return c.result.wrap(f(tabulate(len(x), func(n int) *big.Int { return c.args[n].integer(x[n]) })...))
	})
}

func sum(x, y *big.Int) *big.Int { return new(big.Int).Add(x, y) }

func difference(x, y *big.Int) *big.Int { return new(big.Int).Sub(x, y) }

func product(x, y *big.Int) *big.Int { return new(big.Int).Mul(x, y) }

func shifted(x *big.Int, down int) *big.Int { return new(big.Int).Rsh(x, uint(down)) }

func (cs *checks) integers() {
	eachVector(integers, func(t vector) {
		one, unsigned := t.times(1), integerOf(t.bits, false).times(t.length)
		cs.add(
			call("abs", unsigned, t).eachInteger(func(x ...*big.Int) *big.Int { return x[0].Abs(x[0]) }),
			call("abs_diff", unsigned, t, t).eachInteger(func(x ...*big.Int) *big.Int { return x[0].Abs(difference(x[0], x[1])) }),
			call("add_sat", t, t, t).eachInteger(func(x ...*big.Int) *big.Int { return t.clamp(sum(x[0], x[1])) }),
			call("sub_sat", t, t, t).eachInteger(func(x ...*big.Int) *big.Int { return t.clamp(difference(x[0], x[1])) }),
			call("hadd", t, t, t).eachInteger(func(x ...*big.Int) *big.Int { return shifted(sum(x[0], x[1]), 1) }),
			call("rhadd", t, t, t).eachInteger(func(x ...*big.Int) *big.Int { return shifted(sum(sum(x[0], x[1]), big.NewInt(1)), 1) }),
			call("mul_hi", t, t, t).eachInteger(func(x ...*big.Int) *big.Int { return shifted(product(x[0], x[1]), t.bits) }),
			call("mad_hi", t, t, t, t).eachInteger(func(x ...*big.Int) *big.Int { return sum(shifted(product(x[0], x[1]), t.bits), x[2]) }),
			call("mad_sat", t, t, t, t).eachInteger(func(x ...*big.Int) *big.Int { return t.clamp(sum(product(x[0], x[1]), x[2])) }),
			call("clz", t, t).each(func(x []uint64) uint64 { return uint64(t.bits - bits.Len64(x[0])) }),
			call("ctz", t, t).each(func(x []uint64) uint64 { return uint64(min(t.bits, bits.TrailingZeros64(x[0]))) }),
			call("popcount", t, t).each(func(x []uint64) uint64 { return uint64(bits.OnesCount64(x[0])) }),
			call("bit_reverse", t, t).each(func(x []uint64) uint64 { return bits.Reverse64(x[0]) >> (64 - t.bits) }),
			call("rotate", t, t, t).each(func(x []uint64) uint64 {
				n := int(x[1] % uint64(t.bits))
				return (x[0]<<n | x[0]>>(t.bits-n)) & t.mask()
			}),
		)
		for _, bound := range slices.Compact([]vector{t, one}) {
			cs.add(
				call("min", t, t, bound).eachInteger(func(x ...*big.Int) *big.Int { return lesser(x[0], x[1]) }),
				call("max", t, t, bound).eachInteger(func(x ...*big.Int) *big.Int { return greater(x[0], x[1]) }),
				call("clamp", t, t, bound, bound).from(anything, between(0, 50), between(50, 127)).
					eachInteger(func(x ...*big.Int) *big.Int { return lesser(greater(x[0], x[1]), x[2]) }),
			)
		}
		if t.bits < 64 {
			cs.add(call("upsample", integerOf(2*t.bits, t.signed).times(t.length), t, unsigned).
				each(func(x []uint64) uint64 { return x[0]<<t.bits | x[1] }))
		}
		if t.bits == 32 {
			factors := between(map[bool]float64{true: -1 << 23}[t.signed], 1<<23)
			cs.add(
				call("mul24", t, t, t).from(factors).eachInteger(func(x ...*big.Int) *big.Int { return product(x[0], x[1]) }),
				call("mad24", t, t, t, t).from(factors).eachInteger(func(x ...*big.Int) *big.Int { return sum(product(x[0], x[1]), x[2]) }),
			)
		}
		cs.bitFields(t)
	})
	cs.integerDots()
}

func (cs *checks) bitFields(t vector) {
	count, half := u32.times(1), wholeBelow(t.bits/2+1)
	cs.add(
		call("bitfield_insert", t, t, t, count, count).from(anything, anything, half).each(func(x []uint64) uint64 {
			field := (uint64(1)<<x[3] - 1) << x[2]
			return x[0]&^field | x[1]<<x[2]&field
		}),
		call("bitfield_extract_unsigned", integerOf(t.bits, false).times(t.length), t, count, count).from(anything, half).
			each(func(x []uint64) uint64 { return x[0] >> x[1] & (1<<x[2] - 1) }),
		call("bitfield_extract_signed", integerOf(t.bits, true).times(t.length), t, count, count).from(anything, half).
			each(func(x []uint64) uint64 { return uint64(int64(x[0]>>x[1]<<(64-x[2]))>>(64-x[2])) & t.mask() }),
	)
}

func (cs *checks) integerDots() {
	for signs, factors := range [][2]scalar{{u8, u8}, {i8, i8}, {u8, i8}, {i8, u8}} {
		x, y := factors[0], factors[1]
		result, word := integerOf(32, x.signed || y.signed).times(1), u32.times(1)
		dot := func(args operands) []uint64 {
			total := new(big.Int)
			if len(args) == 3 {
				total = result.integer(args[2][0])
			}
			for k := range 4 {
				byteOf := func(arg []uint64) uint64 { return arg[k%len(arg)] >> (8 * (k / len(arg))) & 0xff }
				total = sum(total, product(x.integer(byteOf(args[0])), y.integer(byteOf(args[1]))))
			}
			return []uint64{result.wrap(result.clamp(total))}
		}
		packed := "_4x8packed_" + []string{"uu_uint", "ss_int", "us_int", "su_int"}[signs]
		cs.add(
			call("dot", result, x.times(4), y.times(4)).whole(dot),
			call("dot_acc_sat", result, x.times(4), y.times(4), result).whole(dot),
			call("dot"+packed, result, word, word).whole(dot),
			call("dot_acc_sat"+packed, result, word, word, result).whole(dot),
		)
	}
}
