package spirv

// role is the sort of thing that an id stands for, or a set of those.
type role uint8

const (
	roleValue role = 1 << iota
	roleType
	roleLabel
	roleFunction
	roleString
	roleSet
	roleGroup
	roleOther
	anyRole = ^role(0)
)

func roleOf(op Op) role {
	switch op {
	case OpLabel:
		return roleLabel
	case OpFunction:
		return roleFunction
	case OpString:
		return roleString
	case OpExtInstImport:
		return roleSet
	case OpDecorationGroup:
		return roleGroup
	case OpAsmINTEL: // Its type is that of a call to it.
		return roleOther
	}
	switch {
	case op.info().hasType:
		return roleValue
	case op.isType():
		return roleType
	}
	return roleOther
}

func (r role) String() string {
	switch {
	case r&roleValue != 0:
		return "a value"
	case r == roleType:
		return "a type"
	case r == roleLabel:
		return "a label"
	case r == roleFunction:
		return "a function"
	case r == roleString:
		return "an OpString"
	case r == roleSet:
		return "an imported instruction set"
	case r == roleGroup:
		return "a decoration group"
	}
	return "a declaration"
}

// hasOnlyIDs reports whether the instruction fits its grammar with nothing but plain ids, as most do.
func (in *Instruction) hasOnlyIDs() bool {
	specs := in.Op.info().operands
	for i, spec := range specs {
		switch {
		case i == len(in.Operands):
			return spec.quantifier != once
		case spec.kind != OperandIDRef:
			return false
		case spec.quantifier == repeated:
			return true
		}
	}
	return len(specs) == len(in.Operands)
}

// checkIDs checks that each id that the instruction uses exists, has the role that its place needs, and is in scope.
func (c *checker) checkIDs() {
	if c.op.info().hasType {
		c.use(c.in.Type, roleType, false)
	}
	if c.in.hasOnlyIDs() {
		for i, word := range c.words {
			want, forward := expectedRole(c.op, i)
			c.use(ID(word), want, forward)
		}
		return
	}
	operands := c.read()
	op, debug := c.op, c.m.isDebugInstruction(c.in)
	for i := 0; i < len(operands) && c.err == nil; i++ {
		switch kind, id := operands[i].Kind, ID(operands[i].Words[0]); {
		case kind == OperandLiteralSpecConstantOpInteger:
			op, operands, i = Op(id), operands[1:], -1
		case kind == OperandIDRef && debug && i > 0:
			c.use(id, anyRole, true)
		case kind == OperandIDRef:
			want, forward := expectedRole(op, i)
			if want == roleValue && !forward {
				want, forward = parameterRole(operands[:i])
			}
			c.use(id, want, forward)
		case kind.IsID() && sectionOf(op) < sectionGlobals:
			c.use(id, roleValue, true)
		case kind.IsID():
			c.use(id, roleValue, false)
			if c.err == nil && (!c.typeOf(uint32(id)).is(OpTypeInt) || c.typeOf(uint32(id)).width < 32) {
				c.fail("%%%d is a scope or memory semantics, so it must be an integer of 32 bits", id)
			}
		}
	}
}

// parameterRole says what an id may be, given the operands before it: some masks have parameters that are not values.
func parameterRole(before []Operand) (want role, forward bool) {
	const aliasLists = MemoryAccessAliasScopeINTELMask | MemoryAccessNoAliasINTELMask
	for i := len(before) - 1; i >= max(0, len(before)-5); i-- {
		switch mask := before[i].Words[0]; {
		case before[i].Kind == OperandMemoryAccess && MemoryAccess(mask)&aliasLists != 0:
			return roleOther, false
		case before[i].Kind == OperandTensorAddressingOperands:
			return roleValue | roleFunction, true
		}
	}
	return roleValue, false
}

