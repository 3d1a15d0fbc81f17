package cpu_test

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem/fenced"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

var (
	hostileFrom  = flag.Uint64("hostile-from", 0, "the first seed of TestHostileIndices")
	hostileCount = flag.Uint64("hostile-count", 60, "how many shaders TestHostileIndices tries")
)

// hostile is one specialisation of testdata/hostile.comp.
type hostile struct {
	local, form, stride, mask, fields, gap, loop, view, action uint32
	bytes, lanes, vectorBits                                   int
}

type hostileRun struct {
	base, step, limit, turns uint32
	picks                    []uint32
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// An access that strays ends the test with a fault; -v shows which shader it was.
func TestHostileIndices(t *testing.T) {
	modules := map[int][]byte{}
	for _, size := range []int{1, 2, 4, 8} {
		defined := fmt.Appendf(nil, "\n#define T uint%d_t\n#define BYTES %d\n", 8*size, size)
		modules[size] = source{language: "glsl", text: bytes.Replace(irtest.Read(t, "testdata/hostile.comp"), []byte("\n"), defined, 1)}.compile(t)
	}
	for seed := *hostileFrom; seed < *hostileFrom+*hostileCount; seed++ {
		r := rand.New(rand.NewPCG(seed, 0))
		h := hostile{
			local: oneOf[uint32](r, 64, 64, 32, 20, 3), form: r.Uint32N(13), stride: oneOf[uint32](r, 1, 1, 2, 3, 4, 5, 16, 1<<30),
			mask: r.Uint32N(7), fields: 1 + r.Uint32N(4), gap: oneOf[uint32](r, 1, 1, 1, 2, 3, ^uint32(0)), loop: oneOf[uint32](r, 0, 0, 0, 1, 2, 3),
			view: r.Uint32N(3), action: r.Uint32N(2), bytes: oneOf(r, 1, 2, 4, 4, 8),
			lanes: oneOf(r, 0, 0, 0, 1, 4, 8, 16, 32, 64), vectorBits: oneOf(r, 128, 256, 256, 512, 512),
		}
		if h.bytes == 4 && r.IntN(4) == 0 {
			h.action = 2
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			kernel := h.compile(t, modules[h.bytes])
			for range 40 {
				h.try(t, kernel, r)
			}
		})
	}
}

func (h hostile) compile(t *testing.T, module []byte) *compute.Kernel {
	options := compute.Options{Tune: tunings[h.vectorBits], Lanes: h.lanes, NoCache: true}
	for id, value := range []uint32{h.local, h.form, h.stride, h.mask, h.fields, h.gap, h.loop, h.view, h.action} {
		options.Specs = append(options.Specs, spirv.SpecValue{Key: strconv.Itoa(id), Value: fmt.Sprint(value)})
	}
	compiled := compute.NewProgram(module, options)
	t.Cleanup(func() { compiled.Close() })
	kernel, err := compiled.Compile(t.Context(), compute.Entry{})
	if err != nil {
		t.Fatalf("%+v: %v", h, err)
	}
	return kernel
}

func fence(t *testing.T, data []byte, side fenced.Side, align int) *fenced.Buffer {
	b, err := fenced.Copy(data, side, align)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Free)
	return b
}

func (h hostile) try(t *testing.T, kernel *compute.Kernel, r *rand.Rand) {
	const groups = 2
	length := oneOf(r, 0, 1, 3, r.Uint32N(70), r.Uint32N(700), 64*r.Uint32N(11), 4096)
	if h.view == 2 {
		length = max(length, 3)
	}
	edge := func() uint32 { // near an end of the buffer, or where an index or an offset wraps
		return oneOf(r, 0, 0, length, length/5, length-64, length/2, 1<<31, 1<<30, 1<<29, 1<<32/5, r.Uint32()) + oneOf(r, 0, r.Uint32N(9)-4, r.Uint32N(140)-70)
	}
	run := hostileRun{base: edge(), step: oneOf(r, 1, 1, 2, 8, 0, ^uint32(0), edge()), limit: edge(), turns: oneOf(r, 0, 1, r.Uint32N(40))}
	strays := oneOf(r, 2, 20, 1000)
	for range groups * h.local {
		run.picks = append(run.picks, r.Uint32N(length/oneOf[uint32](r, 1, 5)+1))
		if r.IntN(strays) == 0 {
			run.picks[len(run.picks)-1] = edge()
		}
	}
	want := make([]byte, int(length)*h.bytes+oneOf(r, 0, 0, r.IntN(h.bytes)))
	for i := range want {
		want[i] = byte(r.Uint32())
	}
	data, sums := fence(t, want, oneOf(r, fenced.End, fenced.End, fenced.Start), h.bytes), make([]uint32, len(run.picks))
	call, err := kernel.Bind(compute.At(0, 0, compute.Buffer(data.Data)), compute.At(0, 1, compute.Buffer(run.picks)),
		compute.At(0, 2, compute.Buffer(sums)), compute.Push(compute.Value([4]uint32{run.base, run.step, run.limit, run.turns})))
	if err == nil {
		err = call.Dispatch(t.Context(), compute.Launch{Groups: []uint32{groups}, Threads: 1})
	}
	if err != nil {
		t.Fatal(err)
	}
	for i, got := range sums {
		if sum := h.invocation(run, uint32(i), want); got != sum {
			t.Fatalf("%+v, %d bytes, %+v: invocation %d read %#x, want %#x", h, len(want), run, i, got, sum)
		}
	}
	if !data.IsIntact() || !slices.Equal(data.Data, want) {
		t.Fatalf("%+v, %d bytes, %+v: wrong stores; those beside the buffer are absent: %v", h, len(want), run, data.IsIntact())
	}
}

