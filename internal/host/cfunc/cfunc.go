// Package cfunc loads shared libraries and calls C functions, without cgo.
package cfunc

import (
	"unsafe"

	"github.com/ebitengine/purego"
)

// Func is the address of a C function whose arguments and result are integers
// or pointers.
type Func uintptr

// Call runs f on the thread's C stack. Go memory whose address is converted to
// uintptr in the argument list stays in place until the call returns.
//
//go:uintptrescapes
func (f Func) Call(args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(uintptr(f), args...)
	return result
}

// Library is a shared library. It stays loaded for the life of the process.
type Library struct{ handle uintptr }

// CString returns s with a terminating zero.
func CString(s string) *byte {
	b := make([]byte, len(s)+1)
	copy(b, s)
	return &b[0]
}

// Bytes views n bytes of C memory.
func Bytes(address, n uintptr) []byte {
	if address == 0 {
		return nil
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), n)
}

// String copies a zero-terminated C string.
func String(address uintptr) string {
	if address == 0 {
		return ""
	}
	var n uintptr
	for Bytes(address+n, 1)[0] != 0 {
		n++
	}
	return string(Bytes(address, n))
}
