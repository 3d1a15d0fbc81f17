package runarg

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/layout"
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
	contents, err = s.memory(it).Output(path)
	return path, contents, err
}

func (s *Set) memory(it *item) *Memory {
	m := &Memory{Array: s.array(it), Image: it.source.image, HasDeepFloats: s.hasDeepPicture}
	if m.Image == nil {
		m.Layout = cmp.Or(it.source.layout, s.firstDeclared(it.place)).WithSignOf(it.source.Type)
		m.AsRecords = it.source.layout != nil || it.source.Type == 0 && m.Layout.Uniform() == 0
	}
	return m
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
	switch declared := cmp.Or(it.source.layout, s.firstDeclared(it.place)); {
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
