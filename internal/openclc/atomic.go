package openclc

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/spirv"
)

var atomicUpdates = map[string]opcodes{
	"add": {spirv.OpAtomicIAdd, spirv.OpAtomicIAdd, spirv.OpAtomicFAddEXT},
	"sub": {spirv.OpAtomicISub, spirv.OpAtomicISub, spirv.OpAtomicFAddEXT},
	"min": {spirv.OpAtomicSMin, spirv.OpAtomicUMin, spirv.OpAtomicFMinEXT},
	"max": {spirv.OpAtomicSMax, spirv.OpAtomicUMax, spirv.OpAtomicFMaxEXT},
	"and": anyInteger(spirv.OpAtomicAnd), "or": anyInteger(spirv.OpAtomicOr), "xor": anyInteger(spirv.OpAtomicXor),
}

func (l library) defineAtomics() {
	l.defineLegacyAtomics("atom_")
	l.defineLegacyAtomics("atomic_")
	// The explicit form of each takes its orders and perhaps a scope after the other arguments.
	define := func(name, signature, orders string, build func(c *call) value) {
		l.define("atomic_"+name, signature, build)
		l.define("atomic_"+name+"_explicit", signature+orders+" "+signature+orders+"i", build)
	}
	for name, ops := range atomicUpdates {
		signature := "pn"
		if ops.float == spirv.OpNop {
			signature = "pi"
		}
		define("fetch_"+name, signature, "i", func(c *call) value {
			pointer, x := c.atomicObject(), c.args[1]
			if x.kind == kindFloat {
				c.requireFloatAtomic(ops.float, x.bits)
				if name == "sub" {
					x = c.emit(spirv.OpFNegate, x.cType, x)
				}
			}
			return c.gives(ops.of(*pointer.pointee), append(c.explicit(pointer, 2), x)...)
		})
	}
	define("exchange", "pn", "i", func(c *call) value {
		return c.gives(spirv.OpAtomicExchange, append(c.explicit(c.atomicObject(), 2), c.args[1])...)
	})
	define("load", "p", "i", func(c *call) value { return c.gives(spirv.OpAtomicLoad, c.explicit(c.atomicObject(), 1)...) })
	define("store", "pn", "i", func(c *call) value {
		return c.do(spirv.OpAtomicStore, append(c.explicit(c.atomicObject(), 2), c.args[1])...)
	})
	define("compare_exchange_strong", "ppn", "ii", (*call).compareExchange)
	define("compare_exchange_weak", "ppn", "ii", (*call).compareExchange)
	define("flag_test_and_set", "p", "i", func(c *call) value {
		return c.gives(spirv.OpAtomicFlagTestAndSet, c.explicit(c.atomicObject(), 1)...)
	})
	define("flag_clear", "p", "i", func(c *call) value { return c.do(spirv.OpAtomicFlagClear, c.explicit(c.atomicObject(), 1)...) })
	l.define("atomic_init", "pn", func(c *call) value { return c.do(spirv.OpStore, c.pointer(0), c.args[1]) })
}

// defineLegacyAtomics adds those of OpenCL 1, which order nothing and are atomic for all who can reach the object.
func (l library) defineLegacyAtomics(prefix string) {
	define := func(name, signature string, ops opcodes) {
		l.define(prefix+name, signature, func(c *call) value {
			pointer, scope, relaxed := c.atomicObject(), spirv.ScopeDevice, c.constant(cUint, 0)
			if c.storageClass(pointer) == spirv.StorageClassWorkgroup {
				scope = spirv.ScopeWorkgroup
			}
			operands := c.args[1:]
			if name == "cmpxchg" {
				operands = []value{relaxed, c.args[2], c.args[1]}
			}
			return c.gives(ops.of(*pointer.pointee), slices.Concat([]value{pointer, c.scope(scope), relaxed}, operands)...)
		})
	}
	for name, ops := range atomicUpdates {
		define(name, "pi", ops)
	}
	define("inc", "p", anyInteger(spirv.OpAtomicIIncrement))
	define("dec", "p", anyInteger(spirv.OpAtomicIDecrement))
	define("xchg", "pn", opcodes{spirv.OpAtomicExchange, spirv.OpAtomicExchange, spirv.OpAtomicExchange})
	define("cmpxchg", "pii", anyInteger(spirv.OpAtomicCompareExchange))
}

// atomicObject returns the first argument.
func (c *call) atomicObject() value {
	if c.args[0].pointee.bits == 64 {
		c.require(spirv.CapabilityInt64Atomics)
	}
	return c.pointer(0)
}

// atomicSemantics orders both kinds of memory, as an atomic operation of OpenCL C may.
func (c *call) atomicSemantics(order int) value {
	return c.semantics(c.memoryOrder(order), spirv.MemorySemanticsWorkgroupMemory|spirv.MemorySemanticsCrossWorkgroupMemory)
}

// explicit returns the first operands of an atomic instruction, given the number of the argument that is the order.
func (c *call) explicit(pointer value, order int) []value {
	return []value{pointer, c.memoryScope(order+1, spirv.ScopeDevice), c.atomicSemantics(order)}
}

// compareExchange compares bits, of floats too.
func (c *call) compareExchange() value {
	desired := c.args[2]
	bits := integer(desired.bits, false)
	if desired.kind == kindFloat {
		desired = c.emit(spirv.OpBitcast, bits, desired)
	}
	object, place := c.pointerTo(bits, c.atomicObject()), c.pointerTo(bits, c.args[1])
	expected := c.emit(spirv.OpLoad, bits, place)
	found := c.emit(spirv.OpAtomicCompareExchange, bits,
		object, c.memoryScope(5, spirv.ScopeDevice), c.atomicSemantics(3), c.atomicSemantics(4), desired, expected)
	writeBack := func() { c.do(spirv.OpStore, place, found) }
	if c.isPrivate(place) {
		writeBack()
	} else { // a success may hand that memory to another work-item, as when a node joins a list
		c.when(c.emit(spirv.OpINotEqual, cBool, found, expected), writeBack)
	}
	return c.truth(c.emit(spirv.OpIEqual, cBool, found, expected))
}

func (c *call) requireFloatAtomic(op spirv.Op, bits uint32) {
	add, minMax := spirv.CapabilityAtomicFloat32AddEXT, spirv.CapabilityAtomicFloat32MinMaxEXT
	switch bits {
	case 16:
		add, minMax = spirv.CapabilityAtomicFloat16AddEXT, spirv.CapabilityAtomicFloat16MinMaxEXT
	case 64:
		add, minMax = spirv.CapabilityAtomicFloat64AddEXT, spirv.CapabilityAtomicFloat64MinMaxEXT
	}
	if op != spirv.OpAtomicFAddEXT {
		c.require(minMax)
		return
	}
	c.require(add)
	c.declare(spirv.OpExtension, 0, stringWords(capabilityExtensions[spirv.CapabilityAtomicFloat32AddEXT])...) // it has the instruction
}
