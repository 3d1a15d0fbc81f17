package builtin

import (
	"errors"
	"fmt"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/builtin/texel"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// imageRows take an image or a sampler as a pointer to its descriptor, and a
// sampled image as a struct of the two.
func imageRows() map[spirv.Op]row {
	sampled := pairOf(handle, handle)
	query := func(f func(*texel.Image) value) row {
		return imageRow(takes(scalarInt, handle), func(u *use, m *texel.Image) (value, error) { return f(m).Resize(u.result, false), nil })
	}
	sampleRow := func(s sampling, operands ...rule) row {
		return imageRow(takes(texelType, append([]rule{sampled, anyNumbers}, operands...)...).andMore(), s.build)
	}
	return map[spirv.Op]row{
		spirv.OpSampledImage: of(takes(sampled, handle, handle), func(u *use) value { return expr.Compose(u.result, u.args...) }),
		spirv.OpImage:        of(takes(handle, sampled), func(u *use) value { return u.args[0].At(0) }),

		spirv.OpConstantSampler: {signature: takes(pointer, scalarInt, scalarInt, scalarInt), build: constantSampler},

		spirv.OpImageRead:         imageRow(takes(texelType, handle, anyInts).andMore(), readImage),
		spirv.OpImageFetch:        imageRow(takes(texelType, handle, anyInts).andMore(), readImage),
		spirv.OpImageWrite:        imageRow(takes(void, handle, anyInts, anyNumbers).andMore(), writeImage),
		spirv.OpImageTexelPointer: imageRow(takes(pointer, pointer, anyInts, scalarInt), texelPointer),

		spirv.OpSubgroupImageBlockReadINTEL:  imageRow(takes(anyNumbers, handle, anyInts, scalarInt), readBlock),
		spirv.OpSubgroupImageBlockWriteINTEL: imageRow(takes(void, handle, anyInts, anyNumbers, scalarInt), writeBlock),

		spirv.OpImageSampleExplicitLod:         sampleRow(sampling{}),
		spirv.OpImageSampleProjExplicitLod:     sampleRow(sampling{projects: true}),
		spirv.OpImageSampleDrefExplicitLod:     sampleRow(sampling{compares: true}, scalarFloat),
		spirv.OpImageSampleProjDrefExplicitLod: sampleRow(sampling{projects: true, compares: true}, scalarFloat),
		spirv.OpImageGather:                    sampleRow(sampling{gathers: true}, scalarInt),
		spirv.OpImageDrefGather:                sampleRow(sampling{gathers: true, compares: true}, scalarFloat),

		spirv.OpImageQuerySize:    imageRow(takes(anyInts, handle), querySize),
		spirv.OpImageQuerySizeLod: imageRow(takes(anyInts, handle, scalarInt), querySize),
		spirv.OpImageQueryLevels:  query((*texel.Image).Levels),
		spirv.OpImageQuerySamples: query((*texel.Image).Samples),
		spirv.OpImageQueryFormat:  query((*texel.Image).DataType),
		spirv.OpImageQueryOrder:   query((*texel.Image).Order),
	}
}

func handle(t, _ *ir.Type) bool { return t == ir.Ptr }

func texelType(t, _ *ir.Type) bool { return anyNumbers(t, nil) && t.Count() <= 4 }

func imageRow(s signature, build func(u *use, m *texel.Image) (value, error)) row {
	return row{signature: s, precise: true, build: func(u *use) (value, error) {
		if u.Image == nil {
			return value{}, errors.New("its first operand is not an image")
		}
		m := &texel.Image{
			Descriptor: u.args[0].At(0), Likely: abi.DeclaredFormat(u.Image.Format), Hints: u.Hints,
			Cube: u.Image.Dim == spirv.DimCube, Arrayed: u.Image.Arrayed, Multisampled: u.Image.Multisampled, IsView: u.Image.IsView,
		}
		switch u.Image.Dim {
		case spirv.Dim1D, spirv.DimBuffer:
			m.Axes = 1
		case spirv.Dim2D, spirv.DimCube:
			m.Axes = 2
		case spirv.Dim3D:
			m.Axes = 3
		default:
			return value{}, fmt.Errorf("images of Dim %v are not supported", u.Image.Dim)
		}
		return build(u, m)
	}}
}

// seenAs says what type the program gives a texel.
func (u *use) seenAs(m *texel.Image, t *ir.Type) {
	m.Scalar, m.Likely = ir.F32, u.LikelyFormat(t)
	if t.IsInt() {
		m.Scalar = ir.Int(max(32, t.Scalar().Bits))
	}
}

// LikelyFormat returns the format that gets code of its own where texels are seen as a type, or nil.
func (c *Call) LikelyFormat(texel *ir.Type) *abi.Format {
	if declared := abi.DeclaredFormat(c.Image.Format); declared != nil || texel.IsInt() {
		return declared
	}
	return abi.DeclaredFormat(spirv.ImageFormatRgba8)
}

// TexelAccess reports whether the builtin reads, writes or samples an image with no promise
// to others who poll it, and gives the place of its mask of image operands.
func (c *Call) TexelAccess() (mask int, ok bool) {
	switch c.Op() {
	case spirv.OpImageRead, spirv.OpImageFetch, spirv.OpImageSampleExplicitLod, spirv.OpImageSampleProjExplicitLod:
		mask = 2
	case spirv.OpImageWrite, spirv.OpImageSampleDrefExplicitLod, spirv.OpImageSampleProjDrefExplicitLod, spirv.OpImageGather, spirv.OpImageDrefGather:
		mask = 3
	}
	return mask, mask != 0 && c.Image != nil && !c.isVolatile
}

func (u *use) texelResult(color texel.Color) value {
	return expr.Compose(u.result, expr.Map(color[:u.result.Count()], func(x value) value { return narrowed(x, u.result) })...)
}

func constantSampler(u *use) (value, error) {
	for _, arg := range u.args {
		if arg.V.Op != ir.OpConst {
			return value{}, errors.New("its operands must be literals")
		}
	}
	s, err := abi.OpenCLSampler(uint32(u.args[0].V.Imm), !u.args[1].V.Is(0), abi.Filter(u.args[2].V.Imm))
	if err != nil {
		return value{}, err
	}
	descriptor := texel.ConstantSampler(u.b, s).Descriptor
	return descriptor.With(u.b.Cast(ir.OpAddrSpaceCast, descriptor.V, u.result)), nil
}

// place reads integer coordinates and the image operands from number rest on.
func (u *use) place(m *texel.Image, rest int) (texel.Place, error) {
	p, layered := m.Origin(), m.Arrayed || m.Cube
	operands, err := parseImageOperands(u.args[rest:], m.Axes,
		spirv.ImageOperandsLod|spirv.ImageOperandsSample|spirv.ImageOperandsConstOffset|spirv.ImageOperandsOffset)
	if err != nil {
		return p, err
	}
	at, err := coordinates(u.args[1], m.Axes+count(layered))
	if err != nil {
		return p, err
	}
	copy(p.At[:], at[:m.Axes])
	if layered {
		p.Layer = at[m.Axes]
	}
	for axis, offset := range operands.offset {
		p.At[axis] = p.At[axis].Add(offset)
	}
	if operands.lod != nil {
		p.Level = *operands.lod
		if p.Level.Type().IsFloat() {
			p.Level = p.Level.ToIntSaturated(ir.I32, true)
		}
	}
	if operands.sample != nil {
		p.Sample = *operands.sample
	}
	m.Volatile = u.isVolatile
	return p, nil
}

func count(present bool) int {
	if present {
		return 1
	}
	return 0
}

func readImage(u *use, m *texel.Image) (value, error) {
	p, err := u.place(m, 2)
	if err != nil {
		return value{}, err
	}
	u.seenAs(m, u.result)
	return u.texelResult(m.Read(p)), nil
}

func writeImage(u *use, m *texel.Image) (value, error) {
	p, err := u.place(m, 3)
	if err != nil {
		return value{}, err
	}
	u.seenAs(m, u.args[2].Type())
	zero := expr.Of(u.b, u.b.Zero(m.Scalar))
	color := texel.Color{zero, zero, zero, zero}
	given := u.args[2].Members()
	for i, x := range given[:min(len(given), len(color))] {
		if x.Type().IsFloat() {
			color[i] = x.FResize(m.Scalar)
		} else {
			color[i] = x.Resize(m.Scalar, u.SignedTexel)
		}
	}
	m.Write(p, color)
	return value{}, nil
}

func texelPointer(u *use, m *texel.Image) (value, error) {
	m.Descriptor = u.args[0].Load(ir.Ptr)
	p, err := u.place(m, 3)
	if err != nil {
		return value{}, err
	}
	p.Sample = as32(u.args[2])
	return expr.Of(u.b, u.b.Cast(ir.OpAddrSpaceCast, m.Pointer(p).V, u.result)), nil
}

func querySize(u *use, m *texel.Image) (value, error) {
	level := m.Origin().Level
	if len(u.args) > 1 {
		level = as32(u.args[1])
	}
	var sizes []value
	for axis := range m.Axes {
		sizes = append(sizes, m.Size(axis, level).Min(m.Size(axis, m.Origin().Level))) // a null image has no texel at any level
	}
	if m.Arrayed {
		sizes = append(sizes, m.Elements())
	}
	if u.result.Count() > len(sizes) {
		return value{}, fmt.Errorf("the image has %d sizes, too few for %v", len(sizes), u.result)
	}
	return expr.Compose(u.result, expr.Map(sizes[:u.result.Count()], func(n value) value { return n.Resize(u.result, false) })...), nil
}

// sampling tells the sampling instructions apart.
type sampling struct{ projects, compares, gathers bool }

func (s sampling) build(u *use, m *texel.Image) (value, error) {
	u.seenAs(m, u.result)
	axes, allowed := m.Axes+count(m.Cube), spirv.ImageOperandsConstOffset|spirv.ImageOperandsOffset
	if s.gathers {
		allowed |= spirv.ImageOperandsConstOffsets | spirv.ImageOperandsOffsets
	} else {
		allowed |= spirv.ImageOperandsLod | spirv.ImageOperandsGrad | spirv.ImageOperandsMinLod
	}
	operands, err := parseImageOperands(u.args[2+count(s.compares || s.gathers):], axes, allowed)
	if err != nil {
		return value{}, err
	}
	point, err := coordinates(u.args[1], axes+count(m.Arrayed)+count(s.projects))
	if err != nil {
		return value{}, err
	}
	if err := s.check(m, point[0], &operands); err != nil {
		return value{}, err
	}
	k := &texel.Lookup{
		Image: m, Sampler: texel.Sampler{Descriptor: u.args[0].At(1)}, Point: point, FoldsFirst: u.Image.IsOfKernel,
		Offset: operands.offset, Lod: operands.lod, Gradients: operands.gradients, MinLod: operands.minLod,
	}
	if k.Lod != nil && k.Lod.Type().IsInt() {
		k.Lod = new(k.Lod.ToFloat(ir.F32))
	}
	channel := m.Origin().Level
	if s.compares {
		k.Reference = new(as32(u.args[2]))
	} else if s.gathers {
		channel = as32(u.args[2])
	}
	if s.projects {
		project := func(x value) value { return x.Div(point[axes]) }
		k.Point = expr.Map(point[:axes], project)
		if s.compares {
			k.Reference = new(project(*k.Reference))
		}
	}
	if s.gathers {
		return u.texelResult(k.Gather(channel, operands.offsets)), nil
	}
	return u.texelResult(k.Sample()), nil
}

func (s sampling) check(m *texel.Image, coordinate value, operands *imageOperands) error {
	switch {
	case m.Multisampled:
		return errors.New("a multisampled image cannot be sampled")
	case coordinate.Type().IsInt() && (m.Cube || s != sampling{}):
		return errors.New("the coordinates must be floats")
	case s.projects && (m.Cube || m.Arrayed):
		return errors.New("a cube or an arrayed image cannot be projected")
	case s.gathers && m.Axes != 2:
		return errors.New("only a 2D image or a cube can be gathered")
	case s.compares && m.Scalar.IsInt():
		return errors.New("a comparison gives floats")
	case m.Cube && (operands.offset != nil || operands.offsets != nil):
		return errors.New("a cube takes no offset")
	}
	return nil
}
