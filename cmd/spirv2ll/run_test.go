package main

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

const runScale = "run scale.comp --groups 1 --push f32:2.5 --bind summary=zero:16 "

func TestRunPrintsByDeclaredType(t *testing.T) {
	s := newSandbox(t)
	for range 2 { // the second time from the cache
		s.prints(runScale+"--bind 0:0=f32:1,2+f32:3,4e+1 --print Values --print 0:1 --repeat 3 --stats stats.json",
			"2.5 5 7.5 100\ncount = 4\nends = 2.5 4\n")
	}
	s.prints(runScale+"--bind 0:0=zero:16 --spec STEP=-2 --print summary=i32", "-8 0 0 1082130432\n")
	var stats runStats
	if err := json.Unmarshal(s.read("stats.json"), &stats); err != nil || len(stats.DispatchMS) != 3 || stats.CompileMS <= 0 {
		t.Errorf("got %+v, %v", stats, err)
	}
}

func TestRunKernel(t *testing.T) {
	s := newSandbox(t)
	s.prints("run kernels.cl --entry add --groups 1 --local 2 --offset 1 --arg i32:1,2,3,4 --arg i32:-5 --print 0", "1 -3 -2 4\n")
	s.prints("run kernels.cl --entry greet --groups 2 --local 2 --threads 1", "0\n1\n2\n3\n")
}

func TestRunKeepsAnArraysTypeAndShape(t *testing.T) {
	s := newSandbox(t)
	s.write("in+put.npy", datafile.EncodeNPY(datafile.Array{Type: datafile.I32, Shape: []int{2, 1}, Data: []byte{1, 0, 0, 0, 2, 0, 0, 0}}))
	s.prints("run kernels.cl --entry add --groups 2 --local 1 --arg in+put.npy --arg u32:5 --save 0=out.npy", "")
	want := datafile.Array{Type: datafile.I32, Shape: []int{2, 1}, Data: []byte{6, 0, 0, 0, 7, 0, 0, 0}}
	if got, err := datafile.DecodeNPY(s.read("out.npy")); err != nil || !cmp.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestRunTurnsAPictureIntoAPicture(t *testing.T) {
	s := newSandbox(t)
	picture, err := datafile.EncodePNG(datafile.Array{Type: datafile.U8, Shape: []int{1, 2, 3}, Data: []byte{0, 1, 2, 255, 254, 253}})
	if err != nil {
		t.Fatal(err)
	}
	s.write("in.png", picture)
	s.prints("run invert.comp --groups 2 --bind source=in.png --bind result=image:rgba8,2x1 --save result=out.png", "")
	want := datafile.Array{Type: datafile.U8, Shape: []int{1, 2, 4}, Data: []byte{255, 254, 253, 255, 0, 1, 2, 255}, Meaning: datafile.Colours}
	if got, err := datafile.DecodePNG(s.read("out.png")); err != nil || !cmp.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestRunNamesWhatIsWrong(t *testing.T) {
	s := newSandbox(t)
	const add = "run kernels.cl --entry add --groups 1 --local 1 --arg zero:4 "
	s.expect(runScale, statusFailed, "binding 0:0 (values): nothing is bound")
	s.expect(runScale+"--bind valeus=zero:16", statusFailed, `did you mean "values"?`)
	s.expect(runScale+"--bind values=1,2.5", statusUsage, "as in f32:1,2.5")
	s.expect(runScale+"--bind 0:0=f23:1", statusUsage, "none of zero")
	s.expect(runScale+"--bind 0:0=zero:16 --save 0:0=out.png", statusUsage, "give the buffer a shape")
	s.expect(runScale+"--bind 0:0=zero:16 --print sumnary", statusUsage, `did you mean "summary"?`)
	s.expect(add+"--arg f32:1", statusFailed, "it takes i32, not f32")
	s.expect("run kernels.cl --entry add --groups 1", statusFailed, "needs a local size")
	s.expect("run kernels.cl --groups 1 --local 1", statusFailed, "add, greet")
}
