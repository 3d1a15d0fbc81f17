package sanitize

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// Each granule of workgroup memory has a stamp for its last writes and one for its last reads, which are 0 if there
// have been none. Accesses that nothing orders share a stamp, which names the first of their invocations.
const (
	stampInvocation = abi.MaxInvocations - 1
	stampSeveral    = abi.MaxInvocations
	stampAtomic     = stampSeveral << 1 // all of them were
	stampEpoch      = stampAtomic << 1  // the rest, which is not watched once it overflows
	stampBytes      = 4
)

// With subgroup barriers, a stamp also has a tick: the subgroup's clock, above its number or one that none has.
const tickSubgroup = 2*abi.MaxInvocations - 1

// The shadows of a region, in order. Those of ticks follow, if there are any.
const (
	writeShadow = iota
	readShadow
	stampShadows
)

// maxWatchedBytes is how much is watched of each piece of memory that the dispatch sizes.
const maxWatchedBytes = 128 << 10

// Region is a piece of workgroup memory. Its size is an i64.
type Region struct {
	Base *ir.Value
	Size func(*ir.Builder) *ir.Value
}

type workgroupShadows struct {
	granule   int64
	hasClocks bool
	regions   []watched
	// mayRace has the accesses that can be in one epoch with a write. The others need no stamps.
	mayRace map[*ir.Value]bool
}

type watched struct {
	base, bytes *ir.Value
	shadows     []*ir.Value
}

func mayBeOfWorkgroup(v *ir.Value) bool {
	if !v.Op.IsAccess() || v.Flags&ir.Invariant != 0 {
		return false
	}
	root := analysis.RootOf(v.Args[0])
	return root.Op != ir.OpAlloca && root.Global() == nil && (!pass.IsMark(root) || pass.SpaceOf(root) == pass.ThreadSpace)
}

// granuleOf returns the most bytes that every access to workgroup memory takes whole.
func granuleOf(f *ir.Func) int64 {
	granule := int64(8)
	for _, v := range analysis.Find(f.Blocks, mayBeOfWorkgroup) {
		a := analysis.Decompose(f.Module, v.Args[0])
		granule = analysis.GCD(granule, pass.StoredBytes(f.Module, v.AccessType()))
		if pass.IsMark(a.Root) {
			granule = analysis.GCD(a.StrideWithin(granule), a.Offset)
		} else {
			granule = analysis.GCD(granule, int64(max(v.Align, 1)))
		}
	}
	return granule
}

// nearWrites returns the instructions that control flow joins to a write of workgroup memory, in any direction, without a barrier.
func nearWrites(f *ir.Func, isBarrier func(*ir.Value) bool) map[*ir.Value]bool {
	neighbours := map[*ir.Value][]*ir.Value{}
	join := func(v, w *ir.Value) {
		neighbours[v], neighbours[w] = append(neighbours[v], w), append(neighbours[w], v)
	}
	for _, b := range f.Blocks {
		for i, v := range b.Values[1:] {
			if !isBarrier(b.Values[i]) { // a barrier goes with what comes before it
				join(b.Values[i], v)
			}
		}
		for _, next := range b.Succs {
			join(b.Terminator(), next.Values[0])
		}
	}
	near := map[*ir.Value]bool{}
	for work := analysis.Find(f.Blocks, func(v *ir.Value) bool { return mayBeOfWorkgroup(v) && writes(v) }); len(work) > 0; work = work[1:] {
		if v := work[0]; !near[v] {
			near[v], work = true, append(work, neighbours[v]...)
		}
	}
	return near
}

func (c *checker) reserveShadows() {
	w, count := &c.workgroup, stampShadows
	if w.hasClocks {
		count *= 2
	}
	for _, r := range c.WorkgroupMemory(c.b) {
		most := int64(maxWatchedBytes)
		if bytes := r.Size(c.b); bytes.Op == ir.OpConst {
			most = bytes.Signed()
		}
		bytes := func(b *ir.Builder) *ir.Value { return b.Intrinsic(ir.UMin, r.Size(b), b.Int(ir.I64, most)) }
		region := watched{base: r.Base, bytes: bytes(c.b)}
		for range count {
			region.shadows = append(region.shadows, c.Cleared(c.b, most/w.granule*stampBytes, func(b *ir.Builder) *ir.Value { return w.scaled(b, bytes(b)) }))
		}
		w.regions = append(w.regions, region)
	}
}

