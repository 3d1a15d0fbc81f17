package simt

import (
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// expandCollective builds an operation of the whole workgroup from barriers and
// shared memory. It returns v if it is not one that we have.
func (k *expander) expandCollective(b *ir.Builder, code spirv.Op, v *ir.Value) *ir.Value {
	args := v.Args[1:]
	switch code {
	case spirv.OpGroupAll:
		return k.scanWorkgroup(b, Combiner{Op: ir.OpAnd}, spirv.GroupOperationReduce, args[0])
	case spirv.OpGroupAny:
		return k.scanWorkgroup(b, Combiner{Op: ir.OpOr}, spirv.GroupOperationReduce, args[0])
	case spirv.OpGroupBroadcast:
		source := i32(b, 0)
		for d := min(2, args[1].Type.Count()-1); d >= 0; d-- {
			source = b.Add(b.Mul(source, k.LocalSize(b, d)), b.Resize(b.Extract(args[1], d), ir.I32, false))
		}
		return eachWord(b, args[0], func(x *ir.Value) *ir.Value {
			return k.exchange(b, x, func(element elementOf) *ir.Value {
				return b.Load(x.Type, element(b.Intrinsic(ir.UMin, source, b.Sub(Invocations(k, b), i32(b, 1)))), 0)
			})
		})
	case spirv.OpGroupAsyncCopy:
		if element := builtin.Of(v).Pointee; element != nil {
			k.copyTogether(b, args[0], args[1], b.Int(ir.I64, b.SizeOf(element)), args[2], args[3], builtin.Of(v).WritesWorkgroup)
			return args[4]
		}
	case spirv.OpGroupWaitEvents:
		k.Barrier(b)
		return nil
	}
	if c, ok := combiners()[code]; ok && code.Class() == "Group" && args[0].Imm <= uint64(spirv.GroupOperationExclusiveScan) && b.SizeOf(v.Type.Scalar()) <= ScratchBytes {
		return eachScalar(b, args[1], func(x *ir.Value) *ir.Value { return k.scanWorkgroup(b, c, spirv.GroupOperation(args[0].Imm), x) })
	}
	return v
}

type elementOf func(invocation *ir.Value) *ir.Value

// exchange has each invocation publish a scalar, and then read what it likes.
func (k *expander) exchange(b *ir.Builder, x *ir.Value, read func(elementOf) *ir.Value) *ir.Value {
	scratch := k.Scratch(b)
	unit := x.Type
	if unit.IsOddInt() {
		unit = ir.I64
	}
	element := func(i *ir.Value) *ir.Value { return b.GEP(unit, scratch, i) }
	b.Store(element(k.LocalID(b, LinearIndex)), x, 0)
	k.Barrier(b)
	result := read(element)
	k.Barrier(b)
	return result
}

// scanWorkgroup combines in the order of the invocations, whatever the lane width.
func (k *expander) scanWorkgroup(b *ir.Builder, c Combiner, operation spirv.GroupOperation, x *ir.Value) *ir.Value {
	return k.exchange(b, x, func(element elementOf) *ir.Value {
		own, one := k.LocalID(b, LinearIndex), i32(b, 1)
		last, isFirst := b.Sub(Invocations(k, b), one), b.Compare(ir.EQ, own, i32(b, 0))
		b.When(isFirst, func() {
			b.For(last, func(i *ir.Value) {
				next := element(b.Add(i, one))
				b.Store(next, c.Apply(b, b.Load(x.Type, element(i), 0), b.Load(x.Type, next, 0)), 0)
			})
		})
		k.Barrier(b)
		switch operation {
		case spirv.GroupOperationInclusiveScan:
			return b.Load(x.Type, element(own), 0)
		case spirv.GroupOperationExclusiveScan:
			return b.Select(isFirst, c.Identity(b.Module, x.Type), b.Load(x.Type, element(b.Intrinsic(ir.USubSat, own, one)), 0))
		}
		return b.Load(x.Type, element(last), 0)
	})
}

// copyTogether shares out an asynchronous copy. The stride is that of the global side.
func (k *expander) copyTogether(b *ir.Builder, to, from, elementBytes, count, stride *ir.Value, toWorkgroup bool) {
	wide := func(n *ir.Value) *ir.Value { return b.Resize(n, ir.I64, false) }
	first, count := wide(k.LocalID(b, LinearIndex)), wide(count)
	b.When(b.Compare(ir.ULT, first, count), func() {
		b.Loop([]*ir.Value{first}, func(state []*ir.Value) ([]*ir.Value, *ir.Value) {
			dense := b.Mul(state[0], elementBytes)
			write, read := b.Mul(dense, wide(stride)), dense
			if toWorkgroup {
				write, read = read, write
			}
			pass.CopyBytes(b, b.GEP(ir.I8, to, write), b.GEP(ir.I8, from, read), elementBytes)
			next := b.Add(state[0], wide(Invocations(k, b)))
			return []*ir.Value{next}, b.Compare(ir.ULT, next, count)
		})
	})
}
