package render_test

import (
	"math"
	"sync"
	"testing"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/render"
)

type vec4 = [4]float32

// passOn hands a vertex's data to the fragment shader.
const passOn = `layout(location = 0) in vec4 position; layout(location = 1) in vec4 data; layout(location = 0) out vec4 v;
	void main() { gl_Position = position; v = data; gl_PointSize = data.w; }`

const showData = `layout(location = 0) in vec4 v; void main() { colour = v; }`

var modules sync.Map

// glsl compiles a shader once. A fragment shader has the output colour.
func glsl(t *testing.T, stage, text string) render.Shader {
	t.Helper()
	if text == "" {
		return render.Shader{}
	}
	if stage == "frag" {
		text = "layout(location = 0) out vec4 colour;\n" + text
	}
	text = "#version 460\n#extension GL_EXT_demote_to_helper_invocation : enable\n#extension GL_KHR_shader_subgroup_quad : enable\n" + text
	compile, _ := modules.LoadOrStore(text, sync.OnceValues(func() ([]byte, error) {
		out, err := toolchain.Compile(t.Context(), toolchain.Source{Text: []byte(text), Path: "test." + stage}, toolchain.Route{})
		return out.SPIRV, err
	}))
	module, err := compile.(func() ([]byte, error))()
	if err != nil {
		t.Fatal(err)
	}
	return render.Shader{Module: module}
}

// canvas is a pipeline with a target. Unless the state has colours, it has one of four floats.
type canvas struct {
	*testing.T
	*render.Target
	call *render.Call
}

func newCanvas(t *testing.T, vertex, fragment string, state render.State, o compute.Options, width, height int, bindings ...compute.Binding) *canvas {
	t.Helper()
	if state.Colours == nil {
		state.Colours = []render.Colour{{Format: floats}}
	}
	o.NoCache = true
	p, err := render.NewPipeline(t.Context(), glsl(t, "vert", vertex), glsl(t, "frag", fragment), state, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Close() })
	c := &canvas{T: t}
	c.call, err = p.Bind(bindings...)
	if err == nil {
		c.Target, err = state.NewTarget(width, height)
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

const floats = "R32G32B32A32_SFLOAT"

func (c *canvas) draw(d render.Draw) {
	c.Helper()
	if err := c.call.Draw(c.Context(), c.Target, d); err != nil {
		c.Fatal(err)
	}
}

// of is a draw for passOn.
func of(positions, data []vec4) render.Draw {
	return render.Draw{Vertices: [][]byte{render.Bytes(positions), render.Bytes(data)}, Count: uint32(len(positions))}
}

func view[T any](memory []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[0])), len(memory)/int(unsafe.Sizeof(*new(T))))
}

// expect checks the first colour, whose samples count as pixels in a row.
func (c *canvas) expect(want func(x, y int) vec4) {
	c.Helper()
	texels := view[vec4](c.Colours[0])
	row := len(texels) / c.Height
	for i, got := range texels {
		for channel, wanted := range want(i%row, i/row) {
			if !(math.Abs(float64(got[channel]-wanted)) <= 1e-4*max(1, math.Abs(float64(wanted)))) {
				c.Fatalf("at %d,%d got %v, want %v", i%row, i/row, got, want(i%row, i/row))
			}
		}
	}
}

// at is the position of a place in the picture.
func (c *canvas) at(x, y, z float32) vec4 {
	return vec4{2*x/float32(c.Width) - 1, 2*y/float32(c.Height) - 1, z, 1}
}

// box is two triangles, which go clockwise if the corners are the top left and the bottom right.
func (c *canvas) box(x0, y0, x1, y1, z float32) []vec4 {
	return []vec4{c.at(x0, y0, z), c.at(x1, y0, z), c.at(x1, y1, z), c.at(x0, y0, z), c.at(x1, y1, z), c.at(x0, y1, z)}
}

func scaled(v vec4, by float32) vec4 { return vec4{v[0] * by, v[1] * by, v[2] * by, v[3] * by} }

func when(holds bool, v vec4) vec4 {
	if holds {
		return v
	}
	return vec4{}
}

var adding = []render.Colour{{Format: floats, Blend: &render.Blend{
	Colour: render.Equation{Source: render.One, Destination: render.One}, Alpha: render.Equation{Source: render.One, Destination: render.One},
}}}
