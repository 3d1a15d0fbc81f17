package spirv_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
)

// conventions returns what a consumer of a kernel module relies on: the declarations,
// the kernel's head, its calls for samplers, and the metadata with its nodes written out.
func conventions(t *testing.T, ir []byte) []string {
	t.Helper()
	text := string(irtest.Run(t, ir, "opt-22", "-S"))
	nodes := map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^(!\d+) = (.*)`).FindAllStringSubmatch(text, -1) {
		nodes[match[1]] = match[2]
	}
	facts := regexp.MustCompile(`(?m)^target triple.*|^declare [^#\n]*\)|^define spir_kernel[^#]*|@__translate_sampler_initializer\(i32 \d+|`+
		`!(kernel_arg|vec_type|work_group)\w+ !\d+|^!(opencl|spirv)\..*`).FindAllString(text, -1)
	for i, fact := range facts {
		facts[i] = regexp.MustCompile(`!\d+`).ReplaceAllStringFunc(fact, func(node string) string { return nodes[node] })
	}
	// We list ContractionOff for each kernel, and llvm-spirv only for the module.
	facts = slices.DeleteFunc(facts, regexp.MustCompile(`^!spirv.ExecutionMode = !\{!\{ptr @\w+, i32 31\}\}$`).MatchString)
	slices.Sort(facts)
	return slices.Compact(facts)
}

func TestKernelsLookAsFromTheKhronosTranslator(t *testing.T) {
	m := irtest.Module(t, "testdata/builtins.cl", false)
	want := conventions(t, irtest.Run(t, nil, "llvm-spirv-19", "-r", "--spirv-target-env=SPV-IR", "--spirv-gen-kernel-arg-name-md",
		irtest.Write(t, "m.spv", m.Encode()), "-o", "-"))
	if len(want) < 50 {
		t.Fatalf("too little to compare: %q", want)
	}
	if diff := cmp.Diff(want, conventions(t, translate(t, m).AppendLL(nil, 0))); diff != "" {
		t.Errorf("-llvm-spirv +ours:\n%s", diff)
	}
}

func TestAKernelGoesBackToSPIRV(t *testing.T) {
	ir := translate(t, irtest.Module(t, "testdata/sum.cl", false)).AppendLL(nil, 0)
	again := irtest.Run(t, ir, "llc-22", "-mtriple=spirv64", "-filetype=obj")
	irtest.Run(t, again, "spirv-val", "-")

	program := compute.NewProgram(again, compute.Options{NoCache: true})
	defer program.Close()
	kernel, err := program.Compile(t.Context(), compute.Entry{Local: [3]uint32{8}})
	if err != nil {
		t.Fatal(err)
	}
	in, out := make([]float32, 16), make([]float32, 2)
	for i := range in {
		in[i] = float32(i * i)
	}
	call, err := kernel.Bind(compute.Arg(0, compute.Buffer(in)), compute.Arg(1, compute.Buffer(out)))
	if err == nil {
		err = call.Dispatch(t.Context(), compute.Launch{Groups: []uint32{2}})
	}
	if err != nil || !slices.Equal(out, []float32{28, 92}) {
		t.Errorf("got %v, %v", out, err)
	}
}
