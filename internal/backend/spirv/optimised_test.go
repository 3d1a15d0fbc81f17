package spirv_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
)

// These tests read what is left for a consumer once LLVM has optimised the IR.

func translateGLSL(t *testing.T, stage, text string) *ir.Module {
	t.Helper()
	return translate(t, irtest.Module(t, irtest.Write(t, "shader."+stage, []byte("#version 460\n"+text)), false))
}

// afterOpt checks the IR that opt makes of both printers' output.
func afterOpt(t *testing.T, m *ir.Module, check func(t *testing.T, text string)) {
	for printer, text := range map[string][]byte{"ll": m.AppendLL(nil, 0), "mlir": irtest.FromMLIR(t, m.AppendMLIR(nil))} {
		t.Run(printer, func(t *testing.T) {
			check(t, string(irtest.Run(t, text, "opt-22", "-O2", "-S")))
		})
	}
}

// matching returns a check that each pattern occurs so many times.
func matching(counts map[string]int) func(t *testing.T, text string) {
	return func(t *testing.T, text string) {
		t.Helper()
		for pattern, want := range counts {
			if got := len(regexp.MustCompile(pattern).FindAllString(text, -1)); got != want {
				t.Errorf("%s occurs %d times, want %d, in\n%s", pattern, got, want, text)
			}
		}
	}
}

func TestGroupOperationsStayInTheirLoops(t *testing.T) {
	for name, c := range map[string]struct {
		body  string
		depth int
	}{
		"after a loop":     {"for (uint i = 0;; i++) if (i == l % 4) break; o[l] = subgroupAdd(1u);", 0},
		"before a break":   {"for (uint i = 0;; i++) if (i == l % 4) { o[l] = subgroupAdd(1u); break; }", 1},
		"before a return":  {"for (uint i = 0;; i++) for (uint j = 0; j < o[i]; j++) if (j == l) { o[l] = subgroupAdd(1u); return; }", 2},
		"in a call":        {"for (uint i = 0;; i++) if (i == l % 4) { o[l] = count(); break; }", 1},
		"in an empty nest": {"do { do { l += subgroupAdd(1u); } while (l % 3 != 0); } while (l < 100); o[0] = l;", 2},
	} {
		m := translateGLSL(t, "comp", `#extension GL_KHR_shader_subgroup_arithmetic : require
			layout(local_size_x = 16) in;
			layout(binding = 0) buffer B { uint o[]; };
			uint count() { return subgroupAdd(1u); }
			void main() { uint l = gl_LocalInvocationID.x; `+c.body+" }")
		t.Run(name, func(t *testing.T) {
			afterOpt(t, m, func(t *testing.T, text string) {
				if depth := loopDepth(t, text, "GroupNonUniformIAdd"); depth != c.depth {
					t.Errorf("the operation is in %d loops, want %d:\n%s", depth, c.depth, text)
				}
			})
		})
	}
}

// loopDepth returns how many of the loops that LLVM finds hold the first call of a function.
func loopDepth(t *testing.T, text, callee string) (depth int) {
	before := text[:regexp.MustCompile(`call .*` + callee).FindStringIndex(text)[0]]
	labels := regexp.MustCompile(`(?m)^([\w.]+):`).FindAllStringSubmatch(before, -1)
	if len(labels) == 0 {
		return 0
	}
	holds := regexp.MustCompile(`%` + regexp.QuoteMeta(labels[len(labels)-1][1]) + `(,|<|\s*$)`)
	for line := range strings.Lines(string(irtest.Run(t, []byte(text), "sh", "-c", "opt-22 '-passes=print<loops>' -disable-output 2>&1"))) {
		if holds.MatchString(line) {
			depth++
		}
	}
	return depth
}

func TestWhatFeedsAnInvariantOutputIsNotContracted(t *testing.T) {
	m := translateGLSL(t, "vert", `layout(location = 0) in vec4 p;
		layout(location = 0) out float free;
		layout(location = 1) invariant out float steady;
		layout(location = 2) out Block { invariant float member; };
		invariant gl_Position;
		float kept[2];
		float scaled(float x) { return x * 3.0; }
		void shift(inout float x) { x += 5.0; }
		void keep() { kept[gl_VertexIndex] = p.w * 7.0; }
		void main() {
			float x = scaled(p.x);
			shift(x);
			keep();
			if (p.y * 9.0 + p.z > 0) x = mix(x, p.y, p.z);
			gl_Position = vec4(x);
			steady = kept[1] + 11.0;
			member = dot(p, p);
			free = p.y * 13.0 + 15.0;
		}`)
	afterOpt(t, m, matching(map[string]int{
		"contract": 2, `fmul contract .*1\.3`: 1, `fadd contract .*1\.5`: 1, "fmuladd": 0,
	}))
}

