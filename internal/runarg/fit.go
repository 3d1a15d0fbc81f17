package runarg

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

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
	if len(layouts) == 0 || s.isReinterpreted(at) {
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
