// Package native compiles SPIR-V to bitcode, assembly, an object file or a
// shared library, with the libLLVM that is installed.
package native

import (
	"context"
	"fmt"
	"strings"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/codegen"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// ErrNoLLVM is wrapped by the error when no usable libLLVM is installed.
var ErrNoLLVM = llvm.ErrNotFound

// Format is a kind of output.
type Format uint8

// The formats. TargetSPIRV has only Bitcode, and TargetNVPTX no SharedLibrary.
// Its Object is a cubin, which needs ptxas.
const (
	Object Format = iota
	Assembly
	Bitcode
	SharedLibrary // needs a linker
)

// Options says what to compile to. Only the library's own LLVM and later ones
// read its bitcode, so for that format an older LLVMVersion is refused.
type Options struct {
	spirv2ll.Options
	Format Format
	// Intermediate, if set, is given each stage on the way, with a suffix for
	// its file: ".ll", ".opt.ll" and ".o".
	Intermediate func(suffix string, data []byte)
}

// Check reports options that have no meaning, as Compile would.
func (o *Options) Check() error {
	switch {
	case o.Format > SharedLibrary:
		return options.Wrong("the format is out of range")
	case o.Target == spirv2ll.TargetSPIRV && o.Format != Bitcode:
		return options.Wrong("target spirv has no machine code; use target cpu, nvptx or amdgpu")
	case o.Target == spirv2ll.TargetNVPTX && o.Format == SharedLibrary:
		return options.Wrong("target nvptx has no shared libraries; emit asm for PTX, or obj for a cubin")
	}
	return pipeline.Check(&o.Options)
}

// Compile translates m and has LLVM optimise and compile it.
func Compile(ctx context.Context, m *spirv.Module, opts Options) ([]byte, error) {
	code, _, err := compile(ctx, m, opts)
	return code, err
}

func compile(ctx context.Context, m *spirv.Module, opts Options) ([]byte, []abi.Kernel, error) {
	if err := opts.Check(); err != nil {
		return nil, nil, err
	}
	library, err := llvm.Load()
	if err != nil {
		return nil, nil, err
	}
	if opts.Format == Bitcode && opts.LLVMVersion != 0 && opts.LLVMVersion < library.Version {
		return nil, nil, fmt.Errorf("LLVM %d cannot be relied on to read bitcode from LLVM %d; write text, or set SPIRV2LL_LLVM=%[1]d to use its library",
			opts.LLVMVersion, library.Version)
	}
	target, err := resolveTarget(library, &opts.Options)
	if err != nil {
		return nil, nil, err
	}
	opts.LLVMVersion = library.Version
	result, err := pipeline.Compile(ctx, m, opts.Options)
	if err != nil {
		return nil, nil, err
	}
	output := [...]llvm.Output{Object: llvm.Object, Assembly: llvm.Assembly, Bitcode: llvm.Bitcode, SharedLibrary: llvm.Object}[opts.Format]
	isCubin := opts.Target == spirv2ll.TargetNVPTX && opts.Format == Object
	if isCubin {
		output = llvm.Assembly
	}
	code, err := codegen.Generate(ctx, result, &opts.Options, output, opts.Intermediate)
	switch {
	case err != nil:
	case isCubin:
		code, err = toolchain.Cubin(ctx, code, target.CPU)
	case opts.Format == SharedLibrary:
		if opts.Intermediate != nil {
			opts.Intermediate(".o", code)
		}
		code, err = toolchain.SharedLibrary(ctx, code, architecture(target.Triple) != architecture(library.HostTriple()))
	}
	return code, result.Kernels, err
}

// resolveTarget fills in the defaults, and refuses a processor that this LLVM lacks before any work is done.
func resolveTarget(library *llvm.Library, o *options.Options) (llvm.Target, error) {
	target := codegen.Target(library, o)
	if target == nil {
		return llvm.Target{}, nil
	}
	machine, err := library.NewMachine(*target)
	if err != nil {
		return llvm.Target{}, err
	}
	defer machine.Close()
	return machine.Target, nil
}

func architecture(triple string) string {
	arch, _, _ := strings.Cut(triple, "-")
	return arch
}
