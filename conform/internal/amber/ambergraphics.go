package amber

import (
	"cmp"
	"slices"

	"github.com/spirv2ll/spirv2ll/conform/internal/harness"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/render"
)

// The lists are in the order of Vulkan's numbers.
var (
	compareOps = []string{"never", "less", "equal", "less_or_equal", "greater", "not_equal", "greater_or_equal", "always"}
	stencilOps = []string{"keep", "zero", "replace", "increment_and_clamp", "decrement_and_clamp", "invert", "increment_and_wrap", "decrement_and_wrap"}
	blendOps   = []string{"add", "subtract", "reverse_subtract", "min", "max"}
	factors    = []string{
		"zero", "one", "src_color", "one_minus_src_color", "dst_color", "one_minus_dst_color", "src_alpha", "one_minus_src_alpha",
		"dst_alpha", "one_minus_dst_alpha", "constant_color", "one_minus_constant_color", "constant_alpha", "one_minus_constant_alpha",
		"src_alpha_saturate", "src1_color", "one_minus_src1_color", "src1_alpha", "one_minus_src1_alpha",
	}
	polygonModes = []string{"fill", "line", "point"}
)

func (r *reader) isOn() bool { return r.choose("off", "on") == 1 }

func (r *reader) single() float32 { return float32(r.float()) }

// after reads a keyword and the number that follows it.
func (r *reader) after(keyword string) float32 {
	r.expect(keyword)
	return r.single()
}

// graphicsSetting reads the rest of a line of a graphics pipeline, and reports whether the word starts one.
func (a *amberScript) graphicsSetting(word string, g *graphics) bool {
	switch word {
	case "VERTEX_DATA":
		a.vertexData(g)
	case "INDEX_DATA":
		g.indices = a.buffer()
	case "POLYGON_MODE":
		g.state.Polygon = render.PolygonMode(a.choose(polygonModes...))
	case "VIEWPORT":
		g.viewport = render.Viewport{X: a.single(), Y: a.single(), Width: a.after("SIZE"), Height: a.single(), MaxDepth: 1}
		for a.more() {
			*[...]*float32{&g.viewport.MinDepth, &g.viewport.MaxDepth}[a.choose("MIN_DEPTH", "MAX_DEPTH")] = a.single()
		}
	case "DEPTH":
		a.depth(&g.state)
	case "STENCIL":
		a.stencil(&g.state)
	case "BLEND":
		a.blend(g)
	case "PATCH_CONTROL_POINTS":
		a.stop(harness.Needs("tessellation"))
	default:
		return false
	}
	return true
}

func (a *amberScript) vertexData(g *graphics) {
	v := stream{buffer: a.buffer()}
	a.expect("LOCATION")
	v.Location = uint32(a.count())
	t := v.t
	for a.more() {
		switch word := a.word(); word {
		case "RATE":
			v.PerInstance = a.choose("vertex", "instance") == 1
		case "FORMAT":
			t = a.texelType(a.word())
		case "OFFSET":
			v.offset = a.count()
		case "STRIDE":
			v.Stride = a.count()
		default:
			a.failf("unknown setting %q of VERTEX_DATA", word)
		}
	}
	// Amber pads a format of three channels to four. We do not, so a buffer of such a format keeps our stride.
	if t.hasThreeChannels() && !v.t.hasThreeChannels() {
		t.columnBytes += t.scalar.Size()
	}
	v.Format, v.Stride = t.vertexFormat(), cmp.Or(v.Stride, t.itemBytes())
	g.streams = append(slices.DeleteFunc(slices.Clone(g.streams), func(old stream) bool { return old.Location == v.Location }), v)
}

func (a *amberScript) depth(state *render.State) {
	for a.inBlock() {
		switch word := a.word(); word {
		case "TEST":
			state.Depth.Test = a.isOn()
		case "WRITE":
			state.Depth.Write = a.isOn()
		case "CLAMP":
			state.Depth.Clamp = a.isOn()
		case "COMPARE_OP":
			state.Depth.Compare = abi.CompareOp(a.choose(compareOps...))
		case "BOUNDS":
			state.Depth.TestBounds, state.Depth.Bounds = true, [2]float32{a.after("min"), a.after("max")}
		case "BIAS":
			state.DepthBias = render.DepthBias{Constant: a.after("constant"), Clamp: a.after("clamp"), Slope: a.after("slope")}
		default:
			a.failf("unknown setting %q of DEPTH", word)
		}
	}
}

