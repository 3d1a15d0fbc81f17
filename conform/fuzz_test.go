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

// These have the graphics commands that no file of testdata does, since a fuzzer seldom finds a keyword.
const (
	amberState = `#!amber
SHADER vertex v PASSTHROUGH
SHADER fragment f GLSL
END
BUFFER corners DATA_TYPE vec2<float> DATA 0 0 1 0 0 1 END
BUFFER order DATA_TYPE uint32 DATA 0 1 2 END
IMAGE frame FORMAT R8G8B8A8_UNORM DIM_2D WIDTH 8 HEIGHT 8 SAMPLES 4
IMAGE whole FORMAT R8G8B8A8_UNORM DIM_2D WIDTH 8 HEIGHT 8
BUFFER depths FORMAT D32_SFLOAT_S8_UINT
PIPELINE graphics p
ATTACH v
ATTACH f
FRAMEBUFFER_SIZE 8 8
VERTEX_DATA corners LOCATION 0 OFFSET 0 STRIDE 8 FORMAT R32G32_SFLOAT RATE instance
INDEX_DATA order
BIND BUFFER frame AS color LOCATION 0 BASE_MIP_LEVEL 0
BIND BUFFER whole AS resolve
BIND BUFFER depths AS depth_stencil
VIEWPORT 1 1 SIZE 4 4 MIN_DEPTH 0.25 MAX_DEPTH 0.75
POLYGON_MODE line
DEPTH
CLAMP on
BOUNDS min 0.0 max 1.0
BIAS constant 1.0 clamp 0.0 slope 2.0
END
STENCIL front_and_back
TEST on
FAIL_OP zero
PASS_OP replace
DEPTH_FAIL_OP invert
COMPARE_OP always
COMPARE_MASK 255
WRITE_MASK 15
REFERENCE 3
END
BLEND
SRC_COLOR_FACTOR src_alpha
DST_COLOR_FACTOR one_minus_src_alpha
COLOR_OP add
SRC_ALPHA_FACTOR one
DST_ALPHA_FACTOR zero
ALPHA_OP max
END
END
CLEAR_COLOR p 1 2 3 4
CLEAR_STENCIL p 1
RUN p DRAW_RECT POS 0 0 SIZE 8 8
RUN p DRAW_GRID POS 0 0 SIZE 8 8 CELLS 2 2
RUN p DRAW_ARRAY AS TRIANGLE_STRIP INDEXED START_IDX 0 COUNT 3 START_INSTANCE 0 INSTANCE_COUNT 2
`
	vkScriptState = `[require]
framebuffer R8G8B8A8_UNORM
depthstencil D32_SFLOAT
fbsize 8 8
[vertex shader passthrough]
[fragment shader]
[vertex data]
0/R32G32_SFLOAT 1/R8G8B8A8_UNORM
0 0 1 2 3 4
[indices]
0 0 0
[test]
clear depth 1
clear stencil 2
cullMode VK_CULL_MODE_BACK_BIT
colorWriteMask VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_A_BIT
depthCompareOp VK_COMPARE_OP_LESS
front.passOp VK_STENCIL_OP_KEEP
back.reference 1
frontFace VK_FRONT_FACE_CLOCKWISE
lineWidth 2
draw rect ortho 0 0 4 4
draw arrays indexed instanced TRIANGLE_LIST 0 3 2
probe all rgba 0 0 0 1
`
)

func TestTheSeedsParseToTheirEnds(t *testing.T) {
	for _, text := range []string{amberState, vkScriptState} {
		if _, err := amber.Parse(text); err != nil {
			t.Error(err)
		}
	}
}

func FuzzAmber(f *testing.F) {
	addSeeds(f, "buffers.amber", "image.amber", "matrix.vkscript", "struct.amber", "levels.amber", "draw.amber", "draw.vkscript")
	f.Add(amberState)
	f.Add(vkScriptState)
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
