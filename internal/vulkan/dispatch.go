package vulkan

import (
	"context"
	"fmt"
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
)

func CmdBindPipeline(c *CommandBuffer, _ uint32, p *Pipeline) {
	p.prepared.Do(func() { p.program.Prepare(context.Background(), p.entry) })
	c.record(func(x *execution) error {
		x.pipeline = p
		return nil
	})
}

func CmdPushConstants(c *CommandBuffer, _ *PipelineLayout, _, offset uint32, values []byte) {
	values = slices.Clone(values)
	c.record(func(x *execution) error {
		copy(cfunc.Bytes(x.pushAddress(), maxPushBytes)[offset:], values)
		return nil
	})
}

func (x *execution) pushAddress() uintptr { return uintptr(unsafe.Pointer(&x.push)) }

func CmdDispatch(c *CommandBuffer, x, y, z uint32) { CmdDispatchBase(c, 0, 0, 0, x, y, z) }

func CmdDispatchBase(c *CommandBuffer, baseX, baseY, baseZ, x, y, z uint32) {
	base, groups := [3]uint32{baseX, baseY, baseZ}, [3]uint32{x, y, z}
	c.record(func(x *execution) error { return x.dispatch(base, groups) })
}

func CmdDispatchIndirect(c *CommandBuffer, b *Buffer, offset uint64) {
	groups := (*[3]uint32)(unsafe.Pointer(&b.data[offset:][:12][0]))
	c.record(func(x *execution) error { return x.dispatch([3]uint32{}, *groups) })
}

func (x *execution) dispatch(base, groups [3]uint32) error {
	versions := x.pipeline.plain
	if base != [3]uint32{} {
		versions = x.pipeline.based
	}
	x.launch = engine.Launch{Dimensions: 3, Groups: groups, Base: base, Unordered: &x.unordered}
	if err := x.pipeline.program.Dispatch(x.device.alive, versions, &x.call, x.bind, &x.launch); err != nil {
		return fmt.Errorf("%s: %w", x.pipeline.entry.Name, err)
	}
	return nil
}

func (x *execution) bind(call *engine.Call) {
	call.SetTables(x.sets[:])
	for i := range call.Kernel.Params {
		if call.Kernel.Params[i].Kind == abi.PushConstants {
			call.Set(i, abi.Slot{Address: x.pushAddress(), Size: maxPushBytes})
		}
	}
}
