package builtin

import (
	"github.com/spirv2ll/spirv2ll/internal/builtin/fmath"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

var flushCall = NewInternal(Flush, "flush", pure)

// FlushDenormals appends a Flush of each component.
func FlushDenormals(b *ir.Builder, x *ir.Value) *ir.Value {
	members := b.Members(x)
	for i, member := range members {
		members[i] = b.Builtin(flushCall, member.Type, member)
	}
	return b.Compose(x.Type, members...)
}

func flushBody(x value) value { return fmath.FlushBelow(x, x.Type()) }

func flushRow() row { return of(alike(floats, 1), func(u *use) value { return flushBody(u.args[0]) }) }

// flushedValues holds what is known never to be a denormal.
type flushedValues struct {
	known map[*ir.Value]bool
	// byHardware says that the machine flushes floats and doubles, and that their arithmetic is hidden from folding.
	byHardware bool
}

func (f flushedValues) has(v *ir.Value, depth int) bool {
	v = v.Resolved()
	switch {
	case f.known[v], Of(v).Is(Flush), v.Op == ir.OpSIToFP, v.Op == ir.OpUIToFP:
		return true
	case v.Op == ir.OpConst:
		return !fmath.IsDenormal(v.Float(), v.Type)
	case v.IsFloatArithmetic():
		return f.byHardware && v.Type.Bits >= 32
	case depth == 0:
		return false
	}
	choices := v.Args
	switch {
	case v.Op == ir.OpPhi && len(choices) <= maxPhiEdges:
		f.known[v] = true // by induction
		defer delete(f.known, v)
	case v.Op == ir.OpSelect:
		choices = choices[1:]
	case v.Op == ir.OpFNeg, v.IsIntrinsic(ir.FAbs), v.IsIntrinsic(ir.ArithmeticFence),
		v.IsIntrinsic(ir.MinNum), v.IsIntrinsic(ir.MaxNum):
	default:
		return false
	}
	for _, choice := range choices {
		if !f.has(choice, depth-1) {
			return false
		}
	}
	return true
}
