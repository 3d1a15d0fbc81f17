package openclc

import (
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/spirv"
)

var (
	groupOperations = map[string]spirv.GroupOperation{
		"reduce_": spirv.GroupOperationReduce, "scan_inclusive_": spirv.GroupOperationInclusiveScan,
		"scan_exclusive_": spirv.GroupOperationExclusiveScan,
	}
	uniformCombiners = map[string]opcodes{
		"add": {spirv.OpGroupIAdd, spirv.OpGroupIAdd, spirv.OpGroupFAdd},
		"min": {spirv.OpGroupSMin, spirv.OpGroupUMin, spirv.OpGroupFMin},
		"max": {spirv.OpGroupSMax, spirv.OpGroupUMax, spirv.OpGroupFMax},
	}
	nonUniformCombiners = map[string]opcodes{
		"add": {spirv.OpGroupNonUniformIAdd, spirv.OpGroupNonUniformIAdd, spirv.OpGroupNonUniformFAdd},
		"mul": {spirv.OpGroupNonUniformIMul, spirv.OpGroupNonUniformIMul, spirv.OpGroupNonUniformFMul},
		"min": {spirv.OpGroupNonUniformSMin, spirv.OpGroupNonUniformUMin, spirv.OpGroupNonUniformFMin},
		"max": {spirv.OpGroupNonUniformSMax, spirv.OpGroupNonUniformUMax, spirv.OpGroupNonUniformFMax},
		"and": anyInteger(spirv.OpGroupNonUniformBitwiseAnd), "logical_and": anyInteger(spirv.OpGroupNonUniformLogicalAnd),
		"or": anyInteger(spirv.OpGroupNonUniformBitwiseOr), "logical_or": anyInteger(spirv.OpGroupNonUniformLogicalOr),
		"xor": anyInteger(spirv.OpGroupNonUniformBitwiseXor), "logical_xor": anyInteger(spirv.OpGroupNonUniformLogicalXor),
	}
)

// group is a family of group instructions: the scope that they name, and the capability that they need.
type group struct {
	scope      spirv.Scope
	capability spirv.Capability
}

func subgroup(capability spirv.Capability) group { return group{spirv.ScopeSubgroup, capability} }

func (g group) emit(c *call, op spirv.Op, t cType, operands ...value) value {
	c.require(g.capability)
	return c.emit(op, t, append([]value{c.scope(g.scope)}, operands...)...)
}

// passes builds an instruction whose operands are some literals, then the arguments.
func (g group) passes(op spirv.Op, literals ...value) func(*call) value {
	return func(c *call) value { return g.emit(c, op, c.result, slices.Concat(literals, c.args)...) }
}

// tests builds an instruction that gives a bool, where OpenCL C has an int.
func (g group) tests(op spirv.Op) func(*call) value {
	return func(c *call) value { return c.truth(g.emit(c, op, cBool, c.args...)) }
}

// votes builds an instruction that also takes a bool.
func (g group) votes(op spirv.Op, literals ...value) func(*call) value {
	return func(c *call) value {
		return c.truth(g.emit(c, op, cBool, slices.Concat(literals, []value{c.isTrue(c.args[0])}, c.args[1:])...))
	}
}

// defineCombinations adds a reduction or a scan by each of the combiners. more is the signature after the value.
func (l library) defineCombinations(prefix, more string, g group, operation spirv.GroupOperation, combiners map[string]opcodes) {
	for name, ops := range combiners {
		combine := func(c *call) value { return g.passes(ops.of(c.args[0].cType), literal(operation))(c) }
		switch {
		case strings.HasPrefix(name, "logical_"):
			l.define(prefix+name, "i"+more, g.votes(ops.signed, literal(operation)))
		case ops.float == spirv.OpNop:
			l.define(prefix+name, "i"+more, combine)
		default:
			l.define(prefix+name, "n"+more, combine)
		}
	}
}

func (l library) defineGroups() {
	for prefix, scope := range map[string]spirv.Scope{"work_group_": spirv.ScopeWorkgroup, "sub_group_": spirv.ScopeSubgroup} {
		g := group{scope, spirv.CapabilityGroups}
		l.define(prefix+"all", "i", g.votes(spirv.OpGroupAll))
		l.define(prefix+"any", "i", g.votes(spirv.OpGroupAny))
		l.define(prefix+"broadcast", "ni", g.passes(spirv.OpGroupBroadcast))
		l.define(prefix+"broadcast", "nii niii", func(c *call) value {
			ids := c.args[1:]
			return g.emit(c, spirv.OpGroupBroadcast, c.result, c.args[0], c.emit(spirv.OpCompositeConstruct, ids[0].times(uint32(len(ids))), ids...))
		})
		for name, operation := range groupOperations {
			l.defineCombinations(prefix+name, "", g, operation, uniformCombiners)
		}
	}
	for name, operation := range groupOperations {
		l.defineCombinations("sub_group_non_uniform_"+name, "", subgroup(spirv.CapabilityGroupNonUniformArithmetic), operation, nonUniformCombiners)
	}
	l.defineCombinations("sub_group_clustered_reduce_", "i",
		subgroup(spirv.CapabilityGroupNonUniformClustered), spirv.GroupOperationClusteredReduce, nonUniformCombiners)
	l.defineBallots()
	l.defineShuffles()
	l.defineBlockAccesses()
}

