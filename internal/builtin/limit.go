package builtin

import (
	"math"

	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// A Limiter rewrites one function's minima, maxima, saturating conversions and flushes
// as comparisons and selects, less those that the operands' origins make needless.
// LLVM's own go lane by lane on x86, or treat zeros and NaNs as the machine does.
type Limiter struct {
	// Saturates says that the machine converts a float to an integer of its width as GPUs do.
	Saturates bool
	// Flushes is [lower.Entry.FlushesInHardware].
	Flushes bool
	ranges  floatRanges
	flushed flushedValues
}

// Rewrite builds the replacement of v, or returns v if it is another instruction.
func (l *Limiter) Rewrite(b *ir.Builder, v *ir.Value) *ir.Value {
	if l.ranges == nil {
		l.ranges, l.flushed = floatRanges{}, flushedValues{map[*ir.Value]bool{}, l.Flushes}
	}
	if Of(v).Is(Flush) {
		return l.flush(b, v.Args[0])
	}
	if v.Op != ir.OpIntrinsic {
		return v
	}
	switch ir.Intrinsic(v.Imm) {
	case ir.MinNum:
		return l.extremum(b, v, value.Min)
	case ir.MaxNum:
		return l.extremum(b, v, value.Max)
	case ir.FPToSISat:
		return l.convert(b, v, true)
	case ir.FPToUISat:
		return l.convert(b, v, false)
	}
	return v
}

func (l *Limiter) flush(b *ir.Builder, x *ir.Value) *ir.Value {
	if l.flushed.has(x, maxDepth) {
		return x
	}
	result := flushBody(expr.Of(b, x)).V
	l.flushed.known[result] = true
	return result
}

// extremum takes a pick that gives its first operand if either is a NaN, which is one instruction on x86.
func (l *Limiter) extremum(b *ir.Builder, v *ir.Value, pick func(x, y value) value) *ir.Value {
	x, y := expr.Of(b, v.Args[0]), expr.Of(b, v.Args[1])
	var result value
	switch {
	case !l.ranges.of(x.V).mayBeNaN:
		result = pick(x, y)
	case !l.ranges.of(y.V).mayBeNaN:
		result = pick(y, x)
	default:
		result = x.IsNaN().Pick(y, pick(x, y))
	}
	l.ranges[result.V] = l.ranges.of(v)
	return result.V
}

func (l *Limiter) convert(b *ir.Builder, v *ir.Value, signed bool) *ir.Value {
	r, x, width := l.ranges.of(v.Args[0]), widened(expr.Of(b, v.Args[0])), v.Type.Scalar().Bits
	if l.Saturates && width == x.Width() {
		return b.Like(v, v.Type, x.V)
	}
	magnitudeBits, low := width, 0.0
	if signed {
		magnitudeBits, low = width-1, -math.Ldexp(1, width-1)
	}
	limit, inside := math.Ldexp(1, magnitudeBits), x
	if r.mayBeNaN || r.low < low && r.low <= low-1 {
		inside = x.Num(low).Max(x)
	}
	// Where the greatest integer is a float, the float can be limited.
	isExact := magnitudeBits <= 24 || magnitudeBits <= 53 && x.Width() == 64
	if isExact && r.high >= limit {
		inside = x.Num(limit - 1).Min(inside)
	}
	// Machines convert to 32 or 64 bits, and best to signed ones.
	carrier, op := ir.I32, ir.OpFPToSI
	if width > 32 {
		carrier = ir.I64
	}
	if magnitudeBits == carrier.Bits && r.high >= limit/2 {
		op = ir.OpFPToUI
	}
	n := x.With(b.Freeze(b.Cast(op, inside.V, v.Type.WithScalar(carrier))))
	if !isExact && r.high >= limit {
		n = x.Ge(x.Num(limit)).Pick(n.Pattern(1<<magnitudeBits-1), n)
	}
	if signed && r.mayBeNaN {
		n = n.Unless(x.IsNaN(), 0)
	}
	return n.Resize(v.Type, false).V
}
