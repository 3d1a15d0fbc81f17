package lower

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/builtin/mangle"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// The names of builtins follow llvm-spirv, down to its choices of signedness,
// because the libraries that define them were built against those names.

// symbol returns a builtin's name in SPIR-V friendly IR: __spirv_, the
// instruction's name and its suffixes, mangled as C++ is on Itanium.
func (l *lowerer) symbol(call *builtin.Call, name string, result *ir.Type, args []argument) string {
	name = "__spirv_" + name + l.nameSuffix(call, args)
	var room [8]mangle.Param
	params := l.appendParams(room[:0], call, args)
	if l.hasOpenCLForm() {
		call.Params = l.appendParams(nil, call, args) // slices.Clone would move room to the heap
	}
	isVariadic := call.IsVariadic() && l.Shader // a kernel's printf has a symbol for each list of types
	if isVariadic {
		params = params[:call.FixedArgs(len(args))]
	}
	withResult := l.in.Type != 0 && (namesResult(call) || !l.Shader && call.Op() == spirv.OpCooperativeMatrixLoadKHR)
	for {
		full := name
		if withResult {
			full += "_R" + l.resultName(unsignedResult(call, args))
		}
		if call.Saturate {
			full += "_sat"
		}
		if call.IsRounded {
			full += "_" + strings.ToLower(call.Rounding.String())
		}
		symbol := mangle.Symbol(full, params, isVariadic)
		first, used := l.results[symbol]
		if !used {
			l.results[symbol] = result
		}
		switch {
		case !used, first == result, l.in.Type == 0, call.ReturnsByPointer():
			return symbol
		case withResult: // two structs of one name
			name += "_"
		}
		withResult = true
	}
}

func (l *lowerer) appendParams(params []mangle.Param, call *builtin.Call, args []argument) []mangle.Param {
	for i, arg := range args {
		p := mangle.Param{
			Type: arg.value.Type, Unsigned: unsignedArgument(call, args, i),
			ArraysDecay: call.IsVariadic() || call.Op() == spirv.OpBuildNDRange,
		}
		if op := call.Op(); l.hasOpenCLForm() && op >= spirv.OpSDot && op <= spirv.OpSUDotAccSat {
			p.Unsigned = false // llvm-spirv mangles again there, and forgets the signs
		}
		switch {
		case arg.t != nil && arg.t.pointee != 0:
			pointee := l.typeOf(arg.t.pointee)
			p.Pointee, p.Const = cmp.Or(pointee.opaque, pointee.stored), call.Op() == spirv.OpSubgroupBlockReadINTEL
		case arg.t != nil && arg.t.opaque != nil:
			p.Type = arg.t.opaque
		case call.HasByteBools() && p.Type.IsVector() && p.Type.Elem == ir.I1:
			p.Type = p.Type.WithScalar(ir.I8)
		}
		params = append(params, p)
	}
	return params
}

func (l *lowerer) nameSuffix(call *builtin.Call, args []argument) string {
	if call.Set == builtin.Query && spirv.BuiltIn(call.Code) >= spirv.BuiltInSubgroupEqMask && spirv.BuiltIn(call.Code) <= spirv.BuiltInSubgroupLtMask {
		return "KHR"
	}
	switch op := call.Op(); {
	case op >= spirv.OpSDot && op <= spirv.OpSUDotAccSat:
		return "KHR"
	case op == spirv.OpBuildNDRange:
		return "_" + strconv.Itoa(args[0].value.Type.Count()) + "D"
	case op == spirv.OpGenericCastToPtrExplicit:
		return map[spirv.StorageClass]string{
			spirv.StorageClassCrossWorkgroup: "_ToGlobal", spirv.StorageClassWorkgroup: "_ToLocal", spirv.StorageClassFunction: "_ToPrivate",
		}[l.resultType().class]
	}
	return ""
}

func (l *lowerer) resultName(unsigned bool) string {
	t := l.resultType()
	if t.opaque != nil || t.value.IsAggregate() || t.isPointer() {
		return mangle.Type(cmp.Or(t.opaque, t.value))
	}
	return l.openCLName(t, unsigned)
}

