package runarg

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/layout"
)

// fit converts pieces to the type that a place declares. Of several types, one that needs no conversion wins.
func (s *Set) fit(at place, pieces []piece) (best []piece, err error) {
	if !slices.ContainsFunc(pieces, func(p piece) bool { return p.Type != 0 }) {
		return pieces, nil // and the module need not be described
	}
	if s.Reflect != nil && s.Reflect() == nil && slices.ContainsFunc(pieces, isConvertible) {
		return nil, fmt.Errorf("the module's types are too large to check it against; write %s before it to pass its bits", datafile.RawPrefix)
	}
	layouts := s.declared(at)
	// A kernel that reads bytes from a pointer to bytes takes any data apart itself.
	if uses := s.usedAs(at); len(uses) > 0 && (len(layouts) > 0 || !slices.Contains(uses, "u8")) {
		return pieces, checkUses(uses, pieces)
	}
	if len(layouts) == 0 {
		return pieces, nil
	}
	for _, l := range layouts {
		fitted, mismatch := fitPieces(l, pieces)
		switch {
		case mismatch != nil:
			err = cmp.Or(err, mismatch)
		case len(layouts) == 1 || slices.EqualFunc(fitted, pieces, sameBits):
			return fitted, nil
		case best != nil && !slices.EqualFunc(fitted, best, sameBits):
			err = fmt.Errorf("blocks of several types share this binding, and none is of %v", pieces[0].Type)
		default:
			best = fitted
		}
	}
	return best, err
}

// checkUses refuses values that a kernel with several views of a buffer cannot be meant to read. They
// are not converted, since nothing says which view holds where.
func checkUses(uses []string, pieces []piece) error {
	for _, p := range pieces {
		if isConvertible(p) && !slices.ContainsFunc(uses, p.suits) {
			return fmt.Errorf("the kernel uses it as %s, not %v. Give it that type, or write %s before the source to pass its bits",
				strings.Join(uses, " or "), p.Type, datafile.RawPrefix)
		}
	}
	return nil
}

// suits reports whether the piece's bits, as they are, may be meant for a scalar. An integer can carry any of its own size.
func (p piece) suits(scalar string) bool {
	used := datafile.ParseType(scalar)
	switch {
	case p.Type == datafile.U8 && p.Meaning == datafile.Numbers:
		return true // packed already
	case used == 0:
		return !p.Type.IsFloat() // no source has a type such as u48, so its bits come as integers
	case used.IsFloat():
		return used == p.Type
	}
	return used.Size() == p.Type.Size() || used == datafile.U32 && p.Type == datafile.U8 // a pixel in each word
}

func isConvertible(p piece) bool { return p.Type != 0 && p.Data != nil && p.Meaning != datafile.Bits }

func sameBits(a, b piece) bool { return a.size() == b.size() && bytes.Equal(a.Data, b.Data) }

func fitPieces(l *layout.Layout, pieces []piece) ([]piece, error) {
	fitted, offset := slices.Clone(pieces), 0
	for i, p := range pieces {
		var err error
		fitted[i].Array, err = l.Fit(p.Array, offset)
		if err != nil {
			return nil, err
		}
		if p.target != nil {
			if err := p.checkPointee(l.PointeeAt(offset)); err != nil {
				return nil, err
			}
		}
		offset += fitted[i].size()
	}
	return fitted, nil
}

// layOut makes the memory for values by name, or for a number of elements. Of several types, the first that takes them wins.
func (s *Set) layOut(at place, out *source, p piece) (size int, first error) {
	layouts := s.declared(at)
	switch {
	case at.param < 0:
		return 0, fmt.Errorf("the kernel declares nothing at %s, so there is no type to lay it out by", at.key)
	case len(layouts) == 0 || p.elements != nil && len(layouts) > 1:
		layouts = []*layout.Layout{nil} // which says what is wrong
	}
	for _, l := range layouts {
		var err error
		if p.named != nil {
			out.original, err = l.Fill(p.named, s.addressIn)
			size = len(out.original)
		} else {
			size, err = l.SizeWith(*p.elements)
		}
		if err == nil {
			out.layout = l
			return size, nil
		}
		first = cmp.Or(first, err)
	}
	return 0, first
}

// addressIn implements layout.AddressFunc.
func (s *Set) addressIn(key string, pointee *layout.Layout) (uint64, error) {
	p, err := s.addressOf(key)
	if err != nil {
		return 0, err
	}
	return datafile.U64.Load(p.Data), p.checkPointee(pointee)
}

// checkPointee refuses a buffer of another type. One that is reached by its address has its place in memory already, so it cannot be converted.
func (p piece) checkPointee(pointee *layout.Layout) error {
	if p.target == nil || p.target.param >= 0 || p.target.source.original == nil {
		return nil
	}
	if err := pointee.Check(p.target.source.Array); err != nil {
		return fmt.Errorf("the pointer to %s: %w", p.target.key, err)
	}
	return nil
}
