package spirv

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// typeInfo is a type as the checker compares it. No pointer in it is nil: a type stands in for parts that it lacks.
type typeInfo struct {
	in *Instruction
	op Op
	// shape is equal for types that are interchangeable, leaving aside what pointers point to.
	shape int32
	// component is that of a vector or a cooperative matrix. element is also a column, an array's element or a pointee.
	component, element *typeInfo
	// width is that of the component, in bits.
	width uint32
	// count is the number of components, columns, elements or members; one for a scalar, and zero if not known.
	count uint64
	class StorageClass
	// empty marks an array whose count is known to be zero, as real shaders' default specializations can make it.
	empty bool
	// declared is set by OpTypeForwardPointer.
	declared bool
	// unsized marks a type that can have no values.
	unsized bool
	// scalars, bytes and depth are measured against the limits.
	scalars, bytes uint64
	depth          int
}

// newTypeInfo fills in what is needed of a pointer type before its definition.
func newTypeInfo(in *Instruction) *typeInfo {
	t := &typeInfo{in: in, op: in.Op, shape: int32(in.Result), count: 1, scalars: 1, bytes: 8}
	t.component, t.element = t, t
	if t.isPointer() {
		t.class = StorageClass(in.Operands[0])
		t.shape = -1 - int32(t.class)
	}
	return t
}

func (t *typeInfo) is(op Op) bool   { return t.op == op }
func (t *typeInfo) isPointer() bool { return t.op.isPointerType() }
func (t *typeInfo) isVector() bool  { return t.op == OpTypeVector || t.op == OpTypeVectorIdEXT }
func (t *typeInfo) isScalar() bool  { return t.isNumber() || t.op == OpTypeBool }
func (t *typeInfo) isNumber() bool  { return t.op == OpTypeInt || t.op == OpTypeFloat }

func (t *typeInfo) isCooperative() bool {
	return t.op == OpTypeCooperativeMatrixKHR || t.op == OpTypeCooperativeMatrixNV
}

// of reports whether t is a scalar of this kind, or a vector or cooperative matrix of them.
func (t *typeInfo) of(op Op) bool { return t.component.op == op }

func (t *typeInfo) isVectorOf(op Op, count uint64) bool {
	return t.isVector() && t.of(op) && t.hasCount(count)
}

func (t *typeInfo) hasCount(count uint64) bool { return t.count == count || t.count == 0 || count == 0 }

// asLongAs reports whether an operation can pair t's components with other's.
func (t *typeInfo) asLongAs(other *typeInfo) bool {
	return t.isVector() == other.isVector() && t.isCooperative() == other.isCooperative() && t.hasCount(other.count)
}

// typeOf returns the type that a checked id is, or that it has.
func (c *checker) typeOf(id uint32) *typeInfo { return c.types[c.facts[c.index.position(ID(id))].typ] }

// arg returns the type of the instruction's operand word i.
func (c *checker) arg(i int) *typeInfo { return c.typeOf(c.words[i]) }

func (c *checker) same(a, b *typeInfo) bool {
	if a.shape != b.shape {
		return false
	}
	return a.op != OpTypePointer || b.op != OpTypePointer || c.kernel || a.element.shape == b.element.shape
}

// pointsTo reports whether pointer may be used to access a value of type t.
func (c *checker) pointsTo(pointer, t *typeInfo) bool {
	return pointer.isPointer() && (c.kernel || pointer.op != OpTypePointer || c.same(pointer.element, t))
}

// member returns the type of a composite's member, or nil.
func (c *checker) member(t *typeInfo, index uint64) *typeInfo {
	switch {
	case t.op == OpTypeStruct && index < t.count:
		return c.typeOf(t.in.Operands[index])
	case t.op == OpTypeStruct || t.element == t || t.isPointer() || t.count != 0 && index >= t.count:
		return nil
	}
	return t.element
}

