package amber

import (
	"context"
	"math"
	"slices"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/conform/internal/harness"
)

// amberScript holds the names that a script in AmberScript has declared.
type amberScript struct {
	*reader
	shaders   map[string]*shader
	buffers   map[string]*buffer
	samplers  map[string]*compute.Sampler
	pipelines map[string]*pipeline
	files     map[string]*shader // VIRTUAL_FILEs, as far as their text
}

func parseAmberScript(r *reader, script *Script) {
	a := amberScript{
		reader: r, shaders: map[string]*shader{}, buffers: map[string]*buffer{},
		samplers: map[string]*compute.Sampler{}, pipelines: map[string]*pipeline{}, files: map[string]*shader{},
	}
	addBuffer := func(b *buffer) {
		declare(r, a.buffers, b.name, b)
		script.buffers = append(script.buffers, b)
	}
	for r.statement() {
		switch word := r.word(); word {
		case "DEVICE_FEATURE", "DEVICE_PROPERTY", "DEVICE_EXTENSION", "INSTANCE_EXTENSION":
			r.require()
		case "SET":
			r.expect("ENGINE_DATA")
			r.expect("fence_timeout_ms") // the runner has its own timeout
			r.count()
		case "VIRTUAL_FILE":
			declare(r, a.files, r.word(), a.inlineText())
		case "SHADER":
			a.shader()
		case "BUFFER":
			addBuffer(r.parseBuffer())
		case "IMAGE":
			addBuffer(r.parseImage())
		case "SAMPLER":
			declare(r, a.samplers, r.word(), r.parseSampler())
		case "PIPELINE":
			kind := r.word()
			if kind != "compute" && kind != "graphics" {
				r.stop(harness.Needs("a %s pipeline", kind))
			}
			declare(r, a.pipelines, r.word(), a.pipeline(pipeline{isGraphics: kind == "graphics", graphics: newGraphics(math.MaxUint8)}))
		case "DERIVE_PIPELINE":
			name := r.word()
			r.expect("FROM")
			declare(r, a.pipelines, name, a.pipeline(*lookUp(r, "pipeline", a.pipelines)))
		case "STRUCT":
			declare(r, r.structs, r.word(), r.parseStruct())
		case "ACCELERATION_STRUCTURE", "DEBUG":
			r.stop(harness.Needs("the command %s", word))
		case "REPEAT":
			script.steps = append(script.steps, a.repeat())
		default:
			script.steps = a.appendCommand(script.steps, word)
		}
	}
}

// inlineText reads the lines up to END.
func (a *amberScript) inlineText() *shader {
	sh := &shader{firstLine: a.next + 1}
	sh.text = a.verbatim(func(line string) bool { return line == "END" })
	a.inBlock()
	return sh
}

func (a *amberScript) shader() {
	stage, name, format := a.word(), a.word(), a.word()
	lang := slices.Index([]string{glsl: "GLSL", hlsl: "HLSL", assembly: "SPIRV-ASM", hexadecimal: "SPIRV-HEX", binary: "SPIRV-BIN", slang: "SLANG", wgsl: "WGSL"}, format)
	var kind stageKind
	if stage != "multi" {
		kind = a.stageKind(stage)
	}
	switch {
	case format == "PASSTHROUGH" && kind == vertexStage:
		declare(a.reader, a.shaders, name, &shader{stage: kind, language: assembly, text: passThrough})
		return
	case lang < 0:
		a.stop(harness.Needs("a compiler from %s to Vulkan's SPIR-V", format))
	}
	var sh shader
	var env string
	if a.accept("TARGET_ENV") {
		env = a.word()
	}
	switch {
	case a.accept("FILE"):
		sh.file = a.word()
	case language(lang) == binary:
		a.failf("SPIRV-BIN needs a FILE")
	case a.accept("VIRTUAL_FILE"):
		sh = *lookUp(a.reader, "virtual file", a.files)
	default:
		sh = *a.inlineText()
	}
	sh.stage, sh.language, sh.env = kind, language(lang), env
	declare(a.reader, a.shaders, name, &sh)
}

func (a *amberScript) repeat() step {
	var steps []step
	times, line := a.count(), a.line
	for a.inBlock() {
		steps = a.appendCommand(steps, a.word())
	}
	if times == 0 {
		a.failf("REPEAT needs a count above zero")
	}
	return step{line, func(ctx context.Context, s *harness.Session) (err error) {
		for i := 0; i < times && err == nil; i++ {
			err = runSteps(ctx, s, steps)
		}
		return err
	}}
}

func (a *amberScript) appendCommand(steps []step, word string) []step {
	if a.clearValue(word) {
		return steps
	}
	return append(steps, a.command(word))
}

// command reads a command that does something when the script runs.
func (a *amberScript) command(word string) step {
	switch word {
	case "RUN":
		a.accept("TIMED_EXECUTION")
		return a.run(lookUp(a.reader, "pipeline", a.pipelines))
	case "CLEAR":
		return a.clear(lookUp(a.reader, "pipeline", a.pipelines).graphics)
	case "EXPECT":
		return a.expectation()
	case "COPY":
		from := a.buffer()
		a.expect("TO")
		to := a.buffer()
		return step{a.line, func(_ context.Context, s *harness.Session) error { return to.copyFrom(s, from) }}
	}
	a.failf("unknown command %q", word)
	return step{}
}

// buffer reads the name of a buffer.
func (a *amberScript) buffer() *buffer {
	if b := lookUp(a.reader, "buffer", a.buffers); a.err == nil {
		return b
	}
	return &buffer{t: byteType}
}

func (a *amberScript) expectation() step {
	b := a.buffer()
	switch {
	case a.accept("EQ_BUFFER"):
		want := a.buffer()
		return check(a.line, func() error { return equalBuffers(b, want) })
	case a.accept("RMSE_BUFFER"):
		want := a.buffer()
		a.expect("TOLERANCE")
		tolerance := a.float()
		return check(a.line, func() error { return closeBuffers(b, want, tolerance) })
	case a.accept("EQ_HISTOGRAM_EMD_BUFFER"):
		want := a.buffer()
		a.expect("TOLERANCE")
		tolerance := a.float()
		return check(a.line, func() error { return closeHistograms(b, want, tolerance) })
	}
	a.expect("IDX")
	p := probe{buffer: b, t: b.t, offset: a.count()}
	if a.atNumber() {
		return a.expectColour(b, p.offset)
	}
	var startsAtValue bool
	p.t, p.offset, startsAtValue = b.t.startingAt(p.offset)
	if !startsAtValue {
		a.failf("no member of %s starts there", b.name)
	}
	if a.accept("TOLERANCE") {
		p.tolerances = a.tolerances()
		a.expect("EQ")
	} else {
		p.relation = relation(a.choose("EQ", "NE", "LT", "LE", "GT", "GE"))
	}
	return a.expectValues(p)
}
