package cpu

import (
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// expandCollective builds an operation of the whole workgroup from barriers and
// shared memory. It returns v if it is not one that we have.
func (k *kernel) expandCollective(b *ir.Builder, code spirv.Op, v *ir.Value) *ir.Value {
	args := v.Args[1:]
	switch code {
	case spirv.OpGroupAll:
		return k.scanWorkgroup(b, combiner{op: ir.OpAnd}, spirv.GroupOperationReduce, args[0])
	case spirv.OpGroupAny:
		return k.scanWorkgroup(b, combiner{op: ir.OpOr}, spirv.GroupOperationReduce, args[0])
	case spirv.OpGroupBroadcast:
		source := i32(b, 0)
		for d := min(2, args[1].Type.Count()-1); d >= 0; d-- {
			source = b.Add(b.Mul(source, k.grid.size(b, d)), b.Resize(b.Extract(args[1], d), ir.I32, false))
		}
		return eachScalar(b, args[0], func(x *ir.Value) *ir.Value {
			return k.exchange(b, x, func(element elementOf) *ir.Value {
				return b.Load(x.Type, element(b.And(source, i32(b, abi.MaxInvocations-1))), 0)
			})
		})
	case spirv.OpGroupAsyncCopy:
		if element := builtin.Of(v).Pointee; element != nil {
			k.copyTogether(b, args[0], args[1], b.Int(ir.I64, b.SizeOf(element)), args[2], args[3], builtin.Of(v).WritesWorkgroup)
			return args[4]
		}
	case spirv.OpGroupWaitEvents:
		emit(b, opBarrier, ir.Void)
		return nil
	}
	if c, ok := combiners()[code]; ok && code.Class() == "Group" && args[0].Imm <= uint64(spirv.GroupOperationExclusiveScan) {
		return eachScalar(b, args[1], func(x *ir.Value) *ir.Value { return k.scanWorkgroup(b, c, spirv.GroupOperation(args[0].Imm), x) })
	}
	return v
}

type elementOf func(invocation *ir.Value) *ir.Value

// exchange has each invocation publish a scalar, and then read what it likes.
func (k *kernel) exchange(b *ir.Builder, x *ir.Value, read func(elementOf) *ir.Value) *ir.Value {
	const bytes = 8 * abi.MaxInvocations
	if k.arena.exchange == 0 {
		k.arena.exchange = k.arena.forWorkgroup(bytes, 0)
	}
	scratch := object(b, threadSpace, b.Offset(k.f.Params[arenaParam], k.arena.exchange), i32(b, bytes))
	element := func(i *ir.Value) *ir.Value { return b.GEP(x.Type, scratch, i) }
	b.Store(element(k.grid.localID(b, linearIndex)), x, 0)
	emit(b, opBarrier, ir.Void)
	result := read(element)
	emit(b, opBarrier, ir.Void)
	return result
}

// scanWorkgroup combines in the order of the invocations, whatever the lane width.
func (k *kernel) scanWorkgroup(b *ir.Builder, c combiner, operation spirv.GroupOperation, x *ir.Value) *ir.Value {
	return k.exchange(b, x, func(element elementOf) *ir.Value {
		own, one := k.grid.localID(b, linearIndex), i32(b, 1)
		last, isFirst := b.Sub(k.grid.total(b), one), b.Compare(ir.EQ, own, i32(b, 0))
		b.When(isFirst, func() {
			b.For(last, func(i *ir.Value) {
				next := element(b.Add(i, one))
				b.Store(next, c.apply(b, b.Load(x.Type, element(i), 0), b.Load(x.Type, next, 0)), 0)
			})
		})
		emit(b, opBarrier, ir.Void)
		switch operation {
		case spirv.GroupOperationInclusiveScan:
			return b.Load(x.Type, element(own), 0)
		case spirv.GroupOperationExclusiveScan:
			return b.Select(isFirst, c.identity(b.Module, x.Type), b.Load(x.Type, element(b.Intrinsic(ir.USubSat, own, one)), 0))
		}
		return b.Load(x.Type, element(last), 0)
	})
}

// copyTogether shares out an asynchronous copy. The stride is that of the global side.
func (k *kernel) copyTogether(b *ir.Builder, to, from, elementBytes, count, stride *ir.Value, toWorkgroup bool) {
	wide := func(n *ir.Value) *ir.Value { return b.Resize(n, ir.I64, false) }
	first, count := wide(k.grid.localID(b, linearIndex)), wide(count)
	b.When(b.Compare(ir.ULT, first, count), func() {
		b.Loop([]*ir.Value{first}, func(state []*ir.Value) ([]*ir.Value, *ir.Value) {
			dense := b.Mul(state[0], elementBytes)
			write, read := b.Mul(dense, wide(stride)), dense
			if toWorkgroup {
				write, read = read, write
			}
			copyBytes(b, b.GEP(ir.I8, to, write), b.GEP(ir.I8, from, read), elementBytes)
			next := b.Add(state[0], wide(k.grid.total(b)))
			return []*ir.Value{next}, b.Compare(ir.ULT, next, count)
		})
	})
}
