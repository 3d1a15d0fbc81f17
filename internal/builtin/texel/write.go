package texel

import (
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/builtin/fmath"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Write stores a texel, unless it is outside the image. A value that a channel
// cannot hold becomes the nearest that it can.
func (m *Image) Write(p Place, color Color) {
	at := m.locate(p)
	m.withLayout(func(l *layout) []value {
		address := at.base.Index(ir.I8, at.offset(l.bytes))
		narrow := func() []value {
			m.store(l, address, at.inside, pack(l, m.encode(l, color)))
			return nil
		}
		if m.Scalar != ir.I64 {
			return narrow()
		}
		return l.bits[0].Is(64).If(func() []value {
			m.access(at.inside, address.Store(color[0]))
			return nil
		}, narrow)
	})
}

// encode gives each channel's bits, and then those that belong to no channel.
func (m *Image) encode(l *layout, color Color) []value {
	none := m.constant(0)
	fields := func(f func(i int) value) []value {
		return append(eachChannel(func(i int) value {
			if l.bits[i].V.Is(0) {
				return none
			}
			return f(i).And(l.greatest(i))
		}), none)
	}
	if m.Scalar.IsInt() {
		return fields(func(i int) value {
			n, most := color[i], l.greatest(i).Resize(m.Scalar, false)
			return l.is(abi.Sint).Pick(n.Min(most.Shr(1)).Max(most.Shr(1).Not()), n.Call(ir.UMin, most)).Resize(ir.I32, false)
		})
	}
	return byNumeric(fields(func(i int) value { return color[i].Bits() }),
		numericCase{l.isNormalized(), func() []value {
			encoded := byNumeric(color[:], numericCase{l.is(abi.SRGB), func() []value {
				return append(expr.Map(color[:3], toSRGB), color[3])
			}})
			return fields(func(i int) value {
				x := encoded[i].Unless(encoded[i].IsNaN(), 0)
				x = x.Max(x.Num(0).Unless(l.is(abi.Snorm), -1)).Min(x.Num(1))
				return x.Mul(l.unit(i)).Call(ir.RoundEven).ToInt(ir.I32)
			})
		}},
		numericCase{l.is(abi.SmallFloat).And(l.bytes.Is(4)).And(l.bits[0].Is(11)), func() []value {
			return fields(func(i int) value {
				half := fmath.Narrow(color[i].Unless(color[i].Below(0), 0), ir.F16, spirv.FPRoundingModeRTZ)
				return half.Resize(ir.I32, false).ShrBy(l.halfShift(i))
			})
		}},
		numericCase{l.is(abi.SmallFloat), func() []value {
			return fields(func(i int) value {
				if m.HasHalves {
					return color[i].FResize(ir.F16).Bits().Resize(ir.I32, false)
				}
				return fmath.Narrow(color[i], ir.F16, spirv.FPRoundingModeRTE).Resize(ir.I32, false)
			})
		}},
		numericCase{l.is(abi.SharedExponent), func() []value { return encodeSharedExponent(color) }})
}

func toSRGB(x value) value {
	const knee = 0.0031308
	curve := fmath.RelaxedPow(x.Max(x.Num(knee)), x.Num(1/2.4)).TimesAdd(1.055, x.Num(-0.055))
	return x.Above(knee).Pick(curve, x.Times(12.92))
}

func encodeSharedExponent(color Color) []value {
	const greatest = 511 << (31 - sharedExponentOffset)
	rgb := expr.Map(color[:3], func(x value) value { return x.Unless(x.IsNaN(), 0).Clamp(0, greatest).Abs() })
	// Adding half of the last of nine bits carries into the exponent if rounding would.
	exponent := expr.Fold(rgb, value.Max).Bits().Plus(1 << 14).Shr(23).Plus(16 - 127)
	exponent = exponent.Max(exponent.Num(0))
	twiceScale := exponent.From(128 + sharedExponentOffset).Shl(23).As(ir.F32)
	mantissas := expr.Map(rgb, func(x value) value { return x.Mul(twiceScale).ToInt(ir.I32).Plus(1).Shr(1) })
	return append(mantissas, exponent.Num(0), exponent.Shl(27))
}

// pack puts the fields in the four words that a texel has at most.
func pack(l *layout, fields []value) []value {
	zero := l.bytes.Num(0)
	words := []value{fields[4], zero, zero, zero}
	for i := range 4 {
		present := l.bits[i].IsNot(0)
		if i > 0 {
			// Luminance and intensity feed several channels, and take only red.
			present = present.And(l.offset[i].Eq(l.offset[0]).And(l.bits[0].IsNot(0)).Not())
		}
		placed := fields[i].ShlBy(l.offset[i].Mask(31))
		// Only formats of bytes change the order, so channel i is in no later word than i.
		for w := range i + 1 {
			words[w] = words[w].Or(present.And(l.offset[i].Shr(5).Is(float64(w))).Pick(placed, zero))
		}
	}
	return words
}

// store writes no byte of another texel, which another thread may be writing.
func (m *Image) store(l *layout, address, inside value, words []value) {
	inUnits := func(unit *ir.Type, most int) func() []value {
		return func() []value {
			size := unit.Bits / 8
			for at := 0; at < most; at += size {
				if needed := l.bytes.Above(float64(at)); !needed.V.Is(0) {
					piece := words[at/4].Shr(at%4*8).Resize(unit, false)
					m.access(inside.And(needed), member(address, uintptr(at)).Store(piece))
				}
			}
			return nil
		}
	}
	l.bytes.Has(3).If(func() []value {
		return l.bytes.Has(1).If(inUnits(ir.I8, 3), inUnits(ir.I16, 6))
	}, inUnits(ir.I32, 16))
}
