package builtin

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// reference samples by the formulas of the Vulkan specification.
type reference struct {
	*testImage
	abi.Sampler
	axes, layer int
	offset      [3]int
	depth       *float64
}

func (r *reference) tap(at [3]int, level int) [4]float64 {
	mod := func(i, n int) int { return (i%n + n) % n }
	mirror := func(i int) int { return max(i, -1-i) }
	for axis, n := range r.size(level) {
		if i := at[axis] + r.offset[axis]; axis < r.axes {
			at[axis] = []int{mod(i, n), n - 1 - mirror(mod(i, 2*n)-n), min(max(i, 0), n-1), i, min(mirror(i), n-1)}[r.Address[axis]]
		}
	}
	color := [4]float64{3: 1}
	if start := r.start(at, r.layer, level, 0); start >= 0 {
		color = r.texel(start)
	} else {
		for i, c := range r.format.Channels {
			if c.Bits != 0 {
				color[i] = float64(r.Border[i])
			}
		}
	}
	if r.depth != nil {
		x, y := min(max(*r.depth, 0), 1), color[0]
		color[0] = -truth([]bool{false, x < y, x == y, x <= y, x > y, x != y, x >= y, true}[r.Compare])
	}
	return color
}

func (r *reference) scaled(point []float64, axis, level int) float64 {
	if r.Unnormalized != 0 {
		return point[axis]
	}
	return point[axis] * float64(r.size(level)[axis])
}

func (r *reference) sample(point []float64, lod float64) (sum [4]float64) {
	lod = min(max(lod+float64(r.LodBias), float64(r.MinLod)), float64(r.MaxLod))
	filter, depth := map[bool]abi.Filter{true: r.Mag, false: r.Min}[lod <= 0], min(max(lod, 0), float64(max(r.Levels, 1)-1))
	if r.Mip == abi.Nearest {
		depth = math.Ceil(depth+0.5) - 1
	}
	for level := int(depth); level <= int(math.Ceil(depth)); level++ {
		for corner := range 1 << (r.axes * int(filter)) {
			weight, at := 1-math.Abs(depth-float64(level)), [3]int{}
			for axis := range r.axes {
				u := r.scaled(point, axis, level) - 0.5*float64(filter)
				at[axis] = int(math.Floor(u)) + corner>>axis&1
				if filter == abi.Linear {
					weight *= 1 - math.Abs(u-float64(at[axis]))
				}
			}
			for i, x := range r.tap(at, level) {
				sum[i] += weight * x
			}
		}
	}
	return sum
}

func randomSampler(r *rand.Rand, filters int) abi.Sampler {
	filter := func() abi.Filter { return abi.Filter(r.IntN(filters)) }
	mode := func() abi.AddressMode { return abi.AddressMode(r.IntN(5)) }
	return abi.Sampler{
		Mag: filter(), Min: filter(), Mip: filter(), Address: [3]abi.AddressMode{mode(), mode(), mode()},
		Unnormalized: uint32(r.IntN(4) / 3), Compare: abi.CompareOp(r.IntN(8)), Border: [4]float32{1, 0, 1, 0},
		LodBias: float32(r.IntN(3)-1) / 4, MinLod: float32(r.IntN(3) - 1), MaxLod: float32(1 + r.IntN(3)),
	}
}

func near(got, want []float64) bool {
	return slices.EqualFunc(got, want, func(x, y float64) bool { return math.Abs(x-y) < 1e-5 })
}

func (b *body) sampledImage() *ir.Value {
	return b.Builtin(NewCore(spirv.OpSampledImage), b.Struct(false, ir.Ptr, ir.Ptr), b.input(ir.Ptr), b.input(ir.Ptr))
}

