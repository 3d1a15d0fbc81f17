package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
)

func TestReverseNamesItsOutputAsLLVMSPIRVDoes(t *testing.T) {
	s := newSandbox(t)
	s.shell(`
		spirv2ll as specs.spvasm -o a.b.spv
		spirv2ll -r a.b.spv
		spirv2ll a.b.spv -o=named --r
		spirv2ll -r < a.b.spv > piped
		spirv2ll -r -o - -- a.b.spv > dashed
		ln -s "$(command -v spirv2ll)" llvm-spirv
		./llvm-spirv -r a.b.spv -o aliased
		ln -s llvm-spirv llvm-spirv-15
		./llvm-spirv-15 -r a.b.spv -o old`)
	want := s.read("a.b.bc")
	for _, name := range []string{"named", "piped", "dashed", "aliased"} {
		if !bytes.Equal(s.read(name), want) {
			t.Errorf("%s differs from a.b.bc", name)
		}
	}
	for name, writer := range map[string]string{"a.b.bc": "LLVM19.", "old": "LLVM15."} {
		if dump := irtest.Run(t, s.read(name), "llvm-bcanalyzer-22", "--dump"); !bytes.Contains(dump, []byte(writer)) {
			t.Errorf("%s was not written by %s", name, writer)
		}
	}
}

func TestReverseSetsSpecializationConstants(t *testing.T) {
	s := newSandbox(t)
	s.write("main.c", []byte(`#include <stdio.h>
		void get(double *);
		int main(void) { double x[4]; get(x); printf("%g %g %g %g\n", x[0], x[1], x[2], x[3]); }`))
	got := s.shell(`
		for specs in "" "1:i1:1 2:i16:65535 3:f32:2.5 40:f64:1e100" "3:i32:1065353216 40:f64:0x4008000000000000 2:i16:1 2:i16:2"; do
			spirv2ll -r specs.spvasm -spec-const "$specs" -o - | llvm-dis-22 | sed '/^target/d; s/spir_func//' > get.ll
			clang-22 -w main.c get.ll && ./a.out
		done`)
	if want := "0 7 0.5 -1\n1 65535 2.5 1e+100\n0 2 1 3\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestReverseDescribesAModuleInLLVMSPIRVsWords(t *testing.T) {
	s := newSandbox(t)
	s.shell("spirv-as --target-env spv1.1 specs.spvasm -o specs.spv")
	for _, flag := range []string{"--spec-const-info", "--spirv-print-report"} {
		s.prints(flag+" specs.spv", string(irtest.Run(t, nil, "llvm-spirv-19", flag, filepath.Join(s.dir, "specs.spv"))))
	}
}

func TestReverseRefusesByName(t *testing.T) {
	s := newSandbox(t)
	s.shell("spirv-as --target-env spv1.1 specs.spvasm -o specs.spv")
	for flags, message := range map[string]string{
		"--spirv-text":                         "--spirv-text is not supported",
		"--spirv-emit-function-ptr-addr-space": "--spirv-emit-function-ptr-addr-space is not supported",
		"--fnvar-arch=1":                       "--fnvar-arch is not supported",
		"--spirv-target-evn=CL2.0":             `did you mean "--spirv-target-env"?`,
		"--spirv-target-env=CL3.0":             "SPV-IR, CL1.2, CL2.0",
		"--spirv-ext=SPV_KHR_expect_assume":    "+ or -",
		"--spec-const=2:u16:1":                 "the type is not",
		"--spec-const=2:i16":                   "ID:TYPE:VALUE",
		"other.spv":                            "more than one input",
		"-o specs.spv":                         "would replace the input",
	} {
		s.expect("-r specs.spv "+flags, statusUsage, message)
	}
	for flags, message := range map[string]string{
		"--spirv-ext=-all": "SPV_KHR_no_integer_wrap_decoration",
		"--spirv-ext=+all,-SPV_KHR_no_integer_wrap_decoration": "disabled by --spirv-ext",
		"--spirv-max-version=1.0":                              "SPIR-V 1.1",
		"--spec-const=2:i32:1":                                 "another size",
		"--spec-const=2:i16:65536":                             "65536",
		"--spec-const=9:i32:1":                                 "9",
	} {
		s.expect("-r specs.spv "+flags, statusFailed, message)
	}
	if _, err := os.Stat(filepath.Join(s.dir, "specs.bc")); err == nil {
		t.Error("a refusal left an output")
	}
	s.expect("-r specs.spv --spirv-ext=-all,+SPV_KHR_no_integer_wrap_decoration --spirv-max-version=1.1", 0, "")
}

