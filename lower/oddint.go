package lower

import (
	"math/big"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// An integer of an odd width is an ordinary value, which a later pass splits into words. Here it is kept out of
// what that pass does not see or cannot change: the types of memory, indices and the cases of a switch.

// container returns plain integers with the size and alignment of an odd one, or of a vector of them.
func (l *lowerer) container(t *ir.Type) *ir.Type {
	switch bytes := int(l.Module.SizeOf(t)); {
	case bytes <= 8:
		return ir.Int(8 * bytes)
	case t.IsVector():
		return ir.Vector(ir.I64, bytes/8)
	default:
		return l.Module.Array(ir.I64, bytes/8)
	}
}

// contained returns a constant in its container, or nil if it is not a plain number.
func (l *lowerer) contained(t *typ, v *ir.Value) *ir.Value {
	bits := new(big.Int)
	for _, member := range slices.Backward(l.b.Members(v)) {
		n := member.Big()
		if n == nil {
			return nil
		}
		bits.Or(bits.Lsh(bits, uint(member.Type.Bits)), n)
	}
	if t.stored.Kind == ir.KindInt {
		return l.b.BigInt(t.stored, bits)
	}
	words := make([]*ir.Value, t.stored.Len)
	for i := range words {
		words[i] = l.b.BigInt(ir.I64, new(big.Int).Rsh(bits, uint(64*i)))
	}
	return l.b.Aggregate(t.stored, words)
}

// literalOf returns the scalar whose bits are these words, lowest first.
func (l *lowerer) literalOf(t *ir.Type, words []uint32) *ir.Value {
	switch len(words) {
	case 1:
		return l.b.Const(t, uint64(words[0]))
	case 2:
		return l.b.Const(t, uint64(words[1])<<32|uint64(words[0]))
	}
	bits := new(big.Int)
	for _, word := range slices.Backward(words) {
		bits.Or(bits.Lsh(bits, 32), big.NewInt(int64(word)))
	}
	return l.b.BigInt(t, bits)
}

// plainIndex gives an index a width that addresses are computed in.
func (l *lowerer) plainIndex(index *ir.Value) *ir.Value {
	if index.Type.IsOddInt() && l.options.Concrete {
		return l.b.Resize(index, ir.I64, true)
	}
	return index
}

// numberCases turns a switch on an odd integer into one on the number of the case that it equals.
func (l *lowerer) numberCases(selector *ir.Value, cases []*ir.Value) (number *ir.Value) {
	number = l.b.Zero(ir.I32)
	for i, c := range cases {
		cases[i] = l.b.Int(ir.I32, int64(i+1))
		number = l.b.Select(l.b.Compare(ir.EQ, selector, c), cases[i], number)
	}
	return number
}

// stepIntoPacked goes to a component of a vector of odd integers, which has no padding.
func (c *chain) stepIntoPacked(index *ir.Value) {
	bits := c.t.elem.value.Bits
	if bits%8 != 0 {
		c.l.fail(spirv.Unsupported, "a pointer to a component of a vector of %d-bit integers, which has no address", bits)
	}
	c.base, c.over, c.indices = c.pointer(), c.l.padding(int64(bits/8)), append(c.indices[:0], index)
	c.enter(c.t.elem, overhanging)
}
