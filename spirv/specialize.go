package spirv

import "slices"

// Specialize gives the specialization constants of a module their values, or else their defaults, and turns
// them into plain constants with the same ids, names and decorations, less SpecId. OpSpecConstantOp is evaluated,
// apart from operations on addresses, those on floats under an execution mode that rounds or flushes, and the few
// others that cannot be, which stay. Where the result of one is
// undefined, a division by zero gives zero, a shift's count wraps and a conversion saturates.
//
// With keepOpen, values become the defaults, and a constant is only folded if it sizes a type or the workgroup,
// initialises a global that is not Private, is needed as a true constant by an instruction, or derives from such
// constants alone.
//
// Specialize returns m itself when there is nothing to do.
func (m *Module) Specialize(values []SpecValue, keepOpen bool) (*Module, error) {
	if err := m.ensureChecked(); err != nil {
		return nil, err
	}
	if len(values) == 0 && !slices.ContainsFunc(m.Instructions, func(in Instruction) bool { return in.Op.isSpecConstant() }) {
		return m, nil
	}
	s := specializer{folder: newFolder(m), notes: m.annotations(), open: map[ID]bool{}}
	var err error
	s.given, err = m.resolveSpecValues(m.specLeaves(s.notes), values)
	if err != nil {
		return nil, err
	}
	if keepOpen {
		s.required = m.requiredConstants(s.notes)
	}
	s.out = make([]Instruction, 0, len(m.Instructions))
	for i := range m.Instructions {
		s.instruction(&m.Instructions[i])
		if s.budget < 0 || s.bound > maxBound {
			return nil, m.Errorf(OverLimit, &m.Instructions[i], "folding makes too many constants")
		}
	}
	if !s.changed {
		return m, nil
	}
	result := m.derive(slices.DeleteFunc(s.out, s.isStaleSpecID), s.bound)
	if s.resized {
		// Lengths and the indices into them could not be checked until now.
		if err := result.Check(); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (op Op) isSpecConstant() bool {
	return op.isSpecLeaf() || op == OpSpecConstantComposite || op == OpSpecConstantOp || op == OpSpecConstantCompositeReplicateEXT
}

type specializer struct {
	*folder
	notes *annotations
	given map[ID]uint64
	// required is nil when everything is to be folded.
	required map[ID]bool
	// open holds the constants that remain specialization constants.
	open map[ID]bool

	out              []Instruction
	changed, resized bool
	// hasFloatModes says that some entry point rounds or flushes as folding does not.
	hasFloatModes bool
}

func (s *specializer) instruction(in *Instruction) {
	switch {
	case in.Op.isSpecLeaf():
		s.leaf(*in)
	case in.Op == OpSpecConstantComposite || in.Op == OpSpecConstantCompositeReplicateEXT:
		s.composite(*in)
	case in.Op == OpSpecConstantOp:
		s.operation(in)
	case in.Op == OpExecutionMode:
		mode := ExecutionMode(in.Operands[1])
		s.hasFloatModes = s.hasFloatModes || mode == ExecutionModeRoundingModeRTZ || mode == ExecutionModeDenormFlushToZero
		s.keep(*in)
	default:
		if in.Op.isType() {
			s.resized = s.resized || slices.ContainsFunc(s.m.Operands(in), func(o Operand) bool {
				return o.Kind.IsID() && s.m.def(ID(o.Words[0])).Op.isSpecConstant()
			})
		}
		s.keep(*in)
	}
}

func (s *specializer) keep(in Instruction) {
	s.out = append(s.out, in)
	s.record(&in)
}

func (s *specializer) leaf(in Instruction) {
	if bits, found := s.given[in.Result]; found {
		s.changed = true
		switch {
		case in.Op == OpSpecConstant:
			in.Operands = scalarOf(s.m.def(in.Type)).appendWords(nil, bits)
		case bits != 0:
			in.Op = OpSpecConstantTrue
		default:
			in.Op = OpSpecConstantFalse
		}
	}
	if s.required != nil && !s.required[in.Result] {
		s.open[in.Result] = true
	} else {
		in.Op, s.changed = plainConstantOp(in.Op), true
	}
	s.keep(in)
}

func plainConstantOp(op Op) Op {
	switch op {
	case OpSpecConstantTrue:
		return OpConstantTrue
	case OpSpecConstantFalse:
		return OpConstantFalse
	case OpSpecConstantComposite:
		return OpConstantComposite
	case OpSpecConstantCompositeReplicateEXT:
		return OpConstantCompositeReplicateEXT
	default:
		return OpConstant
	}
}

func (s *specializer) composite(in Instruction) {
	if slices.ContainsFunc(in.Operands, func(member uint32) bool { return s.open[ID(member)] }) {
		s.open[in.Result] = true
	} else {
		in.Op, s.changed = plainConstantOp(in.Op), true
	}
	s.keep(in)
}

func (s *specializer) operation(in *Instruction) {
	var value *constant
	if !s.hasOwnRules(in) {
		value = s.evaluate(Op(in.Operands[0]), in.Type, in.Operands[1:])
	}
	if value == nil || value.opaque {
		s.open[in.Result] = true
		s.keep(*in)
		return
	}
	s.changed = true
	result := *value
	result.id, result.typ = in.Result, in.Type
	s.define(&result, in.Offset)
	s.constants[in.Result] = &result
}

// hasOwnRules reports whether decorations, or the modes of the entry point that uses it, may change an operation's result.
func (s *specializer) hasOwnRules(in *Instruction) bool {
	switch Op(in.Operands[0]) {
	case OpFConvert, OpConvertSToF, OpConvertUToF, OpFNegate, OpFAdd, OpFSub, OpFMul, OpFDiv, OpFRem, OpFMod:
		if s.hasFloatModes {
			return true
		}
	}
	return s.notes.has(in.Result, DecorationFPRoundingMode) || s.notes.has(in.Result, DecorationSaturatedConversion)
}

// define appends the instruction for a computed constant, after those for any members that are new.
func (s *specializer) define(c *constant, offset uint32) {
	in := Instruction{Type: c.typ, Result: c.id, Offset: offset}
	switch t := s.scalar(c.typ); {
	case t.op == OpTypeBool && c.bits != 0:
		in.Op = OpConstantTrue
	case t.op == OpTypeBool:
		in.Op = OpConstantFalse
	case t.fitsWord64():
		in.Op, in.Operands = OpConstant, t.appendWords(nil, c.bits)
	case c.replicated != nil:
		in.Op, in.Operands = OpConstantCompositeReplicateEXT, []uint32{uint32(c.replicated.id)}
	case c.members == nil:
		in.Op = OpConstantNull
	default:
		in.Op = OpConstantComposite
		s.budget -= len(c.members)
		for _, member := range c.members {
			if member.id == 0 {
				member.id = ID(s.bound)
				s.bound++
				s.define(member, offset)
			}
			in.Operands = append(in.Operands, uint32(member.id))
		}
	}
	s.out = append(s.out, in)
}

func (s *specializer) isStaleSpecID(in Instruction) bool {
	return in.Op == OpDecorate && Decoration(in.Operands[1]) == DecorationSpecId &&
		s.m.def(in.id(0)).Op.isSpecConstant() && !s.open[in.id(0)]
}

// requiredConstants finds the ids whose values must be known before code is made, with all that they derive from.
func (m *Module) requiredConstants(notes *annotations) map[ID]bool {
	required := map[ID]bool{}
	reader := operandReader{m: m}
	// Backwards, because a constant is defined before it is used, but after the modes and decorations that use it.
	for i := range m.Instructions {
		if in := &m.Instructions[i]; in.Op == OpExecutionModeId || in.Op == OpDecorateId || in.Op == OpMemberDecorateIdEXT {
			reader.eachID(in, func(word *uint32) { required[ID(*word)] = required[ID(*word)] || word != &in.Operands[0] })
		}
	}
	for i := range slices.Backward(m.Instructions) {
		in := &m.Instructions[i]
		isConstant := in.Op.isConstant()
		if isConstant && notes.isBuiltIn(in.Result, BuiltInWorkgroupSize) {
			required[in.Result] = true
		}
		all := in.Op.isType() || isConstant && required[in.Result]
		operands, _ := reader.read(in)
		for at, operand := range operands {
			if operand.Kind.IsID() && (all || needsTrueConstant(in, operands, at)) {
				required[ID(operand.Words[0])] = true
			}
		}
	}
	return required
}

// needsTrueConstant reports whether the id at operands[at] chooses what the instruction does.
func needsTrueConstant(in *Instruction, operands []Operand, at int) bool {
	if operands[at].Kind != OperandIDRef {
		return true
	}
	switch in.Op {
	case OpVariable, OpUntypedVariableKHR:
		class := StorageClass(in.Operands[0])
		return class != StorageClassFunction && class != StorageClassPrivate
	case OpImageGather, OpImageSparseGather, OpGroupNonUniformQuadSwap, OpCooperativeMatrixStoreKHR:
		if at == 2 {
			return true
		}
	case OpCooperativeMatrixLoadKHR:
		return at == 1
	case OpGroupNonUniformRotateKHR:
		return at == 3
	}
	if in.Op.info().class == classNonUniform && at == 3 && operands[1].Kind == OperandGroupOperation {
		return GroupOperation(in.Operands[1]) == GroupOperationClusteredReduce
	}
	return isConstantImageOffset(operands, at)
}

func isConstantImageOffset(operands []Operand, at int) bool {
	next := slices.IndexFunc(operands[:min(at, 5)], func(o Operand) bool { return o.Kind == OperandImageOperands }) + 1
	if next == 0 {
		return false
	}
	for bits := operands[next-1].Words[0]; bits != 0; bits &= bits - 1 {
		bit := bits & -bits
		next += len(OperandImageOperands.enumerant(bit).operands)
		if at < next {
			return ImageOperands(bit) == ImageOperandsConstOffset || ImageOperands(bit) == ImageOperandsConstOffsets
		}
	}
	return false
}
