package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spirv2ll/spirv2ll/internal/host/textfile"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/internal/optionflag"
	"github.com/spirv2ll/spirv2ll/spirv"
)

const inputHelp = `INPUT is a SPIR-V binary or assembly text, or - for standard input. A source is compiled first:
GLSL (.comp, .glsl, ...) with glslang, HLSL (.hlsl) with dxc or glslang, Slang (.slang) with slangc, WGSL (.wgsl) with
naga or tint, OpenCL C (.cl) with clang, and MLIR's SPIR-V dialect (.mlir) with mlir-translate.`

// inputOptions says how an INPUT becomes one SPIR-V module.
type inputOptions struct {
	optionflag.Source
	links   []string
	remarks bool
	passes  passWatch
	lines   bool // have a front end keep source lines
}

// displayName is how messages name a file.
func displayName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// inFile puts a file's name before an error.
func inFile(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == path {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", displayName(path), err)
}

// readFile reads a file, or standard input for "-".
func readFile(path string) (data []byte, err error) {
	ledger.noteInputs(path)
	if path == "-" {
		data, err = io.ReadAll(os.Stdin)
	} else {
		data, err = os.ReadFile(path)
	}
	return data, cmp.Or(err, textfile.CheckPresent(data))
}

// readBounded is readFile for a module: it stops just past the largest that is accepted.
func readBounded(path string) ([]byte, error) {
	ledger.noteInputs(path)
	file := os.Stdin
	if path != "-" {
		if info, err := os.Stat(path); err != nil || info.Mode().IsRegular() && info.Size() <= spirv.MaxModuleBytes {
			return os.ReadFile(path)
		}
		var err error
		file, err = os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
	}
	return io.ReadAll(io.LimitReader(file, spirv.MaxModuleBytes+1))
}

// readSPIRV returns a module's bytes, after compiling it if it is source code.
// Errors name the file.
func (o *inputOptions) readSPIRV(ctx context.Context, path string) (out toolchain.Output, err error) {
	out.SPIRV, err = readBounded(path)
	if err == nil && len(out.SPIRV) == 0 {
		err = errors.New("the input is empty")
	}
	err = cmp.Or(err, textfile.CheckPresent(out.SPIRV))
	if err != nil {
		return out, inFile(path, err)
	}
	out, err = o.Compile(ctx, toolchain.Source{Text: out.SPIRV, Path: path, Debug: o.lines || o.remarks || o.passes.wantsRemarks})
	return out, inFile(path, err)
}

// readModule returns an input with the modules of --link linked in, and the
// files that were read. Errors name the file.
func (o *inputOptions) readModule(ctx context.Context, path string) (m *spirv.Module, files []string, err error) {
	var modules []*spirv.Module
	var linker spirv.LinkOptions
	for _, file := range append([]string{path}, o.links...) {
		out, err := o.readSPIRV(ctx, file)
		if err != nil {
			return nil, nil, err
		}
		m, err = spirv.Parse(out.SPIRV)
		if err == nil && len(o.links) > 0 {
			err = m.Check()
		}
		if err != nil {
			return nil, nil, inFile(file, err)
		}
		modules, files = append(modules, m), append(append(files, file), out.Includes...)
		linker.Names = append(linker.Names, displayName(file))
	}
	if len(modules) > 1 {
		m, err = linker.Link(modules...)
	}
	return m, files, err
}
