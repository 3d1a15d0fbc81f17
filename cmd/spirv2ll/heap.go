package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
)

// prepareHeap readies the memory that translating a large module will take, and
// puts off the first collection until that is used, since nearly all of it stays live.
func prepareHeap(input string) {
	const smallest, heapPerByte, most = 512 << 10, 24, 1 << 30
	info, err := os.Stat(input)
	if err != nil || info.Size() < smallest || os.Getenv("GOGC") != "" {
		return
	}
	expected := int(min(info.Size()*heapPerByte, most))
	const firstGoal = 4 << 20 // of Go's collector, at 100 percent
	usual := debug.SetGCPercent(expected / firstGoal * 125)
	hostmem.ExpectHeap(expected)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// roomyHeap has the collector run less often while each of many small inputs leaves little that is live.
// It counts the ballast, which is never touched and so takes no memory.
func roomyHeap() (end func()) {
	ballast := make([]byte, 8<<20)
	hostmem.ExpectHeap(5 * len(ballast))
	return func() { runtime.KeepAlive(ballast) }
}
