package pass

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// StoredBytes is the size of a type without the padding after its last scalar's last byte.
func StoredBytes(m *ir.Module, t *ir.Type) int64 {
	if t.IsOddInt() {
		return int64(t.Scalar().Bits*t.Count()+7) / 8
	}
	if last := t.Count() - 1; isComposite(t) && last >= 0 {
		return m.OffsetOf(t, last) + StoredBytes(m, t.Member(last))
	}
	return m.SizeOf(t)
}

// BuildAddress builds an address from a GEP for each term. Decompose gives the terms back in their order.
func BuildAddress(b *ir.Builder, a analysis.Address) *ir.Value {
	pointer := a.Root
	for _, term := range slices.Backward(a.Terms) {
		pointer = b.GEP(b.Array(ir.I8, int(term.Stride)), pointer, term.Index)
	}
	return b.Offset(pointer, a.Offset)
}

// DivideUp builds an unsigned quotient that is rounded up.
func DivideUp(b *ir.Builder, n *ir.Value, by int64) *ir.Value {
	return b.Binary(ir.OpUDiv, b.Add(n, b.Int(n.Type, by-1)), b.Int(n.Type, by))
}

// GuardOf returns the guard of an access, or true if it has none.
func GuardOf(m *ir.Module, access *ir.Value) *ir.Value {
	if guard := access.Guard(); guard != nil {
		return guard
	}
	return m.Bool(true)
}

// AddGuard has an access happen only if one more condition holds.
func AddGuard(b *ir.Builder, access, guard *ir.Value) {
	if old := access.Guard(); old != nil {
		access.Args[len(access.Args)-1] = b.And(old, guard)
	} else if !guard.Is(1) {
		access.Args = append(slices.Clip(access.Args), guard)
	}
}

// ExpandGuard is for Func.Rewrite. It turns a guard into a branch.
func ExpandGuard(b *ir.Builder, v *ir.Value) *ir.Value {
	if v.Guard() == nil {
		return v
	}
	return OrZero(b, v.Guard(), v.Type, func() *ir.Value { return b.Like(v, v.Type, v.Args[:len(v.Args)-1]...) })
}

// OrZero runs an operation only if cond holds, and otherwise gives zero, or nil for no type.
func OrZero(b *ir.Builder, cond *ir.Value, t *ir.Type, operate func() *ir.Value) *ir.Value {
	if t == ir.Void {
		b.When(cond, func() { operate() })
		return nil
	}
	return b.If(cond, func() []*ir.Value { return []*ir.Value{operate()} }, func() []*ir.Value { return []*ir.Value{b.Zero(t)} })[0]
}
