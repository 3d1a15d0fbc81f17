// Package spirv reads, checks, transforms and writes SPIR-V modules.
//
// [Parse] takes a module in any form that people save one in, and [Module.Check] makes it safe to walk. The methods
// that transform a module check it if that has not been done, leave it as it is, and return one that shares its words.
// A Module is safe for concurrent use, and must not be changed once a method has been called on it.
//
// # Limits
//
// Past one of these, an [Error] has the kind [OverLimit].
//
//	input                         128 MiB, 8 Mi instructions
//	id bound                      4,194,303
//	nesting of types              255
//	nesting of selections, loops  1,023
//	integer width                 4,096 bits
//	vector length                 65,536
//	size of a type                1 TiB
//	a value in a function         1 Mi scalars
//	a constant that is not null   4 Mi scalars
//	folding                       4 Mi new members of composites
//	decorations through groups    4 Mi
//	types in Properties           1 Mi
package spirv

//go:generate go run ../tools/genspirv ../grammar .

import (
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
)

// ID names the result of an instruction. Zero is no id.
type ID uint32

// Instruction is one instruction of a module.
type Instruction struct {
	Op Op
	// Type and Result are zero when the opcode has none.
	Type, Result ID
	// Offset is the instruction's place in the binary that it was read from, in words.
	Offset uint32
	// Operands are the words after the type and the result.
	Operands []uint32
}

// label names the instruction in a message, as in "OpLoad %12".
func (in *Instruction) label() string {
	if in.Result == 0 {
		return in.Op.String()
	}
	return in.Op.String() + " %" + strconv.FormatUint(uint64(in.Result), 10)
}

// id returns the operand word at index i as an id.
func (in *Instruction) id(i int) ID { return ID(in.Operands[i]) }

// stringAt returns the string that starts at operand word i.
func (in *Instruction) stringAt(i int) string {
	s, _ := DecodeString(in.Operands[i:])
	return s
}

// Module is a SPIR-V module.
type Module struct {
	// Version is the header's word: 0x00010300 is SPIR-V 1.3.
	Version uint32
	// Generator identifies the tool that made the module. Every id is below Bound.
	Generator, Bound uint32
	Instructions     []Instruction

	// lines is in offset order, and empty unless the module came from assembly text.
	lines []textLine
	// sources is in offset order, and empty unless the module was linked.
	sources []source

	// sound is set once the module, or the one that it was made from, has passed Check.
	sound atomic.Bool

	indexOnce sync.Once
	index     moduleIndex
}

// textLine is the line of assembly text that gave the instruction at an offset.
type textLine struct {
	offset uint32
	line   int32
}

// source is one of the modules that were linked, and the offset that its first word has now.
type source struct {
	name  string
	start uint32
}

// moduleIndex finds what an id stands for.
type moduleIndex struct {
	// positions holds, by id, one more than the position of the instruction that first defines it.
	positions []int32
	imports   map[ID]importedSet
}

// importedSet is what an OpExtInstImport names. Its grammar is nil if there is none.
type importedSet struct {
	name    string
	grammar *extendedSet
}

func (m *Module) indexed() *moduleIndex {
	m.indexOnce.Do(m.buildIndex)
	return &m.index
}

func (m *Module) buildIndex() {
	positions := make([]int32, min(m.Bound, maxBound))
	m.index = moduleIndex{positions: positions, imports: map[ID]importedSet{}}
	for i := range m.Instructions {
		in := &m.Instructions[i]
		if in.Result == 0 || uint64(in.Result) >= uint64(len(positions)) || positions[in.Result] != 0 {
			continue
		}
		positions[in.Result] = int32(i + 1)
		if in.Op == OpExtInstImport {
			name := in.stringAt(0)
			m.index.imports[in.Result] = importedSet{name, findExtendedSet(name)}
		}
	}
}

// position returns the index of the instruction that defines id, or -1.
func (x *moduleIndex) position(id ID) int {
	if uint64(id) >= uint64(len(x.positions)) {
		return -1
	}
	return int(x.positions[id]) - 1
}

// def returns the instruction that defines id, or nil.
func (m *Module) def(id ID) *Instruction {
	if i := m.indexed().position(id); i >= 0 {
		return &m.Instructions[i]
	}
	return nil
}

// count returns how many instructions have one of these opcodes.
func (m *Module) count(ops ...Op) int {
	n := 0
	for i := range m.Instructions {
		if slices.Contains(ops, m.Instructions[i].Op) {
			n++
		}
	}
	return n
}

// ensureChecked lets a method rely on Check without paying for it twice.
func (m *Module) ensureChecked() error {
	if m.sound.Load() {
		return nil
	}
	return m.Check()
}

// derive returns a module with m's header and origin, and other instructions that are sound if m's are.
func (m *Module) derive(instructions []Instruction, bound uint32) *Module {
	derived := &Module{Version: m.Version, Generator: m.Generator, Bound: bound, Instructions: instructions, lines: m.lines, sources: m.sources}
	derived.sound.Store(m.sound.Load())
	return derived
}
