package kernel

import (
	"math"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// lowDegree builds elementary functions of floats from polynomials with this
// many coefficients. They have no special cases, and no denormals.
type lowDegree int

// lowerDegree reports whether it found a function to replace.
func (k *Kernel) lowerDegree(degree int) (found bool) {
	k.Func.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		call := builtin.Of(v)
		if call == nil || v.Type.Scalar() != ir.F32 {
			return v
		}
		b.FloatFlags = 0
		unary, isPower := lowDegree(degree).function(call)
		switch {
		case unary != nil:
			found = true
			return unary(expr.Of(b, v.Args[0])).V
		// A whole exponent may come with a negative base.
		case isPower && (v.Args[1].Op != ir.OpConst || v.Args[1].Float() != math.Trunc(v.Args[1].Float())):
			found = true
			return lowDegree(degree).power(expr.Of(b, v.Args[0]), expr.Of(b, v.Args[1])).V
		}
		return v
	})
	return found
}

func (n lowDegree) function(call *builtin.Call) (unary func(expr.X) expr.X, isPower bool) {
	is := func(glsl spirv.GLSLOp, openCL ...spirv.OpenCLOp) bool {
		return call.Set == builtin.GLSL && spirv.GLSLOp(call.Code) == glsl ||
			call.Set == builtin.OpenCL && slices.Contains(openCL, spirv.OpenCLOp(call.Code))
	}
	switch {
	case is(spirv.GLSLExp2, spirv.OpenCLExp2, spirv.OpenCLNativeExp2, spirv.OpenCLHalfExp2):
		return n.exp2, false
	case is(spirv.GLSLExp, spirv.OpenCLExp, spirv.OpenCLNativeExp, spirv.OpenCLHalfExp):
		return func(x expr.X) expr.X { return n.exp2(x.Times(math.Log2E)) }, false
	case is(spirv.GLSLLog2, spirv.OpenCLLog2, spirv.OpenCLNativeLog2, spirv.OpenCLHalfLog2):
		return n.log2, false
	case is(spirv.GLSLLog, spirv.OpenCLLog, spirv.OpenCLNativeLog, spirv.OpenCLHalfLog):
		return func(x expr.X) expr.X { return n.log2(x).Times(math.Ln2) }, false
	case is(spirv.GLSLSin, spirv.OpenCLSin, spirv.OpenCLNativeSin, spirv.OpenCLHalfSin):
		return func(x expr.X) expr.X { return n.sinPi(x.Times(1 / math.Pi)) }, false
	case is(spirv.GLSLCos, spirv.OpenCLCos, spirv.OpenCLNativeCos, spirv.OpenCLHalfCos):
		return func(x expr.X) expr.X { return n.sinPi(x.TimesAdd(1/math.Pi, x.Num(0.5))) }, false
	case is(spirv.GLSLTanh, spirv.OpenCLTanh):
		return func(x expr.X) expr.X {
			return n.exp2(x.Abs().Times(2 * math.Log2E)).Plus(1).Under(2).From(1).CopySign(x)
		}, false
	}
	return nil, is(spirv.GLSLPow, spirv.OpenCLPow, spirv.OpenCLPowr, spirv.OpenCLNativePowr, spirv.OpenCLHalfPowr)
}

// nearest rounds a float of less than 2^22. The low bits of shifted are that integer.
func nearest(x expr.X) (shifted, remainder expr.X) {
	const shifter = 3 << 22
	shifted = x.Plus(shifter)
	return shifted.Bits(), x.Sub(shifted.Plus(-shifter))
}

func (n lowDegree) exp2(x expr.X) expr.X {
	x = x.Above(-125).Pick(x, x.Num(-125))
	whole, r := nearest(x.Below(127).Pick(x, x.Num(127)))
	q := n.polynomial(r, interval{-0.5, 0.5}, func(r float64) float64 { return math.Expm1(r*math.Ln2) / r })
	return q.MulAdd(r, r.Num(1)).Bits().Add(whole.Shl(23)).As(x.Type())
}

func (n lowDegree) log2(x expr.X) expr.X {
	shifted := x.Bits().Sub(x.Num(math.Sqrt2 / 2).Bits())
	f := x.Bits().Sub(shifted.Mask(^uint64(1<<23 - 1))).As(x.Type()).Plus(-1)
	q := n.polynomial(f, interval{math.Sqrt2/2 - 1, math.Sqrt2 - 1}, func(f float64) float64 { return math.Log1p(f) * math.Log2E / f })
	return q.MulAdd(f, shifted.Sar(23).ToFloat(ir.F32))
}

func (n lowDegree) power(x, y expr.X) expr.X { return n.exp2(y.Mul(n.log2(x.Abs()))) }

func (n lowDegree) sinPi(x expr.X) expr.X {
	whole, r := nearest(x)
	q := n.polynomial(r.Square(), interval{0, 0.25}, func(z float64) float64 { return math.Sin(math.Pi*math.Sqrt(z)) / math.Sqrt(z) })
	return q.Mul(r).Bits().Xor(whole.Shl(31)).As(x.Type())
}

type interval struct{ low, high float64 }

// polynomial agrees with f at Chebyshev's nodes, which is close to the best fit.
func (n lowDegree) polynomial(x expr.X, over interval, f func(float64) float64) expr.X {
	nodes, c := make([]float64, n), make([]float64, n)
	for i := range nodes {
		// The nudge keeps a node off zero, where f is 0/0.
		nodes[i] = (over.low+over.high)/2 + (over.high-over.low)/2*math.Cos(math.Pi*(float64(i)+0.5)/float64(n)) + 1e-9
		c[i] = f(nodes[i])
	}
	// Divided differences, then from Newton's form to powers of x (Björck and Pereyra, 1970).
	last := len(c) - 1
	for k := range last {
		for i := last; i > k; i-- {
			c[i] = (c[i] - c[i-1]) / (nodes[i] - nodes[i-k-1])
		}
	}
	for k := last - 1; k >= 0; k-- {
		for i := k; i < last; i++ {
			c[i] -= nodes[k] * c[i+1]
		}
	}
	sum := x.Num(c[last])
	for _, coefficient := range slices.Backward(c[:last]) {
		sum = sum.MulAdd(x, x.Num(coefficient))
	}
	return sum
}
