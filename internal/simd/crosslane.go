package simd

import (
	"math/bits"

	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

func picks(n int, source func(i int) int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = source(i)
	}
	return list
}

// slice returns n of a vector's elements.
func slice(b *ir.Builder, x *ir.Value, first, n int) *ir.Value {
	return b.Shuffle(x, nil, picks(n, func(i int) int { return first + i }))
}

// concat joins vectors of one type.
func concat(b *ir.Builder, parts []*ir.Value) *ir.Value {
	if len(parts) == 1 {
		return parts[0]
	}
	half := CeilPowerOfTwo(len(parts)) / 2
	low, high := concat(b, parts[:half]), concat(b, parts[half:])
	n, total := low.Type.Len, low.Type.Len+high.Type.Len
	if high.Type.Len < n {
		high = b.Shuffle(high, nil, picks(n, func(i int) int { return min(i, high.Type.Len-1) }))
	}
	return b.Shuffle(low, high, picks(total, func(i int) int { return i }))
}

func (w *widener) shuffle(x, source *ir.Value) *wide {
	b, last := w.b, w.width()-1
	if w.IsUniform(x) {
		return w.get(x)
	}
	lanes := w.vector(x)
	if w.IsUniform(source) {
		return uniformly(b.Emit(ir.OpExtractElement, x.Type, lanes, b.And(w.scalar(source, 0), i32(b, last))))
	}
	sources := b.And(w.vector(source), b.Int(w.vectorType(ir.I32), int64(last)))
	if sources.IsConstant() {
		return &wide{vector: b.Shuffle(lanes, nil, picks(w.width(), func(i int) int { return int(b.Extract(sources, i).Imm) }))}
	}
	if x.Type != ir.I1 && int(b.SizeOf(lanes.Type))*8 > w.f.Machine.Bits {
		w.permutedLanes += w.width()
		if w.permutedLanes > mostPermutedLanes {
			return &wide{vector: w.permuteInLoop(lanes, sources)}
		}
	}
	return &wide{vector: w.permute(lanes, sources)}
}

// mostPermutedLanes is a function's budget for permuting more than a register. LLVM moves each lane through
// the stack, and its time to schedule a block of such moves grows steeply.
const mostPermutedLanes = 64

func (w *widener) permuteInLoop(x, sources *ir.Value) *ir.Value {
	b, t := w.b, x.Type.Elem
	from, indices, results := w.spill(x, 0), w.spill(sources, 1), w.spill(b.Zero(x.Type), -1)
	b.For(b.Int(ir.I64, int64(w.width())), func(lane *ir.Value) {
		source := b.Load(ir.I32, b.GEP(ir.I32, indices, lane), 0)
		b.Store(b.GEP(t, results, lane), b.Load(t, b.GEP(t, from, source), 0), 0)
	})
	return b.Load(x.Type, results, int64(results.Align))
}

// combine reduces or scans the masked lanes. A reduction of all gives a scalar.
func (w *widener) combine(o simt.Combination, x, mask *ir.Value) *ir.Value {
	b, n, c := w.b, w.width(), o.Combiner
	identity := c.Identity(b.Module, x.Type)
	if n == 1 && o.Span == simt.BeforeOwn {
		return identity
	}
	neutral := identity
	if c.Op == ir.OpFAdd {
		neutral = b.FNeg(identity) // adding +0 would lose the sign of -0
	}
	x = b.Select(mask, x, neutral)
	// shifted moves each lane up, and fills in from below.
	shifted := func(by int, fill *ir.Value) *ir.Value {
		return b.Shuffle(fill, x, picks(n, func(i int) int { return n + i - by }))
	}
	switch {
	case o.Span != simt.AllLanes:
		if o.Span == simt.BeforeOwn {
			x = shifted(1, identity)
		}
		for by := 1; by < n; by *= 2 {
			x = c.Apply(b, shifted(by, neutral), x)
		}
	case o.Cluster != 0:
		for by := 1; by < o.Cluster; by *= 2 {
			x = c.Apply(b, x, b.Shuffle(x, nil, picks(n, func(i int) int { return i ^ by })))
		}
	default:
		for n /= 2; n > 1; n /= 2 {
			x = c.Apply(b, slice(b, x, 0, n), slice(b, x, n, n))
		}
		if n == 1 {
			x = c.Apply(b, b.Extract(x, 0), b.Extract(x, 1))
		}
	}
	return x
}

