package pass

import (
	"math/big"
	"math/bits"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// limbs are the words of an integer, lowest first. The bits above its width are zero.
type limbs []expr.X

func limbCount(t *ir.Type) int { return (t.Bits + 63) / 64 }

// maxUnrolledLimbs is the length of the longest product that is not a loop.
const maxUnrolledLimbs = 4

type splitter struct {
	b     *ir.Builder
	limbs map[*ir.Value][]*ir.Value
}

// splitIntoLimbs needs scalars, and no operation on odd integers that expandOddInt replaces.
func splitIntoLimbs(f *ir.Func) {
	f.SortBlocks()
	s := &splitter{limbs: map[*ir.Value][]*ir.Value{}}
	var phis []*ir.Value
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !touchesOddInt(v) {
			return v
		}
		s.b = b
		if v.Op == ir.OpPhi {
			phis = append(phis, v)
		}
		result, ok := s.instruction(v)
		switch {
		case !ok:
			return s.keepWhole(v)
		case v.Type == ir.Void:
			return nil
		case !v.Type.IsOddInt():
			return result[0].Resize(v.Type, false).V
		}
		for _, limb := range result {
			s.limbs[v] = append(s.limbs[v], limb.V)
		}
		return nil
	})
	for _, phi := range phis {
		for i, arg := range phi.Args {
			BeforeEnd(phi.Block.Preds[i], func(b *ir.Builder) {
				s.b = b
				for j, limb := range s.of(arg.Resolved()) {
					s.limbs[phi][j].Args = append(s.limbs[phi][j].Args, limb.V)
				}
			})
		}
	}
	DeadCode(f)
}

// of returns the limbs of any integer.
func (s *splitter) of(v *ir.Value) limbs {
	word, known, n := limbOf(v.Type), s.limbs[v], v.Big()
	x := make(limbs, limbCount(v.Type))
	for i := range x {
		switch {
		case known != nil:
			x[i] = expr.Of(s.b, known[i])
		case n != nil:
			x[i] = expr.Of(s.b, s.b.BigInt(word, new(big.Int).Rsh(n, uint(64*i))))
		case v.Op == ir.OpUndef:
			x[i] = expr.Of(s.b, s.b.Zero(word))
		default:
			x[i] = expr.Of(s.b, v).Shr(64*i).Resize(word, false)
		}
	}
	return x
}

// keepWhole puts the operands of a call, a return or the like together again.
func (s *splitter) keepWhole(v *ir.Value) *ir.Value {
	for i, arg := range v.Args {
		if s.limbs[arg] != nil {
			whole := expr.Of(s.b, s.b.Zero(arg.Type))
			for j, limb := range s.of(arg) {
				whole = whole.Or(limb.Resize(arg.Type, false).Shl(64 * j))
			}
			v.Args[i] = whole.V
		}
	}
	return v
}

// instruction returns the limbs of v's result, or false if it has no such form.
func (s *splitter) instruction(v *ir.Value) (_ limbs, ok bool) {
	b, t := s.b, v.Type
	arg := func(i int) limbs { return s.of(v.Args[i]) }
	switch v.Op {
	case ir.OpPhi:
		x := make(limbs, limbCount(t))
		for i := range x {
			x[i] = expr.Of(b, b.Emit(ir.OpPhi, limbOf(t)))
		}
		return x, true
	case ir.OpLoad:
		return s.load(v), true
	case ir.OpStore:
		s.store(v)
		return nil, true
	case ir.OpAdd:
		return arg(0).add(arg(1)).cut(t), true
	case ir.OpSub:
		return arg(0).sub(arg(1)).cut(t), true
	case ir.OpMul:
		return arg(0).mul(arg(1)).cut(t), true
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		return arg(0).zip(arg(1), func(x, y expr.X) expr.X { return x.With(b.Binary(v.Op, x.V, y.V)) }), true
	case ir.OpShl:
		return arg(0).shiftLeft(arg(1)[0]).cut(t), true
	case ir.OpLShr:
		return arg(0).shiftRight(arg(1)[0], false), true
	case ir.OpAShr:
		return arg(0).extendSign(t).shiftRight(arg(1)[0], true).cut(t), true
	case ir.OpICmp:
		return limbs{compareLimbs(v.Predicate(), v.Args[0].Type, arg(0), arg(1))}, true
	case ir.OpSelect:
		return arg(1).zip(arg(2), expr.Of(b, v.Args[0]).Pick), true
	case ir.OpFreeze:
		return limbs(expr.Map(arg(0), func(x expr.X) expr.X { return x.With(b.Freeze(x.V)) })).cut(t), true
	case ir.OpTrunc, ir.OpZExt:
		return arg(0).resize(t, false), true
	case ir.OpSExt:
		return arg(0).extendSign(v.Args[0].Type).resize(t, true), true
	case ir.OpIntrinsic:
		return countOrReverse(ir.Intrinsic(v.Imm), t, arg(0))
	}
	return nil, false
}

