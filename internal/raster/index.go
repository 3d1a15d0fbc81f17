package raster

import (
	"encoding/binary"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
)

// primitives counts those that so many vertices make.
func (t Topology) primitives(vertices uint32) uint32 {
	corners := uint32(t.corners())
	if t.isList() {
		return vertices / corners
	}
	return max(vertices, corners-1) - (corners - 1)
}

func (t Topology) isList() bool { return t == TriangleList || t == LineList || t == PointList }

// appendPositions appends where the vertices of some primitives are, counted from base. Each one's first provokes.
func (t Topology) appendPositions(list []uint32, base, first, count uint32) []uint32 {
	if corners := uint32(t.corners()); t.isList() {
		for i := range count * corners {
			list = append(list, base+first*corners+i)
		}
		return list
	}
	for i := first; i < first+count; i++ {
		switch at := base + i; t {
		case TriangleStrip:
			list = append(list, at, at+1+i%2, at+2-i%2)
		case TriangleFan:
			list = append(list, at+1, at+2, base)
		default:
			list = append(list, at, at+1)
		}
	}
	return list
}

// lookUp replaces positions by the indices there.
func (d *Draw) lookUp(list []uint32) {
	switch indices := d.Indices; d.IndexBytes {
	case 1:
		for i, at := range list {
			list[i] = uint32(indices[at])
		}
	case 2:
		for i, at := range list {
			list[i] = uint32(binary.LittleEndian.Uint16(indices[2*int(at):]))
		}
	case 4:
		for i, at := range list {
			list[i] = binary.LittleEndian.Uint32(indices[4*int(at):])
		}
	}
}

func (d *drawing) countPrimitives() {
	d.perInstance = uint64(d.Topology.primitives(d.Count))
	if d.Restarts && d.IndexBytes != 0 {
		d.positions = []uint32{}
		start, end, restart := d.First, d.First+d.Count, uint32(1<<(8*d.IndexBytes)-1)
		for at := start; at < end; at++ {
			index := [...]uint32{at}
			d.lookUp(index[:])
			if index[0] == restart {
				d.positions, start = d.Topology.appendPositions(d.positions, start, 0, d.Topology.primitives(at-start)), at+1
			}
		}
		d.positions = d.Topology.appendPositions(d.positions, start, 0, d.Topology.primitives(end-start))
		d.perInstance = uint64(len(d.positions) / d.Topology.corners())
	}
	d.total = d.perInstance * uint64(d.Instances)
}

// indexer finds the vertices of a chunk, most of them once.
type indexer struct {
	// vertices and instances are what is to be shaded. corners has the place in them of each corner of each primitive.
	vertices, instances []uint32
	corners             []uint32
	// seen has a guess at an index's place, by its low bits.
	seen [4096]uint16
}

// collect takes some of the draw's primitives, which may be of several instances.
func (x *indexer) collect(d *drawing, first, count uint64) {
	const most = 3*chunkPrimitives + abi.BlockVertices
	x.vertices, x.instances, x.corners = slices.Grow(x.vertices[:0], most), slices.Grow(x.instances[:0], most), x.corners[:0]
	clear(x.seen[:])
	corners := uint64(d.Topology.corners())
	for count > 0 {
		within, start := first%d.perInstance, len(x.corners)
		n := min(count, d.perInstance-within)
		if d.positions != nil {
			x.corners = append(x.corners, d.positions[within*corners:(within+n)*corners]...)
		} else {
			x.corners = d.Topology.appendPositions(x.corners, d.First, uint32(within), uint32(n))
		}
		d.lookUp(x.corners[start:])
		x.merge(x.corners[start:], uint32(d.VertexOffset))
		for len(x.instances) < len(x.vertices) {
			x.instances = append(x.instances, d.FirstInstance+uint32(first/d.perInstance))
		}
		first, count = first+n, count-n
	}
}

// merge replaces the indices of one instance by places. Whether one is new cannot be predicted, so it has no branch.
func (x *indexer) merge(indices []uint32, offset uint32) {
	start, vertices := uint32(len(x.vertices)), x.vertices[:cap(x.vertices)]
	next := start
	for i, index := range indices {
		index += offset
		vertices[next] = index
		guess := &x.seen[index%uint32(len(x.seen))]
		place := max(uint32(*guess), start)
		if vertices[place] != index {
			place = next
		}
		*guess, indices[i], next = uint16(place), place, max(next, place+1)
	}
	x.vertices = vertices[:next]
}

// pad repeats the last vertex to the end of its block.
func (x *indexer) pad() {
	for last := len(x.vertices) - 1; len(x.vertices)%abi.BlockVertices != 0; {
		x.vertices, x.instances = append(x.vertices, x.vertices[last]), append(x.instances, x.instances[last])
	}
}
