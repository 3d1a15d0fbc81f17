package simd

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Lanes often read from one short stretch of memory though no shape can say so: a row of a picture that is being scaled, or a
// table that a byte indexes. A test shows it, and then a few loads and permutations take the place of a load for each lane.
// Each register's worth of lanes has its own stretch. It pays only with AVX-512's permutations and masks.

const (
	// rowRegisters is the length of a stretch from the first lane's record to the last's, and tableRegisters the most for a table.
	rowRegisters, tableRegisters = 2, 16
	// mostStretched bounds a function's loads of this kind, counted by the register, since each keeps its other way too.
	mostStretched = 96
)

// stretch is a group's loads as a base, and an index for each lane.
type stretch struct {
	*accessGroup
	start, index *ir.Value // start is where the first field would be for an index of 0
	scale        int64
	bytes        int64 // of a record, from its first field to the end of its last
}

func (s stretch) at(b *ir.Builder, index *ir.Value) *ir.Value {
	return scaledGEP(b, s.start, s.scale, index)
}

// stretched does a group's loads so, if they look the part. Whatever it does not do is left to otherwise.
func (w *widener) stretched(g *accessGroup, masks []*ir.Value, otherwise func() []*ir.Value) []*ir.Value {
	b, n := w.b, w.f.Machine.Lanes()
	cost := len(g.members) * w.width() / n
	if !w.f.uses.windows || !w.f.Machine.hasMasks || w.width() < n || w.stretchedLoads+cost > mostStretched ||
		slices.ContainsFunc(g.members, func(v *ir.Value) bool { return !fitsWord(v) || v.Flags&ir.Volatile != 0 }) {
		return otherwise()
	}
	base, index, scale := w.indexed(g.base)
	if base == nil {
		return otherwise()
	}
	s := stretch{accessGroup: g, start: b.Offset(base, slices.Min(g.offsets)), index: index, scale: scale}
	for i, v := range g.members {
		s.bytes = max(s.bytes, g.offsets[i]-slices.Min(g.offsets)+b.SizeOf(v.Type))
	}
	entry, entryBytes, tableBytes := w.tableIndex(g.base)
	var find func(lane int) stretchPart
	switch {
	case entry != nil && w.f.uses.tables && w.mayOverhang(g) && tableBytes+s.bytes <= tableRegisters*CacheLine:
		w.f.Applied(g.members[0].Pos, "a table in memory is looked up by permutation")
		starts := b.Sub(index, b.Mul(b.Resize(w.vector(entry), index.Type, false), b.Int(index.Type, entryBytes/scale)))
		find = func(lane int) stretchPart { return w.tableAt(s, lane, b.Extract(starts, lane), tableBytes+s.bytes) }
	case w.mayRunAlongRow(g.base):
		w.f.Applied(g.members[0].Pos, "records that lie close together are loaded at once, and permuted")
		find = func(lane int) stretchPart { return w.rowAt(s, lane) }
	case w.mayFillTile(g.base) && w.mayOverhang(g) && s.bytes <= wordBytes:
		w.f.Applied(g.members[0].Pos, "the end of one row and the start of the next are loaded at once, and permuted")
		find = func(lane int) stretchPart { return w.rowsAt(s, lane) }
	default:
		return otherwise()
	}
	w.stretchedLoads += cost
	// Only a lane that is on vouches for its address.
	holds, inside := w.all(w.intersection(masks)), b.Int(ir.Vector(ir.I1, n), -1)
	var parts []stretchPart
	for lane := 0; lane < w.width(); lane += n {
		part := find(lane)
		parts = append(parts, part)
		holds, inside = b.And(holds, part.holds), b.And(inside, b.And(part.inside, w.areAligned(s, part)))
	}
	return b.If(Likely(b, b.And(holds, w.all(inside))), func() []*ir.Value { return w.pickFields(s, parts) }, otherwise)
}

// stretchPart is the stretch of one register's worth of lanes.
type stretchPart struct {
	offsets *ir.Value // of each lane's record, in bytes
	// It may be loaded if holds is true, and inside is in every lane.
	holds, inside *ir.Value
	load          func() []*ir.Value
}

// partFrom returns the lanes' offsets from an index, and which of them lie at most a distance after it.
func (w *widener) partFrom(s stretch, lane int, first, distance *ir.Value) stretchPart {
	b := w.b
	index := slice(b, s.index, lane, w.f.Machine.Lanes())
	firsts, words := b.Splat(first, index.Type), index.Type.WithScalar(ir.I32)
	distances := b.Sub(index, firsts)
	return stretchPart{
		offsets: b.Mul(b.Resize(distances, words, false), b.Int(words, s.scale)),
		inside:  b.And(b.Compare(ir.SGE, index, firsts), b.Compare(ir.ULE, distances, b.Splat(distance, index.Type))),
	}
}

