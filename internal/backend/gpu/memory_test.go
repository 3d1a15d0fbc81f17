package gpu_test

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
)

// waiters declare a FLAG at binding 1, which a shader must read again each time.
var waiters = map[string]string{
	"coherent block":  "layout(binding = 1) coherent buffer F { uint flags[]; };\n#define FLAG flags[0]",
	"volatile block":  "layout(binding = 1) volatile readonly buffer F { uint flags[]; };\n#define FLAG flags[0]",
	"coherent member": "layout(binding = 1) buffer F { uint other; coherent uint flag; };\n#define FLAG flag",
	"whole struct":    "struct S { uint a, b; }; layout(binding = 1) buffer F { coherent S s; };\nuint get() { S copy = s; return copy.b; }\n#define FLAG get()",
	"array of blocks": "layout(binding = 1) coherent buffer F { uint flag; } all[1];\n#define FLAG all[0].flag",
	"masked load":     "layout(binding = 1) coherent buffer F { uint flags[]; };\n#define FLAG flags[gl_LocalInvocationIndex]",
	"gather":          "layout(binding = 1) coherent buffer F { uint flags[]; };\n#define FLAG flags[gl_LocalInvocationIndex * gl_LocalInvocationIndex % 61]",
	"made visible":    "#pragma use_vulkan_memory_model\nlayout(binding = 1) devicecoherent buffer F { uint flags[]; };\n#define FLAG flags[0]",
}

func waiter(declarations string) string {
	return shader(declarations+"\nlayout(binding = 2) buffer Started { uint started; };", `
		atomicOr(started, 1u);
		uint seen = 0;
		for (uint i = 0; i < 1u << 6 && seen == 0; i++) for (uint j = 0; j < 1u << 30 && seen == 0; j++) seen = FLAG;
		data[gl_LocalInvocationIndex] = seen;`)
}

func TestAWaitSeesAnotherThreadsWrite(t *testing.T) {
	for name, declarations := range waiters {
		t.Run(name, func(t *testing.T) {
			flags, started, seen := make([]uint32, 64), make([]uint32, 1), make([]float32, 64)
			go func() {
				for atomic.LoadUint32(&started[0]) == 0 && t.Context().Err() == nil {
					runtime.Gosched()
				}
				for i := range flags {
					atomic.StoreUint32(&flags[i], 7)
				}
			}()
			flagBuffer := compute.Buffer(flags)
			if name == "array of blocks" {
				flagBuffer = compute.Array(flagBuffer)
			}
			device{}.load(t, glsl(t, waiter(declarations)), compute.Options{}).run(t, compute.Entry{}, []uint32{1},
				compute.At(0, 0, compute.Buffer(seen)), compute.At(0, 1, flagBuffer), compute.At(0, 2, compute.Buffer(started)))
			equal(t, "the first and last to wait", []float32{seen[0], seen[63]}, []float32{7, 7})
		})
	}
}

func TestCoherentLoadsPassTheCaches(t *testing.T) {
	const reference = "#extension GL_EXT_buffer_reference : require\nlayout(buffer_reference) %s; layout(push_constant) uniform P { F p; };\n#define FLAG p.flag"
	modules := map[string][]byte{
		"volatile reference": glsl(t, waiter(fmt.Sprintf(reference, "volatile buffer F { uint flag; }"))),
		"coherent reference": glsl(t, waiter(fmt.Sprintf(reference, "coherent buffer F { uint flag; }"))),
		"volatile pointer":   openCL(t, "kernel void k(volatile global int *flag) { while (!*flag); }"),
		"volatile copy":      openCL(t, "struct S { int a[8]; }; kernel void k(volatile global struct S *p) { for (;;) { struct S s = *p; if (s.a[3]) return; } }"),
		"parameter":          []byte(source(t, "coherent_parameter.spvasm")),
	}
	for name, declarations := range waiters {
		modules[name] = glsl(t, waiter(declarations))
	}
	for name, module := range modules {
		t.Run(name, func(t *testing.T) {
			contains(t, assemble(t, module, spirv2ll.Options{CPU: "sm_90"}), `ld\.volatile`)
			contains(t, assemble(t, module, spirv2ll.Options{CPU: "gfx942"}), `_load_\w+ .* sc1`)
			neutral := must(spirv2ll.TranslateModule(t.Context(), irtest.Parse(t, module), spirv2ll.Options{}))(t)
			contains(t, string(irtest.Run(t, []byte(neutral.String()), "opt-22", "-O2", "-S")), "load volatile")
		})
	}
}

func TestOnlyCoherentAccessesAreVolatile(t *testing.T) {
	module := glsl(t, shader("layout(binding = 1) buffer F { float plain; coherent uint flag; };", "flag = 1; data[0] = plain;"))
	ptx := assemble(t, module, spirv2ll.Options{CPU: "sm_90"})
	contains(t, ptx, `st\.volatile\.global`, `st\.global`)
	lacks(t, ptx, `ld\.volatile`)
}

func TestCoherentAccessesStayVectorsOnTheCPU(t *testing.T) {
	module := glsl(t, shader("layout(binding = 1) coherent buffer F { vec4 v[]; };", "v[gl_GlobalInvocationID.x] *= 2;"))
	options := compute.Options{Remarks: func(r spirv2ll.Remark) { t.Error(r.Message) }}
	v, want := make([]float32, 256), make([]float32, 256)
	for i := range v {
		v[i], want[i] = float32(i), float32(2*i)
	}
	device{}.load(t, module, options).run(t, compute.Entry{}, []uint32{1}, compute.At(0, 1, compute.Buffer(v)))
	equal(t, "v", v, want)
}

func TestOldGlobalAtomicsSpanWorkgroups(t *testing.T) {
	module := openCL(t, `kernel void k(global int *n) { atomic_add(n, 1); atomic_cmpxchg(n + 1, 0, 1); atomic_inc(n + 2); atomic_xchg(n + 3, 1); }
		kernel void in_local(local int *n) { atomic_add(n, 1); }`)
	global := must(translate(t, module, spirv2ll.Options{CPU: "gfx942", Entry: "k"}))(t)
	contains(t, global, `atomicrmw add .* syncscope\("agent"\)`, `cmpxchg .* syncscope\("agent"\)`)
	lacks(t, global, `syncscope\("workgroup"\)`)
	lacks(t, assemble(t, module, spirv2ll.Options{CPU: "sm_90", Entry: "k"}), `\.cta`)
	contains(t, must(translate(t, module, spirv2ll.Options{CPU: "gfx942", Entry: "in_local"}))(t), `atomicrmw add .* syncscope\("workgroup"\)`)
}
