package pass

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// A shader may keep logical pointers in private variables that cannot become registers. Such a
// variable gets three shadows of its own size after it, which hold each pointer's extent at the
// pointer's offset. Only a store of a pointer writes them, so no stray store can forge an extent.

// The shadows, in their order.
const (
	baseShadow = iota + 1
	bytesShadow
	offsetShadow
)

const pointerBytes = 8

// targets is what a pointer may point into.
type targets struct {
	variables []*ir.Value
	// isBounded says that it may have an extent. isUnbounded says that it may have none, as a physical pointer or an image.
	isBounded, isUnbounded bool
}

// add reports whether t grew.
func (t *targets) add(more targets) bool {
	before := *t
	for _, variable := range more.variables {
		if !slices.Contains(t.variables, variable) {
			t.variables = append(t.variables, variable)
		}
	}
	t.isBounded, t.isUnbounded = t.isBounded || more.isBounded, t.isUnbounded || more.isUnbounded
	return len(t.variables) > len(before.variables) || t.isBounded != before.isBounded || t.isUnbounded != before.isUnbounded
}

// pointsTo is an inclusion-based points-to analysis (Andersen, 1994) that takes each variable as one cell.
type pointsTo struct {
	*bounder
	values map[*ir.Value]targets // of loads, phis and selects
	held   map[*ir.Value]targets // of the pointers in each variable
}

// HoldsPointer reports whether t is a pointer, or an aggregate with one in it.
func HoldsPointer(t *ir.Type) bool {
	return t == ir.Ptr || t.Kind == ir.KindArray && HoldsPointer(t.Elem) || slices.ContainsFunc(t.Fields, HoldsPointer)
}

func movesPointer(v *ir.Value) bool {
	return (v.Op == ir.OpLoad || v.Op == ir.OpStore) && v.AccessType() == ir.Ptr
}

func (p *pointsTo) of(pointer *ir.Value) targets {
	switch root := analysis.RootOf(pointer); {
	case root.Op == ir.OpAlloca:
		return targets{variables: []*ir.Value{root}, isBounded: true}
	case root.Op == ir.OpLoad || choices(root) != nil:
		return p.values[root]
	case pointsNowhere(root):
		return targets{}
	default:
		return targets{isBounded: p.extentOf(root) != nil, isUnbounded: p.extentOf(root) == nil}
	}
}

// isInVariable reports whether a pointer is null or points into a variable.
func (p *pointsTo) isInVariable(pointer *ir.Value) bool {
	t := p.of(pointer)
	return !t.isUnbounded && (len(t.variables) > 0 || !t.isBounded)
}

func (p *pointsTo) solve(values []*ir.Value) {
	for grew := true; grew; {
		grew = false
		include := func(in map[*ir.Value]targets, key *ir.Value, more targets) {
			t := in[key]
			grew = t.add(more) || grew
			in[key] = t
		}
		for _, v := range values {
			for _, choice := range choices(v) {
				include(p.values, v, p.of(choice))
			}
			if !movesPointer(v) {
				continue
			}
			if v.Op == ir.OpLoad && !p.isInVariable(v.Args[0]) {
				include(p.values, v, targets{isUnbounded: true})
			}
			for _, variable := range p.of(v.Args[0]).variables {
				if v.Op == ir.OpLoad {
					include(p.values, v, p.held[variable])
				} else {
					include(p.held, variable, p.of(v.Args[1]))
				}
			}
		}
	}
}

// followStoredPointers gives an extent to each logical pointer that is loaded, and returns the variables that need shadows.
func (r *bounder) followStoredPointers() (variables []*ir.Value) {
	if !slices.ContainsFunc(r.F.Blocks[0].Values, func(v *ir.Value) bool { return v.Op == ir.OpAlloca }) {
		return nil
	}
	p := &pointsTo{r, map[*ir.Value]targets{}, map[*ir.Value]targets{}}
	values := analysis.Find(r.F.Blocks, func(v *ir.Value) bool { return movesPointer(v) || choices(v) != nil })
	p.solve(values)
	// A physical pointer may have been stored as a number.
	for _, v := range analysis.Find(r.F.Blocks, func(v *ir.Value) bool { return v.Op == ir.OpStore && !movesPointer(v) }) {
		for _, variable := range p.of(v.Args[0]).variables {
			if !p.held[variable].isBounded {
				p.held[variable] = targets{isUnbounded: true}
			}
		}
	}
	p.solve(values)
	for _, v := range slices.DeleteFunc(values, func(v *ir.Value) bool { return !movesPointer(v) }) {
		var held targets
		places := p.of(v.Args[0]).variables
		for _, variable := range places {
			held.add(p.held[variable])
		}
		switch {
		case held.isBounded && (held.isUnbounded || r.copiesBytes()):
			r.Refuse(spirv.Unsupported, v.Pos, "under robust bounds, a variable in memory with both logical pointers and "+
				"physical ones or images, or with logical pointers in a module that has OpCopyMemorySized; use --bounds off")
		case !held.isUnbounded && p.isInVariable(v.Args[0]):
			r.shadow(v)
			variables = append(variables, places...)
		}
	}
	return variables
}

