package ir

import "slices"

// wellTyped reports whether v's operands and result suit its operation.
func wellTyped(v *Value) bool {
	args, t := v.Args, v.Type
	switch op := v.Op; {
	case op.IsBinary():
		return takes(v, t, t) && t.IsInt() == (opTable[op].class == classIntBinary) && isNumeric(t)
	case op.IsCast():
		return len(args) == 1 && validCast(op, args[0].Type, t)
	case op.IsAccess():
		return validAccess(v)
	case op.IsTerminator():
		return validTerminator(v)
	case op >= OpExtractElement && op <= OpGEP:
		return len(args) > 0 && validComposite(v)
	}
	switch v.Op {
	case OpFNeg:
		return takes(v, t) && t.IsFloat()
	case OpICmp, OpFCmp:
		return len(args) == 2 && args[0].Type == args[1].Type && t == args[0].Type.WithScalar(I1) &&
			args[0].Type.IsFloat() == (v.Op == OpFCmp) && (isNumeric(args[0].Type) || args[0].Type.IsPointer())
	case OpSelect:
		return takes(v, I1, t, t) || takes(v, t.WithScalar(I1), t, t)
	case OpFreeze:
		return takes(v, t)
	case OpPhi:
		return allOfType(args, t)
	case OpAlloca:
		return t.Kind == KindPointer && v.Elem != nil && v.Elem != Void
	case OpFence:
		return v.Order > Monotonic
	case OpDebugDeclare, OpDebugValue:
		return len(args) == 1 && v.Variable() != nil && v.Variable().Scope != nil && (v.Op == OpDebugValue || args[0].Type.IsPointer())
	case OpCall:
		return validCall(v)
	case OpCallIndirect:
		return len(args) > int(v.Imm) && args[0].Type.Kind == KindPointer
	case OpIntrinsic:
		return validIntrinsic(v)
	}
	return v.Op == OpBuiltin && v.Ref != nil
}

func isNumeric(t *Type) bool { return t.IsInt() || t.IsFloat() }

func takes(v *Value, types ...*Type) bool {
	return slices.EqualFunc(v.Args, types, func(arg *Value, t *Type) bool { return arg.Type == t })
}

func allOfType(values []*Value, t *Type) bool {
	return !slices.ContainsFunc(values, func(v *Value) bool { return v.Type != t })
}

func validCast(op Op, from, to *Type) bool {
	if op == OpBitcast {
		return isNumeric(from) && isNumeric(to) && from.Count()*from.Scalar().Bits == to.Count()*to.Scalar().Bits
	}
	if from.WithScalar(to.Scalar()) != to {
		return false
	}
	grows := from.Scalar().Bits < to.Scalar().Bits
	shrinks := from.Scalar().Bits > to.Scalar().Bits
	switch op {
	case OpTrunc:
		return from.IsInt() && to.IsInt() && shrinks
	case OpZExt, OpSExt:
		return from.IsInt() && to.IsInt() && grows
	case OpFPTrunc:
		return from.IsFloat() && to.IsFloat() && shrinks
	case OpFPExt:
		return from.IsFloat() && to.IsFloat() && grows
	case OpFPToUI, OpFPToSI:
		return from.IsFloat() && to.IsInt()
	case OpUIToFP, OpSIToFP:
		return from.IsInt() && to.IsFloat()
	case OpPtrToInt:
		return from.IsPointer() && to.IsInt()
	case OpIntToPtr:
		return from.IsInt() && to.IsPointer()
	}
	return from.IsPointer() && to.IsPointer() && from != to
}

