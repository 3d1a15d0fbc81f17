package cpu

import (
	"slices"

	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// accessGroup is loads, or stores, of one type at constant distances from an
// address whose lanes have constant offsets: a lone contiguous access, or the
// fields of neighbouring records. It becomes wide accesses and shuffles.
type accessGroup struct {
	base    *ir.Value
	members []*ir.Value
	offsets []int64 // of each member from base, in bytes
	chunk   int     // the lanes that one wide access serves
}

// trigger is the member at which all are done: loads move up, and stores down.
func (g *accessGroup) trigger() *ir.Value {
	if g.members[0].Op == ir.OpLoad {
		return g.members[0]
	}
	return g.members[len(g.members)-1]
}

// window is the run of elements that a chunk of lanes touches.
type window struct {
	start     int64 // in bytes from the base of the chunk's first lane
	length    int
	positions []int // member by member, lane by lane
	// owners gives, for each element, the index in positions that has it, or -1.
	// It is nil if an element is touched twice.
	owners []int
}

const (
	// maxSparsity is how many elements a window may have for each that is wanted.
	maxSparsity = 4
	minChunk    = 4
	maxMembers  = 16
)

func (w *widener) window(g *accessGroup, first, chunk int) (win window, ok bool) {
	s, size := w.of(g.base), w.m.SizeOf(g.members[0].AccessType())
	var offsets []int64
	for _, member := range g.offsets {
		for lane := first; lane < first+chunk; lane++ {
			offsets = append(offsets, member+s.offset(lane)-s.offset(first))
		}
	}
	win.start = slices.Min(offsets)
	reach := slices.Max(offsets) - win.start
	if reach < 0 || reach/size >= int64(maxSparsity*len(offsets)) {
		return win, false
	}
	win.length = int(reach/size) + 1
	win.owners = slices.Repeat([]int{-1}, win.length)
	for i, offset := range offsets {
		if (offset-win.start)%size != 0 {
			return win, false
		}
		position := int((offset - win.start) / size)
		if win.positions = append(win.positions, position); win.owners != nil && win.owners[position] < 0 {
			win.owners[position] = i
		} else {
			win.owners = nil
		}
	}
	return win, win.owners != nil || g.members[0].Op == ir.OpLoad
}

// fit picks the chunk, and reports whether there is one. A register's worth is
// best: equal chunks then become one load, and rows need no shuffle.
func (w *widener) fit(g *accessGroup) bool {
	size := int(w.m.SizeOf(g.members[0].AccessType()))
	run := w.of(g.base).run
	for g.chunk = min(run, max(minChunk, w.k.options.Machine.VectorBits/8/max(size, 4))); g.chunk >= min(minChunk, w.width()); g.chunk /= 2 {
		fits := g.chunk*maxRuns*2 >= w.width() && g.chunk > 1
		for first := 0; fits && first < w.width(); first += g.chunk {
			_, fits = w.window(g, first, g.chunk)
		}
		if fits {
			return true
		}
	}
	return false
}

// groupAccesses finds the groups of a block. Loads do not move past a write, nor
// stores past any other access.
func (w *widener) groupAccesses(block *ir.Block) map[*ir.Value]*accessGroup {
	var all, open []*accessGroup
	for _, v := range block.Values {
		if v.Effects()&(ir.Reads|ir.Writes) == 0 && v.Op != ir.OpLoad {
			continue
		}
		base, offset, ok := w.stridedAddress(v)
		joined := slices.IndexFunc(open, func(g *accessGroup) bool { return ok && w.admits(g, v, base, offset) })
		switch {
		case joined >= 0 && v.Op == ir.OpStore:
			open, joined = open[joined:joined+1], 0
		case v.Op != ir.OpLoad:
			open = nil
		case len(open) > 0 && open[0].members[0].Op == ir.OpStore:
			open = nil
		}
		if joined < 0 && ok {
			g := &accessGroup{base: base}
			all, open = append(all, g), append(open[max(0, len(open)-maxMembers):], g)
			joined = len(open) - 1
		}
		if ok {
			g := open[joined]
			g.members, g.offsets = append(g.members, v), append(g.offsets, offset)
		}
	}
	groups := map[*ir.Value]*accessGroup{}
	for _, g := range all {
		fits := w.fit(g)
		for i, v := range g.members {
			if alone := (&accessGroup{base: g.base, members: g.members[i : i+1], offsets: g.offsets[i : i+1]}); fits {
				groups[v] = g
			} else if len(g.members) > 1 && w.fit(alone) {
				groups[v] = alone
			}
		}
	}
	return groups
}

func (w *widener) stridedAddress(v *ir.Value) (base *ir.Value, offset int64, ok bool) {
	if v.Op != ir.OpLoad && v.Op != ir.OpStore || v.Order != ir.NotAtomic || v.Flags&ir.Volatile != 0 {
		return nil, 0, false
	}
	if base = v.Args[0]; base.Op == ir.OpGEP && base.Args[1].Op == ir.OpConst {
		base, offset = base.Args[0], base.Args[1].Signed()*w.m.SizeOf(base.Elem)
	}
	return base, offset, w.lanes > 1 && (w.of(base).offsets != nil || w.of(base).isGuarded())
}

// admits reports whether v is another field of the records that g accesses.
func (w *widener) admits(g *accessGroup, v, base *ir.Value, offset int64) bool {
	first, stride := g.members[0], w.of(base).offset(1)
	if g.base != base || first.Op != v.Op || first.AccessType() != v.AccessType() || first.Flags != v.Flags ||
		len(g.members) == maxMembers || slices.Contains(g.offsets, offset) {
		return false
	}
	return max(slices.Max(g.offsets), offset)-min(slices.Min(g.offsets), offset) < max(stride, -stride) &&
		(v.Op == ir.OpStore || w.isReady(guardOf(w.b, v), first, 6))
}

// isReady reports whether v can be computed as early as an instruction of its block.
func (w *widener) isReady(v, at *ir.Value, depth int) bool {
	if v.Block != at.Block || v.Op == ir.OpPhi || slices.Index(at.Block.Values, v) < slices.Index(at.Block.Values, at) {
		return true
	}
	return depth > 0 && v.Effects() == 0 && v.Op != ir.OpBuiltin &&
		!slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !w.isReady(arg, at, depth-1) })
}

