package builtin

import (
	"math"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// How far back a value's origins are followed.
const (
	maxDepth    = 6
	maxPhiEdges = 3
)

// floatRange holds every value that a float can have.
type floatRange struct {
	low, high float64
	mayBeNaN  bool
}

var (
	anyNumber = floatRange{math.Inf(-1), math.Inf(1), false}
	anyFloat  = floatRange{math.Inf(-1), math.Inf(1), true}
)

func (r floatRange) union(s floatRange) floatRange {
	return floatRange{min(r.low, s.low), max(r.high, s.high), r.mayBeNaN || s.mayBeNaN}
}

func (r floatRange) negated() floatRange { return floatRange{-r.high, -r.low, r.mayBeNaN} }

// maxNum is the range of the greater of two floats, where a NaN loses.
func (r floatRange) maxNum(s floatRange) floatRange {
	result := floatRange{max(r.low, s.low), max(r.high, s.high), r.mayBeNaN && s.mayBeNaN}
	if r.mayBeNaN {
		result.low = min(result.low, s.low)
	}
	if s.mayBeNaN {
		result.low = min(result.low, r.low)
	}
	return result
}

func (r floatRange) plus(s floatRange) floatRange {
	return floatRange{r.low + s.low, r.high + s.high, r.mayBeNaN || s.mayBeNaN}.rounded()
}

func (r floatRange) times(s floatRange) floatRange {
	a, b, c, d := r.low*s.low, r.low*s.high, r.high*s.low, r.high*s.high
	return floatRange{min(a, b, c, d), max(a, b, c, d), r.mayBeNaN || s.mayBeNaN}.rounded()
}

// rounded leaves room for one rounding to a float. Near infinity it gives up, since a NaN may come of that.
func (r floatRange) rounded() floatRange {
	const huge = 0x1p120
	if r.low > -huge && r.high < huge {
		margin := func(x float64) float64 { return math.Abs(x)*0x1p-22 + 0x1p-126 }
		return floatRange{r.low - margin(r.low), r.high + margin(r.high), r.mayBeNaN}
	}
	return anyFloat
}

// floatRanges holds the ranges that the instructions no longer show.
type floatRanges map[*ir.Value]floatRange

func (known floatRanges) of(v *ir.Value) floatRange { return known.within(v, maxDepth) }

func (known floatRanges) within(v *ir.Value, depth int) floatRange {
	v = v.Resolved()
	if r, ok := known[v]; ok {
		return r
	}
	if v.Op == ir.OpConst && !math.IsNaN(v.Float()) {
		return floatRange{v.Float(), v.Float(), false}
	}
	if depth == 0 || v.Type.Scalar().Bits < 32 {
		return anyFloat
	}
	arg := func(i int) floatRange { return known.within(v.Args[i], depth-1) }
	switch {
	case v.Op == ir.OpPhi:
		return known.ofPhi(v, depth)
	case v.Op == ir.OpSelect:
		return arg(1).union(arg(2))
	case v.IsIntrinsic(ir.ArithmeticFence):
		return arg(0)
	case v.Op == ir.OpFNeg:
		return arg(0).negated()
	case v.Op == ir.OpFAdd:
		return arg(0).plus(arg(1))
	case v.Op == ir.OpFSub:
		return arg(0).plus(arg(1).negated())
	case v.Op == ir.OpFMul:
		return arg(0).times(arg(1))
	case v.IsIntrinsic(ir.FMulAdd), v.IsIntrinsic(ir.FMA):
		return arg(0).times(arg(1)).plus(arg(2))
	case v.Op == ir.OpSIToFP:
		limit := math.Ldexp(1, v.Args[0].Type.Scalar().Bits-1)
		return floatRange{-limit, limit, false}.rounded()
	case v.Op == ir.OpUIToFP:
		return floatRange{0, math.Ldexp(1, v.Args[0].Type.Scalar().Bits), false}.rounded()
	case v.IsIntrinsic(ir.FAbs):
		r := arg(0)
		return floatRange{0, max(-r.low, r.high), r.mayBeNaN}
	case v.IsIntrinsic(ir.Floor), v.IsIntrinsic(ir.Ceil), v.IsIntrinsic(ir.FTrunc),
		v.IsIntrinsic(ir.Round), v.IsIntrinsic(ir.RoundEven):
		r := arg(0)
		return floatRange{math.Floor(r.low), math.Ceil(r.high), r.mayBeNaN}
	case v.IsIntrinsic(ir.MaxNum):
		return arg(0).maxNum(arg(1))
	case v.IsIntrinsic(ir.MinNum):
		return arg(0).negated().maxNum(arg(1).negated()).negated()
	}
	return anyFloat
}

// ofPhi proves by induction that a phi, such as a running maximum, is never a NaN.
func (known floatRanges) ofPhi(phi *ir.Value, depth int) floatRange {
	if len(phi.Args) > maxPhiEdges {
		return anyFloat
	}
	known[phi] = anyNumber
	defer delete(known, phi)
	for _, arg := range phi.Args {
		if known.within(arg, depth-1).mayBeNaN {
			return anyFloat
		}
	}
	return anyNumber
}
