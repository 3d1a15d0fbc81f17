//go:build linux

// Libspirv2ll is the shared library that holds the C API, and the OpenCL and Vulkan drivers. tools/install builds it, with -buildmode=c-shared.
//
// Each entry point is a C function that comes into Go between enter and leave, of host.h.
package main

// #cgo CFLAGS: -O2 -fvisibility=hidden -Wall -Wextra -Wno-unused-parameter
import "C"

import "runtime"

// ballast is never touched, so it takes no memory. Go collects whenever its heap has doubled, which
// for a heap as small as a driver's is several times in a compile, or in a few thousand launches.
var ballast = make([]byte, 8<<20)

func main() { runtime.KeepAlive(ballast) }
