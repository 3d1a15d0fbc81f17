package openclc

import "github.com/spirv2ll/spirv2ll/spirv"

// The first of OpenCL's numbers for channel orders and types. SPIR-V counts from zero.
const (
	FirstChannelOrder = 0x10B0
	FirstChannelType  = 0x10D0
)

// imageShape is what the type of an image says.
type imageShape struct {
	axes                          uint32
	buffer, arrayed, multisampled bool
}

// image describes the first argument.
func (c *call) image() imageShape {
	words := c.typeOf(c.args[0]).Operands
	dim := spirv.Dim(words[1])
	shape := imageShape{axes: 1, buffer: dim == spirv.DimBuffer, arrayed: words[3] != 0, multisampled: words[4] != 0}
	switch dim {
	case spirv.Dim2D:
		shape.axes = 2
	case spirv.Dim3D:
		shape.axes = 3
	}
	return shape
}

func (l library) defineImages() {
	for suffix, extension := range map[string]spirv.ImageOperands{
		"f": 0, "h": 0, "i": spirv.ImageOperandsSignExtend, "ui": spirv.ImageOperandsZeroExtend,
	} {
		l.define("read_image"+suffix, "msn msnf msnff", func(c *call) value { return c.sample(extension) })
		l.define("read_image"+suffix, "mi mii", func(c *call) value {
			operands := c.imageOperands(extension, spirv.ImageOperandsSample, c.args[2:])
			return c.gives(spirv.OpImageRead, append([]value{c.args[0], c.args[1]}, operands...)...)
		})
		l.define("write_image"+suffix, "min miin", func(c *call) value {
			last := len(c.args) - 1
			operands := c.imageOperands(extension, spirv.ImageOperandsLod, c.args[2:last])
			return c.do(spirv.OpImageWrite, append([]value{c.args[0], c.args[1], c.args[last]}, operands...)...)
		})
	}
	for axis, name := range []string{"width", "height", "depth"} {
		l.define("get_image_"+name, "m", func(c *call) value { return c.component(c.imageSizes(), uint32(axis)) })
	}
	l.define("get_image_array_size", "m", func(c *call) value { return c.component(c.imageSizes(), c.image().axes) })
	l.define("get_image_dim", "m", func(c *call) value {
		sizes := c.imageSizes()
		if c.image().axes == 3 {
			return c.gives(spirv.OpCompositeConstruct, sizes, c.constant(cInt, 0))
		}
		return c.gives(spirv.OpCompositeConstruct, c.component(sizes, 0), c.component(sizes, 1))
	})
	l.define("get_image_channel_order", "m", func(c *call) value {
		return c.gives(spirv.OpIAdd, c.gives(spirv.OpImageQueryOrder, c.args[0]), c.constant(cInt, FirstChannelOrder))
	})
	l.define("get_image_channel_data_type", "m", func(c *call) value {
		return c.gives(spirv.OpIAdd, c.gives(spirv.OpImageQueryFormat, c.args[0]), c.constant(cInt, FirstChannelType))
	})
	l.defineCore("get_image_num_mip_levels", "m", spirv.OpImageQueryLevels, spirv.CapabilityImageMipmap)
	l.defineCore("get_image_num_samples", "m", spirv.OpImageQuerySamples, spirv.CapabilityImageBasic)
}

// imageOperands returns a mask and what follows it: values, which are of the kind that operand names, if there are any.
func (c *call) imageOperands(extension, operand spirv.ImageOperands, values []value) []value {
	if extension != 0 {
		c.version = max(c.version, version14)
	}
	switch {
	case len(values) > 0:
		return append([]value{literal(extension | operand)}, values...)
	case extension != 0:
		return []value{literal(extension)}
	}
	return nil
}

func (c *call) sample(extension spirv.ImageOperands) value {
	operand, level := spirv.ImageOperandsLod, c.args[3:]
	switch len(level) {
	case 0:
		level = []value{c.constant(float(32), 0)}
	case 2:
		operand = spirv.ImageOperandsGrad
	}
	t := c.declare(spirv.OpTypeSampledImage, 0, uint32(c.typeOf(c.args[0]).Result))
	sampled := c.emitTyped(spirv.OpSampledImage, t, c.args[0], c.args[1])
	texel := c.emit(spirv.OpImageSampleExplicitLod, c.result.times(4), append([]value{sampled, c.args[2]}, c.imageOperands(extension, operand, level)...)...)
	if c.result.count == 1 { // a depth
		return c.component(texel, 0)
	}
	return texel
}

// imageSizes gives the size along each axis, then the number of layers, in components of the result's type.
func (c *call) imageSizes() value {
	shape := c.image()
	t := c.result.times(shape.axes)
	if shape.arrayed {
		t.count++
	}
	if shape.buffer || shape.multisampled {
		return c.emit(spirv.OpImageQuerySize, t, c.args[0])
	}
	return c.emit(spirv.OpImageQuerySizeLod, t, c.args[0], c.constant(cUint, 0))
}
