package spirv

// axes returns the number of coordinates in one layer; a cube is addressed by a direction.
func (image imageType) axes() uint64 {
	switch image.dim {
	case Dim1D, DimBuffer:
		return 1
	case Dim3D, DimCube:
		return 3
	default:
		return 2
	}
}

func (image imageType) sampleCoordinates() uint64 { return image.axes() + boolBits(image.arrayed) }

// texelCoordinates counts integer coordinates, in which a cube's face and layer are one number.
func (image imageType) texelCoordinates() uint64 {
	return pick(image.dim == DimCube, 3, image.sampleCoordinates())
}

// imageArg returns the image type of the first operand, which is an image or a sampled image as op says.
func (c *checker) imageArg(op Op) (image imageType, ok bool) {
	t := c.arg(0)
	c.want(0, t.is(op), pick(op == OpTypeImage, "an image", "a sampled image"))
	if c.err != nil {
		return imageType{}, false
	}
	if op == OpTypeSampledImage {
		t = c.typeOf(t.in.Operands[0])
	}
	return imageOf(t.in), true
}

func (c *checker) wantCoordinate(i int, count uint64) {
	t := c.arg(i)
	c.want(i, t.isNumber() || t.is(OpTypeVector) && t.component.isNumber(), ruleTexts[numbers])
	if t.count < count {
		c.fail("%%%d has %d components, and the image needs %d", c.words[i], t.count, count)
	}
}

func (c *checker) checkImage() {
	switch c.op {
	case OpSampledImage:
		c.wantResult(c.result.is(OpTypeSampledImage), "a sampled image")
		c.want(1, c.arg(1).is(OpTypeSampler), "a sampler")
		if image, ok := c.imageArg(OpTypeImage); ok {
			c.wantLikeImage(image, c.typeOf(c.result.in.Operands[0]))
		}
	case OpImage:
		if image, ok := c.imageArg(OpTypeSampledImage); ok {
			c.wantLikeImage(image, c.result)
		}
	case OpImageSampleImplicitLod, OpImageSampleExplicitLod, OpImageSparseSampleImplicitLod, OpImageSparseSampleExplicitLod:
		c.checkSample(0, anything, !c.kernel)
	case OpImageSampleProjImplicitLod, OpImageSampleProjExplicitLod, OpImageSparseSampleProjImplicitLod, OpImageSparseSampleProjExplicitLod:
		c.checkSample(1, anything, true)
	case OpImageSampleDrefImplicitLod, OpImageSampleDrefExplicitLod, OpImageSparseSampleDrefImplicitLod, OpImageSparseSampleDrefExplicitLod:
		c.checkSample(0, oneFloat, false)
	case OpImageSampleProjDrefImplicitLod, OpImageSampleProjDrefExplicitLod, OpImageSparseSampleProjDrefImplicitLod, OpImageSparseSampleProjDrefExplicitLod:
		c.checkSample(1, oneFloat, false)
	case OpImageGather, OpImageSparseGather:
		c.checkSample(0, oneInt, true)
	case OpImageDrefGather, OpImageSparseDrefGather:
		c.checkSample(0, oneFloat, true)
	case OpImageFetch, OpImageSparseFetch, OpImageRead, OpImageSparseRead, OpImageWrite:
		c.checkTexelAccess()
	case OpImageQuerySize, OpImageQuerySizeLod:
		c.signature(someInts, anything, oneInt)
		if image, ok := c.imageArg(OpTypeImage); ok {
			count := image.sampleCoordinates() - boolBits(image.dim == DimCube)
			c.wantResult(c.result.count == count, "an integer for each of the image's dimensions")
		}
	case OpImageQueryFormat, OpImageQueryOrder, OpImageQueryLevels, OpImageQuerySamples:
		c.signature(oneInt)
		c.imageArg(OpTypeImage)
	case OpImageQueryLod:
		c.wantResult(c.result.isVectorOf(OpTypeFloat, 2), "a vector of two floats")
		if image, ok := c.imageArg(OpTypeSampledImage); ok {
			c.wantCoordinate(1, image.axes())
		}
	case OpImageSparseTexelsResident:
		c.signature(oneBool, oneInt)
	}
}