func (c *checker) checkType() {
	t := c.types[c.facts[c.at].typ]
	switch c.op {
	case OpTypeBool:
		t.width, t.bytes = 1, 1
	case OpTypeInt, OpTypeFloat:
		c.checkNumberType(t)
	case OpTypeVector, OpTypeVectorIdEXT, OpTypeCooperativeMatrixKHR, OpTypeCooperativeMatrixNV:
		c.checkVectorType(t)
	case OpTypeMatrix:
		c.wantType(0, c.arg(0).is(OpTypeVector) && c.arg(0).of(OpTypeFloat), "a vector of floats")
		if c.words[1] < 2 || c.words[1] > 4 {
			c.fail("a matrix has 2, 3 or 4 columns, not %d", c.words[1])
		}
		c.repeat(t, uint64(c.words[1]))
	case OpTypeArray:
		c.repeat(t, c.length(1))
		length, known := c.m.constantValue(ID(c.words[1]))
		t.empty = known && length == 0
		if known && meansUnsized(length) {
			t.scalars = math.MaxUint32
		}
	case OpTypeRuntimeArray, OpTypeNodePayloadArrayAMDX:
		c.repeat(t, 0)
		t.unsized = true
	case OpTypeStruct:
		c.checkStructType(t)
	case OpTypePointer:
		t.element = c.arg(1)
	case OpTypeFunction:
		for i := range c.words {
			c.wantType(i, !c.arg(i).unsized && (i == 0 || !c.arg(i).is(OpTypeVoid)), "a type that has values")
		}
		t.unsized = true
	case OpTypeImage:
		c.wantType(0, c.arg(0).isNumber() || c.arg(0).is(OpTypeVoid), "a number or void")
		if c.words[2] > 2 || c.words[3] > 1 || c.words[4] > 1 || c.words[5] > 2 {
			c.fail("the depth, arrayed, multisampled or sampled operand is out of range")
		}
	case OpTypeSampledImage:
		c.wantType(0, c.arg(0).is(OpTypeImage), "an image")
	}
	if !t.isPointer() && c.op != OpTypeStruct && (c.kernel || c.op != OpTypeArray && c.op != OpTypeRuntimeArray) {
		t.shape = c.shapeOf(t)
	}
	switch {
	case t.depth > maxTypeDepth:
		c.failAs(OverLimit, "types nest more than %d deep", maxTypeDepth)
	case t.bytes > maxTypeBytes:
		c.failAs(OverLimit, "the type is larger than %d bytes", uint64(maxTypeBytes))
	}
}

// shapeOf finds the first type of the same structure, since some producers declare a type twice.
func (c *checker) shapeOf(t *typeInfo) int32 {
	key := binary.AppendUvarint(make([]byte, 0, 32), uint64(t.op))
	for i, operand := range c.read() {
		value, isConstant := uint64(operand.Words[0]), false
		switch {
		case t.op == OpTypeInt && i == 1:
			continue
		case operand.Kind == OperandLiteralString:
			key = append(key, t.in.stringAt(0)...)
		case operand.Kind.IsID() && c.m.def(ID(value)).Op.isType():
			value = uint64(c.typeOf(uint32(value)).shape)
		case operand.Kind.IsID():
			if constant, known := c.m.constantValue(ID(value)); known {
				value, isConstant = constant, true
			}
		}
		key = append(binary.AppendUvarint(key, value), byte(boolBits(isConstant)))
	}
	if shape, found := c.shapes[string(key)]; found {
		return shape
	}
	c.shapes[string(key)] = t.shape
	return t.shape
}

func (c *checker) checkNumberType(t *typeInfo) {
	s := scalarOf(c.in)
	t.width, t.bytes = s.width, (uint64(s.width)+7)/8
	switch {
	case s.op == OpTypeFloat && !s.fitsWord64():
		c.failAs(Unsupported, "a floating-point type of %d bits in this encoding", s.width)
	case s.width == 0:
		c.fail("an integer type has no bits")
	case s.width > maxIntegerWidth:
		c.failAs(OverLimit, "an integer type has %d bits, and the limit is %d", s.width, maxIntegerWidth)
	case s.op == OpTypeInt && c.words[1] > 1:
		c.fail("signedness is 0 or 1, not %d", c.words[1])
	}
}

