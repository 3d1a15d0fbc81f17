package hostmem

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// ExpectHeap asks for huge pages under the next n bytes by which the Go heap
// grows. A short-lived process otherwise spends a quarter of its time in page faults.
// It works by allocating that room and freeing it again, untouched. Another core, if there is one, then has it backed.
func ExpectHeap(n int) {
	room := make([]byte, n)
	start := Address(room)
	adviseHugePages(room)
	runtime.GC()
	if runtime.GOMAXPROCS(0) > 1 {
		go populate(start+2*hugePage, start+uintptr(n)) // the caller is about to touch the first pages, which both would clear
	}
}

// populate changes no byte. It goes in steps, since no other thread can map memory during one.
func populate(from, to uintptr) {
	for ; from < to; from += hugePage {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, from, min(hugePage, to-from), unix.MADV_POPULATE_WRITE) // only a hint
	}
}
