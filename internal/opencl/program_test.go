package opencl

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func (f fixture) compiled(source string) *Program {
	p := f.program(source)
	f.ok(CompileProgram(p, List[Handle]{}, 0, List[Handle]{}, nil, Callback{}))
	return p
}

func (f fixture) link(options string, inputs ...Handle) (*Program, error) {
	return LinkProgram(f.context, List[Handle]{}, f.text(options), listOf(inputs...), Callback{})
}

func (f fixture) fromBinary(data []byte) (*Program, error) {
	return CreateProgramWithBinary(f.context, listOf(theDevice().handle), new(uint64(len(data))), new(at(f, data...)), nil)
}

// result runs a kernel that writes one number.
func (f fixture) result(p *Program) int32 {
	out := f.buffer(0)
	f.ok(EnqueueTask(f.queue, f.kernelOf(p, out), Order{}))
	return f.read(out)[0]
}

func (f fixture) logHas(p *Program, part string) {
	f.Helper()
	if log := must(GetProgramBuildInfo(p, theDevice(), cl.PROGRAM_BUILD_LOG)).(string); !strings.Contains(log, part) {
		f.Errorf("the log lacks %q:\n%s", part, log)
	}
}

func TestHeadersLibrariesAndBinaries(t *testing.T) {
	f := newFixture(t, 0)
	user, header := f.program("#include \"dir/h.h\"\nkernel void k(global int *out) { *out = twice(21); }"), f.program("int twice(int);")
	f.ok(CompileProgram(user, List[Handle]{}, 0, listOf(header.handle), new(f.text("dir/h.h")), Callback{}))
	unresolved, err := f.link("", user.handle)
	f.is(err, cl.LINK_PROGRAM_FAILURE)
	f.logHas(unresolved, "twice")

	library := must(f.link("-create-library", f.compiled("int twice(int n) { return 2 * n; }").handle))
	linked := must(f.link("", user.handle, must(f.fromBinary(library.encode())).handle))
	f.equal(f.result(linked), int32(42))
	f.is(f.build(linked, ""), cl.INVALID_OPERATION) // it has a kernel

	binary := linked.encode()
	again := must(f.fromBinary(binary))
	f.ok(f.build(again, ""))
	f.equal(f.result(again), int32(42))
	for _, place := range []int{0, 8, len(binary) / 2, len(binary) - 1} {
		damaged := slices.Clone(binary)
		damaged[place]++
		f.is(errorOf(f.fromBinary(damaged)), cl.INVALID_BINARY)
	}
	f.is(errorOf(f.fromBinary(binary[:5])), cl.INVALID_BINARY)
}

func TestBinaryOfVersion1Opens(t *testing.T) {
	f := newFixture(t, 0)
	p := must(f.fromBinary(must(os.ReadFile("testdata/version1.bin"))))
	f.ok(f.build(p, ""))
	f.equal(f.result(p), int32(42))
	f.equal(must(GetKernelArgInfo(f.kernelOf(p), 0, cl.KERNEL_ARG_TYPE_NAME)), "int*")
}

func TestLogs(t *testing.T) {
	f := newFixture(t, 0)
	wrong := f.program(strings.Repeat("int f() { return a; }\n", 8) + "int g() { return last; }")
	f.is(f.build(wrong, ""), cl.BUILD_PROGRAM_FAILURE)
	f.logHas(wrong, ":9:18: error: use of undeclared identifier 'last'")
	f.is(errorOf(CreateKernel(wrong, f.text("k"))), cl.INVALID_PROGRAM_EXECUTABLE)
	f.is(f.build(wrong, "-fplugin=x"), cl.INVALID_BUILD_OPTIONS)
	f.logHas(wrong, "-fplugin=x")

	t.Setenv("SPIRV2LL_CACHE", t.TempDir())
	for range 2 { // the second is from the cache
		warned := f.program("#warning careful\nkernel void k() {}")
		f.ok(f.build(warned, ""))
		f.logHas(warned, "careful")
	}
}

func TestSpecializationConstants(t *testing.T) {
	f := newFixture(t, 0)
	il := must(spirv.Parse([]byte(`OpCapability Addresses
		OpCapability Kernel
		OpMemoryModel Physical64 OpenCL
		OpEntryPoint Kernel %k "k"
		OpDecorate %n SpecId 7
		%void = OpTypeVoid
		%int = OpTypeInt 32 0
		%pointer = OpTypePointer CrossWorkgroup %int
		%type = OpTypeFunction %void %pointer
		%n = OpSpecConstant %int 1
		%k = OpFunction %void None %type
		%out = OpFunctionParameter %pointer
		%entry = OpLabel
		OpStore %out %n
		OpReturn
		OpFunctionEnd`))).Encode()
	p := must(CreateProgramWithIL(f.context, at(f, il...), uint64(len(il))))
	f.is(SetProgramSpecializationConstant(p, 8, 4, at(f, int32(0))), cl.INVALID_SPEC_ID)
	f.is(SetProgramSpecializationConstant(p, 7, 8, at(f, int64(0))), cl.INVALID_VALUE)
	f.ok(SetProgramSpecializationConstant(p, 7, 4, at(f, int32(-5))))
	f.ok(f.build(p, ""))
	f.equal(f.result(p), int32(-5))
	f.is(errorOf(GetKernelArgInfo(f.kernelOf(p), 0, cl.KERNEL_ARG_NAME)), cl.KERNEL_ARG_INFO_NOT_AVAILABLE)
}

func TestWhatTheSourceSaysOfAKernel(t *testing.T) {
	f := newFixture(t, 0)
	k := f.kernel(`typedef uint word;
		kernel __attribute__((vec_type_hint(uint4), reqd_work_group_size(4, 2, 1)))
		void k(global const word *restrict in, local float3 *scratch, write_only image2d_t picture) {}`, "")
	f.equal(must(GetKernelInfo(k, cl.KERNEL_ATTRIBUTES)), "vec_type_hint(uint4) reqd_work_group_size(4,2,1)")
	f.equal(must(GetKernelArgInfo(k, 0, cl.KERNEL_ARG_TYPE_NAME)), "word*")
	f.equal(must(GetKernelArgInfo(k, 0, cl.KERNEL_ARG_TYPE_QUALIFIER)), uint64(cl.KERNEL_ARG_TYPE_CONST|cl.KERNEL_ARG_TYPE_RESTRICT))
	f.equal(must(GetKernelArgInfo(k, 1, cl.KERNEL_ARG_NAME)), "scratch")
	f.equal(must(GetKernelArgInfo(k, 1, cl.KERNEL_ARG_ADDRESS_QUALIFIER)), cl.KERNEL_ARG_ADDRESS_LOCAL)
	f.equal(must(GetKernelArgInfo(k, 2, cl.KERNEL_ARG_ACCESS_QUALIFIER)), cl.KERNEL_ARG_ACCESS_WRITE_ONLY)
}

func TestMacrosAreThoseThatTheDeviceClaims(t *testing.T) {
	f, source := newFixture(t, 0), ""
	for _, name := range slices.Concat(Extensions()[len(apiExtensions):], Features()) {
		source += fmt.Sprintf("#ifndef %s\n#error %[1]s\n#endif\n", name)
	}
	for _, name := range unclaimed {
		source += fmt.Sprintf("#ifdef %s\n#error %[1]s\n#endif\n", name)
	}
	f.kernel(source+"kernel void k() {}", "-cl-std=CL3.0")
}
