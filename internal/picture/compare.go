package picture

import (
	"fmt"
	"math"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

// Difference is how a picture differs from the one that was expected. Channels run from 0 to 1.
type Difference struct {
	// Wrong counts the pixels with a channel that is beyond the tolerance, of Pixels in all.
	Wrong, Pixels int
	// Worst is the greatest distance in a channel. It is at X and Y, which has the colour Got in place of Want.
	Worst     float64
	X, Y      int
	Got, Want [4]float64
	// Picture has the wrong pixels in red, the brighter the worse, on a dim grey copy of the expected one.
	Picture datafile.Array
}

// Compare takes two arrays of height × width × 4 channels, as Colours and datafile.DecodePNG give them.
// Floats are first rounded to the steps of a picture of integers, as saving them would.
func Compare(got, want datafile.Array, tolerance float64) (*Difference, error) {
	for _, a := range [...]datafile.Array{got, want} {
		if len(a.Shape) != 3 || a.Shape[2] != 4 || a.Type != datafile.U8 && a.Type != datafile.U16 && !a.Type.IsFloat() {
			return nil, fmt.Errorf("a picture is HEIGHTxWIDTHx4 of u8, u16 or floats, not %v of %v", a.Shape, a.Type)
		}
	}
	if !slices.Equal(got.Shape, want.Shape) {
		return nil, fmt.Errorf("expected a picture of %dx%d, got one of %dx%d", want.Shape[1], want.Shape[0], got.Shape[1], got.Shape[0])
	}
	d := &Difference{Pixels: got.Shape[0] * got.Shape[1]}
	d.Picture = datafile.Array{Type: datafile.U8, Shape: got.Shape, Meaning: datafile.Colours, Data: make([]byte, 0, 4*d.Pixels)}
	for i := range d.Pixels {
		g, w, worst := colourAt(got, i), colourAt(want, i), 0.0
		for c := range g {
			if got.Type.IsFloat() && !want.Type.IsFloat() {
				g[c] = toSteps(g[c], float64(want.Type.Mask()))
			}
			worst = max(worst, distance(g[c], w[c]))
		}
		if worst > d.Worst {
			d.Worst, d.X, d.Y, d.Got, d.Want = worst, i%got.Shape[1], i/got.Shape[1], g, w
		}
		const slack = 1e-12 // so that a tolerance of n/255 admits n steps
		grey := byte(toSteps((w[0]+w[1]+w[2])/3, 1<<8) * 64)
		shown := [4]byte{grey, grey, grey, math.MaxUint8}
		if worst > tolerance+slack {
			d.Wrong++
			shown = [4]byte{128 + byte(127*min(worst*8, 1)), 0, 0, math.MaxUint8}
		}
		d.Picture.Data = append(d.Picture.Data, shown[:]...)
	}
	return d, nil
}

func colourAt(a datafile.Array, pixel int) (value colour) {
	for c := range value {
		value[c] = a.Type.Float(a.Type.Load(a.Data[(4*pixel+c)*a.Type.Size():]))
		if !a.Type.IsFloat() {
			value[c] /= float64(a.Type.Mask())
		}
	}
	return value
}

func toSteps(x, steps float64) float64 {
	if x > 0 { // and so not NaN
		return math.Round(min(x, 1)*steps) / steps
	}
	return 0
}

// distance lets only a NaN stand for a NaN.
func distance(got, want float64) float64 {
	switch {
	case got == want, math.IsNaN(got) && math.IsNaN(want):
		return 0
	case math.IsNaN(got - want):
		return math.Inf(1)
	}
	return math.Abs(got - want)
}

// String describes the worst pixel.
func (d *Difference) String() string {
	return fmt.Sprintf("%d of %d pixels differ; the worst, by %.3g, is at %d,%d: expected %.4g, got %.4g", d.Wrong, d.Pixels, d.Worst, d.X, d.Y, d.Want, d.Got)
}
