package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// A kernel with 32-bit addressing runs with the host's pointers. The lowering converts one to
// or from its address wherever the module could see that. Most conversions cancel once variables
// are in registers. For the rest, each object gets a place in an addressSpace.

func isAddress32(v *ir.Value) bool { return builtin.Of(v).Is(builtin.Address32) }

func isPointerAt32(v *ir.Value) bool { return builtin.Of(v).Is(builtin.PointerAt32) }

func convertsAddress(v *ir.Value) bool { return isAddress32(v) || isPointerAt32(v) }

func (k *kernel) resolveAddresses() {
	if !k.Has32BitAddresses {
		return
	}
	k.F.Rewrite(wrapOffset)
	k.F.Rewrite(exposeCastSource)
	k.cancelConversions(func(*ir.Func) {})
	if !analysis.Contains(k.F.Blocks, convertsAddress) {
		return
	}
	k.LoopLargeCopies()
	pass.Scalarise(k.F)
	k.cancelConversions(pass.SplitAllocas)
	left := analysis.Find(k.F.Blocks, convertsAddress)
	switch {
	case len(left) == 0:
	case len(k.F.Params) > frameParam:
		k.Refuse(spirv.Unsupported, left[0].Pos, "with 32-bit addressing, a pointer in memory or as an integer, "+
			"in a recursive or address-taken function; compile the kernel for spirv64")
	default:
		k.newAddressSpace().convert()
	}
}

// wrapOffset computes in 32 bits the offset of a GEP that may overflow them.
func wrapOffset(b *ir.Builder, v *ir.Value) *ir.Value {
	if v.Op != ir.OpGEP || v.Flags&ir.InBounds != 0 {
		return v
	}
	var a analysis.Address
	a.AddGEP(b.Module, v)
	isWide := func(term analysis.Term) bool { return term.Stride > 1 || term.Index.Type.Bits > 32 }
	if a.Offset == int64(int32(a.Offset)) && len(a.Terms) < 2 && !slices.ContainsFunc(a.Terms, isWide) {
		return v
	}
	return b.GEP(ir.I8, v.Args[0], offset32(b, a))
}

// exposeCastSource makes a select of a cast that may fail, so that its address can be followed.
func exposeCastSource(b *ir.Builder, v *ir.Value) *ir.Value {
	if builtin.Of(v).Op() != spirv.OpGenericCastToPtrExplicit {
		return v
	}
	null := b.Zero(ir.Ptr)
	return b.Select(b.Compare(ir.NE, b.Like(v, v.Type, v.Args...), null), v.Args[0], null)
}

func offset32(b *ir.Builder, a analysis.Address) *ir.Value {
	offset := b.Int(ir.I32, a.Offset)
	for _, term := range a.Terms {
		offset = b.Add(b.Mul(b.Resize(term.Index, ir.I32, true), b.Int(ir.I32, term.Stride)), offset)
	}
	return offset
}

// cancelConversions repeats, because a variable that held a pointer may have hidden another.
func (k *kernel) cancelConversions(split func(*ir.Func)) {
	for before, left := 0, -1; left != before; {
		split(k.F)
		pass.Promote(k.F)
		k.cancelRoundTrips()
		pass.DeadCode(k.F)
		before, left = left, len(analysis.Allocas(k.F))
	}
}

func (k *kernel) cancelRoundTrips() {
	pointers := &mirror{t: ir.Ptr, merges: map[*ir.Value]*ir.Value{}, leaf: func(b *ir.Builder, address *ir.Value) *ir.Value {
		if pointer := pointerBehind(b.Module, address); pointer != nil {
			return pointer
		}
		return builtin.PointerAt(b, address)
	}}
	replaceAll(k.F, isPointerAt32, func(v *ir.Value) *ir.Value {
		if isMerge(v.Args[0]) {
			return pointers.ofMerge(v.Args[0])
		}
		return pointerBehind(k.Module, v.Args[0])
	})
	k.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.OpICmp || v.Predicate() > ir.NE || !slices.ContainsFunc(v.Args, isAddress32) {
			return v
		}
		if x, y := pointerBehind(b.Module, v.Args[0]), pointerBehind(b.Module, v.Args[1]); x != nil && y != nil {
			return b.Compare(v.Predicate(), x, y)
		}
		return v
	})
}

// pointerBehind returns the pointer that an address was plainly made from, or nil.
func pointerBehind(m *ir.Module, address *ir.Value) *ir.Value {
	switch {
	case isAddress32(address):
		return address.Args[0]
	case address.Is(0) || address.Op == ir.OpUndef:
		return m.Zero(ir.Ptr)
	}
	return nil
}

// replaceAll finds every replacement before it makes any, so that each sees the function whole. A nil one is none.
func replaceAll(f *ir.Func, matches func(*ir.Value) bool, replacement func(*ir.Value) *ir.Value) {
	old := analysis.Find(f.Blocks, matches)
	replacements := make([]*ir.Value, len(old))
	for i, v := range old {
		replacements[i] = replacement(v)
	}
	for i, v := range old {
		if replacements[i] != nil {
			v.ReplaceWith(replacements[i])
		}
	}
	f.Resolve()
}

// mirror converts values to the type t. It converts a phi or a select by making another of the converted choices.
type mirror struct {
	t      *ir.Type
	merges map[*ir.Value]*ir.Value
	leaf   func(b *ir.Builder, v *ir.Value) *ir.Value
}

func isMerge(v *ir.Value) bool { return v.Block != nil && (v.Op == ir.OpPhi || v.Op == ir.OpSelect) }

func (m *mirror) of(b *ir.Builder, v *ir.Value) *ir.Value {
	if isMerge(v) {
		return m.ofMerge(v)
	}
	return m.leaf(b, v)
}

func (m *mirror) ofMerge(v *ir.Value) *ir.Value {
	if twin := m.merges[v]; twin != nil {
		return twin
	}
	twin := v.Block.Func.CloneValue(v)
	twin.Type, m.merges[v] = m.t, twin
	v.Block.Insert(slices.Index(v.Block.Values, v), twin)
	for i, choice := range v.Args {
		switch {
		case v.Op == ir.OpPhi:
			twin.Args[i] = m.before(v.Block.Preds[i].Terminator(), choice)
		case i > 0:
			twin.Args[i] = m.before(twin, choice)
		}
	}
	return twin
}

// before converts v just before an instruction.
func (m *mirror) before(place, v *ir.Value) (converted *ir.Value) {
	// The merge under a pointer comes first, since building it may add to the same block.
	if root := analysis.RootOf(v); isMerge(root) {
		m.ofMerge(root)
	}
	pass.Before(place, func(b *ir.Builder) { converted = m.of(b, v) })
	return converted
}
