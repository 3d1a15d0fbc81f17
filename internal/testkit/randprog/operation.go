package randprog

import (
	"math"
	"math/bits"
)

// operands are one component of each operand. The first has this many bits.
type operands struct {
	a, b, c uint64
	bits    int
}

func (x operands) signed() (a, b int64) { return signExtend(x.a, x.bits), signExtend(x.b, x.bits) }

func truncate(n uint64, bits int) uint64 { return n & (^uint64(0) >> (64 - bits)) }

func signExtend(n uint64, bits int) int64 { return int64(n) << (64 - bits) >> (64 - bits) }

// operation is an instruction that works component by component.
type operation struct {
	name   string // the opcode, or the name in GLSL.std.450
	openCL string // the name in OpenCL.std of an extended instruction
	atomic string // the opcode of the atomic form
	group  string // the opcode of the subgroup form
	eval   func(operands) uint64
	// isDefined is nil if all operands are.
	isDefined func(operands) bool
	// identity is what an exclusive scan gives the first lane.
	identity func(bits int) uint64
	// emit, if set, writes several instructions for a result of type t.
	emit func(e *emitter, t dataType, args []string) string
	// evalWhole, if set, stands for eval where components mix.
	evalWhole func(args [3]value, components int) value
}

func onUnsigned(f func(a, b uint64) uint64) func(operands) uint64 {
	return func(x operands) uint64 { return f(x.a, x.b) }
}

func onSigned(f func(a, b int64) int64) func(operands) uint64 {
	return func(x operands) uint64 { return uint64(f(x.signed())) }
}

