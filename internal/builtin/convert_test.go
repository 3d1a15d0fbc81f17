package builtin

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

var (
	floatTypes    = types(f16, ir.BF16, f32, f64)
	roundingModes = []spirv.FPRoundingMode{spirv.FPRoundingModeRTE, spirv.FPRoundingModeRTZ, spirv.FPRoundingModeRTP, spirv.FPRoundingModeRTN}
	toWhole       = []func(float64) float64{math.RoundToEven, math.Trunc, math.Ceil, math.Floor}
)

func conversion(op spirv.Op, mode spirv.FPRoundingMode) *Call {
	call := NewCore(op)
	call.IsRounded, call.Rounding, call.Saturate = true, mode, true
	return call
}

// roundTo rounds a finite number to t, by counting units in the last place.
func roundTo(t *ir.Type, x *big.Float, mode spirv.FPRoundingMode) float64 {
	fraction, most := floatLimits(t)
	last := max(x.MantExp(nil)-1, 1-most) - fraction
	units := new(big.Float).SetMantExp(x, -last)
	whole, _ := units.Int64()
	even := whole / 2 * 2
	// Halves of a unit, and whether anything is left, decide every mode.
	halves, left := units.SetMantExp(units.Sub(units, new(big.Float).SetInt64(even)), 1).Int64()
	rest := float64(halves)/2 - float64(left)/4
	y := math.Copysign(math.Ldexp(float64(even)+toWhole[mode](rest), last), map[bool]float64{true: -1, false: 1}[x.Signbit()])
	if greatest := math.Ldexp(2-math.Ldexp(1, -fraction), most); math.Abs(y) > greatest {
		if math.Abs(toWhole[mode](math.Copysign(0.75, y))) == 1 {
			return math.Copysign(inf, y)
		}
		return math.Copysign(greatest, y)
	}
	return y
}

func TestFloatsRoundOnce(t *testing.T) {
	for _, from := range floatTypes {
		k := compile(t, func(b *body) {
			x := b.input(from)
			for _, to := range floatTypes {
				for _, mode := range roundingModes {
					b.output(b.Builtin(conversion(spirv.OpFConvert, mode), to, x))
				}
			}
		})
		r := seeded()
		for i := range 6000 {
			// Stay near the range of halves or floats, and clear low bits to make ties.
			bits := r.Uint64() >> (64 - from.Bits)
			if from.Bits > 16 && i%3 > 0 {
				reach := []int{0, 28, 152}[i%3]
				bits = encode(from, math.Ldexp(2*r.Float64()-1, r.IntN(2*reach)-reach))
			}
			bits &^= 1<<r.IntN(from.Bits) - 1
			if from.Bits > 16 {
				bits += uint64(r.IntN(2))
			}
			x := decode(from, bits)
			for j, result := range k.call(bits) {
				to, mode, want := floatTypes[j/4], roundingModes[j%4], x
				if isOrdinary(x) {
					want = roundTo(to, big.NewFloat(x), mode)
				}
				if got := decode(to, result); !identical(got, want) {
					t.Fatalf("%v %x to %v by %v is %x, not %x", from, x, to, mode, got, want)
				}
			}
		}
	}
}

func TestEveryHalfSurvivesARoundTrip(t *testing.T) {
	for _, typ := range types(f16, ir.BF16) {
		inputs := make([]uint64, 1<<16)
		for i := range inputs {
			inputs[i] = uint64(i)
		}
		outputs := compile(t, func(b *body) {
			wide := ExtendSmallFloat(b.Builder, b.input(vec(i16, 2)), typ)
			b.output(wide)
			b.output(TruncateToSmallFloat(b.Builder, wide, typ))
		}).run(inputs)
		for i, bits := range inputs {
			at, want := i/2*4+i%2, decode(typ, bits)
			if wide, back := decode(f32, outputs[at]), decode(typ, outputs[at+2]); !identical(wide, want) || !identical(back, want) {
				t.Fatalf("%v %#x is %v, then %v, not %v", typ, bits, wide, back, want)
			}
		}
	}
}

func TestIntegersToFloats(t *testing.T) {
	forEachInteger(func(n integers) {
		op := map[bool]spirv.Op{true: spirv.OpConvertSToF, false: spirv.OpConvertUToF}[n.signed]
		k, r := compile(t, func(b *body) {
			x := b.input(ir.Int(n.width))
			for _, to := range floatTypes {
				for _, mode := range roundingModes {
					b.output(b.Builtin(conversion(op, mode), to, x))
				}
			}
		}), seeded()
		for range 1000 {
			bits := n.random(r)
			for j, result := range k.call(bits) {
				to, mode := floatTypes[j/4], roundingModes[j%4]
				if got, want := decode(to, result), roundTo(to, new(big.Float).SetInt(n.of(bits)), mode); !identical(got, want) {
					t.Fatalf("%v to %v by %v is %v, not %v", n.of(bits), to, mode, got, want)
				}
			}
		}
	})
}

