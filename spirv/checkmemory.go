package spirv

import "math"

func (c *checker) checkMemory() {
	switch c.op {
	case OpLoad:
		c.wantPointerTo(0, c.result)
	case OpStore:
		c.wantPointerTo(0, c.arg(1))
	case OpVariable, OpUntypedVariableKHR:
		c.checkVariable()
	case OpAccessChain, OpInBoundsAccessChain:
		c.checkAccessChain(0, 1)
	case OpPtrAccessChain, OpInBoundsPtrAccessChain:
		c.checkAccessChain(0, 2)
	case OpUntypedAccessChainKHR, OpUntypedInBoundsAccessChainKHR:
		c.checkAccessChain(1, 2)
	case OpUntypedPtrAccessChainKHR, OpUntypedInBoundsPtrAccessChainKHR:
		c.checkAccessChain(1, 3)
	case OpCopyMemory:
		c.signature(anything, pointer, pointer)
		typed := pick(c.arg(0).is(OpTypePointer), 0, 1)
		t := c.arg(typed).element
		c.want(typed, c.arg(typed).is(OpTypePointer) && !t.unsized && !t.is(OpTypeVoid), "a pointer to a type of fixed size")
		c.wantPointerTo(1-typed, t)
	case OpCopyMemorySized:
		c.signature(anything, pointer, pointer, oneInt)
	case OpArrayLength:
		c.signature(oneInt, pointer)
		c.checkArrayLength(c.arg(0).element, c.words[1])
	case OpUntypedArrayLengthKHR:
		c.signature(oneInt, anything, pointer)
		c.checkArrayLength(c.arg(0), c.words[2])
	case OpPtrEqual, OpPtrNotEqual, OpPtrDiff:
		c.signature(pick(c.op == OpPtrDiff, oneInt, oneBool), pointer, pointer)
		c.want(1, c.arg(1).class == c.arg(0).class, "in the first operand's storage class")
	case OpGenericPtrMemSemantics:
		c.signature(oneInt, pointer)
	case OpImageTexelPointer:
		c.signature(pointer, pointer, someInts, oneInt)
		c.want(0, c.arg(0).element.is(OpTypeImage), "a pointer to an image")
		if c.err == nil {
			c.wantCoordinate(1, imageOf(c.arg(0).element.in).texelCoordinates())
		}
	case OpCooperativeMatrixLoadKHR:
		c.signature(anything, pointer, oneInt, oneInt)
		c.wantResult(c.result.isCooperative(), "a cooperative matrix")
	case OpCooperativeMatrixStoreKHR:
		c.signature(anything, pointer, anything, oneInt, oneInt)
		c.want(1, c.arg(1).isCooperative(), "a cooperative matrix")
	}
	if c.err == nil && !c.in.hasOnlyIDs() && c.in.Op == c.op {
		c.checkAlignments()
	}
}

func (c *checker) wantPointerTo(i int, t *typeInfo) {
	if !c.pointsTo(c.arg(i), t) {
		c.want(i, false, "a pointer to "+c.otherText(t, c.arg(i).element))
	}
}

func (c *checker) checkAlignments() {
	operands := c.reader.operands // As checkIDs left them.
	for i, operand := range operands {
		if operand.Kind == OperandMemoryAccess && MemoryAccess(operand.Words[0])&MemoryAccessAligned != 0 {
			c.checkAlignment(operands[i+1].Words[0])
		}
	}
}

// checkAlignment lets zero pass, which producers write when they do not know.
func (c *checker) checkAlignment(alignment uint32) {
	if alignment&(alignment-1) != 0 {
		c.fail("the alignment %d is not a power of two", alignment)
	}
}

func (c *checker) checkVariable() {
	class := StorageClass(c.words[0])
	c.wantResult(c.result.is(pick(c.op == OpVariable, OpTypePointer, OpTypeUntypedPointerKHR)) && c.result.class == class, "a pointer in the variable's storage class")
	held, initializer := c.result.element, 1
	if c.op == OpUntypedVariableKHR {
		if len(c.words) == 1 {
			return
		}
		held, initializer = c.arg(1), 2
	}
	ownStorage := class == StorageClassFunction || class == StorageClassPrivate
	switch {
	case held.is(OpTypeFunction) || held.unsized && ownStorage:
		c.fail("a %v variable cannot hold %s", class, c.text(held))
	case class == StorageClassFunction && !c.kernel && c.facts[c.at].block != c.function.first:
		c.fail("a variable must be in the first block of its function")
	case len(c.words) > initializer:
		c.wantSame(initializer, held)
	}
}

// checkAccessChain takes the words of the base and of the first index into the pointee.
func (c *checker) checkAccessChain(base, firstIndex int) {
	c.wantRule(base, pointer)
	if !c.result.isPointer() || c.result.class != c.arg(base).class {
		c.wantResult(false, "a pointer in the base's storage class")
	}
	t := c.arg(0)
	if base == 0 {
		c.want(0, t.is(OpTypePointer), "a typed pointer")
		t = t.element
	}
	for i := base + 1; i < len(c.words) && c.err == nil; i++ {
		c.wantRule(i, oneInt)
		if i < firstIndex {
			continue
		}
		var index uint64
		if t.is(OpTypeStruct) {
			var known bool
			index, known = c.m.constantValue(ID(c.words[i]))
			if !known {
				c.fail("%%%d indexes a struct, so it must be an OpConstant", c.words[i])
			}
		}
		t = c.step(t, index)
	}
	if c.err == nil && !c.pointsTo(c.result, t) {
		c.wantResult(false, "a pointer to "+c.otherText(t, c.result.element))
	}
}

