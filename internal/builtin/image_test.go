package builtin

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// testImage lies in the middle of its memory, so that stray writes show.
type testImage struct {
	abi.Shape
	format       *abi.Format
	memory, data []byte
	handle       uint64
}

func newImage(t *testing.T, name string, shape abi.Shape) *testImage {
	t.Helper()
	format, err := abi.FormatNamed(name)
	if err != nil {
		t.Fatal(err)
	}
	size, err := shape.Bytes(format)
	if err != nil {
		t.Fatal(err)
	}
	m := &testImage{Shape: shape, format: format, memory: make([]byte, size+64)}
	addressOf(t, &m.memory[0])
	m.data = m.memory[16+format.Align():][:size]
	descriptor, err := abi.NewImage(format, shape, m.data)
	if err != nil {
		t.Fatal(err)
	}
	r := seeded()
	for i := range m.data {
		m.data[i] = byte(r.Uint32())
	}
	m.handle = addressOf(t, &descriptor)
	return m
}

func imageCall(op spirv.Op, image Image) *Call {
	call := NewCore(op)
	call.Image = &image
	return call
}

// texel decodes the texel that starts at a byte, bit by bit.
func (m *testImage) texel(start int) [4]float64 {
	field := func(offset, width uint32) (n uint64) {
		for i := range width {
			n |= uint64(m.data[start+int(offset+i)/8]>>((offset+i)%8)&1) << i
		}
		return n
	}
	color := [4]float64{3: 1}
	for i, c := range m.format.Channels {
		if c.Bits == 0 {
			continue
		}
		n, most := field(c.Offset, c.Bits), math.Ldexp(1, int(c.Bits))-1
		switch x, signed := float64(n), float64(signExtend(n, int(c.Bits))); m.format.Numeric {
		case abi.Uint:
			color[i] = x
		case abi.Sint:
			color[i] = signed
		case abi.Snorm:
			color[i] = max(-1, signed/((most-1)/2))
		case abi.Float:
			color[i] = decode(f32, n)
		case abi.SmallFloat:
			color[i] = decode(f16, n<<map[uint32]int{10: 5, 11: 4}[c.Bits])
		case abi.SharedExponent:
			color[i] = math.Ldexp(x, int(field(27, 5))-24)
		default:
			color[i] = x / most
			if m.format.Numeric == abi.SRGB && i < 3 {
				color[i] = map[bool]float64{true: x / most / 12.92, false: math.Pow((x/most+0.055)/1.055, 2.4)}[x/most <= 0.04045]
			}
		}
	}
	return color
}

func texelScalar(f *abi.Format) *ir.Type {
	if f.Numeric == abi.Uint || f.Numeric == abi.Sint {
		return ir.Int(max(32, int(f.Channels[0].Bits)))
	}
	return f32
}

// bufferKernels read and write a texel of a buffer.
type bufferKernels struct{ read, write kernel }

func compileBuffer(t *testing.T, scalar *ir.Type, declared spirv.ImageFormat) bufferKernels {
	image := Image{Dim: spirv.DimBuffer, Format: declared}
	return bufferKernels{
		compile(t, func(b *body) { b.use(imageCall(spirv.OpImageRead, image), vec(scalar, 4), ir.Ptr, i32) }),
		compile(t, func(b *body) {
			b.use(imageCall(spirv.OpImageWrite, image), ir.Void, ir.Ptr, i32, vec(scalar, 4))
		}),
	}
}

// checkFormat reads random texels, and writes each to a cleared buffer.
func (k bufferKernels) checkFormat(t *testing.T, format *abi.Format) {
	const width = 64
	scalar, size := texelScalar(format), int(format.Bytes)
	from, to := newImage(t, format.Name, abi.Shape{Width: width}), newImage(t, format.Name, abi.Shape{Width: width})
	for i := -1; i <= width; i++ {
		clear(to.data)
		want, inside := to.texel(0), i >= 0 && i < width
		if inside {
			want = from.texel(i * size)
		}
		words := k.read.call(from.handle, uint64(i))
		got := decodeAll(scalar, words)
		for c := range got {
			if format.Numeric == abi.Uint {
				got[c] = float64(words[c])
			}
			if got[c] != want[c] && !identical(got[c], rounded(f32, want[c])) {
				t.Fatalf("%s: texel %d reads as %v, not %v", format.Name, i, got, want)
			}
		}
		if !inside {
			words = encodeAll(scalar, 1, 1, 1, 1)
		}
		k.write.run(append([]uint64{to.handle, uint64(i)}, words...))
		if inside {
			if written := to.texel(i * size); !slices.EqualFunc(written[:], want[:], identical) {
				t.Fatalf("%s: %v is written as %v", format.Name, want, written)
			}
			clear(to.data[i*size:][:size])
		}
		if len(bytes.Trim(to.memory, "\x00")) > 0 {
			t.Fatalf("%s: writing texel %d changes other bytes", format.Name, i)
		}
	}
}

func TestEveryFormat(t *testing.T) {
	general := map[*ir.Type]bufferKernels{}
	for scalar, declared := range map[*ir.Type]spirv.ImageFormat{f32: 0, i32: spirv.ImageFormatR32ui, i64: 0} {
		general[scalar] = compileBuffer(t, scalar, declared)
	}
	for _, format := range abi.Formats() {
		general[texelScalar(format)].checkFormat(t, format)
		if format.Declared != 0 {
			t.Run(format.Name, func(t *testing.T) {
				t.Parallel()
				compileBuffer(t, texelScalar(format), spirv.ImageFormat(format.Declared)).checkFormat(t, format)
			})
		}
	}
}

