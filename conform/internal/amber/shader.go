package amber

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/conform/internal/harness"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/spirv"
)

type language uint8

const (
	glsl language = iota
	hlsl
	assembly
	hexadecimal
	binary
	slang
	wgsl
)

// stageKind is a kind of shader that we run.
type stageKind uint8

const (
	computeStage stageKind = iota
	vertexStage
	fragmentStage
	stageCount
)

var stageNames = []string{"compute", "vertex", "fragment"}

// shader is a source.
type shader struct {
	stage     stageKind // unless ATTACH says
	language  language
	text      string
	firstLine int      // of text in the script, or 0
	file      string   // holds the text instead
	env       string   // as stated, or empty
	options   []string // for its compiler
	module    []byte   // once it is compiled
}

// compile returns input for compute.NewProgram.
func (sh *shader) compile(ctx context.Context, s *harness.Session, kind stageKind) ([]byte, error) {
	text := []byte(sh.text)
	if sh.file != "" {
		var err error
		text, err = s.ReadFile(sh.file)
		if err != nil {
			return nil, err
		}
	}
	switch sh.language {
	case assembly:
		// Padded, so that an error has the script's line.
		header := strings.Repeat("\n", max(sh.firstLine-1, 0))
		if _, version, stated := toolchain.SplitEnvironment(sh.env); stated {
			header = "; Version: " + version + cmp.Or(header, "\n")
		}
		return append([]byte(header), text...), nil
	case hexadecimal:
		return decodeHex(string(text))
	case binary:
		return text, nil
	}
	frontEnd := [...]func(context.Context, toolchain.Source, string, string) (toolchain.Output, error){
		glsl: toolchain.GLSL, hlsl: toolchain.HLSL, slang: toolchain.Slang, wgsl: toolchain.WGSL,
	}[sh.language]
	source, err := sh.source(s, text)
	if err != nil {
		return nil, err
	}
	// A suite may give the version on Amber's command line, so one that the script
	// does not state is the oldest that the shader compiles for.
	envs := []string{"spv1.0", "spv1.3", "spv1.6"}
	if sh.env != "" {
		envs = []string{sh.env}
	}
	var out toolchain.Output
	for _, env := range envs {
		out, err = frontEnd(ctx, source, stageNames[kind][:4], env)
		if err == nil {
			break
		}
	}
	return out.SPIRV, err
}

// source has a file's includes found beside it, and then beside the script.
func (sh *shader) source(s *harness.Session, text []byte) (source toolchain.Source, err error) {
	source = toolchain.Source{Text: text, IncludeDir: s.Dir}
	if sh.file != "" {
		source.Path, source.Debug = filepath.Join(s.Dir, sh.file), s.Options.Bounds == options.Checked
	}
	source.Options, err = s.OptionsWith(sh.options)
	return source, err
}

// decodeHex reads a module as bytes in hexadecimal, or as words if the first is one.
func decodeHex(text string) (module []byte, err error) {
	r, unit := newReader(strings.ReplaceAll(text, ",", " ")), datafile.U8
	for r.statement() {
		for _, word := range r.rest() {
			digits := strings.TrimPrefix(word, "0x")
			if len(module) == 0 && len(digits) > 2 {
				unit = datafile.U32
			}
			module = unit.Append(module, r.value(unit, "0x"+digits))
		}
	}
	return module, r.err
}

// attached is a pipeline's shader for one stage.
type attached struct {
	shader *shader
	name   string
	entry  string
	specs  []spirv.SpecValue
	passes []string // of spirv-opt
}

func (a *attached) module(ctx context.Context, s *harness.Session, kind stageKind) (_ []byte, err error) {
	if a.shader.module == nil {
		a.shader.module, err = a.shader.compile(ctx, s, kind)
		if err != nil {
			return nil, err
		}
	}
	return optimize(ctx, a.shader.module, a.passes)
}

// optimize applies a script's passes, some of which change what a shader does.
func optimize(ctx context.Context, module []byte, passes []string) ([]byte, error) {
	if len(passes) == 0 {
		return module, nil
	}
	m, err := spirv.Parse(module)
	if err != nil {
		return nil, err
	}
	return toolchain.Optimize(ctx, m.Encode(), passes)
}

// declaredSpecs drops the values for constants that a module lacks, as Vulkan does.
func declaredSpecs(module []byte, specs []spirv.SpecValue) []spirv.SpecValue {
	if len(specs) == 0 {
		return nil
	}
	m, err := spirv.Parse(module)
	if err != nil { // compiling will say so
		return specs
	}
	return slices.DeleteFunc(slices.Clone(specs), func(spec spirv.SpecValue) bool {
		return !slices.ContainsFunc(m.Instructions, func(in spirv.Instruction) bool {
			return in.Op == spirv.OpDecorate && len(in.Operands) == 3 &&
				spirv.Decoration(in.Operands[1]) == spirv.DecorationSpecId && fmt.Sprint(in.Operands[2]) == spec.Key
		})
	})
}
