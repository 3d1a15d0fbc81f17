package hostmem

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
)

const (
	hugePage = 2 << 20
	// Streams that start at one offset in their pages compete for the same cache
	// sets, and their loads wait on each other's stores. Successive large buffers
	// are shifted against each other by a step that is odd in both respects.
	staggerStep  = 17<<12 + 5<<7
	staggerSlots = 8
)

var staggered atomic.Uint32

// stagger returns where a buffer of n bytes is to start in its first page.
func stagger(n int) int {
	if n < hugePage/8 {
		return 0
	}
	return int(staggered.Add(1)%staggerSlots) * staggerStep
}

// Block is memory from the C library, for a driver's objects: it is used again as soon as
// it is freed, and running out is an error. The zero value has none.
type Block struct {
	Data  []byte
	whole uintptr
}

type allocator struct{ malloc, free cfunc.Func }

var libc = sync.OnceValues(func() (allocator, error) {
	library, err := cfunc.Open(cfunc.RuntimeName())
	if err != nil {
		return allocator{}, err
	}
	return allocator{library.Lookup("malloc"), library.Lookup("free")}, nil
})

// Allocate returns n bytes of any value, at a multiple of align.
func Allocate(n, align uint64) (Block, error) {
	const slack = 256 // GPUs forgive a small overrun, so programs have them
	c, err := libc()
	if err != nil {
		return Block{}, err
	}
	skip := uintptr(stagger(int(n)))
	whole := c.malloc.Call(skip + uintptr(align+n+slack))
	if whole == 0 {
		return Block{}, fmt.Errorf("cannot allocate %d bytes", n)
	}
	start := (whole + skip + uintptr(align) - 1) &^ uintptr(align-1)
	if first := (start + 4095) &^ 4095; n > 2*hugePage {
		adviseHugePages(cfunc.Bytes(first, start+uintptr(n)-first))
	}
	return Block{cfunc.Bytes(start, uintptr(n)), whole}, nil
}

// Free gives the memory back.
func (b Block) Free() {
	if b.whole != 0 {
		c, _ := libc() // it gave the block
		c.free.Call(b.whole)
	}
}
