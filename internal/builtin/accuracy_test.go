package builtin

import (
	"math"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/builtin/bigmath"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

type number = bigmath.N

// A function is known twice. Near gives the special cases, and is close enough
// to judge floats and halves. Exact judges doubles where the result is finite and not zero.
type function struct {
	near     func(x, y float64) float64
	exact    func(x, y number) number
	operands []*ir.Type // nil stands for the type under test
	span     float64    // of the arguments that matter most
}

func of1(span float64, near func(float64) float64, exact func(number) number) function {
	return function{func(x, _ float64) float64 { return near(x) }, func(x, _ number) number { return exact(x) }, []*ir.Type{nil}, span}
}

func of2(span float64, second *ir.Type, near func(x, y float64) float64, exact func(x, y number) number) function {
	return function{near, exact, []*ir.Type{nil, second}, span}
}

func (f function) overPi() function {
	near, exact := f.near, f.exact
	f.near = func(x, y float64) float64 { return near(x, y) / math.Pi }
	f.exact = func(x, y number) number { return exact(x, y).Div(bigmath.Pi()) }
	return f
}

func withSign(x number, negative bool) number {
	if negative {
		return x.Neg()
	}
	return x
}

func isOdd(x float64) bool { return math.Abs(math.Mod(x, 2)) == 1 }

func sinpi(x float64) float64 {
	r := math.Remainder(x, 2)
	if r == math.Trunc(r) {
		return math.Copysign(0, x)
	}
	return math.Copysign(math.Sin(math.Pi*min(math.Abs(r), 1-math.Abs(r))), r)
}

func cospi(x float64) float64 { return math.Sin(math.Pi * (0.5 - math.Abs(math.Remainder(x, 2)))) }

func halfTurns(f func(number) number) func(number) number {
	return func(x number) number { return f(bigmath.Pi().Times(math.Remainder(x.F(), 2))) }
}

func exactTan(x number) number { return bigmath.Sin(x).Div(bigmath.Cos(x)) }

func exactSinh(x number) number { return bigmath.Expm1(x).Sub(bigmath.Expm1(x.Neg())).Scale(-1) }

func exactCosh(x number) number { return bigmath.Exp(x).Add(bigmath.Exp(x.Neg())).Scale(-1) }

var (
	hyperbolicSine   = of1(720, func(x float64) float64 { return 2 * math.Sinh(x/2) * math.Cosh(x/2) }, exactSinh)
	hyperbolicCosine = of1(720, func(x float64) float64 { return 2*math.Sinh(x/2)*math.Sinh(x/2) + 1 }, exactCosh)
)

func exactPow(x, y number) number {
	return withSign(bigmath.Exp(y.Mul(bigmath.Log(x.Abs()))), x.Sign() < 0 && isOdd(y.F()))
}

func exactRoot(x, n number) number {
	return withSign(bigmath.Exp(bigmath.Log(x.Abs()).Div(n)), x.Sign() < 0)
}

// nearLog scales denormals, which Go's logarithm gets wrong on some machines.
func nearLog(x float64) float64 {
	if x > 0 && x < 0x1p-1000 {
		return math.Log(x*0x1p100) - 100*math.Ln2
	}
	return math.Log(x)
}

// nearExp is finite for as long as it should be, unlike Go's on some machines.
func nearExp(x float64) float64 { return math.Exp(x/2) * math.Exp(x/2) }

func nearPowr(x, y float64) float64 {
	if x < 0 || math.IsNaN(y*nearLog(x)) {
		return nan
	}
	return math.Pow(math.Abs(x), y)
}

func nearRoot(x, n float64) float64 {
	switch y := math.Pow(math.Abs(x), 1/n); {
	case isOdd(n):
		return math.Copysign(y, x)
	case n == 0 || x < 0:
		return nan
	default:
		return y
	}
}

var (
	sine      = of1(4000, math.Sin, bigmath.Sin)
	cosine    = of1(4000, math.Cos, bigmath.Cos)
	tangent   = of1(4000, math.Tan, exactTan)
	arcsine   = of1(1, math.Asin, bigmath.Asin)
	arccosine = of1(1, math.Acos, func(x number) number { return bigmath.Pi().Scale(-1).Sub(bigmath.Asin(x)) })
	arctan    = of1(4, math.Atan, bigmath.Atan)
	arctan2   = of2(4, nil, func(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }, func(y, x number) number {
		if x.Sign() < 0 {
			return bigmath.Atan(y.Div(x)).Add(withSign(bigmath.Pi(), y.Sign() < 0))
		}
		return bigmath.Atan(y.Div(x))
	})
	exponential = of1(750, nearExp, bigmath.Exp)
	exponent2   = of1(1080, math.Exp2, func(x number) number { return bigmath.Exp(x.Mul(bigmath.Ln2())) })
	logarithm   = of1(4, nearLog, bigmath.Log)
	logarithm2  = of1(4, func(x float64) float64 { return nearLog(x) / math.Ln2 }, func(x number) number { return bigmath.Log(x).Div(bigmath.Ln2()) })
	powerOfReal = of2(40, nil, nearPowr, exactPow)
)

type bound struct {
	op   spirv.OpenCLOp
	ulps float64
	f    function
}

// openCLBounds are the specification's for floats and doubles.
func openCLBounds() []bound {
	ln10 := bigmath.Log(bigmath.Of(10))
	return []bound{
		{spirv.OpenCLSin, 4, sine}, {spirv.OpenCLCos, 4, cosine}, {spirv.OpenCLTan, 5, tangent},
		{spirv.OpenCLSinpi, 4, of1(9, sinpi, halfTurns(bigmath.Sin))},
		{spirv.OpenCLCospi, 4, of1(9, cospi, halfTurns(bigmath.Cos))},
		{spirv.OpenCLTanpi, 6, of1(9, func(x float64) float64 { return sinpi(x) / cospi(x) }, halfTurns(exactTan))},
		{spirv.OpenCLAsin, 4, arcsine}, {spirv.OpenCLAcos, 4, arccosine}, {spirv.OpenCLAtan, 5, arctan}, {spirv.OpenCLAtan2, 6, arctan2},
		{spirv.OpenCLAsinpi, 5, arcsine.overPi()}, {spirv.OpenCLAcospi, 5, arccosine.overPi()},
		{spirv.OpenCLAtanpi, 5, arctan.overPi()}, {spirv.OpenCLAtan2pi, 6, arctan2.overPi()},
		{spirv.OpenCLSinh, 4, hyperbolicSine},
		{spirv.OpenCLCosh, 4, hyperbolicCosine},
		{spirv.OpenCLTanh, 5, of1(22, math.Tanh, func(x number) number { return exactSinh(x).Div(exactCosh(x)) })},
		{spirv.OpenCLAsinh, 4, of1(9, math.Asinh, func(x number) number {
			return withSign(bigmath.Log1p(x.Abs().Add(x.Mul(x).Plus(1).Sqrt().Plus(-1))), x.Sign() < 0)
		})},
		{spirv.OpenCLAcosh, 4, of1(9, math.Acosh, func(x number) number { return bigmath.Log(x.Add(x.Mul(x).Plus(-1).Sqrt())) })},
		{spirv.OpenCLAtanh, 5, of1(1, math.Atanh, func(x number) number { return bigmath.Log1p(x).Sub(bigmath.Log1p(x.Neg())).Scale(-1) })},
		{spirv.OpenCLExp, 3, exponential}, {spirv.OpenCLExp2, 3, exponent2},
		{spirv.OpenCLExp10, 3, of1(330, func(x float64) float64 { return math.Pow(10, x) }, func(x number) number { return bigmath.Exp(x.Mul(ln10)) })},
		{spirv.OpenCLExpm1, 3, of1(720, math.Expm1, bigmath.Expm1)},
		{spirv.OpenCLLog, 3, logarithm}, {spirv.OpenCLLog2, 3, logarithm2},
		{spirv.OpenCLLog10, 3, of1(4, func(x float64) float64 { return nearLog(x) / math.Ln10 }, func(x number) number { return bigmath.Log(x).Div(ln10) })},
		{spirv.OpenCLLog1p, 2, of1(4, math.Log1p, bigmath.Log1p)},
		{spirv.OpenCLPow, 16, of2(200, nil, math.Pow, exactPow)}, {spirv.OpenCLPowr, 16, powerOfReal},
		{spirv.OpenCLPown, 16, of2(200, i32, math.Pow, exactPow)}, {spirv.OpenCLRootn, 16, of2(9, i32, nearRoot, exactRoot)},
		{spirv.OpenCLCbrt, 2, of1(9, math.Cbrt, func(x number) number { return exactRoot(x, bigmath.Of(3)) })},
		{spirv.OpenCLRsqrt, 2, of1(9, func(x float64) float64 { return 1 / math.Sqrt(x) }, func(x number) number { return bigmath.Of(1).Div(x.Sqrt()) })},
		{spirv.OpenCLHypot, 4, of2(9, nil, math.Hypot, func(x, y number) number { return x.Mul(x).Add(y.Mul(y)).Sqrt() })},
		{spirv.OpenCLErf, 16, of1(6, math.Erf, bigmath.Erf)}, {spirv.OpenCLErfc, 16, of1(28, math.Erfc, bigmath.Erfc)},
		{spirv.OpenCLTgamma, 16, of1(185, math.Gamma, func(x number) number {
			return withSign(bigmath.Exp(bigmath.LogGamma(x)), x.Sign() < 0 && isOdd(math.Floor(x.F())))
		})},
	}
}

func isOrdinary(x float64) bool { return x != 0 && !math.IsInf(x, 0) && !math.IsNaN(x) }

// distance is how far got is from f(x, y), in ULP of the type.
func (f function) distance(t *ir.Type, x, y, got float64) (ulps, want float64) {
	want = f.near(x, y)
	ordinary := isOrdinary(x) && (len(f.operands) == 1 || isOrdinary(y))
	if !isOrdinary(want) && identical(got, want) {
		return 0, want
	}
	// Only an underflow or an overflow of ordinary arguments may be near instead of right.
	if math.IsNaN(got) || math.IsNaN(want) || math.Signbit(got) != math.Signbit(want) ||
		!isOrdinary(want) && (t != f64 || !ordinary || math.Abs(got) > 0x1p-1060 && math.Abs(got) < 0x1p1020) {
		return inf, want
	}
	// An infinity counts as the power of two after the greatest number.
	_, most := floatLimits(t)
	if limit := math.Ldexp(1, most+1); t != f64 || !ordinary {
		return math.Abs(max(-limit, min(got, limit))-max(-limit, min(want, limit))) / ulp(t, want), want
	}
	exact := f.exact(bigmath.Of(x), bigmath.Of(y))
	limited := func(n number) number {
		if limit := bigmath.Of(1).Scale(most + 1); n.IsInf() || n.MantExp(nil) > most+1 {
			return withSign(limit, n.Sign() < 0)
		}
		return n
	}
	return limited(bigmath.Of(got)).Sub(limited(exact)).Abs().Over(ulp(t, exact.F())).F(), exact.F()
}

// arguments gives pairs: all those of special values, then random ones.
func (f function) arguments(t *ir.Type) (pairs [][2]float64) {
	seconds, second, count, span := []float64{1}, t, 3000, f.span
	if len(f.operands) == 2 {
		seconds = specialValues(t)
		if f.operands[1] == i32 {
			seconds, second = []float64{0, 1, -1, 2, -2, 3, -3, math.MaxInt32, math.MinInt32}, i32
		}
	}
	for _, x := range specialValues(t) {
		for _, y := range seconds {
			pairs = append(pairs, [2]float64{x, y})
		}
	}
	if t == f64 {
		count = 100
	} else if span > 100 && span < 2000 {
		span /= 7 // ranges of exponents
	}
	r := seeded()
	for range count * *sweepScale {
		x, y := randomFloat(r, t, span), 1.0
		if len(f.operands) == 2 {
			// Half of the time, aim a power at the whole range of results.
			_, most := floatLimits(t)
			y = randomFloat(r, t, span)
			if r.IntN(2) == 0 {
				y = (2*r.Float64() - 1) * float64(most) / math.Log2(math.Abs(x))
			}
			if second == i32 && !(math.Abs(y) < 1e9) {
				y = 5
			}
			y = rounded(second, y)
		}
		pairs = append(pairs, [2]float64{x, y})
	}
	return pairs
}

// sweep checks a builtin against the bound that allowed gives, in ULP, for each result.
func (f function) sweep(t *testing.T, call *Call, typ *ir.Type, allowed func(x, y, want float64) float64) {
	t.Helper()
	operands := []*ir.Type{typ, typ}[:len(f.operands)]
	if len(operands) == 2 && f.operands[1] != nil {
		operands[1] = f.operands[1]
	}
	pairs := f.arguments(typ)
	var inputs []uint64
	for _, pair := range pairs {
		for i, operand := range operands {
			inputs = append(inputs, encode(operand, pair[i]))
		}
	}
	worst, failures := 0.0, 0
	for i, bits := range compile(t, func(b *body) { b.use(call, typ, operands...) }).run(inputs) {
		x, y, got := pairs[i][0], pairs[i][1], decode(typ, bits)
		ulps, want := f.distance(typ, x, y, got)
		limit := allowed(x, y, want)
		if ulps > limit {
			failures++
			if failures <= 3 {
				t.Errorf("%v on %v of %v is %v, not %v: %.2f ULP, over %.2f", call, typ, pairs[i][:len(operands)], got, want, ulps, limit)
			}
		}
		if limit < inf {
			worst = max(worst, ulps)
		}
	}
	t.Logf("%v on %v: %.2f ULP", call, typ, worst)
}

func within(ulps float64) func(x, y, want float64) float64 {
	return func(_, _, _ float64) float64 { return ulps }
}

func TestAccuracyOfOpenCL(t *testing.T) {
	for _, b := range openCLBounds() {
		t.Run(b.op.String(), func(t *testing.T) {
			t.Parallel()
			b.f.sweep(t, cl(b.op), f16, within(0.51))
			b.f.sweep(t, cl(b.op), f32, within(b.ulps))
			b.f.sweep(t, cl(b.op), f64, within(b.ulps))
		})
	}
}

// The specification gives lgamma no bound. Ours is absolute near its zeros.
func TestAccuracyOfLgamma(t *testing.T) {
	f := of1(50, func(x float64) float64 {
		y, _ := math.Lgamma(x)
		if math.IsInf(x, 0) {
			return inf
		}
		return y
	}, bigmath.LogGamma)
	for _, typ := range []*ir.Type{f32, f64} {
		f.sweep(t, cl(spirv.OpenCLLgamma), typ, func(_, _, want float64) float64 { return 2 + 0x1p-51/ulp(typ, want) })
	}
	k := compile(t, func(b *body) { b.useStoring(cl(spirv.OpenCLLgammaR), f32, i32, 1) })
	for x, want := range map[float64]float64{2.5: 1, -0.5: -1, -1.5: 1, -20.5: -1, -3: 0, 0: 0} {
		if got := decode(i32, k.call(encode(f32, x))[1]); got != want {
			t.Errorf("the sign of Γ(%v) is %v, not %v", x, got, want)
		}
	}
}

func TestAccuracyOfShaders(t *testing.T) {
	for _, typ := range []*ir.Type{f32, f64} {
		fraction, _ := floatLimits(typ)
		epsilon := math.Ldexp(1, -fraction)
		growing := func(x, _, _ float64) float64 { return 3 + 2*min(math.Abs(x), 1000) }
		nearOne := func(x, _, want float64) float64 {
			if x >= 0.5 && x <= 2 {
				return 4 * epsilon / ulp(typ, want)
			}
			return 3
		}
		// Vulkan asks for 2^-11 between -π and π. We promise more, and further.
		absolute := func(x, _, want float64) float64 {
			if math.Abs(x) > 10000 {
				return inf
			}
			return 2 * epsilon / ulp(typ, want)
		}
		exponential.sweep(t, glsl(spirv.GLSLExp), typ, growing)
		exponent2.sweep(t, glsl(spirv.GLSLExp2), typ, growing)
		logarithm.sweep(t, glsl(spirv.GLSLLog), typ, nearOne)
		logarithm2.sweep(t, glsl(spirv.GLSLLog2), typ, nearOne)
		sine.sweep(t, glsl(spirv.GLSLSin), typ, absolute)
		cosine.sweep(t, glsl(spirv.GLSLCos), typ, absolute)
		powerOfReal.sweep(t, glsl(spirv.GLSLPow), typ, func(x, y, _ float64) float64 { return growing(2*y*nearLog(x)/math.Ln2, 0, 0) })
		for op, f := range map[spirv.GLSLOp]function{spirv.GLSLSinh: hyperbolicSine, spirv.GLSLCosh: hyperbolicCosine} {
			f.sweep(t, glsl(op), typ, func(x, _, _ float64) float64 {
				if math.IsInf(decode(typ, encode(typ, math.Exp(math.Abs(x)))), 0) {
					return inf
				}
				return 4
			})
		}
		tangent.sweep(t, glsl(spirv.GLSLTan), typ, func(x, _, _ float64) float64 {
			if math.Abs(x) > 1.5 {
				return inf
			}
			return 5
		})
	}
}

// Each quick variant and each shader's function must be the function that it names.
func TestVariantsAgree(t *testing.T) {
	bounds := map[string]function{}
	for _, b := range openCLBounds() {
		bounds[b.op.String()] = b.f
	}
	check := func(call *Call, name string) {
		f := bounds[name]
		x := map[bool]float64{false: 0.625, true: 1.625}[name == "acosh"]
		k := compile(t, func(b *body) { b.use(call, f32, []*ir.Type{f32, f32}[:len(f.operands)]...) })
		if ulps, want := f.distance(f32, x, 3, decode(f32, k.run(encodeAll(f32, x, 3)[:k.inputs])[0])); ulps > 8 {
			t.Errorf("%v of %v is %v ULP from %v", call, x, ulps, want)
		}
	}
	for op := spirv.OpenCLHalfCos; op <= spirv.OpenCLNativeTan; op++ {
		name := op.String()[map[bool]int{true: len("half_"), false: len("native_")}[op <= spirv.OpenCLHalfTan]:]
		bounds["divide"] = of2(0, nil, func(x, y float64) float64 { return x / y }, nil)
		bounds["recip"], bounds["sqrt"] = of1(0, func(x float64) float64 { return 1 / x }, nil), of1(0, math.Sqrt, nil)
		check(cl(op), name)
	}
	for op, name := range map[spirv.GLSLOp]string{
		spirv.GLSLAsin: "asin", spirv.GLSLAcos: "acos", spirv.GLSLAtan: "atan", spirv.GLSLAtan2: "atan2",
		spirv.GLSLSinh: "sinh", spirv.GLSLCosh: "cosh", spirv.GLSLTanh: "tanh", spirv.GLSLSqrt: "sqrt",
		spirv.GLSLAsinh: "asinh", spirv.GLSLAcosh: "acosh", spirv.GLSLAtanh: "atanh", spirv.GLSLInverseSqrt: "rsqrt",
	} {
		check(glsl(op), name)
	}
}

// Vulkan defines these by e^x, so they overflow with it, a little before their true values do.
func TestShadersHyperbolicOverflow(t *testing.T) {
	for _, c := range []struct {
		op      spirv.GLSLOp
		x, want float64
	}{{spirv.GLSLSinh, 89, inf}, {spirv.GLSLSinh, -89, -inf}, {spirv.GLSLCosh, 89, inf}, {spirv.GLSLCosh, -89, inf}} {
		k := compile(t, func(b *body) { b.use(glsl(c.op), f32, f32) })
		if got := decode(f32, k.call(encode(f32, c.x))[0]); got != c.want {
			t.Errorf("%v of %v is %v, not %v", c.op, c.x, got, c.want)
		}
	}
}

// A shader may ask for its arithmetic to round towards zero.
func TestShadersWhileRoundingTowardsZero(t *testing.T) {
	towardZero := map[string]int64{"amd64": 0xc00, "arm64": 0xc00000}[runtime.GOARCH]
	for op, f := range map[spirv.GLSLOp]function{
		spirv.GLSLExp: exponential, spirv.GLSLExp2: exponent2, spirv.GLSLLog: logarithm, spirv.GLSLSin: sine, spirv.GLSLCos: cosine,
	} {
		k := compile(t, func(b *body) {
			setRounding := b.Declare("fesetround", anything, i32, i32)
			b.Call(setRounding, b.Int(i32, towardZero))
			b.use(glsl(op), f32, f32)
			b.Call(setRounding, b.Zero(i32))
		})
		for x := -6.0; x < 6; x += 0x1p-6 {
			if got, want := decode(f32, k.call(encode(f32, x))[0]), f.near(x, 0); math.Abs(got-want) > 5e-7*max(1, want) {
				t.Fatalf("%v of %v is %v, not %v", op, x, got, want)
			}
		}
	}
}

func TestConstantSquares(t *testing.T) {
	for _, call := range []*Call{cl(spirv.OpenCLPow), glsl(spirv.GLSLPow)} {
		k := compile(t, func(b *body) { b.output(b.Builtin(call, f32, b.input(f32), b.Float(f32, 2))) })
		if got := decode(f32, k.call(encode(f32, -3))[0]); got != 9 {
			t.Errorf("%v of -3 and 2 is %v", call, got)
		}
	}
}

// The bounds must hold where llvm.fmuladd rounds twice.
func TestWithoutFusedMultiplyAdd(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("other architectures always fuse")
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestAccuracy", "-target-cpu=x86-64-v2")
	if output, err := child.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
