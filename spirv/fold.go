package spirv

// This file evaluates the operations of OpSpecConstantOp on composites. foldscalar.go has the arithmetic.

import "slices"

// constant is a value that is known. A composite with neither members nor replicated is all zeros.
type constant struct {
	// id is zero until an instruction defines the value.
	id, typ    ID
	bits       uint64
	members    []*constant
	replicated *constant
	// opaque marks what has an id but no known value, such as an address.
	opaque bool
}

type folder struct {
	m         *Module
	constants map[ID]*constant
	bound     uint32
	// budget is how many more members of composites may be made.
	budget int
}

func newFolder(m *Module) *folder {
	return &folder{m: m, constants: map[ID]*constant{}, bound: m.Bound, budget: maxFoldedMembers}
}

func (f *folder) scalar(typ ID) scalar { return scalarOf(f.m.def(typ)) }

// record notes the value of a plain constant. OpUndef counts as zero.
func (f *folder) record(in *Instruction) {
	c := constant{id: in.Result, typ: in.Type}
	switch in.Op {
	case OpConstantFalse, OpConstantNull, OpUndef:
	case OpConstantTrue:
		c.bits = 1
	case OpConstant:
		t := f.scalar(in.Type)
		if !t.fitsWord64() {
			return
		}
		c.bits = t.fromWords(in.Operands)
	case OpConstantComposite, OpConstantCompositeReplicateEXT:
		c.members = make([]*constant, len(in.Operands))
		for i, member := range in.Operands {
			c.members[i] = f.operand(member)
		}
		if in.Op == OpConstantCompositeReplicateEXT {
			c.members, c.replicated = nil, c.members[0]
		}
	default:
		return
	}
	kept := c // Only a constant pays for the allocation.
	f.constants[in.Result] = &kept
}

func (f *folder) operand(id uint32) *constant {
	if c := f.constants[ID(id)]; c != nil {
		return c
	}
	return &constant{id: ID(id), opaque: true}
}

// length returns the number of members of a composite type, or zero if that is not known.
func (f *folder) length(typ ID) uint64 {
	switch t := f.m.def(typ); t.Op {
	case OpTypeStruct:
		return uint64(len(t.Operands))
	case OpTypeVector, OpTypeMatrix:
		return uint64(t.Operands[1])
	case OpTypeArray, OpTypeVectorIdEXT:
		return f.operand(t.Operands[1]).bits
	default:
		return 0
	}
}

func (f *folder) memberType(typ ID, index uint32) ID {
	t := f.m.def(typ)
	if t.Op == OpTypeStruct {
		return t.id(int(index))
	}
	return t.id(0)
}

// member returns nil when the member is not known or does not exist.
func (f *folder) member(c *constant, index uint32) *constant {
	switch {
	case c == nil || c.opaque || uint64(index) >= f.length(c.typ):
		return nil
	case c.replicated != nil:
		return c.replicated
	case c.members == nil:
		return &constant{typ: f.memberType(c.typ, index)}
	case uint64(index) < uint64(len(c.members)):
		return c.members[index]
	}
	return nil
}

// members returns a new list of c's members, or nil.
func (f *folder) members(c *constant) []*constant {
	if c.opaque || f.length(c.typ) > maxInstructionWords-3 || f.budget < 0 {
		return nil
	}
	members := make([]*constant, f.length(c.typ))
	f.budget -= len(members)
	for i := range members {
		members[i] = f.member(c, uint32(i))
	}
	if len(members) == 0 || slices.Contains(members, nil) {
		return nil
	}
	return members
}

// evaluate returns nil when the result cannot be known.
func (f *folder) evaluate(op Op, typ ID, operands []uint32) *constant {
	switch op {
	case OpCompositeExtract:
		c := f.operand(operands[0])
		for _, index := range operands[1:] {
			c = f.member(c, index)
		}
		return c
	case OpCompositeInsert:
		if object := f.operand(operands[0]); !object.opaque {
			return f.insert(object, f.operand(operands[1]), operands[2:])
		}
		return nil
	case OpVectorShuffle:
		return f.shuffle(typ, operands)
	case OpBitcast:
		return f.bitcast(typ, f.operand(operands[0]))
	case OpSelect:
		if condition := f.operand(operands[0]); !condition.opaque && f.scalar(condition.typ).op == OpTypeBool {
			return f.operand(operands[2-condition.bits])
		}
	}
	return f.componentwise(op, typ, operands)
}

