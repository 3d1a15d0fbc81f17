package toolchain

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/host/cache"
)

func TestInvalidIRFromClangIsAnError(t *testing.T) {
	const text = `float f(int, int) __asm("llvm.ctpop.i32"); kernel void k(global int *a) { a[0] = f(a[0], a[1]); }`
	for _, debug := range []bool{false, true} {
		if _, err := OpenCL(t.Context(), Source{Text: []byte(text), Debug: debug}, ViaTranslator, nil); err == nil || !strings.Contains(err.Error(), "LLVM") {
			t.Errorf("with debug information %t, the error is %v", debug, err)
		}
	}
}

func TestClangMakesTheBitcodeForATranslatorWithoutAVersionInItsName(t *testing.T) {
	t.Setenv(cache.EnvDir, "off")
	source := Source{Text: []byte("kernel void k(global float *a) { a[get_global_id(0)] = sqrt(a[0]); }")}
	want, err := OpenCL(t.Context(), source, ViaTranslator, nil)
	if err != nil {
		t.Fatal(err)
	}
	translator, _ := Translator.Find()
	plain := filepath.Join(t.TempDir(), "llvm-spirv")
	if err := os.Symlink(translator, plain); err != nil {
		t.Fatal(err)
	}
	t.Setenv(Translator.Env, plain)
	if got, err := OpenCL(t.Context(), source, ViaTranslator, nil); err != nil || !bytes.Equal(got.SPIRV, want.SPIRV) {
		t.Errorf("the module has %d bytes and not %d; the error is %v", len(got.SPIRV), len(want.SPIRV), err)
	}
}

// A child that the host forks at the wrong moment keeps the tool's pipe open, as this one does.
func TestAToolSucceedsThoughItsPipeStaysOpen(t *testing.T) {
	t.Parallel()
	if log, err := start(t.Context(), t.TempDir(), nil, "sh", "-c", "echo done; sleep 4 &")(); log != "done" || err != nil {
		t.Errorf("the tool said %q, and the error is %v", log, err)
	}
}
