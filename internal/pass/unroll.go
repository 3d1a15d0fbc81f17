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
	var tests []*ir.Block
	for _, b := range loop.Blocks {
		if b.Terminator().Op == ir.OpCondBr && ls.Dom.Dominates(b, loop.Latch) &&
			ls.Holds(loop, b.Succs[0]) != ls.Holds(loop, b.Succs[1]) {
			tests = append(tests, b)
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
		tests = slices.DeleteFunc(tests, func(b *ir.Block) bool { return e.constant(b.Terminator().Args[0], 0) == nil })
		for _, b := range tests {
			if !ls.Holds(loop, b.Succs[1-e.constant(b.Terminator().Args[0], 0).Imm]) {
				return trips, true
			}
		}
		for i, v := range next {
			if state[i] != nil {
				state[i] = e.constant(v, 0)
			}
		}
	}
	return 0, false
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
