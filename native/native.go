// Package native compiles SPIR-V to bitcode, assembly, an object file or a
// shared library, with the libLLVM that is installed.
package native

import (
	"context"
	"fmt"
	"strings"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/internal/translation"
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
		return translation.Wrong("the format is out of range")
	case o.Target == spirv2ll.TargetSPIRV && o.Format != Bitcode:
		return translation.Wrong("target spirv has no machine code; use target cpu, nvptx or amdgpu")
	case o.Target == spirv2ll.TargetNVPTX && o.Format == SharedLibrary:
		return translation.Wrong("target nvptx has no shared libraries; emit asm for PTX, or obj for a cubin")
	}
	return (*translation.Options)(&o.Options).Check()
}

// Compile translates m and has LLVM optimise and compile it.
func Compile(ctx context.Context, m *spirv.Module, opts Options) ([]byte, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	library, err := llvm.Load()
	if err != nil {
		return nil, err
	}
	if opts.Format == Bitcode && opts.LLVMVersion != 0 && opts.LLVMVersion < library.Version {
		return nil, fmt.Errorf("LLVM %d cannot be relied on to read bitcode from LLVM %d; write text, or set SPIRV2LL_LLVM=%[1]d to use its library",
			opts.LLVMVersion, library.Version)
	}
	var machine *llvm.Machine
	if opts.Target != spirv2ll.TargetSPIRV {
		if machine, err = library.NewMachine(opts.machine(library)); err != nil {
			return nil, err
		}
		defer machine.Close()
	}
	opts.LLVMVersion = library.Version
	result, err := translation.Compile(ctx, m, translation.Options(opts.Options))
	if err != nil {
		return nil, err
	}
	text := result.Module.AppendLL(nil, library.Version)
	if opts.Intermediate != nil {
		opts.Intermediate(".ll", text)
	}
	module, err := library.Parse(text)
	if err != nil {
		return nil, err
	}
	defer module.Close()
	if err := module.RunPasses(result.Passes, machine); err != nil {
		return nil, err
	}
	if opts.Intermediate != nil {
		opts.Intermediate(".opt.ll", []byte(module.Text()))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	switch opts.Format {
	case Bitcode:
		return module.Bitcode(), nil
	case Assembly:
		return module.Assembly(machine)
	}
	if opts.Target == spirv2ll.TargetNVPTX {
		ptx, err := module.Assembly(machine)
		if err != nil {
			return nil, err
		}
		return toolchain.Cubin(ctx, ptx, machine.CPU)
	}
	object, err := module.Object(machine)
	if err != nil || opts.Format == Object {
		return object, err
	}
	if opts.Intermediate != nil {
		opts.Intermediate(".o", object)
	}
	return toolchain.SharedLibrary(ctx, object, architecture(machine.Triple) != architecture(library.HostTriple()))
}

func architecture(triple string) string {
	arch, _, _ := strings.Cut(triple, "-")
	return arch
}

func (o *Options) machine(library *llvm.Library) llvm.Target {
	t := llvm.Target{Triple: o.Triple, CPU: o.CPU, OptLevel: translation.OptLevel(o.Optimization)}
	switch o.Target {
	case spirv2ll.TargetNVPTX:
		t.Features = llvm.PTXVersion(library.Version, o.CPU)
		if t.Triple == "" {
			t.Triple = "nvptx64-nvidia-cuda"
		}
	case spirv2ll.TargetAMDGPU:
		if t.Triple == "" {
			t.Triple = "amdgcn-amd-amdhsa"
		}
	}
	return t
}