func TestFloatsToIntegersSaturate(t *testing.T) {
	forEachInteger(func(n integers) {
		op := map[bool]spirv.Op{true: spirv.OpConvertFToS, false: spirv.OpConvertFToU}[n.signed]
		for _, from := range types(f16, f32, f64) {
			k, r := compile(t, func(b *body) {
				x := b.input(from)
				for _, mode := range roundingModes {
					b.output(b.Builtin(conversion(op, mode), ir.Int(n.width), x))
				}
			}), seeded()
			xs := specialValues(from)
			for range 300 {
				xs = append(xs, rounded(from, math.Ldexp(float64(r.IntN(3)-1), r.IntN(n.width+2))+float64(r.IntN(9)-4)/4))
			}
			for _, x := range xs {
				for mode, got := range k.call(encode(from, x)) {
					want := new(big.Int)
					if !math.IsNaN(x) {
						big.NewFloat(toWhole[mode](max(-1e30, min(x, 1e30)))).Int(want)
					}
					if got != n.wrap(n.saturate(want)) {
						t.Fatalf("%v %v to %+v by %v is %v", from, x, n, roundingModes[mode], n.of(got))
					}
				}
			}
		}
	})
}

func TestIntegersSaturate(t *testing.T) {
	ops := map[[2]bool]spirv.Op{
		{true, true}: spirv.OpSConvert, {false, false}: spirv.OpUConvert,
		{true, false}: spirv.OpSatConvertSToU, {false, true}: spirv.OpSatConvertUToS,
	}
	forEachInteger(func(from integers) {
		k, r := compile(t, func(b *body) {
			x := b.input(ir.Int(from.width))
			forEachInteger(func(to integers) {
				b.output(b.Builtin(conversion(ops[[2]bool{from.signed, to.signed}], 0), ir.Int(to.width), x))
			})
		}), seeded()
		for range 500 {
			bits := from.random(r)
			var want []uint64
			forEachInteger(func(to integers) { want = append(want, to.wrap(to.saturate(from.of(bits)))) })
			if got := k.call(bits); !slices.Equal(got, want) {
				t.Fatalf("%v saturates to %#x, not %#x", from.of(bits), got, want)
			}
		}
	})
}

func TestVectorLoadsAndStores(t *testing.T) {
	v3 := vec(f32, 3)
	memory := new([8]uint16)
	store := func(op spirv.OpenCLOp, data *ir.Type, want [8]uint16, words []uint64, mode ...spirv.FPRoundingMode) {
		*memory = [8]uint16{}
		compile(t, func(b *body) {
			args := []*ir.Value{b.input(data), b.Int(i32, 1), b.input(ir.Ptr)}
			for _, m := range mode {
				args = append(args, b.Int(i32, int64(m)))
			}
			b.Builtin(cl(op), ir.Void, args...)
		}).run(append(words, addressOf(t, memory)))
		if *memory != want {
			t.Errorf("%v leaves %#x, not %#x", op, *memory, want)
		}
	}
	load := func(op spirv.OpenCLOp, result *ir.Type, want ...float64) {
		k := compile(t, func(b *body) { b.use(cl(op), result, i64, ir.Ptr) })
		if got := decodeAll(result, k.call(1, addressOf(t, memory))); !slices.Equal(got, want) {
			t.Errorf("%v gives %v, not %v", op, got, want)
		}
	}
	store(spirv.OpenCLVstoren, vec(i16, 3), [8]uint16{3: 7, 8, 9}, []uint64{7, 8, 9})
	load(spirv.OpenCLVloadn, vec(i16, 3), 7, 8, 9)
	store(spirv.OpenCLVstoreHalfn, v3, [8]uint16{3: 0x3c00, 0x4000, 0xc000}, encodeAll(f32, 1, 2, -2))
	load(spirv.OpenCLVloadHalfn, v3, 1, 2, -2)
	store(spirv.OpenCLVstoreaHalfnR, v3, [8]uint16{4: 0x3c01, 0x4000, 0xc000}, encodeAll(f32, 1.0001, 2, -2.001), spirv.FPRoundingModeRTP)
	load(spirv.OpenCLVloadaHalfn, v3, 1+0x1p-10, 2, -2)
	// By way of a float, this would be a tie.
	store(spirv.OpenCLVstoreHalf, f64, [8]uint16{1: 0x3c01}, encodeAll(f64, 1+0x1p-11+0x1p-40))
	load(spirv.OpenCLVloadHalf, f32, 1+0x1p-10)
}
