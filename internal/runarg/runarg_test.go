package runarg

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func TestSources(t *testing.T) {
	for text, want := range map[string]datafile.Array{
		"u8:1,2+zero:2+i16:-1":  {Data: []byte{1, 2, 0, 0, 255, 255}},
		"zero:1+u8:0xfe+u8:+1":  {Data: []byte{0, 254, 1}},
		"f16:1e+0+f16:2":        {Type: datafile.F16, Data: []byte{0, 0x3c, 0, 0x40}},
		"zero:2x1:u16":          {Type: datafile.U16, Shape: []int{2, 1}, Data: make([]byte, 4)},
		"image:rg8,1x2":         {Type: datafile.U8, Shape: []int{2, 1, 2}, Data: make([]byte, 4)},
		"image:r16i,1x1+i16:-2": {Type: datafile.I16, Shape: []int{1, 1, 1}, Data: []byte{254, 255}},
	} {
		s, err := new(Set).load(place{param: -1}, text)
		if err != nil {
			t.Fatal(err)
		}
		for i := range s.Data {
			s.Data[i] = 9
		}
		s.restore()
		if !cmp.Equal(s.Array, want) {
			t.Errorf("%s is %v, want %v", text, s.Array, want)
		}
	}
}

func TestBadSpellings(t *testing.T) {
	for text, want := range map[string]string{
		"0:0":                       "SET:BINDING=SOURCE",
		"0:x=zero:4":                "not SET:BINDING",
		"a[1=zero:4":                "0:1[2]",
		"a=u8:256":                  "out of the range",
		"a=zero:-1":                 "zero:BYTES",
		"a=zero:9999999x9999999:u8": "too large",
		"a=local:4+zero:4":          "on its own",
		"a=sampler:liner":           `did you mean "linear"?`,
		"a=image:rgba8":             "needs a size",
		"a=address:b":               "nothing is bound to b",
		"a[1]=zero:4":               "a[0] is not given",
	} {
		s := &Set{ReadFile: os.ReadFile}
		err := s.Bind(text)
		if err == nil {
			_, err = s.Bindings()
		}
		if _, typed := errors.AsType[SyntaxError](err); !typed || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestAddressIsThatOfTheNamedBuffer(t *testing.T) {
	s := new(Set)
	if err := errors.Join(s.Buffer("table=zero:8"), s.Push("u32:1,2+address:table")); err != nil {
		t.Fatal(err)
	}
	if got, want := datafile.U64.Load(s.items[1].source.Data[8:]), compute.Buffer(s.items[0].source.Data).Address(); got != want {
		t.Errorf("got %#x, want %#x", got, want)
	}
}

func TestTypedDataIsRefusedWithoutTheModulesTypes(t *testing.T) {
	s := &Set{Reflect: func() *spirv.EntryPoint { return nil }}
	if err := s.Bind("a=f64:1"); err == nil || !strings.Contains(err.Error(), "raw:") {
		t.Errorf("got %v", err)
	}
	if err := errors.Join(s.Bind("a=raw:f64:1"), s.Bind("b=zero:2:f32")); err != nil {
		t.Error(err)
	}
}
