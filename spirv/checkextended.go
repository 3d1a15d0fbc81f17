package spirv

func (c *checker) checkExtended() {
	if !c.op.isExtInst() || c.m.isDebugInstruction(c.in) {
		return
	}
	set, number := c.m.setOf(c.in).grammar, c.words[1]
	c.words = c.words[2:]
	switch {
	case set == nil:
		c.failAs(Unsupported, "the extended instruction set %q", c.m.setOf(c.in).name)
	case set.instruction(number) == nil:
		c.failAs(Unsupported, "%s has no instruction %d", set.name, number)
	case set == &extendedSets[setGLSL]:
		c.checkGLSL(GLSLOp(number))
	case set == &extendedSets[setOpenCL]:
		c.checkOpenCL(OpenCLOp(number))
	}
	if c.err != nil && c.err.Kind == Malformed {
		c.err.Cause = set.instructionName(number) + ": " + c.err.Cause
	}
}

func (c *checker) checkGLSL(op GLSLOp) {
	if c.result.isCooperative() {
		c.wantResult(false, "a scalar or a vector")
	}
	switch op {
	case GLSLSAbs, GLSLSSign, GLSLUMin, GLSLSMin, GLSLUMax, GLSLSMax, GLSLUClamp, GLSLSClamp:
		c.uniform(someInts)
	case GLSLFindILsb, GLSLFindSMsb, GLSLFindUMsb:
		c.signature(someInts, ints)
	case GLSLIMix:
		c.failAs(Unsupported, "IMix, which GLSL.std.450 reserves")
	case GLSLDeterminant, GLSLMatrixInverse:
		t := c.arg(0)
		c.want(0, t.is(OpTypeMatrix) && t.count == t.element.count, "a square matrix")
		c.wantResultSame(pick(op == GLSLDeterminant, t.element.component, t))
	case GLSLModf:
		c.signature(someFloats, likeResult, pointerToResult)
	case GLSLFrexp:
		c.signature(someFloats, likeResult, pointerToInts)
	case GLSLModfStruct, GLSLFrexpStruct:
		c.wantRule(0, someFloats)
		c.wantPair(c.arg(0), pick(op == GLSLModfStruct, likeFirst, someInts))
	case GLSLLdexp:
		c.signature(someFloats, likeResult, ints)
	case GLSLPackSnorm4x8, GLSLPackUnorm4x8, GLSLPackSnorm2x16, GLSLPackUnorm2x16, GLSLPackHalf2x16:
		c.checkPacking(c.result, c.arg(0), OpTypeInt, 32, pick[uint64](op <= GLSLPackUnorm4x8, 4, 2))
	case GLSLUnpackSnorm4x8, GLSLUnpackUnorm4x8, GLSLUnpackSnorm2x16, GLSLUnpackUnorm2x16, GLSLUnpackHalf2x16:
		c.checkPacking(c.arg(0), c.result, OpTypeInt, 32, pick[uint64](op >= GLSLUnpackSnorm4x8, 4, 2))
	case GLSLPackDouble2x32:
		c.checkPacking(c.result, c.arg(0), OpTypeFloat, 64, 2)
	case GLSLUnpackDouble2x32:
		c.checkPacking(c.arg(0), c.result, OpTypeFloat, 64, 2)
	case GLSLLength, GLSLDistance:
		c.checkLength()
	case GLSLCross:
		c.uniform(someFloats)
		c.wantResult(c.result.count == 3, "a vector of three floats")
	case GLSLRefract:
		c.signature(someFloats, likeResult, likeResult, oneFloat)
	case GLSLInterpolateAtCentroid, GLSLInterpolateAtSample:
		c.signature(someFloats, pointerToResult, oneInt)
	case GLSLInterpolateAtOffset:
		c.signature(someFloats, pointerToResult)
		c.want(1, c.arg(1).isVectorOf(OpTypeFloat, 2), "a vector of two floats")
	default:
		c.uniform(someFloats)
	}
}

// checkPacking checks a scalar of this kind and width against a vector of 32-bit numbers of the other kind.
func (c *checker) checkPacking(packed, parts *typeInfo, kind Op, width uint32, count uint64) {
	if !packed.is(kind) || packed.width != width || !parts.isVectorOf(pick(kind == OpTypeInt, OpTypeFloat, OpTypeInt), count) || parts.width != 32 {
		c.fail("%s is not the packed form of %s", c.text(packed), c.text(parts))
	}
}

func (c *checker) checkLength() {
	c.signature(oneFloat, someFloats, likeFirst)
	c.wantResultSame(c.arg(0).component)
}

func (c *checker) checkOpenCL(op OpenCLOp) {
	switch op {
	case OpenCLFract, OpenCLModf, OpenCLSincos:
		c.signature(someFloats, likeResult, pointerToResult)
	case OpenCLFrexp, OpenCLLgammaR:
		c.signature(someFloats, likeResult, pointerToInts)
	case OpenCLRemquo:
		c.signature(someFloats, likeResult, likeResult, pointerToInts)
	case OpenCLIlogb:
		c.signature(someInts, floats)
	case OpenCLLdexp:
		c.signature(someFloats, likeResult, pick(c.arg(1).isVector(), ints, oneInt)) // LLVM's back end leaves a scalar exponent.
	case OpenCLPown, OpenCLRootn:
		c.signature(someFloats, likeResult, ints)
	case OpenCLNan:
		c.signature(someFloats, ints)
	case OpenCLLength, OpenCLDistance, OpenCLFastLength, OpenCLFastDistance:
		c.checkLength()
	case OpenCLCross:
		c.uniform(someFloats)
		c.wantResult(c.result.count == 3 || c.result.count == 4, "a vector of three or four floats")
	case OpenCLUUpsample, OpenCLSUpsample:
		c.signature(someInts, ints, likeFirst)
		c.wantResult(c.result.width == 2*c.arg(0).width, "twice as wide as the operands")
	case OpenCLVloadn, OpenCLVloadHalf, OpenCLVloadHalfn, OpenCLVloadaHalfn:
		c.signature(pick(op == OpenCLVloadn, numbers, someFloats), oneInt, pointer)
		c.wantResult(op == OpenCLVloadHalf && c.result.count == 1 || op != OpenCLVloadHalf && c.result.count == uint64(c.words[2]), "as long as the load")
	case OpenCLVstoren:
		c.signature(void, numbers, oneInt, pointer)
	case OpenCLVstoreHalf, OpenCLVstoreHalfR, OpenCLVstoreHalfn, OpenCLVstoreHalfnR, OpenCLVstoreaHalfn, OpenCLVstoreaHalfnR:
		c.signature(void, someFloats, oneInt, pointer)
	case OpenCLShuffle, OpenCLShuffle2:
		c.want(0, c.arg(0).isVector() && c.result.isVector() && c.same(c.arg(0).component, c.result.component), "a vector of the result's components")
		c.signature(numbers, anything, pick(op == OpenCLShuffle2, likeFirst, ints), ints)
	case OpenCLPrintf:
		c.signature(oneInt, pointer)
	case OpenCLPrefetch:
		c.signature(void, pointer, oneInt)
	case OpenCLBitselect:
		c.uniform(numbers)
	case OpenCLSelect:
		c.signature(numbers, likeResult, likeResult, ints)
	case OpenCLUAbs, OpenCLUAbsDiff, OpenCLUMulHi, OpenCLUMadHi:
		c.uniform(someInts)
	default:
		c.uniform(pick(op >= OpenCLSAbs && op <= OpenCLUMul24, someInts, someFloats))
	}
}
