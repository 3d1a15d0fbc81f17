package runarg

import (
	"strconv"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

// layout is the declared type of a buffer: a scalar, a run of equal elements,
// or a struct.
type layout struct {
	scalar datafile.Type

	element *layout
	count   int // or 0 for as many as there are
	stride  int

	fields []field
}

// field is a member of a struct.
type field struct {
	name   string
	offset int
	*layout
}

// uniformType returns the type of all the scalars, or 0 if they differ.
func (l *layout) uniformType() datafile.Type {
	switch {
	case l == nil:
		return 0
	case l.element != nil:
		return l.element.uniformType()
	}
	t := l.scalar
	for i, f := range l.fields {
		if next := f.uniformType(); i == 0 {
			t = next
		} else if next != t {
			return 0
		}
	}
	return t
}

func (l *layout) hasFields() bool {
	return l.fields != nil || l.element != nil && l.element.hasFields()
}

// each calls f with the memory of each element that starts inside data.
func (l *layout) each(data []byte, f func(i int, data []byte)) {
	for i := 0; (l.count == 0 || i < l.count) && l.stride > 0 && i*l.stride < len(data); i++ {
		f(i, data[i*l.stride:])
	}
}

// appendLines writes a line of numbers for each member that has no structs in
// it. A block's only member needs no name.
func (l *layout) appendLines(out []byte, path string, data []byte) []byte {
	switch {
	case !l.hasFields():
		if path != "" {
			out = append(append(out, path...), " = "...)
		}
		return append(l.appendValues(out, data, true), '\n')
	case l.element != nil:
		l.each(data, func(i int, data []byte) { out = l.element.appendLines(out, path+"["+strconv.Itoa(i)+"]", data) })
		return out
	}
	for _, f := range l.fields {
		name := f.name
		if path != "" {
			name = path + "." + name
		} else if len(l.fields) == 1 && !f.hasFields() {
			name = ""
		}
		if f.offset < len(data) {
			out = f.appendLines(out, name, data[f.offset:])
		}
	}
	return out
}

// appendValues writes numbers between spaces, with inner runs in parentheses.
func (l *layout) appendValues(out, data []byte, outermost bool) []byte {
	if l.element == nil {
		if l.scalar == 0 || len(data) < l.scalar.Size() {
			return append(out, '?')
		}
		return append(out, l.scalar.Format(l.scalar.Load(data))...)
	}
	if !outermost {
		out = append(out, '(')
	}
	l.each(data, func(i int, data []byte) {
		if i > 0 {
			out = append(out, ' ')
		}
		out = l.element.appendValues(out, data, false)
	})
	if !outermost {
		out = append(out, ')')
	}
	return out
}
