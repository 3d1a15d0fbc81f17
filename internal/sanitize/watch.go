package sanitize

import (
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// Memory has shadows that say who last read and wrote it, and when. A shadow's address has the
// form of its access's, and the checks are plain loads and stores, so they run on lanes as the kernel does.

type checker struct {
	*Sanitizer
	Target
	b *ir.Builder
	// These are the invocation's variables. Its epoch counts the workgroup's barriers from 1, and its clock the subgroup's.
	epoch, clock *ir.Value
	// hasDiverged is a word that the workgroup shares.
	hasDiverged *ir.Value

	workgroup workgroupShadows
	buffers   bufferShadows
}

// Watch adds the checks to a scalar function whose accesses are guarded, and whose objects are still marked. isBarrier holds
// for the workgroup's barriers, and isSubgroupBarrier for builtins that stand for a subgroup's, which it removes.
func (s *Sanitizer) Watch(f *ir.Func, t Target, isBarrier, isSubgroupBarrier func(*ir.Value) bool) {
	c := &checker{Sanitizer: s, Target: t}
	f.SortBlocks()
	c.workgroup.granule, c.workgroup.hasClocks = granuleOf(f), analysis.Contains(f.Blocks, isSubgroupBarrier)
	c.workgroup.mayRace = nearWrites(f, isBarrier)
	c.buffers.mayBeOrdered = readsWhatOthersWrite(f)
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		c.b = b
		if c.epoch == nil {
			c.start()
		}
		switch {
		case mayBeOfWorkgroup(v):
			c.watchWorkgroupAccess(v)
		case isOfBuffer(v):
			c.watchBufferAccess(v)
		case isBarrier(v):
			c.barrier(v)
			return nil
		case isSubgroupBarrier(v):
			c.increment(c.clock)
			return nil
		}
		return v
	})
	pass.Promote(f)
	pass.Simplify(f)
}

func (c *checker) start() {
	c.epoch, c.clock = c.b.Alloca(ir.I32), c.b.Alloca(ir.I32)
	c.increment(c.epoch)
	c.reserveShadows()
	c.hasDiverged = c.Cleared(c.b, 4, nil)
}

func (c *checker) increment(counter *ir.Value) *ir.Value {
	next := c.b.Add(c.b.Load(ir.I32, counter, 0), i32(c.b, 1))
	c.b.Store(counter, next, 0)
	return next
}

func private(v *ir.Value) *ir.Value {
	v.Flags |= ir.Private | ir.Safe
	return v
}

// barrier counts who comes to this very barrier, and then expects a multiple of the workgroup.
func (c *checker) barrier(v *ir.Value) {
	b := c.b
	// Two counters take turns: one subgroup may come again before another has looked.
	counter := b.GEP(ir.I32, c.Cleared(b, 8, nil), b.And(c.increment(c.epoch), i32(b, 1)))
	arrival := private(b.Emit(ir.OpAtomicRMW, ir.I32, counter, i32(b, 1)))
	arrival.Imm, arrival.Order, arrival.Align = uint64(ir.RMWAdd), ir.Monotonic, 4
	b.Like(v, ir.Void)
	all := simt.Invocations(c, b)
	came := b.Binary(ir.OpURem, private(b.Load(ir.I32, counter, 0)), all)
	b.When(b.Compare(ir.NE, came, i32(b, 0)), func() {
		b.When(b.Compare(ir.EQ, private(b.Load(ir.I32, c.hasDiverged, 0)), i32(b, 0)), func() { // what follows the first means little
			private(b.Store(c.hasDiverged, i32(b, 1), 0))
			c.find(v, abi.DivergentBarrier, "divergent barrier: %lld of the workgroup's %lld invocations reach it", came, all)
		})
	})
}

func (c *checker) find(v *ir.Value, kind abi.FindingKind, format string, first, second *ir.Value) {
	c.report(c, c.b, c.siteAt(v.Pos, kind, format), c.b.Resize(first, ir.I64, false), c.b.Resize(second, ir.I64, false))
}

func writes(v *ir.Value) bool { return v.Op != ir.OpLoad }

func reads(v *ir.Value) bool {
	return v.Op != ir.OpStore && (v.Op != ir.OpAtomicRMW || ir.RMW(v.Imm) != ir.RMWXchg)
}

func (c *checker) has(word *ir.Value, bits int) *ir.Value {
	return c.b.Compare(ir.NE, c.b.And(word, i32(c.b, bits)), i32(c.b, 0))
}

// shadow is the word of each lane's access in one of the shadows.
type shadow struct {
	b       *ir.Builder
	address *ir.Value
	flags   ir.Flags
}

func (s shadow) load() *ir.Value {
	v := s.b.Load(ir.I32, s.address, 4)
	v.Flags = s.flags
	return v
}

func (s shadow) store(word *ir.Value) { s.b.Store(s.address, word, 4).Flags = s.flags }

// offsetOf builds an address's distance from its root.
func offsetOf(b *ir.Builder, a analysis.Address) *ir.Value { return new(pass.Extent).OffsetOf(b, a) }
