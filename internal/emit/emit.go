// Package emit writes a module in one of the formats of --emit, for the command and for the C library.
package emit

import (
	"context"
	"slices"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/internal/backend/amdgpu"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/native"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Format is a value of --emit.
type Format uint8

// The formats.
const (
	LL Format = iota
	MLIR
	Bitcode
	Assembly
	Object
	Shared
	Header
)

var formats = [...]struct {
	name                string
	extensions          []string // the first is the usual one
	needsLLVM, isBinary bool
	native              native.Format
}{
	LL:       {name: "ll", extensions: []string{".ll"}},
	MLIR:     {name: "mlir", extensions: []string{".mlir"}},
	Bitcode:  {"bc", []string{".bc"}, true, true, native.Bitcode},
	Assembly: {"asm", []string{".s", ".ptx", ".asm"}, true, false, native.Assembly},
	Object:   {"obj", []string{".o", ".obj", ".cubin"}, true, true, native.Object},
	Shared:   {"so", []string{".so", ".dylib", ".hsaco"}, true, true, native.SharedLibrary},
	Header:   {name: "header", extensions: []string{".h", ".hpp"}},
}

// Names lists the formats in order.
func Names() (names []string) {
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

// ByExtension returns the format that a file's extension stands for, which is in lower case.
func ByExtension(extension string) Format {
	for i, f := range formats {
		if slices.Contains(f.extensions, extension) {
			return Format(i)
		}
	}
	return LL
}

func (f Format) String() string { return formats[f].name }

// NeedsLLVM reports whether libLLVM writes it.
func (f Format) NeedsLLVM() bool { return formats[f].needsLLVM }

// IsBinary reports whether it is not text.
func (f Format) IsBinary() bool { return formats[f].isBinary }

// Extension returns the usual one.
func (f Format) Extension(target spirv2ll.Target) string {
	if f == Assembly && target == spirv2ll.TargetNVPTX {
		return ".ptx"
	}
	return formats[f].extensions[0]
}

// mlirVersion is the release of LLVM whose dialect the MLIR printer writes.
const mlirVersion = 22

// Check reports options that do not suit the format, and sets the version of LLVM if the format decides that.
func (f Format) Check(o *spirv2ll.Options) error {
	if f == MLIR && o.LLVMVersion != 0 && o.LLVMVersion < mlirVersion {
		return options.Wrong("MLIR is written for LLVM %d, so --llvm-version %d cannot hold", mlirVersion, o.LLVMVersion)
	}
	if f == MLIR {
		o.LLVMVersion = mlirVersion
	}
	if f.NeedsLLVM() {
		return (&native.Options{Options: *o, Format: formats[f].native}).Check()
	}
	return pipeline.Check(o)
}

// Render needs options that have been through Check. keep, if not nil, gets the stages on the way through LLVM.
func (f Format) Render(ctx context.Context, m *spirv.Module, o spirv2ll.Options, keep func(suffix string, data []byte)) ([]byte, error) {
	if f.NeedsLLVM() {
		return native.Compile(ctx, m, native.Options{Options: o, Format: formats[f].native, Intermediate: keep})
	}
	if f == Header {
		return spirv2ll.Header(ctx, m, o)
	}
	ir, err := spirv2ll.TranslateModule(ctx, m, o)
	switch {
	case err != nil:
		return nil, err
	case f == MLIR && slices.ContainsFunc(ir.Metadata, isPrintfFormats):
		return nil, m.Errorf(spirv.Unsupported, nil, "printf in MLIR for amdgpu, since MLIR cannot carry %s; --emit ll keeps it", amdgpu.PrintfFormats)
	case f == MLIR:
		return ir.AppendMLIR(nil), nil
	}
	return ir.AppendLL(nil, o.LLVMVersion), nil
}

func isPrintfFormats(list ir.NamedNode) bool { return list.Name == amdgpu.PrintfFormats }
