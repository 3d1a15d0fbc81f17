package lower

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// constant lowers a module-scope instruction that has a value.
func (l *lowerer) constant(in *spirv.Instruction) {
	info := &l.ids[in.Result]
	switch in.Op {
	case spirv.OpConstant, spirv.OpConstantTrue, spirv.OpConstantFalse:
		info.value = l.literal()
	case spirv.OpSpecConstant, spirv.OpSpecConstantTrue, spirv.OpSpecConstantFalse:
		l.specConstant(info)
	case spirv.OpConstantNull, spirv.OpUndef, spirv.OpPoisonKHR:
		// Zero is one of the values that OpUndef may have, and no branch on it is undefined.
		if t := l.resultType().value; t != ir.Void {
			info.value = l.b.Zero(t)
		}
	case spirv.OpConstantComposite, spirv.OpSpecConstantComposite,
		spirv.OpConstantCompositeReplicateEXT, spirv.OpSpecConstantCompositeReplicateEXT:
		info.isRecomputed = l.resultType().value.Kind == ir.KindOpaque ||
			slices.ContainsFunc(in.Operands, func(id uint32) bool { return l.ids[id].value == nil || l.ids[id].isRecomputed })
		if !info.isRecomputed {
			info.value = l.construct()
		}
	case spirv.OpConstantDataKHR, spirv.OpSpecConstantDataKHR:
		info.value = l.data()
	case spirv.OpConstantSizeOfEXT:
		if l.options.Concrete {
			l.fail(spirv.Unsupported, "descriptor heaps")
		}
		info.value = l.b.Int(l.resultType().value, descriptorBytes)
	case spirv.OpExtInst, spirv.OpExtInstWithForwardRefsKHR: // debug information
	default:
		info.isRecomputed = true
	}
}

// descriptorBytes is the size that each descriptor in a heap is taken to have.
const descriptorBytes = 64

func (l *lowerer) literal() *ir.Value {
	if len(l.in.Operands) == 0 {
		return l.b.Bool(l.in.Op == spirv.OpConstantTrue || l.in.Op == spirv.OpSpecConstantTrue)
	}
	return l.literalOf(l.resultType().value, l.in.Operands)
}

// data returns an array of integers whose bits are the current instruction's words, end to end.
func (l *lowerer) data() *ir.Value {
	t, words := l.resultType(), l.in.Operands
	if t.op != spirv.OpTypeArray || t.elem.op != spirv.OpTypeInt || 64%t.elem.value.Bits != 0 || (t.count*t.elem.value.Bits+31)/32 != len(words) {
		l.fail(spirv.Malformed, "%d words are not the data of a %v", len(words), t.value)
	}
	elements := make([]*ir.Value, t.count)
	for i := range elements {
		at := i * t.elem.value.Bits
		bits := uint64(words[at/32] >> (at % 32))
		if t.elem.value.Bits > 32 {
			bits |= uint64(words[at/32+1]) << 32
		}
		elements[i] = l.b.Const(t.elem.value, bits)
	}
	return l.b.Aggregate(t.value, elements)
}

// specConstant gives an open spec constant a global that holds its default.
func (l *lowerer) specConstant(info *idInfo) {
	id, ok := info.decorations.literal(spirv.DecorationSpecId, whole)
	if !ok || l.resultType().value.Bits > 64 { // no caller can set one so wide
		info.value = l.literal()
		return
	}
	t := l.resultType()
	name := cmp.Or(info.name, fmt.Sprintf("spec.%d", id))
	g := l.Module.NewGlobal(name, t.stored, l.options.AddressSpace(spirv.StorageClassUniformConstant))
	g.Init, g.Linkage, g.Align = l.storedConstant(t, l.literal()), ir.Weak, t.align
	l.Specs = append(l.Specs, &Spec{ID: id, Name: info.name, Global: g})
	info.value, info.isRecomputed = g.Address, true
}

// recompute builds a module-scope value that is no LLVM constant: in the
// prologue of the current function, or outside one as a constant expression.
func (l *lowerer) recompute(id spirv.ID) *ir.Value {
	if v := l.recomputed[id]; v != nil {
		return v
	}
	info := &l.ids[id]
	user, block, pos, flags := l.in, l.b.Block, l.b.Pos, l.b.FloatFlags
	l.b.Block = l.prologue
	l.at(info.def)
	var v *ir.Value
	switch in := info.def; in.Op {
	case spirv.OpVariable:
		t := l.pointee(uint32(id))
		v = l.alloca(t)
		l.store(t, v, l.queryBuiltIn(info.variable, t), access{})
		v = l.castPointer(v, l.resultType().value)
	case spirv.OpSpecConstant, spirv.OpSpecConstantTrue, spirv.OpSpecConstantFalse:
		v = l.load(l.resultType(), info.value, access{flags: ir.Invariant})
	case spirv.OpConstantComposite, spirv.OpSpecConstantComposite,
		spirv.OpConstantCompositeReplicateEXT, spirv.OpSpecConstantCompositeReplicateEXT:
		v = l.construct()
	case spirv.OpConstantFunctionPointerINTEL:
		v = l.castPointer(l.arg(0), l.resultType().value)
	case spirv.OpSpecConstantOp:
		l.in = &spirv.Instruction{Op: spirv.Op(in.Operands[0]), Type: in.Type, Result: id, Offset: in.Offset, Operands: in.Operands[1:]}
		v = l.instruction()
	default:
		v = l.generic()
	}
	if !v.IsConstant() && v.Name == "" {
		v.Name = info.name
	}
	l.prologue = l.b.Block
	l.in, l.b.Block, l.b.Pos, l.b.FloatFlags = user, block, pos, flags
	if l.recomputed == nil {
		l.recomputed = map[spirv.ID]*ir.Value{}
	}
	l.recomputed[id] = v
	return v
}

// storedConstant returns a constant in the form that it has in memory.
func (l *lowerer) storedConstant(t *typ, v *ir.Value) *ir.Value {
	switch {
	case !t.isRearranged():
		return v
	case v.Is(0):
		return l.b.Zero(t.stored)
	case t.op == spirv.OpTypeBool:
		return l.b.Const(ir.I8, v.Imm)
	case t.value.IsOddInt():
		return l.contained(t, v)
	case t.isPointer() || t.row != nil || t.slot.fit == overhanging || slices.ContainsFunc(t.places, func(p place) bool { return p.fit == overhanging }):
		return nil
	}
	parts := make([]*ir.Value, t.stored.Count())
	for i := range parts {
		parts[i] = l.b.Zero(t.stored.Member(i))
	}
	for i := range t.count {
		part := l.storedConstant(t.member(i), l.b.Extract(v, i))
		switch {
		case part == nil:
			return nil
		case t.op == spirv.OpTypeStruct:
			parts[t.places[i].field] = part
		case t.slot.fit == padded:
			parts[i] = l.b.Compose(t.slot.stored, part, l.b.Zero(t.slot.stored.Fields[1]))
		default:
			parts[i] = part
		}
	}
	return l.b.Aggregate(t.stored, parts)
}
