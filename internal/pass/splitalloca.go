package pass

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// SplitAllocas cuts each alloca that is accessed at constant offsets only into
// one alloca for each piece, for Promote. It needs scalar accesses. Outside the
// object a load gives zero and a store is dropped.
func SplitAllocas(f *ir.Func) {
	f.SortBlocks()
	plans := map[*ir.Value]plannedAccess{}
	for _, object := range analysis.Allocas(f) {
		if !object.All(func(a analysis.Access) bool {
			return len(a.Terms) == 0 && analysis.IsPlainAccess(a.Value) && !isComposite(a.AccessType())
		}) {
			continue
		}
		pieces := cut(f, object)
		for _, a := range object.Accesses {
			plans[a.Value] = plannedAccess{a.Offset, pieces.covering(a.Offset, f.Module.SizeOf(a.AccessType()))}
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

func cut(f *ir.Func, object *analysis.Object) pieces {
	m := f.Module
	var edges []int64
	for _, a := range object.Accesses {
		if end := a.Offset + m.SizeOf(a.AccessType()); a.Offset >= 0 && end <= m.SizeOf(object.Root.Elem) {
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
		t := a.AccessType()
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

// ShareConstants replaces each alloca that only ever holds one constant, as a
// shader's constant table does, by a constant global. A shader's pointers stay where their bounds can follow.
func (u *Unit) ShareConstants() {
	u.F.SortBlocks()
	for _, object := range analysis.Allocas(u.F) {
		writes := slices.DeleteFunc(object.Accesses, func(a analysis.Access) bool { return a.Op == ir.OpLoad })
		if len(object.Others) > 0 || len(writes) != 1 || writes[0].Args[0] != object.Root || !analysis.IsPlainAccess(writes[0].Value) {
			continue
		}
		table := writes[0].Args[1]
		needsBounds := u.Program.Shader && HoldsPointer(table.Type)
		if table.IsConstant() && table.Type == object.Root.Elem && table.Type.IsAggregate() && !needsBounds {
			u.Applied(writes[0].Pos, "a private array is a constant table")
			object.Root.ReplaceWith(NewConstant(u.F.Module, "table", table, int64(object.Root.Align)))
			writes[0].ReplaceWith(table) // which drops it
		}
	}
	u.F.Resolve()
}

// NewConstant returns the address of a new global that holds a constant, aligned at least as its type is.
func NewConstant(m *ir.Module, name string, c *ir.Value, align int64) *ir.Value {
	g := m.NewGlobal(name, c.Type, 0)
	g.Init, g.Constant, g.Linkage, g.Align = c, true, ir.Internal, max(align, m.AlignOf(c.Type))
	return g.Address
}
