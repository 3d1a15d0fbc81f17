//go:build linux

package main

// #include <stdint.h>
// uintptr_t vulkan_functions(void);
import "C"

import (
	"sync"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/vulkan"
)

var startVulkan = sync.OnceFunc(func() { vulkan.SetFunctions(uintptr(C.vulkan_functions())) })

//export callVulkan
func callVulkan(number C.int, words *C.uintptr_t) C.uintptr_t {
	startVulkan()
	return C.uintptr_t(vulkan.Call(int(number), (*[vulkan.MaxWords]uintptr)(unsafe.Pointer(words))))
}
