package stage

import (
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// The records, for the offsets of their fields.
var (
	tile      abi.Tile
	primitive abi.Primitive
)

// point is a place within the invocation's pixel, as floats that count subpixels.
type point [2]value

func (f *fragment) atCentre() point {
	return point{f.float(abi.Subpixels / 2), f.float(abi.Subpixels / 2)}
}

func (f *fragment) atSample(sample value) (p point) {
	if f.state.Samples == 1 {
		return f.atCentre()
	}
	for axis := range p {
		var table uint64
		for i, position := range abi.SamplePositions {
			table |= uint64(position[axis]) << (8 * i)
		}
		p[axis] = sample.Pattern(table).ShrBy(sample.Mask(abi.MaxSamples - 1).Shl(3)).Mask(0xff).ToFloat(ir.F32)
	}
	return p
}

// atInvocation is the sample's place if the shader runs for each, and otherwise the centre.
func (f *fragment) atInvocation() point {
	if f.perSample {
		return f.atSample(f.sample(0))
	}
	return f.atCentre()
}

// atCentroid is the centre of a pixel that is all covered, and otherwise the first sample that is.
func (f *fragment) atCentroid() point {
	if len(f.coverage) == 1 {
		return f.atInvocation()
	}
	p, all := f.atCentre(), f.bool(true)
	for i := range slices.Backward(f.coverage) {
		covered, sample := f.isRasterised(i), f.atSample(f.int(i))
		p, all = point{covered.Pick(sample[0], p[0]), covered.Pick(sample[1], p[1])}, all.And(covered)
	}
	centre := f.atCentre()
	return point{all.Pick(centre[0], p[0]), all.Pick(centre[1], p[1])}
}

func (f *fragment) ofPrimitive(t *ir.Type, offset uintptr) value {
	return field(t, field(ir.Ptr, f.entryOfQueue(), unsafe.Offsetof(queued.Primitive)), offset)
}

// fromOrigin gives how far a point is from the primitive's first corner.
func (f *fragment) fromOrigin(p point, axis int) value {
	origin := field(ir.I32, f.entryOfQueue(), unsafe.Offsetof(queued.Origin)+4*uintptr(axis))
	return f.pixel()[axis].Shl(abi.SubpixelBits).Sub(origin).ToFloat(ir.F32).Add(p[axis])
}

// The planes, in the order of an abi.Corner's floats.
const (
	planeZ = iota
	planeQ
	planeUQ
	planeVQ
)

func (f *fragment) plane(which uintptr, p point) value {
	of := func(row uintptr) value { return field(ir.F32, f.entryOfQueue(), row+4*which) }
	along := of(unsafe.Offsetof(queued.StepX)).MulAdd(f.fromOrigin(p, 0), of(unsafe.Offsetof(queued.AtOrigin)))
	return of(unsafe.Offsetof(queued.StepY)).MulAdd(f.fromOrigin(p, 1), along)
}

func (f *fragment) depthAt(p point) value {
	return f.plane(planeZ, p).Add(f.ofPrimitive(ir.F32, unsafe.Offsetof(primitive.DepthBias)))
}

func (f *fragment) ofVertex(vertex int, t *ir.Type, offset uintptr) value {
	return field(t, f.ofPrimitive(ir.Ptr, unsafe.Offsetof(primitive.Vertices)+8*uintptr(vertex)), offset)
}

// weights gives those of the second and the third vertex, with perspective or linear in the picture.
func (f *fragment) weights(p point, isLinear bool) (weights [2]value) {
	for i := range weights {
		w := f.plane(planeQ, p).Under(1)
		if isLinear {
			w = f.ofVertex(i+1, ir.F32, unsafe.Offsetof(vertexBlock.Position)+3*abi.RowBytes)
		}
		weights[i] = f.plane(planeUQ+uintptr(i), p).Mul(w)
	}
	return weights
}

// varying reads a word of a vertex, and so has the vertex shader keep it.
func (f *fragment) varying(which abi.Varying, vertex int, t *ir.Type) value {
	if !slices.Contains(f.Varyings, which) {
		f.Varyings = append(f.Varyings, which)
	}
	return f.ofVertex(vertex, t, abi.BlockBytes(slices.Index(f.Varyings, which)))
}

// interpolated works from differences, so that what all vertices agree on stays exact.
func (f *fragment) interpolated(which abi.Varying, weights [2]value) value {
	first := f.varying(which, 0, ir.F32)
	sum := first
	for i, weight := range weights {
		sum = f.varying(which, i+1, ir.F32).Sub(first).MulAdd(weight, sum)
	}
	return sum
}

// fill gives a copy of an input its values: at a point, or if that is nil, where its decorations say.
func (f *fragment) fill(v variable, local *ir.Value, at *point) {
	for _, p := range v.Ports {
		for i := range p.Count {
			f.component(local, p, i).Store(f.input(v, p, i, at))
		}
	}
}

func isFlat(p lower.Port) bool {
	return p.IsFlat || p.IsPerVertex || !p.Scalar.IsFloat() || p.Scalar.Bits == 64
}

func (f *fragment) input(v variable, p lower.Port, i int, at *point) value {
	first := abi.Varying(4*p.Location + p.Component)
	switch {
	case p.IsBuiltIn:
		x, ok := f.builtIn(p.BuiltIn, p.Element+i)
		if !ok || !isPlain(p.Scalar) || x.Type().IsFloat() != p.Scalar.IsFloat() {
			f.unit.Refuse(spirv.Unsupported, v.Pos, "the input BuiltIn %v of a fragment shader on the cpu target", p.BuiltIn)
			return f.of(f.b.Zero(p.Scalar))
		}
		return resized(x, p.Scalar, false)
	case f.packing != nil:
		return f.packedInput(v, p, i)
	case isFlat(p):
		return fromWords(p.Scalar, i, func(word int) value { return f.varying(first+abi.Varying(word), p.Element, ir.I32) })
	case at != nil:
	case p.AtCentroid:
		at = new(f.atCentroid())
	case p.AtSample || f.state.SampleShading:
		at = new(f.atInvocation())
	default:
		at = new(f.atCentre())
	}
	return f.interpolated(first+abi.Varying(i), f.weights(*at, p.IsLinear)).FResize(p.Scalar)
}

// interpolateAt reads from a copy of the input that is filled for another point. What it does not read is dead code.
func (f *fragment) interpolateAt(op spirv.GLSLOp, v *ir.Value) *ir.Value {
	address, operand := analysis.Decompose(f.b.Module, v.Args[0]), f.of(v.Args[len(v.Args)-1])
	n := slices.IndexFunc(f.inputs, func(input variable) bool { return input.local == address.Root })
	var at point
	switch t := operand.Type(); {
	case n < 0 || !v.Type.IsFloat():
		f.unit.Refuse(spirv.Unsupported, v.Pos, "%v of what is not plainly an input with a location", op)
		return v
	case op == spirv.GLSLInterpolateAtCentroid:
		at = f.atCentroid()
	case op == spirv.GLSLInterpolateAtSample && t.Kind == ir.KindInt:
		at = f.atSample(operand.Resize(ir.I32, false))
	case op == spirv.GLSLInterpolateAtOffset && t.IsFloat() && t.Count() == 2:
		for axis := range at {
			at[axis] = operand.At(axis).FResize(ir.F32).Plus(0.5).Times(abi.Subpixels)
		}
	default:
		f.unit.Refuse(spirv.Malformed, v.Pos, "%v cannot take %v", op, t)
		return v
	}
	address.Root = f.b.Alloca(address.Root.Elem)
	f.fill(f.inputs[n], address.Root, &at)
	return f.b.Load(v.Type, pass.BuildAddress(f.b, address), 0)
}

// builtIn gives a component of a built-in input.
func (f *fragment) builtIn(which spirv.BuiltIn, i int) (value, bool) {
	if f.packing != nil && which != spirv.BuiltInHelperInvocation && (which != spirv.BuiltInFragCoord || i > 1) {
		return f.packedBuiltIn(which, i)
	}
	switch which {
	case spirv.BuiltInFragCoord:
		return f.fragCoord(i), true
	case spirv.BuiltInFrontFacing:
		return f.ofPrimitive(ir.I32, unsafe.Offsetof(primitive.IsBack)).Is(0), true
	case spirv.BuiltInPrimitiveId:
		return f.ofPrimitive(ir.I32, unsafe.Offsetof(primitive.ID)), true
	case spirv.BuiltInHelperInvocation:
		return f.of(f.isHelper).Load(ir.I1), true
	case spirv.BuiltInSampleId:
		return f.sample(0), true
	case spirv.BuiltInSamplePosition:
		return f.atInvocation()[i%2].Times(1.0 / abi.Subpixels), true
	case spirv.BuiltInSampleMask:
		return f.sampleMask(i), true
	case spirv.BuiltInPointCoord:
		far := f.ofPrimitive(ir.I32, 2*unsafe.Sizeof(abi.Corner{})+4*uintptr(i%2))
		return f.fromOrigin(f.atCentre(), i%2).Div(far.Sub(f.ofPrimitive(ir.I32, 4*uintptr(i%2))).ToFloat(ir.F32)), true
	case spirv.BuiltInClipDistance:
		return f.interpolated(abi.FirstClipDistance+abi.Varying(i), f.weights(f.atCentre(), false)), i < abi.MaxDistances
	case spirv.BuiltInCullDistance:
		return f.interpolated(abi.FirstCullDistance+abi.Varying(i), f.weights(f.atCentre(), false)), i < abi.MaxDistances
	case spirv.BuiltInLayer:
		return f.varying(abi.LayerVarying, 0, ir.I32), true
	case spirv.BuiltInViewportIndex:
		return f.varying(abi.ViewportVarying, 0, ir.I32), true
	case spirv.BuiltInBaryCoordKHR, spirv.BuiltInBaryCoordNoPerspKHR:
		w := f.weights(f.atInvocation(), which == spirv.BuiltInBaryCoordNoPerspKHR)
		return [...]value{w[0].Add(w[1]).From(1), w[0], w[1]}[i%3], true
	case spirv.BuiltInFragSizeEXT, spirv.BuiltInFragInvocationCountEXT:
		return f.int(1), true
	}
	return f.int(0), which == spirv.BuiltInViewIndex || which == spirv.BuiltInShadingRateKHR
}

func (f *fragment) fragCoord(i int) value {
	at := f.atInvocation()
	switch i {
	case 0, 1:
	case 2:
		return f.depthAt(at)
	default:
		return f.plane(planeQ, at)
	}
	x := f.pixel()[i].ToFloat(ir.F32).Add(at[i].Times(1.0 / abi.Subpixels))
	if _, ok := f.entry.Mode(spirv.ExecutionModeOriginLowerLeft); ok && i == 1 {
		x = field(ir.I32, f.job(), unsafe.Offsetof(tile.Height)).ToFloat(ir.F32).Sub(x)
	}
	if _, ok := f.entry.Mode(spirv.ExecutionModePixelCenterInteger); ok {
		x = x.Plus(-0.5)
	}
	return x
}

func (f *fragment) sampleMask(word int) value {
	_, isAfterTests := f.entry.Mode(spirv.ExecutionModePostDepthCoverage)
	mask := f.int(0)
	for i := 0; word == 0 && i < len(f.coverage); i++ {
		covered := f.isRasterised(i)
		if isAfterTests {
			covered = f.isCovered(i)
		}
		mask = mask.Or(covered.Resize(ir.I32, false).ShlBy(f.sample(i)))
	}
	return mask
}
