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
		names, types = append(names, argument(f, "m", m.id)), append(types, e.pointer("CrossWorkgroup", e.typ(m.element)))
	}
	for i := range e.uniforms {
		names, types = append(names, argument(f, "u", i)), append(types, e.typ(word))
	}
	return names, types
}

func (e *emitter) globalVariable(name, class, typ string) (id string, isNew bool) {
	if id, isNew = e.declare(name, "OpVariable", e.pointer(class, typ), class); isNew {
		e.interfaces = append(e.interfaces, id)
	}
	return id, isNew
}

func (e *emitter) array(m *memory) string {
	return e.define(m.name()[1:]+"_array", "OpTypeArray", e.typ(m.element), e.word(m.length))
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
		words = append(words, parts[0])
	}
	return e.define(m.name()[1:]+"_initial", words...)
}

func (e *emitter) storageBuffer(m *memory) string {
	name := m.name()[1:]
	array := e.define(name+"_array", "OpTypeRuntimeArray", e.typ(m.element))
	block := e.define(name+"_block", "OpTypeStruct", array)
	id, isNew := e.globalVariable(name, "StorageBuffer", block)
	if isNew {
		access := "Coherent"
		if m.space == inputBuffer {
			access = "NonWritable"
		}
		e.annotate("OpDecorate %s ArrayStride %d", array, m.element.stride()*m.element.bits/8)
		e.annotate("OpDecorate %s Block\nOpMemberDecorate %[1]s 0 Offset 0\nOpMemberDecorate %[1]s 0 %s", block, access)
		e.annotate("OpDecorate %s DescriptorSet 0\nOpDecorate %[1]s Binding %d", id, slices.Index(e.buffers, m))
	}
	return id
}

func (e *emitter) place(f *function, p *place) string {
	m := p.memory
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
	operands := []string{base, e.expr(f, p.index)}
	if p.component != nil {
		operands = append(operands, e.expr(f, p.component))
	}
	return e.instruction(opcode, e.pointer(class, e.typ(p.typ())), operands...)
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
