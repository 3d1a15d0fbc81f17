package gpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Images and samplers are the CPU target's descriptors in device memory, and the shared texel code reads them.
// A variable holds the address of a descriptor, or of an image's and then a sampler's.

// handle returns the address of element n of a variable that is an image, a sampler or both.
func (k *function) handle(b *ir.Builder, v *lower.Variable, n *ir.Value) *ir.Value {
	variable := b.Alloca(b.Array(ir.Ptr, 2))
	for i, kind := range handleParams[v.Resource] {
		b.Store(b.GEP(ir.Ptr, variable, i32(b, i)), flat(b, k.descriptor(b, v, kind, n)), 0)
	}
	return variable
}

// descriptor returns the address of an image's or a sampler's. Past the end of an array, robust bounds give the first.
func (k *function) descriptor(b *ir.Builder, v *lower.Variable, kind spirv.GPUParameterKind, n *ir.Value) *ir.Value {
	i := k.findParam(v, kind, spirv.GPUHandles)
	k.F.ParamAttrs[i] = unchanging()
	if k.launch.Parameters[i].Kind == kind {
		return k.F.Params[i]
	}
	if k.Options.Bounds == options.Robust {
		n = b.Select(b.Compare(ir.ULT, n, k.F.Params[i+1]), n, b.Zero(ir.I64))
	}
	word := 0
	if kind == spirv.GPUSampler {
		word = 1
	}
	return b.Load(ir.Pointer(GlobalSpace), b.GEP(b.Array(ir.I64, 2), flat(b, k.F.Params[i]), n, i32(b, word)), 0)
}

// handleParams lists the descriptors whose addresses a variable holds.
var handleParams = map[lower.Resource][]spirv.GPUParameterKind{
	lower.ImageHandle:        {spirv.GPUImage},
	lower.SamplerHandle:      {spirv.GPUSampler},
	lower.SampledImageHandle: {spirv.GPUImage, spirv.GPUSampler},
}

// expandTexelPointers returns the selects that the shared code makes, between a texel and a private scratch word.
func (k *function) expandTexelPointers() (choices map[*ir.Value]bool) {
	choices = map[*ir.Value]bool{}
	k.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if call := builtin.Of(v); call == nil || call.Op() != spirv.OpImageTexelPointer {
			if slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return choices[arg] }) && (call == nil || !choices[v.Args[0]]) {
				k.unsupported(v.Pos, "a use of a texel pointer that is no atomic operation")
			}
			return v
		}
		pointer := k.expandBuiltin(b, v)
		choices[pointer] = pointer.Op == ir.OpSelect
		return pointer
	})
	return choices
}

// expandTexelAtomic skips an atomic operation outside its image, since a GPU has none on the private scratch word.
func (k *function) expandTexelAtomic(b *ir.Builder, v *ir.Value) *ir.Value {
	isInside, texel := v.Args[0].Args[0], v.Args[0].Args[1]
	v.Args[0] = texel
	return pass.OrZero(b, isInside, v.Type, func() *ir.Value { return k.expandBuiltin(b, v) })
}

// loadFromDescriptor tells LLVM that a descriptor, and the texels that it points to, are in global memory.
// LLVM 22 crashes on invariant loads through an AMD flat pointer that is the same in all lanes.
func loadFromDescriptor(b *ir.Builder, v *ir.Value) *ir.Value {
	global := ir.Pointer(GlobalSpace)
	if v.Args[0].Type == ir.Ptr && analysis.RootOf(v.Args[0]).Global() == nil {
		v.Args[0] = b.Cast(ir.OpAddrSpaceCast, v.Args[0], global)
	}
	if v.Type != ir.Ptr {
		return v
	}
	return flat(b, b.Like(v, global, v.Args...))
}
