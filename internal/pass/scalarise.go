package pass

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Scalarise takes vectors and aggregates apart, so that each instruction works
// on scalars. Only calls, builtins and returns still take and give composites.
func Scalarise(f *ir.Func) {
	f.SortBlocks()
	s := &scalariser{trees: make([]tree, f.NumValues()), uses: analysis.CountUses(f)}
	var phis []*ir.Value
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		s.b = b
		if !isComposite(v.Type) && !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return isComposite(arg.Type) }) {
			return v
		}
		if v.Op == ir.OpPhi {
			phis = append(phis, v)
		}
		result, kept := s.instruction(v)
		if isComposite(v.Type) {
			s.trees[v.ID] = result
			return kept
		}
		return result.leaf
	})
	for _, phi := range phis {
		for i, arg := range phi.Args {
			BeforeEnd(phi.Block.Preds[i], func(b *ir.Builder) {
				s.b = b
				s.trees[phi.ID].addIncoming(s.treeOf(arg))
			})
		}
	}
	f.Resolve()
}

func isComposite(t *ir.Type) bool { return t.IsVector() || t.IsAggregate() }

// tree is a value taken apart: a scalar, or its members.
type tree struct {
	leaf    *ir.Value
	members []tree
}

// treesPerValue is how many take the room of a value.
const treesPerValue = 2

func (t tree) addIncoming(from tree) {
	if t.leaf != nil {
		t.leaf.Args = append(t.leaf.Args, from.leaf)
	}
	for i, member := range t.members {
		member.addIncoming(from.members[i])
	}
}

func leaves(values []*ir.Value) tree {
	members := make([]tree, len(values))
	for i, v := range values {
		members[i].leaf = v
	}
	return tree{members: members}
}

type scalariser struct {
	b     *ir.Builder
	trees []tree
	uses  []int32
}

func (s *scalariser) treeOf(v *ir.Value) tree {
	if !isComposite(v.Type) {
		return tree{leaf: v}
	}
	if !v.IsConstant() && int(v.ID) < len(s.trees) && s.trees[v.ID].members != nil {
		return s.trees[v.ID]
	}
	members := make([]tree, v.Type.Count())
	s.b.Spend(int64(len(members)) / treesPerValue)
	for i := range members {
		members[i] = s.treeOf(s.b.Extract(v, i))
	}
	return tree{members: members}
}

func (s *scalariser) whole(t *ir.Type, parts tree) *ir.Value {
	if parts.leaf != nil {
		return parts.leaf
	}
	members := make([]*ir.Value, len(parts.members))
	for i := range members {
		members[i] = s.whole(t.Member(i), parts.members[i])
	}
	return s.b.Compose(t, members...)
}

// instruction returns v's parts, and for a composite that stays whole, its replacement.
func (s *scalariser) instruction(v *ir.Value) (result tree, kept *ir.Value) {
	switch op := v.Op; {
	case op == ir.OpPhi:
		return s.each(v, v.Type, nil), nil
	case op == ir.OpLoad || op == ir.OpStore:
		var stored tree
		if op == ir.OpStore {
			stored = s.treeOf(v.Args[1])
		}
		return s.access(v, v.AccessType(), 0, stored), nil
	case op == ir.OpBitcast && v.Type.Count() != v.Args[0].Type.Count():
		return s.regroup(s.treeOf(v.Args[0]), v.Args[0].Type.Scalar(), v.Type), nil
	case op >= ir.OpExtractElement && op <= ir.OpInsertValue:
		return s.rearrange(v), nil
	case op >= ir.OpAdd && op <= ir.OpFreeze, op == ir.OpIntrinsic && ir.Intrinsic(v.Imm).IsElementwise():
		args := make([]tree, len(v.Args))
		for i, arg := range v.Args {
			args[i] = s.treeOf(arg)
		}
		return s.each(v, v.Type, args), nil
	}
	for i, arg := range v.Args {
		v.Args[i] = s.whole(arg.Type, s.treeOf(arg))
	}
	if !isComposite(v.Type) {
		return tree{leaf: v}, nil
	}
	return s.treeOf(s.b.Like(v, v.Type, v.Args...)), nil
}

