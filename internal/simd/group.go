package simd

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// accessGroup is loads, or stores, at constant distances from one address: a lone
// contiguous access, or the fields of a record. They are done together.
type accessGroup struct {
	base    *ir.Value
	members []*ir.Value
	offsets []int64 // of each member from base, in bytes
	// chunk is the lanes that one wide access serves. It is 0 if the lanes' records
	// lie apart, and each has an access of its own.
	chunk int
	// blends says that masked stores may read and write back what they leave alone.
	blends bool
	// fields has the members in the order of memory, if they are a pack.
	fields []*ir.Value
}

// trigger is the member at which all are done: loads move up, and stores down.
func (g *accessGroup) trigger() *ir.Value {
	if g.members[0].Op == ir.OpLoad {
		return g.members[0]
	}
	return g.members[len(g.members)-1]
}

// spread returns the distance between the outermost members, were one added at an offset.
func (g *accessGroup) spread(offset int64) int64 {
	return max(slices.Max(g.offsets), offset) - min(slices.Min(g.offsets), offset)
}

// groupAccesses finds the groups of a block.
func (w *widener) groupAccesses(block *ir.Block) map[*ir.Value]*accessGroup {
	if w.lanes == 1 {
		return nil
	}
	groups := map[*ir.Value]*accessGroup{}
	hasStride := func(_, base *ir.Value) bool {
		return w.f.uses.windows && (w.of(base).offsets != nil || w.of(base).isGuarded())
	}
	for _, g := range w.findGroups(block, hasStride, w.admitsStrided) {
		fits := w.fit(g)
		for i, v := range g.members {
			if alone := (&accessGroup{base: g.base, members: g.members[i : i+1], offsets: g.offsets[i : i+1]}); fits {
				groups[v] = g
			} else if len(g.members) > 1 && w.fit(alone) {
				groups[v] = alone
			}
		}
	}
	for _, v := range block.Values {
		if g := w.f.packed[v]; g != nil {
			groups[v] = g
		}
	}
	isLeft := func(v, base *ir.Value) bool {
		return w.f.uses.records && groups[v] == nil && w.flatRun(w.of(base)) == 1
	}
	for _, g := range w.findGroups(block, isLeft, w.admitsRecord) {
		for i := 0; len(g.members) > 1 && i < len(g.members); i++ {
			groups[g.members[i]] = g
		}
	}
	return groups
}

// findGroups groups the accesses that are wanted. Loads do not move past a write,
// nor stores past any other access, unless the two are in different kinds of memory.
func (w *widener) findGroups(block *ir.Block, wanted func(v, base *ir.Value) bool, admits func(g *accessGroup, v *ir.Value, offset int64) bool) []*accessGroup {
	var all, open []*accessGroup
	for _, v := range block.Values {
		if v.Effects()&(ir.Reads|ir.Writes) == 0 && v.Op != ir.OpLoad || opOf(v).kind == opPrefetch {
			continue
		}
		base, offset := w.splitAddress(v)
		ok := base != nil && w.f.packed[v] == nil && wanted(v, base)
		joined := slices.IndexFunc(open, func(g *accessGroup) bool {
			first := g.members[0]
			return ok && g.base == base && first.Op == v.Op && first.Flags == v.Flags && len(g.members) < maxMembers &&
				!slices.Contains(g.offsets, offset) && admits(g, v, offset) && (v.Op == ir.OpStore || w.isReady(pass.GuardOf(w.m, v), first, 6))
		})
		var own *accessGroup
		if joined >= 0 {
			own = open[joined]
		}
		open = slices.DeleteFunc(open, func(g *accessGroup) bool { return g != own && !mayPass(g.members[0], v) })
		if own == nil && ok {
			own = &accessGroup{base: base}
			all, open = append(all, own), append(open[max(0, len(open)-maxMembers):], own)
		}
		if ok {
			own.members, own.offsets = append(own.members, v), append(own.offsets, offset)
		}
	}
	return all
}

// mayPass reports whether a plain access and an instruction that uses memory may change places.
func mayPass(access, v *ir.Value) bool {
	if v.Op != ir.OpLoad && v.Op != ir.OpStore || v.Order != ir.NotAtomic {
		return false
	}
	// A pointer that the dispatch gives leads to no thread's own memory.
	isInBuffer := func(v *ir.Value) bool {
		root := analysis.RootOf(v.Args[0])
		return v.Flags&(ir.Private|ir.Volatile) == 0 && root.Op == ir.OpLoad && root.Flags&ir.Invariant != 0
	}
	return access.Op == ir.OpLoad && v.Op == ir.OpLoad || access.Flags&ir.Private != 0 && isInBuffer(v) || v.Flags&ir.Private != 0 && isInBuffer(access)
}

// loadsAlone reports whether a load has a way of its own, and so cannot do a group's.
func (w *widener) loadsAlone(v *ir.Value) bool {
	return v.Op == ir.OpLoad && (w.runs(w.of(v)) > 0 || w.tableOf(v) != nil)
}

// splitAddress returns a plain access's address as a base and a constant, or nil.
func (w *widener) splitAddress(v *ir.Value) (base *ir.Value, offset int64) {
	if v.Op != ir.OpLoad && v.Op != ir.OpStore || v.Order != ir.NotAtomic || w.loadsAlone(v) {
		return nil, 0
	}
	return splitOffset(v.Args[0])
}

// admitsStrided reports whether v is another field of the neighbouring records that g
// accesses, or falls in the gaps between g's lanes as a butterfly's other half does.
func (w *widener) admitsStrided(g *accessGroup, v *ir.Value, offset int64) bool {
	s, spread := w.of(g.base), g.spread(offset)
	if g.members[0].AccessType() != v.AccessType() {
		return false
	}
	if stride := s.offset(1); s.offsets == nil || spread < max(stride, -stride) {
		return s.offsets != nil
	}
	register := s.offsets[:min(s.run, w.f.Machine.Lanes())]
	return spread < slices.Max(register)-slices.Min(register) && !slices.ContainsFunc(s.offsets[:s.run], func(lane int64) bool {
		return slices.ContainsFunc(g.offsets, func(member int64) bool { return slices.Contains(s.offsets[:s.run], lane+offset-member) })
	})
}

// isReady reports whether v can be computed as early as an instruction of its block.
func (w *widener) isReady(v, at *ir.Value, depth int) bool {
	if v.Block != at.Block || v.Op == ir.OpPhi || slices.Index(at.Block.Values, v) < slices.Index(at.Block.Values, at) {
		return true
	}
	return depth > 0 && v.Effects() == 0 && v.Op != ir.OpBuiltin &&
		!slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !w.isReady(arg, at, depth-1) })
}
