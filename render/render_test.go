package render_test

import (
	"errors"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/render"
)

var (
	red, green = vec4{1, 0, 0, 1}, vec4{0, 1, 0, 1}
	plain      compute.Options
)

func each(v vec4, n int) []vec4 { return slices.Repeat([]vec4{v}, n) }

func centre(x, y int) (float32, float32) { return float32(x) + 0.5, float32(y) + 0.5 }

func TestInterpolation(t *testing.T) {
	t.Parallel()
	const ports = `layout(location = 0) # float smoothly; layout(location = 1) noperspective # float linearly; layout(location = 2) flat # double first;`
	c := newCanvas(t, strings.ReplaceAll(ports, "#", "out")+`layout(location = 0) in vec4 position; layout(location = 1) in vec4 data;
		void main() { gl_Position = position; smoothly = linearly = data.x; first = data.y; }`,
		strings.ReplaceAll(ports, "#", "in")+`void main() { colour = vec4(smoothly, linearly, first, interpolateAtOffset(linearly, vec2(0.25, 0))); }`,
		render.State{}, plain, 10, 6)
	c.draw(of([]vec4{c.at(0, 0, 0), scaled(c.at(40, 0, 0), 4), c.at(0, 40, 0)}, []vec4{{0, 7}, {1, 8}, {0, 9}}))
	c.expect(func(x, _ int) vec4 {
		u := (float32(x) + 0.5) / 40
		return vec4{u / 4 / (1 - u + u/4), u, 7, u + 0.25/40}
	})
}

func TestDerivativesAndHelpers(t *testing.T) {
	t.Parallel()
	for _, lanes := range []int{0, 4, 32} {
		count := []uint32{0}
		c := newCanvas(t, passOn, `layout(binding = 0) buffer B { uint count; }; void main() {
			vec2 p = gl_FragCoord.xy;
			if (p.x > 5 && p.x < 6) demote;
			atomicAdd(count, 1);
			colour = vec4(dFdxFine(p.x * p.y), dFdxCoarse(p.x * p.y), fwidth(3 * p.x - p.y), subgroupQuadSwapDiagonal(p.x + 100 * p.y)); }`,
			render.State{}, compute.Options{Lanes: lanes}, 12, 9, compute.At(0, 0, compute.Buffer(count)))
		c.draw(of(c.box(1, 1, 10, 8, 0), nil))
		c.expect(func(x, y int) vec4 {
			acrossX, acrossY := centre(x^1, y^1)
			return when(x >= 1 && x < 10 && x != 5 && y >= 1 && y < 8, vec4{float32(y) + 0.5, float32(y&^1) + 0.5, 4, acrossX + 100*acrossY})
		})
		if count[0] != 8*7 {
			t.Errorf("with %d lanes, %d invocations had an effect", lanes, count[0])
		}
	}
}

func TestImplicitLevels(t *testing.T) {
	t.Parallel()
	levels := slices.Concat(each(vec4{}, 64), each(vec4{1}, 16), each(vec4{2}, 4), each(vec4{3}, 1))
	texture := compute.Image{Format: floats, Width: 8, Height: 8, Levels: 4, Texels: compute.Buffer(levels)}
	c := newCanvas(t, "", `layout(binding = 0) uniform sampler2D s; void main() {
		vec2 p = gl_FragCoord.xy / 8;
		colour = vec4(texture(s, p * vec2(1, 4)).r, texture(s, 2 * p, 0.5).r, textureQueryLod(s, 32 * p)); }`,
		render.State{}, plain, 5, 3, compute.At(0, 0, texture.With(compute.Sampler{Mip: compute.Linear, MaxLod: 100})))
	c.draw(render.Draw{})
	c.expect(func(int, int) vec4 { return vec4{2, 1.5, 3, 5} })
}

