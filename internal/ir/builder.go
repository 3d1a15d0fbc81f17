package ir

// Builder appends instructions to a block. It folds constants and exact
// identities as it goes, so a method may return a value that already existed.
// It is also the Module, for making types and constants.
type Builder struct {
	*Module
	Func  *Func
	Block *Block
	// Pos and FloatFlags are given to the instructions that it makes.
	Pos        uint32
	FloatFlags Flags
	// KeepsRounding stops the folding of what rounds a float, which is to nearest.
	KeepsRounding bool
}

// NewBuilder returns a builder for f that is in no block. There, a GEP or a
// cast gives a constant expression.
func NewBuilder(f *Func) *Builder { return &Builder{Module: f.Module, Func: f} }

// Emit appends an instruction as it is.
func (b *Builder) Emit(op Op, t *Type, args ...*Value) *Value {
	if b.Block == nil {
		return &Value{Op: op, Type: t, Args: b.copyArgs(args)}
	}
	v := b.Func.NewValue(op, t, args...)
	v.Pos = b.Pos
	return b.Block.Append(v)
}

// Like appends a copy of v with another type and other arguments.
func (b *Builder) Like(v *Value, t *Type, args ...*Value) *Value {
	w := b.Emit(v.Op, t, args...)
	w.Order, w.Scope, w.Flags, w.Align = v.Order, v.Scope, v.Flags, v.Align
	w.Imm, w.Elem, w.Ref, w.Name = v.Imm, v.Elem, v.Ref, v.Name
	return w
}

// Binary appends arithmetic on two values of one type.
func (b *Builder) Binary(op Op, x, y *Value) *Value {
	if op.IsCommutative() && x.IsConstant() && !y.IsConstant() {
		x, y = y, x
	}
	isFloat := opTable[op].class == classFloatBinary
	if v := b.foldBinary(op, x, y); v != nil && (!isFloat || !b.KeepsRounding) {
		return v
	}
	v := b.Emit(op, x.Type, x, y)
	if isFloat {
		v.Flags = b.FloatFlags
	}
	return v
}

// Add appends x + y.
func (b *Builder) Add(x, y *Value) *Value { return b.Binary(OpAdd, x, y) }

// Sub appends x - y.
func (b *Builder) Sub(x, y *Value) *Value { return b.Binary(OpSub, x, y) }

// Mul appends x * y.
func (b *Builder) Mul(x, y *Value) *Value { return b.Binary(OpMul, x, y) }

// And appends x & y.
func (b *Builder) And(x, y *Value) *Value { return b.Binary(OpAnd, x, y) }

// Or appends x | y.
func (b *Builder) Or(x, y *Value) *Value { return b.Binary(OpOr, x, y) }

// Xor appends x ^ y.
func (b *Builder) Xor(x, y *Value) *Value { return b.Binary(OpXor, x, y) }

// Not appends ^x.
func (b *Builder) Not(x *Value) *Value {
	if x.Op == OpXor && x.Args[1].Is(-1) {
		return x.Args[0]
	}
	return b.Xor(x, b.Int(x.Type, -1))
}

// FAdd appends x + y.
func (b *Builder) FAdd(x, y *Value) *Value { return b.Binary(OpFAdd, x, y) }

// FMul appends x * y.
func (b *Builder) FMul(x, y *Value) *Value { return b.Binary(OpFMul, x, y) }

// FDiv appends x / y.
func (b *Builder) FDiv(x, y *Value) *Value { return b.Binary(OpFDiv, x, y) }

// FNeg appends -x.
func (b *Builder) FNeg(x *Value) *Value {
	if x.Op == OpConst {
		return b.Const(x.Type, x.Imm^1<<(x.Type.Scalar().Bits-1))
	}
	v := b.Emit(OpFNeg, x.Type, x)
	v.Flags = b.FloatFlags
	return v
}

// Compare appends an integer, pointer or floating-point comparison.
func (b *Builder) Compare(p Predicate, x, y *Value) *Value {
	op := OpFCmp
	if p <= SLE {
		op = OpICmp
		if x.IsConstant() && !y.IsConstant() {
			p, x, y = p.Swapped(), y, x
		}
		if v := b.foldCompare(p, x, y); v != nil {
			return v
		}
	}
	v := b.Emit(op, x.Type.WithScalar(I1), x, y)
	v.Imm = uint64(p)
	return v
}

// Select appends cond ? x : y.
func (b *Builder) Select(cond, x, y *Value) *Value {
	if v := foldSelect(cond, x, y); v != nil {
		return v
	}
	return b.Emit(OpSelect, x.Type, cond, x, y)
}