// step returns the type of a member. If there is none, it fails and returns t.
func (c *checker) step(t *typeInfo, index uint64) *typeInfo {
	if member := c.member(t, index); member != nil {
		return member
	}
	if c.member(t, 0) == nil && !t.is(OpTypeStruct) {
		c.fail("too many indices: %s is not a composite", c.text(t))
	} else {
		c.fail("the index %d is past the end of %s", index, c.text(t))
	}
	return t
}

func (c *checker) checkArrayLength(block *typeInfo, member uint32) {
	if !block.is(OpTypeStruct) || uint64(member)+1 != block.count || !c.member(block, uint64(member)).is(OpTypeRuntimeArray) {
		c.fail("member %d of %s is not a runtime array at the end of a struct", member, c.text(block))
	}
}

func (c *checker) checkComposite() {
	switch c.op {
	case OpCompositeExtract:
		c.wantResultSame(c.walk(c.arg(0), c.words[1:]))
	case OpCompositeInsert:
		c.wantRule(1, likeResult)
		c.wantSame(0, c.walk(c.result, c.words[2:]))
	case OpCompositeConstruct:
		if c.result.isVector() {
			c.checkVectorParts()
		} else {
			c.checkMembers()
		}
	case OpCompositeConstructReplicateEXT:
		c.checkReplicate()
	case OpVectorExtractDynamic:
		c.want(0, c.arg(0).isVector(), "a vector")
		c.wantResultSame(c.arg(0).component)
		c.wantRule(1, oneInt)
	case OpVectorInsertDynamic:
		c.wantResult(c.result.isVector(), "a vector")
		c.signature(anything, likeResult, resultComponent, oneInt)
	case OpVectorShuffle:
		c.checkShuffle()
	case OpCopyObject:
		c.wantRule(0, likeResult)
	case OpCopyLogical:
		c.want(0, c.matchLogically(c.arg(0), c.result), "of the same form as the result")
	case OpTranspose:
		from, to := c.arg(0), c.result
		c.want(0, from.is(OpTypeMatrix), "a matrix")
		c.wantResult(to.is(OpTypeMatrix) && to.count == from.element.count && to.element.count == from.count &&
			c.same(to.element.component, from.element.component), "the operand's type with rows and columns swapped")
	}
}

func (c *checker) walk(t *typeInfo, indices []uint32) *typeInfo {
	if len(indices) == 0 {
		c.fail("there are no indices")
	}
	for i := 0; i < len(indices) && c.err == nil; i++ {
		if t.empty {
			c.fail("the index %d is past the end of %s", indices[i], c.text(t))
		}
		t = c.step(t, uint64(indices[i]))
	}
	return t
}

// checkMembers checks a composite that is given member by member.
func (c *checker) checkMembers() {
	t, count := c.result, c.result.count
	c.wantResult(t.is(OpTypeStruct) || c.member(t, 0) != nil || t.is(OpTypeTensorARM), "a composite")
	switch {
	case t.is(OpTypeTensorARM):
		return
	case t.isCooperative():
		count = 1
	case count == 0 && !t.is(OpTypeStruct) && !t.empty:
		count = uint64(len(c.words))
	}
	if uint64(len(c.words)) != count {
		c.fail("%d members are given, and %s has %d", len(c.words), c.text(t), count)
	}
	for i := 0; i < len(c.words) && c.err == nil; i++ {
		c.wantSame(i, c.member(t, uint64(i)))
	}
}

func (c *checker) checkReplicate() {
	t := c.result
	if t.is(OpTypeTensorARM) {
		return
	}
	c.wantResult(c.member(t, 0) != nil, "a composite")
	for i := uint64(0); i < pick(t.is(OpTypeStruct), t.count, 1) && c.err == nil; i++ {
		c.wantSame(0, c.member(t, i))
	}
}

func (c *checker) checkVectorParts() {
	total, known := uint64(0), true
	for i := range c.words {
		part := c.arg(i)
		c.want(i, c.same(part.component, c.result.component) && !part.isCooperative(), "made of the result's components")
		total, known = total+part.count, known && part.count != 0
	}
	if known && (total == 0 || !c.result.hasCount(total)) {
		c.fail("%d components are given, and %s has %d", total, c.text(c.result), c.result.count)
	}
}

func (c *checker) checkShuffle() {
	selectors := c.words[2:]
	c.wantResult(c.result.isVector() && len(selectors) > 0 && c.result.hasCount(uint64(len(selectors))), "a vector with a component for each selector")
	for i := range 2 {
		c.want(i, c.arg(i).isVector() && c.same(c.arg(i).component, c.result.component), "a vector of the result's components")
	}
	first, second := c.arg(0).count, c.arg(1).count
	for _, selector := range selectors {
		if selector != math.MaxUint32 && uint64(selector) >= first+second && first != 0 && second != 0 {
			c.fail("the selector %d is past the operands' %d components", selector, first+second)
		}
	}
}

// matchLogically reports whether two types differ only in their decorations.
func (c *checker) matchLogically(a, b *typeInfo) bool {
	pair := [2]*typeInfo{a, b}
	if c.same(a, b) || c.logicalMatches[pair] {
		return true
	}
	if a.op != b.op || !a.is(OpTypeArray) && !a.is(OpTypeStruct) || a.count != b.count && (a.is(OpTypeStruct) || !a.hasCount(b.count)) {
		return false
	}
	if a.empty && b.count > 0 || b.empty && a.count > 0 {
		return false
	}
	for i := range pick(a.is(OpTypeStruct), a.count, 1) {
		if !c.matchLogically(c.member(a, i), c.member(b, i)) {
			return false
		}
	}
	c.logicalMatches[pair] = true
	return true
}
