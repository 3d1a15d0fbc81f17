package lower

import (
	"math/bits"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// maxLeaves bounds the scalars of an object that is taken apart to be moved.
const maxLeaves = 1 << 18

// access is what memory operands say.
type access struct {
	align int64 // 0 if they do not
	flags ir.Flags
}

// memoryOp lowers variables, pointers and accesses. It returns nil if there is no result.
func (l *lowerer) memoryOp() *ir.Value {
	in := l.in
	switch in.Op {
	case spirv.OpVariable, spirv.OpUntypedVariableKHR:
		return l.localVariable()
	case spirv.OpLoad:
		if initialiser := l.ids[in.Operands[0]].forwarded; initialiser != 0 {
			return l.value(initialiser)
		}
		if v := l.ids[in.Operands[0]].variable; v != nil && v.Global == nil {
			return l.queryBuiltIn(v, l.resultType())
		}
		l.checkLoadedReferences()
		how, _ := l.access(in.Operands[0], in.Operands[1:])
		return l.convert(l.load(l.accessed(0, l.resultType()), l.arg(0), how), l.resultType().value)
	case spirv.OpStore:
		how, _ := l.access(in.Operands[0], in.Operands[2:])
		l.store(l.accessed(0, l.argType(1)), l.arg(0), l.escaping(in.Operands[1]), how)
	case spirv.OpCopyMemory:
		l.copyMemory()
	case spirv.OpCopyMemorySized:
		l.copyBytes()
	case spirv.OpAccessChain, spirv.OpInBoundsAccessChain:
		return l.accessChain(l.pointee(in.Operands[0]), in.Operands, false)
	case spirv.OpPtrAccessChain, spirv.OpInBoundsPtrAccessChain:
		if l.isMistypedByteOffset() {
			return l.castPointer(l.b.GEP(ir.I8, l.arg(0), l.arg(len(in.Operands)-1)), l.resultType().value)
		}
		return l.accessChain(l.pointee(in.Operands[0]), in.Operands, true)
	case spirv.OpUntypedAccessChainKHR, spirv.OpUntypedInBoundsAccessChainKHR:
		return l.accessChain(l.accessed(1, l.typeOf(spirv.ID(in.Operands[0]))), in.Operands[1:], false)
	case spirv.OpUntypedPtrAccessChainKHR, spirv.OpUntypedInBoundsPtrAccessChainKHR:
		return l.accessChain(l.accessed(1, l.typeOf(spirv.ID(in.Operands[0]))), in.Operands[1:], true)
	case spirv.OpArrayLength:
		return l.arrayLength(l.pointee(in.Operands[0]), in.Operands)
	case spirv.OpUntypedArrayLengthKHR:
		return l.arrayLength(l.typeOf(spirv.ID(in.Operands[0])), in.Operands[1:])
	case spirv.OpPtrEqual:
		return l.b.Compare(ir.EQ, l.arg(0), l.castPointer(l.arg(1), l.arg(0).Type))
	case spirv.OpPtrNotEqual:
		return l.b.Compare(ir.NE, l.arg(0), l.castPointer(l.arg(1), l.arg(0).Type))
	case spirv.OpPtrDiff:
		return l.pointerDifference()
	case spirv.OpSizeOf:
		t := l.ids[in.Operands[0]].typ // some producers name the pointer's type
		if t != nil && t.pointee != 0 {
			t = l.typeOf(t.pointee)
		} else {
			t = l.pointee(in.Operands[0])
		}
		return l.b.Int(l.resultType().value, l.Module.SizeOf(t.stored))
	case spirv.OpMemoryBarrier:
		if !l.Shader && !l.options.Concrete {
			return l.generic()
		}
		builtin.Fence(l.b, l.arg(0), l.arg(1))
	}
	return nil
}

// pointee returns what a typed pointer points to.
func (l *lowerer) pointee(id uint32) *typ {
	if t := l.knownPointee(id); t != nil {
		return t
	}
	l.fail(spirv.Malformed, "%%%d is not a typed pointer", id)
	return nil
}

func (l *lowerer) knownPointee(id uint32) *typ {
	if t := l.ids[id].pointee; t != nil {
		return t
	}
	if t := l.typeOf(l.ids[id].def.Type); t.pointee != 0 {
		return l.typeOf(t.pointee)
	}
	return nil
}

// accessed returns t with the layout that it has behind operand i.
func (l *lowerer) accessed(i int, t *typ) *typ {
	if laidOut := l.ids[l.in.Operands[i]].pointee; laidOut != nil && laidOut.id == t.id {
		return laidOut
	}
	return t
}

// access reads one set of memory operands and returns the words after it.
func (l *lowerer) access(pointer uint32, words []uint32) (how access, rest []uint32) {
	if l.isVolatile(pointer) {
		how.flags = ir.Volatile
	}
	if len(words) > 0 {
		mask := spirv.MemoryAccess(words[0])
		if mask&(spirv.MemoryAccessVolatile|spirv.MemoryAccessMakePointerAvailable|spirv.MemoryAccessMakePointerVisible) != 0 {
			how.flags = ir.Volatile
		}
		if mask&spirv.MemoryAccessNontemporal != 0 && !l.options.Concrete {
			how.flags |= ir.Nontemporal
		}
		if mask&spirv.MemoryAccessAligned != 0 {
			how.align = int64(words[1] & -words[1])
		}
		const plain = spirv.MemoryAccessVolatile | spirv.MemoryAccessNontemporal | spirv.MemoryAccessNonPrivatePointer
		rest = words[1+bits.OnesCount32(uint32(mask&^plain)):]
	}
	return how, rest
}

// alignment is that of a part of the object that was accessed.
func (how access) alignment(t *typ) int64 {
	switch {
	case how.align != 0:
		return how.align
	case t.op == spirv.OpTypeInt && t.value.IsOddInt(): // it may be in a vector
		return 1
	}
	return t.align
}

func (how access) within(t *typ) access {
	how.align = min(how.alignment(t), t.align)
	return how
}

// part returns the address of member i of the t at pointer.
func (l *lowerer) part(t *typ, pointer *ir.Value, i int) *ir.Value {
	c := l.chainFrom(t, pointer)
	c.step(c.index(i))
	return c.pointer()
}

// movesWhole reports whether one instruction loads or stores a t, and as which type.
func (l *lowerer) movesWhole(t *typ) (*ir.Type, bool) {
	switch {
	case t.value == ir.Void:
		l.fail(spirv.Malformed, "an access to a type that has no size")
	case t.value.IsOddInt():
		return t.value, true
	case t.op == spirv.OpTypeVector && t.row == nil && t.strides == nil:
		return t.value.WithScalar(t.elem.stored), true
	case t.op == spirv.OpTypeBool, t.isPointer(), !t.isRearranged() && (!l.options.Concrete || t.leaves <= maxLeaves):
		return t.stored, true
	case t.leaves > maxLeaves:
		l.fail(spirv.OverLimit, "an object of more than %d scalars is loaded or stored whole", maxLeaves)
	}
	return nil, false
}

func (l *lowerer) load(t *typ, pointer *ir.Value, how access) *ir.Value {
	if l.volatile.inside(t) {
		how.flags |= ir.Volatile
	}
	if stored, ok := l.movesWhole(t); ok {
		v := l.b.Load(stored, pointer, how.alignment(t))
		v.Flags = how.flags
		switch {
		case stored == t.value:
			return v
		case t.isPointer():
			return l.toPointer(v, t.value)
		}
		return l.b.Compare(ir.NE, v, l.b.Zero(stored))
	}
	members := make([]*ir.Value, t.count)
	for i := range members {
		members[i] = l.load(t.member(i), l.part(t, pointer, i), how.within(t.member(i)))
	}
	return l.b.Compose(t.value, members...)
}

// store leaves the padding of an explicit layout as it is.
func (l *lowerer) store(t *typ, pointer, x *ir.Value, how access) {
	if l.volatile.inside(t) {
		how.flags |= ir.Volatile
	}
	if stored, ok := l.movesWhole(t); ok {
		if stored != t.value && t.isPointer() {
			x = l.toInteger(x, stored)
		} else if stored != t.value {
			x = l.b.Cast(ir.OpZExt, x, stored)
		}
		l.b.Store(pointer, x, how.alignment(t)).Flags = how.flags
		return
	}
	for i := range t.count {
		l.store(t.member(i), l.part(t, pointer, i), l.b.Extract(x, i), how.within(t.member(i)))
	}
}

func (l *lowerer) copyMemory() {
	words := l.in.Operands
	to, from := l.knownPointee(words[0]), l.knownPointee(words[1])
	if to == nil {
		to = l.pointee(words[1])
	} else if from == nil {
		from = to
	}
	write, read := l.copyAccesses(words[2:])
	l.store(to, l.arg(0), l.convert(l.load(from, l.arg(1), read), to.value), write)
}

// copyAccesses reads a copy's memory operands, of which one set serves for both sides.
func (l *lowerer) copyAccesses(words []uint32) (write, read access) {
	write, rest := l.access(l.in.Operands[0], words)
	if len(rest) == 0 {
		rest = words
	}
	read, _ = l.access(l.in.Operands[1], rest)
	return write, read
}

// copyBytes makes a volatile copy a loop, in the widest units that it can, which no target drops or merges.
func (l *lowerer) copyBytes() {
	b, to, from, bytes := l.b, l.arg(0), l.arg(1), l.arg(2)
	if bytes.Type.IsOddInt() {
		bytes = b.Resize(bytes, ir.I64, false)
	}
	write, read := l.copyAccesses(l.in.Operands[3:])
	if (write.flags|read.flags)&ir.Volatile == 0 {
		whole := b.IntrinsicOf(ir.Void, ir.MemCopy, to, from, bytes)
		if !l.options.Concrete {
			whole.Align = uint32(min(write.align, read.align))
		}
		return
	}
	size := int64(1)
	if bytes.Op == ir.OpConst {
		size = max(1, min(write.align, read.align, 1<<min(3, bits.TrailingZeros64(bytes.Imm))))
	}
	unit := ir.Int(8 * int(size))
	b.For(b.Binary(ir.OpUDiv, b.Resize(bytes, ir.I64, false), b.Int(ir.I64, size)), func(i *ir.Value) {
		x := b.Load(unit, b.GEP(unit, from, i), size)
		x.Flags = read.flags
		b.Store(b.GEP(unit, to, i), x, size).Flags = write.flags
	})
}

// accessChain takes the base and the indices in words. With hasElement, the
// first index moves along the array that the base points into.
func (l *lowerer) accessChain(t *typ, words []uint32, hasElement bool) *ir.Value {
	if t.stored == ir.Void {
		t = &typ{op: spirv.OpTypeInt, value: ir.I8, stored: ir.I8, align: 1}
	}
	base := l.value(words[0])
	if base.Type.Kind != ir.KindPointer {
		l.fail(spirv.Malformed, "the base is not a pointer")
	}
	c := l.chainFrom(t, base)
	// A shader's index may be out of range without harm, whatever the opcode says.
	if op := l.in.Op; !l.Shader && (op == spirv.OpInBoundsAccessChain || op == spirv.OpInBoundsPtrAccessChain) {
		c.flags = ir.InBounds
	}
	for i, id := range words[1:] {
		if i == 0 && hasElement {
			c.neighbour(l.value(id), l.pointerStride(words[0], t))
		} else {
			l.noteVolatileMember(c.t, l.value(id))
			c.step(l.value(id))
		}
	}
	if c.t != l.ids[c.t.id].typ && c.t.id != 0 {
		l.ids[l.in.Result].pointee = c.t
	}
	return l.castPointer(c.pointer(), l.resultType().value)
}

// isMistypedByteOffset recognises a constant address inside a variable, as clang's two routes to SPIR-V spell it: a
// count of bytes, after a zero or alone, in a chain that claims to reach a byte and does not.
func (l *lowerer) isMistypedByteOffset() bool {
	words, result := l.in.Operands, l.resultType()
	if l.Shader || l.ids[l.in.Result].def.Op != spirv.OpSpecConstantOp || result.pointee == 0 || l.typeOf(result.pointee).value != ir.I8 {
		return false
	}
	if len(words) != 2 && (len(words) != 3 || !l.arg(1).Is(0)) {
		return false
	}
	reached := l.reachedByChain()
	return reached == nil || reached.value != ir.I8
}

func (l *lowerer) pointerStride(pointer uint32, pointee *typ) int64 {
	t := l.typeOf(l.ids[pointer].def.Type)
	if stride, ok := l.arrayStride(t.id); ok && l.hasExplicitLayout(t.class) {
		return stride
	}
	return l.Module.SizeOf(pointee.stored)
}

// hasExplicitLayout reports whether a pointer's ArrayStride counts in a storage class.
func (l *lowerer) hasExplicitLayout(class spirv.StorageClass) bool {
	if l.Shader && class == spirv.StorageClassWorkgroup {
		return slices.ContainsFunc(l.Variables, func(v *Variable) bool { return v.Class == class && v.IsBlock })
	}
	return !l.Shader || class != spirv.StorageClassFunction && class != spirv.StorageClassPrivate
}

func (l *lowerer) castPointer(pointer *ir.Value, t *ir.Type) *ir.Value {
	if pointer.Is(0) {
		return l.b.Zero(t)
	}
	return l.b.Cast(ir.OpAddrSpaceCast, pointer, t)
}

func (l *lowerer) pointerDifference() *ir.Value {
	stride, ok := l.arrayStride(l.argType(0).id)
	if t := l.knownPointee(l.in.Operands[0]); !ok && t != nil {
		stride = l.Module.SizeOf(t.stored)
	}
	address := func(i int) *ir.Value { return l.b.Cast(ir.OpPtrToInt, l.arg(i), ir.I64) }
	elements := l.b.Binary(ir.OpSDiv, l.b.Sub(address(0), address(1)), l.b.Int(ir.I64, max(1, stride)))
	return l.b.Resize(elements, l.resultType().value, true)
}

// arrayLength takes the pointer to a t and the number of its last member in words.
func (l *lowerer) arrayLength(t *typ, words []uint32) *ir.Value {
	if t.op != spirv.OpTypeStruct || int(words[1]) >= t.count || t.members[words[1]].op != spirv.OpTypeRuntimeArray {
		l.fail(spirv.Malformed, "member %d is not a run-time array", words[1])
	}
	array, result := l.part(t, l.value(words[0]), int(words[1])), l.resultType().value
	stride := l.b.Int(ir.I32, max(1, l.Module.SizeOf(t.members[words[1]].slot.stored)))
	if !l.options.Concrete {
		return l.callCore(spirv.OpArrayLength, result, array, stride)
	}
	bytes := l.b.Builtin(builtin.NewInternal(builtin.BytesLeft, "bytes.left", 0), ir.I32, array)
	return l.b.Resize(l.b.Binary(ir.OpUDiv, bytes, stride), result, false)
}
