package builtin

import (
	"math"

	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/builtin/fmath"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func float1(f func(x value) value) row { return library(alike(floats, 1), unary(f)) }

func float2(f func(x, y value) value) row { return library(alike(floats, 2), binary(f)) }

func floatIntrinsic(i ir.Intrinsic, n int) row { return whole(alike(floats, n), intrinsic(i)) }

func intIntrinsic(i ir.Intrinsic, n int) row { return whole(alike(ints, n), intrinsic(i)) }

func clampRow(kind rule, raise, lower formula) row {
	return whole(alike(kind, 3), func(a ...value) value { return lower(raise(a[0], a[1]), a[2]) })
}

// extremeRow takes the least or the greatest of its first operand and each of the others in turn.
func extremeRow(steps ...ir.Intrinsic) row {
	return of(alike(floats, len(steps)+1), func(u *use) value {
		x := widened(u.args[0])
		for i, step := range steps {
			x = extreme(step, x, widened(u.args[i+1]), u.OrdersZeros)
		}
		return narrowed(x, u.result)
	})
}

// extreme is MinNum or MaxNum, which alone may give either of two zeros.
func extreme(which ir.Intrinsic, x, y value, ordersZeros bool) value {
	either := x.Call(which, y)
	if !ordersZeros {
		return either
	}
	join := value.And
	if which == ir.MinNum {
		join = value.Or
	}
	return x.Eq(y).Pick(either.CopySign(join(x.Bits(), y.Bits()).As(x.Type())), either)
}

// scaleRow rounds its factor to the operand's type, as Vulkan does, even for a half.
func scaleRow(factor float64) row {
	return of(alike(floats, 1), func(u *use) value { return u.args[0].Times(factor) })
}

// absRow changes one bit, even of a half.
func absRow() row { return of(alike(floats, 1), func(u *use) value { return u.args[0].Abs() }) }

func ldexpRow() row { return whole(takes(same, floats, ints).splatting(), binary(fmath.Ldexp)).exact() }

func relaxedSin(x value) value { return fmath.RelaxedReduce(x).Sin() }

func relaxedCos(x value) value { return fmath.RelaxedReduce(x).Cos() }

func relaxedTan(x value) value { return fmath.RelaxedReduce(x).Tan() }

func glslRows() map[spirv.GLSLOp]row {
	table := map[spirv.GLSLOp]row{}
	add(table, true, glslCommonRows())
	add(table, true, glslPackRows())
	add(table, false, map[spirv.GLSLOp]row{
		spirv.GLSLSin:         float1(relaxedSin),
		spirv.GLSLCos:         float1(relaxedCos),
		spirv.GLSLTan:         float1(relaxedTan),
		spirv.GLSLAsin:        float1(fmath.Radians.Asin),
		spirv.GLSLAcos:        float1(fmath.Radians.Acos),
		spirv.GLSLAtan:        float1(fmath.Radians.Atan),
		spirv.GLSLAtan2:       float2(fmath.Radians.Atan2),
		spirv.GLSLSinh:        float1(fmath.RelaxedSinh),
		spirv.GLSLCosh:        float1(fmath.RelaxedCosh),
		spirv.GLSLTanh:        float1(fmath.Tanh),
		spirv.GLSLAsinh:       float1(fmath.Asinh),
		spirv.GLSLAcosh:       float1(fmath.Acosh),
		spirv.GLSLAtanh:       float1(fmath.Atanh),
		spirv.GLSLPow:         float2(fmath.RelaxedPow),
		spirv.GLSLExp:         float1(fmath.RelaxedExp),
		spirv.GLSLLog:         float1(fmath.RelaxedLog),
		spirv.GLSLExp2:        float1(fmath.Exp2),
		spirv.GLSLLog2:        float1(fmath.Log2),
		spirv.GLSLInverseSqrt: float1(fmath.Rsqrt),
	})
	return table
}

func glslCommonRows() map[spirv.GLSLOp]row {
	matrixScalar := func(t, first *ir.Type) bool { return t == first.Elem.Elem }
	return map[spirv.GLSLOp]row{
		spirv.GLSLRound:     floatIntrinsic(ir.RoundEven, 1),
		spirv.GLSLRoundEven: floatIntrinsic(ir.RoundEven, 1),
		spirv.GLSLTrunc:     floatIntrinsic(ir.FTrunc, 1),
		spirv.GLSLFloor:     floatIntrinsic(ir.Floor, 1),
		spirv.GLSLCeil:      floatIntrinsic(ir.Ceil, 1),
		spirv.GLSLSqrt:      floatIntrinsic(ir.Sqrt, 1),
		spirv.GLSLFAbs:      absRow(),
		spirv.GLSLSAbs:      intIntrinsic(ir.Abs, 1),
		spirv.GLSLFSign:     whole(alike(floats, 1), unary(sign)),
		spirv.GLSLSSign:     whole(alike(ints, 1), unary(func(x value) value { return x.Clamp(-1, 1) })),
		spirv.GLSLFract:     whole(alike(floats, 1), unary(func(x value) value { return x.Sub(x.Call(ir.Floor)) })),
		spirv.GLSLRadians:   scaleRow(math.Pi / 180),
		spirv.GLSLDegrees:   scaleRow(180 / math.Pi),

		// These are undefined for a NaN, where GPUs give the other operand.
		spirv.GLSLFMin:   extremeRow(ir.MinNum),
		spirv.GLSLFMax:   extremeRow(ir.MaxNum),
		spirv.GLSLFClamp: extremeRow(ir.MaxNum, ir.MinNum),
		spirv.GLSLNMin:   extremeRow(ir.MinNum),
		spirv.GLSLNMax:   extremeRow(ir.MaxNum),
		spirv.GLSLNClamp: extremeRow(ir.MaxNum, ir.MinNum),
		spirv.GLSLUMin:   intIntrinsic(ir.UMin, 2),
		spirv.GLSLUMax:   intIntrinsic(ir.UMax, 2),
		spirv.GLSLUClamp: clampRow(ints, intrinsic(ir.UMax), intrinsic(ir.UMin)),
		spirv.GLSLSMin:   intIntrinsic(ir.SMin, 2),
		spirv.GLSLSMax:   intIntrinsic(ir.SMax, 2),
		spirv.GLSLSClamp: clampRow(ints, intrinsic(ir.SMax), intrinsic(ir.SMin)),

		spirv.GLSLFMix:       whole(alike(floats, 3), func(a ...value) value { return mulAdd(a[1], a[2], a[0].Mul(a[2].From(1))) }),
		spirv.GLSLStep:       whole(alike(floats, 2), binary(step)),
		spirv.GLSLSmoothStep: whole(alike(floats, 3), smoothStep),
		spirv.GLSLFma:        of(alike(floats, 3), glslFma),

		spirv.GLSLModf:        storing(same, modf),
		spirv.GLSLModfStruct:  returning(same, modf),
		spirv.GLSLFrexp:       storing(ints, frexp),
		spirv.GLSLFrexpStruct: returning(ints, frexp),
		spirv.GLSLLdexp:       ldexpRow(),

		spirv.GLSLLength:        whole(takes(component, floats), unary(length)),
		spirv.GLSLDistance:      whole(takes(component, floats, same), binary(func(x, y value) value { return length(x.Sub(y)) })),
		spirv.GLSLCross:         whole(alike(vectorOf(floats, 3, 3), 2), binary(cross)),
		spirv.GLSLNormalize:     whole(alike(floats, 1), unary(normalize)),
		spirv.GLSLFaceForward:   whole(alike(floats, 3), faceForward),
		spirv.GLSLReflect:       whole(alike(floats, 2), binary(reflect)),
		spirv.GLSLRefract:       whole(takes(same, floats, same, scalarFloat), refract),
		spirv.GLSLDeterminant:   of(takes(matrixScalar, squareMatrix), determinant),
		spirv.GLSLMatrixInverse: of(takes(same, squareMatrix), matrixInverse),

		spirv.GLSLFindILsb: whole(takes(ints, ints), unary(func(x value) value { return x.Call(ir.Cttz).Unless(x.Is(0), -1) })),
		spirv.GLSLFindUMsb: whole(takes(ints, ints), unary(highestBit)),
		spirv.GLSLFindSMsb: whole(takes(ints, ints), unary(func(x value) value { return highestBit(x.Xor(x.Sar(x.Width() - 1))) })),
	}
}

// sign keeps a zero, and gives zero for a NaN.
func sign(x value) value {
	return x.Num(0).Unless(x.Abs().Above(0), 1).CopySign(x.Unless(x.IsNaN(), 0))
}

func step(edge, x value) value { return x.Num(1).Unless(x.Lt(edge), 0) }

func smoothStep(a ...value) value {
	t := a[2].Sub(a[0]).Div(a[1].Sub(a[0]))
	t = t.Call(ir.MaxNum, t.Num(0)).Call(ir.MinNum, t.Num(1))
	return t.Square().Mul(mulAdd(t, t.Num(-2), t.Num(3)))
}

func highestBit(x value) value { return x.Call(ir.Ctlz).From(float64(x.Width() - 1)) }

// glslFma may be two operations, unless it is precise: then all uses must agree.
func glslFma(u *use) value {
	if u.b.FloatFlags&ir.Contract == 0 || u.b.KeepsRounding {
		return fma(u)
	}
	a := expr.Map(u.args, widened)
	return a[0].MulAdd(a[1], a[2]).FResize(u.result)
}

// A split gives two results, from scalars that are never halves. The first is rounded to t.
type split func(t *ir.Type, args ...value) (first, second value)

func modf(_ *ir.Type, a ...value) (first, second value) { return fmath.Modf(a[0]) }

func frexp(_ *ir.Type, a ...value) (first, second value) { return fmath.Frexp(a[0]) }

// apply works on each component. The second result has the type other, or if
// that is nil, i32s or the first operand's type.
func (f split) apply(args []value, other *ir.Type) (first, second value) {
	t := args[0].Type()
	firsts, seconds := make([]value, t.Count()), make([]value, t.Count())
	for i := range firsts {
		x, y := f(t, expr.Map(args, func(x value) value { return widened(x.At(i)) })...)
		if other == nil {
			other = t
			if y.Type().IsInt() {
				other = t.WithScalar(ir.I32)
			}
		}
		firsts[i], seconds[i] = x.FResize(t), narrowed(y, other)
	}
	return expr.Compose(t, firsts...), expr.Compose(other, seconds...)
}

// returning makes a row that gives both results in a struct.
func returning(second rule, f split) row {
	return of(takes(pairOf(same, second), floats), func(u *use) value {
		x, y := f.apply(u.args, u.result.Fields[1])
		return expr.Compose(u.result, x, y)
	}).exact()
}

// storing makes a row that stores the second result through its last operand.
// Between that and the first come more.
func storing(second rule, f split, more ...rule) row {
	operands := append(append([]rule{floats}, more...), pointer)
	return of(takes(same, operands...), func(u *use) value {
		last, other := len(u.args)-1, u.Pointee
		if other != nil && !second(other, u.result) {
			other = nil
		}
		x, y := f.apply(u.args[:last], other)
		u.args[last].Store(y)
		return x
	}).exact()
}

func glslPackRows() map[spirv.GLSLOp]row {
	word, twoWords := only(ir.I32), only(ir.Vector(ir.I32, 2))
	pack := func(n int, encode func(value) value) row {
		return of(takes(word, only(ir.Vector(ir.F32, n))), func(u *use) value {
			fields := encode(u.args[0]).Mask(1<<(32/n) - 1).Members()
			for i := range fields {
				fields[i] = fields[i].Shl(32 / n * i)
			}
			return expr.Fold(fields, value.Or)
		}).exact()
	}
	unpack := func(n int, signed bool, decode func(value) value) row {
		return of(takes(only(ir.Vector(ir.F32, n)), word), func(u *use) value {
			return expr.Compose(u.result, expr.Map(unpackFields(u.args[0], n, signed), decode)...)
		}).exact()
	}
	encode := func(low, scale float64) func(value) value {
		return func(x value) value {
			return x.Unless(x.IsNaN(), 0).Clamp(low, 1).Times(scale).Call(ir.RoundEven).ToInt(ir.I32)
		}
	}
	unorm := func(scale float64) func(value) value {
		return func(n value) value { x := n.ToFloat(ir.F32); return x.Div(x.Num(scale)) }
	}
	snorm := func(scale float64) func(value) value {
		return func(n value) value { return unorm(scale)(n.Max(n.Num(-scale))) }
	}
	return map[spirv.GLSLOp]row{
		spirv.GLSLPackSnorm4x8:    pack(4, encode(-1, 127)),
		spirv.GLSLPackUnorm4x8:    pack(4, encode(0, 255)),
		spirv.GLSLPackSnorm2x16:   pack(2, encode(-1, 32767)),
		spirv.GLSLPackUnorm2x16:   pack(2, encode(0, 65535)),
		spirv.GLSLPackHalf2x16:    pack(2, func(x value) value { return x.FResize(ir.F16).Bits().Resize(ir.I32, false) }),
		spirv.GLSLUnpackSnorm4x8:  unpack(4, true, snorm(127)),
		spirv.GLSLUnpackUnorm4x8:  unpack(4, false, unorm(255)),
		spirv.GLSLUnpackSnorm2x16: unpack(2, true, snorm(32767)),
		spirv.GLSLUnpackUnorm2x16: unpack(2, false, unorm(65535)),
		spirv.GLSLUnpackHalf2x16:  unpack(2, false, func(n value) value { return widened(n.Resize(ir.I16, false).As(ir.F16)) }),
		spirv.GLSLPackDouble2x32: of(takes(only(ir.F64), twoWords), func(u *use) value {
			words := u.args[0].Resize(ir.I64, false)
			return words.At(0).Or(words.At(1).Shl(32)).As(ir.F64)
		}),
		spirv.GLSLUnpackDouble2x32: of(takes(twoWords, only(ir.F64)), func(u *use) value {
			bits := u.args[0].Bits()
			return expr.Compose(u.result, bits.Resize(ir.I32, false), bits.Shr(32).Resize(ir.I32, false))
		}),
	}
}
