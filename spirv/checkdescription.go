package spirv

// This file checks the instructions that describe others: entry points, modes, names and decorations.

import "slices"

// noteDescription records what the types need to know, and leaves the rest until they are known.
func (c *checker) noteDescription() {
	if len(c.words) == 0 {
		return
	}
	target := ID(c.words[0])
	switch c.op {
	case OpName, OpLine, OpString, OpCapability:
		return
	case OpDecorateId, OpDecorateString:
		c.checkDecorationForm(1)
	case OpMemberDecorateIdEXT, OpMemberDecorateString:
		c.checkDecorationForm(2)
	case OpDecorate:
		if Decoration(c.words[1]) == DecorationArrayStride {
			c.extents[target] = max(c.extents[target], uint64(c.words[2]))
		}
	case OpMemberDecorate:
		if d := Decoration(c.words[2]); d == DecorationOffset || d == DecorationMatrixStride {
			c.extents[target] = max(c.extents[target], uint64(c.words[3]))
		}
	}
	if c.op.annotates() && c.m.def(target).Op == OpDecorationGroup {
		c.groupSizes[target]++
	}
	c.deferred = append(c.deferred, c.at)
}

func (c *checker) checkDescription() {
	switch c.op {
	case OpEntryPoint:
		c.checkEntryPoint()
	case OpExecutionMode, OpExecutionModeId:
		c.checkMode()
	case OpMemberName, OpMemberDecorate, OpMemberDecorateString, OpMemberDecorateIdEXT:
		c.checkMemberTarget(annotationTarget{c.in.id(0), c.words[1]})
	case OpGroupDecorate, OpGroupMemberDecorate:
		for _, target := range groupTargets(c.in) {
			c.groupedDecorations += c.groupSizes[c.in.id(0)]
			if c.op == OpGroupMemberDecorate {
				c.checkMemberTarget(target)
			}
		}
		if c.groupedDecorations > maxGroupDecorations {
			c.failAs(OverLimit, "decoration groups stand for more than %d decorations", maxGroupDecorations)
		}
	case OpDecorate, OpDecorateId:
		c.checkDecoration()
	}
}

func (c *checker) checkMode() {
	mode := ExecutionMode(c.words[1])
	for i, operand := range c.read()[2:] {
		switch {
		case operand.Kind.IsID() != (c.op == OpExecutionModeId):
			c.fail("%v needs %v", mode, pick(operand.Kind.IsID(), OpExecutionModeId, OpExecutionMode))
		case mode == ExecutionModeFPFastMathDefault && i == 0:
			if !c.m.def(c.in.id(2)).Op.isType() || !c.arg(2).is(OpTypeFloat) {
				c.fail("%%%d must be a floating-point type", c.words[2])
			}
		case operand.Kind.IsID():
			c.wantIntegerConstant(2 + i)
		}
	}
}

// checkDecorationForm checks that the opcodes for decorations with ids or strings have one of those.
func (c *checker) checkDecorationForm(at int) {
	parameters := OperandDecoration.enumerant(c.words[at]).operands
	wantString := c.op == OpDecorateString || c.op == OpMemberDecorateString
	if !slices.ContainsFunc(parameters, func(p operandSpec) bool { return pick(wantString, p.kind == OperandLiteralString, p.kind.IsID()) }) {
		c.fail("%v takes no %s", Decoration(c.words[at]), pick(wantString, "string", "id"))
	}
}

func (c *checker) wantIntegerConstant(i int) {
	if !c.m.def(ID(c.words[i])).Op.isConstant() || !c.arg(i).isScalar() || c.arg(i).is(OpTypeFloat) {
		c.fail("%%%d must be an integer constant", c.words[i])
	}
}

