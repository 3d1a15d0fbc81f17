package ir

// lookback bounds how many insertions Extract looks through.
const lookback = 32

// Extract appends the reading of member i of a vector or an aggregate.
// Member 0 of a scalar is the scalar.
func (b *Builder) Extract(x *Value, i int) *Value {
	if !x.Type.IsVector() && !x.Type.IsAggregate() {
		return x
	}
	for range lookback {
		if member := b.Member(x, i); member != nil {
			return member
		}
		at := x.Imm
		if x.Op == OpInsertElement && x.Args[2].Op == OpConst {
			at = x.Args[2].Imm
		} else if x.Op != OpInsertValue {
			break
		}
		if at == uint64(i) {
			return x.Args[1]
		}
		x = x.Args[0]
	}
	if x.Type.IsVector() {
		return b.Emit(OpExtractElement, x.Type.Elem, x, b.Int(I32, int64(i)))
	}
	v := b.Emit(OpExtractValue, x.Type.Member(i), x)
	v.Imm = uint64(i)
	return v
}

// Insert appends a copy of x with member i replaced.
func (b *Builder) Insert(x, member *Value, i int) *Value {
	if x.Type.IsVector() {
		return b.Emit(OpInsertElement, x.Type, x, member, b.Int(I32, int64(i)))
	}
	v := b.Emit(OpInsertValue, x.Type, x, member)
	v.Imm = uint64(i)
	return v
}

// Members returns each member of x; of a scalar, the scalar.
func (b *Builder) Members(x *Value) []*Value {
	members := make([]*Value, x.Type.Count())
	for i := range members {
		members[i] = b.Extract(x, i)
	}
	return members
}

// Compose appends the making of a t from its members; a scalar from itself.
func (b *Builder) Compose(t *Type, members ...*Value) *Value {
	if !t.IsVector() && !t.IsAggregate() {
		return members[0]
	}
	constants := make([]*Value, len(members))
	for i, member := range members {
		constants[i] = member
		if !member.IsConstant() {
			constants[i] = b.Undef(member.Type)
		}
	}
	x := b.Aggregate(t, constants)
	for i, member := range members {
		if !member.IsConstant() {
			x = b.Insert(x, member, i)
		}
	}
	return x
}

// Splat returns the scalar x repeated to the shape of t.
func (b *Builder) Splat(x *Value, t *Type) *Value {
	if !t.IsVector() || x.Type.IsVector() {
		return x
	}
	t = t.WithScalar(x.Type)
	switch x.Op {
	case OpConst:
		return b.Const(t, x.Imm)
	case OpUndef:
		return b.Undef(t)
	}
	return b.Emit(OpShuffle, t, b.Insert(b.Undef(t), x, 0), b.Undef(t), b.Zero(t.WithScalar(I32)))
}

// Shuffle appends a vector of the elements of x and y that picks names; -1 is any.
// A nil y is undef.
func (b *Builder) Shuffle(x, y *Value, picks []int) *Value {
	if y == nil {
		y = b.Undef(x.Type)
	}
	n := x.Type.Len
	identity, constant := len(picks) == n, x.Op <= OpAggregate && y.Op <= OpAggregate
	members := make([]*Value, len(picks))
	for i, pick := range picks {
		identity = identity && pick == i
		switch {
		case constant && pick < 0:
			members[i] = b.Undef(x.Type.Elem)
		case constant && pick < n:
			members[i] = b.Member(x, pick)
		case constant:
			members[i] = b.Member(y, pick-n)
		case pick < 0:
			members[i] = b.Undef(I32)
		default:
			members[i] = b.Int(I32, int64(pick))
		}
	}
	t := Vector(x.Type.Elem, len(picks))
	switch {
	case identity:
		return x
	case constant:
		return b.Aggregate(t, members)
	}
	return b.Emit(OpShuffle, t, x, y, b.Aggregate(t.WithScalar(I32), members))
}

// Picks returns the mask of an OpShuffle; -1 is any element.
func (v *Value) Picks() []int {
	mask := v.Args[2]
	picks := make([]int, mask.Type.Len)
	for i := range picks {
		pick := mask
		if mask.Op == OpAggregate {
			pick = mask.Args[i]
		}
		picks[i] = int(pick.Imm)
		if pick.Op == OpUndef {
			picks[i] = -1
		}
	}
	return picks
}
