package toolchain

import (
	"context"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/host/supervise"
)

// Producer is a way from OpenCL C to SPIR-V.
type Producer uint8

// The producers.
const (
	ViaEither     Producer = iota // the translator if it and its clang are installed, and else the back end
	ViaBackend                    // clang with LLVM's own SPIR-V back end
	ViaTranslator                 // clang, then Khronos's llvm-spirv
)

// FindTools returns the programs of a producer: clang, and then any translator.
// As a method it would be public, through conform's alias.
func FindTools(ctx context.Context, p Producer) ([]string, error) {
	if p != ViaBackend {
		tools, err := findTranslator(ctx)
		if err == nil || p == ViaTranslator {
			return tools, err
		}
	}
	clang, err := Clang.Find()
	return []string{clang}, err
}

// findTranslator pairs llvm-spirv with a clang of its own version, since it reads no newer bitcode.
func findTranslator(ctx context.Context) ([]string, error) {
	translator, err := Translator.Find()
	if err != nil {
		return nil, err
	}
	version, isNamed := versionInName(translator)
	if !isNamed {
		version = majorVersion(ctx, translator)
	}
	name := "clang-" + version
	matching := Tool{
		Name: name, Purpose: translator, Env: "SPIRV2LL_TRANSLATOR_CLANG", Install: "apt install " + name,
		commands: func() []string {
			if _, err := exec.LookPath(name); err != nil && majorVersion(ctx, "clang") == version {
				return []string{"clang"}
			}
			return []string{name}
		},
	}
	clang, err := matching.Find()
	return []string{clang, translator}, err
}

var versionLine = regexp.MustCompile(`version (\d+)\.`)

// majorVersion asks one of LLVM's programs for its version. It is empty if there is no answer.
func majorVersion(ctx context.Context, program string) string {
	output, err := supervise.Tool(ctx, program, "--version").Output()
	match := versionLine.FindSubmatch(output)
	if err != nil || match == nil {
		return ""
	}
	return string(match[1])
}

func versionInName(translator string) (version string, isNamed bool) {
	return strings.CutPrefix(filepath.Base(translator), "llvm-spirv-")
}
