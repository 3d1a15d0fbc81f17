package randprog

import "slices"

// texel returns an image's variable and type, and the coordinate of a place in it.
func (e *emitter) texel(f *function, p *place) (variable, typ, coordinate string) {
	m := p.memory
	_, format := m.imageFormat()
	typ = e.define("image_"+format, "OpTypeImage", e.typ(word), "2D 0 0 0 2", format)
	variable, isNew := e.globalVariable(m.name()[1:], "UniformConstant", typ)
	if isNew {
		e.annotate("OpDecorate %s DescriptorSet 0\nOpDecorate %[1]s Binding %d\nOpDecorate %[1]s Coherent", variable, slices.Index(e.buffers, m))
	}
	parts := e.divide(f, p.index, imageWidth)
	return variable, typ, e.instruction("OpCompositeConstruct", e.typ(word.times(2)), parts[1], parts[0])
}

func (e *emitter) readTexel(f *function, p *place) string {
	variable, typ, coordinate := e.texel(f, p)
	t := p.typ()
	texel, channels := e.instruction("OpImageRead", e.typ(word.times(4)), e.instruction("OpLoad", typ, variable), coordinate), e.typ(word.times(t.components))
	switch t.components {
	case 1:
		texel = e.instruction("OpCompositeExtract", channels, texel, "0")
	case 2:
		texel = e.instruction("OpVectorShuffle", channels, texel, texel, "0 1")
	}
	if t.bits == word.bits {
		return texel
	}
	return e.instruction(uconvert.name, e.typ(t), texel)
}

func (e *emitter) writeTexel(f *function, p *place, x string) {
	variable, typ, coordinate := e.texel(f, p)
	if t := p.typ(); t.bits != word.bits {
		x = e.instruction(uconvert.name, e.typ(word.times(t.components)), x)
	}
	e.line("OpImageWrite", e.instruction("OpLoad", typ, variable), coordinate, x)
}
