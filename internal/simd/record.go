package simd

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Where each lane has a record of its own somewhere, one load of up to four words
// for each lane and a transposition beat a gather for each field.

const (
	wordBytes      = 4
	quadWords      = 4
	maxRecordBytes = 64
	pageBytes      = 4096
	// maxLaneLoads bounds the code that takes the place of gather instructions.
	maxLaneLoads = 768
)

// admitsRecord reports whether v is another field of the records that g accesses.
func (w *widener) admitsRecord(g *accessGroup, v *ir.Value, offset int64) bool {
	if v.Op == ir.OpLoad {
		return g.spread(offset) < maxRecordBytes
	}
	return w.liesApart(&accessGroup{base: g.base, members: append(slices.Clip(g.members), v), offsets: append(slices.Clip(g.offsets), offset)})
}

// liesApart reports whether a group's stores fill a record from end to end, in
// order, and no lane's field can be another lane's other field.
func (w *widener) liesApart(g *accessGroup) bool {
	t := g.members[0].AccessType()
	size, a := w.m.SizeOf(t), analysis.Decompose(w.m, g.base)
	for i, v := range g.members {
		if v.AccessType() != t || g.offsets[i] != g.offsets[0]+int64(i)*size {
			return false
		}
	}
	var stride int64
	for _, term := range a.Terms {
		if !w.IsUniform(term.Index) {
			stride = analysis.GCD(stride, term.Stride<<min(analysis.TrailingZeros(term.Index), 6))
		}
	}
	bytes := int64(len(g.members)) * size
	return w.IsUniform(a.Root) && bytes <= min(stride, maxRecordBytes)
}

// piece is one, two or four words of a record that are loaded at once. With no words, it is a lone member.
type piece struct {
	start   int64
	words   int
	members []int
	isPair  bool
}

// arePair reports whether two members are neighbours of two words each.
func (w *widener) arePair(g *accessGroup, members []int) bool {
	first, second := g.members[members[0]].Type, g.members[members[1]].Type
	return first == second && !first.IsPointer() && w.m.SizeOf(first) == 2*wordBytes && g.offsets[members[1]]-g.offsets[members[0]] == 2*wordBytes
}

// pieces picks what to load at once. They stay between the group's outermost bytes, but for
// a last word that the members do not fill. If there is such a word, overhang is where it starts.
func (w *widener) pieces(g *accessGroup) (pieces []piece, overhang *int64) {
	size := func(i int) int64 { return w.m.SizeOf(g.members[i].Type) }
	left := picks(len(g.members), func(i int) int { return i })
	slices.SortFunc(left, func(i, j int) int { return int(g.offsets[i] - g.offsets[j]) })
	last := left[len(left)-1]
	end := g.offsets[last] + size(last)
	for len(left) > 0 {
		if len(left) > 1 && w.arePair(g, left[:2]) {
			pieces, left = append(pieces, piece{start: g.offsets[left[0]], words: quadWords, members: left[:2], isPair: true}), left[2:]
			continue
		}
		taken := 1
		for words := quadWords; words > 0; words /= 2 {
			p, used := piece{start: g.offsets[left[0]], words: words}, map[int64]bool{}
			for _, i := range left {
				at := g.offsets[i] - p.start
				if at+size(i) > int64(words*wordBytes) || at%wordBytes+size(i) > wordBytes || g.members[i].Type.IsPointer() {
					break
				}
				p.members, used[at/wordBytes] = append(p.members, i), true
			}
			overhangs := p.start+int64(words*wordBytes) > end
			if (!overhangs || words == 1 && w.mayOverhang(g)) && 2*len(used) > words && (len(p.members) > 1 || size(left[0]) == wordBytes && !w.f.Machine.hasMasks) {
				if overhangs {
					overhang = &p.start
				}
				pieces, taken = append(pieces, p), len(p.members)
				break
			}
		}
		if i := left[0]; taken == 1 && size(i) != wordBytes && !g.members[i].Type.IsPointer() && !w.f.Machine.hasMasks {
			pieces = append(pieces, piece{start: g.offsets[i], members: left[:1]})
		}
		left = left[taken:]
	}
	return pieces, overhang
}

// mayOverhang reports whether LLVM cannot know where the group's object ends.
func (w *widener) mayOverhang(g *accessGroup) bool { return analysis.RootOf(g.base).Global() == nil }

