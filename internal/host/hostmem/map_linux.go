package hostmem

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// Map returns n zero bytes, aligned to 128, and a function that frees them.
// Large buffers get huge pages, all are backed before they are returned, and an
// access far outside one faults.
func Map(n int) (data []byte, free func(), err error) {
	page, offset := os.Getpagesize(), 0
	if n >= hugePage/8 {
		page, offset = hugePage, stagger(n)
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
	adviseHugePages(region)
	for i := offset; i < offset+n; i += 4096 {
		region[i] = 0
	}
	return region[offset : offset+n], free, nil
}

func adviseHugePages(region []byte) { _ = unix.Madvise(region, unix.MADV_HUGEPAGE) } // only a hint
