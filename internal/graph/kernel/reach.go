package kernel

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// reach holds, for each block, a box with every invocation that can get there.
// Ids do not change, so one pass over reducible flow finds it: an edge back to
// a loop's header brings no one new.
type reach struct {
	grid    Grid
	blocks  []box   // by block ID
	entries [][]box // by block ID, for each predecessor; nil for a loop's header
	// leaves says that an invocation may get to the end.
	leaves bool
	steps  int
}

// maxAssumptions bounds the parts of one condition that are looked at.
const maxAssumptions = 1024

// newReach follows the invocations of a box until they come to one of the stops.
func newReach(f *ir.Func, grid Grid, start box, stops ...*ir.Block) *reach {
	r := &reach{grid: grid, blocks: make([]box, f.NumBlocks()), entries: make([][]box, f.NumBlocks())}
	visited := make([]bool, f.NumBlocks())
	for i, b := range f.ReversePostorder() {
		here, isHeader := nobody, false
		if i == 0 {
			here = start
		}
		var entries []box
		for _, pred := range b.Preds {
			entry := nobody
			isHeader = isHeader || !visited[pred.ID]
			if visited[pred.ID] && !slices.Contains(stops, pred) {
				entry = r.along(pred, b)
			}
			here, entries = here.hull(entry), append(entries, entry)
		}
		r.blocks[b.ID], visited[b.ID] = here, true
		if !isHeader {
			r.entries[b.ID] = entries
		}
		r.leaves = r.leaves || len(b.Succs) == 0 && !here.isEmpty() && !slices.Contains(stops, b)
	}
	return r
}

func (r *reach) along(from, to *ir.Block) box {
	branch := from.Terminator()
	if branch.Op != ir.OpCondBr || from.Succs[0] == from.Succs[1] {
		return r.blocks[from.ID]
	}
	r.steps = maxAssumptions
	return r.assume(branch.Args[0], from.Succs[0] == to, r.blocks[from.ID])
}

// assume narrows a box to the invocations for which a condition may have a truth.
func (r *reach) assume(cond *ir.Value, truth bool, b box) box {
	r.steps--
	if r.steps < 0 || b.isEmpty() {
		return b
	}
	switch args := cond.Args; {
	case cond.Op == ir.OpConst && cond.Is(1) != truth:
		return nobody
	case cond.Op == ir.OpXor && args[1].Is(1):
		return r.assume(args[0], !truth, b)
	case cond.Op == ir.OpAnd && truth, cond.Op == ir.OpOr && !truth:
		return r.assume(args[1], truth, r.assume(args[0], truth, b))
	case cond.Op == ir.OpAnd, cond.Op == ir.OpOr:
		return r.assume(args[0], truth, b).hull(r.assume(args[1], truth, b))
	case cond.Op == ir.OpPhi && r.entries[cond.Block.ID] != nil:
		found := nobody
		for i, entry := range r.entries[cond.Block.ID] {
			found = found.hull(r.assume(args[i], truth, b.meet(entry)))
		}
		return found
	case cond.Op == ir.OpICmp && truth:
		return r.compare(cond.Predicate(), args[0], args[1], b)
	case cond.Op == ir.OpICmp:
		return r.compare(cond.Predicate().Inverse(), args[0], args[1], b)
	}
	return b
}

func (r *reach) compare(p ir.Predicate, v, w *ir.Value, b box) box {
	s := r.grid.solver(b)
	x, known := s.Exact(v, p.IsSigned())
	y, alsoKnown := s.Exact(w, p.IsSigned())
	if !known || !alsoKnown {
		return b
	}
	difference, ok := x.Plus(-1, y)
	if !ok {
		return b
	}
	values := r.grid.values(difference, b)
	allowed := values.Meet(analysis.Differences(p))
	if allowed.IsEmpty() || p == ir.NE && values == between(0, 0) {
		return nobody
	}
	for _, d := range r.grid.digits(difference, b) {
		if !d.isGlobal || d.step == 0 {
			continue
		}
		own := d.Times(d.step)
		room := between(allowed.Low-(values.High-own.High), allowed.High-(values.Low-own.Low))
		if d.step < 0 {
			room, d.step = room.Times(-1), -d.step
		}
		b[d.dimension] = d.Meet(between(-analysis.FloorDivide(-room.Low, d.step), analysis.FloorDivide(room.High, d.step)))
	}
	return b
}
