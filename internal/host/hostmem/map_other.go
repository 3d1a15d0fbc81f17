//go:build !linux

package hostmem

// Map returns n zero bytes, aligned to 128, and a function that frees them.
func Map(n int) (data []byte, free func(), err error) { return Aligned(n, 128), func() {}, nil }

func adviseHugePages([]byte) {}

// Sparse has no such memory here, and gives 0.
func Sparse(uintptr, uint64) (uintptr, error) { return 0, nil }
