package raster

import (
	"math"
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
)

// view is what follows from a draw's viewport and scissor.
type view struct {
	// scale and centre have x and y in subpixels.
	scale, centre [3]float32
	// bounds holds all that is drawn.
	bounds abi.Rect
	// A primitive is dropped if all its vertices have one of rejects, and clipped if any has one of clips.
	rejects, clips abi.Outcode
	// toFirst and toEnd are added to the least and the greatest of a primitive's coordinates, to round them to the pixels whose samples lie between.
	toFirst, toEnd int32
}

const (
	sides      = abi.OutLeft | abi.OutRight | abi.OutTop | abi.OutBottom
	nearAndFar = abi.OutNear | abi.OutFar
)

func (d *drawing) setView() {
	v := d.Viewport
	d.view = view{
		scale:  [3]float32{v.Width / 2 * abi.Subpixels, v.Height / 2 * abi.Subpixels, v.MaxDepth - v.MinDepth},
		centre: [3]float32{(v.X + v.Width/2) * abi.Subpixels, (v.Y + v.Height/2) * abi.Subpixels, v.MinDepth},
		bounds: intersection(d.Scissor, d.Target.bounds()), rejects: ^abi.Unprojected, clips: abi.Unprojected | nearAndFar | sides,
		toFirst: abi.Subpixels/2 - 1, toEnd: abi.Subpixels / 2,
	}
	if d.Samples > 1 {
		const margin = abi.Subpixels / 8 // between a pixel's sides and the nearest samples
		d.toFirst, d.toEnd = margin-1, abi.Subpixels-margin
	}
	if d.Depth.Clamp {
		d.rejects, d.clips = d.rejects&^nearAndFar, d.clips&^nearAndFar
	}
	// Triangles need not be clipped to sides that lie between pixels.
	inside := abi.Rect{X0: int32(v.X), Y0: int32(min(v.Y, v.Y+v.Height)), X1: int32(v.X + v.Width), Y1: int32(max(v.Y, v.Y+v.Height))}
	isFraction := func(x float32) bool { return x != float32(int32(x)) }
	if d.fills() && !slices.ContainsFunc([]float32{v.X, v.Y, v.Width, v.Height}, isFraction) {
		d.bounds, d.clips = intersection(d.bounds, inside), d.clips&^sides
	}
}

func (d *drawing) fills() bool { return d.Topology.corners() == 3 && d.Polygon == Fill }

// chunk is some primitives in a row, with their shaded vertices.
type chunk struct {
	blocks     []byte
	blockBytes uintptr
	primitives []abi.Primitive
	// bins has, for each tile, the primitives that may touch it. Clipping makes at most a dozen of one.
	bins [][]uint16
}

// vertex is a shaded one.
type vertex struct {
	block *abi.VertexBlock
	at    uint32
}

func (c *chunk) vertex(place uint32) vertex {
	block := unsafe.Add(unsafe.Pointer(unsafe.SliceData(c.blocks)), uintptr(place/abi.BlockVertices)*c.blockBytes)
	return vertex{(*abi.VertexBlock)(block), place % abi.BlockVertices}
}

func (v vertex) address() uintptr { return uintptr(unsafe.Pointer(&v.block.X[v.at])) }

func (v vertex) outcode() abi.Outcode { return v.block.Outcode[v.at] }

// geometry is a drawing as the pool.Runner of its chunks.
type geometry drawing

func (r *geometry) Run(seat int, first, count uint64) bool {
	d := (*drawing)(r)
	t := d.threads[seat]
	t.batch = d.batch
	for n := first; n < first+count; n++ {
		start := (d.firstChunk + n) * chunkPrimitives
		t.indexer.collect(d, start, min(chunkPrimitives, d.total-start))
		if !d.shadeVertices(t, d.chunks[n]) {
			return false
		}
		d.assemble(d.chunks[n], t.indexer.corners, uint32(start%d.perInstance))
	}
	return true
}

func (d *drawing) shadeVertices(t *thread, c *chunk) bool {
	x := &t.indexer
	t.batch.Count, c.blockBytes = uint32(len(x.vertices)), abi.BlockBytes(d.varyings)
	x.pad()
	if bytes := len(x.vertices) / abi.BlockVertices * int(c.blockBytes); len(c.blocks) < bytes {
		c.blocks = hostmem.Aligned(bytes, abi.ArenaAlign)
	}
	t.batch.Vertices, t.batch.Instances = uintptr(unsafe.Pointer(&x.vertices[0])), uintptr(unsafe.Pointer(&x.instances[0]))
	t.batch.Output = hostmem.Address(c.blocks)
	return d.launch(t, d.vertex, unsafe.Pointer(&t.batch))
}

