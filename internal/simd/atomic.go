package simd

import (
	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// atomic widens an atomic operation. Integer updates of one address combine
// across the lanes first, and each lane gets what it would have in lane order.
func (w *widener) atomic(v *ir.Value) *wide {
	b, guard := w.b, pass.GuardOf(w.m, v)
	c, combines := simt.UpdateCombiners[ir.RMW(v.Imm)]
	if v.Op != ir.OpAtomicRMW || !combines || v.Type.IsFloat() || w.lanes == 1 || !w.IsUniform(v.Args[0]) || !w.IsUniform(guard) {
		if w.lanes > 1 {
			w.f.Missed(v.Pos, "an atomic operation is done lane by lane")
		}
		return w.eachLane(v, b.And(w.mask, w.vector(guard)), func(args []*ir.Value) *ir.Value { return scalarAtomic(b, v, args) })
	}
	operands := w.vector(v.Args[1])
	total := w.combine(simt.Combination{Combiner: c}, operands, w.mask)
	old := pass.OrZero(b, w.scalar(guard, 0), v.Type, func() *ir.Value { return scalarAtomic(b, v, []*ir.Value{w.scalar(v.Args[0], 0), total}) })
	seen := simt.Update(b, ir.RMW(v.Imm), b.Splat(old, operands.Type), w.combine(simt.Combination{Combiner: c, Span: simt.BeforeOwn}, operands, w.mask))
	return &wide{vector: b.Select(w.scalar(guard, 0), seen, b.Zero(seen.Type))}
}

// isMostlyIdle reports whether most updates of a kind change nothing, and so need not write.
func isMostlyIdle(how ir.RMW) bool {
	return how == ir.RMWSMin || how == ir.RMWSMax || how == ir.RMWUMin || how == ir.RMWUMax || how == ir.RMWOr || how == ir.RMWAnd
}

// scalarAtomic does v once. Memory that only this thread sees needs no lock.
func scalarAtomic(b *ir.Builder, v *ir.Value, args []*ir.Value) *ir.Value {
	if how := ir.RMW(v.Imm); v.Flags&ir.Private == 0 && v.Op == ir.OpAtomicRMW && v.Order == ir.Monotonic && isMostlyIdle(how) {
		seen := b.Load(v.Type, args[0], int64(v.Align))
		seen.Order, seen.Scope = v.Order, v.Scope
		return b.If(b.Compare(ir.EQ, simt.Update(b, how, seen, args[1]), seen), func() []*ir.Value { return []*ir.Value{seen} },
			func() []*ir.Value { return []*ir.Value{b.Like(v, v.Type, args...)} })[0]
	}
	if v.Flags&ir.Private == 0 {
		return b.Like(v, v.Type, args...)
	}
	if v.Op == ir.OpStore {
		return b.Store(args[0], args[1], 0)
	}
	old := b.Load(v.Type, args[0], 0)
	switch v.Op {
	case ir.OpAtomicRMW:
		b.Store(args[0], simt.Update(b, ir.RMW(v.Imm), old, args[1]), 0)
	case ir.OpCmpXchg:
		b.Store(args[0], b.Select(b.Compare(ir.EQ, old, args[1]), args[2], old), 0)
	}
	return old
}
