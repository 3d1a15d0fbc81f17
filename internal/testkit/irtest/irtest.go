// Package irtest holds what the tests of the IR, the lowering and the targets share.
package irtest

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/spirv"
)

var update = flag.Bool("update-golden", false, "rewrite the golden files")

// Golden compares text with a file in testdata.
func Golden(t *testing.T, name string, got []byte) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, got, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(string(Read(t, path)), string(got)); diff != "" {
		t.Errorf("%s differs (-file +now); -update-golden rewrites it:\n%s", path, diff)
	}
}

// Read returns a file's contents.
func Read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Write puts data in a temporary file and returns its path.
func Write(t testing.TB, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// Run feeds input to a program and returns what it prints. The test fails if the program does.
func Run(t testing.TB, input []byte, program string, args ...string) []byte {
	t.Helper()
	var complaints bytes.Buffer
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stdin, command.Stderr = bytes.NewReader(input), &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", program, err, output, &complaints)
	}
	return output
}

// FromMLIR returns the LLVM IR that MLIR makes of its LLVM dialect.
func FromMLIR(t testing.TB, mlir []byte) []byte {
	t.Helper()
	return Run(t, mlir, "mlir-translate-22", "--mlir-to-llvmir")
}

// Module returns the module in a file of GLSL, of OpenCL C or of SPIR-V assembly.
func Module(t testing.TB, path string, debug bool) *spirv.Module {
	t.Helper()
	path, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	source := toolchain.Source{Text: Read(t, path), Path: path, IncludeDir: filepath.Dir(path), Debug: debug}
	out, err := toolchain.Compile(t.Context(), source, toolchain.Route{Producer: toolchain.ViaTranslator, OpenCLOptions: []string{"-cl-std=CL2.0", "-w"}})
	if err != nil {
		t.Fatal(err)
	}
	return Parse(t, out.SPIRV)
}

// Parse returns the module in a binary or in assembly text.
func Parse(t testing.TB, input []byte) *spirv.Module {
	t.Helper()
	m, err := spirv.Parse(input)
	if err != nil {
		t.Fatal(err)
	}
	return m
}
