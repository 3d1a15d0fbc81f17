package pass

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Before SPIR-V 1.4, a copy between two layouts is spelt as a store for each member of each element. That is made a loop again.

// elementStore stores a part of an element of a large array that was loaded.
type elementStore struct {
	*ir.Value
	array   *ir.Value
	element int
	path    []int // within the element
	address analysis.Address
}

// spelledCopy is the stores of an array's first element, and how far on those of each next one lie.
type spelledCopy struct {
	first  []elementStore
	stride int64
}

func (c *copier) asElementStore(v *ir.Value) (s elementStore) {
	if v.Op != ir.OpStore || !analysis.IsPlainAccess(v) || v.Args[1].Op != ir.OpExtractValue || !isPlainLoad(loadOf(v.Args[1])) {
		return s
	}
	for x := v.Args[1]; x.Op == ir.OpExtractValue; x = x.Args[0] {
		if whole := x.Args[0]; c.isLarge(whole.Type) {
			if whole.Type.Kind != ir.KindArray || c.isLarge(x.Type) {
				break
			}
			return elementStore{v, whole, int(x.Imm), s.path, analysis.Decompose(v.Block.Func.Module, v.Args[0])}
		}
		s.path = slices.Insert(s.path, 0, int(x.Imm))
	}
	return elementStore{}
}

// findSpelledCopies notes each copy at its last store, and its other stores with none.
func (c *copier) findSpelledCopies(block *ir.Block) {
	var run []elementStore
	for _, v := range block.Values {
		if v.Effects() == 0 && !v.Op.IsTerminator() {
			continue
		}
		s := c.asElementStore(v)
		if len(run) > 0 && s.array != run[0].array {
			c.noteSpelledCopy(run)
			run = nil
		}
		if s.array != nil {
			run = append(run, s)
		}
	}
}

func (c *copier) noteSpelledCopy(run []elementStore) {
	elements := run[0].array.Type.Len
	each := len(run) / elements
	if each == 0 || each*elements != len(run) || elements < 2 {
		return
	}
	stride := run[each].address.Offset - run[0].address.Offset
	for i, s := range run {
		first := run[i%each]
		if stride <= 0 || s.element != i/each || !slices.Equal(s.path, first.path) || s.Flags != first.Flags || s.address.Root != first.address.Root ||
			!slices.Equal(s.address.Terms, first.address.Terms) || s.address.Offset != first.address.Offset+int64(s.element)*stride {
			return
		}
	}
	for _, s := range run {
		c.spelled[s.Value] = nil
	}
	c.spelled[run[len(run)-1].Value], c.sources[loadOf(run[0].array)] = &spelledCopy{run[:each], stride}, nil
}

func (c *copier) reroll(b *ir.Builder, spelled *spelledCopy) {
	array := spelled.first[0].array
	c.Applied(b.Pos, "a store for each of %d elements becomes a loop", array.Type.Len)
	b.For(b.Int(ir.I32, int64(array.Type.Len)), func(i *ir.Value) {
		from := c.kept(b, array).member(b, array.Type, i, b.SizeOf(array.Type.Elem))
		element := b.Load(array.Type.Elem, from.pointer, from.align)
		for _, s := range spelled.first {
			part := element
			for _, index := range s.path {
				part = b.Extract(part, index)
			}
			align := int64(s.Align) | spelled.stride
			b.Store(b.GEP(b.Array(ir.I8, int(spelled.stride)), s.Args[0], i), part, align&-align).Flags = s.Flags
		}
	})
}
