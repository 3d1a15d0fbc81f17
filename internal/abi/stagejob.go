package abi

import "unsafe"

// Positions in the picture are whole numbers of subpixels, and lie within GuardBand pixels of its corner.
const (
	SubpixelBits = 8
	Subpixels    = 1 << SubpixelBits
	GuardBand    = 2 * MaxSide
)

// VertexBatch is the work of one call of a vertex shader.
type VertexBatch struct {
	// Vertices and Instances are the addresses of Count indices each. The last is repeated to the end of its block.
	Vertices, Instances uintptr
	// Output has room for the blocks.
	Output                   uintptr
	Count                    uint32
	BaseVertex, BaseInstance uint32
	// Scale and Centre are the viewport's, with x and y in subpixels.
	Scale, Centre [3]float32
	// Streams are in the order of Stage.Attributes.
	Streams [MaxAttributes]Stream
}

// Stream is the memory of an attribute. An index of Count or more reads zeros.
type Stream struct {
	Address       uintptr
	Count, Stride uint32
}

// BlockVertices is how many vertices a block holds. A word of each is a row of it.
const BlockVertices = 64

// VertexBlock is shaded vertices. A row for each varying follows it.
type VertexBlock struct {
	// X, Y and Z are in the picture, and Q is 1/w. They mean nothing if the vertex is Unprojected.
	X, Y      [BlockVertices]int32
	Z, Q      [BlockVertices]float32
	Outcode   [BlockVertices]Outcode
	PointSize [BlockVertices]float32
	Position  [4][BlockVertices]float32
}

// RowBytes is the step from one word of a vertex to the next.
const RowBytes = 4 * BlockVertices

// BlockBytes is the size of a block with so many varyings, and so the offset of the next one's row.
func BlockBytes(varyings int) uintptr {
	return unsafe.Sizeof(VertexBlock{}) + uintptr(varyings)*RowBytes
}

// Outcode has a bit for each half-space that a vertex is outside.
type Outcode uint32

// The bits of an outcode. The first six are the sides of the view volume.
const (
	OutLeft Outcode = 1 << iota
	OutRight
	OutTop
	OutBottom
	OutNear
	OutFar
	// Unprojected is for a vertex that is behind the eye, beyond the guard band or not finite. It is no half-space.
	Unprojected
	// OutDistance is the first of a bit for each clip distance, then for each cull distance.
	OutDistance
)

// Tile is the work of one call of a fragment shader: a list of primitives, as far as they lie in a rectangle.
type Tile struct {
	// Primitives is the address of Count addresses of a Primitive.
	Primitives uintptr
	Count      uint32
	// Height is the picture's.
	Height uint32
	// Bounds has rows that span less than 2 GiB, unless the stage IsLarge.
	Bounds     Rect
	DepthRange [2]float32 // the least and the greatest
	Colours    [MaxColours]Surface
	Depth      Surface
}

// Rect is the pixels from X0 and Y0 up to X1 and Y1.
type Rect struct{ X0, Y0, X1, Y1 int32 }

// Surface is an attachment's memory. Address is that of the picture's first pixel, and a pixel's samples lie together.
type Surface struct {
	Address uintptr
	Pitch   int64
}

// Primitive is a triangle or a parallelogram in the picture. Clipping and widening change only
// its corners, each of which says how much it has of the original vertices.
type Primitive struct {
	// Corners go clockwise, with y down. A point's start at its top left.
	Corners [4]Corner
	// Vertices have the address of each one's X in its block. The first provokes.
	Vertices  [3]uintptr
	Bounds    Rect
	ID        uint32
	IsBack    uint32
	DepthBias float32
}

// Corner has what is linear across the picture. UQ and VQ are Q times the weights of the second and the third vertex.
type Corner struct {
	X, Y         int32
	Z, Q, UQ, VQ float32
}

// SamplePositions are Vulkan's standard ones for four samples, in subpixels.
var SamplePositions = [MaxSamples][2]int32{{96, 32}, {224, 96}, {32, 160}, {160, 224}}
