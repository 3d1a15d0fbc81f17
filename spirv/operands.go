package spirv

// Operand is one operand of an instruction. Words aliases the instruction's own.
type Operand struct {
	Kind  OperandKind
	Words []uint32
}

// Operands splits the words after in's type and result by the grammar. An enumerant's parameters follow it, and a
// pair is two operands. OpExtInst and OpSpecConstantOp continue by the grammar of the instruction that they name.
// If the words do not fit the grammar, which [Module.Check] rules out, the list stops there.
func (m *Module) Operands(in *Instruction) []Operand {
	r := operandReader{m: m, operands: make([]Operand, 0, len(in.Operands))}
	operands, _ := r.read(in)
	return operands
}

// operandReader splits instructions into operands, reusing one list.
type operandReader struct {
	m        *Module
	in       *Instruction
	rest     []uint32
	operands []Operand
	err      *Error
}

// read returns in's operands, which are good until the next call.
func (r *operandReader) read(in *Instruction) ([]Operand, *Error) {
	r.in, r.rest, r.operands, r.err = in, in.Operands, r.operands[:0], nil
	if in.Op.isExtInst() {
		r.extendedInstruction()
	} else {
		r.list(in.Op.info().operands)
	}
	if len(r.rest) > 0 {
		r.fail(Malformed, "%d more words than its operands take", len(r.rest))
	}
	return r.operands, r.err
}

// eachID calls visit with the address of each id among the operands of an instruction that has been checked.
func (r *operandReader) eachID(in *Instruction, visit func(word *uint32)) {
	operands, _ := r.read(in)
	for _, operand := range operands {
		if operand.Kind.IsID() {
			visit(&operand.Words[0])
		}
	}
}

func (r *operandReader) fail(kind ErrorKind, format string, args ...any) {
	if r.err == nil {
		r.err = r.m.Errorf(kind, r.in, format, args...)
	}
	r.rest = nil
}

func (r *operandReader) list(specs []operandSpec) {
	for _, spec := range specs {
		if spec.quantifier == once || len(r.rest) > 0 {
			r.operand(spec.kind)
		}
		for spec.quantifier == repeated && len(r.rest) > 0 {
			r.operand(spec.kind)
		}
	}
}

func (r *operandReader) take(kind OperandKind, words int) bool {
	if words > len(r.rest) {
		r.fail(Malformed, "operand %d (%v) is missing", len(r.operands)+1, kind)
		return false
	}
	r.operands = append(r.operands, Operand{kind, r.rest[:words:words]})
	r.rest = r.rest[words:]
	return true
}

func (r *operandReader) operand(kind OperandKind) {
	if kind == OperandIDRef || len(r.rest) == 0 {
		r.take(kind, 1)
		return
	}
	first := r.rest[0]
	switch category := kind.info().category; {
	case category == categoryValueEnum:
		r.take(kind, 1)
		r.parameters(kind, first)
	case category == categoryBitEnum:
		r.take(kind, 1)
		for bits := first; bits != 0; bits &= bits - 1 {
			r.parameters(kind, bits&-bits)
		}
	case kind == operandPairLiteralIntegerIDRef && r.in.Op == OpSwitch:
		r.take(OperandLiteralInteger, r.m.caseWords(r.in))
		r.take(OperandIDRef, 1)
	case category == categoryComposite:
		parts := kind.pairParts()
		r.list(parts[:])
	case kind == OperandLiteralString:
		if words := stringWords(r.rest); words > 0 {
			r.take(kind, words)
		} else {
			r.fail(Malformed, "a string has no terminator")
		}
	case kind == OperandLiteralContextDependentNumber:
		r.take(kind, len(r.rest))
	case kind == OperandLiteralSpecConstantOpInteger:
		r.take(kind, 1)
		if op := Op(first); first > 0xFFFF || !op.canBeSpecConstantOp() {
			r.fail(Malformed, "%v cannot be the operation of a constant", op)
		} else {
			r.list(op.info().operands)
		}
	default:
		r.take(kind, 1)
	}
}

func (r *operandReader) parameters(kind OperandKind, value uint32) {
	if e := kind.enumerant(value); e != nil {
		r.list(e.operands)
	} else if kind != OperandSourceLanguage && !r.m.isDebugInstruction(r.in) { // Those only describe the source.
		r.fail(Unsupported, "unknown %v %d", kind, value)
	}
}

func (r *operandReader) extendedInstruction() {
	if !r.take(OperandIDRef, 1) || !r.take(OperandLiteralExtInstInteger, 1) {
		return
	}
	set := r.m.setOf(r.in)
	if info := set.grammar.instruction(r.in.Operands[1]); info != nil {
		r.list(info.operands)
		if len(r.rest) == 0 || !isNonSemanticSet(set.name) {
			return
		}
	}
	// Without a grammar, only a non-semantic set promises that its operands are ids.
	kind := OperandLiteralInteger
	if isNonSemanticSet(set.name) {
		kind = OperandIDRef
	}
	r.list([]operandSpec{{kind, repeated}})
}

// setOf returns the set of an OpExtInst that has at least one operand.
func (m *Module) setOf(in *Instruction) importedSet { return m.indexed().imports[in.id(0)] }

// isDebugInstruction reports whether in is an OpExtInst that only describes the module.
func (m *Module) isDebugInstruction(in *Instruction) bool {
	return in.Op.isExtInst() && len(in.Operands) > 0 && isDebugSet(m.setOf(in).name)
}

// caseWords returns the size of an OpSwitch's literals, which is that of its selector.
func (m *Module) caseWords(in *Instruction) int {
	if selector := m.def(in.id(0)); selector != nil {
		if t := m.def(selector.Type); t != nil && t.Op == OpTypeInt && len(t.Operands) > 0 {
			return max(1, literalWords(t.Operands[0]))
		}
	}
	return 1
}

// literalWords returns how many words hold a number of so many bits.
func literalWords(width uint32) int { return int((uint64(width) + 31) / 32) }

// canBeSpecConstantOp reports whether op is a pure operation. That is wider than the specification's list, which
// LLVM's producers go beyond.
func (op Op) canBeSpecConstantOp() bool {
	switch op {
	case OpAccessChain, OpInBoundsAccessChain, OpPtrAccessChain, OpInBoundsPtrAccessChain,
		OpUntypedAccessChainKHR, OpUntypedInBoundsAccessChainKHR, OpUntypedPtrAccessChainKHR, OpUntypedInBoundsPtrAccessChainKHR,
		OpCooperativeMatrixLengthKHR, OpCooperativeMatrixLengthNV:
		return true
	default:
		switch op.info().class {
		case classArithmetic, classBit, classRelationalAndLogical, classConversion, classComposite:
			return op.info().hasType
		}
		return false
	}
}
