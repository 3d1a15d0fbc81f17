package openclname

import (
	"github.com/spirv2ll/spirv2ll/internal/builtin/mangle"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func (r rules) addNumbers() {
	r[spirv.OpDot], r[spirv.OpBitCount] = named("dot"), (*use).popcount
	r[spirv.OpBitFieldInsert] = named("bitfield_insert", 2, 3)
	r[spirv.OpBitFieldSExtract] = named("bitfield_extract_signed", 1, 2)
	r[spirv.OpBitFieldUExtract] = named("bitfield_extract_unsigned", 1, 2)
	for op, name := range map[spirv.Op]string{
		spirv.OpIsNan: "isnan", spirv.OpIsInf: "isinf", spirv.OpIsFinite: "isfinite", spirv.OpIsNormal: "isnormal", spirv.OpSignBitSet: "signbit",
	} {
		r[op] = func(u *use) *ir.Value {
			truth := ir.I32
			if t := u.args[0].Type; t.IsVector() {
				truth = t.AsInt()
			}
			return u.Cast(ir.OpTrunc, u.call(name, truth, u.args...), u.result)
		}
	}
	for op, name := range map[spirv.Op]string{spirv.OpAny: "any", spirv.OpAll: "all"} {
		r[op] = func(u *use) *ir.Value {
			x := u.args[0].value
			bytes := u.Cast(ir.OpSExt, x, x.Type.WithScalar(ir.I8))
			return u.Cast(ir.OpTrunc, u.call(name, ir.I32, plain(bytes)), u.result)
		}
	}
	for op := spirv.OpConvertFToU; op <= spirv.OpFConvert; op++ {
		r[op] = (*use).convert
	}
	r[spirv.OpSatConvertSToU], r[spirv.OpSatConvertUToS] = (*use).convert, (*use).convert
	r[spirv.OpConvertFToBF16INTEL] = func(u *use) *ir.Value {
		n := lengthSuffix(u.result)
		return u.call("intel_convert_bfloat16"+n+"_as_ushort"+n, u.result, u.args...)
	}
	r[spirv.OpConvertBF16ToFINTEL] = func(u *use) *ir.Value {
		n := lengthSuffix(u.result)
		return u.call("intel_convert_as_bfloat16"+n+"_float"+n, u.result, u.args...)
	}
}

func (u *use) popcount() *ir.Value {
	return u.Resize(u.call("popcount", u.args[0].Type, u.args...), u.result, false)
}

func (u *use) convert() *ir.Value {
	op, x := u.builtin.Op(), u.args[0]
	if !mangle.IsOpenCLNumber(x.Type) || !mangle.IsOpenCLNumber(u.result) {
		return nil
	}
	saturates := u.builtin.Saturate || op == spirv.OpSatConvertSToU || op == spirv.OpSatConvertUToS
	toUnsigned := op == spirv.OpConvertFToU || op == spirv.OpSatConvertSToU || op == spirv.OpUConvert
	x.Unsigned = op == spirv.OpConvertUToF || op == spirv.OpSatConvertUToS || op == spirv.OpUConvert
	if op == spirv.OpUConvert && !saturates && !u.builtin.IsRounded { // a sign that changes nothing is left out
		toUnsigned, x.Unsigned = false, u.result.Scalar().Bits > x.Type.Scalar().Bits
	}
	name := "convert_" + mangle.ScalarName(u.result.Scalar(), toUnsigned) + lengthSuffix(u.result)
	if saturates {
		name += "_sat"
	}
	if u.builtin.IsRounded && (x.Type.IsFloat() || u.result.IsFloat()) {
		name += roundingSuffix(u.builtin.Rounding)
	}
	return u.call(name, u.result, x)
}
