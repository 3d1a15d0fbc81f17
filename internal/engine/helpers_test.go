package engine

import (
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
)

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// program compiles GLSL, or OpenCL C if the text has a kernel.
func program(t *testing.T, text string, config Config) *Program {
	t.Helper()
	var out toolchain.Output
	if strings.Contains(text, "kernel void") {
		out = must(toolchain.OpenCL(t.Context(), toolchain.Source{Text: []byte(text)}, toolchain.ViaTranslator, []string{"-cl-std=CL2.0"}))(t)
	} else {
		out = must(toolchain.GLSL(t.Context(), toolchain.Source{Text: []byte("#version 460\n" + text)}, "comp", "vulkan1.3"))(t)
	}
	config.NoCache = true
	p := NewProgram(out.SPIRV, config)
	t.Cleanup(func() { p.Close() })
	return p
}

// callOf binds slots to an entry point's first parameters.
func callOf(t *testing.T, p *Program, entry Entry, slots ...abi.Slot) *Call {
	t.Helper()
	call := new(Call)
	call.Reset(must(p.Kernel(t.Context(), entry))(t))
	for i, slot := range slots {
		call.Set(i, slot)
	}
	return call
}

// slotOf pins some values until the test ends.
func slotOf[T any](t *testing.T, values []T) abi.Slot {
	var pins runtime.Pinner
	pins.Pin(&values[0])
	t.Cleanup(pins.Unpin)
	return abi.Slot{Address: uintptr(unsafe.Pointer(&values[0])), Size: uint64(len(values)) * uint64(unsafe.Sizeof(values[0]))}
}

func groups(x uint32) *Launch { return &Launch{Dimensions: 1, Groups: [3]uint32{x, 1, 1}} }

func run(t *testing.T, call *Call, l *Launch) {
	t.Helper()
	if err := call.Dispatch(t.Context(), l); err != nil {
		t.Fatal(err)
	}
}
