package hostmem

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// ExpectHeap asks for huge pages under the next n bytes by which the Go heap
// grows. A short-lived process otherwise spends a quarter of its time in page faults.
// It works by allocating that room and freeing it again, untouched.
func ExpectHeap(n int) {
	_ = unix.Madvise(make([]byte, n), unix.MADV_HUGEPAGE) // only a hint
	runtime.GC()
}
