package builtin

import (
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// integers computes without overflow, for one width and signedness.
type integers struct {
	width  int
	signed bool
}

func (n integers) of(bits uint64) *big.Int {
	if n.signed {
		return big.NewInt(signExtend(bits, n.width))
	}
	return new(big.Int).SetUint64(bits)
}

func (n integers) mask() uint64 { return 1<<n.width - 1 }

func (n integers) wrap(x *big.Int) uint64 {
	return new(big.Int).And(x, new(big.Int).SetUint64(n.mask())).Uint64()
}

func (n integers) saturate(x *big.Int) *big.Int {
	least, most := n.of(0), n.of(n.mask())
	if n.signed {
		least, most = n.of(1<<(n.width-1)), n.of(n.mask()>>1)
	}
	return bigMin(bigMax(x, least), most)
}

// random favours the ends of the range and numbers of few bits.
func (n integers) random(r *rand.Rand) uint64 {
	x := r.Uint64() >> r.IntN(64)
	if r.IntN(2) == 0 {
		x = 1<<r.IntN(n.width) + uint64(r.IntN(5)-2) + uint64(r.IntN(2))<<r.IntN(n.width)
	}
	return []uint64{x, -x, r.Uint64(), 0, n.mask(), 1 << (n.width - 1), x, -x}[r.IntN(8)] & n.mask()
}

func bigMin(x, y *big.Int) *big.Int { return slices.MinFunc([]*big.Int{x, y}, (*big.Int).Cmp) }

func bigMax(x, y *big.Int) *big.Int { return slices.MaxFunc([]*big.Int{x, y}, (*big.Int).Cmp) }

func forEachInteger(f func(n integers)) {
	for _, width := range []int{8, 16, 32, 64} {
		f(integers{width, true})
		f(integers{width, false})
	}
}

func TestIntegerFunctions(t *testing.T) {
	type bigInt = *big.Int
	sum := func(x, y bigInt) bigInt { return new(big.Int).Add(x, y) }
	difference := func(x, y bigInt) bigInt { return new(big.Int).Sub(x, y) }
	product := func(x, y bigInt) bigInt { return new(big.Int).Mul(x, y) }
	shifted := func(x bigInt, n int) bigInt { return new(big.Int).Rsh(x, uint(n)) }
	small := func(n int) bigInt { return big.NewInt(int64(n)) }
	forEachInteger(func(n integers) {
		minimum, maximum := func(x, y, _ bigInt) bigInt { return bigMin(x, y) }, func(x, y, _ bigInt) bigInt { return bigMax(x, y) }
		clamp := func(x, y, z bigInt) bigInt { return bigMin(bigMax(x, y), z) }
		abs := func(x, _, _ bigInt) bigInt { return new(big.Int).Abs(x) }
		ones := func(x, _, _ bigInt) bigInt { return small(bits.OnesCount64(n.wrap(x))) }
		rows := []struct {
			signed, unsigned *Call
			operands         int
			want             func(x, y, z bigInt) bigInt
		}{
			{cl(spirv.OpenCLSAbs), cl(spirv.OpenCLUAbs), 1, abs}, {glsl(spirv.GLSLSAbs), nil, 1, abs},
			{cl(spirv.OpenCLSMin), cl(spirv.OpenCLUMin), 2, minimum}, {glsl(spirv.GLSLSMin), glsl(spirv.GLSLUMin), 2, minimum},
			{cl(spirv.OpenCLSMax), cl(spirv.OpenCLUMax), 2, maximum}, {glsl(spirv.GLSLSMax), glsl(spirv.GLSLUMax), 2, maximum},
			{cl(spirv.OpenCLSClamp), cl(spirv.OpenCLUClamp), 3, clamp}, {glsl(spirv.GLSLSClamp), glsl(spirv.GLSLUClamp), 3, clamp},
			{cl(spirv.OpenCLPopcount), NewCore(spirv.OpBitCount), 1, ones},
			{cl(spirv.OpenCLSAbsDiff), cl(spirv.OpenCLUAbsDiff), 2, func(x, y, _ bigInt) bigInt { return abs(difference(x, y), nil, nil) }},
			{cl(spirv.OpenCLSAddSat), cl(spirv.OpenCLUAddSat), 2, func(x, y, _ bigInt) bigInt { return n.saturate(sum(x, y)) }},
			{cl(spirv.OpenCLSSubSat), cl(spirv.OpenCLUSubSat), 2, func(x, y, _ bigInt) bigInt { return n.saturate(difference(x, y)) }},
			{cl(spirv.OpenCLSHadd), cl(spirv.OpenCLUHadd), 2, func(x, y, _ bigInt) bigInt { return shifted(sum(x, y), 1) }},
			{cl(spirv.OpenCLSRhadd), cl(spirv.OpenCLURhadd), 2, func(x, y, _ bigInt) bigInt { return shifted(sum(sum(x, y), small(1)), 1) }},
			{cl(spirv.OpenCLSMulHi), cl(spirv.OpenCLUMulHi), 2, func(x, y, _ bigInt) bigInt { return shifted(product(x, y), n.width) }},
			{cl(spirv.OpenCLSMadHi), cl(spirv.OpenCLUMadHi), 3, func(x, y, z bigInt) bigInt { return sum(shifted(product(x, y), n.width), z) }},
			{cl(spirv.OpenCLSMadSat), cl(spirv.OpenCLUMadSat), 3, func(x, y, z bigInt) bigInt { return n.saturate(sum(product(x, y), z)) }},
			{cl(spirv.OpenCLSMul24), cl(spirv.OpenCLUMul24), 2, func(x, y, _ bigInt) bigInt { return product(x, y) }},
			{cl(spirv.OpenCLSMad24), cl(spirv.OpenCLUMad24), 3, func(x, y, z bigInt) bigInt { return sum(product(x, y), z) }},
			{glsl(spirv.GLSLSSign), nil, 1, func(x, _, _ bigInt) bigInt { return small(x.Sign()) }},
			{glsl(spirv.GLSLFindSMsb), glsl(spirv.GLSLFindUMsb), 1, func(x, _, _ bigInt) bigInt {
				return small(bigMax(x, new(big.Int).Not(x)).BitLen() - 1)
			}},
			{nil, glsl(spirv.GLSLFindILsb), 1, func(x, _, _ bigInt) bigInt { return small(bits.Len64(x.Uint64()&-x.Uint64()) - 1) }},
			{nil, cl(spirv.OpenCLClz), 1, func(x, _, _ bigInt) bigInt { return small(n.width - x.BitLen()) }},
			{nil, cl(spirv.OpenCLCtz), 1, func(x, _, _ bigInt) bigInt { return small(min(n.width, bits.TrailingZeros64(x.Uint64()))) }},
			{nil, NewCore(spirv.OpBitReverse), 1, func(x, _, _ bigInt) bigInt { return n.of(bits.Reverse64(x.Uint64()) >> (64 - n.width)) }},
			{nil, cl(spirv.OpenCLRotate), 2, func(x, y, _ bigInt) bigInt {
				moved := new(big.Int).Lsh(x, uint(y.Uint64()%uint64(n.width)))
				return sum(moved, shifted(moved, n.width))
			}},
			// The two members of a struct are the halves of one number.
			{NewCore(spirv.OpSMulExtended), NewCore(spirv.OpUMulExtended), 0, func(x, y, _ bigInt) bigInt { return product(x, y) }},
			{nil, NewCore(spirv.OpIAddCarry), 0, func(x, y, _ bigInt) bigInt { return sum(x, y) }},
			{nil, NewCore(spirv.OpISubBorrow), 0, func(x, y, _ bigInt) bigInt {
				if x.Cmp(y) < 0 {
					return sum(difference(x, y), new(big.Int).Lsh(small(2), uint(n.width)))
				}
				return difference(x, y)
			}},
		}
		typ, r := ir.Int(n.width), seeded()
		var calls []*Call
		k := compile(t, func(b *body) {
			args := []*ir.Value{b.input(typ), b.input(typ), b.input(typ)}
			for _, row := range rows {
				call := map[bool]*Call{true: row.signed, false: row.unsigned}[n.signed]
				calls = append(calls, call)
				if call != nil && row.operands == 0 {
					b.output(b.Builtin(call, b.Struct(false, typ, typ), args[:2]...))
				} else if call != nil {
					b.output(b.Builtin(call, typ, args[:row.operands]...))
				}
			}
		})
		for range 1000 {
			x, y, z := n.random(r), n.random(r), n.random(r)
			got := k.call(x, y, z)
			for i, row := range rows {
				if calls[i] == nil {
					continue
				}
				whole := row.want(n.of(x), n.of(y), n.of(z))
				want := []uint64{n.wrap(whole), n.wrap(shifted(whole, n.width))}[:1+count(row.operands == 0)]
				if !slices.Equal(got[:len(want)], want) {
					t.Fatalf("%v on %v of %#x, %#x, %#x is %#x, not %#x", calls[i], typ, x, y, z, got[:len(want)], want)
				}
				got = got[len(want):]
			}
		}
	})
}

func TestBitFields(t *testing.T) {
	for _, width := range []int{8, 32, 64} {
		n, typ, r := integers{width: width}, vec(ir.Int(width), 2), seeded()
		k := compile(t, func(b *body) {
			base, insert, offset, count := b.input(typ), b.input(typ), b.input(i8), b.input(i64)
			b.output(b.Extract(b.Builtin(NewCore(spirv.OpBitFieldInsert), typ, base, insert, offset, count), 1))
			b.output(b.Extract(b.Builtin(NewCore(spirv.OpBitFieldUExtract), typ, base, offset, count), 1))
			b.output(b.Extract(b.Builtin(NewCore(spirv.OpBitFieldSExtract), typ, base, offset, count), 1))
		})
		for offset := range width + 1 {
			for count := range width - offset + 1 {
				base, insert, mask := r.Uint64()&n.mask(), r.Uint64()&n.mask(), uint64(1)<<count-1
				field := base >> offset & mask
				want := []uint64{base&^(mask<<offset) | insert&mask<<offset, field, uint64(signExtend(field, count)) & n.mask()}
				if got := k.call(0, base, 0, insert, uint64(offset), uint64(count)); !slices.Equal(got, want) {
					t.Fatalf("%d bits at %d of %#x and %#x give %#x, not %#x", count, offset, base, insert, got, want)
				}
			}
		}
	}
}
