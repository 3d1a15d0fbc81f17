package simd

import (
	"maps"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// Code that treats each field of a record alike, as arithmetic on float4 does, need not transpose the records.
// A pack is such values, one for each field. Laid end to end, their vectors hold each lane's record in turn, as memory
// does. Instructions that treat each element alone are the same either way, so only a pack's borders change.
//
// Packs grow back from stores, as in Larsen and Amarasinghe, Exploiting Superword Level Parallelism, PLDI 2000.

// web is packs that feed each other, and that are all made or none.
type web struct {
	merged *web
	// gain is the transpositions that it saves, less those that its borders need.
	gain float64
	// isBroken says that a border would need a value before it is there.
	isBroken bool
}

func (w *web) root() *web {
	for w.merged != nil {
		w = w.merged
	}
	return w
}

func (w *web) isMade() bool { return !w.root().isBroken && w.root().gain > 0 }

type pack struct {
	*web
	members []*ir.Value
	group   *accessGroup // of loads or stores
	// borders lists the operands that are no pack.
	borders []int
}

type operand struct {
	user  *ir.Value
	index int
}

type packer struct {
	*widener
	packs  []*pack
	packOf map[*ir.Value]*pack
	// isInner marks the operands by which one pack feeds another.
	isInner map[operand]bool
	places  map[*ir.Value]int // in their blocks
}

// maxLanePieces is the most lanes whose records are moved one by one.
const maxLanePieces = 32

func (f *Function) packRecords() {
	p := &packer{widener: &widener{shapes: f.shapes()}, packOf: map[*ir.Value]*pack{}, isInner: map[operand]bool{}, places: map[*ir.Value]int{}}
	p.groups = map[*ir.Value]*accessGroup{}
	for _, block := range p.Order {
		maps.Copy(p.groups, p.groupAccesses(block))
		for place, v := range block.Values {
			p.places[v] = place
		}
	}
	for _, v := range analysis.Find(p.Order, func(v *ir.Value) bool { return v.Op == ir.OpStore && p.groups[v] != nil && p.groups[v].trigger() == v }) {
		if fields := p.fieldsOf(p.groups[v]); fields != nil {
			p.grow(fields, p.groups[v], &web{})
		}
	}
	exits := p.findExits()
	p.packs = slices.DeleteFunc(p.packs, func(k *pack) bool { return !k.isMade() })
	if len(p.packs) == 0 {
		return
	}
	f.packed, f.known = map[*ir.Value]*accessGroup{}, nil
	p.unpack(exits)
	for _, k := range p.packs {
		p.make(k)
	}
}

// fieldsOf returns the members of a group with strides in the order of memory, or nil if they leave a gap.
func (p *packer) fieldsOf(g *accessGroup) []*ir.Value {
	size, fields := p.m.SizeOf(g.members[0].AccessType()), make([]*ir.Value, len(g.members))
	for i, offset := range g.offsets {
		distance := offset - slices.Min(g.offsets)
		if distance%size != 0 || distance/size >= int64(len(fields)) {
			return nil
		}
		// A guard may be computed early, so it must not come from a pack.
		isLocal := func(v *ir.Value) bool { return v.Block == g.members[i].Block && v.Op != ir.OpPhi }
		if analysis.DependsOn(pass.GuardOf(p.m, g.members[i]), isLocal, func(v *ir.Value) bool {
			return p.IsVarying(v) && (v.Type != ir.I1 || v.Op == ir.OpPhi)
		}) {
			return nil
		}
		fields[distance/size] = g.members[i]
	}
	// A record that moves alone must be worth an instruction.
	bytes := int(size) * len(fields)
	movesAlone := !p.IsVarying(g.base) && p.lanes <= maxLanePieces && bytes >= quadWords*wordBytes && CeilPowerOfTwo(bytes) == bytes
	if len(fields) < 2 || fields[0].AccessType().IsPointer() || !p.isDense(g) && !movesAlone {
		return nil
	}
	return fields
}

func (p *packer) weight(block *ir.Block) float64 { return pass.Weight(p.LoopOf(block)) }

func operandsAt(members []*ir.Value, index int) []*ir.Value {
	operands := make([]*ir.Value, len(members))
	for i, v := range members {
		operands[i] = v.Args[index]
	}
	return operands
}

func (p *packer) grow(members []*ir.Value, g *accessGroup, w *web) {
	k, first := &pack{web: w, members: members, group: g}, members[0]
	p.packs = append(p.packs, k)
	for _, v := range members {
		p.packOf[v] = k
	}
	if g != nil {
		w.root().gain += p.weight(first.Block)
	}
	for i := range first.Args {
		if g != nil && (first.Op == ir.OpLoad || i != 1) {
			continue
		}
		if !p.join(operandsAt(members, i), w) {
			p.addBorder(k, i)
			continue
		}
		for _, v := range members {
			p.isInner[operand{v, i}] = true
		}
	}
}

// join reports whether values are a pack, which is then of the web.
func (p *packer) join(values []*ir.Value, w *web) bool {
	first := values[0]
	if k := p.packOf[first]; k != nil && slices.Equal(k.members, values) {
		if kept, joined := w.root(), k.root(); kept != joined {
			kept.gain, kept.isBroken, joined.merged = kept.gain+joined.gain, kept.isBroken || joined.isBroken, kept
		}
		return true
	}
	for i, v := range values {
		if p.packOf[v] != nil || !p.IsVarying(v) || slices.Contains(values[:i], v) || v.Block != first.Block ||
			v.Op != first.Op || v.Type != first.Type || v.Imm != first.Imm || v.Flags != first.Flags || v.Op != ir.OpLoad && len(v.Args) != len(first.Args) {
			return false
		}
	}
	switch g := p.groups[first]; {
	case first.Op == ir.OpLoad && g != nil && slices.Equal(p.fieldsOf(g), values):
		p.grow(values, g, w)
	case first.Type.IsPointer():
		return false
	case first.Op == ir.OpPhi && !slices.ContainsFunc(values, p.Blends), analysis.IsPure(first) && haveSameOperandTypes(values):
		p.grow(values, nil, w)
	default:
		return false
	}
	return true
}

func haveSameOperandTypes(values []*ir.Value) bool {
	return !slices.ContainsFunc(values, func(v *ir.Value) bool {
		return !slices.EqualFunc(v.Args, values[0].Args, func(x, y *ir.Value) bool { return x.Type == y.Type && !x.Type.IsPointer() })
	})
}

// comesAfter reports whether an operand is read when all of some values have been computed.
func (p *packer) comesAfter(o operand, values []*ir.Value) bool {
	return o.user.Op == ir.OpPhi || !slices.ContainsFunc(values, func(v *ir.Value) bool { return v.Block == o.user.Block && p.places[v] >= p.places[o.user] })
}

func isRepeated(values []*ir.Value) bool { return len(slices.Compact(slices.Clone(values))) == 1 }

func (p *packer) addBorder(k *pack, index int) {
	const repeatCost = 0.5
	operands, w := operandsAt(k.members, index), k.root()
	weight := p.weight(analysis.UserOf(k.members[0], index))
	switch {
	case isRepeated(operands) && p.IsUniform(operands[0]) && k.group == nil:
		return
	case k.group != nil: // the store of what is no pack
		w.isBroken = true
	case isRepeated(operands) && p.flatRun(p.of(operands[0]))*len(operands) >= p.f.Machine.Lanes():
	case isRepeated(operands), !slices.ContainsFunc(operands, func(v *ir.Value) bool { return !p.IsUniform(v) }):
		w.gain -= repeatCost * weight
	default:
		w.gain -= weight
	}
	k.borders = append(k.borders, index)
	for _, v := range k.members {
		w.isBroken = w.isBroken || !p.comesAfter(operand{v, index}, operands) ||
			slices.ContainsFunc(operands, func(x *ir.Value) bool { return x.Block != nil && !p.Dom.Dominates(x.Block, analysis.UserOf(v, index)) })
	}
}

// findExits returns the operands that need a pack's member as it was, and charges for them.
func (p *packer) findExits() (exits []operand) {
	type packInBlock struct {
		*pack
		*ir.Block
	}
	isCharged := map[packInBlock]bool{}
	for i := 0; len(p.packs) > 0 && i < len(p.Order); i++ {
		for _, v := range p.Order[i].Values {
			for index, arg := range v.Args {
				k, o := p.packOf[arg], operand{v, index}
				if k == nil || p.isInner[o] {
					continue
				}
				exits = append(exits, o)
				// A shape may be speculated on a condition, and must not be lost with it.
				k.root().isBroken = k.root().isBroken || !p.comesAfter(p.earliest(o), k.members) || arg.Type == ir.I1
				if at := (packInBlock{k, v.Block}); !isCharged[at] {
					isCharged[at], k.root().gain = true, k.root().gain-p.weight(v.Block)
				}
			}
		}
	}
	return exits
}

// earliest returns the same operand of the first member of the user's pack, since each needs those of all.
func (p *packer) earliest(o operand) operand {
	if k := p.packOf[o.user]; k != nil {
		o.user = slices.MinFunc(k.members, func(x, y *ir.Value) int { return p.places[x] - p.places[y] })
	}
	return o
}

func (p *packer) unpack(exits []operand) {
	type use struct {
		operand
		field *ir.Value
	}
	fields := map[use]*ir.Value{}
	for _, exit := range exits {
		u := use{p.earliest(exit), exit.user.Args[exit.index]}
		k := p.packOf[u.field]
		if !k.isMade() {
			continue
		}
		if fields[u] == nil {
			before(u.operand, func(b *ir.Builder) { fields[u] = regroup(b, opUnpack, slices.Index(k.members, u.field), k.members) })
		}
		exit.user.Args[exit.index] = fields[u]
	}
}

func before(o operand, build func(*ir.Builder)) {
	if o.user.Op == ir.OpPhi {
		pass.BeforeEnd(analysis.UserOf(o.user, o.index), build)
		return
	}
	pass.Before(o.user, build)
}

func regroup(b *ir.Builder, kind opKind, part int, values []*ir.Value) *ir.Value {
	return b.Builtin(op{kind: kind, index: part}, values[0].Type, values...)
}

func (p *packer) make(k *pack) {
	for _, index := range k.borders {
		operands := operandsAt(k.members, index)
		for part, v := range k.members {
			before(operand{v, index}, func(b *ir.Builder) { v.Args[index] = regroup(b, opPack, part, operands) })
		}
	}
	if k.group == nil {
		return
	}
	p.f.Applied(k.members[0].Pos, "records of %d fields are not transposed", len(k.members))
	k.group.fields = k.members
	for _, v := range k.members {
		p.f.packed[v] = k.group
	}
}
