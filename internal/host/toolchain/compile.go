package toolchain

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
)

// Route says how a source in any language becomes SPIR-V. The zero value has the defaults.
type Route struct {
	// Environment is a target environment as SPIRV-Tools spells it.
	Environment string
	Producer    Producer
	// OpenCLOptions follow those of the source if it is OpenCL C.
	OpenCLOptions []string
}

// Compile compiles a source in the language that its Path shows. Anything else is taken for SPIR-V, and returned as it is.
func Compile(ctx context.Context, source Source, route Route) (Output, error) {
	env := cmp.Or(route.Environment, DefaultEnvironment)
	stage, hasStage := namedStage(source.Path)
	if !hasStage {
		_, model, _ := strings.Cut(source.Entry, ":")
		stage = cmp.Or(stageOfModel[strings.ToLower(model)], "comp")
	}
	switch extension := strings.ToLower(filepath.Ext(source.Path)); {
	case extension == ".hlsl":
		return hlsl(ctx, source, stage, env)
	case extension == ".slang":
		return Slang(ctx, source, stage, env)
	case extension == ".wgsl":
		return WGSL(ctx, source, stage, env)
	case extension == ".glsl" || hasStage && extension == "."+stage:
		return GLSL(ctx, source, stage, env)
	case IsOpenCL(source.Path):
		return OpenCL(ctx, source, route.Producer, route.OpenCLOptions)
	case IsMLIR(source.Path, source.Text):
		return MLIR(ctx, source)
	}
	return Output{SPIRV: source.Text}, nil
}

var stageOfModel = map[string]string{
	"vertex": "vert", "fragment": "frag", "geometry": "geom", "tessellationcontrol": "tesc", "tessellationevaluation": "tese",
	"meshext": "mesh", "taskext": "task",
}

// TakesEntry reports whether what a file compiles to depends on [Source.Entry].
func TakesEntry(path string) bool {
	return slices.Contains(Languages, strings.ToLower(filepath.Ext(path)))
}

// Languages are the extensions that say in what a source is written, after any that gives its stage.
var Languages = []string{".glsl", ".hlsl", ".slang", ".wgsl"}

// namedStage returns glslang's name for the stage that a file's name declares, as in k.comp or k.comp.hlsl.
func namedStage(path string) (stage string, ok bool) {
	path = strings.ToLower(path)
	if extension := filepath.Ext(path); slices.Contains(Languages, extension) {
		path = strings.TrimSuffix(path, extension)
	}
	stage = strings.TrimPrefix(filepath.Ext(path), ".")
	return stage, slices.Contains(strings.Fields("comp vert frag geom tesc tese mesh task rgen rint rahit rchit rmiss rcall"), stage)
}

// entryName returns the function of the source that is to be compiled, or "".
func (s Source) entryName() string {
	name, _, _ := strings.Cut(s.Entry, ":")
	return name
}
