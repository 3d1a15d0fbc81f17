package spirv

// Linking puts the modules end to end under distinct ids, chooses one id to stand for each set of equal types and
// each symbol (linktypes.go, linksymbols.go), and writes what is left in the order of a module (linkoutput.go).

import (
	"errors"
	"fmt"
	"slices"
)

// LinkOptions adjusts [Link].
type LinkOptions struct {
	// KeepUnresolved leaves an import that no module exports as an import, for a later link.
	KeepUnresolved bool
	// Names says what messages call each module, such as its file's name. The default is "module 1" and so on.
	Names []string
}

// Link joins modules into one, which passes [Module.Check]. Equal types are merged, each import is replaced by the
// export of that name, and one of several LinkOnceODR definitions is kept. Exports stay exported.
//
// An import that nothing exports is an error if an entry point reaches it or, when there are no entry points, if any
// function does. Built-in variables, Workgroup variables (which a dispatch sizes) and the functions that stand for
// instructions (__spirv_*, spirv.llvm_*) need no export.
//
// Offsets count through the modules as if they lay end to end. An [Error] gives the module and the place in it.
func Link(modules ...*Module) (*Module, error) { return LinkOptions{}.Link(modules...) }

// Link is [Link] with options.
func (o LinkOptions) Link(modules ...*Module) (*Module, error) {
	if len(modules) == 0 {
		return nil, errors.New("there are no modules to link")
	}
	l := &linker{options: o, replacement: map[ID]ID{}}
	for i, m := range modules {
		if err := m.ensureChecked(); err != nil {
			return nil, fmt.Errorf("%s: %w", l.moduleName(i), err)
		}
	}
	if err := l.concatenate(modules); err != nil {
		return nil, err
	}
	l.notes = l.all.annotations()
	for _, step := range []func() error{l.mergeMemoryModels, l.checkEntryPoints, l.mergeTypes, l.resolveSymbols} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	linked := l.output()
	if err := linked.Check(); err != nil {
		return nil, fmt.Errorf("after linking: %w", err)
	}
	if err := l.checkUnresolved(linked); err != nil {
		return nil, err
	}
	return linked.withFullInterfaces()
}

type linker struct {
	options LinkOptions
	// all has every module's instructions, with words of their own.
	all   *Module
	notes *annotations
	// firstIDs has the lowest id of each module in all.
	firstIDs    []ID
	memoryModel Instruction
	// replacement maps an id that goes to the one that stands for it, which stays.
	replacement map[ID]ID
	unresolved  []symbol
}

func (l *linker) resolve(id ID) ID {
	if other, found := l.replacement[id]; found {
		return other
	}
	return id
}

func (l *linker) moduleName(index int) string {
	if index < len(l.options.Names) {
		return l.options.Names[index]
	}
	return fmt.Sprintf("module %d", index+1)
}

// origin names the module that an id came from.
func (l *linker) origin(id ID) string {
	after, _ := slices.BinarySearch(l.firstIDs, id+1)
	return l.moduleName(after - 1)
}

func (l *linker) concatenate(modules []*Module) error {
	l.all = &Module{Generator: modules[0].Generator, Bound: 1}
	entryPoints, start := 0, uint32(0)
	for _, m := range modules {
		entryPoints += len(m.entryPoints())
	}
	for i, m := range modules {
		if len(m.entryPoints()) < entryPoints {
			var err error
			m, err = m.withWorkgroupSizeAsModes()
			if err != nil {
				return fmt.Errorf("%s: %w", l.moduleName(i), err)
			}
		}
		shift := l.all.Bound - 1
		l.firstIDs = append(l.firstIDs, ID(l.all.Bound))
		l.all.Version = max(l.all.Version, m.Version)
		l.all.Bound += m.Bound - 1
		if l.all.Bound > maxBound {
			return errorf(OverLimit, "together the modules have more than %d ids", maxBound)
		}
		if start > MaxModuleBytes/4 {
			return errorf(OverLimit, "together the modules have more than %d bytes", MaxModuleBytes)
		}
		l.all.addSource(m, l.moduleName(i), start)
		reader, end := operandReader{m: m}, start
		for _, in := range m.Instructions {
			in.Offset += start
			end = max(end, in.Offset+uint32(in.wordCount()))
			in.Operands = slices.Clone(in.Operands)
			reader.renumber(&in, func(id ID) ID { return id + ID(shift) })
			l.all.Instructions = append(l.all.Instructions, in)
		}
		start = end
	}
	return nil
}

// addSource records that m's offsets from start on are those of another module.
func (m *Module) addSource(from *Module, name string, start uint32) {
	if from.sources == nil {
		m.sources = append(m.sources, source{name, start})
	}
	for _, s := range from.sources {
		m.sources = append(m.sources, source{s.name, s.start + start})
	}
	for _, l := range from.lines {
		m.lines = append(m.lines, textLine{l.offset + start, l.line})
	}
}

