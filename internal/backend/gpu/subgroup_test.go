package gpu_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
)

func TestSubgroupOperations(t *testing.T) {
	module := glsl(t, source(t, "subgroups.comp"))
	onEach(t, gpus, func(t *testing.T, d device) {
		p, random := d.load(t, module, compute.Options{}), rand.New(rand.NewPCG(1, 2))
		for _, percentOff := range []int32{0, 10, 50, 90} {
			values := table(100, func(int32) int32 { return (2*random.Int32N(100) - 99) * number(random.Int32N(100) >= percentOff) })
			results := make([][10]int32, len(values))
			p.run(t, compute.Entry{}, []uint32{1}, compute.At(0, 0, compute.Buffer(values)), compute.At(0, 1, compute.Buffer(results)))
			for i, got := range results {
				equal(t, fmt.Sprintf("invocation %d with %d%% off", i, percentOff), got, subgroupResults(values, i, d.lanes))
			}
		}
	})
}

// subgroupResults is what subgroups.comp gives invocation i.
func subgroupResults(values []int32, i, lanes int) [10]int32 {
	if values[i] == 0 {
		return [10]int32{}
	}
	var sum, upToOwn, first, last, positiveBefore, before int32
	greatestBefore, leastInCluster, all := int32(math.MinInt32), values[i], true
	for j, x := range values {
		if x == 0 || j/lanes != i/lanes {
			continue
		}
		if first == 0 {
			first = x
		}
		sum, last, all = sum+x, x, all && x > -95
		upToOwn += x * number(j <= i)
		if j < i {
			greatestBefore, positiveBefore, before = max(greatestBefore, x), positiveBefore+number(x > 0), before+1
		}
		if j/8 == i/8 {
			leastInCluster = min(leastInCluster, x)
		}
	}
	return [...]int32{sum, upToOwn, greatestBefore, leastInCluster, sum, first, last, positiveBefore, number(all) + 2*number(before == 0), int32(i)}
}

// The CPU target has masks of its own making, so it is a second opinion on who
// meets in any structured flow.
func TestLanesReconvergeAsOnTheCPU(t *testing.T) {
	for seed := range uint64(2) {
		text := randomShader(rand.New(rand.NewPCG(seed, 7)))
		module := glsl(t, text)
		hashes := func(t *testing.T, d device, lanes int) []uint32 {
			out := make([]uint32, 100)
			d.load(t, module, compute.Options{Lanes: lanes, Optimization: spirv2ll.O0}).run(t, compute.Entry{}, []uint32{1}, compute.At(0, 0, compute.Buffer(out)))
			return out
		}
		want := map[int][]uint32{32: hashes(t, device{}, 32), 64: hashes(t, device{}, 64)}
		onEach(t, gpus, func(t *testing.T, d device) { equal(t, text, hashes(t, d, 0), want[d.lanes]) })
	}
}

// randomShader has each invocation hash the ballots that it takes part in.
func randomShader(random *rand.Rand) string {
	condition := func() string {
		return fmt.Sprintf("(i * %du + h %% 7u) %% %du == 0u", 1+random.IntN(9), 2+random.IntN(3))
	}
	const note = "b = subgroupBallot(true); h = h * 31u + b.x + 7u * b.y;\n"
	var block func(depth int, jumps []string) string
	block = func(depth int, jumps []string) (text string) {
		for range 2 {
			switch choice := random.IntN(6); {
			case depth == 0 && choice < 3:
				text += note
			case depth == 0 || choice == 0:
				text += fmt.Sprintf("if (%s) { %s %s; }\n", condition(), strings.Repeat(note, random.IntN(2)), jumps[random.IntN(len(jumps))])
			case choice < 3:
				text += fmt.Sprintf("if (%s) {\n%s} else {\n%s}\n", condition(), block(depth-1, jumps), block(0, jumps))
			default:
				text += fmt.Sprintf("for (uint n = 0u; n < 2u + i %% 3u; n++) {\n%s}\n", block(depth-1, []string{"break", "continue", "return"}))
			}
		}
		return text + strings.Repeat(note, random.IntN(2))
	}
	text, calls := `#version 450
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 100) in;
layout(binding = 0) buffer Out { uint hashes[]; };
uint i, h;
uvec4 b;
`, ""
	for n := range 3 {
		text += fmt.Sprintf("void f%d() {\n%s}\n", n, block(3, []string{"return"}))
		calls += fmt.Sprintf("f%d();\n%s", n, []string{"", "barrier();\n", note}[n])
	}
	return text + "void main() {\ni = gl_LocalInvocationIndex; h = 1u;\n" + calls + "hashes[i] = h;\n}\n"
}

func TestAKernelMayAskForTheUsualSubgroupSize(t *testing.T) {
	module := []byte(`
		OpCapability Kernel
		OpCapability Addresses
		OpCapability SubgroupDispatch
		OpMemoryModel Physical64 OpenCL
		OpEntryPoint Kernel %k "k" %size
		OpExecutionMode %k SubgroupSize 0xffffffff
		OpDecorate %size BuiltIn SubgroupMaxSize
		%void = OpTypeVoid
		%uint = OpTypeInt 32 0
		%input = OpTypePointer Input %uint
		%global = OpTypePointer CrossWorkgroup %uint
		%fn = OpTypeFunction %void %global
		%size = OpVariable %input Input
		%k = OpFunction %void None %fn
		%out = OpFunctionParameter %global
		%start = OpLabel
		%lanes = OpLoad %uint %size
		OpStore %out %lanes
		OpReturn
		OpFunctionEnd`)
	onEach(t, gpus, func(t *testing.T, d device) {
		size := []int32{0}
		d.load(t, module, compute.Options{}).run(t, compute.Entry{Local: [3]uint32{1}}, []uint32{1}, compute.Arg(0, compute.Buffer(size)))
		equal(t, "size", int(size[0]), d.lanes)
	})
}
