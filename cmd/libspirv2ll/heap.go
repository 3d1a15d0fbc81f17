//go:build linux

package main

import "runtime"

// ballast is never touched, so it takes no memory. Go collects whenever its heap has doubled, which
// for a heap as small as a driver's is several times in a compile, or in a few thousand launches.
var ballast = make([]byte, 8<<20)

func init() { runtime.KeepAlive(ballast) }
