package toolchain

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/suggest"
)

// Route says how a source in any language becomes SPIR-V. The zero value has the defaults.
type Route struct {
	// Environment is a target environment as SPIRV-Tools spells it.
	Environment string
	// Language is one of Languages, where the file's name does not show it.
	Language string
	Producer Producer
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
	switch language := cmp.Or(route.Language, languageOf(source.Path)); {
	case slices.Contains([]string{".spv", ".spvasm"}, strings.ToLower(filepath.Ext(source.Path))): // linked to a source, perhaps
	case language == "glsl":
		out, err := GLSL(ctx, source, stage, env)
		if errors.Is(err, ErrRejected) && route.Language == "" && !bytes.Contains(source.Text, []byte("#version")) {
			err = fmt.Errorf("%w\nit has no #version; if it is not GLSL, name its language, as with -x hlsl", err)
		}
		return out, err
	case language == "hlsl":
		return hlsl(ctx, source, stage, env)
	case language == "slang":
		return Slang(ctx, source, stage, env)
	case language == "wgsl":
		return WGSL(ctx, source, stage, env)
	case language == "cl":
		return OpenCL(ctx, source, route.Producer, route.OpenCLOptions)
	case language != "":
		return Output{}, fmt.Errorf("the language %s", suggest.NoneOf(language, Languages))
	case IsMLIR(source.Path, source.Text):
		return MLIR(ctx, source)
	}
	return Output{SPIRV: source.Text}, nil
}

var stageOfModel = map[string]string{
	"vertex": "vert", "fragment": "frag", "geometry": "geom", "tessellationcontrol": "tesc", "tessellationevaluation": "tese",
	"meshext": "mesh", "taskext": "task",
}

// Languages are those of sources, as their files' extensions spell them.
var Languages = []string{"glsl", "hlsl", "slang", "wgsl", "cl"}

// languageOf returns the language that a file's name shows, or "". One that only shows a stage is GLSL's.
func languageOf(path string) string {
	if extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")); slices.Contains(Languages, extension) {
		return extension
	}
	if _, hasStage := namedStage(path); hasStage {
		return "glsl"
	}
	return ""
}

// TakesEntry reports whether what a file compiles to depends on [Source.Entry].
func (r Route) TakesEntry(path string) bool {
	language := cmp.Or(r.Language, languageOf(path))
	return language != "" && language != "cl"
}

// namedStage returns glslang's name for the stage that a file's name declares, as in k.comp or k.comp.hlsl.
func namedStage(path string) (stage string, ok bool) {
	path = strings.ToLower(path)
	if extension := filepath.Ext(path); slices.Contains(Languages, strings.TrimPrefix(extension, ".")) {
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
