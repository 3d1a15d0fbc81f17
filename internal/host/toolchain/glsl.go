package toolchain

import (
	"bytes"
	"context"
	"slices"
)

// DefaultEnvironment is what GLSL is compiled for unless the user says otherwise.
const DefaultEnvironment = "vulkan1.3"

// GLSL compiles a shader. env is a target environment as SPIRV-Tools spells
// it, such as spv1.3 or vulkan1.1spv1.4.
func GLSL(ctx context.Context, source Source, stage, env string) (Output, error) {
	if bytes.Contains(source.Text, []byte("include")) { // shaders that are built with glslc never ask for this
		return runGlslang(ctx, source, stage, env, "-P#extension GL_GOOGLE_include_directive : enable")
	}
	return runGlslang(ctx, source, stage, env)
}

func runGlslang(ctx context.Context, source Source, stage, env string, language ...string) (Output, error) {
	vulkan, spirv, err := splitEnvironment(env)
	if err != nil {
		return Output{}, err
	}
	given, err := Glslang.optionsFor(source)
	if err != nil {
		return Output{}, err
	}
	glslang, err := Glslang.Find()
	if err != nil {
		return Output{}, err
	}
	options := []string{"-V", "--quiet", "-S", stage, "--target-env", "vulkan" + vulkan, "--target-env", "spirv" + spirv}
	options = slices.Concat(options, language, withValues(given))
	if source.Debug {
		options = append(options, "-gV")
	}
	return source.compile(ctx, "."+stage, []string{glslang}, options, func(dir, input, includeDir string) error {
		return run(ctx, dir, glslang, append(options, "-I"+includeDir, "--depfile", depfileName, "-o", outputName, input)...)
	})
}

// SplitEnvironment returns the versions of Vulkan and SPIR-V in a target environment.
func SplitEnvironment(env string) (vulkan, spirv string, ok bool) {
	switch env {
	case "spv1.0", "vulkan1.0":
		return "1.0", "1.0", true
	case "spv1.1", "spv1.2", "spv1.3", "spv1.4":
		return "1.1", env[3:], true
	case "vulkan1.1":
		return "1.1", "1.3", true
	case "vulkan1.1spv1.4":
		return "1.1", "1.4", true
	case "spv1.5", "vulkan1.2":
		return "1.2", "1.5", true
	case "spv1.6", "vulkan1.3", "vulkan1.4":
		return "1.3", "1.6", true
	}
	return "", "", false
}
