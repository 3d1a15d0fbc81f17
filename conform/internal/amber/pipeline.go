package amber

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/conform/internal/harness"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/render"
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

// pipeline is shaders with their bindings.
type pipeline struct {
	isGraphics  bool
	stages      [stageCount]attached
	graphics    graphics
	lanes       int // if the script requires a size of subgroup
	descriptors []descriptor
	push        *buffer

	// These are made as it runs.
	program *compute.Program
	drawn   map[string]*render.Pipeline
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

// descriptor is what one binding holds.
type descriptor struct {
	set, binding uint32
	kind         compute.Kind
	asTexels     bool   // a texel buffer
	baseLevel    uint32 // of an image
	views        []view
	samplers     []*compute.Sampler // one for each element, or one for all views
}

// view is part of a buffer.
type view struct {
	*buffer
	offset int
	length int // or -1 for the rest
}

func wholeOf(b *buffer) view { return view{buffer: b, length: -1} }

// bind adds a descriptor, in place of any that has its set and binding.
func (p *pipeline) bind(d descriptor) {
	p.descriptors = append(slices.DeleteFunc(slices.Clone(p.descriptors), func(old descriptor) bool {
		return old.set == d.set && old.binding == d.binding
	}), d)
}

func (p *pipeline) kernel(ctx context.Context, s *harness.Session, entry string) (*compute.Kernel, error) {
	a := &p.stages[computeStage]
	if a.shader == nil {
		return nil, errors.New("the pipeline has no compute shader")
	}
	if p.program == nil {
		module, err := a.module(ctx, s, computeStage)
		if err != nil {
			return nil, err
		}
		opts := s.Options
		opts.Specs = declaredSpecs(module, a.specs)
		if p.lanes != 0 {
			opts.Lanes = p.lanes
		}
		p.program = s.Program(module, opts)
	}
	return p.program.Compile(ctx, compute.Entry{Name: entry})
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

// dispatch reads X Y Z, and returns the step that runs the pipeline.
func (r *reader) dispatch(p *pipeline) step {
	entry, groups := p.stages[computeStage].entry, []uint32{uint32(r.count()), uint32(r.count()), uint32(r.count())}
	return step{r.line, func(ctx context.Context, s *harness.Session) error {
		kernel, err := p.kernel(ctx, s, entry)
		if err != nil {
			return err
		}
		bindings, err := p.bindings(s, kernel.Params())
		if err != nil {
			return err
		}
		call, err := kernel.Bind(bindings...)
		if err != nil {
			return err
		}
		return call.Dispatch(ctx, compute.Launch{Groups: groups})
	}}
}

func (p *pipeline) bindings(s *harness.Session, params []compute.Param) (bindings []compute.Binding, err error) {
	// Vulkan lets a buffer be shorter than its block if the rest is not used, and
	// compute does not. All growing is done first, since it moves memory.
	least := make([]int, len(p.descriptors))
	for _, param := range params {
		if param.Kind == compute.KindPushConstants && p.push != nil {
			err = errors.Join(err, p.push.reserve(s, int(param.MinBytes)))
		}
		for i, d := range p.descriptors {
			if compute.At(d.set, d.binding, compute.Resource{}).Matches(param) {
				least[i] = int(param.MinBytes)
				for _, v := range d.views {
					err = errors.Join(err, v.reserve(s, v.offset+least[i]))
				}
			}
		}
	}
	if err != nil {
		return nil, err
	}
	for i, d := range p.descriptors {
		r, err := d.resource(least[i])
		if err != nil {
			return nil, err
		}
		bindings = append(bindings, compute.At(d.set, d.binding, r))
	}
	if p.push != nil {
		bindings = append(bindings, compute.Push(compute.Buffer(p.push.data)))
	}
	return bindings, nil
}

func (d *descriptor) resource(leastBytes int) (compute.Resource, error) {
	var elements []compute.Resource
	if d.kind == compute.KindSampler {
		for _, sampler := range d.samplers {
			elements = append(elements, sampler.Resource())
		}
	}
	for _, v := range d.views {
		length := v.length
		if length < 0 {
			length = v.size - v.offset
		}
		if length < 0 || v.offset+length > v.size {
			return compute.Resource{}, fmt.Errorf("binding %d:%d reaches past the %d bytes of %s", d.set, d.binding, v.size, v.name)
		}
		data := v.data[v.offset : v.offset+max(length, leastBytes)]
		image, err := d.image(v, data)
		if err != nil {
			return compute.Resource{}, err
		}
		r := compute.Buffer(data)
		switch d.kind {
		case compute.KindImage:
			r = image.Resource()
		case compute.KindSampledImage:
			r = image.With(*d.samplers[0])
		}
		elements = append(elements, r)
	}
	return compute.Array(elements...), nil
}

// image returns a view's texels from the descriptor's base level on.
func (d *descriptor) image(v view, data []byte) (compute.Image, error) {
	image := compute.Image{Format: v.t.format, Texels: compute.Buffer(data)}
	switch isImage := d.kind != compute.KindBuffer; {
	case image.Format == "D24_UNORM_S8_UINT": // a shader sees the depth
		image.Format = "X8_D24_UNORM_PACK32"
	case isImage && strings.HasSuffix(image.Format, "_S8_UINT"):
		return image, harness.Needs("a shader to read %s", image.Format)
	}
	if d.asTexels {
		return image, nil
	}
	shape, base := v.shape, d.baseLevel
	image.Width, image.Height, image.Depth = shape.Width, shape.Height, shape.Depth
	image.Levels, image.Samples = shape.Levels, shape.Samples
	if base == 0 {
		return image, nil
	}
	offsets, err := shape.LevelOffsets(v.t.asTexel())
	if err != nil || base >= shape.Levels || offsets[base] > uint64(len(data)) {
		return image, fmt.Errorf("%s has no mip level %d", v.name, base)
	}
	image.Width, image.Height, image.Depth = max(shape.Width>>base, 1), max(shape.Height>>base, 1), max(shape.Depth>>base, 1)
	image.Levels, image.Texels = shape.Levels-base, compute.Buffer(data[offsets[base]:])
	return image, nil
}