// strided does a group's accesses: with no mask if a scalar test allows, else
// masked, and lane by lane if an index turns out to have wrapped.
func (w *widener) strided(g *accessGroup) {
	b, first := w.b, g.members[0]
	holds, inBounds := w.holds(g.base), b.Bool(true)
	masks := make([]*ir.Value, len(g.members))
	for i, v := range g.members {
		w.get(v.Args[0])
		masks[i] = b.And(w.mask, w.vector(guardOf(b, v)))
		if test := w.inAllLanes(guardOf(b, v)); test != nil && inBounds != nil {
			inBounds = b.And(inBounds, test)
		} else {
			inBounds = nil
		}
	}
	laneByLane := func() (results []*ir.Value) {
		for i, v := range g.members {
			if result := w.scattered(v, masks[i]); result != nil {
				results = append(results, result)
			}
		}
		return results
	}
	masked := func() []*ir.Value {
		if !w.canMask(g) {
			return laneByLane()
		}
		return b.If(likely(b, holds), func() []*ir.Value { return w.chunks(g, masks) }, laneByLane)
	}
	var results []*ir.Value
	if inBounds == nil || !w.mask.Is(-1) && (first.Op == ir.OpStore || first.Flags&flagSafe == 0) ||
		!inBounds.Is(1) && !w.mask.Is(-1) && w.k.options.Machine.hasMasks() && w.canMask(g) {
		results = masked()
	} else if holds.Is(1) {
		results = b.If(likely(b, inBounds), func() []*ir.Value { return w.chunks(g, nil) }, masked)
	} else {
		results = b.If(likely(b, b.And(holds, inBounds)), func() []*ir.Value { return w.chunks(g, nil) }, laneByLane)
	}
	for i, result := range results {
		w.values[g.members[i].ID] = &wide{vector: result}
	}
}

// canMask reports whether the lanes' masks can be turned into masks of the elements.
func (w *widener) canMask(g *accessGroup) bool {
	for first := 0; first < w.width(); first += g.chunk {
		if win, _ := w.window(g, first, g.chunk); win.owners == nil && win.length > 1 {
			return false
		}
	}
	return w.k.options.Machine.hasMaskedAccess(w.m.SizeOf(g.members[0].AccessType()))
}

