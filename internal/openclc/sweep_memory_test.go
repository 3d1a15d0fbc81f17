package openclc_test

import (
	"fmt"
	"slices"
	"strings"
)

// space is an address space in which each invocation of the sweep has memory.
type space string

var spaces = []space{"global", "local", "private"}

func (s space) pointer(to string) string { return fmt.Sprintf("((%s %s *)in_%[1]s)", s, to) }

func same(x []uint64) uint64 { return x[0] }

func (cs *checks) vectors() {
	eachVector(numbers, func(t vector) {
		if t.length == 1 {
			return
		}
		for _, s := range spaces {
			p, n := s.pointer(t.name), suffix(t.length)
			cs.add(
				call("vload"+n, t, t).as("%s r = vload%s(1, %s);", scatter(t, p, t.length), n, p).each(same),
				call("vstore"+n, t, t).as("vstore%s(a, 1, %s); %s", n, p, gather(t, p, t.length)).each(same),
			)
		}
		for _, length := range []int{2, 4, 8, 16} {
			if t.length == 3 {
				break
			}
			result, mask := t.times(length), integerOf(t.bits, false).times(length)
			pick := func(x operands) []uint64 {
				choices := slices.Concat(x[:len(x)-1]...)
				return tabulate(length, func(k int) uint64 { return choices[x[len(x)-1][k]%uint64(len(choices))] })
			}
			cs.add(call("shuffle", result, t, mask).whole(pick), call("shuffle2", result, t, t, mask).whole(pick))
		}
	})
	for _, length := range lengths {
		for _, s := range spaces {
			cs.halfAccesses(s, "_half"+suffix(length), length, length)
			if length > 1 {
				cs.halfAccesses(s, "a_half"+suffix(length), length, (length+1)&^1)
			}
		}
	}
}

// scatter stores the components of a one by one, from an index on. gather loads those of r.
func scatter(t vector, pointer string, first int) string {
	return fmt.Sprintf("for (int k = 0; k < %d; k++) %s[%d + k] = ((%s *)&a)[k];", t.length, pointer, first, t.name)
}

func gather(t vector, pointer string, first int) string {
	return fmt.Sprintf("for (int k = 0; k < %d; k++) ((%s *)&r)[k] = %s[%d + k];", t.length, t.name, pointer, first)
}

func (cs *checks) halfAccesses(s space, name string, length, stride int) {
	halves, p := f16.times(length), s.pointer("half")
	cs.add(call("vload"+name, f32.times(length), halves).as("%s r = vload%s(1, %s);", scatter(halves, p, stride), name, p).
		eachFloat(func(x ...float64) float64 { return x[0] }))
	for _, from := range []scalar{f32, f64} {
		for _, mode := range roundings {
			cs.add(call("vstore"+name, halves, from.times(length)).as("vstore%s%s(a, 1, %s); %s", name, mode, p, gather(halves, p, stride)).
				each(func(x []uint64) uint64 { return convert(from, x[0], f16, false, mode) }))
		}
	}
}

// combine applies the operation of an atomic or a group function.
func (s scalar) combine(operation string, x, y uint64) uint64 {
	if s.isFloat {
		a, b := s.float(x), s.float(y)
		return s.of(map[string]float64{"add": a + b, "sub": a - b, "mul": a * b, "min": min(a, b), "max": max(a, b)}[operation])
	}
	a, b := s.integer(x), s.integer(y)
	return s.mask() & map[string]uint64{
		"add": x + y, "sub": x - y, "mul": x * y, "min": s.wrap(lesser(a, b)), "max": s.wrap(greater(a, b)),
		"and": x & y, "or": x | y, "xor": x ^ y,
	}[operation]
}