// rowAt loads from the first lane's record to the last's. All that lies between two valid addresses so close is mapped.
func (w *widener) rowAt(s stretch, lane int) stretchPart {
	b, n := w.b, w.f.Machine.Lanes()
	first := b.Extract(s.index, lane)
	distance := b.Sub(b.Extract(s.index, lane+n-1), first)
	part := w.partFrom(s, lane, first, distance)
	part.holds = b.Compare(ir.ULE, distance, b.Int(distance.Type, (rowRegisters*CacheLine-s.bytes)/s.scale))
	part.load = func() (registers []*ir.Value) {
		t, pointer := ir.Vector(ir.I8, CacheLine), s.at(b, first)
		length := b.Add(b.Mul(b.Resize(distance, ir.I8, false), b.Int(ir.I8, s.scale)), b.Int(ir.I8, s.bytes))
		w.prefetchStretch(s, first)
		for at := int64(0); at < rowRegisters*CacheLine; at += CacheLine {
			places := make([]*ir.Value, t.Len)
			for i := range places {
				places[i] = b.Int(ir.I8, at+int64(i))
			}
			bytes := b.IntrinsicOf(t, ir.MaskedLoad, b.Offset(pointer, at), b.Compare(ir.ULT, b.Compose(t, places...), b.Splat(length, t)), b.Zero(t))
			bytes.Align = 1
			registers = append(registers, b.Bitcast(bytes, ir.Vector(ir.I32, n)))
		}
		return registers
	}
	return part
}

// rowsAt loads a register that starts with the first lane's record, and one that ends with the last lane's.
func (w *widener) rowsAt(s stretch, lane int) stretchPart {
	b, steps := w.b, (CacheLine-s.bytes)/s.scale
	last := b.Extract(s.index, lane+w.f.Machine.Lanes()-1)
	lowerStart := b.Sub(last, b.Int(last.Type, steps))
	upper, lower := w.tableAt(s, lane, b.Extract(s.index, lane), CacheLine), w.tableAt(s, lane, lowerStart, CacheLine)
	return stretchPart{
		offsets: b.Select(upper.inside, upper.offsets, b.Add(lower.offsets, b.Int(lower.offsets.Type, CacheLine))),
		// The last lane vouches for the lower register's page only if it lies in that.
		holds: b.And(b.And(upper.holds, lower.holds), b.Compare(ir.SLE, lowerStart, last)), inside: b.Or(upper.inside, lower.inside),
		load: func() []*ir.Value {
			w.prefetchStretch(s, last)
			return append(upper.load(), lower.load()...)
		},
	}
}

// tableAt loads whole registers from the start of a lane's table. That may be shorter, so they must lie in one page.
func (w *widener) tableAt(s stretch, lane int, first *ir.Value, bytes int64) stretchPart {
	b, loaded := w.b, (bytes+CacheLine-1)/CacheLine*CacheLine
	pointer := s.at(b, first)
	part := w.partFrom(s, lane, first, b.Int(first.Type, (loaded-s.bytes)/s.scale))
	inPage := b.And(b.Cast(ir.OpPtrToInt, pointer, ir.I32), i32(b, pageBytes-1))
	part.holds = b.Compare(ir.ULE, inPage, b.Int(ir.I32, pageBytes-loaded))
	part.load = func() (registers []*ir.Value) {
		for at := int64(0); at < loaded; at += CacheLine {
			registers = append(registers, b.Load(ir.Vector(ir.I32, w.f.Machine.Lanes()), b.Offset(pointer, at), 1))
		}
		return registers
	}
	return part
}

// mayStraddle reports whether a field is not expected to lie within one word of its stretch.
func (w *widener) mayStraddle(s stretch, member int) bool {
	v := s.members[member]
	size := w.m.SizeOf(v.Type)
	return (s.offsets[member]-slices.Min(s.offsets))%size != 0 || s.scale%size != 0 && int64(v.Align) < size
}

// areAligned tests what the other fields' alignment promises, since programs cast pointers freely.
func (w *widener) areAligned(s stretch, part stretchPart) *ir.Value {
	b, low := w.b, int64(0)
	for i, v := range s.members {
		if size := b.SizeOf(v.Type); s.scale%size != 0 && !w.mayStraddle(s, i) {
			low |= size - 1
		}
	}
	return b.Compare(ir.EQ, b.And(part.offsets, b.Int(part.offsets.Type, low)), b.Zero(part.offsets.Type))
}

func (w *widener) pickFields(s stretch, parts []stretchPart) (loaded []*ir.Value) {
	b, fields := w.b, make([][]*ir.Value, len(s.members))
	for _, part := range parts {
		registers := part.load()
		for i, v := range s.members {
			offsets := b.Add(part.offsets, b.Int(part.offsets.Type, s.offsets[i]-slices.Min(s.offsets)))
			fields[i] = append(fields[i], w.elementAt(registers, offsets, v.Type, w.mayStraddle(s, i)))
		}
	}
	for _, field := range fields {
		loaded = append(loaded, concat(b, field))
	}
	return loaded
}
