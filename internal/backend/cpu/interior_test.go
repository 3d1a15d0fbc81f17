package cpu_test

import (
	"strings"
	"testing"
)

func TestEdgesOfAGrid(t *testing.T) {
	// Each run has subgroups inside, at an edge, and past the end.
	sizes := []parameters{{100, 9}, {333, 3}, {1, 900}, {64, 16}}
	inGrid := func(value func(src []uint32, x, y, width, height int) uint32) func([]uint32, parameters, uint32) uint32 {
		return func(src []uint32, p parameters, i uint32) uint32 {
			if i/p[0] >= p[1] {
				return untouched
			}
			return value(src, int(i%p[0]), int(i/p[0]), int(p[0]), int(p[1]))
		}
	}
	const place = `int w = (int)(p.x), h = (int)(p.y), x = (int)(i % p.x), y = (int)(i / p.x); if (y >= h) return; uint sum = 0;`
	programs := []program{{
		name: "skipped taps", fires: "interior:",
		both: `for (int dy = -1; dy <= 1; dy++) for (int dx = -2; dx <= 2; dx++)
			if (x + dx >= 0 && x + dx < w && y + dy >= 0 && y + dy < h) sum += src[(y + dy) * w + x + dx];`,
		want: inGrid(func(src []uint32, x, y, width, height int) (sum uint32) {
			for row := max(y-1, 0); row <= min(y+1, height-1); row++ {
				for column := max(x-2, 0); column <= min(x+2, width-1); column++ {
					sum += src[row*width+column]
				}
			}
			return sum
		}),
	}, {
		name: "clamped taps", fires: "interior:",
		both: `for (int d = -3; d <= 3; d++) for (int k = 0; k < 4; k++) sum += src[clamp(y - d, 0, h - 1) * w + clamp(x + d * k, 0, w - 1)];`,
		want: inGrid(func(src []uint32, x, y, width, height int) (sum uint32) {
			for d := -3; d <= 3; d++ {
				for k := range 4 {
					sum += src[min(max(y-d, 0), height-1)*width+min(max(x+d*k, 0), width-1)]
				}
			}
			return sum
		}),
	}, {
		name: "a torus", fires: "interior:",
		both: `for (int k = 0; k < 2400; k += 100)
			sum += src[k + y * w + (x == 0 ? w - 1 : x - 1)] - src[k + y * w + (x + 1) % w] ^ src[k + (y + 1 < h ? y + 1 : 0) * w + x];`,
		want: inGrid(func(src []uint32, x, y, width, height int) (sum uint32) {
			for k := 0; k < 2400; k += 100 {
				sum += src[k+y*width+(x+width-1)%width] - src[k+y*width+(x+1)%width] ^ src[k+(y+1)%height*width+x]
			}
			return sum
		}),
	}}
	for i, p := range programs {
		p.local, p.groups, p.runs = 64, 18, sizes
		p.opencl = place + p.both + "dst[i] = sum;"
		p.glsl, p.both = strings.ReplaceAll(p.opencl, "(int)", "int"), ""
		programs[i] = p
	}
	runAll(t, programs)
}
