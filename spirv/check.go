package spirv

// Check runs in two passes. The first (checklayout.go) places each instruction and finds the blocks. The second
// checks each instruction's ids (checkids.go) and then its types, so that a rule about types can take its operands
// to exist and to be of the right sort.

// Check reports the first fault that would make a module unsafe to translate. After it:
//
//   - every instruction fits the grammar and is in its proper part of the module;
//   - every id is defined once, is the sort of thing that its place needs, and dominates its uses;
//   - operands and results of the core, GLSL.std.450 and OpenCL.std instructions have the right types, and indices
//     into composites are in range;
//   - phis match their blocks' predecessors, and a shader's branches respect its selections and loops;
//   - types and constants have no cycles, other than through a forward pointer, and are within the limits.
//
// It is not a validator. It lets pass what producers get wrong and a translator can ignore: capabilities, layout
// rules, the signedness of integers, and what the pointers of a Kernel module point to. Of debug information, it only
// checks that the ids exist. It takes time in proportion to the module's size.
func (m *Module) Check() error {
	switch {
	case m.Version&^0xFF00 != 0x00010000 || m.Version > newestVersion:
		return errorf(Unsupported, "SPIR-V version %s (header word %#08x): the newest is %s", versionText(m.Version), m.Version, versionText(newestVersion))
	case m.Bound > maxBound:
		return errorf(OverLimit, "the id bound is %d, and the limit is %d", m.Bound, maxBound)
	}
	c := &checker{
		m: m, index: m.indexed(), reader: operandReader{m: m}, kernel: m.hasCapability(CapabilityKernel),
		facts: make([]idFacts, len(m.Instructions)), types: []*typeInfo{newTypeInfo(&Instruction{})},
		shapes: map[string]int32{}, extents: map[ID]uint64{}, entryNames: map[string]bool{},
		groupSizes: map[ID]int{}, logicalMatches: map[[2]*typeInfo]bool{},
	}
	c.checkLayout()
	c.checkInstructions()
	for i := 0; i < len(c.deferred) && c.err == nil; i++ {
		c.visit(c.deferred[i])
		c.checkDescription()
	}
	if c.err != nil {
		return c.err
	}
	m.sound.Store(true)
	return nil
}

type checker struct {
	m      *Module
	index  *moduleIndex
	reader operandReader
	kernel bool
	err    *Error

	// facts is by position in the module.
	facts []idFacts
	// types starts with the type of what has none.
	types []*typeInfo
	// shapes numbers the types that are told apart by structure.
	shapes map[string]int32
	// extents holds the largest stride or offset that decorates a type.
	extents    map[ID]uint64
	entryNames map[string]bool
	// logicalMatches holds the pairs of types that OpCopyLogical has been seen to allow.
	logicalMatches map[[2]*typeInfo]bool
	// deferred holds the positions of the modes and decorations, which are checked once the types are known.
	deferred []int
	// groupSizes counts the decorations of each group, and groupedDecorations those that groups have applied.
	groupSizes         map[ID]int
	groupedDecorations int

	// blocks has those of all functions, after one that stands for module scope.
	blocks []block
	// function is the one being checked; it has no blocks at module scope.
	function functionFacts

	// The instruction being checked. For OpExtInst and OpSpecConstantOp, op and words are those of the inner operation.
	at     int
	in     *Instruction
	op     Op
	words  []uint32
	result *typeInfo
}

// idFacts is what is known about an instruction, and so about the id that it defines.
type idFacts struct {
	// typ is the index in types of a type, or of a value's type.
	typ int32
	// block is zero at module scope, and the function's first for a parameter.
	block int32
	role  role
}

func (c *checker) visit(position int) {
	c.at, c.in = position, &c.m.Instructions[position]
	c.op, c.words = c.in.Op, c.in.Operands
}

func (c *checker) failAs(kind ErrorKind, format string, args ...any) {
	if c.err == nil {
		c.err = c.m.Errorf(kind, c.in, format, args...)
	}
}

func (c *checker) fail(format string, args ...any) { c.failAs(Malformed, format, args...) }

// read returns the operands of the current instruction.
func (c *checker) read() []Operand {
	operands, err := c.reader.read(c.in)
	if err != nil && c.err == nil {
		c.err = err
	}
	return operands
}

func (c *checker) checkInstruction() {
	role := c.facts[c.at].role
	if role == roleType {
		c.checkType()
		return
	}
	c.result = c.types[0]
	if c.in.Type != 0 {
		c.result = c.typeOf(uint32(c.in.Type))
		if role != roleFunction { // which is no value, and which other shares can see
			c.facts[c.at].typ = c.facts[c.index.position(c.in.Type)].typ
		}
		c.checkResultType()
	}
	if c.op == OpSpecConstantOp {
		c.op, c.words = Op(c.words[0]), c.words[1:]
	}
	switch c.op.info().class {
	case classMemory:
		c.checkMemory()
	case classComposite:
		c.checkComposite()
	case classControlFlow, classFunction:
		c.checkFlow()
	case classConstantCreation:
		c.checkConstant()
	case classConversion:
		c.checkConversion()
	case classImage:
		c.checkImage()
	case classAtomic:
		c.checkAtomic()
	case classGroup, classNonUniform:
		c.checkGroup()
	case classExtension:
		c.checkExtended()
	case classAnnotation, classModeSetting, classDebug:
		c.noteDescription()
	default:
		c.checkArithmetic()
	}
}

func (c *checker) checkResultType() {
	switch t := c.result; {
	case t.op == OpTypeVoid:
		c.wantResult(c.op.mayGiveVoid(), "a type that has values")
	case t.unsized:
		c.wantResult(c.op == OpUndef, "a type of fixed size") // which nothing may use
	case t.scalars > maxValueScalars && (c.facts[c.at].block != 0 || c.op == OpFunction):
		c.failAs(OverLimit, "the value has %d scalars, and the limit is %d", t.scalars, maxValueScalars)
	}
}

func (op Op) mayGiveVoid() bool {
	switch op {
	case OpFunction, OpFunctionCall, OpFunctionPointerCallINTEL, OpAsmINTEL, OpAsmCallINTEL, OpTaskSequenceGetALTERA, OpUndef, OpPoisonKHR:
		return true
	default:
		return op.isExtInst()
	}
}