// renumber changes every id of an instruction in place.
func (r *operandReader) renumber(in *Instruction, change func(ID) ID) {
	r.eachID(in, func(word *uint32) { *word = uint32(change(ID(*word))) })
	if in.Type != 0 {
		in.Type = change(in.Type)
	}
	if in.Result != 0 {
		in.Result = change(in.Result)
	}
}

// withWorkgroupSizeAsModes restates the WorkgroupSize constant as a mode of each entry point. As a built-in it would
// also override the sizes of other modules' entry points.
func (m *Module) withWorkgroupSizeAsModes() (*Module, error) {
	size := m.workgroupSizeConstant(m.annotations())
	if size == nil {
		return m, nil
	}
	mode := Instruction{Op: OpExecutionMode, Offset: size.Offset, Operands: []uint32{0, uint32(ExecutionModeLocalSize)}}
	version := m.Version
	if literal, known := m.constantTriple(size); known {
		mode.Operands = append(mode.Operands, literal[:]...)
	} else if size.Op == OpSpecConstantComposite {
		mode.Op, mode.Operands[1], version = OpExecutionModeId, uint32(ExecutionModeLocalSizeId), max(version, 0x00010200)
		mode.Operands = append(mode.Operands, size.Operands...)
	} else {
		return nil, m.Errorf(Unsupported, size, "linking a WorkgroupSize of this form with other entry points")
	}
	var out []Instruction
	for _, in := range m.Instructions {
		isSizeMode := (in.Op == OpExecutionMode || in.Op == OpExecutionModeId) &&
			(ExecutionMode(in.Operands[1]) == ExecutionModeLocalSize || ExecutionMode(in.Operands[1]) == ExecutionModeLocalSizeId)
		if isSizeMode || in.Op == OpDecorate && in.id(0) == size.Result && Decoration(in.Operands[1]) == DecorationBuiltIn {
			continue
		}
		out = append(out, in)
		if in.Op == OpEntryPoint && hasWorkgroups(ExecutionModel(in.Operands[0])) {
			mode.Operands = append([]uint32{in.Operands[1]}, mode.Operands[1:]...)
			out = append(out, mode)
		}
	}
	result := m.derive(out, m.Bound)
	result.Version = version
	return result, nil
}

func (l *linker) mergeMemoryModels() error {
	index := 0
	for _, in := range l.all.Instructions {
		if in.Op != OpMemoryModel {
			continue
		}
		if index == 0 {
			l.memoryModel = in
		}
		merged := l.memoryModel.Operands
		// The second model of each pair can do all that the first can.
		addressing, ok := wider(AddressingModel(merged[0]), AddressingModel(in.Operands[0]), AddressingModelLogical, AddressingModelPhysicalStorageBuffer64)
		memory, alsoOK := wider(MemoryModel(merged[1]), MemoryModel(in.Operands[1]), MemoryModelSimple, MemoryModelGLSL450)
		if !ok || !alsoOK {
			return errorf(Malformed, "%s has the memory model %v %v, but %s has %v %v",
				l.moduleName(0), AddressingModel(merged[0]), MemoryModel(merged[1]),
				l.moduleName(index), AddressingModel(in.Operands[0]), MemoryModel(in.Operands[1]))
		}
		l.memoryModel.Operands = []uint32{uint32(addressing), uint32(memory)}
		index++
	}
	return nil
}

func wider[Model comparable](a, b, narrow, wide Model) (Model, bool) {
	if a == b {
		return a, true
	}
	return wide, a == narrow && b == wide || a == wide && b == narrow
}

func (l *linker) checkEntryPoints() error {
	functions := map[string]ID{}
	for _, entry := range l.all.entryPoints() {
		name := qualifiedName(entry)
		if other, found := functions[name]; found {
			return errorf(Malformed, "entry point %q is in both %s and %s", name, l.origin(other), l.origin(entry.id(1)))
		}
		functions[name] = entry.id(1)
	}
	return nil
}

// withFullInterfaces lists in each entry point the variables that it has come to reach in other modules.
func (m *Module) withFullInterfaces() (*Module, error) {
	const listsAllGlobals = 0x00010400
	reach := newReacher(m)
	result := m.derive(slices.Clone(m.Instructions), m.Bound)
	for _, entry := range result.entryPoints() {
		start := 2 + stringWords(entry.Operands[2:])
		ids := slices.Clone(entry.Operands[start:])
		for _, variable := range reach.globals(entry.id(1)) {
			if class := StorageClass(variable.Operands[0]); m.Version >= listsAllGlobals || class == StorageClassInput || class == StorageClassOutput {
				ids = append(ids, uint32(variable.Result))
			}
		}
		slices.Sort(ids)
		entry.Operands = slices.Concat(entry.Operands[:start], slices.Compact(ids))
		if entry.wordCount() > maxInstructionWords {
			return nil, m.Errorf(OverLimit, entry, "the entry point uses more variables than it can list")
		}
	}
	return result, nil
}
