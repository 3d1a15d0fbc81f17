package lower

import (
	"maps"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// amdgcnRows is the intrinsics of AMD's processors that have a meaning on any other.
func amdgcnRows() map[string]hipRow {
	barrier := func(scope spirv.Scope) hipRow {
		return hipRow{"v:", func(c *hipCall) expr.X { // its fences are instructions of their own
			return c.core(spirv.OpControlBarrier, ir.Void, c.word(uint32(scope)), c.word(uint32(scope)), c.word(0))
		}}
	}
	isIn := func(class spirv.StorageClass) hipRow {
		return hipRow{"b:p", func(c *hipCall) expr.X {
			cast := c.core(spirv.OpGenericCastToPtrExplicit, c.args[0].Type(), c.args[0], c.word(uint32(class)))
			return cast.Compare(ir.NE, c.of(c.b.Zero(cast.Type())))
		}}
	}
	rows := map[string]hipRow{
		"implicitarg_ptr": queryRow("p:", builtin.ImplicitArguments), "dispatch_ptr": queryRow("p:", builtin.DispatchPacket),
		"s_barrier": barrier(spirv.ScopeWorkgroup), "wave_barrier": barrier(spirv.ScopeSubgroup),
		"is_shared": isIn(spirv.StorageClassWorkgroup), "is_private": isIn(spirv.StorageClassFunction),
		"s_memtime": clockRow(spirv.ScopeSubgroup), "s_memrealtime": clockRow(spirv.ScopeDevice),
		"s_sleep": hint, "s_setprio": hint, "s_nop": hint, "sched_barrier": hint, "sched_group_barrier": hint, "iglp_opt": hint,
	}
	for d, axis := range []string{"x", "y", "z"} {
		for name, which := range map[string]spirv.BuiltIn{"workitem_id_": spirv.BuiltInLocalInvocationId, "workgroup_id_": spirv.BuiltInWorkgroupId} {
			rows[name+axis] = hipRow{"w:", func(c *hipCall) expr.X { return c.query(which, c.result, c.word(uint32(d))) }}
		}
	}
	maps.Copy(rows, waveRows())
	maps.Copy(rows, amdgcnMathRows())
	return rows
}

func queryRow(signature string, which spirv.BuiltIn) hipRow {
	return hipRow{signature, func(c *hipCall) expr.X { return c.query(which, c.result) }}
}

func (c *hipCall) wave(op spirv.Op, result *ir.Type, operands ...expr.X) expr.X {
	return c.core(op, result, append([]expr.X{c.word(uint32(spirv.ScopeSubgroup))}, operands...)...)
}

func (c *hipCall) lane() expr.X { return c.query(spirv.BuiltInSubgroupLocalInvocationId, ir.I32) }

func (c *hipCall) ballot(holds expr.X) expr.X {
	words := c.wave(spirv.OpGroupNonUniformBallot, ir.Vector(ir.I32, 2), holds)
	return c.of(c.b.Bitcast(words.V, ir.I64)).Resize(c.result, false)
}

func waveRows() map[string]hipRow {
	shuffle := func(c *hipCall, x, lane expr.X) expr.X {
		return c.wave(spirv.OpGroupNonUniformShuffle, x.Type(), x, lane.And(c.query(spirv.BuiltInSubgroupMaxSize, ir.I32).Plus(-1)))
	}
	// countBelow counts a mask's bits below the lane's own, in one half of a wave of 64.
	countBelow := func(half int) hipRow {
		return hipRow{"w:ww", func(c *hipCall) expr.X {
			below := c.query(spirv.BuiltInSubgroupLtMask, ir.Vector(ir.I32, 2)).At(half)
			return c.args[0].And(below).Call(ir.Ctpop).Add(c.args[1])
		}}
	}
	return map[string]hipRow{
		"wavefrontsize": queryRow("w:", spirv.BuiltInSubgroupMaxSize), "mbcnt_lo": countBelow(0), "mbcnt_hi": countBelow(1),
		"ballot":        {"n:b", func(c *hipCall) expr.X { return c.ballot(c.args[0]) }},
		"readfirstlane": {"t:t", func(c *hipCall) expr.X { return c.wave(spirv.OpGroupNonUniformBroadcastFirst, c.result, c.args[0]) }},
		"readlane":      {"t:tw", func(c *hipCall) expr.X { return shuffle(c, c.args[0], c.args[1]) }},
		"writelane":     {"t:twt", func(c *hipCall) expr.X { return c.lane().Eq(c.args[1]).Pick(c.args[0], c.args[2]) }},
		"ds_bpermute":   {"w:ww", func(c *hipCall) expr.X { return shuffle(c, c.args[1], c.args[0].Shr(2)) }},
		"inverse_ballot": {"b:n", func(c *hipCall) expr.X {
			return c.args[0].Resize(ir.I64, false).ShrBy(c.lane().Resize(ir.I64, false)).Has(1)
		}},
		"icmp": {"n:iiw", func(c *hipCall) expr.X {
			const first = 32 // LLVM's number for eq
			predicates := [...]ir.Predicate{
				ir.EQ, ir.NE, ir.UGT, ir.UGE, ir.ULT, ir.ULE, ir.SGT, ir.SGE, ir.SLT, ir.SLE,
			}
			if c.immediate(2)-first >= uint64(len(predicates)) {
				c.fail(spirv.Malformed, "%d is no comparison of integers", c.immediate(2))
			}
			return c.ballot(c.args[0].Compare(predicates[c.immediate(2)-first], c.args[1]))
		}},
		"ds_swizzle": {"w:ww", func(c *hipCall) expr.X {
			pattern, lane := c.immediate(1), c.lane()
			if pattern < 0x8000 { // and, or and xor masks of five bits each
				return shuffle(c, c.args[0], lane.Mask(32|pattern&31).Or(lane.Pattern(pattern>>5&31)).Xor(lane.Pattern(pattern>>10)))
			}
			if pattern>>8 != 0x80 { // two bits for each lane of a quad
				c.fail(spirv.Unsupported, "the swizzle pattern %#x", pattern)
			}
			return shuffle(c, c.args[0], lane.Mask(^uint64(3)).Or(c.args[1].ShrBy(lane.Mask(3).Shl(1)).Mask(3)))
		}},
	}
}

func amdgcnMathRows() map[string]hipRow {
	turns := func(op spirv.OpenCLOp) hipRow {
		return hipRow{"f:f", func(c *hipCall) expr.X { return c.math(op, c.args[0].Times(2)) }}
	}
	field := func(op spirv.Op) hipRow {
		return hipRow{"w:www", func(c *hipCall) expr.X {
			offset := c.args[1].Mask(31)
			return c.core(op, c.result, c.args[0], offset, c.args[2].Mask(31).Call(ir.UMin, offset.From(32)))
		}}
	}
	return map[string]hipRow{
		"sqrt": openCLRow(spirv.OpenCLSqrt), "rsq": openCLRow(spirv.OpenCLNativeRsqrt), "rcp": openCLRow(spirv.OpenCLNativeRecip),
		"exp2": openCLRow(spirv.OpenCLExp2), "log": openCLRow(spirv.OpenCLLog2), "ldexp": openCLRow(spirv.OpenCLLdexp),
		"sin": turns(spirv.OpenCLSinpi), "cos": turns(spirv.OpenCLCospi),
		"class": {"b:gw", isInClass}, "ubfe": field(spirv.OpBitFieldUExtract), "sbfe": field(spirv.OpBitFieldSExtract),
		"fract":      {"f:f", func(c *hipCall) expr.X { fraction, _ := c.withOutput(spirv.OpenCLFract, c.result); return fraction }},
		"frexp_mant": {"f:f", func(c *hipCall) expr.X { fraction, _ := c.withOutput(spirv.OpenCLFrexp, ir.I32); return fraction }},
		"frexp_exp": {"n:g", func(c *hipCall) expr.X {
			_, exponent := c.withOutput(spirv.OpenCLFrexp, ir.I32)
			return exponent.Resize(c.result, true)
		}},
		"fmed3": {"f:fff", func(c *hipCall) expr.X {
			x, y := c.args[0], c.args[1]
			return x.Call(ir.MinNum, y).Call(ir.MaxNum, x.Call(ir.MaxNum, y).Call(ir.MinNum, c.args[2]))
		}},
		"mul_u24": {"w:ww", func(c *hipCall) expr.X { return c.args[0].Mask(1<<24 - 1).Mul(c.args[1].Mask(1<<24 - 1)) }},
		"mul_i24": {"w:ww", func(c *hipCall) expr.X { return c.args[0].Shl(8).Sar(8).Mul(c.args[1].Shl(8).Sar(8)) }},
	}
}

// ocmlRows is AMD's math library, which has OpenCL's names and rules.
func ocmlRows() map[string]hipRow {
	rows := openCLRows(`acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cbrt ceil copysign cos cosh cospi
		erf erfc exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod fract frexp hypot ilogb ldexp lgamma lgamma_r
		log log10 log1p log2 logb mad modf nextafter pow pown powr remainder remquo rint rootn round rsqrt sin sincos
		sinh sinpi sqrt tan tanh tanpi tgamma trunc native_cos native_exp native_exp10 native_exp2 native_log
		native_log10 native_log2 native_recip native_rsqrt native_sin native_sqrt`)
	rows["nearbyint"], rows["scalbn"] = rows["rint"], rows["ldexp"]
	for name, test := range map[string]func(expr.X) expr.X{
		"isnan": expr.X.IsNaN, "isinf": expr.X.IsInf, "isfinite": expr.X.IsFinite, "signbit": expr.X.SignBit,
	} {
		rows[name] = hipRow{"w:g", func(c *hipCall) expr.X { return test(c.args[0]).Resize(c.result, false) }}
	}
	return rows
}

// ocklRows is what HIP's headers use of AMD's kernel library for ids and votes.
func ocklRows() map[string]hipRow {
	vote := func(op spirv.Op) hipRow {
		return hipRow{"n:w", func(c *hipCall) expr.X { return c.wave(op, ir.I1, c.args[0].IsNot(0)).Resize(c.result, false) }}
	}
	rows := map[string]hipRow{
		"lane": queryRow("w:", spirv.BuiltInSubgroupLocalInvocationId), "get_work_dim": queryRow("w:", spirv.BuiltInWorkDim),
		"wfall": vote(spirv.OpGroupNonUniformAll), "wfany": vote(spirv.OpGroupNonUniformAny),
	}
	for name, row := range map[string]struct {
		which  spirv.BuiltIn
		beyond int64 // the answer for a fourth dimension
	}{
		"local_id": {spirv.BuiltInLocalInvocationId, 0}, "group_id": {spirv.BuiltInWorkgroupId, 0},
		"global_id": {spirv.BuiltInGlobalInvocationId, 0}, "global_offset": {spirv.BuiltInGlobalOffset, 0},
		"local_size": {spirv.BuiltInWorkgroupSize, 1}, "num_groups": {spirv.BuiltInNumWorkgroups, 1}, "global_size": {spirv.BuiltInGlobalSize, 1},
	} {
		rows["get_"+name] = hipRow{"n:w", func(c *hipCall) expr.X {
			answer := c.of(c.b.Int(c.result, row.beyond))
			for d := range uint32(3) {
				answer = c.args[0].Eq(c.word(d)).Pick(c.query(row.which, c.result, c.word(d)), answer)
			}
			return answer
		}}
	}
	return rows
}
