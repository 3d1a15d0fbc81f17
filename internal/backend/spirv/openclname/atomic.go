package openclname

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// An atomic instruction starts with a pointer, a scope and semantics.

var atomicUpdates = map[spirv.Op]string{
	spirv.OpAtomicIAdd: "add", spirv.OpAtomicISub: "sub", spirv.OpAtomicAnd: "and", spirv.OpAtomicOr: "or", spirv.OpAtomicXor: "xor",
	spirv.OpAtomicSMin: "min", spirv.OpAtomicUMin: "min", spirv.OpAtomicSMax: "max", spirv.OpAtomicUMax: "max",
	spirv.OpAtomicFAddEXT: "add", spirv.OpAtomicFMinEXT: "min", spirv.OpAtomicFMaxEXT: "max",
}

func (r rules) addAtomics() {
	define := func(op spirv.Op, legacy, explicit rule) {
		r[op] = func(u *use) *ir.Value {
			if u.hasScopes {
				return explicit(u)
			}
			return legacy(u)
		}
	}
	for op, name := range atomicUpdates {
		define(op,
			func(u *use) *ir.Value { return u.legacyAtomic(name, u.result, u.args[3]) },
			func(u *use) *ir.Value { return u.explicitAtomic("fetch_"+name, u.result, u.args[3]) })
	}
	for op, names := range map[spirv.Op][2]string{spirv.OpAtomicIIncrement: {"inc", "fetch_add"}, spirv.OpAtomicIDecrement: {"dec", "fetch_sub"}} {
		define(op,
			func(u *use) *ir.Value { return u.legacyAtomic(names[0], u.result) },
			func(u *use) *ir.Value { return u.explicitAtomic(names[1], u.result, plain(u.Int(u.result, 1))) })
	}
	for op, name := range map[spirv.Op]string{spirv.OpAtomicExchange: "exchange", spirv.OpAtomicStore: "store"} {
		define(op,
			func(u *use) *ir.Value { return u.legacyAtomic("xchg", u.args[3].Type, u.args[3]) },
			func(u *use) *ir.Value { return u.explicitAtomic(name, u.args[3].Type, u.args[3]) })
	}
	define(spirv.OpAtomicLoad,
		func(u *use) *ir.Value { // adding a float's zero would change -0, and OpenCL C 1.2 cannot
			bits := u.result.AsInt()
			return u.Bitcast(u.legacyAtomic("add", bits, plain(u.Zero(bits))), u.result)
		},
		func(u *use) *ir.Value { return u.explicitAtomic("load", u.result) })
	define(spirv.OpAtomicFlagTestAndSet,
		func(u *use) *ir.Value {
			return u.Cast(ir.OpTrunc, u.legacyAtomic("xchg", ir.I32, plain(u.word(1))), u.result)
		},
		func(u *use) *ir.Value { return u.explicitAtomic("flag_test_and_set", ir.I32) })
	define(spirv.OpAtomicFlagClear,
		func(u *use) *ir.Value { return u.legacyAtomic("xchg", ir.I32, plain(u.word(0))) },
		func(u *use) *ir.Value { return u.explicitAtomic("flag_clear", ir.I32) })
	for _, op := range []spirv.Op{spirv.OpAtomicCompareExchange, spirv.OpAtomicCompareExchangeWeak} {
		define(op, func(u *use) *ir.Value { return u.legacyAtomic("cmpxchg", u.result, u.args[5], u.args[4]) }, (*use).compareExchange)
	}
}

// atomicOperands puts before the values the pointer to an object of type t, and gives all their sign.
func (u *use) atomicOperands(t *ir.Type, values []operand) []operand {
	object := pointerTo(t, u.args[0].value)
	object.Volatile = true
	if u.hasScopes {
		object = u.generic(object)
		object.Atomic = true
	}
	args := append([]operand{object}, values...)
	if op := u.builtin.Op(); op == spirv.OpAtomicUMin || op == spirv.OpAtomicUMax {
		return allUnsigned(args)
	}
	return args
}

// legacyAtomic calls a function of OpenCL C 1.2. Those order nothing, so fences stand in for the semantics.
func (u *use) legacyAtomic(name string, t *ir.Type, values ...operand) *ir.Value {
	prefix := "atomic_"
	if t == ir.I64 {
		prefix = "atom_"
	}
	order := builtin.OrderingOf(u.args[2].value)
	if order != ir.Monotonic && order != ir.Acquire {
		u.Emit(ir.OpFence, ir.Void).Order = order
	}
	old := u.call(prefix+name, t, u.atomicOperands(t, values)...)
	if order != ir.Monotonic && order != ir.Release {
		u.Emit(ir.OpFence, ir.Void).Order = order
	}
	return old
}

// explicitAtomic calls a function of OpenCL C 2.0 on an object of type t.
func (u *use) explicitAtomic(name string, t *ir.Type, values ...operand) *ir.Value {
	args := slices.Concat(u.atomicOperands(t, values), []operand{u.memoryOrder(u.args[2]), u.memoryScope(u.args[1])})
	return u.call("atomic_"+name+"_explicit", u.result, args...)
}

// compareExchange reads the old value from where the function leaves it. After a success that is still the expected one.
func (u *use) compareExchange() *ir.Value {
	desired, expected := u.args[4], u.generic(pointerTo(u.result, u.inMemory(u.args[5].value)))
	args := slices.Concat(u.atomicOperands(u.result, []operand{expected, desired}),
		[]operand{u.memoryOrder(u.args[2]), u.memoryOrder(u.args[3]), u.memoryScope(u.args[1])})
	u.call("atomic_compare_exchange_strong_explicit", ir.I1, args...)
	return u.Load(u.result, expected.value, 0)
}
