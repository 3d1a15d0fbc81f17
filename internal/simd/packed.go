package simd

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// partOfRecords returns one part of the records that have these fields.
func partOfRecords(b *ir.Builder, fields []*ir.Value, part int) *ir.Value {
	width, n := fields[0].Type.Len, len(fields)
	return b.Shuffle(concat(b, fields), nil, picks(width, func(i int) int { return (part*width+i)%n*width + (part*width+i)/n }))
}

// fieldOfParts returns one field of records that come in parts.
func fieldOfParts(b *ir.Builder, parts []*ir.Value, field int) *ir.Value {
	return b.Shuffle(concat(b, parts), nil, picks(parts[0].Type.Len, func(lane int) int { return lane*len(parts) + field }))
}

func (w *widener) vectors(values []*ir.Value) []*ir.Value {
	vectors := make([]*ir.Value, len(values))
	for i, v := range values {
		vectors[i] = w.vector(v)
	}
	return vectors
}

func (w *widener) packPart(fields []*ir.Value, part int) *ir.Value {
	if !isRepeated(fields) {
		return partOfRecords(w.b, w.vectors(fields), part)
	}
	x, n := fields[0], len(fields)
	first, last, run := part*w.width()/n, ((part+1)*w.width()-1)/n, w.flatRun(w.of(x))
	if first/run == last/run && !w.IsVarying(x) && !w.of(x).isGuarded() {
		return w.b.Splat(w.scalar(x, first), w.vectorType(x.Type))
	}
	return w.b.Shuffle(w.vector(x), nil, picks(w.width(), func(i int) int { return (part*w.width() + i) / n }))
}

// fieldByField makes a way of accessing that knows nothing of packs serve a group that may be one.
func (w *widener) fieldByField(g *accessGroup, access func() []*ir.Value) []*ir.Value {
	switch {
	case g.fields == nil:
		return access()
	case g.fields[0].Op == ir.OpStore:
		stored := operandsAt(g.fields, 1)
		parts := w.vectors(stored)
		for field, x := range stored {
			defer func(part *wide) { w.values[x.ID] = part }(w.values[x.ID])
			w.values[x.ID] = &wide{vector: fieldOfParts(w.b, parts, field)}
		}
		return access()
	}
	loaded, fields := access(), make([]*ir.Value, len(g.fields))
	for i, v := range g.members {
		fields[slices.Index(g.fields, v)] = loaded[i]
	}
	for i, v := range g.members {
		loaded[i] = partOfRecords(w.b, fields, slices.Index(g.fields, v))
	}
	return loaded
}

// isDense reports whether the records of each chunk follow each other without gaps.
func (w *widener) isDense(g *accessGroup) bool {
	s, bytes := w.of(g.base), int64(len(g.members))*w.m.SizeOf(g.members[0].AccessType())
	for lane := range w.width() {
		if g.chunk == 0 || s.offset(lane)-s.offset(lane-lane%g.chunk) != int64(lane%g.chunk)*bytes {
			return false
		}
	}
	return true
}

// wholeRecords does a pack's accesses in every lane: one for each chunk if it is dense, or else one for each lane.
func (w *widener) wholeRecords(g *accessGroup) (loaded []*ir.Value) {
	b, v, n, step := w.b, g.fields[0], len(g.fields), 1
	if w.isDense(g) {
		step = g.chunk
	}
	var pieces []*ir.Value
	for lane := 0; lane < w.width(); lane += step {
		pointer := b.Offset(w.scalar(g.base, lane), slices.Min(g.offsets))
		if v.Op == ir.OpStore {
			b.Like(v, ir.Void, pointer, slice(b, concat(b, w.vectors(operandsAt(g.fields, 1))), lane*n, step*n))
		} else {
			pieces = append(pieces, b.Like(v, ir.Vector(v.Type, step*n), pointer))
		}
	}
	for i := 0; v.Op == ir.OpLoad && i < n; i++ {
		loaded = append(loaded, slice(b, concat(b, pieces), slices.Index(g.fields, g.members[i])*w.width(), w.width()))
	}
	return loaded
}
