package gpu_test

import (
	"testing"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
)

func row(values ...float32) compute.Image {
	return compute.Image{Format: "R32_SFLOAT", Width: uint32(len(values)), Height: 1, Texels: compute.Buffer(values)}
}

func TestImages(t *testing.T) {
	module := glsl(t, source(t, "images.comp"))
	edge := [3]compute.AddressMode{compute.ClampToEdge, compute.ClampToEdge, compute.ClampToEdge}
	repeats, blends := compute.Sampler{}, compute.Sampler{Mag: compute.Linear, Min: compute.Linear, Address: edge}
	onEach(t, append(gpus, device{}), func(t *testing.T, d device) {
		var seen [4][6][4]float32
		canvas, counts := []uint32{0x04030201, 0x08070605, 0x0c0b0a09, 77}, []int32{1, 2, 3, 77}
		d.load(t, module, compute.Options{}).run(t, compute.Entry{}, []uint32{1},
			compute.At(0, 0, compute.Buffer(seen[:])), compute.At(0, 1, row(2, 4).With(blends)),
			compute.At(0, 2, compute.Array(row(10, 20).Resource(), row(30, 40, 50).Resource(), row(60, 70).Resource())),
			compute.At(0, 3, compute.Array(repeats.Resource(), blends.Resource())),
			compute.At(0, 4, compute.Image{Format: "B8G8R8A8_UNORM", Width: 3, Height: 1, Texels: compute.Buffer(canvas)}.Resource()),
			compute.At(0, 5, compute.Image{Format: "R32_SINT", Width: 3, Height: 1, Texels: compute.Buffer(counts)}.Resource()),
			compute.At(0, 6, compute.Image{Format: "R8_UNORM", Texels: compute.Buffer([]uint8{255, 0, 51})}.Resource()),
			compute.At(0, 7, compute.Array(row(1, 3).With(repeats), row(5, 7).With(blends))), compute.At(0, 8, repeats.Resource()))
		red := func(x float32) [4]float32 { return [4]float32{x, 0, 0, 1} }
		equal(t, "texels", seen, [4][6][4]float32{
			{red(2), red(10), red(1), red(1), {3, 1, 10}, {1, 1, 1, 1}},
			{red(3), red(40), red(0), red(6), {3, 1, 20}, {2, 2, 2, 2}},
			{red(4), red(70), red(0.2), red(3), {3, 1, 20}, {3, 3, 3, 3}},
			{red(4), red(20), red(0), red(7), {3, 1, 10}, {}}, // past the array's end, its first texture
		})
		equal(t, "canvas", canvas, []uint32{0x04020103, 0x08060507, 0x0c0a090b, 77})
		equal(t, "counts", counts, []int32{11, 13, 15, 77})
	})
}

func TestImagesInOpenCL(t *testing.T) {
	module := openCL(t, `
		constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
		kernel void k(read_only image2d_t in, sampler_t given, write_only image2d_t out) {
			int i = get_global_id(0);
			write_imagef(out, (int2)(i, 0), read_imagef(in, given, (float2)(0.5f, 0.5f)) + read_imagef(in, nearest, (int2)(i, 0)) * get_image_width(out));
		}`)
	onEach(t, gpus, func(t *testing.T, d device) {
		out := make([]float32, 3)
		d.load(t, module, compute.Options{}).run(t, compute.Entry{Local: [3]uint32{3}}, []uint32{1}, compute.Arg(0, row(2, 4).Resource()),
			compute.Arg(1, compute.Sampler{Mag: compute.Linear, Min: compute.Linear}.Resource()), compute.Arg(2, row(out...).Resource()))
		equal(t, "out", out, []float32{9, 15, 3})
	})
}

// The emulator has one memory, so it would not notice an atomic that may be on private memory.
func TestTexelsAreInGlobalMemory(t *testing.T) {
	module := glsl(t, source(t, "images.comp"))
	ptx, gcn := assemble(t, module, spirv2ll.Options{CPU: "sm_90"}), assemble(t, module, spirv2ll.Options{CPU: "gfx942"})
	contains(t, ptx, `atom\S*\.global`)
	lacks(t, ptx, `\.local`, `\b(ld|st|atom)(\.add)?\.[bu]\d`)
	contains(t, gcn, `global_atomic_add`)
	lacks(t, gcn, `flat_(load|store|atomic)`)
}
