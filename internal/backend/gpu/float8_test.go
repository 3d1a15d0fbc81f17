package gpu_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
)

// float8 is an encoding. The bits after its largest number's are an infinity or a NaN.
type float8 struct {
	name                    string
	fraction, bias, largest int
}

var e4m3, e5m2 = float8{"floate4m3_t", 3, 7, 0x7e}, float8{"floate5m2_t", 2, 15, 0x7b}

// magnitude goes on past the largest number.
func (f float8) magnitude(bits int) float64 {
	exponent, fraction := bits>>f.fraction, bits&(1<<f.fraction-1)
	return math.Ldexp(float64(fraction+min(exponent, 1)<<f.fraction), max(exponent, 1)-f.bias-f.fraction)
}

func (f float8) decode(bits int) float64 {
	x := f.magnitude(bits & 0x7f)
	if bits&0x7f > f.largest {
		x = math.NaN()
	}
	if f == e5m2 && bits&0x7f == f.largest+1 {
		x = math.Inf(1)
	}
	return math.Copysign(x, float64(127-bits))
}

// round searches for the nearest number.
func (f float8) round(x float64, saturates bool) float64 {
	if math.IsNaN(x) {
		return x
	}
	bits := 0
	for ; bits < f.largest+int(number(!saturates)); bits++ {
		if middle := (f.magnitude(bits) + f.magnitude(bits+1)) / 2; math.Abs(x) < middle || math.Abs(x) == middle && bits%2 == 0 {
			break
		}
	}
	return math.Copysign(f.decode(bits), x)
}

const float8Extensions = `#version 450
#extension GL_EXT_float_e4m3 : require
#extension GL_EXT_float_e5m2 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
`

const float8Conversions = float8Extensions + `
layout(local_size_x = 64) in;
layout(binding = 0) buffer Inputs { double inputs[]; };
layout(binding = 1) buffer Narrow { T narrow[][6]; };
layout(binding = 2) buffer Wide { double wide[][3]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  double x = inputs[i];
  T given = narrow[i][0], saturated;
  saturatedConvertEXT(saturated, float(x));
  wide[i] = double[](double(given), double(float16_t(given)), double(int(given)));
  narrow[i] = T[](T(x), T(float(x)), T(float16_t(float(x))), T(int(i) - 700), T(i * 50u), saturated);
}`

func TestFloat8Conversions(t *testing.T) {
	for _, f := range []float8{e4m3, e5m2} {
		inputs := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e30, -1e-30, math.Copysign(0, -1)}
		for bits := range f.largest + 2 {
			middle := (f.magnitude(bits) + f.magnitude(bits+1)) / 2
			for _, x := range []float64{f.magnitude(bits), middle, middle * (1 - 0x1p-40), middle * (1 + 0x1p-40), middle * (1 - 0x1p-20), middle * (1 + 0x1p-20)} {
				inputs = append(inputs, x, -x)
			}
		}
		inputs = append(inputs, make([]float64, -len(inputs)&63)...)
		module := glsl(t, strings.Replace(float8Conversions, "layout", "#define T "+f.name+"\nlayout", 1))
		onEach(t, everyTarget, func(t *testing.T, d device) {
			narrow, wide := make([][6]uint8, len(inputs)), make([][3]float64, len(inputs))
			for i := range narrow {
				narrow[i][0] = uint8(i)
			}
			d.load(t, module, compute.Options{}).run(t, compute.Entry{}, []uint32{uint32(len(inputs) / 64)},
				compute.At(0, 0, compute.Buffer(inputs)), compute.At(0, 1, compute.Buffer(narrow)), compute.At(0, 2, compute.Buffer(wide)))
			for i, x := range inputs {
				given, single, half := f.decode(i%256), float64(float32(x)), x
				if fraction, exponent := math.Frexp(x); exponent > -20 { // a half has 11 bits, in steps of 2^-24 or more
					bits := min(11, exponent+24)
					half = math.Ldexp(math.RoundToEven(math.Ldexp(fraction, bits)), exponent-bits)
				}
				got := slices.Clone(wide[i][:])
				for _, bits := range narrow[i] {
					got = append(got, f.decode(int(bits)))
				}
				// As text, zeros differ by their sign and NaNs do not.
				equal(t, fmt.Sprintf("%s of %v and from %#x", f.name, x, i%256), fmt.Sprint(got), fmt.Sprint([]float64{
					given, given, float64(int32(saturated(given, 32, true))),
					f.round(x, false), f.round(single, false), f.round(half, false),
					f.round(float64(i-700), false), f.round(float64(i*50), false), f.round(single, true),
				}))
			}
		})
	}
}

