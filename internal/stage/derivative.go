package stage

import (
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/simd"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// quads says where a lane's neighbours are. The one beside it differs in the lane's lowest bit.
type quads struct {
	// rowStep gives the bit in which the one above or below differs.
	rowStep   func(b *ir.Builder) *ir.Value
	isFlipped bool
}

// corner gives x as it is in one of the quad's lanes: with some bits of the lane's number cleared, and then some set.
func corner(x, cleared, set value) value {
	lane := x.With(simd.Lane(x.B))
	return x.With(simd.Primitives{}.Shuffle(x.B, x.V, lane.And(cleared.Not()).Or(set).V))
}

func (q quads) steps(b *ir.Builder) [2]value {
	return [2]value{expr.Of(b, b.Int(ir.I32, 1)), expr.Of(b, q.rowStep(b))}
}

// any tells whether a condition holds in some lane of the quad. All lanes must be on.
func (q quads) any(holds value) value {
	word := holds.Resize(ir.I32, true)
	for _, step := range q.steps(holds.B) {
		word = word.Or(word.With(simd.Primitives{}.Shuffle(word.B, word.V, word.With(simd.Lane(word.B)).Xor(step).V)))
	}
	return word.Below(0)
}

// derivative takes a float or a vector of them. A coarse one is that of the quad's first row or column.
func (q quads) derivative(x value, axis int, isCoarse bool) value {
	steps := q.steps(x.B)
	cleared := steps[axis]
	if isCoarse {
		cleared = steps[0].Or(steps[1])
	}
	return expr.Compose(x.Type(), expr.Map(x.Members(), func(x value) value {
		near, far := corner(x, cleared, cleared.Num(0)), corner(x, cleared, steps[axis])
		if q.isFlipped && axis == 1 {
			near, far = far, near
		}
		return far.Sub(near)
	})...)
}

var explicitForms = map[spirv.Op]spirv.Op{
	spirv.OpImageSampleImplicitLod: spirv.OpImageSampleExplicitLod, spirv.OpImageSampleDrefImplicitLod: spirv.OpImageSampleDrefExplicitLod,
	spirv.OpImageSampleProjImplicitLod:     spirv.OpImageSampleProjExplicitLod,
	spirv.OpImageSampleProjDrefImplicitLod: spirv.OpImageSampleProjDrefExplicitLod,
}

func takesDerivatives(v *ir.Value) bool {
	op := builtin.Of(v).Op()
	_, isImplicit := explicitForms[op]
	return isImplicit || op == spirv.OpImageQueryLod || op >= spirv.OpDPdx && op <= spirv.OpFwidthCoarse
}

// expandDerivatives turns derivatives into shuffles, and gives each sampling at an implicit level its gradients.
func expandDerivatives(u *pass.Unit, q quads) {
	u.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !takesDerivatives(v) {
			return v
		}
		b.FloatFlags = 0
		call := builtin.Of(v)
		if op := call.Op(); op >= spirv.OpDPdx && op <= spirv.OpFwidthCoarse {
			return q.expand(op, expr.Of(b, v.Args[0])).V
		}
		point := v.Args[1].Type
		if call.Image == nil || !point.IsFloat() || point.Count() < axesOf(call.Image) {
			u.Refuse(spirv.Malformed, v.Pos, "%v needs a sampled image, and floats for its coordinates", call)
			return v
		}
		if call.Op() == spirv.OpImageQueryLod {
			return q.queryLod(b, call, v)
		}
		return q.sample(b, call, v)
	})
}

// expand goes by the order of the opcodes: x, y and width, each plain, fine and coarse. A plain one is fine.
func (q quads) expand(op spirv.Op, x value) value {
	axis, isCoarse := int(op-spirv.OpDPdx)%3, op >= spirv.OpDPdxCoarse
	if axis < 2 {
		return q.derivative(x, axis, isCoarse)
	}
	return q.derivative(x, 0, isCoarse).Abs().Add(q.derivative(x, 1, isCoarse).Abs())
}

func axesOf(image *builtin.Image) int {
	switch image.Dim {
	case spirv.Dim1D, spirv.DimBuffer:
		return 1
	case spirv.Dim3D, spirv.DimCube:
		return 3
	}
	return 2
}

func (q quads) gradients(point []value) (gradients [2][]value) {
	for axis := range gradients {
		gradients[axis] = expr.Map(point, func(x value) value { return q.derivative(x, axis, true) })
	}
	return gradients
}

func floats(x value) []value {
	return expr.Map(x.Members(), func(x value) value { return x.FResize(ir.F32) })
}

func glsl(op spirv.GLSLOp, x value) value {
	call := builtin.New(builtin.GLSL, uint32(op))
	call.Shader = true
	return x.With(x.B.Builtin(call, x.Type(), x.V))
}

