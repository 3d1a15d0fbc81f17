package lower

import (
	"cmp"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Explicit layout becomes packed structs with byte arrays for padding, so that
// access chains stay typed.

// fit says how a part sits in the room that its container gives it.
type fit uint8

const (
	exact fit = iota
	// padded is field 0 of a struct whose other field fills the room.
	padded
	// overhanging is larger than its room, which is mere bytes. A GEP cannot
	// go on into it, so a new one starts.
	overhanging
)

type slot struct {
	stored *ir.Type
	fit    fit
}

type place struct {
	field int
	fit   fit
}

func (l *lowerer) padding(bytes int64) *ir.Type { return l.Module.Array(ir.I8, int(bytes)) }

func (l *lowerer) slotOf(stored *ir.Type, stride int64) slot {
	switch size := l.Module.SizeOf(stored); {
	case stride == size:
		return slot{stored, exact}
	case stride > size:
		return slot{l.Module.Struct(true, stored, l.padding(stride-size)), padded}
	}
	return slot{l.padding(stride), overhanging}
}

// tight returns t without the padding that LLVM puts after a vector of three.
func (l *lowerer) tight(t *typ) *typ {
	if t.op != spirv.OpTypeVector || t.value.IsOddInt() || l.Module.SizeOf(t.stored) == l.Module.SizeOf(t.elem.stored)*int64(t.count) {
		return t
	}
	variant := *t
	variant.stored = l.Module.Array(t.elem.stored, t.count)
	return &variant
}

// sizeDecoration returns an offset or a stride, given as a literal or as a constant.
func (l *lowerer) sizeDecoration(ds decorations, literal, byID spirv.Decoration) (int64, bool) {
	if id, ok := ds.literal(byID, whole); ok {
		return int64(l.number(id)), true
	}
	bytes, ok := ds.literal(literal, whole)
	return int64(bytes), ok
}

func (l *lowerer) arrayStride(id spirv.ID) (int64, bool) {
	return l.sizeDecoration(l.ids[id].decorations, spirv.DecorationArrayStride, spirv.DecorationArrayStrideIdEXT)
}

func (l *lowerer) describeArray(t, elem *typ, count int) {
	if elem.value == ir.Void {
		l.fail(spirv.Malformed, "an array of nothing")
	}
	t.slot = slot{elem.stored, exact}
	if stride, ok := l.arrayStride(t.id); ok {
		if stride != l.Module.SizeOf(elem.stored) {
			elem = l.tight(elem)
		}
		t.slot = l.slotOf(elem.stored, stride)
	}
	if size := max(l.Module.SizeOf(t.slot.stored), l.Module.SizeOf(elem.value)); count > 0 && size > maxTypeBytes/int64(count) {
		l.fail(spirv.OverLimit, "a type of more than %d bytes", int64(maxTypeBytes))
	}
	t.elem, t.count, t.align, t.leaves = elem, count, elem.align, max(1, elem.leaves*int64(count))
	t.holdsReference = elem.hasReference()
	t.value, t.stored = l.Module.Array(elem.value, count), l.Module.Array(t.slot.stored, count)
}

// withMatrixLayout returns a matrix, or an array of them, as a struct member lays it out.
func (l *lowerer) withMatrixLayout(t *typ, stride int64, rowMajor bool) *typ {
	variant := *t
	switch {
	case t.isArray():
		l.describeArray(&variant, l.withMatrixLayout(t.elem, stride, rowMajor), t.count)
	case t.op != spirv.OpTypeMatrix:
		return t
	case rowMajor:
		row := l.slotOf(l.Module.Array(t.elem.elem.stored, t.count), stride).stored
		column := *t.elem
		column.row, column.stored = row, l.Module.Array(row, column.count)
		variant.elem, variant.row, variant.stored = &column, row, column.stored
	default:
		if stride != l.Module.SizeOf(t.elem.stored) {
			variant.elem = l.tight(t.elem)
		}
		variant.slot = l.slotOf(variant.elem.stored, stride)
		variant.stored = l.Module.Array(variant.slot.stored, t.count)
	}
	if variant.stored == t.stored && variant.row == nil && variant.elem == t.elem {
		return t
	}
	l.hasMatrixLayouts = true
	return &variant
}

func (l *lowerer) describeStruct(t *typ, words []uint32) {
	ds := l.ids[t.id].decorations
	t.count, t.leaves, t.align = len(words), 0, 1
	t.members, t.places = make([]*typ, t.count), make([]place, t.count)
	values, stored := make([]*ir.Type, t.count), make([]*ir.Type, t.count)
	var offsets []int64
	for i, own := range ds.byMember(t.count) {
		member := l.typeOf(spirv.ID(words[i]))
		if member.value == ir.Void {
			l.fail(spirv.Malformed, "member %d has no size", i)
		}
		if stride, ok := own.literal(spirv.DecorationMatrixStride, whole); ok {
			member = l.withMatrixLayout(member, int64(stride), own.has(spirv.DecorationRowMajor))
		}
		if offset, ok := l.sizeDecoration(own, spirv.DecorationOffset, spirv.DecorationOffsetIdEXT); ok {
			offsets = append(offsets, offset)
		}
		t.members[i], t.places[i], values[i], stored[i] = member, place{field: i}, member.value, member.stored
		t.align, t.leaves = max(t.align, member.align), t.leaves+member.leaves
		t.holdsReference = t.holdsReference || member.hasReference()
	}
	name, packed := cmp.Or(l.ids[t.id].name, "structtype"), ds.has(spirv.DecorationCPacked)
	if packed {
		t.align = 1
	}
	// Offsets on only some members are those of transform feedback, not of memory.
	if len(offsets) == t.count && !l.isNatural(stored, offsets) {
		t.stored = l.Module.NamedStruct(name, true, l.placeMembers(t, offsets)...)
	} else {
		t.stored = l.Module.NamedStruct(name, packed, stored...)
	}
	t.value = t.stored
	if !slices.Equal(values, t.stored.Fields) || slices.ContainsFunc(t.members, (*typ).isRearranged) ||
		!slices.IsSorted(offsets) {
		t.value = l.Module.NamedStruct(name+".value", false, values...)
	}
}

// isRearranged reports whether t cannot be loaded in one piece.
func (t *typ) isRearranged() bool {
	return t.value != t.stored || t.row != nil || t.strides != nil || t.isArray() && t.elem.isRearranged()
}

// isNatural reports whether LLVM puts the fields at these offsets, with no gap.
func (l *lowerer) isNatural(fields []*ir.Type, offsets []int64) bool {
	end, align := int64(0), int64(1)
	for i, field := range fields {
		if offsets[i] != end || end%l.Module.AlignOf(field) != 0 || field.IsVector() && field.Len == 3 {
			return false
		}
		end, align = end+l.Module.SizeOf(field), max(align, l.Module.AlignOf(field))
	}
	return end%align == 0
}

// placeMembers returns the fields of a packed struct that has t's members at
// these offsets, and records where each went.
func (l *lowerer) placeMembers(t *typ, offsets []int64) []*ir.Type {
	order := make([]int, t.count)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(offsets[a], offsets[b]) })
	var fields []*ir.Type
	end := int64(0)
	for n, i := range order {
		if offsets[i] > end {
			fields = append(fields, l.padding(offsets[i]-end))
		}
		t.members[i] = l.tight(t.members[i])
		field := t.members[i].stored
		t.places[i] = place{field: len(fields)}
		if n+1 < len(order) && offsets[i]+l.Module.SizeOf(field) > offsets[order[n+1]] {
			field, t.places[i].fit = l.padding(offsets[order[n+1]]-offsets[i]), overhanging
		}
		fields, end = append(fields, field), offsets[i]+l.Module.SizeOf(field)
	}
	return fields
}

