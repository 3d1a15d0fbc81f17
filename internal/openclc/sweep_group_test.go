package openclc_test

import (
	"math"
	"math/bits"
	"slices"
	"strings"
)

// group lists the invocations that take part with invocation i, or none if it does not.
type group func(i int) []int

func among(size int, isActive func(i int) bool) group {
	return func(i int) (members []int) {
		for j := range invocations {
			if j/size == i/size && isActive(i) && isActive(j) {
				members = append(members, j)
			}
		}
		return members
	}
}

func everyone(int) bool { return true }

// The functions for non-uniform flow are called by some invocations only.
const someCall = "if (i %% 3 != 1) "

func some(i int) bool { return i%3 != 1 }

func (c check) divergent() check { return c.as(someCall+"%s", c.code) }

// over expects a result that depends on the first arguments of a group.
func (c check) over(g group, f func(values []uint64, own int) []uint64) check {
	return c.together(func(all []operands, i int) []uint64 {
		members := g(i)
		if members == nil {
			return nil
		}
		return f(tabulate(len(members), func(k int) uint64 { return all[members[k]][0][0] }), slices.Index(members, i))
	})
}

func (s scalar) identity(operation string) uint64 {
	if s.isFloat {
		return s.of(map[string]float64{"mul": 1, "min": math.Inf(1), "max": math.Inf(-1)}[operation])
	}
	least, most := s.limits()
	return map[string]uint64{"mul": 1, "min": s.wrap(most), "max": s.wrap(least), "and": s.mask()}[operation]
}

// combination checks a reduction or a scan, which is what name ends with before the operation.
func combination(name, operation string, s scalar, g group) check {
	c := call(name+operation, s.times(1), s.times(1))
	operation, isLogical := strings.CutPrefix(operation, "logical_")
	switch {
	case isLogical:
		c = c.from(oneOf(0, 2, 4, -1))
	case s.isFloat:
		c = c.from(oneOf(-2, -1, 0.5, 1, 2))
	}
	return c.over(g, func(values []uint64, own int) []uint64 {
		if strings.Contains(name, "inclusive") {
			values = values[:own+1]
		} else if strings.Contains(name, "exclusive") {
			values = values[:own]
		}
		total := s.identity(operation)
		for _, x := range values {
			if isLogical {
				x = min(x, 1)
			}
			total = s.combine(operation, total, x)
		}
		if isLogical {
			total &= 1
		}
		return []uint64{total}
	})
}

func (cs *checks) groups() {
	workgroup, subgroup, active := among(invocations, everyone), among(lanes, everyone), among(lanes, some)
	for _, s := range numbers {
		operations := strings.Fields("add min max mul")
		if !s.isFloat {
			operations = append(operations, "and", "or", "xor")
		}
		if s == i32 {
			operations = append(operations, "logical_and", "logical_or", "logical_xor")
		}
		for n, operation := range operations {
			for _, kind := range []string{"reduce_", "scan_inclusive_", "scan_exclusive_"} {
				cs.add(combination("sub_group_non_uniform_"+kind, operation, s, active).divergent())
				if n >= 3 {
					continue
				}
				cs.add(combination("sub_group_"+kind, operation, s, subgroup))
				if s.bits < 32 && !s.isFloat {
					cs.add(combination("intel_sub_group_"+kind, operation, s, subgroup))
				} else {
					cs.add(combination("work_group_"+kind, operation, s, workgroup))
				}
			}
			cs.add(combination("sub_group_clustered_reduce_", operation, s, among(4, some)).as(someCall+"r = sub_group_clustered_reduce_%s(a, 4);", operation))
		}
		cs.shuffles(s)
		cs.add(call("sub_group_non_uniform_all_equal", i32.times(1), s.times(1)).from(oneOf(1, 1, 1, 1, 1, 1, 2)).divergent().
			over(active, func(values []uint64, _ int) []uint64 { return flagOf(slices.Min(values) == slices.Max(values)) }))
	}
	truth := i32.times(1)
	for range 4 { // each draw tries few groups
		sorted(map[string]group{"work_group_": workgroup, "sub_group_": subgroup, "sub_group_non_uniform_": active}, func(prefix string, g group) {
			add := func(name string, rare, common float64, holds func(values []uint64) bool) {
				c := call(prefix+name, truth, truth).from(oneOf(append(slices.Repeat([]float64{common}, len(g(0))), rare)...))
				if strings.Contains(prefix, "non_uniform") {
					c = c.divergent()
				}
				cs.add(c.over(g, func(values []uint64, _ int) []uint64 { return flagOf(holds(values)) }))
			}
			add("all", 0, 2, func(values []uint64) bool { return slices.Min(values) != 0 })
			add("any", 4, 0, func(values []uint64) bool { return slices.Max(values) != 0 })
		})
	}
	cs.add(call("sub_group_elect", truth, truth).as(someCall+"r = sub_group_elect();").
		over(active, func(_ []uint64, own int) []uint64 { return flagOf(own == 0) }))
	cs.ballots()
}