// assemble bins the primitives whose corners are at these places. The first has an id.
func (d *drawing) assemble(c *chunk, places []uint32, id uint32) {
	c.primitives, c.bins = slices.Grow(c.primitives[:0], len(places)/d.Topology.corners()), slices.Grow(c.bins[:0], d.columns*d.rows)[:d.columns*d.rows]
	for i := range c.bins {
		c.bins[i] = c.bins[i][:0]
	}
	corners, isPlain := d.Topology.corners(), d.fills() && d.Bias == DepthBias{}
	for ; len(places) > 0; places = places[corners:] {
		first, second, third := c.vertex(places[0]), c.vertex(places[min(1, corners-1)]), c.vertex(places[corners-1])
		switch x, y, z := first.outcode(), second.outcode(), third.outcode(); {
		case x&y&z&d.rejects != 0:
		case isPlain && (x|y|z)&d.clips == 0:
			d.addWhole(c, first, second, third, id)
		default:
			source := sourcePrimitive{drawing: d, chunk: c, vertices: [3]vertex{first, second, third}, id: id}
			source.add((x|y|z)&d.clips != 0)
		}
		id++
		if uint64(id) == d.perInstance {
			id = 0
		}
	}
}

// cross is twice the area of a triangle, which is positive if it goes clockwise in the picture.
func cross(x0, y0, x1, y1, x2, y2 int32) int64 {
	return int64(x1-x0)*int64(y2-y0) - int64(y1-y0)*int64(x2-x0)
}

// facing gives 1 for the back, which a triangle without area shows.
func (d *drawing) facing(area int64) (isBack uint32, isCulled bool) {
	if area == 0 || (area > 0) != d.IsFrontClockwise {
		isBack = 1
	}
	return isBack, d.Cull&(CullFront<<isBack) != 0
}

// pixelsOf gives those that a box of subpixels may cover, and whether there are any.
func (d *drawing) pixelsOf(left, top, right, bottom int32) (r abi.Rect, ok bool) {
	r.X0, r.Y0 = max((left+d.toFirst)>>abi.SubpixelBits, d.bounds.X0), max((top+d.toFirst)>>abi.SubpixelBits, d.bounds.Y0)
	r.X1, r.Y1 = min((right+d.toEnd)>>abi.SubpixelBits, d.bounds.X1), min((bottom+d.toEnd)>>abi.SubpixelBits, d.bounds.Y1)
	return r, r.X0 < r.X1 && r.Y0 < r.Y1
}

// addWhole is the common case of sourcePrimitive.add: a filled triangle that needs no clipping and no bias.
func (d *drawing) addWhole(c *chunk, first, second, third vertex, id uint32) {
	x0, y0, x1, y1 := first.block.X[first.at], first.block.Y[first.at], second.block.X[second.at], second.block.Y[second.at]
	x2, y2 := third.block.X[third.at], third.block.Y[third.at]
	area := cross(x0, y0, x1, y1, x2, y2)
	isBack, isCulled := d.facing(area)
	if isCulled || area == 0 {
		return
	}
	bounds, ok := d.pixelsOf(min(x0, x1, x2), min(y0, y1, y2), max(x0, x1, x2), max(y0, y1, y2))
	if !ok {
		return
	}
	p, turned := d.bin(c, bounds), int(uint64(area)>>63)
	p.ID, p.IsBack, p.DepthBias, p.Vertices = id, isBack, 0, [3]uintptr{first.address(), second.address(), third.address()}
	q1, q2 := second.block.Q[second.at], third.block.Q[third.at]
	p.Corners[0] = abi.Corner{X: x0, Y: y0, Z: first.block.Z[first.at], Q: first.block.Q[first.at]}
	p.Corners[1+turned] = abi.Corner{X: x1, Y: y1, Z: second.block.Z[second.at], Q: q1, UQ: q1}
	p.Corners[2-turned] = abi.Corner{X: x2, Y: y2, Z: third.block.Z[third.at], Q: q2, VQ: q2}
}

// bin adds a primitive that has only its bounds yet.
func (d *drawing) bin(c *chunk, r abi.Rect) *abi.Primitive {
	n := len(c.primitives)
	c.primitives = slices.Grow(c.primitives, 1)[:n+1]
	for row := int(r.Y0) >> tileHeightBits; row <= int(r.Y1-1)>>tileHeightBits; row++ {
		for column := int(r.X0) >> tileWidthBits; column <= int(r.X1-1)>>tileWidthBits; column++ {
			bin := &c.bins[row*d.columns+column]
			*bin = append(*bin, uint16(n))
		}
	}
	c.primitives[n].Bounds = r
	return &c.primitives[n]
}

// MaxSize is the size of the largest point and the width of the widest line, in pixels.
const MaxSize = 1024

// sourcePrimitive is one of the draw's, on its way to being any number of abi.Primitive.
type sourcePrimitive struct {
	*drawing
	chunk    *chunk
	vertices [3]vertex
	id       uint32
	isBack   uint32
	bias     float32
}

func (s *sourcePrimitive) add(needsClipping bool) {
	var room [maxClipped]abi.Corner
	corners := room[:0]
	if needsClipping {
		corners = s.clip(corners)
	}
	for i := 0; !needsClipping && i < s.Topology.corners(); i++ {
		corners = append(corners, s.corner(i))
	}
	switch {
	case len(corners) < s.Topology.corners():
	case s.Topology.corners() == 1:
		s.addPoint(0)
	case s.Topology.corners() == 2:
		s.addLine(corners[0], corners[1])
	default:
		s.addPolygon(corners)
	}
}