// onFloats is for floats that hold small integers, so that nothing is rounded.
func onFloats(f func(a, b float64) float64) func(operands) uint64 {
	return onUnsigned(func(a, b uint64) uint64 { return math.Float64bits(f(math.Float64frombits(a), math.Float64frombits(b))) })
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func test(name string, holds func(a, b uint64) bool) *operation {
	return &operation{name: name, eval: func(x operands) uint64 { return truth(holds(x.a, x.b)) }}
}

func signedTest(name string, holds func(a, b int64) bool) *operation {
	return &operation{name: name, eval: func(x operands) uint64 { return truth(holds(x.signed())) }}
}

func canShift(x operands) bool { return x.b < uint64(x.bits) }

func canDivide(x operands) bool { return x.b != 0 }

func canDivideSigned(x operands) bool {
	return x.b != 0 && (x.a != 1<<(x.bits-1) || signExtend(x.b, x.bits) != -1)
}

func allZeros(int) uint64 { return 0 }

func allOnes(int) uint64 { return math.MaxUint64 }

var (
	add = &operation{name: "OpIAdd", atomic: "OpAtomicIAdd", group: "OpGroupNonUniformIAdd", identity: allZeros,
		eval: onUnsigned(func(a, b uint64) uint64 { return a + b })}
	sub = &operation{name: "OpISub", atomic: "OpAtomicISub", eval: onUnsigned(func(a, b uint64) uint64 { return a - b })}
	mul = &operation{name: "OpIMul", group: "OpGroupNonUniformIMul", identity: func(int) uint64 { return 1 },
		eval: onUnsigned(func(a, b uint64) uint64 { return a * b })}
	and = &operation{name: "OpBitwiseAnd", atomic: "OpAtomicAnd", group: "OpGroupNonUniformBitwiseAnd", identity: allOnes,
		eval: onUnsigned(func(a, b uint64) uint64 { return a & b })}
	or = &operation{name: "OpBitwiseOr", atomic: "OpAtomicOr", group: "OpGroupNonUniformBitwiseOr", identity: allZeros,
		eval: onUnsigned(func(a, b uint64) uint64 { return a | b })}
	xor = &operation{name: "OpBitwiseXor", atomic: "OpAtomicXor", group: "OpGroupNonUniformBitwiseXor", identity: allZeros,
		eval: onUnsigned(func(a, b uint64) uint64 { return a ^ b })}
	umin = &operation{name: "UMin", openCL: "u_min", atomic: "OpAtomicUMin", group: "OpGroupNonUniformUMin", identity: allOnes,
		eval: onUnsigned(func(a, b uint64) uint64 { return min(a, b) })}
	umax = &operation{name: "UMax", openCL: "u_max", atomic: "OpAtomicUMax", group: "OpGroupNonUniformUMax", identity: allZeros,
		eval: onUnsigned(func(a, b uint64) uint64 { return max(a, b) })}
	smin = &operation{name: "SMin", openCL: "s_min", atomic: "OpAtomicSMin", group: "OpGroupNonUniformSMin",
		identity: func(bits int) uint64 { return 1<<(bits-1) - 1 }, eval: onSigned(func(a, b int64) int64 { return min(a, b) })}
	smax = &operation{name: "SMax", openCL: "s_max", atomic: "OpAtomicSMax", group: "OpGroupNonUniformSMax",
		identity: func(bits int) uint64 { return 1 << (bits - 1) }, eval: onSigned(func(a, b int64) int64 { return max(a, b) })}
	exchange = &operation{atomic: "OpAtomicExchange", eval: func(x operands) uint64 { return x.b }}

	udiv = &operation{name: "OpUDiv", isDefined: canDivide, eval: onUnsigned(func(a, b uint64) uint64 { return a / b })}
	umod = &operation{name: "OpUMod", isDefined: canDivide, eval: onUnsigned(func(a, b uint64) uint64 { return a % b })}
	sdiv = &operation{name: "OpSDiv", isDefined: canDivideSigned, eval: onSigned(func(a, b int64) int64 { return a / b })}
	srem = &operation{name: "OpSRem", isDefined: canDivideSigned, eval: onSigned(func(a, b int64) int64 { return a % b })}
	smod = &operation{name: "OpSMod", isDefined: canDivideSigned, eval: onSigned(func(a, b int64) int64 {
		if r := a % b; r != 0 && r < 0 != (b < 0) {
			return r + b
		}
		return a % b
	})}

	shl  = &operation{name: "OpShiftLeftLogical", isDefined: canShift, eval: onUnsigned(func(a, b uint64) uint64 { return a << b })}
	lshr = &operation{name: "OpShiftRightLogical", isDefined: canShift, eval: onUnsigned(func(a, b uint64) uint64 { return a >> b })}
	ashr = &operation{name: "OpShiftRightArithmetic", isDefined: canShift, eval: onSigned(func(a, b int64) int64 { return a >> b })}

	not      = &operation{name: "OpNot", eval: func(x operands) uint64 { return ^x.a }}
	negate   = &operation{name: "OpSNegate", eval: func(x operands) uint64 { return -x.a }}
	abs      = &operation{name: "SAbs", openCL: "s_abs", eval: onSigned(func(a, _ int64) int64 { return max(a, -a) })}
	bitCount = &operation{name: "OpBitCount", eval: func(x operands) uint64 { return uint64(bits.OnesCount64(x.a)) }}
	uconvert = &operation{name: "OpUConvert", eval: func(x operands) uint64 { return x.a }}
	sconvert = &operation{name: "OpSConvert", eval: onSigned(func(a, _ int64) int64 { return a })}

	clamp = &operation{name: "SClamp", openCL: "s_clamp",
		isDefined: func(x operands) bool { return signExtend(x.b, x.bits) <= signExtend(x.c, x.bits) },
		eval:      func(x operands) uint64 { return uint64(min(max(x.signed()), signExtend(x.c, x.bits))) }}
	choose = &operation{name: "OpSelect", eval: func(x operands) uint64 { return x.a*x.b + (1-x.a)*x.c }}

	equal    = test("OpIEqual", func(a, b uint64) bool { return a == b })
	notEqual = test("OpINotEqual", func(a, b uint64) bool { return a != b })
	uless    = test("OpULessThan", func(a, b uint64) bool { return a < b })
	ugreater = test("OpUGreaterThan", func(a, b uint64) bool { return a > b })
	sless    = signedTest("OpSLessThan", func(a, b int64) bool { return a < b })
	satLeast = signedTest("OpSGreaterThanEqual", func(a, b int64) bool { return a >= b })

	comparisons = []*operation{
		equal, notEqual, uless, ugreater, sless, satLeast,
		test("OpULessThanEqual", func(a, b uint64) bool { return a <= b }),
		test("OpUGreaterThanEqual", func(a, b uint64) bool { return a >= b }),
		signedTest("OpSLessThanEqual", func(a, b int64) bool { return a <= b }),
		signedTest("OpSGreaterThan", func(a, b int64) bool { return a > b }),
	}
	logicalNot  = test("OpLogicalNot", func(a, _ uint64) bool { return a == 0 })
	connectives = []*operation{
		{name: "OpLogicalAnd", eval: and.eval}, {name: "OpLogicalOr", eval: or.eval}, {name: "OpLogicalNotEqual", eval: xor.eval},
	}

	// The evaluator holds floats of either width as the bits of a float64.
	toFloat   = &operation{name: "OpConvertUToF", eval: func(x operands) uint64 { return math.Float64bits(float64(x.a)) }}
	fromFloat = &operation{name: "OpConvertFToS", eval: func(x operands) uint64 { return uint64(int64(math.Float64frombits(x.a))) }}
	floatOps  = []*operation{
		{name: "OpFAdd", eval: onFloats(func(a, b float64) float64 { return a + b })},
		{name: "OpFSub", eval: onFloats(func(a, b float64) float64 { return a - b })},
		{name: "OpFMul", eval: onFloats(func(a, b float64) float64 { return a * b })},
		{name: "FMin", openCL: "fmin", eval: onFloats(math.Min)},
	}
)

// wraps reports whether the exact result of signed arithmetic may not fit.
func (op *operation) wraps(x operands) bool {
	a, b := x.signed()
	if x.bits < 32 || a != int64(int32(a)) || b != int64(int32(b)) {
		return true
	}
	exact := op.eval(operands{a: uint64(a), b: uint64(b), bits: 64})
	return signExtend(exact, x.bits) != int64(exact)
}
