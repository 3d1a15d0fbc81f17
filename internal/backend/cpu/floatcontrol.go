package cpu

import (
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/simd"
)

// Values of x86's MXCSR and AArch64's FPCR. The default, which is zero in the latter,
// rounds to nearest, keeps denormals and masks all exceptions.
const (
	mxcsrDefault     = 0x1f80
	mxcsrStatusFlags = 0x3f
	mxcsrFlush       = 1<<15 | 1<<6 // results and operands
	fpcrFlush        = 1 << 24
)

// withFloatControl builds a body that runs under the floating-point control
// that the lowering assumed. Under any other, the function sets it,
// calls itself and restores the caller's: LLVM moves no arithmetic out of a call.
func (k *kernel) withFloatControl(b *ir.Builder, body func()) {
	const effects = ir.Reads | ir.Writes
	var saved, standard, isStandard *ir.Value
	var set func(control *ir.Value)
	flush := 0
	if k.entry.FlushesInHardware {
		flush = ^0
	}
	switch machine := k.machine; {
	case machine.isX86:
		word := b.Alloca(ir.I32)
		b.Call(b.Declare("llvm.x86.sse.stmxcsr", effects, ir.Void, ir.Ptr), word)
		saved, standard = b.Load(ir.I32, word, 0), i32(b, mxcsrDefault|mxcsrFlush&flush)
		isStandard = b.Compare(ir.EQ, b.And(saved, i32(b, ^mxcsrStatusFlags)), standard)
		set = func(control *ir.Value) {
			b.Store(word, control, 0)
			b.Call(b.Declare("llvm.x86.sse.ldmxcsr", effects, ir.Void, ir.Ptr), word)
		}
	case machine.isAArch64:
		saved, standard = b.Call(b.Declare("llvm.aarch64.get.fpcr", effects, ir.I64)), b.Int(ir.I64, int64(fpcrFlush&flush))
		isStandard = b.Compare(ir.EQ, saved, standard)
		set = func(control *ir.Value) { b.Call(b.Declare("llvm.aarch64.set.fpcr", effects, ir.Void, ir.I64), control) }
	default:
		body()
		return
	}
	b.If(simd.Likely(b, isStandard), func() []*ir.Value {
		body()
		return nil
	}, func() []*ir.Value {
		set(standard)
		b.Call(b.Func, b.Func.Params...)
		set(saved)
		return nil
	})
}
