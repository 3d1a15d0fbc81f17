package simd

import (
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// SpreadMasks keeps each mask in 32-bit lanes, on machines that have no mask
// registers. Left to itself, LLVM packs a mask into bytes at the end of every
// block and unpacks it at each use.
func (f *Function) SpreadMasks() {
	if f.Machine.hasMasks || f.Width == 1 {
		return
	}
	f.Applied(f.F.Pos, "masks are kept in 32-bit lanes")
	f.F.SortBlocks()
	s := &maskSpreader{words: make([]*ir.Value, f.F.NumValues()), register: f.Machine.Lanes()}
	var phis []*ir.Value
	f.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		s.b = b
		if v.Op == ir.OpPhi && isMask(v) {
			phis, s.words[v.ID] = append(phis, v), b.Like(v, v.Type.WithScalar(ir.I32))
			return nil
		}
		return s.instruction(v)
	})
	for _, phi := range phis {
		s.b = ir.NewBuilder(f.F)
		for _, arg := range phi.Args {
			s.words[phi.ID].Args = append(s.words[phi.ID].Args, s.wordsOf(arg))
		}
	}
	pass.DeadCode(f.F)
}

func isMask(v *ir.Value) bool { return v.Type.IsVector() && v.Type.Elem == ir.I1 }

type maskSpreader struct {
	b        *ir.Builder
	words    []*ir.Value // by the ID of a mask
	register int         // lanes in one
}

func (s *maskSpreader) wordsOf(mask *ir.Value) *ir.Value {
	b, t := s.b, mask.Type.WithScalar(ir.I32)
	switch mask.Op {
	case ir.OpUndef:
		return b.Undef(t)
	case ir.OpConst:
		return b.Int(t, -int64(mask.Imm))
	case ir.OpAggregate:
		lanes := make([]int64, t.Len)
		for i, lane := range mask.Args {
			lanes[i] = -int64(lane.Imm)
		}
		return b.Ints(ir.I32, lanes)
	}
	return s.words[mask.ID]
}

func signs(b *ir.Builder, words *ir.Value) *ir.Value {
	return b.Compare(ir.SLT, words, b.Zero(words.Type))
}

// use returns a value for the instruction that is being built to read.
func (s *maskSpreader) use(v *ir.Value) *ir.Value {
	if !isMask(v) || v.IsConstant() || v.Block == s.b.Block && (v.Op == ir.OpICmp || v.Op == ir.OpFCmp) {
		return v
	}
	return signs(s.b, s.words[v.ID])
}

func (s *maskSpreader) instruction(v *ir.Value) *ir.Value {
	b := s.b
	if isMask(v) {
		t := v.Type.WithScalar(ir.I32)
		switch v.Op {
		case ir.OpAnd, ir.OpOr, ir.OpXor:
			s.words[v.ID] = b.Binary(v.Op, s.wordsOf(v.Args[0]), s.wordsOf(v.Args[1]))
		case ir.OpSelect:
			s.words[v.ID] = b.Select(s.use(v.Args[0]), s.wordsOf(v.Args[1]), s.wordsOf(v.Args[2]))
		case ir.OpShuffle:
			s.words[v.ID] = b.Like(v, t, s.wordsOf(v.Args[0]), s.wordsOf(v.Args[1]), v.Args[2])
		case ir.OpInsertElement:
			s.words[v.ID] = b.Like(v, t, s.wordsOf(v.Args[0]), b.Cast(ir.OpSExt, v.Args[1], ir.I32), v.Args[2])
		}
		if s.words[v.ID] != nil {
			return nil
		}
	}
	if mask := s.testedForAny(v); mask != nil {
		for n := mask.Type.Len / 2; n >= s.register; n /= 2 {
			mask = b.Or(slice(b, mask, 0, n), slice(b, mask, n, n))
		}
		bits := b.Bitcast(signs(b, mask), ir.Int(mask.Type.Len))
		return b.Compare(v.Predicate(), bits, b.Zero(bits.Type))
	}
	for i, arg := range v.Args {
		v.Args[i] = s.use(arg)
	}
	if !isMask(v) {
		return v
	}
	s.words[v.ID] = b.Cast(ir.OpSExt, b.Block.Append(v), v.Type.WithScalar(ir.I32))
	return nil
}

// testedForAny returns the words of the mask whose bits v compares with zero, or nil.
func (s *maskSpreader) testedForAny(v *ir.Value) *ir.Value {
	if v.Op != ir.OpICmp || v.Predicate() > ir.NE || !v.Args[1].Is(0) || v.Args[0].Op != ir.OpBitcast || !isMask(v.Args[0].Args[0]) {
		return nil
	}
	mask := v.Args[0].Args[0]
	if int(mask.ID) >= len(s.words) {
		return mask.Args[0] // the comparison that use made
	}
	return s.wordsOf(mask)
}

// Pack returns a value in the form in which it is best kept in memory.
func (m *Machine) Pack(b *ir.Builder, x *ir.Value) *ir.Value {
	stored := m.Packed(x.Type)
	if stored.IsVector() || stored == x.Type {
		return b.Cast(ir.OpSExt, x, stored)
	}
	return b.Resize(b.Bitcast(x, ir.Int(x.Type.Count())), stored, false)
}

// Packed returns the type that Pack gives.
func (m *Machine) Packed(t *ir.Type) *ir.Type {
	switch {
	case t.Scalar() != ir.I1:
		return t
	case t.IsVector() && !m.hasMasks:
		return t.WithScalar(ir.I32)
	}
	return ir.Int(max(8, t.Count()))
}

// Unpack undoes Pack.
func Unpack(b *ir.Builder, x *ir.Value, t *ir.Type) *ir.Value {
	switch {
	case x.Type == t:
		return x
	case x.Type.IsVector():
		return signs(b, x)
	}
	return b.Bitcast(b.Resize(x, ir.Int(t.Count()), false), t)
}
