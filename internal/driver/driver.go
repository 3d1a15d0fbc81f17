// Package driver takes a module through checking, lowering and a target.
package driver

import (
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Result is a translated module.
type Result struct {
	Module  *llvmgen.Module
	Kernels []abi.Kernel // for the CPU target
	Passes  string       // the pipeline for LLVM's optimiser that suits the module
}

// Compile translates m.
func Compile(m *spirv.Module, _ Options) (*Result, error) {
	return nil, m.Errorf(spirv.Unsupported, nil, "no target is built in")
}
