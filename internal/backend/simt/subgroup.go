package simt

import (
	"math/bits"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// SPIR-V's group operations come down to three of ours: ballot, shuffle and combine.

var combiners = sync.OnceValue(func() map[spirv.Op]Combiner {
	table := map[spirv.Op]Combiner{}
	for c, ops := range map[Combiner][]spirv.Op{
		{Op: ir.OpAdd}:         {spirv.OpGroupIAdd, spirv.OpGroupNonUniformIAdd, spirv.OpGroupIAddNonUniformAMD},
		{Op: ir.OpFAdd}:        {spirv.OpGroupFAdd, spirv.OpGroupNonUniformFAdd, spirv.OpGroupFAddNonUniformAMD},
		{Op: ir.OpMul}:         {spirv.OpGroupIMulKHR, spirv.OpGroupNonUniformIMul},
		{Op: ir.OpFMul}:        {spirv.OpGroupFMulKHR, spirv.OpGroupNonUniformFMul},
		{Intrinsic: ir.SMin}:   {spirv.OpGroupSMin, spirv.OpGroupNonUniformSMin, spirv.OpGroupSMinNonUniformAMD},
		{Intrinsic: ir.UMin}:   {spirv.OpGroupUMin, spirv.OpGroupNonUniformUMin, spirv.OpGroupUMinNonUniformAMD},
		{Intrinsic: ir.MinNum}: {spirv.OpGroupFMin, spirv.OpGroupNonUniformFMin, spirv.OpGroupFMinNonUniformAMD},
		{Intrinsic: ir.SMax}:   {spirv.OpGroupSMax, spirv.OpGroupNonUniformSMax, spirv.OpGroupSMaxNonUniformAMD},
		{Intrinsic: ir.UMax}:   {spirv.OpGroupUMax, spirv.OpGroupNonUniformUMax, spirv.OpGroupUMaxNonUniformAMD},
		{Intrinsic: ir.MaxNum}: {spirv.OpGroupFMax, spirv.OpGroupNonUniformFMax, spirv.OpGroupFMaxNonUniformAMD},
		{Op: ir.OpAnd}:         {spirv.OpGroupBitwiseAndKHR, spirv.OpGroupLogicalAndKHR, spirv.OpGroupNonUniformBitwiseAnd, spirv.OpGroupNonUniformLogicalAnd},
		{Op: ir.OpOr}:          {spirv.OpGroupBitwiseOrKHR, spirv.OpGroupLogicalOrKHR, spirv.OpGroupNonUniformBitwiseOr, spirv.OpGroupNonUniformLogicalOr},
		{Op: ir.OpXor}:         {spirv.OpGroupBitwiseXorKHR, spirv.OpGroupLogicalXorKHR, spirv.OpGroupNonUniformBitwiseXor, spirv.OpGroupNonUniformLogicalXor},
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
	spirv.OpSubgroupShuffleUpINTEL: spirv.OpSubgroupShuffleUpINTEL, spirv.OpSubgroupShuffleDownINTEL: spirv.OpSubgroupShuffleDownINTEL,
	spirv.OpSubgroupImageBlockReadINTEL: spirv.OpSubgroupImageBlockReadINTEL, spirv.OpSubgroupImageBlockWriteINTEL: spirv.OpSubgroupImageBlockWriteINTEL,
	spirv.OpGroupNonUniformQuadAllKHR: spirv.OpGroupNonUniformQuadAllKHR, spirv.OpGroupNonUniformQuadAnyKHR: spirv.OpGroupNonUniformQuadAnyKHR,
}

// ScopeOf returns who takes part in a group operation or a barrier. One whose
// scope is not a constant is CrossDevice, which no target has.
func ScopeOf(v *ir.Value) (scope spirv.Scope, isGroupOp bool) {
	code := builtin.Of(v).Op()
	if _, ok := unscoped[code]; ok {
		return spirv.ScopeSubgroup, true
	}
	if class := code.Class(); class != "Group" && class != "Non-Uniform" && code != spirv.OpControlBarrier || len(v.Args) == 0 {
		return 0, false
	}
	if v.Args[0].Op != ir.OpConst {
		return spirv.ScopeCrossDevice, true
	}
	return spirv.Scope(v.Args[0].Imm), true
}

// expandGroupOp returns v if it is not a group operation that we have.
func (k *expander) expandGroupOp(b *ir.Builder, v *ir.Value) *ir.Value {
	code, args := builtin.Of(v).Op(), v.Args
	if scoped, ok := unscoped[code]; ok {
		code = scoped
	} else if class := code.Class(); class != "Group" && class != "Non-Uniform" || len(args) == 0 {
		return v
	} else if v.Args[0].Is(int64(spirv.ScopeWorkgroup)) {
		return k.expandCollective(b, code, v)
	} else if !v.Args[0].Is(int64(spirv.ScopeSubgroup)) {
		return v
	} else {
		args = args[1:]
	}
	k.Lanes() // for its note that the kernel can observe its subgroup
	if c, ok := combiners()[code]; ok {
		return k.combine(b, c, v, args)
	}
	if code == spirv.OpSubgroupShuffleUpINTEL || code == spirv.OpSubgroupShuffleDownINTEL {
		return k.shuffleAcross(b, code, args)
	}
	if source := k.sourceLane(b, code, args); source != nil {
		return k.shuffle(b, args[0], source)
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

func (k *expander) shuffle(b *ir.Builder, x, source *ir.Value) *ir.Value {
	return eachWord(b, x, func(x *ir.Value) *ir.Value { return k.Shuffle(b, x, source) })
}

// shuffleAcross picks from two subgroups' worth of values, laid end to end. A
// shuffle down starts from the first of them, and a shuffle up from the second.
func (k *expander) shuffleAcross(b *ir.Builder, code spirv.Op, args []*ir.Value) *ir.Value {
	lanes, delta := i32(b, k.Lanes()), b.Resize(args[2], ir.I32, false)
	if code == spirv.OpSubgroupShuffleUpINTEL {
		delta = b.Sub(lanes, delta)
	}
	index := b.Add(k.Lane(b), delta)
	source := b.And(index, i32(b, k.Lanes()-1))
	return b.Select(b.Compare(ir.ULT, index, lanes), k.shuffle(b, args[0], source), k.shuffle(b, args[1], source))
}

func (k *expander) combine(b *ir.Builder, c Combiner, v *ir.Value, args []*ir.Value) *ir.Value {
	o := Combination{Combiner: c}
	switch operation := spirv.GroupOperation(args[0].Imm); {
	case operation == spirv.GroupOperationInclusiveScan:
		o.Span = UpToOwn
	case operation == spirv.GroupOperationExclusiveScan:
		o.Span = BeforeOwn
	case operation == spirv.GroupOperationClusteredReduce && len(args) > 2 && args[2].Op == ir.OpConst && args[2].Imm > 0:
		o.Cluster = 1 << bits.Len64(min(args[2].Imm, maxLanes)-1) % k.Lanes()
		if args[2].Imm == 1 {
			return args[1]
		}
	case operation != spirv.GroupOperationReduce:
		return v
	}
	return eachScalar(b, args[1], func(x *ir.Value) *ir.Value {
		if x.Type.IsFloat() && x.Type.Bits == 16 {
			return b.FResize(k.Combine(b, o, b.FResize(x, ir.F32)), x.Type)
		}
		if x.Type.IsOddInt() {
			return k.combineSerially(b, o, x)
		}
		return k.Combine(b, o, x)
	})
}

func (k *expander) firstActive(b *ir.Builder) *ir.Value {
	return b.Resize(b.Intrinsic(ir.Cttz, k.Ballot(b, b.Bool(true))), ir.I32, false)
}

// sourceLane returns whose value an operation gives, or nil if it is not of that kind.
func (k *expander) sourceLane(b *ir.Builder, code spirv.Op, args []*ir.Value) *ir.Value {
	lane := k.Lane(b)
	operand := func(i int) *ir.Value { return b.Resize(b.Extract(args[i], 0), ir.I32, false) }
	within := func(cluster, position *ir.Value) *ir.Value {
		low := b.Sub(cluster, i32(b, 1))
		return b.Or(b.And(lane, b.Not(low)), b.And(position, low))
	}
	switch code {
	case spirv.OpGroupNonUniformBroadcast, spirv.OpGroupNonUniformShuffle, spirv.OpGroupBroadcast:
		return operand(1)
	case spirv.OpGroupNonUniformBroadcastFirst:
		return k.firstActive(b)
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
func (k *expander) vote(b *ir.Builder, code spirv.Op, t *ir.Type, args []*ir.Value) *ir.Value {
	zero, one := b.Zero(ir.I64), b.Int(ir.I64, 1)
	switch code {
	case spirv.OpGroupNonUniformElect:
		return b.Compare(ir.EQ, k.Lane(b), k.firstActive(b))
	case spirv.OpGroupNonUniformAll, spirv.OpGroupAll:
		return k.All(b, args[0])
	case spirv.OpGroupNonUniformAny, spirv.OpGroupAny:
		return b.Not(k.All(b, b.Not(args[0])))
	case spirv.OpGroupNonUniformQuadAllKHR:
		return k.Combine(b, Combination{Combiner: Combiner{Op: ir.OpAnd}, Cluster: 4 % k.Lanes()}, args[0])
	case spirv.OpGroupNonUniformQuadAnyKHR:
		return k.Combine(b, Combination{Combiner: Combiner{Op: ir.OpOr}, Cluster: 4 % k.Lanes()}, args[0])
	case spirv.OpGroupNonUniformAllEqual:
		equal, first, same := ir.EQ, k.firstActive(b), b.Bool(true)
		if args[0].Type.IsFloat() {
			equal = ir.FOEQ
		}
		for _, x := range b.Members(args[0]) {
			same = b.And(same, b.Compare(equal, x, k.shuffle(b, x, first)))
		}
		return k.All(b, same)
	case spirv.OpGroupNonUniformBallot:
		return fromBallot(b, k.Ballot(b, args[0]), t)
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
