package lower

import (
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// combineUnderModes spells out the atomic and group operations that round, where the
// target's own would not follow the entry point's modes. It returns nil for any other.
func (l *lowerer) combineUnderModes() *llvmgen.Value {
	if l.floats.modes == (floatModes{}) || !l.options.Concrete || l.in.Type == 0 {
		return nil
	}
	t := l.resultType().value
	isTowardZero := l.floats.modes.towardZero.has(t)
	switch op := l.in.Op; {
	case op == spirv.OpAtomicFAddEXT && (isTowardZero || l.floats.modes.flushed.has(t)):
		return l.addByExchange()
	case (op == spirv.OpGroupNonUniformFAdd || op == spirv.OpGroupFAdd) && isTowardZero:
		return l.combineInOrder(llvmgen.OpFAdd, 0)
	case (op == spirv.OpGroupNonUniformFMul || op == spirv.OpGroupFMulKHR) && isTowardZero:
		return l.combineInOrder(llvmgen.OpFMul, 1)
	}
	return nil
}

func (l *lowerer) addByExchange() *llvmgen.Value {
	b, args := l.b, l.arguments(l.Source.Operands(l.in))
	l.widenAtomicScope(args)
	pointer, scope, semantics, addend := args[0].value, args[1].value, args[2].value, l.flush(args[3].value, false)
	t := addend.Type
	bits := llvmgen.Int(t.Count() * t.Scalar().Bits)
	old := b.Loop([]*llvmgen.Value{b.Zero(bits)}, func(guess []*llvmgen.Value) ([]*llvmgen.Value, *llvmgen.Value) {
		sum := l.flush(b.FAdd(l.flush(b.Bitcast(guess[0], t), false), addend), false)
		found := l.callCore(spirv.OpAtomicCompareExchange, bits, pointer, scope, semantics, b.Zero(semantics.Type), b.Bitcast(sum, bits), guess[0])
		return []*llvmgen.Value{found}, b.Compare(llvmgen.NE, found, guess[0])
	})
	return b.Bitcast(old[0], t)
}

// combineInOrder has each invocation go through the subgroup's lanes, and take those that count for it.
func (l *lowerer) combineInOrder(op llvmgen.Op, identity float64) *llvmgen.Value {
	b, scope, x := l.b, l.arg(0), l.arg(2)
	operation := spirv.GroupOperation(l.in.Operands[1])
	if !scope.Is(int64(spirv.ScopeSubgroup)) || operation > spirv.GroupOperationClusteredReduce {
		l.fail(spirv.Unsupported, "RoundingModeRTZ with a partitioned group operation, or one beyond a subgroup")
	}
	query := func(which spirv.BuiltIn) *llvmgen.Value {
		return b.Builtin(builtin.New(builtin.Query, uint32(which)), llvmgen.I32)
	}
	own, size := query(spirv.BuiltInSubgroupLocalInvocationId), query(spirv.BuiltInSubgroupSize)
	active := l.callCore(spirv.OpGroupNonUniformBallot, llvmgen.Vector(llvmgen.I32, 4), scope, b.Bool(true))
	start := []*llvmgen.Value{b.Float(x.Type, identity), b.Zero(llvmgen.I32)}
	return b.Loop(start, func(state []*llvmgen.Value) ([]*llvmgen.Value, *llvmgen.Value) {
		total, lane := state[0], state[1]
		counts := l.callCore(spirv.OpGroupNonUniformBallotBitExtract, llvmgen.I1, scope, active, lane)
		switch {
		case operation == spirv.GroupOperationInclusiveScan:
			counts = b.And(counts, b.Compare(llvmgen.ULE, lane, own))
		case operation == spirv.GroupOperationExclusiveScan:
			counts = b.And(counts, b.Compare(llvmgen.ULT, lane, own))
		case operation == spirv.GroupOperationClusteredReduce && len(l.in.Operands) > 3:
			counts = b.And(counts, b.Compare(llvmgen.ULT, b.Xor(lane, own), b.Resize(l.arg(3), llvmgen.I32, false)))
		}
		other := l.callCore(spirv.OpGroupNonUniformShuffle, x.Type, scope, x, lane)
		next := b.Add(lane, b.Int(llvmgen.I32, 1))
		return []*llvmgen.Value{b.Select(counts, b.Binary(op, total, other), total), next}, b.Compare(llvmgen.ULT, next, size)
	})[0]
}