// each repeats v for every scalar of t. A scalar argument serves them all.
func (s *scalariser) each(v *ir.Value, t *ir.Type, args []tree) tree {
	if !isComposite(t) {
		scalars := make([]*ir.Value, len(args))
		for i, arg := range args {
			for scalars[i] = arg.leaf; scalars[i] == nil; scalars[i] = arg.leaf {
				arg = arg.members[0] // a vector of one
			}
		}
		if v.Op.IsCast() {
			return tree{leaf: s.b.Cast(v.Op, scalars[0], t)}
		}
		return tree{leaf: s.b.Like(v, t, scalars...)}
	}
	members, parts := make([]tree, t.Count()), make([]tree, len(args))
	for i := range members {
		for j, arg := range args {
			parts[j] = arg
			if arg.leaf == nil {
				parts[j] = arg.members[i]
			}
		}
		members[i] = s.each(v, t.Member(i), parts)
	}
	return tree{members: members}
}

func (s *scalariser) access(v *ir.Value, t *ir.Type, offset int64, stored tree) tree {
	b := s.b
	if t.IsVector() && t.IsOddInt() { // it is packed
		bits := ir.Int(t.Elem.Bits * t.Len)
		if v.Op == ir.OpStore {
			return s.access(v, bits, offset, s.regroup(stored, t.Elem, bits))
		}
		return s.regroup(s.access(v, bits, offset, stored), bits, t)
	}
	if !isComposite(t) {
		args := slices.Clone(v.Args)
		args[0] = b.Offset(args[0], offset)
		if v.Op == ir.OpStore {
			args[1], t = stored.leaf, ir.Void
		}
		part := b.Like(v, t, args...)
		bytes := offset | int64(v.Align) | b.AlignOf(part.AccessType())
		part.Align = uint32(bytes & -bytes)
		return tree{leaf: part}
	}
	members := make([]tree, t.Count())
	for i := range members {
		var part tree
		if v.Op == ir.OpStore {
			part = stored.members[i]
		}
		members[i] = s.access(v, t.Member(i), offset+b.OffsetOf(t, i), part)
	}
	return tree{members: members}
}

// regroup is a bitcast between different numbers of components. The first has the low bits.
func (s *scalariser) regroup(source tree, from, t *ir.Type) tree {
	b, to := s.b, t.Scalar()
	if source.leaf != nil {
		source = tree{members: []tree{source}}
	}
	wide := ir.Int(max(from.Bits, to.Bits))
	results := make([]*ir.Value, t.Count())
	for i := range results {
		bits := b.Zero(wide)
		for j := i * to.Bits / from.Bits; j*from.Bits < (i+1)*to.Bits; j++ {
			op, shift := ir.OpShl, j*from.Bits-i*to.Bits
			if shift < 0 {
				op, shift = ir.OpLShr, -shift
			}
			bits = b.Or(b.Binary(op, Reinterpret(b, source.members[j].leaf, wide), b.Int(wide, int64(shift))), bits)
		}
		results[i] = Reinterpret(b, bits, to)
	}
	if !t.IsVector() {
		return tree{leaf: results[0]}
	}
	return leaves(results)
}

func (s *scalariser) rearrange(v *ir.Value) tree {
	b, source := s.b, v.Args[0]
	members := s.treeOf(source).members
	// A chain of insertions reuses one list, or it would take quadratic time.
	if (v.Op == ir.OpInsertValue || v.Op == ir.OpInsertElement) &&
		(source.Op != v.Op || source.Block != v.Block || s.uses[source.ID] > 1) {
		members = slices.Clone(members)
		b.Spend(int64(len(members)) / treesPerValue)
	}
	index := v.Args[len(v.Args)-1]
	is := func(i int) *ir.Value {
		if index.Type.Bits < 32 {
			index = b.Resize(index, ir.I32, false)
		}
		return b.Compare(ir.EQ, index, b.Int(index.Type, int64(i)))
	}
	switch v.Op {
	case ir.OpExtractValue:
		return members[v.Imm]
	case ir.OpInsertValue:
		members[v.Imm] = s.treeOf(v.Args[1])
	case ir.OpExtractElement:
		picked := members[0].leaf
		for i := 1; i < len(members); i++ {
			picked = b.Select(is(i), members[i].leaf, picked)
		}
		return tree{leaf: picked}
	case ir.OpInsertElement:
		for i := range members {
			members[i].leaf = b.Select(is(i), v.Args[1], members[i].leaf)
		}
	default:
		both := slices.Concat(members, s.treeOf(v.Args[1]).members)
		members = nil
		for _, pick := range v.Picks() {
			members = append(members, both[max(0, pick)])
		}
	}
	return tree{members: members}
}