// Cast appends a conversion. A conversion to the same type is x.
func (b *Builder) Cast(op Op, x *Value, t *Type) *Value {
	if x.Type == t {
		return x
	}
	rounds := op == OpSIToFP || op == OpUIToFP
	if v := b.foldCast(op, x, t); v != nil && (!rounds || !b.KeepsRounding) {
		return v
	}
	return b.Emit(op, t, x)
}

// Bitcast appends a reinterpretation of x's bits.
func (b *Builder) Bitcast(x *Value, t *Type) *Value { return b.Cast(OpBitcast, x, t) }

// Resize truncates or extends an integer to t.
func (b *Builder) Resize(x *Value, t *Type, signed bool) *Value {
	switch {
	case t.Scalar().Bits < x.Type.Scalar().Bits:
		return b.Cast(OpTrunc, x, t)
	case signed:
		return b.Cast(OpSExt, x, t)
	}
	return b.Cast(OpZExt, x, t)
}

// FResize rounds or extends a float to t.
func (b *Builder) FResize(x *Value, t *Type) *Value {
	from, to := x.Type.Scalar(), t.Scalar()
	switch {
	case from.Bits == to.Bits && from != to:
		return b.Cast(OpFPTrunc, b.Cast(OpFPExt, x, t.WithScalar(F32)), t)
	case to.Bits < from.Bits:
		return b.Cast(OpFPTrunc, x, t)
	}
	return b.Cast(OpFPExt, x, t)
}

// Freeze appends a freeze, which turns poison into some fixed value.
func (b *Builder) Freeze(x *Value) *Value {
	if x.Op == OpConst || x.Op == OpFreeze {
		return x
	}
	return b.Emit(OpFreeze, x.Type, x)
}

// Intrinsic appends a call of an intrinsic whose result has its first argument's type.
func (b *Builder) Intrinsic(i Intrinsic, args ...*Value) *Value {
	if v := b.foldIntrinsic(i, args); v != nil {
		return v
	}
	return b.IntrinsicOf(args[0].Type, i, args...)
}

// IntrinsicOf appends a call of an intrinsic with the result type t.
func (b *Builder) IntrinsicOf(t *Type, i Intrinsic, args ...*Value) *Value {
	v := b.Emit(OpIntrinsic, t, args...)
	v.Imm = uint64(i)
	return v
}

// Call appends a direct call.
func (b *Builder) Call(f *Func, args ...*Value) *Value {
	v := b.Emit(OpCall, f.Result, args...)
	v.Ref = f
	return v
}

// Builtin appends a use of a builtin.
func (b *Builder) Builtin(builtin Builtin, t *Type, args ...*Value) *Value {
	v := b.Emit(OpBuiltin, t, args...)
	v.Ref = builtin
	return v
}

// Alloca adds a variable of type t at the start of the function.
func (b *Builder) Alloca(t *Type) *Value {
	v := b.Func.NewValue(OpAlloca, Ptr)
	v.Elem, v.Align, v.Pos = t, uint32(b.AlignOf(t)), b.Pos
	entry := b.Func.Blocks[0]
	at := len(entry.Values)
	if at > 0 && entry.Values[at-1].Op != OpAlloca {
		at = 0
	}
	return entry.Insert(at, v)
}

// Load appends a load with the given alignment, or if that is 0, with that of
// t's scalar.
func (b *Builder) Load(t *Type, pointer *Value, align int64) *Value {
	v := b.Emit(OpLoad, t, pointer)
	v.Align = b.alignment(t, align)
	return v
}

// Store appends a store, aligned as Load is.
func (b *Builder) Store(pointer, x *Value, align int64) *Value {
	v := b.Emit(OpStore, Void, pointer, x)
	v.Align = b.alignment(x.Type, align)
	return v
}

func (b *Builder) alignment(t *Type, align int64) uint32 {
	if align == 0 {
		align = b.AlignOf(t.Scalar())
	}
	return uint32(align)
}

// GEP appends a getelementptr over elem.
func (b *Builder) GEP(elem *Type, pointer *Value, indices ...*Value) *Value {
	t := pointer.Type
	for _, index := range indices {
		if index.Type.IsVector() {
			t = index.Type.WithScalar(t.Scalar())
		}
	}
	if len(indices) == 1 && indices[0].Is(0) && t == pointer.Type {
		return pointer
	}
	var room [8]*Value
	v := b.Emit(OpGEP, t, append(append(room[:0], pointer), indices...)...)
	v.Elem = elem
	return v
}

// Offset appends pointer + bytes.
func (b *Builder) Offset(pointer *Value, bytes int64) *Value {
	return b.GEP(I8, pointer, b.Int(I64, bytes))
}
