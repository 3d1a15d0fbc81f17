package lower

import (
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/builtin/fmath"
	"github.com/spirv2ll/spirv2ll/internal/family"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// LLVM has no 8-bit floats, so one is an i8. SPIR-V only moves and converts them, and
// multiplies them in matrices and dot products. A concrete target does all that in floats.

func (t *typ) isFloat8() bool { return t.scalar().op == spirv.OpTypeFloat && t.scalar().value == ir.I8 }

func (l *lowerer) encodingOf(t *typ) spirv.FPEncoding {
	return spirv.FPEncoding(l.ids[t.scalar().id].def.Operands[1])
}

// widenedArg returns operand i, as floats if it has 8-bit ones.
func (l *lowerer) widenedArg(i int) *ir.Value {
	if t := l.argType(i); t.isFloat8() {
		return fmath.WidenFloat8(expr.Of(l.b, l.arg(i)), l.encodingOf(t)).V
	}
	return l.arg(i)
}

// floatResult rounds floats to the current instruction's result type.
func (l *lowerer) floatResult(x *ir.Value) *ir.Value {
	t, ds := l.resultType(), l.ids[l.in.Result].decorations
	if !t.isFloat8() {
		return l.b.FResize(x, t.value)
	}
	if x.Type.Scalar().Bits < 32 {
		x = l.b.FResize(x, x.Type.WithScalar(ir.F32))
	}
	mode, _ := ds.literal(spirv.DecorationFPRoundingMode, whole) // zero is to the nearest
	saturates := ds.has(spirv.DecorationSaturatedToLargestFloat8NormalConversionEXT)
	return fmath.NarrowToFloat8(expr.Of(l.b, x), l.encodingOf(t), spirv.FPRoundingMode(mode), saturates).V
}

// float8Op lowers an instruction that computes with 8-bit floats. It returns nil for any other.
func (l *lowerer) float8Op() *ir.Value {
	if !l.hasFloat8 || !l.options.Concrete || !l.touchesFloat8() {
		return nil
	}
	b := l.b
	switch op := l.in.Op; op {
	case spirv.OpFConvert:
		return l.floatResult(l.widenedArg(0))
	case spirv.OpConvertSToF: // a float holds all the integers that are in range
		return l.floatResult(b.Cast(ir.OpSIToFP, l.arg(0), l.arg(0).Type.WithScalar(ir.F32)))
	case spirv.OpConvertUToF:
		return l.floatResult(b.Cast(ir.OpUIToFP, l.arg(0), l.arg(0).Type.WithScalar(ir.F32)))
	case spirv.OpConvertFToS, spirv.OpConvertFToU:
		x := expr.Of(b, l.widenedArg(0))
		if mode, isRounded := l.ids[l.in.Result].decorations.literal(spirv.DecorationFPRoundingMode, whole); isRounded {
			x = fmath.RoundToWhole(x, spirv.FPRoundingMode(mode))
		}
		return x.ToIntSaturated(l.resultType().value, op == spirv.OpConvertFToS).V
	case spirv.OpFDot4MixAcc32VALVE:
		sum := l.arg(2)
		for _, product := range b.Members(b.FMul(l.widenedArg(0), l.widenedArg(1))) {
			sum = b.Binary(ir.OpFAdd, sum, product)
		}
		return sum
	}
	if !l.mayHaveFloat8() {
		l.fail(spirv.Unsupported, "%v of 8-bit floats; convert them first", l.in.Op)
	}
	return nil
}

func (l *lowerer) touchesFloat8() bool {
	for _, operand := range l.Source.Operands(l.in) {
		if operand.Kind.IsID() {
			if def := l.ids[operand.Words[0]].def; def.Type != 0 && l.typeOf(def.Type).isFloat8() {
				return true
			}
		}
	}
	return l.in.Type != 0 && l.resultType().isFloat8()
}

// mayHaveFloat8 reports whether the current instruction's usual lowering is right for them.
func (l *lowerer) mayHaveFloat8() bool {
	switch op := l.in.Op; op {
	case spirv.OpBitcast, spirv.OpSelect, spirv.OpUndef, spirv.OpFunctionCall, spirv.OpFunctionPointerCallINTEL,
		spirv.OpCooperativeMatrixLoadKHR, spirv.OpCooperativeMatrixStoreKHR, spirv.OpCooperativeMatrixMulAddKHR:
		return true
	case spirv.OpExtInst:
		set := l.ids[l.in.Operands[0]].name
		return describesOnly(set) && set != "NonSemantic.DebugPrintf"
	default:
		return family.Of(op) == family.Memory || family.Of(op) == family.Hint || op.Class() == "Composite"
	}
}
