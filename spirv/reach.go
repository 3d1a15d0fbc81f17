package spirv

import "slices"

// reacher finds the ids that others depend on, in a checked module.
type reacher struct {
	m      *Module
	reader operandReader
	live   []bool
	// found lists the live ids; those from done on have not been followed yet.
	found []ID
	done  int
	// implied holds ids that are live when their key is, though it does not use them.
	implied map[ID][]ID
}

func newReacher(m *Module) *reacher {
	return &reacher{m: m, reader: operandReader{m: m}, live: make([]bool, m.Bound), implied: map[ID][]ID{}}
}

func (r *reacher) reset() {
	for _, id := range r.found {
		r.live[id] = false
	}
	r.found, r.done = r.found[:0], 0
}

func (r *reacher) isLive(id ID) bool { return r.live[id] }

func (r *reacher) mark(id ID) {
	if id != 0 && !r.live[id] {
		r.live[id] = true
		r.found = append(r.found, id)
	}
}

func (r *reacher) markUses(in *Instruction) {
	r.mark(in.Type)
	r.reader.eachID(in, func(word *uint32) { r.mark(ID(*word)) })
}

// follow marks everything that the marked ids depend on.
func (r *reacher) follow() {
	for ; r.done < len(r.found); r.done++ {
		id := r.found[r.done]
		for _, other := range r.implied[id] {
			r.mark(other)
		}
		in := r.m.def(id)
		r.markUses(in)
		if in.Op != OpFunction {
			continue
		}
		body := r.m.function(id)
		for i := range body {
			if body[i].Result != 0 {
				r.mark(body[i].Result)
			} else {
				r.markUses(&body[i])
			}
		}
	}
}

// globals returns the module-scope variables that a function uses, itself or through others, in module order.
func (r *reacher) globals(function ID) []*Instruction {
	r.reset()
	r.mark(function)
	r.follow()
	var positions []int
	for _, id := range r.found {
		if r.m.def(id).isGlobalVariable() {
			positions = append(positions, r.m.indexed().position(id))
		}
	}
	slices.Sort(positions)
	variables := make([]*Instruction, len(positions))
	for i, position := range positions {
		variables[i] = &r.m.Instructions[position]
	}
	return variables
}

func (in *Instruction) isVariable() bool { return in.Op == OpVariable || in.Op == OpUntypedVariableKHR }

func (in *Instruction) isGlobalVariable() bool {
	return in.isVariable() && StorageClass(in.Operands[0]) != StorageClassFunction
}

// function returns the instructions from an OpFunction to its OpFunctionEnd.
func (m *Module) function(id ID) []Instruction {
	rest := m.Instructions[m.indexed().position(id):]
	end := 0
	for rest[end].Op != OpFunctionEnd {
		end++
	}
	return rest[:end+1]
}

// pruneAnnotation narrows a name or a decoration to its live targets, and reports whether it has any.
// Other instructions are kept as they are.
func pruneAnnotation(in Instruction, isLive func(ID) bool) (pruned Instruction, keep bool) {
	if in.Op.annotates() {
		return in, isLive(in.id(0))
	}
	if in.Op != OpGroupDecorate && in.Op != OpGroupMemberDecorate {
		return in, true
	}
	operands := []uint32{in.Operands[0]}
	for _, target := range groupTargets(&in) {
		if !isLive(target.id) {
			continue
		}
		operands = append(operands, uint32(target.id))
		if in.Op == OpGroupMemberDecorate {
			operands = append(operands, target.member)
		}
	}
	in.Operands = operands
	return in, len(operands) > 1
}
