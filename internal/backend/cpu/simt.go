package cpu

import (
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/simd"
)

// primitives is the simt.Target of a kernel. It builds this target's own ops.
type primitives struct {
	*kernel
	simd.Primitives
}

func (k primitives) expand(b *ir.Builder, v *ir.Value) *ir.Value { return simt.Expand(k, b, v) }

func (k primitives) LocalID(b *ir.Builder, d int) *ir.Value { return k.grid.localID(b, d) }

func (k primitives) LocalSize(b *ir.Builder, d int) *ir.Value { return k.grid.size(b, d) }

func (k primitives) GroupID(_ *ir.Builder, d int) *ir.Value { return k.F.Params[groupParam+d] }

func (primitives) Groups(b *ir.Builder, d int) *ir.Value {
	return dispatchField(b, ir.I32, groupsField, d)
}

// Uneven implements simt.UnevenGrid.
func (k primitives) Uneven(b *ir.Builder, d int) (enqueued, invocations *ir.Value) {
	if !k.variant.Regions {
		return nil, nil
	}
	return dispatchField(b, ir.I32, enqueuedField, d), dispatchField(b, ir.I64, invocationsField, d)
}

func (k primitives) GlobalOffset(b *ir.Builder, d int) *ir.Value {
	if k.Options.NoGlobalOffset {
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
	return simd.Lane(b)
}

func (k primitives) SubgroupID(*ir.Builder) *ir.Value {
	k.grid.observe()
	return k.F.Params[subgroupParam]
}

func (primitives) Barrier(b *ir.Builder) { emit(b, opBarrier, ir.Void) }

func (k primitives) Scratch(b *ir.Builder) *ir.Value {
	const bytes = simt.ScratchBytes * abi.MaxInvocations
	if k.arena.exchange == 0 {
		k.arena.exchange = k.arena.forWorkgroup(bytes, 0)
	}
	return pass.ThreadSpace.Mark(b, b.Offset(k.F.Params[arenaParam], k.arena.exchange), i32(b, bytes))
}
