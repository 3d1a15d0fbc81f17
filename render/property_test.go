package render_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/render"
)

// sheet is a grid of triangles that reaches past the picture. Many of its vertices lie on samples, so that edges do.
func sheet(r *rand.Rand, c *canvas) (positions []vec4) {
	cell := []int{2, 5, 16, 90}[r.IntN(4)]
	columns, rows, grid := c.Width/cell+4, c.Height/cell+4, []float32{0.5, 0.125, 0.001}[r.IntN(3)]
	var points []vec4
	for i := range columns * rows {
		place := func(n int) float32 {
			return float32((n-1)*cell) + grid*float32(math.Round(float64((r.Float32()-0.5)*0.4*float32(cell)/grid)))
		}
		points = append(points, scaled(c.at(place(i%columns), place(i/columns), r.Float32()), float32(int(1)<<r.IntN(3))))
	}
	for i := range columns * (rows - 1) {
		if i%columns < columns-1 {
			round, first := []vec4{points[i], points[i+1], points[i+columns+1], points[i+columns]}, r.IntN(4)
			for _, corner := range []int{0, 1, 2, 0, 3, 2} { // one of each facing
				positions = append(positions, round[(first+corner)%4])
			}
		}
	}
	return positions
}

// room is an uneven ball round the eye, seen through a lens that may put its vertices far beyond the guard band.
func room(r *rand.Rand, _ *canvas) (positions []vec4) {
	const meridians, parallels = 7, 5
	focal, turn := math.Pow(4, 5*r.Float64()), 7*r.Float64()
	var points [parallels + 1][meridians]vec4
	for i := range points {
		for j := range meridians {
			up, round, radius := math.Pi*float64(i)/parallels, turn+2*math.Pi*float64(j)/meridians, 2+r.Float64()/4
			x, y, z := radius*math.Sin(up)*math.Cos(round), radius*math.Cos(up), radius*math.Sin(up)*math.Sin(round)
			y, z = y*math.Cos(turn)-z*math.Sin(turn), y*math.Sin(turn)+z*math.Cos(turn)
			points[i][j] = vec4{float32(focal * x), float32(focal * y), float32(z - 0.1), float32(z)}
			if i%parallels == 0 {
				points[i][j] = points[i][0]
			}
		}
	}
	for n := range parallels * meridians {
		i, j, next := n/meridians, n%meridians, (n+1)%meridians
		positions = append(positions, points[i][j], points[i][next], points[i+1][next], points[i][j], points[i+1][next], points[i+1][j])
	}
	return positions
}

func TestAdjacentTrianglesCoverEachSampleOnce(t *testing.T) {
	for seed, way := range []struct{ samples, lanes int }{{1, 0}, {4, 0}, {1, 4}, {1, 64}} {
		t.Run(fmt.Sprint(way), func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(uint64(seed), 18))
			c := newCanvas(t, passOn, `void main() { colour = vec4(1); }`, render.State{Samples: way.samples, Colours: adding}, compute.Options{Lanes: way.lanes}, 301, 67)
			for round := range 60 {
				d := of([]func(*rand.Rand, *canvas) []vec4{sheet, room}[round%2](r, c), nil)
				d.Clear = &render.Clear{}
				c.draw(d)
				if i := slices.IndexFunc(view[vec4](c.Colours[0]), func(v vec4) bool { return v != vec4{1, 1, 1, 1} }); i >= 0 {
					t.Fatalf("round %d: sample %d is covered %v times", round, i, view[vec4](c.Colours[0])[i])
				}
			}
		})
	}
}

// confetti is small triangles on top of each other, more than a round of a draw takes.
func confetti(c *canvas) render.Draw {
	r := rand.New(rand.NewPCG(1, 2))
	var positions, data []vec4
	for range 40000 {
		x, y, size := r.Float32()*float32(c.Width), r.Float32()*float32(c.Height), 9*r.Float32()
		for range 1 + r.IntN(2)*r.IntN(2)*2 {
			for range 3 {
				positions = append(positions, scaled(c.at(x+size*(r.Float32()-0.5), y+size*(r.Float32()-0.5), r.Float32()), 1+r.Float32()))
				data = append(data, vec4{r.Float32(), r.Float32(), r.Float32(), r.Float32()})
			}
		}
	}
	return of(positions, data)
}

// Blending by one and zero changes no colour, but keeps fragments from being packed.
func TestThePictureDependsNeitherOnThreadsNorOnPacking(t *testing.T) {
	const costly = `layout(location = 0) in vec4 v; void main() {
		vec4 x = v + vec4(gl_FrontFacing, gl_PrimitiveID % 7, gl_FragCoord.z, gl_FragCoord.w) + gl_FragCoord.xyxy;
		for (int i = 0; i < 3; i++) x = 2 + sin(x.yzwx) * cos(x) + normalize(x);
		%s
		colour = x; }`
	replacing := &render.Blend{Colour: render.Equation{Source: render.One}, Alpha: render.Equation{Source: render.One}}
	less := render.Depth{Test: true, Write: true, Compare: compute.CompareLess}
	for name, way := range map[string]struct {
		more, format string
		depth        render.Depth
		options      compute.Options
	}{
		"in order":    {"if (v.x < 0.3) discard;", floats, render.Depth{}, compute.Options{}},
		"bytes":       {"x = fract(x);", "R8G8B8A8_UNORM", render.Depth{}, compute.Options{Lanes: 4, Tune: "sse"}},
		"derivatives": {"x += dFdx(x) + dFdyCoarse(v);", floats, less, compute.Options{Tune: "avx512"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var first *render.Target
			for _, blend := range []*render.Blend{replacing, nil} {
				var isPacked atomic.Bool
				way.options.PassRemarks = func(remark spirv2ll.Remark) {
					if strings.Contains(remark.Message, "packed") {
						isPacked.Store(true)
					}
				}
				state := render.State{Colours: []render.Colour{{Format: way.format, Blend: blend}}, DepthFormat: "D32_SFLOAT", Depth: way.depth}
				c := newCanvas(t, passOn, strings.Replace(costly, "%s", way.more, 1), state, way.options, 299, 71)
				d := confetti(c)
				for _, d.Threads = range []int{1, 3, 20} {
					d.Clear = &render.Clear{Depth: 1}
					c.draw(d)
					if first == nil {
						first = &render.Target{Colours: [][]byte{bytes.Clone(c.Colours[0])}, Depth: bytes.Clone(c.Depth)}
					}
					if !bytes.Equal(c.Colours[0], first.Colours[0]) || !bytes.Equal(c.Depth, first.Depth) || isPacked.Load() != (blend == nil) {
						t.Fatalf("with %d threads, packed: %t, the picture is another", d.Threads, isPacked.Load())
					}
				}
			}
		})
	}
}
