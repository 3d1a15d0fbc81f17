// Package fmath builds the floating-point library: elementary functions,
// operations on exponents, and conversions with rounding modes.
//
// The elementary functions take a scalar float or double, and need a builder
// without fast-math flags. They meet OpenCL's bounds, with its special cases
// and denormals, whether or not the machine fuses llvm.fmuladd. Those named
// Relaxed meet Vulkan's. None makes poison or reads out of bounds on any input.
package fmath

//go:generate go run ../../../tools/genmath coefficients_gen.go

import (
	"math"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

type value = expr.X

// format is the layout of a floating-point type.
type format struct{ fraction, bias int }

func formatOf(t *ir.Type) format {
	switch t.Scalar() {
	case ir.F16:
		return format{10, 15}
	case ir.BF16:
		return format{7, 127}
	case ir.F32:
		return format{23, 127}
	}
	return format{52, 1023}
}

func (f format) fractionMask() uint64 { return 1<<f.fraction - 1 }

func (f format) infinityBits() uint64 { return uint64(2*f.bias+1) << f.fraction }

func (f format) leastNormal() float64 { return math.Ldexp(1, 1-f.bias) }

// bySize chooses by x's type.
func bySize[T any](x value, single, double T) T {
	if x.Width() == 64 {
		return double
	}
	return single
}

// polynomial evaluates by Horner's rule, which takes the fewest instructions.
func polynomial(x value, coefficients []float64) value {
	last := len(coefficients) - 1
	sum := x.Num(coefficients[last])
	for _, c := range slices.Backward(coefficients[:last]) {
		sum = sum.MulAdd(x, x.Num(c))
	}
	return sum
}

// oddPolynomial is x + x·z·q(z), where z is x².
func oddPolynomial(x, z value, q []float64) value { return x.Mul(z).MulAdd(polynomial(z, q), x) }

// subtractMultiple is x - n·c for a constant in parts (Cody and Waite).
func subtractMultiple(x, n value, parts []float64) value {
	for _, part := range parts {
		x = n.TimesAdd(-part, x)
	}
	return x
}

func infinity() float64 { return math.Inf(1) }

func nanWhere(cond, x value) value { return x.Unless(cond, math.NaN()) }
