package lower

import (
	"github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

var binaryOps = [...]llvmgen.Op{
	spirv.OpIAdd: llvmgen.OpAdd, spirv.OpISub: llvmgen.OpSub, spirv.OpIMul: llvmgen.OpMul,
	spirv.OpFAdd: llvmgen.OpFAdd, spirv.OpFSub: llvmgen.OpFSub, spirv.OpFMul: llvmgen.OpFMul,
	spirv.OpFDiv: llvmgen.OpFDiv, spirv.OpFRem: llvmgen.OpFRem,
	spirv.OpBitwiseAnd: llvmgen.OpAnd, spirv.OpBitwiseOr: llvmgen.OpOr, spirv.OpBitwiseXor: llvmgen.OpXor,
	spirv.OpLogicalAnd: llvmgen.OpAnd, spirv.OpLogicalOr: llvmgen.OpOr, spirv.OpLogicalNotEqual: llvmgen.OpXor,
}

var comparisons = map[spirv.Op]llvmgen.Predicate{
	spirv.OpIEqual: llvmgen.EQ, spirv.OpINotEqual: llvmgen.NE, spirv.OpLogicalEqual: llvmgen.EQ,
	spirv.OpULessThan: llvmgen.ULT, spirv.OpULessThanEqual: llvmgen.ULE,
	spirv.OpUGreaterThan: llvmgen.UGT, spirv.OpUGreaterThanEqual: llvmgen.UGE,
	spirv.OpSLessThan: llvmgen.SLT, spirv.OpSLessThanEqual: llvmgen.SLE,
	spirv.OpSGreaterThan: llvmgen.SGT, spirv.OpSGreaterThanEqual: llvmgen.SGE,
	spirv.OpFOrdEqual: llvmgen.FOEQ, spirv.OpFOrdNotEqual: llvmgen.FONE,
	spirv.OpFOrdLessThan: llvmgen.FOLT, spirv.OpFOrdLessThanEqual: llvmgen.FOLE,
	spirv.OpFOrdGreaterThan: llvmgen.FOGT, spirv.OpFOrdGreaterThanEqual: llvmgen.FOGE,
	spirv.OpFUnordEqual: llvmgen.FUEQ, spirv.OpFUnordNotEqual: llvmgen.FUNE,
	spirv.OpFUnordLessThan: llvmgen.FULT, spirv.OpFUnordLessThanEqual: llvmgen.FULE,
	spirv.OpFUnordGreaterThan: llvmgen.FUGT, spirv.OpFUnordGreaterThanEqual: llvmgen.FUGE,
	spirv.OpOrdered: llvmgen.FORD, spirv.OpUnordered: llvmgen.FUNO, spirv.OpLessOrGreater: llvmgen.FONE,
}

// arithmetic lowers operations on numbers and truths. It returns nil for any other.
func (l *lowerer) arithmetic() *llvmgen.Value {
	b := l.b
	if op := l.in.Op; int(op) < len(binaryOps) && binaryOps[op] != llvmgen.OpInvalid {
		return l.withWrapFlags(b.Binary(binaryOps[op], l.arg(0), l.arg(1)))
	}
	if predicate, ok := comparisons[l.in.Op]; ok {
		return b.Compare(predicate, l.arg(0), l.arg(1))
	}
	switch l.in.Op {
	case spirv.OpSNegate:
		return l.withWrapFlags(b.Sub(b.Zero(l.arg(0).Type), l.arg(0)))
	case spirv.OpFNegate:
		return b.FNeg(l.arg(0))
	case spirv.OpNot, spirv.OpLogicalNot:
		return b.Not(l.arg(0))
	case spirv.OpUDiv:
		return l.divide(llvmgen.OpUDiv)
	case spirv.OpUMod:
		return l.divide(llvmgen.OpURem)
	case spirv.OpSDiv:
		return l.divide(llvmgen.OpSDiv)
	case spirv.OpSRem:
		return l.divide(llvmgen.OpSRem)
	case spirv.OpSMod:
		return l.signedModulo()
	case spirv.OpFMod:
		return l.floatModulo()
	case spirv.OpShiftLeftLogical:
		return l.withWrapFlags(l.shift(llvmgen.OpShl))
	case spirv.OpShiftRightLogical:
		return l.shift(llvmgen.OpLShr)
	case spirv.OpShiftRightArithmetic:
		return l.shift(llvmgen.OpAShr)
	case spirv.OpSelect:
		return b.Select(l.arg(0), l.escaping(l.in.Operands[1]), l.escaping(l.in.Operands[2]))
	case spirv.OpArithmeticFenceEXT:
		if x := l.arg(0); !l.options.Concrete || x.Type.Scalar().Bits > 16 {
			return b.IntrinsicOf(x.Type, llvmgen.ArithmeticFence, x)
		}
		return b.Freeze(l.arg(0)) // not every code generator fences a half
	case spirv.OpFreezeKHR:
		return b.Freeze(l.arg(0))
	case spirv.OpUndef, spirv.OpPoisonKHR:
		return b.Zero(l.resultType().value)
	}
	return nil
}

// withWrapFlags gives the instruction that was just built its decorations' promises.
func (l *lowerer) withWrapFlags(v *llvmgen.Value) *llvmgen.Value {
	if v.IsConstant() || v.Pos != l.b.Pos || v.Op > llvmgen.OpMul && v.Op != llvmgen.OpShl {
		return v
	}
	ds := l.ids[l.in.Result].decorations
	if ds.has(spirv.DecorationNoSignedWrap) {
		v.Flags |= llvmgen.NSW
	}
	if ds.has(spirv.DecorationNoUnsignedWrap) {
		v.Flags |= llvmgen.NUW
	}
	return v
}

// divide divides by one where the division would trap. The result is undefined there.
func (l *lowerer) divide(op llvmgen.Op) *llvmgen.Value {
	b, x, y := l.b, l.arg(0), l.arg(1)
	t := y.Type
	if op == llvmgen.OpUDiv || op == llvmgen.OpURem {
		return b.Binary(op, x, b.Intrinsic(llvmgen.UMax, y, b.Int(t, 1)))
	}
	// Looking at the divisor alone leaves it the same wherever it was.
	one, minusOne := b.Int(t, 1), b.Int(t, -1)
	negates := b.Compare(llvmgen.EQ, y, minusOne)
	result := b.Binary(op, x, b.Select(b.Or(b.Compare(llvmgen.EQ, y, b.Zero(t)), negates), one, y))
	if op == llvmgen.OpSRem {
		return result
	}
	return b.Mul(result, b.Select(negates, minusOne, one))
}

// signedModulo gives the remainder the sign of the divisor.
func (l *lowerer) signedModulo() *llvmgen.Value {
	b, y := l.b, l.arg(1)
	zero := b.Zero(y.Type)
	if y.Op == llvmgen.OpConst && y.Signed() > 0 && y.Imm&(y.Imm-1) == 0 {
		return b.And(l.arg(0), b.Const(y.Type, y.Imm-1))
	}
	r := l.divide(llvmgen.OpSRem)
	wrongSign := b.Select(b.Compare(llvmgen.SLT, y, zero), b.Compare(llvmgen.SGT, r, zero), b.Compare(llvmgen.SLT, r, zero))
	return b.Select(wrongSign, b.Add(r, y), r)
}

// floatModulo gives the remainder the sign of the divisor.
func (l *lowerer) floatModulo() *llvmgen.Value {
	b, y := l.b, l.arg(1)
	zero := b.Zero(y.Type)
	r := b.Binary(llvmgen.OpFRem, l.arg(0), y)
	signsDiffer := b.Xor(b.Compare(llvmgen.FOLT, r, zero), b.Compare(llvmgen.FOLT, y, zero))
	r = b.Select(b.And(b.Compare(llvmgen.FONE, r, zero), signsDiffer), b.FAdd(r, y), r)
	return b.Intrinsic(llvmgen.CopySign, r, y)
}

// shift takes the amount modulo the width, since LLVM makes a wide shift poison.
func (l *lowerer) shift(op llvmgen.Op) *llvmgen.Value {
	b, x := l.b, l.arg(0)
	amount, width := b.Resize(l.arg(1), x.Type, false), int64(x.Type.Scalar().Bits)
	if width&(width-1) != 0 {
		word := x.Type.WithScalar(llvmgen.I32)
		amount = b.Binary(llvmgen.OpURem, b.Resize(l.arg(1), word, false), b.Int(word, width))
		return b.Binary(op, x, b.Resize(amount, x.Type, false))
	}
	if mask := b.Int(x.Type, width-1); amount.Op != llvmgen.OpAnd || amount.Args[1] != mask {
		amount = b.And(amount, mask)
	}
	return b.Binary(op, x, amount)
}
