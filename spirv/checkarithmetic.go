package spirv

// checkArithmetic checks arithmetic, bit, logical and derivative instructions, and those of no class.
func (c *checker) checkArithmetic() {
	switch c.op {
	case OpIAdd, OpISub, OpIMul, OpSNegate, OpUDiv, OpSDiv, OpUMod, OpSRem, OpSMod,
		OpNot, OpBitwiseAnd, OpBitwiseOr, OpBitwiseXor, OpBitReverse:
		c.uniform(someInts)
	case OpFAdd, OpFSub, OpFMul, OpFDiv, OpFNegate, OpFRem, OpFMod, OpFmaKHR, OpArithmeticFenceEXT,
		OpDPdx, OpDPdy, OpFwidth, OpDPdxFine, OpDPdyFine, OpFwidthFine, OpDPdxCoarse, OpDPdyCoarse, OpFwidthCoarse:
		c.uniform(someFloats)
	case OpLogicalAnd, OpLogicalOr, OpLogicalNot, OpLogicalEqual, OpLogicalNotEqual:
		c.uniform(someBools)
	case OpShiftLeftLogical, OpShiftRightLogical, OpShiftRightArithmetic:
		c.signature(someInts, likeResult, ints)
	case OpBitCount:
		c.signature(someInts, ints)
	case OpBitFieldInsert:
		c.signature(someInts, likeResult, likeResult, oneInt, oneInt)
	case OpBitFieldSExtract, OpBitFieldUExtract:
		c.signature(someInts, likeResult, oneInt, oneInt)
	case OpIEqual, OpINotEqual, OpULessThan, OpULessThanEqual, OpUGreaterThan, OpUGreaterThanEqual,
		OpSLessThan, OpSLessThanEqual, OpSGreaterThan, OpSGreaterThanEqual:
		c.signature(someBools, ints, likeFirst)
	case OpFOrdEqual, OpFUnordEqual, OpFOrdNotEqual, OpFUnordNotEqual, OpFOrdLessThan, OpFUnordLessThan,
		OpFOrdGreaterThan, OpFUnordGreaterThan, OpFOrdLessThanEqual, OpFUnordLessThanEqual, OpFOrdGreaterThanEqual, OpFUnordGreaterThanEqual,
		OpLessOrGreater, OpOrdered, OpUnordered, OpIsNan, OpIsInf, OpIsFinite, OpIsNormal, OpSignBitSet:
		c.signature(someBools, floats, likeFirst)
	case OpAny, OpAll:
		c.signature(oneBool, someBools)
	case OpSelect:
		c.signature(anything, someBools, likeResult, likeResult)
		c.want(0, c.arg(0).is(OpTypeBool) || c.arg(0).asLongAs(c.result), "one boolean, or one for each component")
	case OpIAddCarry, OpISubBorrow, OpUMulExtended, OpSMulExtended:
		c.signature(anything, someInts, likeFirst)
		c.wantPair(c.arg(0), likeFirst)
	case OpVectorTimesScalar:
		c.signature(someFloats, likeResult, resultComponent)
		c.wantResult(c.result.isVector(), "a vector")
	case OpDot:
		c.signature(oneFloat, someFloats, likeFirst)
		c.want(0, c.arg(0).isVector() && c.same(c.arg(0).component, c.result), "a vector of the result's type")
	case OpSDot, OpUDot, OpSUDot:
		c.checkIntegerDot(2)
	case OpSDotAccSat, OpUDotAccSat, OpSUDotAccSat:
		c.checkIntegerDot(3)
		c.wantRule(2, likeResult)
	case OpFDot2MixAcc32VALVE, OpFDot2MixAcc16VALVE, OpFDot4MixAcc32VALVE:
		c.checkMixedDot()
	case OpMatrixTimesScalar:
		c.signature(anything, likeResult)
		c.wantResult(c.result.is(OpTypeMatrix) || c.result.isCooperative(), "a matrix")
		c.wantSame(1, c.result.element.component)
	case OpVectorTimesMatrix, OpMatrixTimesVector, OpMatrixTimesMatrix, OpOuterProduct:
		c.checkProduct()
	case OpCooperativeMatrixMulAddKHR:
		c.wantResult(c.result.isCooperative(), "a cooperative matrix")
		for i := range 3 {
			c.want(i, c.arg(i).isCooperative(), "a cooperative matrix")
		}
	case OpCooperativeMatrixLengthKHR, OpCooperativeMatrixLengthNV:
		c.signature(oneInt)
		c.wantType(0, c.arg(0).isCooperative(), "a cooperative matrix")
	case OpExpectKHR:
		c.uniform(scalars)
	case OpAssumeTrueKHR:
		c.wantRule(0, oneBool)
	case OpSizeOf:
		c.signature(oneInt)
	case OpIsHelperInvocationEXT:
		c.signature(oneBool)
	case OpReadClockKHR:
		c.signature(someInts)
		c.wantResult(c.result.count*uint64(c.result.width) == 64, "64 bits")
	case OpTypeForwardPointer:
		c.checkForwardPointer()
	case OpConstantFunctionPointerINTEL:
		c.signature(pointer)
	case OpFunctionPointerCallINTEL:
		c.signature(anything, pointer)
		if len(c.words) == 0 {
			c.fail("there is no function to call")
		}
	case OpVariableLengthArrayINTEL:
		c.signature(pointer, oneInt)
	}
}

