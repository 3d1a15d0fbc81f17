package graph_test

import (
	"math"
	"testing"
	"time"

	"github.com/spirv2ll/spirv2ll/graph"
)

// race runs two programs by turns, and reports the best time of each and their ratio.
func race(b *testing.B, slow, fast *graph.Program, given graph.Buffers) {
	best := [2]time.Duration{math.MaxInt64, math.MaxInt64}
	for b.Loop() {
		for i, p := range [...]*graph.Program{slow, fast} {
			start := time.Now()
			run(b, p, given)
			best[i] = min(best[i], time.Since(start))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(best[0].Seconds()*1e3, "ms-before")
	b.ReportMetric(best[1].Seconds()*1e3, "ms-after")
	b.ReportMetric(best[0].Seconds()/best[1].Seconds(), "speedup")
}

// BenchmarkFusion is the chain example on buffers of 64 MiB, apart and fused.
func BenchmarkFusion(b *testing.B) {
	const n = 1 << 24
	g := example(b, "chain").Input("x", "f32", n).Output("y", "f32", n)
	for _, name := range []string{"scaled", "squared", "flipped"} {
		g.Intermediate(name, "f32", n)
	}
	for i := range g.Nodes {
		g.Nodes[i].Groups = []uint32{n / 256}
	}
	given := graph.Buffers{"x": bytesOf(tabulate(n, func(i int) float32 { return float32(i%100) / 50 })), "y": make([]byte, 4*n)}
	race(b, compile(b, g, graph.Options{NoFusion: true}), compile(b, g, graph.Options{}), given)
}

// BenchmarkTuning is the photo example, exact and tuned to 40 dB. Both are fused.
func BenchmarkTuning(b *testing.B) {
	g := example(b, "photo")
	tuning, err := graph.Tune(b.Context(), g, graph.TuneOptions{Metric: graph.PSNR, Limit: 40})
	if err != nil {
		b.Fatal(err)
	}
	exact := compile(b, g, graph.Options{})
	race(b, exact, compile(b, g, graph.Options{Tuning: tuning}), run(b, exact, nil))
	b.ReportMetric(tuning.Choice.Value, "dB-tuned")
	b.ReportMetric(tuning.Checked, "dB-held-back")
}
