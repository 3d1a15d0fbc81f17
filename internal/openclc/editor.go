package openclc

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/spirv"
)

// editor adds to a module what the builtins' instructions need outside functions.
type editor struct {
	source  *spirv.Module
	version uint32
	bound   spirv.ID
	defs    map[spirv.ID]spirv.Instruction
	// declared finds a type, a constant, a capability, an extension or an instruction set by its words.
	declared map[string]spirv.ID
	added    []spirv.Instruction
	inputs   map[spirv.BuiltIn]spirv.ID
}

func newEditor(m *spirv.Module) *editor {
	e := &editor{
		source: m, version: m.Version, bound: spirv.ID(m.Bound),
		defs: map[spirv.ID]spirv.Instruction{}, declared: map[string]spirv.ID{}, inputs: map[spirv.BuiltIn]spirv.ID{},
	}
	for _, in := range slices.Backward(m.Instructions) { // so that the first of two equal types is found
		if in.Result != 0 {
			e.defs[in.Result] = in
		}
		if sectionOf(in) < sectionEntries || in.Op == spirv.OpConstant || in.Op.Class() == "Type-Declaration" {
			e.declared[keyOf(in)] = in.Result
		}
	}
	return e
}

func keyOf(in spirv.Instruction) string { return fmt.Sprint(uint16(in.Op), in.Type, in.Operands) }

// define gives an instruction a new result id.
func (e *editor) define(in spirv.Instruction) spirv.Instruction {
	in.Result = e.bound
	e.bound++
	e.defs[in.Result] = in
	return in
}

// declare returns the id of a declaration, and adds it if the module lacks it.
func (e *editor) declare(op spirv.Op, t spirv.ID, operands ...uint32) spirv.ID {
	in := spirv.Instruction{Op: op, Type: t, Operands: operands}
	key := keyOf(in)
	if id, found := e.declared[key]; found {
		return id
	}
	if op != spirv.OpCapability && op != spirv.OpExtension {
		in = e.define(in)
	}
	e.declared[key] = in.Result
	e.added = append(e.added, in)
	return in.Result
}

func (e *editor) decorate(id spirv.ID, decoration spirv.Decoration, operands ...uint32) {
	e.added = append(e.added, spirv.Instruction{Op: spirv.OpDecorate, Operands: append([]uint32{uint32(id), uint32(decoration)}, operands...)})
}

// typeID declares any type but a pointer, an image or a sampler.
func (e *editor) typeID(t cType) spirv.ID {
	switch {
	case t.count > 1:
		if t.count > 4 {
			e.require(spirv.CapabilityVector16)
		}
		return e.declare(spirv.OpTypeVector, 0, uint32(e.typeID(t.times(1))), t.count)
	case t.kind == kindInt:
		e.requireWidth(t)
		return e.declare(spirv.OpTypeInt, 0, t.bits, 0)
	case t.kind == kindFloat:
		e.requireWidth(t)
		return e.declare(spirv.OpTypeFloat, 0, t.bits)
	case t.kind == kindBool:
		return e.declare(spirv.OpTypeBool, 0)
	case t.kind == kindEvent:
		return e.declare(spirv.OpTypeEvent, 0)
	}
	return e.declare(spirv.OpTypeVoid, 0)
}

func (e *editor) pointerType(class spirv.StorageClass, pointee cType) spirv.ID {
	return e.declare(spirv.OpTypePointer, 0, uint32(class), uint32(e.typeID(pointee)))
}

// describe returns what SPIR-V knows of a type: neither its sign nor its pointee.
func (e *editor) describe(id spirv.ID) cType {
	switch def := e.defs[id]; def.Op {
	case spirv.OpTypeVector:
		return e.describe(spirv.ID(def.Operands[0])).times(def.Operands[1])
	case spirv.OpTypeInt:
		return integer(def.Operands[0], false)
	case spirv.OpTypeFloat:
		return float(def.Operands[0])
	case spirv.OpTypeBool:
		return cBool
	case spirv.OpTypeVoid:
		return cVoid
	case spirv.OpTypePointer, spirv.OpTypeUntypedPointerKHR:
		return cType{kind: kindPointer}
	case spirv.OpTypeImage:
		return cType{kind: kindImage}
	case spirv.OpTypeSampler:
		return cType{kind: kindSampler}
	case spirv.OpTypeEvent:
		return cType{kind: kindEvent}
	}
	return cType{kind: kindOther}
}

// input returns the variable of a built-in input.
func (e *editor) input(which spirv.BuiltIn, t cType) spirv.ID {
	if id, found := e.inputs[which]; found {
		return id
	}
	const class = spirv.StorageClassInput
	variable := e.define(spirv.Instruction{Op: spirv.OpVariable, Type: e.pointerType(class, t), Operands: []uint32{uint32(class)}})
	e.added = append(e.added, variable)
	e.inputs[which] = variable.Result
	e.decorate(variable.Result, spirv.DecorationBuiltIn, uint32(which))
	e.decorate(variable.Result, spirv.DecorationConstant)
	e.decorate(variable.Result, spirv.DecorationLinkageAttributes,
		append(stringWords("__spirv_BuiltIn"+which.String()), uint32(spirv.LinkageTypeImport))...)
	return variable.Result
}

func stringWords(text string) []uint32 {
	padded := append([]byte(text), 0, 0, 0, 0)
	words := make([]uint32, len(padded)/4)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(padded[4*i:])
	}
	return words
}

// references returns the ids among an instruction's operands.
func (e *editor) references(in *spirv.Instruction) (ids []spirv.ID) {
	for _, operand := range e.source.Operands(in) {
		if operand.Kind.IsID() {
			ids = append(ids, spirv.ID(operand.Words[0]))
		}
	}
	return ids
}

// The sections of a module, as far as they must be told apart to add to their ends.
const (
	sectionCapabilities = iota
	sectionExtensions
	sectionImports
	sectionEntries // and all else up to the last annotation
	sectionGlobals
	sectionFunctions
)

func sectionOf(in spirv.Instruction) int {
	switch class := in.Op.Class(); {
	case in.Op == spirv.OpCapability:
		return sectionCapabilities
	case in.Op == spirv.OpExtension:
		return sectionExtensions
	case in.Op == spirv.OpExtInstImport:
		return sectionImports
	case class == "Mode-Setting", class == "Debug", class == "Annotation":
		return sectionEntries
	case in.Op == spirv.OpFunction:
		return sectionFunctions
	}
	return sectionGlobals
}

// finish returns a module of the code, with each addition at the end of its section.
func (e *editor) finish(code []spirv.Instruction) *spirv.Module {
	slices.SortStableFunc(e.added, func(a, b spirv.Instruction) int { return sectionOf(a) - sectionOf(b) })
	all, pending := make([]spirv.Instruction, 0, len(code)+len(e.added)), e.added
	for _, in := range code {
		for len(pending) > 0 && sectionOf(pending[0]) < sectionOf(in) {
			all = append(all, pending[0])
			pending = pending[1:]
		}
		all = append(all, in)
	}
	m := &spirv.Module{Version: e.version, Generator: e.source.Generator, Bound: uint32(e.bound), Instructions: append(all, pending...)}
	e.completeInterfaces(m)
	return m
}
