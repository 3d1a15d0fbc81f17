package toolchain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/host/textfile"
	"github.com/spirv2ll/spirv2ll/spirv"
)

const bytecodeMagic = "ML\xefR"

// IsMLIR reports whether a file's name or contents are MLIR's.
func IsMLIR(path string, data []byte) bool {
	if strings.EqualFold(filepath.Ext(path), ".mlir") || bytes.HasPrefix(data, []byte(bytecodeMagic)) {
		return true
	}
	return bytes.Contains(data, []byte("spirv.module")) && bytes.IndexByte(data, 0) < 0 && !bytes.Contains(data, []byte("OpMemoryModel"))
}

// MLIR serialises each spirv.module of a file, and links them.
func MLIR(ctx context.Context, source Source) (Output, error) {
	text, name := source.Text, "input.mlir"
	if !bytes.HasPrefix(text, []byte(bytecodeMagic)) {
		text = textfile.Decode(text)
	}
	if base := filepath.Base(source.Path); strings.EqualFold(filepath.Ext(base), ".mlir") && !strings.ContainsAny(base[:1], "-@") {
		name = base // for the tools' messages
	}
	modules, err := serialiseAll(ctx, text, name)
	if err != nil {
		return Output{}, err
	}
	m := modules[0]
	if len(modules) > 1 {
		m, err = spirv.LinkOptions{KeepUnresolved: true}.Link(modules...)
		if err != nil {
			return Output{}, err
		}
	}
	exportFunctions(m)
	return Output{SPIRV: m.Encode()}, nil
}

// serialiseAll needs only mlir-translate for a complete module that stands alone. mlir-opt takes any other out of what is round it.
func serialiseAll(ctx context.Context, text []byte, name string) ([]*spirv.Module, error) {
	m, err := serialise(ctx, text, name)
	if err == nil || ctx.Err() != nil || errors.Is(err, ErrMissing) {
		return []*spirv.Module{m}, err
	}
	if _, missing := MLIROpt.Find(); missing != nil {
		return nil, errors.Join(err, missing)
	}
	texts, err := extractModules(ctx, text, name)
	if err != nil {
		return nil, err
	}
	modules := make([]*spirv.Module, len(texts))
	for i, text := range texts {
		modules[i], err = serialise(ctx, []byte(text), name)
		if err != nil {
			return nil, err
		}
	}
	return modules, nil
}

func serialise(ctx context.Context, text []byte, name string) (*spirv.Module, error) {
	binary, err := MLIRTranslate.convert(ctx, text, name, outputName, "--no-implicit-module", "--serialize-spirv")
	if err != nil {
		return nil, err
	}
	return spirv.Decode(binary)
}

// exportFunctions keeps the functions of a module without entry points visible, as they are in MLIR.
func exportFunctions(m *spirv.Module) {
	names, afterNames := map[spirv.ID][]uint32{}, 0
	var exports []spirv.Instruction
	for i, in := range m.Instructions {
		switch {
		case in.Op == spirv.OpEntryPoint:
			return
		case in.Op == spirv.OpName:
			names[spirv.ID(in.Operands[0])], afterNames = in.Operands[1:], i+1
		case in.Op == spirv.OpDecorate && spirv.Decoration(in.Operands[1]) == spirv.DecorationLinkageAttributes:
			delete(names, spirv.ID(in.Operands[0]))
		case in.Op == spirv.OpFunction && names[in.Result] != nil:
			operands := slices.Concat([]uint32{uint32(in.Result), uint32(spirv.DecorationLinkageAttributes)}, names[in.Result])
			exports = append(exports, spirv.Instruction{Op: spirv.OpDecorate, Operands: append(operands, uint32(spirv.LinkageTypeExport))})
		}
	}
	m.Instructions = slices.Insert(m.Instructions, afterNames, exports...)
	isLinkage := func(in spirv.Instruction) bool {
		return in.Op == spirv.OpCapability && spirv.Capability(in.Operands[0]) == spirv.CapabilityLinkage
	}
	if !slices.ContainsFunc(m.Instructions, isLinkage) {
		m.Instructions = slices.Insert(m.Instructions, 0, spirv.Instruction{Op: spirv.OpCapability, Operands: []uint32{uint32(spirv.CapabilityLinkage)}})
	}
}

// lowerABI makes variables and entry points of a converted kernel's attributes, whether or not its module is in a gpu.module.
const lowerABI = "--pass-pipeline=builtin.module(spirv.module(spirv-lower-abi-attrs),any(spirv.module(spirv-lower-abi-attrs)))"

// extractModules returns the text of each spirv.module, ready to be serialised.
func extractModules(ctx context.Context, text []byte, name string) (modules []string, err error) {
	options := []string{"--allow-unregistered-dialect", "--mlir-print-local-scope", "--mlir-print-debuginfo"}
	if bytes.Contains(text, []byte("_abi")) {
		options = append(options, lowerABI)
	}
	printed, err := MLIROpt.convert(ctx, text, name, "printed", options...)
	if err != nil {
		return nil, err
	}
	// MLIR prints an operation's last line at the indentation of its first, and a string on one line.
	opening := regexp.MustCompile(`(?m)^( *)spirv\.module .*\{$`)
	for _, at := range opening.FindAllSubmatchIndex(printed, -1) {
		header, indentation := string(printed[at[0]:at[1]]), string(printed[at[2]:at[3]])
		body, _, _ := strings.Cut(string(printed[at[1]:]), "\n"+indentation+"}")
		modules = append(modules, withRequirements(header)+body+"\n}\n")
	}
	if len(modules) == 0 {
		return nil, errors.New("it has no spirv.module; for a gpu.module, run mlir-opt --convert-gpu-to-spirv first")
	}
	return modules, nil
}

// withRequirements gives a module's first line the version and capabilities without which it cannot be serialised.
func withRequirements(header string) string {
	models := regexp.MustCompile(` (Logical|Physical\w+) (\w+)( requires)?`).FindStringSubmatch(header)
	if models == nil || models[3] != "" {
		return header
	}
	capabilities := "Shader"
	if models[2] == "OpenCL" {
		capabilities = "Kernel, Addresses"
	}
	return strings.Replace(header, models[0], fmt.Sprintf("%s requires #spirv.vce<v1.3, [%s], []>", models[0], capabilities), 1)
}
