package cpu

import (
	"cmp"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// Checks are calls that each invocation makes at its barriers and at its accesses
// to workgroup memory. An invocation's epoch counts the barriers that it has come
// to, and a subgroup's clock counts its own. Each byte has a shadow that tells who
// last read and wrote it, and when: see shadow.go.

// maxWatchedBytes is how much is watched of each piece of memory that the dispatch sizes.
const maxWatchedBytes = 128 << 10

type checker struct {
	*kernel
	b *ir.Builder
	// In the arena: an i32 for each invocation, one for each subgroup, and two meetings.
	epochs, clocks, meetings int64
	regions                  []watched
	initialised              []extent
	barriers                 int
}

// watched is a piece of workgroup memory.
type watched struct {
	base, bytes *ir.Value // bytes is an i64
	shadow      int64     // in the arena
}

func (k *kernel) addChecks() {
	if !k.options.Checks {
		return
	}
	c := &checker{kernel: k, initialised: slices.Clone(k.arena.cleared)}
	variables := cmp.Or(k.arena.exchange, k.arena.workgroupBytes) // collectives keep their own order
	c.epochs, c.clocks, c.meetings = c.cleared(4*abi.MaxInvocations), c.cleared(4*abi.MaxInvocations), c.cleared(2*meetingBytes)
	k.f.SortBlocks()
	k.f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if c.b = b; c.regions == nil {
			c.findRegions(variables)
		}
		switch {
		case v.Op.IsAccess():
			c.access(v)
		case isBarrier(v):
			c.barrier(v)
			return nil
		case opOf(v).kind == opSubgroupBarrier:
			c.increment(c.element(c.clocks, k.f.Params[subgroupParam]))
			return nil
		}
		return v
	})
}

func (c *checker) cleared(bytes int64) int64 {
	offset := c.arena.forWorkgroup(bytes, 0)
	c.arena.cleared = append(c.arena.cleared, extent{offset, bytes})
	return offset
}

func (c *checker) findRegions(variables int64) {
	b, arena := c.b, c.f.Params[arenaParam]
	c.regions = []watched{{arena, b.Int(ir.I64, variables), c.cleared(variables * shadowBytes)}}
	for i, param := range c.abi.Params {
		if param.Kind == abi.Local {
			r := watched{
				base:   b.GEP(ir.I8, arena, loadFixed(b, ir.I64, slotAt(b, i))),
				bytes:  watchedBytes(b, i),
				shadow: c.arena.forWorkgroup(maxWatchedBytes*shadowBytes, 0),
			}
			c.regions, c.arena.shadows = append(c.regions, r), append(c.arena.shadows, dynamicShadow{r.shadow, i})
		}
	}
}

func watchedBytes(b *ir.Builder, slot int) *ir.Value {
	return b.Intrinsic(ir.UMin, slotSize(b, slotAt(b, slot)), b.Int(ir.I64, maxWatchedBytes))
}

func (c *checker) invocation() *ir.Value { return c.grid.localID(c.b, linearIndex) }

func (c *checker) element(array int64, index *ir.Value) *ir.Value {
	return c.b.GEP(ir.I32, c.b.Offset(c.f.Params[arenaParam], array), index)
}

func (c *checker) increment(counter *ir.Value) *ir.Value {
	next := c.b.Add(c.b.Load(ir.I32, counter, 0), i32(c.b, 1))
	c.b.Store(counter, next, 0)
	return next
}

// barrier counts who comes to this very barrier in this epoch, and looks at the count afterwards.
func (c *checker) barrier(v *ir.Value) {
	b := c.b
	c.barriers++
	epoch := c.increment(c.element(c.epochs, c.invocation()))
	// Two meetings take turns: one subgroup may come to the next before another has looked.
	meeting := b.GEP(b.Array(ir.I8, meetingBytes), b.Offset(c.f.Params[arenaParam], c.meetings), b.And(epoch, i32(b, 1)))
	meet := func(arrivals int) *ir.Value {
		return b.Call(c.meetFunc(), meeting, epoch, i32(b, c.barriers), i32(b, arrivals))
	}
	meet(1)
	b.Like(v, ir.Void)
	came, all := meet(0), b.Mul(b.Mul(c.grid.size(b, 0), c.grid.size(b, 1)), c.grid.size(b, 2))
	// Those who came to another barrier than the first leave the telling to its visitors.
	b.When(b.And(b.Compare(ir.NE, came, all), b.Compare(ir.NE, came, i32(b, 0))), func() {
		site := c.siteAt(v.Pos, abi.DivergentBarrier, "divergent barrier: %lld of the workgroup's %lld invocations reach it")
		c.report(b, site, c.invocation(), b.Resize(came, ir.I64, false), b.Resize(all, ir.I64, false))
	})
}