// staysInPages returns whether the word at an offset from each lane's pointer lies within one page, and so can be read whole.
func (w *widener) staysInPages(pointer *ir.Value, offset int64) *ir.Value {
	b, words := w.b, w.vectorType(ir.I32)
	base, index, scale := w.indexed(pointer)
	low := b.Add(b.Mul(b.Resize(index, words, true), b.Int(words, scale)), b.Splat(b.Cast(ir.OpPtrToInt, b.Offset(base, offset), ir.I32), words))
	return b.Not(w.any(b.And(w.mask, b.Compare(ir.SGT, b.And(low, b.Int(words, pageBytes-1)), b.Int(words, pageBytes-wordBytes)))))
}

// records does a group's accesses where lanes' addresses have nothing in common.
func (w *widener) records(g *accessGroup, masks []*ir.Value) []*ir.Value {
	b := w.b
	separately := func() []*ir.Value { return w.separately(g, masks) }
	rarely := func() []*ir.Value { return w.rarely(g, masks) }
	inside := w.intersection(masks)
	if g.members[0].Op == ir.OpStore {
		if len(g.members) == 1 && w.storeEveryLane(g.members[0], masks[0]) {
			return nil
		}
		if len(g.members) == 1 || !w.liesApart(g) {
			return separately()
		}
		return b.If(Likely(b, w.all(b.Or(inside, b.Not(w.mask)))), func() []*ir.Value { w.storeRecords(g); return nil }, rarely)
	}
	pieces, overhang := w.pieces(g)
	if !w.f.uses.records || len(pieces) == 0 || !w.hasLanePointers(g.base) || w.lanes < quadWords || w.laneLoads+len(pieces)*w.width() > maxLaneLoads {
		return separately()
	}
	w.f.Applied(g.members[0].Pos, "%d fields of each lane's record are loaded at once", len(g.members))
	w.laneLoads += len(pieces) * w.width()
	isSound := w.all(inside)
	if inBounds := w.groupInBounds(g); inBounds != nil && !w.of(g.base).isGuarded() && w.mask.Is(-1) {
		isSound = inBounds
	} else if !w.mask.Is(-1) {
		isSound = b.And(w.any(w.mask), b.Not(w.any(b.And(w.mask, b.Not(inside)))))
	}
	if overhang != nil {
		isSound = b.And(isSound, w.staysInPages(g.base, *overhang))
	}
	return b.If(Likely(b, isSound), func() []*ir.Value {
		loaded, pointers := make([]*ir.Value, len(g.members)), w.lanePointers(g.base, w.mask)
		for _, p := range pieces {
			if p.words == 0 {
				loaded[p.members[0]] = w.loadEach(g.members[p.members[0]], p.start, pointers)
				continue
			}
			if p.isPair {
				loaded[p.members[0]], loaded[p.members[1]] = w.loadPairs(g.members[p.members[0]].Type, p.start, pointers)
				continue
			}
			words := w.loadPiece(p, g.members[p.members[0]], pointers)
			for _, i := range p.members {
				at, t := g.offsets[i]-p.start, w.vectorType(g.members[i].Type)
				word := b.Bitcast(words[at/wordBytes], w.vectorType(ir.I32))
				loaded[i] = b.Bitcast(b.Resize(b.Binary(ir.OpLShr, word, b.Int(word.Type, at%wordBytes*8)), t.AsInt(), false), t)
			}
		}
		for i, v := range g.members {
			if loaded[i] == nil {
				loaded[i] = w.scattered(v, w.mask)
			}
		}
		return loaded
	}, rarely)
}

func (w *widener) loadEach(v *ir.Value, offset int64, pointers []*ir.Value) *ir.Value {
	var parts []*ir.Value
	for register := range slices.Chunk(pointers, w.f.Machine.Lanes()) {
		loads := make([]*ir.Value, len(register))
		for i, pointer := range register {
			loads[i] = w.b.Load(v.Type, w.b.Offset(pointer, offset), 1)
		}
		parts = append(parts, w.b.Compose(ir.Vector(v.Type, len(loads)), loads...))
	}
	return concat(w.b, parts)
}

