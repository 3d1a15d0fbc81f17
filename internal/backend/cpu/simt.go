package cpu

import (
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// primitives is the simt.Target of a kernel. It builds this target's own ops.
type primitives struct{ *kernel }

func (k primitives) expand(b *ir.Builder, v *ir.Value) *ir.Value { return simt.Expand(k, b, v) }

func (k primitives) LocalID(b *ir.Builder, d int) *ir.Value { return k.grid.localID(b, d) }

func (k primitives) LocalSize(b *ir.Builder, d int) *ir.Value { return k.grid.size(b, d) }

func (k primitives) GroupID(_ *ir.Builder, d int) *ir.Value { return k.f.Params[groupParam+d] }

func (primitives) Groups(b *ir.Builder, d int) *ir.Value {
	return dispatchField(b, ir.I32, groupsField, d)
}

func (k primitives) GlobalOffset(b *ir.Builder, d int) *ir.Value {
	if k.options.NoGlobalOffset {
		return b.Zero(ir.I64)
	}
	return dispatchField(b, ir.I64, offsetField, d)
}

func (primitives) Dimensions(b *ir.Builder) *ir.Value {
	return dispatchField(b, ir.I32, dimensionsField, 0)
}

func (k primitives) Lanes() int { return k.grid.observe() }

func (k primitives) Lane(b *ir.Builder) *ir.Value {
	k.grid.observe()
	return emit(b, opLane, ir.I32)
}

func (k primitives) SubgroupID(*ir.Builder) *ir.Value {
	k.grid.observe()
	return k.f.Params[subgroupParam]
}

func (primitives) Ballot(b *ir.Builder, holds *ir.Value) *ir.Value {
	return emit(b, opBallot, ir.I64, holds)
}

func (primitives) All(b *ir.Builder, holds *ir.Value) *ir.Value { return emit(b, opAll, ir.I1, holds) }

func (primitives) Shuffle(b *ir.Builder, x, lane *ir.Value) *ir.Value {
	return emit(b, opShuffle, x.Type, x, lane)
}

func (primitives) Combine(b *ir.Builder, how simt.Combination, x *ir.Value) *ir.Value {
	return b.Builtin(op{kind: opCombine, combiner: how.Combiner, span: how.Span, cluster: how.Cluster}, x.Type, x)
}

func (primitives) Barrier(b *ir.Builder) { emit(b, opBarrier, ir.Void) }

func (k primitives) Scratch(b *ir.Builder) *ir.Value {
	const bytes = simt.ScratchBytes * abi.MaxInvocations
	if k.arena.exchange == 0 {
		k.arena.exchange = k.arena.forWorkgroup(bytes, 0)
	}
	return object(b, threadSpace, b.Offset(k.f.Params[arenaParam], k.arena.exchange), i32(b, bytes))
}
