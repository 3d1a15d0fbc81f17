package toolchain

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Producer is a way from OpenCL C to SPIR-V.
type Producer uint8

// The producers.
const (
	ViaBackend    Producer = iota // clang with LLVM's own SPIR-V back end
	ViaTranslator                 // clang, then Khronos's llvm-spirv
)

// OpenCL compiles OpenCL C. options are a program's build options; the language
// is OpenCL C 1.2 unless they have -cl-std.
func OpenCL(ctx context.Context, source Source, producer Producer, options []string) (Output, error) {
	options, err := checkBuildOptions(options)
	if err != nil {
		return Output{}, err
	}
	options = append([]string{
		"-x", "cl", "-cl-std=CL1.2", "-O0", "-c", "-fno-crash-diagnostics",
		"-fno-discard-value-names",              // so that arguments can be bound by name
		"-Wno-error=incompatible-pointer-types", // an error since clang 22, and only a warning to OpenCL drivers
	}, options...)
	if source.Debug {
		options = append(options, "-gline-tables-only")
	}
	tools, err := FindTools(producer)
	if err != nil {
		return Output{}, err
	}
	return source.compile(ctx, ".cl", tools, options, func(dir, input, includeDir string) error {
		args := append(slices.Clone(options), "-I", includeDir, "-MMD", "-MF", depfileName, input)
		for i, arg := range args {
			if path, ok := strings.CutPrefix(arg, "-I"); ok && path != "" && !filepath.IsAbs(path) {
				args[i] = "-I" + filepath.Join(includeDir, path)
			}
		}
		if producer == ViaBackend {
			return run(ctx, dir, tools[0], append(args, "--target=spirv64", "-o", outputName,
				// Clang 22 stops at a printf without this, though the format is constant.
				"-mllvm", "--spirv-ext=+SPV_EXT_relaxed_printf_string_address_space")...)
		}
		if err := run(ctx, dir, tools[0], append(args, "--target=spir64", "-emit-llvm", "-o", "out.bc")...); err != nil {
			return err
		}
		return run(ctx, dir, tools[1], "out.bc", "-o", outputName)
	})
}

// FindTools returns the programs of a producer, clang first. As a method it would be public, through conform's alias.
func FindTools(p Producer) ([]string, error) {
	if p == ViaBackend {
		clang, err := Clang.Find()
		return []string{clang}, err
	}
	translator, err := Translator.Find()
	if err != nil {
		return nil, err
	}
	// The translator reads only the bitcode of its own version of LLVM.
	name := "clang"
	if version, ok := strings.CutPrefix(filepath.Base(translator), "llvm-spirv-"); ok {
		name += "-" + version
	}
	matching := Tool{
		Name: name, Purpose: translator, Env: "SPIRV2LL_TRANSLATOR_CLANG", Install: "apt install " + name,
		commands: func() []string { return []string{name} },
	}
	clang, err := matching.Find()
	return []string{clang, translator}, err
}

// checkBuildOptions lets through only the options that OpenCL defines, since
// clang has others that load plugins and write files. It joins -D, -U and -I to
// their values, so that no value can be read as an option or a response file.
func checkBuildOptions(options []string) ([]string, error) {
	plain := strings.Fields(`-w -Werror -cl-single-precision-constant -cl-denorms-are-zero
		-cl-fp32-correctly-rounded-divide-sqrt -cl-opt-disable -cl-strict-aliasing -cl-mad-enable -cl-no-signed-zeros
		-cl-unsafe-math-optimizations -cl-finite-math-only -cl-fast-relaxed-math -cl-uniform-work-group-size
		-cl-kernel-arg-info -cl-std=CL1.0 -cl-std=CL1.1 -cl-std=CL1.2 -cl-std=CL2.0 -cl-std=CL3.0`)
	var checked []string
	for i := 0; i < len(options); i++ {
		option := options[i]
		takesValue := len(option) >= 2 && slices.Contains([]string{"-D", "-U", "-I"}, option[:2])
		if takesValue && len(option) == 2 && i+1 < len(options) {
			i++
			option += options[i]
		}
		// The driver hands the value to the compiler as an argument of its own.
		if takesValue && len(option) > 2 && option[2] != '@' && option[2] != '-' || slices.Contains(plain, option) {
			checked = append(checked, option)
			continue
		}
		return nil, fmt.Errorf("%q is not an OpenCL build option", option)
	}
	return checked, nil
}
