package runarg

import (
	"strconv"

	"github.com/spirv2ll/spirv2ll/internal/datafile"
)

// Layout is the declared type of a buffer: a scalar, a run of equal elements,
// or a struct.
type Layout struct {
	Scalar datafile.Type

	Element *Layout
	Count   int // or 0 for as many as there are
	Stride  int

	Fields []Field
}

// Field is a member of a struct.
type Field struct {
	Name   string
	Offset int
	*Layout
}

// uniformType returns the type of all the scalars, or 0 if they differ.
func (l *Layout) uniformType() datafile.Type {
	switch {
	case l == nil:
		return 0
	case l.Element != nil:
		return l.Element.uniformType()
	}
	t := l.Scalar
	for i, field := range l.Fields {
		if next := field.uniformType(); i == 0 {
			t = next
		} else if next != t {
			return 0
		}
	}
	return t
}

func (l *Layout) hasFields() bool {
	return l.Fields != nil || l.Element != nil && l.Element.hasFields()
}

// each calls f with the memory of each element that starts inside data.
func (l *Layout) each(data []byte, f func(i int, data []byte)) {
	for i := 0; (l.Count == 0 || i < l.Count) && l.Stride > 0 && i*l.Stride < len(data); i++ {
		f(i, data[i*l.Stride:])
	}
}

// appendLines writes a line of numbers for each member that has no structs in
// it. A block's only member needs no name.
func (l *Layout) appendLines(out []byte, path string, data []byte) []byte {
	switch {
	case !l.hasFields():
		if path != "" {
			out = append(append(out, path...), " = "...)
		}
		return append(l.appendValues(out, data, true), '\n')
	case l.Element != nil:
		l.each(data, func(i int, data []byte) { out = l.Element.appendLines(out, path+"["+strconv.Itoa(i)+"]", data) })
		return out
	}
	for _, field := range l.Fields {
		name := field.Name
		if path != "" {
			name = path + "." + name
		} else if len(l.Fields) == 1 && !field.hasFields() {
			name = ""
		}
		if field.Offset < len(data) {
			out = field.appendLines(out, name, data[field.Offset:])
		}
	}
	return out
}

// appendValues writes numbers between spaces, with inner runs in parentheses.
func (l *Layout) appendValues(out, data []byte, outermost bool) []byte {
	if l.Element == nil {
		if l.Scalar == 0 || len(data) < l.Scalar.Size() {
			return append(out, '?')
		}
		return append(out, l.Scalar.Format(l.Scalar.Load(data))...)
	}
	if !outermost {
		out = append(out, '(')
	}
	l.each(data, func(i int, data []byte) {
		if i > 0 {
			out = append(out, ' ')
		}
		out = l.Element.appendValues(out, data, false)
	})
	if !outermost {
		out = append(out, ')')
	}
	return out
}
