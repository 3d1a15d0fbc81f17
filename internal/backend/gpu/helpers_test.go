package gpu_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/testkit/emulator"
)

func TestMain(m *testing.M) {
	_ = os.Setenv(pass.EnvVerify, "1")
	os.Exit(m.Run())
}

// device is an emulated GPU, or without a name, the CPU target.
type device struct {
	name  string
	lanes int
}

var gpus = []device{{"sm_90", 32}, {"gfx942", 64}, {"gfx1100", 32}}

func onEach(t *testing.T, devices []device, test func(t *testing.T, d device)) {
	for _, d := range devices {
		t.Run("on "+d.name, func(t *testing.T) { test(t, d) })
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func source(t *testing.T, name string) string {
	return string(must(os.ReadFile(filepath.Join("testdata", name)))(t))
}

func glsl(t *testing.T, text string) []byte {
	return must(toolchain.GLSL(t.Context(), toolchain.Source{Text: []byte(text)}, "comp", "vulkan1.3"))(t).SPIRV
}

func openCL(t *testing.T, text string) []byte {
	return must(toolchain.OpenCL(t.Context(), toolchain.Source{Text: []byte(text)}, toolchain.ViaTranslator, []string{"-cl-std=CL2.0"}))(t).SPIRV
}

// program is a module on a device.
type program struct {
	*compute.Program
	device
}

func (d device) load(t *testing.T, module []byte, options compute.Options) program {
	options.Translator = emulator.Translator(d.name)
	p := compute.NewProgram(module, options)
	t.Cleanup(func() { p.Close() })
	return program{p, d}
}

func (p program) run(t *testing.T, entry compute.Entry, groups []uint32, bindings ...compute.Binding) {
	t.Helper()
	call := must(must(p.Compile(t.Context(), entry))(t).Bind(bindings...))(t)
	if err := call.Dispatch(t.Context(), compute.Launch{Groups: groups}); err != nil {
		t.Fatal(err)
	}
}

func table(n int, at func(i int32) int32) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = at(int32(i))
	}
	return values
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func number(holds bool) int32 {
	if holds {
		return 1
	}
	return 0
}
