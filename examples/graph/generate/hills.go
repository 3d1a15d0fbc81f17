package main

import (
	"math"
	"math/rand/v2"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

const width, height = 256, 192

// ripples returns a sum of waves, each finer and weaker than the last.
func ripples(random *rand.Rand, wavelength float64) func(x, y float64) float64 {
	var phases, angles [7]float64
	for i := range phases {
		phases[i], angles[i] = 2*math.Pi*random.Float64(), 2*math.Pi*random.Float64()
	}
	return func(x, y float64) (sum float64) {
		for i, phase := range phases {
			along := x*math.Cos(angles[i]) + y*math.Sin(angles[i])
			sum += math.Pow(0.65, float64(i)) * math.Sin(phase+along*math.Pow(1.8, float64(i))*2*math.Pi/wavelength)
		}
		return sum
	}
}

// hills paints dark ridges against a bright sky.
func hills(seed uint64) datafile.Array {
	random := rand.New(rand.NewPCG(seed, 0))
	clouds, ground := ripples(random, 150), ripples(random, 90)
	ridges := [...]func(x, y float64) float64{ripples(random, 200), ripples(random, 170), ripples(random, 140)}
	sunX, sunY := 40+170*random.Float64(), 25+25*random.Float64()
	a := datafile.Array{Type: datafile.U8, Shape: []int{height, width, 3}}
	for i := range width * height {
		x, y := float64(i%width), float64(i/width)
		glow := 0.5/(1+math.Pow(math.Hypot(x-sunX, y-sunY)/14, 2)) + 0.04*clouds(x, 3*y)
		colour := [3]float64{0.5 + y/300 + glow, 0.62 + y/700 + glow, 0.85 - y/600 + glow/2}
		for n, ridge := range ridges {
			if depth := float64(n); y > 85+30*depth+10*ridge(x, 0) {
				shade := (0.34 - 0.11*depth) * (1 + 0.15*ground(x+50*depth, 2*y))
				colour = [3]float64{0.8 * shade, shade, (1.15 - 0.25*depth) * shade}
			}
		}
		for _, c := range colour {
			a.Data = append(a.Data, byte(math.Round(255*min(max(c, 0), 1))))
		}
	}
	return a
}
