package vulkan

import (
	"maps"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/vulkan/vk"
)

// CommandPool has its buffers by their handles.
type CommandPool struct{ buffers map[vk.Handle]*CommandBuffer }

// CommandBuffer is primary or secondary alike.
type CommandBuffer struct {
	commands []func(*execution) error
	// pushed has each set's latest push descriptors, while recording.
	pushed [maxSets]*DescriptorSet
}

// execution is what commands have bound so far on a queue.
type execution struct {
	device    *Device
	pipeline  *Pipeline
	sets      [maxSets]*engine.Table
	push      [maxPushBytes / 8]uint64 // as words, for their alignment
	call      engine.Call
	launch    engine.Launch
	unordered engine.Unordered
}

func (x *execution) barrier() { x.unordered = engine.Unordered{} }

func (c *CommandBuffer) record(command func(*execution) error) {
	c.commands = append(c.commands, command)
}

// do records a command that needs no state and cannot fail.
func (c *CommandBuffer) do(command func()) {
	c.record(func(*execution) error {
		command()
		return nil
	})
}

func (c *CommandBuffer) execute(x *execution) error {
	for _, command := range c.commands {
		if err := command(x); err != nil {
			return err
		}
	}
	return nil
}

func CreateCommandPool(_ *Device, _ uintptr, _ allocator, result *vk.Handle) error {
	return publish(&CommandPool{map[vk.Handle]*CommandBuffer{}}, result)
}

func DestroyCommandPool(d *Device, h vk.Handle, _ allocator) {
	if p := find[CommandPool](h); p != nil {
		FreeCommandBuffers(d, p, slices.Collect(maps.Keys(p.buffers)))
	}
	h.Free()
}

func ResetCommandPool(_ *Device, p *CommandPool, _ uint32) error {
	for _, c := range p.buffers {
		c.reset()
	}
	return nil
}

// TrimCommandPool has nothing to give back, since the collector has what was reset.
func TrimCommandPool(*Device, *CommandPool, uint32) {}

func AllocateCommandBuffers(d *Device, info *vk.CommandBufferAllocateInfo, first vk.Pointer[vk.Handle]) error {
	p, results := find[CommandPool](info.CommandPool), first.Slice(info.CommandBufferCount)
	for i := range results {
		c := new(CommandBuffer)
		if err := publish(c, &results[i]); err != nil {
			FreeCommandBuffers(d, p, results[:i])
			clear(results)
			return err
		}
		p.buffers[results[i]] = c
	}
	return nil
}

func FreeCommandBuffers(_ *Device, p *CommandPool, handles []vk.Handle) {
	for _, h := range handles {
		delete(p.buffers, h)
		h.Free()
	}
}

func (c *CommandBuffer) reset() {
	clear(c.commands)
	*c = CommandBuffer{commands: c.commands[:0]}
}

func ResetCommandBuffer(c *CommandBuffer, _ uint32) error { return BeginCommandBuffer(c, 0) }

func BeginCommandBuffer(c *CommandBuffer, _ uintptr) error {
	c.reset()
	return nil
}

func EndCommandBuffer(*CommandBuffer) error { return nil }

func CmdExecuteCommands(c *CommandBuffer, handles []vk.Handle) {
	for _, secondary := range findAll[CommandBuffer](handles) {
		c.record(secondary.execute)
	}
}

// CmdSetDeviceMask can only name the one device.
func CmdSetDeviceMask(*CommandBuffer, uint32) {}
