package amber

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/conform/internal/harness"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/render"
)

// passThrough is the vertex shader whose position is its input.
const passThrough = `OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main" %in %out
OpDecorate %in Location 0
OpDecorate %out BuiltIn Position
%void = OpTypeVoid
%signature = OpTypeFunction %void
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%vec4_in = OpTypePointer Input %vec4
%vec4_out = OpTypePointer Output %vec4
%in = OpVariable %vec4_in Input
%out = OpVariable %vec4_out Output
%main = OpFunction %void None %signature
%start = OpLabel
%position = OpLoad %vec4 %in
OpStore %out %position
OpReturn
OpFunctionEnd
`

// defaultSide is the width and the height of a framebuffer that a script gives no size.
const defaultSide = 250

// graphics is the part of a pipeline that draws. A command takes a copy, so later ones do not change it.
type graphics struct {
	// state lacks the attachments and the attributes.
	state  render.State
	blend  render.Blend
	blends bool
	keep   uint8

	width, height int
	viewport      render.Viewport
	colours       [abi.MaxColours]attachment
	depth         attachment
	resolves      []*buffer
	streams       []stream
	indices       *buffer
	// clearColour runs from 0 to clearScale.
	clearColour  [4]float64
	clearScale   float64
	clearDepth   float32
	clearStencil uint8
}

// attachment is a mip level of a buffer, which is nil if there is none.
type attachment struct {
	*buffer
	level uint32
}

// stream is the memory of a vertex attribute.
type stream struct {
	render.Attribute
	*buffer
	offset int
}

func newGraphics(clearScale float64) graphics {
	replace := render.Equation{Source: render.One}
	stencil := render.Stencil{Compare: abi.CompareAlways, CompareMask: 0xff, WriteMask: 0xff}
	return graphics{
		state: render.State{Depth: render.Depth{Compare: abi.CompareAlways}, Front: stencil, Back: stencil},
		blend: render.Blend{Colour: replace, Alpha: replace}, width: defaultSide, height: defaultSide, clearScale: clearScale, clearDepth: 1,
	}
}

// sizeAttachments gives the buffers that are drawn into the framebuffer's size, as Amber does whatever they had.
func (r *reader) sizeAttachments(g *graphics) {
	all := append(g.colours[:len(g.colours):len(g.colours)], g.depth)
	for _, b := range g.resolves {
		all = append(all, attachment{buffer: b})
	}
	for _, a := range all {
		if a.buffer == nil || r.err != nil {
			continue
		}
		if a.level >= max(a.shape.Levels, 1) || max(g.width, g.height)<<a.level > abi.MaxSide {
			r.failf("%s has no mip level %d of %dx%d", a.name, a.level, g.width, g.height)
			return
		}
		given := a.size
		a.shape.Width, a.shape.Height = uint32(g.width<<a.level), uint32(g.height<<a.level)
		r.sizeImage(a.buffer)
		if a.fill != nil {
			a.size = max(a.size, given)
		}
	}
}

func (a attachment) texels() ([]byte, error) {
	if a.buffer == nil {
		return nil, nil
	}
	offsets, err := a.shape.LevelOffsets(a.t.asTexel())
	if err != nil {
		return nil, err
	}
	if a.t.format == "" || offsets[a.level+1] > uint64(a.size) {
		return nil, fmt.Errorf("%s is no image that can be drawn into", a.name)
	}
	return a.data[offsets[a.level]:offsets[a.level+1]], nil
}

// fullState adds the attachments' formats and samples.
func (g *graphics) fullState() render.State {
	state := g.state
	for location, a := range g.colours {
		if a.buffer == nil {
			continue
		}
		colour := render.Colour{Format: a.t.format, Keep: g.keep}
		if g.blends {
			colour.Blend = &g.blend
		}
		state.Colours = append(append(state.Colours, make([]render.Colour, location-len(state.Colours))...), colour)
		state.Samples = int(a.shape.Samples)
	}
	if g.depth.buffer != nil {
		state.DepthFormat, state.Samples = g.depth.t.format, int(g.depth.shape.Samples)
	}
	return state
}

