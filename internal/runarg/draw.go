package runarg

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/picture"
)

// Array loads a SOURCE that is bound to nothing, as values of a type. If that is 0, it keeps the source's own bits and first type.
func (s *Set) Array(text string, t datafile.Type) (datafile.Array, error) {
	out, pieces, err := s.parse(text)
	switch {
	case err != nil:
		return datafile.Array{}, err
	case pieces == nil || out.image != nil || out.sampler != nil || slices.ContainsFunc(pieces, piece.needsLayout):
		return datafile.Array{}, syntax("give numbers: a .npy array, raw bytes, or a list as in f32:0,1,2")
	}
	whole := datafile.Array{Type: pieces[0].Type, Shape: pieces[0].Shape}
	for _, p := range pieces {
		if t != 0 && isConvertible(p) {
			p.Array, err = p.Convert(datafile.Target{Type: t})
			whole.Type = t
		}
		if err != nil {
			return whole, err
		}
		whole.Data = slices.Concat(whole.Data, p.Data, make([]byte, p.size()-len(p.Data)))
	}
	return whole, nil
}

// Rebind replaces what Bind or Push was given for a place, which is empty for the push constants. Bindings then has the new memory.
func (s *Set) Rebind(key, text string) error {
	at := place{key: pushKey, element: -1, param: -1}
	if key != "" {
		var err error
		at, err = s.parsePlace(key)
		if err != nil {
			return err
		}
	}
	it := s.at(at)
	if it == nil {
		return syntax("nothing is bound to %s", at.key)
	}
	fresh, err := s.load(it.place, text)
	if err == nil {
		it.source = fresh
	}
	return err
}

// Attachment returns the memory of a picture in a format that has been checked. With no format it has no Image.
func Attachment(format string, width, height int, texels []byte) Memory {
	f, err := abi.FormatNamed(format)
	if err != nil {
		return Memory{}
	}
	t := picture.ChannelType(f)
	if t == 0 || strings.Contains(f.Name, "_PACK") {
		t = datafile.ParseType(fmt.Sprint("u", 8*f.Bytes))
	}
	return Memory{
		Array: datafile.Array{Type: t, Shape: []int{height, width, int(f.Bytes) / t.Size()}, Data: texels},
		Image: &compute.Image{Format: f.Name, Width: uint32(width), Height: uint32(height)},
	}
}

// ExpectAttachment returns the check of an attachment against a picture, or against the numbers of its channels.
func (s *Set) ExpectAttachment(m *Memory, source string, t Tolerance) (Check, error) {
	if m.Image == nil {
		return nil, syntax("there is no colour attachment to compare")
	}
	deep := s.hasDeepPicture
	_, pieces, err := s.parse(source)
	s.hasDeepPicture = deep
	if err != nil || len(pieces) != 1 || pieces[0].needsLayout() {
		return nil, cmp.Or(err, syntax("give one picture or array"))
	}
	want := pieces[0].Array
	if want.Meaning != datafile.Colours {
		want, err = picture.Texels(want, m.format())
	}
	if err != nil {
		return nil, err
	}
	return m.Expect(source, want, t)
}
