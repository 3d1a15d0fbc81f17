// Package spirv2ll translates SPIR-V to LLVM IR. It is pure Go and never loads
// LLVM. Package native goes on to machine code, and package compute runs it.
//
// A fault in a module is a [*spirv.Error], which has the place and says whether
// the module is malformed, unsupported or over a limit. All functions are safe
// for concurrent use.
package spirv2ll

import (
	"context"

	"github.com/spirv2ll/spirv2ll/internal/cheader"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Translate returns LLVM assembly for a SPIR-V binary or assembly text.
func Translate(ctx context.Context, input []byte, opts Options) ([]byte, error) {
	m, err := spirv.Parse(input)
	if err != nil {
		return nil, err
	}
	ir, err := TranslateModule(ctx, m, opts)
	if err != nil {
		return nil, err
	}
	return ir.AppendLL(nil, opts.LLVMVersion), nil
}

// TranslateModule returns the IR for a decoded module, ready to be printed.
func TranslateModule(ctx context.Context, m *spirv.Module, opts Options) (*llvmgen.Module, error) {
	result, err := pipeline.Compile(ctx, m, opts)
	if err != nil {
		return nil, err
	}
	return (*llvmgen.Module)(result.Module), nil
}

// Header returns a C and C++ header for the code that the same module and
// options give. The target must be [TargetCPU]. It does not depend on the
// processor, the lanes, the barrier mode or the workgroup size.
func Header(ctx context.Context, m *spirv.Module, opts Options) ([]byte, error) {
	if opts.Target != TargetCPU {
		return nil, options.Wrong("a header is for target cpu")
	}
	result, err := pipeline.Compile(ctx, m, opts)
	if err != nil {
		return nil, err
	}
	properties, err := m.Reflect(spirv.ReflectOptions{Entry: opts.Entry, Specs: opts.Specs})
	if err != nil {
		return nil, err
	}
	return cheader.Write(result.Kernels, properties), nil
}
