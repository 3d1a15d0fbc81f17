package ir

// Value is an instruction, a parameter or a constant. Op says which fields count.
// A constant has no Block, and neither has a GEP or a cast in an initialiser.
type Value struct {
	Op    Op
	Order Ordering
	Scope Scope
	Flags Flags
	ID    int32  // dense within its function, from 1; 0 for a constant
	Pos   uint32 // where it came from, in the front end's terms
	Align uint32 // of a memory operation, in bytes
	Type  *Type
	Args  []*Value
	Block *Block
	Imm   uint64
	Elem  *Type
	Ref   Symbol
	Name  string // a hint for the printer
}

// Symbol is what a Value refers to: a *Func, a *Global, a Builtin, a *DebugVariable or a *Loop.
type Symbol interface {
	SymbolName() string
}

// Builtin is an operation that LLVM cannot say. Its meaning lives outside this package.
type Builtin interface {
	Symbol
	Effects() Effects
}

// Callee returns the function that v calls directly, or nil.
func (v *Value) Callee() *Func {
	if v.Op != OpCall {
		return nil
	}
	f, _ := v.Ref.(*Func)
	return f
}

// Global returns the variable whose address v is, or nil.
func (v *Value) Global() *Global {
	g, _ := v.Ref.(*Global)
	return g
}

// Predicate returns what a comparison tests.
func (v *Value) Predicate() Predicate { return Predicate(v.Imm) }

// IsIntrinsic reports whether v calls the intrinsic.
func (v *Value) IsIntrinsic(i Intrinsic) bool { return v.Op == OpIntrinsic && Intrinsic(v.Imm) == i }

// IsFloatArithmetic reports whether v is a sum, difference, product, quotient or multiply-add of floats.
func (v *Value) IsFloatArithmetic() bool {
	return v.Op >= OpFAdd && v.Op <= OpFDiv || v.IsIntrinsic(FMA) || v.IsIntrinsic(FMulAdd)
}

// IsConstant reports whether v is known before its function runs.
func (v *Value) IsConstant() bool { return v.ID == 0 }

// Is reports whether v is the constant, or a splat of it, with these bits.
// Bits beyond its width are ignored, so -1 is all ones. Of more than 64 bits, it is never negative.
func (v *Value) Is(bits int64) bool {
	return v.Op == OpConst && (bits >= 0 || v.Type.Scalar().Bits <= 64) && v.Imm == truncate(uint64(bits), v.Type.Scalar().Bits)
}

// Signed returns the value of an integer OpConst, sign-extended.
func (v *Value) Signed() int64 { return signExtend(v.Imm, v.Type.Scalar().Bits) }

// Guard returns the guard of a load, store or atomic, or nil.
func (v *Value) Guard() *Value {
	if n := v.Op.accessArity(); n > 0 && len(v.Args) > n {
		return v.Args[n]
	}
	return nil
}

// IsAccess reports whether op is a load, a store or an atomic.
func (op Op) IsAccess() bool { return op.accessArity() > 0 }

func (op Op) accessArity() int {
	switch op {
	case OpLoad:
		return 1
	case OpStore, OpAtomicRMW:
		return 2
	case OpCmpXchg:
		return 3
	}
	return 0
}

// AccessType returns the type that a load, store or atomic reads or writes.
func (v *Value) AccessType() *Type {
	if v.Op == OpStore {
		return v.Args[1].Type
	}
	return v.Type
}

// Effects returns what v does besides giving a value.
func (v *Value) Effects() Effects {
	switch v.Op {
	case OpCall:
		return v.Callee().Effects
	case OpIntrinsic:
		return intrinsicTable[v.Imm].effects
	case OpBuiltin:
		if builtin, ok := v.Ref.(Builtin); ok {
			return builtin.Effects()
		}
	case OpLoad:
		if v.Order != NotAtomic || v.Flags&Volatile != 0 {
			return Reads | Writes | Traps
		}
		if v.Flags&Invariant != 0 {
			return Traps
		}
	case OpUDiv, OpURem, OpSDiv, OpSRem:
		if divisor := v.Args[1]; divisor.Op == OpConst && !divisor.Is(0) && !divisor.Is(-1) {
			return 0
		}
	}
	return opTable[v.Op].effects
}

// ReplaceWith makes every use of v mean w, once Func.Resolve has run.
func (v *Value) ReplaceWith(w *Value) {
	v.Op, v.Args, v.Ref = OpCopy, []*Value{w}, nil
}

// Resolved returns the value that v has been replaced with, or v.
func (v *Value) Resolved() *Value {
	if v.Op != OpCopy {
		return v
	}
	end := v
	for end.Op == OpCopy {
		end = end.Args[0]
	}
	for v.Op == OpCopy {
		v, v.Args[0] = v.Args[0], end
	}
	return end
}

// ResolveArgs replaces each of v's arguments with what it has been replaced with.
func (v *Value) ResolveArgs() {
	for i, arg := range v.Args {
		if arg != nil && arg.Op == OpCopy {
			v.Args[i] = arg.Resolved()
		}
	}
}

func truncate(bits uint64, width int) uint64 {
	if width >= 64 || width == 0 {
		return bits
	}
	return bits & (1<<width - 1)
}

func signExtend(bits uint64, width int) int64 {
	if width >= 64 || width == 0 {
		return int64(bits)
	}
	return int64(bits<<(64-width)) >> (64 - width)
}
