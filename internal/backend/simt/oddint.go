package simt

import "github.com/spirv2ll/spirv2ll/internal/ir"

// eachWord is eachScalar for an operation that only moves bits. It takes an odd integer in pieces.
func eachWord(b *ir.Builder, x *ir.Value, apply func(*ir.Value) *ir.Value) *ir.Value {
	return eachScalar(b, x, func(x *ir.Value) *ir.Value {
		if !x.Type.IsOddInt() {
			return apply(x)
		}
		whole := b.Zero(x.Type)
		for at := 0; at < x.Type.Bits; at += 32 {
			shift := b.Int(x.Type, int64(at))
			word := apply(b.Resize(b.Binary(ir.OpLShr, x, shift), ir.I32, false))
			whole = b.Or(whole, b.Binary(ir.OpShl, b.Resize(word, x.Type, false), shift))
		}
		return whole
	})
}

// combineSerially visits the active lanes one by one, for a type that no target combines.
func (k *expander) combineSerially(b *ir.Builder, o Combination, x *ir.Value) *ir.Value {
	own := k.Lane(b)
	return b.Loop([]*ir.Value{o.Identity(b.Module, x.Type), k.Ballot(b, b.Bool(true))}, func(state []*ir.Value) ([]*ir.Value, *ir.Value) {
		total, left := state[0], state[1]
		lane := b.Resize(b.Intrinsic(ir.Cttz, left), ir.I32, false)
		counts := b.Bool(true)
		switch {
		case o.Cluster != 0:
			counts = b.Compare(ir.ULT, b.Xor(lane, own), i32(b, o.Cluster))
		case o.Span == UpToOwn:
			counts = b.Compare(ir.ULE, lane, own)
		case o.Span == BeforeOwn:
			counts = b.Compare(ir.ULT, lane, own)
		}
		total = b.Select(counts, o.Apply(b, total, k.shuffle(b, x, lane)), total)
		left = b.And(left, b.Sub(left, b.Int(ir.I64, 1)))
		return []*ir.Value{total, left}, b.Compare(ir.NE, left, b.Zero(ir.I64))
	})[0]
}
