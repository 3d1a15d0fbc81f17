package hostmem

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// ExpectHeap asks for huge pages under the next n bytes by which the Go heap
// grows. A short-lived process otherwise spends a quarter of its time in page faults.
// It works by allocating that room and freeing it again, untouched. Another core then has most of it backed.
func ExpectHeap(n int) {
	room := make([]byte, n)
	start := Address(room)
	adviseHugePages(room)
	runtime.GC()
	go func() { _, _, _ = unix.Syscall(unix.SYS_MADVISE, start, uintptr(n/4*3), unix.MADV_POPULATE_WRITE) }() // which changes no byte
}
