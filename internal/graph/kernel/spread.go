package kernel

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// spread returns a copy of a kernel with a grid-stride loop, in which invocation
// x does iteration x/n of what was invocation x%n of n. If there is no such loop,
// or its iterations are not proved to be independent, it returns the kernel as it is.
func (k *Kernel) spread() *Kernel {
	if !k.isLoose() || len(pass.FindLoops(k.Func).All) == 0 || k.contains(func(v *ir.Value) bool { return v.Op == ir.OpAlloca }) {
		return k
	}
	s := &spreader{Kernel: k.Clone(), stride: k.Grid.size()[0]}
	if !s.findLoop() || !s.openLoop() {
		return k
	}
	// The longest grid in which no counter wraps will do.
	for length := int64(1) << 30; length >= 2*s.stride; length /= 2 {
		if size, ok := s.iterations(length); ok {
			if grid, fits := k.Grid.covering(size); fits && s.finish(grid, size) {
				return s.Kernel
			}
			break
		}
	}
	return k
}

type spreader struct {
	*Kernel
	stride   int64
	loop     *analysis.Loop
	exits    []*ir.Block
	counters []counter
}

// counter is a loop's variable: its form in the new ids, and its value for the next iteration.
type counter struct {
	affine
	next *ir.Value
}

// findLoop looks for an outer loop that has all of the kernel's effects.
func (s *spreader) findLoop() bool {
	for _, loop := range pass.CanonicalLoops(s.Func).All {
		if loop.Parent == nil && !slices.ContainsFunc(s.Func.Blocks, func(b *ir.Block) bool {
			return !loop.Holds(b) && slices.ContainsFunc(b.Values, hasEffect)
		}) {
			s.loop, s.exits = loop, loop.Exits()
			return true
		}
	}
	return false
}

// openLoop starts each variable at the new id, and ends the invocation where the loop went round.
func (s *spreader) openLoop() bool {
	variables := s.loop.Inductions()
	for _, i := range variables {
		start, ok := s.Grid.affineOf(i.Start)
		if !ok {
			return false
		}
		s.counters = append(s.counters, counter{start, i.Next})
	}
	s.renumber(func(b *ir.Builder, d int) *ir.Value {
		if id := readID(b, spirv.BuiltInGlobalInvocationId, d); d > 0 {
			return id
		}
		return b.Binary(ir.OpURem, readID(b, spirv.BuiltInGlobalInvocationId, 0), b.Int(ir.I32, s.stride))
	})
	pass.BeforeEnd(s.loop.Preheader, func(b *ir.Builder) {
		for n, i := range variables {
			i.Phi.ReplaceWith(s.counters[n].build(b, i.Phi.Type))
		}
	})
	s.Func.Resolve()
	s.loop.Latch.Unterminate()
	pass.At(s.loop.Latch).Ret()
	return true
}

// iterations returns the size of the new grid. It proves, for ids below a length, that the loop goes
// on up to one id and no further, and that going round gives each variable its value at the id a stride on.
func (s *spreader) iterations(length int64) (size [3]int64, ok bool) {
	size = s.Grid.size()
	size[0] = length
	grid, _ := s.Grid.covering(size) // it is not launched
	r := newReach(s.Func, grid, grid.everyone())
	stayers, last := r.blocks[s.loop.Latch.ID], int64(-1)
	if !stayers.isEmpty() {
		last = stayers[0].High
	}
	for _, exit := range s.exits {
		if leavers := r.blocks[exit.ID]; !leavers.isEmpty() && leavers[0].Low <= last {
			return size, false
		}
	}
	for i := 0; i < len(s.counters) && !stayers.isEmpty(); i++ {
		want := s.counters[i].affine
		want.constant += want.steps[0] * s.stride
		x, known := grid.solver(stayers).Congruent(s.counters[i].next.Resolved())
		if got, ok := grid.affine(x); !known || !ok || got != want {
			return size, false
		}
	}
	size[0] = last + 1 + s.stride
	return size, size[0] <= length
}

// finish reports whether the iterations may run in any order.
func (s *spreader) finish(grid Grid, size [3]int64) bool {
	s.moveTo(grid, size)
	for _, u := range s.Uses() {
		if touches, err := s.touches(u.Buffer); u.Writes && (err != nil || checkOwned(touches, grid) != nil) {
			return false
		}
	}
	s.Grid, _ = grid.covering(s.extent()) // without those that would only have left the loop
	s.prune()
	return true
}
