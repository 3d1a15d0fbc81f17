package layout

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

// Fit returns the memory that an array means when it is placed at an offset in l. Each value takes the type
// that is declared where it lands. An array without Data stands for zeros. The result's Type is 0 if its values differ in type.
func (l *Layout) Fit(a datafile.Array, offset int) (datafile.Array, error) {
	same := l.uniform()
	switch {
	case l == nil, a.Type == 0, a.Meaning == datafile.Bits:
		return a, nil
	case a.Meaning == datafile.Colours && l.packsPixels(a, offset):
		return a, nil
	case a.Data == nil:
		return l.fitZeros(a, same)
	case same == nil && a.Type == datafile.U8 && a.Meaning == datafile.Numbers && len(a.Data) >= l.leastBytes() && offset == 0:
		return a, nil // bytes are the only type that an array of a whole struct can have
	case same != nil && same.scalar != 0 && !same.isPointer && offset%same.size == 0 && l.isDense() && (l.isOpen() || offset < l.size):
		return a.Convert(l.target(same))
	}
	return l.fitEach(a, offset)
}

// Check reports an error unless the array's bits, as they are, mean the same in l.
func (l *Layout) Check(a datafile.Array) error {
	fitted, err := l.Fit(a, 0)
	switch {
	case err != nil:
		return err
	case bytes.Equal(fitted.Data, a.Data) && (fitted.Type == 0 || fitted.Type.IsFloat() == a.Type.IsFloat()):
		return nil
	case fitted.Type == a.Type || fitted.Type == 0:
		return fmt.Errorf("its layout is not that of a plain array of %v", a.Type)
	}
	return fmt.Errorf("it takes %v, not %v", fitted.Type, a.Type)
}

func (l *Layout) target(scalar *Layout) datafile.Target {
	return datafile.Target{Type: scalar.scalar, Signless: scalar.signless || scalar.isPointer, Alone: l == scalar}
}

// leastBytes is the size of l with one element in its open run.
func (l *Layout) leastBytes() int {
	if n := len(l.fields); n > 0 && l.isOpen() {
		return l.fields[n-1].offset + l.fields[n-1].leastBytes()
	}
	return max(l.size, l.stride)
}

// packsPixels reports whether a picture of bytes goes to single words, a pixel in each.
func (l *Layout) packsPixels(a datafile.Array, offset int) bool {
	scalar, within := l.scalarAt(offset)
	if a.Type != datafile.U8 || scalar == nil || within != 0 || scalar.scalar != datafile.U32 && scalar.scalar != datafile.I32 {
		return false
	}
	run := l.runAt(offset)
	return run == nil || run.stride == scalar.size || run.element.element != nil && run.element.count != 4 && run.isDense()
}

// fitZeros settles only the type and size that zeros are saved with.
func (l *Layout) fitZeros(a datafile.Array, same *Layout) (datafile.Array, error) {
	if same == nil || same.scalar == 0 || a.Type == datafile.U8 && (len(a.Shape) == 1 || !same.scalar.IsFloat()) {
		return a, nil
	}
	return a.Convert(l.target(same))
}

// fitter places an array's values one by one.
type fitter struct {
	*Layout
	source datafile.Array
	offset int
	// spreads says that the source has no values for the padding, and coversPadding that it surely has.
	spreads, coversPadding bool

	out     []byte
	last    datafile.Type // of the value before
	isMixed bool
}

func (l *Layout) fitEach(a datafile.Array, offset int) (datafile.Array, error) {
	f := &fitter{Layout: l, source: a, offset: offset, out: make([]byte, 0, len(a.Data))}
	run := l.runAt(offset)
	if run != nil && run.stride > 0 && !run.element.isOpen() {
		f.matchRows(run)
	}
	for value := range slices.Chunk(a.Data, a.Type.Size()) {
		if err := f.place(a.Type.Load(value)); err != nil {
			if _, isMismatch := errors.AsType[*datafile.MismatchError](err); isMismatch && l.uniform() == nil {
				err = fmt.Errorf("at byte %d, %w", offset+len(f.out), err)
			}
			return a, err
		}
	}
	fitted := datafile.Array{Type: f.last, Shape: a.Shape, Data: f.out}
	if f.spreads {
		fitted.Data = append(fitted.Data, make([]byte, (run.stride-len(f.out)%run.stride)%run.stride)...)
		fitted.Shape = []int{len(fitted.Data) / run.stride, run.stride / f.last.Size()}
	}
	if size, _ := datafile.ShapeBytes(fitted.Type, fitted.Shape); f.isMixed || size != len(fitted.Data) {
		fitted.Type, fitted.Shape = 0, []int{len(fitted.Data)}
	}
	return fitted, nil
}

// matchRows sees whether the last dimensions of the source are the run's elements, with their padding or without.
func (f *fitter) matchRows(run *Layout) {
	numbers, slots := run.element.scalars(), 0
	if same := run.uniform(); same != nil && same.size > 0 {
		slots = run.stride / same.size
	}
	row := 1
	for i := len(f.source.Shape) - 1; i > 0; i-- {
		row *= f.source.Shape[i]
		f.coversPadding = f.coversPadding || row == slots
		f.spreads = f.spreads || row == numbers
	}
	f.spreads = f.spreads && !f.coversPadding
}

func (f *fitter) place(bits uint64) error {
	scalar, within := f.scalarAt(f.offset + len(f.out))
	isInside := func() bool { return f.isOpen() || f.offset+len(f.out) < f.size }
	for scalar == nil && f.spreads && isInside() {
		f.out = append(f.out, 0)
		scalar, within = f.scalarAt(f.offset + len(f.out))
	}
	from := f.source.Type
	switch {
	case scalar == nil && bits != 0 && !f.coversPadding && isInside():
		return fmt.Errorf("the value %s would lie in padding, at byte %d; give 0 there, or write %s before the source",
			from.Format(bits), f.offset+len(f.out), datafile.RawPrefix)
	case scalar == nil:
		f.placeUndeclared(bits)
		return nil
	case scalar.scalar == 0 && from.IsFloat():
		return fmt.Errorf("it takes %s, not %v; give its bits as integers", scalar.name, from)
	case scalar.scalar == 0, bits == 0 && !from.IsFloat() && from.Size() <= scalar.size-within && scalar.isPointer:
		f.append(from, bits)
		return nil
	case within != 0:
		return fmt.Errorf("the value at byte %d would start inside a %v", f.offset+len(f.out), scalar.scalar)
	case scalar.isPointer && (from.IsFloat() || from.Size() != scalar.size):
		return fmt.Errorf("at byte %d, it takes an address, not %v", f.offset+len(f.out), from)
	}
	c, err := f.source.ConversionTo(f.target(scalar))
	if err != nil {
		return err
	}
	bits, err = c.Apply(bits)
	f.append(c.To, bits)
	return err
}

// placeUndeclared gives a value in padding, or past the end, the type that the one before it took.
func (f *fitter) placeUndeclared(bits uint64) {
	if f.last == 0 {
		f.append(f.source.Type, bits)
		return
	}
	converted, _ := datafile.Conversion{From: f.source.Type, To: f.last}.Apply(bits) // nothing reads it, so zero will do
	f.append(f.last, converted)
}

func (f *fitter) append(t datafile.Type, bits uint64) {
	f.isMixed = f.isMixed || f.last != 0 && f.last != t
	f.out, f.last = t.Append(f.out, bits), t
}
