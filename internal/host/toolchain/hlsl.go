package toolchain

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/spirv"
)

// The compilers of HLSL and Slang.
var (
	DXC = Tool{
		Name: "dxc", Purpose: "HLSL beyond what glslang reads", Env: "SPIRV2LL_DXC", Install: "it comes with the Vulkan SDK",
		commands: func() []string { return []string{"dxc"} },
		options:  `-[ET]|-HV|-O[0-3d]|-Z[ipr]|-Zp[cr]|-Gis|-WX|-W(no-)?[a-z][a-z-]*|-enable-16bit-types|-fvk-[\w-]+|-fspv-[\w-]+(=[\w.-]+)?|-f(no-)?finite-math-only`,
	}
	Slangc = Tool{
		Name: "slangc", Purpose: "Slang", Env: "SPIRV2LL_SLANGC", Install: "it comes with the Vulkan SDK",
		commands: func() []string { return []string{"slangc"} },
		options:  `-O[0-3]|-g[0-3]?|-profile|-capability|-fp-mode|-fvk-[\w-]+|-matrix-layout-[a-z-]+|-force-glsl-scalar-layout|-allow-glsl|-warnings-[a-z-]+`,
	}
)

// hlsl prefers dxc, which the language is defined by.
func hlsl(ctx context.Context, source Source, stage, env string) (out Output, err error) {
	dxc, missing := DXC.Find()
	shifts := "-fvk-u-shift 10 0 -fvk-b-shift 20 0"
	switch {
	case missing == nil:
		out, err = runDXC(ctx, dxc, source, stage, env)
	case os.Getenv(DXC.Env) != "":
		return Output{}, missing
	default:
		out, err = HLSL(ctx, source, stage, env)
		shifts = "--shift-uav-binding 10 --shift-cbuffer-binding 20"
	}
	if err != nil && ctx.Err() == nil {
		return out, errors.Join(err, missing)
	}
	if clash := sharedRegister(out.SPIRV); clash != "" && !bytes.Contains(source.Text, []byte("vk::binding")) {
		return Output{}, fmt.Errorf("%s, since registers of different letters share their numbers; shift them with compile options such as %q", clash, shifts)
	}
	return out, err
}

// sharedRegister describes two resources that have one binding, and so would be one memory, or is empty.
// A texture and its sampler may, and so may arrays, which bindless shaders alias on purpose.
func sharedRegister(module []byte) string {
	var properties *spirv.Properties
	m, err := spirv.Parse(module)
	if err == nil {
		properties, err = m.Reflect(spirv.ReflectOptions{})
	}
	if err != nil {
		return "" // whoever uses the module reports that
	}
	for _, entry := range properties.EntryPoints {
		for i, a := range entry.Bindings {
			for _, b := range entry.Bindings[:i] {
				kinds := []spirv.BindingKind{a.Kind, b.Kind}
				isCombined := slices.Contains(kinds, spirv.BindingSampler) && slices.Contains(kinds, spirv.BindingSampledImage)
				if a.Set == b.Set && a.Binding == b.Binding && a.Count == 1 && b.Count == 1 && !isCombined {
					return fmt.Sprintf("%s and %s both have the binding %d:%d", b.Name, a.Name, a.Set, a.Binding)
				}
			}
		}
	}
	return ""
}

// HLSL is like GLSL, for the part of HLSL that glslang reads. The entry point is main by default.
func HLSL(ctx context.Context, source Source, stage, env string) (Output, error) {
	return runGlslang(ctx, source, stage, env, "-D", "-e", cmp.Or(source.entryName(), "main"), "--hlsl-iomap", "--auto-map-bindings", "--auto-map-locations")
}

var dxcProfiles = map[string]string{"comp": "cs", "vert": "vs", "frag": "ps", "geom": "gs", "tesc": "hs", "tese": "ds", "mesh": "ms", "task": "as"}

func runDXC(ctx context.Context, dxc string, source Source, stage, env string) (Output, error) {
	vulkan, _, err := splitEnvironment(env)
	if err != nil {
		return Output{}, err
	}
	given, err := DXC.optionsFor(source)
	if err != nil {
		return Output{}, err
	}
	options := []string{"-spirv", "-fspv-target-env=vulkan" + vulkan}
	if !slices.Contains(given, "-T") {
		options = append(options, "-T", cmp.Or(dxcProfiles[stage], "lib")+"_6_6")
	}
	if !slices.Contains(given, "-E") {
		options = append(options, "-E", cmp.Or(source.entryName(), "main"))
	}
	if source.Debug {
		options = append(options, "-fspv-debug=line")
	}
	options = append(options, given...)
	return source.compile(ctx, ".hlsl", []string{dxc}, options, func(dir, input, includeDir string) error {
		args := append(slices.Clone(options), "-I"+includeDir, input)
		if err := run(ctx, dir, dxc, append(args, "-Fo", outputName)...); err != nil {
			return err
		}
		if !looksOutside(string(source.Text)) {
			return nil
		}
		return run(ctx, dir, dxc, append(args, "-M", "-MF", depfileName)...) // which compiles nothing
	})
}

// Slang compiles every entry point of a source that has the attribute [shader], or else the one that is named.
func Slang(ctx context.Context, source Source, stage, env string) (Output, error) {
	_, version, err := splitEnvironment(env)
	if err != nil {
		return Output{}, err
	}
	given, err := Slangc.optionsFor(source)
	if err != nil {
		return Output{}, err
	}
	slangc, err := Slangc.Find()
	if err != nil {
		return Output{}, err
	}
	options := append([]string{"-target", "spirv", "-fvk-use-entrypoint-name"}, withValues(given)...)
	if !slices.Contains(given, "-profile") {
		options = append(options, "-profile", "spirv_"+strings.ReplaceAll(version, ".", "_"))
	}
	if source.Debug {
		options = append(options, "-g1")
	}
	if name := source.entryName(); name != "" {
		options = append(options, "-entry", name)
		if stage := slangStages[stage]; stage != "" && !strings.Contains(string(source.Text), "[shader") {
			options = append(options, "-stage", stage)
		}
	}
	return source.compile(ctx, ".slang", []string{slangc}, options, func(dir, input, includeDir string) error {
		return run(ctx, dir, slangc, slices.Concat([]string{input}, options, []string{"-I" + includeDir, "-depfile", depfileName, "-o", outputName})...)
	})
}

var slangStages = map[string]string{"comp": "compute", "vert": "vertex", "frag": "fragment"}

func splitEnvironment(env string) (vulkan, version string, err error) {
	vulkan, version, ok := SplitEnvironment(env)
	if !ok {
		return "", "", fmt.Errorf("unknown target environment %q", env)
	}
	return vulkan, version, nil
}
