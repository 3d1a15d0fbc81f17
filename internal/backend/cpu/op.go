package cpu

import (
	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// op is a builtin of this target's own.
type op uint8

const (
	// opLocalID(i32 dimension) takes linearIndex for the index in the workgroup.
	opLocalID op = iota + 1
	// opSubgroupMemory(i32 subgroup) gives the part of the arena that is that subgroup's own, and opSubgroupBytes its size.
	opSubgroupMemory
	opSubgroupBytes
	opBarrier
	// opYield lets the other subgroups run, though none passes a barrier.
	opYield
	// opSubgroupBarrier is there only until checks have been added.
	opSubgroupBarrier
)

const linearIndex = simt.LinearIndex

func (o op) SymbolName() string {
	return "cpu." + [...]string{"", "local.id", "subgroup.memory", "subgroup.bytes", "barrier", "yield", "subgroup.barrier"}[o]
}

func (o op) Effects() ir.Effects {
	if o >= opBarrier {
		return ir.Reads | ir.Writes | ir.Convergent
	}
	return 0
}

// IsBarrier is for pass.IsBarrier.
func (o op) IsBarrier() bool { return o == opBarrier || o == opYield }

func (o op) matches(v *ir.Value) bool { return v.Ref == o }

func emit(b *ir.Builder, o op, t *ir.Type, args ...*ir.Value) *ir.Value {
	return b.Builtin(o, t, args...)
}

func ownMemory(b *ir.Builder) *ir.Value {
	return emit(b, opSubgroupMemory, ir.Ptr, b.Func.Params[subgroupParam])
}

func i32(b *ir.Builder, n int) *ir.Value { return b.Int(ir.I32, int64(n)) }
