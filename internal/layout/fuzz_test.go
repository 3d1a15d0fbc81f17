package layout

import (
	"bytes"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// world has padding, a row-major matrix, a number that no file has, and a run-time array of structs.
func world() *Layout {
	scalar := func(name string, size uint64) *spirv.DataType {
		return &spirv.DataType{Kind: spirv.DataScalar, Name: name, Size: size}
	}
	pair := &spirv.DataType{Kind: spirv.DataVector, Size: 8, Count: 2, Element: scalar("f32", 4)}
	item := &spirv.DataType{Kind: spirv.DataStruct, Size: 20, Members: []spirv.Member{
		{Name: "id", Type: scalar("i64", 8)}, {Name: "at", Offset: 8, Type: pair},
		{Name: "h", Offset: 16, Type: scalar("f16", 2)}, {Name: "b", Offset: 18, Type: scalar("bf16", 2)},
	}}
	return Of(&spirv.DataType{Kind: spirv.DataStruct, Size: 48, Members: []spirv.Member{
		{Name: "n", Type: scalar("u8", 1)},
		{Name: "m", Offset: 16, Type: &spirv.DataType{Kind: spirv.DataMatrix, Size: 32, Count: 2, Stride: 16, RowMajor: true, Element: pair}},
		{Name: "items", Offset: 48, Type: &spirv.DataType{Kind: spirv.DataArray, Stride: 24, Element: item}},
	}}, false)
}

const worldText = `{"n": true, "m": [[1, 2], [3, -4e-2]], "items": [{"id": -9007199254740993, "at": ["nan", 0.1], "h": 65504, "b": 1e2}]}`

// checkFill has what was accepted come back the same from both kinds of file.
func checkFill(t *testing.T, l *Layout, named *Named) {
	data, err := l.Fill(named, nil)
	if err != nil {
		if !strings.HasPrefix(err.Error(), "$") {
			t.Fatalf("an error without a path: %v", err)
		}
		return
	}
	files := map[string][]byte{"a.json": l.JSON(data)}
	if records := l.Records(data); records != nil {
		files["a.npy"] = datafile.EncodeRecords(records)
	}
	for name, file := range files {
		var again []byte
		named, err := ReadNamed(name, file)
		if err == nil {
			again, err = l.Fill(named, nil)
		}
		if err == nil {
			err = l.Compare("again", again, data, nil)
		}
		if err != nil || name == "a.npy" && !bytes.Equal(again, data) {
			t.Fatalf("%q: %v", file, err)
		}
	}
}

func FuzzJSON(f *testing.F) {
	f.Add(worldText)
	f.Add(`{"m": [1, 2, 3, 4], "n": 2.0, "items": []}`)
	f.Add(`[[1, -2], [3, 4]]`)
	f.Fuzz(func(t *testing.T, text string) {
		checkFill(t, world(), InJSON(text))
		checkFill(t, Shaped(datafile.I16, []int{2, 2}), InJSON(text))
	})
}

func FuzzRecords(f *testing.F) {
	l := world()
	data, err := l.FromJSON([]byte(worldText), nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(datafile.EncodeRecords(l.Records(data)))
	const header = `{'descr': [('id', '>i2'), ('', '|V1'), (('t', "at"), '|b1', (2,)), ('h', '<f2'), ('b', '|u1')], 'fortran_order': True, 'shape': (1, 2)}`
	f.Add(append(append([]byte("\x93NUMPY\x01\x00"), byte(len(header)), 0), header+"0123456789abcdef"...))
	f.Fuzz(func(t *testing.T, file []byte) {
		if named, err := ReadNamed("a.npy", file); named != nil && err == nil {
			checkFill(t, l, named)
			checkFill(t, l.fields[2].Layout, named)
		}
	})
}
