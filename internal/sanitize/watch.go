package sanitize

import (
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// Checks are calls that each invocation makes at its barriers and at its accesses
// to workgroup memory. An invocation's epoch counts the barriers that it has come
// to, and a subgroup's clock counts its own. Each byte has a shadow that tells who
// last read and wrote it, and when: see shadow.go.

// maxWatchedBytes is how much is watched of each piece of memory that the dispatch sizes.
const maxWatchedBytes = 128 << 10

type checker struct {
	*Sanitizer
	Target
	b *ir.Builder
	// An i32 for each invocation, one for each subgroup, and two meetings.
	epochs, clocks, meetings *ir.Value
	regions                  []watched
	barriers                 int
}

// Region is a piece of workgroup memory. Its size is an i64.
type Region struct {
	Base *ir.Value
	Size func(*ir.Builder) *ir.Value
}

type watched struct{ base, bytes, shadow *ir.Value }

// Watch adds the checks to a scalar function whose objects are marked. isBarrier holds for the workgroup's
// barriers, and isSubgroupBarrier for builtins that stand for a subgroup's, which it removes.
func (s *Sanitizer) Watch(f *ir.Func, t Target, isBarrier, isSubgroupBarrier func(*ir.Value) bool) {
	c := &checker{Sanitizer: s, Target: t}
	f.SortBlocks()
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		c.b = b
		if c.epochs == nil {
			c.reserve()
		}
		switch {
		case v.Op.IsAccess():
			c.access(v)
		case isBarrier(v):
			c.barrier(v)
			return nil
		case isSubgroupBarrier(v):
			c.increment(b.GEP(ir.I32, c.clocks, c.Subgroup(b)))
			return nil
		}
		return v
	})
}

func (c *checker) reserve() {
	for _, r := range c.WorkgroupMemory(c.b) {
		size, most := r.Size, int64(maxWatchedBytes)
		if bytes := size(c.b); bytes.Op == ir.OpConst {
			most = bytes.Signed()
		}
		bytes := func(b *ir.Builder) *ir.Value { return b.Intrinsic(ir.UMin, size(b), b.Int(ir.I64, most)) }
		shadow := c.Cleared(c.b, most*shadowBytes, func(b *ir.Builder) *ir.Value { return b.Mul(bytes(b), b.Int(ir.I64, shadowBytes)) })
		c.regions = append(c.regions, watched{r.Base, bytes(c.b), shadow})
	}
	c.epochs, c.clocks = c.Cleared(c.b, 4*abi.MaxInvocations, nil), c.Cleared(c.b, 4*abi.MaxInvocations, nil)
	c.meetings = c.Cleared(c.b, 2*meetingBytes, nil)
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
	epoch := c.increment(b.GEP(ir.I32, c.epochs, c.LocalID(b, simt.LinearIndex)))
	// Two meetings take turns: one subgroup may come to the next before another has looked.
	meeting := b.GEP(b.Array(ir.I8, meetingBytes), c.meetings, b.And(epoch, i32(b, 1)))
	meet := func(arracers int) *ir.Value {
		return b.Call(c.meetFunc(), meeting, epoch, i32(b, c.barriers), i32(b, arracers))
	}
	meet(1)
	b.Like(v, ir.Void)
	came, all := meet(0), simt.Invocations(c, b)
	// Those who came to another barrier than the first leave the telling to its visitors.
	b.When(b.And(b.Compare(ir.NE, came, all), b.Compare(ir.NE, came, i32(b, 0))), func() {
		site := c.siteAt(v.Pos, abi.DivergentBarrier, "divergent barrier: %lld of the workgroup's %lld invocations reach it")
		c.report(c, b, site, b.Resize(came, ir.I64, false), b.Resize(all, ir.I64, false))
	})
}

// A meeting is an epoch, the first barrier that was reached in it, and how many have come there.
const meetingBytes = 12

// meetFunc adds arracers to a meeting and gives their count, or 0 at another barrier.
func (s *Sanitizer) meetFunc() *ir.Func {
	if s.meet != nil {
		return s.meet
	}
	f, b := s.helper("meet", ir.I32, ir.Ptr, ir.I32, ir.I32, ir.I32)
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
	s.meet = f
	return f
}

func (c *checker) access(v *ir.Value) {
	b, root := c.b, analysis.RootOf(v.Args[0])
	isObject := pass.IsMark(root)
	if root.Op == ir.OpAlloca || root.Global() != nil || isObject && pass.SpaceOf(root) != pass.ThreadSpace || v.Flags&ir.Invariant != 0 {
		return
	}
	size, wide := b.Int(ir.I64, pass.StoredBytes(b.Module, v.AccessType())), func(x *ir.Value) *ir.Value { return b.Resize(x, ir.I64, false) }
	place := func(base, bytes *ir.Value) (offset, inside *ir.Value) {
		offset = b.Sub(b.Cast(ir.OpPtrToInt, v.Args[0], ir.I64), b.Cast(ir.OpPtrToInt, base, ir.I64))
		return offset, b.And(b.Compare(ir.ULT, offset, bytes), b.Compare(ir.ULE, b.Add(offset, size), bytes))
	}
	shadow, shown, isWatched := c.regions[0].shadow, b.Zero(ir.I64), b.Bool(false)
	for _, r := range c.regions {
		offset, inside := place(r.base, r.bytes)
		shadow = b.Select(inside, b.GEP(b.Array(ir.I8, shadowBytes), r.shadow, offset), shadow)
		shown, isWatched = b.Select(inside, offset, shown), b.Or(isWatched, inside)
	}
	if isObject { // outside it, the access is another kind of fault
		offset, inside := place(root.Args[0], wide(root.Args[1]))
		shown, isWatched = offset, b.And(isWatched, inside)
	}
	b.When(b.And(pass.GuardOf(b.Module, v), isWatched), func() {
		subgroup, invocation := c.Subgroup(b), c.LocalID(b, simt.LinearIndex)
		outcome := b.Call(c.touchFunc(), shadow, size, i32(b, int(touchOf(v))),
			b.Add(b.Load(ir.I32, b.GEP(ir.I32, c.epochs, invocation), 0), i32(b, 1)), b.Load(ir.I32, b.GEP(ir.I32, c.clocks, subgroup), 0), invocation, subgroup)
		racer := b.And(outcome, i32(b, racerMask))
		b.When(b.Compare(ir.NE, racer, i32(b, 0)), func() {
			format := "race: " + describeAccess(v) + " at byte %lld of a workgroup variable, with no barrier since invocation %lld used it"
			c.report(c, b, c.siteAt(v.Pos, abi.Race, format), shown, wide(b.Sub(racer, i32(b, 1))))
		})
		if touchOf(v)&touchReads != 0 && !c.IsInitialised(root) {
			b.When(b.Compare(ir.NE, b.And(outcome, i32(b, unwrittenBit)), i32(b, 0)), func() {
				format := "unwritten memory: " + describeAccess(v) + " at byte %lld of a workgroup variable, where nothing has been written"
				c.report(c, b, c.siteAt(v.Pos, abi.UnwrittenRead, format), shown, b.Zero(ir.I64))
			})
		}
	})
}
