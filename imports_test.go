package spirv2ll_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestWhatPackagesMustNotImport(t *testing.T) {
	for _, c := range []struct{ pkg, list, banned, why string }{
		{".", "Deps", "purego", "translating never loads LLVM"},
		{".", "Deps", "os/exec", "translating runs no other program"},
		{"./llvmgen", "Deps", "spirv2ll/spirv2ll/", "the IR knows neither source nor target"},
		{"./spirv", "Deps", "llvmgen", "data moves from SPIR-V to IR only"},
		{"./examples/library", "Imports", "/internal/", "users must be able to copy it"},
	} {
		output, err := exec.Command("go", "list", "-f", "{{."+c.list+"}}", c.pkg).CombinedOutput()
		if err != nil || strings.Contains(string(output), c.banned) {
			t.Errorf("%s must not import %s: %s; got %v\n%s", c.pkg, c.banned, c.why, err, output)
		}
	}
}
