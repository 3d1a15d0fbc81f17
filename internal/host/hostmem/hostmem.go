// Package hostmem allocates memory that suits kernels.
package hostmem

import "unsafe"

// Aligned returns n zero bytes of the Go heap at a multiple of align, which is
// a power of two. The slice has an address even when n is 0.
func Aligned(n, align int) []byte {
	b := make([]byte, n+align)
	skip := int(-Address(b) & uintptr(align-1))
	return b[skip : skip+n]
}

// Address returns where b starts.
func Address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }
