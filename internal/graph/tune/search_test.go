package tune

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

func output(t datafile.Type, shape []int, values ...float64) Output {
	a := datafile.Array{Type: t, Shape: shape}
	for _, x := range values {
		if t.IsFloat() {
			a.Data = t.Append(a.Data, t.Round(x))
		} else {
			a.Data = t.Append(a.Data, uint64(x))
		}
	}
	return Output{a, !t.IsFloat()}
}

func TestMetrics(t *testing.T) {
	floats := func(values ...float64) Output { return output(datafile.F32, []int{len(values) / 2, 2}, values...) }
	pixel := func(values ...float64) Output { return output(datafile.U8, []int{1, 1, 4}, values...) }
	for i, c := range []struct {
		metric     string
		exact, got Output
		want       float64
	}{
		{PSNR, pixel(9, 9, 9, 255), pixel(8, 10, 8, 255), 20 * math.Log10(255)},
		{PSNR, pixel(9, 9, 9, 255), pixel(9, 9, 9, 0), 0},
		{PSNR, floats(100, 0), floats(99, 1), 40},
		{PSNR, floats(1, math.NaN()), floats(1, math.NaN()), maxPSNR},
		{PSNR, floats(1, 2), floats(1, math.NaN()), 0},
		{RelativeError, floats(3, 4), floats(3, 3), 0.2},
		{RelativeError, floats(0, 0), floats(0, 0), 0},
		{RelativeError, floats(math.Inf(1), 0), floats(1, 0), maxRelativeError},
		{Agreement, floats(1, 2, 4, 3), floats(0, 9, 3, 4), 0.5},
		{Agreement, floats(2, 1), floats(math.NaN(), 1), 0},
	} {
		if got, err := (Bound{Metric: c.metric}).worst([]Output{c.exact}, []Output{c.got}); err != nil || !(math.Abs(got-c.want) < 1e-9) {
			t.Errorf("row %d gives %v, %v; want %v", i, got, err, c.want)
		}
	}
}

// model is a graph on a clock of its own. Perforating a node by N divides its
// time by N and adds N% of error, which for "fragile" is ten times that on the last sample.
// Two runs in three are held up by other work.
type model struct {
	choice Choice
	clock  *time.Time
	noise  *rand.Rand
}

func (m model) Run(sample int) ([]Output, error) {
	result := 100.0
	if m.noise.IntN(3) > 0 {
		*m.clock = m.clock.Add(time.Duration(m.noise.Int64N(int64(time.Millisecond))))
	}
	for node, cost := range map[string]time.Duration{"heavy": 1200 * time.Microsecond, "fragile": 600 * time.Microsecond} {
		n := m.choice[node].Perforate
		*m.clock = m.clock.Add(cost / time.Duration(max(n, 1)))
		if node == "fragile" && sample == 2 {
			n *= 10
		}
		result += float64(n)
	}
	return []Output{output(datafile.F32, []int{1}, result)}, nil
}

func (model) Close() error { return nil }

func TestSearchRejectsWhatFailsOnHeldBackSamples(t *testing.T) {
	var clock time.Time
	noise := rand.New(rand.NewPCG(1, 2))
	result, err := Search(&Problem{
		Bound: Bound{RelativeError, 0.105}, Nodes: []string{"fragile", "heavy"}, Samples: 3, Now: func() time.Time { return clock },
		Compile: func(c Choice) (Candidate, error) {
			for _, a := range c {
				if a.Perforate == 0 {
					return nil, kernel.ErrNoEffect
				}
			}
			return model{c, &clock, noise}, nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	if best := result.Best; best.Choice.String() != `{"heavy":{"perforate":8}}` || best.Speedup != 2.4 || result.Checked != 0.08 || result.Rejected == 0 {
		t.Errorf("got %+v", result)
	}
}