// checkMemberTarget lets a name be on a member that does not exist, which harms nothing.
func (c *checker) checkMemberTarget(target annotationTarget) {
	t := c.m.def(target.id)
	if t.Op != OpTypeStruct || uint64(target.member) >= uint64(len(t.Operands)) && c.op != OpMemberName {
		c.fail("%%%d is not a struct with a member %d", target.id, target.member)
	}
}

func (c *checker) checkEntryPoint() {
	name, function := qualifiedName(c.in), c.m.def(c.in.id(1))
	signature := c.m.def(function.id(1))
	next := c.index.position(function.Result) + 1
	for c.m.Instructions[next].Op != OpLabel && c.m.Instructions[next].Op != OpFunctionEnd {
		next++
	}
	switch {
	case c.entryNames[name]:
		c.fail("there are two entry points %q", name)
	case c.m.Instructions[next].Op != OpLabel:
		c.fail("the entry point %q has no body", name)
	case !c.typeOf(uint32(function.Type)).is(OpTypeVoid):
		c.fail("the entry point %q must return void", name)
	case len(signature.Operands) > 1 && ExecutionModel(c.words[0]) != ExecutionModelKernel:
		c.fail("the entry point %q cannot have parameters", name)
	}
	c.entryNames[name] = true
	for _, id := range c.words[2+stringWords(c.words[2:]):] {
		if !c.m.def(ID(id)).isGlobalVariable() {
			c.fail("%%%d is in the interface of %q, but is not a module-scope variable", id, name)
		}
	}
}

func (c *checker) checkDecoration() {
	target := c.m.def(c.in.id(0))
	switch Decoration(c.words[1]) {
	case DecorationAlignment:
		if !c.kernel { // LLVM's back end sign-extends an alignment of 128 from a byte.
			c.checkAlignment(c.words[2])
		}
	case DecorationAlignmentId, DecorationMaxByteOffsetId:
		c.wantIntegerConstant(2)
	case DecorationBuiltIn:
		builtIn := BuiltIn(c.words[2])
		switch {
		case target.isVariable() && c.m.dataType(target) != 0:
			c.checkBuiltIn(builtIn, c.typeOf(uint32(c.m.dataType(target))))
		case target.Op.isConstant() && builtIn == BuiltInWorkgroupSize:
			c.checkBuiltIn(builtIn, c.arg(0))
		case !target.isVariable() && target.Op != OpDecorationGroup:
			c.fail("%s cannot be the built-in %v", target.label(), builtIn)
		}
	}
}

// checkBuiltIn checks the built-ins of compute work, whose values a translator has to make.
func (c *checker) checkBuiltIn(builtIn BuiltIn, t *typeInfo) {
	var ok bool
	var what string
	switch builtIn {
	case BuiltInNumWorkgroups, BuiltInWorkgroupSize, BuiltInWorkgroupId, BuiltInLocalInvocationId, BuiltInGlobalInvocationId,
		BuiltInGlobalSize, BuiltInEnqueuedWorkgroupSize, BuiltInGlobalOffset:
		ok, what = t.is(OpTypeVector) && t.isVectorOf(OpTypeInt, 3), "a vector of three integers"
	case BuiltInLocalInvocationIndex, BuiltInWorkDim, BuiltInGlobalLinearId, BuiltInSubgroupSize, BuiltInSubgroupMaxSize,
		BuiltInNumSubgroups, BuiltInNumEnqueuedSubgroups, BuiltInSubgroupId, BuiltInSubgroupLocalInvocationId:
		ok, what = t.is(OpTypeInt), ruleTexts[oneInt]
	case BuiltInSubgroupEqMask, BuiltInSubgroupGeMask, BuiltInSubgroupGtMask, BuiltInSubgroupLeMask, BuiltInSubgroupLtMask:
		ok, what = c.satisfies(t, ballot) || t.is(OpTypeInt) && t.width == 64, ruleTexts[ballot]
	default:
		return
	}
	if !ok {
		c.fail("the built-in %v is %s, but must be %s", builtIn, c.text(t), what)
	}
}
