package builtin

import (
	"github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

var atomicUpdates = map[spirv.Op]llvmgen.RMW{
	spirv.OpAtomicExchange: llvmgen.RMWXchg, spirv.OpAtomicIAdd: llvmgen.RMWAdd, spirv.OpAtomicISub: llvmgen.RMWSub,
	spirv.OpAtomicIIncrement: llvmgen.RMWAdd, spirv.OpAtomicIDecrement: llvmgen.RMWSub,
	spirv.OpAtomicAnd: llvmgen.RMWAnd, spirv.OpAtomicOr: llvmgen.RMWOr, spirv.OpAtomicXor: llvmgen.RMWXor,
	spirv.OpAtomicSMin: llvmgen.RMWSMin, spirv.OpAtomicSMax: llvmgen.RMWSMax,
	spirv.OpAtomicUMin: llvmgen.RMWUMin, spirv.OpAtomicUMax: llvmgen.RMWUMax,
	spirv.OpAtomicFAddEXT: llvmgen.RMWFAdd, spirv.OpAtomicFMinEXT: llvmgen.RMWFMin, spirv.OpAtomicFMaxEXT: llvmgen.RMWFMax,
}

// ScopeOf returns the scope that an operand names, or the widest if it is not a constant.
func ScopeOf(operand *llvmgen.Value) llvmgen.Scope {
	if operand.Op == llvmgen.OpConst {
		switch spirv.Scope(operand.Imm) {
		case spirv.ScopeDevice, spirv.ScopeQueueFamily, spirv.ScopeShaderCallKHR:
			return llvmgen.ScopeDevice
		case spirv.ScopeWorkgroup:
			return llvmgen.ScopeWorkgroup
		case spirv.ScopeSubgroup:
			return llvmgen.ScopeSubgroup
		case spirv.ScopeInvocation:
			return llvmgen.ScopeThread
		}
	}
	return llvmgen.ScopeSystem
}

// OrderingOf returns the ordering that memory semantics ask for, or the
// strongest if they are not a constant.
func OrderingOf(operand *llvmgen.Value) llvmgen.Ordering {
	const both = spirv.MemorySemanticsAcquire | spirv.MemorySemanticsRelease
	switch semantics := spirv.MemorySemantics(operand.Imm); {
	case operand.Op != llvmgen.OpConst, semantics&spirv.MemorySemanticsSequentiallyConsistent != 0:
		return llvmgen.SeqCst
	case semantics&spirv.MemorySemanticsAcquireRelease != 0, semantics&both == both:
		return llvmgen.AcquireRelease
	case semantics&spirv.MemorySemanticsAcquire != 0:
		return llvmgen.Acquire
	case semantics&spirv.MemorySemanticsRelease != 0:
		return llvmgen.Release
	}
	return llvmgen.Monotonic
}

// Fence builds a memory barrier. Old producers name the memory but no ordering,
// and mean acquire and release.
func Fence(b *llvmgen.Builder, scope, semantics *llvmgen.Value) {
	if semantics.Is(0) {
		return
	}
	fence := b.Emit(llvmgen.OpFence, llvmgen.Void)
	if fence.Scope, fence.Order = ScopeOf(scope), OrderingOf(semantics); fence.Order == llvmgen.Monotonic {
		fence.Order = llvmgen.AcquireRelease
	}
}

// ExpandAtomic builds LLVM's instruction for an atomic builtin and returns its
// result, or nil if it has none. For any other value it returns v.
func ExpandAtomic(b *llvmgen.Builder, v *llvmgen.Value) *llvmgen.Value {
	op := Of(v).Op()
	if op == spirv.OpNop || op.Class() != "Atomic" {
		return v
	}
	pointer, t, last := v.Args[0], v.Type, v.Args[len(v.Args)-1]
	emit := func(op llvmgen.Op, result *llvmgen.Type, operands ...*llvmgen.Value) *llvmgen.Value {
		atomic := b.Emit(op, result, append([]*llvmgen.Value{pointer}, operands...)...)
		atomic.Scope, atomic.Order = ScopeOf(v.Args[1]), OrderingOf(v.Args[2])
		atomic.Align = uint32(b.SizeOf(atomic.AccessType()))
		return atomic
	}
	switch op {
	case spirv.OpAtomicLoad:
		load := emit(llvmgen.OpLoad, t)
		load.Order = withoutRelease(load.Order)
		return load
	case spirv.OpAtomicStore, spirv.OpAtomicFlagClear:
		if op == spirv.OpAtomicFlagClear {
			last = b.Zero(llvmgen.I32)
		}
		store := emit(llvmgen.OpStore, llvmgen.Void, last)
		store.Order = withoutAcquire(store.Order)
		return nil
	case spirv.OpAtomicCompareExchange, spirv.OpAtomicCompareExchangeWeak:
		bits := t
		if t.Kind != llvmgen.KindPointer {
			bits = llvmgen.Int(t.Count() * t.Scalar().Bits)
		}
		exchange := emit(llvmgen.OpCmpXchg, bits, b.Bitcast(last, bits), b.Bitcast(v.Args[4], bits))
		exchange.Imm = uint64(withoutRelease(OrderingOf(v.Args[3])))
		return b.Bitcast(exchange, t)
	case spirv.OpAtomicFlagTestAndSet:
		old := emit(llvmgen.OpAtomicRMW, llvmgen.I32, b.Int(llvmgen.I32, 1))
		old.Imm = uint64(llvmgen.RMWXchg)
		return b.Compare(llvmgen.NE, old, b.Zero(llvmgen.I32))
	case spirv.OpAtomicIIncrement, spirv.OpAtomicIDecrement:
		last = b.Int(t, 1)
	}
	update, ok := atomicUpdates[op]
	if !ok {
		return v
	}
	atomic := emit(llvmgen.OpAtomicRMW, t, last)
	atomic.Imm = uint64(update)
	return atomic
}

func withoutRelease(order llvmgen.Ordering) llvmgen.Ordering {
	switch order {
	case llvmgen.Release:
		return llvmgen.Monotonic
	case llvmgen.AcquireRelease:
		return llvmgen.Acquire
	}
	return order
}

func withoutAcquire(order llvmgen.Ordering) llvmgen.Ordering {
	switch order {
	case llvmgen.Acquire:
		return llvmgen.Monotonic
	case llvmgen.AcquireRelease:
		return llvmgen.Release
	}
	return order
}