func TestDerivativesInAComputeShader(t *testing.T) {
	t.Parallel()
	shader := glsl(t, "comp", `#extension GL_NV_compute_shader_derivatives : require
		layout(local_size_x = 6, local_size_y = 4, derivative_group_quadsNV) in;
		layout(binding = 0) buffer B { vec2 slopes[]; };
		void main() {
			float area = gl_LocalInvocationID.x * gl_LocalInvocationID.y;
			slopes[gl_LocalInvocationIndex] = vec2(dFdxFine(area), dFdyFine(area));
		}`)
	program, slopes := compute.NewProgram(shader.Module, compute.Options{NoCache: true}), make([][2]float32, 24)
	defer program.Close()
	kernel, err := program.Compile(t.Context(), compute.Entry{})
	if err != nil {
		t.Fatal(err)
	}
	call, err := kernel.Bind(compute.At(0, 0, compute.Buffer(slopes)))
	if err == nil {
		err = call.Dispatch(t.Context(), compute.Launch{Groups: []uint32{1}})
	}
	for i, got := range slopes {
		if got != [2]float32{float32(i / 6), float32(i % 6)} || err != nil {
			t.Fatalf("invocation %d got %v, %v", i, got, err)
		}
	}
}

func TestDepth(t *testing.T) {
	t.Parallel()
	for format, fragment := range map[string]string{
		"D16_UNORM": showData, "D24_UNORM_S8_UINT": showData,
		"D32_SFLOAT": `layout(location = 0) in vec4 v; void main() { colour = v; gl_FragDepth = gl_FragCoord.z / 2; }`,
	} {
		c := newCanvas(t, passOn, fragment, render.State{DepthFormat: format, Depth: render.Depth{Test: true, Write: true, Compare: compute.CompareLess}}, plain, 9, 5)
		d := of(slices.Concat(c.box(0, 0, 5, 5, 0.25), c.box(3, 0, 8, 5, 0.5), c.box(0, 0, 9, 5, 1.5)), slices.Concat(each(red, 6), each(green, 12)))
		d.Clear = &render.Clear{Depth: 1}
		c.draw(d)
		c.expect(func(x, _ int) vec4 { return []vec4{red, red, red, red, red, green, green, green, {}}[x] })
		if want := map[string]string{"D16_UNORM": "\x00\x40", "D24_UNORM_S8_UINT": "\x00\x00\x40\x00", "D32_SFLOAT": "\x00\x00\x00\x3e"}[format]; string(c.Depth[:len(want)]) != want {
			t.Errorf("%s holds %x, want %x", format, c.Depth[:len(want)], want)
		}
	}
}

func TestEarlyTestsComeBeforeEffectsAndDiscarding(t *testing.T) {
	t.Parallel()
	for layout, want := range map[string][2]float32{"": {12, 0.5}, "layout(early_fragment_tests) in;": {8, 0.25}} {
		count := []uint32{0}
		c := newCanvas(t, passOn, layout+`layout(binding = 0) buffer B { uint count; }; void main() { atomicAdd(count, 1); discard; }`,
			render.State{DepthFormat: "D32_SFLOAT", Depth: render.Depth{Test: true, Write: true, Compare: compute.CompareLess}}, plain, 6, 2, compute.At(0, 0, compute.Buffer(count)))
		d := of(slices.Concat(c.box(0, 0, 4, 2, 0.25), c.box(4, 0, 6, 2, 0.75)), nil)
		d.Clear = &render.Clear{Depth: 0.5}
		c.draw(d)
		if got := [2]float32{float32(count[0]), view[float32](c.Depth)[0]}; got != want {
			t.Errorf("%q: got the count and the depth %v, want %v", layout, got, want)
		}
	}
}

func TestStencilByFacing(t *testing.T) {
	t.Parallel()
	front := render.Stencil{Test: true, Compare: compute.CompareAlways, Pass: render.StencilIncrementAndWrap, CompareMask: 0xff, WriteMask: 0xff}
	back := render.Stencil{Test: true, Compare: compute.CompareEqual, Reference: 0x32, CompareMask: 0xf, Pass: render.StencilInvert, Fail: render.StencilReplace, WriteMask: 0xf0}
	c := newCanvas(t, passOn, showData, render.State{DepthFormat: "S8_UINT", FrontClockwise: true, Front: front, Back: back}, plain, 4, 1)
	c.draw(of(slices.Concat(c.box(0, 0, 2, 1, 0), c.box(1, 0, 3, 1, 0), c.box(3, 0, 1, 1, 0)), slices.Concat(each(red, 12), each(green, 6))))
	c.expect(func(x, _ int) vec4 { return []vec4{red, green, red, {}}[x] })
	if want := []byte{1, 0xf2, 0x31, 0}; !slices.Equal(c.Depth, want) {
		t.Errorf("got %x, want %x", c.Depth, want)
	}
}

