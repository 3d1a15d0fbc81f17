package datafile

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		t    Type
		text string
		want uint64
	}{
		{I8, "-128", 0x80}, {U16, "0xffff", 0xffff}, {I32, "010", 10}, {F32, "-2.5", 0xc0200000}, {F16, "inf", 0x7c00},
		{F16, "1.00048828125", 0x3c00},    // a tie goes to even
		{F16, "1.00048828125001", 0x3c01}, // float32 would make this a tie
	} {
		if got, err := c.t.Parse(c.text); got != c.want || err != nil {
			t.Errorf("%v:%s is %#x, %v; want %#x", c.t, c.text, got, err, c.want)
		}
	}
	for ty, text := range map[Type]string{I8: "128", U32: "-1", I32: "1.5", F16: "65520", F32: "1e39", F64: ""} {
		if _, err := ty.Parse(text); err == nil {
			t.Errorf("%v:%s was accepted", ty, text)
		}
	}
}

func npy(header, data string) []byte {
	return append(U16.Append([]byte(npyMagic+"\x01\x00"), uint64(len(header))), header+data...)
}

func TestNPY(t *testing.T) {
	want := Array{Type: I16, Shape: []int{1, 2}, Data: []byte{2, 1, 4, 3}}
	for _, file := range [][]byte{
		EncodeNPY(want), npy("{'descr': '>i2', 'fortran_order': False, 'shape': (1, 2), }\n", "\x01\x02\x03\x04"),
	} {
		if got, err := DecodeNPY(file); err != nil || !cmp.Equal(got, want) {
			t.Errorf("got %v, %v", got, err)
		}
	}
	for _, header := range []string{
		"{'descr': '<i2', 'shape': (3,)}", "{'descr': '|O', 'shape': (1,)}", "{'descr': '<i4'}",
		"{'descr': '|u1', 'fortran_order': True, 'shape': (2, 2)}", "{'descr': '|u1', 'shape': (-2, -2)}",
	} {
		if _, err := DecodeNPY(npy(header, "1234")); err == nil {
			t.Errorf("%s was accepted", header)
		}
	}
}

func FuzzNPY(f *testing.F) {
	f.Add(EncodeNPY(Array{Type: F32, Shape: []int{2}, Data: make([]byte, 8)}))
	f.Fuzz(func(t *testing.T, file []byte) {
		if a, err := DecodeNPY(file); err == nil {
			if size, _ := ShapeBytes(a.Type, a.Shape); size != len(a.Data) {
				t.Errorf("%v of %v in %d bytes", a.Shape, a.Type, len(a.Data))
			}
		}
	})
}

func TestPNG(t *testing.T) {
	floats := F32.Append(F32.Append(nil, F32.Round(0.5)), F32.Round(7))
	for _, c := range []struct {
		in   Array
		want []byte
	}{
		{Array{F32, []int{1, 2}, floats}, []byte{128, 128, 128, 255, 255, 255, 255, 255}},
		{Array{U32, []int{1, 2}, []byte{1, 2, 3, 4, 5, 6, 7, 8}}, []byte{1, 2, 3, 4, 5, 6, 7, 8}},
		{Array{U8, []int{1, 2, 3}, []byte{1, 2, 3, 4, 5, 6}}, []byte{1, 2, 3, 255, 4, 5, 6, 255}},
	} {
		file, err := EncodePNG(c.in)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := DecodePNG(file); err != nil || !cmp.Equal(got, Array{U8, []int{1, 2, 4}, c.want}) {
			t.Errorf("%v came back as %v, %v", c.in, got, err)
		}
	}
}
