package cpu

import (
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// A managed kernel stops early when its dispatch is cancelled, and when any invocation traps.

// goesOn builds whether nothing has stopped the dispatch.
func (k *kernel) goesOn(b *ir.Builder) *ir.Value {
	if !k.variant.Managed {
		return b.Bool(true)
	}
	reasons := b.Load(ir.I32, dispatchField(b, ir.Ptr, stopField, 0), 4)
	reasons.Order = ir.Monotonic
	return b.Compare(ir.EQ, reasons, i32(b, 0))
}

// trap leaves the kernel from any depth of calls. A call is made only for lanes that are on.
func (k *kernel) trap(b *ir.Builder) {
	if !k.variant.Managed {
		b.Call(b.Declare("abort", ir.Reads|ir.Writes, ir.Void))
		return
	}
	k.traps = true
	b.Call(b.Declare("_longjmp", ir.Reads|ir.Writes, ir.Void, ir.Ptr, ir.I32), unwindPoint(b), i32(b, 1))
}

func unwindPoint(b *ir.Builder) *ir.Value {
	return b.Offset(b.Func.Params[arenaParam], -abi.UnwindBytes)
}

// catchTraps builds a body, and the point that a trap in it comes back to.
func (k *kernel) catchTraps(b *ir.Builder, body func()) {
	if !k.traps {
		body()
		return
	}
	mark := b.Declare("_setjmp", ir.Reads|ir.Writes, ir.I32, ir.Ptr)
	mark.Attrs = []ir.Attr{ir.Keyword("returns_twice")}
	b.If(b.Compare(ir.EQ, b.Call(mark, unwindPoint(b)), i32(b, 0)), func() []*ir.Value {
		body()
		return nil
	}, func() []*ir.Value {
		stop := b.Emit(ir.OpAtomicRMW, ir.I32, dispatchField(b, ir.Ptr, stopField, 0), i32(b, abi.Trapped))
		stop.Imm, stop.Order, stop.Align = uint64(ir.RMWOr), ir.Monotonic, 4
		return nil
	})
}
