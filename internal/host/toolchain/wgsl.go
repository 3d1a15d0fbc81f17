package toolchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// The compilers of WGSL.
var (
	Naga = Tool{
		Name: "naga", Purpose: "WGSL", Env: "SPIRV2LL_NAGA", Install: "cargo install naga-cli",
		commands: func() []string { return []string{"naga"} },
		options:  `--[a-z-]+-bounds-check-policy|--keep-coordinate-space|--compact`,
	}
	Tint = Tool{
		Name: "tint", Purpose: "WGSL", Env: "SPIRV2LL_TINT", Install: "it is part of Dawn",
		commands: func() []string { return []string{"tint"} },
		options:  `--disable-robustness|--allow-non-uniform-derivatives`,
	}
)

// FindWGSL returns naga, unless only tint is installed or has been named.
func FindWGSL() (tool *Tool, path string, err error) {
	naga, noNaga := Naga.Find()
	if os.Getenv(Naga.Env) != "" || noNaga == nil && os.Getenv(Tint.Env) == "" {
		return &Naga, naga, noNaga
	}
	tint, noTint := Tint.Find()
	if noTint != nil && os.Getenv(Tint.Env) == "" {
		return nil, "", fmt.Errorf("%w, or else tint", noNaga)
	}
	return &Tint, tint, noTint
}

// WGSL compiles a source, whose entry points state their own stages. The language has no preprocessor,
// so a macro sets the override declaration of its name.
func WGSL(ctx context.Context, source Source, _, env string) (Output, error) {
	_, version, err := splitEnvironment(env)
	if err != nil {
		return Output{}, err
	}
	tool, path, err := FindWGSL()
	if err != nil {
		return Output{}, err
	}
	given, err := tool.optionsFor(source)
	if err != nil {
		return Output{}, err
	}
	options, overrides := splitOverrides(given)
	overrideFlag, files := "--overrides", func(input string) []string { return []string{"--format", "spirv", "-o", outputName, input} }
	if tool == &Naga {
		// Without -g it drops the names that resources are bound by.
		options = append(options, "-g", "--spirv-version", version)
		overrideFlag, files = "--override", func(input string) []string { return []string{"--", input, outputName} }
	}
	if overrides != nil {
		options = append(options, overrideFlag, strings.Join(overrides, ","))
	}
	if name := source.entryName(); name != "" {
		options = append(options, "--entry-point", name)
	}
	return source.compile(ctx, ".wgsl", []string{path}, options, func(dir, input, _ string) error {
		err := run(ctx, dir, path, slices.Concat(options, files(input))...)
		if said, ok := errors.AsType[*RunError](err); ok && strings.Contains(said.Log, "invalid value 'spirv' for option '--format'") {
			return fmt.Errorf("%w: %s was built without its SPIR-V writer; WGSL needs one with that, or naga (%s)", ErrMissing, path, Naga.Install)
		}
		return err
	})
}

func splitOverrides(given []string) (options, overrides []string) {
	for _, option := range withValues(given) {
		if override, isMacro := strings.CutPrefix(option, "-D"); isMacro {
			name, value, _ := strings.Cut(override, "=")
			number := map[string]string{"false": "0", "true": "1"}[value] // the compilers take no other kind of value
			overrides = append(overrides, name+"="+cmp.Or(number, value))
		} else if !strings.HasPrefix(option, "-I") && !strings.HasPrefix(option, "-U") {
			options = append(options, option)
		}
	}
	return options, overrides
}
