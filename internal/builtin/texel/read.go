package texel

import (
	"math"
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/builtin/fmath"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Read gives a texel. Outside the image its bits are all zero.
func (m *Image) Read(p Place) Color { return m.swizzle(m.read(p, nil)) }

// swizzle picks a view's channels.
func (m *Image) swizzle(color Color) Color {
	if !m.IsView || m.IsUnswizzled {
		return color
	}
	sources := eachChannel(func(i int) value { return m.word(unsafe.Offsetof(abi.ImageView{}.Swizzle) + 4*uintptr(i)) })
	isIdentity := expr.Fold(eachChannel(func(i int) value { return sources[i].Is(float64(i)) }), value.And)
	return Color(isIdentity.If(func() []value { return color[:] }, func() []value {
		return expr.Map(sources, func(from value) value {
			x := color[0].Num(1).Unless(from.Is(float64(abi.Zero)), 0)
			for channel, candidate := range color {
				x = from.Is(float64(channel)).Pick(candidate, x)
			}
			return x
		})
	}))
}

// read gives the border, if there is one, outside the image.
func (m *Image) read(p Place, border *Color) Color {
	at := m.locate(p)
	return Color(m.withLayout(func(l *layout) []value {
		channels := m.decode(l, at, at.inside.Num(0))
		return eachChannel(func(i int) value {
			x := channels[i]
			if border != nil {
				x = at.inside.Pick(x, border[i])
			}
			return x.Unless(l.bits[i].Is(0), float64(i/3))
		})
	}))
}

// fields loads each channel's bits, as the low ones of a word. It reads whole
// aligned words, which machines can gather.
func (m *Image) fields(l *layout, at location) []value {
	offset := at.offset(l.bytes)
	skew := offset.Mask(3).Unless(l.bytes.Mask(3).Is(0), 0)
	first := offset.Sub(skew)
	load := func(wanted, index value) value {
		address := at.base.Index(ir.I8, first).Index(ir.I32, index)
		if !index.V.IsConstant() { // one index of 32 bits
			address = at.base.Index(ir.I8, first.Add(index.Shl(2)))
		}
		if !at.isClamped {
			return m.access(at.inside.And(wanted), address.Load(ir.I32))
		}
		word := address.Load(ir.I32)
		word.V.Flags |= ir.Clamped | ir.Exact
		return word
	}
	// An absent channel has the offset 0.
	bits := eachChannel(func(i int) value { return skew.Shl(3).Add(l.offset[i]) })
	words := l.bytes.Is(1).Or(l.bytes.Is(2)).Or(l.bytes.Is(4)).If(func() []value {
		return slices.Repeat([]value{load(l.bytes.IsNot(0), m.constant(0))}, len(bits))
	}, func() []value {
		loaded := map[*ir.Value]value{}
		return eachChannel(func(i int) value {
			index := bits[i].Shr(5)
			if _, ok := loaded[index.V]; !ok {
				loaded[index.V] = load(l.bytes.IsNot(0), index)
			}
			return loaded[index.V]
		})
	})
	return eachChannel(func(i int) value {
		if l.bits[i].V.Is(0) {
			return l.bits[i]
		}
		return words[i].ShrBy(bits[i].Mask(31))
	})
}

// decode gives the channels' values. If isUnscaled holds, which is only for a Unorm, it leaves out the division by the unit.
func (m *Image) decode(l *layout, at location, isUnscaled value) []value {
	return m.convert(l, at, m.fields(l, at), isUnscaled)
}

// convert is decode, once the fields are there. Only one of 64 bits is read from the location again.
func (m *Image) convert(l *layout, at location, fields []value, isUnscaled value) []value {
	signed := l.is(abi.Sint).Or(l.is(abi.Snorm))
	ints := eachChannel(func(i int) value {
		return signed.Pick(fields[i].ShlBy(l.spare(i)).SarBy(l.spare(i)), fields[i].And(l.greatest(i)))
	})
	switch m.Scalar {
	case ir.I32:
		return ints
	case ir.I64:
		wide := expr.Map(ints, func(n value) value { return signed.Pick(n.Resize(ir.I64, true), n.Resize(ir.I64, false)) })
		wide[0] = wide[0].Rarely(l.bits[0].Is(64), func() value {
			return m.access(at.inside, at.base.Index(ir.I8, at.offset(l.bytes)).Load(ir.I64))
		})
		return wide
	}
	return byNumeric(expr.Map(ints, func(n value) value { return n.As(ir.F32) }),
		numericCase{isUnscaled, func() []value { return expr.Map(ints, func(n value) value { return n.ToFloat(ir.F32) }) }},
		numericCase{l.isNormalized(), func() []value { return decodeNormalized(l, ints) }},
		numericCase{l.is(abi.SmallFloat), func() []value {
			return eachChannel(func(i int) value {
				if m.HasHalves {
					return ints[i].ShlBy(l.halfShift(i)).Resize(ir.I16, false).As(ir.F16).FResize(ir.F32)
				}
				return fmath.Widen(ints[i].ShlBy(l.halfShift(i)), ir.F16)
			})
		}},
		numericCase{l.is(abi.SharedExponent), func() []value {
			scale := fields[0].Shr(27).Plus(127 - sharedExponentOffset).Shl(23).As(ir.F32)
			return expr.Map(ints, func(n value) value { return n.ToFloat(ir.F32).Mul(scale) })
		}})
}

// sharedExponentOffset is the bias of a shared exponent plus the bits of a mantissa.
const sharedExponentOffset = 15 + 9

func decodeNormalized(l *layout, ints []value) []value {
	linear := eachChannel(func(i int) value {
		// The least number of a signed channel is -1 too.
		n := ints[i].Add(l.is(abi.Snorm).And(ints[i].Eq(l.greatest(i).Shr(1).Not())).Resize(ir.I32, false))
		return l.scaled(i, n.ToFloat(ir.F32))
	})
	return byNumeric(linear, numericCase{l.is(abi.SRGB), func() []value {
		table := srgbTable(l.bytes.B)
		decode := func(n value) value { return table.Index(ir.F32, n.Mask(255)).LoadInvariant(ir.F32) }
		return append(expr.Map(ints[:3], decode), linear[3])
	}})
}

// srgbTable holds the linear value of each byte: no sRGB channel is wider.
func srgbTable(b *ir.Builder) value {
	entries := make([]*ir.Value, 256)
	for i := range entries {
		x := float64(i) / 255
		entries[i] = b.Float(ir.F32, x/12.92)
		if x > 0.04045 {
			entries[i] = b.Float(ir.F32, math.Pow((x+0.055)/1.055, 2.4))
		}
	}
	return expr.Table(b, "srgb", b.Aggregate(b.Array(ir.F32, len(entries)), entries))
}