func countOrReverse(i ir.Intrinsic, t *ir.Type, x limbs) (_ limbs, ok bool) {
	word := x[0].Width()
	spare := x[0].Num(float64(word*len(x) - t.Bits))
	each := limbs(expr.Map(x, func(limb expr.X) expr.X { return limb.Call(i) }))
	switch i {
	case ir.Ctpop:
		return limbs{expr.Fold(each, expr.X.Add)}.resize(t, false), true
	case ir.Ctlz:
		count := each[0]
		for j := 1; j < len(x); j++ {
			count = x[j].Is(0).Pick(count.Plus(float64(word)), each[j])
		}
		return limbs{count.Sub(spare)}.resize(t, false), true
	case ir.BitReverse, ir.BSwap:
		slices.Reverse(each)
		return each.shiftRight(spare, false), true
	}
	return nil, false
}

// eachPiece covers the bytes of an access, and no others, with accesses of 8, 4, 2 and 1.
func (s *splitter) eachPiece(v *ir.Value, visit func(offset int, t *ir.Type, args []*ir.Value) *ir.Value) {
	size := int(StoredBytes(s.b.Module, v.AccessType()))
	for offset := 0; offset < size; {
		bytes := min(8, 1<<(bits.Len(uint(size-offset))-1))
		args := slices.Clone(v.Args)
		args[0] = s.b.Offset(args[0], int64(offset))
		align := uint32(offset|bytes) | v.Align
		visit(offset, ir.Int(8*bytes), args).Align = align & -align
		offset += bytes
	}
}

func (s *splitter) load(v *ir.Value) limbs {
	x := s.of(s.b.Zero(v.Type))
	s.eachPiece(v, func(offset int, t *ir.Type, args []*ir.Value) *ir.Value {
		piece, limb := s.b.Like(v, t, args...), &x[offset/8]
		*limb = limb.Or(limb.With(piece).Resize(limb.Type(), false).Shl(offset % 8 * 8))
		return piece
	})
	return x.cut(v.Type)
}

func (s *splitter) store(v *ir.Value) {
	x := s.of(v.Args[1])
	s.eachPiece(v, func(offset int, t *ir.Type, args []*ir.Value) *ir.Value {
		args[1] = x[offset/8].Shr(offset%8*8).Resize(t, false).V
		return s.b.Like(v, ir.Void, args...)
	})
}

func (x limbs) top() expr.X { return x[len(x)-1] }

func (x limbs) withTop(top expr.X) limbs { return append(slices.Clone(x[:len(x)-1]), top) }

// spareBits counts those of the top limb that a t does not use.
func (x limbs) spareBits(t *ir.Type) int { return x[0].Width()*len(x) - t.Bits }

// cut clears the spare bits.
func (x limbs) cut(t *ir.Type) limbs {
	return x.withTop(x.top().And(x[0].Num(-1).Shr(x.spareBits(t))))
}

// extendSign fills the spare bits with the sign.
func (x limbs) extendSign(t *ir.Type) limbs {
	return x.withTop(x.top().Shl(x.spareBits(t)).Sar(x.spareBits(t)))
}

// fill is what lies above the top limb.
func (x limbs) fill(isSigned bool) expr.X {
	if isSigned {
		return x.top().Sar(x[0].Width() - 1)
	}
	return x[0].Num(0)
}

func (x limbs) resize(t *ir.Type, isSigned bool) limbs {
	x = expr.Map(x[:min(len(x), limbCount(t))], func(limb expr.X) expr.X { return limb.Resize(limbOf(t), isSigned) })
	return append(x, slices.Repeat(limbs{x.fill(isSigned)}, limbCount(t)-len(x))...).cut(t)
}

