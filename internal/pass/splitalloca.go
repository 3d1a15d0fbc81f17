package pass

import (
	"slices"

	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// SplitAllocas cuts each alloca that is accessed at constant offsets only into
// one alloca for each piece, for Promote. It needs scalar accesses. Outside the
// object a load gives zero and a store is dropped.
func SplitAllocas(f *ir.Func) {
	f.SortBlocks()
	plans := map[*ir.Value]plannedAccess{}
	for _, object := range Allocas(f) {
		if object.Escapes || slices.ContainsFunc(object.Accesses, func(a Access) bool {
			t := a.Value.AccessType()
			return len(a.Terms) > 0 || !isPlainAccess(a.Value) || t.IsVector() || t.IsAggregate()
		}) {
			continue
		}
		pieces := cut(f, object)
		for _, a := range object.Accesses {
			plans[a.Value] = plannedAccess{a.Offset, pieces.covering(a.Offset, f.Module.SizeOf(a.Value.AccessType()))}
		}
	}
	if len(plans) == 0 {
		return
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if plan, ok := plans[v]; ok {
			return plan.build(b, v)
		}
		return v
	})
	DeadCode(f)
}

// piece is a range of bytes that no access starts or ends inside.
type piece struct {
	start, end int64
	t          *ir.Type
	name       string
	alloca     *ir.Value
}

type pieces []*piece

func cut(f *ir.Func, object *Object) pieces {
	m := f.Module
	var edges []int64
	for _, a := range object.Accesses {
		if end := a.Offset + m.SizeOf(a.Value.AccessType()); a.Offset >= 0 && end <= m.SizeOf(object.Root.Elem) {
			edges = append(edges, a.Offset, end)
		}
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	var all pieces
	for i := 1; i < len(edges); i++ {
		all = append(all, &piece{start: edges[i-1], end: edges[i], name: object.Root.Name})
	}
	for _, a := range object.Accesses {
		t := a.Value.AccessType()
		if covered := all.covering(a.Offset, m.SizeOf(t)); len(covered) == 1 && covered[0].t == nil {
			covered[0].t = t
		}
	}
	return all
}

// covering returns the pieces that make up a range, or nil if it is outside the object.
func (ps pieces) covering(start, size int64) pieces {
	first, found := slices.BinarySearchFunc(ps, start, func(p *piece, at int64) int { return int(min(1, max(-1, p.start-at))) })
	for last := first; found && last < len(ps) && ps[last].end <= start+size; last++ {
		if ps[last].end == start+size {
			return ps[first : last+1]
		}
	}
	return nil
}

func (p *piece) variable(b *ir.Builder) *ir.Value {
	if p.alloca == nil {
		if p.t == nil {
			p.t = ir.Int(int(p.end-p.start) * 8)
		}
		p.alloca = b.Alloca(p.t)
		p.alloca.Name = p.name
	}
	return p.alloca
}

type plannedAccess struct {
	offset int64
	pieces pieces
}

func (a plannedAccess) build(b *ir.Builder, v *ir.Value) *ir.Value {
	t := v.AccessType()
	bits := ir.Int(int(b.SizeOf(t)) * 8)
	result := b.Zero(bits)
	for _, p := range a.pieces {
		variable, shift := p.variable(b), b.Int(bits, (p.start-a.offset)*8)
		switch {
		case v.Op == ir.OpLoad && p.t == t:
			return b.Load(t, variable, 0)
		case v.Op == ir.OpLoad:
			result = b.Or(result, b.Binary(ir.OpShl, Reinterpret(b, b.Load(p.t, variable, 0), bits), shift))
		case p.t == t:
			b.Store(variable, v.Args[1], 0)
		default:
			b.Store(variable, Reinterpret(b, b.Binary(ir.OpLShr, Reinterpret(b, v.Args[1], bits), shift), p.t), 0)
		}
	}
	if v.Op == ir.OpStore {
		return nil
	}
	return Reinterpret(b, result, t)
}

// Reinterpret gives a scalar's bits another scalar type, cut short or extended with zeros.
func Reinterpret(b *ir.Builder, x *ir.Value, t *ir.Type) *ir.Value {
	if x.Type == t {
		return x
	}
	if x.Type.IsPointer() {
		x = b.Cast(ir.OpPtrToInt, x, ir.I64)
	}
	x = b.Bitcast(x, x.Type.AsInt())
	if t.IsPointer() {
		return b.Cast(ir.OpIntToPtr, b.Resize(x, ir.I64, false), t)
	}
	return b.Bitcast(b.Resize(x, t.AsInt(), false), t)
}

// SelectElements replaces the indexing of a small alloca by selects among all
// the elements, so that it can live in registers. Limit is the most elements.
func SelectElements(f *ir.Func, limit int64, wanted func(*Object) bool) {
	f.SortBlocks()
	m := f.Module
	indexed := map[*ir.Value]Address{}
	for _, object := range Allocas(f) {
		size := m.SizeOf(object.Root.Elem)
		if object.Escapes || slices.ContainsFunc(object.Accesses, func(a Access) bool {
			return !isPlainAccess(a.Value) || len(a.Terms) > 1 ||
				len(a.Terms) == 1 && (size > limit*a.Terms[0].Stride || size > 4*limit*m.SizeOf(a.Value.AccessType()))
		}) || !wanted(object) {
			continue
		}
		for _, a := range object.Accesses {
			if len(a.Terms) == 1 {
				indexed[a.Value] = a.Address
			}
		}
	}
	if len(indexed) == 0 {
		return
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		a, ok := indexed[v]
		if !ok {
			return v
		}
		t, term := v.AccessType(), a.Terms[0]
		index, result := term.Index, b.Zero(t)
		if index.Type.Bits < 32 {
			index = b.Resize(index, ir.I32, true)
		}
		first := a.OffsetWithin(term.Stride)
		for at := first; at+m.SizeOf(t) <= m.SizeOf(a.Root.Elem); at += term.Stride {
			chosen := b.Compare(ir.EQ, index, b.Int(index.Type, (at-a.Offset)/term.Stride))
			pointer := b.Offset(a.Root, at)
			if old := b.Load(t, pointer, 1); v.Op == ir.OpLoad {
				result = b.Select(chosen, old, result)
			} else {
				b.Store(pointer, b.Select(chosen, v.Args[1], old), 1)
			}
		}
		if v.Op == ir.OpStore {
			return nil
		}
		return result
	})
	DeadCode(f)
}

// ShareConstants replaces each alloca that only ever holds one constant, as a
// shader's constant table does, by a constant global in an address space.
func ShareConstants(f *ir.Func, space int) {
	f.SortBlocks()
	shared := map[*ir.Value]bool{}
	for _, object := range Allocas(f) {
		var writes []Access
		for _, a := range object.Accesses {
			if a.Value.Op != ir.OpLoad {
				writes = append(writes, a)
			}
		}
		if object.Escapes || len(writes) != 1 || writes[0].Value.Args[0] != object.Root || !isPlainAccess(writes[0].Value) {
			continue
		}
		store := writes[0].Value
		if table := store.Args[1]; table.IsConstant() && table.Type == object.Root.Elem && table.Type.IsAggregate() {
			g := f.Module.NewGlobal("table", table.Type, space)
			g.Init, g.Constant, g.Linkage, g.Align = table, true, ir.Internal, int64(object.Root.Align)
			object.Root.ReplaceWith(g.Address)
			shared[store] = true
		}
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return len(shared) > 0 && shared[v] })
	}
	f.Resolve()
}
