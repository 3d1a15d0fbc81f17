package openclc

import "github.com/spirv2ll/spirv2ll/spirv"

func (l library) defineWorkItems() {
	for name, which := range map[string]spirv.BuiltIn{
		"get_global_id": spirv.BuiltInGlobalInvocationId, "get_local_id": spirv.BuiltInLocalInvocationId,
		"get_group_id": spirv.BuiltInWorkgroupId, "get_global_offset": spirv.BuiltInGlobalOffset,
	} {
		l.define(name, "i", func(c *call) value { return c.dimension(which, 0) })
	}
	for name, which := range map[string]spirv.BuiltIn{
		"get_global_size": spirv.BuiltInGlobalSize, "get_local_size": spirv.BuiltInWorkgroupSize,
		"get_enqueued_local_size": spirv.BuiltInEnqueuedWorkgroupSize, "get_num_groups": spirv.BuiltInNumWorkgroups,
	} {
		l.define(name, "i", func(c *call) value { return c.dimension(which, 1) })
	}
	for capability, inputs := range map[spirv.Capability]map[string]spirv.BuiltIn{
		spirv.CapabilityKernel: {
			"get_work_dim": spirv.BuiltInWorkDim, "get_global_linear_id": spirv.BuiltInGlobalLinearId,
			"get_local_linear_id": spirv.BuiltInLocalInvocationIndex,
			"get_sub_group_size":  spirv.BuiltInSubgroupSize, "get_max_sub_group_size": spirv.BuiltInSubgroupMaxSize,
			"get_num_sub_groups": spirv.BuiltInNumSubgroups, "get_enqueued_num_sub_groups": spirv.BuiltInNumEnqueuedSubgroups,
			"get_sub_group_id": spirv.BuiltInSubgroupId, "get_sub_group_local_id": spirv.BuiltInSubgroupLocalInvocationId,
		},
		spirv.CapabilityGroupNonUniformBallot: {
			"get_sub_group_eq_mask": spirv.BuiltInSubgroupEqMask, "get_sub_group_ge_mask": spirv.BuiltInSubgroupGeMask,
			"get_sub_group_gt_mask": spirv.BuiltInSubgroupGtMask, "get_sub_group_le_mask": spirv.BuiltInSubgroupLeMask,
			"get_sub_group_lt_mask": spirv.BuiltInSubgroupLtMask,
		},
	} {
		for name, which := range inputs {
			l.define(name, "", func(c *call) value {
				c.require(capability)
				return c.load(which, c.result)
			})
		}
	}
	for name, scope := range map[string]spirv.Scope{
		"device": spirv.ScopeDevice, "work_group": spirv.ScopeWorkgroup, "sub_group": spirv.ScopeSubgroup,
	} {
		read := func(c *call) value {
			c.require(spirv.CapabilityShaderClockKHR)
			return c.gives(spirv.OpReadClockKHR, c.scope(scope))
		}
		l.define("clock_read_"+name, "", read)
		l.define("clock_read_hilo_"+name, "", read)
	}
}

func (c *call) load(which spirv.BuiltIn, t cType) value {
	return c.emit(spirv.OpLoad, t, literal(c.input(which, t)))
}

// dimension reads a component of an id or a size, which is beyond after the third.
func (c *call) dimension(which spirv.BuiltIn, beyond int64) value {
	const dimensions = 3
	index := c.args[0]
	d, isKnown := c.known(index)
	if isKnown && d >= dimensions {
		return c.constant(c.result, beyond)
	}
	all := c.load(which, c.result.times(dimensions))
	if isKnown {
		return c.component(all, d)
	}
	x := c.constant(c.result, beyond)
	for d := range uint32(dimensions) {
		isIt := c.emit(spirv.OpIEqual, cBool, index, c.constant(index.cType, int64(d)))
		x = c.gives(spirv.OpSelect, isIt, c.component(all, d), x)
	}
	return x
}
