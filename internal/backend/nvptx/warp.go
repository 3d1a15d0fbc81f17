package nvptx

import (
	"errors"
	"math/bits"

	"github.com/spirv2ll/spirv2ll/internal/backend/gpu"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

const lanes = 32

// opMeet takes a meeting's number and how many bits such numbers have, and gives a mask.
const opMeet = builtin.FirstTargetOp

// Converge has the warp agree, at each meeting, on which threads go on.
//
// A warp's threads need not reconverge, so activemask may lack some that SPIR-V
// counts. But a vote of the whole warp waits for every thread that has not
// exited, at whichever vote that is. So each thread votes its meeting's number,
// those with the lowest go on with that as their mask, and the others vote again.
func (*vendor) Converge(meetings *gpu.Meetings, isKernel bool) (map[*ir.Block]*ir.Value, error) {
	if !isKernel {
		return nil, errors.New("a barrier or a group operation in a recursive or address-taken function")
	}
	if !meetings.InSubgroups {
		return nil, nil
	}
	meet, numberBits := builtin.NewInternal(opMeet, "nvptx.meet", gpu.Together), bits.Len(uint(len(meetings.Blocks)-1))
	active := map[*ir.Block]*ir.Value{}
	for i, block := range meetings.Blocks {
		pass.Before(block.Values[len(block.Phis())], func(b *ir.Builder) {
			active[block] = b.Builtin(meet, ir.I32, b.Int(ir.I32, int64(i)), b.Int(ir.I32, int64(numberBits)))
		})
	}
	return active, nil
}

// meet waits until no thread is at an earlier meeting, and gives those at this
// one. It finds the least number a bit at a time.
func meet(b *ir.Builder, number uint64, numberBits int) *ir.Value {
	zero, warp := b.Zero(ir.I32), b.Int(ir.I32, -1)
	return b.Loop([]*ir.Value{zero}, func([]*ir.Value) ([]*ir.Value, *ir.Value) {
		earliest := vote(b, warp, b.Bool(true))
		for bit := numberBits - 1; bit >= 0; bit-- {
			lower := b.And(earliest, vote(b, warp, b.Bool(number>>bit&1 == 0)))
			earliest = b.Select(b.Compare(ir.EQ, lower, zero), earliest, lower)
		}
		own := b.Binary(ir.OpShl, b.Int(ir.I32, 1), register(b, "laneid"))
		return []*ir.Value{earliest}, b.Compare(ir.EQ, b.And(earliest, own), zero)
	})[0]
}

func vote(b *ir.Builder, mask, holds *ir.Value) *ir.Value {
	return gpu.Call(b, "llvm.nvvm.vote.ballot.sync", gpu.Together, ir.I32, mask, holds)
}

func (*vendor) Ballot(b *ir.Builder, active, holds *ir.Value) *ir.Value {
	if !holds.Is(1) {
		active = vote(b, active, holds)
	}
	return b.Resize(active, ir.I64, false)
}

func (*vendor) Shuffle(b *ir.Builder, active, word, lane *ir.Value) *ir.Value {
	return gpu.Call(b, "llvm.nvvm.shfl.sync.idx.i32", gpu.Together, ir.I32, active, word, lane, b.Int(ir.I32, lanes-1))
}

// Both barriers order memory among the threads that take part, so only a wider scope needs fences.

func (*vendor) SubgroupBarrier(b *ir.Builder, active *ir.Value, fence gpu.Fence) {
	if fence.Scope >= ir.ScopeSubgroup {
		fence = gpu.Fence{}
	}
	fence.Release(b)
	gpu.Call(b, "llvm.nvvm.bar.warp.sync", gpu.Together, ir.Void, active)
	fence.Acquire(b)
}

func (n *vendor) WorkgroupBarrier(b *ir.Builder, fence gpu.Fence) {
	if fence.Scope >= ir.ScopeWorkgroup {
		fence = gpu.Fence{}
	}
	fence.Release(b)
	if n.llvm < attributesSince {
		gpu.Call(b, "llvm.nvvm.barrier0", gpu.Together, ir.Void)
	} else {
		gpu.Call(b, "llvm.nvvm.barrier.cta.sync.aligned.all", gpu.Together, ir.Void, b.Zero(ir.I32))
	}
	fence.Acquire(b)
}
