package lower

import (
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

var binaryOps = [...]ir.Op{
	spirv.OpIAdd: ir.OpAdd, spirv.OpISub: ir.OpSub, spirv.OpIMul: ir.OpMul,
	spirv.OpFAdd: ir.OpFAdd, spirv.OpFSub: ir.OpFSub, spirv.OpFMul: ir.OpFMul,
	spirv.OpFDiv: ir.OpFDiv, spirv.OpFRem: ir.OpFRem,
	spirv.OpBitwiseAnd: ir.OpAnd, spirv.OpBitwiseOr: ir.OpOr, spirv.OpBitwiseXor: ir.OpXor,
	spirv.OpLogicalAnd: ir.OpAnd, spirv.OpLogicalOr: ir.OpOr, spirv.OpLogicalNotEqual: ir.OpXor,
}

var comparisons = map[spirv.Op]ir.Predicate{
	spirv.OpIEqual: ir.EQ, spirv.OpINotEqual: ir.NE, spirv.OpLogicalEqual: ir.EQ,
	spirv.OpULessThan: ir.ULT, spirv.OpULessThanEqual: ir.ULE,
	spirv.OpUGreaterThan: ir.UGT, spirv.OpUGreaterThanEqual: ir.UGE,
	spirv.OpSLessThan: ir.SLT, spirv.OpSLessThanEqual: ir.SLE,
	spirv.OpSGreaterThan: ir.SGT, spirv.OpSGreaterThanEqual: ir.SGE,
	spirv.OpFOrdEqual: ir.FOEQ, spirv.OpFOrdNotEqual: ir.FONE,
	spirv.OpFOrdLessThan: ir.FOLT, spirv.OpFOrdLessThanEqual: ir.FOLE,
	spirv.OpFOrdGreaterThan: ir.FOGT, spirv.OpFOrdGreaterThanEqual: ir.FOGE,
	spirv.OpFUnordEqual: ir.FUEQ, spirv.OpFUnordNotEqual: ir.FUNE,
	spirv.OpFUnordLessThan: ir.FULT, spirv.OpFUnordLessThanEqual: ir.FULE,
	spirv.OpFUnordGreaterThan: ir.FUGT, spirv.OpFUnordGreaterThanEqual: ir.FUGE,
	spirv.OpOrdered: ir.FORD, spirv.OpUnordered: ir.FUNO, spirv.OpLessOrGreater: ir.FONE,
}

// arithmetic lowers operations on numbers and truths. It returns nil for any other.
func (l *lowerer) arithmetic() *ir.Value {
	b := l.b
	if op := l.in.Op; int(op) < len(binaryOps) && binaryOps[op] != ir.OpInvalid {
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
		return l.divide(ir.OpUDiv)
	case spirv.OpUMod:
		return l.divide(ir.OpURem)
	case spirv.OpSDiv:
		return l.divide(ir.OpSDiv)
	case spirv.OpSRem:
		return l.divide(ir.OpSRem)
	case spirv.OpSMod:
		return l.signedModulo()
	case spirv.OpFMod:
		return l.floatModulo()
	case spirv.OpShiftLeftLogical:
		return l.withWrapFlags(l.shift(ir.OpShl))
	case spirv.OpShiftRightLogical:
		return l.shift(ir.OpLShr)
	case spirv.OpShiftRightArithmetic:
		return l.shift(ir.OpAShr)
	case spirv.OpSelect:
		return l.selection()
	case spirv.OpArithmeticFenceEXT:
		if x := l.arg(0); !l.options.Concrete || x.Type.Scalar().Bits > 16 {
			return b.IntrinsicOf(x.Type, ir.ArithmeticFence, x)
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
func (l *lowerer) withWrapFlags(v *ir.Value) *ir.Value {
	if v.IsConstant() || v.Pos != l.b.Pos || v.Op > ir.OpMul && v.Op != ir.OpShl {
		return v
	}
	ds := l.ids[l.in.Result].decorations
	if ds.has(spirv.DecorationNoSignedWrap) {
		v.Flags |= ir.NSW
	}
	if ds.has(spirv.DecorationNoUnsignedWrap) {
		v.Flags |= ir.NUW
	}
	return v
}

// divide divides by one where the division would trap. The result is undefined there.
func (l *lowerer) divide(op ir.Op) *ir.Value {
	b, x, y := l.b, l.arg(0), l.arg(1)
	t := y.Type
	if op == ir.OpUDiv || op == ir.OpURem {
		return b.Binary(op, x, b.Intrinsic(ir.UMax, y, b.Int(t, 1)))
	}
	// Looking at the divisor alone leaves it the same wherever it was.
	one, minusOne := b.Int(t, 1), b.Int(t, -1)
	negates := b.Compare(ir.EQ, y, minusOne)
	result := b.Binary(op, x, b.Select(b.Or(b.Compare(ir.EQ, y, b.Zero(t)), negates), one, y))
	if op == ir.OpSRem {
		return result
	}
	return b.Mul(result, b.Select(negates, minusOne, one))
}

// signedModulo gives the remainder the sign of the divisor.
func (l *lowerer) signedModulo() *ir.Value {
	b, y := l.b, l.arg(1)
	zero := b.Zero(y.Type)
	if y.Op == ir.OpConst && y.Signed() > 0 && y.Imm&(y.Imm-1) == 0 {
		return b.And(l.arg(0), b.Const(y.Type, y.Imm-1))
	}
	r := l.divide(ir.OpSRem)
	wrongSign := b.Select(b.Compare(ir.SLT, y, zero), b.Compare(ir.SGT, r, zero), b.Compare(ir.SLT, r, zero))
	return b.Select(wrongSign, b.Add(r, y), r)
}

// floatModulo gives the remainder the sign of the divisor.
func (l *lowerer) floatModulo() *ir.Value {
	b, y := l.b, l.arg(1)
	zero := b.Zero(y.Type)
	r := b.Binary(ir.OpFRem, l.arg(0), y)
	signsDiffer := b.Xor(b.Compare(ir.FOLT, r, zero), b.Compare(ir.FOLT, y, zero))
	r = b.Select(b.And(b.Compare(ir.FONE, r, zero), signsDiffer), b.FAdd(r, y), r)
	return b.Intrinsic(ir.CopySign, r, y)
}

// shift takes the amount modulo the width, since LLVM makes a wide shift poison.
func (l *lowerer) shift(op ir.Op) *ir.Value {
	b, x := l.b, l.arg(0)
	amount, width := b.Resize(l.arg(1), x.Type, false), int64(x.Type.Scalar().Bits)
	if width&(width-1) != 0 {
		word := x.Type.WithScalar(ir.I32)
		amount = b.Binary(ir.OpURem, b.Resize(l.arg(1), word, false), b.Int(word, width))
		return b.Binary(op, x, b.Resize(amount, x.Type, false))
	}
	if mask := b.Int(x.Type, width-1); amount.Op != ir.OpAnd || amount.Args[1] != mask {
		amount = b.And(amount, mask)
	}
	return b.Binary(op, x, amount)
}
