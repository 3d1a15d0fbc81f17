package layout

import (
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func TestFormat(t *testing.T) {
	scalar := &Layout{scalar: datafile.U8}
	pair := &Layout{element: scalar, count: 2, stride: 1}
	block := &Layout{fields: []field{
		{"pairs", 0, &Layout{element: pair, count: 2, stride: 3}},
		{"items", 6, &Layout{element: &Layout{fields: []field{{"x", 1, scalar}}}, stride: 2}},
	}}
	const want = "pairs = (0 1) (3 4)\nitems[0].x = 7\nitems[1].x = 9\n"
	if got := block.Format([]byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}); string(got) != want {
		t.Errorf("got %q", got)
	}
	wrapper := &Layout{fields: []field{{"@data", 0, block.fields[1].Layout}}}
	if got := wrapper.Format([]byte{0, 1}); string(got) != "[0].x = 1\n" {
		t.Errorf("got %q", got)
	}
}

func TestFit(t *testing.T) {
	float, word := &spirv.DataType{Kind: spirv.DataScalar, Name: "f32", Size: 4}, &spirv.DataType{Kind: spirv.DataScalar, Name: "u32", Size: 4}
	vec3 := &spirv.DataType{Kind: spirv.DataVector, Element: float, Count: 3, Size: 12}
	points := &spirv.DataType{Kind: spirv.DataArray, Element: vec3, Stride: 16}
	record := &spirv.DataType{Kind: spirv.DataStruct, Size: 28, Members: []spirv.Member{{Name: "n", Type: word}, {Name: "v", Offset: 16, Type: vec3}}}
	rows := &spirv.DataType{Kind: spirv.DataMatrix, Element: vec3, Count: 2, Stride: 16, RowMajor: true, Size: 48}
	for _, c := range []struct {
		declared *spirv.DataType
		from     datafile.Type
		values   string
		shape    []int
		want     string
	}{
		{points, datafile.F64, "1,2,3,4,5,6", []int{2, 3}, "(1 2 3) (4 5 6)"},
		{points, datafile.F64, "1,2,3,9,4,5,6,9", []int{2, 4}, "(1 2 3) (4 5 6)"},
		{points, datafile.I64, "1,2,3,0,4,5,6", nil, "(1 2 3) (4 5 6)"},
		{points, datafile.F32, "1,2,3,4,5,6", nil, "the value 4 would lie in padding, at byte 12"},
		{record, datafile.F64, "7,0,0,0,1,2,3.5", nil, "n = 7\nv = 1 2 3.5"},
		{record, datafile.F32, "7,0,0,0,1,2,3", nil, "at byte 0, it takes u32, not f32"},
		{rows, datafile.I32, "1,2,0,0,3,4,0,0,5,6", nil, "(1 3 5) (2 4 6)"},
	} {
		l := Of(c.declared, false)
		a, _ := c.from.ParseList(c.values)
		if c.shape != nil {
			a.Shape = c.shape
		}
		fitted, err := l.Fit(a, 0)
		got := string(l.Format(fitted.Data))
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%v:%s gave %q, want %q", c.from, c.values, got, c.want)
		}
	}
}
