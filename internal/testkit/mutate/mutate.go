// Package mutate makes bad modules out of good ones, and judges what the
// translator does with them. Changing an id, a type or an opcode gets much
// further than changing bytes does.
package mutate

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"github.com/spirv2ll/spirv2ll/spirv"
)

// Mutant returns m with a few changes. It prefers those that Check lets pass,
// since they are the ones that the rest of the translator meets.
func Mutant(m *spirv.Module, random *rand.Rand) *spirv.Module {
	for range 1 + random.IntN(1<<random.IntN(6)) {
		change := changes[random.IntN(len(changes))]
		for range 12 {
			e := &editor{Rand: random, original: m, code: slices.Clone(m.Instructions), bound: m.Bound}
			change(e)
			if changed, err := spirv.Decode(e.module().Encode()); err == nil && changed.Check() == nil {
				m = changed
				break
			}
		}
	}
	return m
}

var changes = []func(*editor){
	(*editor).changeID, (*editor).changeID, (*editor).changeLiteral, (*editor).changeLiteral,
	(*editor).changeType, (*editor).changeDeclaration, (*editor).changeDeclaration, (*editor).changeOpcode,
	(*editor).changeOperandCount, (*editor).changeString, (*editor).insert, (*editor).insert, (*editor).remove,
	(*editor).move, (*editor).retarget, (*editor).swapBlocks, (*editor).decorate, (*editor).addMode, (*editor).changeModel,
}

// editor makes one change to a copy of a module.
type editor struct {
	*rand.Rand
	original *spirv.Module
	code     []spirv.Instruction
	bound    uint32
}

func (e *editor) module() *spirv.Module {
	return &spirv.Module{Version: e.original.Version, Bound: e.bound, Instructions: e.code}
}

type filter func(*spirv.Instruction) bool

func is(ops ...spirv.Op) filter {
	return func(in *spirv.Instruction) bool { return slices.Contains(ops, in.Op) }
}

func hasType(in *spirv.Instruction) bool   { return in.Type != 0 }
func hasResult(in *spirv.Instruction) bool { return in.Result != 0 }
func isType(in *spirv.Instruction) bool    { return in.Op.Class() == "Type-Declaration" }

func hasMeaning(in *spirv.Instruction) bool {
	return in.Op.Class() != "Debug" && in.Op != spirv.OpCapability && in.Op != spirv.OpExtension
}

func one[T any](e *editor, choices ...T) T { return choices[e.IntN(len(choices))] }

// find returns the place of a random instruction before end that is wanted, or of any if none is.
func (e *editor) find(end int, wanted filter) int {
	found, seen := e.IntN(len(e.code)), 0
	for i := range e.code[:end] {
		if wanted(&e.code[i]) {
			seen++
			if e.IntN(seen) == 0 {
				found = i
			}
		}
	}
	return found
}

// edit returns a wanted instruction whose operands may be changed, and its place.
func (e *editor) edit(wanted filter) (*spirv.Instruction, int) {
	at := e.find(len(e.code), wanted)
	e.code[at].Operands = slices.Clone(e.code[at].Operands)
	return &e.code[at], at
}

func (e *editor) id(end int, wanted filter) uint32 { return uint32(e.code[e.find(end, wanted)].Result) }

// lookalike returns an id that might stand where id does.
func (e *editor) lookalike(id uint32, at int) uint32 {
	i := slices.IndexFunc(e.code, func(in spirv.Instruction) bool { return uint32(in.Result) == id })
	if i < 0 {
		return e.id(at, hasResult)
	}
	def := &e.code[i]
	if i >= at {
		at = len(e.code)
	}
	sameType := func(in *spirv.Instruction) bool { return in.Type == def.Type }
	if def.Type == 0 {
		return e.id(at, one(e, is(def.Op), is(def.Op), isType))
	}
	return e.id(at, one(e, sameType, sameType, is(def.Op), hasType))
}

// word returns one word of an operand whose kind is wanted, or a spare one.
func (e *editor) word(in *spirv.Instruction, wantID bool) *uint32 {
	operands := slices.DeleteFunc(e.original.Operands(in), func(o spirv.Operand) bool {
		return o.Kind.IsID() != wantID || o.Kind == spirv.OperandLiteralString
	})
	if len(operands) == 0 {
		return new(uint32)
	}
	words := one(e, operands...).Words
	return &words[e.IntN(len(words))]
}

func (e *editor) number(old uint32) uint32 {
	return one(e, old+1, old-1, old*2, old/2, old^1<<e.IntN(32), e.Uint32N(5), e.Uint32N(17), e.Uint32N(64), e.Uint32N(200),
		1<<e.IntN(32), 1<<e.IntN(33)-1, 8<<e.IntN(5), ^e.Uint32N(4), 4400+e.Uint32N(2100))
}

func (e *editor) changeID() {
	in, at := e.edit(hasMeaning)
	word := e.word(in, true)
	*word = e.lookalike(*word, at)
}

func (e *editor) changeLiteral() {
	in, _ := e.edit(one(e, hasMeaning, is(spirv.OpConstant, spirv.OpSpecConstant), is(spirv.OpExtInst), is(spirv.OpDecorate, spirv.OpMemberDecorate)))
	word := e.word(in, false)
	*word = e.number(*word)
}

