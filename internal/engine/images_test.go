package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem/fenced"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

// taps samples along rows, at the image's very end, and all over, at levels that differ between lanes.
const taps = `#version 460
layout(local_size_x = 64) in;
layout(binding = 0) uniform sampler2D image;
layout(binding = 1) buffer Result { vec4 result[]; };
void main() {
	uint i = gl_GlobalInvocationID.x;
	vec2 along = vec2(i % 64, i / 64) / vec2(64, 3), wild = vec2(i * i % 97, i * 31 % 53) / 23 - 1.5;
	result[4 * i] = textureLod(image, along, 0);
	result[4 * i + 1] = textureLod(image, wild, float(i % 5) * 0.6);
	if (i % 3 != 0) result[4 * i + 2] = textureLod(image, along.yx, wild.x);
	result[4 * i + 3] = texelFetch(image, ivec2(i % 64, i / 64) - 1, 0);
}`

// Under a check, each access is expanded where it stands, from the code that package builtin's tests hold to the specification.
func TestSharedAndFoldedSamplingGiveTheSameBits(t *testing.T) {
	module := must(toolchain.GLSL(t.Context(), toolchain.Source{Text: []byte(taps)}, "comp", "vulkan1.3"))(t).SPIRV
	var remarks strings.Builder
	newKernel := func(o options.Options) *Kernel {
		p := NewProgram(module, Config{Options: o})
		t.Cleanup(func() { p.Close() })
		return must(p.Kernel(t.Context(), Entry{}))(t)
	}
	plain := newKernel(options.Options{Lanes: 1, Bounds: options.Checked})
	general := newKernel(options.Options{Lanes: 8, Tune: "avx2", PassRemarks: func(r options.Remark) { fmt.Fprintln(&remarks, r.Message) }})
	random := rand.New(rand.NewPCG(1, 2))
	for n, name := range []string{"R8G8B8A8_UNORM", "B8G8R8A8_SRGB", "R16G16B16A16_SFLOAT", "R8_UNORM", "R16G16_UNORM"} {
		format, shape := must(abi.FormatNamed(name))(t), abi.Shape{Width: 40, Height: 6, Levels: uint32(1 + n%2*2)}
		memory := must(fenced.Copy(make([]byte, must(shape.Bytes(format))(t)), fenced.End, 4))(t)
		defer memory.Free()
		texels := memory.Data
		for i := range texels {
			texels[i] = byte(random.IntN(256)) &^ byte(i%2*4) // no half is a NaN
		}
		images, mode := []abi.Image{must(abi.NewImage(format, shape, texels))(t)}, []abi.AddressMode{abi.ClampToEdge, abi.Repeat, abi.ClampToBorder}[n%3]
		samplers := []abi.Sampler{{
			Mag: abi.Linear, Min: abi.Filter(n / 3), Mip: abi.Linear, Address: [3]abi.AddressMode{mode, mode}, MaxLod: 9, Border: [4]float32{1, 0, 1, 1},
		}}
		call := new(Call)
		run := func(k *Kernel) []uint32 {
			result := make([]uint32, 4*4*256)
			call.Reset(k)
			copy(call.slots, []abi.Slot{{Address: slotOf(t, images).Address, Size: uint64(slotOf(t, samplers).Address)}, slotOf(t, result)})
			equal(t, "the error", call.Dispatch(t.Context(), &Launch{Dimensions: 1, Groups: [3]uint32{4, 1, 1}}), nil)
			return result
		}
		want := run(plain)
		folded := must(general.program.newKernel(t.Context(), Entry{}, call.facts(), func() {}))(t)
		if !slices.Equal(run(general), want) || !slices.Equal(run(folded), want) {
			t.Errorf("%s: the general code agrees: %t; the folded: %t", name, slices.Equal(run(general), want), slices.Equal(run(folded), want))
		}
	}
	for _, want := range []string{"3 accesses share a function", "R16G16B16A16_SFLOAT in place", "2 fields of each lane's record", "loaded at once, and permuted"} {
		if !strings.Contains(remarks.String(), want) {
			t.Errorf("no pass said %q, only:\n%s", want, &remarks)
		}
	}
}
