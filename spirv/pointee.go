package spirv

import "slices"

// pointerFlow follows pointers and images through casts, calls and the variables of unoptimised code.
type pointerFlow struct {
	m *Module
	// next holds the ids that a value goes to as it is. A variable stands for its contents.
	next map[ID][]ID
	// moved holds the pointers that may be a value with an offset added.
	moved map[ID][]ID
	// escapes marks the values that go where they cannot be followed.
	escapes map[ID]bool
	// accessed holds the types that are loaded or stored through a pointer.
	accessed map[ID][]ID
	// texels holds the types that are read from an image, or written to it.
	texels map[ID][]ID
}

func newPointerFlow(m *Module) *pointerFlow {
	f := &pointerFlow{m: m, next: map[ID][]ID{}, moved: map[ID][]ID{}, escapes: map[ID]bool{}, accessed: map[ID][]ID{}, texels: map[ID][]ID{}}
	link := func(from, to ID) {
		if from != 0 && to != 0 {
			f.next[from] = append(f.next[from], to)
		}
	}
	for i := range m.Instructions {
		switch in := &m.Instructions[i]; in.Op {
		case OpBitcast, OpCopyObject, OpPtrCastToGeneric, OpSampledImage:
			if f.variableAt(in.id(0)) == 0 {
				link(in.id(0), in.Result)
			}
		case OpStore:
			f.accessed[in.id(0)] = append(f.accessed[in.id(0)], m.def(in.id(1)).Type)
			link(in.id(1), f.variableAt(in.id(0)))
			f.escapes[in.id(1)] = f.escapes[in.id(1)] || f.variableAt(in.id(0)) == 0
		case OpPtrAccessChain, OpInBoundsPtrAccessChain, OpPhi, OpSelect:
			for _, operand := range in.Operands {
				f.moved[ID(operand)] = append(f.moved[ID(operand)], in.Result)
			}
		case OpImageRead, OpImageSampleExplicitLod:
			f.texels[in.id(0)] = append(f.texels[in.id(0)], in.Type)
		case OpImageWrite:
			f.texels[in.id(0)] = append(f.texels[in.id(0)], m.def(in.id(2)).Type)
		case OpLoad:
			f.accessed[in.id(0)] = append(f.accessed[in.id(0)], in.Type)
			link(f.variableAt(in.id(0)), in.Result)
		case OpFunctionCall:
			args := in.Operands[1:]
			for _, parameter := range m.function(in.id(0)) {
				if parameter.Op == OpLabel || len(args) == 0 {
					break
				}
				if parameter.Op == OpFunctionParameter {
					link(ID(args[0]), parameter.Result)
					args = args[1:]
				}
			}
		case OpConstant, OpVariable, OpFunction, OpPtrEqual, OpPtrNotEqual:
		default:
			if in.Type != 0 || in.Op == OpReturnValue || in.Op == OpCopyMemory || in.Op == OpCopyMemorySized || in.Op == OpAtomicStore {
				for _, operand := range in.Operands {
					f.escapes[ID(operand)] = true
				}
			}
		}
	}
	return f
}

// variableAt returns the variable whose address a pointer is, perhaps after a cast, or 0.
func (f *pointerFlow) variableAt(pointer ID) ID {
	def := f.m.def(pointer)
	if def.Op == OpBitcast {
		def = f.m.def(def.id(0))
	}
	if def.Op != OpVariable {
		return 0
	}
	return def.Result
}

// pointeeOf returns the one type that a pointer to bytes is seen to point to, or 0.
func (f *pointerFlow) pointeeOf(parameter *Instruction) (found ID) {
	seen := map[ID]bool{}
	for work := []ID{parameter.Result}; len(work) > 0; work = work[1:] {
		if seen[work[0]] {
			continue
		}
		seen[work[0]] = true
		switch pointee := f.typedPointee(f.m.def(work[0])); {
		case pointee == 0:
			work = append(work, f.next[work[0]]...)
		case found != 0 && found != pointee:
			return 0
		default:
			found = pointee
		}
	}
	return found
}

// reached lists a value and all that it goes to.
func reached(from ID, edges ...map[ID][]ID) []ID {
	list, seen := []ID{from}, map[ID]bool{from: true}
	for i := 0; i < len(list); i++ {
		for _, e := range edges {
			for _, to := range e[list[i]] {
				if !seen[to] {
					seen[to], list = true, append(list, to)
				}
			}
		}
	}
	return list
}

// staysBytes reports whether all the uses of a pointer to bytes are known, and none takes it for another type.
func (f *pointerFlow) staysBytes(parameter *Instruction) bool {
	return !slices.ContainsFunc(reached(parameter.Result, f.next, f.moved), func(id ID) bool {
		value := f.m.def(id)
		return value.Op != OpVariable && (f.escapes[id] || f.typedPointee(value) != 0)
	})
}

// isReinterpreted reports whether a load or a store through a pointer has a scalar that its pointee lacks.
func (f *pointerFlow) isReinterpreted(parameter *Instruction, pointee ID) bool {
	declared := map[ID]bool{}
	f.addParts(declared, pointee)
	accessed := map[ID]bool{}
	for _, id := range reached(parameter.Result, f.next, f.moved) {
		if f.variableAt(id) == 0 {
			for _, t := range f.accessed[id] {
				f.addParts(accessed, t)
			}
		}
	}
	for t := range accessed {
		if !declared[t] && scalarOf(f.m.def(t)).op != 0 {
			return true
		}
	}
	return false
}

// scalarsThrough names the scalars that a pointer, or one made from it, points to, loads or stores.
func (f *pointerFlow) scalarsThrough(parameter *Instruction) (names []string) {
	types := map[ID]bool{}
	for _, id := range reached(parameter.Result, f.next, f.moved) {
		if f.variableAt(id) != 0 {
			continue
		}
		if pointee := f.typedPointee(f.m.def(id)); pointee != 0 {
			f.addParts(types, pointee)
		}
		for _, t := range f.accessed[id] {
			f.addParts(types, t)
		}
	}
	for t := range types {
		if s := scalarOf(f.m.def(t)); s.op != 0 {
			names = append(names, s.String())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// addParts adds a type, and those of its members, to a set.
func (f *pointerFlow) addParts(set map[ID]bool, id ID) {
	if set[id] {
		return
	}
	set[id] = true
	switch t := f.m.def(id); t.Op {
	case OpTypeVector, OpTypeArray:
		f.addParts(set, t.id(0))
	case OpTypeStruct:
		for _, member := range t.Operands {
			f.addParts(set, ID(member))
		}
	}
}

// texelOf returns the one scalar type that is read from an image or written to it, or 0.
func (f *pointerFlow) texelOf(parameter *Instruction) (found ID) {
	for _, image := range reached(parameter.Result, f.next) {
		for _, texel := range f.texels[image] {
			t := f.m.def(texel)
			if t.Op == OpTypeVector {
				t = f.m.def(t.id(0))
			}
			if found != 0 && f.m.def(found).Op != t.Op {
				return 0
			}
			found = t.Result
		}
	}
	return found
}

// typedPointee returns what a value points to, or 0 if that is bytes or the value is a variable.
func (f *pointerFlow) typedPointee(value *Instruction) ID {
	t := f.m.def(value.Type)
	if value.Op == OpVariable || t.Op != OpTypePointer {
		return 0
	}
	if pointee := f.m.def(t.id(1)); pointee.Op != OpTypeInt || pointee.Operands[0] != 8 {
		return pointee.Result
	}
	return 0
}