func (f *folder) insert(object, into *constant, indices []uint32) *constant {
	if len(indices) == 0 {
		return object
	}
	members := f.members(into)
	if uint64(indices[0]) >= uint64(len(members)) {
		return nil
	}
	members[indices[0]] = f.insert(object, members[indices[0]], indices[1:])
	if members[indices[0]] == nil {
		return nil
	}
	return &constant{typ: into.typ, members: members}
}

func (f *folder) shuffle(typ ID, operands []uint32) *constant {
	first, second := f.members(f.operand(operands[0])), f.members(f.operand(operands[1]))
	if first == nil || second == nil {
		return nil
	}
	both := slices.Concat(first, second)
	result := &constant{typ: typ}
	for _, index := range operands[2:] {
		member := &constant{typ: f.memberType(typ, 0)} // For the index that means "undefined".
		if uint64(index) < uint64(len(both)) {
			member = both[index]
		}
		result.members = append(result.members, member)
	}
	return result
}

// componentType returns the type of a scalar or of a vector's components, and how many there are.
func (f *folder) componentType(typ ID) (ID, int) {
	if t := f.m.def(typ); t.Op == OpTypeVector || t.Op == OpTypeVectorIdEXT {
		return t.id(0), int(min(f.length(typ), maxComponents+1))
	}
	return typ, 1
}

// components returns the bits of a scalar or of each component of a vector, or nil.
func (f *folder) components(c *constant) ([]uint64, scalar) {
	if c.opaque {
		return nil, scalar{}
	}
	component, _ := f.componentType(c.typ)
	members := []*constant{c}
	if component != c.typ {
		members = f.members(c)
	}
	var values []uint64
	for _, member := range members {
		if member.opaque || !f.scalar(component).fitsWord64() {
			return nil, scalar{}
		}
		values = append(values, member.bits)
	}
	return values, f.scalar(component)
}

// fromComponents is the inverse of components.
func (f *folder) fromComponents(typ ID, values []uint64) *constant {
	component, _ := f.componentType(typ)
	if component == typ {
		return &constant{typ: typ, bits: values[0]}
	}
	result := &constant{typ: typ}
	for _, bits := range values {
		result.members = append(result.members, &constant{typ: component, bits: bits})
	}
	return result
}

func (f *folder) bitcast(typ ID, c *constant) *constant {
	values, from := f.components(c)
	component, count := f.componentType(typ)
	to := f.scalar(component)
	if values == nil || !to.fitsWord64() || len(values)*int(from.width) != count*int(to.width) {
		return nil
	}
	result := make([]uint64, count)
	for bit := range uint32(count) * to.width {
		result[bit/to.width] |= values[bit/from.width] >> (bit % from.width) & 1 << (bit % to.width)
	}
	return f.fromComponents(typ, result)
}

func (f *folder) componentwise(op Op, typ ID, operands []uint32) *constant {
	component, count := f.componentType(typ)
	to := f.scalar(component)
	notPlainID := func(spec operandSpec) bool { return spec != operandSpec{OperandIDRef, once} }
	if !to.fitsWord64() || count == 0 || len(operands) == 0 || len(operands) > 3 || slices.ContainsFunc(op.info().operands, notPlainID) {
		return nil
	}
	var values [3][]uint64
	var types [3]scalar
	for i, operand := range operands {
		values[i], types[i] = f.components(f.operand(operand))
		if len(values[i]) != count {
			return nil
		}
	}
	results := make([]uint64, count)
	for lane := range results {
		var arguments [3]uint64
		for i := range operands {
			arguments[i] = values[i][lane]
		}
		bits, ok := foldScalar(op, to, types[0], arguments)
		if !ok {
			return nil
		}
		results[lane] = bits & to.mask()
	}
	return f.fromComponents(typ, results)
}