const matrixProduct = float8Extensions + `
layout(local_size_x = 96) in;
layout(binding = 0) buffer Items { float items[]; };
#define MATRIX(T, ROWS, COLUMNS, USE) coopmat<T, gl_ScopeWorkgroup, ROWS, COLUMNS, gl_MatrixUse##USE>
void main() {
  MATRIX(float, 20, 8, A) a;
  MATRIX(float, 8, 12, B) b;
  coopMatLoad(a, items, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
  coopMatLoad(b, items, 160, 8, gl_CooperativeMatrixLayoutColumnMajor);
  MATRIX(SUM, 20, 12, Accumulator) c = MATRIX(SUM, 20, 12, Accumulator)(SUM(2));
  c = coopMatMulAdd(MATRIX(floate4m3_t, 20, 8, A)(a), MATRIX(floate5m2_t, 8, 12, B)(b), c);
  coopMatStore(MATRIX(float, 20, 12, Accumulator)(c), items, 256, 12, gl_CooperativeMatrixLayoutRowMajor);
}`

func TestAWorkgroupMultipliesFloat8Matrices(t *testing.T) {
	item := func(i int) float64 { return float64(i*i%43-21) / 2 }
	for sum, round := range map[string]func(float64) float64{
		"float":   func(x float64) float64 { return x },
		e5m2.name: func(x float64) float64 { return e5m2.round(x, false) },
	} {
		module := glsl(t, strings.ReplaceAll(matrixProduct, "SUM", sum))
		onEach(t, everyTarget, func(t *testing.T, d device) {
			items, want := make([]float32, 256+240), make([]float32, 240)
			for i := range items {
				items[i] = float32(item(i))
			}
			d.load(t, module, compute.Options{}).run(t, compute.Entry{}, []uint32{1}, compute.At(0, 0, compute.Buffer(items)))
			for i := range want {
				total := 2.0
				for k := range 8 {
					total += e4m3.round(item(i/12*8+k), false) * e5m2.round(item(160+i%12*8+k), false)
				}
				want[i] = float32(round(total))
			}
			equal(t, "the product in "+sum, items[256:], want)
		})
	}
}

func TestMixedDotProducts(t *testing.T) {
	module := source(t, "mixed_dots.spvasm")
	onEach(t, everyTarget, func(t *testing.T, d device) {
		// Halves 256 and -3; bfloats 512 and 0.5; E4M3's 1, 2, -3 and 448; E5M2's 1, 0.5, 4 and 2.
		words := []uint32{0xc200_5c00, 0x3f00_4400, 0x7e_c4_40_38, 0x40_44_38_3c}
		sums := []float32{0.5, 0.5, 0.5, 0.5}
		text, want := module, []float32{256*256 + 9 + 0.5, 512*512 + 0.25 + 0.5, 1 + 1 - 12 + 896 + 0.5, 256 - 6 + 0.5}
		if d.name != "" { // the emulator has no bfloats
			text, want[1] = strings.Replace(module, "%bfloats %bfloats", "%halves %halves", 1), want[0]
		}
		d.load(t, []byte(text), compute.Options{}).run(t, compute.Entry{}, []uint32{1},
			compute.At(0, 0, compute.Buffer(words)), compute.At(0, 1, compute.Buffer(sums)))
		equal(t, "sums", sums, want)
	})
	_, err := translate(t, []byte(strings.Replace(module, "OpReturn", "%twice = OpFAdd %E4x4 %e4 %e4\nOpReturn", 1)), spirv2ll.Options{CPU: "sm_90"})
	failsWith(t, err, "OpFAdd of 8-bit floats")
}
