package opencl

import (
	"cmp"
	"math/bits"
	"runtime"
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

// Kernels reach all of the process's memory, so shared virtual memory is only memory that is aligned.

func SVMAlloc(c *Context, flags, size uint64, align uint32) uintptr {
	const grain = cl.MEM_SVM_FINE_GRAIN_BUFFER | cl.MEM_SVM_ATOMICS
	if flags&^(kernelAccess|grain) != 0 || checkFlags(flags&^grain) != nil || flags&grain == cl.MEM_SVM_ATOMICS ||
		size == 0 || size > maxAllocation() || bits.OnesCount32(align) > 1 {
		return 0
	}
	block, err := hostmem.Allocate(size, max(uint64(align), baseAlign))
	if err != nil {
		return 0
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shared[hostmem.Address(block.Data)] = block
	return hostmem.Address(block.Data)
}

func SVMFree(c *Context, address uintptr) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shared[address].Free()
	delete(c.shared, address)
}

// sharedFrom returns the bytes from an address to the end of what SVMAlloc gave round it.
func (c *Context) sharedFrom(address uintptr) (bytes uint64, isShared bool) {
	if address == 0 {
		return 0, false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for start, block := range c.shared {
		if address-start < uintptr(len(block.Data)) {
			return uint64(len(block.Data)) - uint64(address-start), true
		}
	}
	return 0, false
}

func EnqueueSVMFree(q *Queue, list List[uintptr], free Callback, o Order) error {
	if !list.isConsistent() {
		return cl.INVALID_VALUE
	}
	addresses := slices.Clone(list.items())
	return q.enqueue(cl.COMMAND_SVM_FREE, false, o, func() error {
		if free.Function != 0 {
			free.call(uintptr(q.handle), uintptr(len(addresses)), addressOf(unsafe.SliceData(addresses)))
			runtime.KeepAlive(addresses)
			return nil
		}
		for _, address := range addresses {
			SVMFree(q.context, address)
		}
		return nil
	})
}

func EnqueueSVMMemcpy(q *Queue, isBlocking bool, target, source uintptr, size uint64, o Order) error {
	to, targetErr := line(target, anywhere, 0, size)
	from, sourceErr := line(source, anywhere, 0, size)
	if err := cmp.Or(targetErr, sourceErr); err != nil && size > 0 {
		return err
	}
	if to.Overlaps(from) {
		return cl.MEM_COPY_OVERLAP
	}
	return q.enqueueCopy(cl.COMMAND_SVM_MEMCPY, isBlocking, to, from, o)
}

func EnqueueSVMMemFill(q *Queue, target, pattern uintptr, patternSize, size uint64, o Order) error {
	bytes, err := readPattern(pattern, patternSize, uint64(target), size)
	if err != nil {
		return err
	}
	to, err := line(target, anywhere, 0, size)
	if err != nil && size > 0 {
		return err
	}
	return q.enqueueFill(cl.COMMAND_SVM_MEMFILL, to, bytes, o)
}

func EnqueueSVMMap(q *Queue, isBlocking bool, flags uint64, address uintptr, size uint64, o Order) error {
	if address == 0 || size == 0 || checkMapFlags(flags) != nil {
		return cl.INVALID_VALUE
	}
	return q.enqueue(cl.COMMAND_SVM_MAP, isBlocking, o, nil)
}

func EnqueueSVMUnmap(q *Queue, address uintptr, o Order) error {
	if address == 0 {
		return cl.INVALID_VALUE
	}
	return q.enqueue(cl.COMMAND_SVM_UNMAP, false, o, nil)
}

func EnqueueSVMMigrateMem(q *Queue, list List[uintptr], sizes *uint64, flags uint64, o Order) error {
	if len(list.items()) == 0 || slices.Contains(list.items(), 0) || flags&^migrationFlags != 0 {
		return cl.INVALID_VALUE
	}
	for i, size := range arrayAt(sizes, list.Count) {
		if bytes, isShared := q.context.sharedFrom(list.items()[i]); isShared && size > bytes {
			return cl.INVALID_VALUE
		}
	}
	return q.enqueue(cl.COMMAND_SVM_MIGRATE_MEM, false, o, nil)
}