func (s *sourcePrimitive) corner(i int) abi.Corner {
	b, at := s.vertices[i].block, s.vertices[i].at
	q := b.Q[at]
	return abi.Corner{X: b.X[at], Y: b.Y[at], Z: b.Z[at], Q: q, UQ: q * float32(i&1), VQ: q * float32(i>>1)}
}

func areaOf(a, b, c abi.Corner) int64 { return cross(a.X, a.Y, b.X, b.Y, c.X, c.Y) }

func (s *sourcePrimitive) addPolygon(corners []abi.Corner) {
	var area, largest int64
	for i := 2; i < len(corners); i++ {
		part := areaOf(corners[0], corners[i-1], corners[i])
		area += part
		if max(part, -part) > largest {
			largest, s.bias = max(part, -part), s.depthBias(corners[0], corners[i-1], corners[i])
		}
	}
	isBack, isCulled := s.facing(area)
	s.isBack = isBack
	switch {
	case isCulled:
	case s.Polygon == Edges:
		for i, from := range corners {
			s.addLine(from, corners[(i+1)%len(corners)])
		}
	case s.Polygon == Corners:
		for i, v := range s.vertices {
			if v.outcode()&s.clips == 0 {
				s.addPoint(i)
			}
		}
	default:
		if area < 0 {
			slices.Reverse(corners[1:])
		}
		for i := 2; i < len(corners); i++ {
			s.addCorners(corners[0], corners[i-1], corners[i])
		}
	}
}

// depthBias takes the most that Vulkan allows for the least difference that a normalised depth resolves.
func (s *sourcePrimitive) depthBias(a, b, c abi.Corner) float32 {
	if s.Bias == (DepthBias{}) {
		return 0
	}
	toB, toC, perArea := float64(b.Z)-float64(a.Z), float64(c.Z)-float64(a.Z), abi.Subpixels/float64(areaOf(a, b, c))
	slope := max(math.Abs((toB*float64(c.Y-a.Y)-toC*float64(b.Y-a.Y))*perArea), math.Abs((toC*float64(b.X-a.X)-toB*float64(c.X-a.X))*perArea))
	least := math.Ldexp(2, -int(s.DepthLayout.Depth.Bits))
	if s.DepthLayout.Depth.Bits%32 == 0 {
		_, exponent := math.Frexp(max(float64(max(a.Z, b.Z, c.Z, -a.Z, -b.Z, -c.Z)), 0x1p-126))
		least = math.Ldexp(1, exponent-24)
	}
	bias := float32(slope*float64(s.Bias.Slope) + least*float64(s.Bias.Constant))
	switch limit := s.Bias.Clamp; {
	case limit > 0:
		return min(bias, limit)
	case limit < 0:
		return max(bias, limit)
	}
	return bias
}

func moved(c abi.Corner, dx, dy int32) abi.Corner {
	c.X, c.Y = c.X+dx, c.Y+dy
	return c
}

// addLine adds the rectangle of Vulkan's strict lines.
func (s *sourcePrimitive) addLine(from, to abi.Corner) {
	dx, dy := float64(to.X-from.X), float64(to.Y-from.Y)
	if dx == 0 && dy == 0 {
		return
	}
	half := float64(s.LineWidth) * abi.Subpixels / 2 / math.Hypot(dx, dy)
	x, y := int32(math.Round(dy*half)), int32(math.Round(-dx*half))
	s.addCorners(moved(from, x, y), moved(to, x, y), moved(to, -x, -y), moved(from, -x, -y))
}

func (s *sourcePrimitive) addPoint(i int) {
	half, centre := int32(abi.Subpixels/2), s.corner(i)
	if size := s.vertices[i].block.PointSize[s.vertices[i].at]; size > 1 {
		half = int32(min(size, MaxSize)*abi.Subpixels/2 + 0.5)
	}
	s.addCorners(moved(centre, -half, -half), moved(centre, half, -half), moved(centre, half, half), moved(centre, -half, half))
}

// addCorners drops what has no area, or what rounding has turned over.
func (s *sourcePrimitive) addCorners(corners ...abi.Corner) {
	left, top, right, bottom := corners[0].X, corners[0].Y, corners[0].X, corners[0].Y
	for _, c := range corners[1:] {
		left, top, right, bottom = min(left, c.X), min(top, c.Y), max(right, c.X), max(bottom, c.Y)
	}
	bounds, ok := s.pixelsOf(left, top, right, bottom)
	if !ok || areaOf(corners[0], corners[1], corners[2]) <= 0 {
		return
	}
	p := s.bin(s.chunk, bounds)
	p.ID, p.IsBack, p.DepthBias = s.id, s.isBack, s.bias
	copy(p.Corners[:], corners)
	for i, v := range s.vertices {
		p.Vertices[i] = v.address()
	}
}