// chunks does a group's accesses under a mask for each member, or if masks is nil, in every lane.
func (w *widener) chunks(g *accessGroup, masks []*ir.Value) (loaded []*ir.Value) {
	b, v := w.b, g.members[0]
	var stored []*ir.Value
	for _, member := range g.members {
		if v.Op == ir.OpStore {
			stored = append(stored, w.vector(member.Args[1]))
		}
	}
	parts := make([][]*ir.Value, len(g.members))
	for first := 0; first < w.width(); first += g.chunk {
		win, _ := w.window(g, first, g.chunk)
		s := w.of(g.base)
		pointer := b.Offset(w.get(g.base).firsts[first/s.run], s.offset(first)+win.start)
		joined := func(vectors []*ir.Value) *ir.Value {
			pieces := make([]*ir.Value, len(vectors))
			for i, vector := range vectors {
				pieces[i] = slice(b, vector, first, g.chunk)
			}
			return concat(b, pieces)
		}
		var mask *ir.Value
		if masks != nil {
			mask = joined(masks)
		}
		if v.Op == ir.OpStore {
			w.storeWindow(v, win, pointer, joined(stored), mask)
			continue
		}
		for i, result := range w.loadWindow(g, win, pointer, mask) {
			parts[i] = append(parts[i], result)
		}
	}
	for i := 0; v.Op == ir.OpLoad && i < len(parts); i++ {
		loaded = append(loaded, concat(b, parts[i]))
	}
	return loaded
}

// spread moves each lane to its element of a window. Fill takes the other elements.
func spread(b *ir.Builder, win window, lanes, fill *ir.Value) *ir.Value {
	return b.Shuffle(lanes, fill, picks(ceilPowerOfTwo(win.length), func(i int) int {
		if i >= win.length || win.owners[i] < 0 {
			return lanes.Type.Len
		}
		return win.owners[i]
	}))
}

func (w *widener) loadWindow(g *accessGroup, win window, pointer, mask *ir.Value) (results []*ir.Value) {
	b, v := w.b, g.members[0]
	if win.length == 1 {
		t := ir.Vector(v.Type, g.chunk)
		if mask == nil {
			return []*ir.Value{b.Splat(b.Like(v, v.Type, pointer), t)}
		}
		return []*ir.Value{b.Select(mask, b.Splat(w.loadIf(v, w.any(mask), pointer), t), b.Zero(t))}
	}
	var elements *ir.Value
	positions, length := win.positions, ceilPowerOfTwo(win.length)
	switch {
	case mask != nil:
		t := ir.Vector(v.Type, length)
		elements = b.IntrinsicOf(t, ir.MaskedLoad, pointer, spread(b, win, mask, b.Zero(mask.Type)), b.Zero(t))
		elements.Align = v.Align
	case length == win.length:
		elements = b.Like(v, ir.Vector(v.Type, length), pointer)
	default: // two halves that overlap, so as not to read past the end
		half, overlap := ir.Vector(v.Type, length/2), length-win.length
		upper := b.Offset(pointer, int64(win.length-length/2)*b.SizeOf(v.Type))
		elements = concat(b, []*ir.Value{b.Like(v, half, pointer), b.Like(v, half, upper)})
		positions = picks(len(positions), func(i int) int { return positions[i] + overlap*min(1, positions[i]/(length/2)) })
	}
	for member := range slices.Chunk(positions, g.chunk) {
		results = append(results, b.Shuffle(elements, nil, member))
	}
	return results
}

func (w *widener) storeWindow(v *ir.Value, win window, pointer, lanes, mask *ir.Value) {
	b := w.b
	elements := spread(b, win, lanes, b.Undef(lanes.Type))
	if mask == nil && win.length == lanes.Type.Len {
		b.Like(v, ir.Void, pointer, slice(b, elements, 0, win.length))
		return
	}
	if mask == nil {
		mask = b.Int(lanes.Type.WithScalar(ir.I1), -1)
	}
	b.IntrinsicOf(ir.Void, ir.MaskedStore, elements, pointer, spread(b, win, mask, b.Zero(mask.Type))).Align = v.Align
}
