package openclc

import "github.com/spirv2ll/spirv2ll/spirv"

// value is an operand: an id with its type, or a literal word.
type value struct {
	word uint32
	cType
}

func literal[T ~uint32](word T) value { return value{word: uint32(word)} }

func (x value) id() spirv.ID { return spirv.ID(x.word) }

// call is one call of a builtin, while its instructions are built.
type call struct {
	*editor
	builtin
	in     spirv.Instruction
	args   []value
	result cType
	code   []spirv.Instruction
	// lastBlock is the label of the block that the code ends in, if it branches.
	lastBlock spirv.ID
}

// newCall returns nil unless the call is of a builtin, with the arguments that its symbol promises.
func (e *editor) newCall(in spirv.Instruction, b builtin) *call {
	if b.build == nil || len(in.Operands)-1 != len(b.params) {
		return nil
	}
	c := &call{editor: e, builtin: b, in: in, result: e.describe(in.Type)}
	for i, word := range in.Operands[1:] {
		want, got := b.params[i], e.describe(e.defs[spirv.ID(word)].Type)
		if got.kind != want.kind || got.bits != want.bits || got.count != want.count {
			return nil
		}
		c.args = append(c.args, value{word, want})
	}
	return c
}

// expand builds the code, and reports whether it defines the call's id.
func (c *call) expand() bool {
	firstAdded := len(c.added)
	x := c.build(c)
	if x.word == 0 {
		return false
	}
	if len(c.code) == 0 || c.code[len(c.code)-1].Result != x.id() {
		x = c.gives(spirv.OpCopyObject, x)
	}
	// The last instruction takes the call's id, and so its decorations.
	last := &c.code[len(c.code)-1]
	last.Type, last.Result = c.in.Type, c.in.Result
	for _, in := range c.added[firstAdded:] {
		if in.Op == spirv.OpDecorate && in.Operands[0] == x.word {
			in.Operands[0] = uint32(c.in.Result)
		}
	}
	return true
}

func (c *call) instruction(op spirv.Op, t spirv.ID, operands []value) spirv.Instruction {
	in := spirv.Instruction{Op: op, Type: t, Offset: c.in.Offset}
	for _, x := range operands {
		in.Operands = append(in.Operands, x.word)
	}
	return in
}

// do appends an instruction that has no result.
func (c *call) do(op spirv.Op, operands ...value) value {
	c.code = append(c.code, c.instruction(op, 0, operands))
	return value{}
}

func (c *call) emitTyped(op spirv.Op, t spirv.ID, operands ...value) value {
	in := c.define(c.instruction(op, t, operands))
	c.code = append(c.code, in)
	return value{uint32(in.Result), c.describe(t)}
}

func (c *call) emit(op spirv.Op, t cType, operands ...value) value {
	return value{c.emitTyped(op, c.typeID(t), operands...).word, t}
}

// when appends code that runs only if a condition holds.
func (c *call) when(holds value, body func()) {
	then, join := c.define(c.instruction(spirv.OpLabel, 0, nil)), c.define(c.instruction(spirv.OpLabel, 0, nil))
	c.do(spirv.OpBranchConditional, holds, literal(then.Result), literal(join.Result))
	c.code = append(c.code, then)
	body()
	c.do(spirv.OpBranch, literal(join.Result))
	c.code, c.lastBlock = append(c.code, join), join.Result
}

// gives appends an instruction of the call's own type.
func (c *call) gives(op spirv.Op, operands ...value) value {
	return c.emitTyped(op, c.in.Type, operands...)
}

// extended appends an instruction of OpenCL.std, of the call's own type.
func (c *call) extended(op spirv.OpenCLOp, operands ...value) value {
	set := c.declare(spirv.OpExtInstImport, 0, stringWords("OpenCL.std")...)
	return c.gives(spirv.OpExtInst, append([]value{literal(set), literal(op)}, operands...)...)
}

