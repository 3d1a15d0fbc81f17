package spirv

// pointerFlow follows pointers through casts, calls and the variables of unoptimised code.
type pointerFlow struct {
	m *Module
	// next holds the ids that a value goes to as it is. A variable stands for its contents.
	next map[ID][]ID
}

func newPointerFlow(m *Module) *pointerFlow {
	f := &pointerFlow{m: m, next: map[ID][]ID{}}
	link := func(from, to ID) {
		if from != 0 && to != 0 {
			f.next[from] = append(f.next[from], to)
		}
	}
	for i := range m.Instructions {
		switch in := &m.Instructions[i]; in.Op {
		case OpBitcast, OpCopyObject, OpPtrCastToGeneric:
			if f.variableAt(in.id(0)) == 0 {
				link(in.id(0), in.Result)
			}
		case OpStore:
			link(in.id(1), f.variableAt(in.id(0)))
		case OpLoad:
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
	if f.typedPointee(parameter) != 0 {
		return 0
	}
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
