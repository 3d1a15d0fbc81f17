package pass

import (
	"slices"

	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

const maxTrips = 256

// Unroll replaces innermost loops that run a known number of times by copies of
// their body, where wanted agrees. It reports whether it did. Simplify must
// follow, to fold the copies' exit tests.
func Unroll(f *ir.Func, wanted func(loop *Loop, trips int) bool) (changed bool) {
	ls := CanonicalLoops(f)
	trips := map[*Loop]int{}
	for _, loop := range ls.All {
		if !loop.HasInner {
			if n, known := TripCount(ls, loop); known && wanted(loop, n) {
				trips[loop] = n
			}
		}
	}
	if len(trips) == 0 {
		return false
	}
	CloseLoops(f, ls)
	for _, loop := range ls.All {
		if n, chosen := trips[loop]; chosen {
			unroll(loop, n)
		}
	}
	f.SortBlocks()
	f.Resolve()
	return true
}

// TripCount returns how often, at most, a canonical loop goes back to its
// header, if running its counters shows that.
func TripCount(ls *Loops, loop *Loop) (trips int, known bool) {
	var tests []exitTest
	for _, b := range loop.Blocks {
		if b.Terminator().Op == ir.OpCondBr && ls.Dom.Dominates(b, loop.Latch) &&
			ls.Holds(loop, b.Succs[0]) != ls.Holds(loop, b.Succs[1]) {
			tests = append(tests, exitTest{b.Terminator().Args[0], ls.Holds(loop, b.Succs[1])}.withParts(ls, loop, 3)...)
		}
	}
	state := Incoming(loop.Header, loop.Preheader)
	next := Incoming(loop.Header, loop.Latch)
	for ; trips <= maxTrips && len(tests) > 0; trips++ {
		e := evaluator{m: loop.Header.Func.Module, known: map[*ir.Value]*ir.Value{}}
		for i, phi := range loop.Header.Phis() {
			if state[i] != nil && state[i].Op == ir.OpConst {
				e.known[phi] = state[i]
			}
		}
		tests = slices.DeleteFunc(tests, func(t exitTest) bool { return e.constant(t.cond, 0) == nil })
		if slices.ContainsFunc(tests, func(t exitTest) bool { return e.constant(t.cond, 0).Is(0) != t.leavesOn }) {
			return trips, true
		}
		for i, v := range next {
			if state[i] != nil {
				state[i] = e.constant(v, 0)
			}
		}
	}
	return 0, false
}

// exitTest is a condition of which one outcome ends a loop in that iteration.
type exitTest struct {
	cond     *ir.Value
	leavesOn bool
}

// withParts adds the operands of && and || that settle a test alone.
func (t exitTest) withParts(ls *Loops, loop *Loop, depth int) []exitTest {
	all, v := []exitTest{t}, t.cond
	switch {
	case depth == 0:
	case v.Op == ir.OpAnd && !t.leavesOn, v.Op == ir.OpOr && t.leavesOn:
		for _, arg := range v.Args {
			all = append(all, exitTest{arg, t.leavesOn}.withParts(ls, loop, depth-1)...)
		}
	case v.Op == ir.OpPhi && v.Block != loop.Header && ls.Holds(loop, v.Block):
		for i, from := range v.Block.Preds {
			if last := from.Terminator(); last.Op == ir.OpCondBr && last.Args[0] == v.Args[i] && ls.Dom.Dominates(from, v.Block) &&
				from.Succs[0] != from.Succs[1] && (from.Succs[0] == v.Block) == t.leavesOn {
				all = append(all, exitTest{v.Args[i], t.leavesOn}.withParts(ls, loop, depth-1)...)
			}
		}
	}
	return all
}

type evaluator struct {
	m     *ir.Module
	known map[*ir.Value]*ir.Value
}

func (e *evaluator) constant(v *ir.Value, depth int) *ir.Value {
	const maxDepth = 6
	if c, seen := e.known[v]; seen {
		return c
	}
	if v.Op == ir.OpConst {
		return v
	}
	if depth > maxDepth || v.Op < ir.OpAdd || v.Op > ir.OpSelect || !v.Type.IsInt() {
		return nil
	}
	probe := *v
	probe.Args = make([]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		if probe.Args[i] = e.constant(arg, depth+1); probe.Args[i] == nil {
			return nil
		}
	}
	e.known[v] = e.m.Fold(&probe)
	return e.known[v]
}

// unroll chains copies of the body. The last one leaves before its latch.
func unroll(loop *Loop, trips int) {
	header := loop.Header
	values := Incoming(header, loop.Preheader)
	from := loop.Preheader
	from.Unterminate()
	for range trips + 1 {
		cloner := NewCloner(header.Func)
		cloner.Clone(loop.Blocks)
		first, latch := cloner.Block(header), cloner.Block(loop.Latch)
		next := Incoming(first, latch)
		latch.Unterminate()
		At(from).Br(first)
		AddIncoming(first, values)
		from, values = latch, next
	}
	At(from).Unreachable()
}
