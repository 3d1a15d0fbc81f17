package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/raster"
)

// State is what a pipeline fixes, as a VkGraphicsPipelineCreateInfo does. Formats have Vulkan's names
// without VK_FORMAT_. The zero value fills a list of triangles, and needs only a colour attachment to be of use.
type State struct {
	// Attributes say how the vertex shader's inputs lie in memory. If it is nil, each location
	// is an array of its own type, with small numbers widened to 32 bits: see [Pipeline.Inputs].
	Attributes []Attribute
	Topology   Topology
	// Restart has the largest index start a new strip, fan or list.
	Restart bool

	Polygon        PolygonMode
	Cull           CullMode
	FrontClockwise bool
	// LineWidth is in pixels. Zero is 1.
	LineWidth float32
	DepthBias DepthBias

	// Samples is 1 or 4. Zero is 1.
	Samples                        int
	SampleShading, AlphaToCoverage bool
	// DroppedSamples has a bit for each sample that nothing covers: the inverse of Vulkan's mask.
	DroppedSamples uint32

	// Colours are the attachments, by location.
	Colours        []Colour
	BlendConstants [4]float32

	// DepthFormat is empty for no attachment, or D16_UNORM, X8_D24_UNORM_PACK32, D32_SFLOAT, S8_UINT, D24_UNORM_S8_UINT, which has
	// stencil in the last of four bytes, D16_UNORM_S8_UINT, which has it in the third of four, or D32_SFLOAT_S8_UINT, in the fifth of eight.
	DepthFormat string
	Depth       Depth
	Front, Back Stencil
}

// Attribute is the memory of one of a vertex shader's locations.
type Attribute struct {
	Location uint32
	Format   string
	// Stride is in bytes. Zero leaves no gap.
	Stride      int
	PerInstance bool
}

// Count returns how many vertices have the attribute in so many bytes, or 0 if it has no meaning.
func (a *Attribute) Count(bytes int) int {
	converted, err := a.convert()
	if size := int(converted.Bytes()); err == nil && bytes >= size {
		return (bytes-size)/cmp.Or(a.Stride, size) + 1
	}
	return 0
}

// Colour is a colour attachment. One without a Format is absent.
type Colour struct {
	Format string
	// Blend is nil to replace what is there. Integers are never blended.
	Blend *Blend
	// Keep has a bit for each channel that is not written, red lowest.
	Keep uint8
}

// Blend says how a fragment's colour and alpha are combined with the attachment's.
type Blend struct{ Colour, Alpha Equation }

// Equation is a Source and a Destination [Factor], and the [BlendOp] that joins the products.
type Equation = abi.BlendEquation

// Factor is what a colour is multiplied by.
type Factor = abi.BlendFactor

// The factors, numbered as in Vulkan.
const (
	Zero                   Factor = abi.FactorZero
	One                    Factor = abi.FactorOne
	SrcColour              Factor = abi.FactorSrcColour
	OneMinusSrcColour      Factor = abi.FactorOneMinusSrcColour
	DstColour              Factor = abi.FactorDstColour
	OneMinusDstColour      Factor = abi.FactorOneMinusDstColour
	SrcAlpha               Factor = abi.FactorSrcAlpha
	OneMinusSrcAlpha       Factor = abi.FactorOneMinusSrcAlpha
	DstAlpha               Factor = abi.FactorDstAlpha
	OneMinusDstAlpha       Factor = abi.FactorOneMinusDstAlpha
	ConstantColour         Factor = abi.FactorConstantColour
	OneMinusConstantColour Factor = abi.FactorOneMinusConstantColour
	ConstantAlpha          Factor = abi.FactorConstantAlpha
	OneMinusConstantAlpha  Factor = abi.FactorOneMinusConstantAlpha
	SrcAlphaSaturate       Factor = abi.FactorSrcAlphaSaturate
	Src1Colour             Factor = abi.FactorSrc1Colour
	OneMinusSrc1Colour     Factor = abi.FactorOneMinusSrc1Colour
	Src1Alpha              Factor = abi.FactorSrc1Alpha
	OneMinusSrc1Alpha      Factor = abi.FactorOneMinusSrc1Alpha
)

// BlendOp joins two colours.
type BlendOp = abi.BlendOp

