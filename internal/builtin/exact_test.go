package builtin

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// checkExact compares every result on all pairs of special values and on random ones.
func checkExact(t *testing.T, name string, k kernel, in, out []*ir.Type, want func(x, y float64) []float64) {
	t.Helper()
	for _, pair := range (function{operands: in, span: 9}).arguments(in[0]) {
		words := make([]uint64, len(in))
		for i := range in {
			words[i] = encode(in[i], pair[i])
		}
		expected := want(pair[0], pair[1])
		for i, bits := range k.run(words) {
			if got := decode(out[i], bits); !identical(got, rounded(out[i], expected[i])) {
				t.Errorf("%s on %v of %v: result %d is %v, not %v", name, in[0], pair[:len(in)], i, got, expected[i])
				return
			}
		}
	}
}

func truth(holds bool) float64 {
	if holds {
		return -1 // an i1, decoded
	}
	return 0
}

func TestExactFunctionsOfOneFloat(t *testing.T) {
	for _, typ := range []*ir.Type{f16, f32, f64} {
		fraction, most := floatLimits(typ)
		check := func(call *Call, result *ir.Type, want func(float64) float64) {
			checkExact(t, call.String(), compile(t, func(b *body) { b.use(call, result, typ) }),
				[]*ir.Type{typ}, []*ir.Type{result}, func(x, _ float64) []float64 { return []float64{want(x)} })
		}
		sign := func(x float64) float64 {
			if math.IsNaN(x) {
				return 0
			}
			return math.Copysign(math.Ceil(min(1, math.Abs(x))), x)
		}
		for call, want := range map[*Call]func(float64) float64{
			cl(spirv.OpenCLCeil): math.Ceil, cl(spirv.OpenCLFloor): math.Floor, cl(spirv.OpenCLTrunc): math.Trunc,
			cl(spirv.OpenCLRint): math.RoundToEven, cl(spirv.OpenCLRound): math.Round, cl(spirv.OpenCLFabs): math.Abs,
			cl(spirv.OpenCLLogb): math.Logb, cl(spirv.OpenCLSqrt): math.Sqrt, cl(spirv.OpenCLSign): sign,
			glsl(spirv.GLSLCeil): math.Ceil, glsl(spirv.GLSLFloor): math.Floor, glsl(spirv.GLSLTrunc): math.Trunc,
			glsl(spirv.GLSLRoundEven): math.RoundToEven, glsl(spirv.GLSLRound): math.RoundToEven, glsl(spirv.GLSLFAbs): math.Abs,
			glsl(spirv.GLSLFSign): sign, glsl(spirv.GLSLFract): func(x float64) float64 { return x - math.Floor(x) },
		} {
			check(call, typ, want)
		}
		check(cl(spirv.OpenCLIlogb), i32, func(x float64) float64 { return float64(math.Ilogb(x)) })
		for op, holds := range map[spirv.Op]func(float64) bool{
			spirv.OpIsNan:    math.IsNaN,
			spirv.OpIsInf:    func(x float64) bool { return math.IsInf(x, 0) },
			spirv.OpIsFinite: func(x float64) bool { return math.Abs(x) < inf },
			spirv.OpIsNormal: func(x float64) bool { return math.Abs(x) < inf && math.Ilogb(x) > -most },
			spirv.OpSignBitSet: func(x float64) bool {
				return encode(typ, x)>>(typ.Bits-1) != 0
			},
		} {
			check(NewCore(op), ir.I1, func(x float64) float64 { return truth(holds(x)) })
		}

		both := func(call *Call, second *ir.Type, want func(x float64) (float64, float64)) {
			k := compile(t, func(b *body) {
				if call.Effects() == pure {
					b.use(call, b.Struct(false, typ, second), typ)
				} else {
					b.useStoring(call, typ, second, 1)
				}
			})
			checkExact(t, call.String(), k, []*ir.Type{typ}, []*ir.Type{typ, second}, func(x, _ float64) []float64 {
				one, two := want(x)
				return []float64{one, two}
			})
		}
		for _, call := range []*Call{cl(spirv.OpenCLFrexp), glsl(spirv.GLSLFrexp), glsl(spirv.GLSLFrexpStruct)} {
			both(call, i32, func(x float64) (float64, float64) { m, e := math.Frexp(x); return m, float64(e) })
		}
		for _, call := range []*Call{cl(spirv.OpenCLModf), glsl(spirv.GLSLModf), glsl(spirv.GLSLModfStruct)} {
			both(call, typ, func(x float64) (float64, float64) {
				if math.IsInf(x, 0) {
					return math.Copysign(0, x), x
				}
				return math.Copysign(x-math.Trunc(x), x), math.Trunc(x)
			})
		}
		both(cl(spirv.OpenCLFract), typ, func(x float64) (float64, float64) {
			if x == 0 || math.IsInf(x, 0) {
				return math.Copysign(0, x), x
			}
			return min(x-math.Floor(x), 1-math.Ldexp(1, -fraction-1)), math.Floor(x)
		})
	}
}

