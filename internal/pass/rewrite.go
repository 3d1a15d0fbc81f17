package pass

import (
	"math"
	"math/bits"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// rewrite returns a simpler or more regular form of v, or v. The rules are
// those that show the vectoriser strides and constants; LLVM has the rest.
func rewrite(b *ir.Builder, v *ir.Value) *ir.Value {
	switch op := v.Op; {
	case op.IsCommutative() && v.Args[0].IsConstant() && !v.Args[1].IsConstant():
		v.Args[0], v.Args[1] = v.Args[1], v.Args[0]
		if folded := b.Fold(v); folded != nil {
			return folded
		}
		return rewrite(b, v)
	case op.IsBinary() && v.Type.Kind == ir.KindInt && v.Type.Bits <= 64:
		return rewriteInteger(b, v)
	case op == ir.OpICmp && v.Args[0].Type == ir.I1 && v.Predicate() <= ir.NE: // masks have no comparisons
		return b.Xor(b.Xor(v.Args[0], v.Args[1]), b.Bool(v.Predicate() == ir.EQ))
	case op == ir.OpICmp:
		return rewriteCompare(b, v)
	case op == ir.OpTrunc && v.Type.Kind == ir.KindInt:
		return rewriteTruncate(b, v)
	case (op == ir.OpZExt || op == ir.OpSExt) && v.Args[0].Op == ir.OpZExt:
		return b.Cast(ir.OpZExt, v.Args[0].Args[0], v.Type)
	case op == ir.OpFDiv && v.Args[1].Op == ir.OpConst && v.Type.Scalar() == ir.F32:
		// The reciprocal of a power of two is exact.
		if exponent := v.Args[1].Imm >> 23 & 0xff; v.Args[1].Imm&(1<<23-1) == 0 && exponent > 1 && exponent < 253 {
			return b.FMul(v.Args[0], b.Float(v.Type, 1/v.Args[1].Float()))
		}
	case op == ir.OpSelect && v.Type == ir.I1:
		return rewriteAsLogic(b, v)
	case op == ir.OpSelect && v.Type.Kind == ir.KindInt && v.Args[0].Op == ir.OpICmp && v.Args[0].Predicate() > ir.NE:
		return rewriteAsMinOrMax(b, v)
	case op == ir.OpLoad:
		return rewriteLoad(b, v)
	}
	return v
}

func rewriteInteger(b *ir.Builder, v *ir.Value) *ir.Value {
	x, y, t := v.Args[0], v.Args[1], v.Type
	if y.Op == ir.OpConst {
		return rewriteWithConstant(b, v, x, y)
	}
	if v.Op == ir.OpOr && t == ir.I32 {
		// A word that was taken apart is put together again.
		wordX, maskX := maskedWord(x)
		if wordY, maskY := maskedWord(y); wordX == wordY {
			return b.And(wordX, b.Const(t, maskX|maskY))
		}
	}
	if v.Op == ir.OpAdd {
		// Constants move outwards, so that neighbouring addresses share all else.
		restX, cx := analysis.PlusConstant(x)
		restY, cy := analysis.PlusConstant(y)
		if cx != 0 || cy != 0 {
			return b.Add(b.Add(restX, restY), b.Int(t, cx+cy))
		}
	}
	return v
}

// maskedWord returns a word and a mask whose conjunction is v.
func maskedWord(v *ir.Value) (word *ir.Value, mask uint64) {
	if v.Op == ir.OpAnd && v.Args[1].Op == ir.OpConst {
		return v.Args[0], v.Args[1].Imm
	}
	var shift *ir.Value
	field := v
	if v.Op == ir.OpShl && v.Args[1].Op == ir.OpConst && v.Args[1].Imm < 32 {
		field, shift = v.Args[0], v.Args[1]
	}
	if field.Op == ir.OpZExt && field.Args[0].Op == ir.OpTrunc && field.Args[0].Args[0].Type == v.Type {
		word, mask = field.Args[0].Args[0], analysis.LowMask(field.Args[0].Type.Bits)
		switch {
		case shift == nil:
			return word, mask
		case word.Op == ir.OpLShr && word.Args[1] == shift:
			return word.Args[0], mask << shift.Imm & math.MaxUint32
		}
	}
	return v, math.MaxUint32
}

func rewriteWithConstant(b *ir.Builder, v, x, y *ir.Value) *ir.Value {
	t, c := v.Type, y.Imm
	rest, added := analysis.PlusConstant(x)
	isPowerOfTwo := c != 0 && c&(c-1) == 0
	switch op := v.Op; {
	case op == ir.OpSub:
		return b.Add(x, b.Const(t, -c))
	case op == x.Op && op.IsCommutative() && x.Args[1].Op == ir.OpConst:
		return b.Binary(op, x.Args[0], b.Binary(op, x.Args[1], y))
	case (op == ir.OpMul || op == ir.OpShl && c < uint64(t.Bits)) && added != 0:
		return b.Add(b.Binary(op, rest, y), b.Binary(op, b.Int(t, added), y))
	case op == ir.OpUDiv && isPowerOfTwo:
		return b.Binary(ir.OpLShr, x, b.Int(t, int64(bits.TrailingZeros64(c))))
	case op == ir.OpURem && isPowerOfTwo:
		return b.And(x, b.Const(t, c-1))
	case op == ir.OpOr && t.Bits > 1 && bits.Len64(c) <= analysis.TrailingZeros(x):
		return b.Add(x, y)
	case op == ir.OpXor && t == ir.I1 && (x.Op == ir.OpICmp || x.Op == ir.OpFCmp):
		return b.Compare(x.Predicate().Inverse(), x.Args[0], x.Args[1])
	// These two are how LLVM spells an extension of the low half.
	case op == ir.OpAnd && t == ir.I64 && c == 1<<32-1:
		return b.Cast(ir.OpZExt, b.Cast(ir.OpTrunc, x, ir.I32), t)
	case op == ir.OpAShr && t == ir.I64 && c == 32 && rest.Op == ir.OpShl && rest.Args[1] == y && int32(added) == 0:
		return b.Cast(ir.OpSExt, b.Add(b.Cast(ir.OpTrunc, rest.Args[0], ir.I32), b.Int(ir.I32, added>>32)), t)
	}
	return v
}

func rewriteCompare(b *ir.Builder, v *ir.Value) *ir.Value {
	p, x, y := v.Predicate(), v.Args[0], v.Args[1]
	switch {
	case x.IsConstant() && !y.IsConstant():
		return b.Compare(p, x, y)
	case p > ir.NE || y.Op != ir.OpConst:
	case x.Op == ir.OpZExt && x.Args[0].Type == ir.I1 && y.Imm <= 1: // a bool that went through memory
		return b.Xor(x.Args[0], b.Bool(y.Is(0) == (p == ir.EQ)))
	case x.Op == ir.OpSelect && x.Args[0].Type == ir.I1 && v.Type == ir.I1 && x.Args[1].Op == ir.OpConst && x.Args[2].Op == ir.OpConst:
		onTrue, onFalse := b.Compare(p, x.Args[1], y), b.Compare(p, x.Args[2], y)
		if onTrue == onFalse {
			return onTrue
		}
		if onTrue.Op == ir.OpConst {
			return b.Xor(x.Args[0], onFalse)
		}
	}
	return v
}

// rewriteAsLogic recognises what is left of && and ||.
func rewriteAsLogic(b *ir.Builder, v *ir.Value) *ir.Value {
	switch cond, x, y := v.Args[0], v.Args[1], v.Args[2]; {
	case y.Is(0) || y == cond:
		return b.And(cond, x)
	case x.Is(1) || x == cond:
		return b.Or(cond, y)
	case y.Is(1) || areOpposite(y, cond):
		return b.Or(b.Not(cond), x)
	case x.Is(0) || areOpposite(x, cond):
		return b.And(b.Not(cond), y)
	}
	return v
}

func areOpposite(x, y *ir.Value) bool {
	negates := func(x, y *ir.Value) bool { return x.Op == ir.OpXor && x.Args[0] == y && x.Args[1].Is(1) }
	return negates(x, y) || negates(y, x) ||
		x.Op == y.Op && (x.Op == ir.OpICmp || x.Op == ir.OpFCmp) && x.Predicate() == y.Predicate().Inverse() && slices.Equal(x.Args, y.Args)
}

func rewriteAsMinOrMax(b *ir.Builder, v *ir.Value) *ir.Value {
	p, x, y := v.Args[0].Predicate(), v.Args[0].Args[0], v.Args[0].Args[1]
	if x == v.Args[2] && y == v.Args[1] {
		p, x, y = p.Swapped(), y, x
	}
	if x != v.Args[1] || y != v.Args[2] {
		return v
	}
	switch p {
	case ir.ULT, ir.ULE:
		return b.Intrinsic(ir.UMin, x, y)
	case ir.UGT, ir.UGE:
		return b.Intrinsic(ir.UMax, x, y)
	case ir.SLT, ir.SLE:
		return b.Intrinsic(ir.SMin, x, y)
	}
	return b.Intrinsic(ir.SMax, x, y)
}

// rewriteTruncate does arithmetic in the narrower type. OpenCL's ids are 64 bits
// wide, and most kernels keep 32 of them.
func rewriteTruncate(b *ir.Builder, v *ir.Value) *ir.Value {
	switch x := v.Args[0]; x.Op {
	case ir.OpZExt, ir.OpSExt, ir.OpTrunc:
		return b.Resize(x.Args[0], v.Type, x.Op == ir.OpSExt)
	case ir.OpAdd, ir.OpSub, ir.OpMul:
		if v.Type == ir.I32 && x.Type == ir.I64 {
			return Narrow(b, x)
		}
	}
	return v
}

// Narrow returns the low 32 bits of an index, computed in 32 bits as far as that is easy.
func Narrow(b *ir.Builder, x *ir.Value) *ir.Value { return narrow(b, x, 4) }

func narrow(b *ir.Builder, x *ir.Value, depth int) *ir.Value {
	switch {
	case x.Type != ir.I64:
	case x.Op == ir.OpZExt || x.Op == ir.OpSExt:
		return b.Resize(x.Args[0], ir.I32, x.Op == ir.OpSExt)
	case depth > 0 && (x.Op >= ir.OpAdd && x.Op <= ir.OpMul || x.Op >= ir.OpAnd && x.Op <= ir.OpXor ||
		x.Op == ir.OpShl && x.Args[1].Op == ir.OpConst && x.Args[1].Imm < 32):
		return b.Binary(x.Op, narrow(b, x.Args[0], depth-1), narrow(b, x.Args[1], depth-1))
	}
	return b.Resize(x, ir.I32, true)
}

func rewriteLoad(b *ir.Builder, v *ir.Value) *ir.Value {
	if guard := v.Guard(); guard != nil {
		if guard.Is(0) {
			return b.Zero(v.Type)
		}
		return v
	}
	if g := analysis.RootOf(v.Args[0]).Global(); g != nil && g.Constant && g.Init != nil {
		if a := analysis.Decompose(b.Module, v.Args[0]); len(a.Terms) == 0 {
			if c := analysis.ConstantAt(b.Module, g.Init, a.Offset, v.Type); c != nil && (c.Op == ir.OpConst || c.Op == ir.OpAggregate && !c.Type.IsPointer()) {
				return c
			}
		}
	}
	return v
}
