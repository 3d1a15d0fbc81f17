package amdgpu

import (
	"fmt"

	"github.com/spirv2ll/spirv2ll/internal/backend/gpu"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// Converge leaves the masks to the hardware, whose lanes run in step. It only
// keeps each loop's one latch from being optimised away, so that lanes which
// continue early wait there for the others.
func (a *vendor) Converge(meetings *gpu.Meetings, _ bool) (map[*ir.Block]*ir.Value, error) {
	if !meetings.InSubgroups {
		return nil, nil
	}
	if a.llvm < modernSince {
		return nil, fmt.Errorf("subgroup operations, before LLVM %d,", modernSince)
	}
	for _, latch := range meetings.Latches {
		pass.BeforeEnd(latch, waveBarrier)
	}
	return nil, nil
}

// waveBarrier is convergent, and makes no instruction.
func waveBarrier(b *ir.Builder) { gpu.Call(b, "llvm.amdgcn.wave.barrier", gpu.Together, ir.Void) }

// anchor gives a true that LLVM cannot see through.
func (*vendor) anchor(b *ir.Builder) *ir.Value {
	return b.Compare(ir.NE, pure(b, "s.getpc", ir.I64), b.Zero(ir.I64))
}

func (a *vendor) Lane(b *ir.Builder) *ir.Value {
	all := b.Int(ir.I32, -1)
	lane := pure(b, "mbcnt.lo", ir.I32, all, b.Zero(ir.I32))
	if a.lanes == 64 {
		return pure(b, "mbcnt.hi", ir.I32, all, lane)
	}
	return lane
}

func (a *vendor) Ballot(b *ir.Builder, _, holds *ir.Value) *ir.Value {
	t := ir.Int(a.lanes)
	return b.Resize(gpu.Call(b, "llvm.amdgcn.ballot."+t.String(), gpu.Together, t, holds), ir.I64, false)
}

func (*vendor) Shuffle(b *ir.Builder, _, word, lane *ir.Value) *ir.Value {
	return gpu.Call(b, "llvm.amdgcn.ds.bpermute", gpu.Together, ir.I32, b.Mul(lane, b.Int(ir.I32, 4)), word)
}

// Neither barrier orders memory by itself.

func (*vendor) SubgroupBarrier(b *ir.Builder, _ *ir.Value, fence gpu.Fence) {
	fence.Release(b)
	waveBarrier(b)
	fence.Acquire(b)
}

func (*vendor) WorkgroupBarrier(b *ir.Builder, fence gpu.Fence) {
	fence.Release(b)
	gpu.Call(b, "llvm.amdgcn.s.barrier", gpu.Together, ir.Void)
	fence.Acquire(b)
}
