package gpu_test

import (
	"fmt"
	"math"
	"math/big"
	"testing"

	"github.com/spirv2ll/spirv2ll/compute"
)

// Where SPIR-V leaves a result open and GPUs agree on one, every target gives it.

// onEveryWidth runs a shader from doubles to words on each target, and on the CPU in several ways.
func onEveryWidth(t *testing.T, body string, inputs []float64, want []uint64) {
	module := glsl(t, fmt.Sprintf(`#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = %d) in;
layout(binding = 0) buffer Inputs { double inputs[]; };
layout(binding = 1) buffer Results { uint64_t results[]; };
void main() { uint i = gl_LocalInvocationIndex, at = i * %d; double d = inputs[i]; float x = float(d); %s }`, len(inputs), len(want)/len(inputs), body))
	check := func(t *testing.T, d device, options compute.Options) {
		got := make([]uint64, len(want))
		d.load(t, module, options).run(t, compute.Entry{}, []uint32{1}, compute.At(0, 0, compute.Buffer(inputs)), compute.At(0, 1, compute.Buffer(got)))
		for i, each := 0, len(want)/len(inputs); i < len(got); i++ {
			if got[i] != want[i] {
				t.Errorf("%d lanes: result %d of %g is %#x, want %#x", options.Lanes, i%each, inputs[i/each], got[i], want[i])
			}
		}
	}
	onEach(t, everyTarget, func(t *testing.T, d device) { check(t, d, compute.Options{}) })
	check(t, device{}, compute.Options{Lanes: 1})
	check(t, device{}, compute.Options{Lanes: 4})
}

func saturated(x float64, width uint, signed bool) uint64 {
	if math.IsNaN(x) {
		return 0
	}
	low, limit := new(big.Int), new(big.Int).Lsh(big.NewInt(1), width)
	if signed {
		low.Neg(limit.Rsh(limit, 1))
	}
	n, _ := big.NewFloat(min(max(x, -1e30), 1e30)).Int(nil)
	if n.Cmp(limit) >= 0 {
		n.Sub(limit, big.NewInt(1))
	} else if n.Cmp(low) < 0 {
		n = low
	}
	if signed {
		return uint64(n.Int64())
	}
	return n.Uint64()
}

func TestConversionsSaturate(t *testing.T) {
	inputs := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, -0.5, -1, 1e300}
	for _, exponent := range []int{7, 8, 15, 16, 31, 32, 63, 64} {
		edge := math.Ldexp(1, exponent)
		inputs = append(inputs, edge, -edge, edge*(1-0x1p-11), edge*(1-0x1p-24), edge*(1-0x1p-53), -edge*(1+0x1p-10))
	}
	asHalf := func(x float64) float64 {
		half := floatFormat{width: 16, fraction: 10}
		if !(math.Abs(x) < 65520) {
			return x * math.Inf(1)
		}
		rounded, _ := half.decode(half.encode(big.NewFloat(x))).Float64()
		return rounded
	}
	// Those with a range are converted with fewer tests.
	unit := func(x float64) float64 {
		if math.IsNaN(x) {
			return 0
		}
		return min(max(x, 0), 1)
	}
	sources := []string{"d", "x", "float16_t(x)", "clamp(x, 0, 1) * 256", "clamp(x, 0, 1) * -4294967296.0", "clamp(x, 0, 1) * 4294967296.0", "abs(x)"}
	body, want := "", []uint64(nil)
	for n, d := range inputs {
		x := float64(float32(d))
		for i, value := range []float64{d, x, asHalf(x), unit(x) * 256, unit(x) * -0x1p32, unit(x) * 0x1p32, math.Abs(x)} {
			for _, width := range []uint{8, 16, 32, 64} {
				want = append(want, saturated(value, width, true), saturated(value, width, false))
				if n == 0 {
					body += fmt.Sprintf("results[at++] = int64_t(int%d_t(%s)); results[at++] = uint%[1]d_t(%[2]s);", width, sources[i])
				}
			}
		}
	}
	onEveryWidth(t, body, inputs, want)
}

func TestMinimaAndMaximaDropANaN(t *testing.T) {
	body := `float two = float(inputs[1]), nan = float(inputs[0]), running = -5, unknown = nan;
		for (int j = 0; j <= i; j++) { running = max(running, float(inputs[j])); unknown = min(unknown, float(inputs[j])); }
		#define PUT(value) results[at++] = isnan(value) ? 99 : int64_t(float(value) * 8);
		PUT(clamp(x, -1, 1)) PUT(clamp(x, -two, two)) PUT(min(x, 1)) PUT(max(1, x)) PUT(min(x, two)) PUT(max(two, x)) PUT(max(x, nan))
		PUT(smoothstep(0, 1, x)) PUT(clamp(d, -1, 1)) PUT(clamp(float16_t(x), -1.0hf, 1.0hf)) PUT(running) PUT(unknown)`
	var want []uint64
	for _, eighths := range []int64{
		-8, -16, 8, 8, 16, 16, 99, 0, -8, -8, -40, 99,
		8, 16, 8, 16, 16, 16, 16, 8, 8, 8, 16, 16,
		-8, -16, -24, 8, -24, 16, -24, 0, -8, -8, 16, -24,
		-8, -16, 8, 8, 16, 16, 99, 0, -8, -8, 16, -24,
	} {
		want = append(want, uint64(eighths))
	}
	onEveryWidth(t, body+"\n", []float64{math.NaN(), 2, -3, math.NaN()}, want)
}
