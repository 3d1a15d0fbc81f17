package ir

import (
	"math"
	"math/bits"
)

// EvalInt computes an integer binary operation on values of a width up to 64.
// It reports false where LLVM leaves the result undefined.
func EvalInt(op Op, width int, x, y uint64) (result uint64, ok bool) {
	x, y = truncate(x, width), truncate(y, width)
	sx, sy := signExtend(x, width), signExtend(y, width)
	switch {
	case op >= OpUDiv && op <= OpSRem && y == 0, op >= OpShl && op <= OpAShr && y >= uint64(width):
		return 0, false
	}
	switch op {
	case OpAdd:
		result = x + y
	case OpSub:
		result = x - y
	case OpMul:
		result = x * y
	case OpUDiv:
		result = x / y
	case OpSDiv:
		result = uint64(sx / sy)
	case OpURem:
		result = x % y
	case OpSRem:
		result = uint64(sx % sy)
	case OpShl:
		result = x << y
	case OpLShr:
		result = x >> y
	case OpAShr:
		result = uint64(sx >> y)
	case OpAnd:
		result = x & y
	case OpOr:
		result = x | y
	case OpXor:
		result = x ^ y
	default:
		return 0, false
	}
	return truncate(result, width), true
}

// Holds evaluates an integer predicate on values of a width up to 64.
func (p Predicate) Holds(width int, x, y uint64) bool {
	x, y = truncate(x, width), truncate(y, width)
	sx, sy := signExtend(x, width), signExtend(y, width)
	return [...]bool{x == y, x != y, x < y, x >= y, x > y, x <= y, sx < sy, sx >= sy, sx > sy, sx <= sy}[p]
}

// isLiteral reports whether v is a scalar or a vector whose bits are all known.
func isLiteral(v *Value) bool {
	if v.Op != OpAggregate {
		return v.Op == OpConst && v.Type.Scalar().Bits <= 64
	}
	for _, member := range v.Args {
		if member.Op != OpConst {
			return false
		}
	}
	return v.Type.IsVector() && v.Type.Elem.Bits <= 64
}

// foldEach applies eval to each element of two literals.
func (m *Module) foldEach(t *Type, x, y *Value, eval func(x, y *Value) (uint64, bool)) *Value {
	if !isLiteral(x) || !isLiteral(y) || t.Scalar().Bits > 64 {
		return nil
	}
	if x.Op == OpConst && y.Op == OpConst {
		if result, ok := eval(x, y); ok {
			return m.Const(t, result)
		}
		return nil
	}
	members := make([]*Value, t.Len)
	for i := range members {
		result, ok := eval(m.Member(x, i), m.Member(y, i))
		if !ok {
			return nil
		}
		members[i] = m.Const(t.Elem, result)
	}
	return m.Aggregate(t, members)
}

func (m *Module) foldBinary(op Op, x, y *Value) *Value {
	t := x.Type
	if t != y.Type {
		return nil
	}
	if t.IsFloat() {
		return m.foldEach(t, x, y, func(x, y *Value) (uint64, bool) { return m.evalFloat(op, x, y) })
	}
	if v := m.foldEach(t, x, y, func(x, y *Value) (uint64, bool) {
		return EvalInt(op, t.Scalar().Bits, x.Imm, y.Imm)
	}); v != nil {
		return v
	}
	switch {
	case y.Is(0) && (op == OpAdd || op == OpSub || op == OpOr || op == OpXor || op >= OpShl && op <= OpAShr),
		y.Is(1) && (op == OpMul || op == OpUDiv || op == OpSDiv),
		y.Is(-1) && op == OpAnd,
		x == y && (op == OpAnd || op == OpOr):
		return x
	case y.Is(0) && (op == OpMul || op == OpAnd), y.Is(-1) && op == OpOr:
		return y
	case x == y && (op == OpSub || op == OpXor), y.Is(1) && (op == OpURem || op == OpSRem):
		return m.Zero(t)
	}
	return nil
}

// evalFloat works in float64, which rounds one float32 operation correctly too.
func (m *Module) evalFloat(op Op, x, y *Value) (uint64, bool) {
	t := x.Type.Scalar()
	result := math.NaN()
	switch op {
	case OpFAdd:
		result = x.Float() + y.Float()
	case OpFSub:
		result = x.Float() - y.Float()
	case OpFMul:
		result = x.Float() * y.Float()
	case OpFDiv:
		result = x.Float() / y.Float()
	}
	// Denormals are left to run time, where a GPU may flush them.
	const tiny = 0x1p-126
	for _, n := range [...]float64{x.Float(), y.Float(), result} {
		if math.IsNaN(n) || n != 0 && math.Abs(n) < tiny {
			return 0, false
		}
	}
	return m.Float(t, result).Imm, t.Bits >= 32
}

