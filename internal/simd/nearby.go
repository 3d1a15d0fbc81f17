package simd

import (
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Where a picture is sampled at about its own scale, neighbouring lanes want words from one short stretch
// of a row, though no shape can say so. One load and a permutation then take the place of a gather.

const (
	// nearbyLanes is how many are taken to lie in a row.
	nearbyLanes = 8
	pageBytes   = 4096
)

// nearby does a load of words in every lane, each of which has a valid address. It reads on from
// the first lane of each row if that gives all the words, and stays within that lane's page.
func (w *widener) nearby(v *ir.Value, gather func() []*ir.Value) []*ir.Value {
	b, words := w.b, w.f.Machine.Lanes()
	base, index, scale := w.indexed(v.Args[0])
	if !w.f.uses.windows || !w.f.Machine.hasGathers || w.lanes < nearbyLanes || base == nil || index.Type.Elem != ir.I32 || scale != 1 || v.Type != ir.I32 || v.Align < wordBytes {
		return gather()
	}
	w.f.Applied(v.Pos, "words that lie close together are loaded at once, and permuted")
	var starts, distances []*ir.Value
	all, isInPage := b.Zero(ir.Vector(ir.I32, nearbyLanes)), b.Bool(true)
	for lane := 0; lane < w.width(); lane += nearbyLanes {
		row := slice(b, index, lane, nearbyLanes)
		start, distance := b.GEP(ir.I8, base, b.Extract(row, 0)), b.Sub(row, b.Shuffle(row, nil, make([]int, nearbyLanes)))
		inPage := b.And(b.Cast(ir.OpPtrToInt, start, ir.I32), i32(b, pageBytes-1))
		isInPage = b.And(isInPage, b.Compare(ir.ULE, inPage, i32(b, pageBytes-words*wordBytes)))
		starts, distances, all = append(starts, start), append(distances, distance), b.Or(all, distance)
	}
	isBeyond := b.Compare(ir.NE, b.And(all, b.Int(all.Type, int64(-words*wordBytes))), b.Zero(all.Type))
	return b.If(Likely(b, b.And(isInPage, b.Not(w.any(isBeyond)))), func() []*ir.Value {
		rows := make([]*ir.Value, len(starts))
		for i, start := range starts {
			sources := b.Binary(ir.OpLShr, distances[i], b.Int(all.Type, 2))
			sources = b.Shuffle(sources, nil, picks(words, func(i int) int { return i % nearbyLanes }))
			rows[i] = slice(b, permute(b, b.Load(ir.Vector(ir.I32, words), start, wordBytes), sources), 0, nearbyLanes)
		}
		return []*ir.Value{concat(b, rows)}
	}, gather)
}