func TestBlendingAndSeveralTargets(t *testing.T) {
	t.Parallel()
	over := &render.Blend{
		Colour: render.Equation{Source: render.SrcAlpha, Destination: render.OneMinusSrcAlpha},
		Alpha:  render.Equation{Source: render.ConstantAlpha, Destination: render.One, Op: render.ReverseSubtract},
	}
	c := newCanvas(t, "", `layout(location = 1) out vec4 bytes; layout(location = 3) out ivec2 pair;
		void main() { bytes = colour = vec4(2, 0.5, 0, 0.25); pair = ivec2(-3, 4); }`,
		render.State{BlendConstants: vec4{3: 0.8}, Colours: []render.Colour{{Format: floats, Blend: over}, {Format: "B8G8R8A8_UNORM", Blend: over, Keep: 2}, {}, {Format: "R16G16_SINT"}}}, plain, 3, 3)
	c.draw(render.Draw{Clear: &render.Clear{Colours: [][4]float64{{0, 1, 0.8, 1}, {0, 1, 0.8, 1}}}})
	c.expect(func(int, int) vec4 { return vec4{0.5, 0.875, 0.6, 0.8} })
	if bytes, pair := view[[4]byte](c.Colours[1])[8], view[[2]int16](c.Colours[3])[8]; bytes != [4]byte{153, 255, 64, 204} || pair != [2]int16{-3, 4} {
		t.Errorf("got %v and %v", bytes, pair)
	}
}

func TestSamples(t *testing.T) {
	t.Parallel()
	columns := []float32{0.375, 0.875, 0.125, 0.625}
	half := func(fragment string) *canvas { // of the second pixel
		c := newCanvas(t, passOn, fragment, render.State{Samples: 4}, plain, 2, 1)
		c.draw(of([]vec4{c.at(1.5, -8, 0), c.at(1.5, 8, 0), c.at(-8, 0, 0)}, []vec4{{1.5}, {1.5}, {-8}}))
		return c
	}
	half(`layout(location = 0) sample in vec4 v; void main() { colour = vec4(v.x, gl_SampleID, gl_SamplePosition.x, 0); }`).expect(func(x, _ int) vec4 {
		return when(x < 4 || columns[x%4] < 0.5, vec4{float32(x/4) + columns[x%4], float32(x % 4), columns[x%4]})
	})
	c := half(`layout(location = 0) centroid in vec4 v; void main() { colour = vec4(v.x, gl_SampleMaskIn[0], 0, 0); gl_SampleMask[0] = ~2; }`)
	c.expect(func(x, _ int) vec4 {
		return []vec4{{0.5, 15}, {}, {0.5, 15}, {0.5, 15}, {1.375, 5}, {}, {1.375, 5}, {}}[x]
	})
	samples := c.Colours[0]
	c.Colours[0] = render.Bytes(make([]vec4, 2))
	if err := render.Resolve(t.Context(), floats, 2, 1, samples, c.Colours[0]); err != nil {
		t.Fatal(err)
	}
	c.expect(func(x, _ int) vec4 { return []vec4{{0.375, 11.25}, {0.6875, 2.5}}[x] })
}