func TestWritesRoundAndSaturate(t *testing.T) {
	kernels := map[*ir.Type]bufferKernels{f32: compileBuffer(t, f32, 0), i32: compileBuffer(t, i32, 0)}
	for name, c := range map[string][2][4]float64{
		"R8G8B8A8_UNORM":          {{-1, 2, nan, 0.5}, {0, 1, 0, 128.0 / 255}},
		"R16G16B16A16_SNORM":      {{-2, 2, nan, -inf}, {-1, 1, 0, -1}},
		"R8G8B8A8_SRGB":           {{-1, inf, nan, 0.2}, {0, 1, 0, 0.2}},
		"R8G8B8A8_SINT":           {{-200, 200, -5, 5}, {-128, 127, -5, 5}},
		"A2B10G10R10_UINT_PACK32": {{2000, -1, 5, 4}, {1023, 1023, 5, 3}},
		"R16G16_SFLOAT":           {{1e6, 2051, 3, 4}, {inf, 2052, 0, 1}},
		"B10G11R11_UFLOAT_PACK32": {{-3, 1e6, inf, 0}, {0, 65024, inf, 1}},
		"E5B9G9R9_UFLOAT_PACK32":  {{511.6, 3, -1, 0}, {512, 4, 0, 1}},
	} {
		m := newImage(t, name, abi.Shape{})
		scalar := texelScalar(m.format)
		kernels[scalar].write.run(append([]uint64{m.handle, 0}, encodeAll(scalar, c[0][:]...)...))
		if got := m.texel(0); got != c[1] {
			t.Errorf("%s: %v is written as %v, not %v", name, c[0], got, c[1])
		}
	}
}

func (m *testImage) size(level int) [3]int {
	return [3]int{max(1, int(m.Width)>>level), max(1, int(m.Height)>>level), max(1, int(m.Depth)>>level)}
}

// start is the byte at which a texel starts, or -1 outside the image.
func (m *testImage) start(at [3]int, layer, level, sample int) int {
	if level < 0 || level >= max(1, int(m.Levels)) {
		return -1
	}
	size, index := m.size(level), 0
	for _, step := range [][2]int{{layer, max(1, int(m.Layers))}, {at[2], size[2]}, {at[1], size[1]}, {at[0], size[0]}, {sample, max(1, int(m.Samples))}} {
		if step[0] < 0 || step[0] >= step[1] {
			return -1
		}
		index = index*step[1] + step[0]
	}
	offsets, _ := m.LevelOffsets(m.format)
	return int(offsets[level]) + index*int(m.format.Bytes)
}

func TestTexelsAreFound(t *testing.T) {
	for _, c := range []struct {
		image Image
		axes  int
		shape abi.Shape
		sizes []float64 // of level 1
	}{
		{Image{Dim: spirv.Dim1D, Arrayed: true}, 1, abi.Shape{Width: 5, Layers: 3, Levels: 3}, list(2, 3)},
		{Image{Dim: spirv.Dim3D}, 3, abi.Shape{Width: 5, Height: 4, Depth: 3, Levels: 2}, list(2, 2, 1)},
		{Image{Dim: spirv.DimCube, Arrayed: true}, 2, abi.Shape{Width: 4, Height: 4, Layers: 12, Levels: 2}, list(2, 2, 2)},
		{Image{Dim: spirv.Dim2D, Arrayed: true, Multisampled: true}, 2, abi.Shape{Width: 3, Height: 4, Layers: 2, Samples: 4}, list(1, 2, 2)},
	} {
		m, r := newImage(t, "R32_SINT", c.shape), seeded()
		k := compile(t, func(b *body) {
			handle, at, level, sample := b.input(ir.Ptr), b.input(vec(i32, 3)), b.input(i32), b.input(i32)
			b.output(b.Builtin(imageCall(spirv.OpImageFetch, c.image), i32, handle, at, b.Int(i32, 0x42), level, sample))
			variable := b.Alloca(ir.Ptr)
			b.Store(variable, handle, 0)
			b.output(b.Load(i32, b.Builtin(imageCall(spirv.OpImageTexelPointer, c.image), ir.Ptr, variable, at, sample), 0))
			b.output(b.Builtin(imageCall(spirv.OpImageQuerySizeLod, c.image), vec(i32, len(c.sizes)), handle, b.Int(i32, 1)))
			b.output(b.Builtin(imageCall(spirv.OpImageQueryLevels, c.image), i32, handle))
			b.output(b.Builtin(imageCall(spirv.OpImageQuerySamples, c.image), i32, handle))
			b.output(b.Builtin(imageCall(spirv.OpImageQueryFormat, c.image), i32, handle))
			b.output(b.Builtin(imageCall(spirv.OpImageQueryOrder, c.image), i32, handle))
		})
		for range 2000 {
			given, level, sample := []int{r.IntN(7) - 1, r.IntN(6) - 1, r.IntN(5) - 1}, r.IntN(5)-1, 0
			if c.image.Multisampled {
				sample = r.IntN(6) - 1
			}
			var at [3]int
			copy(at[:], given[:c.axes])
			layer := append(given, 0)[c.axes]
			want := list(0, 0)
			for i, level := range []int{level, 0} {
				if start := m.start(at, layer, level, sample); start >= 0 {
					want[i] = m.texel(start)[0]
				}
			}
			want = append(append(want, c.sizes...), float64(max(1, m.Levels)), float64(max(1, m.Samples)),
				float64(spirv.ImageChannelDataTypeSignedInt32), float64(spirv.ImageChannelOrderR))
			got := decodeAll(i32, k.call(m.handle, uint64(given[0]), uint64(given[1]), uint64(given[2]), uint64(level), uint64(sample)))
			if !slices.Equal(got, want) {
				t.Fatalf("%+v at %v, level %d, sample %d gives %v, not %v", c.image, given, level, sample, got, want)
			}
		}
	}
}
