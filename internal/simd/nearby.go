package simd

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Where a picture is sampled at its own scale or larger, neighbouring lanes want words from one short stretch
// of a row, though no shape can say so. One load and a permutation then take the place of a load for each lane.

// rowLanes is how many are taken to lie in a row.
const rowLanes = 8

// nearby does a group's loads in every lane, each of which has a valid address. It reads on from
// the first lane of each row, if that gives all the words and stays within that lane's page.
func (w *widener) nearby(g *accessGroup, otherwise func() []*ir.Value) []*ir.Value {
	b := w.b
	base, index, scale := w.indexed(g.base)
	if !w.f.uses.windows || !w.f.Machine.hasGathers || w.lanes < rowLanes || base == nil || index.Type.Elem != ir.I32 || scale != 1 || len(g.members) != 2 ||
		slices.ContainsFunc(g.members, func(v *ir.Value) bool { return v.Type != ir.I32 || v.Align < wordBytes }) {
		return otherwise()
	}
	w.f.Applied(g.members[0].Pos, "words that lie close together are loaded at once, and permuted")
	t, firsts := index.Type, b.Shuffle(index, nil, picks(w.width(), func(lane int) int { return lane - lane%rowLanes }))
	distances := b.Sub(index, firsts)
	start := b.Add(firsts, b.Splat(b.Cast(ir.OpPtrToInt, b.Offset(base, slices.Min(g.offsets)), ir.I32), t))
	end := b.Add(start, b.Int(t, g.spread(g.offsets[0])+rowLanes*wordBytes-1))
	faults := b.Or(b.And(distances, b.Int(t, ^(rowLanes*wordBytes-wordBytes))), b.And(b.Xor(start, end), b.Int(t, pageBytes)))
	for n := w.width() / 2; n >= w.f.Machine.Lanes(); n /= 2 {
		faults = b.Or(slice(b, faults, 0, n), slice(b, faults, n, n))
	}
	return b.If(Likely(b, b.Not(w.any(b.Compare(ir.NE, faults, b.Zero(faults.Type))))), func() (loaded []*ir.Value) {
		sources := b.Binary(ir.OpLShr, distances, b.Int(t, 2))
		for _, offset := range g.offsets {
			var rows []*ir.Value
			for lane := 0; lane < w.width(); lane += rowLanes {
				words := b.Load(ir.Vector(ir.I32, rowLanes), b.Offset(b.GEP(ir.I8, base, b.Extract(index, lane)), offset), wordBytes)
				rows = append(rows, w.permute(words, slice(b, sources, lane, rowLanes)))
			}
			loaded = append(loaded, concat(b, rows))
		}
		return loaded
	}, otherwise)
}
