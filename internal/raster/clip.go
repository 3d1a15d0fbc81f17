package raster

import (
	"math"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
)

// maxClipped is the most corners that six planes leave of a triangle.
const maxClipped = 9

// clipped is a point of a primitive in clip space.
type clipped struct {
	position [4]float64
	u, v     float64 // the weights of the second and the third vertex
	vertex   int     // which one it is, or -1
}

// plane has the points inside whose product with it is not negative.
type plane [4]float64

func (p *plane) distance(c *clipped) float64 {
	return p[0]*c.position[0] + p[1]*c.position[1] + p[2]*c.position[2] + p[3]*c.position[3]
}

const reach = abi.GuardBand * abi.Subpixels

// planes are the sides of the view volume, or of the guard band where that will do.
func (d *drawing) planes() (planes [6]plane) {
	for axis := range 2 {
		for side, sign := range [...]float64{1, -1} {
			p := &planes[2*axis+side]
			p[axis], p[3] = sign, 1
			if d.clips&sides == 0 {
				p[axis], p[3] = sign*float64(d.scale[axis]), reach+sign*float64(d.centre[axis])
			}
		}
	}
	if d.clips&nearAndFar != 0 {
		planes[4], planes[5] = plane{2: 1}, plane{2: -1, 3: 1}
	}
	return planes
}

// clip appends the corners of what is left of the primitive (Sutherland and Hodgman, 1974).
func (s *sourcePrimitive) clip(corners []abi.Corner) []abi.Corner {
	var rooms [2][maxClipped]clipped
	points, spare := rooms[0][:0], rooms[1][:0]
	for i, v := range s.vertices[:s.Topology.corners()] {
		point := clipped{u: float64(i & 1), v: float64(i >> 1), vertex: i}
		for axis := range point.position {
			point.position[axis] = float64(v.block.Position[axis][v.at])
		}
		if slices.ContainsFunc(point.position[:], func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }) {
			return nil
		}
		points = append(points, point)
	}
	for _, p := range s.planes() {
		points, spare = p.cut(points, spare[:0], s.Topology.corners() == 3), points
	}
	for i := range points {
		corner, ok := s.project(&points[i])
		if !ok {
			return nil
		}
		corners = append(corners, corner)
	}
	return corners
}

func (p *plane) cut(points, kept []clipped, isClosed bool) []clipped {
	for i := range points {
		from, to := &points[i], &points[(i+1)%len(points)]
		here, there := p.distance(from), p.distance(to)
		if here >= 0 {
			kept = append(kept, *from)
		}
		switch {
		case (here >= 0) == (there >= 0), !isClosed && i == len(points)-1:
		case here >= 0: // always from the inside, so that the triangle across an edge finds the same point
			kept = append(kept, between(from, to, here/(here-there)))
		default:
			kept = append(kept, between(to, from, there/(there-here)))
		}
	}
	return kept
}

func between(from, to *clipped, t float64) clipped {
	c := clipped{u: from.u + t*(to.u-from.u), v: from.v + t*(to.v-from.v), vertex: -1}
	for axis, x := range from.position {
		c.position[axis] = x + t*(to.position[axis]-x)
	}
	return c
}

// project leaves a vertex where its shader put it, as the neighbours that are not clipped do. It fails at the eye itself.
func (s *sourcePrimitive) project(c *clipped) (corner abi.Corner, ok bool) {
	if c.vertex >= 0 && s.vertices[c.vertex].outcode()&abi.Unprojected == 0 {
		return s.corner(c.vertex), true
	}
	q := 1 / c.position[3]
	if !(q > 0 && q < math.MaxFloat32) {
		return corner, false
	}
	window := func(axis int) float64 { return c.position[axis]*q*float64(s.scale[axis]) + float64(s.centre[axis]) }
	snapped := func(axis int) int32 { return int32(math.RoundToEven(min(max(window(axis), -reach), reach))) }
	return abi.Corner{X: snapped(0), Y: snapped(1), Z: float32(window(2)), Q: float32(q), UQ: float32(c.u * q), VQ: float32(c.v * q)}, true
}
