package cpu

import (
	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// Whether lanes help a kernel that mostly gathers, transposes, branches or retries depends on its data: on
// how well its branches are predicted, and how many lanes stay on. Such a kernel gets
// a scalar rival. Both give the same results, so each thread times them on a few
// workgroups now and then, and runs the faster.

const (
	// maxRivalSize is the most instructions in a kernel that is compiled twice.
	maxRivalSize = 1500
	manyForks    = 6
	// Of every racePeriod workgroups, the first raceLaps are timed.
	racePeriod, raceLaps = 512, 6
)

func (k *kernel) deservesRival(p profile) bool {
	machine := k.options.Machine
	return k.grid.lanes > 1 && k.grid.isFixed() && machine.IsX86 && !k.options.Reports && !k.options.Yield &&
		p.size <= maxRivalSize && (p.isMostlyScattered(machine) || p.transposedShare() > 0.3 || p.hasRetries || p.forks >= manyForks)
}

// scalarCopy takes a copy of the kernel, at one lane, as far as its launch.
func (k *kernel) scalarCopy() *kernel {
	rival := k.copy(grid{local: k.abi.Local, lanes: 1})
	rival.isRival = true
	rival.specialise()
	rival.widen()
	rival.splitAtBarriers()
	return rival
}

// race runs one of two versions of a workgroup. Its record in the arena is a count of
// workgroups and the best time of each. Whatever that holds at first is harmless.
func race(b *ir.Builder, record *ir.Value, first, second func()) {
	clock := b.Declare("llvm.readcyclecounter", ir.Reads|ir.Writes, ir.I64)
	constant := func(n int64) *ir.Value { return b.Int(ir.I64, n) }
	best := func(version *ir.Value) *ir.Value {
		return b.GEP(ir.I64, b.Offset(record, 8), b.Resize(version, ir.I64, false))
	}
	lap := b.And(b.Load(ir.I64, record, 0), constant(racePeriod-1))
	b.Store(record, b.Add(lap, constant(1)), 0)
	isTimed := b.Compare(ir.ULT, lap, constant(raceLaps))
	firstTime, secondTime := b.Load(ir.I64, best(b.Bool(false)), 0), b.Load(ir.I64, best(b.Bool(true)), 0)
	// One lap is enough for a second that takes twice as long.
	hasHope := b.Or(b.Compare(ir.EQ, lap, constant(1)), b.Compare(ir.ULT, b.Binary(ir.OpLShr, secondTime, constant(1)), firstTime))
	isSecond := b.Select(isTimed, b.And(b.Cast(ir.OpTrunc, lap, ir.I1), hasHope), b.Compare(ir.ULT, secondTime, firstTime))
	start := pass.OrZero(b, isTimed, ir.I64, func() *ir.Value { return b.Call(clock) })
	b.If(isSecond, func() []*ir.Value { second(); return nil }, func() []*ir.Value { first(); return nil })
	b.When(isTimed, func() {
		before := b.Select(b.Compare(ir.ULT, lap, constant(2)), constant(-1), b.Load(ir.I64, best(isSecond), 0))
		b.Store(best(isSecond), b.Intrinsic(ir.UMin, before, b.Sub(b.Call(clock), start)), 0)
	})
}