// constant returns an integer, or a vector that has it in each component.
func (c *call) constant(t cType, n int64) value {
	op, words := spirv.OpConstant, []uint32{uint32(n), uint32(n >> 32)}
	switch {
	case t.count > 1:
		op, words = spirv.OpConstantComposite, nil
		for range t.count {
			words = append(words, c.constant(t.times(1), n).word)
		}
	case t.bits <= 32:
		words = []uint32{uint32(n & (1<<t.bits - 1))}
	}
	return value{uint32(c.declare(op, c.typeID(t), words...)), t}
}

func (c *call) scope(scope spirv.Scope) value { return c.constant(cUint, int64(scope)) }

// known returns the low word of an integer that is a constant.
func (c *call) known(x value) (n uint32, ok bool) {
	def := c.defs[x.id()]
	if def.Op == spirv.OpConstant {
		return def.Operands[0], true
	}
	return 0, def.Op == spirv.OpConstantNull
}

// typeOf returns the declaration of a value's type.
func (c *call) typeOf(x value) spirv.Instruction { return c.defs[c.defs[x.id()].Type] }

func (c *call) storageClass(pointer value) spirv.StorageClass {
	return spirv.StorageClass(c.typeOf(pointer).Operands[0])
}

// isPrivate reports whether a pointer is plainly one to the work-item's own memory.
func (c *call) isPrivate(pointer value) bool {
	for {
		if t := c.typeOf(pointer); t.Op == spirv.OpTypePointer && spirv.StorageClass(t.Operands[0]) == spirv.StorageClassFunction {
			return true
		}
		def := c.defs[pointer.id()]
		if def.Op != spirv.OpBitcast && def.Op != spirv.OpPtrCastToGeneric {
			return false
		}
		pointer = literal(def.Operands[0])
	}
}

// pointerTo casts a pointer. LLVM's have no pointee, so a producer only guesses at it.
func (c *call) pointerTo(pointee cType, pointer value) value {
	if t := c.pointerType(c.storageClass(pointer), pointee); t != c.typeOf(pointer).Result {
		pointer = c.emitTyped(spirv.OpBitcast, t, pointer)
	}
	pointer.pointee = &pointee
	return pointer
}

// pointer returns argument i as the pointer that it is in OpenCL C.
func (c *call) pointer(i int) value { return c.pointerTo(*c.args[i].pointee, c.args[i]) }

func (c *call) splat(x value, count uint32) value {
	if x.count != 1 || count <= 1 {
		return x
	}
	components := make([]value, count)
	for i := range components {
		components[i] = x
	}
	return c.emit(spirv.OpCompositeConstruct, x.times(count), components...)
}

func (c *call) component(x value, i uint32) value {
	if x.count == 1 {
		return x
	}
	return c.emit(spirv.OpCompositeExtract, x.times(1), x, literal(i))
}

// isTrue tests an integer as C does.
func (c *call) isTrue(x value) value {
	return c.emit(spirv.OpINotEqual, cBool, x, c.constant(x.cType, 0))
}

// truth gives the call's result for a condition: 1 for a scalar, and all ones in a vector.
func (c *call) truth(holds value) value {
	if c.result.kind == kindBool {
		return holds
	}
	one := int64(1)
	if c.result.count > 1 {
		one = -1
	}
	return c.gives(spirv.OpSelect, holds, c.constant(c.result, one), c.constant(c.result, 0))
}

// opcodes has the forms of an operation for each kind of number.
type opcodes struct{ signed, unsigned, float spirv.Op }

func (o opcodes) of(t cType) spirv.Op {
	switch {
	case t.kind == kindFloat:
		return o.float
	case t.signed:
		return o.signed
	}
	return o.unsigned
}

// anyInteger is an operation for which the sign does not matter.
func anyInteger(op spirv.Op) opcodes { return opcodes{signed: op, unsigned: op} }
