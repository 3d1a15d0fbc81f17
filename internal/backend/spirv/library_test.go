package spirv_test

import (
	"encoding/binary"
	"math"
	"math/bits"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// libclc is the build of LLVM's OpenCL library that has no device's intrinsics, and SPIR's numbers for global and local memory.
const libclc = "/usr/lib/clc/nvptx64--.bc"

func translateWith(t *testing.T, m *spirv.Module, o pipeline.Options) []byte {
	t.Helper()
	result, err := pipeline.Compile(t.Context(), m, o)
	if err != nil {
		t.Fatal(err)
	}
	return result.Module.AppendLL(nil, 0)
}

// probeResults is what library.cl must leave in its rows and then its counters.
func probeResults() (results []int32) {
	for id := range int32(8) {
		in := func(i int32) float64 { return 0.75*float64(id+i) - 3.5 }
		n, signs := id-4, int32(0)
		_, exponent := math.Frexp(in(3))
		if in(0) < 0 {
			signs--
		}
		if in(3) < 0 {
			signs += 10
		}
		high, _ := bits.Mul32(uint32(n), 16)
		rotated := func(by int) int32 { return int32(bits.RotateLeft32(uint32(n), by)) }
		results = append(results, 10*(id^3), 100*(id/4)+8, max(n, 1), int32(max(uint32(n), 1)), int32(high), n<<16|0x8001,
			min(max(100*n, 0), 255), int32(math.Ceil(in(0))), int32(4*in(0)+8*in(1)+12*in(2)+16*in(3)), int32(4*min(max(in(0), -1), 0.5)),
			int32(math.Round(1000*math.Sin(in(1)))), int32(exponent), signs, rotated(1), rotated(8), rotated(31))
	}
	return append(results, -28, -4, -1, 35, 8)
}

// producedPlainly compiles OpenCL C as other projects do, with the builtins in llvm-spirv's hands.
func producedPlainly(t *testing.T, path, standard string) *spirv.Module {
	t.Helper()
	bitcode := irtest.Run(t, nil, "clang-19", "--target=spir64", "-cl-std="+standard, "-O0", "-w", "-c", "-emit-llvm", path, "-o", "-")
	return irtest.Parse(t, irtest.Run(t, bitcode, "llvm-spirv-19", "-o", "-"))
}

func TestOpenCLNamesLinkAgainstLibclcAndRun(t *testing.T) {
	t.Parallel()
	kernel := translateWith(t, producedPlainly(t, "testdata/library.cl", "CL1.2"), pipeline.Options{Builtins: options.OpenCL12Names})
	linked := irtest.Run(t, kernel, "llvm-link-22", "--only-needed", "--suppress-warnings", "-S", "-", libclc)
	ofOtherMachines := regexp.MustCompile(`(?m)^target .*|\bspir_(func|kernel) |"target-features"="[^"]*"`)
	program := filepath.Join(t.TempDir(), "harness")
	irtest.Run(t, ofOtherMachines.ReplaceAll(linked, nil),
		"clang-22", "-Wno-override-module", "testdata/library.c", "-x", "ir", "-", "-pthread", "-lm", "-o", program)

	want := probeResults()
	got := make([]int32, len(want))
	if _, err := binary.Decode(irtest.Run(t, nil, program), binary.NativeEndian, got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// libclc lacks the scoped functions of OpenCL C 2.0, so llvm-spirv reads the names here.
func TestOpenCLNamesGoBackToSPIRVAndRun(t *testing.T) {
	t.Parallel()
	m := producedPlainly(t, "testdata/library.cl", "CL2.0")
	for _, names := range []options.Builtins{options.OpenCL12Names, options.OpenCL20Names} {
		text := translateWith(t, m, pipeline.Options{Builtins: names})
		bitcode := irtest.Run(t, text, "clang-19", "--target=spir64", "-O0", "-w", "-c", "-emit-llvm", "-x", "ir", "-", "-o", "-")
		program := compute.NewProgram(irtest.Run(t, bitcode, "llvm-spirv-19", "-o", "-"), compute.Options{NoCache: true})
		t.Cleanup(func() { program.Close() })
		kernel, err := program.Compile(t.Context(), compute.Entry{Local: [3]uint32{4}})
		if err != nil {
			t.Fatal(err)
		}
		in, rows, counters := make([]float32, 11), make([]int32, 8*16), []int32{0, 0, 0, 105, 0}
		for i := range in {
			in[i] = 0.75*float32(i) - 3.5
		}
		call, err := kernel.Bind(compute.Arg(0, compute.Buffer(in)), compute.Arg(1, compute.Buffer(rows)),
			compute.Arg(2, compute.Buffer(counters)), compute.Arg(3, compute.Local(16)))
		if err != nil {
			t.Fatal(err)
		}
		if err := call.Dispatch(t.Context(), compute.Launch{Groups: []uint32{2}}); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(probeResults(), slices.Concat(rows, counters)); diff != "" {
			t.Errorf("names %d: -want +got:\n%s", names, diff)
		}
	}
}

func TestOpenCLNamesAreThoseOfTheKhronosTranslator(t *testing.T) {
	t.Parallel()
	m := producedPlainly(t, "testdata/builtins.cl", "CL2.0")
	declared := func(ir []byte) []string {
		text := irtest.Run(t, ir, "opt-22", "-passes=globaldce", "-S")
		return slices.Sorted(slices.Values(regexp.MustCompile(`(?m)^declare [^#\n]*\)`).FindAllString(string(text), -1)))
	}
	for env, names := range map[string]options.Builtins{"CL1.2": options.OpenCL12Names, "CL2.0": options.OpenCL20Names} {
		want := declared(irtest.Run(t, nil, "llvm-spirv-19", "-r", "--spirv-target-env="+env, irtest.Write(t, "m.spv", m.Encode()), "-o", "-"))
		if len(want) < 30 {
			t.Fatalf("too little to compare: %q", want)
		}
		if diff := cmp.Diff(want, declared(translateWith(t, m, pipeline.Options{Builtins: names}))); diff != "" {
			t.Errorf("%s: -llvm-spirv +ours:\n%s", env, diff)
		}
	}
}
