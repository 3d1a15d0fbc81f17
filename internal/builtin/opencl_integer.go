package builtin

import (
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// signedness gives the operations that differ between signed and unsigned integers.
type signedness bool

func (s signedness) pick(signed, unsigned ir.Intrinsic) formula {
	if s {
		return intrinsic(signed)
	}
	return intrinsic(unsigned)
}

func (s signedness) halve(x value) value {
	if s {
		return x.Sar(1)
	}
	return x.Shr(1)
}

func (s signedness) madSaturated(a ...value) value {
	x, y, z, signed := a[0], a[1], a[2], bool(s)
	if width := x.Width(); width != 64 {
		wide := ir.Int(2 * width)
		return saturate(x.Resize(wide, signed).Mul(y.Resize(wide, signed)).Add(z.Resize(wide, signed)), signed, x.Type(), signed)
	}
	low := x.Mul(y).Add(z)
	high := x.MulHigh(y, signed).Add(low.ULt(z).Resize(x.Type(), false))
	if !signed {
		return low.Unless(high.IsNot(0), -1)
	}
	high = high.Add(z.Sar(63))
	return high.Eq(low.Sar(63)).Pick(low, high.Sar(63).Xor(x.Pattern(1<<63-1)))
}

func openCLIntegerRows() map[spirv.OpenCLOp]row {
	table := map[spirv.OpenCLOp]row{
		spirv.OpenCLSAbs:     intIntrinsic(ir.Abs, 1),
		spirv.OpenCLUAbs:     whole(alike(ints, 1), unary(func(x value) value { return x })),
		spirv.OpenCLClz:      intIntrinsic(ir.Ctlz, 1),
		spirv.OpenCLCtz:      intIntrinsic(ir.Cttz, 1),
		spirv.OpenCLPopcount: intIntrinsic(ir.Ctpop, 1),
		spirv.OpenCLRotate:   whole(alike(ints, 2), binary(func(x, n value) value { return x.Call(ir.FShl, x, n) })),
	}
	for _, s := range []signedness{true, false} {
		set := func(signed, unsigned spirv.OpenCLOp, r row) {
			if s {
				table[signed] = r
			} else {
				table[unsigned] = r
			}
		}
		two := func(f func(x, y value) value) row { return whole(alike(ints, 2), binary(f)) }
		least, most := s.pick(ir.SMin, ir.UMin), s.pick(ir.SMax, ir.UMax)
		set(spirv.OpenCLSMin, spirv.OpenCLUMin, whole(alike(ints, 2), least))
		set(spirv.OpenCLSMax, spirv.OpenCLUMax, whole(alike(ints, 2), most))
		set(spirv.OpenCLSClamp, spirv.OpenCLUClamp, clampRow(ints, most, least))
		set(spirv.OpenCLSAbsDiff, spirv.OpenCLUAbsDiff, two(func(x, y value) value { return most(x, y).Sub(least(x, y)) }))
		set(spirv.OpenCLSAddSat, spirv.OpenCLUAddSat, whole(alike(ints, 2), s.pick(ir.SAddSat, ir.UAddSat)))
		set(spirv.OpenCLSSubSat, spirv.OpenCLUSubSat, whole(alike(ints, 2), s.pick(ir.SSubSat, ir.USubSat)))
		set(spirv.OpenCLSHadd, spirv.OpenCLUHadd, two(func(x, y value) value { return x.And(y).Add(s.halve(x.Xor(y))) }))
		set(spirv.OpenCLSRhadd, spirv.OpenCLURhadd, two(func(x, y value) value { return x.Or(y).Sub(s.halve(x.Xor(y))) }))
		set(spirv.OpenCLSMulHi, spirv.OpenCLUMulHi, two(func(x, y value) value { return x.MulHigh(y, bool(s)) }))
		set(spirv.OpenCLSMadHi, spirv.OpenCLUMadHi, whole(alike(ints, 3), func(a ...value) value { return a[0].MulHigh(a[1], bool(s)).Add(a[2]) }))
		set(spirv.OpenCLSMadSat, spirv.OpenCLUMadSat, whole(alike(ints, 3), s.madSaturated))
		// Factors of more than 24 bits are left to the implementation: we use all of them.
		set(spirv.OpenCLSMul24, spirv.OpenCLUMul24, two(value.Mul))
		set(spirv.OpenCLSMad24, spirv.OpenCLUMad24, whole(alike(ints, 3), func(a ...value) value { return a[0].Mul(a[1]).Add(a[2]) }))
		set(spirv.OpenCLSUpsample, spirv.OpenCLUUpsample, of(takes(twiceAsWide, ints, same), upsample))
	}
	return table
}

func twiceAsWide(t, first *ir.Type) bool {
	return ints(t, first) && t.Scalar().Bits == 2*first.Scalar().Bits
}

func upsample(u *use) value {
	high, low := u.args[0], u.args[1]
	return high.Resize(u.result, false).Shl(low.Width()).Or(low.Resize(u.result, false))
}
