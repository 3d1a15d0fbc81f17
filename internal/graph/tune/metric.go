package tune

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

// The metrics, as tuning files spell them.
const (
	PSNR          = "psnr"
	RelativeError = "relative_error"
	Agreement     = "agreement"
)

// JSON has no infinity, so these stand for no error at all, and for one that is not a number.
const (
	maxPSNR          = 200
	maxRelativeError = 1e9
)

// Bound is how far outputs may be from the exact ones.
type Bound struct {
	Metric string
	Limit  float64
}

// Check reports a bound that has no meaning.
func (b Bound) Check() error {
	limits, known := map[string]float64{PSNR: maxPSNR, RelativeError: 1, Agreement: 1}[b.Metric]
	if !known {
		return fmt.Errorf("the metric is %s, %s or %s, not %q", PSNR, RelativeError, Agreement, b.Metric)
	}
	if b.Limit > 0 && b.Limit <= limits {
		return nil
	}
	return fmt.Errorf("the limit of %s is above 0 and at most %v, not %v", b.Metric, limits, b.Limit)
}

// loss grows with the error, and roughly adds up over independent approximations.
func (b Bound) loss(value float64) float64 {
	switch b.Metric {
	case PSNR:
		return math.Pow(10, -value/10)
	case RelativeError:
		return value * value
	}
	return 1 - value
}

func (b Bound) holds(value float64) bool {
	if b.Metric == RelativeError {
		return value <= b.Limit
	}
	return value >= b.Limit
}

// Output is one output of a run.
type Output struct {
	datafile.Array
	IsPicture bool
}

// parts returns an output's numbers, and the peak that its type implies, or 0.
// A picture's alpha stands apart, since one that is constant would flatter the colours.
func (o Output) parts() (parts [][]float64, peak float64) {
	t, channels := o.Type, o.Shape[len(o.Shape)-1]
	if o.IsPicture && t == datafile.U32 {
		t, channels = datafile.U8, 4
	} else if len(o.Shape) < 3 {
		channels = 1
	}
	parts = make([][]float64, 2)
	for i := range len(o.Data) / t.Size() {
		part := 0
		if o.IsPicture && channels%2 == 0 && i%channels == channels-1 {
			part = 1
		}
		parts[part] = append(parts[part], t.Float(t.Load(o.Data[i*t.Size():])))
	}
	if o.IsPicture && t.IsFloat() {
		return parts, 1
	} else if o.IsPicture {
		return parts, float64(t.Mask())
	}
	return parts, 0
}

var errNoRows = errors.New("agreement needs outputs whose last dimension has at least two elements")

// worst returns the worst value of the metric over the outputs of one run.
func (b Bound) worst(exact, got []Output) (float64, error) {
	if len(exact) == 0 {
		return 0, errors.New("the graph has no output to compare")
	}
	var values []float64
	for i := range exact {
		want, got := exact[i], got[i]
		row := 1
		if len(want.Shape) == 0 {
			want.Shape, got.Shape = []int{1}, []int{1}
		}
		if b.Metric == Agreement {
			row, want.IsPicture, got.IsPicture = want.Shape[len(want.Shape)-1], false, false
			if row < 2 {
				return 0, errNoRows
			}
		}
		wanted, peak := want.parts()
		found, _ := got.parts()
		for part := range wanted {
			if len(wanted[part]) > 0 {
				values = append(values, b.measure(wanted[part], found[part], peak, row))
			}
		}
	}
	return b.worstOf(values), nil
}

func (b Bound) worstOf(values []float64) float64 {
	if b.Metric == RelativeError {
		return slices.Max(values)
	}
	return slices.Min(values)
}

func (b Bound) measure(want, got []float64, peak float64, row int) float64 {
	if b.Metric == Agreement {
		same := 0
		for i := 0; i < len(want); i += row {
			if top(want[i:i+row]) == top(got[i:i+row]) {
				same++
			}
		}
		return float64(same*row) / float64(len(want))
	}
	var signal, noise, largest float64
	for i, x := range want {
		if y := got[i]; x != y && (!math.IsNaN(x) || !math.IsNaN(y)) {
			noise += (x - y) * (x - y)
		}
		if !math.IsNaN(x) && !math.IsInf(x, 0) {
			signal, largest = signal+x*x, max(largest, math.Abs(x))
		}
	}
	if math.IsNaN(noise) || math.IsInf(noise, 0) {
		noise, signal = math.Inf(1), 1
	}
	if peak == 0 {
		peak = largest
	}
	switch {
	case b.Metric == RelativeError && noise == 0:
		return 0
	case b.Metric == RelativeError:
		return min(math.Sqrt(noise/signal), maxRelativeError)
	case noise == 0:
		return maxPSNR
	}
	return min(max(20*math.Log10(peak/math.Sqrt(noise/float64(len(want)))), 0), maxPSNR)
}

// top returns where a row's largest element is, or -1 if it has a NaN.
func top(row []float64) int { return slices.Index(row, slices.Max(row)) }
