package amber

import (
	"slices"
	"strconv"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/conform/internal/harness"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// pipeline reads the body of an AmberScript PIPELINE, which adds to p.
func (a *amberScript) pipeline(p pipeline) *pipeline {
	for a.inBlock() {
		switch word := a.word(); word {
		case "ATTACH":
			a.attach(&p)
		case "BIND":
			a.bind(&p)
		case "SUBGROUP":
			lookUp(a.reader, "shader", a.shaders)
			a.subgroup(&p)
		case "SHADER_OPTIMIZATION":
			a.attached(&p, word).passes = a.wordsToEnd()
		case "COMPILE_OPTIONS":
			stage := a.attached(&p, word)
			own := *stage.shader // other pipelines may have the shader with other options
			own.options, stage.shader = a.wordsToEnd(), &own
		case "FRAMEBUFFER_SIZE":
			p.graphics.width, p.graphics.height = a.count(), a.count()
		default:
			if !p.isGraphics || !a.graphicsSetting(word, &p.graphics) {
				a.failf("unknown command %q in a %s pipeline", word, map[bool]string{false: "compute", true: "graphics"}[p.isGraphics])
			}
		}
	}
	a.sizeAttachments(&p.graphics)
	return &p
}

// attached reads the name of one of the pipeline's shaders.
func (a *amberScript) attached(p *pipeline, command string) *attached {
	name := a.peek()
	lookUp(a.reader, "shader", a.shaders)
	if i := slices.IndexFunc(p.stages[:], func(stage attached) bool { return stage.shader != nil && stage.name == name }); i >= 0 {
		return &p.stages[i]
	}
	a.failf("%s comes after its shader's ATTACH", command)
	return &attached{shader: new(shader)}
}

func (a *amberScript) attach(p *pipeline) {
	stage := attached{name: a.peek(), entry: "main"}
	stage.shader = lookUp(a.reader, "shader", a.shaders)
	kind := stage.shader.stage
	if a.accept("TYPE") {
		kind = a.stageKind(a.word())
	}
	if p.isGraphics == (kind == computeStage) {
		a.failf("this pipeline cannot have a %s shader", stageNames[kind])
	}
	if a.accept("ENTRY_POINT") {
		stage.entry = a.word()
	}
	for a.accept("SPECIALIZE") {
		id := a.count()
		a.expect("AS")
		t := a.amberType().scalar
		stage.specs = append(stage.specs, spirv.SpecValue{Key: strconv.Itoa(id), Type: t.String(), Value: t.Format(a.value(t, a.word()))})
	}
	stage.passes = p.stages[kind].passes
	p.stages[kind] = stage
}

func (r *reader) stageKind(name string) stageKind {
	kind := slices.Index(stageNames, name)
	if kind < 0 {
		r.stop(harness.Needs("a %s shader", name))
	}
	return stageKind(max(kind, 0))
}

func (a *amberScript) subgroup(p *pipeline) {
	for a.inBlock() {
		switch word := a.word(); word {
		case "FULLY_POPULATED", "VARYING_SIZE": // subgroups have one size, and only the last can be partial
			a.choose("on", "off")
		case "REQUIRED_SIZE":
			switch {
			case a.accept("MIN"):
				p.lanes = 4
			case a.accept("MAX"):
				p.lanes = 64
			default:
				p.lanes = a.count()
				if !slices.Contains([]int{1, 4, 8, 16, 32, 64}, p.lanes) {
					a.stop(harness.Needs("subgroups of %d", p.lanes))
				}
			}
		default:
			a.failf("unknown command %q in SUBGROUP", word)
		}
	}
}

func (a *amberScript) bind(p *pipeline) {
	var d descriptor
	if a.choose("BUFFER", "BUFFER_ARRAY", "SAMPLER", "SAMPLER_ARRAY") >= 2 {
		for d.kind = compute.KindSampler; a.more() && a.peek() != "DESCRIPTOR_SET"; {
			d.samplers = append(d.samplers, lookUp(a.reader, "sampler", a.samplers))
		}
	} else {
		for d.views = []view{wholeOf(a.buffer())}; a.more() && a.peek() != "AS"; {
			d.views = append(d.views, wholeOf(a.buffer()))
		}
		a.expect("AS")
		if a.accept("push_constant") {
			p.push = d.views[0].buffer
			return
		}
		if p.isGraphics && a.attachment(&p.graphics, d.views[0].buffer) {
			return
		}
		a.descriptorType(&d)
	}
	a.expect("DESCRIPTOR_SET")
	d.set = uint32(a.count())
	a.expect("BINDING")
	d.binding = uint32(a.count())
	for a.more() {
		const isRange, isLevel = 2, 3
		option := a.choose("OFFSET", "DESCRIPTOR_OFFSET", "DESCRIPTOR_RANGE", "BASE_MIP_LEVEL")
		if option == isLevel {
			d.baseLevel = uint32(a.count())
			continue
		}
		for i := range d.views {
			if option != isRange {
				d.views[i].offset += a.count()
			} else if !a.accept("-1") {
				d.views[i].length = a.count()
			}
		}
	}
	p.bind(d)
}

func (a *amberScript) descriptorType(d *descriptor) {
	switch word := a.word(); word {
	case "storage", "uniform", "storage_dynamic", "uniform_dynamic":
		d.kind = compute.KindBuffer
	case "storage_image", "sampled_image":
		d.kind = compute.KindImage
	case "storage_texel_buffer", "uniform_texel_buffer":
		d.kind, d.asTexels = compute.KindImage, true
	case "combined_image_sampler":
		a.expect("SAMPLER")
		d.kind, d.samplers = compute.KindSampledImage, []*compute.Sampler{lookUp(a.reader, "sampler", a.samplers)}
	default:
		a.failf("this pipeline cannot bind a buffer as %q", word)
	}
}

// parseSampler reads the settings of a SAMPLER. The lists are in the order of compute's constants.
func (r *reader) parseSampler() *compute.Sampler {
	s := &compute.Sampler{MaxLod: 1}
	for r.more() {
		switch word := r.word(); word {
		case "MAG_FILTER":
			s.Mag = compute.Filter(r.choose("nearest", "linear"))
		case "MIN_FILTER":
			s.Min = compute.Filter(r.choose("nearest", "linear"))
		case "ADDRESS_MODE_U", "ADDRESS_MODE_V", "ADDRESS_MODE_W":
			s.Address[word[len(word)-1]-'U'] = compute.AddressMode(
				r.choose("repeat", "mirrored_repeat", "clamp_to_edge", "clamp_to_border", "mirror_clamp_to_edge"))
		case "BORDER_COLOR":
			s.Border = [...][4]float32{{}, {3: 1}, {1, 1, 1, 1}}[r.choose("float_transparent_black", "int_transparent_black",
				"float_opaque_black", "int_opaque_black", "float_opaque_white", "int_opaque_white")/2]
		case "MIN_LOD":
			s.MinLod = float32(r.float())
		case "MAX_LOD":
			s.MaxLod = float32(r.float())
		case "NORMALIZED_COORDS":
			s.Unnormalized = false
		case "UNNORMALIZED_COORDS":
			s.Unnormalized, s.MinLod, s.MaxLod = true, 0, 0
		case "COMPARE": // the instruction decides
			r.choose("on", "off")
		case "COMPARE_OP":
			s.Compare = compute.CompareOp(r.choose(compareOps...))
		default:
			r.failf("unknown setting %q of a sampler", word)
		}
	}
	return s
}
