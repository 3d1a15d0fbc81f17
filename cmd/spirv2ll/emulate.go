//go:build gpuemulator

package main

import (
	"os"

	"github.com/spirv2ll/spirv2ll/internal/testkit/emulator"
)

// In a build with this tag, run and conform check the IR for the GPU that
// SPIRV2LL_EMULATE names. docs/gpu.md has the commands.
var _ = func() bool {
	emulator.Install(os.Getenv("SPIRV2LL_EMULATE"))
	return true
}()