// temporary names a stack slot that holds a vector while its lanes are visited.
type temporary struct {
	t        *ir.Type
	position int
}

func (w *widener) spill(x *ir.Value, position int) *ir.Value {
	key := temporary{x.Type, position}
	if w.temps[key] == nil {
		w.temps[key] = w.b.Alloca(x.Type)
		w.temps[key].Align = min(w.temps[key].Align, CacheLine)
	}
	w.b.Store(w.temps[key], x, int64(w.temps[key].Align))
	return w.temps[key]
}

// eachLane runs a scalar operation on v's arguments for each lane of a mask, in order.
// Other lanes get zero.
func (w *widener) eachLane(v, mask *ir.Value, operate func(args []*ir.Value) *ir.Value) *wide {
	b := w.b
	operands := v.Args
	if v.Guard() != nil {
		operands = operands[:len(operands)-1]
	}
	readers := make([]laneReader, len(operands))
	for i, arg := range operands {
		readers[i] = w.laneReader(arg, i)
	}
	visit := func(lane *ir.Value) *ir.Value {
		args := make([]*ir.Value, len(readers))
		for i, read := range readers {
			args[i] = read(lane)
		}
		return operate(args)
	}
	if w.lanes == 1 {
		return uniformly(pass.OrZero(b, mask, v.Type, func() *ir.Value { return visit(nil) }))
	}
	var results *ir.Value
	if w.uses[v.ID] > 0 {
		results = w.spill(b.Zero(w.vectorType(v.Type)), -1)
	}
	forLanes := w.forLanes
	if v.Op == ir.OpAtomicRMW && v.Flags&ir.Private != 0 { // one instruction, less than the loop round it
		forLanes = w.forLanesUnrolled
	}
	forLanes(mask, func(lane *ir.Value) {
		if result := visit(lane); results != nil {
			b.Store(b.GEP(v.Type, results, lane), result, 0)
		}
	})
	if results == nil {
		return nil
	}
	return &wide{vector: b.Load(results.Elem, results, int64(results.Align))}
}

// laneReader returns a way to read any one lane of a value.
func (w *widener) laneReader(v *ir.Value, position int) laneReader {
	b := w.b
	if w.IsUniform(v) {
		return func(*ir.Value) *ir.Value { return w.scalar(v, 0) }
	}
	if base, index, scale := w.indexed(v); v.Type.IsPointer() && base != nil {
		indices := w.spill(index, position)
		return func(lane *ir.Value) *ir.Value {
			return scaledGEP(b, base, scale, b.Load(index.Type.Elem, b.GEP(index.Type.Elem, indices, lane), 0))
		}
	}
	lanes := w.spill(w.vector(v), position)
	return func(lane *ir.Value) *ir.Value { return b.Load(v.Type, b.GEP(v.Type, lanes, lane), 0) }
}

// forLanes builds a loop over the lanes of a mask.
func (w *widener) forLanes(mask *ir.Value, visit func(lane *ir.Value)) {
	b := w.b
	all := b.Resize(w.bits(mask), ir.I64, false)
	zero := b.Zero(ir.I64)
	b.When(b.Compare(ir.NE, all, zero), func() {
		b.Loop([]*ir.Value{all}, func(left []*ir.Value) ([]*ir.Value, *ir.Value) {
			visit(b.Intrinsic(ir.Cttz, left[0]))
			rest := b.And(left[0], b.Sub(left[0], b.Int(ir.I64, 1)))
			return []*ir.Value{rest}, b.Compare(ir.NE, rest, zero)
		})
	})
}

// forLanesUnrolled is forLanes with several lanes to an iteration, if all are known to be on.
func (w *widener) forLanesUnrolled(mask *ir.Value, visit func(lane *ir.Value)) {
	b, step := w.b, int64(min(w.width(), 8))
	if !mask.Is(-1) {
		w.forLanes(mask, visit)
		return
	}
	b.For(b.Int(ir.I64, int64(w.lanes)/step), func(round *ir.Value) {
		for i := range step {
			visit(b.Add(b.Mul(round, b.Int(ir.I64, step)), b.Int(ir.I64, i)))
		}
	})
}

// CeilPowerOfTwo rounds a positive number up.
func CeilPowerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }
