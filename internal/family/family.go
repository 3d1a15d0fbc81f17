// Package family says which part of the lowering handles each core instruction.
// The lowering dispatches on it, and docs/coverage.md is made from it.
package family

import "github.com/spirv2ll/spirv2ll/spirv"

// Family is a way to lower an instruction.
type Family uint8

// The families. Those after Refused become LLVM's own instructions and constants.
const (
	// Builtin goes by the grammar alone.
	Builtin Family = iota
	// Hint changes no result, and is dropped.
	Hint
	// Refused has a meaning that no call can have.
	Refused
	// Declaration stands outside the code, or gives it its structure.
	Declaration
	Control
	Call
	Memory
	Arithmetic
	Composite
	Conversion
	Matrix
)

var members = [...][]spirv.Op{
	Hint: {spirv.OpNop, spirv.OpLine, spirv.OpNoLine, spirv.OpSelectionMerge, spirv.OpLoopMerge, spirv.OpLoopControlINTEL, spirv.OpLifetimeStart, spirv.OpLifetimeStop},
	Refused: {
		spirv.OpVariableLengthArrayINTEL, spirv.OpUntypedVariableLengthArrayINTEL, spirv.OpSaveMemoryINTEL, spirv.OpRestoreMemoryINTEL,
		spirv.OpAsmCallINTEL,
	},
	Declaration: {
		spirv.OpFunction, spirv.OpFunctionParameter, spirv.OpFunctionEnd, spirv.OpLabel,
		spirv.OpConstant, spirv.OpConstantTrue, spirv.OpConstantFalse, spirv.OpConstantNull, spirv.OpConstantComposite,
		spirv.OpConstantCompositeReplicateEXT, spirv.OpConstantDataKHR, spirv.OpConstantSizeOfEXT, spirv.OpConstantFunctionPointerINTEL,
		spirv.OpSpecConstant, spirv.OpSpecConstantTrue, spirv.OpSpecConstantFalse, spirv.OpSpecConstantComposite,
		spirv.OpSpecConstantCompositeReplicateEXT, spirv.OpSpecConstantDataKHR, spirv.OpSpecConstantOp,
	},
	Control: {
		spirv.OpPhi, spirv.OpBranch, spirv.OpBranchConditional, spirv.OpSwitch, spirv.OpReturn, spirv.OpReturnValue, spirv.OpUnreachable,
	},
	Call: {spirv.OpFunctionCall, spirv.OpFunctionPointerCallINTEL, spirv.OpExtInst, spirv.OpExtInstWithForwardRefsKHR},
	Memory: {
		spirv.OpVariable, spirv.OpUntypedVariableKHR, spirv.OpLoad, spirv.OpStore, spirv.OpCopyMemory, spirv.OpCopyMemorySized,
		spirv.OpAccessChain, spirv.OpInBoundsAccessChain, spirv.OpPtrAccessChain, spirv.OpInBoundsPtrAccessChain,
		spirv.OpUntypedAccessChainKHR, spirv.OpUntypedInBoundsAccessChainKHR,
		spirv.OpUntypedPtrAccessChainKHR, spirv.OpUntypedInBoundsPtrAccessChainKHR,
		spirv.OpArrayLength, spirv.OpUntypedArrayLengthKHR, spirv.OpPtrEqual, spirv.OpPtrNotEqual, spirv.OpPtrDiff, spirv.OpSizeOf,
		spirv.OpMemoryBarrier,
	},
	Arithmetic: {
		spirv.OpUndef, spirv.OpPoisonKHR, spirv.OpFreezeKHR, spirv.OpSelect, spirv.OpArithmeticFenceEXT,
		spirv.OpSNegate, spirv.OpIAdd, spirv.OpISub, spirv.OpIMul, spirv.OpUDiv, spirv.OpSDiv, spirv.OpUMod, spirv.OpSRem, spirv.OpSMod,
		spirv.OpFNegate, spirv.OpFAdd, spirv.OpFSub, spirv.OpFMul, spirv.OpFDiv, spirv.OpFRem, spirv.OpFMod,
		spirv.OpNot, spirv.OpBitwiseAnd, spirv.OpBitwiseOr, spirv.OpBitwiseXor,
		spirv.OpShiftLeftLogical, spirv.OpShiftRightLogical, spirv.OpShiftRightArithmetic,
		spirv.OpLogicalNot, spirv.OpLogicalAnd, spirv.OpLogicalOr, spirv.OpLogicalEqual, spirv.OpLogicalNotEqual,
		spirv.OpIEqual, spirv.OpINotEqual, spirv.OpULessThan, spirv.OpULessThanEqual, spirv.OpUGreaterThan, spirv.OpUGreaterThanEqual,
		spirv.OpSLessThan, spirv.OpSLessThanEqual, spirv.OpSGreaterThan, spirv.OpSGreaterThanEqual,
		spirv.OpFOrdEqual, spirv.OpFOrdNotEqual, spirv.OpFOrdLessThan, spirv.OpFOrdLessThanEqual,
		spirv.OpFOrdGreaterThan, spirv.OpFOrdGreaterThanEqual, spirv.OpFUnordEqual, spirv.OpFUnordNotEqual,
		spirv.OpFUnordLessThan, spirv.OpFUnordLessThanEqual, spirv.OpFUnordGreaterThan, spirv.OpFUnordGreaterThanEqual,
		spirv.OpOrdered, spirv.OpUnordered, spirv.OpLessOrGreater,
	},
	Composite: {
		spirv.OpCompositeConstruct, spirv.OpCompositeConstructReplicateEXT, spirv.OpCompositeExtract, spirv.OpCompositeInsert,
		spirv.OpVectorExtractDynamic, spirv.OpVectorInsertDynamic, spirv.OpVectorShuffle, spirv.OpCopyObject, spirv.OpCopyLogical,
	},
	Conversion: {
		spirv.OpConvertFToU, spirv.OpConvertFToS, spirv.OpConvertSToF, spirv.OpConvertUToF, spirv.OpUConvert, spirv.OpSConvert,
		spirv.OpFConvert, spirv.OpConvertPtrToU, spirv.OpConvertUToPtr, spirv.OpPtrCastToGeneric, spirv.OpGenericCastToPtr, spirv.OpBitcast,
	},
	Matrix: {
		spirv.OpVectorTimesScalar, spirv.OpMatrixTimesScalar, spirv.OpMatrixTimesVector, spirv.OpVectorTimesMatrix,
		spirv.OpMatrixTimesMatrix, spirv.OpOuterProduct, spirv.OpTranspose,
	},
}

var byOp = func() (table [1 << 13]Family) {
	for family, ops := range members {
		for _, op := range ops {
			table[op] = Family(family)
		}
	}
	return table
}()

// Of returns the family of an instruction that may stand in a function or give a constant.
func Of(op spirv.Op) Family {
	if int(op) >= len(byOp) {
		return Builtin
	}
	return byOp[op]
}
