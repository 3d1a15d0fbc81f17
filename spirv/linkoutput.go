package spirv

import (
	"fmt"
	"slices"
)

// section is a part of a module's layout, in order.
type section int

const (
	sectionCapabilities section = iota
	sectionExtensions
	sectionImports
	sectionMemoryModel
	sectionEntryPoints
	sectionModes
	sectionSources
	sectionNames
	sectionProcesses
	sectionDecorations
	sectionForwardPointers
	sectionGlobals
	sectionDeclarations
	sectionDefinitions
	sectionCount
)

func sectionOf(op Op) section {
	switch op {
	case OpCapability, OpConditionalCapabilityINTEL:
		return sectionCapabilities
	case OpExtension, OpConditionalExtensionINTEL:
		return sectionExtensions
	case OpExtInstImport:
		return sectionImports
	case OpMemoryModel, OpSamplerImageAddressingModeNV:
		return sectionMemoryModel
	case OpEntryPoint, OpConditionalEntryPointINTEL:
		return sectionEntryPoints
	case OpExecutionMode, OpExecutionModeId:
		return sectionModes
	case OpString, OpSource, OpSourceContinued, OpSourceExtension:
		return sectionSources
	case OpName, OpMemberName:
		return sectionNames
	case OpModuleProcessed:
		return sectionProcesses
	case OpTypeForwardPointer:
		return sectionForwardPointers
	default:
		if op.info().class == classAnnotation {
			return sectionDecorations
		}
		return sectionGlobals
	}
}

// linkWriter sorts the instructions that stay into sections.
type linkWriter struct {
	*linker
	reader   operandReader
	sections [sectionCount][]Instruction
	bound    uint32
	// gone holds the ids that are replaced, and those inside replaced functions.
	gone []bool
	// written holds the globals that have their place, and the forward pointers, which need none to be used by a type.
	written, forward map[ID]bool
	// unique holds the instructions that are wanted only once.
	unique map[string]bool
}

func (l *linker) output() *Module {
	w := linkWriter{
		linker: l, reader: operandReader{m: l.all}, bound: l.all.Bound, gone: make([]bool, l.all.Bound),
		written: map[ID]bool{}, forward: map[ID]bool{}, unique: map[string]bool{},
	}
	for id := range l.replacement {
		w.gone[id] = true
		if l.all.def(id).Op == OpFunction {
			for _, in := range l.all.function(id) {
				w.gone[in.Result] = in.Result != 0
			}
		}
	}
	w.sections[sectionMemoryModel] = []Instruction{l.memoryModel}
	var previous *Instruction
	l.all.eachOutsideFunctions(func(in *Instruction) {
		if in.Op != OpFunction {
			w.global(in)
		} else if !w.gone[in.Result] {
			w.function(in.Result, previous)
		}
		previous = in
	})
	return l.all.derive(slices.Concat(w.sections[:]...), w.bound)
}

// resolved returns a copy of in that uses the ids that stay.
func (w *linkWriter) resolved(in Instruction) Instruction {
	in.Operands = slices.Clone(in.Operands)
	w.reader.renumber(&in, w.resolve)
	return in
}

func (w *linkWriter) global(original *Instruction) {
	in, keep := pruneAnnotation(*original, func(id ID) bool { return !w.gone[id] })
	if !keep || w.gone[in.Result] || w.written[in.Result] || in.Op == OpMemoryModel {
		return
	}
	in = w.resolved(in)
	place := sectionOf(in.Op)
	switch place {
	case sectionCapabilities, sectionExtensions, sectionMemoryModel, sectionModes, sectionForwardPointers:
		key := fmt.Sprint(in.Op, in.Operands)
		if w.unique[key] {
			return
		}
		w.unique[key] = true
		if place == sectionForwardPointers {
			w.forward[in.id(0)] = true
		}
	case sectionGlobals:
		w.writeDependencies(&in)
	}
	w.sections[place] = append(w.sections[place], in)
}

// writeDependencies brings forward what a global uses: an initializer may now refer to a later module's variable.
func (w *linkWriter) writeDependencies(in *Instruction) {
	if in.Result == 0 {
		return
	}
	w.written[in.Result] = true
	uses := []ID{in.Type}
	w.reader.eachID(in, func(word *uint32) { uses = append(uses, ID(*word)) })
	for _, id := range uses {
		def := w.all.def(id)
		if def != nil && sectionOf(def.Op) == sectionGlobals && def.Op != OpFunction && !def.Op.isExtInst() && (!in.Op.isType() || !w.forward[id]) {
			w.global(def)
		}
	}
}

// function writes a function, after the OpLine that came before it, if one did.
func (w *linkWriter) function(id ID, previous *Instruction) {
	body := w.all.function(id)
	out := &w.sections[sectionDeclarations]
	if slices.ContainsFunc(body, func(in Instruction) bool { return in.Op == OpLabel }) {
		out = &w.sections[sectionDefinitions]
	}
	if previous.Op == OpLine {
		*out = append(*out, *previous)
	}
	for _, in := range body {
		callsReplaced := in.Op == OpFunctionCall && w.gone[in.id(0)]
		in = w.resolved(in)
		if in.Op == OpCopyLogical && in.Type == w.resolve(w.all.def(in.id(0)).Type) {
			in.Op = OpCopyObject // OpCopyLogical needs two types, and these have become one.
		}
		if callsReplaced {
			*out = w.appendCall(*out, in)
		} else {
			*out = append(*out, in)
		}
	}
}

// appendCall casts the pointers that the caller's declaration gave other types than the definition does.
func (w *linkWriter) appendCall(out []Instruction, call Instruction) []Instruction {
	signature := w.all.def(w.all.def(call.id(0)).id(1))
	newID := func() ID {
		w.bound++
		return ID(w.bound - 1)
	}
	for i := 1; i < len(call.Operands); i++ {
		if want := w.resolve(signature.id(i)); want != w.resolve(w.all.def(call.id(i)).Type) {
			cast := Instruction{Op: OpBitcast, Type: want, Result: newID(), Offset: call.Offset, Operands: []uint32{call.Operands[i]}}
			out, call.Operands[i] = append(out, cast), uint32(cast.Result)
		}
	}
	returned := w.resolve(signature.id(0))
	if returned == call.Type {
		return append(out, call)
	}
	cast := call
	call.Type, call.Result = returned, newID()
	cast.Op, cast.Operands = OpBitcast, []uint32{uint32(call.Result)}
	return append(out, call, cast)
}
