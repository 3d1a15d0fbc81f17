package simd

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// A quad is four words of one lane, 128 bits. Quads move between memory and lanes by transposition.

// loadPiece returns a vector for each word of a piece.
func (w *widener) loadPiece(p piece, like *ir.Value, pointers []*ir.Value) []*ir.Value {
	b, perQuad := w.b, quadWords/p.words
	element := map[int]*ir.Type{1: ir.F32, 2: ir.F64, quadWords: ir.Vector(ir.F32, quadWords)}[p.words]
	quad := func(lanes []*ir.Value) *ir.Value {
		loads := make([]*ir.Value, len(lanes))
		for i, pointer := range lanes {
			loads[i] = b.Load(element, b.Offset(pointer, p.start), int64(min(like.Align, wordBytes)))
		}
		if perQuad == 1 {
			return loads[0]
		}
		return b.Bitcast(b.Compose(ir.Vector(element, perQuad), loads...), ir.Vector(ir.F32, quadWords))
	}
	parts := make([][]*ir.Value, p.words)
	for register := range slices.Chunk(pointers, w.f.Machine.Lanes()) {
		rows := make([]*ir.Value, p.words)
		for row := range rows {
			var quads []*ir.Value
			for lanes := range slices.Chunk(register, quadWords) {
				quads = append(quads, quad(lanes[row*perQuad:][:perQuad]))
			}
			rows[row] = concat(b, quads)
		}
		for word, column := range transposeQuads(b, rows) {
			parts[word] = append(parts[word], column)
		}
	}
	words := make([]*ir.Value, p.words)
	for word := range words {
		words[word] = concat(b, parts[word])
	}
	return words
}

// transposeQuads parts even words from odd ones until each vector has one field. No
// word leaves its 128 bits, which keeps every step a single cheap shuffle.
func transposeQuads(b *ir.Builder, rows []*ir.Value) []*ir.Value {
	n := rows[0].Type.Len
	for round := 1; round < len(rows); round *= 2 {
		var next []*ir.Value
		for parity := range 2 {
			for pair := range slices.Chunk(rows, 2) {
				next = append(next, b.Shuffle(pair[0], pair[1], picks(n, func(i int) int { return i%4/2*n + i/4*4 + i%2*2 + parity })))
			}
		}
		rows = next
	}
	return rows
}

// Transpose turns the rows of a square into its columns. Its side is a multiple of four.
func Transpose(b *ir.Builder, rows []*ir.Value) (columns []*ir.Value) {
	for first := 0; first < len(rows); first += quadWords {
		band := make([]*ir.Value, quadWords)
		for i := range band {
			var quads []*ir.Value
			for row := i; row < len(rows); row += quadWords {
				quads = append(quads, slice(b, rows[row], first, quadWords))
			}
			band[i] = concat(b, quads)
		}
		columns = append(columns, transposeQuads(b, band)...)
	}
	return columns
}

// isOfQuads reports whether a strided group is whole quads of words, on a machine
// whose general shuffles would be much slower than transposing them.
func (w *widener) isOfQuads(g *accessGroup) bool {
	first, n := slices.Min(g.offsets), len(g.members)
	if t := g.members[0].AccessType(); !w.f.uses.records || t != ir.I32 && t != ir.F32 || w.f.Machine.hasMasks || w.lanes < quadWords {
		return false
	}
	if g.members[0].Op == ir.OpLoad { // a gap is read too
		return g.spread(first)%(quadWords*wordBytes) == (quadWords-1)*wordBytes && !slices.ContainsFunc(g.offsets, func(offset int64) bool { return (offset-first)%wordBytes != 0 })
	}
	return n%quadWords == 0 && slices.Equal(slices.Sorted(slices.Values(g.offsets)), wordOffsets(first, n))
}

func wordOffsets(first int64, n int) []int64 {
	offsets := make([]int64, n)
	for i := range offsets {
		offsets[i] = first + int64(i)*wordBytes
	}
	return offsets
}

// quads does such a group's accesses in every lane.
func (w *widener) quads(g *accessGroup) []*ir.Value {
	b, v, first := w.b, g.members[0], slices.Min(g.offsets)
	pointers, loaded := w.stridedPointers(g.base), make([]*ir.Value, len(g.members))
	for start := first; start <= slices.Max(g.offsets); start += quadWords * wordBytes {
		var words []*ir.Value
		if v.Op == ir.OpLoad {
			words = w.loadPiece(piece{start: start, words: quadWords}, v, pointers)
		}
		for word, offset := range wordOffsets(start, quadWords) {
			if i := slices.Index(g.offsets, offset); v.Op == ir.OpStore {
				words = append(words, b.Bitcast(w.vector(g.members[i].Args[1]), w.vectorType(ir.F32)))
			} else if i >= 0 {
				loaded[i] = b.Bitcast(words[word], w.vectorType(v.Type))
			}
		}
		if v.Op == ir.OpStore {
			w.storeQuads(words, start, v, pointers)
		}
	}
	if v.Op == ir.OpStore {
		return nil
	}
	return loaded
}

func (w *widener) storeQuads(words []*ir.Value, start int64, like *ir.Value, pointers []*ir.Value) {
	b, chunk := w.b, min(w.width(), w.f.Machine.Lanes())
	for first := 0; first < w.width(); first += chunk {
		columns := make([]*ir.Value, quadWords)
		for i, word := range words {
			columns[i] = slice(b, word, first, chunk)
		}
		rows := transposeQuads(b, columns)
		for lane := range chunk {
			b.Store(b.Offset(pointers[first+lane], start), slice(b, rows[lane%quadWords], lane-lane%quadWords, quadWords), int64(min(like.Align, wordBytes)))
		}
	}
}

func (w *widener) stridedPointers(pointer *ir.Value) []*ir.Value {
	pointers := make([]*ir.Value, w.lanes)
	for lane := range pointers {
		pointers[lane] = w.scalar(pointer, lane)
	}
	return pointers
}
