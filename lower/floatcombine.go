package lower

import (
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// combineUnderModes spells out the atomic and group operations that round, where the
// target's own would not follow the entry point's modes. It returns nil for any other.
func (l *lowerer) combineUnderModes() *ir.Value {
	if l.floats.modes == (floatModes{}) || !l.options.Concrete || l.in.Type == 0 {
		return nil
	}
	t := l.resultType().value
	isTowardZero := l.floats.modes.towardZero.has(t)
	switch op := l.in.Op; {
	case op == spirv.OpAtomicFAddEXT && (isTowardZero || l.floats.modes.flushed.has(t)):
		return l.addByExchange()
	case (op == spirv.OpGroupNonUniformFAdd || op == spirv.OpGroupFAdd) && isTowardZero:
		return l.combineInOrder(ir.OpFAdd, 0)
	case (op == spirv.OpGroupNonUniformFMul || op == spirv.OpGroupFMulKHR) && isTowardZero:
		return l.combineInOrder(ir.OpFMul, 1)
	}
	return nil
}

func (l *lowerer) addByExchange() *ir.Value {
	b, args := l.b, l.arguments(l.Source.Operands(l.in))
	l.widenAtomicScope(args)
	pointer, scope, semantics, addend := args[0].value, args[1].value, args[2].value, l.flush(args[3].value, false)
	t := addend.Type
	bits := ir.Int(t.Count() * t.Scalar().Bits)
	old := b.Loop([]*ir.Value{b.Zero(bits)}, func(guess []*ir.Value) ([]*ir.Value, *ir.Value) {
		sum := l.flush(b.FAdd(l.flush(b.Bitcast(guess[0], t), false), addend), false)
		found := l.callCore(spirv.OpAtomicCompareExchange, bits, pointer, scope, semantics, b.Zero(semantics.Type), b.Bitcast(sum, bits), guess[0])
		return []*ir.Value{found}, b.Compare(ir.NE, found, guess[0])
	})
	return b.Bitcast(old[0], t)
}

// combineInOrder has each invocation go through the subgroup's lanes, and take those that count for it.
func (l *lowerer) combineInOrder(op ir.Op, identity float64) *ir.Value {
	b, scope, x := l.b, l.arg(0), l.arg(2)
	operation := spirv.GroupOperation(l.in.Operands[1])
	if !scope.Is(int64(spirv.ScopeSubgroup)) || operation > spirv.GroupOperationClusteredReduce {
		l.fail(spirv.Unsupported, "RoundingModeRTZ with a partitioned group operation, or one beyond a subgroup")
	}
	query := func(which spirv.BuiltIn) *ir.Value {
		return b.Builtin(builtin.New(builtin.Query, uint32(which)), ir.I32)
	}
	own, size := query(spirv.BuiltInSubgroupLocalInvocationId), query(spirv.BuiltInSubgroupSize)
	active := l.callCore(spirv.OpGroupNonUniformBallot, ir.Vector(ir.I32, 4), scope, b.Bool(true))
	start := []*ir.Value{b.Float(x.Type, identity), b.Zero(ir.I32)}
	return b.Loop(start, func(state []*ir.Value) ([]*ir.Value, *ir.Value) {
		total, lane := state[0], state[1]
		counts := l.callCore(spirv.OpGroupNonUniformBallotBitExtract, ir.I1, scope, active, lane)
		switch {
		case operation == spirv.GroupOperationInclusiveScan:
			counts = b.And(counts, b.Compare(ir.ULE, lane, own))
		case operation == spirv.GroupOperationExclusiveScan:
			counts = b.And(counts, b.Compare(ir.ULT, lane, own))
		case operation == spirv.GroupOperationClusteredReduce && len(l.in.Operands) > 3:
			counts = b.And(counts, b.Compare(ir.ULT, b.Xor(lane, own), b.Resize(l.arg(3), ir.I32, false)))
		}
		other := l.callCore(spirv.OpGroupNonUniformShuffle, x.Type, scope, x, lane)
		next := b.Add(lane, b.Int(ir.I32, 1))
		return []*ir.Value{b.Select(counts, b.Binary(op, total, other), total), next}, b.Compare(ir.ULT, next, size)
	})[0]
}
