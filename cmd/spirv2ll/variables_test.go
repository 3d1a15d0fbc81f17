package main

import (
	"strings"
	"testing"
)

func TestStructorsRunOnceAroundTheKernel(t *testing.T) {
	s := newSandbox(t)
	const run = "run structors.spvasm --groups 1 --local 4 --arg zero:4 --print out=u32"
	for _, flags := range []string{"", "", " --entry k --repeat 3", " --check"} {
		s.prints(run+flags, "3\n19\n18\n")
	}
	s.expect(run+" --entry add", statusFailed, "no Initializer or Finalizer")
	s.expect("structors.spvasm --target nvptx", statusFailed, "Initializer or Finalizer entry point on the nvptx target")
	s.write("listed.spvasm", []byte(strings.NewReplacer("OpExecutionMode %tell Finalizer", "", "OpCapability Int8", "OpCapability Int8 OpCapability Linkage",
		"%void = ", `OpDecorate %n LinkageAttributes "llvm.global_dtors" Export %void = `).Replace(string(s.read("structors.spvasm")))))
	s.expect("listed.spvasm --entry k", statusFailed, "llvm.global_dtors with no Finalizer")

	s.write("main.c", []byte(`#include "structors.h"
		int main(void) {
			static structors_spirv2ll_instance instance;
			uint32_t out = 0;
			if (structors_spirv2ll_init(&instance)) return 1;
			structors_k_args args = {.instance = &instance, .out = &out};
			for (int i = 0; i < 2; i++) structors_k_dispatch(&args, &(spirv2ll_launch){.groups = {1}, .local = {1}});
			return structors_spirv2ll_fini(&instance) || out != 16;
		}`))
	got := s.shell(`spirv2ll structors.spvasm -o structors.h; spirv2ll structors.spvasm --target cpu --local 1 -o structors.o
		g++ -xc++ -fsyntax-only ` + strict + ` structors.h; gcc ` + strict + ` main.c structors.o; ./a.out`)
	if got != "3\n17\n" {
		t.Errorf("the C program printed %q", got)
	}
}

func TestStructorsAreListedInNeutralIR(t *testing.T) {
	s := newSandbox(t)
	for _, script := range []string{
		`spirv2ll structors.spvasm | opt-22 -S`,
		`spirv2ll structors.spvasm --emit mlir | mlir-translate-22 --mlir-to-llvmir`,
	} {
		got := s.shell(script + ` | grep '^@llvm.global_.tors = appending' | grep -o '@[a-z_.]*' | xargs`)
		if got != "@llvm.global_ctors @add @multiply @llvm.global_dtors @tell\n" {
			t.Errorf("%s lists %q", script, got)
		}
	}
}

// computedInitialiser returns a kernel that reads through the integer %value, which starts as an
// expression of %address, that of the second of three words. It also has the statement extra.
func computedInitialiser(expression, extra string) []byte {
	return []byte(`OpCapability Addresses
		OpCapability Kernel
		OpCapability Int64
		OpMemoryModel Physical64 OpenCL
		OpEntryPoint Kernel %k "k" %words %variable
		OpDecorate %words Alignment 16
		%void = OpTypeVoid
		%u32 = OpTypeInt 32 0
		%u64 = OpTypeInt 64 0
		%pu32 = OpTypePointer CrossWorkgroup %u32
		%pu64 = OpTypePointer CrossWorkgroup %u64
		%kernel = OpTypeFunction %void %pu32
		%zero = OpConstant %u64 0
		%one = OpConstant %u64 1
		%three = OpConstant %u64 3
		%four = OpConstant %u64 4
		%mask = OpConstant %u64 0xfffffffffffffff0
		%ten = OpConstant %u32 10
		%twenty = OpConstant %u32 20
		%thirty = OpConstant %u32 30
		%Words = OpTypeArray %u32 %three
		%pWords = OpTypePointer CrossWorkgroup %Words
		%first = OpConstantComposite %Words %ten %twenty %thirty
		%words = OpVariable %pWords CrossWorkgroup %first
		%second = OpSpecConstantOp %pu32 InBoundsPtrAccessChain %words %zero %one
		%address = OpSpecConstantOp %u64 ConvertPtrToU %second
		` + strings.ReplaceAll(expression, "= ", "= OpSpecConstantOp ") + `
		%variable = OpVariable %pu64 CrossWorkgroup %value
		%k = OpFunction %void None %kernel
		%out = OpFunctionParameter %pu32
		%start = OpLabel
		%loaded = OpLoad %u64 %variable
		%pointer = OpConvertUToPtr %pu32 %loaded
		%word = OpLoad %u32 %pointer
		OpStore %out %word
		` + extra + `
		OpReturn
		OpFunctionEnd`)
}