// chain builds the GEPs that lead into an object.
type chain struct {
	l       *lowerer
	t       *typ // what has been reached
	base    *ir.Value
	over    *ir.Type // the type that indices step through
	indices []*ir.Value
	flags   ir.Flags
}

func (l *lowerer) chainFrom(t *typ, base *ir.Value) *chain {
	c := &chain{l: l, t: t, base: base}
	c.restart()
	return c
}

func (c *chain) index(n int) *ir.Value { return c.l.b.Int(ir.I32, int64(n)) }

func (c *chain) restart() {
	c.base = c.pointer()
	c.over, c.indices = c.t.stored, append(c.indices[:0], c.index(0))
}

// pointer returns the address of what has been reached.
func (c *chain) pointer() *ir.Value {
	if len(c.indices) == 0 {
		return c.base
	}
	v := c.l.b.GEP(c.over, c.base, c.indices...)
	if v != c.base {
		v.Flags = c.flags
	}
	return v
}

func (c *chain) enter(t *typ, how fit) {
	c.t = t
	switch how {
	case padded:
		c.indices = append(c.indices, c.index(0))
	case overhanging:
		c.restart()
	}
}

// neighbour moves n whole objects along, where they lie stride apart.
func (c *chain) neighbour(n *ir.Value, stride int64) {
	s := c.l.slotOf(c.t.stored, stride)
	c.over, c.indices[0] = s.stored, c.l.plainIndex(n)
	c.enter(c.t, s.fit)
}

// step goes into a member or an element.
func (c *chain) step(index *ir.Value) {
	if c.t.op != spirv.OpTypeStruct {
		index = c.l.plainIndex(index)
	}
	switch t := c.t; {
	case t.op == spirv.OpTypeVector && t.value.IsOddInt():
		c.stepIntoPacked(index)
	case t.op == spirv.OpTypeStruct:
		if index.Op != ir.OpConst || index.Imm >= uint64(t.count) {
			c.l.fail(spirv.Malformed, "the index of a struct's member is not a constant below %d", t.count)
		}
		c.indices = append(c.indices, c.index(t.places[index.Imm].field))
		c.enter(t.members[index.Imm], t.places[index.Imm].fit)
	case t.strides != nil:
		c.stepByStride(index)
	case t.row != nil:
		// A column starts in the first row, and its components are a row apart.
		c.base, c.over, c.indices = c.pointer(), t.row, append(c.indices[:0], index)
		if t.op == spirv.OpTypeMatrix {
			c.over = t.elem.elem.stored
		}
		c.enter(t.elem, overhanging)
	case t.stored.Kind == ir.KindOpaque && t.matrix != nil:
		c.base, c.indices = c.l.matrixElement(t, c.pointer(), index), c.indices[:0]
		c.enter(t.elem, overhanging)
	case t.op == spirv.OpTypeVector || t.op == spirv.OpTypeMatrix || t.isArray():
		c.indices = append(c.indices, index)
		c.enter(t.elem, t.slot.fit)
	default:
		c.l.fail(spirv.Malformed, "an index into something that has no parts")
	}
}
