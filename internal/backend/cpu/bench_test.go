package cpu_test

import (
	"testing"
	"time"
)

// BenchmarkWidth reports how many times as fast as one lane the chosen width is.
func BenchmarkWidth(b *testing.B) {
	const repeats = "uint sum = 0; for (uint k = 0; k < 256; k++) "
	for _, p := range []program{
		{name: "contiguous", glsl: repeats + "sum += src[i + k] * k; dst[i] = sum;"},
		{name: "clamped", glsl: repeats + "sum += src[min(i + k, p.x)]; dst[i] = sum;"},
		{name: "rows", glsl: "uint sum = 0; for (uint k = 0; k < p.y; k++) sum += src[lid * p.y + k]; dst[i] = sum;"},
		{name: "gathered", glsl: repeats + "sum += src[(sum + i * k) % 4096]; dst[i] = sum;"},
		{name: "divergent", glsl: "uint n = 0; for (uint x = i + 1; x != 1; n++) x = x % 2 == 0 ? x / 2 : 3 * x + 1; dst[i] = n;"},
		inBothFlavours(program{name: "barriers", both: repeats + "{ tile[lid] = sum + k; barrier(); sum = tile[63 - lid]; barrier(); } dst[i] = sum;"}),
	} {
		b.Run(p.name, func(b *testing.B) {
			p.local = 64
			module, src, dst := p.sources()[0].compile(b), make([]uint32, words), make([]uint32, words)
			var spent [2]time.Duration
			var run [2]func()
			for lanes := range run {
				kernel := p.compile(b, module, configuration{lanes: lanes})
				run[lanes] = func() {
					start := time.Now()
					if err := dispatch(b, kernel, 48, src, dst, parameters{3000, 64}); err != nil {
						b.Fatal(err)
					}
					spent[lanes] += time.Since(start)
				}
			}
			for b.Loop() {
				run[0]()
				run[1]()
			}
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "x-one-lane")
		})
	}
}
