package amber

import (
	"fmt"
	"strings"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/conform/internal/harness"
	"github.com/spirv2ll/spirv2ll/render"
)

// vkScript is the state of a script in VkScript, which has one pipeline.
type vkScript struct {
	*reader
	script     *Script
	pipeline   *pipeline
	buffers    map[[2]uint32]*buffer // by set and binding
	tolerances []harness.Tolerance

	colourFormat, depthFormat string
	// bias counts if isBiased.
	bias     render.DepthBias
	isBiased bool
}

func isSection(line string) bool {
	return strings.HasPrefix(line, "[") && !strings.HasPrefix(line, "[[")
}

func parseVkScript(r *reader, script *Script) {
	v := vkScript{
		reader: r, script: script, pipeline: &pipeline{graphics: newGraphics(1)}, buffers: map[[2]uint32]*buffer{}, colourFormat: "B8G8R8A8_UNORM",
	}
	for i := range v.pipeline.stages {
		v.pipeline.stages[i].entry = "main"
	}
	r.verbatim(isSection) // a licence, as a rule
	var command func()
	for r.statement() {
		if !isSection(r.peek()) && command != nil {
			command()
			continue
		}
		command = nil
		switch name := strings.Trim(strings.Join(r.rest(), " "), "[]"); name {
		case "comment":
			r.verbatim(isSection)
		case "require":
			command = v.requirement
		case "test":
			command = v.command
		case "vertex data":
			command = v.vertexData()
		case "indices":
			command = v.indices()
		default:
			v.shader(name)
		}
	}
}

// shader reads a section with a name like "vertex shader spirv".
func (v *vkScript) shader(section string) {
	name, form, isShader := strings.Cut(section, " shader")
	lang, isKnown := map[string]language{"": glsl, " spirv": assembly, " spirv hex": hexadecimal, " passthrough": assembly}[form]
	if !isShader || !isKnown {
		v.failf("unknown section [%s]", section)
	}
	stage := &v.pipeline.stages[v.stageKind(name)]
	if stage.shader != nil {
		v.failf("there is more than one %s shader", name)
	}
	stage.shader = &shader{language: lang, firstLine: v.next + 1}
	stage.shader.text = v.verbatim(isSection)
	if form == " passthrough" {
		stage.shader.text = passThrough
	}
}

func (v *vkScript) requirement() {
	switch g := &v.pipeline.graphics; {
	case v.accept("fence_timeout"): // the runner has its own
		v.rest()
	case v.accept("fbsize"):
		g.width, g.height = v.count(), v.count()
	case v.accept("framebuffer"):
		v.colourFormat = v.word()
	case v.accept("depthstencil"):
		v.depthFormat = v.word()
	default:
		v.require()
	}
}

func (v *vkScript) command() {
	switch word := v.word(); word {
	case "ssbo":
		b := v.buffer(true)
		if v.accept("subdata") {
			v.write(b, v.glslType())
		} else {
			b.size = max(b.size, v.count())
		}
	case "uniform":
		if v.accept("ubo") {
			v.write(v.buffer(true), v.glslType().std140(false))
			return
		}
		if v.pipeline.push == nil {
			v.pipeline.push = v.newBuffer("the push constants")
		}
		v.write(v.pipeline.push, v.glslType())
	case "compute":
		if v.accept("entrypoint") {
			v.pipeline.stages[computeStage].entry = v.word()
		} else {
			v.add(v.dispatch(v.pipeline))
		}
	case "tolerance":
		v.tolerances = v.reader.tolerances()
	case "vertex", "fragment":
		v.expect("entrypoint")
		v.pipeline.stages[v.stageKind(word)].entry = v.word()
	case "clear":
		v.clearCommand()
	case "draw":
		v.drawCommand()
	case "relative":
		v.expect("probe")
		v.probeColour(true)
	case "probe":
		if v.accept("ssbo") {
			v.probe()
		} else {
			v.probeColour(false)
		}
	default:
		if !v.setting(word) {
			v.failf("unknown command %q", word)
		}
	}
}

func (v *vkScript) add(s step) { v.script.steps = append(v.script.steps, s) }

func (v *vkScript) newBuffer(name string) *buffer {
	b := &buffer{name: name, line: v.line, t: byteType}
	v.script.buffers = append(v.script.buffers, b)
	return b
}

// buffer reads BINDING or SET:BINDING. Naming a buffer may be what creates it.
func (v *vkScript) buffer(create bool) *buffer {
	set, binding, both := strings.Cut(v.word(), ":")
	if !both {
		set, binding = "0", set
	}
	key := [2]uint32{uint32(v.countOf(set)), uint32(v.countOf(binding))}
	if v.buffers[key] == nil {
		b := v.newBuffer(fmt.Sprintf("binding %d:%d", key[0], key[1]))
		if !create {
			v.failf("%s has no buffer", b.name)
		}
		v.buffers[key] = b
		v.pipeline.bind(descriptor{set: key[0], binding: key[1], kind: compute.KindBuffer, views: []view{wholeOf(b)}})
	}
	return v.buffers[key]
}

// write reads an offset and values. A buffer is as long as all that is written to it.
func (v *vkScript) write(b *buffer, t dataType) {
	offset := v.count()
	values := v.data(t, 0, v.rest())
	if len(values) == 0 || len(values)%t.itemValues() != 0 {
		v.failf("expected a multiple of %d values, not %d", t.itemValues(), len(values))
	}
	b.size = max(b.size, offset+t.bytes(len(values)))
	v.add(check(v.line, func() error { t.store(b.data[offset:], values); return nil }))
}

func (v *vkScript) probe() {
	p := probe{t: v.glslType(), buffer: v.buffer(false), offset: v.count()}
	if v.accept("~=") {
		p.tolerances = v.tolerances
	} else {
		p.relation = relation(v.choose("==", "!=", "<", "<=", ">", ">="))
	}
	v.add(v.expectValues(p))
}
