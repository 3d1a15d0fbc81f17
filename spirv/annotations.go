package spirv

// wholeTarget is the member number of a decoration or a name that is on the id itself.
const wholeTarget = ^uint32(0)

// annotationTarget is an id, or a member of the struct type with that id.
type annotationTarget struct {
	id     ID
	member uint32
}

// annotations holds the names and decorations of a checked module.
type annotations struct {
	names map[annotationTarget]string
	// decorations holds each decoration's number and parameters, as the instruction has them.
	decorations map[annotationTarget][][]uint32
}

func (m *Module) annotations() *annotations {
	a := &annotations{names: map[annotationTarget]string{}, decorations: map[annotationTarget][][]uint32{}}
	add := func(target annotationTarget, decorations ...[]uint32) {
		a.decorations[target] = append(a.decorations[target], decorations...)
	}
	var groupUses []*Instruction
	for i := range m.Instructions {
		switch in := &m.Instructions[i]; in.Op {
		case OpName:
			a.names[annotationTarget{in.id(0), wholeTarget}] = in.stringAt(1)
		case OpMemberName:
			a.names[annotationTarget{in.id(0), in.Operands[1]}] = in.stringAt(2)
		case OpDecorate, OpDecorateId, OpDecorateString:
			add(annotationTarget{in.id(0), wholeTarget}, in.Operands[1:])
		case OpMemberDecorate, OpMemberDecorateString, OpMemberDecorateIdEXT:
			add(annotationTarget{in.id(0), in.Operands[1]}, in.Operands[2:])
		case OpGroupDecorate, OpGroupMemberDecorate:
			groupUses = append(groupUses, in)
		}
	}
	for _, in := range groupUses {
		for _, target := range groupTargets(in) {
			add(target, a.of(in.id(0))...)
		}
	}
	return a
}

// groupTargets returns what an OpGroupDecorate or OpGroupMemberDecorate decorates.
func groupTargets(in *Instruction) []annotationTarget {
	var targets []annotationTarget
	for i := 1; i < len(in.Operands); i++ {
		target := annotationTarget{in.id(i), wholeTarget}
		if in.Op == OpGroupMemberDecorate {
			i++
			target.member = in.Operands[i]
		}
		targets = append(targets, target)
	}
	return targets
}

func (a *annotations) name(id ID) string { return a.names[annotationTarget{id, wholeTarget}] }

func (a *annotations) of(id ID) [][]uint32 { return a.decorations[annotationTarget{id, wholeTarget}] }

// find returns the parameters of a decoration.
func (a *annotations) find(target annotationTarget, d Decoration) (parameters []uint32, found bool) {
	for _, words := range a.decorations[target] {
		if Decoration(words[0]) == d {
			return words[1:], true
		}
	}
	return nil, false
}

func (a *annotations) has(id ID, d Decoration) bool { return a.memberHas(id, wholeTarget, d) }

func (a *annotations) memberHas(id ID, member uint32, d Decoration) bool {
	_, found := a.find(annotationTarget{id, member}, d)
	return found
}

// value returns the parameter of a decoration that has one.
func (a *annotations) value(id ID, d Decoration) (uint32, bool) {
	return a.memberValue(id, wholeTarget, d)
}

func (a *annotations) memberValue(id ID, member uint32, d Decoration) (uint32, bool) {
	if parameters, found := a.find(annotationTarget{id, member}, d); found {
		return parameters[0], true
	}
	return 0, false
}

func (a *annotations) isBuiltIn(id ID, builtIn BuiltIn) bool {
	value, found := a.value(id, DecorationBuiltIn)
	return found && BuiltIn(value) == builtIn
}

// linkage returns the name and kind of a symbol.
func (a *annotations) linkage(id ID) (name string, kind LinkageType, found bool) {
	parameters, found := a.find(annotationTarget{id, wholeTarget}, DecorationLinkageAttributes)
	if !found {
		return "", 0, false
	}
	name, used := DecodeString(parameters)
	return name, LinkageType(parameters[used]), true
}

// annotates reports whether op names or decorates the id in its first operand.
func (op Op) annotates() bool {
	switch op {
	case OpName, OpMemberName, OpDecorate, OpDecorateId, OpDecorateString,
		OpMemberDecorate, OpMemberDecorateString, OpMemberDecorateIdEXT:
		return true
	default:
		return false
	}
}

func (m *Module) hasCapability(c Capability) bool {
	for i := range m.Instructions {
		switch in := &m.Instructions[i]; {
		case in.Op == OpCapability && len(in.Operands) > 0 && Capability(in.Operands[0]) == c:
			return true
		case in.Op == OpFunction:
			return false
		}
	}
	return false
}