// atomics gives each invocation an object that starts as a. The result is what the builtin gives, and what it leaves.
func (cs *checks) atomics() {
	for _, s := range []scalar{i32, u32, i64, u64, f16, f32, f64} {
		values := anything
		if s.isFloat {
			values = between(-100, 100)
		}
		for _, where := range spaces[:2] {
			add := func(name, object, args string, leaves func(a, b, c uint64) uint64) {
				code := "*%[1]s = a; r.x = %[2]s(%[3]s%[4]s); r.y = *%[1]s;"
				cs.add(call(name, s.times(2), s.times(1), s.times(1), s.times(1)).from(values).as(code, where.pointer(s.name), name, object, args).
					whole(func(x operands) []uint64 { return []uint64{x[0][0], leaves(x[0][0], x[1][0], x[2][0])} }))
			}
			cs.explicitAtomics(s, where, add)
			switch {
			case s == f32:
				add("atomic_xchg", where.pointer(s.name), ", b", func(_, b, _ uint64) uint64 { return b })
			case s.bits == 32:
				legacyAtomics(s, "atomic_", where, add)
				legacyAtomics(s, "atom_", where, add)
			case !s.isFloat:
				legacyAtomics(s, "atom_", where, add)
			}
		}
	}
	flag := space("global").pointer("atomic_flag")
	cs.add(call("atomic_flag_test_and_set", i32.times(2)).
		as("atomic_flag_clear(%s); r.x = atomic_flag_test_and_set(%[1]s); r.y = atomic_flag_test_and_set_explicit(%[1]s, memory_order_acquire);", flag).
		whole(func(operands) []uint64 { return []uint64{0, 1} }))
}

type atomicAdder func(name, object, args string, leaves func(a, b, c uint64) uint64)

var atomicOperations = strings.Fields("add sub min max and or xor")

func legacyAtomics(s scalar, prefix string, where space, add atomicAdder) {
	object := where.pointer(s.name)
	for _, operation := range atomicOperations {
		add(prefix+operation, object, ", b", func(a, b, _ uint64) uint64 { return s.combine(operation, a, b) })
	}
	add(prefix+"inc", object, "", func(a, _, _ uint64) uint64 { return s.combine("add", a, 1) })
	add(prefix+"dec", object, "", func(a, _, _ uint64) uint64 { return s.combine("sub", a, 1) })
	add(prefix+"xchg", object, ", b", func(_, b, _ uint64) uint64 { return b })
	add(prefix+"cmpxchg", object, fmt.Sprintf(", (%s)(a ^ (b & 1)), c", s.name), func(a, b, c uint64) uint64 { return []uint64{c, a}[b&1] })
}

func (cs *checks) explicitAtomics(s scalar, where space, add atomicAdder) {
	object, operations := where.pointer("atomic_"+s.name), atomicOperations
	if s.isFloat {
		operations = operations[:4]
	}
	for _, form := range []struct{ suffix, order, scope string }{
		{},
		{"_explicit", ", memory_order_relaxed", ""},
		{"_explicit", ", memory_order_seq_cst", ", memory_scope_work_group"},
		{"_explicit", ", i & 1 ? memory_order_relaxed : memory_order_seq_cst", ", i & 2 ? memory_scope_device : memory_scope_work_group"},
	} {
		rest, one := form.order+form.scope, s.times(1)
		for _, operation := range operations {
			add("atomic_fetch_"+operation+form.suffix, object, ", b"+rest, func(a, b, _ uint64) uint64 { return s.combine(operation, a, b) })
		}
		add("atomic_exchange"+form.suffix, object, ", b"+rest, func(_, b, _ uint64) uint64 { return b })
		add("atomic_load"+form.suffix, object, rest, func(a, _, _ uint64) uint64 { return a })
		cs.add(call("atomic_store"+form.suffix, one, one).as("atomic_store%s(%s, a%s); r = *%s;", form.suffix, object, rest, where.pointer(s.name)).each(same))
		if s == f16 {
			continue
		}
		for _, strength := range []string{"strong", "weak"} {
			name := "atomic_compare_exchange_" + strength + form.suffix
			cs.add(call(name, s.times(3), one, one, one).from(oneOf(1, 2), oneOf(1, 2), oneOf(7, 8)).
				as("atomic_init(%s, a); r.x = %s(%[1]s, &b, c%[3]s); r.y = b; r.z = atomic_load(%[1]s);", object, name, form.order+rest).
				whole(func(x operands) []uint64 {
					if x[0][0] == x[1][0] {
						return []uint64{s.of(1), x[0][0], x[2][0]}
					}
					return []uint64{0, x[0][0], x[0][0]}
				}))
		}
	}
}
