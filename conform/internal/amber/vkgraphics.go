package amber

import (
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/conform/internal/harness"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/render"
)

// vertexData reads a section whose first line has LOCATION/FORMAT for each column.
func (v *vkScript) vertexData() func() {
	var columns []*column
	return func() {
		if columns != nil {
			for _, c := range columns {
				for range c.t.itemValues() {
					c.add(v.datum(c.t.scalar, v.word()))
				}
			}
			return
		}
		for _, word := range v.rest() {
			location, format, _ := strings.Cut(word, "/")
			c := v.newColumn("the vertex data at location "+location, v.attributeType(format))
			columns = append(columns, c)
			v.pipeline.graphics.streams = append(v.pipeline.graphics.streams, stream{
				buffer: c.buffer, Attribute: render.Attribute{Location: uint32(v.countOf(location)), Format: c.t.vertexFormat(), Stride: c.t.itemBytes()},
			})
		}
	}
}

// attributeType takes a format, or OpenGL's TYPE/GLSL_TYPE where that needs no conversion.
func (v *vkScript) attributeType(format string) dataType {
	stored, seen, isOpenGL := strings.Cut(format, "/")
	if !isOpenGL {
		return v.texelType(format)
	}
	v.words = append([]string{seen}, v.words...)
	t := v.glslType()
	if scalarNamed(stored) != t.scalar {
		v.stop(harness.Needs("vertex data of the type %s", format))
	}
	return t
}

// column is a buffer that grows as the script is read.
type column struct {
	*buffer
	values []uint64
}

func (v *vkScript) newColumn(name string, t dataType) *column {
	c := &column{buffer: v.newBuffer(name)}
	c.t, c.fill = t, func(*harness.Session) error { t.store(c.data, c.values); return nil }
	return c
}

func (c *column) add(value uint64) {
	c.values = append(c.values, value)
	c.size = c.t.bytes(len(c.values))
}

func (v *vkScript) indices() func() {
	c := v.newColumn("the indices", newType(datafile.U32, 1, 1))
	v.pipeline.graphics.indices = c.buffer
	return func() {
		for v.more() {
			c.add(v.value(datafile.U32, v.word()))
		}
	}
}

// framebuffer makes the attachments, when a command first needs them.
func (v *vkScript) framebuffer() *graphics {
	g := &v.pipeline.graphics
	if g.colours[0].buffer != nil {
		return g
	}
	g.colours[0].buffer = v.newBuffer("the framebuffer")
	g.colours[0].t = v.texelType(v.colourFormat)
	if v.depthFormat != "" {
		g.depth.buffer = v.newBuffer("the depth buffer")
		g.depth.t = v.texelType(v.depthFormat)
	}
	v.sizeAttachments(g)
	return g
}

func (v *vkScript) clearCommand() {
	switch g := v.framebuffer(); {
	case v.accept("color"):
		g.clearColour = [4]float64{v.float(), v.float(), v.float(), v.float()}
	case v.accept("depth"):
		g.clearDepth = v.single()
	case v.accept("stencil"):
		g.clearStencil = uint8(v.count())
	default:
		v.add(v.clear(*g))
	}
}

func (v *vkScript) drawCommand() {
	g := v.framebuffer()
	if v.choose("rect", "arrays") == 0 {
		isOrtho := v.accept("ortho")
		if v.accept("patch") {
			v.stop(harness.Needs("tessellation"))
		}
		area := [4]float32{v.single(), v.single(), v.single(), v.single()}
		if isOrtho {
			area = g.toClipSpace(area)
		}
		v.add(v.draw(v.pipeline, rectangle(area)))
		return
	}
	var d drawing
	for v.peek() == "indexed" || v.peek() == "instanced" {
		d.isIndexed = v.word() == "indexed" || d.isIndexed
	}
	d.topology, d.first, d.count = v.topology(), v.count(), v.count()
	if v.more() {
		d.instances = v.count()
	}
	v.add(v.draw(v.pipeline, d))
}

