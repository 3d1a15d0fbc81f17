package texel

import "github.com/spirv2ll/spirv2ll/internal/ir"

// face is the side of a cube that a direction, of floats or integers, points at.
type face struct{ isZ, isY, negative value }

func faceOf(d [3]value) face {
	x, y, z := d[0].Abs(), d[1].Abs(), d[2].Abs()
	isZ := z.Ge(x).And(z.Ge(y))
	isY := isZ.Not().And(y.Ge(x))
	return face{isZ, isY, isZ.Pick(d[2], isY.Pick(d[1], d[0])).Below(0)}
}

func (f face) layer() value {
	sign := f.negative.Resize(ir.I32, false)
	return sign.Num(0).Unless(f.isY, 2).Unless(f.isZ, 4).Add(sign)
}

func (f face) mirrored(x value) value { return f.negative.Pick(x.Neg(), x) }

// project gives a vector along the face's two axes, and outwards.
func (f face) project(d [3]value) (s, t, out value) {
	x, y, z := d[0], d[1], d[2]
	return f.isY.Pick(x, f.mirrored(f.isZ.Pick(x, z.Neg()))), f.isY.Pick(f.mirrored(z), y.Neg()), f.mirrored(f.isZ.Pick(z, f.isY.Pick(y, x)))
}

// direction is the inverse of project.
func (f face) direction(s, t, out value) [3]value {
	return [3]value{
		f.isY.Pick(s, f.mirrored(f.isZ.Pick(s, out))),
		f.isY.Pick(f.mirrored(out), t.Neg()),
		f.mirrored(f.isZ.Pick(out, f.isY.Pick(t, s.Neg()))),
	}
}

// crossEdge takes a texel that is one step off the face to the neighbouring
// face. Off a corner, it takes one of the texels that meet there. It counts in
// half texels from the cube's centre, which is exact.
func (f face) crossEdge(i, j, size value) (newI, newJ, layer value) {
	centred := func(n value) value { return n.Shl(1).Plus(1).Sub(size) }
	index := func(n value) value { return n.Add(size).Sar(1).Max(n.Num(0)).Min(size.Plus(-1)) }
	d := f.direction(centred(i), centred(j), size)
	next := faceOf(d)
	s, t, _ := next.project(d)
	return index(s), index(t), next.layer()
}
