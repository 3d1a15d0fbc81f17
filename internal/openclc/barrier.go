package openclc

import "github.com/spirv2ll/spirv2ll/spirv"

// The flags, orders and scopes below have clang's numbers. One that is not a
// constant counts as the strongest, which is right whatever it turns out to be.

const (
	localFence  = 1
	globalFence = 2
	imageFence  = 4
)

func (c *call) fencedMemory(flags value) (memory spirv.MemorySemantics) {
	bits, isKnown := c.known(flags)
	for flag, class := range map[uint32]spirv.MemorySemantics{
		localFence:  spirv.MemorySemanticsWorkgroupMemory,
		globalFence: spirv.MemorySemanticsCrossWorkgroupMemory,
		imageFence:  spirv.MemorySemanticsImageMemory,
	} {
		if !isKnown || bits&flag != 0 {
			memory |= class
		}
	}
	return memory
}

var (
	memoryOrders = map[uint32]spirv.MemorySemantics{
		0: 0, 2: spirv.MemorySemanticsAcquire, 3: spirv.MemorySemanticsRelease, 4: spirv.MemorySemanticsAcquireRelease,
	}
	memoryScopes = map[uint32]spirv.Scope{0: spirv.ScopeInvocation, 1: spirv.ScopeWorkgroup, 2: spirv.ScopeDevice, 4: spirv.ScopeSubgroup}
)

// memoryOrder reads argument i, which may be left out.
func (c *call) memoryOrder(i int) spirv.MemorySemantics {
	if i < len(c.args) {
		n, isKnown := c.known(c.args[i])
		if order, found := memoryOrders[n]; isKnown && found {
			return order
		}
	}
	return spirv.MemorySemanticsSequentiallyConsistent
}

// memoryScope reads argument i, which may be left out.
func (c *call) memoryScope(i int, otherwise spirv.Scope) value {
	if i >= len(c.args) {
		return c.scope(otherwise)
	}
	n, isKnown := c.known(c.args[i])
	if scope, found := memoryScopes[n]; isKnown && found {
		return c.scope(scope)
	}
	return c.scope(spirv.ScopeCrossDevice)
}

// semantics orders some memory. Without either part it says nothing.
func (c *call) semantics(order, memory spirv.MemorySemantics) value {
	if order == 0 || memory == 0 {
		return c.constant(cUint, 0)
	}
	return c.constant(cUint, int64(order|memory))
}

func (l library) defineBarriers() {
	for name, scope := range map[string]spirv.Scope{
		"barrier": spirv.ScopeWorkgroup, "work_group_barrier": spirv.ScopeWorkgroup, "sub_group_barrier": spirv.ScopeSubgroup,
	} {
		l.define(name, "i ii", func(c *call) value {
			semantics := c.semantics(spirv.MemorySemanticsAcquireRelease, c.fencedMemory(c.args[0]))
			return c.do(spirv.OpControlBarrier, c.scope(scope), c.memoryScope(1, scope), semantics)
		})
	}
	// OpenCL 1.2 has no other way to order what workgroups tell each other, so a
	// global fence is the device's. Its read and write fences order earlier and
	// later accesses of their kind alike, which takes acquire and release.
	for _, name := range []string{"mem_fence", "read_mem_fence", "write_mem_fence"} {
		l.define(name, "i", func(c *call) value {
			scope, memory := spirv.ScopeDevice, c.fencedMemory(c.args[0])
			if memory == spirv.MemorySemanticsWorkgroupMemory {
				scope = spirv.ScopeWorkgroup
			}
			return c.do(spirv.OpMemoryBarrier, c.scope(scope), c.semantics(spirv.MemorySemanticsAcquireRelease, memory))
		})
	}
	l.define("atomic_work_item_fence", "iii", func(c *call) value {
		return c.do(spirv.OpMemoryBarrier, c.memoryScope(2, spirv.ScopeDevice), c.semantics(c.memoryOrder(1), c.fencedMemory(c.args[0])))
	})
}
