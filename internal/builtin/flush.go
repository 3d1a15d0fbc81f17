package builtin

import (
	"github.com/spirv2ll/spirv2ll/internal/builtin/fmath"
	"github.com/spirv2ll/spirv2ll/llvmgen"
)

var flushCall = NewInternal(Flush, "flush", pure)

// FlushDenormal appends a Flush of a scalar.
func FlushDenormal(b *llvmgen.Builder, x *llvmgen.Value) *llvmgen.Value {
	return b.Builtin(flushCall, x.Type, x)
}

func flushBody(x value) value { return fmath.FlushBelow(x, x.Type()) }

func flushRow() row { return of(alike(floats, 1), func(u *use) value { return flushBody(u.args[0]) }) }

// flushedValues holds what is known never to be a denormal.
type flushedValues map[*llvmgen.Value]bool

func (known flushedValues) has(v *llvmgen.Value, depth int) bool {
	v = v.Resolved()
	switch {
	case known[v], Of(v).Is(Flush), v.Op == llvmgen.OpSIToFP, v.Op == llvmgen.OpUIToFP:
		return true
	case v.Op == llvmgen.OpConst:
		return !fmath.IsDenormal(v.Float(), v.Type)
	case depth == 0:
		return false
	}
	choices := v.Args
	switch {
	case v.Op == llvmgen.OpPhi && len(choices) <= maxPhiEdges:
		known[v] = true // by induction
		defer delete(known, v)
	case v.Op == llvmgen.OpSelect:
		choices = choices[1:]
	case v.Op == llvmgen.OpFNeg, v.IsIntrinsic(llvmgen.FAbs), v.IsIntrinsic(llvmgen.MinNum), v.IsIntrinsic(llvmgen.MaxNum):
	default:
		return false
	}
	for _, choice := range choices {
		if !known.has(choice, depth-1) {
			return false
		}
	}
	return true
}