func TestSampling(t *testing.T) {
	for _, c := range []struct {
		format string
		image  Image
		axes   int
		shape  abi.Shape
	}{
		{"R8G8B8A8_UNORM", Image{Dim: spirv.Dim2D, Arrayed: true}, 2, abi.Shape{Width: 7, Height: 4, Layers: 3, Levels: 3}},
		{"R16G16_SNORM", Image{Dim: spirv.Dim1D}, 1, abi.Shape{Width: 9, Levels: 4}},
		{"B8G8R8_SRGB", Image{Dim: spirv.Dim3D}, 3, abi.Shape{Width: 3, Height: 4, Depth: 5, Levels: 2}},
		{"R8G8B8A8_SINT", Image{Dim: spirv.Dim2D}, 2, abi.Shape{Width: 3, Height: 4, Levels: 2}},
	} {
		m, r, sampler := newImage(t, c.format, c.shape), seeded(), new(abi.Sampler)
		scalar, handle := texelScalar(m.format), addressOf(t, sampler)
		k := compile(t, func(b *body) {
			b.output(b.Builtin(imageCall(spirv.OpImageSampleExplicitLod, c.image), vec(scalar, 4),
				b.sampledImage(), b.input(vec(f32, 3)), b.Int(i32, 0x12), b.input(f32), b.input(vec(i32, 3))))
		})
		for range 3000 {
			*sampler = randomSampler(r, 1+count(scalar == f32))
			ref := reference{testImage: m, Sampler: *sampler, axes: c.axes, offset: [3]int{r.IntN(5) - 2, r.IntN(5) - 2, r.IntN(5) - 2}}
			point, lod := list(float64(r.IntN(400)-200)/64, float64(r.IntN(400)-200)/64, float64(r.IntN(32)-8)/8), float64(r.IntN(20)-4)/4
			if c.image.Arrayed {
				ref.layer = min(max(int(math.RoundToEven(point[2])), 0), 2)
			}
			words := slices.Concat([]uint64{m.handle, handle}, encodeAll(f32, append(point, lod)...),
				[]uint64{uint64(ref.offset[0]), uint64(ref.offset[1]), uint64(ref.offset[2])})
			if got, want := decodeAll(scalar, k.run(words)), ref.sample(point, lod); !near(got, want[:]) {
				t.Fatalf("%s with %+v at %v, lod %v gives %v, not %v", c.format, *sampler, point, lod, got, want)
			}
			// Wild coordinates must stay inside the image's memory.
			for i := 2; i < len(words); i++ {
				words[i] = []uint64{r.Uint64(), encode(f32, nan), encode(f32, -inf)}[r.IntN(3)]
			}
			k.run(words)
		}
	}
}

func TestGradientsProjectionComparisonAndGathers(t *testing.T) {
	m, r, sampler := newImage(t, "D16_UNORM", abi.Shape{Width: 8, Height: 4, Levels: 3}), seeded(), new(abi.Sampler)
	handle, flat, v4 := addressOf(t, sampler), Image{Dim: spirv.Dim2D}, vec(f32, 4)
	offsets := [][3]int{{-2, 1}, {3, 0}, {0, 0}, {1, -1}}
	k := compile(t, func(b *body) {
		image, point, depth, dx, dy := b.sampledImage(), b.input(vec(f32, 2)), b.input(f32), b.input(vec(f32, 2)), b.input(vec(f32, 2))
		two := b.Float(f32, 2)
		doubled := b.Compose(vec(f32, 3), b.FMul(b.Extract(point, 0), two), b.FMul(b.Extract(point, 1), two), two)
		var constants []*ir.Value
		for _, offset := range offsets {
			constants = append(constants, b.Ints(i32, []int64{int64(offset[0]), int64(offset[1])}))
		}
		b.output(b.Builtin(imageCall(spirv.OpImageSampleExplicitLod, flat), f32, image, point, b.Int(i32, 0x84), dx, dy, b.Float(f32, 0.25)))
		b.output(b.Builtin(imageCall(spirv.OpImageGather, flat), v4, image, point, b.Int(i32, 0)))
		b.output(b.Builtin(imageCall(spirv.OpImageGather, flat), v4, image, point, b.Int(i32, 3)))
		b.output(b.Builtin(imageCall(spirv.OpImageSampleProjDrefExplicitLod, flat), f32, image, doubled, b.FMul(depth, two), b.Int(i32, 2), b.Zero(f32)))
		b.output(b.Builtin(imageCall(spirv.OpImageDrefGather, flat), v4, image, point, depth, b.Int(i32, 0x20), b.Aggregate(b.Array(vec(i32, 2), 4), constants)))
	})
	for range 2000 {
		*sampler = randomSampler(r, 2)
		ref := reference{testImage: m, Sampler: *sampler, axes: 2}
		point, depth := list(float64(r.IntN(200)-70)/64, float64(r.IntN(200)-70)/64), float64(r.IntN(7)-1)/4
		slopes := list(r.Float64()/4, r.Float64(), -r.Float64()/4, r.Float64()/2)
		lod := math.Log2(max(math.Hypot(8*slopes[0], 4*slopes[1]), math.Hypot(8*slopes[2], 4*slopes[3])))
		want := list(ref.sample(point, max(lod, 0.25-float64(ref.LodBias)))[0])
		i, j := int(math.Floor(ref.scaled(point, 0, 0)-0.5)), int(math.Floor(ref.scaled(point, 1, 0)-0.5))
		for _, at := range [][3]int{{i, j + 1}, {i + 1, j + 1}, {i + 1, j}, {i, j}} {
			want = append(want, ref.tap(at, 0)[0])
		}
		ref.depth = &depth
		want = append(want, 1, 1, 1, 1, ref.sample(point, 0)[0])
		for _, ref.offset = range offsets {
			want = append(want, ref.tap([3]int{i, j}, 0)[0])
		}
		if got := decodeAll(f32, k.run(append([]uint64{m.handle, handle}, encodeAll(f32, slices.Concat(point, list(depth), slopes)...)...))); !near(got, want) {
			t.Fatalf("%+v at %v gives %v, not %v", *sampler, point, got, want)
		}
	}
}

