//go:build gpuemulator

package engine

import (
	"os"

	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/testkit/emulator"
)

// defaultTranslator has run and conform check the IR for the GPU that SPIRV2LL_EMULATE names. docs/gpu.md has the commands.
func defaultTranslator() pipeline.Translator {
	return emulator.Translator(os.Getenv("SPIRV2LL_EMULATE"))
}
