package amber

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

// maxRecordValues bounds a STRUCT, which can double with each one that it nests.
const maxRecordValues = 1 << 16

// record is a STRUCT as the numbers in its memory.
type record struct {
	slots       []slot
	size, align int
}

// slot is one number of a record.
type slot struct {
	scalar datafile.Type
	offset int
}

// structure is a STRUCT under both sets of layout rules, since each buffer chooses its own.
type structure struct{ std430, std140 record }

// member is a line of a STRUCT. An offset below zero, and a stride of zero, are left to the rules.
type member struct {
	t                    dataType
	nested               *structure
	offset, matrixStride int
}

// parseStruct reads what follows STRUCT and its name.
func (r *reader) parseStruct() *structure {
	s, stride := new(structure), 0
	if r.accept("STRIDE") {
		stride = r.count()
	}
	for r.inBlock() {
		m := r.parseMember()
		r.addMember(&s.std430, m, false)
		r.addMember(&s.std140, m, true)
	}
	if len(s.std430.slots) == 0 {
		r.failf("a STRUCT needs a member")
		return s
	}
	s.std140.align = roundUp(s.std140.align, 16)
	for _, layout := range []*record{&s.std430, &s.std140} {
		switch {
		case stride == 0:
			layout.size = roundUp(layout.size, layout.align)
		case stride < s.std430.size:
			r.failf("the members take %d bytes, which is over the STRIDE", s.std430.size)
		default:
			layout.size = max(stride, layout.size)
		}
	}
	return s
}

func (r *reader) parseMember() member {
	m := member{nested: r.structs[r.peek()], offset: -1}
	if m.nested != nil {
		r.word()
	} else {
		m.t = r.amberType()
	}
	r.word() // its name
	for r.more() {
		switch option := r.word(); option {
		case "OFFSET":
			m.offset = r.count()
		case "MATRIX_STRIDE":
			m.matrixStride = r.count()
		default:
			r.failf("unknown setting %q of a member", option)
		}
	}
	return m
}

func (r *reader) addMember(to *record, m member, isStd140 bool) {
	part := m.layout(isStd140)
	if m.offset < 0 {
		m.offset = roundUp(to.size, part.align)
	}
	if m.offset < to.size && !isStd140 {
		r.failf("the offset %d is inside the member before", m.offset)
	}
	if len(to.slots)+len(part.slots) > maxRecordValues {
		r.failf("a STRUCT has at most %d numbers", maxRecordValues)
		return
	}
	for _, s := range part.slots {
		to.slots = append(to.slots, slot{s.scalar, m.offset + s.offset})
	}
	to.size, to.align = max(to.size, m.offset+part.size), max(to.align, part.align)
}

func (m member) layout(isStd140 bool) record {
	switch {
	case m.nested != nil && isStd140:
		return m.nested.std140
	case m.nested != nil:
		return m.nested.std430
	case isStd140:
		m.t = m.t.std140(false)
	}
	part := record{align: m.t.columnBytes, size: m.t.rows * m.t.scalar.Size()}
	if m.t.columns > 1 {
		m.t.columnBytes = max(m.t.columnBytes, m.matrixStride)
		part.size = m.t.itemBytes()
	}
	for i := range m.t.itemValues() {
		part.slots = append(part.slots, slot{m.t.scalar, m.t.offset(i)})
	}
	return part
}

// structType reads the layout that follows the name of a STRUCT.
func (r *reader) structType(s *structure) dataType {
	layout := &s.std430
	if !r.accept("STD430") && r.accept("STD140") {
		layout = &s.std140
	}
	return dataType{scalar: layout.slots[0].scalar, rows: len(layout.slots), columns: 1, columnBytes: layout.size, record: layout}
}

// startingAt returns a type whose values are counted from the one at an offset, and where its item starts.
func (t dataType) startingAt(offset int) (shifted dataType, start int, ok bool) {
	if t.record == nil {
		return t, offset, true
	}
	within := offset % t.columnBytes
	t.first = slices.IndexFunc(t.record.slots, func(s slot) bool { return s.offset == within })
	return t, offset - within, t.first >= 0
}

func roundUp(n, unit int) int { return (n + max(unit, 1) - 1) / max(unit, 1) * max(unit, 1) }
