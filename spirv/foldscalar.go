package spirv

import (
	"math"
	"math/bits"
)

// foldScalar evaluates op on one component. from is the type of the first argument.
// The result may have stray bits above to's width.
func foldScalar(op Op, to, from scalar, arguments [3]uint64) (result uint64, ok bool) {
	a, b := arguments[0], arguments[1]
	switch {
	case op == OpSelect:
		return arguments[2-a], true
	case from.op == OpTypeFloat:
		return foldFloat(op, to, from.format.decode(a), from.format.decode(b&from.mask()))
	case op == OpConvertSToF || op == OpConvertUToF:
		return integerToFloat(op == OpConvertSToF, to, from, a)
	case to.op == OpTypeBool:
		truth, ok := foldComparison(op, from, a, b)
		return boolBits(truth), ok
	}
	return foldInteger(op, to, from, a, b)
}

func boolBits(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func foldComparison(op Op, t scalar, a, b uint64) (truth, ok bool) {
	sa, sb := t.signExtend(a), t.signExtend(b)
	switch op {
	case OpIEqual, OpLogicalEqual:
		return a == b, true
	case OpINotEqual, OpLogicalNotEqual:
		return a != b, true
	case OpLogicalAnd:
		return a&b != 0, true
	case OpLogicalOr:
		return a|b != 0, true
	case OpLogicalNot:
		return a == 0, true
	case OpULessThan:
		return a < b, true
	case OpULessThanEqual:
		return a <= b, true
	case OpUGreaterThan:
		return a > b, true
	case OpUGreaterThanEqual:
		return a >= b, true
	case OpSLessThan:
		return sa < sb, true
	case OpSLessThanEqual:
		return sa <= sb, true
	case OpSGreaterThan:
		return sa > sb, true
	case OpSGreaterThanEqual:
		return sa >= sb, true
	default:
		return false, false
	}
}

func foldInteger(op Op, to, from scalar, a, b uint64) (result uint64, ok bool) {
	sa, count := from.signExtend(a), b%uint64(from.width)
	switch op {
	case OpIAdd:
		return a + b, true
	case OpISub:
		return a - b, true
	case OpIMul:
		return a * b, true
	case OpSNegate:
		return -a, true
	case OpUDiv, OpUMod, OpSDiv, OpSRem, OpSMod:
		return foldDivision(op, from, a, b), true
	case OpNot:
		return ^a, true
	case OpBitwiseAnd:
		return a & b, true
	case OpBitwiseOr:
		return a | b, true
	case OpBitwiseXor:
		return a ^ b, true
	case OpShiftLeftLogical:
		return a << count, true
	case OpShiftRightLogical:
		return a >> count, true
	case OpShiftRightArithmetic:
		return uint64(sa >> count), true
	case OpBitCount:
		return uint64(bits.OnesCount64(a)), true
	case OpBitReverse:
		return bits.Reverse64(a) >> (64 - from.width), true
	case OpUConvert:
		return a, true
	case OpSConvert:
		return uint64(sa), true
	case OpSatConvertSToU:
		return min(uint64(max(sa, 0)), to.mask()), true
	case OpSatConvertUToS:
		return min(a, to.mask()/2), true
	default:
		return 0, false
	}
}

func foldDivision(op Op, t scalar, a, b uint64) uint64 {
	sa, sb := t.signExtend(a), t.signExtend(b)
	switch {
	case b == 0:
		return 0
	case op == OpUDiv:
		return a / b
	case op == OpUMod:
		return a % b
	case op == OpSDiv:
		return uint64(sa / sb)
	}
	remainder := sa % sb
	if op == OpSMod && remainder != 0 && (remainder < 0) != (sb < 0) {
		remainder += sb
	}
	return uint64(remainder)
}

// roundFloat leaves 8-bit results alone: whether they saturate depends on decorations.
func roundFloat(to scalar, value float64) (result uint64, ok bool) {
	if to.op != OpTypeFloat || to.width < 16 {
		return 0, false
	}
	return to.format.encode(value, math.RoundToEven), true
}

func integerToFloat(signed bool, to, from scalar, a uint64) (result uint64, ok bool) {
	sign := 1.0
	if signed && from.signExtend(a) < 0 {
		sign, a = -1, uint64(-from.signExtend(a))
	}
	// Fold the bits that a float64 cannot hold into a sticky one, so that the value is rounded only once.
	if extra := bits.Len64(a) - 53; extra > 0 && to.width < 64 && a&(1<<extra-1) != 0 {
		a = a&^(1<<extra-1) | 1<<extra
	}
	return roundFloat(to, sign*float64(a))
}

// foldFloat computes in float64, which has enough spare bits that rounding twice does no harm to these operations.
func foldFloat(op Op, to scalar, a, b float64) (result uint64, ok bool) {
	switch op {
	case OpFAdd:
		return roundFloat(to, a+b)
	case OpFSub:
		return roundFloat(to, a-b)
	case OpFMul:
		return roundFloat(to, a*b)
	case OpFDiv:
		return roundFloat(to, a/b)
	case OpFNegate:
		return roundFloat(to, -a)
	case OpFRem:
		return roundFloat(to, math.Mod(a, b))
	case OpFMod:
		remainder := math.Mod(a, b)
		if remainder != 0 && (remainder < 0) != (b < 0) {
			remainder += b
		}
		return roundFloat(to, math.Copysign(remainder, b))
	case OpFConvert:
		return roundFloat(to, a)
	case OpQuantizeToF16:
		half := binary16.encode(a, math.RoundToEven)
		if exponent, _ := binary16.split(half); exponent == 0 {
			half &= binary16.signBit()
		}
		return roundFloat(to, binary16.decode(half))
	case OpConvertFToS, OpConvertFToU:
		return floatToInteger(op == OpConvertFToS, to, a), true
	default:
		truth, ok := foldFloatComparison(op, a, b)
		return boolBits(truth), ok
	}
}

func floatToInteger(signed bool, to scalar, a float64) uint64 {
	limit := math.Ldexp(1, int(to.width))
	switch {
	case math.IsNaN(a) || !signed && a < 0:
		return 0
	case !signed && a >= limit:
		return to.mask()
	case !signed:
		return uint64(a)
	case a >= limit/2:
		return to.mask() / 2
	case a <= -limit/2:
		return to.mask()/2 + 1
	}
	return uint64(int64(a))
}

func foldFloatComparison(op Op, a, b float64) (truth, ok bool) {
	unordered := math.IsNaN(a) || math.IsNaN(b)
	switch op {
	case OpFOrdEqual, OpFUnordEqual:
		return a == b || unordered && op == OpFUnordEqual, true
	case OpFOrdNotEqual, OpFUnordNotEqual:
		return a < b || a > b || unordered && op == OpFUnordNotEqual, true
	case OpFOrdLessThan, OpFUnordLessThan:
		return a < b || unordered && op == OpFUnordLessThan, true
	case OpFOrdLessThanEqual, OpFUnordLessThanEqual:
		return a <= b || unordered && op == OpFUnordLessThanEqual, true
	case OpFOrdGreaterThan, OpFUnordGreaterThan:
		return a > b || unordered && op == OpFUnordGreaterThan, true
	case OpFOrdGreaterThanEqual, OpFUnordGreaterThanEqual:
		return a >= b || unordered && op == OpFUnordGreaterThanEqual, true
	default:
		return false, false
	}
}
