package randprog

import (
	"fmt"
	"math"
	"math/big"
)

// A compound operation takes and gives integers, and works in floats, matrices or very wide integers between.

var floatWidths = []int{16, 32, 64}

// floatMode is how a shader computes with the floats of one width.
type floatMode struct {
	bits                int
	towardZero, flushes bool
}

func (m floatMode) names() (rounding, denormals string) {
	return [...]string{"RoundingModeRTE", "RoundingModeRTZ"}[truth(m.towardZero)], [...]string{"DenormPreserve", "DenormFlushToZero"}[truth(m.flushes)]
}

func (m floatMode) fraction() int { return map[int]int{16: 10, 32: 23, 64: 52}[m.bits] }

func (m floatMode) bias() int { return 1<<(m.bits-m.fraction()-2) - 1 }

func (m floatMode) sign() uint64 { return 1 << (m.bits - 1) }

// finite clears the lowest bit of the exponent.
func (m floatMode) finite() uint64 { return truncate(^(uint64(1) << m.fraction()), m.bits) }

// normal is another bit of the exponent, which keeps a divisor from zero.
func (m floatMode) normal() uint64 { return 2 << m.fraction() }

func (m floatMode) decode(bits uint64) *big.Float {
	exponent, significand := int(bits&^m.sign()>>m.fraction()), bits&(1<<m.fraction()-1)
	if exponent > 0 {
		significand |= 1 << m.fraction()
	} else if m.flushes {
		significand = 0
	}
	x := new(big.Float).SetUint64(significand)
	x.SetMantExp(x, max(exponent, 1)-m.bias()-m.fraction())
	if bits&m.sign() != 0 {
		x.Neg(x)
	}
	return x
}

// round takes a number that has been cut short towards zero, with many bits to spare. It
// is ambiguous if it rounds up to the least normal, which some machines flush.
func (m floatMode) round(x *big.Float) (bits uint64, isAmbiguous bool) {
	if x.Sign() != 0 {
		exponent := min(max(x.MantExp(nil)-1, 1-m.bias()), m.bias()+1)
		units := new(big.Float).Abs(x)
		units.SetMantExp(units, m.fraction()-exponent)
		whole, _ := units.Uint64()
		half := units.Sub(units, new(big.Float).SetUint64(whole)).Cmp(big.NewFloat(0.5))
		whole = min(whole, 2<<m.fraction())
		goesUp := !m.towardZero && (half > 0 || half == 0 && (whole%2 == 1 || x.Acc() != big.Exact))
		infinity := uint64(2*m.bias()+1) << m.fraction()
		bits = min(uint64(exponent+m.bias()-1)<<m.fraction()+whole+truth(goesUp), infinity-truth(m.towardZero))
		isAmbiguous = m.flushes && goesUp && bits == 1<<m.fraction()
	}
	if m.flushes && bits < 1<<m.fraction() {
		bits = 0
	}
	return bits | truth(x.Signbit())*m.sign(), isAmbiguous
}

// operation reads its operands' bits as finite floats, and gives the bits of the result.
func (m floatMode) operation(opcode string) *operation {
	compute := func(in operands) (bits uint64, isAmbiguous bool) {
		x, y, z := m.decode(in.a&m.finite()), m.decode(in.b&m.finite()), new(big.Float).SetPrec(128).SetMode(big.ToZero)
		switch opcode {
		case "OpFAdd":
			z.Add(x, y)
		case "OpFSub":
			z.Add(x, y.Neg(y))
		case "OpFMul":
			z.Mul(x, y)
		case "OpFDiv":
			z.Quo(x, m.decode(in.b&m.finite()|m.normal()))
		default:
			z.SetUint64(in.a)
		}
		return m.round(z)
	}
	return &operation{
		eval: func(in operands) uint64 {
			bits, _ := compute(in)
			return bits
		},
		isDefined: func(in operands) bool {
			_, isAmbiguous := compute(in)
			return !isAmbiguous
		},
		emit: func(e *emitter, t dataType, args []string) string {
			ints, floats := e.typ(t), e.typ(t.asFloat())
			if opcode == "OpConvertUToF" {
				return e.instruction("OpBitcast", ints, e.instruction(opcode, floats, args[0]))
			}
			if opcode == "OpFDiv" {
				args[1] = e.instruction(or.name, ints, args[1], e.constant(t, m.normal()))
			}
			for i, arg := range args {
				args[i] = e.instruction("OpBitcast", floats, e.instruction(and.name, ints, arg, e.constant(t, m.finite())))
			}
			result := e.instruction(opcode, floats, args...)
			e.annotate("OpDecorate %s NoContraction", result)
			return e.instruction("OpBitcast", ints, result)
		},
	}
}

