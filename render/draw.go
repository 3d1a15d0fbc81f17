package render

import (
	"cmp"
	"context"
	"encoding/binary"
	"image"
	"math"
	"runtime"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/internal/picture"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/raster"
)

// Target is the memory of a state's attachments. Texels lie without gaps: samples vary fastest, then x, then y from the top.
type Target struct {
	Width, Height int
	Colours       [][]byte
	Depth         []byte
}

// Clear is what attachments are set to.
type Clear struct {
	// Colours are by location; one that is left out is all zeros. An attachment of integers takes them as they are.
	Colours [][4]float64
	Depth   float32
	Stencil uint8
}

// Viewport has an X, a Y, a Width and a Height in pixels, and a MinDepth and a MaxDepth. A negative height turns the picture over.
type Viewport = raster.Viewport

// Draw says what to draw. The zero value suits a pipeline without a vertex shader.
type Draw struct {
	// Vertices has the memory of each attribute, in order. Past its end an attribute is zeros.
	Vertices [][]byte
	// Indices, if it is not nil, has one of IndexBytes for each vertex: 1, 2 or 4. VertexOffset is added to each.
	Indices      []byte
	IndexBytes   int
	VertexOffset int32
	// First and Count pick vertices, or indices.
	First, Count uint32
	// Zero Instances is one.
	FirstInstance, Instances uint32

	// The zero Viewport is the whole target, with depths from 0 to 1. A nil Scissor cuts nothing.
	Viewport Viewport
	Scissor  *image.Rectangle
	// Clear, if set, clears the whole target first. That is faster than [State.Clear] and then a draw.
	Clear *Clear

	// Threads and Quiet are as in [compute.Launch].
	Threads int
	Quiet   bool
}

// Bytes returns the memory of a slice of plain data, without a copy.
func Bytes[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(*new(T))))
}

func checkSize(width, height int) error {
	if min(width, height) < 1 || max(width, height) > abi.MaxSide {
		return options.Wrong("a picture's sides can be 1 to %d pixels, not %d by %d", abi.MaxSide, width, height)
	}
	return nil
}

// NewTarget allocates the state's attachments, as zeros.
func (s *State) NewTarget(width, height int) (*Target, error) {
	state, err := s.convert()
	if err := cmp.Or(err, checkSize(width, height)); err != nil {
		return nil, err
	}
	allocate := func(bytes uint32) []byte {
		if bytes == 0 {
			return nil
		}
		return hostmem.Aligned(width*height*state.Samples*int(bytes), abi.ArenaAlign)
	}
	t := &Target{Width: width, Height: height, Depth: allocate(state.DepthLayout.Bytes)}
	for _, c := range state.Colours {
		t.Colours = append(t.Colours, allocate(c.Layout.Bytes))
	}
	return t, nil
}

// Clear sets all of a target's attachments.
func (s *State) Clear(t *Target, c Clear) error {
	state, err := s.convert()
	if err != nil {
		return err
	}
	target, err := t.convert(&state)
	if err == nil {
		target.Clear(c.convert(&state))
	}
	return err
}

func (t *Target) convert(state *raster.State) (*raster.Target, error) {
	err, made := checkSize(t.Width, t.Height), &raster.Target{Width: t.Width, Height: t.Height}
	attachment := func(what string, data []byte, texelBytes uint32) raster.Attachment {
		a := raster.Attachment{Data: data, PixelBytes: int(texelBytes) * state.Samples}
		a.Pitch = a.PixelBytes * t.Width
		switch align := uintptr(min(4, texelBytes&-texelBytes)); {
		case texelBytes == 0 || err != nil:
			return raster.Attachment{}
		case len(data) < a.Pitch*t.Height:
			err = options.Wrong("a %s attachment of %dx%d needs %d bytes, but has %d", what, t.Width, t.Height, a.Pitch*t.Height, len(data))
		case hostmem.Address(data)%align != 0:
			err = options.Wrong("a %s attachment must start at a multiple of %d bytes", what, align)
		}
		return a
	}
	if len(t.Colours) != len(state.Colours) {
		return nil, options.Wrong("the state has %d colour attachments, and the target %d", len(state.Colours), len(t.Colours))
	}
	for i, c := range state.Colours {
		made.Colours[i] = attachment("colour", t.Colours[i], c.Layout.Bytes)
	}
	made.Depth = attachment("depth", t.Depth, state.DepthLayout.Bytes)
	return made, err
}

