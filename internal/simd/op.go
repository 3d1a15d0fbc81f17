package simd

import (
	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// op is a builtin of this package's own. All of them take and give scalars. Any other
// builtin that is left must be a function of uniform arguments, or a barrier.
type op struct {
	kind             opKind
	simt.Combination          // of opCombine
	routine          *ir.Func // of opOnce
	shared           *Shared  // of opCall
	index            int      // of an argument, a result, a part or a field
	// isFar keeps a prefetch out of the first cache, in which many rows would evict each other.
	isFar bool
	// bytes, if set, has a prefetch take so many from the first lane's address, in place of each lane's line.
	bytes int64
}

type opKind uint8

const (
	_ opKind = iota
	opLane
	// opStart(i1) says which lanes are on from here: those that hold an invocation, or after opFull, all.
	opStart
	// opPrefetch(pointer) says that a load from there will come.
	opPrefetch
	opBallot
	opAll
	// opFull(i1) tells whether every lane is active and it holds there. It may give false when it need not.
	opFull
	opShuffle
	opCombine
	// opOnce calls a routine for the whole subgroup, with the arguments of a lane that is on.
	opOnce
	opAnyLane
	// opCall calls a Shared, and gives what opOutcome takes. In the function, opArgument and opResult stand for the two sides.
	opCall
	opOutcome
	opArgument
	opResult
	// opPack(fields) gives one part of a pack, and opUnpack(parts) one of its fields.
	opPack
	opUnpack
)

var opNames = [...]string{"", "lane", "start", "prefetch", "ballot", "all", "full", "shuffle", "combine", "once", "any.lane", "call", "outcome", "argument", "result", "pack", "unpack"}

func (o op) SymbolName() string { return "simd." + opNames[o.kind] }

func (o op) Effects() ir.Effects {
	switch o.kind {
	case opLane, opArgument, opPack, opUnpack:
		return 0
	case opCall:
		return o.shared.effects | ir.Convergent
	case opStart, opPrefetch, opOnce, opResult:
		return ir.Reads | ir.Writes | ir.Convergent
	}
	return ir.Convergent
}

func opOf(v *ir.Value) op {
	o, _ := v.Ref.(op)
	return o
}

func emit(b *ir.Builder, kind opKind, t *ir.Type, args ...*ir.Value) *ir.Value {
	return b.Builtin(op{kind: kind}, t, args...)
}

// Lane builds the number of the lane.
func Lane(b *ir.Builder) *ir.Value { return emit(b, opLane, ir.I32) }

// Start builds the first thing that a function does: to leave on only the lanes in which a condition holds.
func Start(b *ir.Builder, on *ir.Value) { emit(b, opStart, ir.Void, on) }

// CallOnce builds a call that the lanes make together. They must agree on the arguments.
func CallOnce(b *ir.Builder, routine *ir.Func, args ...*ir.Value) {
	b.Builtin(op{kind: opOnce, routine: routine}, ir.Void, args...)
}

// Primitives is the part of a simt.Target that works across lanes.
type Primitives struct{}

// Ballot implements simt.Subgroup.
func (Primitives) Ballot(b *ir.Builder, holds *ir.Value) *ir.Value {
	return emit(b, opBallot, ir.I64, holds)
}

// All implements simt.Subgroup.
func (Primitives) All(b *ir.Builder, holds *ir.Value) *ir.Value { return emit(b, opAll, ir.I1, holds) }

// AnyLane builds a value as it is in one of the lanes that are on. Which one depends on the width.
func (Primitives) AnyLane(b *ir.Builder, x *ir.Value) *ir.Value { return emit(b, opAnyLane, x.Type, x) }

// Shuffle implements simt.Subgroup.
func (Primitives) Shuffle(b *ir.Builder, x, lane *ir.Value) *ir.Value {
	return emit(b, opShuffle, x.Type, x, lane)
}

// Combine implements simt.Subgroup.
func (Primitives) Combine(b *ir.Builder, how simt.Combination, x *ir.Value) *ir.Value {
	return b.Builtin(op{kind: opCombine, Combination: how}, x.Type, x)
}

func i32(b *ir.Builder, n int) *ir.Value { return b.Int(ir.I32, int64(n)) }