// matrixProduct takes vectors a and b, cut down so that nothing is rounded. With M = 2abᵀ, it is MMᵀa, or else aᵀMM.
func matrixProduct(transposes bool) *operation {
	const mask = 3
	return &operation{
		evalWhole: func(args [3]value, n int) (v value) {
			a := func(i int) uint64 { return args[0][i] & mask }
			m := func(row, column int) uint64 { return 2 * a(row) * (args[1][column] & mask) }
			for i := range n {
				for j := range n * n {
					if transposes {
						v[i] += m(i, j/n) * m(j%n, j/n) * a(j%n)
					} else {
						v[i] += a(j%n) * m(j%n, j/n) * m(j/n, i)
					}
				}
			}
			return v
		},
		emit: func(e *emitter, t dataType, args []string) string {
			vector, matrix := e.typ(t.asFloat()), e.matrix(t, t.components)
			for i, arg := range args {
				args[i] = e.instruction(toFloat.name, vector, e.instruction(and.name, e.typ(t), arg, e.constant(t, mask)))
			}
			m := e.instruction("OpMatrixTimesScalar", matrix, e.instruction("OpOuterProduct", matrix, args...), e.constant(word.asFloat(), 2))
			var result string
			if transposes {
				product := e.instruction("OpMatrixTimesMatrix", matrix, m, e.instruction("OpTranspose", matrix, m))
				result = e.instruction("OpMatrixTimesVector", vector, product, args[0])
			} else {
				result = e.instruction("OpVectorTimesMatrix", vector, args[0], e.instruction("OpMatrixTimesMatrix", matrix, m, m))
			}
			return e.instruction(fromFloat.name, e.typ(t), result)
		},
	}
}

// wideOperation is ((a << up) - b) op (b | 1) >> down in so many bits, with b extended by its sign.
func wideOperation(opcode string, bits int, up, down uint) *operation {
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(bits))
	return &operation{
		eval: func(in operands) uint64 {
			_, b := in.signed()
			x, y := new(big.Int).SetUint64(in.a), big.NewInt(b|1)
			x.Lsh(x, up).Sub(x, big.NewInt(b)).Mod(x, modulus)
			switch opcode {
			case "OpIAdd":
				x.Add(x, y)
			case "OpISub":
				x.Sub(x, y)
			case "OpIMul":
				x.Mul(x, y)
			case "OpUDiv":
				x.Quo(x, y.Mod(y, modulus))
			default:
				if x.Bit(bits-1) == 1 {
					x.Sub(x, modulus)
				}
				x.Rem(x, y)
			}
			return x.Mod(x, modulus).Rsh(x, down).And(x, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
		},
		emit: func(e *emitter, t dataType, args []string) string {
			wide := e.typ(integer(bits))
			a, b := e.instruction(uconvert.name, wide, args[0]), e.instruction(sconvert.name, wide, args[1])
			x := e.instruction(sub.name, wide, e.instruction(shl.name, wide, a, e.word(int(up))), b)
			result := e.instruction(opcode, wide, x, e.instruction(or.name, wide, b, e.constant(integer(bits), 1)))
			return e.instruction(uconvert.name, e.typ(t), e.instruction(lshr.name, wide, result, e.word(int(down))))
		},
	}
}

func (e *emitter) matrix(column dataType, columns int) string {
	return e.define(fmt.Sprintf("matrix%dx%d_%d", columns, column.components, column.bits), "OpTypeMatrix", e.typ(column.asFloat()), fmt.Sprint(columns))
}
