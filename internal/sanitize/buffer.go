package sanitize

import (
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// Each word of a buffer has a stamp for its last write, and one for its first read since the last barrier between
// dispatches. abi.Shadows says where they are. A stamp is a workgroup's serial number, above these bits.
const (
	bufferBytes  = 1<<stampBytes - 1 // which of the word's were touched
	bufferAtomic = bufferBytes + 1
	bufferSerial = 1 << 32 / abi.MaxSerial
)

// Shadows is an abi.Shadows as a kernel has it, with its workgroup's serial number.
type Shadows struct {
	Base                   *ir.Value // an i64
	Unordered, First, Self *ir.Value
}

type bufferShadows struct {
	// mayBeOrdered says that workgroups may take turns by atomics, which the checks cannot follow.
	mayBeOrdered bool
}

func isOfBuffer(v *ir.Value) bool {
	return v.Op.IsAccess() && pass.SpaceOf(analysis.RootOf(v.Args[0])) == pass.GlobalSpace
}

func isShared(v *ir.Value) bool { return v.Order != ir.NotAtomic || v.Flags&ir.Volatile != 0 }

func readsWhatOthersWrite(f *ir.Func) bool {
	uses := analysis.CountUses(f)
	return analysis.Contains(f.Blocks, func(v *ir.Value) bool {
		return v.Op.IsAccess() && isShared(v) && v.Flags&ir.Private == 0 && uses[v.ID] > 0
	})
}

// watchBufferAccess sees only the first word of an access, which is where two that overlap nearly always meet.
func (c *checker) watchBufferAccess(v *ir.Value) {
	b := c.b
	s, isManaged := c.BufferShadows(b)
	if !isManaged {
		return
	}
	a, size := analysis.Decompose(b.Module, v.Args[0]), min(pass.StoredBytes(b.Module, v.AccessType()), stampBytes)
	offset, start := offsetOf(b, a), b.And(b.Cast(ir.OpPtrToInt, a.Root.Args[0], ir.I64), b.Int(ir.I64, abi.ShadowSpan-1))
	bytes, flags := i32(b, 1<<size-1), v.Flags&ir.Exact
	if size < stampBytes || analysis.GCD(a.StrideWithin(stampBytes), a.Offset) < stampBytes {
		place := b.Add(start, offset)
		bytes = b.And(b.Binary(ir.OpShl, bytes, b.And(b.Resize(place, ir.I32, false), i32(b, stampBytes-1))), i32(b, bufferBytes))
		a, start, flags = analysis.Address{Terms: []analysis.Term{{Index: b.And(place, b.Int(ir.I64, -stampBytes)), Stride: 1}}}, b.Zero(ir.I64), 0
	}
	shadowAt := func(distance int64) shadow {
		a.Root = b.Cast(ir.OpIntToPtr, b.Add(b.Add(s.Base, b.And(start, b.Int(ir.I64, -stampBytes))), b.Int(ir.I64, distance)), ir.Ptr)
		return shadow{b, pass.BuildAddress(b, a), flags}
	}
	b.When(b.And(pass.GuardOf(b.Module, v), b.Compare(ir.NE, s.Base, b.Zero(ir.I64))), func() {
		c.touchWord(v, s, shadowAt(0), shadowAt(abi.ShadowBytes/2), bytes, offset)
	})
}

func (c *checker) touchWord(v *ir.Value, s Shadows, written, read shadow, bytes, offset *ir.Value) {
	b := c.b
	stampOf := func(serial *ir.Value) *ir.Value { return b.Mul(serial, i32(b, bufferSerial)) }
	own, least, end := b.Or(stampOf(s.Self), bytes), stampOf(s.Unordered), stampOf(s.Self)
	if isShared(v) {
		own = b.Or(own, i32(b, bufferAtomic))
	}
	if c.buffers.mayBeOrdered {
		end = stampOf(s.First)
	}
	racer := i32(b, 0)
	raceWith := func(stamp *ir.Value) {
		races := b.And(b.Compare(ir.ULT, b.Sub(stamp, least), b.Sub(end, least)), c.has(b.And(stamp, bytes), bufferBytes))
		racer = b.Select(b.And(races, b.Not(c.has(b.And(stamp, own), bufferAtomic))), stamp, racer)
	}
	raceWith(written.load())
	firstRead := read.load()
	if writes(v) {
		raceWith(firstRead)
		written.store(own)
	} else {
		b.When(b.Compare(ir.ULT, firstRead, least), func() { read.store(own) })
	}
	b.When(b.Compare(ir.NE, racer, i32(b, 0)), func() {
		what, serial := describeAccess(v)+" at byte %lld of a buffer", b.Binary(ir.OpUDiv, racer, i32(b, bufferSerial))
		site := b.Select(b.Compare(ir.ULT, serial, s.First),
			c.siteAt(v.Pos, abi.MissingBarrier, "missing barrier: "+what+", with no barrier since an earlier dispatch used it"),
			c.siteAt(v.Pos, abi.BufferRace, "race: "+what+", which workgroup number %lld also uses"))
		c.report(c, b, site, offset, b.Resize(b.Sub(serial, s.First), ir.I64, false))
	})
}