func (w *workgroupShadows) scaled(b *ir.Builder, bytes *ir.Value) *ir.Value {
	return b.Mul(b.Binary(ir.OpUDiv, bytes, b.Int(ir.I64, w.granule)), b.Int(ir.I64, stampBytes))
}

// locate returns the shadows of so many bytes from a pointer, whether they have any, and their offset in their region.
func (w *workgroupShadows) locate(b *ir.Builder, pointer, size *ir.Value) (shadows []*ir.Value, isWatched, offset *ir.Value) {
	shadows, isWatched, offset = slices.Clone(w.regions[0].shadows), b.Bool(false), b.Zero(ir.I64)
	for _, r := range w.regions {
		here := b.Sub(b.Cast(ir.OpPtrToInt, pointer, ir.I64), b.Cast(ir.OpPtrToInt, r.base, ir.I64))
		isInside := b.And(b.Compare(ir.ULT, here, r.bytes), b.Compare(ir.ULE, b.Add(here, size), r.bytes))
		for i := range shadows {
			shadows[i] = b.Select(isInside, r.shadows[i], shadows[i])
		}
		isWatched, offset = b.Or(isWatched, isInside), b.Select(isInside, here, offset)
	}
	for i := range shadows {
		shadows[i] = b.GEP(ir.I8, shadows[i], w.scaled(b, offset))
	}
	return shadows, isWatched, offset
}

func (c *checker) watchWorkgroupAccess(v *ir.Value) {
	b, w := c.b, &c.workgroup
	a, size := analysis.Decompose(b.Module, v.Args[0]), pass.StoredBytes(b.Module, v.AccessType())
	isInitialised := c.IsInitialised(a.Root)
	var starts []*ir.Value
	var isWatched, shown *ir.Value
	if pass.IsMark(a.Root) {
		starts, isWatched, _ = w.locate(b, a.Root.Args[0], b.Zero(ir.I64))
		shown = offsetOf(b, a)
		if a.Root.Args[1].Op != ir.OpConst {
			isWatched = b.And(isWatched, b.Compare(ir.ULE, shown, b.Int(ir.I64, maxWatchedBytes-size)))
		}
	} else {
		starts, isWatched, shown = w.locate(b, v.Args[0], b.Int(ir.I64, size))
		a = analysis.Address{}
	}
	scaled := analysis.Address{Offset: a.Offset / w.granule * stampBytes}
	for _, term := range a.Terms {
		scaled.Terms = append(scaled.Terms, analysis.Term{Index: term.Index, Stride: term.Stride / w.granule * stampBytes})
	}
	epoch := b.Load(ir.I32, c.epoch, 0)
	b.When(b.And(b.And(pass.GuardOf(b.Module, v), isWatched), b.Compare(ir.ULT, epoch, i32(b, 1<<32/stampEpoch))), func() {
		t := c.newToucher(v, epoch)
		for range size / w.granule {
			var shadows []shadow
			for _, start := range starts {
				scaled.Root = start
				shadows = append(shadows, shadow{b, pass.BuildAddress(b, scaled), ir.Private | v.Flags&ir.Exact})
			}
			t.touch(shadows)
			scaled.Offset += stampBytes
		}
		t.tell(shown, reads(v) && !isInitialised)
	})
}

// toucher builds what one access does to the stamps of its granules.
type toucher struct {
	*checker
	access *ir.Value
	// own and ownTick are what it would write alone.
	own, ownTick *ir.Value
	// racer is a stamp that it races with, or 0.
	racer, isUnwritten *ir.Value
}

func (c *checker) newToucher(v, epoch *ir.Value) *toucher {
	b := c.b
	own := b.Add(b.Mul(epoch, i32(b, stampEpoch)), c.LocalID(b, simt.LinearIndex))
	if v.Order != ir.NotAtomic {
		own = b.Add(own, i32(b, stampAtomic))
	}
	tick := b.Add(b.Mul(b.Load(ir.I32, c.clock, 0), i32(b, tickSubgroup+1)), c.Subgroup(b))
	return &toucher{c, v, own, tick, i32(b, 0), b.Bool(false)}
}

