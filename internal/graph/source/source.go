// Package source reads the files and constants that a graph names.
package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/host/textfile"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/internal/layout"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Zero is the source of an input that is all zeros until a caller gives it.
const Zero = "zero"

// ReadFile reads a file of at most so many bytes.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("%s has more than %d bytes", path, limit)
	}
	if err := cmp.Or(err, textfile.CheckPresent(data)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// Resolve finds a path that is relative to a folder.
func Resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Compilation says how a source becomes SPIR-V.
type Compilation struct {
	Options []string
	Entry   string
	toolchain.Route
	KeepsLines bool
}

// Module reads SPIR-V, or compiles a source. It also returns the file's bytes.
func Module(ctx context.Context, path string, c Compilation) (m *spirv.Module, text []byte, err error) {
	text, err = ReadFile(path, spirv.MaxModuleBytes)
	if err != nil {
		return nil, nil, err
	}
	source := toolchain.Source{Text: text, Path: path, IncludeDir: filepath.Dir(path), Options: c.Options, Entry: c.Entry, Debug: c.KeepsLines}
	c.OpenCLOptions = []string{"-cl-kernel-arg-info"}
	out, err := toolchain.Compile(ctx, source, c.Route)
	if err == nil {
		m, err = Parse(out.SPIRV)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, text, nil
}

// Parse reads and checks a module.
func Parse(data []byte) (*spirv.Module, error) {
	m, err := spirv.Parse(data)
	if err != nil {
		return nil, err
	}
	return m, m.Check()
}

// Constant reads [raw:]TYPE:V1,V2,...
func Constant(text string) (datafile.Array, error) {
	text, isRaw := strings.CutPrefix(text, datafile.RawPrefix)
	name, values, _ := strings.Cut(text, ":")
	t := datafile.ParseType(name)
	if t == 0 {
		return datafile.Array{}, fmt.Errorf("%q is none of the types %s", name, strings.Join(datafile.TypeNames, " "))
	}
	a, err := t.ParseList(values)
	if isRaw {
		a.Meaning = datafile.Bits
	}
	return a, err
}

// Read loads a buffer's contents: a constant, or a .npy, .png or raw file. They are converted to the
// type that want has, must suit its shape, and supply those that it lacks. Zero needs both.
func Read(dir, text string, want datafile.Array) (datafile.Array, error) {
	if bytes, _ := datafile.ShapeBytes(want.Type, want.Shape); text == Zero {
		want.Data = make([]byte, bytes)
		return want, nil
	}
	a, err := readValues(dir, text, want)
	if err != nil {
		return a, err
	}
	switch {
	case a.Meaning == datafile.Colours && a.Type == datafile.U8 && want.Type == datafile.U32:
		a.Type, a.Shape, a.Meaning = want.Type, a.Shape[:2], datafile.Bits
	case a.Type == 0 && want.Type == 0:
		return a, errors.New(`a raw file needs the buffer's "type"`)
	case want.Type == 0, want.Type == a.Type:
	case a.Type == 0, a.Meaning == datafile.Bits:
		a.Type, a.Shape = want.Type, []int{len(a.Data) / want.Type.Size()}
	default:
		a, err = a.Convert(datafile.Target{Type: want.Type})
		if err != nil {
			return a, fmt.Errorf("%.60s: %w", text, err)
		}
	}
	want.Type, want.Meaning = a.Type, a.Meaning
	if want.Shape == nil {
		want.Shape = a.Shape
	}
	if bytes, _ := datafile.ShapeBytes(want.Type, want.Shape); bytes != len(a.Data) || len(a.Shape) > 1 && len(want.Shape) > 1 && !slices.Equal(a.Shape, want.Shape) {
		return a, fmt.Errorf("size mismatch: %.60s has the shape %v (%d bytes), and the buffer %v (%d bytes)", text, a.Shape, len(a.Data), want.Shape, bytes)
	}
	want.Data = a.Data
	return want, nil
}

// readValues also takes JSON, as an array of a known type.
func readValues(dir, text string, want datafile.Array) (datafile.Array, error) {
	if want.Type == 0 || !layout.IsInline(text) && !datafile.IsJSON(text) {
		return Decode(dir, text)
	}
	named, err := Named(dir, text)
	if named == nil && err == nil {
		return Decode(dir, text)
	}
	a := datafile.Array{Type: want.Type}
	if err == nil {
		a.Data, err = layout.Shaped(want.Type, want.Shape).Fill(named, nil)
	}
	a.Shape = []int{len(a.Data) / a.Type.Size()}
	return a, err
}

// Named reads values by name: JSON as it stands, a .json file or a structured .npy file. For any other source it returns nil.
func Named(dir, text string) (*layout.Named, error) {
	path := Resolve(dir, text)
	info, absent := os.Stat(path)
	switch {
	case absent != nil && layout.IsInline(text):
		return layout.InJSON(text), nil
	case strings.HasPrefix(text, datafile.RawPrefix):
		return nil, nil
	case !datafile.IsJSON(text) && (absent != nil || !info.Mode().IsRegular() || !datafile.StartsWithRecords(path)):
		return nil, nil //nolint:nilerr // Decode says what is wrong with it
	}
	data, err := ReadFile(path, abi.MaxBufferBytes)
	if err != nil {
		return nil, err
	}
	return layout.ReadNamed(path, data)
}

// Decode reads a constant or a file as it is.
func Decode(dir, text string) (a datafile.Array, err error) {
	name, isRaw := strings.CutPrefix(text, datafile.RawPrefix)
	if kind, _, found := strings.Cut(name, ":"); found && datafile.ParseType(kind) != 0 {
		return Constant(text)
	}
	path, read := Resolve(dir, name), datafile.Decode
	if isRaw {
		read = datafile.DecodeRaw
	}
	a.Data, err = ReadFile(path, abi.MaxBufferBytes)
	if err != nil {
		return a, err
	}
	a, err = read(path, a.Data)
	if err != nil {
		return a, fmt.Errorf("%s: %w", path, err)
	}
	return a, nil
}
