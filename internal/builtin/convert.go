package builtin

import (
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/builtin/fmath"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// ExtendSmallFloat turns the i16 bits of a half or a bfloat into a float, with
// no instruction on those types. Bits may be a vector.
func ExtendSmallFloat(b *ir.Builder, bits *ir.Value, from *ir.Type) *ir.Value {
	defer withoutFastMath(b)()
	return fmath.Widen(expr.Of(b, bits), from).V
}

// TruncateToSmallFloat rounds a float or a double once, to nearest even, and
// gives the i16 bits of a half or a bfloat. X may be a vector.
func TruncateToSmallFloat(b *ir.Builder, x *ir.Value, to *ir.Type) *ir.Value {
	return fmath.Narrow(expr.Of(b, x), to, spirv.FPRoundingModeRTE).V
}

// Remainder is LLVM's frem, exactly and without libm. It builds a loop for each
// component, and computes halves as floats.
func Remainder(b *ir.Builder, x, y *ir.Value) *ir.Value {
	defer withoutFastMath(b)()
	results := expr.Of(b, x).Members()
	for i, divisor := range expr.Of(b, y).Members() {
		results[i] = fmath.Fmod(widened(results[i]), widened(divisor)).FResize(x.Type)
	}
	return expr.Compose(x.Type, results...).V
}

func withoutFastMath(b *ir.Builder) (restore func()) {
	flags := b.FloatFlags
	b.FloatFlags = 0
	return func() { b.FloatFlags = flags }
}

func conversionRows() map[spirv.Op]row {
	resize := func(signed bool) row {
		return of(takes(ints, ints), func(u *use) value {
			if u.Saturate {
				return saturate(u.args[0], signed, u.result, signed)
			}
			return u.args[0].Resize(u.result, signed)
		})
	}
	changeSign := func(signed bool) row {
		return of(takes(ints, ints), func(u *use) value { return saturate(u.args[0], signed, u.result, !signed) })
	}
	return map[spirv.Op]row{
		spirv.OpConvertFToU:    floatToInt(false),
		spirv.OpConvertFToS:    floatToInt(true),
		spirv.OpConvertUToF:    intToFloat(false),
		spirv.OpConvertSToF:    intToFloat(true),
		spirv.OpFConvert:       of(takes(floats, floats), convertFloat).exact(),
		spirv.OpUConvert:       resize(false),
		spirv.OpSConvert:       resize(true),
		spirv.OpSatConvertSToU: changeSign(true),
		spirv.OpSatConvertUToS: changeSign(false),
		spirv.OpQuantizeToF16:  whole(alike(floats, 1), unary(quantize)).exact(),
	}
}

// intelConversionRows hold a bfloat in an i16.
func intelConversionRows() map[spirv.Op]row {
	of32, of16 := componentsOf(ir.F32), componentsOf(ir.I16)
	return map[spirv.Op]row{
		spirv.OpConvertFToBF16INTEL: whole(takes(of16, of32), unary(func(x value) value { return fmath.Narrow(x, ir.BF16, spirv.FPRoundingModeRTE) })),
		spirv.OpConvertBF16ToFINTEL: whole(takes(of32, of16), unary(func(x value) value { return fmath.Widen(x, ir.BF16) })),
	}
}

// floatToInt always saturates, which is as good as any undefined value.
func floatToInt(signed bool) row {
	return of(takes(ints, floats), func(u *use) value {
		x := widened(u.args[0])
		if u.IsRounded {
			x = fmath.RoundToWhole(x, u.Rounding)
		}
		return x.ToIntSaturated(u.result, signed)
	}).exact()
}

func intToFloat(signed bool) row {
	return of(takes(floats, ints), func(u *use) value { return fmath.FromInt(u.args[0], signed, u.result, u.rounding()) }).exact()
}

func (u *use) rounding() spirv.FPRoundingMode {
	if u.IsRounded {
		return u.Rounding
	}
	return spirv.FPRoundingModeRTE
}

func convertFloat(u *use) value {
	x := widened(u.args[0])
	if x.Width() <= u.result.Scalar().Bits {
		return x.FResize(u.result)
	}
	return fmath.Narrow(x, u.result, u.rounding()).As(u.result)
}

// saturate converts an integer to the nearest that t holds.
func saturate(x value, fromSigned bool, t *ir.Type, toSigned bool) value {
	magnitudeBits := func(width int, signed bool) int {
		if signed {
			return width - 1
		}
		return width
	}
	have, room := magnitudeBits(x.Width(), fromSigned), magnitudeBits(t.Scalar().Bits, toSigned)
	switch {
	case fromSigned && !toSigned:
		x, fromSigned = x.Max(x.Num(0)), false
	case fromSigned && room < have:
		x = x.Max(x.Num(-1).Shl(room))
	}
	switch {
	case room < have && fromSigned:
		x = x.Min(x.Num(-1).Shl(room).Not())
	case room < have:
		x = x.Call(ir.UMin, x.Num(-1).Shl(room).Not())
	}
	return x.Resize(t, fromSigned)
}

// quantize rounds to a half, and flushes what would be a denormal one.
func quantize(x value) value {
	y := fmath.Widen(fmath.Narrow(x, ir.F16, spirv.FPRoundingModeRTE), ir.F16)
	return y.Abs().Below(0x1p-14).Pick(y.Num(0).CopySign(y), y)
}
