package toolchain

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/host/cache"
)

func TestTheCacheSeesEveryWayToAFile(t *testing.T) {
	t.Setenv(cache.EnvDir, t.TempDir())
	for name, head := range map[string]string{
		"import":  "#import \"n.h\"",
		"spliced": "#inc\\\nlude \"n.h\"",
		"absent":  "#if __has_include(\"new.h\")\n#define N 3\n#else\n#define N 2\n#endif",
		"shadow":  "#include \"new.h\"",
	} {
		t.Run(name, func(t *testing.T) {
			dir, fallback := t.TempDir(), t.TempDir()
			write := func(dir, name, value string) {
				if err := os.WriteFile(filepath.Join(dir, name), []byte("#define N "+value+"\n"), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			compile := func() []byte {
				source := Source{Text: []byte(head + "\nkernel void k(global int *p) { *p = N; }"), IncludeDir: dir}
				out, err := OpenCL(t.Context(), source, ViaBackend, nil)
				if err != nil {
					t.Fatal(err)
				}
				return out.SPIRV
			}
			if name == "shadow" {
				t.Setenv("CPATH", fallback)
				write(fallback, "new.h", "2")
			}
			write(dir, "n.h", "2")
			first := compile()
			write(dir, "n.h", "3")
			write(dir, "new.h", "3")
			if bytes.Equal(compile(), first) {
				t.Error("the old kernel came back")
			}
		})
	}
}

func TestAnIncompleteOutputIsNotKept(t *testing.T) {
	t.Setenv(cache.EnvDir, t.TempDir())
	glslang, err := Glslang.Find()
	if err != nil {
		t.Fatal(err)
	}
	wrapper := filepath.Join(t.TempDir(), "glslang")
	script := "#!/bin/sh\n" + glslang + ` "$@" && if [ "$SIZE" ]; then truncate -s "$SIZE" ` + outputName + "; fi\n"
	if err := os.WriteFile(wrapper, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv(Glslang.Env, wrapper)
	// The last loses one whole instruction, so only checking the module shows it.
	for _, size := range []string{"0", "-3", "-4"} {
		source := Source{Text: []byte("#version 450\nvoid main() {} // " + size)}
		t.Setenv("SIZE", size)
		short, err := GLSL(t.Context(), source, "comp", "spv1.0")
		if size != "-4" && !errors.Is(err, errIncomplete) {
			t.Errorf("cut to %s, it gave %v", size, err)
		}
		t.Setenv("SIZE", "")
		if whole, err := GLSL(t.Context(), source, "comp", "spv1.0"); err != nil || len(whole.SPIRV) <= len(short.SPIRV) {
			t.Errorf("after a cut to %s, it gave %d bytes and %v", size, len(whole.SPIRV), err)
		}
	}
}