func (a *amberScript) stencil(state *render.State) {
	faces := [][]*render.Stencil{{&state.Front}, {&state.Back}, {&state.Front, &state.Back}}[a.choose("front", "back", "front_and_back")]
	for a.inBlock() {
		word := a.word()
		if word == "TEST" {
			state.Front.Test = a.isOn()
			state.Back.Test = state.Front.Test
			continue
		}
		value := a.words
		for _, face := range faces {
			a.words = value
			if !a.stencilSetting(face, slices.Index([]string{"FAIL_OP", "PASS_OP", "DEPTH_FAIL_OP", "COMPARE_OP", "COMPARE_MASK", "WRITE_MASK", "REFERENCE"}, word)) {
				a.failf("unknown setting %q of STENCIL", word)
				return
			}
		}
	}
}

// stencilSetting reads the value of a field, by its place in VkStencilOpState.
func (r *reader) stencilSetting(face *render.Stencil, field int) bool {
	switch {
	case field < 0:
		return false
	case field < 3:
		*[...]*render.StencilOp{&face.Fail, &face.Pass, &face.DepthFail}[field] = render.StencilOp(r.choose(stencilOps...))
	case field == 3:
		face.Compare = abi.CompareOp(r.choose(compareOps...))
	default:
		*[...]*uint8{&face.CompareMask, &face.WriteMask, &face.Reference}[field-4] = uint8(r.value(byteType.scalar, r.word()))
	}
	return true
}

func (a *amberScript) blend(g *graphics) {
	g.blends = true
	for a.inBlock() {
		a.blendSetting(&g.blend, a.choose("SRC_COLOR_FACTOR", "DST_COLOR_FACTOR", "COLOR_OP", "SRC_ALPHA_FACTOR", "DST_ALPHA_FACTOR", "ALPHA_OP"))
	}
}

// blendSetting reads the value of a field, by its place in VkPipelineColorBlendAttachmentState.
func (r *reader) blendSetting(blend *render.Blend, field int) {
	equation := [...]*render.Equation{&blend.Colour, &blend.Alpha}[field/3]
	switch {
	case field%3 < 2:
		*[...]*render.Factor{&equation.Source, &equation.Destination}[field%3] = render.Factor(r.choose(factors...))
	case r.more() && !slices.Contains(blendOps, r.peek()):
		r.stop(harness.Needs("the blend operation %s", r.peek()))
	default:
		equation.Op = render.BlendOp(r.choose(blendOps...))
	}
}

// attachment reads the rest of a BIND that draws into a buffer, and reports whether it is one.
func (a *amberScript) attachment(g *graphics, b *buffer) bool {
	switch {
	case a.accept("color"):
		a.expect("LOCATION")
		location, colour := a.count(), attachment{buffer: b}
		if a.accept("BASE_MIP_LEVEL") {
			colour.level = uint32(a.count())
		}
		if location >= len(g.colours) {
			a.stop(harness.Needs("more than %d colour attachments", len(g.colours)))
			break
		}
		g.colours[location] = colour
	case a.accept("depth_stencil"):
		g.depth = attachment{buffer: b}
	case a.accept("resolve"):
		g.resolves = append(slices.Clip(g.resolves), b)
	default:
		return false
	}
	return true
}

// run reads what follows RUN and its pipeline.
func (a *amberScript) run(p *pipeline) step {
	if !p.isGraphics {
		return a.dispatch(p)
	}
	const isRectangle, isArray = 0, 2
	kind := a.choose("DRAW_RECT", "DRAW_GRID", "DRAW_ARRAY")
	if kind == isArray {
		return a.draw(p, a.drawArray())
	}
	area := p.graphics.toClipSpace([4]float32{a.after("POS"), a.single(), a.after("SIZE"), a.single()})
	if kind == isRectangle {
		return a.draw(p, rectangle(area))
	}
	a.expect("CELLS")
	columns, rows := a.count(), a.count()
	if columns*rows > harness.MaxBytes/64 {
		a.failf("the grid has too many cells")
		return step{}
	}
	return a.draw(p, grid(area, columns, rows))
}

func (a *amberScript) drawArray() (d drawing) {
	a.expect("AS")
	d.topology, d.isIndexed = a.topology(), a.accept("INDEXED")
	for a.more() {
		*[...]*int{&d.first, &d.count, &d.firstInstance, &d.instances}[a.choose("START_IDX", "COUNT", "START_INSTANCE", "INSTANCE_COUNT")] = a.count()
	}
	return d
}

// clearValue reads the rest of a command that only says what a later CLEAR does, and reports whether the word starts one.
func (a *amberScript) clearValue(word string) bool {
	if word != "CLEAR_COLOR" && word != "CLEAR_DEPTH" && word != "CLEAR_STENCIL" {
		return false
	}
	switch g := &lookUp(a.reader, "pipeline", a.pipelines).graphics; word {
	case "CLEAR_COLOR":
		g.clearColour = [4]float64{a.float(), a.float(), a.float(), a.float()}
	case "CLEAR_DEPTH":
		g.clearDepth = a.single()
	default:
		g.clearStencil = uint8(a.count())
	}
	return true
}