func (h hostile) invocation(r hostileRun, i uint32, data []byte) (sum uint32) {
	index := [...]uint32{
		i*h.stride + r.base, i*r.step + r.base, r.picks[i], i/4*h.stride + r.base, r.base - i*h.stride, r.base, i&7 + i>>3*r.step + r.base,
		(i + r.base) * h.stride, i ^ 1 + r.base, min(i+r.base, r.limit), r.picks[i] * h.stride, i*h.stride - 3, (i + r.base) & r.step,
	}[h.form]
	if isOn := [...]bool{true, i < r.limit, i%3 != 0, r.picks[i]&2 != 0, index < r.limit, true, true}[h.mask]; !isOn {
		return 0
	}
	first, step, end := uint32(0), uint32(1), r.turns
	switch h.loop {
	case 0:
		end = 1
	case 3:
		first, step = i&3, 2
	}
	for k := first; k < end; k += step {
		at := index + [...]uint32{0, k, k * r.step, -k}[h.loop]
		for field := range h.fields {
			near := uint64(at + field*h.gap)
			element := [...]uint64{near, uint64(at)*5 + uint64(field*h.gap%5), near + 3}[h.view]
			var cell [8]byte
			place := cell[:0]
			if (element+1)*uint64(h.bytes) <= uint64(len(data)) {
				place = data[int(element)*h.bytes:][:h.bytes]
			}
			copy(cell[:], place)
			switch old := binary.LittleEndian.Uint32(cell[:]); h.action {
			case 0:
				sum = sum*31 + old
			case 1:
				copy(place, binary.LittleEndian.AppendUint64(nil, element))
			default:
				copy(place, binary.LittleEndian.AppendUint32(nil, old+1))
			}
		}
	}
	return sum
}

const hostileHandles = `#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Places { ivec4 places[]; };
layout(binding = 1) buffer Results { vec4 results[]; };
layout(binding = 2, rgba8) uniform image2DArray layers;
layout(binding = 3) uniform sampler3D volume;
layout(binding = 4) uniform samplerCubeArray cubes;
layout(binding = 5, r32ui) uniform uimageBuffer counts;
layout(binding = 6) buffer Many { float values[]; } many[];
layout(binding = 7) uniform sampler2D pictures[2];
layout(binding = 8) uniform Table { mat3 table[2]; };
void main() {
  ivec4 at = places[gl_LocalInvocationIndex];
  vec4 real = intBitsToFloat(at), sum = imageLoad(layers, at.xyz);
  imageStore(layers, at.yzw, sum);
  sum += texelFetch(volume, at.xyz, at.w) + textureLod(volume, real.xyz, real.w) + textureLod(cubes, real, real.x);
  sum += textureGatherOffset(pictures[nonuniformEXT(at.z)], real.xy, at.zw) + vec4(textureSize(volume, at.x), 0);
  sum.x += imageAtomicAdd(counts, at.x, 1u) + many[nonuniformEXT(at.x)].values[at.y] + many[places[0].x].values[at.w] + table[at.x][at.y][at.z];
  many[nonuniformEXT(at.w)].values[at.z] = sum.y;
  results[gl_LocalInvocationIndex] = sum;
}`

