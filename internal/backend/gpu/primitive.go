package gpu

import (
	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// The methods in this file make a function a simt.Target.

func (k *function) LocalID(b *ir.Builder, d int) *ir.Value {
	switch {
	case d == simt.LinearIndex:
		row := b.Add(b.Mul(k.LocalID(b, 2), k.LocalSize(b, 1)), k.LocalID(b, 1))
		return b.Add(b.Mul(row, k.LocalSize(b, 0)), k.LocalID(b, 0))
	case k.bounds.Size[d] == 1:
		return i32(b, 0)
	}
	return k.Vendor.LocalID(b, d)
}

func (k *function) LocalSize(b *ir.Builder, d int) *ir.Value {
	if size := k.bounds.Size[d]; size != 0 {
		return i32(b, int(size))
	}
	return k.Vendor.LocalSize(b, d)
}

func (k *function) GroupID(b *ir.Builder, d int) *ir.Value { return k.Vendor.GroupID(b, d) }

func (k *function) Groups(b *ir.Builder, d int) *ir.Value { return k.Vendor.Groups(b, d) }

func (k *function) GlobalOffset(b *ir.Builder, d int) *ir.Value {
	if k.Shader || k.options.NoGlobalOffset {
		return b.Zero(ir.I64)
	}
	return k.Vendor.GlobalOffset(b, d)
}

// Dimensions is the launch's own count. CUDA's and HIP's launches always have
// three, so then it counts up to the last that has several invocations.
func (k *function) Dimensions(b *ir.Builder) *ir.Value {
	count := i32(b, 1)
	for d := 1; d < 3; d++ {
		isUsed := b.Compare(ir.UGT, b.Or(k.Groups(b, d), k.LocalSize(b, d)), i32(b, 1))
		count = b.Select(isUsed, i32(b, d+1), count)
	}
	launched := k.Vendor.Dimensions(b)
	return b.Select(b.Compare(ir.ULT, launched, i32(b, 3)), launched, count)
}

func (k *function) Lanes() int { return k.machine.Lanes }

func (k *function) Lane(b *ir.Builder) *ir.Value { return k.Vendor.Lane(b) }

func (k *function) SubgroupID(b *ir.Builder) *ir.Value {
	return b.Binary(ir.OpUDiv, k.LocalID(b, simt.LinearIndex), i32(b, k.Lanes()))
}

func (k *function) Classify(b *ir.Builder, pointer *ir.Value) (shared, private *ir.Value) {
	return k.Vendor.Classify(b, pointer)
}

func (k *function) Barrier(b *ir.Builder) {
	k.Vendor.WorkgroupBarrier(b, Fence{ir.ScopeWorkgroup, ir.AcquireRelease})
}

func (k *function) Scratch(*ir.Builder) *ir.Value {
	if k.scratch == nil {
		k.scratch = k.newWorkgroupMemory("scratch", simt.ScratchBytes*MaxInvocations, simt.ScratchBytes)
	}
	return k.scratch.Address
}

func (k *function) Ballot(b *ir.Builder, holds *ir.Value) *ir.Value {
	return k.Vendor.Ballot(b, k.lanes, holds)
}

func (k *function) All(b *ir.Builder, holds *ir.Value) *ir.Value {
	return b.Compare(ir.EQ, k.Ballot(b, b.Not(holds)), b.Zero(ir.I64))
}

// Shuffle moves a scalar a word at a time.
func (k *function) Shuffle(b *ir.Builder, x, lane *ir.Value) *ir.Value {
	lane = b.And(lane, i32(b, k.Lanes()-1))
	move := func(word *ir.Value) *ir.Value {
		return k.Vendor.Shuffle(b, k.lanes, pass.Reinterpret(b, word, ir.I32), lane)
	}
	if b.SizeOf(x.Type) <= 4 {
		return pass.Reinterpret(b, move(x), x.Type)
	}
	bits, half := pass.Reinterpret(b, x, ir.I64), b.Int(ir.I64, 32)
	low, high := b.Resize(move(bits), ir.I64, false), b.Resize(move(b.Binary(ir.OpLShr, bits, half)), ir.I64, false)
	return pass.Reinterpret(b, b.Or(b.Binary(ir.OpShl, high, half), low), x.Type)
}

// Combine reduces a full subgroup by a butterfly, and otherwise scans.
func (k *function) Combine(b *ir.Builder, how simt.Combination, x *ir.Value) *ir.Value {
	if how.Cluster == 0 {
		how.Cluster = k.Lanes()
	}
	active, lane := k.Ballot(b, b.Bool(true)), k.Lane(b)
	if how.Span != simt.AllLanes {
		return k.scan(b, how, x, active, lane)
	}
	return b.If(b.Compare(ir.EQ, active, lowBits(b, k.Lanes())), func() []*ir.Value {
		total := x
		for by := 1; by < how.Cluster; by *= 2 {
			total = how.Apply(b, total, k.Shuffle(b, total, b.Xor(lane, i32(b, by))))
		}
		return []*ir.Value{total}
	}, func() []*ir.Value { return []*ir.Value{k.scan(b, how, x, active, lane)} })[0]
}

func lowBits(b *ir.Builder, n int) *ir.Value { return b.Const(ir.I64, ^uint64(0)>>(64-n)) }

// scan works for any set of active lanes, and reads no other. Each lane links to
// the active one before it, and each round doubles the links' reach (Wyllie's
// pointer jumping). A lane that has none links to itself.
func (k *function) scan(b *ir.Builder, how simt.Combination, x, active, lane *ir.Value) *ir.Value {
	shifted := func(bits, by *ir.Value) *ir.Value { return b.Binary(ir.OpShl, bits, b.Resize(by, ir.I64, false)) }
	highest := func(bits *ir.Value) *ir.Value {
		return b.Sub(i32(b, 63), b.Resize(b.Intrinsic(ir.Ctlz, bits), ir.I32, false))
	}
	peers := b.And(active, shifted(lowBits(b, how.Cluster), b.And(lane, i32(b, k.Lanes()-how.Cluster))))
	earlier := b.And(peers, b.Not(shifted(b.Int(ir.I64, -1), lane)))
	rank := b.Resize(b.Intrinsic(ir.Ctpop, earlier), ir.I32, false)
	isFirst := b.Compare(ir.EQ, rank, i32(b, 0))
	previous := b.Select(isFirst, lane, highest(earlier))
	for reach, link := 1, previous; reach < how.Cluster; reach *= 2 {
		x = b.Select(b.Compare(ir.UGE, rank, i32(b, reach)), how.Apply(b, k.Shuffle(b, x, link), x), x)
		if 2*reach < how.Cluster {
			link = k.Shuffle(b, link, link)
		}
	}
	switch how.Span {
	case simt.AllLanes:
		return k.Shuffle(b, x, highest(peers))
	case simt.BeforeOwn:
		return b.Select(isFirst, how.Identity(b.Module, x.Type), k.Shuffle(b, x, previous))
	}
	return x
}
