package openclname

import (
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

var (
	uniformCombiners = map[spirv.Op]string{
		spirv.OpGroupIAdd: "add", spirv.OpGroupFAdd: "add", spirv.OpGroupIMulKHR: "mul", spirv.OpGroupFMulKHR: "mul",
		spirv.OpGroupSMin: "min", spirv.OpGroupUMin: "min", spirv.OpGroupFMin: "min",
		spirv.OpGroupSMax: "max", spirv.OpGroupUMax: "max", spirv.OpGroupFMax: "max",
		spirv.OpGroupBitwiseAndKHR: "bitwise_and", spirv.OpGroupBitwiseOrKHR: "bitwise_or", spirv.OpGroupBitwiseXorKHR: "bitwise_xor",
		spirv.OpGroupLogicalAndKHR: "logical_and", spirv.OpGroupLogicalOrKHR: "logical_or", spirv.OpGroupLogicalXorKHR: "logical_xor",
	}
	nonUniformCombiners = map[spirv.Op]string{
		spirv.OpGroupNonUniformIAdd: "add", spirv.OpGroupNonUniformFAdd: "add",
		spirv.OpGroupNonUniformIMul: "mul", spirv.OpGroupNonUniformFMul: "mul",
		spirv.OpGroupNonUniformSMin: "min", spirv.OpGroupNonUniformUMin: "min", spirv.OpGroupNonUniformFMin: "min",
		spirv.OpGroupNonUniformSMax: "max", spirv.OpGroupNonUniformUMax: "max", spirv.OpGroupNonUniformFMax: "max",
		spirv.OpGroupNonUniformBitwiseAnd: "and", spirv.OpGroupNonUniformBitwiseOr: "or", spirv.OpGroupNonUniformBitwiseXor: "xor",
		spirv.OpGroupNonUniformLogicalAnd: "logical_and", spirv.OpGroupNonUniformLogicalOr: "logical_or",
		spirv.OpGroupNonUniformLogicalXor: "logical_xor",
	}
	combinations = map[spirv.GroupOperation]string{
		spirv.GroupOperationReduce: "reduce_", spirv.GroupOperationInclusiveScan: "scan_inclusive_",
		spirv.GroupOperationExclusiveScan: "scan_exclusive_",
	}
	ballotCounts = map[spirv.GroupOperation]string{
		spirv.GroupOperationReduce: "bit_count", spirv.GroupOperationInclusiveScan: "inclusive_scan",
		spirv.GroupOperationExclusiveScan: "exclusive_scan",
	}
)

func (r rules) addGroups() {
	r[spirv.OpGroupAll] = func(u *use) *ir.Value { return u.groupCall("all", u.args[1:]) }
	r[spirv.OpGroupAny] = func(u *use) *ir.Value { return u.groupCall("any", u.args[1:]) }
	r[spirv.OpGroupBroadcast] = (*use).broadcast
	for op, name := range uniformCombiners {
		r[op] = func(u *use) *ir.Value { return u.combine("", name) }
	}
	for op, name := range nonUniformCombiners {
		r[op] = func(u *use) *ir.Value { return u.combine("non_uniform_", name) }
	}
	r.addNonUniform()
	r.addIntelSubgroups()
	r[spirv.OpGroupAsyncCopy] = func(u *use) *ir.Value {
		if u.groupPrefix() != workGroup {
			return nil
		}
		args := allUnsigned(u.args[1:])
		args[1].Const = true
		return u.call("async_work_group_strided_copy", u.result, args...)
	}
	r[spirv.OpGroupWaitEvents] = func(u *use) *ir.Value {
		if u.groupPrefix() != workGroup {
			return nil
		}
		events := u.args[2]
		events.Name = "ocl_event"
		return u.call("wait_group_events", u.result, u.args[1], events)
	}
	r[spirv.OpReadClockKHR] = (*use).readClock
}

func (r rules) addNonUniform() {
	define := func(op spirv.Op, name string, unsigned ...int) {
		r[op] = func(u *use) *ir.Value { return u.groupCall(name, withUnsigned(u.args[1:], unsigned...)) }
	}
	define(spirv.OpGroupNonUniformElect, "elect")
	define(spirv.OpGroupNonUniformAll, "non_uniform_all")
	define(spirv.OpGroupNonUniformAny, "non_uniform_any")
	define(spirv.OpGroupNonUniformAllEqual, "non_uniform_all_equal")
	define(spirv.OpGroupNonUniformBroadcast, "non_uniform_broadcast", 0, 1)
	define(spirv.OpGroupNonUniformBroadcastFirst, "broadcast_first", 0)
	define(spirv.OpGroupNonUniformBallot, "ballot")
	define(spirv.OpGroupNonUniformInverseBallot, "inverse_ballot", 0)
	define(spirv.OpGroupNonUniformBallotBitExtract, "ballot_bit_extract", 0, 1)
	define(spirv.OpGroupNonUniformBallotFindLSB, "ballot_find_lsb", 0)
	define(spirv.OpGroupNonUniformBallotFindMSB, "ballot_find_msb", 0)
	define(spirv.OpGroupNonUniformShuffle, "shuffle", 1)
	define(spirv.OpGroupNonUniformShuffleXor, "shuffle_xor", 1)
	define(spirv.OpGroupNonUniformShuffleUp, "shuffle_up", 1)
	define(spirv.OpGroupNonUniformShuffleDown, "shuffle_down", 1)
	r[spirv.OpGroupNonUniformBallotBitCount] = func(u *use) *ir.Value {
		if name := ballotCounts[u.groupOperation()]; name != "" {
			return u.groupCall("ballot_"+name, allUnsigned(u.args[2:]))
		}
		return nil
	}
	r[spirv.OpGroupNonUniformRotateKHR] = func(u *use) *ir.Value {
		if len(u.args) > 3 {
			return u.groupCall("clustered_rotate", withUnsigned(u.args[1:], 2))
		}
		return u.groupCall("rotate", u.args[1:])
	}
}

func (u *use) groupOperation() spirv.GroupOperation { return spirv.GroupOperation(u.args[1].value.Imm) }

// groupCall calls the function for the instruction's scope. OpenCL C takes and gives an int for each bool.
func (u *use) groupCall(name string, args []operand) *ir.Value {
	prefix := u.groupPrefix()
	if prefix == "" || prefix == workGroup && strings.HasPrefix(u.builtin.Op().String(), "OpGroupNonUniform") {
		return nil
	}
	args = slices.Clone(args)
	for i, arg := range args {
		if arg.Type == ir.I1 {
			args[i] = plain(u.asWord(arg))
		}
	}
	if u.result == ir.I1 {
		return u.Compare(ir.NE, u.call(prefix+name, ir.I32, args...), u.word(0))
	}
	return u.call(prefix+name, u.result, args...)
}

func (u *use) combine(family, combiner string) *ir.Value {
	args := u.args[2:]
	if name := u.builtin.Op().String(); strings.HasSuffix(name, "UMin") || strings.HasSuffix(name, "UMax") {
		args = allUnsigned(args)
	}
	switch operation := u.groupOperation(); {
	case operation == spirv.GroupOperationClusteredReduce && family != "":
		return u.groupCall("clustered_reduce_"+combiner, withUnsigned(args, 1))
	case combinations[operation] != "":
		return u.groupCall(family+combinations[operation]+combiner, args)
	}
	return nil
}

func (u *use) broadcast() *ir.Value {
	args := u.args[1:]
	if id := args[1].value; id.Type.IsVector() {
		args = args[:1:1]
		for _, component := range u.Members(id) {
			args = append(args, plain(component))
		}
	}
	return u.groupCall("broadcast", allUnsigned(args))
}

func (u *use) readClock() *ir.Value {
	scope, isKnown := u.args[0].known()
	name := map[spirv.Scope]string{spirv.ScopeDevice: "device", spirv.ScopeWorkgroup: "work_group", spirv.ScopeSubgroup: "sub_group"}[spirv.Scope(scope)]
	if !isKnown || name == "" {
		return nil
	}
	if u.result.IsVector() {
		name = "hilo_" + name
	}
	return u.call("clock_read_"+name, u.result)
}

// blockName names an access of a block by the type of its data. Words have the suffix that is given.
func blockName(name string, data *ir.Type, wordSuffix string) string {
	return "intel_sub_group_" + name + map[int]string{8: "_uc", 16: "_us", 32: wordSuffix, 64: "_ul"}[data.Scalar().Bits] + lengthSuffix(data)
}

func (r rules) addIntelSubgroups() {
	r[spirv.OpSubgroupShuffleINTEL] = named("intel_sub_group_shuffle", 1)
	r[spirv.OpSubgroupShuffleXorINTEL] = named("intel_sub_group_shuffle_xor", 1)
	r[spirv.OpSubgroupShuffleUpINTEL] = named("intel_sub_group_shuffle_up", 2)
	r[spirv.OpSubgroupShuffleDownINTEL] = named("intel_sub_group_shuffle_down", 2)
	r[spirv.OpSubgroupBlockReadINTEL] = func(u *use) *ir.Value {
		return u.call(blockName("block_read", u.result, ""), u.result, pointerTo(u.result.Scalar(), u.args[0].value).unsigned().constant())
	}
	r[spirv.OpSubgroupBlockWriteINTEL] = func(u *use) *ir.Value {
		data := u.args[1].unsigned()
		return u.call(blockName("block_write", data.Type, ""), u.result, pointerTo(data.Type.Scalar(), u.args[0].value).unsigned(), data)
	}
	r[spirv.OpSubgroupImageBlockReadINTEL] = func(u *use) *ir.Value {
		return u.call(blockName("block_read", u.result, ""), u.result, u.args...)
	}
	r[spirv.OpSubgroupImageBlockWriteINTEL] = func(u *use) *ir.Value {
		return u.call(blockName("block_write", u.args[2].Type, ""), u.result, withUnsigned(u.args, 2)...)
	}
	r[spirv.OpSubgroupImageMediaBlockReadINTEL] = func(u *use) *ir.Value {
		return u.call(blockName("media_block_read", u.result, "_ui"), u.result, slices.Concat(u.args[1:], u.args[:1])...)
	}
	r[spirv.OpSubgroupImageMediaBlockWriteINTEL] = func(u *use) *ir.Value {
		args := withUnsigned(slices.Concat(u.args[1:], u.args[:1]), 3)
		return u.call(blockName("media_block_write", u.args[4].Type, "_ui"), u.result, args...)
	}
}