func validAccess(v *Value) bool {
	n := v.Op.accessArity()
	if len(v.Args) < n || len(v.Args) > n+1 || v.Args[0].Type.Kind != KindPointer || v.Align&(v.Align-1) != 0 {
		return false
	}
	if guard := v.Guard(); guard != nil && guard.Type != I1 {
		return false
	}
	t := v.AccessType()
	if v.Order != NotAtomic && (t.IsAggregate() || t == I1) {
		return false
	}
	switch v.Op {
	case OpLoad:
		return t != Void && v.Order != Release && v.Order != AcquireRelease
	case OpStore:
		return v.Type == Void && v.Order != Acquire && v.Order != AcquireRelease
	case OpCmpXchg:
		return v.Order != NotAtomic && allOfType(v.Args[1:n], t) && !t.IsFloat()
	}
	return v.Order != NotAtomic && v.Args[1].Type == t && (RMW(v.Imm) == RMWXchg || t.IsFloat() == (RMW(v.Imm) >= RMWFAdd))
}

func validTerminator(v *Value) bool {
	switch v.Op {
	case OpCondBr:
		return takes(v, I1)
	case OpSwitch:
		seen := make(map[*Value]bool, len(v.Args))
		for _, c := range v.Args[1:] {
			if c.Op != OpConst || c.Type != v.Args[0].Type || seen[c] {
				return false
			}
			seen[c] = true
		}
		return v.Args[0].Type.Kind == KindInt
	case OpRet:
		if result := v.Block.Func.Result; result != Void {
			return takes(v, result)
		}
	}
	return len(v.Args) == 0
}

func validComposite(v *Value) bool {
	args, t, whole := v.Args, v.Type, v.Args[0].Type
	index := args[len(args)-1].Type
	switch v.Op {
	case OpExtractElement:
		return len(args) == 2 && whole.IsVector() && whole.Elem == t && index.Kind == KindInt
	case OpInsertElement:
		return t.IsVector() && takes(v, t, t.Elem, index) && index.Kind == KindInt
	case OpShuffle:
		return t.IsVector() && whole.Elem == t.Elem && takes(v, whole, whole, t.WithScalar(I32)) && slices.Max(v.Picks()) < 2*whole.Len
	case OpExtractValue:
		return whole.IsAggregate() && v.Imm < uint64(whole.Count()) && whole.Member(int(v.Imm)) == t
	case OpInsertValue:
		return t.IsAggregate() && v.Imm < uint64(t.Count()) && takes(v, t, t.Member(int(v.Imm)))
	}
	return validGEP(v)
}

func validGEP(v *Value) bool {
	t := v.Elem
	for i, index := range v.Args[1:] {
		switch {
		case !index.Type.IsInt():
			return false
		case i == 0:
		case t.Kind == KindStruct && index.Op == OpConst && index.Type == I32 && index.Imm < uint64(len(t.Fields)):
			t = t.Fields[index.Imm]
		case t.Elem != nil:
			t = t.Elem
		default:
			return false
		}
	}
	return t != nil && t != Void && v.Type.IsPointer() && v.Type.Scalar() == v.Args[0].Type.Scalar()
}

func validCall(v *Value) bool {
	f := v.Callee()
	if f == nil || v.Type != f.Result || len(v.Args) < len(f.Params) || len(v.Args) > len(f.Params) && !f.Variadic {
		return false
	}
	for i, param := range f.Params {
		if v.Args[i].Type != param.Type {
			return false
		}
	}
	return true
}

func validIntrinsic(v *Value) bool {
	i, t := Intrinsic(v.Imm), v.Type
	if len(v.Args) != intrinsicTable[i].arity {
		return false
	}
	switch {
	case i == FPToSISat, i == FPToUISat:
		return validCast(OpFPToSI, v.Args[0].Type, v.Type)
	case i <= MaxNum:
		return t.IsFloat() && allOfType(v.Args, t)
	case i <= USubSat:
		return t.IsInt() && allOfType(v.Args, t)
	case i <= Gather:
		return t.IsVector() && takes(v, v.Args[0].Type, t.WithScalar(I1), t) && v.Args[0].Type.IsVector() == (i == Gather)
	case i <= Scatter:
		return v.Args[2].Type == v.Args[0].Type.WithScalar(I1) && v.Args[1].Type.IsVector() == (i == Scatter)
	case i == Assume:
		return t == Void && takes(v, I1)
	case i == Expect:
		return t.Kind == KindInt && allOfType(v.Args, t)
	}
	return t == Void
}
