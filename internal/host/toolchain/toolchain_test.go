package toolchain

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/host/cache"
)

func TestOnlyOpenCLBuildOptionsPass(t *testing.T) {
	for _, options := range []string{
		"-fplugin=x.so", "-Xclang -load", "-o elsewhere", "-MF x", "@file", "-D", "-D @file", "-I -o", "x.cl", "-cl-ext=+all",
	} {
		if _, err := CheckBuildOptions(strings.Fields(options)); err == nil {
			t.Errorf("%q passed", options)
		}
	}
	got, err := CheckBuildOptions(strings.Fields("-D A=1 -DB -cl-mad-enable"))
	if want := []string{"-DA=1", "-DB", "-cl-mad-enable"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestMissingToolSaysWhatToInstall(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv(Glslang.Env, "")
	_, err := GLSL(t.Context(), Source{}, "comp", "spv1.0")
	if !errors.Is(err, ErrMissing) || !strings.Contains(err.Error(), "glslang-tools") {
		t.Errorf("got %v", err)
	}
}

func TestChangedHeaderIsCompiledAgain(t *testing.T) {
	t.Setenv(cache.EnvDir, t.TempDir())
	header := filepath.Join(t.TempDir(), "a b", "n.h")
	if err := os.Mkdir(filepath.Dir(header), 0o700); err != nil {
		t.Fatal(err)
	}
	source := func(text string) Source { return Source{Text: []byte(text), IncludeDir: filepath.Dir(header)} }
	kernel := source("#include \"n.h\"\nkernel void k(global int *p) { *p = N; }")
	shader := source("#version 450\n#extension GL_GOOGLE_include_directive : require\n#include \"n.h\"\n" +
		"layout(local_size_x = N) in; void main() {}")
	for name, compile := range map[string]func() (Output, error){
		"glsl":       func() (Output, error) { return GLSL(t.Context(), shader, "comp", "vulkan1.1") },
		"backend":    func() (Output, error) { return OpenCL(t.Context(), kernel, ViaBackend, nil) },
		"translator": func() (Output, error) { return OpenCL(t.Context(), kernel, ViaTranslator, nil) },
	} {
		var previous []byte
		for _, n := range []string{"2", "3"} {
			if err := os.WriteFile(header, []byte("#define N "+n+"\n"), 0o600); err != nil {
				t.Fatal(err)
			}
			out, err := compile()
			if err != nil || bytes.Equal(out.SPIRV, previous) || !slices.Equal(out.Includes, []string{header}) {
				t.Errorf("%s, N = %s: error %v, includes %q, %d bytes", name, n, err, out.Includes, len(out.SPIRV))
			}
			previous = out.SPIRV
		}
	}
}

func TestOnlyPassesReachTheOptimizer(t *testing.T) {
	for _, pass := range []string{"-o", "-Oconfig=x", "other.spv"} {
		if _, err := Optimize(t.Context(), nil, []string{pass}); err == nil || !strings.Contains(err.Error(), "not a pass") {
			t.Errorf("%s: got %v", pass, err)
		}
	}
}
