package pass

import (
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// maxSpelledScalars is the most scalars that are stored one by one, which lets a variable live in registers.
const maxSpelledScalars = 256

// maxMembersApart is as many insertions as Builder.Extract sees through.
const maxMembersApart = 32

// LoopLargeCopies turns each store of a large aggregate that is a constant, or
// was loaded, into loops. Taken apart, it would be thousands of accesses, each
// with a bounds test. A constant goes to a global.
func (u *Unit) LoopLargeCopies() {
	f := u.F
	c := &copier{Unit: u, sources: map[*ir.Value]*ir.Value{}, inPlace: map[*ir.Value]bool{}, scalars: map[*ir.Type]int64{}, spelled: map[*ir.Value]*spelledCopy{}}
	if !analysis.Contains(f.Blocks, func(v *ir.Value) bool { return c.isLargeStore(v) || v.Op == ir.OpLoad && c.isLarge(v.Type) }) {
		return
	}
	f.SortBlocks()
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !c.isLargeStore(v) || v.Args[1].Op != ir.OpInsertValue {
			return v
		}
		c.storeMembers(b, placeOf(v), v.Args[1])
		return nil
	})
	for _, b := range f.Blocks {
		c.findSpelledCopies(b)
		for i, v := range b.Values {
			if !c.isLargeCopy(v) || v.Args[1].IsConstant() {
				continue
			}
			// Between a load and the next instruction nothing changes, and a variable overlaps nothing else.
			if load := v.Args[1]; i > 0 && b.Values[i-1] == load && load.Op == ir.OpLoad && (isInVariable(load) || isInVariable(v)) {
				c.inPlace[v] = true
			} else {
				c.sources[loadOf(load)] = nil
			}
		}
	}
	f.Rewrite(c.rewrite)
	DeadCode(f)
}

type copier struct {
	*Unit
	// sources holds, for each load whose value must outlast its memory, the variable with a copy.
	sources map[*ir.Value]*ir.Value
	inPlace map[*ir.Value]bool // the stores that copy straight from what was loaded
	spelled map[*ir.Value]*spelledCopy
	scalars map[*ir.Type]int64
}

func isInVariable(access *ir.Value) bool {
	return analysis.RootOf(access.Args[0]).Op == ir.OpAlloca
}

// loadOf returns what v is a part of.
func loadOf(v *ir.Value) *ir.Value {
	for v.Op == ir.OpExtractValue {
		v = v.Args[0]
	}
	return v
}

func (c *copier) count(t *ir.Type) int64 {
	if !t.IsAggregate() {
		return int64(t.Count())
	}
	n, known := c.scalars[t]
	if !known {
		if t.Kind == ir.KindArray {
			n = int64(t.Len) * c.count(t.Elem)
		}
		for _, field := range t.Fields {
			n += c.count(field)
		}
		c.scalars[t] = n
	}
	return n
}

func (c *copier) isLarge(t *ir.Type) bool { return t.IsAggregate() && c.count(t) > maxSpelledScalars }

func (c *copier) isLargeStore(v *ir.Value) bool {
	return v.Op == ir.OpStore && c.isLarge(v.AccessType()) && analysis.IsPlainAccess(v)
}

// storeMembers stores what an aggregate was put together from, since those may be copies.
func (c *copier) storeMembers(b *ir.Builder, to place, x *ir.Value) {
	if x.Op != ir.OpInsertValue || !c.isLarge(x.Type) || x.Type.Count() > maxMembersApart {
		b.Store(to.pointer, x, to.align).Flags = to.flags
		return
	}
	for i, member := range b.Members(x) {
		c.storeMembers(b, to.member(b, x.Type, b.Int(ir.I32, int64(i)), b.OffsetOf(x.Type, i)), member)
	}
}

func (c *copier) isLargeCopy(v *ir.Value) bool {
	if !c.isLargeStore(v) {
		return false
	}
	return v.Args[1].IsConstant() || isPlainLoad(loadOf(v.Args[1]))
}

func isPlainLoad(v *ir.Value) bool {
	return v.Op == ir.OpLoad && analysis.IsPlainAccess(v) && v.Flags&ir.Volatile == 0
}

// place is where a copy reads or writes. Without a pointer, it reads zeros.
type place struct {
	pointer *ir.Value
	align   int64
	flags   ir.Flags
}

func placeOf(access *ir.Value) place { return place{access.Args[0], int64(access.Align), access.Flags} }

// member steps into a t, by an offset that is a multiple of step.
func (p place) member(b *ir.Builder, t *ir.Type, index *ir.Value, step int64) place {
	if p.pointer == nil {
		return p
	}
	if p.align == 0 {
		p.align = b.AlignOf(t)
	}
	bytes := p.align | step
	return place{b.GEP(t, p.pointer, b.Zero(ir.I32), index), bytes & -bytes, p.flags}
}

func (c *copier) rewrite(b *ir.Builder, v *ir.Value) *ir.Value {
	if _, isKept := c.sources[v]; isKept {
		c.sources[v] = b.Alloca(v.Type)
		c.copy(b, v.Type, place{pointer: c.sources[v]}, placeOf(v))
	}
	if spelled, isPart := c.spelled[v]; isPart {
		if spelled != nil {
			c.reroll(b, spelled)
		}
		return nil
	}
	if !c.isLargeCopy(v) {
		return v
	}
	var from place
	switch x := v.Args[1]; {
	case c.inPlace[v]:
		from = placeOf(x)
	case !x.IsConstant():
		from = c.kept(b, x)
	case x.Op == ir.OpAggregate:
		from.pointer = NewConstant(b.Module, "table", x, 0)
	}
	c.copy(b, v.AccessType(), placeOf(v), from)
	return nil
}

// kept returns where the copy of a load, or of a part of one, is.
func (c *copier) kept(b *ir.Builder, x *ir.Value) place {
	if x.Op == ir.OpLoad {
		return place{pointer: c.sources[x]}
	}
	whole := x.Args[0]
	return c.kept(b, whole).member(b, whole.Type, b.Int(ir.I32, int64(x.Imm)), b.OffsetOf(whole.Type, int(x.Imm)))
}

func (c *copier) copy(b *ir.Builder, t *ir.Type, to, from place) {
	part := func(member *ir.Type, index *ir.Value, step int64) {
		c.copy(b, member, to.member(b, t, index, step), from.member(b, t, index, step))
	}
	switch {
	case !c.isLarge(t):
		x := b.Zero(t)
		if from.pointer != nil {
			x = b.Load(t, from.pointer, from.align)
			x.Flags = from.flags
		}
		b.Store(to.pointer, x, to.align).Flags = to.flags
	case t.Kind == ir.KindArray:
		b.For(b.Int(ir.I32, int64(t.Len)), func(i *ir.Value) { part(t.Elem, i, b.SizeOf(t.Elem)) })
	default:
		for i, field := range t.Fields {
			part(field, b.Int(ir.I32, int64(i)), b.OffsetOf(t, i))
		}
	}
}