func (e *editor) changeType() {
	in, at := e.edit(hasType)
	in.Type = spirv.ID(e.lookalike(uint32(in.Type), at))
}

// changeDeclaration changes a type, and so all that have it.
func (e *editor) changeDeclaration() {
	in, at := e.edit(isType)
	if in.Op == spirv.OpTypePointer {
		from, to := in.Operands[0], one(e, e.Uint32N(13), e.Uint32N(13), e.number(0), uint32(spirv.StorageClassPhysicalStorageBuffer))
		for i := range e.code {
			if in := &e.code[i]; is(spirv.OpTypePointer, spirv.OpVariable)(in) && in.Operands[0] == from {
				in.Operands = append([]uint32{to}, in.Operands[1:]...)
			}
		}
	} else if word := e.word(in, e.IntN(2) == 0); slices.Contains(in.Operands, *word) {
		*word = one(e, e.number(*word), e.lookalike(*word, at))
	}
}

var ops = spirv.Ops()

// opcode returns any, with a leaning to those of the core.
func (e *editor) opcode() spirv.Op { return one(e, ops[:one(e, 350, len(ops))]...) }

func (e *editor) changeOpcode() {
	in, _ := e.edit(hasMeaning)
	at, _ := slices.BinarySearch(ops, in.Op)
	in.Op = one(e, e.opcode(), ops[min(max(at+e.IntN(13)-6, 0), len(ops)-1)])
}

func (e *editor) changeOperandCount() {
	in, at := e.edit(hasMeaning)
	if len(in.Operands) > 0 && e.IntN(2) == 0 {
		in.Operands = in.Operands[:e.IntN(len(in.Operands))]
		return
	}
	in.Operands = append(in.Operands, e.operands(at, 1+e.IntN(2))...)
}

// operands returns words that are mostly values from shortly before a place.
func (e *editor) operands(at, count int) []uint32 {
	words := make([]uint32, count)
	for i := range words {
		switch e.IntN(8) {
		case 0:
			words[i] = e.Uint32N(5)
		case 1, 2:
			words[i] = e.id(at, is(spirv.OpConstant))
		case 3:
			words[i] = e.id(at, hasType)
		default:
			words[i] = uint32(e.code[max(0, at-1-e.IntN(8))].Result)
		}
	}
	return words
}

// names are troublesome to one or another of the formats that we write.
var names = []string{
	"", "main", "0", "1x", "a b", "é", "\xff\xfe", "a\"b\\c\n", "*/ %s $(x) `y` <&>", "../../x", "int", "llvm.trap", "llvm.used",
	"llvm.global_ctors", "llvm.fabs.f32", "\x01x", "memcpy", "memset", "sinf", "fmodf", "printf", "vprintf", "main_info", "entry",
	"__spirv_BuiltInGlobalInvocationId", "_Z22__spirv_ControlBarrieriii", "_Z13get_global_idj", "_Z7barrierj", "__ockl_get_local_id",
	"spirv.llvm_amdgcn_workitem_id_x", "llvm.amdgcn.ballot.i64", "spirv.llvm_memset_p0_i64", "__nv_sinf", "__ocml_sin_f32",
}

func (e *editor) changeString() {
	in, _ := e.edit(one(e, is(spirv.OpName, spirv.OpMemberName), is(spirv.OpEntryPoint), is(spirv.OpString), func(in *spirv.Instruction) bool {
		return in.Op == spirv.OpDecorate && spirv.Decoration(in.Operands[1]) == spirv.DecorationLinkageAttributes
	}))
	setString(e.original, in, one(e, names...))
}

// setString replaces the first string among an instruction's operands, which it must own.
func setString(m *spirv.Module, in *spirv.Instruction, to string) {
	at := 0
	for _, operand := range m.Operands(in) {
		if operand.Kind == spirv.OperandLiteralString {
			text := []byte(to + "\x00\x00\x00\x00")
			words := make([]uint32, len(text)/4)
			_, _ = binary.Decode(text, binary.LittleEndian, words) // there are enough bytes
			in.Operands = slices.Replace(in.Operands, at, at+len(operand.Words), words...)
			return
		}
		at += len(operand.Words)
	}
}

// insert adds an instruction, and mostly has the next that can use its result do so.
func (e *editor) insert() {
	first := slices.IndexFunc(e.code, func(in spirv.Instruction) bool { return in.Op == spirv.OpLabel })
	at := first + 1 + e.IntN(len(e.code)-first-1)
	in := spirv.Instruction{Op: e.opcode(), Type: spirv.ID(e.id(at, isType)), Result: spirv.ID(e.bound), Operands: e.operands(at, e.IntN(6))}
	if e.IntN(4) == 0 {
		in.Op = spirv.OpExtInst
		in.Operands = append([]uint32{e.id(at, is(spirv.OpExtInstImport)), e.Uint32N(one[uint32](e, 82, 205))}, e.operands(at, 1+e.IntN(3))...)
	}
	if before := e.code[max(at-1, 0)]; before.Type != 0 && e.IntN(4) > 0 {
		in.Type = before.Type
		e.replaceUses(at, before.Result, in.Result)
	}
	e.bound++
	e.code = slices.Insert(e.code, at, in)
}

