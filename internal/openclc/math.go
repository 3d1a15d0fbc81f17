package openclc

import (
	"strings"
	"sync"

	"github.com/spirv2ll/spirv2ll/spirv"
)

// ExtendedOp finds an instruction of OpenCL.std by its name.
func ExtendedOp(name string) spirv.OpenCLOp { return extendedOps()[name] }

var extendedOps = sync.OnceValue(func() map[string]spirv.OpenCLOp {
	const codes = 256
	ops := map[string]spirv.OpenCLOp{}
	for op := range spirv.OpenCLOp(codes) {
		ops[op.String()] = op
	}
	return ops
})

// componentwise calls an instruction that takes no scalar beside a vector, as OpenCL C does.
func (c *call) componentwise(op spirv.OpenCLOp) value {
	operands := make([]value, len(c.args))
	for i, x := range c.args {
		if x.kind == kindPointer {
			operands[i] = c.pointer(i)
		} else {
			operands[i] = c.splat(x, c.result.count)
		}
	}
	return c.extended(op, operands...)
}

// defineAs makes a builtin of an instruction of OpenCL.std.
func (l library) defineAs(name, signatures, instruction string) {
	op := ExtendedOp(instruction)
	l.define(name, signatures, func(c *call) value { return c.componentwise(op) })
}

func (l library) defineMath() {
	for signature, names := range map[string]string{
		"f": `acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc exp exp2 exp10 expm1
			fabs floor ilogb lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma trunc
			degrees radians sign length normalize fast_length fast_normalize`,
		"ff": `atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder step
			cross distance fast_distance half_divide half_powr native_divide native_powr`,
		"fff": "fma mad mix smoothstep",
		"fi":  "ldexp pown rootn",
		"fp":  "fract frexp lgamma_r modf sincos",
		"ffp": "remquo",
		"i":   "nan clz ctz popcount",
		"ii":  "rotate",
		"nnn": "bitselect",
		"nni": "select",
	} {
		for name := range strings.FieldsSeq(names) {
			l.defineAs(name, signature, name)
		}
	}
	for name := range strings.FieldsSeq("cos exp exp2 exp10 log log2 log10 recip rsqrt sin sqrt tan") {
		l.defineAs("half_"+name, "f", "half_"+name)
		l.defineAs("native_"+name, "f", "native_"+name)
	}
	l.defineAs("max", "ff", "fmax_common")
	l.defineAs("min", "ff", "fmin_common")
	l.defineAs("clamp", "fff", "fclamp")
	l.defineAs("shuffle", "ni", "shuffle")
	l.defineAs("shuffle2", "nni", "shuffle2")
	l.define("dot", "ff", func(c *call) value {
		if c.args[0].count == 1 {
			return c.gives(spirv.OpFMul, c.args...)
		}
		return c.gives(spirv.OpDot, c.args...)
	})
}

func (l library) defineIntegers() {
	for signature, names := range map[string]string{
		"i":   "abs",
		"ii":  "abs_diff add_sat hadd rhadd max min mul_hi sub_sat upsample mul24",
		"iii": "clamp mad_hi mad_sat mad24",
	} {
		for name := range strings.FieldsSeq(names) {
			signed, unsigned := ExtendedOp("s_"+name), ExtendedOp("u_"+name)
			l.define(name, signature, func(c *call) value {
				if c.args[0].signed {
					return c.componentwise(signed)
				}
				return c.componentwise(unsigned)
			})
		}
	}
	l.defineCore("bitfield_insert", "iiii", spirv.OpBitFieldInsert, spirv.CapabilityBitInstructions)
	l.defineCore("bitfield_extract_signed", "iii", spirv.OpBitFieldSExtract, spirv.CapabilityBitInstructions)
	l.defineCore("bitfield_extract_unsigned", "iii", spirv.OpBitFieldUExtract, spirv.CapabilityBitInstructions)
	l.defineCore("bit_reverse", "i", spirv.OpBitReverse, spirv.CapabilityBitInstructions)

	vectors := func(c *call) value { return c.integerDot(c.args[0].signed, c.args[1].signed) }
	l.define("dot", "ii", vectors)
	l.define("dot_acc_sat", "iii", vectors)
	for _, signs := range []string{"uu_uint", "ss_int", "us_int", "su_int"} {
		packed := func(c *call) value { return c.integerDot(signs[0] == 's', signs[1] == 's') }
		l.define("dot_4x8packed_"+signs, "ii", packed)
		l.define("dot_acc_sat_4x8packed_"+signs, "iii", packed)
	}
}

// defineCore makes a builtin of an instruction that has the same operands.
func (l library) defineCore(name, signatures string, op spirv.Op, capability spirv.Capability) {
	l.define(name, signatures, func(c *call) value {
		c.require(capability)
		return c.gives(op, c.args...)
	})
}

func (c *call) integerDot(signedX, signedY bool) value {
	plain, accumulating := spirv.OpSUDot, spirv.OpSUDotAccSat
	operands := c.args
	switch {
	case signedX && signedY:
		plain, accumulating = spirv.OpSDot, spirv.OpSDotAccSat
	case signedY:
		operands[0], operands[1] = operands[1], operands[0]
	case !signedX:
		plain, accumulating = spirv.OpUDot, spirv.OpUDotAccSat
	}
	c.require(spirv.CapabilityDotProduct)
	if operands[0].count == 1 {
		c.require(spirv.CapabilityDotProductInput4x8BitPacked)
		operands = append(operands, literal(spirv.PackedVectorFormatPackedVectorFormat4x8Bit))
	} else {
		c.require(spirv.CapabilityDotProductInput4x8Bit)
	}
	if len(c.args) == 3 {
		return c.gives(accumulating, operands...)
	}
	return c.gives(plain, operands...)
}

func (l library) defineRelations() {
	for signature, tests := range map[string]map[string]spirv.Op{
		"f": {
			"isfinite": spirv.OpIsFinite, "isinf": spirv.OpIsInf, "isnan": spirv.OpIsNan, "isnormal": spirv.OpIsNormal,
			"signbit": spirv.OpSignBitSet,
		},
		"ff": {
			"isequal": spirv.OpFOrdEqual, "isnotequal": spirv.OpFUnordNotEqual, "islessgreater": spirv.OpFOrdNotEqual,
			"isgreater": spirv.OpFOrdGreaterThan, "isgreaterequal": spirv.OpFOrdGreaterThanEqual,
			"isless": spirv.OpFOrdLessThan, "islessequal": spirv.OpFOrdLessThanEqual,
			"isordered": spirv.OpOrdered, "isunordered": spirv.OpUnordered,
		},
	} {
		for name, op := range tests {
			l.define(name, signature, func(c *call) value { return c.truth(c.emit(op, cBool.times(c.args[0].count), c.args...)) })
		}
	}
	for name, op := range map[string]spirv.Op{"any": spirv.OpAny, "all": spirv.OpAll} {
		l.define(name, "i", func(c *call) value {
			x := c.args[0]
			topBits := c.emit(spirv.OpSLessThan, cBool.times(x.count), x, c.constant(x.cType, 0))
			if x.count == 1 {
				return c.truth(topBits)
			}
			return c.truth(c.emit(op, cBool, topBits))
		})
	}
}
