package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

// writeArray writes numbers as a .npy file or as a picture, as its name says.
func (s *sandbox) writeArray(name string, t datafile.Type, values string, shape ...int) {
	s.Helper()
	a, err := t.ParseList(values)
	a.Shape = shape
	data := datafile.EncodeNPY(a)
	if err == nil && strings.HasSuffix(name, ".png") {
		data, err = datafile.EncodePNG(a)
	}
	if err != nil {
		s.Fatal(err)
	}
	s.write(name, data)
}

func TestKernelArgumentsKeepTheirMeaning(t *testing.T) {
	for _, producer := range []string{"backend", "translator"} {
		t.Run(producer, func(t *testing.T) {
			s := newSandbox(t)
			s.writeArray("doubles.npy", datafile.F64, "5,1,2,3", 1, 1, 4)
			s.writeArray("longs.npy", datafile.I64, "5,1,2,3", 1, 1, 4)
			run := "run typed.cl --groups 1 --local 1 --producer " + producer + " --entry "
			for line, want := range map[string]string{
				"floats --arg doubles.npy --arg i32:2 --print 0":            "10 1 2 3",
				"floats --arg raw:u32:0x3f800000 --arg f64:2 --print 0=f32": "2",
				"floats --arg f32:3 --arg 5e-1 --print 0":                   "1.5",
				"longs --arg i32:1 --arg -4 --print 0":                      "-3",
				"longs --arg i64:-1,2 --arg i32:-2 --print 0":               "-3 2",
				"pairs --arg i32:1+f64:2 --arg i64:1,2 --print 0":           "[0].0 = 2\n[0].1 = 4",
				"bytes --arg longs.npy --print 0=u8":                        "5 6 2 3",
				"anything --arg u32:2+f32:1 --print 0=f32":                  "3e-45 3",
				"punned --arg u16:1,2,3,4 --print 0=u16":                    "9 2 3 4",
				"negates --arg f32:1,2 --print 0=f32":                       "2 -2",
				"negates --arg raw:u16:0,0x3f80,0,0x4000 --print 0=f32":     "2 -2",
				"offset --arg f32:1,2 --arg i32:4 --print 0=f32":            "1 4",
				"colour --arg longs.npy --arg zero:16 --print 1":            "(5 1 2 3)",
				"counts --arg doubles.npy --arg zero:16 --print 1":          "(5 1 2 3)",
			} {
				s.prints(run+line, want+"\n")
			}
			s.expect(run+"longs --arg f32:1 --arg i32:1", statusFailed, "it takes i32, not f32")
			s.expect(run+"negates --arg doubles.npy", statusFailed, "uses it as f32 or u32, not f64")
			s.expect(run+"offset --arg doubles.npy --arg i32:4", statusFailed, "uses it as f32, not f64")
			s.expect(run+"offset --arg i32:1,2 --arg i32:4", statusFailed, "uses it as f32, not i32")
			s.expect(run+"bytes --arg i32:1,300", statusFailed, "300 is no value of i8")
			s.expect(run+"colour --arg image:r32ui,1x1 --arg zero:16", statusFailed, "used as f32, which those of R32_UINT are not")
		})
	}
}

func TestOtherFormatsAreNotReadAsBytes(t *testing.T) {
	s := newSandbox(t)
	const run = "run typed.cl --groups 1 --local 1 --entry bytes --arg "
	for _, name := range []string{"a.csv", "a.NPZ", "a.txt"} {
		s.write(name, []byte("1,2"))
		s.expect(run+name, statusFailed, "not supported")
		s.prints(run+"raw:"+name+" --print 0=u8", "49 93 50\n")
	}
	s.writeArray("no-extension", datafile.F64, "1,2", 2)
	s.prints(run+"no-extension --print 0=u8", "1 3\n")
	s.expect(run+"u8:1,2 --save 0=out.csv", statusUsage, "not supported")
}

func TestPicturesKeepTheirColours(t *testing.T) {
	s := newSandbox(t)
	s.writeArray("orange.png", datafile.U8, "255,51,0", 1, 1, 3)
	s.writeArray("deep.png", datafile.U16, "255,65534,1", 1, 1, 3)
	const run = "run texel.comp --groups 1 --bind colour=zero:16 --bind picture=sampler:nearest+"
	for _, format := range []string{"B8G8R8A8_UNORM", "rgba16", "rgba32f"} {
		s.prints(run+"image:"+format+"+orange.png --print colour", "1 0.2 0 1\n")
	}
	s.expect(run+"image:r8+orange.png", statusFailed, "uses green, which R8_UNORM does not hold")
	for _, image := range []string{"", "image:rgba32f+"} {
		s.prints(run+image+"deep.png --save picture=out.png", "")
		want, _ := datafile.DecodePNG(s.read("deep.png"))
		if got, err := datafile.DecodePNG(s.read("out.png")); err != nil || got.Type != datafile.U16 || !cmp.Equal(got, want) {
			t.Errorf("through %q it became %v, %v", image, got, err)
		}
	}
}

func TestGraphInputsKeepTheirMeaning(t *testing.T) {
	s := newSandbox(t)
	s.shell("true")
	s.writeArray("doubles.npy", datafile.F64, "3,4", 2)
	graph := strings.Replace(squares, "OUTPUT", "-", 1)
	s.write("floats.json", []byte(graph))
	s.write("unstated.json", []byte(strings.Replace(graph, "f32:1,2", "doubles.npy", 1)))
	s.write("stated.json", []byte(strings.Replace(graph, `"f32:1,2"`, `"doubles.npy", "type": "f32"`, 1)))
	s.prints("graph run floats.json --input x=doubles.npy", "y: 9 16\n")
	s.prints("graph run floats.json --input x=raw:u32:0x40000000,0", "y: 4 0\n")
	s.prints("graph run stated.json", "y: 9 16\n")
	s.expect("graph run unstated.json", statusFailed, "it takes f32, not f64")
}

func TestAGraphKeepsAPicturesDepth(t *testing.T) {
	s := newSandbox(t)
	s.shell("true")
	s.writeArray("deep.png", datafile.U16, "65535,257,0", 1, 1, 3)
	s.write("g.json", []byte(strings.NewReplacer("OUTPUT", "y.png", "[2]", "[1, 1, 4]", `"f32:1,2"`, `"deep.png", "type": "f32"`).Replace(squares)))
	s.prints("graph run g.json", "")
	want, _ := datafile.U16.ParseList("65535,1,0,65535")
	if got, err := datafile.DecodePNG(s.read("y.png")); err != nil || !cmp.Equal(got.Data, want.Data) {
		t.Errorf("the squares are %v, %v", got, err)
	}
}