func TestPointsLinesAndPolygonModes(t *testing.T) {
	t.Parallel()
	c := newCanvas(t, passOn, `void main() { colour = vec4(gl_PointCoord, 1, 0); }`, render.State{Topology: render.PointList}, plain, 8, 8)
	c.draw(of([]vec4{c.at(3, 4, 0), c.at(-0.5, 0, 0)}, each(vec4{3: 4}, 2))) // a point whose centre is outside is dropped
	c.expect(func(x, y int) vec4 {
		s, t := centre(x-1, y-2)
		return when(x >= 1 && x < 5 && y >= 2 && y < 6, vec4{s / 4, t / 4, 1})
	})
	c = newCanvas(t, passOn, showData, render.State{Topology: render.LineStrip, LineWidth: 2}, plain, 8, 8)
	c.draw(of([]vec4{c.at(-4, 3, 0), c.at(6, 3, 0)}, []vec4{{-4}, {6}}))
	c.expect(func(x, y int) vec4 { return when(x < 6 && (y == 2 || y == 3), vec4{float32(x) + 0.5}) })
	c = newCanvas(t, passOn, showData, render.State{Polygon: render.PolygonPoint, Cull: render.CullBack}, plain, 8, 8)
	c.draw(of(slices.Concat(c.box(6.5, 1.5, 1.5, 5.5, 0), c.box(0.5, 0.5, 7.5, 7.5, 0)), each(red, 12)))
	c.expect(func(x, y int) vec4 { return when((x == 1 || x == 6) && (y == 1 || y == 5), red) })
}

func TestIndicesInstancesAndFormats(t *testing.T) {
	t.Parallel()
	c := newCanvas(t, `layout(location = 0) in vec2 corner; layout(location = 1) in vec4 tint; layout(location = 0) out vec4 v;
		void main() { gl_Position = vec4((corner + vec2(0, gl_InstanceIndex)) / 2 - 1, 0, 1); v = tint; }`, showData,
		render.State{Topology: render.TriangleStrip, Restart: true, Cull: render.CullFront, Attributes: []render.Attribute{
			{Location: 0, Format: "R8G8_USCALED", Stride: 3}, {Location: 1, Format: "R16_SNORM", PerInstance: true},
		}}, plain, 4, 4)
	c.draw(render.Draw{
		Vertices: [][]byte{{9, 9, 9, 0, 0, 9, 1, 0, 9, 0, 1, 9, 1, 1, 9, 2, 0, 9, 4, 0, 9, 2, 1, 9, 4, 1}, render.Bytes([]int16{0, 32767, -32767})},
		Indices:  []byte{7, 0, 1, 2, 3, 255, 4, 5, 6, 7}, IndexBytes: 1, VertexOffset: 1, First: 1, Count: 9, FirstInstance: 1, Instances: 3,
	})
	c.expect(func(x, y int) vec4 { return when(x != 1 && y > 0, vec4{[]float32{0, 1, -1, 0}[y], 0, 0, 1}) })
}

func TestDistancesViewportAndScissor(t *testing.T) {
	t.Parallel()
	c := newCanvas(t, `layout(location = 0) in vec4 position; layout(location = 1) in vec4 data;
		void main() { gl_Position = position; gl_ClipDistance[0] = position.y; gl_CullDistance[0] = data.x; }`,
		`void main() { colour = vec4(1, gl_FragCoord.z, 0, 0); }`, render.State{Colours: adding}, plain, 8, 8)
	whole := c.box(-9, -9, 20, 20, 0.5)
	d := of(slices.Concat(whole, whole), slices.Concat([]vec4{{1}, {-1}, {-1}, {1}, {-1}, {-1}}, each(vec4{-1}, 6)))
	d.Viewport, d.Scissor = render.Viewport{X: 2, Y: 7, Width: 6, Height: -6, MinDepth: 0.5, MaxDepth: 1}, new(image.Rect(0, 0, 7, 8))
	c.draw(d)
	c.expect(func(x, y int) vec4 { return when(x >= 2 && x < 7 && y >= 1 && y < 4, vec4{1, 0.75}) })
}

