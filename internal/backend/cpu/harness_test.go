package cpu_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// words is the length of both buffers of a program.
const words = 4096

// untouched is what the output holds before a run.
const untouched = 0xdeadbeef

type parameters = [4]uint32

// program is a kernel that reads the words src and the parameters p, and writes the
// words dst. In main, i is the global index and lid the local one.
type program struct {
	name string
	// glsl and opencl are declarations, "main:" and a body, or just the body. both is a body for each.
	glsl, opencl, both string
	spirv              string // a whole module, as text
	environment        string // for GLSL, if not the newest
	local, groups      uint32
	extraRows          uint32 // of the workgroup, after the first
	runs               []parameters
	// want gives dst[i] for each invocation. whole, if that is nil, fills all of dst.
	want  func(src []uint32, p parameters, i uint32) uint32
	whole func(src []uint32, p parameters, dst []uint32)
	// isContiguous says that no access may be left a gather or a scatter.
	isContiguous bool
	// fires has part of a remark, or several with | between, that passes must make in some configuration.
	// A remark starts with the bits of that configuration's vectors, and the pass.
	fires   string
	remarks string
	// lanes, if set, are the widths that the expected values hold for.
	lanes []int
}

type configuration struct {
	vectorBits, lanes int
	barrier           spirv2ll.Barrier
	bounds            spirv2ll.Bounds
}

func (p *program) configurations() []configuration {
	if p.lanes != nil {
		var all []configuration
		for i, lanes := range p.lanes {
			all = append(all, configuration{vectorBits: 512 >> (i % 3), lanes: lanes})
		}
		return all
	}
	all := []configuration{{vectorBits: 256}, {vectorBits: 512}, {vectorBits: 128, lanes: 4}, {vectorBits: 256, lanes: 1}}
	if strings.Contains(p.glsl+p.opencl, "barrier(") {
		all = append(all, configuration{vectorBits: 256, lanes: 64}, configuration{vectorBits: 256, lanes: 8, barrier: spirv2ll.BarrierYield})
	}
	return all
}

func parts(text string) (declarations, body string) {
	if declarations, body, ok := strings.Cut(text, "main:"); ok {
		return declarations, body
	}
	return "", text
}

type source struct {
	language    string
	text        []byte
	hasLines    bool
	environment string
}