// withNodesInPlace writes out the metadata where it is used, so that one line says all of an instruction.
func withNodesInPlace(t *testing.T, bitcode string) string {
	t.Helper()
	text, nodes := string(irtest.Run(t, []byte(bitcode), "llvm-dis-22")), map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^(!\d+) = (.*)`).FindAllStringSubmatch(text, -1) {
		nodes[match[1]] = match[2]
	}
	for range 3 {
		text = regexp.MustCompile(`!\d+`).ReplaceAllStringFunc(text, func(node string) string { return nodes[node] })
	}
	return text
}

func TestReverseKeepsWhatConsumersRead(t *testing.T) {
	s := newSandbox(t)
	const recorded = "--preserve-ocl-kernel-arg-type-metadata-through-string"
	s.shell(`clang-19 --target=spir64 -w -c -emit-llvm -Xclang -disable-llvm-passes -fno-discard-value-names hints.ll
		llvm-spirv-19 hints.bc --spirv-ext=+SPV_KHR_expect_assume,+SPV_INTEL_function_pointers --spirv-preserve-auxdata ` + recorded)
	// A pattern after "no" must be absent.
	for flags, patterns := range map[string][]string{
		"": {
			`call .*@_Z13get_global_idj\(i32 0\)`, `call .*@_Z7barrierj\(i32 2\)`,
			`@llvm.global_ctors = appending .*i32 101, ptr @prepare`, `store i32 %i, .*!nontemporal !\{i32 1\}`,
			`br .*!llvm.loop .*"llvm.loop.unroll.count", i32 4`, `@llvm.assume\(i1 %some\)`, `@llvm.expect.i32\(i32 %count, i32 64\)`,
			`(?s)call void @llvm.lifetime.start.p0\(ptr %own\).*call void @llvm.lifetime.end.p0\(ptr %own\)`,
			`@total = .*!spirv.Decorations .*!\{i32 21\}`, `!spirv.ParameterDecorations .*!\{i32 38, i32 4\}`,
			`kernel_arg_type !\{!"int\*", !"int"\}`, `no kernel_arg_name`, `no "own"="attribute"`,
		},
		"--spirv-target-env=CL2.0":       {`call .*@_Z18work_group_barrierj12memory_scope\(i32 2, i32 1\)`},
		"--spirv-target-env=SPV-IR":      {`call .*@_Z22__spirv_ControlBarrieriii\(i32 2, i32 2, i32 528\)`, `call .*BuiltInGlobalInvocationIdi\(i32 0\)`},
		"--spirv-gen-kernel-arg-name-md": {`kernel_arg_name !\{!"words", !"count"\}`},
		"--spirv-preserve-auxdata":       {`"own"="attribute"`},
		recorded:                         {`kernel_arg_type !\{!"pair<int, 2>\*", !"uint"\}`, `kernel_arg_type_qual !\{!"const restrict", !""\}`},

		"--spirv-target-env=SPV-IR --spirv-builtin-format=global": {`load <3 x i64>, .*@__spirv_BuiltInGlobalInvocationId`},
	} {
		text := withNodesInPlace(t, s.expect("-r hints.spv -o - "+flags, 0, ""))
		for _, pattern := range patterns {
			pattern, isUnwanted := strings.CutPrefix(pattern, "no ")
			if regexp.MustCompile(pattern).MatchString(text) == isUnwanted {
				t.Errorf("with %q, a match of %s is wanted: %t\n%s", flags, pattern, !isUnwanted, text)
			}
		}
	}
}

func TestReverseKeepsAnnotationsAndWhatADebuggerReads(t *testing.T) {
	s := newSandbox(t)
	s.write("notes.clcpp", []byte(`int twice(int x) { __attribute__((annotate("hot"))) int y = x; return 2 * y; }`))
	s.shell(`clang-19 --target=spir64 -g -O0 -c -emit-llvm -fno-discard-value-names notes.clcpp && llvm-spirv-19 notes.bc`)
	expectMatches(t, withNodesInPlace(t, s.expect("-r notes.spv -o -", 0, "")),
		`c"hot\\00", section "llvm.metadata"`, `call void @llvm.var.annotation.p0.p0\(ptr %y, ptr @annotation`,
		`DISubprogram\(name: "twice", linkageName: "_Z5twicei"`, `language: DW_LANG_C_plus_plus`)
}

func TestReverseKeepsWhatKernelLibrariesNeed(t *testing.T) {
	s := newSandbox(t)
	expectMatches(t, withNodesInPlace(t, s.expect("-r consumed.spvasm -o -", 0, "")),
		`(?s)%cached = getelementptr i8, [^\n]*!spirv.Decorations [^\n]*i32 6442, i32 0, i32 1.*load i32, ptr addrspace\(1\) %cached`,
		`call .*__spirv_CooperativeMatrixLoadKHR_RPU3AS1\d+__spirv_CooperativeMatrixKHR__uint_3_8_8_0`,
		`(?s)call spir_func void @_Z7barrierj\(i32 1\) #1\n.*attributes #1 = \{ convergent`,
		`store i32 2, `) // from a constant that comes before its operand
}

func TestReverseHandsOnABlockAsAKernel(t *testing.T) {
	s := newSandbox(t)
	s.write("block.cl", []byte(`kernel void ask(global uint *size) { *size = get_kernel_work_group_size(^{}); }`))
	s.shell(`clang-19 --target=spir64 -cl-std=CL2.0 -O0 -S -emit-llvm block.cl -o - | sed '/block_invoke_kernel(/s/define.* spir_kernel/define internal spir_kernel/' |
		clang-19 --target=spir64 -O0 -c -emit-llvm -x ir - -o block.bc && llvm-spirv-19 block.bc`)
	expectMatches(t, withNodesInPlace(t, s.expect("-r block.spv -o -", 0, "")),
		`addrspacecast ptr @__ask_block_invoke_kernel to`, `define spir_kernel void @__ask_block_invoke_kernel\(`)
}

func expectMatches(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("no match of %s in\n%s", pattern, text)
		}
	}
}

func TestTranslateTakesTheSameNamesOfBuiltins(t *testing.T) {
	s := newSandbox(t)
	s.write("wait.cl", []byte("kernel void wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }"))
	for names, symbol := range map[string]string{
		"spirv": "@_Z22__spirv_ControlBarrieriii(", "opencl1.2": "@_Z7barrierj(i32 1)", "opencl2.0": "@_Z18work_group_barrierj12memory_scope(i32 1, i32 1)",
	} {
		mlir := s.expect("wait.cl --emit mlir --builtins "+names, 0, "")
		for _, text := range []string{s.expect("wait.cl --builtins "+names, 0, ""), string(irtest.FromMLIR(t, []byte(mlir)))} {
			if !strings.Contains(text, symbol) {
				t.Errorf("%s: no %s in\n%s", names, symbol, text)
			}
		}
	}
	s.expect("wait.cl --builtins opencl1.2 --target cpu", statusUsage, "for target spirv")
}
