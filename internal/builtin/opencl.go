package builtin

import (
	"math"

	"github.com/spirv2ll/spirv2ll/internal/builtin/fmath"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func openCLRows() map[spirv.OpenCLOp]row {
	table := openCLElementaryRows()
	add(table, false, openCLQuickRows())
	add(table, false, openCLCommonRows())
	add(table, false, openCLIntegerRows())
	add(table, false, openCLVectorRows())
	table[spirv.OpenCLPrintf] = row{signature: takes(scalarInt, pointer).andMore(), build: openCLPrintf}
	return table
}

func sin(x value) value { return fmath.Reduce(x).Sin() }

func cos(x value) value { return fmath.Reduce(x).Cos() }

func tan(x value) value { return fmath.Reduce(x).Tan() }

func openCLElementaryRows() map[spirv.OpenCLOp]row {
	withInteger := takes(same, floats, ints).splatting()
	return map[spirv.OpenCLOp]row{
		spirv.OpenCLAcos:    float1(fmath.Radians.Acos),
		spirv.OpenCLAsin:    float1(fmath.Radians.Asin),
		spirv.OpenCLAtan:    float1(fmath.Radians.Atan),
		spirv.OpenCLAtan2:   float2(fmath.Radians.Atan2),
		spirv.OpenCLAcospi:  float1(fmath.HalfTurns.Acos),
		spirv.OpenCLAsinpi:  float1(fmath.HalfTurns.Asin),
		spirv.OpenCLAtanpi:  float1(fmath.HalfTurns.Atan),
		spirv.OpenCLAtan2pi: float2(fmath.HalfTurns.Atan2),
		spirv.OpenCLSin:     float1(sin),
		spirv.OpenCLCos:     float1(cos),
		spirv.OpenCLTan:     float1(tan),
		spirv.OpenCLSinpi:   float1(fmath.Sinpi),
		spirv.OpenCLCospi:   float1(fmath.Cospi),
		spirv.OpenCLTanpi:   float1(fmath.Tanpi),
		spirv.OpenCLSincos: storing(same, func(_ *ir.Type, a ...value) (value, value) {
			angle := fmath.Reduce(a[0])
			return angle.Sin(), angle.Cos()
		}),

		spirv.OpenCLSinh:  float1(fmath.Sinh),
		spirv.OpenCLCosh:  float1(fmath.Cosh),
		spirv.OpenCLTanh:  float1(fmath.Tanh),
		spirv.OpenCLAsinh: float1(fmath.Asinh),
		spirv.OpenCLAcosh: float1(fmath.Acosh),
		spirv.OpenCLAtanh: float1(fmath.Atanh),
		spirv.OpenCLExp:   float1(fmath.Exp),
		spirv.OpenCLExp2:  float1(fmath.Exp2),
		spirv.OpenCLExp10: float1(fmath.Exp10),
		spirv.OpenCLExpm1: float1(fmath.Expm1),
		spirv.OpenCLLog:   float1(fmath.Log),
		spirv.OpenCLLog2:  float1(fmath.Log2),
		spirv.OpenCLLog10: float1(fmath.Log10),
		spirv.OpenCLLog1p: float1(fmath.Log1p),

		spirv.OpenCLPow:   float2(fmath.Pow),
		spirv.OpenCLPowr:  float2(fmath.Powr),
		spirv.OpenCLPown:  library(withInteger, binary(fmath.Pown)),
		spirv.OpenCLRootn: library(withInteger, binary(fmath.Rootn)),
		spirv.OpenCLSqrt:  floatIntrinsic(ir.Sqrt, 1),
		spirv.OpenCLRsqrt: float1(fmath.Rsqrt),
		spirv.OpenCLCbrt:  float1(fmath.Cbrt),
		spirv.OpenCLHypot: float2(fmath.Hypot),

		spirv.OpenCLErf:     float1(fmath.Erf),
		spirv.OpenCLErfc:    float1(fmath.Erfc),
		spirv.OpenCLTgamma:  float1(fmath.Tgamma),
		spirv.OpenCLLgamma:  float1(func(x value) value { y, _ := fmath.Lgamma(x); return y }),
		spirv.OpenCLLgammaR: storing(ints, func(_ *ir.Type, a ...value) (value, value) { return fmath.Lgamma(a[0]) }),

		spirv.OpenCLFmod:      float2(fmath.Fmod),
		spirv.OpenCLRemainder: float2(func(x, y value) value { r, _ := fmath.Remquo(x, y); return r }),
		spirv.OpenCLRemquo:    storing(ints, func(_ *ir.Type, a ...value) (value, value) { return fmath.Remquo(a[0], a[1]) }, same),
		spirv.OpenCLFract:     storing(same, func(t *ir.Type, a ...value) (value, value) { return fmath.Fract(a[0], t) }),
		spirv.OpenCLModf:      storing(same, modf),
		spirv.OpenCLFrexp:     storing(ints, frexp),
		spirv.OpenCLLdexp:     ldexpRow(),
		spirv.OpenCLIlogb:     library(takes(ints, floats), unary(fmath.Ilogb)),
		spirv.OpenCLLogb:      float1(fmath.Logb),
		spirv.OpenCLNan:       of(takes(floats, ints), func(u *use) value { return fmath.NaN(u.args[0], u.result) }),
		spirv.OpenCLNextafter: of(alike(floats, 2), func(u *use) value { return fmath.Nextafter(u.args[0], u.args[1]) }),
	}
}

// openCLQuickRows are the half_ functions, which may be 8192 ULP out, and the
// native_ ones, which have no bound.
func openCLQuickRows() map[spirv.OpenCLOp]row {
	table := map[spirv.OpenCLOp]row{
		spirv.OpenCLHalfSin: float1(sin), spirv.OpenCLNativeSin: float1(relaxedSin),
		spirv.OpenCLHalfCos: float1(cos), spirv.OpenCLNativeCos: float1(relaxedCos),
		spirv.OpenCLHalfTan: float1(tan), spirv.OpenCLNativeTan: float1(relaxedTan),

		spirv.OpenCLHalfPowr: float2(fmath.Powr), spirv.OpenCLNativePowr: float2(fmath.RelaxedPow),
	}
	both := func(half, native spirv.OpenCLOp, r row) { table[half], table[native] = r, r }
	both(spirv.OpenCLHalfDivide, spirv.OpenCLNativeDivide, whole(alike(floats, 2), binary(value.Div)))
	both(spirv.OpenCLHalfRecip, spirv.OpenCLNativeRecip, float1(func(x value) value { return x.Under(1) }))
	both(spirv.OpenCLHalfSqrt, spirv.OpenCLNativeSqrt, floatIntrinsic(ir.Sqrt, 1))
	both(spirv.OpenCLHalfRsqrt, spirv.OpenCLNativeRsqrt, float1(fmath.Rsqrt))
	both(spirv.OpenCLHalfExp, spirv.OpenCLNativeExp, float1(fmath.RelaxedExp))
	both(spirv.OpenCLHalfExp2, spirv.OpenCLNativeExp2, float1(fmath.Exp2))
	both(spirv.OpenCLHalfExp10, spirv.OpenCLNativeExp10, float1(fmath.Exp10))
	both(spirv.OpenCLHalfLog, spirv.OpenCLNativeLog, float1(fmath.RelaxedLog))
	both(spirv.OpenCLHalfLog2, spirv.OpenCLNativeLog2, float1(fmath.Log2))
	both(spirv.OpenCLHalfLog10, spirv.OpenCLNativeLog10, float1(fmath.Log10))
	return table
}

func openCLCommonRows() map[spirv.OpenCLOp]row {
	toScalar, between := takes(component, floats), takes(component, floats, same)
	byMagnitude := func(wins ir.Predicate, tie ir.Intrinsic) row {
		return float2(func(x, y value) value {
			return x.Abs().Compare(wins, y.Abs()).Pick(x, y.Abs().Compare(wins, x.Abs()).Pick(y, x.Call(tie, y)))
		})
	}
	return map[spirv.OpenCLOp]row{
		spirv.OpenCLCeil:     floatIntrinsic(ir.Ceil, 1),
		spirv.OpenCLFloor:    floatIntrinsic(ir.Floor, 1),
		spirv.OpenCLTrunc:    floatIntrinsic(ir.FTrunc, 1),
		spirv.OpenCLRint:     floatIntrinsic(ir.RoundEven, 1),
		spirv.OpenCLRound:    floatIntrinsic(ir.Round, 1),
		spirv.OpenCLFabs:     absRow(),
		spirv.OpenCLCopysign: of(alike(floats, 2), func(u *use) value { return u.args[0].CopySign(u.args[1]) }),
		spirv.OpenCLFma:      of(alike(floats, 3), fma),
		spirv.OpenCLMad:      floatIntrinsic(ir.FMulAdd, 3),
		spirv.OpenCLFdim:     float2(func(x, y value) value { return x.Sub(y).Unless(y.Ge(x), 0) }),

		spirv.OpenCLFmax:       floatIntrinsic(ir.MaxNum, 2),
		spirv.OpenCLFmin:       floatIntrinsic(ir.MinNum, 2),
		spirv.OpenCLFmaxCommon: floatIntrinsic(ir.MaxNum, 2),
		spirv.OpenCLFminCommon: floatIntrinsic(ir.MinNum, 2),
		spirv.OpenCLMaxmag:     byMagnitude(ir.FOGT, ir.MaxNum),
		spirv.OpenCLMinmag:     byMagnitude(ir.FOLT, ir.MinNum),
		spirv.OpenCLFclamp:     clampRow(floats, intrinsic(ir.MaxNum), intrinsic(ir.MinNum)),

		spirv.OpenCLDegrees:    scaleRow(180 / math.Pi),
		spirv.OpenCLRadians:    scaleRow(math.Pi / 180),
		spirv.OpenCLMix:        whole(alike(floats, 3), func(a ...value) value { return mulAdd(a[1].Sub(a[0]), a[2], a[0]) }),
		spirv.OpenCLStep:       whole(alike(floats, 2), binary(step)),
		spirv.OpenCLSmoothstep: whole(alike(floats, 3), smoothStep),
		spirv.OpenCLSign:       whole(alike(floats, 1), unary(sign)),

		spirv.OpenCLCross:         whole(alike(vectorOf(floats, 3, 4), 2), binary(cross)),
		spirv.OpenCLLength:        whole(toScalar, unary(carefulLength)).exact(),
		spirv.OpenCLDistance:      whole(between, binary(func(x, y value) value { return carefulLength(x.Sub(y)) })).exact(),
		spirv.OpenCLNormalize:     whole(alike(floats, 1), unary(carefulNormalize)).exact(),
		spirv.OpenCLFastLength:    whole(toScalar, unary(length)),
		spirv.OpenCLFastDistance:  whole(between, binary(func(x, y value) value { return length(x.Sub(y)) })),
		spirv.OpenCLFastNormalize: whole(alike(floats, 1), unary(normalizeUnlessZero)),
	}
}