func (c *Clear) convert(state *raster.State) *raster.Clear {
	made := new(raster.Clear)
	for i, attachment := range state.Colours {
		var words [4]uint32
		for channel := 0; i < len(c.Colours) && channel < len(words); channel++ {
			switch x := c.Colours[i][channel]; attachment.Layout.Numeric {
			case abi.Uint:
				words[channel] = uint32(min(max(x, 0), math.MaxUint32))
			case abi.Sint:
				words[channel] = uint32(int32(min(max(x, math.MinInt32), math.MaxInt32)))
			default:
				words[channel] = math.Float32bits(float32(x))
			}
		}
		if attachment.Layout.Bytes > 0 {
			made.Colours[i] = raster.ClearRow(picture.EncodeWords(&abi.Format{TexelLayout: attachment.Layout}, words[:]), state.Samples)
		}
	}
	if layout := state.DepthLayout; layout.Bytes > 0 {
		depth := float32(0)
		if c.Depth > 0 { // and so not NaN
			depth = min(c.Depth, 1)
		}
		texel := uint64(math.Float32bits(depth))
		if layout.Depth.Bits < 32 { // in floats, as a fragment's is
			texel = uint64(math.RoundToEven(float64(depth * float32(uint32(1)<<layout.Depth.Bits-1))))
		}
		texel |= uint64(c.Stencil) & (1<<layout.Stencil.Bits - 1) << layout.Stencil.Offset
		made.Depth = raster.ClearRow(binary.LittleEndian.AppendUint64(nil, texel)[:layout.Bytes], state.Samples)
	}
	return made
}

// Draw returns when the target is done. If ctx ends first, it returns ctx's error once the tiles in
// progress are. What shaders that were compiled to report find is a [*compute.CheckError].
func (c *Call) Draw(ctx context.Context, t *Target, d Draw) error {
	p := c.pipeline
	target, err := t.convert(&p.raster.State)
	if err != nil {
		return err
	}
	if p.covers {
		d.Indices, d.First, d.Count = nil, 0, 3
	}
	draw := raster.Draw{
		Bound: c.bound, Target: target, First: d.First, Count: d.Count, FirstInstance: d.FirstInstance, Instances: max(d.Instances, 1),
		Viewport: cmp.Or(d.Viewport, Viewport{Width: float32(t.Width), Height: float32(t.Height), MaxDepth: 1}),
		Scissor:  abi.Rect{X1: abi.MaxSide, Y1: abi.MaxSide}, Threads: d.Threads, Quiet: d.Quiet,
	}
	if d.Indices != nil {
		draw.Indices, draw.IndexBytes, draw.VertexOffset = d.Indices, d.IndexBytes, d.VertexOffset
	}
	if d.Scissor != nil {
		r := d.Scissor.Intersect(image.Rect(0, 0, t.Width, t.Height))
		draw.Scissor = abi.Rect{X0: int32(r.Min.X), Y0: int32(r.Min.Y), X1: int32(r.Max.X), Y1: int32(r.Max.Y)}
	}
	if d.Clear != nil {
		draw.Clear = d.Clear.convert(&p.raster.State)
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	draw.Streams, err = p.streams(d.Vertices, &pins)
	if err := cmp.Or(err, d.check(), checkViewport(draw.Viewport)); err != nil {
		return err
	}
	return p.raster.Draw(ctx, &draw)
}

func (d *Draw) check() error {
	switch end := uint64(d.First) + uint64(d.Count); {
	case d.Threads < 0 || d.Threads > engine.MaxThreads:
		return options.Wrong("there can be 1 to %d threads, not %d", engine.MaxThreads, d.Threads)
	case end > math.MaxUint32:
		return options.Wrong("%d vertices overflow their 32-bit indices", end)
	case d.Indices == nil:
	case d.IndexBytes != 1 && d.IndexBytes != 2 && d.IndexBytes != 4:
		return options.Wrong("an index has 1, 2 or 4 bytes, not %d", d.IndexBytes)
	case end > uint64(len(d.Indices)/d.IndexBytes):
		return options.Wrong("the draw takes %d indices, and there are %d", end, len(d.Indices)/d.IndexBytes)
	}
	return nil
}

func checkViewport(v Viewport) error {
	const reach = abi.GuardBand - raster.MaxSize
	isNear := func(x float32) bool { return x >= -reach && x <= reach }
	isDepth := func(z float32) bool { return z >= 0 && z <= 1 }
	if v.Width > 0 && isNear(v.X) && isNear(v.Y) && isNear(v.X+v.Width) && isNear(v.Y+v.Height) && isDepth(v.MinDepth) && isDepth(v.MaxDepth) {
		return nil
	}
	return options.Wrong("the viewport %v must have a width, lie within %d pixels of the corner, and have depths from 0 to 1", v, reach)
}

func (p *Pipeline) streams(vertices [][]byte, pins *runtime.Pinner) ([]abi.Stream, error) {
	if len(vertices) != len(p.strides) {
		return nil, options.Wrong("the pipeline has %d attributes, and the draw has vertices for %d", len(p.strides), len(vertices))
	}
	streams := make([]abi.Stream, len(vertices))
	for i, data := range vertices {
		if len(data) > abi.MaxBufferBytes {
			return nil, options.Wrong("an attribute can have %d bytes, not %d", abi.MaxBufferBytes, len(data))
		}
		if spare := len(data) - int(p.raster.Attributes[i].Bytes()); spare >= 0 {
			pins.Pin(&data[0])
			streams[i] = abi.Stream{Address: hostmem.Address(data), Count: uint32(spare/p.strides[i] + 1), Stride: uint32(p.strides[i])}
		}
	}
	return streams, nil
}
