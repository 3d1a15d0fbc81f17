package sanitize

import (
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// The shadow of a byte is a stamp for its last writes and one for its last reads.
// Accesses that nothing orders share a stamp.
const (
	stampEpoch    = 0  // i32; 0 if there has been no access
	stampClock    = 4  // i32
	stampLast     = 8  // i16: the latest invocation, plus one
	stampOther    = 10 // i16: another invocation, plus one, or 0
	stampSubgroup = 12 // i16; -1 if there were several
	stampAtomic   = 14 // i16: whether all were atomic
	stampBytes    = 16
	shadowBytes   = 2 * stampBytes
)

// touch is what an access does.
type touch uint8

const (
	touchReads touch = 1 << iota
	touchWrites
	touchAtomically
)

func touchOf(v *ir.Value) (t touch) {
	if v.Op != ir.OpLoad {
		t |= touchWrites
	}
	if v.Op != ir.OpStore && (v.Op != ir.OpAtomicRMW || ir.RMW(v.Imm) != ir.RMWXchg) {
		t |= touchReads
	}
	if v.Order != ir.NotAtomic {
		t |= touchAtomically
	}
	return t
}

// The outcome of a touch is an invocation that it races with, plus one, and a bit
// that says that a byte had never been written.
const (
	unwrittenBit = 1 << 16
	racerMask    = unwrittenBit - 1
)

// toucher builds the function that updates shadows.
type toucher struct {
	*ir.Builder
	epoch, clock, self, subgroup, isAtomic *ir.Value
}

// touchFunc takes a shadow, a count of bytes, a touch, and who does it when. It gives the outcome.
func (s *Sanitizer) touchFunc() *ir.Func {
	if s.touch != nil {
		return s.touch
	}
	f, b := s.helper("touch", ir.I32, ir.Ptr, ir.I64, ir.I32, ir.I32, ir.I32, ir.I32, ir.I32)
	does := func(what touch) *ir.Value { return b.Compare(ir.NE, b.And(f.Params[2], i32(b, int(what))), i32(b, 0)) }
	t := toucher{b, f.Params[3], f.Params[4], b.Resize(b.Add(f.Params[5], i32(b, 1)), ir.I16, false), b.Resize(f.Params[6], ir.I16, false), does(touchAtomically)}
	last := b.Loop([]*ir.Value{b.Zero(ir.I64), b.Zero(ir.I16), b.Bool(false)}, func(state []*ir.Value) ([]*ir.Value, *ir.Value) {
		writes := b.GEP(b.Array(ir.I8, shadowBytes), f.Params[0], state[0])
		reads := b.Offset(writes, stampBytes)
		unwritten := b.Or(state[2], b.Compare(ir.EQ, b.Load(ir.I32, writes, 0), i32(b, 0)))
		racer := b.Intrinsic(ir.UMax, t.racer(writes), pass.OrZero(b, does(touchWrites), ir.I16, func() *ir.Value { return t.racer(reads) }))
		t.stamp(b.Select(does(touchWrites), writes, reads))
		next := b.Add(state[0], b.Int(ir.I64, 1))
		return []*ir.Value{next, b.Intrinsic(ir.UMax, state[1], racer), unwritten}, b.Compare(ir.ULT, next, f.Params[1])
	})
	b.Ret(b.Or(b.Resize(last[1], ir.I32, false), b.Select(last[2], i32(b, unwrittenBit), i32(b, 0))))
	s.touch = f
	return f
}

func (t toucher) field(stamp *ir.Value, offset int64) *ir.Value {
	if offset < stampLast {
		return t.Load(ir.I32, t.Offset(stamp, offset), 0)
	}
	return t.Load(ir.I16, t.Offset(stamp, offset), 0)
}

// isUnordered returns whether no barrier lies between a stamp's accesses and this one.
func (t toucher) isUnordered(stamp *ir.Value) *ir.Value {
	subgroupMet := t.And(t.Compare(ir.EQ, t.field(stamp, stampSubgroup), t.subgroup), t.Compare(ir.NE, t.field(stamp, stampClock), t.clock))
	return t.And(t.Compare(ir.EQ, t.field(stamp, stampEpoch), t.epoch), t.Not(subgroupMet))
}

// another returns an invocation on a stamp that is not this one, plus one, or 0.
func (t toucher) another(stamp *ir.Value) *ir.Value {
	last := t.field(stamp, stampLast)
	return t.Select(t.Compare(ir.EQ, last, t.self), t.field(stamp, stampOther), last)
}

func (t toucher) allAtomic(stamp *ir.Value) *ir.Value {
	return t.And(t.isAtomic, t.Compare(ir.NE, t.field(stamp, stampAtomic), t.Zero(ir.I16)))
}

func (t toucher) racer(stamp *ir.Value) *ir.Value {
	return t.Select(t.And(t.isUnordered(stamp), t.Not(t.allAtomic(stamp))), t.another(stamp), t.Zero(ir.I16))
}

func (t toucher) stamp(stamp *ir.Value) {
	joins := t.isUnordered(stamp)
	other := t.Select(joins, t.another(stamp), t.Zero(ir.I16))
	isSpread := t.And(joins, t.Compare(ir.NE, t.field(stamp, stampSubgroup), t.subgroup))
	isAtomic := t.Select(joins, t.allAtomic(stamp), t.isAtomic)
	for _, field := range [...]struct {
		offset int64
		value  *ir.Value
	}{
		{stampEpoch, t.epoch}, {stampClock, t.clock}, {stampLast, t.self}, {stampOther, other},
		{stampSubgroup, t.Select(isSpread, t.Int(ir.I16, -1), t.subgroup)}, {stampAtomic, t.Cast(ir.OpZExt, isAtomic, ir.I16)},
	} {
		t.Store(t.Offset(stamp, field.offset), field.value, 0)
	}
}
