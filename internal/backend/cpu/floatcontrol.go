package cpu

import (
	"slices"

	ir "github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func (k *kernel) hasFloatMode(mode spirv.ExecutionMode, width uint32) bool {
	return slices.ContainsFunc(k.entry.Modes, func(m lower.Mode) bool { return m.Mode == mode && m.Operands[0] == width })
}

func (k *kernel) flushes(width uint32) bool {
	return k.hasFloatMode(spirv.ExecutionModeDenormFlushToZero, width)
}

func (k *kernel) roundsToZero(width uint32) bool {
	return k.hasFloatMode(spirv.ExecutionModeRoundingModeRTZ, width)
}

// Bits of x86's control register.
const (
	mxcsrFlush  = 1<<15 | 1<<6
	mxcsrToZero = 3 << 13
)

// controlBits returns what the entry point's modes set in the control register,
// which float and double share.
func (k *kernel) controlBits() int {
	bits := 0
	for _, choice := range [...]struct {
		mode, opposite spirv.ExecutionMode
		bits           int
	}{
		{spirv.ExecutionModeDenormFlushToZero, spirv.ExecutionModeDenormPreserve, mxcsrFlush},
		{spirv.ExecutionModeRoundingModeRTZ, spirv.ExecutionModeRoundingModeRTE, mxcsrToZero},
	} {
		asks := func(mode spirv.ExecutionMode) bool { return k.hasFloatMode(mode, 32) || k.hasFloatMode(mode, 64) }
		switch {
		case !asks(choice.mode):
		case asks(choice.opposite):
			k.refuse(spirv.Unsupported, k.f.Pos, "%v for one of float and double, and %v for the other", choice.mode, choice.opposite)
		case !k.options.Machine.IsX86:
			k.refuse(spirv.Unsupported, k.f.Pos, "%v on %s", choice.mode, k.options.Machine.Triple)
		default:
			bits |= choice.bits
		}
	}
	return bits
}

// withControlBits runs the body with bits set in the control register, and restores it.
func withControlBits(b *ir.Builder, bits int, body func()) {
	if bits == 0 {
		body()
		return
	}
	word := b.Alloca(ir.I32)
	access := func(name string) { b.Call(b.Declare(name, ir.Reads|ir.Writes, ir.Void, ir.Ptr), word) }
	access("llvm.x86.sse.stmxcsr")
	saved := b.Load(ir.I32, word, 0)
	b.Store(word, b.Or(saved, i32(b, bits)), 0)
	access("llvm.x86.sse.ldmxcsr")
	body()
	b.Store(word, saved, 0)
	access("llvm.x86.sse.ldmxcsr")
}
