//go:build !linux

package hostmem

// ExpectHeap does nothing here.
func ExpectHeap(int) {}
