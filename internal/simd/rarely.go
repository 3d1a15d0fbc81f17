package simd

import (
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// rarely does a group's accesses in little code, for where a test has failed: in one loop over the lanes, unless a gather is shorter.
func (w *widener) rarely(g *accessGroup, masks []*ir.Value) (loaded []*ir.Value) {
	b, isLoad := w.b, g.members[0].Op == ir.OpLoad
	if w.f.Machine.hasMasks && b.SizeOf(g.members[0].AccessType()) >= wordBytes || len(g.members) == 1 && (!isLoad || b.SizeOf(g.members[0].Type) >= wordBytes) {
		return w.separately(g, masks)
	}
	r := &laneReaders{widener: w, known: map[*ir.Value]laneReader{}}
	base, guards := r.of(g.base), make([]laneReader, len(g.members))
	places := make([]*ir.Value, len(g.members))
	for i, v := range g.members {
		guards[i] = r.of(pass.GuardOf(w.m, v))
		if isLoad {
			places[i] = w.spill(b.Zero(w.vectorType(v.Type)), -1-i)
		} else {
			places[i] = w.spill(w.vector(v.Args[1]), -1-i)
		}
	}
	w.forLanes(w.mask, func(lane *ir.Value) {
		record := base(lane)
		for i, v := range g.members {
			pointer, own := b.Offset(record, g.offsets[i]), b.GEP(v.AccessType(), places[i], lane)
			if isLoad {
				b.Store(own, w.loadIf(v, guards[i](lane), pointer), 0)
			} else {
				b.Like(v, ir.Void, b.Select(guards[i](lane), pointer, b.Func.Params[w.f.ScratchParam]), b.Load(v.AccessType(), own, 0))
			}
		}
	})
	for i := 0; isLoad && i < len(places); i++ {
		loaded = append(loaded, b.Load(places[i].Elem, places[i], int64(places[i].Align)))
	}
	return loaded
}

// laneReader builds a value as it is in one lane.
type laneReader = func(lane *ir.Value) *ir.Value

// laneReaders does comparisons again as scalars, since many guards compare one index.
type laneReaders struct {
	*widener
	known map[*ir.Value]laneReader
}

func (r *laneReaders) of(v *ir.Value) laneReader {
	if r.known[v] != nil {
		return r.known[v]
	}
	b := r.b
	switch {
	case v.Type != ir.I1 || r.IsUniform(v):
		r.known[v] = r.laneReader(v, len(r.known))
	case v.Op == ir.OpAnd || v.Op == ir.OpICmp && !v.Args[0].Type.IsPointer():
		x, y := r.of(v.Args[0]), r.of(v.Args[1])
		r.known[v] = func(lane *ir.Value) *ir.Value { return b.Like(v, ir.I1, x(lane), y(lane)) }
	default:
		bits := b.Resize(r.bits(r.vector(v)), ir.I64, false)
		r.known[v] = func(lane *ir.Value) *ir.Value { return b.Cast(ir.OpTrunc, b.Binary(ir.OpLShr, bits, lane), ir.I1) }
	}
	return r.known[v]
}