// moves expects an argument of another lane. The lanes from the subgroup's size on stand for the second argument.
func (c check) moves(source func(lane, operand int) int) check {
	return c.together(func(all []operands, i int) []uint64 {
		lane := source(i%lanes, int(all[i][len(c.args)-1][0]))
		from, arg := i-i%lanes+lane%lanes, lane/lanes
		if lane < 0 || from >= invocations || arg > max(0, len(c.args)-2) {
			return nil
		}
		return all[from][arg]
	})
}

func (cs *checks) shuffles(s scalar) {
	t, index := s.times(1), u32.times(1)
	byLane := func(name string, args ...vector) check {
		return call(name, args[0], append(args, index)...).from(append(slices.Repeat([]domain{anything}, len(args)), wholeBelow(lanes))...)
	}
	direct, flipped := func(_, n int) int { return n }, func(lane, n int) int { return lane ^ n }
	down, third := func(lane, n int) int { return lane + n }, func(int, int) int { return 3 }
	cs.add(
		byLane("sub_group_shuffle", t).moves(direct),
		byLane("sub_group_shuffle_xor", t).moves(flipped),
		byLane("sub_group_shuffle_up", t).moves(func(lane, n int) int { return lane - n }),
		byLane("sub_group_shuffle_down", t).moves(down),
		call("sub_group_rotate", t, t).as("r = sub_group_rotate(a, 3);").moves(func(lane, _ int) int { return (lane + 3) % lanes }),
		call("sub_group_clustered_rotate", t, t).as("r = sub_group_clustered_rotate(a, 3, 4);").moves(func(lane, _ int) int { return lane&4 | (lane+3)&3 }),
		call("sub_group_broadcast_first", t, t).divergent().over(among(lanes, some), func(values []uint64, _ int) []uint64 { return values[:1] }),
	)
	if s.bits >= 32 || s.isFloat {
		for _, ids := range []string{"13", "13, 0", "13, 0, 0"} {
			cs.add(call("work_group_broadcast", t, t).as("r = work_group_broadcast(a, %s);", ids).
				together(func(all []operands, _ int) []uint64 { return all[13][0] }))
		}
	}
	for _, length := range lengths {
		t := s.times(length)
		cs.add(
			call("sub_group_broadcast", t, t).as("r = sub_group_broadcast(a, 3);").moves(third),
			call("sub_group_non_uniform_broadcast", t, t).as("r = sub_group_non_uniform_broadcast(a, 3);").moves(third),
		)
		if length == 1 || s.bits <= 32 && s != f16 {
			cs.add(
				byLane("intel_sub_group_shuffle", t).moves(direct),
				byLane("intel_sub_group_shuffle_xor", t).moves(flipped),
				byLane("intel_sub_group_shuffle_down", t, t).moves(down),
				byLane("intel_sub_group_shuffle_up", t, t).moves(func(lane, n int) int { return lanes + lane - n }),
			)
		}
	}
}

func (cs *checks) ballots() {
	word, ballot := u32.times(1), u32.times(4)
	cs.add(call("sub_group_ballot", ballot, i32.times(1)).from(oneOf(0, 2)).divergent().together(func(all []operands, i int) []uint64 {
		var mask uint64
		for _, j := range among(lanes, some)(i) {
			mask |= min(all[j][0][0], 1) << (j % lanes)
		}
		return []uint64{mask, 0, 0, 0}
	}))
	sorted(map[string]func(mask uint8, lane int) int{
		"inverse_ballot(m)":        func(mask uint8, lane int) int { return int(mask >> lane & 1) },
		"ballot_bit_extract(m, 2)": func(mask uint8, _ int) int { return int(mask >> 2 & 1) },
		"ballot_bit_count(m)":      func(mask uint8, _ int) int { return bits.OnesCount8(mask) },
		"ballot_inclusive_scan(m)": func(mask uint8, lane int) int { return bits.OnesCount8(mask << (7 - lane)) },
		"ballot_exclusive_scan(m)": func(mask uint8, lane int) int { return bits.OnesCount8(mask << (8 - lane)) },
		"ballot_find_lsb(m)":       func(mask uint8, _ int) int { return bits.TrailingZeros8(mask) },
		"ballot_find_msb(m)":       func(mask uint8, _ int) int { return bits.Len8(mask) - 1 },
	}, func(use string, f func(mask uint8, lane int) int) {
		cs.add(call(use, word, word).from(between(1, 256)).as("uint4 m = (uint4)(sub_group_broadcast(a, 0), 0, 0, 0); r = sub_group_%s;", use).
			together(func(all []operands, i int) []uint64 { return []uint64{uint64(f(uint8(all[i-i%lanes][0][0]), i%lanes))} }))
	})
	sorted(map[string]func(own uint8) uint8{
		"eq": func(own uint8) uint8 { return own }, "lt": func(own uint8) uint8 { return own - 1 }, "le": func(own uint8) uint8 { return own<<1 - 1 },
		"ge": func(own uint8) uint8 { return -own }, "gt": func(own uint8) uint8 { return -own << 1 },
	}, func(relation string, f func(own uint8) uint8) {
		cs.add(call("get_sub_group_"+relation+"_mask", ballot).
			together(func(_ []operands, i int) []uint64 { return []uint64{uint64(f(1 << (i % lanes))), 0, 0, 0} }))
	})
}