// wantPair checks that the result is a struct of first and something that satisfies second.
func (c *checker) wantPair(first *typeInfo, second rule) {
	t := c.result
	if !t.is(OpTypeStruct) || t.count != 2 {
		c.wantResult(false, "a struct of two members")
		return
	}
	other := c.member(t, 1)
	c.wantResult(c.same(c.member(t, 0), first) && c.satisfies(other, second) && other.asLongAs(first), "a pair that suits the operand")
}

// checkIntegerDot takes the index of the optional packed format.
func (c *checker) checkIntegerDot(format int) {
	c.signature(oneInt, someInts, likeFirst)
	t := c.arg(0)
	if t.isVector() {
		c.wantResult(c.result.width >= t.width, "at least as wide as the components")
		return
	}
	c.want(0, t.width == 32 && len(c.words) > format, "a vector, or 32 bits with a packed format")
	c.wantResult(c.result.width >= 8, "at least as wide as the components")
}

func (c *checker) checkMixedDot() {
	if c.op == OpFDot4MixAcc32VALVE {
		c.signature(oneFloat, someFloats, someFloats, likeResult) // the two encodings may differ
		for i := range 2 {
			c.want(i, c.arg(i).isVectorOf(OpTypeFloat, 4) && c.arg(i).width == 8, "a vector of four 8-bit floats")
		}
	} else {
		c.signature(oneFloat, someFloats, likeFirst, likeResult)
		c.want(0, c.arg(0).isVectorOf(OpTypeFloat, 2) && c.arg(0).width == 16, "a vector of two 16-bit floats")
	}
	if c.op == OpFDot2MixAcc16VALVE {
		c.wantResult(c.same(c.result, c.arg(0).component), "the vectors' component")
	} else {
		c.wantResult(c.result.width == 32, "a float of 32 bits")
	}
}

// dimensions returns a matrix's rows and columns, taking a vector as a column or a row. ok is false for other types.
func dimensions(t *typeInfo, wantMatrix, asRow bool) (rows, columns uint64, ok bool) {
	switch {
	case wantMatrix:
		return t.element.count, t.count, t.is(OpTypeMatrix)
	case asRow:
		return 1, t.count, t.isVector()
	}
	return t.count, 1, t.isVector()
}

func (c *checker) checkProduct() {
	left, right, op := c.arg(0), c.arg(1), c.op
	rows, inner, leftOK := dimensions(left, op == OpMatrixTimesVector || op == OpMatrixTimesMatrix, op == OpVectorTimesMatrix)
	alsoInner, columns, rightOK := dimensions(right, op == OpVectorTimesMatrix || op == OpMatrixTimesMatrix, op == OpOuterProduct)
	resultRows, resultColumns, resultOK := dimensions(c.result, op == OpMatrixTimesMatrix || op == OpOuterProduct, op == OpVectorTimesMatrix)
	number := c.result.element.component
	if !leftOK || !rightOK || !resultOK || inner != alsoInner || rows != resultRows || columns != resultColumns ||
		!number.is(OpTypeFloat) || !c.same(left.element.component, number) || !c.same(right.element.component, number) {
		c.fail("%s times %s does not give %s", c.text(left), c.text(right), c.text(c.result))
	}
}

func (c *checker) checkConversion() {
	switch c.op {
	case OpConvertFToU, OpConvertFToS:
		c.signature(someInts, floats)
	case OpConvertSToF, OpConvertUToF:
		c.signature(someFloats, ints)
	case OpUConvert, OpSConvert, OpSatConvertSToU, OpSatConvertUToS:
		c.signature(someInts, ints)
	case OpFConvert:
		c.signature(someFloats, floats)
	case OpQuantizeToF16:
		c.uniform(someFloats)
		c.wantResult(c.result.width == 32, "of 32-bit floats")
	case OpConvertFToBF16INTEL:
		c.signature(someInts, floats)
	case OpConvertBF16ToFINTEL:
		c.signature(someFloats, ints)
	case OpConvertPtrToU:
		c.signature(someInts)
		c.want(0, c.arg(0).component.isPointer() && c.arg(0).asLongAs(c.result), "a pointer")
	case OpConvertUToPtr:
		c.wantResult(c.result.component.isPointer(), "a pointer")
		c.wantRule(0, ints)
	case OpPtrCastToGeneric, OpGenericCastToPtr, OpGenericCastToPtrExplicit:
		c.signature(pointer, pointer)
	case OpBitcast:
		c.checkBitcast()
	}
}

func (c *checker) checkBitcast() {
	from, to := c.arg(0), c.result
	size := func(t *typeInfo) uint64 { return t.count * uint64(t.width) }
	isAddress := func(t *typeInfo) bool { return t.of(OpTypeInt) && (size(t) == 32 || size(t) == 64) }
	var ok bool
	switch {
	case c.same(from, to):
		ok = true
	case from.component.isPointer() && to.component.isPointer():
		ok = from.asLongAs(to)
	case from.isPointer() || to.isPointer():
		ok = isAddress(from) || isAddress(to)
	case from.isCooperative() || to.isCooperative():
		ok = from.asLongAs(to) && from.width == to.width
	case from.component.isNumber() && to.component.isNumber() || c.kernel && from.component.isScalar() && to.component.isScalar():
		ok = size(from) == size(to) || from.count == 0 || to.count == 0
	}
	if !ok {
		c.fail("%s cannot be cast to %s", c.text(from), c.text(to))
	}
}

func (c *checker) checkAtomic() {
	value := c.result
	switch c.op {
	case OpAtomicFlagTestAndSet:
		c.signature(oneBool, pointer)
		return
	case OpAtomicFlagClear:
		c.signature(anything, pointer)
		return
	case OpAtomicStore:
		value = c.arg(3)
		c.wantRule(3, scalars)
	case OpAtomicLoad, OpAtomicExchange:
		c.signature(scalars, anything, anything, anything, likeResult)
	case OpAtomicCompareExchange, OpAtomicCompareExchangeWeak:
		c.signature(scalars, anything, anything, anything, anything, likeResult, likeResult)
	case OpAtomicFAddEXT, OpAtomicFMinEXT, OpAtomicFMaxEXT:
		c.signature(someFloats, anything, anything, anything, likeResult)
	default:
		c.signature(oneInt, anything, anything, anything, likeResult)
	}
	if size := value.count * uint64(value.width); !value.isPointer() && (size < 8 || size > 128 || size&(size-1) != 0) {
		c.fail("%s cannot be accessed atomically", c.text(value))
	}
	c.wantPointerTo(0, value)
}