func TestInputAttachmentsAndVertexEffects(t *testing.T) {
	t.Parallel()
	seen, before := make([]uint32, 8), []vec4{{1}, {2}, {3}, {4}, {5}, {6}}
	c := newCanvas(t, `layout(binding = 1) buffer B { uint seen[]; };
		void main() { atomicAdd(seen[gl_VertexIndex], 1); gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, 1); }`,
		`layout(input_attachment_index = 0, binding = 0) uniform subpassInput before; void main() { colour = 2 * subpassLoad(before); }`, render.State{}, plain, 3, 2,
		compute.At(0, 0, compute.Image{Format: floats, Width: 3, Height: 2, Texels: compute.Buffer(before)}.Resource()), compute.At(0, 1, compute.Buffer(seen)))
	c.draw(render.Draw{Count: 3})
	c.expect(func(x, y int) vec4 { return scaled(before[3*y+x], 2) })
	if !slices.Equal(seen, []uint32{1, 1, 1, 0, 0, 0, 0, 0}) {
		t.Errorf("the vertices ran %v times", seen)
	}
}

func TestAFindingNamesItsPixel(t *testing.T) {
	t.Parallel()
	c := newCanvas(t, "", `layout(binding = 0) buffer B { vec4 table[]; }; void main() { colour = table[int(gl_FragCoord.x) + int(gl_FragCoord.y)]; }`,
		render.State{}, compute.Options{Bounds: spirv2ll.BoundsChecked}, 7, 3, compute.At(0, 0, compute.Buffer(make([]vec4, 8))))
	err := c.call.Draw(t.Context(), c.Target, render.Draw{})
	if found, ok := errors.AsType[*compute.CheckError](err); !ok || found.Findings[0].Stage != "fragment" || found.Findings[0].Group != [3]uint32{6, 2} {
		t.Errorf("got %v", err)
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	vertex, fragment, one := glsl(t, "vert", passOn), glsl(t, "frag", showData), []render.Colour{{Format: floats}}
	geometry := glsl(t, "geom", `layout(points) in; layout(points, max_vertices = 1) out; void main() { EmitVertex(); }`)
	for _, c := range []struct {
		vertex, fragment render.Shader
		state            render.State
		message          string
	}{
		{vertex, glsl(t, "frag", `layout(location = 0) flat in ivec2 n; void main() { colour = n.xyxy; }`), render.State{Colours: one}, "location 0&vec4&ivec2"},
		{vertex, glsl(t, "frag", `layout(location = 5) in float f; void main() { colour = vec4(f); }`), render.State{Colours: one}, "location 5&float"},
		{vertex, fragment, render.State{Colours: []render.Colour{{Format: "R8_UINT"}}}, "location 0&vec4"},
		{vertex, fragment, render.State{Attributes: []render.Attribute{{Format: floats}}}, "location 1"},
		{vertex, fragment, render.State{Samples: 2}, "1 or 4 samples"},
		{render.Shader{}, render.Shader{Module: []byte(strings.Replace(gradient, "OpReturn", "%again = OpFunctionCall %void %self\nOpReturn", 1) + `
			%self = OpFunction %void None %function
			%top = OpLabel
			%deeper = OpFunctionCall %void %self
			OpReturn
			OpFunctionEnd`)}, render.State{}, "recursion"},
		{geometry, fragment, render.State{}, "Geometry"},
		{fragment, fragment, render.State{}, "no vertex shader"},
	} {
		_, err := render.NewPipeline(t.Context(), c.vertex, c.fragment, c.state, plain)
		if err == nil || slices.ContainsFunc(strings.Split(c.message, "&"), func(part string) bool { return !strings.Contains(err.Error(), part) }) {
			t.Errorf("got %v, want %s", err, c.message)
		}
	}
	c := newCanvas(t, passOn, showData, render.State{}, plain, 4, 4)
	two := make([][]byte, 2)
	for _, d := range []render.Draw{
		{}, {Vertices: two, Indices: []byte{0}, IndexBytes: 1, Count: 3}, {Vertices: two, Indices: []byte{}}, {Vertices: two, Viewport: render.Viewport{Width: 1e9}},
	} {
		if err := c.call.Draw(t.Context(), c.Target, d); !errors.Is(err, spirv2ll.ErrOptions) {
			t.Errorf("%+v gave %v", d, err)
		}
	}
	c.Height++
	if err := c.call.Draw(t.Context(), c.Target, of(nil, nil)); !errors.Is(err, spirv2ll.ErrOptions) {
		t.Errorf("too small a target gave %v", err)
	}
}
