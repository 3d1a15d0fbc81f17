package builtin

// This file finds where pointers may point, for the formats of printf. It is
// Andersen's analysis, with offsets kept as congruences.

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// place is the bytes of an object that lie at offset, give or take any multiple of stride.
type place struct {
	object         *ir.Value // an alloca or the address of a global; nil if it is not known
	offset, stride int64
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

// constant returns the object, if it is a global that never changes.
func (p place) constant() *ir.Global {
	if p.object == nil {
		return nil
	}
	if g := p.object.Global(); g != nil && g.Constant && g.Init != nil {
		return g
	}
	return nil
}

// offsets lists at most limit of those that are inside an object of a size.
func (p place) offsets(size int64, limit int) (offsets []int64) {
	if p.stride == 0 {
		return []int64{p.offset}
	}
	for at := (p.offset%p.stride + p.stride) % p.stride; at < size && len(offsets) < limit; at += p.stride {
		offsets = append(offsets, at)
	}
	return offsets
}

// meets reports whether two places may be the same.
func (p place) meets(q place) bool {
	stride := gcd(p.stride, q.stride)
	return p.object == q.object && gcd(stride, p.offset-q.offset) == stride
}

// targets says where each value may point, and what each place may hold. A composite points wherever its members do.
type targets struct {
	m       *ir.Module
	values  map[*ir.Value][]place
	held    map[*ir.Value][]holding // by object
	changed bool
}

type holding struct {
	at      place
	targets []place
}

func findTargets(f *ir.Func) *targets {
	t := &targets{m: f.Module, values: map[*ir.Value][]place{}, held: map[*ir.Value][]holding{}, changed: true}
	for t.changed {
		t.changed = false
		for _, block := range f.Blocks {
			for _, v := range block.Values {
				t.visit(v)
			}
		}
	}
	return t
}

func (t *targets) visit(v *ir.Value) {
	switch {
	case v.Op == ir.OpStore && holdsPointer(v.Args[1].Type):
		t.store(t.accessed(v.Args[0], v.Args[1].Type), t.of(v.Args[1]))
	case v.IsIntrinsic(ir.MemCopy):
		t.store(anywhereIn(t.of(v.Args[0])), t.load(anywhereIn(t.of(v.Args[1]))))
	case holdsPointer(v.Type):
		t.values[v] = t.join(t.values[v], t.derive(v))
	}
}

func holdsPointer(t *ir.Type) bool {
	return t.Kind == ir.KindPointer || t.Elem != nil && holdsPointer(t.Elem) || slices.ContainsFunc(t.Fields, holdsPointer)
}

func (t *targets) of(v *ir.Value) []place {
	v = v.Resolved()
	switch {
	case !holdsPointer(v.Type):
		return nil
	case v.Block == nil: // a constant or a parameter
		return t.derive(v)
	}
	return t.values[v]
}

func (t *targets) derive(v *ir.Value) (places []place) {
	switch v.Op {
	case ir.OpConst, ir.OpUndef:
	case ir.OpAlloca, ir.OpAddress:
		places = []place{{object: v}}
	case ir.OpLoad:
		places = t.load(t.accessed(v.Args[0], v.Type))
	case ir.OpGEP:
		var step analysis.Address
		step.AddGEP(t.m, v)
		for _, p := range t.of(v.Args[0]) {
			p.offset += step.Offset
			for _, term := range step.Terms {
				p.stride = gcd(p.stride, term.Stride)
			}
			places = append(places, p)
		}
	case ir.OpCopy, ir.OpBitcast, ir.OpAddrSpaceCast, ir.OpFreeze, ir.OpSelect, ir.OpPhi,
		ir.OpAggregate, ir.OpInsertValue, ir.OpExtractValue:
		for _, arg := range v.Args {
			places = append(places, t.of(arg)...)
		}
	default:
		places = []place{{}}
	}
	return places
}

// accessed returns the places where an access of a type may find a pointer.
func (t *targets) accessed(pointer *ir.Value, accessType *ir.Type) []place {
	if accessType.Kind == ir.KindPointer {
		return t.of(pointer)
	}
	return anywhereIn(t.of(pointer))
}

func anywhereIn(places []place) []place {
	whole := make([]place, len(places))
	for i, p := range places {
		whole[i] = place{object: p.object, stride: 1}
	}
	return whole
}

func (t *targets) load(from []place) (places []place) {
	for _, p := range from {
		switch g := p.constant(); {
		case g != nil:
			places = t.appendInitial(places, p, g.Init, 0)
		case p.object == nil || p.object.Op != ir.OpAlloca: // others may have written it
			places = append(places, place{})
		default:
			for _, h := range t.held[p.object] {
				if h.at.meets(p) {
					places = append(places, h.targets...)
				}
			}
		}
	}
	return places
}

// appendInitial adds the targets of the pointers at p, within a part of its object's first value.
func (t *targets) appendInitial(places []place, p place, part *ir.Value, offset int64) []place {
	switch {
	case !holdsPointer(part.Type):
	case part.Op == ir.OpAggregate:
		for i, member := range part.Args {
			places = t.appendInitial(places, p, member, offset+t.m.OffsetOf(part.Type, i))
		}
	case p.meets(place{object: p.object, offset: offset}):
		places = append(places, t.of(part)...)
	}
	return places
}

func (t *targets) store(to, pointers []place) {
	for _, p := range to {
		held := t.held[p.object]
		i := slices.IndexFunc(held, func(h holding) bool { return h.at == p })
		if i < 0 {
			i, held = len(held), append(held, holding{at: p})
		}
		held[i].targets = t.join(held[i].targets, pointers)
		t.held[p.object] = held
	}
}

// join adds places to a set. It keeps one for each object, whose stride can only shrink, so that the analysis ends.
func (t *targets) join(set, more []place) []place {
	for _, p := range more {
		i := slices.IndexFunc(set, func(q place) bool { return q.object == p.object })
		if i < 0 {
			set, t.changed = append(set, p), true
			continue
		}
		if stride := gcd(gcd(set[i].stride, p.stride), set[i].offset-p.offset); stride != set[i].stride {
			set[i].stride, t.changed = stride, true
		}
	}
	return set
}
