package picture

import (
	"math"
	"slices"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

func TestCompare(t *testing.T) {
	shape := []int{1, 2, 4}
	want := datafile.Array{Type: datafile.U8, Shape: shape, Data: []byte{0, 128, 255, 255, 10, 20, 30, 255}}
	got := datafile.Array{Type: datafile.U8, Shape: shape, Data: []byte{1, 128, 255, 255, 10, 23, 30, 255}}
	for steps, wrong := range []int{2, 1, 1, 0} {
		d, err := Compare(got, want, float64(steps)/255)
		if err != nil || d.Wrong != wrong || d.X != 1 || d.Y != 0 {
			t.Fatalf("within %d steps: %v, %v", steps, d, err)
		}
		if isRed := d.Picture.Data[4] > d.Picture.Data[5]; isRed != (wrong > 0) {
			t.Errorf("within %d steps the difference is %v", steps, d.Picture.Data)
		}
	}
	floats := datafile.Array{Type: datafile.F32, Shape: shape}
	for _, x := range []float64{-1, 0.501, 7, 1, 10.0 / 255, 20.2 / 255, 30.0 / 255, 1} {
		floats.Data = datafile.F32.Append(floats.Data, datafile.F32.Round(x))
	}
	if d, err := Compare(floats, want, 0); err != nil || d.Wrong != 0 {
		t.Errorf("floats differ from their own picture: %v, %v", d, err)
	}
	broken := datafile.Array{Type: datafile.F32, Shape: shape, Data: slices.Clone(floats.Data)}
	datafile.F32.Store(broken.Data, datafile.F32.Round(math.NaN()))
	if d, err := Compare(broken, floats, 100); err != nil || d.Wrong != 1 {
		t.Errorf("a NaN passes for a number: %v, %v", d, err)
	}
	got.Shape = []int{2, 1, 4}
	if _, err := Compare(got, want, 1); err == nil {
		t.Error("pictures of two sizes are compared")
	}
}
