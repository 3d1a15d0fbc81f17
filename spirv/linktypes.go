package spirv

import (
	"fmt"
	"slices"
	"strings"
)

// mergeTypes replaces each type, constant and imported set by the first that is equal to it.
//
// Types can be cyclic through forward pointers, so this refines a partition: it starts by taking all pointers that
// are used before their definition to be equal, and splits classes until a round splits none.
func (l *linker) mergeTypes() error {
	var candidates []*Instruction
	var traits []string
	l.all.eachOutsideFunctions(func(in *Instruction) {
		if in.Op.isType() || in.Op == OpExtInstImport || in.Op.isConstant() && !strings.HasPrefix(in.Op.String(), "OpSpec") {
			candidates, traits = append(candidates, in), append(traits, l.traits(in))
		}
	})
	// first maps a candidate to the first of its class; in the first round, one not yet seen maps to zero.
	first := make(map[ID]ID, len(candidates))
	for _, in := range candidates {
		first[in.Result] = 0
	}
	classOf := func(id ID) ID {
		if class, found := first[id]; found {
			return class
		}
		return id
	}
	reader := operandReader{m: l.all}
	for count, round := 0, 0; round <= maxTypeDepth; round++ {
		classes := make(map[string]ID, count)
		for i, candidate := range candidates {
			in := *candidate
			in.Operands = slices.Clone(in.Operands)
			reader.renumber(&in, classOf)
			if in.Op == OpTypeArray { // Producers differ in the type that they give a length.
				if length, known := l.all.constantValue(candidate.id(1)); known {
					in.Operands = []uint32{in.Operands[0], uint32(length), uint32(length >> 32)}
				}
			}
			key := fmt.Sprint(in.Op, in.Type, in.Result, in.Operands, traits[i])
			if classes[key] == 0 {
				classes[key] = candidate.Result
			}
			first[candidate.Result] = classes[key]
		}
		if len(classes) == count {
			for id, class := range first {
				if id != class {
					l.replacement[id] = class
				}
			}
			return nil
		}
		count = len(classes)
	}
	return errorf(OverLimit, "types refer to each other through more than %d forward pointers", maxTypeDepth)
}

// traits spells what tells a type or a constant from others beside its operands: its decorations and, for a struct
// that the host can see, its names.
func (l *linker) traits(in *Instruction) string {
	targets := []annotationTarget{{in.Result, wholeTarget}}
	if in.Op == OpTypeStruct {
		for member := range uint32(len(in.Operands)) {
			targets = append(targets, annotationTarget{in.Result, member})
		}
	}
	var traits []string
	hostVisible := l.notes.memberHas(in.Result, 0, DecorationOffset)
	for _, target := range targets {
		for _, decoration := range l.notes.decorations[target] {
			traits = append(traits, fmt.Sprint(target.member, decoration))
		}
		if hostVisible {
			traits = append(traits, fmt.Sprintf("%d %q", target.member, l.notes.names[target]))
		}
	}
	slices.Sort(traits)
	return strings.Join(slices.Compact(traits), ";")
}
