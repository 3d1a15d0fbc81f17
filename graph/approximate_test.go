package graph_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/x448/float16"

	"github.com/spirv2ll/spirv2ll/graph"
)

func TestThinnedLoopsAreRescaled(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		node string
		how  graph.Approximation
		want []float32 // of x = 1, 2, 3 and so on
	}{
		{"sums n i32:9", graph.Approximation{}, []float32{1045, 9, 6}},
		{"sums n i32:9", graph.Approximation{Perforate: 3}, []float32{1000 + (2+5+8)*3, 8, 6}},
		{"sums n i32:10", graph.Approximation{Perforate: 3}, []float32{1000 + (1+4+7+10)*2.5, 10, 6}},
		{"sums n i32:12", graph.Approximation{Sample: 4}, []float32{1000 + (1+2+3)*4, 3, 8}},
		{"sums n i32:-5", graph.Approximation{Perforate: 2}, []float32{1000, -1, 0}},
		{"sum_last n i32:12", graph.Approximation{Perforate: 4}, []float32{(2 + 6 + 10) * 4}},
		{"sum_last n i32:1", graph.Approximation{Sample: 2}, []float32{1}},
	} {
		g := cases(t, c.node+" in x out y").Output("y", "f32", 3*64)
		g.Nodes[0].Approximate = c.how
		got := floatsOf(run(t, compile(t, g, graph.Options{}), graph.Buffers{"x": bytesOf(tabulate(64, counting))})["y"])
		got = got[:len(c.want)]
		if !slices.Equal(got, c.want) {
			t.Errorf("%s with %+v gives %v, want %v", c.node, c.how, got, c.want)
		}
	}
}

// The bounds are those that docs/graph.md gives.
func TestErrorOfEachDegree(t *testing.T) {
	t.Parallel()
	x := tabulate(4096, func(i int) float32 { return float32(i+1) / 512 })
	for _, c := range []struct {
		how         graph.Approximation
		least, most float64
	}{
		{graph.Approximation{MathDegree: 2}, 1e-3, 2e-2},
		{graph.Approximation{MathDegree: 3}, 1e-4, 3e-3},
		{graph.Approximation{MathDegree: 4}, 1e-5, 5e-4},
		{graph.Approximation{MathDegree: 5}, 1e-6, 1e-4},
		{graph.Approximation{FastMath: true}, 0, 2e-6},
	} {
		g := cases(t, "functions in x out y").Input("x", "f32", len(x)).Output("y", "f32", 8*len(x))
		g.Nodes[0].Groups, g.Nodes[0].Approximate = []uint32{uint32(len(x) / 16)}, c.how
		got, worst := floatsOf(run(t, compile(t, g, graph.Options{}), graph.Buffers{"x": bytesOf(x)})["y"]), 0.0
		for i := range x {
			x := float64(x[i])
			for j, want := range [...]float64{math.Exp(x), math.Log(x), math.Sin(-x), math.Cos(x), math.Tanh(x - 4), math.Pow(x, 1.7), math.Exp2(-x), x / 3} {
				worst = max(worst, math.Abs(float64(got[8*i+j])-want)/max(1, math.Abs(want)))
			}
		}
		t.Logf("%+v: %.2g", c.how, worst)
		if !(worst >= c.least && worst <= c.most) {
			t.Errorf("%+v has the error %g, want %g to %g", c.how, worst, c.least, c.most)
		}
	}
}

func TestHalfRoundsOnlyWhatStaysInMemory(t *testing.T) {
	t.Parallel()
	const gain = float32(0.3)
	for consumer, want := range map[string]func(int) float32{
		"mirror": func(i int) float32 { return float16.Fromfloat32(gain * float32(63-i)).Float32() },
		"copy":   func(i int) float32 { return gain * float32(i) },
	} {
		g := cases(t, fmt.Sprint("fill_scaled out t gain f32:", gain), consumer+" in t out y")
		g.Nodes[0].Approximate.Half = true
		checkY(t, compile(t, g, graph.Options{}), want)
	}
}

func TestHalfKeepsRobustBounds(t *testing.T) {
	t.Parallel()
	g := example(t, "chain").Intermediate("scaled", "f32", 990)
	g.Nodes[0].Approximate.Half = true
	p := compile(t, g, graph.Options{NoFusion: true})
	got := floatsOf(run(t, p, graph.Buffers{"x": bytesOf(tabulate(1000, func(int) float32 { return 0.25 }))})["y"])
	if !strings.Contains(report(p), "half precision") || got[989] != 2 || got[990] != 2.5 {
		t.Errorf("y ends in %v\n%s", got[988:], report(p))
	}
}

func TestTuningIsSavedCheckedAndApplied(t *testing.T) {
	t.Parallel()
	g := cases(t, "sum_last in x out y n i32:4096").Input("x", "f32", 4096).Output("y", "f32", 64)
	g.Nodes[0].Name = `<b>&"`
	ramp := func(start float32) graph.Buffers {
		return graph.Buffers{"x": bytesOf(tabulate(4096, func(i int) float32 { return start + float32(i) }))}
	}
	tuning, err := graph.Tune(t.Context(), g, graph.TuneOptions{Metric: graph.RelativeError, Limit: 0.01, Samples: []graph.Buffers{ramp(0), ramp(9)}, Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	checkWellFormed(t, tuning.Plot())
	i := slices.IndexFunc(tuning.Trials, func(trial graph.Trial) bool { return trial.Nodes[g.Nodes[0].Name].Sample == 2 })
	if i < 0 || math.Abs(tuning.Trials[i].Value-0.5) > 0.001 || tuning.Choice.Value > 0.01 || tuning.Checked > 0.01 {
		t.Fatalf("the tuning is %+v", tuning)
	}
	tuning.Choice = tuning.Trials[i] // which is fastest is for the benchmarks
	tuning, err = graph.ParseTuning(marshal(t, tuning))
	if err != nil {
		t.Fatal(err)
	}
	if got := floatsOf(run(t, compile(t, g, graph.Options{Tuning: tuning}), ramp(0))["y"])[0]; got != 2047*2048 {
		t.Errorf("the tuned sum is %v", got)
	}
	g.Nodes[0].Args["n"] = "i32:100"
	if _, err := graph.Compile(t.Context(), g, graph.Options{Tuning: tuning}); err == nil || !strings.Contains(err.Error(), "tune it again") {
		t.Errorf("a stale tuning gives %v", err)
	}
	_, err = graph.Tune(t.Context(), g, graph.TuneOptions{Metric: graph.PSNR, Limit: 40, Samples: []graph.Buffers{ramp(0), ramp(0)}})
	if err == nil || !strings.Contains(err.Error(), "is the same as") {
		t.Errorf("equal samples give %v", err)
	}
}