func (g *graphics) target(state *render.State) (t *render.Target, err error) {
	if state.Samples > 1 && state.Samples != abi.MaxSamples {
		return nil, harness.Needs("%d samples", state.Samples)
	}
	t = &render.Target{Width: g.width, Height: g.height}
	t.Depth, err = g.depth.texels()
	for _, a := range g.colours[:len(state.Colours)] {
		texels, failure := a.texels()
		t.Colours, err = append(t.Colours, texels), cmp.Or(err, failure)
	}
	return t, err
}

// resolve follows each clear and draw, since Amber ends a render pass there.
func (g *graphics) resolve(ctx context.Context, t *render.Target) error {
	for i, to := range g.resolves {
		if i >= len(t.Colours) || t.Colours[i] == nil || g.colours[i].t.format != to.t.format {
			return fmt.Errorf("%s has no colour attachment of its format to resolve", to.name)
		}
		if err := render.Resolve(ctx, to.t.format, t.Width, t.Height, t.Colours[i], to.bytes()); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) clear(g graphics) step {
	return step{r.line, func(ctx context.Context, _ *harness.Session) error {
		state := g.fullState()
		target, err := g.target(&state)
		if err != nil {
			return err
		}
		values := render.Clear{Depth: g.clearDepth, Stencil: g.clearStencil}
		for _, c := range state.Colours {
			colour := g.clearColour
			for i := 0; i < len(colour) && !strings.Contains(c.Format, "INT"); i++ {
				colour[i] /= g.clearScale
			}
			values.Colours = append(values.Colours, colour)
		}
		if err := state.Clear(target, values); err != nil {
			return err
		}
		return g.resolve(ctx, target)
	}}
}

// drawing is a command that draws.
type drawing struct {
	topology render.Topology
	// A count of 0 is the rest. As in Amber, first is added to the indices of an indexed draw.
	isIndexed                bool
	first, count             int
	firstInstance, instances int
	// corners, if set, are positions that stand for the pipeline's vertices.
	corners [][2]float32
}

// rectangle takes x, y, width and height in clip space.
func rectangle(r [4]float32) drawing {
	x, y, right, bottom := r[0], r[1], r[0]+r[2], r[1]+r[3]
	return drawing{topology: render.TriangleStrip, corners: [][2]float32{{x, bottom}, {x, y}, {right, bottom}, {right, y}}}
}

func grid(r [4]float32, columns, rows int) drawing {
	d := drawing{corners: [][2]float32{}}
	at := func(column, row int) [2]float32 {
		return [2]float32{r[0] + r[2]/float32(columns)*float32(column), r[1] + r[3]/float32(rows)*float32(row)}
	}
	for i := range columns * rows {
		x, y := i%columns, i/columns
		d.corners = append(d.corners, at(x+1, y+1), at(x, y+1), at(x, y), at(x, y), at(x+1, y), at(x+1, y+1))
	}
	return d
}

// toClipSpace converts a rectangle of pixels.
func (g *graphics) toClipSpace(r [4]float32) [4]float32 {
	width, height := float32(g.width), float32(g.height)
	return [4]float32{r[0]/width*2 - 1, r[1]/height*2 - 1, r[2] / width * 2, r[3] / height * 2}
}

// topology reads a name in any of Amber's spellings.
func (r *reader) topology() render.Topology {
	word := r.word()
	name := strings.TrimPrefix(strings.TrimPrefix(strings.ToUpper(word), "VK_PRIMITIVE_TOPOLOGY_"), "GL_")
	topology, ok := map[string]render.Topology{
		"TRIANGLE_LIST": render.TriangleList, "TRIANGLES": render.TriangleList, "TRIANGLE_STRIP": render.TriangleStrip, "TRIANGLE_FAN": render.TriangleFan,
		"LINE_LIST": render.LineList, "LINES": render.LineList, "LINE_STRIP": render.LineStrip, "POINT_LIST": render.PointList, "POINTS": render.PointList,
	}[name]
	switch {
	case strings.Contains(name, "ADJACENCY") || strings.HasPrefix(name, "PATCH"):
		r.stop(harness.Needs("the topology %s", word))
	case !ok:
		r.failf("%q is not a topology", word)
	}
	return topology
}

// vertexFormat names a type as an attribute. A vector of three is padded, and so no texel.
func (t dataType) vertexFormat() string {
	if t.format == "" && t.record == nil && t.columns == 1 {
		channels, numeric, _ := strings.Cut(newType(t.scalar, 1, 4).format, "_")
		three, _, _ := strings.Cut(channels, "A")
		return three + "_" + numeric
	}
	return t.format
}

func (r *reader) draw(p *pipeline, d drawing) step {
	g, stages := p.graphics, p.stages
	return step{r.line, func(ctx context.Context, s *harness.Session) error {
		state := g.fullState()
		state.Topology, state.Attributes = d.topology, []render.Attribute{}
		for _, v := range g.streams {
			state.Attributes = append(state.Attributes, v.Attribute)
		}
		if d.corners != nil {
			state.Attributes = []render.Attribute{{Format: "R32G32_SFLOAT"}}
		}
		compiled, err := p.compileGraphics(ctx, s, &stages, state)
		if err != nil {
			return err
		}
		bindings, err := p.bindings(s, compiled.Params()) // first, since it may move memory
		if err != nil {
			return err
		}
		call, err := compiled.Bind(bindings...)
		target, targetErr := g.target(&state)
		draw, drawErr := g.arguments(d)
		if err := cmp.Or(err, targetErr, drawErr); err != nil {
			return err
		}
		if err := call.Draw(ctx, target, draw); err != nil {
			return err
		}
		return g.resolve(ctx, target)
	}}
}

func (g *graphics) arguments(d drawing) (render.Draw, error) {
	draw := render.Draw{
		First: uint32(d.first), Count: uint32(d.count), FirstInstance: uint32(d.firstInstance), Instances: uint32(d.instances), Viewport: g.viewport,
	}
	if d.corners != nil {
		draw.Vertices, draw.Count = [][]byte{render.Bytes(d.corners)}, uint32(len(d.corners))
		return draw, nil
	}
	for _, v := range g.streams {
		draw.Vertices = append(draw.Vertices, v.bytes()[min(v.offset, v.size):])
	}
	available := 0
	switch {
	case d.isIndexed && (g.indices == nil || g.indices.t.scalar.IsFloat() || g.indices.t.scalar == datafile.U64):
		return draw, errors.New("an indexed draw needs indices")
	case d.isIndexed:
		draw.Indices, draw.IndexBytes, draw.First, draw.VertexOffset = g.indices.bytes(), g.indices.t.scalar.Size(), 0, int32(d.first)
		available = g.indices.size / draw.IndexBytes
	case len(g.streams) > 0:
		available = g.streams[0].size / g.streams[0].t.itemBytes()
	}
	draw.Count = cmp.Or(draw.Count, uint32(max(available-d.first, 0)))
	return draw, nil
}

// compileGraphics keeps a pipeline for each state, since a command says the topology and VkScript changes the rest.
func (p *pipeline) compileGraphics(ctx context.Context, s *harness.Session, stages *[stageCount]attached, state render.State) (*render.Pipeline, error) {
	described := state
	described.Colours = slices.Clone(state.Colours)
	key := fmt.Sprint(stages[vertexStage].entry, stages[fragmentStage].entry)
	for i, c := range state.Colours {
		key, described.Colours[i].Blend = key+fmt.Sprint(c.Blend), nil
	}
	key += fmt.Sprint(described)
	if p.drawn[key] != nil {
		return p.drawn[key], nil
	}
	if stages[vertexStage].shader == nil {
		return nil, errors.New("the pipeline has no vertex shader")
	}
	var shaders [stageCount]render.Shader
	for _, kind := range [...]stageKind{vertexStage, fragmentStage} {
		if a := &stages[kind]; a.shader != nil {
			module, err := a.module(ctx, s, kind)
			if err != nil {
				return nil, err
			}
			shaders[kind] = render.Shader{Module: module, Entry: a.entry, Specs: declaredSpecs(module, a.specs)}
		}
	}
	opts := s.Options
	opts.Lanes = cmp.Or(p.lanes, opts.Lanes)
	compiled, err := render.NewPipeline(ctx, shaders[vertexStage], shaders[fragmentStage], state, opts)
	if err != nil {
		return nil, err
	}
	s.Defer(func() { _ = compiled.Close() }) // shaders have no finalizers to fail
	if p.drawn == nil {
		p.drawn = map[string]*render.Pipeline{}
	}
	p.drawn[key] = compiled
	return compiled, nil
}
