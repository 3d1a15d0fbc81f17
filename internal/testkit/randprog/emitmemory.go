package randprog

import (
	"fmt"
	"slices"
	"strings"
)

func (m *memory) name() string { return fmt.Sprintf("%%m%d", m.id) }

// argument names a kernel's buffer or uniform in one function.
func argument(f *function, kind string, n int) string {
	return fmt.Sprintf("%%f%d_%s%d", f.id, kind, n)
}

// arguments lists what every function of a kernel is passed.
func (e *emitter) arguments(f *function) (names, types []string) {
	if !e.isKernel {
		return nil, nil
	}
	for _, m := range e.buffers {
		names, types = append(names, argument(f, "m", m.id)), append(types, e.pointer("CrossWorkgroup", e.item(m)))
	}
	for i := range e.uniforms {
		names, types = append(names, argument(f, "u", i)), append(types, e.typ(word))
	}
	return names, types
}

func (e *emitter) globalVariable(name, class, typ string) (id string, isNew bool) {
	id, isNew = e.declare(name, "OpVariable", e.pointer(class, typ), class)
	if isNew {
		e.interfaces = append(e.interfaces, id)
	}
	return id, isNew
}

// item returns the type that a memory is an array of.
func (e *emitter) item(m *memory) string {
	switch {
	case m.isMatrix():
		return e.matrix(m.element, matrixColumns)
	case m.form != inStructs:
		return e.typ(m.element)
	}
	id, isNew := e.declare(m.name()[1:]+"_struct", "OpTypeStruct", e.typ(integer(8)), e.typ(m.element), e.typ(integer(16)))
	if isNew && !e.isKernel && m.space <= outputBuffer {
		for member := range 3 {
			e.annotate("OpMemberDecorate %s %d Offset %d", id, member, member*m.element.bytes())
		}
	}
	return id
}

func (e *emitter) array(m *memory) string {
	return e.define(m.name()[1:]+"_array", "OpTypeArray", e.item(m), e.word(m.length))
}

func (e *emitter) initialiser(m *memory) string {
	words := []string{"OpConstantComposite", e.array(m)}
	for i := range m.length {
		var parts []string
		for _, n := range m.initial[i*m.element.stride():][:m.element.components] {
			parts = append(parts, e.constant(m.element.scalar(), n))
		}
		if len(parts) > 1 {
			parts[0] = e.define(fmt.Sprintf("m%d_%d", m.id, i), "OpConstantComposite", e.typ(m.element), strings.Join(parts, " "))
		}
		if m.form == inStructs {
			parts[0] = e.define(fmt.Sprintf("m%d_%d_struct", m.id, i), "OpConstantComposite", e.item(m), e.constant(integer(8), 1), parts[0], e.constant(integer(16), 2))
		}
		words = append(words, parts[0])
	}
	return e.define(m.name()[1:]+"_initial", words...)
}

func (e *emitter) storageBuffer(m *memory) string {
	name := m.name()[1:]
	array := e.define(name+"_array", "OpTypeRuntimeArray", e.item(m))
	block := e.define(name+"_block", "OpTypeStruct", array)
	id, isNew := e.globalVariable(name, "StorageBuffer", block)
	if isNew {
		access := "Coherent"
		if m.space == inputBuffer {
			access = "NonWritable"
		}
		e.annotate("OpDecorate %s ArrayStride %d", array, m.stride())
		if m.isMatrix() {
			order := map[form]string{inColumnMajor: "ColMajor", inRowMajor: "RowMajor"}[m.form]
			e.annotate("OpMemberDecorate %s 0 %s\nOpMemberDecorate %[1]s 0 MatrixStride %[3]d", block, order, m.matrixStride())
		}
		e.annotate("OpDecorate %s Block\nOpMemberDecorate %[1]s 0 Offset 0\nOpMemberDecorate %[1]s 0 %s", block, access)
		e.annotate("OpDecorate %s DescriptorSet 0\nOpDecorate %[1]s Binding %d", id, slices.Index(e.buffers, m))
	}
	return id
}

// chain returns a pointer to what the indices reach in a memory.
func (e *emitter) chain(f *function, m *memory, typ string, indices ...string) string {
	opcode, class, base := "OpAccessChain", "Function", m.name()
	switch {
	case m.space == privateArray:
	case m.space == workgroupArray:
		class = "Workgroup"
		e.globalVariable(base[1:], class, e.array(m))
	case e.isKernel:
		opcode, class, base = "OpInBoundsPtrAccessChain", "CrossWorkgroup", argument(f, "m", m.id)
	default:
		class, base = "StorageBuffer", e.storageBuffer(m)+" "+e.word(0)
	}
	return e.instruction(opcode, e.pointer(class, typ), base, strings.Join(indices, " "))
}