// remquoReference works on fractions, which are exact.
func remquoReference(x, y float64) []float64 {
	if math.IsInf(y, 0) && math.Abs(x) < inf || x == 0 && math.Abs(y) > 0 {
		return []float64{x, 0}
	}
	if !isOrdinary(x) || !isOrdinary(y) {
		return []float64{nan, 0}
	}
	ratio := new(big.Rat).Quo(new(big.Rat).SetFloat64(x), new(big.Rat).SetFloat64(y))
	q, rest := new(big.Int).QuoRem(ratio.Num(), ratio.Denom(), new(big.Int))
	if side := rest.Lsh(rest, 1).CmpAbs(ratio.Denom()); side > 0 || side == 0 && q.Bit(0) == 1 {
		q.Add(q, big.NewInt(int64(ratio.Sign())))
	}
	r, _ := ratio.Mul(ratio.Sub(ratio, new(big.Rat).SetInt(q)), new(big.Rat).SetFloat64(y)).Float64()
	if r == 0 {
		r = math.Copysign(0, x)
	}
	return []float64{r, float64(q.Rem(q, big.NewInt(128)).Int64())}
}

func TestExactFunctionsOfTwoFloats(t *testing.T) {
	for _, typ := range []*ir.Type{f16, f32, f64} {
		check := func(call *Call, result, second *ir.Type, want func(x, y float64) float64) {
			checkExact(t, call.String(), compile(t, func(b *body) { b.use(call, result, typ, second) }),
				[]*ir.Type{typ, second}, []*ir.Type{result}, func(x, y float64) []float64 { return []float64{want(x, y)} })
		}
		for op, want := range map[spirv.OpenCLOp]func(x, y float64) float64{
			spirv.OpenCLFmod:      math.Mod,
			spirv.OpenCLRemainder: func(x, y float64) float64 { return remquoReference(x, y)[0] },
			spirv.OpenCLCopysign:  math.Copysign,
			spirv.OpenCLFdim: func(x, y float64) float64 {
				if x <= y {
					return 0
				}
				return x - y
			},
			spirv.OpenCLNextafter: func(x, y float64) float64 {
				switch toward := math.Nextafter(x, y); {
				case x == y:
					return y
				case typ == f64 || math.IsNaN(toward):
					return toward
				case math.IsInf(x, 0):
					return decode(typ, encode(typ, x)-1)
				default:
					return math.Copysign(x+math.Copysign(ulp(typ, toward), y-x), toward)
				}
			},
		} {
			check(cl(op), typ, typ, want)
		}
		for _, call := range []*Call{cl(spirv.OpenCLLdexp), glsl(spirv.GLSLLdexp)} {
			check(call, typ, i32, func(x, n float64) float64 {
				if !isOrdinary(x) {
					return x
				}
				y, _ := new(big.Float).SetMantExp(big.NewFloat(x), int(max(-5000, min(n, 5000)))).Float64()
				return y
			})
		}
		check(NewCore(spirv.OpOrdered), ir.I1, typ, func(x, y float64) float64 { return truth(x < y || x >= y) })
		check(NewCore(spirv.OpUnordered), ir.I1, typ, func(x, y float64) float64 { return truth(math.IsNaN(x) || math.IsNaN(y)) })
		check(NewCore(spirv.OpLessOrGreater), ir.I1, typ, func(x, y float64) float64 { return truth(x < y || x > y) })
		two := []*ir.Type{typ, typ}
		checkExact(t, "remquo", compile(t, func(b *body) { b.useStoring(cl(spirv.OpenCLRemquo), typ, i32, 2) }), two, []*ir.Type{typ, i32}, remquoReference)
		checkExact(t, "frem", compile(t, func(b *body) { b.output(Remainder(b.Builder, b.input(typ), b.input(typ))) }), two, two,
			func(x, y float64) []float64 { return []float64{math.Mod(x, y)} })
	}
}