// Each texel holds the direction of its centre, so a sample should give its own
// direction back. Across an edge, only the neighbouring face can pull it outwards.
func TestCubesAreSeamless(t *testing.T) {
	const size = 16
	m := newImage(t, "R32G32B32A32_SFLOAT", abi.Shape{Width: size, Height: size, Layers: 12, Levels: 2})
	unit := func(d []float64) []float64 {
		length := math.Sqrt(d[0]*d[0] + d[1]*d[1] + d[2]*d[2])
		return list(d[0]/length, d[1]/length, d[2]/length)
	}
	image := Image{Dim: spirv.DimCube, Arrayed: true}
	write := compile(t, func(b *body) {
		b.Builtin(imageCall(spirv.OpImageWrite, image), ir.Void, b.input(ir.Ptr), b.input(vec(i32, 3)), b.input(vec(f32, 4)), b.Int(i32, 2), b.input(i32))
	})
	clear(m.data)
	for level := range 2 {
		for n, i := size>>level, 0; i < 6*n*n; i++ {
			x, y, face := i%n, i/n%n, i/n/n
			s, v := float64(2*x+1)/float64(n)-1, float64(2*y+1)/float64(n)-1
			d := unit([][]float64{{1, -v, -s}, {-1, -v, s}, {s, 1, v}, {s, -1, -v}, {s, -v, 1}, {-s, -v, -1}}[face])
			write.run(slices.Concat([]uint64{m.handle, uint64(x), uint64(y), uint64(6 + face)}, encodeAll(f32, append(d, float64(level))...), []uint64{uint64(level)}))
		}
	}
	k := compile(t, func(b *body) {
		b.output(b.Builtin(imageCall(spirv.OpImageSampleExplicitLod, image), vec(f32, 4),
			b.sampledImage(), b.input(vec(f32, 4)), b.Int(i32, 4), b.input(vec(f32, 3)), b.Zero(vec(f32, 3))))
	})
	sampler, r := addressOf(t, &abi.Sampler{Mag: abi.Linear, Min: abi.Linear, Mip: abi.Linear, MaxLod: 9}), seeded()
	sample := func(point ...float64) []float64 {
		return decodeAll(f32, k.run(append([]uint64{m.handle, sampler}, encodeAll(f32, point...)...)))
	}
	for range 2000 {
		d := list(float64(2*r.IntN(2)-1), float64(2*r.IntN(2)-1)*(1+(r.Float64()-0.5)/20), 0.6*r.Float64()-0.3)
		r.Shuffle(3, func(i, j int) { d[i], d[j] = d[j], d[i] })
		if got, want := sample(d[0], d[1], d[2], 1, 0, 0, 0)[:3], unit(d); !slices.EqualFunc(got, want, func(x, y float64) bool { return math.Abs(x-y) < 0.006 }) {
			t.Fatalf("the direction %v gives %v", want, got)
		}
	}
	// This step moves s by a tenth of the face, which is 1.6 texels.
	if got := sample(1, 0, 2, 1, 0, 0, 0.8)[3]; math.Abs(got-math.Log2(1.6)) > 1e-5 {
		t.Errorf("the level of detail is %v, not %v", got, math.Log2(1.6))
	}
}

func TestConstantSamplerWithIntegerCoordinates(t *testing.T) {
	m := newImage(t, "R16_UNORM", abi.Shape{Width: 3, Height: 2})
	for mode, want := range map[spirv.SamplerAddressingMode][4]float64{
		spirv.SamplerAddressingModeClampToEdge: m.texel(10), spirv.SamplerAddressingModeClamp: {3: 1},
	} {
		k := compile(t, func(b *body) {
			pair := b.Struct(false, ir.Ptr, ir.Ptr)
			sampler := b.Builtin(NewCore(spirv.OpConstantSampler), ir.Ptr, b.Int(i32, int64(mode)), b.Int(i32, 0), b.Int(i32, 0))
			image := b.Builtin(NewCore(spirv.OpImage), ir.Ptr, b.Compose(pair, b.input(ir.Ptr), b.Zero(ir.Ptr)))
			b.output(b.Builtin(imageCall(spirv.OpImageSampleExplicitLod, Image{Dim: spirv.Dim2D}), vec(f32, 4),
				b.Builtin(NewCore(spirv.OpSampledImage), pair, image, sampler), b.input(vec(i32, 2)), b.Int(i32, 2), b.Zero(f32)))
		})
		if got := decodeAll(f32, k.call(m.handle, 7, 1)); !near(got, want[:]) {
			t.Errorf("%v gives %v, not %v", mode, got, want)
		}
	}
}
