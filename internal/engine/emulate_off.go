//go:build !gpuemulator

package engine

import "github.com/spirv2ll/spirv2ll/internal/pipeline"

// defaultTranslator is nil for the CPU target, which is the only one that a released command runs.
func defaultTranslator() pipeline.Translator { return nil }
