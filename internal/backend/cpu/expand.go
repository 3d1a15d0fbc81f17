package cpu

import (
	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// expand replaces SPIR-V's builtins by plain instructions and this target's own ops.
func (k *kernel) expand() {
	if v := simt.ReadBeyondGrid(k.F); v != nil {
		k.Refuse(spirv.Unsupported, v.Pos, "%s on the cpu target", simt.BeyondGrid)
	}
	k.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		call := builtin.Of(v)
		switch {
		case v.Op == ir.OpFence && v.Scope >= ir.ScopeWorkgroup: // one thread runs the workgroup
			return nil
		case v.IsIntrinsic(ir.Trap):
			k.trap(b)
			return nil
		case v.IsIntrinsic(ir.MemCopy):
			pass.CopyBytes(b, v.Args[0], v.Args[1], v.Args[2])
			return nil
		case v.Op == ir.OpCallIndirect || v.Op == ir.OpCall && !v.Callee().IsDeclaration():
			return k.callOutlined(b, v)
		case v.Op == ir.OpCall:
			k.refuseImport(v.Pos, v.Callee())
		case call != nil && call.Set != builtin.Internal:
			return k.expandBuiltin(b, call, v)
		}
		return v
	})
	k.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if builtin.Of(v).Is(builtin.Print) {
			return k.print(b, v)
		}
		return expandHalfAtomic(b, v)
	})
}

func (k *kernel) expandBuiltin(b *ir.Builder, call *builtin.Call, v *ir.Value) *ir.Value {
	for _, family := range [...]func(*ir.Builder, *ir.Value) *ir.Value{builtin.ExpandAtomic, primitives{kernel: k}.expand, k.expandOther} {
		if body := family(b, v); body != v {
			return body
		}
	}
	if k.variant.Views && call.Image != nil {
		call.Image.IsView = true
	}
	if _, ok := call.TexelAccess(); ok && !k.isPerLane && !options.Reports(k.Options.Bounds) {
		k.vetTexelAccess(v)
		return v
	}
	body, err := builtin.Expand(b, v)
	switch {
	case err != nil:
		k.Refuse(spirv.Unsupported, v.Pos, "%v", err)
		return v
	case body == v:
		k.Refuse(spirv.Unsupported, v.Pos, "%v on the cpu target", call)
	}
	return body
}

func (k *kernel) expandOther(b *ir.Builder, v *ir.Value) *ir.Value {
	switch op := builtin.Of(v).Op(); op {
	case spirv.OpControlBarrier:
		if builtin.ScopeOf(v.Args[1]) < ir.ScopeWorkgroup {
			builtin.Fence(b, v.Args[1], v.Args[2])
		}
		if builtin.ScopeOf(v.Args[0]) < ir.ScopeSubgroup { // a subgroup's lanes are always in step
			emit(b, opBarrier, ir.Void)
			return nil
		}
		k.grid.observe()
		if k.Options.Bounds == options.Checked {
			emit(b, opSubgroupBarrier, ir.Void)
		}
		return nil
	case spirv.OpReadClockKHR:
		clock := b.Call(b.Declare("clock", ir.Reads|ir.Writes, ir.I64))
		return b.Bitcast(clock, v.Type)
	case spirv.OpAbortKHR:
		k.trap(b)
		return nil
	case spirv.OpUntypedPrefetchKHR:
		return nil
	}
	return v
}

// Classify tells by its address where a generic pointer points.
func (k primitives) Classify(b *ir.Builder, pointer *ir.Value) (shared, private *ir.Value) {
	address := b.Cast(ir.OpPtrToInt, pointer, ir.I64)
	within := func(base, bytes *ir.Value) *ir.Value {
		return b.Compare(ir.ULT, b.Sub(address, b.Cast(ir.OpPtrToInt, base, ir.I64)), bytes)
	}
	shared = within(k.F.Params[arenaParam], b.Int(ir.I64, k.arena.workgroupBytes))
	for _, slot := range k.localSlots() {
		shared = b.Or(shared, within(localBase(b, slot), slotSize(b, slotAt(b, slot))))
	}
	return shared, within(ownMemory(b), emit(b, opSubgroupBytes, ir.I64))
}

// print calls the dispatch's printer, if it has one.
func (k *kernel) print(b *ir.Builder, v *ir.Value) *ir.Value {
	k.abi.Prints = true
	printer := dispatchField(b, ir.Ptr, printField, 0)
	return b.If(b.Compare(ir.NE, printer, b.Zero(ir.Ptr)), func() []*ir.Value {
		args := append([]*ir.Value{printer, dispatchField(b, ir.Ptr, printContextField, 0)}, v.Args...)
		call := b.Emit(ir.OpCallIndirect, ir.I32, args...)
		call.Imm = 2
		return []*ir.Value{call}
	}, func() []*ir.Value { return []*ir.Value{i32(b, 0)} })[0]
}

// expandHalfAtomic turns an update of a 16-bit float, or of a vector of them,
// into a loop of exchanges of its bits.
func expandHalfAtomic(b *ir.Builder, v *ir.Value) *ir.Value {
	if v.Op != ir.OpAtomicRMW || !v.Type.IsFloat() || v.Type.Scalar().Bits != 16 {
		return v
	}
	bits := ir.Int(16 * v.Type.Count())
	old := b.Loop([]*ir.Value{b.Zero(bits)}, func(state []*ir.Value) ([]*ir.Value, *ir.Value) {
		updated := simt.Update(b, ir.RMW(v.Imm), b.Bitcast(state[0], v.Type), v.Args[1])
		found := b.Emit(ir.OpCmpXchg, bits, v.Args[0], state[0], b.Bitcast(updated, bits))
		found.Order, found.Scope, found.Align, found.Imm = v.Order, v.Scope, v.Align, uint64(ir.Monotonic)
		return []*ir.Value{found}, b.Compare(ir.NE, found, state[0])
	})
	return b.Bitcast(old[0], v.Type)
}
