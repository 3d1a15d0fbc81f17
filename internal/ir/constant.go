package ir

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"

	"github.com/x448/float16"
)

// scalarKey identifies an OpConst.
type scalarKey struct {
	t    *Type
	bits uint64
}

// compositeKey identifies an OpAggregate by its members, an OpWideConst by its bytes, and with neither an OpUndef.
type compositeKey struct {
	t       *Type
	members string
}

func (m *Module) newConstant(op Op, t *Type, bits uint64, args []*Value) *Value {
	v := m.newValue()
	m.constants++
	v.Op, v.Type, v.Imm, v.Args = op, t, bits, args
	v.Pos = uint32(m.constants) // identifies it within an aggregate's key
	return v
}

func (m *Module) composite(op Op, t *Type, key []byte, members []*Value) *Value {
	v := m.composites[compositeKey{t, string(key)}]
	if v == nil {
		v = m.newConstant(op, t, 0, members)
		m.composites[compositeKey{t, string(key)}] = v
	}
	return v
}

// Const returns the scalar with these bits, or a splat of it.
func (m *Module) Const(t *Type, bits uint64) *Value {
	key := scalarKey{t, truncate(bits, t.Scalar().Bits)}
	isIndex := t == I32 && key.bits < uint64(len(m.indices))
	if isIndex && m.indices[key.bits] != nil {
		return m.indices[key.bits]
	}
	v := m.scalars[key]
	if v == nil {
		v = m.newConstant(OpConst, t, key.bits, nil)
		m.scalars[key] = v
		if isIndex {
			m.indices[key.bits] = v
		}
	}
	return v
}

// Int returns an integer constant, or a splat of it.
func (m *Module) Int(t *Type, n int64) *Value {
	if n < 0 && t.Scalar().Bits > 64 {
		return m.BigInt(t, big.NewInt(n))
	}
	return m.Const(t, uint64(n))
}

// wideBits is the Ref of an OpWideConst. Its name is its unsigned decimal.
type wideBits struct{ *big.Int }

func (w wideBits) SymbolName() string { return w.String() }

// BigInt returns the integer constant that has the low bits of n, or a splat of it.
func (m *Module) BigInt(t *Type, n *big.Int) *Value {
	n = new(big.Int).Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(t.Scalar().Bits)))
	if n.IsUint64() {
		return m.Const(t, n.Uint64())
	}
	v := m.composite(OpWideConst, t.Scalar(), n.Bytes(), nil)
	v.Ref = wideBits{n}
	if t.IsVector() {
		return m.Aggregate(t, slices.Repeat([]*Value{v}, t.Len))
	}
	return v
}

// Big returns the unsigned value of an integer OpConst or OpWideConst, and nil for any other value.
func (v *Value) Big() *big.Int {
	switch v.Op {
	case OpConst:
		return new(big.Int).SetUint64(v.Imm)
	case OpWideConst:
		return new(big.Int).Set(v.Ref.(wideBits).Int)
	}
	return nil
}

// Bool returns an i1 constant.
func (m *Module) Bool(truth bool) *Value {
	if truth {
		return m.Const(I1, 1)
	}
	return m.Const(I1, 0)
}

// Float returns the float nearest to x, or a splat of it. The 16-bit types are
// rounded by way of float32.
func (m *Module) Float(t *Type, x float64) *Value {
	switch t.Scalar() {
	case F64:
		return m.Const(t, math.Float64bits(x))
	case F16:
		return m.Const(t, uint64(float16.Fromfloat32(float32(x)).Bits()))
	case BF16:
		bits := math.Float32bits(float32(x))
		return m.Const(t, uint64(bits+0x7fff+bits>>16&1)>>16)
	}
	return m.Const(t, uint64(math.Float32bits(float32(x))))
}

// Float returns the value of a floating-point OpConst.
func (v *Value) Float() float64 { return floatValue(v.Type.Scalar(), v.Imm) }

func floatValue(t *Type, bits uint64) float64 {
	switch t {
	case F64:
		return math.Float64frombits(bits)
	case F16:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case BF16:
		return float64(math.Float32frombits(uint32(bits) << 16))
	}
	return float64(math.Float32frombits(uint32(bits)))
}

// Zero returns the all-zero value of any type.
func (m *Module) Zero(t *Type) *Value { return m.Const(t, 0) }

// Undef returns LLVM's undef.
func (m *Module) Undef(t *Type) *Value { return m.composite(OpUndef, t, nil, nil) }

// Aggregate returns the constant vector, array or struct of these constants.
func (m *Module) Aggregate(t *Type, members []*Value) *Value {
	zero, undef, splat, interned := true, len(members) > 0, t.IsVector(), true
	var room [64]byte
	key := room[:0]
	for _, member := range members {
		zero = zero && member.Is(0)
		undef = undef && member.Op == OpUndef
		splat = splat && member == members[0] && member.Op == OpConst
		interned = interned && member.Op <= OpAggregate && member.Pos != 0
		key = binary.LittleEndian.AppendUint32(key, member.Pos)
	}
	switch {
	case zero:
		return m.Zero(t)
	case undef:
		return m.Undef(t)
	case splat:
		return m.Const(t, members[0].Imm)
	case !interned:
		return &Value{Op: OpAggregate, Type: t, Args: members}
	}
	return m.composite(OpAggregate, t, key, members)
}

// Ints returns the constant vector of these integers.
func (m *Module) Ints(elem *Type, ns []int64) *Value {
	members := make([]*Value, len(ns))
	for i, n := range ns {
		members[i] = m.Int(elem, n)
	}
	return m.Aggregate(Vector(elem, len(ns)), members)
}

// Bytes returns the constant array of these bytes.
func (m *Module) Bytes(data []byte) *Value {
	members := make([]*Value, len(data))
	for i, c := range data {
		members[i] = m.Const(I8, uint64(c))
	}
	return m.Aggregate(m.Array(I8, len(data)), members)
}

// Member returns member i of a constant vector or aggregate, or nil if v is not one.
func (m *Module) Member(v *Value, i int) *Value {
	switch v.Op {
	case OpConst:
		return m.Const(v.Type.Member(i), v.Imm)
	case OpUndef:
		return m.Undef(v.Type.Member(i))
	case OpAggregate:
		return v.Args[i]
	}
	return nil
}
