package openclname

import (
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Flags, orders and scopes have clang's numbers. The builder folds the code for those that are constants.

func (u *use) word(n int64) *ir.Value { return u.Int(ir.I32, n) }

func (u *use) asWord(x operand) *ir.Value { return u.Resize(x.value, ir.I32, false) }

// fenceFlags moves the bits of workgroup, cross-workgroup and image memory to those of a cl_mem_fence_flags.
func (u *use) fenceFlags(semantics operand) operand {
	field := func(shift, mask int64) *ir.Value {
		return u.And(u.Binary(ir.OpLShr, u.asWord(semantics), u.word(shift)), u.word(mask))
	}
	return plain(u.Or(field(8, 3), field(9, 4))).unsigned()
}

func (u *use) memoryOrder(semantics operand) operand {
	const both = spirv.MemorySemanticsAcquire | spirv.MemorySemanticsRelease
	order := u.word(0)
	for _, row := range []struct {
		bits  spirv.MemorySemantics
		order int64
	}{
		{spirv.MemorySemanticsAcquire, 2}, {spirv.MemorySemanticsRelease, 3}, {both, 4},
		{spirv.MemorySemanticsAcquireRelease, 4}, {spirv.MemorySemanticsSequentiallyConsistent, 5},
	} {
		bits := u.word(int64(row.bits))
		order = u.Select(u.Compare(ir.EQ, u.And(u.asWord(semantics), bits), bits), u.word(row.order), order)
	}
	return enumeration("memory_order", order)
}

func (u *use) memoryScope(scope operand) operand {
	const allDevices = 3
	chosen := u.word(allDevices)
	for _, row := range []struct {
		from spirv.Scope
		to   int64
	}{{spirv.ScopeInvocation, 0}, {spirv.ScopeWorkgroup, 1}, {spirv.ScopeDevice, 2}, {spirv.ScopeSubgroup, 4}} {
		chosen = u.Select(u.Compare(ir.EQ, u.asWord(scope), u.word(int64(row.from))), u.word(row.to), chosen)
	}
	return enumeration("memory_scope", chosen)
}

// groupPrefix returns "work_group_" or "sub_group_" for the scope in the first operand, or "" for any other.
func (u *use) groupPrefix() string {
	scope, isKnown := u.args[0].known()
	if !isKnown {
		return ""
	}
	return map[spirv.Scope]string{spirv.ScopeWorkgroup: workGroup, spirv.ScopeSubgroup: subGroup}[spirv.Scope(scope)]
}

const (
	workGroup = "work_group_"
	subGroup  = "sub_group_"
)

func (r rules) addBarriers() {
	r[spirv.OpControlBarrier] = func(u *use) *ir.Value {
		switch prefix := u.groupPrefix(); {
		case prefix == "":
			return nil
		case prefix == workGroup && !u.hasScopes:
			return u.barrier("barrier")
		default:
			return u.call(prefix+"barrier", u.result, u.fenceFlags(u.args[2]), u.memoryScope(u.args[1]))
		}
	}
	for op, name := range map[spirv.Op]string{spirv.OpControlBarrierArriveINTEL: "arrive", spirv.OpControlBarrierWaitINTEL: "wait"} {
		r[op] = func(u *use) *ir.Value {
			if u.groupPrefix() != workGroup {
				return nil
			}
			return u.barrier("intel_work_group_barrier_" + name)
		}
	}
	r[spirv.OpMemoryBarrier] = func(u *use) *ir.Value {
		scope, semantics := u.args[0], u.args[1]
		if !u.hasScopes {
			return u.call("mem_fence", u.result, u.fenceFlags(semantics))
		}
		return u.call("atomic_work_item_fence", u.result, u.fenceFlags(semantics), u.memoryOrder(semantics), u.memoryScope(scope))
	}
}

func (u *use) barrier(name string) *ir.Value {
	if u.hasScopes {
		return u.call(name, u.result, u.fenceFlags(u.args[2]), u.memoryScope(u.args[1]))
	}
	return u.call(name, u.result, u.fenceFlags(u.args[2]))
}
