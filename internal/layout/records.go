package layout

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

func (l *Layout) fromRecords(r *datafile.Records) ([]byte, error) {
	var b builder
	err := b.reach(l.size)
	if err == nil {
		err = b.place(l, 0, &r.Field, r.Shape, r.Data)
	}
	return b.data, rooted(err)
}

func product(shape []int) int {
	n := 1
	for _, extent := range shape {
		n *= extent
	}
	return n
}

// place stores an array of some shape, whose elements f describes.
func (b *builder) place(l *Layout, at int, f *datafile.Field, shape []int, data []byte) *fault {
	isOne := product(shape) == 1
	switch {
	case len(l.fields) == 1 && (!isOne || f.Fields == nil || l.isWrapperOf(f.Fields[0].Name)):
		return b.place(l.fields[0].Layout, at+l.fields[0].offset, f, shape, data)
	case l.fields != nil && f.Fields != nil && isOne:
		return b.placeRecord(l, at, f, data)
	case l.element != nil && len(shape) > 0:
		return b.placeRun(l, at, f, shape, data)
	case l.element != nil || l.fields != nil || f.Fields != nil || !isOne || l.stored() == 0:
		return faultf("it takes %s, not %s", l.describe(), describeField(f, shape))
	}
	c, err := datafile.Array{Type: f.Type, Meaning: f.Meaning}.ConversionTo(datafile.Target{Type: l.stored(), Signless: l.signless, Alone: true})
	if err != nil {
		return faultf("it takes %s, not %v", l.describe(), f.Type)
	}
	bits, err := c.Apply(f.Load(data))
	if mismatch, ok := errors.AsType[*datafile.MismatchError](err); ok {
		return faultf("it takes %s: %s", l.describe(), mismatch.Cause)
	}
	return b.store(l, at, bits)
}

func describeField(f *datafile.Field, shape []int) string {
	what := f.Type.String()
	if f.Fields != nil {
		what = "records"
	}
	if len(shape) > 0 {
		return fmt.Sprintf("%s of the shape %v", what, shape)
	}
	return what
}

// placeRecord goes by position where the members have no names, since a record's fields have an order.
func (b *builder) placeRecord(l *Layout, at int, record *datafile.Field, data []byte) *fault {
	isGiven := make([]bool, len(l.fields))
	for n := range record.Fields {
		f := &record.Fields[n]
		name := f.Name
		if l.isUnnamed() && n < len(l.fields) {
			name = l.fields[n].name
		}
		i, err := l.claim(name, isGiven)
		if err == nil {
			err = b.place(l.fields[i].Layout, at+l.fields[i].offset, f, f.Shape, data[f.Offset:])
		}
		if err != nil {
			return inField(f.Name, err)
		}
	}
	return l.checkGiven(isGiven)
}

func (b *builder) placeRun(l *Layout, at int, f *datafile.Field, shape []int, data []byte) *fault {
	element, count, offsetOf := l.items(l.isMatrix && len(shape) == 1)
	n, inner := shape[0], shape[1:]
	if element.element == nil {
		n, inner = product(shape), nil
	}
	size := f.Size * product(inner)
	switch {
	case count > 0 && n != count:
		return faultf("it takes %d elements, not %d", count, n)
	case size == 0 && n > 0:
		return faultf("its elements take %s, and are empty", element.describe())
	}
	for i := range n {
		if err := b.place(element, at+offsetOf(i), f, inner, data[i*size:]); err != nil {
			return inElement(i, err)
		}
	}
	if count == 0 {
		return b.reach(at + n*l.stride)
	}
	return nil
}

// HasStructs reports whether l is more than numbers in arrays, and blocks round one of those.
func (l *Layout) HasStructs() bool {
	if len(l.fields) == 1 {
		return l.fields[0].HasStructs()
	}
	return l.hasFields()
}

// Records returns memory as a structured array without padding. It is nil unless l has structs,
// and if the memory or NumPy lacks one of its numbers.
func (l *Layout) Records(data []byte) *datafile.Records {
	for l != nil && len(l.fields) == 1 {
		l, data = l.fields[0].Layout, from(data, l.fields[0].offset)
	}
	if l == nil || !l.hasFields() {
		return nil
	}
	r := &datafile.Records{Field: l.asField("", len(data))}
	isWhole := true
	l.walk(0, len(data), func(scalar *Layout, at int) {
		isWhole = isWhole && scalar.stored() != 0
		r.Data = append(r.Data, data[at:][:scalar.size]...)
	})
	if !isWhole || len(r.Data) != r.Size*product(r.Shape) || hasOddField(r.Field) {
		return nil
	}
	return r
}

func hasOddField(f datafile.Field) bool {
	return f.Type == 0 && f.Fields == nil || slices.ContainsFunc(f.Fields, hasOddField)
}

// asField describes l without its padding, in so many bytes of memory.
func (l *Layout) asField(name string, bytes int) datafile.Field {
	switch {
	case l.element != nil:
		f := l.element.asField(name, l.element.size+l.size)
		f.Shape = append([]int{l.itemsIn(bytes, false)}, f.Shape...)
		return f
	case l.fields == nil:
		return datafile.Field{Name: name, Type: l.stored(), Size: l.size}
	}
	record := datafile.Field{Name: name}
	for _, member := range l.fields {
		f := member.asField(member.name, max(0, bytes-member.offset))
		f.Offset = record.Size
		record.Fields, record.Size = append(record.Fields, f), record.Size+f.Size*product(f.Shape)
	}
	return record
}

// walk visits each scalar that lies within the first bytes of memory, for a layout that is placed at an offset.
func (l *Layout) walk(at, bytes int, visit func(scalar *Layout, at int)) {
	switch {
	case l.element != nil:
		for i := range l.itemsIn(max(0, bytes-at), false) {
			l.element.walk(at+i*l.stride, bytes, visit)
		}
	case l.fields != nil:
		for _, f := range l.fields {
			f.walk(at+f.offset, bytes, visit)
		}
	case at+l.size <= bytes:
		visit(l, at)
	}
}