// seen is a stamp as an access finds it.
type seen struct{ stamp, tick, isUnordered *ir.Value }

func (t *toucher) look(shadows []shadow, which int) seen {
	b := t.b
	s := seen{stamp: shadows[which].load()}
	s.isUnordered = b.Compare(ir.ULT, b.Xor(s.stamp, t.own), i32(b, stampEpoch))
	if t.workgroup.hasClocks {
		s.tick = shadows[stampShadows+which].load()
		subgroupHasMet := b.And(b.Not(t.has(b.Xor(s.tick, t.ownTick), tickSubgroup)), b.Compare(ir.NE, s.tick, t.ownTick))
		s.isUnordered = b.And(s.isUnordered, b.Not(subgroupHasMet))
	}
	return s
}

func (t *toucher) isOfAnother(stamp *ir.Value) *ir.Value {
	return t.has(t.b.Xor(stamp, t.own), stampSeveral|stampInvocation)
}

func (t *toucher) raceWith(stamp, isUnordered *ir.Value) {
	b := t.b
	races := b.And(isUnordered, t.isOfAnother(stamp))
	if t.access.Order != ir.NotAtomic {
		races = b.And(races, b.Not(t.has(stamp, stampAtomic)))
	}
	t.racer = b.Select(races, stamp, t.racer)
}

func (t *toucher) touch(shadows []shadow) {
	b, written, which := t.b, t.look(shadows, writeShadow), readShadow
	t.isUnwritten = b.Or(t.isUnwritten, b.Compare(ir.EQ, written.stamp, i32(b, 0)))
	if !t.workgroup.mayRace[t.access] {
		return
	}
	t.raceWith(written.stamp, written.isUnordered)
	old := t.look(shadows, readShadow)
	if writes(t.access) {
		t.raceWith(old.stamp, old.isUnordered)
		old, which = written, writeShadow
	}
	joined := b.Or(b.And(old.stamp, b.Or(t.own, i32(b, ^stampAtomic))), b.Select(t.isOfAnother(old.stamp), i32(b, stampSeveral), i32(b, 0)))
	stamp := b.Select(old.isUnordered, joined, t.own)
	if t.workgroup.hasClocks {
		isSpread := b.And(old.isUnordered, t.has(b.Xor(old.tick, t.ownTick), tickSubgroup))
		shadows[stampShadows+which].store(b.Select(isSpread, i32(b, tickSubgroup), t.ownTick))
	}
	// Lanes that touch one granule together all store, and the last wins. The others then see that they were not alone.
	winner := b.If(b.Compare(ir.NE, stamp, old.stamp), func() []*ir.Value {
		shadows[which].store(stamp)
		winner := shadows[which].load()
		b.When(b.Compare(ir.NE, winner, stamp), func() { shadows[which].store(b.Or(winner, i32(b, stampSeveral))) })
		return []*ir.Value{winner}
	}, func() []*ir.Value { return []*ir.Value{stamp} })[0]
	if writes(t.access) {
		t.raceWith(winner, b.Compare(ir.NE, winner, stamp))
	}
}

func (t *toucher) tell(offset *ir.Value, needsValue bool) {
	b, what := t.b, describeAccess(t.access)+" at byte %lld of a workgroup variable"
	races, isUnwritten := b.Compare(ir.NE, t.racer, i32(b, 0)), b.And(t.isUnwritten, b.Bool(needsValue))
	b.When(b.Or(races, isUnwritten), func() {
		other, none := b.And(t.racer, i32(b, stampInvocation)), b.Zero(ir.Ptr)
		race := b.Select(t.has(b.Xor(t.racer, t.own), stampInvocation),
			t.siteAt(t.access.Pos, abi.Race, "race: "+what+", with no barrier since invocation %lld used it"),
			t.siteAt(t.access.Pos, abi.Race, "race: "+what+", with no barrier since another invocation used it"))
		if needsValue {
			none = t.siteAt(t.access.Pos, abi.UnwrittenRead, "unwritten memory: "+what+", where nothing has been written")
		}
		t.report(t, b, b.Select(races, race, none), offset, b.Resize(other, ir.I64, false))
	})
}
