// Package toolchain runs the outside programs that we can use: the compilers of shaders, clang,
// llvm-spirv, spirv-opt, MLIR's tools, ptxas and a linker. No argument passes through a shell.
package toolchain

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
)

// ErrMissing reports that a tool is not installed.
var ErrMissing = errors.New("missing tool")

// Tool is an outside program.
type Tool struct {
	Name    string
	Purpose string
	Env     string // the variable that names another copy
	Install string
	// commands are tried in order.
	commands func() []string
	// options matches those of its own that a user may give.
	options string
}

// The tools.
var (
	Glslang = Tool{
		Name: "glslang", Purpose: "GLSL", Env: "SPIRV2LL_GLSLANG",
		Install:  "apt install glslang-tools, or for a current one: micromamba install -c conda-forge glslang",
		commands: func() []string { return []string{"glslang", "glslangValidator"} },
		options: `-[Rrwg]|-O[sd]?|-g0|-gVS?|-e|-P#[ \w:]+|--(auto-map|auto-sampled|hlsl|shift|resource-set|set|relax|flatten)[a-z0-9-]+|--a(mb|ml)|` +
			`--s(ib|sb|bb|tb|ub|cb|uavb|ep)|--glsl-version|--source-entrypoint|--nan-clamp|--invert-y|--no-storage-format|--keep-uncalled`,
	}
	// Clang 20 is the first to have the SPIR-V back end without a translator.
	Clang = Tool{
		Name: "clang 20 or later", Purpose: "OpenCL C", Env: "SPIRV2LL_CLANG", Install: "apt install clang-22",
		commands: func() []string { return append(versioned("clang", 20), "clang") },
	}
	Translator = Tool{
		Name: "llvm-spirv", Purpose: "--producer translator", Env: "SPIRV2LL_LLVM_SPIRV",
		Install: "micromamba install -c conda-forge llvm-spirv-19, and apt install clang-19",
		commands: func() []string {
			return slices.DeleteFunc(append(versioned("llvm-spirv", 15), "llvm-spirv"), isStandIn)
		},
	}
	Optimizer = Tool{
		Name: "spirv-opt", Purpose: "Amber's SHADER_OPTIMIZATION", Env: "SPIRV2LL_SPIRV_OPT", Install: "apt install spirv-tools",
		commands: func() []string { return []string{"spirv-opt"} },
	}
	MLIRTranslate = Tool{
		Name: "mlir-translate", Purpose: "MLIR as input", Env: "SPIRV2LL_MLIR_TRANSLATE", Install: "apt install mlir-22-tools",
		commands: func() []string { return append(versioned("mlir-translate", 16), "mlir-translate") },
	}
	MLIROpt = Tool{
		Name: "mlir-opt", Purpose: "a spirv.module that is nested or incomplete", Env: "SPIRV2LL_MLIR_OPT", Install: "apt install mlir-22-tools",
		commands: func() []string { return append(versioned("mlir-opt", 16), "mlir-opt") },
	}
	Linker = Tool{
		Name: "a C compiler", Purpose: "--emit so", Env: "CC", Install: "apt install gcc",
		commands: func() []string { return []string{"cc", "gcc", "clang"} },
	}
	LLD = Tool{
		Name: "ld.lld", Purpose: "--emit so for another machine", Env: "SPIRV2LL_LLD", Install: "apt install lld",
		commands: func() []string { return append(versioned("ld.lld", 15), "ld.lld") },
	}
)

// isStandIn reports whether a command is written in Go, and so is this program under another's name.
func isStandIn(command string) bool {
	path, err := exec.LookPath(command)
	if err == nil {
		_, err = buildinfo.ReadFile(path)
	}
	return err == nil
}

const newestLLVM = 22

func versioned(name string, oldest int) []string {
	var names []string
	for version := newestLLVM; version >= oldest; version-- {
		names = append(names, name+"-"+strconv.Itoa(version))
	}
	return names
}

// Find returns the tool's absolute path.
func (t *Tool) Find() (string, error) {
	if choice := os.Getenv(t.Env); choice != "" {
		path, err := exec.LookPath(choice)
		if err != nil {
			return "", fmt.Errorf("%w: %s names %s, which is not a program", ErrMissing, t.Env, choice)
		}
		return filepath.Abs(path)
	}
	for _, command := range t.commands() {
		if path, err := exec.LookPath(command); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%w: %s needs %s (%s; or set %s)", ErrMissing, t.Purpose, t.Name, t.Install, t.Env)
}
