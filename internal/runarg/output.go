package runarg

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/layout"
	"github.com/spirv2ll/spirv2ll/internal/picture"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
)

// Output renders memory as it is at the time of the call. Making one checks
// all that can be checked before the kernel runs.
type Output func() ([]byte, error)

// Save returns the path and contents for PLACE=FILE.
func (s *Set) Save(text string) (path string, contents Output, err error) {
	key, path, _ := strings.Cut(text, "=")
	if path == "" {
		return "", nil, syntax("write SET:BINDING=FILE, ARGUMENT=FILE or NAME=FILE")
	}
	it, err := s.find(key)
	if err != nil {
		return "", nil, err
	}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".npy":
		return path, func() ([]byte, error) { return datafile.EncodeNPY(s.array(it)), nil }, nil
	case ".png":
		contents, err = s.savePicture(it)
		return path, contents, err
	}
	if err := datafile.CheckName(path); err != nil {
		return "", nil, SyntaxError(err.Error())
	}
	return path, func() ([]byte, error) { return it.source.Data, nil }, nil
}

func (s *Set) savePicture(it *item) (Output, error) {
	encode := datafile.EncodePNG
	if s.hasDeepPicture {
		encode = datafile.EncodeDeepPNG
	}
	image, format := it.source.image, it.source.format
	if image == nil {
		a := s.array(it)
		if err := datafile.CheckPNG(a); err != nil {
			return nil, syntax("%v; give the buffer a shape, as in zero:480x640x4:u8", err)
		}
		return func() ([]byte, error) { return encode(a) }, nil
	}
	if image.Width == 0 || image.Levels > 1 || image.Samples > 1 {
		return nil, syntax("a picture is written from an image with a size, one level and one sample")
	}
	if err := picture.CheckPicture(format); err != nil {
		return nil, SyntaxError(err.Error())
	}
	return func() ([]byte, error) { return encode(picture.Colours(it.source.Data, format, int(image.Width))) }, nil
}

// array returns an item's memory with a type and a shape: those that it was
// given, or else the type that the module declares, or else bytes.
func (s *Set) array(it *item) datafile.Array {
	a := it.source.Array
	if a.Type == 0 {
		a.Type, a.Shape = s.firstDeclared(it.place).Uniform(), nil
	}
	if a.Type == 0 || len(a.Data)%a.Type.Size() != 0 {
		a.Type = datafile.U8
	}
	if a.Shape == nil {
		a.Shape = []int{len(a.Data) / a.Type.Size()}
	}
	return a
}

// Print returns the text for PLACE[=TYPE].
func (s *Set) Print(text string) (Output, error) {
	key, name, typed := strings.Cut(text, "=")
	it, err := s.find(key)
	if err != nil {
		return nil, err
	}
	t := datafile.ParseType(name)
	switch declared := s.firstDeclared(it.place); {
	case typed && t == 0:
		return nil, SyntaxError(suggest.NoneOf(name, datafile.TypeNames))
	case typed && len(it.source.Data)%t.Size() != 0:
		return nil, fmt.Errorf("%d bytes are not a whole number of %v", len(it.source.Data), t)
	case !typed && declared != nil && !s.outranksDeclared(it):
		// A kernel's integers have no sign, so the source's counts.
		return func() ([]byte, error) { return declared.WithSignOf(it.source.Type).Format(it.source.Data), nil }, nil
	case !typed:
		t = s.array(it).Type
	}
	return func() ([]byte, error) { return layout.Run(t).Format(it.source.Data), nil }, nil
}

// outranksDeclared reports whether an item was given a type on purpose, for a kernel's pointer that may be a cast's.
func (s *Set) outranksDeclared(it *item) bool {
	return s.Params[it.param].Arg >= 0 && it.source.Type != 0 && it.source.Meaning == datafile.Bits
}
