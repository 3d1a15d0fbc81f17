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

// Sparse returns the address of n zero bytes, of which only the pages that are written take memory. Given an earlier result, it clears that.
func Sparse(earlier uintptr, n uint64) (uintptr, error) {
	flags := unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE
	if earlier != 0 {
		flags |= unix.MAP_FIXED
	}
	address, _, errno := unix.Syscall6(unix.SYS_MMAP, earlier, uintptr(n), unix.PROT_READ|unix.PROT_WRITE, uintptr(flags), ^uintptr(0), 0)
	if errno != 0 {
		return 0, fmt.Errorf("cannot reserve %d bytes of addresses: %w", n, errno)
	}
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, address, uintptr(n), unix.MADV_DONTDUMP) // a core file would never end
	return address, nil
}