func TestNonUniformIsKept(t *testing.T) {
	const shader = `#extension GL_EXT_nonuniform_qualifier : require
		layout(binding = 0) uniform sampler2D textures[];
		layout(binding = 1) buffer B { vec4 v; } buffers[];
		layout(location = 0) flat in int i;
		layout(location = 0) out vec4 color;
		void main() { color = textureLod(textures[nonuniformEXT(i)], vec2(0), 0) + buffers[nonuniformEXT(i)].v; }`
	afterOpt(t, translateGLSL(t, "frag", shader), matching(map[string]int{
		`call .*"spirv.SampledImage".*__spirv_NonUniform`: 1, `call .* ptr addrspace\(1[12]\) @\w+__spirv_NonUniform`: 1, `declare .*NonUniform`: 0,
	}))
	afterOpt(t, translateGLSL(t, "frag", strings.ReplaceAll(shader, "nonuniformEXT", "")), matching(map[string]int{"NonUniform": 0}))
}

func TestBlocksThatShareMemoryAreNotTakenApart(t *testing.T) {
	for name, c := range map[string]struct {
		declarations string
		loads        int
	}{
		"one binding":  {"layout(binding = 0) buffer A { uint a; }; layout(binding = 0) buffer B { uint b; };", 1},
		"two bindings": {"layout(binding = 0) buffer A { uint a; }; layout(binding = 1) buffer B { uint b; };", 0},
		"workgroup":    {"#extension GL_EXT_shared_memory_block : require\nshared A { uint a; }; shared B { uint b; };", 1},
	} {
		m := translateGLSL(t, "comp", c.declarations+"layout(binding = 2) buffer R { uint r; }; void main() { a = 1; b = 2; r = a; }")
		t.Run(name, func(t *testing.T) { afterOpt(t, m, matching(map[string]int{"= load ": c.loads})) })
	}
}

func TestCoherentImagesAreReadAgain(t *testing.T) {
	for declaration, reads := range map[string]int{
		"layout(binding = 0, r32ui) uniform":          1,
		"layout(binding = 0, r32ui) coherent uniform": 2,
		"layout(binding = 0, r32ui) volatile uniform": 2,
		"#extension GL_KHR_memory_scope_semantics : require\n#pragma use_vulkan_memory_model\nlayout(binding = 0, r32ui) coherent uniform": 2,
	} {
		m := translateGLSL(t, "comp", declaration+` uimage1D image;
			layout(binding = 1) buffer R { uint r; };
			void main() { r = imageLoad(image, 0).x * imageLoad(image, 0).x; }`)
		afterOpt(t, m, matching(map[string]int{"call .*ImageRead": reads}))
	}
}

func TestLoopControlsAreKept(t *testing.T) {
	loop := func(control string, iterations string) *ir.Module {
		return translateGLSL(t, "comp", `#extension GL_EXT_control_flow_attributes : require
			#extension GL_EXT_control_flow_attributes2 : require
			layout(binding = 0) buffer B { uint o[]; };
			void main() { [[`+control+"]] for (uint i = 0; i < "+iterations+"; i++) atomicAdd(o[i], i); }")
	}
	const calls = "call .*AtomicIAdd"
	afterOpt(t, loop("dont_unroll", "5"), matching(map[string]int{calls: 1}))
	afterOpt(t, loop("unroll", "200"), matching(map[string]int{calls: 200}))
	afterOpt(t, loop("partial_count(4)", "4000"), matching(map[string]int{calls: 4}))
	m := loop("dependency_length(3), max_iterations(9)", "o[0]")
	matching(map[string]int{`"llvm.loop.ivdep.safelen", i32 3`: 1, `"spirv.MaxIterations", i32 9`: 1})(t, m.String())
	matching(map[string]int{`"llvm.loop.ivdep.safelen" = 3 : i32, "spirv.MaxIterations" = 9 : i32`: 1})(t, string(m.AppendMLIR(nil)))
	irtest.FromMLIR(t, m.AppendMLIR(nil))
}

func TestFloatModesSurviveFolding(t *testing.T) {
	m := translateGLSL(t, "comp", `#extension GL_EXT_spirv_intrinsics : require
		spirv_execution_mode(capabilities = [4468], 4463, 32);
		spirv_execution_mode(capabilities = [4465], 4460, 32);
		layout(binding = 0) buffer B { uint below, flushed; };
		void main() { float one = 1, tiny = 1e-20; below = floatBitsToUint(one - tiny); flushed = floatBitsToUint(tiny * tiny); }`)
	afterOpt(t, m, matching(map[string]int{"store i32 1065353215,": 1, "store i32 0,": 1}))
}
