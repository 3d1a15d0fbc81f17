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
		// A buffer that is reached by its address has its place in memory already, so it cannot be converted.
		if p.target != nil && p.target.param < 0 && p.target.source.original != nil {
			if err := l.PointeeAt(offset).Check(p.target.source.Array); err != nil {
				return nil, fmt.Errorf("the pointer to %s: %w", p.target.key, err)
			}
		}
		offset += fitted[i].size()
	}
	return fitted, nil
}
