// Package texel builds the reading, writing and sampling of images on every target,
// from the descriptors of package abi. Everything here is scalar, with i32
// coordinates, and needs a builder without fast-math flags.
package texel

import (
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

type value = expr.X

// Image is a descriptor with what the module says about it.
type Image struct {
	Descriptor value // points to an abi.Image
	// Axes is 1, 2 or 3; a cube has 2.
	Axes                        int
	Cube, Arrayed, Multisampled bool
	// IsView says that the descriptor is an abi.ImageView.
	IsView bool
	// Likely is the format that gets code of its own, or nil.
	Likely *abi.Format
	// Scalar is the type of a channel as the program sees it: f32, i32 or i64.
	Scalar   *ir.Type
	Volatile bool
	Hints
}

// Hints is what a target knows, or can do, that makes the code shorter or faster. None changes a result.
type Hints struct {
	// Format is the image's own, if that is certain.
	Format *abi.Format
	// IsUnlikely says that the image has not the likely format.
	IsUnlikely                bool
	IsUnswizzled, HasOneLevel bool
	// HasHalves says that the target converts them well.
	HasHalves bool
	// Lanes, if set, sees the invocations that run together.
	Lanes Lanes
}

// Lanes lets invocations that run together take one way where several give the same result.
type Lanes interface {
	// AnyLane gives a value as it is in one of them.
	AnyLane(b *ir.Builder, x *ir.Value) *ir.Value
	All(b *ir.Builder, holds *ir.Value) *ir.Value
}

// Color is red, green, blue and alpha.
type Color [4]value

// Place names one texel. Whatever the image lacks is zero.
type Place struct {
	At                   [3]value
	Layer, Level, Sample value
}

// Origin is the place of the first texel.
func (m *Image) Origin() Place {
	zero := m.constant(0)
	return Place{[3]value{zero, zero, zero}, zero, zero, zero}
}

func (m *Image) constant(n uint32) value {
	return m.Descriptor.With(m.Descriptor.B.Const(ir.I32, uint64(n)))
}

func member(descriptor value, offset uintptr) value {
	return descriptor.With(descriptor.B.Offset(descriptor.V, int64(offset)))
}

func (m *Image) word(offset uintptr) value {
	return member(m.Descriptor, offset).LoadInvariant(ir.I32)
}

// Levels is the number of mip levels.
func (m *Image) Levels() value {
	if m.HasOneLevel {
		return m.constant(1)
	}
	return m.word(unsafe.Offsetof(abi.Image{}.Levels))
}

// Samples is the number of samples in a texel.
func (m *Image) Samples() value { return m.word(unsafe.Offsetof(abi.Image{}.Samples)) }

// Order is the OpenCL channel order.
func (m *Image) Order() value { return m.layoutWord(unsafe.Offsetof(abi.TexelLayout{}.Order)) }

// DataType is the OpenCL channel data type.
func (m *Image) DataType() value { return m.layoutWord(unsafe.Offsetof(abi.TexelLayout{}.DataType)) }

func (m *Image) layoutWord(offset uintptr) value {
	return m.word(unsafe.Offsetof(abi.Image{}.Layout) + offset)
}

func (m *Image) layers() value { return m.word(unsafe.Offsetof(abi.Image{}.Layers)) }

// Elements is the length of an arrayed image: its layers, or its cubes.
func (m *Image) Elements() value {
	if m.Cube {
		return m.layers().Div(m.constant(6))
	}
	return m.layers()
}

// Size is the number of texels along an axis of a level.
func (m *Image) Size(axis int, level value) value {
	size := m.word(unsafe.Offsetof(abi.Image{}.Size) + 4*uintptr(axis))
	if level.V.Is(0) {
		return size
	}
	return size.ShrBy(level.Mask(31)).Max(size.Num(1))
}

// location is where a texel would be, in bytes from base.
type location struct {
	base, start, index, inside value
	// isClamped says that it is inside, whatever the coordinates were.
	isClamped bool
}

func (l location) offset(texelBytes value) value { return l.start.Add(l.index.Mul(texelBytes)) }

func (m *Image) locate(p Place) location {
	inside, index := p.Level.ULt(m.constant(1)), m.constant(0)
	if !p.Level.V.Is(0) {
		inside = p.Level.ULt(m.Levels())
	}
	ofLevel := func(table uintptr) value {
		return member(m.Descriptor, table).Index(ir.I32, p.Level.Mask(abi.MaxLevels-1)).LoadInvariant(ir.I32)
	}
	start := ofLevel(unsafe.Offsetof(abi.Image{}.LevelOffset))
	const withinRow, row, slice = 0, unsafe.Offsetof(abi.ImageView{}.RowPitch), unsafe.Offsetof(abi.ImageView{}.SlicePitch)
	descend := func(i, size value, pitch uintptr) {
		inside = inside.And(i.ULt(size))
		if m.IsView && pitch != withinRow {
			start = start.Add(i.Mul(ofLevel(pitch)))
		} else {
			index = index.Mul(size).Add(i)
		}
	}
	if m.Arrayed || m.Cube {
		descend(p.Layer, m.layers(), slice)
	}
	for axis := m.Axes - 1; axis >= 0; axis-- {
		descend(p.At[axis], m.Size(axis, p.Level), [...]uintptr{withinRow, row, slice}[axis])
	}
	if m.Multisampled {
		descend(p.Sample, m.Samples(), withinRow)
	}
	return location{
		base:  member(m.Descriptor, unsafe.Offsetof(abi.Image{}.Data)).LoadInvariant(ir.Ptr),
		start: start, index: index, inside: inside,
	}
}

// Pointer is the address of a texel for an atomic operation. Outside the image,
// or if its texels are not of the declared size, it is that of a scratch zero.
func (m *Image) Pointer(p Place) value {
	b, at, bytes := m.Descriptor.B, m.locate(p), m.layoutWord(unsafe.Offsetof(abi.TexelLayout{}.Bytes))
	fits := bytes.Mask(3).Is(0)
	if m.Likely != nil {
		fits = bytes.Is(float64(m.Likely.Bytes))
	}
	scratch := expr.Of(b, b.Alloca(ir.I64))
	scratch.Store(expr.Of(b, b.Zero(ir.I64)))
	return at.inside.And(fits).Pick(at.base.Index(ir.I8, at.offset(bytes)), scratch)
}

// layout is an abi.TexelLayout as values. The same code serves a format that is
// known, whose values are constants and fold away, and one that is loaded.
type layout struct {
	bytes, numeric value
	offset, bits   [4]value
}

func (l *layout) is(n abi.Numeric) value { return l.numeric.Is(float64(n)) }

func (m *Image) knownLayout(f *abi.Format) *layout {
	l := &layout{bytes: m.constant(f.Bytes), numeric: m.constant(uint32(f.Numeric))}
	for i, c := range f.Channels {
		l.offset[i], l.bits[i] = m.constant(c.Offset), m.constant(c.Bits)
	}
	return l
}

func (m *Image) loadedLayout() *layout {
	var of abi.TexelLayout
	l := &layout{bytes: m.layoutWord(unsafe.Offsetof(of.Bytes)), numeric: m.layoutWord(unsafe.Offsetof(of.Numeric))}
	for i := range of.Channels {
		channel := unsafe.Offsetof(of.Channels) + uintptr(i)*unsafe.Sizeof(abi.Channel{})
		l.offset[i] = m.layoutWord(channel + unsafe.Offsetof(abi.Channel{}.Offset))
		l.bits[i] = m.layoutWord(channel + unsafe.Offsetof(abi.Channel{}.Bits))
	}
	return l
}

// withLayout builds an access for the likely format and for any other, so
// that an image of another format than the declared one is still read right.
func (m *Image) withLayout(access func(l *layout) []value) []value {
	general := func() []value { return access(m.loadedLayout()) }
	switch {
	case m.Format != nil:
		return access(m.knownLayout(m.Format))
	case m.Likely == nil || m.IsUnlikely:
		return general()
	}
	return HasFormat(m.Descriptor, m.Likely).If(func() []value { return access(m.knownLayout(m.Likely)) }, general)
}

// HasFormat tells whether a descriptor is of a format that a module can declare.
func HasFormat(descriptor expr.X, f *abi.Format) expr.X {
	const declared = unsafe.Offsetof(abi.Image{}.Layout) + unsafe.Offsetof(abi.TexelLayout{}.Declared)
	return member(descriptor, declared).LoadInvariant(ir.I32).Is(float64(f.Declared))
}

// access makes the load or store x happen only where guard, which is built before it, holds.
func (m *Image) access(guard, x value) value {
	if m.Volatile {
		x.V.Flags |= ir.Volatile
	}
	x.V.Args = append(x.V.Args, guard.V)
	return x
}

// numericCase is an arm of byNumeric.
type numericCase struct {
	holds value
	build func() []value
}

// byNumeric branches to the first case that holds, and otherwise gives fallback.
func byNumeric(fallback []value, cases ...numericCase) []value {
	if len(cases) == 0 {
		return fallback
	}
	return cases[0].holds.If(cases[0].build, func() []value { return byNumeric(fallback, cases[1:]...) })
}

// eachChannel gathers f of each channel.
func eachChannel(f func(i int) value) []value { return []value{f(0), f(1), f(2), f(3)} }

// spare is how far a channel is from filling a word. It is 0 for one that is absent.
func (l *layout) spare(i int) value { return l.bits[i].Neg().Mask(31) }

// greatest is the largest unsigned number that a channel holds.
func (l *layout) greatest(i int) value { return l.bits[i].Num(-1).ShrBy(l.spare(i)) }

// unit is the number that stands for 1 in a normalised channel.
func (l *layout) unit(i int) value {
	return l.greatest(i).ShrBy(l.is(abi.Snorm).Resize(ir.I32, false)).Mask(1<<24 - 1).ToFloat(ir.F32)
}

// scaled divides by a channel's unit. For bytes, two products give the same, and sooner: the first is exact.
func (l *layout) scaled(i int, x value) value {
	const high = 257.0 / 65536
	return l.unit(i).Is(255).If(func() []value { return []value{x.TimesAdd(high, x.Times(1.0/255-high))} },
		func() []value { return []value{x.Div(l.unit(i))} })[0]
}

// halfShift is how far a small float is from the bits of a half.
func (l *layout) halfShift(i int) value { return l.bits[i].From(15).Max(l.bits[i].Num(0)) }

func (l *layout) isNormalized() value { return l.is(abi.Unorm).Or(l.is(abi.Snorm)).Or(l.is(abi.SRGB)) }
