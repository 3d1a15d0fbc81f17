package builtin

import (
	"errors"

	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/builtin/fmath"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func coreRows() map[spirv.Op]row {
	test := func(f func(value) value) row { return whole(takes(bools, floats), unary(f)) }
	relation := func(p ir.Predicate) row {
		return whole(takes(bools, floats, same), binary(func(x, y value) value { return x.Compare(p, y) }))
	}
	reduce := func(f func(x, y value) value) row {
		return of(takes(component, bools), func(u *use) value { return expr.Fold(u.args[0].Members(), f) })
	}
	extended := func(f func(x, y value) (low, high value)) row {
		return of(takes(pairOf(same, same), ints, same), func(u *use) value {
			low, high := f(u.args[0], u.args[1])
			return expr.Compose(u.result, low, high.Resize(low.Type(), false))
		})
	}
	table := map[spirv.Op]row{}
	add(table, true, map[spirv.Op]row{
		spirv.OpDot:    whole(takes(component, floats, same), binary(dot)),
		spirv.OpFmaKHR: of(alike(floats, 3), fma),
		spirv.OpAny:    reduce(value.Or),
		spirv.OpAll:    reduce(value.And),

		spirv.OpIsNan:         test(value.IsNaN),
		spirv.OpIsInf:         test(value.IsInf),
		spirv.OpIsFinite:      test(value.IsFinite),
		spirv.OpIsNormal:      of(takes(bools, floats), func(u *use) value { return fmath.IsNormal(u.args[0]) }),
		spirv.OpSignBitSet:    of(takes(bools, floats), func(u *use) value { return u.args[0].SignBit() }),
		spirv.OpOrdered:       relation(ir.FORD),
		spirv.OpUnordered:     relation(ir.FUNO),
		spirv.OpLessOrGreater: relation(ir.FONE),

		spirv.OpBitFieldInsert:   whole(takes(same, ints, same, scalarInt, scalarInt), insertField),
		spirv.OpBitFieldSExtract: whole(takes(same, ints, scalarInt, scalarInt), extractField(true)),
		spirv.OpBitFieldUExtract: whole(takes(same, ints, scalarInt, scalarInt), extractField(false)),
		spirv.OpBitReverse:       whole(alike(ints, 1), intrinsic(ir.BitReverse)),
		spirv.OpBitCount:         whole(takes(ints, ints), intrinsic(ir.Ctpop)),

		spirv.OpIAddCarry:    extended(func(x, y value) (value, value) { sum := x.Add(y); return sum, sum.ULt(x) }),
		spirv.OpISubBorrow:   extended(func(x, y value) (value, value) { return x.Sub(y), x.ULt(y) }),
		spirv.OpUMulExtended: extended(func(x, y value) (value, value) { return x.Mul(y), x.MulHigh(y, false) }),
		spirv.OpSMulExtended: extended(func(x, y value) (value, value) { return x.Mul(y), x.MulHigh(y, true) }),

		spirv.OpSDot:        integerDot{signedX: true, signedY: true}.row(),
		spirv.OpUDot:        integerDot{}.row(),
		spirv.OpSUDot:       integerDot{signedX: true}.row(),
		spirv.OpSDotAccSat:  integerDot{signedX: true, signedY: true, accumulates: true}.row(),
		spirv.OpUDotAccSat:  integerDot{accumulates: true}.row(),
		spirv.OpSUDotAccSat: integerDot{signedX: true, accumulates: true}.row(),

		spirv.OpFDot2MixAcc32VALVE: whole(takes(only(ir.F32), vectorOf(anyFloats, 2, 2), same, only(ir.F32)), accumulateDot),
		spirv.OpFDot2MixAcc16VALVE: whole(takes(component, vectorOf(anyFloats, 2, 2), same, component), accumulateDot),

		spirv.OpExpectKHR:     of(takes(same, anyType, same), func(u *use) value { return u.args[0] }),
		spirv.OpAssumeTrueKHR: of(takes(void, bools), func(*use) value { return value{} }),
	})
	add(table, true, conversionRows())
	add(table, false, intelConversionRows())
	add(table, false, imageRows())
	return table
}

