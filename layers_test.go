package spirv2ll_test

import (
	"os/exec"
	"strings"
	"testing"
)

// layers lists the folders from the bottom up, as docs/architecture.md does. A
// package imports only from its own folder and from earlier layers.
var layers = [][]string{
	{"grammar", "internal/ir", "internal/host/atomicfile", "internal/host/cfunc", "internal/host/datafile",
		"internal/suggest", "internal/host/supervise", "internal/host/textfile", "internal/host/readlog",
		"internal/handle", "internal/host/machine", "internal/host/thisbuild"},
	{"spirv", "llvmgen", "internal/strictjson", "internal/analysis", "internal/host/cache", "internal/host/hostmem", "internal/host/llvm"},
	{"internal/abi", "internal/byname", "internal/family", "internal/openclc", "internal/quirks"},
	{"internal/bundle", "internal/host/toolchain", "internal/builtin", "internal/cheader", "internal/layout", "internal/picture"},
	{"lower", "internal/pipeline/options"},
	{"internal/pass"},
	{"internal/backend/simt", "internal/backend/spirv"},
	{"internal/simd"},
	{"internal/sanitize", "internal/stage"},
	{"internal/backend/cpu", "internal/backend/gpu"},
	{"internal/backend/nvptx", "internal/backend/amdgpu"},
	{"internal/pipeline"},
	{"internal/codegen", "internal/testkit/emulator"},
	{"internal/engine"},
	{".", "internal/observe", "internal/raster"},
	{"native", "compute", "internal/opencl", "internal/vulkan"},
	{"render", "internal/optionflag"},
	{"conform", "internal/emit", "internal/testkit/irtest", "internal/testkit/mutate", "internal/runarg", "internal/renderflag", "internal/graph", "internal/testkit/randprog"},
	{"graph"},
	{"cmd", "bench", "tools", "examples"},
}

const modulePath = "github.com/spirv2ll/spirv2ll"

// folderOf returns the innermost listed folder that holds a package, and its layer.
func folderOf(path string) (folder string, layer int) {
	path = strings.TrimPrefix(strings.TrimPrefix(path, modulePath), "/")
	if path == "" {
		path = "."
	}
	layer = -1
	for i, folders := range layers {
		for _, f := range folders {
			if strings.HasPrefix(path+"/", f+"/") && len(f) > len(folder) {
				folder, layer = f, i
			}
		}
	}
	return folder, layer
}

func list(t *testing.T, args ...string) string {
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func TestImportsPointDown(t *testing.T) {
	for line := range strings.Lines(list(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")) {
		paths := strings.Fields(line)
		folder, layer := folderOf(paths[0])
		if layer < 0 {
			t.Errorf("%s is in no layer", paths[0])
			continue
		}
		for _, imported := range paths[1:] {
			if other, below := folderOf(imported); strings.HasPrefix(imported, modulePath) && other != folder && below >= layer {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}

func TestWhatPackagesMustNotImport(t *testing.T) {
	for _, c := range []struct{ pkg, field, banned, why string }{
		{".", "Deps", "purego", "translating never loads LLVM"},
		{".", "Deps", "os/exec", "translating runs no other program"},
		{"./internal/ir", "Deps", "spirv2ll/spirv2ll/", "the IR knows neither source nor target"},
		{"./spirv", "Deps", "internal/ir", "data moves from SPIR-V to IR only"},
		{"./examples/library", "Imports", "/internal/", "users must be able to copy it"},
	} {
		if strings.Contains(list(t, "-f", "{{."+c.field+"}}", c.pkg), c.banned) {
			t.Errorf("%s must not import %s: %s", c.pkg, c.banned, c.why)
		}
	}
}