// loadPairs loads two neighbouring values for each lane, and parts them with shuffles that stay within 128 bits.
func (w *widener) loadPairs(t *ir.Type, offset int64, pointers []*ir.Value) (first, second *ir.Value) {
	b := w.b
	var fields [2][]*ir.Value
	for register := range slices.Chunk(pointers, w.f.Machine.Lanes()/2) {
		var rows [2][]*ir.Value
		for lane, pointer := range register {
			rows[lane%2] = append(rows[lane%2], b.Load(ir.Vector(t, 2), b.Offset(pointer, offset), 1))
		}
		even, odd, n := concat(b, rows[0]), concat(b, rows[1]), len(register)
		for field := range fields {
			fields[field] = append(fields[field], b.Shuffle(even, odd, picks(n, func(i int) int { return i%2*n + i/2*2 + field })))
		}
	}
	return concat(b, fields[0]), concat(b, fields[1])
}

// filled gives the lanes that are off the value of the last one that is on.
func (w *widener) filled(x, mask *ir.Value) *ir.Value {
	if mask.Is(-1) {
		return x
	}
	b, t := w.b, x.Type.Elem
	return b.Select(mask, x, b.Splat(b.Load(t, b.GEP(t, w.spill(x, 0), w.lastLane(mask)), 0), x.Type))
}

func (w *widener) lastLane(mask *ir.Value) *ir.Value {
	return w.b.Xor(w.b.Intrinsic(ir.Ctlz, w.b.Resize(w.bits(mask), ir.I64, false)), w.b.Int(ir.I64, 63))
}

// storeEveryLane does a short scatter without a branch that depends on the mask's
// pattern: a lane that is off repeats another's store. It reports whether it did.
func (w *widener) storeEveryLane(v, mask *ir.Value) bool {
	const mostMasked = 16
	b := w.b
	hasScatter := w.f.Machine.hasMasks && b.SizeOf(v.AccessType()) >= wordBytes
	if !w.f.uses.records || hasScatter || !w.hasLanePointers(v.Args[0]) || w.lanes > mostMasked && !mask.Is(-1) || w.laneLoads+w.width() > maxLaneLoads {
		return false
	}
	w.laneLoads += w.width()
	b.When(w.any(mask), func() {
		t, values := v.AccessType(), w.spill(w.filled(w.vector(v.Args[1]), mask), 1)
		for lane, pointer := range w.lanePointers(v.Args[0], mask) {
			b.Like(v, ir.Void, pointer, b.Load(t, b.GEP(t, values, i32(b, lane)), 0))
		}
	})
	return true
}

func (w *widener) hasLanePointers(pointer *ir.Value) bool {
	base, _, _ := w.indexed(pointer)
	return base != nil
}

// lanePointers returns each lane's address. A lane that is off gets that of one that is on.
func (w *widener) lanePointers(pointer, mask *ir.Value) []*ir.Value {
	if s := w.of(pointer); s.run > 1 && !s.isGuarded() && mask.Is(-1) {
		return w.stridedPointers(pointer)
	}
	b, pointers := w.b, make([]*ir.Value, w.lanes)
	base, index, scale := w.indexed(pointer)
	t, indices := index.Type.Elem, w.spill(w.filled(index, mask), 0)
	for lane := range pointers {
		pointers[lane] = scaledGEP(b, base, scale, b.Load(t, b.GEP(t, indices, i32(b, lane)), 0))
	}
	return pointers
}

// storeRecords lays the lanes' records out on the stack, and copies each to its place.
func (w *widener) storeRecords(g *accessGroup) {
	b, first, fields := w.b, g.members[0], len(g.members)
	record, chunk := ir.Vector(first.AccessType(), fields), min(w.width(), w.f.Machine.Lanes())
	padded := CeilPowerOfTwo(fields)
	var parts []*ir.Value
	for lane := 0; lane < w.width(); lane += chunk {
		columns := make([]*ir.Value, fields)
		for i, v := range g.members {
			columns[i] = slice(b, w.vector(v.Args[1]), lane, chunk)
		}
		parts = append(parts, b.Shuffle(concat(b, columns), nil, picks(chunk*padded, func(i int) int { return min(i%padded, fields-1)*chunk + i/padded })))
	}
	laidOut, address := w.spill(concat(b, parts), 1), w.laneReader(first.Args[0], 0)
	w.forLanesUnrolled(w.mask, func(lane *ir.Value) {
		b.Store(address(lane), b.Load(record, b.GEP(b.Array(record.Elem, padded), laidOut, lane), 0), int64(first.Align))
	})
}
