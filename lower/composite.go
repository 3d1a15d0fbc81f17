package lower

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// compositeOp lowers the making and taking apart of composites. It returns nil
// for any other instruction.
func (l *lowerer) compositeOp() *ir.Value {
	b, words := l.b, l.in.Operands
	switch l.in.Op {
	case spirv.OpCompositeConstruct, spirv.OpCompositeConstructReplicateEXT:
		return l.construct()
	case spirv.OpCompositeExtract:
		x := l.arg(0)
		for _, index := range words[1:] {
			x = l.extract(x, index)
		}
		return x
	case spirv.OpCompositeInsert:
		return l.insert(l.arg(1), l.escaping(words[0]), words[2:])
	case spirv.OpVectorExtractDynamic:
		x, index := l.arg(0), l.arg(1)
		if index.Op == ir.OpConst && index.Imm < uint64(x.Type.Len) {
			return b.Extract(x, int(index.Imm))
		}
		return b.Freeze(b.Emit(ir.OpExtractElement, l.resultType().value, x, index))
	case spirv.OpVectorInsertDynamic:
		return b.Freeze(b.Emit(ir.OpInsertElement, l.resultType().value, l.arg(0), l.arg(1), l.arg(2)))
	case spirv.OpVectorShuffle:
		return l.shuffle(l.arg(0), l.arg(1), words[2:])
	case spirv.OpCopyObject:
		l.ids[l.in.Result].pointee = l.ids[words[0]].pointee
		return l.arg(0)
	case spirv.OpCopyLogical:
		return l.convert(l.arg(0), l.resultType().value)
	}
	return nil
}

// construct lowers an instruction or a constant that lists its parts, or repeats one.
func (l *lowerer) construct() *ir.Value {
	t, parts := l.resultType(), l.allEscaping(l.in.Operands)
	switch op := l.in.Op; {
	case t.value.Kind == ir.KindOpaque:
		return l.callCore(spirv.OpCompositeConstruct, t.value, parts...)
	case t.matrix != nil, op == spirv.OpCompositeConstructReplicateEXT,
		op == spirv.OpConstantCompositeReplicateEXT, op == spirv.OpSpecConstantCompositeReplicateEXT:
		if t.leaves > maxLeaves {
			l.fail(spirv.OverLimit, "a composite of more than %d scalars", maxLeaves)
		}
		parts = slices.Repeat(parts[:1], t.count)
	case t.op == spirv.OpTypeVector:
		var components []*ir.Value
		for _, part := range parts {
			components = append(components, l.b.Members(part)...)
		}
		parts = components
	}
	if len(parts) != t.count || !t.value.IsVector() && !t.value.IsAggregate() {
		l.fail(spirv.Malformed, "%d parts for a type that has %d", len(parts), t.count)
	}
	for i, part := range parts {
		parts[i] = l.convert(part, t.value.Member(i))
	}
	if t.op == spirv.OpTypeVector && !slices.ContainsFunc(parts, func(v *ir.Value) bool { return v != parts[0] }) {
		return l.b.Splat(parts[0], t.value)
	}
	return l.b.Compose(t.value, parts...)
}

func (l *lowerer) checkIndex(x *ir.Value, index uint32) {
	if !x.Type.IsVector() && !x.Type.IsAggregate() || int64(index) >= int64(x.Type.Count()) {
		l.fail(spirv.Malformed, "a %v has no part %d", x.Type, index)
	}
}

func (l *lowerer) extract(x *ir.Value, index uint32) *ir.Value {
	if x.Type.Kind == ir.KindOpaque {
		return l.callCore(spirv.OpCompositeExtract, l.resultType().value, x, l.b.Int(ir.I32, int64(index)))
	}
	l.checkIndex(x, index)
	return l.b.Extract(x, int(index))
}

func (l *lowerer) insert(into, x *ir.Value, path []uint32) *ir.Value {
	switch {
	case len(path) == 0:
		return x
	case into.Type.Kind == ir.KindOpaque:
		return l.callCore(spirv.OpCompositeInsert, into.Type, x, into, l.b.Int(ir.I32, int64(path[0])))
	case len(path) > 1:
		x = l.insert(l.extract(into, path[0]), x, path[1:])
	}
	l.checkIndex(into, path[0])
	return l.b.Insert(into, x, int(path[0]))
}

func (l *lowerer) shuffle(x, y *ir.Value, words []uint32) *ir.Value {
	const anyComponent = 0xffffffff
	picks := make([]int, len(words))
	for i, word := range words {
		if word != anyComponent { // LLVM's own "any" is poison
			picks[i] = int(word)
		}
		if picks[i] >= x.Type.Len+y.Type.Len {
			l.fail(spirv.Malformed, "the vectors have no component %d", word)
		}
	}
	if x.Type == y.Type {
		return l.b.Shuffle(x, y, picks)
	}
	components := make([]*ir.Value, len(picks))
	for i, pick := range picks {
		if pick < x.Type.Len {
			components[i] = l.b.Extract(x, pick)
		} else {
			components[i] = l.b.Extract(y, pick-x.Type.Len)
		}
	}
	return l.b.Compose(l.resultType().value, components...)
}