func (x limbs) zip(y limbs, f func(x, y expr.X) expr.X) limbs {
	z := make(limbs, len(x))
	for i := range z {
		z[i] = f(x[i], y[i])
	}
	return z
}

func (x limbs) add(y limbs) limbs {
	carry := x[0].Num(0)
	return x.zip(y, func(x, y expr.X) expr.X {
		partial := x.Add(y)
		sum := partial.Add(carry)
		carry = partial.ULt(x).Or(sum.ULt(carry)).Resize(x.Type(), false)
		return sum
	})
}

func (x limbs) sub(y limbs) limbs {
	borrow := x[0].Num(0)
	return x.zip(y, func(x, y expr.X) expr.X {
		partial := x.Sub(y)
		difference := partial.Sub(borrow)
		borrow = x.ULt(y).Or(partial.ULt(borrow)).Resize(x.Type(), false)
		return difference
	})
}

// moved returns x shifted up by n limbs, or down if n is negative.
func (x limbs) moved(n int, fill expr.X) limbs {
	z := slices.Repeat(limbs{fill}, len(x))
	if n >= 0 {
		copy(z[n:], x)
	} else {
		copy(z, x[-n:])
	}
	return z
}

// mul goes by Horner's rule, from y's top limb down.
func (x limbs) mul(y limbs) limbs {
	n, zero := len(x), x[0].Num(0)
	step := func(sum limbs, digit expr.X) limbs {
		low := expr.Map(x, digit.Mul)
		high := limbs(expr.Map(x, func(limb expr.X) expr.X { return limb.MulHigh(digit, false) }))
		return sum.moved(1, zero).add(low).add(high.moved(1, zero))
	}
	sum := slices.Repeat(limbs{zero}, n)
	if n <= maxUnrolledLimbs {
		for _, digit := range slices.Backward(y) {
			sum = step(sum, digit)
		}
		return sum
	}
	return expr.Loop(slices.Concat(sum, y, limbs{zero}), func(state []expr.X) ([]expr.X, expr.X) {
		digits, count := limbs(state[n:2*n]), state[2*n].Plus(1)
		return slices.Concat(step(state[:n], digits.top()), digits.moved(1, zero), limbs{count}), count.Below(float64(n))
	})[:n]
}

// movedBy shifts by the whole limbs in an amount of bits, in the direction of sign.
func (x limbs) movedBy(amount expr.X, sign int, fill expr.X) limbs {
	for n := 1; n < len(x); n *= 2 {
		x = x.moved(sign*n, fill).zip(x, amount.Has(uint64(64*n)).Pick)
	}
	return x
}

func (x limbs) shiftLeft(amount expr.X) limbs {
	zero, last := x[0].Num(0), uint64(x[0].Width()-1)
	x, n := x.movedBy(amount, 1, zero), amount.Mask(last)
	return x.zip(x.moved(1, zero), func(own, below expr.X) expr.X {
		if below == zero {
			return own.ShlBy(n)
		}
		return own.ShlBy(n).Or(below.Shr(1).ShrBy(n.Xor(n.Pattern(last))))
	})
}

func (x limbs) shiftRight(amount expr.X, isSigned bool) limbs {
	fill, last := x.fill(isSigned), uint64(x[0].Width()-1)
	x, n := x.movedBy(amount, -1, fill), amount.Mask(last)
	top := x.top().ShrBy(n)
	if isSigned {
		top = x.top().SarBy(n)
	}
	return x.zip(x.moved(-1, fill), func(own, above expr.X) expr.X {
		return own.ShrBy(n).Or(above.Shl(1).ShlBy(n.Xor(n.Pattern(last))))
	}).withTop(top)
}

// compareLimbs lets the highest limbs that differ decide.
func compareLimbs(p ir.Predicate, t *ir.Type, x, y limbs) expr.X {
	unsigned := p
	if p.IsSigned() {
		unsigned, x, y = p-ir.SLT+ir.ULT, x.extendSign(t), y.extendSign(t)
	}
	var holds expr.X
	for i := range x {
		own := x[i].Compare(unsigned, y[i])
		if i == len(x)-1 {
			own = x[i].Compare(p, y[i])
		}
		if i > 0 {
			own = x[i].Eq(y[i]).Pick(holds, own)
		}
		holds = own
	}
	return holds
}
