package simd

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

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
	// Narrow elements have no cheap shuffle between many registers.
	if reach < 0 || reach/size >= int64(maxSparsity*len(offsets)) || size < wordBytes && reach >= int64(2*w.f.Machine.Bits/8) && len(offsets) <= int(reach/size) {
		return win, false
	}
	win.length = int(reach/size) + 1
	win.owners = slices.Repeat([]int{-1}, win.length)
	for i, offset := range offsets {
		if (offset-win.start)%size != 0 {
			return win, false
		}
		position := int((offset - win.start) / size)
		win.positions = append(win.positions, position)
		if win.owners != nil && win.owners[position] < 0 {
			win.owners[position] = i
		} else {
			win.owners = nil
		}
	}
	if v := g.members[0]; v.Op == ir.OpStore { // LLVM would unroll a masked store that the machine lacks
		return win, win.owners != nil && (win.length == len(offsets) || v.Flags&ir.Private != 0 || w.f.Machine.hasMaskedAccess(size))
	}
	return win, true
}

// fit picks the chunk, and reports whether there is one. A register's worth is
// best: equal chunks then become one load, and rows need no shuffle.
func (w *widener) fit(g *accessGroup) bool {
	size := int(w.m.SizeOf(g.members[0].AccessType()))
	run := w.of(g.base).run
	for g.chunk = min(run, max(minChunk, w.f.Machine.Bits/8/max(size, 4))); g.chunk >= min(minChunk, w.width()); g.chunk /= 2 {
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

// strided does a group's accesses: with no mask if a scalar test allows, else
// masked, and lane by lane if an index turns out to have wrapped.
func (w *widener) strided(g *accessGroup, masks []*ir.Value) []*ir.Value {
	b, first := w.b, g.members[0]
	w.f.Applied(first.Pos, "neighbouring lanes' accesses are done as wide ones, in a group of %d", len(g.members))
	holds, inBounds := w.holds(g.base), w.groupInBounds(g)
	fallback := func() []*ir.Value {
		return w.fieldByField(g, func() []*ir.Value {
			if w.of(g.base).risk == atSmallSteps || g.chunk == 0 && !w.mask.Is(-1) {
				return w.records(g, masks)
			}
			return w.rarely(g, masks)
		})
	}
	underMasks := func() []*ir.Value { return w.fieldByField(g, func() []*ir.Value { return w.chunks(g, masks) }) }
	masked := func() []*ir.Value {
		// With every lane on, only an access out of bounds comes here.
		if !w.canMask(g) || w.mask.Is(-1) && inBounds != nil && len(g.members) > 1 && !w.f.Machine.hasMasks {
			return fallback()
		}
		return b.If(Likely(b, holds), underMasks, fallback)
	}
	unmasked := func() []*ir.Value {
		if g.fields != nil {
			return w.wholeRecords(g)
		}
		return w.chunks(g, nil)
	}
	// Without mask registers, a load, a blend and a store are much faster than a masked store.
	if first.Op == ir.OpStore && first.Flags&ir.Private != 0 && !w.mask.Is(-1) && !w.f.Machine.hasMasks && w.canMask(g) {
		mayBlend := inBounds
		if first.Flags&ir.Safe == 0 {
			mayBlend = w.isInOwnMemory(g)
		}
		g.blends = mayBlend != nil
		if g.blends {
			return b.If(Likely(b, b.And(holds, mayBlend)), underMasks, fallback)
		}
	}
	isSafeLoad := first.Op == ir.OpLoad && first.Flags&ir.Safe != 0
	switch {
	case isSafeLoad && inBounds != nil && !w.mask.Is(-1) && w.f.Machine.hasMasks && w.canMask(g) && w.spreadsMasks(g):
		w.f.Applied(first.Pos, "a load that is in bounds in all lanes drops a mask that it would have to spread")
		return b.If(Likely(b, b.And(holds, inBounds)), unmasked, masked)
	case inBounds == nil || !w.mask.Is(-1) && (first.Op == ir.OpStore || first.Flags&ir.Safe == 0) ||
		!inBounds.Is(1) && !w.mask.Is(-1) && w.f.Machine.hasMasks && w.canMask(g):
		if w.canMask(g) && !w.isMaskWorthTesting(first) {
			return masked()
		}
		return b.If(b.And(holds, w.all(w.intersection(masks))), unmasked, masked)
	case holds.Is(1):
		return b.If(Likely(b, inBounds), unmasked, masked)
	case w.of(g.base).risk == atSmallSteps:
		return b.If(b.And(holds, inBounds), unmasked, fallback)
	}
	return b.If(Likely(b, b.And(holds, inBounds)), unmasked, fallback)
}

// isMaskWorthTesting reports whether an access is so much slower under a mask as to have a form for when all lanes are on.
// Without mask registers a store is. With them, AMD's processors are slow to bring in what a masked access misses.
func (w *widener) isMaskWorthTesting(v *ir.Value) bool {
	if !w.f.Machine.hasMasks {
		return v.Op == ir.OpStore
	}
	if v.Flags&(ir.Private|ir.Rare) != 0 {
		return false
	}
	for loop := w.LoopOf(v.Block); loop != nil; loop = loop.Parent {
		if w.IsDivergent(loop) { // what runs with every lane on is a copy of it, if anything
			return false
		}
	}
	for b := v.Block; w.Parent(b) != nil; b = w.Parent(b) {
		if parent := w.Parent(b); w.IsParted(b) && w.Diverges(parent) && !w.testsIDs(parent.Terminator().Args[0], logicDepth) {
			return false // the test would be mispredicted
		}
	}
	w.f.Applied(v.Pos, "an access drops its mask when every lane is on")
	return true
}

// isInOwnMemory returns whether all that a group's lanes point at, on or off, is in this
// thread's own memory, where it may be read and written back. It is nil if there is no telling.
func (w *widener) isInOwnMemory(g *accessGroup) *ir.Value {
	b, root, inside := w.b, analysis.RootOf(g.base), w.b.Bool(true)
	limit := w.f.Launcher.OwnedBytes(b, root)
	if limit == nil {
		return nil
	}
	least, greatest := w.of(g.base).extent()
	least, greatest = least+slices.Min(g.offsets), greatest+slices.Max(g.offsets)+b.SizeOf(g.members[0].AccessType())
	room, start := b.Intrinsic(ir.USubSat, limit, b.Int(ir.I64, greatest-least-1)), b.Cast(ir.OpPtrToInt, w.scalar(root, 0), ir.I64)
	for _, first := range w.get(g.base).firsts {
		inside = b.And(inside, b.Compare(ir.ULT, b.Sub(b.Cast(ir.OpPtrToInt, b.Offset(first, least), ir.I64), start), room))
	}
	return inside
}

// canMask reports whether the lanes' masks can be turned into masks of the elements.
func (w *widener) canMask(g *accessGroup) bool {
	if g.chunk == 0 {
		return false
	}
	for first := 0; first < w.width(); first += g.chunk {
		if win, _ := w.window(g, first, g.chunk); win.owners == nil && win.length > 1 {
			return false
		}
	}
	return w.f.Machine.hasMaskedAccess(w.m.SizeOf(g.members[0].AccessType()))
}

// spreadsMasks reports whether the lanes' masks must be shuffled to become those of the elements.
func (w *widener) spreadsMasks(g *accessGroup) bool {
	win, _ := w.window(g, 0, g.chunk)
	return win.length > 1 && (win.length > g.chunk || !slices.IsSorted(win.positions))
}

// chunks does a group's accesses under a mask for each member, or if masks is nil, in every lane.
func (w *widener) chunks(g *accessGroup, masks []*ir.Value) (loaded []*ir.Value) {
	b, v := w.b, g.members[0]
	if masks == nil && w.isOfQuads(g) {
		return w.quads(g)
	}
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
			w.storeWindow(g, win, pointer, joined(stored), mask)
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
	return b.Shuffle(lanes, fill, picks(CeilPowerOfTwo(win.length), func(i int) int {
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
	positions, length := win.positions, CeilPowerOfTwo(win.length)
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

func (w *widener) storeWindow(g *accessGroup, win window, pointer, lanes, mask *ir.Value) {
	b, v := w.b, g.members[0]
	elements := spread(b, win, lanes, b.Undef(lanes.Type))
	if mask == nil && win.length == lanes.Type.Len {
		b.Like(v, ir.Void, pointer, slice(b, elements, 0, win.length))
		return
	}
	blends := g.blends
	if mask == nil { // the gaps lie between elements that are written
		mask, blends = b.Int(lanes.Type.WithScalar(ir.I1), -1), v.Flags&ir.Private != 0 && !w.f.Machine.hasMasks
	}
	if blends {
		old := b.Load(ir.Vector(lanes.Type.Elem, win.length), pointer, int64(v.Align))
		old.Flags = ir.Volatile // or LLVM makes a masked store of this again
		b.Like(v, ir.Void, pointer, b.Select(slice(b, spread(b, win, mask, b.Zero(mask.Type)), 0, win.length), slice(b, elements, 0, win.length), old))
		return
	}
	b.IntrinsicOf(ir.Void, ir.MaskedStore, elements, pointer, spread(b, win, mask, b.Zero(mask.Type))).Align = v.Align
}
