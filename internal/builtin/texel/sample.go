package texel

import (
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/builtin/fmath"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Lookup is one sampling of an image. A nil pointer or slice is an operand
// that the instruction lacks.
type Lookup struct {
	*Image
	Sampler Sampler
	// Point has a float for each axis, or a cube's direction, then any array index.
	// For a sampler that counts texels and does not filter, it may hold i32s.
	Point     []value
	Offset    []value
	Lod       *value
	Gradients [2][]value
	MinLod    *value
	Reference *value
	// FoldsFirst repeats a coordinate before it is scaled, as OpenCL does. That rounds otherwise at texels' edges.
	FoldsFirst bool

	face       face
	firstLayer value
	border     *Color
}

// prepare settles what all taps share, and leaves in Point a coordinate for each axis.
func (k *Lookup) prepare() {
	k.firstLayer = k.constant(0)
	if k.Arrayed {
		element := k.Point[len(k.Point)-1]
		if element.Type().IsFloat() {
			element = toIndex(element.Call(ir.RoundEven))
		}
		k.firstLayer = element.Min(k.Elements().Plus(-1)).Max(element.Num(0))
	}
	if k.Reference != nil {
		numeric := k.layoutWord(unsafe.Offsetof(abi.TexelLayout{}.Numeric))
		k.Reference = new(numeric.Is(float64(abi.Unorm)).Pick(k.Reference.Clamp(0, 1), *k.Reference))
	}
	if !k.Cube {
		k.border = k.Sampler.border(k.Scalar)
		return
	}
	k.firstLayer, k.face = k.firstLayer.Times(6), faceOf([3]value(k.Point))
	s, t, out := k.face.project([3]value(k.Point))
	s, t = s.Div(out), t.Div(out)
	k.Point = expr.Map([]value{s, t}, func(x value) value { return x.Plus(1).Times(0.5).Clamp(0, 1) })
	for i, gradient := range k.Gradients {
		if gradient != nil {
			ds, dt, dOut := k.face.project([3]value(gradient))
			k.Gradients[i] = []value{ds.Sub(s.Mul(dOut)).Div(out.Times(2)), dt.Sub(t.Mul(dOut)).Div(out.Times(2))}
		}
	}
}

// toIndex converts a whole number, however wild.
func toIndex(x value) value {
	return x.Unless(x.IsNaN(), 0).Clamp(-farthest, farthest).ToInt(ir.I32)
}

// lod is the level of detail, before it is limited to the image's levels.
func (k *Lookup) lod() value {
	var of abi.Sampler
	lod := k.Sampler.float(unsafe.Offsetof(of.LodBias))
	if k.Lod != nil {
		lod = lod.Add(*k.Lod)
	} else if k.Gradients[0] != nil {
		footprint := lod.Num(0)
		for _, gradient := range k.Gradients {
			squares := make([]value, k.Axes)
			for axis := range squares {
				squares[axis] = gradient[axis].Mul(k.Size(axis, k.constant(0)).ToFloat(ir.F32)).Square()
			}
			footprint = footprint.Max(expr.Fold(squares, value.Add))
		}
		lod = fmath.Log2(footprint).TimesAdd(0.5, lod)
	}
	if k.MinLod != nil {
		lod = lod.Max(*k.MinLod)
	}
	// In this order a NaN becomes the least.
	return k.Sampler.float(unsafe.Offsetof(of.MinLod)).Max(lod).Min(k.Sampler.float(unsafe.Offsetof(of.MaxLod)))
}

// corner gives the first texel that a filter takes along an axis, and the weight of the next.
func (k *Lookup) corner(axis int, size, linear value) (first, weight value) {
	u := k.Point[axis]
	if !k.Cube {
		normalized := k.Sampler.word(unsafe.Offsetof(abi.Sampler{}.Unnormalized)).Is(0)
		if k.FoldsFirst {
			u = normalized.Pick(k.Sampler.fold(axis, u), u)
		}
		u = u.Mul(normalized.Pick(size.ToFloat(ir.F32), u.Num(1)))
	} else {
		u = u.Mul(size.ToFloat(ir.F32))
	}
	u = u.Sub(u.Num(0).Unless(linear, 0.5))
	floor := u.Call(ir.Floor)
	first = toIndex(floor)
	if k.Cube {
		first = first.Min(size.Plus(-1))
	} else if k.Offset != nil {
		first = first.Add(k.Offset[axis])
	}
	return first, linear.Pick(u.Num(0).Max(u.Sub(floor)), u.Num(0))
}

// wrap applies an address mode to an index and the next. A cube has none: its taps cross edges.
func (k *Lookup) wrap(axis int, i, size value) []value {
	if k.Cube {
		return []value{i, i.Plus(1)}
	}
	return k.Sampler.wrap(axis, i, size)
}

// place names the texel at wrapped coordinates.
func (k *Lookup) place(level value, at []value) Place {
	p := k.Origin()
	copy(p.At[:], at)
	p.Level, p.Layer = level, k.firstLayer
	if k.Cube {
		var layer value
		p.At[0], p.At[1], layer = k.face.crossEdge(at[0], at[1], k.Size(0, level))
		p.Layer = p.Layer.Add(layer)
	}
	return p
}

// tap reads the texel at wrapped coordinates, and compares it if there is a reference.
func (k *Lookup) tap(level value, at []value) Color {
	color := k.read(k.place(level, at), k.border)
	if k.Reference != nil {
		color[0] = k.Sampler.passes(*k.Reference, color[0])
	}
	return k.swizzle(color)
}

// nearest takes the one texel of a level that holds the point.
func (k *Lookup) nearest(level value) Color {
	at := make([]value, k.Axes)
	for axis := range at {
		size := k.Size(axis, level)
		at[axis] = k.Point[axis]
		if at[axis].Type().IsFloat() {
			at[axis], _ = k.corner(axis, size, level.With(level.B.Bool(false)))
		} else if k.Offset != nil {
			at[axis] = at[axis].Add(k.Offset[axis])
		}
		at[axis] = k.wrap(axis, at[axis], size)[0]
	}
	return k.tap(level, at)
}

// Sample filters the image. Integer texels and integer coordinates are never filtered.
func (k *Lookup) Sample() Color {
	var of abi.Sampler
	k.prepare()
	lod := k.lod()
	zero := lod.Num(0)
	isMinified := lod.Above(0).And(k.Levels().Above(1))
	depth := isMinified.Pick(lod.Min(k.Levels().Plus(-1).ToFloat(ir.F32)), zero)
	nearestLevel := isMinified.Pick(depth.Plus(-0.5).Call(ir.Ceil), zero)
	if k.Scalar.IsInt() || k.Point[0].Type().IsInt() {
		return k.nearest(nearestLevel.ToInt(ir.I32))
	}
	linear := lod.Above(0).Pick(k.Sampler.isLinear(unsafe.Offsetof(of.Min)), k.Sampler.isLinear(unsafe.Offsetof(of.Mag)))
	depth = k.Sampler.isLinear(unsafe.Offsetof(of.Mip)).Pick(depth, nearestLevel)
	floor := isMinified.Pick(depth.Call(ir.Floor), zero)
	return k.swizzle(Color(k.Size(0, k.constant(0)).Is(0).If(func() []value { return []value{zero, zero, zero, zero} }, func() []value {
		return k.finish(k.filterLevels(floor.ToInt(ir.I32), depth.Sub(floor), linear))
	})))
}

// Gather takes one channel of the four texels of level 0 that a linear filter
// would blend. With offsets, it takes the first texel at each of the four.
func (k *Lookup) Gather(channel value, offsets [][]value) Color {
	k.prepare()
	level := k.constant(0)
	if offsets == nil {
		zero, one := k.constant(0), k.constant(1)
		offsets = [][]value{{zero, one}, {one, one}, {one, zero}, {zero, zero}}
	}
	var first [2]value
	for axis := range first {
		first[axis], _ = k.corner(axis, k.Size(axis, level), level.With(level.B.Bool(true)))
	}
	pick := func(index value, choice func(i int) value) value {
		return index.Has(2).Pick(index.Has(1).Pick(choice(3), choice(2)), index.Has(1).Pick(choice(1), choice(0)))
	}
	zero := level.With(level.B.Zero(k.Scalar))
	return Color(expr.Loop([]value{zero, zero, zero, zero, level}, func(state []value) ([]value, value) {
		counter, at := state[4], make([]value, 2)
		for axis := range at {
			offset := pick(counter, func(i int) value { return offsets[i][axis] })
			at[axis] = k.wrap(axis, first[axis].Add(offset), k.Size(axis, level))[0]
		}
		color := k.tap(level, at)
		counter = counter.Plus(1)
		return []value{state[1], state[2], state[3], pick(channel, func(i int) value { return color[i] }), counter}, counter.Below(4)
	}))
}
