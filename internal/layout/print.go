package layout

import "strconv"

// Format returns data as text: a line of numbers for each member that has no structs in it.
func (l *Layout) Format(data []byte) []byte { return l.appendLines(nil, "", data) }

func (l *Layout) hasFields() bool {
	return l.fields != nil || l.element != nil && l.element.hasFields()
}

// each calls f with the memory of each element that starts inside data.
func (l *Layout) each(data []byte, f func(i int, data []byte)) {
	for i := 0; (l.count == 0 || i < l.count) && l.stride > 0 && i*l.stride < len(data); i++ {
		f(i, data[i*l.stride:])
	}
}

// appendLines leaves out the name of a block's only member, if that has no fields or the compiler made it up.
func (l *Layout) appendLines(out []byte, path string, data []byte) []byte {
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
		} else if len(l.fields) == 1 && (!f.hasFields() || l.isUnnamed()) {
			name = ""
		}
		if f.offset < len(data) {
			out = f.appendLines(out, name, data[f.offset:])
		}
	}
	return out
}

// appendValues writes numbers between spaces, with inner runs in parentheses.
func (l *Layout) appendValues(out, data []byte, outermost bool) []byte {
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
