package spirv

// stage is how far through a module's parts the first pass is.
type stage uint8

const (
	stageHeader stage = iota
	stageGlobals
	stageBetweenFunctions
	stageParameters
	stageBlock
	stageBetweenBlocks
)

// checkLayout places each instruction, gives each id its role and finds the blocks. It checks the grammar of the
// instructions that others can look at before their turn in the second pass.
func (c *checker) checkLayout() {
	c.blocks = make([]block, 1, 1+c.m.count(OpLabel, OpFunction))
	at, memoryModels := stageHeader, 0
	for i := 0; i < len(c.m.Instructions) && c.err == nil; i++ {
		c.visit(i)
		if at < stageParameters && !c.op.annotates() || c.op.isTerminator() || c.op == OpLoopMerge || c.op == OpSelectionMerge {
			c.read()
		}
		if c.op == OpMemoryModel {
			memoryModels++
		}
		at = c.place(at)
		if at >= stageParameters && c.op != OpFunction {
			c.facts[i].block = int32(len(c.blocks) - 1)
		}
		if c.op.info().hasResult {
			c.defineResult()
		}
	}
	c.in = nil
	switch {
	case at >= stageParameters:
		c.fail("the module ends inside a function: is it cut short?")
	case memoryModels != 1:
		c.fail("the module has %d OpMemoryModel instructions, and needs one", memoryModels)
	}
}

func (c *checker) defineResult() {
	id := c.in.Result
	switch first := c.index.position(id); {
	case first < 0:
		c.fail("the id %%%d is not between 1 and the module's bound, %d", id, c.m.Bound)
	case first != c.at:
		c.fail("%%%d is already defined by %v", id, c.m.Instructions[first].Op)
	}
	facts := &c.facts[c.at]
	facts.role = pick(c.m.isDebugInstruction(c.in), roleOther, roleOf(c.op))
	if facts.role == roleType && c.err == nil {
		facts.typ = int32(len(c.types))
		c.types = append(c.types, newTypeInfo(c.in))
	}
}

// isTransparent reports whether in may come between any two instructions.
func (m *Module) isTransparent(in *Instruction) bool {
	return in.Op == OpLine || in.Op == OpNoLine || in.Op == OpNop || m.isDebugInstruction(in)
}

// home returns the part of a module in which an instruction belongs.
func (c *checker) home() stage {
	switch c.op {
	case OpFunctionParameter:
		return stageParameters
	case OpVariable, OpUntypedVariableKHR:
		if len(c.words) > 0 && StorageClass(c.words[0]) == StorageClassFunction {
			return stageBlock
		}
		return stageGlobals
	case OpTypeForwardPointer, OpAsmTargetINTEL, OpAsmINTEL, OpConstantStringAMDX, OpSpecConstantStringAMDX:
		return stageGlobals
	case OpTypeStructContinuedINTEL, OpConstantCompositeContinuedINTEL, OpSpecConstantCompositeContinuedINTEL, OpCompositeConstructContinuedINTEL:
		c.failAs(Unsupported, "composites that continue in a second instruction (SPV_INTEL_long_composites)")
	case OpGraphARM, OpGraphEntryPointARM, OpGraphConstantARM:
		c.failAs(Unsupported, "graphs (SPV_ARM_graph)")
	}
	switch {
	case c.op.isType() || c.op.isConstant():
		return stageGlobals
	case sectionOf(c.op) < sectionForwardPointers:
		return stageHeader
	}
	return stageBlock
}

// place checks that the instruction may come at this stage, and returns the next.
func (c *checker) place(at stage) stage {
	switch {
	case c.op == OpFunction:
		if at >= stageParameters {
			c.fail("the function before has no OpFunctionEnd")
		}
		c.blocks = append(c.blocks, block{function: c.at})
		return stageParameters
	case c.op == OpLabel || c.op == OpFunctionEnd:
		return c.placeBoundary(at)
	case c.m.isTransparent(c.in) || c.op >= OpAliasDomainDeclINTEL && c.op <= OpAliasScopeListDeclINTEL:
		return at
	case c.op == OpUndef && at <= stageGlobals:
		return stageGlobals
	}
	home := c.home()
	switch {
	case home == at || home == stageGlobals && at == stageHeader:
	case home == stageHeader:
		c.fail("the instruction must come before the types, constants and functions")
	case home == stageGlobals:
		c.fail("the instruction must come before the functions")
	case home == stageParameters:
		c.fail("the instruction must follow OpFunction")
	default:
		c.fail("the instruction must be in a block of a function")
	}
	switch b := &c.blocks[len(c.blocks)-1]; {
	case c.op.isTerminator():
		b.terminator = c.in
		return stageBetweenBlocks
	case c.op == OpLoopMerge || c.op == OpSelectionMerge:
		b.merge = c.in
	}
	return home
}

func (c *checker) placeBoundary(at stage) stage {
	switch {
	case at == stageBlock:
		c.fail("the block before has no branch or return at its end")
	case at < stageParameters:
		c.fail("the instruction must be in a function")
	}
	if c.op == OpFunctionEnd {
		return stageBetweenFunctions
	}
	if at == stageBetweenBlocks {
		c.blocks = append(c.blocks, block{function: c.blocks[len(c.blocks)-1].function})
	}
	c.blocks[len(c.blocks)-1].label = c.in.Result
	return stageBlock
}
