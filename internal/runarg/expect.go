package runarg

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/layout"
	"github.com/spirv2ll/spirv2ll/internal/picture"
)

// Tolerance is how far memory may be from what is expected. The zero value is exact.
type Tolerance struct {
	// any has a value pass if it is within one of them.
	any []datafile.Tolerance
	// pixels is how many of a picture's may be wrong all the same.
	pixels int
}

// Set adds those of a list, such as 1e-6,0.1%.
func (t *Tolerance) Set(text string) error {
	for word := range strings.SplitSeq(text, ",") {
		if count, ok := strings.CutSuffix(word, "px"); ok {
			n, err := strconv.ParseUint(count, 10, 31)
			if err != nil {
				return syntax("%q is no number of pixels", word)
			}
			t.pixels = int(n)
			continue
		}
		amount, steps, isFraction := strings.Cut(word, "/")
		one, err := datafile.ParseTolerance(amount)
		if err != nil {
			return SyntaxError(err.Error())
		}
		if isFraction {
			n, _ := strconv.ParseUint(steps, 10, 32)
			if n == 0 || one.Unit != datafile.Absolute {
				return syntax("%q is no fraction, as 2/255 is", word)
			}
			one.Amount /= float64(n)
		}
		t.any = append(t.any, one)
	}
	return nil
}

// ofPicture returns the distance that is allowed in a channel.
func (t *Tolerance) ofPicture() (distance float64, err error) {
	for _, one := range t.any {
		if one.Unit == datafile.Absolute {
			distance = max(distance, one.Amount)
		}
	}
	if distance >= 1 {
		return 0, syntax("a picture's channels run from 0 to 1, so any is within %g; for steps of 8 bits, write %[1]g/255", distance)
	}
	return distance, nil
}

// Check compares memory, as it is at the time of the call, with what is expected.
type Check func() error

// PictureError is a picture that is not the expected one.
type PictureError struct {
	name string
	*picture.Difference
}

func (e *PictureError) Error() string { return e.name + ": " + e.String() }

// Expect returns the check for PLACE=SOURCE.
func (s *Set) Expect(text string, t Tolerance) (Check, error) {
	key, spelling, _ := strings.Cut(text, "=")
	if spelling == "" {
		return nil, syntax("write SET:BINDING=SOURCE, ARGUMENT=SOURCE or NAME=SOURCE")
	}
	it, err := s.find(key)
	if err != nil {
		return nil, err
	}
	m, deep := s.memory(it), s.hasDeepPicture
	want, pieces, err := s.parse(spelling)
	s.hasDeepPicture = deep // what is expected does not shape what is saved
	switch {
	case err != nil:
		return nil, err
	case pieces == nil || want.image != nil || want.sampler != nil:
		return nil, syntax("give the values that are expected, without image:, sampler: or local:")
	case len(pieces) == 1 && pieces[0].Meaning == datafile.Colours:
		return m.Expect(key, pieces[0].Array, t)
	}
	if it.source.image != nil {
		want.image = new(*it.source.image)
	}
	size, err := s.fill(it.place, want, pieces)
	if err != nil {
		return nil, err
	}
	if size > len(m.Data)+abi.ArenaAlign { // more than any padding, and perhaps more than there is memory for
		return nil, fmt.Errorf("expected %d bytes, and it has %d", size, len(m.Data))
	}
	want.Data = append(slices.Clip(want.original), make([]byte, size-len(want.original))...)
	switch isSure := len(s.declared(it.place)) == 1 && s.usedAs(it.place) == nil; {
	case want.layout != nil:
		m.Layout = want.layout
	case m.Image != nil && want.Meaning != datafile.Bits: // its channels
	case !isSure || want.Meaning == datafile.Bits && want.Type != 0:
		m.Layout = layout.Run(cmp.Or(want.Type, m.Type))
	default:
		m.Layout = m.Layout.WithSignOf(want.Type)
	}
	return m.Expect(key, want.Array, t)
}

// Expect returns a check against a picture, or else against bytes that are laid out as the memory's are.
func (m *Memory) Expect(name string, want datafile.Array, t Tolerance) (Check, error) {
	if want.Meaning == datafile.Colours && want.Type != 0 && len(want.Shape) == 3 {
		return m.expectPicture(name, want, t)
	}
	if m.Image != nil && m.checkPicture() == nil && isNormalised(m.format()) && len(want.Data) == len(m.Data) && (t.any != nil || t.pixels > 0) {
		return m.expectPicture(name, picture.Colours(want.Data, m.format(), int(m.Image.Width)), t)
	}
	l := cmp.Or(m.Layout, layout.Shaped(m.Type, m.Shape))
	return func() error { return l.Compare(name, m.Data, want.Data, t.any) }, nil
}

// isNormalised reports whether a picture keeps all that the format holds.
func isNormalised(f *abi.Format) bool {
	return (f.Numeric == abi.Unorm || f.Numeric == abi.SRGB) && f.Channels[0].Bits <= 16
}

// expectPicture goes by the picture that would be saved.
func (m *Memory) expectPicture(name string, want datafile.Array, t Tolerance) (Check, error) {
	distance, err := t.ofPicture()
	if err := cmp.Or(err, m.checkPicture()); err != nil {
		return nil, err
	}
	return func() error {
		got, err := m.colours(want.Type == datafile.U16)
		if err != nil {
			return err
		}
		difference, err := picture.Compare(got, want, distance)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", name, err)
		case difference.Wrong > t.pixels:
			return &PictureError{name, difference}
		}
		return nil
	}, nil
}

func (m *Memory) colours(hasDeepFloats bool) (datafile.Array, error) {
	if m.Image != nil {
		return picture.Colours(m.Data, m.format(), int(m.Image.Width)), nil
	}
	file, err := m.png(hasDeepFloats)
	if err != nil {
		return datafile.Array{}, err
	}
	return datafile.DecodePNG(file)
}

// DifferenceIn returns a PNG file that shows where the first wrong picture among some errors is wrong, or nil.
func DifferenceIn(err error) []byte {
	wrong, ok := errors.AsType[*PictureError](err)
	if !ok {
		return nil
	}
	file, _ := datafile.EncodePNG(wrong.Picture) // it has a picture's type and shape
	return file
}
