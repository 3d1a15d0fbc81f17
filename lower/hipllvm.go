package lower

import (
	"maps"

	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/builtin/fmath"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// llvmRows is LLVM's target-neutral intrinsics.
func llvmRows() map[string]hipRow {
	rows := openCLRows(`sqrt sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 exp10 log log2 log10 pow
		fabs floor ceil trunc round rint copysign fma ldexp`)
	for name, op := range map[string]spirv.OpenCLOp{
		"nearbyint": spirv.OpenCLRint, "roundeven": spirv.OpenCLRint, "powi": spirv.OpenCLPown,
		"minnum": spirv.OpenCLFmin, "maxnum": spirv.OpenCLFmax,
	} {
		rows[name] = openCLRow(op)
	}
	for signature, family := range map[string]map[string]ir.Intrinsic{
		"f:fff": {"fmuladd": ir.FMulAdd},
		"i:i":   {"ctpop": ir.Ctpop, "bitreverse": ir.BitReverse, "bswap": ir.BSwap},
		"i:iii": {"fshl": ir.FShl, "fshr": ir.FShr},
		"i:ii": {
			"smin": ir.SMin, "smax": ir.SMax, "umin": ir.UMin, "umax": ir.UMax,
			"sadd_sat": ir.SAddSat, "uadd_sat": ir.UAddSat, "ssub_sat": ir.SSubSat, "usub_sat": ir.USubSat,
		},
	} {
		for name, intrinsic := range family {
			rows[name] = hipRow{signature, func(c *hipCall) expr.X { return c.args[0].Call(intrinsic, c.args[1:]...) }}
		}
	}
	for name, intrinsic := range map[string]ir.Intrinsic{"abs": ir.Abs, "ctlz": ir.Ctlz, "cttz": ir.Cttz} {
		rows[name] = hipRow{"i:ib", func(c *hipCall) expr.X { return c.args[0].Call(intrinsic) }}
	}
	for _, family := range [...]map[string]hipRow{llvmFloatRows(), llvmOverflowRows(), llvmMemoryRows()} {
		maps.Copy(rows, family)
	}
	first := hipRow{"t:t*", func(c *hipCall) expr.X { return c.args[0] }}
	zero := hipRow{"t:*", func(c *hipCall) expr.X { return c.of(c.b.Zero(c.result)) }}
	trap := hipRow{"v:", func(c *hipCall) expr.X { return c.of(c.b.IntrinsicOf(ir.Void, ir.Trap)) }}
	maps.Copy(rows, map[string]hipRow{
		"expect": first, "expect_with_probability": first, "canonicalize": first, "arithmetic_fence": first,
		"launder_invariant_group": first, "strip_invariant_group": first, "is_constant": zero, "invariant_start": zero,
		"assume": hint, "lifetime_start": hint, "lifetime_end": hint, "invariant_end": hint, "prefetch": hint, "sideeffect": hint,
		"trap": trap, "debugtrap": trap, "scmp": threeWay(expr.X.Lt), "ucmp": threeWay(expr.X.ULt),
		"readcyclecounter": clockRow(spirv.ScopeSubgroup), "readsteadycounter": clockRow(spirv.ScopeDevice),
	})
	return rows
}

func threeWay(less func(x, y expr.X) expr.X) hipRow {
	return hipRow{"n:ii", func(c *hipCall) expr.X {
		return less(c.args[1], c.args[0]).Resize(c.result, false).Sub(less(c.args[0], c.args[1]).Resize(c.result, false))
	}}
}

func clockRow(scope spirv.Scope) hipRow {
	return hipRow{"n:", func(c *hipCall) expr.X {
		return c.core(spirv.OpReadClockKHR, ir.I64, c.word(uint32(scope))).Resize(c.result, false)
	}}
}

func llvmFloatRows() map[string]hipRow {
	// These order the zeros. One kind gives a NaN if either operand is one, the other only if both are.
	extreme := func(intrinsic ir.Intrinsic, zeros func(x, y expr.X) expr.X, keepsNaN bool) hipRow {
		return hipRow{"f:ff", func(c *hipCall) expr.X {
			x, y := c.args[0], c.args[1]
			result := x.Eq(y).Pick(zeros(x.Bits(), y.Bits()).As(c.result), x.Call(intrinsic, y))
			if keepsNaN {
				return x.Compare(ir.FUNO, y).Pick(x.Add(y), result)
			}
			return result
		}}
	}
	toInt := func(round spirv.OpenCLOp) hipRow {
		return hipRow{"n:g", func(c *hipCall) expr.X { return c.math(round, c.args[0]).ToIntSaturated(c.result, true) }}
	}
	saturated := func(signed bool) hipRow {
		return hipRow{"n:g", func(c *hipCall) expr.X { return c.args[0].ToIntSaturated(c.result, signed) }}
	}
	twoResults := func(op spirv.OpenCLOp) hipRow {
		return hipRow{"s:g", func(c *hipCall) expr.X { return c.pair(c.withOutput(op, c.result.Fields[1])) }}
	}
	return map[string]hipRow{
		"minimum": extreme(ir.MinNum, expr.X.Or, true), "minimumnum": extreme(ir.MinNum, expr.X.Or, false),
		"maximum": extreme(ir.MaxNum, expr.X.And, true), "maximumnum": extreme(ir.MaxNum, expr.X.And, false),
		"lround": toInt(spirv.OpenCLRound), "llround": toInt(spirv.OpenCLRound),
		"lrint": toInt(spirv.OpenCLRint), "llrint": toInt(spirv.OpenCLRint),
		"fptosi_sat": saturated(true), "fptoui_sat": saturated(false),
		"frexp": twoResults(spirv.OpenCLFrexp), "modf": twoResults(spirv.OpenCLModf), "sincos": twoResults(spirv.OpenCLSincos),
		"is_fpclass": {"b:gw", isInClass},
	}
}

// isInClass tests a float against a mask. Its bits, from the lowest, are the
// signalling and the quiet NaNs, then the classes from -∞ up to +∞.
func isInClass(c *hipCall) expr.X {
	x, mask := c.args[0], c.args[1].Splat(c.args[0].Type().WithScalar(ir.I32))
	fraction := map[*ir.Type]int{ir.F16: 10, ir.BF16: 7, ir.F32: 23, ir.F64: 52}[x.Type().Scalar()]
	isZero := x.Abs().Bits().Is(0)
	size := fmath.IsNormal(x).Pick(mask.Num(2), mask.Num(1)).Unless(isZero, 0).Unless(x.IsInf(), 3)
	class := x.SignBit().Pick(size.From(5), size.Plus(6))
	class = x.IsNaN().Pick(x.Bits().Has(1<<(fraction-1)).Resize(ir.I32, false), class)
	return mask.ShrBy(class).Has(1)
}

func llvmOverflowRows() map[string]hipRow {
	row := func(apply func(x, y expr.X) expr.X, overflows func(x, y, result expr.X) expr.X) hipRow {
		return hipRow{"s:ii", func(c *hipCall) expr.X {
			result := apply(c.args[0], c.args[1])
			return c.pair(result, overflows(c.args[0], c.args[1], result))
		}}
	}
	return map[string]hipRow{
		"uadd_with_overflow": row(expr.X.Add, func(x, _, sum expr.X) expr.X { return sum.ULt(x) }),
		"usub_with_overflow": row(expr.X.Sub, func(x, y, _ expr.X) expr.X { return x.ULt(y) }),
		"umul_with_overflow": row(expr.X.Mul, func(x, y, _ expr.X) expr.X { return x.MulHigh(y, false).IsNot(0) }),
		"sadd_with_overflow": row(expr.X.Add, func(x, y, sum expr.X) expr.X { return sum.Xor(x).And(sum.Xor(y)).Below(0) }),
		"ssub_with_overflow": row(expr.X.Sub, func(x, y, rest expr.X) expr.X { return x.Xor(y).And(x.Xor(rest)).Below(0) }),
		"smul_with_overflow": row(expr.X.Mul, func(x, y, low expr.X) expr.X {
			return x.MulHigh(y, true).Eq(low.Sar(low.Width() - 1)).Not()
		}),
	}
}

func llvmMemoryRows() map[string]hipRow {
	eachByte := func(c *hipCall, body func(i, count expr.X)) expr.X {
		count := c.args[2].Resize(ir.I64, false)
		c.b.For(count.V, func(i *ir.Value) { body(c.of(i), count) })
		return expr.X{}
	}
	copyRow := hipRow{"v:ppnb", func(c *hipCall) expr.X {
		return c.of(c.b.IntrinsicOf(ir.Void, ir.MemCopy, c.args[0].V, c.args[1].V, c.args[2].V))
	}}
	setRow := hipRow{"v:pnnb", func(c *hipCall) expr.X {
		return eachByte(c, func(i, _ expr.X) { c.args[0].Index(ir.I8, i).Store(c.args[1].Resize(ir.I8, false)) })
	}}
	return map[string]hipRow{
		"memcpy": copyRow, "memcpy_inline": copyRow, "memset": setRow, "memset_inline": setRow,
		"memmove": {"v:ppnb", func(c *hipCall) expr.X {
			to, from := c.args[0], c.args[1]
			isForward := c.address(to).ULt(c.address(from))
			return eachByte(c, func(i, count expr.X) {
				i = isForward.Pick(i, count.Sub(i).Plus(-1))
				to.Index(ir.I8, i).Store(from.Index(ir.I8, i).Load(ir.I8))
			})
		}},
		"ptrmask": {"p:pn", func(c *hipCall) expr.X {
			excess := c.address(c.args[0]).And(c.args[1].Resize(ir.I64, true).Not())
			return c.args[0].Index(ir.I8, excess.Neg())
		}},
	}
}

func (c *hipCall) address(pointer expr.X) expr.X {
	return c.of(c.b.Cast(ir.OpPtrToInt, pointer.V, ir.I64))
}
