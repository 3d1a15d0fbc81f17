package cpu

import (
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// SPIR-V's group operations come down to three of ours: ballot, shuffle and combine.

var combiners = sync.OnceValue(func() map[spirv.Op]combiner {
	table := map[spirv.Op]combiner{}
	for c, ops := range map[combiner][]spirv.Op{
		{op: ir.OpAdd}:         {spirv.OpGroupIAdd, spirv.OpGroupNonUniformIAdd},
		{op: ir.OpFAdd}:        {spirv.OpGroupFAdd, spirv.OpGroupNonUniformFAdd},
		{op: ir.OpMul}:         {spirv.OpGroupIMulKHR, spirv.OpGroupNonUniformIMul},
		{op: ir.OpFMul}:        {spirv.OpGroupFMulKHR, spirv.OpGroupNonUniformFMul},
		{intrinsic: ir.SMin}:   {spirv.OpGroupSMin, spirv.OpGroupNonUniformSMin},
		{intrinsic: ir.UMin}:   {spirv.OpGroupUMin, spirv.OpGroupNonUniformUMin},
		{intrinsic: ir.MinNum}: {spirv.OpGroupFMin, spirv.OpGroupNonUniformFMin},
		{intrinsic: ir.SMax}:   {spirv.OpGroupSMax, spirv.OpGroupNonUniformSMax},
		{intrinsic: ir.UMax}:   {spirv.OpGroupUMax, spirv.OpGroupNonUniformUMax},
		{intrinsic: ir.MaxNum}: {spirv.OpGroupFMax, spirv.OpGroupNonUniformFMax},
		{op: ir.OpAnd}:         {spirv.OpGroupBitwiseAndKHR, spirv.OpGroupLogicalAndKHR, spirv.OpGroupNonUniformBitwiseAnd, spirv.OpGroupNonUniformLogicalAnd},
		{op: ir.OpOr}:          {spirv.OpGroupBitwiseOrKHR, spirv.OpGroupLogicalOrKHR, spirv.OpGroupNonUniformBitwiseOr, spirv.OpGroupNonUniformLogicalOr},
		{op: ir.OpXor}:         {spirv.OpGroupBitwiseXorKHR, spirv.OpGroupLogicalXorKHR, spirv.OpGroupNonUniformBitwiseXor, spirv.OpGroupNonUniformLogicalXor},
	} {
		for _, op := range ops {
			table[op] = c
		}
	}
	return table
})

// unscoped maps the operations that name no scope to those that do.
var unscoped = map[spirv.Op]spirv.Op{
	spirv.OpSubgroupBallotKHR: spirv.OpGroupNonUniformBallot, spirv.OpSubgroupAllKHR: spirv.OpGroupNonUniformAll,
	spirv.OpSubgroupAnyKHR: spirv.OpGroupNonUniformAny, spirv.OpSubgroupAllEqualKHR: spirv.OpGroupNonUniformAllEqual,
	spirv.OpSubgroupFirstInvocationKHR: spirv.OpGroupNonUniformBroadcastFirst,
	spirv.OpSubgroupReadInvocationKHR:  spirv.OpGroupNonUniformShuffle,
	spirv.OpSubgroupShuffleINTEL:       spirv.OpGroupNonUniformShuffle, spirv.OpSubgroupShuffleXorINTEL: spirv.OpGroupNonUniformShuffleXor,
	spirv.OpGroupNonUniformQuadAllKHR: spirv.OpGroupNonUniformQuadAllKHR, spirv.OpGroupNonUniformQuadAnyKHR: spirv.OpGroupNonUniformQuadAnyKHR,
}

// expandGroupOp returns v if it is not a group operation that we have.
func (k *kernel) expandGroupOp(b *ir.Builder, v *ir.Value) *ir.Value {
	code, args := builtin.Of(v).Op(), v.Args
	if scoped, ok := unscoped[code]; ok {
		code = scoped
	} else if class := code.Class(); class != "Group" && class != "Non-Uniform" || len(args) == 0 {
		return v
	} else if args = args[1:]; v.Args[0].Is(int64(spirv.ScopeWorkgroup)) {
		return k.expandCollective(b, code, v)
	} else if !v.Args[0].Is(int64(spirv.ScopeSubgroup)) {
		return v
	}
	k.grid.observe()
	if c, ok := combiners()[code]; ok {
		return k.combine(b, c, v, args)
	}
	if source := k.sourceLane(b, code, args); source != nil {
		return shuffle(b, args[0], source)
	}
	if result := k.vote(b, code, v.Type, args); result != nil {
		return result
	}
	return v
}

// eachScalar applies an operation to every scalar of a value.
func eachScalar(b *ir.Builder, x *ir.Value, apply func(*ir.Value) *ir.Value) *ir.Value {
	if !x.Type.IsVector() && !x.Type.IsAggregate() {
		return apply(x)
	}
	members := b.Members(x)
	for i, member := range members {
		members[i] = eachScalar(b, member, apply)
	}
	return b.Compose(x.Type, members...)
}

func shuffle(b *ir.Builder, x, source *ir.Value) *ir.Value {
	return eachScalar(b, x, func(x *ir.Value) *ir.Value { return emit(b, opShuffle, x.Type, x, source) })
}

func (k *kernel) combine(b *ir.Builder, c combiner, v *ir.Value, args []*ir.Value) *ir.Value {
	o := op{kind: opCombine, combiner: c}
	switch operation := spirv.GroupOperation(args[0].Imm); {
	case operation == spirv.GroupOperationInclusiveScan:
		o.span = upToOwn
	case operation == spirv.GroupOperationExclusiveScan:
		o.span = beforeOwn
	case operation == spirv.GroupOperationClusteredReduce && len(args) > 2 && args[2].Op == ir.OpConst && args[2].Imm > 0:
		o.cluster = ceilPowerOfTwo(int(min(args[2].Imm, maxLanes))) % k.grid.lanes
		if args[2].Imm == 1 {
			return args[1]
		}
	case operation != spirv.GroupOperationReduce:
		return v
	}
	return eachScalar(b, args[1], func(x *ir.Value) *ir.Value {
		if x.Type.IsFloat() && x.Type.Bits == 16 {
			return b.FResize(b.Builtin(o, ir.F32, b.FResize(x, ir.F32)), x.Type)
		}
		return b.Builtin(o, x.Type, x)
	})
}

func ballot(b *ir.Builder, holds *ir.Value) *ir.Value { return emit(b, opBallot, ir.I64, holds) }

func firstActive(b *ir.Builder) *ir.Value {
	return b.Resize(b.Intrinsic(ir.Cttz, ballot(b, b.Bool(true))), ir.I32, false)
}

// sourceLane returns whose value an operation gives, or nil if it is not of that kind.
func (k *kernel) sourceLane(b *ir.Builder, code spirv.Op, args []*ir.Value) *ir.Value {
	lane := emit(b, opLane, ir.I32)
	operand := func(i int) *ir.Value { return b.Resize(b.Extract(args[i], 0), ir.I32, false) }
	within := func(cluster, position *ir.Value) *ir.Value {
		low := b.Sub(cluster, i32(b, 1))
		return b.Or(b.And(lane, b.Not(low)), b.And(position, low))
	}
	switch code {
	case spirv.OpGroupNonUniformBroadcast, spirv.OpGroupNonUniformShuffle, spirv.OpGroupBroadcast:
		return operand(1)
	case spirv.OpGroupNonUniformBroadcastFirst:
		return firstActive(b)
	case spirv.OpGroupNonUniformShuffleXor:
		return b.Xor(lane, operand(1))
	case spirv.OpGroupNonUniformShuffleUp:
		return b.Sub(lane, operand(1))
	case spirv.OpGroupNonUniformShuffleDown:
		return b.Add(lane, operand(1))
	case spirv.OpGroupNonUniformQuadBroadcast:
		return within(i32(b, 4), operand(1))
	case spirv.OpGroupNonUniformQuadSwap:
		return b.Xor(lane, b.Add(operand(1), i32(b, 1)))
	case spirv.OpGroupNonUniformRotateKHR:
		if len(args) > 2 {
			return within(operand(2), b.Add(lane, operand(1)))
		}
		return b.Add(lane, operand(1))
	}
	return nil
}

// vote handles votes and ballots. It returns nil for any other operation.
func (k *kernel) vote(b *ir.Builder, code spirv.Op, t *ir.Type, args []*ir.Value) *ir.Value {
	zero, one := b.Zero(ir.I64), b.Int(ir.I64, 1)
	switch code {
	case spirv.OpGroupNonUniformElect:
		return b.Compare(ir.EQ, emit(b, opLane, ir.I32), firstActive(b))
	case spirv.OpGroupNonUniformAll, spirv.OpGroupAll:
		return emit(b, opAll, ir.I1, args[0])
	case spirv.OpGroupNonUniformAny, spirv.OpGroupAny:
		return b.Not(emit(b, opAll, ir.I1, b.Not(args[0])))
	case spirv.OpGroupNonUniformQuadAllKHR:
		return b.Builtin(op{kind: opCombine, combiner: combiner{op: ir.OpAnd}, cluster: 4 % k.grid.lanes}, ir.I1, args[0])
	case spirv.OpGroupNonUniformQuadAnyKHR:
		return b.Builtin(op{kind: opCombine, combiner: combiner{op: ir.OpOr}, cluster: 4 % k.grid.lanes}, ir.I1, args[0])
	case spirv.OpGroupNonUniformAllEqual:
		equal, first, same := ir.EQ, firstActive(b), b.Bool(true)
		if args[0].Type.IsFloat() {
			equal = ir.FOEQ
		}
		for _, x := range b.Members(args[0]) {
			same = b.And(same, b.Compare(equal, x, shuffle(b, x, first)))
		}
		return emit(b, opAll, ir.I1, same)
	case spirv.OpGroupNonUniformBallot:
		return fromBallot(b, ballot(b, args[0]), t)
	case spirv.OpGroupNonUniformInverseBallot:
		return b.Compare(ir.NE, b.And(k.toBallot(b, args[0]), k.laneBit(b)), zero)
	case spirv.OpGroupNonUniformBallotBitExtract:
		bit := b.Binary(ir.OpShl, one, b.And(b.Resize(args[1], ir.I64, false), b.Int(ir.I64, 63)))
		return b.Compare(ir.NE, b.And(k.toBallot(b, args[0]), bit), zero)
	case spirv.OpGroupNonUniformBallotBitCount:
		counted, below := k.toBallot(b, args[1]), b.Sub(k.laneBit(b), one)
		if args[0].Is(int64(spirv.GroupOperationInclusiveScan)) {
			counted = b.And(counted, b.Or(below, k.laneBit(b)))
		} else if args[0].Is(int64(spirv.GroupOperationExclusiveScan)) {
			counted = b.And(counted, below)
		}
		return b.Resize(b.Intrinsic(ir.Ctpop, counted), t, false)
	case spirv.OpGroupNonUniformBallotFindLSB:
		return b.Resize(b.Intrinsic(ir.Cttz, k.toBallot(b, args[0])), t, false)
	case spirv.OpGroupNonUniformBallotFindMSB:
		return b.Resize(b.Sub(b.Int(ir.I64, 63), b.Intrinsic(ir.Ctlz, k.toBallot(b, args[0]))), t, false)
	}
	return nil
}
