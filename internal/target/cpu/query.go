package cpu

import (
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// query computes a built-in variable, or a component of one. It returns nil
// for one that compute does not have.
func (k *kernel) query(b *ir.Builder, which spirv.BuiltIn, v *ir.Value) *ir.Value {
	if v.Type.IsVector() || which >= spirv.BuiltInSubgroupEqMask && which <= spirv.BuiltInSubgroupLtMask {
		return k.queryLaneMask(b, which, v.Type)
	}
	if v.Type.Kind != ir.KindInt {
		return nil
	}
	if len(v.Args) > 0 {
		return k.queryDimension(b, which, int(min(v.Args[0].Imm, 2)), v.Type)
	}
	if which == spirv.BuiltInGlobalLinearId {
		index := b.Zero(v.Type)
		for d := 2; d >= 0; d-- {
			id := b.Sub(k.queryDimension(b, spirv.BuiltInGlobalInvocationId, d, v.Type), k.queryDimension(b, spirv.BuiltInGlobalOffset, d, v.Type))
			index = b.Add(b.Mul(index, k.queryDimension(b, spirv.BuiltInGlobalSize, d, v.Type)), id)
		}
		return index
	}
	if n := k.queryScalar(b, which); n != nil {
		return b.Resize(n, v.Type, false)
	}
	return nil
}

func (k *kernel) queryDimension(b *ir.Builder, which spirv.BuiltIn, d int, t *ir.Type) *ir.Value {
	of := func(part spirv.BuiltIn) *ir.Value { return k.queryDimension(b, part, d, t) }
	switch which {
	case spirv.BuiltInLocalInvocationId:
		return b.Resize(k.grid.localID(b, d), t, false)
	case spirv.BuiltInWorkgroupId:
		return b.Resize(k.f.Params[groupParam+d], t, false)
	case spirv.BuiltInNumWorkgroups:
		return b.Resize(dispatchField(b, ir.I32, groupsField, d), t, false)
	case spirv.BuiltInWorkgroupSize, spirv.BuiltInEnqueuedWorkgroupSize:
		return b.Resize(k.grid.size(b, d), t, false)
	case spirv.BuiltInGlobalSize:
		return b.Mul(of(spirv.BuiltInNumWorkgroups), of(spirv.BuiltInWorkgroupSize))
	case spirv.BuiltInGlobalOffset:
		if k.options.NoGlobalOffset {
			return b.Zero(t)
		}
		return b.Resize(dispatchField(b, ir.I64, offsetField, d), t, false)
	case spirv.BuiltInGlobalInvocationId:
		first := b.Add(b.Mul(of(spirv.BuiltInWorkgroupId), of(spirv.BuiltInWorkgroupSize)), of(spirv.BuiltInGlobalOffset))
		return b.Add(first, of(spirv.BuiltInLocalInvocationId))
	}
	return nil
}

func (k *kernel) queryScalar(b *ir.Builder, which spirv.BuiltIn) *ir.Value {
	g, subgroup := &k.grid, k.f.Params[subgroupParam]
	switch which {
	case spirv.BuiltInLocalInvocationIndex:
		return g.localID(b, linearIndex)
	case spirv.BuiltInWorkDim:
		return dispatchField(b, ir.I32, dimensionsField, 0)
	case spirv.BuiltInDeviceIndex:
		return i32(b, 0)
	case spirv.BuiltInSubgroupLocalInvocationId:
		g.observe()
		return emit(b, opLane, ir.I32)
	case spirv.BuiltInSubgroupId:
		g.observe()
		return subgroup
	case spirv.BuiltInNumSubgroups, spirv.BuiltInNumEnqueuedSubgroups:
		return divideUp(b, g.total(b), g.observe())
	case spirv.BuiltInSubgroupSize, spirv.BuiltInSubgroupMaxSize:
		lanes := i32(b, g.observe())
		if k.Shader || which == spirv.BuiltInSubgroupMaxSize || g.isFixed() && g.invocations()%g.lanes == 0 {
			return lanes
		}
		return b.Intrinsic(ir.UMin, lanes, b.Sub(g.total(b), b.Mul(subgroup, lanes))) // OpenCL counts the last one's invocations
	}
	return nil
}

func (k *kernel) queryLaneMask(b *ir.Builder, which spirv.BuiltIn, t *ir.Type) *ir.Value {
	own := k.laneBit(b)
	below := b.Sub(own, b.Int(ir.I64, 1))
	mask, ok := map[spirv.BuiltIn]*ir.Value{
		spirv.BuiltInSubgroupEqMask: own, spirv.BuiltInSubgroupLtMask: below, spirv.BuiltInSubgroupLeMask: b.Or(below, own),
		spirv.BuiltInSubgroupGeMask: b.Not(below), spirv.BuiltInSubgroupGtMask: b.Not(b.Or(below, own)),
	}[which]
	if !ok {
		return nil
	}
	return fromBallot(b, b.And(mask, k.everyLane(b)), t)
}

func (k *kernel) laneBit(b *ir.Builder) *ir.Value {
	k.grid.observe()
	return b.Binary(ir.OpShl, b.Int(ir.I64, 1), b.Resize(emit(b, opLane, ir.I32), ir.I64, false))
}

func (k *kernel) everyLane(b *ir.Builder) *ir.Value {
	return b.Const(ir.I64, ^uint64(0)>>(64-k.grid.observe()))
}

// fromBallot spreads 64 bits over the vector of words that SPIR-V uses.
func fromBallot(b *ir.Builder, ballot *ir.Value, t *ir.Type) *ir.Value {
	words := make([]*ir.Value, t.Count())
	for i := range words {
		if words[i] = b.Zero(t.Scalar()); i*t.Scalar().Bits < 64 {
			words[i] = b.Resize(b.Binary(ir.OpLShr, ballot, b.Int(ir.I64, int64(i*t.Scalar().Bits))), t.Scalar(), false)
		}
	}
	return b.Compose(t, words...)
}

func (k *kernel) toBallot(b *ir.Builder, words *ir.Value) *ir.Value {
	ballot, width := b.Zero(ir.I64), words.Type.Scalar().Bits
	for i := 0; i < words.Type.Count() && i*width < k.grid.observe(); i++ {
		ballot = b.Or(b.Binary(ir.OpShl, b.Resize(b.Extract(words, i), ir.I64, false), b.Int(ir.I64, int64(i*width))), ballot)
	}
	return b.And(ballot, k.everyLane(b))
}
