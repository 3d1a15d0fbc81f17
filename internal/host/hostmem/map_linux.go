package hostmem

import (
	"fmt"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

const (
	hugePage = 2 << 20
	// Streams that start at one offset in their pages compete for the same cache
	// sets, and their loads wait on each other's stores. Successive large buffers
	// are shifted against each other by a step that is odd in both respects.
	staggerStep  = 17<<12 + 5<<7
	staggerSlots = 8
)

var mapped atomic.Uint32

// Map returns n zero bytes, aligned to 128, and a function that frees them.
// Large buffers get huge pages, all are backed before they are returned, and an
// access far outside one faults.
func Map(n int) (data []byte, free func(), err error) {
	page, offset := os.Getpagesize(), 0
	if n >= hugePage/8 {
		page, offset = hugePage, int(mapped.Add(1)%staggerSlots)*staggerStep
	}
	size := (offset + n + page) &^ (page - 1)
	whole, err := unix.Mmap(-1, 0, size+2*hugePage, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot allocate %d bytes: %w", n, err)
	}
	free = func() { _ = unix.Munmap(whole) } // it fails only for what is not mapped
	region := whole[hugePage-int(Address(whole)%hugePage):][:size]
	if err := unix.Mprotect(region, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		free()
		return nil, nil, fmt.Errorf("cannot allocate %d bytes: %w", n, err)
	}
	_ = unix.Madvise(region, unix.MADV_HUGEPAGE) // only a hint
	for i := offset; i < offset+n; i += 4096 {
		region[i] = 0
	}
	return region[offset : offset+n], free, nil
}
