package pass

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/lower"
)

// Alone returns a unit for a function that belongs to no entry point, with the default options.
func Alone(f *ir.Func) *Unit {
	return &Unit{F: f, Program: &lower.Program{Module: f.Module}, Options: &options.Options{}}
}

// ScalarPasses leave a function that calls nothing in scalar SSA form, with reducible flow and two-way branches.
func (u *Unit) ScalarPasses() []Pass {
	return []Pass{
		Optional("tables", "make a constant of a private array that is written once", u.ShareConstants),
		Required("copies", "copy large objects in loops", u.LoopLargeCopies),
		Optional("words", "load and store short vectors of bytes as words", u.accessPackedAsWords),
		Required("scalarise", "take vectors and structs apart", func() { Scalarise(u.F) }),
		u.IntegersPass(),
		Required("reducible", "give each cycle one entry, and turn switches into branches", func() {
			MakeReducible(u.F)
			ExpandSwitches(u.F)
		}),
		Required("promote", "keep variables in registers, and simplify", u.promote),
	}
}

// UnrollPasses follow ScalarPasses, and keep more in registers.
func (u *Unit) UnrollPasses() []Pass {
	return []Pass{
		Optional("unroll", "unroll short loops, and those that index a private array", u.unroll),
		Optional("select", "index a small private array by selects, in registers", u.selectElements),
	}
}

// SettlePasses follow ScalarPasses, and decide how floats are rounded. No later pass changes a result.
func (u *Unit) SettlePasses() []Pass {
	return append(u.UnrollPasses(), Required("fuse", "form multiply-adds, and drop fast-math flags", func() { FuseMultiplyAdds(u.F) }))
}

// Settle runs both lists on a function, as compiling it would.
func Settle(f *ir.Func) {
	u := Alone(f)
	_ = u.Run(slices.Concat(u.ScalarPasses(), u.SettlePasses())...) // none of them refuses anything
}

// promote repeats, because a variable that held a pointer may have hidden another.
func (u *Unit) promote() {
	for before, left := 0, -1; left != 0 && left != before; {
		if options.Reports(u.Options.Bounds) {
			keepStrayAccesses(u.F)
		}
		SplitAllocas(u.F)
		Promote(u.F)
		Simplify(u.F)
		before, left = left, len(analysis.Find(u.F.Blocks, func(v *ir.Value) bool { return v.Op == ir.OpAlloca }))
	}
}

// keepStrayAccesses guards the accesses at constant places outside a private
// variable, which keeps the variable in memory and so the accesses in sight.
func keepStrayAccesses(f *ir.Func) {
	m := f.Module
	for _, object := range analysis.Allocas(f) {
		for _, a := range object.Accesses {
			if len(a.Terms) == 0 && a.Guard() == nil && (a.Offset < 0 || a.Offset+m.SizeOf(a.AccessType()) > m.SizeOf(object.Root.Elem)) {
				a.Args = append(slices.Clip(a.Args), m.Bool(true))
			}
		}
	}
}

// accessPackedAsWords pays because a word fills a lane, and only words can be gathered or masked on every machine.
func (u *Unit) accessPackedAsWords() {
	u.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.OpLoad && v.Op != ir.OpStore || v.Order != ir.NotAtomic {
			return v
		}
		t, root := v.AccessType(), analysis.RootOf(v.Args[0])
		words := asWords(b.Module, t)
		if words == nil || root.Op == ir.OpAlloca || root.Global() != nil {
			return v
		}
		u.Applied(v.Pos, "a %v moves as words", t)
		if v.Op == ir.OpLoad {
			return recast(b, b.Like(v, words, v.Args...), t)
		}
		v.Args[1] = recast(b, v.Args[1], words)
		return v
	})
}

// asWords returns the type that holds a vector of bytes or halves, or a matrix of such, as words. It is nil if there is none.
func asWords(m *ir.Module, t *ir.Type) *ir.Type {
	const mostColumns = 4
	switch {
	case t.Kind == ir.KindArray && t.Len <= mostColumns && t.Elem.IsVector():
		if column := asWords(m, t.Elem); column != nil && m.SizeOf(column) == m.SizeOf(t.Elem) {
			return m.Array(column, t.Len)
		}
	case !t.IsVector() || t.Elem.Bits != 8 && t.Elem.Bits != 16 || t.Len*t.Elem.Bits%32 != 0:
	case t.Len*t.Elem.Bits == 32:
		return ir.I32
	default:
		return ir.Vector(ir.I32, t.Len*t.Elem.Bits/32)
	}
	return nil
}

func recast(b *ir.Builder, x *ir.Value, t *ir.Type) *ir.Value {
	if t.Kind != ir.KindArray {
		return b.Bitcast(x, t)
	}
	columns := b.Members(x)
	for i, column := range columns {
		columns[i] = b.Bitcast(column, t.Elem)
	}
	return b.Compose(t, columns...)
}
