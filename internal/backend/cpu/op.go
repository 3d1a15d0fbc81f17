package cpu

import (
	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// op is a builtin of this target's own. All of them take and give scalars.
type op struct {
	kind opKind
	// Of opObject:
	space space
	// Of opLocalID; linearIndex for the index in the workgroup:
	dimension int
	// Of opCombine:
	combiner simt.Combiner
	span     simt.Span
	cluster  int // how many lanes combine, or 0 for all
}

type opKind uint8

const (
	_ opKind = iota
	// opObject(base, i32 bytes) gives base, marked as the start of an object.
	opObject
	opLocalID
	opLane
	// opSubgroupMemory gives the part of the arena that is the subgroup's own.
	// Once widened, it takes the subgroup's number.
	opSubgroupMemory
	opSubgroupBytes // gives its size
	// opStart(i1) says which lanes are on from here: those that hold an invocation,
	// or after opFull, all.
	opStart
	opBarrier
	// opSubgroupBarrier is there only until checks have been added.
	opSubgroupBarrier
	// opPrefetch(pointer) says that a load from there will come.
	opPrefetch
	// opBallot(i1) gives an i64 with a bit for each active lane where it holds.
	opBallot
	// opAll(i1) tells whether it holds in every active lane.
	opAll
	// opFull(i1) tells whether every lane is active and it holds there. It may give
	// false when it need not.
	opFull
	// opShuffle(x, i32 lane) gives that lane's x.
	opShuffle
	// opCombine(x) reduces or scans the active lanes.
	opCombine
)

const linearIndex = simt.LinearIndex

// space is the kind of memory that an object is in.
type space uint8

const (
	globalSpace space = iota
	// constantSpace does not change during a dispatch.
	constantSpace
	// threadSpace is in the arena, so no other thread touches it.
	threadSpace
)

// Flags of this target.
const (
	// flagExact, on a sign extension, says that its operand does not wrap from
	// one lane to another wherever the result is used.
	flagExact = ir.TargetFlag
	// flagSafe, on a load, says that it cannot fault where its guard holds, even
	// in a lane that is off.
	flagSafe = ir.TargetFlag
	// flagUnmasked, on a branch, says that its arm already has a copy without masks.
	flagUnmasked = ir.TargetFlag
	// flagThread, on an access, says that it is to threadSpace.
	flagThread = ir.TargetFlag << 1
	// flagSaved, on a load, says that it reads back what was saved at a barrier.
	flagSaved = ir.TargetFlag << 2
)

func (o op) SymbolName() string {
	return "cpu." + [...]string{
		"", "object", "local.id", "lane", "subgroup.memory", "subgroup.bytes", "start", "barrier", "subgroup.barrier", "prefetch", "ballot", "all", "full", "shuffle", "combine",
	}[o.kind]
}

func (o op) Effects() ir.Effects {
	switch {
	case o.kind >= opStart && o.kind <= opPrefetch:
		return ir.Reads | ir.Writes | ir.Convergent
	case o.kind > opPrefetch:
		return ir.Convergent
	}
	return 0
}

func opOf(v *ir.Value) op {
	o, _ := v.Ref.(op)
	return o
}

func isBarrier(v *ir.Value) bool { return opOf(v).kind == opBarrier }

func emit(b *ir.Builder, kind opKind, t *ir.Type, args ...*ir.Value) *ir.Value {
	return b.Builtin(op{kind: kind}, t, args...)
}

func object(b *ir.Builder, s space, base, bytes *ir.Value) *ir.Value {
	return b.Builtin(op{kind: opObject, space: s}, ir.Ptr, base, bytes)
}

func i32(b *ir.Builder, n int) *ir.Value { return b.Int(ir.I32, int64(n)) }
