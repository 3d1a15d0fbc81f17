package nvptx

import (
	"errors"
	"fmt"

	"github.com/spirv2ll/spirv2ll/internal/backend/gpu"
	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// LLVM 22 compiles every atomicrmw as relaxed and of the device's scope,
// whatever it says. So orderings are fences of our own, and the other scopes
// go through intrinsics.

func (n *vendor) Legalise(b *ir.Builder, v *ir.Value) (*ir.Value, error) {
	switch {
	case v.Op == ir.OpFence && n.llvm < fencesSince:
		n.fence(b, v.Scope, v.Order)
		return nil, nil
	case !v.Op.IsAccess() || v.Order == ir.NotAtomic:
		return v, nil
	case v.Op == ir.OpLoad || v.Op == ir.OpStore:
		if n.llvm >= fencesSince {
			return v, nil
		}
	case v.Type.IsVector():
		return v, errors.New("an atomic operation on a vector")
	case v.Scope == ir.ScopeSystem && v.Type.Bits < 32:
		return v, errors.New("an atomic update of fewer than 32 bits with the scope CrossDevice")
	}
	releases := v.Order >= ir.Release && (v.Op != ir.OpLoad || v.Order == ir.SeqCst)
	acquires := v.Order > ir.Monotonic && v.Order != ir.Release && v.Op != ir.OpStore || v.Op == ir.OpCmpXchg && ir.Ordering(v.Imm) > ir.Monotonic
	if releases {
		n.fence(b, v.Scope, max(v.Order, ir.AcquireRelease))
	}
	result := relaxed(b, v)
	if acquires {
		n.fence(b, v.Scope, ir.AcquireRelease)
	}
	if v.Type == ir.Void {
		return nil, nil
	}
	return result, nil
}

func (n *vendor) fence(b *ir.Builder, scope ir.Scope, order ir.Ordering) {
	if n.llvm < fencesSince {
		gpu.Call(b, "llvm.nvvm.membar."+[...]string{"sys", "gl", "cta"}[min(scope, ir.ScopeWorkgroup)], ir.Reads|ir.Writes, ir.Void)
		return
	}
	fence := b.Emit(ir.OpFence, ir.Void)
	fence.Scope, fence.Order = scope, order
}

// scopedUpdates names the intrinsics. Those for the least and the greatest are signed.
var scopedUpdates = map[ir.RMW]string{
	ir.RMWXchg: "exch", ir.RMWAdd: "add", ir.RMWSub: "add", ir.RMWAnd: "and", ir.RMWOr: "or", ir.RMWXor: "xor",
	ir.RMWSMin: "min", ir.RMWSMax: "max", ir.RMWFAdd: "add",
}

// relaxed builds v without its ordering.
func relaxed(b *ir.Builder, v *ir.Value) *ir.Value {
	how, t, pointer := ir.RMW(v.Imm), v.Type, v.Args[0]
	name, hasIntrinsic := scopedUpdates[how]
	switch {
	case v.Op == ir.OpLoad, v.Op == ir.OpStore, v.Scope == ir.ScopeDevice, t.Bits < 32,
		v.Scope != ir.ScopeSystem && v.Op == ir.OpAtomicRMW && !hasIntrinsic:
		plain := b.Like(v, t, v.Args...)
		plain.Order = ir.Monotonic
		if v.Op == ir.OpCmpXchg {
			plain.Imm = uint64(ir.Monotonic)
		}
		return plain
	case v.Op == ir.OpCmpXchg:
		return scoped(b, "cas", v.Scope, v.Args...)
	case how == ir.RMWSub:
		return scoped(b, name, v.Scope, pointer, b.Sub(b.Zero(t), v.Args[1]))
	case how == ir.RMWXchg:
		return b.Bitcast(scoped(b, name, v.Scope, pointer, b.Bitcast(v.Args[1], t.AsInt())), t)
	case hasIntrinsic:
		return scoped(b, name, v.Scope, v.Args...)
	}
	return b.Bitcast(b.Loop([]*ir.Value{b.Zero(t.AsInt())}, func(guess []*ir.Value) ([]*ir.Value, *ir.Value) {
		updated := simt.Update(b, how, b.Bitcast(guess[0], t), v.Args[1])
		found := scoped(b, "cas", v.Scope, pointer, guess[0], b.Bitcast(updated, t.AsInt()))
		return []*ir.Value{found}, b.Compare(ir.NE, found, guess[0])
	})[0], t)
}

func scoped(b *ir.Builder, operation string, scope ir.Scope, args ...*ir.Value) *ir.Value {
	t, kind, level := args[1].Type, "i", "cta"
	if t.IsFloat() {
		kind = "f"
	}
	if scope == ir.ScopeSystem {
		level = "sys"
	}
	name := fmt.Sprintf("llvm.nvvm.atomic.%s.gen.%s.%s.%s%d.p0", operation, kind, level, kind, t.Bits)
	return gpu.Call(b, name, ir.Reads|ir.Writes|ir.Traps, t, args...)
}