// likeCall returns another instruction on the same image.
func likeCall(call *builtin.Call, op spirv.Op) *builtin.Call {
	other := builtin.NewCore(op)
	other.Shader, other.Image, other.SignedTexel = call.Shader, call.Image, call.SignedTexel
	return other
}

// sample stretches the gradients by a bias, which comes to the same level.
func (q quads) sample(b *ir.Builder, call *builtin.Call, v *ir.Value) *ir.Value {
	op, axes, fixed := call.Op(), axesOf(call.Image), 2
	point := floats(expr.Of(b, v.Args[1]))
	if op == spirv.OpImageSampleDrefImplicitLod || op == spirv.OpImageSampleProjDrefImplicitLod {
		fixed++
	}
	if op >= spirv.OpImageSampleProjImplicitLod && len(point) > axes {
		point = expr.Map(point, func(x value) value { return x.Div(point[axes]) })
	}
	var mask spirv.ImageOperands
	rest := v.Args[fixed:]
	if len(rest) > 0 {
		mask, rest = spirv.ImageOperands(rest[0].Imm), rest[1:]
	}
	gradients := q.gradients(point[:axes])
	if mask&spirv.ImageOperandsBias != 0 {
		stretch := glsl(spirv.GLSLExp2, floats(expr.Of(b, rest[0]))[0])
		gradients, rest = [2][]value{expr.Map(gradients[0], stretch.Mul), expr.Map(gradients[1], stretch.Mul)}, rest[1:]
	}
	t := ir.F32
	if axes > 1 {
		t = ir.Vector(t, axes)
	}
	operands := []*ir.Value{
		b.Const(ir.I32, uint64(mask&^spirv.ImageOperandsBias|spirv.ImageOperandsGrad)), expr.Compose(t, gradients[0]...).V, expr.Compose(t, gradients[1]...).V,
	}
	return b.Builtin(likeCall(call, explicitForms[op]), v.Type, slices.Concat(v.Args[:fixed], operands, rest)...)
}

// queryLod gives the level that would be read, and the level of detail before it is limited.
func (q quads) queryLod(b *ir.Builder, call *builtin.Call, v *ir.Value) *ir.Value {
	image, sampler := b.Extract(v.Args[0], 0), expr.Of(b, b.Extract(v.Args[0], 1))
	point := floats(expr.Of(b, v.Args[1]))[:axesOf(call.Image)]
	gradients := q.gradients(point)
	if call.Image.Dim == spirv.DimCube {
		gradients = [2][]value{onFace(point, gradients[0]), onFace(point, gradients[1])}
	}
	footprint := point[0].Num(0)
	for _, gradient := range gradients {
		squares := footprint.Num(0)
		for axis, step := range gradient {
			size := member(expr.Of(b, image), unsafe.Offsetof(abi.Image{}.Size)+4*uintptr(axis)).LoadInvariant(ir.I32)
			squares = squares.Add(step.Mul(size.ToFloat(ir.F32)).Square())
		}
		footprint = footprint.Max(squares)
	}
	var of abi.Sampler
	setting := func(offset uintptr) value { return member(sampler, offset).LoadInvariant(ir.F32) }
	lod := glsl(spirv.GLSLLog2, footprint).Times(0.5).Add(setting(unsafe.Offsetof(of.LodBias)))
	last := expr.Of(b, b.Builtin(likeCall(call, spirv.OpImageQueryLevels), ir.I32, image)).Plus(-1).ToFloat(ir.F32)
	level := last.Num(0).Max(setting(unsafe.Offsetof(of.MinLod)).Max(lod).Min(setting(unsafe.Offsetof(of.MaxLod)))).Min(last)
	isLinear := member(sampler, unsafe.Offsetof(of.Mip)).LoadInvariant(ir.I32).Is(float64(abi.Linear))
	level = isLinear.Pick(level, level.Plus(0.5).Call(ir.Ceil).Plus(-1))
	return expr.Compose(v.Type, level.FResize(v.Type), lod.FResize(v.Type)).V
}

// onFace gives a gradient of a direction as one along the cube's face, but for its order and signs.
func onFace(direction, gradient []value) []value {
	x, y, z := direction[0].Abs(), direction[1].Abs(), direction[2].Abs()
	isZ := z.Ge(x).And(z.Ge(y))
	isY := isZ.Not().And(y.Ge(x))
	turned := func(d []value, by int) value { return isZ.Pick(d[(2+by)%3], isY.Pick(d[(1+by)%3], d[by])) }
	major, dMajor := turned(direction, 0), turned(gradient, 0)
	along := func(by int) value {
		return turned(gradient, by).Sub(turned(direction, by).Div(major).Mul(dMajor)).Div(major.Times(2))
	}
	return []value{along(1), along(2)}
}
