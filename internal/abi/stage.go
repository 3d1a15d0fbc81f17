package abi

import (
	"cmp"
	"slices"

	"github.com/spirv2ll/spirv2ll/spirv"
)

// A vertex or a fragment shader is a kernel whose first slot has the address of a VertexBatch or of a Tile.
// One call does all of that, whatever workgroups it is asked for.

// StageKind tells the stages apart.
type StageKind uint8

// The stages.
const (
	NoStage StageKind = iota
	VertexStage
	FragmentStage
)

// String returns the stage as messages name it.
func (k StageKind) String() string { return [...]string{"compute", "vertex", "fragment"}[k] }

// Limits of a pipeline.
const (
	MaxAttributes = 32
	MaxColours    = 8
	MaxDistances  = 8 // of clip distances, and of cull distances
	MaxSamples    = 4
	// MaxSide is the width and the height of the largest picture.
	MaxSide = 1 << 14
)

// Stage is the state of a pipeline that is compiled into a shader. With no Kind, a vertex shader
// reads each input in its own type and keeps all outputs, and a fragment shader writes four words for each output.
type Stage struct {
	Kind StageKind

	// A vertex shader fetches Attributes, and keeps Varyings. A fragment shader adds to them what it needs.
	Attributes []Attribute
	Varyings   []Varying

	// The rest is for a fragment shader. Edges is 3, or 4 if the primitives are lines or points.
	Edges, Samples int
	// IsLarge says that primitives cover many pixels, so that more lanes than a register holds would be used.
	IsLarge                        bool
	ClipDistances                  int
	SampleShading, AlphaToCoverage bool
	// SampleMask has a bit for each sample that is never covered.
	SampleMask     uint32
	Colours        []ColourState // by location
	BlendConstants [4]float32
	DepthLayout    DepthLayout
	Depth          DepthState
	Stencil        [2]StencilState // front and back
}

// Attribute is how a vertex shader's input lies in memory.
type Attribute struct {
	Location uint32
	Layout   TexelLayout
	// IsScaled has integers converted to floats. Doubles, if not 0, counts channels of 64 bits, and there is no Layout.
	IsScaled    bool
	Doubles     int
	PerInstance bool
}

// Varying names a word that goes from one stage to the next: four times a location, plus a component.
type Varying uint32

// The built-in varyings.
const (
	FirstClipDistance Varying = 1<<30 + iota*MaxDistances
	FirstCullDistance
	LayerVarying
	ViewportVarying
)

// Port is an input or an output of a stage that is a scalar or a vector.
type Port struct {
	Name                       string
	Location, Component, Index uint32
	// Scalar is like f32, i32 or u16.
	Scalar string
	Count  int
	// IsFlat says that a fragment shader does not interpolate it.
	IsFlat bool
}

// Interface describes a compiled stage.
type Interface struct {
	Kind            StageKind
	Inputs, Outputs []Port
	// Varyings are those that follow a VertexBlock, in order.
	Varyings      []Varying
	ClipDistances int
}

// ColourState says how a fragment's output reaches an attachment. Without Bytes in its Layout there is none.
type ColourState struct {
	Layout TexelLayout
	// Keep has a bit for each channel that is not written, red lowest.
	Keep          uint8
	Blends        bool
	Colour, Alpha BlendEquation
}

// BlendEquation combines a fragment's colour with the attachment's.
type BlendEquation struct {
	Source, Destination BlendFactor
	Op                  BlendOp
}

// BlendFactor is what a colour is multiplied by.
type BlendFactor uint32

// The factors, numbered as in Vulkan.
const (
	FactorZero BlendFactor = iota
	FactorOne
	FactorSrcColour
	FactorOneMinusSrcColour
	FactorDstColour
	FactorOneMinusDstColour
	FactorSrcAlpha
	FactorOneMinusSrcAlpha
	FactorDstAlpha
	FactorOneMinusDstAlpha
	FactorConstantColour
	FactorOneMinusConstantColour
	FactorConstantAlpha
	FactorOneMinusConstantAlpha
	FactorSrcAlphaSaturate
	FactorSrc1Colour
	FactorOneMinusSrc1Colour
	FactorSrc1Alpha
	FactorOneMinusSrc1Alpha
)

// BlendOp joins the two products.
type BlendOp uint32

// The operations, numbered as in Vulkan.
const (
	BlendAdd BlendOp = iota
	BlendSubtract
	BlendReverseSubtract
	BlendMin
	BlendMax
)

// DepthLayout is a texel of depth and stencil. A depth of 32 bits is a float, and any other is normalised.
type DepthLayout struct {
	Bytes          uint32
	Depth, Stencil Channel
}

// DepthState is the depth test, and the test of the attachment's depth against bounds.
type DepthState struct {
	Test, Write, Clamp bool
	Compare            CompareOp
	TestBounds         bool
	Bounds             [2]float32
}

// StencilState is the stencil test for one facing.
type StencilState struct {
	Test                              bool
	Fail, Pass, DepthFail             StencilOp
	Compare                           CompareOp
	CompareMask, WriteMask, Reference uint8
}

// StencilOp is what becomes of a stencil value.
type StencilOp uint32

// The operations, numbered as in Vulkan.
const (
	StencilKeep StencilOp = iota
	StencilZero
	StencilReplace
	StencilIncrementAndClamp
	StencilDecrementAndClamp
	StencilInvert
	StencilIncrementAndWrap
	StencilDecrementAndWrap
)

// Bytes is the size of an attribute.
func (a *Attribute) Bytes() uint32 { return a.Layout.Bytes + 8*uint32(a.Doubles) }

// PlainAttributes gives each location of a vertex shader's inputs an attribute of whole words, in order.
func PlainAttributes(inputs []Port) (attributes []Attribute) {
	for _, p := range inputs {
		n := slices.IndexFunc(attributes, func(a Attribute) bool { return a.Location == p.Location })
		if n < 0 {
			n, attributes = len(attributes), append(attributes, Attribute{Location: p.Location})
		}
		if a := &attributes[n]; p.Is64() {
			a.Doubles = max(a.Doubles, int(p.Component)/2+p.Count)
		} else if words := min(int(p.Component)+p.Count, 4); 4*words > int(a.Layout.Bytes) {
			a.Layout = p.PlainFormat(words).TexelLayout
		}
	}
	slices.SortFunc(attributes, func(a, b Attribute) int { return cmp.Compare(a.Location, b.Location) })
	return attributes
}

// Is64 reports whether each of the port's components takes two words.
func (p *Port) Is64() bool { return p.Scalar[1:] == "64" }

// PlainFormat returns the format of so many 32-bit channels of the port's kind of number.
func (p *Port) PlainFormat(channels int) *Format {
	return parseFormat("R32G32B32A32"[:3*channels] + map[byte]string{'f': "_SFLOAT", 'i': "_SINT", 'u': "_UINT"}[p.Scalar[0]])
}

// Model returns the execution model of the kernel's entry point.
func (k *Kernel) Model() spirv.ExecutionModel {
	switch {
	case !k.Shader:
		return spirv.ExecutionModelKernel
	case k.Stage == nil:
		return spirv.ExecutionModelGLCompute
	case k.Stage.Kind == VertexStage:
		return spirv.ExecutionModelVertex
	}
	return spirv.ExecutionModelFragment
}