// expectedRole returns what operand i of op may be, and whether it may be defined later.
func expectedRole(op Op, i int) (want role, forward bool) {
	switch op {
	case OpName, OpDecorate, OpDecorateId, OpDecorateString, OpMemberDecorateIdEXT, OpConditionalEntryPointINTEL,
		OpConditionalCapabilityINTEL, OpConditionalExtensionINTEL, OpAliasDomainDeclINTEL, OpAliasScopeDeclINTEL, OpAliasScopeListDeclINTEL:
		return anyRole, true
	case OpMemberName, OpMemberDecorate, OpMemberDecorateString, OpTypeForwardPointer:
		return roleType, true
	case OpGroupDecorate:
		return pick(i == 0, roleGroup, anyRole&^roleGroup), true
	case OpGroupMemberDecorate:
		return pick(i == 0, roleGroup, roleType), true
	case OpSource, OpLine:
		return roleString, true
	case OpEntryPoint:
		return pick(i == 1, roleFunction, roleValue), true
	case OpExecutionMode, OpExecutionModeId:
		return pick(i == 0, roleFunction, roleValue|roleType), true
	case OpExtInst, OpExtInstWithForwardRefsKHR:
		return pick(i == 0, roleSet, roleValue), false
	case OpBranch, OpLoopMerge, OpSelectionMerge:
		return roleLabel, true
	case OpBranchConditional, OpSwitch:
		return pick(i == 0, roleValue, roleLabel), i > 0
	case OpPhi:
		return pick(i%2 == 0, roleValue, roleLabel), true
	case OpTypeStruct, OpTypeFunction, OpTypePointer, OpTypeRuntimeArray, OpTypeSampledImage, OpTypeImage, OpTypeVector, OpTypeMatrix,
		OpTypeNodePayloadArrayAMDX, OpTypeVmeImageINTEL, OpTypeGraphARM, OpFunction,
		OpCooperativeMatrixLengthKHR, OpCooperativeMatrixLengthNV, OpConstantSizeOfEXT:
		return roleType, false
	case OpTypeArray, OpTypeVectorIdEXT, OpTypeCooperativeMatrixKHR, OpTypeCooperativeMatrixNV, OpTypeTensorARM,
		OpUntypedAccessChainKHR, OpUntypedInBoundsAccessChainKHR, OpUntypedPtrAccessChainKHR, OpUntypedInBoundsPtrAccessChainKHR,
		OpUntypedArrayLengthKHR, OpUntypedImageTexelPointerEXT, OpAbortKHR:
		return pick(i == 0, roleType, roleValue), false
	case OpUntypedVariableKHR:
		return pick(i == 1, roleType, roleValue), false
	case OpAsmINTEL:
		return pick(i == 0, roleType, roleOther), false
	case OpAsmCallINTEL:
		return pick(i == 0, roleOther, roleValue), false
	case OpSizeOf:
		return roleValue | roleType, false
	}
	if i == functionOperand(op) {
		return roleFunction, true
	}
	return roleValue, false
}

// functionOperand returns the index of the operand that names a function, or -1.
func functionOperand(op Op) int {
	switch op {
	case OpFunctionCall, OpConstantFunctionPointerINTEL, OpGetKernelWorkGroupSize, OpGetKernelPreferredWorkGroupSizeMultiple,
		OpGetKernelMaxNumSubgroups, OpTaskSequenceCreateALTERA:
		return 0
	case OpGetKernelNDrangeSubGroupCount, OpGetKernelNDrangeMaxSubGroupSize, OpGetKernelLocalSizeForSubgroupCount, OpCooperativeMatrixPerElementOpNV:
		return 1
	case OpCooperativeMatrixReduceNV:
		return 2
	case OpEnqueueKernel:
		return 6
	default:
		return -1
	}
}

func pick[T any](condition bool, ifTrue, ifFalse T) T {
	if condition {
		return ifTrue
	}
	return ifFalse
}

func (c *checker) use(id ID, want role, forward bool) {
	position := c.index.position(id)
	if position < 0 && c.op == OpName && id != 0 && uint32(id) < c.m.Bound {
		return // LLVM's back end leaves the names of some blocks that it has removed
	}
	if position < 0 {
		c.fail("%%%d is not defined", id)
		return
	}
	def, here := &c.facts[position], c.facts[c.at].block
	switch {
	case def.role&want == 0:
		c.fail("%%%d is %v (%v), where %v is needed", id, def.role, c.m.Instructions[position].Op, want)
	case def.block != 0 && here != 0 && c.blocks[def.block].function != c.blocks[here].function:
		c.fail("%%%d belongs to another function", id)
	case def.block != 0 && here == 0 && c.op != OpGroupDecorate && (!c.op.annotates() || id != c.in.id(0)):
		c.fail("%%%d belongs to a function, and cannot be used outside it", id)
	case forward:
	case position >= c.at && (def.role != roleType || !c.mayUseEarly(c.types[def.typ])):
		c.fail("%%%d is used before it is defined", id)
	case def.role == roleValue && c.types[def.typ].op == OpTypeVoid:
		c.fail("%%%d has no value: its type is void", id)
	case def.role == roleValue && c.types[def.typ].unsized:
		c.fail("%%%d has no value: its type has no fixed size", id)
	case def.block != here && def.block != 0 && !c.dominates(def.block, here):
		c.fail("%%%d is not defined on every path to this use", id)
	case def.role == roleValue && here != 0 && c.types[def.typ].scalars > maxValueScalars:
		c.failAs(OverLimit, "%%%d has %d scalars, and the limit is %d", id, c.types[def.typ].scalars, maxValueScalars)
	}
}

// mayUseEarly reports whether t is a forward pointer, used so that any cycle of types passes through a struct.
func (c *checker) mayUseEarly(t *typeInfo) bool {
	if !t.declared || !c.op.isType() {
		return false
	}
	if c.op == OpTypeStruct || t.op != OpTypePointer {
		return true
	}
	pointee := c.m.def(t.in.id(1))
	return pointee != nil && pointee.Op == OpTypeStruct
}