// A meeting is an epoch, the first barrier that was reached in it, and how many have come there.
const meetingBytes = 12

// meetFunc adds arrivals to a meeting and gives their count, or 0 at another barrier.
func (k *kernel) meetFunc() *ir.Func {
	if k.meet != nil {
		return k.meet
	}
	f, b := k.helper("meet", ir.I32, ir.Ptr, ir.I32, ir.I32, ir.I32)
	epoch, barrier, count := f.Params[0], b.Offset(f.Params[0], 4), b.Offset(f.Params[0], 8)
	b.When(b.Compare(ir.NE, b.Load(ir.I32, epoch, 0), f.Params[1]), func() {
		b.Store(epoch, f.Params[1], 0)
		b.Store(barrier, f.Params[2], 0)
		b.Store(count, i32(b, 0), 0)
	})
	b.Ret(pass.OrZero(b, b.Compare(ir.EQ, b.Load(ir.I32, barrier, 0), f.Params[2]), ir.I32, func() *ir.Value {
		sum := b.Add(b.Load(ir.I32, count, 0), f.Params[3])
		b.Store(count, sum, 0)
		return sum
	}))
	k.meet = f
	return f
}

func (c *checker) access(v *ir.Value) {
	b, root := c.b, pass.RootOf(v.Args[0])
	isObject := opOf(root).kind == opObject
	if root.Op == ir.OpAlloca || root.Global() != nil || isObject && spaceOf(root) != threadSpace || v.Flags&ir.Invariant != 0 {
		return
	}
	size, wide := b.Int(ir.I64, b.SizeOf(v.AccessType())), func(x *ir.Value) *ir.Value { return b.Resize(x, ir.I64, false) }
	place := func(base, bytes *ir.Value) (offset, inside *ir.Value) {
		offset = b.Sub(b.Cast(ir.OpPtrToInt, v.Args[0], ir.I64), b.Cast(ir.OpPtrToInt, base, ir.I64))
		return offset, b.And(b.Compare(ir.ULT, offset, bytes), b.Compare(ir.ULE, b.Add(offset, size), bytes))
	}
	shadow, shown, isWatched := b.Zero(ir.I64), b.Zero(ir.I64), b.Bool(false)
	for _, r := range c.regions {
		offset, inside := place(r.base, r.bytes)
		shadow = b.Select(inside, b.Add(b.Mul(offset, b.Int(ir.I64, shadowBytes)), b.Int(ir.I64, r.shadow)), shadow)
		shown, isWatched = b.Select(inside, offset, shown), b.Or(isWatched, inside)
	}
	if isObject { // outside it, the access is another kind of fault
		offset, inside := place(root.Args[0], wide(root.Args[1]))
		shown, isWatched = offset, b.And(isWatched, inside)
	}
	b.When(b.And(guardOf(b, v), isWatched), func() {
		subgroup, invocation := c.f.Params[subgroupParam], c.invocation()
		outcome := b.Call(c.touchFunc(), b.GEP(ir.I8, c.f.Params[arenaParam], shadow), size, i32(b, int(touchOf(v))),
			b.Add(b.Load(ir.I32, c.element(c.epochs, invocation), 0), i32(b, 1)), b.Load(ir.I32, c.element(c.clocks, subgroup), 0), invocation, subgroup)
		rival := b.And(outcome, i32(b, rivalMask))
		b.When(b.Compare(ir.NE, rival, i32(b, 0)), func() {
			format := "race: " + describeAccess(v) + " at byte %lld of a workgroup variable, with no barrier since invocation %lld used it"
			c.report(b, c.siteAt(v.Pos, abi.Race, format), invocation, shown, wide(b.Sub(rival, i32(b, 1))))
		})
		if touchOf(v)&touchReads != 0 && !c.mayBeInitialised(root) {
			b.When(b.Compare(ir.NE, b.And(outcome, i32(b, unwrittenBit)), i32(b, 0)), func() {
				format := "unwritten memory: " + describeAccess(v) + " at byte %lld of a workgroup variable, where nothing has been written"
				c.report(b, c.siteAt(v.Pos, abi.UnwrittenRead, format), invocation, shown, b.Zero(ir.I64))
			})
		}
	})
}

func (c *checker) mayBeInitialised(root *ir.Value) bool {
	if opOf(root).kind != opObject {
		return len(c.initialised) > 0
	}
	a := pass.Decompose(c.m, root.Args[0])
	return len(a.Terms) == 0 && slices.ContainsFunc(c.initialised, func(e extent) bool { return e.offset == a.Offset })
}
