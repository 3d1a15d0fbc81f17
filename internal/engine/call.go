package engine

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
)

// Call is a kernel with what is bound to it. The caller keeps that memory alive and in place.
// Binding one again allocates nothing.
type Call struct {
	Kernel *Kernel
	slots  []abi.Slot
}

// MaxLocalBytes limits each piece of workgroup memory that is sized at dispatch.
const MaxLocalBytes = 256 << 20

// Reset makes it a call of k in which every descriptor is null.
func (c *Call) Reset(k *Kernel) {
	c.Kernel, c.slots = k, slices.Grow(c.slots[:0], len(k.Params))
	for i := range k.Params {
		c.slots = append(c.slots, unbound(&k.Params[i]))
	}
}

// Set binds a parameter. For workgroup memory only the size counts.
func (c *Call) Set(param int, slot abi.Slot) { c.slots[param] = slot }

// Slot returns what a parameter is bound to.
func (c *Call) Slot(param int) abi.Slot { return c.slots[param] }

// SetTables binds a shader's resources from a table for each set. Where a table is nil or lacks the binding, nothing changes.
func (c *Call) SetTables(sets []*Table) {
	for i := range c.Kernel.Params {
		p := &c.Kernel.Params[i]
		if !p.IsDescriptor() || int(p.Set) >= len(sets) || sets[p.Set] == nil {
			continue
		}
		switch slots := sets[p.Set].slotsFor(p); {
		case len(slots) == 0:
		case p.IsArray:
			c.slots[i] = abi.Slot{Address: uintptr(unsafe.Pointer(&slots[0])), Size: uint64(len(slots))}
		default:
			c.slots[i] = slots[0]
		}
	}
}

// place copies the slots for a launch, and gives workgroup memory its offsets. It returns the size of an arena.
func (c *Call) place(local [3]uint32, into *[]abi.Slot) (arenaBytes int, err error) {
	*into = append((*into)[:0], c.slots...)
	k, slots := c.Kernel, *into
	end, shared := k.ArenaBytes(local), -1
	for i := range k.Params {
		switch p, size := &k.Params[i], slots[i].Size; {
		case p.Kind == abi.Value && slots[i].Address == 0:
			return 0, fmt.Errorf("%w: argument %d has no value", ErrLaunch, p.Arg)
		case p.Kind == abi.Buffer && !k.Shader && !k.Made.LargeBuffers && size > abi.MaxBufferBytes:
			return 0, fmt.Errorf("%w: the kernel was compiled for buffers of up to %d bytes", ErrLaunch, abi.MaxBufferBytes)
		case p.Kind != abi.Local:
		case size > MaxLocalBytes:
			return 0, fmt.Errorf("%w: local memory can have 0 to %d bytes, not %d", ErrLaunch, MaxLocalBytes, size)
		case p.Arg < 0 && shared >= 0 && slots[shared].Size == size: // all extern __shared__ arrays are one
			slots[i] = slots[shared]
		default:
			slots[i].Address = uintptr(end)
			end += (size + abi.ArenaAlign - 1) &^ (abi.ArenaAlign - 1)
			if p.Arg < 0 {
				shared = i
			}
		}
	}
	return int(end), nil
}
