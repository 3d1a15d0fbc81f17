//go:build linux

package main

// #include <stdint.h>
// uintptr_t opencl_dispatch_table(void);
import "C"

import (
	"sync"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/opencl"
)

var startOpenCL = sync.OnceFunc(func() { opencl.SetDispatchTable(uintptr(C.opencl_dispatch_table())) })

//export callOpenCL
func callOpenCL(entry C.int, words *C.uintptr_t) C.uintptr_t {
	startOpenCL()
	return C.uintptr_t(opencl.Call(int(entry), (*[opencl.MaxWords]uintptr)(unsafe.Pointer(words))))
}