// wantLikeImage lets the image in a sampled image differ in what does not change how it is addressed.
func (c *checker) wantLikeImage(image imageType, t *typeInfo) {
	ok := t.is(OpTypeImage)
	if ok {
		other := imageOf(t.in)
		ok = image.dim == other.dim && image.arrayed == other.arrayed && image.multisampled == other.multisampled
	}
	c.wantResult(ok, "of the operand's kind of image")
}

// checkTexel checks the result, which for a sparse access is a struct of a residency code and the texel.
func (c *checker) checkTexel(fourComponents bool) {
	texel := c.result
	if sparse := c.op >= OpImageSparseSampleImplicitLod; sparse {
		c.wantResult(texel.is(OpTypeStruct) && texel.count == 2 && c.member(texel, 0).is(OpTypeInt), "a struct of an integer and a texel")
		if c.err != nil {
			return
		}
		texel = c.member(texel, 1)
	}
	c.wantResult(isTexel(texel), "one to four numbers")
	c.wantResult(!fourComponents || texel.count == 4, "four numbers")
}

func isTexel(t *typeInfo) bool { return t.component.isNumber() && t.count >= 1 && t.count <= 4 }

// checkSample takes the number of projective coordinates, and the rule for a third operand if there is one.
func (c *checker) checkSample(projective uint64, third rule, fourComponents bool) {
	image, ok := c.imageArg(OpTypeSampledImage)
	if !ok {
		return
	}
	c.checkTexel(fourComponents)
	c.wantCoordinate(1, image.sampleCoordinates()+projective)
	c.signature(anything, anything, pick(c.kernel, numbers, someFloats), third)
	c.checkImageOperands(image, pick(third == anything, 2, 3))
}

func (c *checker) checkTexelAccess() {
	image, ok := c.imageArg(OpTypeImage)
	if !ok {
		return
	}
	c.wantCoordinate(1, pick(image.dim == DimSubpassData, 2, image.texelCoordinates()))
	if !c.kernel {
		c.wantRule(1, someInts)
	}
	if c.op == OpImageWrite {
		c.want(2, c.arg(2).component.isNumber() && c.arg(2).count >= 1, "one or more numbers")
		c.checkImageOperands(image, 3)
		return
	}
	c.checkTexel(c.op == OpImageFetch || c.op == OpImageSparseFetch)
	c.checkImageOperands(image, 2)
}

// checkImageOperands checks the parameters of the mask at word i.
func (c *checker) checkImageOperands(image imageType, i int) {
	if i >= len(c.words) {
		return
	}
	mask := c.words[i]
	for i++; mask != 0; mask &= mask - 1 {
		bit := mask & -mask
		for range OperandImageOperands.enumerant(bit).operands {
			switch t := c.arg(i); ImageOperands(bit) {
			case ImageOperandsBias, ImageOperandsMinLod:
				c.wantRule(i, oneFloat)
			case ImageOperandsLod:
				c.want(i, t.isNumber(), "a number")
			case ImageOperandsGrad:
				c.wantRule(i, someFloats)
				c.wantCoordinate(i, image.axes())
			case ImageOperandsConstOffset, ImageOperandsOffset:
				c.wantRule(i, someInts)
				c.wantCoordinate(i, image.axes())
			case ImageOperandsConstOffsets, ImageOperandsOffsets:
				c.want(i, t.is(OpTypeArray) && t.hasCount(4) && t.element.isVectorOf(OpTypeInt, 2), "an array of four pairs of integers")
			case ImageOperandsSample:
				c.wantRule(i, oneInt)
			}
			i++
		}
	}
}