func (c *checker) checkVectorType(t *typeInfo) {
	component := c.arg(0)
	c.wantType(0, component.isScalar() || component.isPointer() && c.kernel, "a scalar")
	var count uint64
	switch c.op {
	case OpTypeVector:
		count = uint64(c.words[1])
		if count == 0 || count == 1 && !c.kernel && !c.m.hasCapability(CapabilityLongVectorEXT) {
			c.fail("a vector has at least 2 components, not %d", count)
		}
	case OpTypeVectorIdEXT:
		count = c.length(1)
	default:
		for i := 1; i < len(c.words); i++ {
			c.want(i, c.arg(i).is(OpTypeInt), "an integer")
		}
	}
	if count > maxComponents {
		c.failAs(OverLimit, "a vector has %d components, and the limit is %d", count, maxComponents)
	}
	c.repeat(t, count)
	t.component, t.width = component, component.width
}

// length returns the value of the constant at word i, or zero if it is not known yet.
func (c *checker) length(i int) uint64 {
	c.want(i, c.arg(i).is(OpTypeInt) && c.arg(i).width <= 64 && c.m.def(ID(c.words[i])).Op.isConstant(), "an integer constant")
	length, known := c.m.constantValue(ID(c.words[i]))
	switch s := scalarOf(c.arg(i).in); {
	case !known || c.kernel && c.op == OpTypeArray && meansUnsized(length):
		return 0
	case length == 0 && c.op != OpTypeArray || s.signed && s.signExtend(length) < 0:
		c.fail("the length %%%d is %s, which is too small", c.words[i], s.text(length))
	}
	return length
}

func saturatingProduct(a, b uint64) uint64 {
	if high, low := bits.Mul64(a, b); high == 0 {
		return low
	}
	return math.MaxUint64
}

func (c *checker) wantStorable(i int) {
	c.wantType(i, !c.arg(i).is(OpTypeVoid) && !c.arg(i).is(OpTypeFunction), "a type that can be stored")
}

// repeat makes t a sequence of the type in its first operand.
func (c *checker) repeat(t *typeInfo, count uint64) {
	c.wantStorable(0)
	element := c.arg(0)
	t.element, t.count, t.depth, t.unsized = element, count, element.depth+1, element.unsized
	t.scalars = saturatingProduct(max(count, 1), element.scalars)
	t.bytes = saturatingProduct(max(count, 1), max(element.bytes, c.extents[t.in.Result]))
}

func (c *checker) checkStructType(t *typeInfo) {
	t.count, t.bytes = uint64(len(c.words)), 1+c.extents[t.in.Result]
	var scalars uint64
	for i := range c.words {
		member := c.arg(i)
		c.wantStorable(i)
		scalars += member.scalars
		t.bytes, t.depth, t.unsized = t.bytes+member.bytes, max(t.depth, member.depth+1), t.unsized || member.unsized
	}
	t.scalars = max(scalars, 1)
}

func (c *checker) checkForwardPointer() {
	t := c.arg(0)
	t.declared = true
	if !t.isPointer() || t.class != StorageClass(c.words[1]) {
		c.fail("%%%d is not a pointer type of storage class %v", c.words[0], StorageClass(c.words[1]))
	}
}

func (c *checker) checkConstant() {
	switch c.op {
	case OpConstantTrue, OpConstantFalse, OpSpecConstantTrue, OpSpecConstantFalse:
		c.signature(oneBool)
	case OpConstant, OpSpecConstant:
		c.wantResult(c.result.isNumber(), "a number")
		if len(c.words) != literalWords(c.result.width) {
			c.fail("the number has %d words, and its type needs %d", len(c.words), literalWords(c.result.width))
		}
	case OpConstantComposite, OpSpecConstantComposite:
		c.checkMembers()
	case OpConstantCompositeReplicateEXT, OpSpecConstantCompositeReplicateEXT:
		c.checkReplicate()
	case OpConstantSampler:
		c.wantResult(c.result.is(OpTypeSampler), "a sampler")
	case OpConstantSizeOfEXT:
		c.signature(oneInt)
	}
	if c.op != OpConstantNull && c.result.scalars > maxConstantScalars {
		c.failAs(OverLimit, "the constant has %d scalars, and the limit is %d", c.result.scalars, maxConstantScalars)
	}
}