func (e *editor) replaceUses(start int, old, with spirv.ID) {
	for i := start; i < len(e.code); i++ {
		if in := &e.code[i]; slices.Contains(in.Operands, uint32(old)) {
			in.Operands = slices.Clone(in.Operands)
			for _, operand := range e.original.Operands(in) {
				if operand.Kind.IsID() && operand.Words[0] == uint32(old) {
					operand.Words[0] = uint32(with)
				}
			}
		}
	}
}

// remove deletes an instruction, or leaves its value undefined.
func (e *editor) remove() {
	switch in, at := e.edit(hasMeaning); {
	case in.Type != 0:
		in.Op, in.Operands = one(e, spirv.OpUndef, spirv.OpUndef, spirv.OpConstantNull), nil
	case in.Result == 0 && e.IntN(4) == 0:
		in.Op, in.Operands = one(e, spirv.OpUnreachable, spirv.OpReturn, spirv.OpKill), nil
	default:
		e.code = slices.Delete(e.code, at, at+1)
	}
}

// move moves an instruction, or copies one that has no result.
func (e *editor) move() {
	from := e.find(len(e.code), hasMeaning)
	in := e.code[from]
	if in.Result != 0 || e.IntN(2) == 0 {
		e.code = slices.Delete(e.code, from, from+1)
	}
	e.code = slices.Insert(e.code, min(max(from+e.IntN(41)-20, 0), len(e.code)), in)
}

// retarget sends a branch or a call elsewhere, or gives a branch another way out.
func (e *editor) retarget() {
	in, at := e.edit(is(spirv.OpBranch, spirv.OpBranchConditional, spirv.OpSwitch, spirv.OpLoopMerge, spirv.OpSelectionMerge, spirv.OpFunctionCall))
	if in.Op == spirv.OpBranch && e.IntN(2) == 0 {
		in.Op, in.Operands = spirv.OpSwitch, []uint32{e.id(at, hasType), in.Operands[0], 1, e.id(len(e.code), is(spirv.OpLabel))}
		return
	}
	word := e.word(in, true)
	*word = e.lookalike(*word, 0)
}

// swapBlocks puts a block before the one that it follows.
func (e *editor) swapBlocks() {
	next := func(at int) int {
		return at + 1 + max(0, slices.IndexFunc(e.code[at+1:], func(in spirv.Instruction) bool { return is(spirv.OpLabel, spirv.OpFunctionEnd)(&in) }))
	}
	first := e.find(len(e.code), is(spirv.OpLabel))
	if second := next(first); second < len(e.code) {
		e.code = slices.Concat(e.code[:first], e.code[second:next(second)], e.code[first:second], e.code[next(second):])
	}
}

func (e *editor) annotate(op spirv.Op, operands ...uint32) {
	for range e.IntN(2) * one(e, 1, 1, 1, 2, 3) {
		operands = append(operands, one(e, e.number(0), e.number(0), e.id(len(e.code), is(spirv.OpConstant))))
	}
	at := slices.IndexFunc(e.code, func(in spirv.Instruction) bool { return isType(&in) })
	e.code = slices.Insert(e.code, max(at, 0), spirv.Instruction{Op: op, Operands: operands})
}

func (e *editor) enumerant() uint32 {
	return one(e, e.Uint32N(48), e.Uint32N(48), e.Uint32N(48), 4400+e.Uint32N(2100))
}

func (e *editor) decorate() {
	if e.IntN(4) == 0 {
		e.annotate(spirv.OpMemberDecorate, e.id(len(e.code), is(spirv.OpTypeStruct)), e.Uint32N(3), e.enumerant())
		return
	}
	target := e.id(len(e.code), one(e, hasResult, isType, is(spirv.OpVariable), is(spirv.OpFunction, spirv.OpFunctionParameter)))
	e.annotate(spirv.OpDecorate, target, e.enumerant())
}

func (e *editor) addMode() {
	if entry := &e.code[e.find(len(e.code), is(spirv.OpEntryPoint))]; entry.Op == spirv.OpEntryPoint {
		e.annotate(one(e, spirv.OpExecutionMode, spirv.OpExecutionModeId), entry.Operands[1], e.enumerant())
	}
}

// changeModel makes a compute shader or a kernel of whatever there is, or swaps the worlds of the two.
func (e *editor) changeModel() {
	switch in, _ := e.edit(is(spirv.OpEntryPoint, spirv.OpMemoryModel, spirv.OpCapability)); in.Op {
	case spirv.OpEntryPoint:
		in.Operands[0] = uint32(one(e, spirv.ExecutionModelGLCompute, spirv.ExecutionModelKernel))
	case spirv.OpMemoryModel:
		in.Operands[e.IntN(2)] = e.Uint32N(4)
	case spirv.OpCapability:
		in.Operands[0] = uint32(one(e, spirv.CapabilityShader, spirv.CapabilityKernel))
	}
}