// shadow notes an access, and for a load makes those of the shadows, which accessShadows puts in place.
func (r *bounder) shadow(access *ir.Value) {
	r.shadowed[access] = true
	if access.Op != ir.OpLoad {
		return
	}
	like := func(t *ir.Type) *ir.Value {
		load := r.F.CloneValue(access)
		load.Type = t
		return load
	}
	r.merged[access] = &Extent{like(ir.Ptr), like(r.Size), like(ir.I64)}
}

// copiesBytes reports whether the shader could copy a pointer without its shadows.
func (r *bounder) copiesBytes() bool {
	return slices.ContainsFunc(r.Program.Source.Instructions, func(in spirv.Instruction) bool { return in.Op == spirv.OpCopyMemorySized })
}

// addShadows enlarges the variables once their accesses are guarded, and has all their pointers start as null.
func (r *bounder) addShadows(variables []*ir.Value) {
	m := r.F.Module
	var enlarged []*ir.Value
	for _, v := range variables {
		if !slices.Contains(enlarged, v) {
			enlarged = append(enlarged, v)
			words := (m.SizeOf(v.Elem) + pointerBytes - 1) / pointerBytes
			v.Elem, v.Align = m.Array(m.Array(ir.I64, int(words)), 1+offsetShadow), max(v.Align, pointerBytes)
		}
	}
	if len(enlarged) == 0 {
		return
	}
	// The loops split the entry block, which must keep its allocas.
	slices.SortStableFunc(r.F.Blocks[0].Values, func(x, y *ir.Value) int { return allocaRank(x) - allocaRank(y) })
	r.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		for ; v.Op != ir.OpAlloca && len(enlarged) > 0; enlarged = enlarged[1:] {
			variable := enlarged[0]
			b.For(b.Int(ir.I32, int64(variable.Elem.Elem.Len)), func(i *ir.Value) {
				word := b.GEP(variable.Elem, variable, b.Zero(ir.I32), b.Int(ir.I32, bytesShadow), i)
				b.Store(word, b.Zero(ir.I64), 0).Flags = ir.Safe | ir.Private
			})
		}
		return v
	})
	r.F.SortBlocks()
}

func allocaRank(v *ir.Value) int {
	if v.Op == ir.OpAlloca {
		return 0
	}
	return 1
}

// accessShadows does to the shadows what v does to its variable. It is told v's place in that object.
func (r *bounder) accessShadows(b *ir.Builder, v *ir.Value, object *Extent, offset *ir.Value) {
	misalignment := b.And(offset, b.Int(ir.I64, pointerBytes-1))
	guard := b.And(GuardOf(b.Module, v), b.Compare(ir.EQ, misalignment, b.Zero(ir.I64)))
	words := DivideUp(b, b.Resize(object.Bytes, ir.I64, false), pointerBytes)
	extent := r.merged[v]
	if v.Op == ir.OpStore {
		extent = r.extentAt(b, v.Args[1])
	}
	for i, part := range [...]*ir.Value{extent.Base, extent.Bytes, extent.Offset} {
		address := b.GEP(ir.I64, v.Args[0], b.Mul(words, b.Int(ir.I64, int64(baseShadow+i))))
		access := part
		if v.Op == ir.OpStore {
			access = b.Store(address, part, 0)
		} else {
			access.Args = []*ir.Value{address}
			b.Block.Append(access)
		}
		AddGuard(b, access, guard)
		access.Flags = v.Flags &^ ir.Exact
	}
}