// The operations, numbered as in Vulkan.
const (
	Add             BlendOp = abi.BlendAdd
	Subtract        BlendOp = abi.BlendSubtract
	ReverseSubtract BlendOp = abi.BlendReverseSubtract
	Min             BlendOp = abi.BlendMin
	Max             BlendOp = abi.BlendMax
)

// Depth is the depth test.
type Depth struct {
	// Write counts only with Test. Clamp limits depths to the viewport's, in place of clipping.
	Test, Write, Clamp bool
	Compare            compute.CompareOp
	// TestBounds drops a sample unless the attachment's depth there is within Bounds.
	TestBounds bool
	Bounds     [2]float32
}

// Stencil is the stencil test for one facing.
type Stencil struct {
	Test                              bool
	Fail, Pass, DepthFail             StencilOp
	Compare                           compute.CompareOp
	CompareMask, WriteMask, Reference uint8
}

// StencilOp is what becomes of a stencil value.
type StencilOp = abi.StencilOp

// The operations, numbered as in Vulkan.
const (
	StencilKeep              StencilOp = abi.StencilKeep
	StencilZero              StencilOp = abi.StencilZero
	StencilReplace           StencilOp = abi.StencilReplace
	StencilIncrementAndClamp StencilOp = abi.StencilIncrementAndClamp
	StencilDecrementAndClamp StencilOp = abi.StencilDecrementAndClamp
	StencilInvert            StencilOp = abi.StencilInvert
	StencilIncrementAndWrap  StencilOp = abi.StencilIncrementAndWrap
	StencilDecrementAndWrap  StencilOp = abi.StencilDecrementAndWrap
)

// DepthBias has the Constant and the Slope factor and the Clamp of what is added to a triangle's depths.
type DepthBias = raster.DepthBias

// Topology says how vertices make primitives.
type Topology = raster.Topology

// The topologies.
const (
	TriangleList  Topology = raster.TriangleList
	TriangleStrip Topology = raster.TriangleStrip
	TriangleFan   Topology = raster.TriangleFan
	LineList      Topology = raster.LineList
	LineStrip     Topology = raster.LineStrip
	PointList     Topology = raster.PointList
)

// PolygonMode says what is drawn of a triangle.
type PolygonMode = raster.PolygonMode

// The modes.
const (
	PolygonFill  PolygonMode = raster.Fill
	PolygonLine  PolygonMode = raster.Edges
	PolygonPoint PolygonMode = raster.Corners
)

// CullMode has a bit for each facing that is not drawn.
type CullMode = raster.CullMode

// The facings.
const (
	CullFront CullMode = raster.CullFront
	CullBack  CullMode = raster.CullBack
)

// convert checks the state.
func (s *State) convert() (state raster.State, err error) {
	state = raster.State{
		Topology: s.Topology, Restarts: s.Restart, Polygon: s.Polygon, Cull: s.Cull, IsFrontClockwise: s.FrontClockwise,
		LineWidth: cmp.Or(s.LineWidth, 1), Bias: s.DepthBias,
		Stage: abi.Stage{
			Samples: cmp.Or(s.Samples, 1), SampleShading: s.SampleShading, AlphaToCoverage: s.AlphaToCoverage, SampleMask: s.DroppedSamples,
			BlendConstants: s.BlendConstants, Depth: abi.DepthState(s.Depth), Stencil: [2]abi.StencilState{abi.StencilState(s.Front), abi.StencilState(s.Back)},
		},
	}
	switch {
	case s.Topology > PointList || s.Polygon > PolygonPoint || s.Cull > CullFront|CullBack || max(s.Depth.Compare, s.Front.Compare, s.Back.Compare) > compute.CompareAlways ||
		max(s.Front.Fail, s.Front.Pass, s.Front.DepthFail, s.Back.Fail, s.Back.Pass, s.Back.DepthFail) > StencilDecrementAndWrap:
		return state, options.Wrong("an enumeration of the state is out of range")
	case state.Samples != 1 && state.Samples != abi.MaxSamples:
		return state, options.Wrong("there can be 1 or %d samples, not %d", abi.MaxSamples, s.Samples)
	case !(state.LineWidth > 0 && state.LineWidth <= raster.MaxSize):
		return state, options.Wrong("a line can be up to %d pixels wide, not %g", raster.MaxSize, s.LineWidth)
	case len(s.Colours) > abi.MaxColours:
		return state, options.Wrong("there can be %d colour attachments, not %d", abi.MaxColours, len(s.Colours))
	}
	state.DepthLayout, err = depthLayout(s.DepthFormat)
	for _, c := range s.Colours {
		colour, failure := c.convert()
		state.Colours, err = append(state.Colours, colour), cmp.Or(err, failure)
	}
	if s.Attributes != nil {
		state.Attributes = []abi.Attribute{}
	}
	for i, a := range s.Attributes {
		attribute, failure := a.convert()
		if slices.ContainsFunc(s.Attributes[:i], func(old Attribute) bool { return old.Location == a.Location }) {
			failure = options.Wrong("location %d has two attributes", a.Location)
		}
		state.Attributes, err = append(state.Attributes, attribute), cmp.Or(err, failure)
	}
	return state, err
}

