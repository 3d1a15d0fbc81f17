package runarg

import (
	"os"
	"regexp"
	"testing"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// FuzzSpellings binds a source to a buffer and to an image, and expects and saves what it gave. Its one file is in memory.
func FuzzSpellings(f *testing.F) {
	picture, _ := datafile.EncodePNG(datafile.Array{Type: datafile.U8, Shape: []int{1, 2, 4}, Data: []byte("pictures")})
	f.Add("f32:1,2e+1+zero:2:u32+raw:u8:0xff", "f32:1,20,0,0", "1e-3,4ulp,1%", picture)
	f.Add(`[{"x": 1.5, "id": 2}]`, "elements:1", "1e-2rel", []byte("{}"))
	f.Add("image:B5G6R5_UNORM_PACK16,2x1+file+sampler:linear", "file", "2/255,1px", picture)
	f.Add("image:rg16f,2x2,layers=2,levels=2", "zero:40", "1", datafile.EncodeNPY(datafile.Array{Type: datafile.F64, Shape: []int{1, 1}, Data: make([]byte, 8)}))
	number := func(name string) *spirv.DataType { return &spirv.DataType{Kind: spirv.DataScalar, Name: name, Size: 4} }
	item := &spirv.DataType{Kind: spirv.DataStruct, Size: 8, Members: []spirv.Member{{Name: "x", Type: number("f32")}, {Name: "id", Offset: 4, Type: number("u32")}}}
	entry := &spirv.EntryPoint{Bindings: []spirv.Binding{
		{Type: &spirv.DataType{Kind: spirv.DataStruct, Members: []spirv.Member{{Name: "items", Type: &spirv.DataType{Kind: spirv.DataArray, Stride: 16, Element: item}}}}},
		{Binding: 1, Type: &spirv.DataType{Kind: spirv.DataImage, Element: number("f32")}},
	}}
	// A run's memory lasts as long as its process, so this asks for little.
	isLarge := regexp.MustCompile(`(zero|elements|image):[^+]*([,:x=]\d\d\d|(\d\d.*){3})|(zero|elements):\d\d\d|(x.*){3}`)
	f.Fuzz(func(t *testing.T, given, expected, tolerance string, file []byte) {
		var within Tolerance
		if within.Set(tolerance) != nil || isLarge.MatchString(given) || isLarge.MatchString(expected) {
			return
		}
		for _, key := range []string{"0:0", "0:1"} {
			s := &Set{
				Params:  []compute.Param{{Arg: -1}, {Arg: -1, Binding: 1, Kind: compute.KindImage}},
				Reflect: func() *spirv.EntryPoint { return entry },
				ReadFile: func(path string) ([]byte, error) {
					if path != "file" && path != "file.json" {
						return nil, os.ErrNotExist
					}
					return file, nil
				},
			}
			if s.Bind(key+"="+given) != nil {
				continue
			}
			if check, err := s.Expect(key+"="+expected, within); err == nil {
				_ = check()
			}
			for _, name := range []string{"a.npy", "a.json", "a.png"} {
				if _, contents, err := s.Save(key + "=" + name); err == nil {
					if data, err := contents(); err == nil && len(data) == 0 {
						t.Errorf("%s is empty", name)
					}
				}
			}
		}
	})
}
