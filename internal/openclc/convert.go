package openclc

import "github.com/spirv2ll/spirv2ll/spirv"

// lengths has the suffixes of the vector types, and that of a scalar.
var lengths = map[string]uint32{"": 1, "2": 2, "3": 3, "4": 4, "8": 8, "16": 16}

// rounding is what the suffix of a conversion asks for.
type rounding struct {
	mode    spirv.FPRoundingMode
	isNamed bool
}

var roundings = map[string]rounding{
	"": {}, "_rte": {spirv.FPRoundingModeRTE, true}, "_rtz": {spirv.FPRoundingModeRTZ, true},
	"_rtp": {spirv.FPRoundingModeRTP, true}, "_rtn": {spirv.FPRoundingModeRTN, true},
}

func (l library) defineConversions() {
	for name, to := range numberTypes {
		for suffix, round := range roundings {
			plain := func(c *call) value { return c.convert(to, round, false) }
			saturating := func(c *call) value { return c.convert(to, round, to.kind == kindInt) }
			for length := range lengths {
				l.define("convert_"+name+length+suffix, "n", plain)
				l.define("convert_"+name+length+"_sat"+suffix, "n", saturating)
			}
		}
	}
}

func (c *call) convert(to cType, round rounding, saturates bool) value {
	x := c.args[0]
	var op spirv.Op
	switch {
	case saturates && x.kind == kindInt && x.signed != to.signed:
		return c.gives(opcodes{signed: spirv.OpSatConvertSToU, unsigned: spirv.OpSatConvertUToS}.of(x.cType), x)
	case x.kind == to.kind && x.bits == to.bits:
		return x
	case x.kind == to.kind:
		op = opcodes{spirv.OpSConvert, spirv.OpUConvert, spirv.OpFConvert}.of(x.cType)
	case x.kind == kindInt:
		op = opcodes{signed: spirv.OpConvertSToF, unsigned: spirv.OpConvertUToF}.of(x.cType)
	default:
		op = opcodes{signed: spirv.OpConvertFToS, unsigned: spirv.OpConvertFToU}.of(to)
	}
	converted := c.gives(op, x)
	if saturates {
		c.decorate(converted.id(), spirv.DecorationSaturatedConversion)
	}
	if round.isNamed && (x.kind == kindFloat || to.kind == kindFloat) {
		c.decorate(converted.id(), spirv.DecorationFPRoundingMode, uint32(round.mode))
	}
	return converted
}
