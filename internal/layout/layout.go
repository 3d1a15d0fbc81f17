// Package layout is a declared type as the numbers in its memory. It fits a
// user's data to that type, and prints, saves and compares memory by it.
package layout

import (
	"cmp"
	"strconv"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Layout is a scalar, a run of equal elements, or a struct. A nil *Layout is an unknown type.
type Layout struct {
	// size counts nothing for a run of open length.
	size int

	// scalar is 0 for a number that no data file has, whose name is then kept.
	scalar    datafile.Type
	name      string
	signless  bool
	isPointer bool
	pointee   *Layout

	element *Layout
	count   int // or 0 for as many as there are
	stride  int
	// isMatrix marks a run of columns.
	isMatrix bool

	fields []field
}

// field is a member of a struct.
type field struct {
	name   string
	offset int
	*Layout
}

// Run returns the layout of any number of values of one type.
func Run(t datafile.Type) *Layout {
	return &Layout{element: &Layout{scalar: t, size: t.Size()}, stride: t.Size()}
}

// Shaped returns the layout of an array whose last dimension varies fastest.
func Shaped(t datafile.Type, shape []int) *Layout {
	l := Run(t)
	for i := len(shape) - 1; i > 0 && shape[i] > 0; i-- {
		l.count, l.size = shape[i], shape[i]*l.stride
		l = &Layout{element: l, stride: l.size}
	}
	return l
}

// Of returns the layout of a block or a value. A kernel's integers have no sign.
func Of(t *spirv.DataType, inKernel bool) *Layout {
	l := &Layout{size: int(t.Size)}
	switch t.Kind {
	case spirv.DataPointer:
		l.scalar, l.isPointer, l.pointee = datafile.U64, true, Behind(t, inKernel)
	case spirv.DataVector:
		l.element, l.count, l.stride = Of(t.Element, inKernel), int(t.Count), int(t.Element.Size)
	case spirv.DataArray, spirv.DataMatrix:
		l.element, l.count, l.stride = Of(t.Element, inKernel), int(t.Count), int(t.Stride)
		l.isMatrix = t.Kind == spirv.DataMatrix
		if t.RowMajor && t.Kind == spirv.DataMatrix { // still shown a column at a time
			l.stride, l.element.stride = l.element.stride, l.stride
		}
	case spirv.DataStruct:
		for i, member := range t.Members {
			l.fields = append(l.fields, field{cmp.Or(member.Name, strconv.Itoa(i)), int(member.Offset), Of(member.Type, inKernel)})
		}
	default:
		l.scalar, l.name, l.signless = datafile.ParseType(t.Name), t.Name, inKernel
	}
	return l
}

// Behind returns the layout of the memory that a pointer leads to. It is nil if that is unknown.
func Behind(pointer *spirv.DataType, inKernel bool) *Layout {
	switch t := pointer.Element; {
	case t == nil || t.Kind == spirv.DataOpaque:
		return nil
	case t.Size == 0 || !inKernel && t.Kind == spirv.DataStruct:
		return Of(t, inKernel)
	default:
		return &Layout{element: Of(t, inKernel), stride: int(t.Size)}
	}
}

// OfArgument returns the layout of what is given for a kernel's argument: its value, or the memory that it points to.
func OfArgument(t *spirv.DataType) *Layout {
	if t.Kind == spirv.DataPointer {
		return Behind(t, true)
	}
	return Of(t, true)
}

// Uniform returns the type of all the scalars, or 0 if they differ.
func (l *Layout) Uniform() datafile.Type {
	if s := l.uniform(); s != nil {
		return s.scalar
	}
	return 0
}

// uniform returns a scalar that all the others are like, or nil.
func (l *Layout) uniform() *Layout {
	switch {
	case l == nil:
		return nil
	case l.element != nil:
		return l.element.uniform()
	case l.fields == nil:
		return l
	}
	first := l.fields[0].uniform()
	for _, f := range l.fields[1:] {
		if next := f.uniform(); first == nil || next == nil || next.scalar != first.scalar || next.isPointer != first.isPointer {
			return nil
		}
	}
	return first
}

// WithSignOf returns l with the sign of t on each integer of t's size that has none of its own.
func (l *Layout) WithSignOf(t datafile.Type) *Layout {
	if l == nil {
		return nil
	}
	signed := *l
	if l.signless && t != 0 && !t.IsFloat() && l.scalar != 0 && !l.scalar.IsFloat() && l.size == t.Size() {
		signed.scalar = t
	}
	if l.element != nil {
		signed.element = l.element.WithSignOf(t)
	}
	signed.fields = nil
	for _, f := range l.fields {
		signed.fields = append(signed.fields, field{f.name, f.offset, f.WithSignOf(t)})
	}
	return &signed
}

// PointeeAt returns the layout behind the pointer at an offset, or nil.
func (l *Layout) PointeeAt(offset int) *Layout {
	if s, within := l.scalarAt(offset); s != nil && within == 0 {
		return s.pointee
	}
	return nil
}

// scalarAt returns the scalar that covers an offset, and how far into it that is. It is nil in padding, and past the end.
func (l *Layout) scalarAt(offset int) (scalar *Layout, within int) {
	switch {
	case l == nil:
		return nil, 0
	case l.element != nil && l.element.element != nil && l.element.stride > l.stride: // a row-major matrix
		row, column := offset/l.element.stride, offset%l.element.stride/l.stride
		if row >= l.element.count || column >= l.count {
			return nil, 0
		}
		return l.element.element, offset % l.stride
	case l.element != nil:
		if l.stride == 0 || l.count > 0 && offset/l.stride >= l.count {
			return nil, 0
		}
		return l.element.scalarAt(offset % l.stride)
	case l.fields == nil && offset < l.size:
		return l, offset
	}
	for _, f := range l.fields {
		if offset >= f.offset {
			scalar, within = f.scalarAt(offset - f.offset)
			if scalar != nil {
				return scalar, within
			}
		}
	}
	return nil, 0
}

// isOpen reports whether l ends in a run of open length.
func (l *Layout) isOpen() bool {
	if n := len(l.fields); n > 0 {
		return l.fields[n-1].isOpen()
	}
	return l.element != nil && l.count == 0
}

// scalars counts the numbers in a layout that is not open.
func (l *Layout) scalars() int {
	switch {
	case l.element != nil:
		return l.count * l.element.scalars()
	case l.fields == nil:
		return 1
	}
	n := 0
	for _, f := range l.fields {
		n += f.scalars()
	}
	return n
}

// isDense reports whether l has no padding.
func (l *Layout) isDense() bool {
	if l.element != nil {
		return l.stride == l.element.size && l.size == l.count*l.stride && l.element.isDense()
	}
	end := 0
	for _, f := range l.fields {
		if f.offset != end || !f.isDense() {
			return false
		}
		end += f.size
	}
	return l.fields == nil || end == l.size
}

// runAt returns the outermost run that starts at an offset, or nil.
func (l *Layout) runAt(offset int) *Layout {
	if l.element != nil && offset == 0 {
		return l
	}
	for _, f := range l.fields {
		if offset >= f.offset {
			if run := f.runAt(offset - f.offset); run != nil {
				return run
			}
		}
	}
	return nil
}
