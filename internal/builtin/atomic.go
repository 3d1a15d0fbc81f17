package builtin

import (
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

var atomicUpdates = map[spirv.Op]ir.RMW{
	spirv.OpAtomicExchange: ir.RMWXchg, spirv.OpAtomicIAdd: ir.RMWAdd, spirv.OpAtomicISub: ir.RMWSub,
	spirv.OpAtomicIIncrement: ir.RMWAdd, spirv.OpAtomicIDecrement: ir.RMWSub,
	spirv.OpAtomicAnd: ir.RMWAnd, spirv.OpAtomicOr: ir.RMWOr, spirv.OpAtomicXor: ir.RMWXor,
	spirv.OpAtomicSMin: ir.RMWSMin, spirv.OpAtomicSMax: ir.RMWSMax,
	spirv.OpAtomicUMin: ir.RMWUMin, spirv.OpAtomicUMax: ir.RMWUMax,
	spirv.OpAtomicFAddEXT: ir.RMWFAdd, spirv.OpAtomicFMinEXT: ir.RMWFMin, spirv.OpAtomicFMaxEXT: ir.RMWFMax,
}

// ScopeOf returns the scope that an operand names, or the widest if it is not a constant.
func ScopeOf(operand *ir.Value) ir.Scope {
	if operand.Op == ir.OpConst {
		switch spirv.Scope(operand.Imm) {
		case spirv.ScopeDevice, spirv.ScopeQueueFamily, spirv.ScopeShaderCallKHR:
			return ir.ScopeDevice
		case spirv.ScopeWorkgroup:
			return ir.ScopeWorkgroup
		case spirv.ScopeSubgroup:
			return ir.ScopeSubgroup
		case spirv.ScopeInvocation:
			return ir.ScopeThread
		}
	}
	return ir.ScopeSystem
}

// OrderingOf returns the ordering that memory semantics ask for, or the
// strongest if they are not a constant.
func OrderingOf(operand *ir.Value) ir.Ordering {
	const both = spirv.MemorySemanticsAcquire | spirv.MemorySemanticsRelease
	switch semantics := spirv.MemorySemantics(operand.Imm); {
	case operand.Op != ir.OpConst, semantics&spirv.MemorySemanticsSequentiallyConsistent != 0:
		return ir.SeqCst
	case semantics&spirv.MemorySemanticsAcquireRelease != 0, semantics&both == both:
		return ir.AcquireRelease
	case semantics&spirv.MemorySemanticsAcquire != 0:
		return ir.Acquire
	case semantics&spirv.MemorySemanticsRelease != 0:
		return ir.Release
	}
	return ir.Monotonic
}

// Fence builds a memory barrier. Old producers name the memory but no ordering,
// and mean acquire and release.
func Fence(b *ir.Builder, scope, semantics *ir.Value) {
	if semantics.Is(0) {
		return
	}
	fence := b.Emit(ir.OpFence, ir.Void)
	fence.Scope, fence.Order = ScopeOf(scope), OrderingOf(semantics)
	if fence.Order == ir.Monotonic {
		fence.Order = ir.AcquireRelease
	}
}

// ExpandAtomic builds LLVM's instruction for an atomic builtin and returns its
// result, or nil if it has none. For any other value it returns v.
func ExpandAtomic(b *ir.Builder, v *ir.Value) *ir.Value {
	op := Of(v).Op()
	if op == spirv.OpNop || op.Class() != "Atomic" {
		return v
	}
	pointer, t, last := v.Args[0], v.Type, v.Args[len(v.Args)-1]
	emit := func(op ir.Op, result *ir.Type, operands ...*ir.Value) *ir.Value {
		atomic := b.Emit(op, result, append([]*ir.Value{pointer}, operands...)...)
		atomic.Scope, atomic.Order = ScopeOf(v.Args[1]), OrderingOf(v.Args[2])
		atomic.Align = uint32(b.SizeOf(atomic.AccessType()))
		return atomic
	}
	switch op {
	case spirv.OpAtomicLoad:
		load := emit(ir.OpLoad, t)
		load.Order = withoutRelease(load.Order)
		return load
	case spirv.OpAtomicStore, spirv.OpAtomicFlagClear:
		if op == spirv.OpAtomicFlagClear {
			last = b.Zero(ir.I32)
		}
		store := emit(ir.OpStore, ir.Void, last)
		store.Order = withoutAcquire(store.Order)
		return nil
	case spirv.OpAtomicCompareExchange, spirv.OpAtomicCompareExchangeWeak:
		bits := t
		if t.Kind != ir.KindPointer {
			bits = ir.Int(t.Count() * t.Scalar().Bits)
		}
		exchange := emit(ir.OpCmpXchg, bits, b.Bitcast(last, bits), b.Bitcast(v.Args[4], bits))
		exchange.Imm = uint64(withoutRelease(OrderingOf(v.Args[3])))
		return b.Bitcast(exchange, t)
	case spirv.OpAtomicFlagTestAndSet:
		old := emit(ir.OpAtomicRMW, ir.I32, b.Int(ir.I32, 1))
		old.Imm = uint64(ir.RMWXchg)
		return b.Compare(ir.NE, old, b.Zero(ir.I32))
	case spirv.OpAtomicIIncrement, spirv.OpAtomicIDecrement:
		last = b.Int(t, 1)
	}
	update, ok := atomicUpdates[op]
	if !ok {
		return v
	}
	atomic := emit(ir.OpAtomicRMW, t, last)
	atomic.Imm = uint64(update)
	return atomic
}

func withoutRelease(order ir.Ordering) ir.Ordering {
	switch order {
	case ir.Release:
		return ir.Monotonic
	case ir.AcquireRelease:
		return ir.Acquire
	}
	return order
}

func withoutAcquire(order ir.Ordering) ir.Ordering {
	switch order {
	case ir.Acquire:
		return ir.Monotonic
	case ir.AcquireRelease:
		return ir.Release
	}
	return order
}