func (s source) compile(t testing.TB) []byte {
	var out toolchain.Output
	var err error
	if s.language == "glsl" {
		out, err = toolchain.GLSL(t.Context(), toolchain.Source{Text: s.text, Debug: s.hasLines}, "comp", cmp.Or(s.environment, "vulkan1.3"))
	} else {
		out, err = toolchain.OpenCL(t.Context(), toolchain.Source{Text: s.text, Debug: s.hasLines}, toolchain.ViaTranslator, []string{"-cl-std=CL2.0"})
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.SPIRV
}

func (p *program) sources() (all []source) {
	if declarations, body := parts(p.glsl + p.both); body != "" {
		extensions, rest := "", ""
		for line := range strings.Lines(declarations) {
			if name, ok := strings.CutPrefix(strings.TrimSpace(line), "#use "); ok {
				extensions += "#extension GL_" + name + " : require\n"
			} else {
				rest += line
			}
		}
		all = append(all, source{language: "glsl", environment: p.environment, text: fmt.Appendf(nil, `#version 460
%slayout(local_size_x = %d, local_size_y = %d) in;
layout(binding = 0) buffer Source { uint src[]; };
layout(binding = 1) buffer Result { uint dst[]; };
layout(push_constant) uniform Parameters { uvec4 p; };
%s
void main() { uint i = gl_GlobalInvocationID.x, lid = gl_LocalInvocationID.x; %s }`, extensions, p.local, 1+p.extraRows, rest, body)})
	}
	if declarations, body := parts(p.opencl + p.both); body != "" {
		all = append(all, source{language: "opencl", text: fmt.Appendf(nil, `%s
kernel void test(global uint *src, global uint *dst, uint4 p) { uint i = get_global_id(0), lid = get_local_id(0); %s }`, declarations, body)})
	}
	return all
}

func runAll(t *testing.T, programs []program) {
	t.Setenv(pass.EnvVerify, "1")
	for _, p := range programs {
		t.Run(p.name, func(t *testing.T) {
			if p.spirv != "" {
				p.check(t, []byte(p.spirv))
			}
			for _, source := range p.sources() {
				t.Run(source.language, func(t *testing.T) { p.check(t, source.compile(t)) })
			}
		})
	}
}

func (p *program) check(t *testing.T, module []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	src := make([]uint32, words)
	for i := range src {
		src[i] = random.Uint32()
	}
	runs := p.runs
	if runs == nil {
		runs = []parameters{{}}
	}
	p.remarks = ""
	defer func() {
		for want := range strings.SplitSeq(p.fires, "|") {
			if !strings.Contains(p.remarks, want) {
				t.Errorf("no pass said %q, only:\n%s", want, p.remarks)
			}
		}
	}()
	for _, c := range p.configurations() {
		kernel := p.compile(t, module, c)
		for _, run := range runs {
			got, want := slices.Repeat([]uint32{untouched}, words), slices.Repeat([]uint32{untouched}, words)
			for i := uint32(0); p.want != nil && i < p.local*p.groups; i++ {
				want[i] = p.want(src, run, i)
			}
			if p.whole != nil {
				p.whole(src, run, want)
			}
			if err := dispatch(t, kernel, p.groups, src, got, run); err != nil {
				t.Fatal(err)
			}
			for i := range got {
				if got[i] != want[i] {
					t.Fatalf("%+v with p = %v: dst[%d] = %#x, want %#x", c, run, i, got[i], want[i])
				}
			}
		}
	}
}

func (p *program) compile(t testing.TB, module []byte, c configuration) *compute.Kernel {
	compiled := compute.NewProgram(module, compute.Options{Tune: tunings[c.vectorBits], Lanes: c.lanes, Barrier: c.barrier, Bounds: c.bounds, Remarks: func(r spirv2ll.Remark) {
		if p.isContiguous && c.lanes == 0 {
			t.Errorf("%+v: %s", c, r.Message)
		}
	}, PassRemarks: func(r spirv2ll.Remark) { p.remarks += fmt.Sprintf("%d: %s: %s\n", c.vectorBits, r.Pass, r.Message) }})
	t.Cleanup(func() { compiled.Close() })
	kernel, err := compiled.Compile(t.Context(), compute.Entry{Local: [3]uint32{p.local, 1 + p.extraRows}})
	if err != nil {
		t.Fatalf("%+v: %v", c, err)
	}
	return kernel
}

func dispatch(t testing.TB, kernel *compute.Kernel, groups uint32, src, dst []uint32, p parameters) error {
	var bindings []compute.Binding
	for _, param := range kernel.Params() {
		switch {
		case param.Arg >= 0:
			resources := [...]compute.Resource{compute.Buffer(src), compute.Buffer(dst), compute.Value(p)}
			bindings = append(bindings, compute.Arg(param.Arg, resources[param.Arg]))
		case param.Kind == compute.KindPushConstants:
			bindings = append(bindings, compute.Push(compute.Value(p)))
		default:
			bindings = append(bindings, compute.At(0, param.Binding, compute.Buffer([...][]uint32{src, dst}[param.Binding])))
		}
	}
	call, err := kernel.Bind(bindings...)
	if err != nil {
		t.Fatal(err)
	}
	return call.Dispatch(t.Context(), compute.Launch{Groups: []uint32{groups}})
}

// at reads as a shader does under robust bounds.
func at(src []uint32, i uint32) uint32 {
	if i >= words {
		return 0
	}
	return src[i]
}

// tunings names a table of costs for each size of vector.
var tunings = map[int]string{128: "sse", 256: "avx2", 512: "avx512"}
