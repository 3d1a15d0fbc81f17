package openclc

import "github.com/spirv2ll/spirv2ll/spirv"

func (l library) defineVectorAccesses() {
	for length, count := range lengths {
		if count == 1 {
			l.defineHalfAccesses("_half", spirv.OpenCLVloadHalf, spirv.OpenCLVstoreHalf, spirv.OpenCLVstoreHalfR)
			l.defineHalfAccesses("a_half", spirv.OpenCLVloadHalf, spirv.OpenCLVstoreHalf, spirv.OpenCLVstoreHalfR)
			continue
		}
		l.define("vload"+length, "ip", func(c *call) value { return c.vload(spirv.OpenCLVloadn) })
		l.define("vstore"+length, "nip", func(c *call) value { return c.vstore(spirv.OpenCLVstoren) })
		l.defineHalfAccesses("_half"+length, spirv.OpenCLVloadHalfn, spirv.OpenCLVstoreHalfn, spirv.OpenCLVstoreHalfnR)
		l.defineHalfAccesses("a_half"+length, spirv.OpenCLVloadaHalfn, spirv.OpenCLVstoreaHalfn, spirv.OpenCLVstoreaHalfnR)
	}
}

func (l library) defineHalfAccesses(name string, load, store, roundedStore spirv.OpenCLOp) {
	l.define("vload"+name, "ip", func(c *call) value { return c.vload(load) })
	for suffix, round := range roundings {
		l.define("vstore"+name+suffix, "fip", func(c *call) value {
			if round.isNamed {
				return c.vstore(roundedStore, literal(round.mode))
			}
			return c.vstore(store)
		})
	}
}

func (c *call) vload(op spirv.OpenCLOp) value {
	if op == spirv.OpenCLVloadHalf {
		return c.extended(op, c.args[0], c.pointer(1))
	}
	return c.extended(op, c.args[0], c.pointer(1), literal(c.result.count))
}

func (c *call) vstore(op spirv.OpenCLOp, mode ...value) value {
	return c.extended(op, append([]value{c.args[0], c.args[1], c.pointer(2)}, mode...)...)
}

func (l library) defineCopies() {
	asyncCopy := func(c *call, stride, event value) value {
		return c.gives(spirv.OpGroupAsyncCopy, c.scope(spirv.ScopeWorkgroup), c.pointer(0), c.pointer(1), c.args[2], stride, event)
	}
	l.define("async_work_group_copy", "ppie", func(c *call) value { return asyncCopy(c, c.constant(c.args[2].cType, 1), c.args[3]) })
	l.define("async_work_group_strided_copy", "ppiie", func(c *call) value { return asyncCopy(c, c.args[3], c.args[4]) })
	l.define("wait_group_events", "ip", func(c *call) value {
		return c.do(spirv.OpGroupWaitEvents, c.scope(spirv.ScopeWorkgroup), c.args[0], c.pointer(1))
	})
	l.define("prefetch", "pi", func(c *call) value { return c.extended(spirv.OpenCLPrefetch, c.pointer(0), c.args[1]) })
}

func (l library) defineAddressSpaces() {
	bytes := integer(8, false)
	for name, class := range map[string]spirv.StorageClass{
		"__to_global": spirv.StorageClassCrossWorkgroup, "__to_local": spirv.StorageClassWorkgroup, "__to_private": spirv.StorageClassFunction,
	} {
		l.define(name, "p", func(c *call) value {
			t := c.pointerType(class, bytes)
			cast := c.emitTyped(spirv.OpGenericCastToPtrExplicit, t, c.pointerTo(bytes, c.args[0]), literal(class))
			if t == c.in.Type {
				return cast
			}
			return c.gives(spirv.OpBitcast, cast)
		})
	}
	l.define("get_fence", "p", func(c *call) value {
		const shift = 8 // from WorkgroupMemory and CrossWorkgroupMemory to the flags of a fence
		return c.gives(spirv.OpShiftRightLogical, c.gives(spirv.OpGenericPtrMemSemantics, c.args[0]), c.constant(cUint, shift))
	})
}