func TestHostileCoordinatesAndDescriptors(t *testing.T) {
	module, r := source{language: "glsl", text: []byte(hostileHandles)}.compile(t), rand.New(rand.NewPCG(1, 2))
	for _, c := range []configuration{{vectorBits: 256, lanes: 1}, {vectorBits: 256, lanes: 8}} {
		kernel := (&program{local: 32}).compile(t, module, c)
		try := func(t *testing.T, run int) {
			var held []*fenced.Buffer
			memory := func(size int) compute.Resource {
				held = append(held, fence(t, make([]byte, size), fenced.Side(run%2), 1))
				return compute.Buffer(held[len(held)-1].Data)
			}
			mode := compute.AddressMode(run / 2 % 5)
			sampler := compute.Sampler{Mag: compute.Filter(r.IntN(2)), Min: compute.Linear, Mip: compute.Linear, MaxLod: 1000, Address: [3]compute.AddressMode{mode, mode, mode}}
			picture := compute.Image{Format: "R8_UNORM", Width: 3, Height: 1, Texels: memory(3)}.With(sampler)
			places := make([]uint32, 4*32)
			for i := range places {
				real := oneOf(r, math.NaN(), math.Inf(1), math.Inf(-1), 1e30, -1e30, 1<<31, -1<<31, 1, -1, -1e-9, 4*r.Float64()-2)
				places[i] = oneOf(r, r.Uint32N(2), r.Uint32N(8)-2, r.Uint32(), 1<<r.IntN(32), 1<<31-1, math.Float32bits(float32(real)), math.Float32bits(float32(real)))
			}
			var bindings []compute.Binding
			for i, resource := range []compute.Resource{
				compute.Buffer(places), memory(16 * 32),
				compute.Image{Format: "R8G8B8A8_UNORM", Width: 3, Height: 2, Layers: 2, Texels: memory(48)}.Resource(),
				compute.Image{Format: "R16_SFLOAT", Width: 3, Height: 2, Depth: 2, Levels: 2, Texels: memory(26)}.With(sampler),
				compute.Image{Format: "R8_UNORM", Width: 2, Height: 2, Layers: 6, Levels: 2, Texels: memory(30)}.With(sampler),
				compute.Image{Format: "R32_UINT", Texels: memory(12)}.Resource(),
				compute.Array(memory(0), memory(8)), compute.Array(picture, picture), memory(96),
			} {
				bindings = append(bindings, compute.At(0, uint32(i), resource))
			}
			call, err := kernel.Bind(bindings...)
			if err == nil {
				err = call.Dispatch(t.Context(), compute.Launch{Groups: []uint32{1}})
			}
			if err != nil {
				t.Fatal(err)
			}
			if stray := slices.IndexFunc(held, func(b *fenced.Buffer) bool { return !b.IsIntact() }); stray >= 0 {
				t.Fatalf("%+v, run %d: a store went beside object %d", c, run, stray)
			}
		}
		for run := range 100 {
			t.Run("", func(t *testing.T) { try(t, run) })
		}
	}
}

// strayShader stores 1 through %stray, and leaves in dst[0] what it then reads there.
const strayShader = `OpCapability Shader OpCapability VariablePointers OpMemoryModel Logical GLSL450
	OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 1 1 1
	OpDecorate %block Block OpMemberDecorate %block 0 Offset 0 OpDecorate %dst DescriptorSet 0 OpDecorate %dst Binding 1
	%void = OpTypeVoid %action = OpTypeFunction %void %uint = OpTypeInt 32 0 %zero = OpConstant %uint 0 %one = OpConstant %uint 1
	%block = OpTypeStruct %uint %whole = OpTypePointer StorageBuffer %block %part = OpTypePointer StorageBuffer %uint
	%dst = OpVariable %whole StorageBuffer GLOBALS
	%main = OpFunction %void None %action %entry = OpLabel CODE
	OpStore %stray %one %read = OpLoad %uint %stray %out = OpAccessChain %part %dst %zero OpStore %out %read OpReturn OpFunctionEnd`

func TestPointersToNothing(t *testing.T) {
	text := func(globals, code string) string {
		return strings.NewReplacer("GLOBALS", globals, "CODE", code).Replace(strayShader)
	}
	const load = "%stray = OpLoad %part %cell"
	var programs []program
	for name, module := range map[string]string{
		"null":          text("%null = OpConstantNull %whole", "%stray = OpAccessChain %part %null %zero"),
		"undefined":     text("%stray = OpUndef %part", ""),
		"uninitialised": text("%own = OpTypePointer Function %part", "%cell = OpVariable %own Function "+load),
	} {
		programs = append(programs, program{name: name, spirv: module, local: 1, groups: 1, want: func([]uint32, parameters, uint32) uint32 { return 0 }})
	}
	runAll(t, programs)

	const image = "%image = OpTypeImage %uint Buffer 0 0 0 2 R32ui %handle = OpTypePointer UniformConstant %image %texel = OpTypePointer Image %uint "
	for want, module := range map[string]string{
		"in the storage class Workgroup":     text("%common = OpTypePointer Workgroup %part %cell = OpVariable %common Workgroup", load),
		"in the storage class StorageBuffer": strings.Replace(text("", "%cell = OpAccessChain %part %dst %zero "+load), "Shader", "Kernel", 1),
		"made from a number":                 text("", "%stray = OpConvertUToPtr %part %one"),
		"null or undefined":                  text(image+"%none = OpUndef %handle", "%stray = OpImageTexelPointer %texel %none %zero %zero"),
	} {
		p := compute.NewProgram([]byte(module), compute.Options{})
		if _, err := p.Compile(t.Context(), compute.Entry{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		p.Close()
	}
}