func plainName(format string) string {
	return strings.TrimPrefix(strings.ToUpper(format), "VK_FORMAT_")
}

func formatNamed(name string) (*abi.Format, error) {
	format, err := abi.FormatNamed(name)
	switch {
	case err != nil:
		return nil, options.Wrong("%v", err)
	case format.Channels[0].Bits == 64:
		return nil, options.Wrong("%s has channels of 64 bits, which no attachment can", format.Name)
	}
	return format, nil
}

func (c *Colour) convert() (state abi.ColourState, err error) {
	if c.Format == "" {
		return state, nil
	}
	format, err := formatNamed(c.Format)
	if err != nil {
		return state, err
	}
	state = abi.ColourState{Layout: format.TexelLayout, Keep: c.Keep & 0xf, Blends: c.Blend != nil}
	if c.Blend != nil {
		state.Colour, state.Alpha = c.Blend.Colour, c.Blend.Alpha
	}
	switch {
	case max(state.Colour.Source, state.Colour.Destination, state.Alpha.Source, state.Alpha.Destination) > OneMinusSrc1Alpha || max(state.Colour.Op, state.Alpha.Op) > Max:
		err = options.Wrong("a blend factor or operation is out of range")
	case format.Numeric == abi.SharedExponent && state.Keep&7 != 0:
		err = options.Wrong("the channels of %s cannot be written apart", format.Name)
	}
	return state, err
}

func (a *Attribute) convert() (abi.Attribute, error) {
	const maxStride = 1 << 20
	name, made := plainName(a.Format), abi.Attribute{Location: a.Location, PerInstance: a.PerInstance}
	if a.Stride < 0 || a.Stride > maxStride {
		return made, options.Wrong("the stride at location %d can be up to %d bytes, not %d", a.Location, maxStride, a.Stride)
	}
	channels, numeric, _ := strings.Cut(name, "_")
	if slices.Contains([]string{"R64", "R64G64", "R64G64B64", "R64G64B64A64"}, channels) && slices.Contains([]string{"SFLOAT", "SINT", "UINT"}, numeric) {
		made.Doubles = strings.Count(channels, "64")
		return made, nil
	}
	made.IsScaled = strings.Contains(name, "SCALED") && !strings.HasPrefix(name, "R32")
	if made.IsScaled {
		name = strings.Replace(name, "SCALED", "INT", 1)
	}
	format, err := formatNamed(name)
	if err == nil {
		made.Layout = format.TexelLayout
	}
	return made, err
}

func depthLayout(format string) (abi.DepthLayout, error) {
	of := func(bytes, depthBits, stencilAt, stencilBits uint32) abi.DepthLayout {
		return abi.DepthLayout{Bytes: bytes, Depth: abi.Channel{Bits: depthBits}, Stencil: abi.Channel{Offset: stencilAt, Bits: stencilBits}}
	}
	layout, ok := map[string]abi.DepthLayout{
		"": {}, "D16_UNORM": of(2, 16, 0, 0), "X8_D24_UNORM_PACK32": of(4, 24, 0, 0), "D32_SFLOAT": of(4, 32, 0, 0), "S8_UINT": of(1, 0, 0, 8),
		"D16_UNORM_S8_UINT": of(4, 16, 16, 8), "D24_UNORM_S8_UINT": of(4, 24, 24, 8), "D32_SFLOAT_S8_UINT": of(8, 32, 32, 8),
	}[plainName(format)]
	if !ok {
		return layout, options.Wrong("%q is not a format of depth or stencil", format)
	}
	return layout, nil
}