func (m *Module) foldCompare(p Predicate, x, y *Value) *Value {
	t, width := x.Type.WithScalar(I1), x.Type.Scalar().Bits
	truth := func(holds bool) uint64 { return m.Bool(holds).Imm }
	switch {
	case x == y && x.Op != OpUndef:
		return m.Const(t, truth(p.Holds(1, 0, 0)))
	case y.Is(0) && (p == ULT || p == UGE):
		return m.Const(t, truth(p == UGE))
	case x.Type != y.Type:
		return nil
	}
	return m.foldEach(t, x, y, func(x, y *Value) (uint64, bool) { return truth(p.Holds(width, x.Imm, y.Imm)), true })
}

func (m *Module) foldCast(op Op, x *Value, t *Type) *Value {
	switch {
	case op == OpBitcast && x.Op == OpBitcast && x.Args[0].Type == t,
		op == OpTrunc && (x.Op == OpZExt || x.Op == OpSExt) && x.Args[0].Type == t:
		return x.Args[0]
	case x.Is(0) && op != OpAddrSpaceCast:
		return m.Zero(t)
	case op == OpBitcast && x.Is(-1) && t.Scalar().Bits <= 64:
		return m.Int(t, -1)
	case t.Count() != x.Type.Count() || t.IsVector() != x.Type.IsVector():
		return nil
	}
	return m.foldEach(t, x, x, func(x, _ *Value) (uint64, bool) {
		switch op {
		case OpTrunc, OpZExt, OpBitcast:
			return x.Imm, true
		case OpSExt:
			return uint64(x.Signed()), true
		case OpSIToFP, OpUIToFP:
			n := x.Signed()
			exact := n > -1<<24 && n < 1<<24 && (n >= 0 || op == OpSIToFP)
			return m.Float(t.Scalar(), float64(n)).Imm, exact
		}
		return 0, false
	})
}

func (m *Module) foldIntrinsic(i Intrinsic, args []*Value) *Value {
	x, y := args[0], args[len(args)-1]
	if !x.Type.IsInt() || x.Type != y.Type {
		return nil
	}
	width := x.Type.Scalar().Bits
	return m.foldEach(x.Type, x, y, func(x, y *Value) (uint64, bool) {
		switch i {
		case SMin:
			return uint64(min(x.Signed(), y.Signed())), true
		case SMax:
			return uint64(max(x.Signed(), y.Signed())), true
		case UMin:
			return min(x.Imm, y.Imm), true
		case UMax:
			return max(x.Imm, y.Imm), true
		case USubSat:
			return x.Imm - min(x.Imm, y.Imm), true
		case Ctpop:
			return uint64(bits.OnesCount64(x.Imm)), true
		case Cttz:
			return uint64(min(width, bits.TrailingZeros64(x.Imm))), true
		case Ctlz:
			return uint64(width - bits.Len64(x.Imm)), true
		}
		return 0, false
	})
}

// Fold returns a constant or an existing value that v equals, or nil.
func (m *Module) Fold(v *Value) *Value {
	switch {
	case v.Op.IsBinary():
		return m.foldBinary(v.Op, v.Args[0], v.Args[1])
	case v.Op.IsCast():
		return m.foldCast(v.Op, v.Args[0], v.Type)
	case v.Op == OpICmp:
		return m.foldCompare(v.Predicate(), v.Args[0], v.Args[1])
	case v.Op == OpSelect:
		return foldSelect(v.Args[0], v.Args[1], v.Args[2])
	case v.Op == OpFreeze && v.Args[0].Op == OpConst:
		return v.Args[0]
	case v.IsIntrinsic(ArithmeticFence) && v.Flags&Contract != 0 && v.Args[0].IsFloatArithmetic():
		return v.Args[0] // such a fence only hides constants, and this has not folded to one
	case v.Op == OpIntrinsic && Intrinsic(v.Imm).IsElementwise():
		return m.foldIntrinsic(Intrinsic(v.Imm), v.Args)
	}
	return nil
}

func foldSelect(cond, x, y *Value) *Value {
	switch {
	case x == y, cond.Is(1), y.Op == OpUndef:
		return x
	case cond.Is(0), x.Op == OpUndef:
		return y
	case cond.Type == x.Type && x.Is(1) && y.Is(0):
		return cond
	}
	return nil
}
