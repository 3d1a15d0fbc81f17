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
		"{'descr': '|u1', 'shape': (-2, -2)}",
	} {
		if _, err := DecodeNPY(npy(header, "1234")); err == nil {
			t.Errorf("%s was accepted", header)
		}
	}
}

func TestFortranOrder(t *testing.T) {
	got, err := DecodeNPY(npy("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3, 2)}", "agciekbhdjfl"))
	if err != nil || string(got.Data) != "abcdefghijkl" {
		t.Errorf("got %q, %v", got.Data, err)
	}
}

func TestConvert(t *testing.T) {
	for _, c := range []struct {
		from   Type
		values string
		to     Target
		want   string // or empty if it is refused
	}{
		{F64, "0.1,-inf", Target{Type: F32}, "0.1,-inf"}, {F64, "1e39", Target{Type: F32}, ""}, {F16, "1.5", Target{Type: F64}, "1.5"},
		{I64, "-3,16777216", Target{Type: F32}, "-3,16777216"}, {I64, "16777217", Target{Type: F32}, ""},
		{I64, "1152921504606846977", Target{Type: F32}, ""}, {I64, "1152921504606846976", Target{Type: F32}, "1152921504606846976"},
		{U32, "2", Target{Type: F32}, "2"}, {U32, "0x3f800000", Target{Type: F32}, ""}, {I32, "70000", Target{Type: F16}, ""},
		{F64, "-2,3", Target{Type: I32}, "-2,3"}, {F64, "2.5", Target{Type: I32}, ""}, {F64, "nan", Target{Type: I32}, ""},
		{F32, "1", Target{Type: U32}, ""}, {F16, "1,2", Target{Type: U32}, ""},
		{I64, "-128,127", Target{Type: I8}, "-128,127"}, {I64, "128", Target{Type: I8}, ""}, {I64, "-129", Target{Type: I8}, ""},
		{I32, "-1", Target{Type: U32}, ""}, {I32, "-1", Target{Type: I64}, "-1"}, {U64, "0x8000000000000000", Target{Type: I64}, ""},
		{I64, "-1,4294967294", Target{Type: U32, Signless: true}, "-1,-2"},
		{U8, "1", Target{Type: U32}, ""}, {U8, "1", Target{Type: F32}, ""}, {U8, "1", Target{Type: U32, Alone: true}, "1"},
	} {
		a, _ := c.from.ParseList(c.values)
		got, err := a.Convert(c.to)
		want, _ := got.Type.ParseList(c.want)
		if (err != nil) != (c.want == "") || err == nil && (got.Type.Size() != c.to.Type.Size() || !cmp.Equal(got, want)) {
			t.Errorf("%v:%s as %v gave %v, %v", c.from, c.values, c.to, got, err)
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
		{Array{Type: F32, Shape: []int{1, 2}, Data: floats}, []byte{128, 128, 128, 255, 255, 255, 255, 255}},
		{Array{Type: U32, Shape: []int{1, 2}, Data: []byte{1, 2, 3, 4, 5, 6, 7, 8}}, []byte{1, 2, 3, 4, 5, 6, 7, 8}},
		{Array{Type: U8, Shape: []int{1, 2, 3}, Data: []byte{1, 2, 3, 4, 5, 6}}, []byte{1, 2, 3, 255, 4, 5, 6, 255}},
	} {
		file, err := EncodePNG(c.in)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := DecodePNG(file); err != nil || !cmp.Equal(got, Array{Type: U8, Shape: []int{1, 2, 4}, Data: c.want, Meaning: Colours}) {
			t.Errorf("%v came back as %v, %v", c.in, got, err)
		}
	}
}