func TestComputedInitialisers(t *testing.T) {
	for name, c := range map[string]struct {
		expression, want string
		isOffset         bool
	}{
		"sum":        {"%value = %u64 IAdd %four %address", "30\n", true},
		"difference": {"%value = %u64 ISub %address %four", "10\n", true},
		"mask":       {"%value = %u64 BitwiseAnd %address %mask", "10\n", false},
		"truncation": {"%low = %u32 ConvertPtrToU %second %wide = %u64 UConvert %low %rest = %u64 UMod %wide %four %value = %u64 IAdd %address %rest", "20\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			s.write("loaded.spvasm", computedInitialiser(c.expression, ""))
			s.write("written.spvasm", computedInitialiser(c.expression, "OpStore %variable %zero"))
			for _, file := range []string{"loaded.spvasm", "written.spvasm"} {
				s.prints("run "+file+" --groups 1 --local 1 --arg zero:4 --print 0=u32 --repeat 2", c.want)
				needsCode := file == "written.spvasm" && !c.isOffset
				if ir := s.shell("spirv2ll " + file + " | opt-22 -S"); strings.Contains(ir, "llvm.global_ctors") != needsCode {
					t.Errorf("%s gave:\n%s", file, ir)
				}
				for _, target := range []string{"nvptx", "amdgpu"} {
					if line := file + " --emit obj -o k.o --target " + target; needsCode {
						s.expect(line, statusFailed, "an initialiser that must be computed")
					} else {
						s.expect(line, 0, "")
					}
				}
			}
		})
	}
}

func TestSamplerVariable(t *testing.T) {
	s := newSandbox(t)
	exported := strings.NewReplacer("OpCapability Kernel", "OpCapability Kernel OpCapability Linkage",
		"%void = ", `OpDecorate %var LinkageAttributes "sampler" Export %void = `)
	s.write("exported.spvasm", []byte(exported.Replace(string(s.read("sampler_variable.spvasm")))))
	for _, file := range []string{"sampler_variable.spvasm", "exported.spvasm"} {
		s.prints("run "+file+" --groups 1 --local 1 --arg zero:16 --arg image:r32f,4x1+f32:10,20,30,40 --print 0=f32", "15 0 0 1\n")
		s.shell("spirv2ll " + file + " | opt-22 -S | grep -q __translate_sampler_initializer")
	}
}

func TestRepeatStartsFromTheSameState(t *testing.T) {
	s := newSandbox(t)
	s.write("count.cl", []byte(`global int n = 4;
		kernel void k(global int *o, read_write image1d_t m) {
			int4 texel = read_imagei(m, 0) + 1;
			write_imagei(m, 0, texel);
			o[0] += ++n + texel.x;
			printf("once\n");
		}`))
	s.prints("run count.cl --cl-options -cl-std=CL2.0 --groups 1 --local 1 --repeat 3 --arg i32:100 --arg image:r32i,1+i32:10 --print 0=i32", "once\n116\n")
}

func TestWhatWasPrintedOutlivesTheKernel(t *testing.T) {
	s := newSandbox(t)
	s.write("fault.cl", []byte(`kernel void k() { printf("before"); *(volatile global int *)8 = 1; }`))
	if got := s.expect("run fault.cl --groups 1 --local 1", statusFailed, "the kernel faulted"); got != "before" {
		t.Errorf("printed %q", got)
	}
}
