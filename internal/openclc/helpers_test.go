package openclc_test

import (
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
)

var producers = map[string]toolchain.Producer{"backend": toolchain.ViaBackend, "translator": toolchain.ViaTranslator}

// onBothRoutes gives a test the module that each producer makes of a source.
func onBothRoutes(t *testing.T, source, options string, test func(t *testing.T, module []byte)) {
	for name, producer := range producers {
		t.Run(name, func(t *testing.T) { test(t, compile(t, producer, source, options)) })
	}
}

func compile(t *testing.T, producer toolchain.Producer, source, options string) []byte {
	t.Helper()
	out, err := toolchain.OpenCL(t.Context(), toolchain.Source{Text: []byte(source)}, producer, toolchain.SplitBuildOptions(options))
	if err != nil {
		t.Fatal(err)
	}
	return out.SPIRV
}

// dispatch runs one workgroup of a module's only kernel.
func dispatch(t *testing.T, module []byte, options compute.Options, local uint32, args ...compute.Resource) {
	t.Helper()
	launch(t, module, options, compute.Entry{Local: [3]uint32{local}}, compute.Launch{Groups: []uint32{1}}, args...)
}

func launch(t *testing.T, module []byte, options compute.Options, entry compute.Entry, grid compute.Launch, args ...compute.Resource) {
	t.Helper()
	options.NoCache = true
	program := compute.NewProgram(module, options)
	defer program.Close()
	kernel, err := program.Compile(t.Context(), entry)
	if err != nil {
		t.Fatal(err)
	}
	bound, err := kernel.Bind(tabulate(len(args), func(i int) compute.Binding { return compute.Arg(i, args[i]) })...)
	if err != nil {
		t.Fatal(err)
	}
	if err := bound.Dispatch(t.Context(), grid); err != nil {
		t.Fatal(err)
	}
}

// aligned returns zeros that are aligned for any vector.
func aligned(bytes int) []byte {
	room := make([]byte, bytes+slotBytes)
	skip := int(-uintptr(unsafe.Pointer(&room[0])) % slotBytes)
	return room[skip : skip+bytes]
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