// checkGroup checks the group instructions. The first operand of most is the scope.
func (c *checker) checkGroup() {
	switch c.op {
	case OpGroupNonUniformElect:
		c.signature(oneBool)
	case OpGroupAll, OpGroupAny, OpGroupNonUniformAll, OpGroupNonUniformAny:
		c.signature(oneBool, anything, oneBool)
	case OpSubgroupAllKHR, OpSubgroupAnyKHR, OpGroupNonUniformQuadAllKHR, OpGroupNonUniformQuadAnyKHR:
		c.signature(oneBool, oneBool)
	case OpGroupNonUniformAllEqual:
		c.signature(oneBool, anything, scalars)
	case OpSubgroupAllEqualKHR:
		c.signature(oneBool, scalars)
	case OpGroupBroadcast:
		c.signature(scalars, anything, likeResult, someInts)
		c.want(2, c.arg(2).count <= 3, "at most three integers")
	case OpGroupNonUniformBroadcast, OpGroupNonUniformBroadcastFirst, OpGroupNonUniformShuffle, OpGroupNonUniformShuffleXor,
		OpGroupNonUniformShuffleUp, OpGroupNonUniformShuffleDown, OpGroupNonUniformQuadBroadcast, OpGroupNonUniformQuadSwap, OpGroupNonUniformRotateKHR:
		c.signature(scalars, anything, likeResult, oneInt, oneInt)
	case OpSubgroupFirstInvocationKHR, OpSubgroupReadInvocationKHR, OpSubgroupShuffleINTEL, OpSubgroupShuffleXorINTEL:
		c.signature(scalars, likeResult, oneInt)
	case OpSubgroupShuffleUpINTEL, OpSubgroupShuffleDownINTEL:
		c.signature(scalars, likeResult, likeResult, oneInt)
	case OpGroupNonUniformBallot:
		c.signature(ballot, anything, oneBool)
	case OpSubgroupBallotKHR:
		c.signature(ballot, oneBool)
	case OpGroupNonUniformInverseBallot, OpGroupNonUniformBallotBitExtract:
		c.signature(oneBool, anything, ballot, oneInt)
	case OpGroupNonUniformBallotBitCount:
		c.signature(oneInt, anything, anything, ballot)
	case OpGroupNonUniformBallotFindLSB, OpGroupNonUniformBallotFindMSB:
		c.signature(oneInt, anything, ballot)
	case OpGroupIAdd, OpGroupUMin, OpGroupSMin, OpGroupUMax, OpGroupSMax, OpGroupIMulKHR, OpGroupBitwiseAndKHR, OpGroupBitwiseOrKHR, OpGroupBitwiseXorKHR,
		OpGroupNonUniformIAdd, OpGroupNonUniformIMul, OpGroupNonUniformSMin, OpGroupNonUniformUMin, OpGroupNonUniformSMax, OpGroupNonUniformUMax,
		OpGroupNonUniformBitwiseAnd, OpGroupNonUniformBitwiseOr, OpGroupNonUniformBitwiseXor,
		OpGroupIAddNonUniformAMD, OpGroupUMinNonUniformAMD, OpGroupSMinNonUniformAMD, OpGroupUMaxNonUniformAMD, OpGroupSMaxNonUniformAMD:
		c.checkReduction(someInts)
	case OpGroupFAdd, OpGroupFMin, OpGroupFMax, OpGroupFMulKHR,
		OpGroupNonUniformFAdd, OpGroupNonUniformFMul, OpGroupNonUniformFMin, OpGroupNonUniformFMax,
		OpGroupFAddNonUniformAMD, OpGroupFMinNonUniformAMD, OpGroupFMaxNonUniformAMD:
		c.checkReduction(someFloats)
	case OpGroupLogicalAndKHR, OpGroupLogicalOrKHR, OpGroupLogicalXorKHR,
		OpGroupNonUniformLogicalAnd, OpGroupNonUniformLogicalOr, OpGroupNonUniformLogicalXor:
		c.checkReduction(someBools)
	case OpGroupAsyncCopy:
		c.signature(anything, anything, pointer, pointer, oneInt, oneInt)
	case OpGroupWaitEvents:
		c.signature(anything, anything, oneInt, pointer)
	}
}

func (c *checker) checkReduction(values rule) {
	c.signature(values, anything, anything, likeResult, someInts)
	if GroupOperation(c.words[1]) != GroupOperationClusteredReduce {
		return
	}
	if len(c.words) < 4 {
		c.fail("a clustered reduction has no cluster size")
		return
	}
	c.wantRule(3, oneInt)
	if size, known := c.m.constantValue(ID(c.words[3])); known && (size == 0 || size&(size-1) != 0) {
		c.fail("the cluster size is %d, and must be a power of two", size)
	}
}
