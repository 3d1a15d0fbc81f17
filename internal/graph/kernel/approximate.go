package kernel

import (
	"errors"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Approximation has the fields of the graph package's, which converts to it.
type Approximation struct {
	FastMath   bool `json:"fast_math,omitempty"`
	MathDegree int  `json:"math_degree,omitempty"`
	Half       bool `json:"half,omitempty"`
	Perforate  int  `json:"perforate,omitempty"`
	Sample     int  `json:"sample,omitempty"`
}

// ErrNoEffect is wrapped by the error for an approximation that finds nothing to change.
var ErrNoEffect = errors.New("nothing to approximate")

var nativeMath = map[spirv.OpenCLOp]spirv.OpenCLOp{
	spirv.OpenCLSin: spirv.OpenCLNativeSin, spirv.OpenCLCos: spirv.OpenCLNativeCos, spirv.OpenCLTan: spirv.OpenCLNativeTan,
	spirv.OpenCLExp: spirv.OpenCLNativeExp, spirv.OpenCLLog: spirv.OpenCLNativeLog, spirv.OpenCLPowr: spirv.OpenCLNativePowr,
}

// useNativeMath gives OpenCL's functions Vulkan's precision. It reports whether
// the kernel does arithmetic on floats at all.
func (k *Kernel) useNativeMath() (hasFloats bool) {
	for _, b := range k.Func.Blocks {
		for _, v := range b.Values {
			call := builtin.Of(v)
			hasFloats = hasFloats || v.Type.IsFloat() && (v.Op.IsBinary() || v.Op == ir.OpIntrinsic || call != nil)
			if call == nil || call.Set != builtin.OpenCL || v.Type.Scalar() != ir.F32 {
				continue
			}
			if native, ok := nativeMath[spirv.OpenCLOp(call.Code)]; ok {
				v.Ref = builtin.New(builtin.OpenCL, uint32(native))
			}
		}
	}
	return hasFloats
}

// relax multiplies by the reciprocals of constants, lets every product join a
// sum, and drops the care for NaN in minima and maxima.
func relax(f *ir.Func) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		b.FloatFlags = ir.Contract
		switch {
		case v.Op == ir.OpFDiv && v.Args[1].Op == ir.OpConst:
			return b.FMul(v.Args[0], b.Float(v.Type, 1/v.Args[1].Float()))
		case v.IsIntrinsic(ir.MinNum):
			return b.Select(b.Compare(ir.FOLT, v.Args[0], v.Args[1]), v.Args[0], v.Args[1])
		case v.IsIntrinsic(ir.MaxNum):
			return b.Select(b.Compare(ir.FOGT, v.Args[0], v.Args[1]), v.Args[0], v.Args[1])
		case v.Op.IsBinary() && v.Type.IsFloat():
			v.Flags |= ir.Contract
		}
		return v
	})
	pass.FuseMultiplyAdds(f)
}

// HoldsFloats reports whether the kernel uses a buffer as an array of floats, and in no other way.
func (k *Kernel) HoldsFloats(buffer *Buffer) bool {
	t := k.trailOf(buffer)
	return t.isPlain() && buffer.Bytes%4 == 0 && !slices.ContainsFunc(t.accesses, func(v *ir.Value) bool {
		a := analysis.Decompose(k.Func.Module, v.Args[0])
		return v.AccessType() != ir.F32 || a.Offset%4 != 0 || slices.ContainsFunc(a.Terms, func(t analysis.Term) bool { return t.Stride%4 != 0 })
	})
}

// Halve replaces a buffer for which HoldsFloats by one of half its size.
func (k *Kernel) Halve(floats, halves *Buffer) {
	k.replace(k.trailOf(floats).accesses, func(b *ir.Builder, v *ir.Value) *ir.Value {
		a := analysis.Decompose(b.Module, v.Args[0])
		pointer, isSummed := b.Offset(a.Root, a.Offset/2), analysis.StepsBack(v.Args[0])
		for _, term := range a.Terms {
			if element := b.Array(ir.I8, int(term.Stride/2)); isSummed {
				pointer = b.GEP(element, pointer, term.Index)
			} else {
				pointer = b.GEP(b.Array(element, 0), pointer, b.Zero(ir.I32), term.Index)
			}
		}
		if v.Op == ir.OpLoad {
			return b.FResize(b.Load(ir.F16, pointer, 0), ir.F32)
		}
		b.Store(pointer, b.FResize(v.Args[1], ir.F16), 0)
		return nil
	})
	pass.DeadCode(k.Func)
	k.Buffers[slices.Index(k.Buffers, floats)] = halves
}
