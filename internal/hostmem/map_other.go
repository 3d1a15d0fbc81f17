//go:build !linux

package hostmem

// Map returns n zero bytes, aligned to 128, for the life of the process.
func Map(n int) ([]byte, error) { return Aligned(n, 128), nil }