// fma rounds once. A double holds the product of two halves with room to spare.
func fma(u *use) value {
	a := u.args
	if a[0].Width() == 16 && !u.b.KeepsRounding {
		a = expr.Map(a, func(x value) value { return x.FResize(ir.F64) })
	}
	return a[0].FMA(a[1], a[2]).FResize(u.result)
}

// fieldOperand gives an offset or a count the type of base, and limits it to the width.
func fieldOperand(n, base value) value {
	if n.Type().IsOddInt() || base.Type().IsOddInt() {
		n = n.Resize(ir.I32, false)
	}
	return n.Call(ir.UMin, n.Num(float64(base.Width()))).Resize(base.Type(), false).Splat(base.Type())
}

// wrapped makes a shift by the whole width one by zero.
func wrapped(n value) value {
	if n.Type().IsOddInt() {
		return n.ULt(n.Num(float64(n.Width()))).Pick(n, n.Num(0))
	}
	return n.Mask(uint64(n.Width() - 1))
}

// bitsAbove is the shift that moves the low n bits to the top.
func bitsAbove(n value) value { return wrapped(n.From(float64(n.Width()))) }

func lowBits(count value) value {
	return count.Num(-1).ShrBy(bitsAbove(count)).Unless(count.Is(0), 0)
}

func insertField(a ...value) value {
	base, offset := a[0], wrapped(fieldOperand(a[2], a[0]))
	mask := lowBits(fieldOperand(a[3], base)).ShlBy(offset)
	return base.And(mask.Not()).Or(a[1].ShlBy(offset).And(mask))
}

func extractField(signed bool) formula {
	return func(a ...value) value {
		base, offset, count := a[0], fieldOperand(a[1], a[0]), fieldOperand(a[2], a[0])
		if signed {
			return base.ShlBy(bitsAbove(offset.Add(count))).SarBy(bitsAbove(count)).Unless(count.Is(0), 0)
		}
		return base.ShrBy(wrapped(offset)).And(lowBits(count))
	}
}

// accumulateDot adds each product to the accumulator in turn. The extension leaves the order and the precision open.
func accumulateDot(a ...value) value {
	sum := a[2]
	for i, x := range a[0].Members() {
		sum = mulAdd(x, a[1].At(i), sum)
	}
	return sum
}

type integerDot struct{ signedX, signedY, accumulates bool }

func (d integerDot) row() row {
	s := takes(scalarInt, ints, same)
	if d.accumulates {
		s = takes(scalarInt, ints, same, scalarInt)
	}
	return row{signature: s.andMore(), build: d.build}
}

func (d integerDot) build(u *use) (value, error) {
	if t := u.args[0].Type(); !t.IsVector() && t != ir.I32 {
		return value{}, errors.New("a packed vector must have 32 bits")
	}
	factors := func(x value, signed bool) []value {
		members := x.Members()
		if !x.Type().IsVector() {
			members = unpackFields(x, 4, signed)
		}
		return expr.Map(members, func(m value) value { return m.Resize(u.result, signed) })
	}
	terms := factors(u.args[0], d.signedX)
	for i, y := range factors(u.args[1], d.signedY) {
		terms[i] = terms[i].Mul(y)
	}
	// Only the last addition saturates: an overflow before it is undefined.
	switch sum := expr.Fold(terms, value.Add); {
	case !d.accumulates:
		return sum, nil
	case u.args[2].Type() != u.result:
		return value{}, errors.New("the accumulator must have the type of the result")
	case d.signedX:
		return sum.Call(ir.SAddSat, u.args[2]), nil
	default:
		return sum.Call(ir.UAddSat, u.args[2]), nil
	}
}

// unpackFields splits an i32 into n equal fields, lowest first, each extended to i32.
func unpackFields(x value, n int, signed bool) []value {
	fields, width := make([]value, n), 32/n
	for i := range fields {
		if signed {
			fields[i] = x.Shl(32 - width*(i+1)).Sar(32 - width)
		} else {
			fields[i] = x.Shr(width * i).Mask(1<<width - 1)
		}
	}
	return fields
}