// An example lists the scalars of its operands and of its result.
type example struct {
	call     *Call
	result   *ir.Type
	operands []*ir.Type
	in, want []float64
}

func types(ts ...*ir.Type) []*ir.Type { return ts }

func list(xs ...float64) []float64 { return xs }

func scalars(ts ...*ir.Type) (flat []*ir.Type) {
	for _, t := range ts {
		if t.Elem == nil {
			flat = append(flat, t)
		} else {
			flat = append(flat, slices.Repeat(scalars(t.Elem), t.Len)...)
		}
	}
	return flat
}

func TestExamples(t *testing.T) {
	m := ir.NewModule()
	v2, v3, v4, i1 := vec(f32, 2), vec(f32, 3), vec(f32, 4), ir.I1
	one, two, three := types(f32), types(f32, f32), types(f32, f32, f32)
	upper := list(2, 0, 0, 0, 1, 4, 0, 0, 3, 2, 1, 0, 0, 8, 1, 2)
	for _, e := range []example{
		{NewCore(spirv.OpDot), f32, types(v3, v3), list(1, 2, 3, 4, 5, 6), list(32)},
		{NewCore(spirv.OpDot), f16, types(vec(f16, 3), vec(f16, 3)), list(2048, 1, 1, 1, 1, 1), list(2050)},
		{NewCore(spirv.OpAny), i1, types(vec(i1, 3)), list(0, 0, 1), list(-1)},
		{NewCore(spirv.OpAll), i1, types(vec(i1, 3)), list(1, 0, 1), list(0)},
		{NewCore(spirv.OpFmaKHR), f32, three, list(1+0x1p-23, 1-0x1p-23, -1), list(-0x1p-46)},
		{NewCore(spirv.OpExpectKHR), i32, types(i32, i32), list(5, 6), list(5)},
		{NewCore(spirv.OpQuantizeToF16), v4, types(v4), list(1.0006, -0x1p-15, 65520, nan), list(1+0x1p-10, minusZero, inf, nan)},
		{NewCore(spirv.OpConvertFToBF16INTEL), vec(i16, 2), types(v2), list(1+0x1p-8, 1+3*0x1p-8), list(0x3f80, 0x3f82)},
		{NewCore(spirv.OpConvertBF16ToFINTEL), f32, types(i16), list(0x3fc0), list(1.5)},
		{NewCore(spirv.OpSDot), i32, types(vec(i8, 2), vec(i8, 2)), list(-128, 2, -128, -3), list(16378)},
		{NewCore(spirv.OpUDot), i32, types(i32, i32, i32), list(0x020000ff, 0x030000ff, 0), list(255*255 + 6)},
		{NewCore(spirv.OpSUDot), i64, types(i32, i32, i32), list(0xff, 0xff, 0), list(-255)},
		{NewCore(spirv.OpSDotAccSat), i16, types(i32, i32, i16, i32), list(0x80, 0x7f, -32000, 0), list(-32768)},
		{NewCore(spirv.OpUDotAccSat), i16, types(i32, i32, i16, i32), list(0xff, 0xff, 1000, 0), list(-1)},
		{NewCore(spirv.OpSUDotAccSat), i16, types(vec(i8, 2), vec(i8, 2), i16), list(127, 0, 255, 0, 1000), list(32767)},

		{glsl(spirv.GLSLFMin), f32, two, list(2, -3), list(-3)},
		{glsl(spirv.GLSLFMax), f32, two, list(2, -3), list(2)},
		{glsl(spirv.GLSLFClamp), v3, types(v3, v3, v3), list(-5, 0.5, 5, 0, 0, 0, 1, 1, 1), list(0, 0.5, 1)},
		{glsl(spirv.GLSLNMin), v3, types(v3, v3), list(nan, 1, 2, 4, nan, 3), list(4, 1, 2)},
		{glsl(spirv.GLSLNMax), v3, types(v3, v3), list(nan, 1, 2, 4, nan, 3), list(4, 1, 3)},
		{glsl(spirv.GLSLNClamp), f32, three, list(nan, 2, 3), list(2)},
		{glsl(spirv.GLSLFMix), f32, three, list(2, 10, 0.25), list(4)},
		{glsl(spirv.GLSLStep), v2, types(v2, v2), list(1, 1, 0.5, 1), list(0, 1)},
		{glsl(spirv.GLSLSmoothStep), f32, three, list(1, 5, 2), list(0.15625)},
		{glsl(spirv.GLSLFma), f32, three, list(2, 3, 4), list(10)},
		{glsl(spirv.GLSLRadians), f32, one, list(180), list(math.Pi)},
		{glsl(spirv.GLSLDegrees), f32, one, list(math.Pi), list(180)},
		{glsl(spirv.GLSLDegrees), f16, types(f16), list(0x3f0p-24), list(0x70cp-19)},
		{glsl(spirv.GLSLLength), f32, types(v2), list(3, -4), list(5)},
		{glsl(spirv.GLSLDistance), f32, two, list(3, 7), list(4)},
		{glsl(spirv.GLSLNormalize), v4, types(v4), list(2, -2, 2, 2), list(0.5, -0.5, 0.5, 0.5)},
		{glsl(spirv.GLSLCross), v3, types(v3, v3), list(1, 2, 3, 4, 5, 7), list(-1, 5, -3)},
		{glsl(spirv.GLSLFaceForward), v2, types(v2, v2, v2), list(1, 2, 1, 0, 1, 0), list(-1, -2)},
		{glsl(spirv.GLSLReflect), v2, types(v2, v2), list(3, -4, 0, 1), list(3, 4)},
		{glsl(spirv.GLSLRefract), v2, types(v2, v2, f32), list(0, -1, 0, 1, 0.5), list(0, -1)},
		{glsl(spirv.GLSLRefract), v2, types(v2, v2, f32), list(1, 0, 0, 1, 2), list(0, 0)},
		{glsl(spirv.GLSLDeterminant), f32, types(m.Array(v3, 3)), list(2, 1, 3, 4, 7, 5, 9, 8, 6), list(-68)},
		{glsl(spirv.GLSLDeterminant), f32, types(m.Array(v4, 4)), upper, list(16)},
		{glsl(spirv.GLSLMatrixInverse), m.Array(v2, 2), types(m.Array(v2, 2)), list(1, 2, 3, 4), list(-2, 1, 1.5, -0.5)},
		{glsl(spirv.GLSLPackUnorm4x8), i32, types(v4), list(-1, 0.5, 2, nan), list(0x00ff8000)},
		{glsl(spirv.GLSLPackSnorm4x8), i32, types(v4), list(-2, 1, 0, 0.25), list(0x20007f81)},
		{glsl(spirv.GLSLPackUnorm2x16), i32, types(v2), list(1, 0.25), list(0x4000ffff)},
		{glsl(spirv.GLSLPackSnorm2x16), i32, types(v2), list(-1, 1), list(0x7fff8001)},
		{glsl(spirv.GLSLPackHalf2x16), i32, types(v2), list(-2, 1), list(0x3c00c000)},
		{glsl(spirv.GLSLPackDouble2x32), f64, types(vec(i32, 2)), list(1, 0x3ff00000), list(1 + 0x1p-52)},
		{glsl(spirv.GLSLUnpackUnorm4x8), v4, types(i32), list(0x003300ff), list(1, 0, 0.2, 0)},
		{glsl(spirv.GLSLUnpackSnorm4x8), v4, types(i32), list(0x007f8180), list(-1, -1, 1, 0)},
		{glsl(spirv.GLSLUnpackUnorm2x16), v2, types(i32), list(0x3333ffff), list(1, 0.2)},
		{glsl(spirv.GLSLUnpackSnorm2x16), v2, types(i32), list(0x7fff8000), list(-1, 1)},
		{glsl(spirv.GLSLUnpackHalf2x16), v2, types(i32), list(0x0001c000), list(-2, 0x1p-24)},
		{glsl(spirv.GLSLUnpackDouble2x32), vec(i32, 2), types(f64), list(1 + 0x1p-52), list(1, 0x3ff00000)},

		{cl(spirv.OpenCLFmin), v2, types(v2, f32), list(nan, 1, 3), list(3, 1)},
		{cl(spirv.OpenCLFmax), v2, types(v2, v2), list(nan, 1, 3, 2), list(3, 2)},
		{cl(spirv.OpenCLFminCommon), f32, two, list(2, 1), list(1)},
		{cl(spirv.OpenCLFmaxCommon), f32, two, list(2, 1), list(2)},
		{cl(spirv.OpenCLFclamp), v2, types(v2, f32, f32), list(nan, 9, 1, 2), list(1, 2)},
		{cl(spirv.OpenCLMaxmag), v3, types(v3, v3), list(-3, -2, nan, 2, 2, 1), list(-3, 2, 1)},
		{cl(spirv.OpenCLMinmag), v3, types(v3, v3), list(-3, -2, nan, 2, 2, 1), list(2, -2, 1)},
		{cl(spirv.OpenCLFma), f16, types(f16, f16, f16), list(1+0x1p-10, 1-0x1p-10, -1), list(-0x1p-20)},
		{cl(spirv.OpenCLMad), f32, three, list(2, 3, 4), list(10)},
		{cl(spirv.OpenCLMix), f32, three, list(2, 10, 0.25), list(4)},
		{cl(spirv.OpenCLStep), v2, types(f32, v2), list(1, 0.5, 1), list(0, 1)},
		{cl(spirv.OpenCLSmoothstep), f32, three, list(1, 5, 9), list(1)},
		{cl(spirv.OpenCLNan), f32, types(i32), list(0), list(nan)},
		{cl(spirv.OpenCLTgamma), vec(f64, 2), types(vec(f64, 2)), list(5, 15), list(24, 87178291200)},
		{cl(spirv.OpenCLCross), v4, types(v4, v4), list(1, 2, 3, 9, 4, 5, 7, 9), list(-1, 5, -3, 0)},
		{cl(spirv.OpenCLLength), f32, types(v2), list(3*0x1p120, 4*0x1p120), list(5 * 0x1p120)},
		{cl(spirv.OpenCLDistance), f32, types(v2, v2), list(3*0x1p-149, 0, 0, 4*0x1p-149), list(5 * 0x1p-149)},
		{cl(spirv.OpenCLNormalize), v2, types(v2), list(-0x1p127, 0), list(-1, 0)},
		{cl(spirv.OpenCLNormalize), v2, types(v2), list(0x1p64, 0x1.18p-80), list(1, 0x1.18p-144)},
		{cl(spirv.OpenCLNormalize), v2, types(v2), list(-5, inf), list(minusZero, 1)},
		{cl(spirv.OpenCLNormalize), v2, types(v2), list(0, 0), list(0, 0)},
		{cl(spirv.OpenCLFastLength), f32, types(v2), list(3, 4), list(5)},
		{cl(spirv.OpenCLFastDistance), f32, types(v2, v2), list(4, 5, 1, 1), list(5)},
		{cl(spirv.OpenCLFastNormalize), v2, types(v2), list(0, 4), list(0, 1)},
		{cl(spirv.OpenCLSelect), f32, types(f32, f32, i32), list(1, 2, 1), list(2)},
		{cl(spirv.OpenCLSelect), v2, types(v2, v2, vec(i32, 2)), list(1, 2, 3, 4, 1, -1), list(1, 4)},
		{cl(spirv.OpenCLBitselect), f32, three, list(3, -1, minusZero), list(-3)},
		{cl(spirv.OpenCLShuffle), v2, types(v4, vec(i32, 2)), list(1, 2, 3, 4, 7, 1), list(4, 2)},
		{cl(spirv.OpenCLShuffle2), v4, types(v2, v2, vec(i32, 4)), list(1, 2, 3, 4, 2, 5, 3, 0), list(3, 2, 4, 1)},
		{cl(spirv.OpenCLSUpsample), i16, types(i8, i8), list(-2, 255), list(-257)},
	} {
		var words []uint64
		for i, typ := range scalars(e.operands...) {
			words = append(words, encode(typ, e.in[i]))
		}
		typ := scalars(e.result)[0]
		got := decodeAll(typ, compile(t, func(b *body) { b.use(e.call, e.result, e.operands...) }).run(words))
		if !slices.EqualFunc(got, e.want, func(x, y float64) bool { return identical(x, rounded(typ, y)) }) {
			t.Errorf("%v of %v is %v, not %v", e.call, e.in, got, e.want)
		}
	}
}

func TestSincosGivesBoth(t *testing.T) {
	got := decodeAll(f64, compile(t, func(b *body) { b.useStoring(cl(spirv.OpenCLSincos), f64, f64, 1) }).run(encodeAll(f64, 2)))
	if math.Abs(got[0]-math.Sin(2)) > 1e-15 || math.Abs(got[1]-math.Cos(2)) > 1e-15 {
		t.Errorf("sincos(2) is %v", got)
	}
}

func TestDotFusesOnlyWhereAllowed(t *testing.T) {
	k := compile(t, func(b *body) { b.use(NewCore(spirv.OpDot), f32, vec(f32, 2), vec(f32, 2)) })
	if got := decode(f32, k.run(encodeAll(f32, -1, 1+0x1p-23, 1, 1-0x1p-23))[0]); got != 0 {
		t.Errorf("the dot product is %v, so it fused", got)
	}
}