// probeColour reads the rest of [relative] probe [rect|all] rgb[a] (X, Y[, WIDTH, HEIGHT]) (R, G, B[, A]).
func (v *vkScript) probeColour(isRelative bool) {
	g := v.framebuffer()
	v.words = strings.Fields(strings.NewReplacer("(", " ", ")", " ", ",", " ").Replace(strings.Join(v.words, " ")))
	isRectangle, isAll := v.accept("rect"), v.accept("all")
	p := colourProbe{buffer: g.colours[0].buffer, want: make([]float64, 3+v.choose("rgb", "rgba")), tolerances: v.tolerances, width: g.width, height: g.height}
	pixels := func(side int) int {
		if isRelative {
			return int(v.single() * float32(side))
		}
		return int(v.float())
	}
	if !isAll {
		p.x, p.y, p.width, p.height = pixels(g.width), pixels(g.height), 1, 1
	}
	if isRectangle {
		p.width, p.height = pixels(g.width), pixels(g.height)
	}
	for i := range p.want {
		p.want[i] = v.float()
	}
	v.add(check(v.line, p.check))
}

// setting reads the value of a field of Vulkan's pipeline state, and reports whether the word names one.
func (v *vkScript) setting(word string) bool {
	g := &v.pipeline.graphics
	for i, value := range v.words { // as AmberScript spells them
		for _, prefix := range [...]string{"COMPARE_OP", "STENCIL_OP", "BLEND_OP", "BLEND_FACTOR", "POLYGON_MODE", "CULL_MODE", "FRONT_FACE"} {
			if name, ok := strings.CutPrefix(value, "VK_"+prefix+"_"); ok {
				v.words[i] = strings.ToLower(strings.TrimSuffix(name, "_BIT"))
			}
		}
	}
	switches := map[string][]*bool{
		"primitiveRestartEnable": {&g.state.Restart}, "depthClampEnable": {&g.state.Depth.Clamp}, "blendEnable": {&g.blends},
		"depthTestEnable": {&g.state.Depth.Test}, "depthWriteEnable": {&g.state.Depth.Write}, "depthBoundsTestEnable": {&g.state.Depth.TestBounds},
		"stencilTestEnable": {&g.state.Front.Test, &g.state.Back.Test}, "depthBiasEnable": {&v.isBiased},
	}[word]
	number := map[string]*float32{
		"lineWidth": &g.state.LineWidth, "minDepthBounds": &g.state.Depth.Bounds[0], "maxDepthBounds": &g.state.Depth.Bounds[1],
		"depthBiasConstantFactor": &v.bias.Constant, "depthBiasSlopeFactor": &v.bias.Slope, "depthBiasClamp": &v.bias.Clamp,
	}[word]
	blendField := slices.Index([]string{"srcColorBlendFactor", "dstColorBlendFactor", "colorBlendOp", "srcAlphaBlendFactor", "dstAlphaBlendFactor", "alphaBlendOp"}, word)
	side, stencilField, _ := strings.Cut(word, ".")
	switch face := map[string]*render.Stencil{"front": &g.state.Front, "back": &g.state.Back}[side]; {
	case switches != nil:
		*switches[0] = v.choose("false", "true", "0", "1")%2 == 1
		*switches[len(switches)-1] = *switches[0]
	case number != nil:
		*number = v.single()
	case blendField >= 0:
		v.blendSetting(&g.blend, blendField)
	case face != nil:
		return v.stencilSetting(face, slices.Index([]string{"failOp", "passOp", "depthFailOp", "compareOp", "compareMask", "writeMask", "reference"}, stencilField))
	default:
		return v.otherSetting(word, g)
	}
	g.state.DepthBias = map[bool]render.DepthBias{true: v.bias}[v.isBiased]
	return true
}

func (v *vkScript) otherSetting(word string, g *graphics) bool {
	switch word {
	case "depthCompareOp":
		g.state.Depth.Compare = abi.CompareOp(v.choose(compareOps...))
	case "polygonMode":
		g.state.Polygon = render.PolygonMode(v.choose(polygonModes...))
	case "cullMode":
		g.state.Cull = render.CullMode(v.choose("none", "front", "back", "front_and_back"))
	case "frontFace":
		g.state.FrontClockwise = v.choose("counter_clockwise", "clockwise") == 1
	case "topology": // each draw says its own
		v.topology()
	case "colorWriteMask":
		g.keep = 0xf
		for name := range strings.FieldsFuncSeq(strings.Join(v.rest(), " "), func(c rune) bool { return c == '|' || c == ' ' }) {
			channel := slices.Index([]string{"R", "G", "B", "A"}, strings.TrimSuffix(strings.TrimPrefix(name, "VK_COLOR_COMPONENT_"), "_BIT"))
			if channel < 0 {
				v.failf("%q is not a channel", name)
				break
			}
			g.keep &^= 1 << channel
		}
	case "logicOpEnable", "logicOp", "rasterizerDiscardEnable", "patch":
		v.stop(harness.Needs("the setting %s", word))
	default:
		return false
	}
	return true
}
