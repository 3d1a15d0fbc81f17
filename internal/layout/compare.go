package layout

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

// maxShown is how many wrong values a comparison describes.
const maxShown = 8

// Compare holds memory against what is expected of it, number by number and not in its padding. A value passes if any
// tolerance accepts it. Integers must be equal, unless there are no floats and the tolerance is absolute. name starts the paths.
func (l *Layout) Compare(name string, got, want []byte, tolerances []datafile.Tolerance) error {
	if err := l.compareSizes(len(got), len(want)); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	forIntegers := slices.DeleteFunc(slices.Clone(tolerances), func(t datafile.Tolerance) bool { return t.Unit != datafile.Absolute || l.hasFloats() })
	var lines []string
	wrong, total := 0, 0
	l.walk(0, min(len(got), len(want)), func(scalar *Layout, at int) {
		g, w, allowed := got[at:][:scalar.size], want[at:][:scalar.size], forIntegers
		if scalar.scalar.IsFloat() {
			allowed = tolerances
		}
		total++
		if bytes.Equal(g, w) || scalar.scalar != 0 && accepts(allowed, scalar.scalar, g, w) {
			return
		}
		wrong++
		if wrong <= maxShown {
			lines = append(lines, fmt.Sprintf("%s%s: expected %s, got %s", name, l.pathAt(at, true), scalar.show(w), scalar.show(g)))
		}
	})
	if wrong > 0 {
		return fmt.Errorf("%d of %d values are wrong:\n  %s", wrong, total, strings.Join(lines, "\n  "))
	}
	if !l.isOpen() && !bytes.Equal(from(got, l.size), from(want, l.size)) {
		return fmt.Errorf("%s: the bytes after the %d that are declared differ", name, l.size)
	}
	return nil
}

func accepts(tolerances []datafile.Tolerance, t datafile.Type, got, want []byte) bool {
	within := func(tolerance datafile.Tolerance) bool { return tolerance.Accepts(t, t.Load(got), t.Load(want)) }
	return within(datafile.Tolerance{}) || slices.ContainsFunc(tolerances, within)
}

// compareSizes lets the two differ only by padding at the end.
func (l *Layout) compareSizes(got, want int) error {
	count := func(bytes int) (n int) {
		l.walk(0, bytes, func(*Layout, int) { n++ })
		return n
	}
	if got == want {
		return nil
	}
	if have, expected := count(got), count(want); have != expected {
		return fmt.Errorf("expected %d values (%d bytes), and it has %d (%d bytes)", expected, want, have, got)
	}
	if !l.isOpen() && max(got, want) > l.size {
		return fmt.Errorf("expected %d bytes, and it has %d", want, got)
	}
	return nil
}

func (l *Layout) hasFloats() bool {
	return l.scalar.IsFloat() || l.element != nil && l.element.hasFloats() || slices.ContainsFunc(l.fields, func(f field) bool { return f.hasFloats() })
}

func (l *Layout) show(data []byte) string {
	if l.scalar == 0 {
		return fmt.Sprintf("the bytes %x", data)
	}
	return l.scalar.Format(l.scalar.Load(data))
}

// pathAt names the scalar at an offset. It leaves out a block's only member.
func (l *Layout) pathAt(offset int, isBlock bool) string {
	if l.element != nil {
		i := offset / l.stride
		if l.isMatrix && l.element.stride > l.stride { // row-major
			i = offset % l.element.stride / l.stride
		}
		return fmt.Sprintf("[%d]%s", i, l.element.pathAt(offset-i*l.stride, false))
	}
	for _, f := range l.fields {
		if scalar, _ := f.scalarAt(max(0, offset-f.offset)); scalar == nil || offset < f.offset {
			continue
		}
		if isBlock && len(l.fields) == 1 {
			return f.pathAt(offset-f.offset, false)
		}
		return "." + f.name + f.pathAt(offset-f.offset, false)
	}
	return ""
}