func (l library) defineBallots() {
	vote, ballot := subgroup(spirv.CapabilityGroupNonUniformVote), subgroup(spirv.CapabilityGroupNonUniformBallot)
	l.define("sub_group_elect", "", subgroup(spirv.CapabilityGroupNonUniform).tests(spirv.OpGroupNonUniformElect))
	l.define("sub_group_non_uniform_all", "i", vote.votes(spirv.OpGroupNonUniformAll))
	l.define("sub_group_non_uniform_any", "i", vote.votes(spirv.OpGroupNonUniformAny))
	l.define("sub_group_non_uniform_all_equal", "n", vote.tests(spirv.OpGroupNonUniformAllEqual))
	l.define("sub_group_non_uniform_broadcast", "ni", ballot.passes(spirv.OpGroupNonUniformBroadcast))
	l.define("sub_group_broadcast_first", "n", ballot.passes(spirv.OpGroupNonUniformBroadcastFirst))
	l.define("sub_group_ballot", "i", func(c *call) value {
		return ballot.emit(c, spirv.OpGroupNonUniformBallot, c.result, c.isTrue(c.args[0]))
	})
	l.define("sub_group_inverse_ballot", "i", ballot.tests(spirv.OpGroupNonUniformInverseBallot))
	l.define("sub_group_ballot_bit_extract", "ii", ballot.tests(spirv.OpGroupNonUniformBallotBitExtract))
	l.define("sub_group_ballot_find_lsb", "i", ballot.passes(spirv.OpGroupNonUniformBallotFindLSB))
	l.define("sub_group_ballot_find_msb", "i", ballot.passes(spirv.OpGroupNonUniformBallotFindMSB))
	for name, operation := range map[string]spirv.GroupOperation{
		"bit_count": spirv.GroupOperationReduce, "inclusive_scan": spirv.GroupOperationInclusiveScan,
		"exclusive_scan": spirv.GroupOperationExclusiveScan,
	} {
		l.define("sub_group_ballot_"+name, "i", ballot.passes(spirv.OpGroupNonUniformBallotBitCount, literal(operation)))
	}
}

func (l library) defineShuffles() {
	shuffle, relative := subgroup(spirv.CapabilityGroupNonUniformShuffle), subgroup(spirv.CapabilityGroupNonUniformShuffleRelative)
	rotate := subgroup(spirv.CapabilityGroupNonUniformRotateKHR).passes(spirv.OpGroupNonUniformRotateKHR)
	l.define("sub_group_shuffle", "ni", shuffle.passes(spirv.OpGroupNonUniformShuffle))
	l.define("sub_group_shuffle_xor", "ni", shuffle.passes(spirv.OpGroupNonUniformShuffleXor))
	l.define("sub_group_shuffle_up", "ni", relative.passes(spirv.OpGroupNonUniformShuffleUp))
	l.define("sub_group_shuffle_down", "ni", relative.passes(spirv.OpGroupNonUniformShuffleDown))
	l.define("sub_group_rotate", "ni", rotate)
	l.define("sub_group_clustered_rotate", "nii", rotate)

	const intel = spirv.CapabilitySubgroupShuffleINTEL
	l.defineCore("intel_sub_group_shuffle", "ni", spirv.OpSubgroupShuffleINTEL, intel)
	l.defineCore("intel_sub_group_shuffle_xor", "ni", spirv.OpSubgroupShuffleXorINTEL, intel)
	l.defineCore("intel_sub_group_shuffle_up", "nni", spirv.OpSubgroupShuffleUpINTEL, intel)
	l.defineCore("intel_sub_group_shuffle_down", "nni", spirv.OpSubgroupShuffleDownINTEL, intel)
	// Intel's extensions for narrow integers have names of their own for these.
	l["intel_sub_group_broadcast"] = l["sub_group_broadcast"]
	for operation := range groupOperations {
		for name := range uniformCombiners {
			l["intel_sub_group_"+operation+name] = l["sub_group_"+operation+name]
		}
	}
}

func (l library) defineBlockAccesses() {
	for _, element := range []string{"", "_uc", "_us", "_ui", "_ul"} {
		for length := range lengths {
			read, write := "intel_sub_group_block_read"+element+length, "intel_sub_group_block_write"+element+length
			l.define(read, "p", func(c *call) value {
				c.require(spirv.CapabilitySubgroupBufferBlockIOINTEL)
				return c.gives(spirv.OpSubgroupBlockReadINTEL, c.pointer(0))
			})
			l.define(write, "pi", func(c *call) value {
				c.require(spirv.CapabilitySubgroupBufferBlockIOINTEL)
				return c.do(spirv.OpSubgroupBlockWriteINTEL, c.pointer(0), c.args[1])
			})
			l.defineCore(read, "mi", spirv.OpSubgroupImageBlockReadINTEL, spirv.CapabilitySubgroupImageBlockIOINTEL)
			l.define(write, "mii", func(c *call) value {
				c.require(spirv.CapabilitySubgroupImageBlockIOINTEL)
				return c.do(spirv.OpSubgroupImageBlockWriteINTEL, c.args...)
			})
		}
	}
}
