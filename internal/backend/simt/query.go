package simt

import (
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// query computes a built-in variable, or a component of one. It returns nil
// for one that compute does not have.
func (k *expander) query(b *ir.Builder, which spirv.BuiltIn, v *ir.Value) *ir.Value {
	if _, isRecord := recordBytes[which]; isRecord && v.Type == ir.Ptr {
		return k.launchRecord(b, which)
	}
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

func (k *expander) queryDimension(b *ir.Builder, which spirv.BuiltIn, d int, t *ir.Type) *ir.Value {
	of := func(part spirv.BuiltIn) *ir.Value { return k.queryDimension(b, part, d, t) }
	switch which {
	case spirv.BuiltInLocalInvocationId:
		return b.Resize(k.LocalID(b, d), t, false)
	case spirv.BuiltInWorkgroupId:
		return b.Resize(k.GroupID(b, d), t, false)
	case spirv.BuiltInNumWorkgroups:
		return b.Resize(k.Groups(b, d), t, false)
	case spirv.BuiltInWorkgroupSize:
		return b.Resize(k.LocalSize(b, d), t, false)
	case spirv.BuiltInEnqueuedWorkgroupSize:
		if enqueued, _ := k.uneven(b, d); enqueued != nil {
			return b.Resize(enqueued, t, false)
		}
		return of(spirv.BuiltInWorkgroupSize)
	case spirv.BuiltInGlobalSize:
		if _, invocations := k.uneven(b, d); invocations != nil {
			return b.Resize(invocations, t, false)
		}
		return b.Mul(of(spirv.BuiltInNumWorkgroups), of(spirv.BuiltInWorkgroupSize))
	case spirv.BuiltInGlobalOffset:
		return b.Resize(k.GlobalOffset(b, d), t, false)
	case spirv.BuiltInGlobalInvocationId:
		first := b.Add(b.Mul(of(spirv.BuiltInWorkgroupId), of(spirv.BuiltInEnqueuedWorkgroupSize)), of(spirv.BuiltInGlobalOffset))
		return b.Add(first, of(spirv.BuiltInLocalInvocationId))
	}
	return nil
}

// UnevenGrid is a Grid whose last workgroups may be smaller than the others.
type UnevenGrid interface {
	// Uneven gives the others' size as an i32, and the whole grid's as an i64, or nil if all are alike.
	Uneven(b *ir.Builder, dimension int) (enqueued, invocations *ir.Value)
}

func (k *expander) uneven(b *ir.Builder, d int) (enqueued, invocations *ir.Value) {
	if grid, ok := k.Target.(UnevenGrid); ok {
		return grid.Uneven(b, d)
	}
	return nil, nil
}

func (k *expander) queryScalar(b *ir.Builder, which spirv.BuiltIn) *ir.Value {
	switch which {
	case spirv.BuiltInLocalInvocationIndex:
		return k.LocalID(b, LinearIndex)
	case spirv.BuiltInWorkDim:
		return k.Dimensions(b)
	case spirv.BuiltInDeviceIndex:
		return i32(b, 0)
	case spirv.BuiltInSubgroupLocalInvocationId:
		return k.Lane(b)
	case spirv.BuiltInSubgroupId:
		return k.SubgroupID(b)
	case spirv.BuiltInNumSubgroups:
		return pass.DivideUp(b, Invocations(k, b), int64(k.Lanes()))
	case spirv.BuiltInNumEnqueuedSubgroups:
		size := func(d int) *ir.Value { return k.queryDimension(b, spirv.BuiltInEnqueuedWorkgroupSize, d, ir.I32) }
		return pass.DivideUp(b, b.Mul(b.Mul(size(0), size(1)), size(2)), int64(k.Lanes()))
	case spirv.BuiltInSubgroupSize, spirv.BuiltInSubgroupMaxSize:
		lanes := i32(b, k.Lanes())
		if k.shader || which == spirv.BuiltInSubgroupMaxSize || b.Binary(ir.OpURem, Invocations(k, b), lanes).Is(0) {
			return lanes
		}
		return b.Intrinsic(ir.UMin, lanes, b.Sub(Invocations(k, b), b.Mul(k.SubgroupID(b), lanes))) // OpenCL counts the last one's invocations
	}
	return nil
}

func (k *expander) queryLaneMask(b *ir.Builder, which spirv.BuiltIn, t *ir.Type) *ir.Value {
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

func (k *expander) laneBit(b *ir.Builder) *ir.Value {
	return b.Binary(ir.OpShl, b.Int(ir.I64, 1), b.Resize(k.Lane(b), ir.I64, false))
}

func (k *expander) everyLane(b *ir.Builder) *ir.Value {
	return b.Const(ir.I64, ^uint64(0)>>(64-k.Lanes()))
}

// fromBallot spreads 64 bits over the vector of words that SPIR-V uses.
func fromBallot(b *ir.Builder, ballot *ir.Value, t *ir.Type) *ir.Value {
	words := make([]*ir.Value, t.Count())
	for i := range words {
		words[i] = b.Zero(t.Scalar())
		if i*t.Scalar().Bits < 64 {
			words[i] = b.Resize(b.Binary(ir.OpLShr, ballot, b.Int(ir.I64, int64(i*t.Scalar().Bits))), t.Scalar(), false)
		}
	}
	return b.Compose(t, words...)
}

func (k *expander) toBallot(b *ir.Builder, words *ir.Value) *ir.Value {
	ballot, width := b.Zero(ir.I64), words.Type.Scalar().Bits
	for i := 0; i < words.Type.Count() && i*width < k.Lanes(); i++ {
		ballot = b.Or(b.Binary(ir.OpShl, b.Resize(b.Extract(words, i), ir.I64, false), b.Int(ir.I64, int64(i*width))), ballot)
	}
	return b.And(ballot, k.everyLane(b))
}
