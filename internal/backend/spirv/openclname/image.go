package openclname

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/openclc"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func (r rules) addImages() {
	r[spirv.OpImageSampleExplicitLod] = func(u *use) *ir.Value {
		pair := u.args[0].value
		if builtin.Of(pair).Op() != spirv.OpSampledImage {
			return nil
		}
		return u.readImage(append(operandsOf(pair), u.args[1]), spirv.ImageOperandsLod|spirv.ImageOperandsGrad)
	}
	r[spirv.OpImageRead] = func(u *use) *ir.Value { return u.readImage(u.args[:2], spirv.ImageOperandsSample) }
	r[spirv.OpImageWrite] = (*use).writeImage
	r[spirv.OpImageQuerySize], r[spirv.OpImageQuerySizeLod] = (*use).imageSize, (*use).imageSize
	r[spirv.OpImageQueryLevels], r[spirv.OpImageQuerySamples] = named("get_image_num_mip_levels"), named("get_image_num_samples")
	r[spirv.OpImageQueryOrder] = func(u *use) *ir.Value { return u.channelFact("get_image_channel_order", openclc.FirstChannelOrder) }
	r[spirv.OpImageQueryFormat] = func(u *use) *ir.Value { return u.channelFact("get_image_channel_data_type", openclc.FirstChannelType) }
}

func (u *use) channelFact(name string, first int64) *ir.Value {
	return u.Resize(u.Sub(u.call(name, ir.I32, u.args...), u.word(first)), u.result, false)
}

// imageOperands reads a mask and what follows it. It fails on a bit that has operands and is not allowed.
func imageOperands(args []operand, allowed spirv.ImageOperands) (values []operand, isUnsigned, ok bool) {
	if len(args) == 0 {
		return nil, false, true
	}
	mask := spirv.ImageOperands(args[0].value.Imm)
	allowed |= spirv.ImageOperandsSignExtend | spirv.ImageOperandsZeroExtend | spirv.ImageOperandsNontemporal
	values = args[1:]
	if mask&spirv.ImageOperandsLod != 0 && values[0].Type.IsFloat() && values[0].value.Is(0) { // which needs no extension
		values = values[1:]
	}
	return values, mask&spirv.ImageOperandsZeroExtend != 0, mask&^allowed == 0
}

func texelSuffix(t *ir.Type, isUnsigned bool) string {
	switch {
	case t.Scalar() == ir.F16:
		return "h"
	case t.IsFloat():
		return "f"
	case isUnsigned:
		return "ui"
	}
	return "i"
}

// readImage takes the arguments up to the coordinate.
func (u *use) readImage(args []operand, allowed spirv.ImageOperands) *ir.Value {
	more, isUnsigned, ok := imageOperands(u.args[2:], allowed)
	if !ok || u.builtin.Image == nil {
		return nil
	}
	name, args := "read_image"+texelSuffix(u.result, isUnsigned), slices.Concat(args, more)
	if !u.builtin.Image.Depth {
		return u.resizeVector(u.call(name, ir.Vector(u.result.Scalar(), 4), args...), u.result)
	}
	return u.resizeVector(u.call(name, u.result.Scalar(), args...), u.result)
}

// resizeVector drops components of x or adds zeros, to give a t.
func (u *use) resizeVector(x *ir.Value, t *ir.Type) *ir.Value {
	if x.Type == t {
		return x
	}
	return u.vectorOf(t, u.components(x))
}

func (u *use) components(x *ir.Value) []*ir.Value {
	if x.Type.IsVector() {
		return u.Members(x)
	}
	return []*ir.Value{x}
}

func (u *use) vectorOf(t *ir.Type, components []*ir.Value) *ir.Value {
	if !t.IsVector() {
		return components[0]
	}
	for len(components) < t.Len {
		components = append(components, u.Zero(t.Elem))
	}
	return u.Compose(t, components[:t.Len]...)
}

func (u *use) writeImage() *ir.Value {
	level, isUnsigned, ok := imageOperands(u.args[3:], spirv.ImageOperandsLod)
	if !ok {
		return nil
	}
	texel := u.args[2]
	texel.Unsigned = isUnsigned
	return u.call("write_image"+texelSuffix(texel.Type, isUnsigned), u.result, slices.Concat(u.args[:2], level, []operand{texel})...)
}

// imageSize halves the sizes of the first level, which are all that OpenCL C gives.
func (u *use) imageSize() *ir.Value {
	image, shape := u.args[0], u.builtin.Image
	var sizes []*ir.Value
	switch {
	case shape == nil:
		return nil
	case shape.Dim == spirv.Dim1D || shape.Dim == spirv.DimBuffer:
		sizes = u.components(u.call("get_image_width", ir.I32, image))
	case shape.Dim == spirv.Dim2D:
		sizes = u.components(u.call("get_image_dim", ir.Vector(ir.I32, 2), image))
	case shape.Dim == spirv.Dim3D:
		sizes = u.components(u.call("get_image_dim", ir.Vector(ir.I32, 4), image))[:3]
	default:
		return nil
	}
	for i, size := range sizes {
		if len(u.args) > 1 && !u.args[1].value.Is(0) {
			level := u.And(u.asWord(u.args[1]), u.word(31))
			size = u.Intrinsic(ir.UMax, u.Binary(ir.OpLShr, size, level), u.word(1))
		}
		sizes[i] = u.Resize(size, u.result.Scalar(), false)
	}
	if shape.Arrayed {
		sizes = append(sizes, u.Resize(u.call("get_image_array_size", u.sizeType(), image), u.result.Scalar(), false))
	}
	return u.vectorOf(u.result, sizes)
}

// dropSampledImages removes the pairs of an image and a sampler that nothing uses any more.
func dropSampledImages(f *ir.Func) {
	isPair := func(v *ir.Value) bool { return builtin.Of(v).Op() == spirv.OpSampledImage }
	used := map[*ir.Value]bool{}
	for _, block := range f.Blocks {
		for _, v := range block.Values {
			for _, arg := range v.Args {
				if isPair(arg) {
					used[arg] = true
				}
			}
		}
	}
	for _, block := range f.Blocks {
		block.Values = slices.DeleteFunc(block.Values, func(v *ir.Value) bool { return isPair(v) && !used[v] })
	}
}
