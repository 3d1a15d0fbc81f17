package conform

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/conform/internal/amber"
	"github.com/spirv2ll/spirv2ll/conform/internal/piglit"
)

func addSeeds(f *testing.F, names ...string) {
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
}

func checkParsed(t *testing.T, parsed bool, err error) {
	if err == nil && !parsed || err != nil && strings.TrimSpace(err.Error()) == "" {
		t.Errorf("neither a test nor a message: %q", err)
	}
}

func FuzzAmber(f *testing.F) {
	addSeeds(f, "buffers.amber", "image.amber", "matrix.vkscript", "struct.amber", "levels.amber")
	f.Add("#!amber\nSHADER compute k WGSL FILE k.wgsl\nPIPELINE compute p\nATTACH k\nCOMPILE_OPTIONS k\n-D N=1\nEND\nEND\n")
	f.Fuzz(func(t *testing.T, text string) {
		script, err := amber.Parse(text)
		checkParsed(t, script != nil, err)
	})
}

func FuzzPiglit(f *testing.F) {
	addSeeds(f, "kernel.cl")
	f.Fuzz(func(t *testing.T, text string) {
		program, err := piglit.Parse(text, piglit.HasHeader(text))
		checkParsed(t, program != nil, err)
	})
}