// namesResult reports whether the operands leave the result's type open.
func namesResult(call *builtin.Call) bool {
	if call.Set == builtin.OpenCL {
		return strings.HasPrefix(spirv.OpenCLOp(call.Code).String(), "vload")
	}
	switch op := call.Op(); op {
	case spirv.OpImageRead, spirv.OpImageSampleExplicitLod, spirv.OpImageQuerySize, spirv.OpImageQuerySizeLod,
		spirv.OpReadClockKHR, spirv.OpSDot, spirv.OpUDot, spirv.OpSUDot, spirv.OpSDotAccSat, spirv.OpUDotAccSat, spirv.OpSUDotAccSat,
		spirv.OpSatConvertSToU, spirv.OpSatConvertUToS,
		spirv.OpSubgroupBlockReadINTEL, spirv.OpSubgroupImageBlockReadINTEL, spirv.OpSubgroupImageMediaBlockReadINTEL:
		return true
	default:
		return op >= spirv.OpConvertFToU && op <= spirv.OpFConvert
	}
}

// zeroExtends reports whether the image operands, if they are argument i, make the texel unsigned.
func zeroExtends(args []argument, i int) bool {
	return i < len(args) && spirv.ImageOperands(args[i].value.Imm)&spirv.ImageOperandsZeroExtend != 0
}

func unsignedResult(call *builtin.Call, args []argument) bool {
	switch call.Op() {
	case spirv.OpConvertFToU, spirv.OpUConvert, spirv.OpSatConvertSToU, spirv.OpUDot, spirv.OpUDotAccSat, spirv.OpReadClockKHR:
		return true
	case spirv.OpImageRead, spirv.OpImageSampleExplicitLod:
		return zeroExtends(args, 2)
	}
	return false
}

// unsignedArgument reports whether argument i is mangled as unsigned.
func unsignedArgument(call *builtin.Call, args []argument, i int) bool {
	if call.Set == builtin.OpenCL {
		name := spirv.OpenCLOp(call.Code).String()
		return strings.HasPrefix(name, "u_") || name == "s_upsample" && i == 1
	}
	switch op := call.Op(); op {
	case spirv.OpConvertUToF, spirv.OpUConvert, spirv.OpSatConvertUToS, spirv.OpUDot, spirv.OpUDotAccSat, spirv.OpBitFieldUExtract,
		spirv.OpSubgroupBlockReadINTEL, spirv.OpSubgroupBlockWriteINTEL:
		return true
	case spirv.OpAtomicUMin, spirv.OpAtomicUMax:
		return i == 0 || i == 3
	case spirv.OpSUDot, spirv.OpSUDotAccSat, spirv.OpEnqueueMarker:
		return i == 1
	case spirv.OpImageWrite:
		return i == 2 && zeroExtends(args, 3)
	case spirv.OpBitFieldSExtract, spirv.OpGroupNonUniformInverseBallot, spirv.OpGroupNonUniformBallotBitExtract,
		spirv.OpGroupNonUniformBallotFindLSB, spirv.OpGroupNonUniformBallotFindMSB,
		spirv.OpSubgroupShuffleINTEL, spirv.OpSubgroupShuffleXorINTEL:
		return i >= 1
	case spirv.OpGroupUMin, spirv.OpGroupUMax, spirv.OpGroupNonUniformUMin, spirv.OpGroupNonUniformUMax,
		spirv.OpGroupNonUniformShuffle, spirv.OpGroupNonUniformShuffleXor, spirv.OpGroupNonUniformShuffleUp,
		spirv.OpGroupNonUniformShuffleDown, spirv.OpGroupNonUniformBroadcast, spirv.OpGroupNonUniformBallotBitCount, spirv.OpBitFieldInsert,
		spirv.OpSubgroupShuffleUpINTEL, spirv.OpSubgroupShuffleDownINTEL, spirv.OpSubgroupImageBlockWriteINTEL:
		return i >= 2
	default: // the size of a cluster
		return i == 3 && (op == spirv.OpGroupNonUniformRotateKHR || op >= spirv.OpGroupNonUniformIAdd && op <= spirv.OpGroupNonUniformLogicalXor)
	}
}