// divide returns an index's quotient and remainder.
func (e *emitter) divide(f *function, index *expr, by uint64) []string {
	typ, x, divisor := e.typ(index.typ), e.expr(f, index), e.constant(index.typ, by)
	return []string{e.instruction(udiv.name, typ, x, divisor), e.instruction(umod.name, typ, x, divisor)}
}

// place returns a pointer.
func (e *emitter) place(f *function, p *place) string {
	m, t := p.memory, p.typ()
	var indices []string
	switch {
	case m.form == inImage:
		variable, _, coordinate := e.texel(f, p)
		return e.instruction("OpImageTexelPointer", e.pointer("Image", e.typ(word)), variable, coordinate, e.word(0))
	case m.isMatrix():
		indices, t = e.divide(f, p.index, matrixColumns), t.asFloat()
	case m.form == inStructs:
		indices = []string{e.expr(f, p.index), e.word(1)}
	default:
		indices = []string{e.expr(f, p.index)}
	}
	if p.component != nil {
		indices = append(indices, e.expr(f, p.component))
	}
	return e.chain(f, m, e.typ(t), indices...)
}

// movesStructs reports whether a place is reached by way of its whole struct.
func (p *place) movesStructs() bool {
	return p.memory.form == inStructs && p.component == nil && p.memory.id%2 == 0
}

func (e *emitter) load(f *function, p *place) string {
	m, t := p.memory, p.typ()
	switch {
	case m.form == inImage:
		return e.readTexel(f, p)
	case m.isMatrix():
		return e.instruction("OpBitcast", e.typ(t), e.instruction("OpLoad", e.typ(t.asFloat()), e.place(f, p)))
	case p.movesStructs() && (m.space == inputBuffer || m.space == privateArray):
		whole := e.instruction("OpLoad", e.item(m), e.chain(f, m, e.item(m), e.expr(f, p.index)))
		return e.instruction("OpCompositeExtract", e.typ(t), whole, "1")
	}
	return e.instruction("OpLoad", e.typ(t), e.place(f, p))
}

func (e *emitter) store(f *function, p *place, x string) {
	switch m := p.memory; {
	case m.form == inImage:
		e.writeTexel(f, p, x)
	case m.isMatrix():
		e.line("OpStore", e.place(f, p), e.instruction("OpBitcast", e.typ(p.typ().asFloat()), x))
	case p.movesStructs() && m.space == privateArray:
		pointer := e.chain(f, m, e.item(m), e.expr(f, p.index))
		e.line("OpStore", pointer, e.instruction("OpCompositeInsert", e.item(m), x, e.instruction("OpLoad", e.item(m), pointer), "1"))
	default:
		e.line("OpStore", e.place(f, p), x)
	}
}

func (e *emitter) uniform(f *function, role int) string {
	if e.isKernel {
		return argument(f, "u", role)
	}
	block := e.define("uniforms", "OpTypeStruct"+strings.Repeat(" "+e.typ(word), uniformCount))
	id, isNew := e.globalVariable("push", "PushConstant", block)
	if isNew {
		e.annotate("OpDecorate %s Block", block)
		for i := range uniformCount {
			e.annotate("OpMemberDecorate %s %d Offset %d", block, i, 4*i)
		}
	}
	return e.instruction("OpLoad", e.typ(word), e.instruction("OpAccessChain", e.pointer("PushConstant", e.typ(word)), id, e.word(role)))
}

func (e *emitter) builtin(b builtin, dimension uint64) string {
	name := [...]string{
		localID: "LocalInvocationId", globalID: "GlobalInvocationId", groupID: "WorkgroupId", groupCount: "NumWorkgroups",
		localIndex: "LocalInvocationIndex", subgroupLane: "SubgroupLocalInvocationId", subgroupID: "SubgroupId", subgroupSize: "SubgroupSize",
	}[b]
	t := word
	if e.isKernel {
		t.bits = 64
	}
	if b < localIndex {
		t.components = 3
	}
	variable, isNew := e.globalVariable(name, "Input", e.typ(t))
	if isNew {
		e.annotate("OpDecorate %s BuiltIn %s", variable, name)
	}
	id := e.instruction("OpLoad", e.typ(t), variable)
	if b < localIndex {
		id = e.instruction("OpCompositeExtract", e.typ(t.scalar()), id, fmt.Sprint(dimension))
	}
	if e.isKernel {
		id = e.instruction(uconvert.name, e.typ(word), id)
	}
	return id
}
