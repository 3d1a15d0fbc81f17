package simd

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Control flow is linearised only where it diverges. A divergent branch goes to
// the first of its targets and defers the other; every edge then leads to the
// earliest block that is due. Masks and phis are kept in variables, which are
// promoted afterwards, so a block that is skipped just leaves them as they were.

// place is a point in the new function's order: twice a block's index, one more
// for the end of the divergent loop whose latch that is, or the function's end.
type place int

// due is a sorted set of places.
type due []place

func (d due) with(places ...place) due {
	merged := append(slices.Clone(d), places...)
	slices.Sort(merged)
	return slices.Compact(merged)
}

// linearisation is the state of the control flow that is being built.
type linearisation struct {
	heads   []*ir.Block // by place; made when an edge first leads there
	pending []due       // by place: what is due after it
	masks   []*ir.Value // by old block ID
	// maskVariables holds the masks of the blocks that do not inherit one.
	maskVariables map[*ir.Block]*ir.Value
	phiVariables  map[*ir.Value]*wide
}

func (w *widener) placeOf(b *ir.Block) place { return place(2 * w.Index(b)) }

func (w *widener) endOf(loop *analysis.Loop) place { return w.placeOf(loop.Latch) + 1 }

func (w *widener) head(p place) *ir.Block {
	if w.heads[p] == nil {
		name := "return"
		if int(p) < 2*len(w.Order) {
			name = w.Order[p/2].Name
		}
		w.heads[p] = w.b.Func.NewBlock(name)
	}
	return w.heads[p]
}

// next returns the block for the earliest place that is due, and hands the rest on to it.
func (w *widener) next(d due) *ir.Block {
	w.pending[d[0]] = w.pending[d[0]].with(d[1:]...)
	return w.head(d[0])
}

func (w *widener) linearise() {
	end := place(2 * len(w.Order))
	w.linearisation = linearisation{
		heads: make([]*ir.Block, end+1), pending: make([]due, end+1), masks: make([]*ir.Value, w.f.F.NumBlocks()),
		maskVariables: map[*ir.Block]*ir.Value{}, phiVariables: map[*ir.Value]*wide{},
	}
	w.b.Block = w.b.Func.NewBlock("entry")
	w.b.Br(w.next(due{0, end}))
	for _, block := range w.Order {
		p := w.placeOf(block)
		w.b.Block, w.b.Pos = w.head(p), block.Values[0].Pos
		d := w.enter(block, w.pending[p])
		w.instructions(block)
		w.masks[block.ID] = w.mask
		w.leave(block, d)
		if loop := w.LoopOf(block); loop != nil && loop.Latch == block && w.IsDivergent(loop) {
			w.b.Block = w.head(p + 1)
			again := w.any(w.b.Load(w.maskType(), w.maskVariable(loop.Header), 0))
			w.b.CondBr(again, w.head(w.placeOf(loop.Header)), w.next(w.pending[p+1]))
		}
	}
	w.b.Block = w.head(end)
	w.b.Ret()
}

func (w *widener) maskType() *ir.Type { return w.vectorType(ir.I1) }

func (w *widener) maskVariable(b *ir.Block) *ir.Value {
	if w.maskVariables[b] == nil {
		w.maskVariables[b] = w.b.Alloca(w.maskType())
		w.maskVariables[b].Name = "mask"
	}
	return w.maskVariables[b]
}

// enter sets the block's mask and reads its phis. It returns what is due after the block.
func (w *widener) enter(block *ir.Block, d due) due {
	b, loop := w.b, w.LoopOf(block)
	switch parent := w.Parent(block); {
	case parent == nil:
		w.mask = b.Int(w.maskType(), -1)
	case w.IsHeader(block) && w.IsDivergent(loop):
		// The variable now collects the lanes that go round again.
		w.mask = b.Load(w.maskType(), w.maskVariable(block), 0)
		b.Store(w.maskVariable(block), b.Zero(w.maskType()), 0)
		d = d.with(w.endOf(loop))
	case w.IsParted(block):
		w.mask = b.Load(w.maskType(), w.maskVariable(block), 0)
		if w.needsLanes(block) {
			body := b.Func.NewBlock(block.Name)
			b.CondBr(w.any(w.mask), body, w.next(d))
			b.Block = body
		}
	default:
		w.mask = w.masks[parent.ID]
	}
	for _, phi := range block.Phis() {
		w.values[phi.ID] = w.phiVariable(phi).each(func(variable *ir.Value) *ir.Value { return b.Load(variable.Elem, variable, 0) })
	}
	return d
}

// maxIdle is the most instructions that run for no lane, rather than be tested for one.
const maxIdle = 12

// needsLanes reports whether the blocks that b dominates are skipped when no lane
// is on: because they cost much, or because their scalar work is safe only if
// some invocation asks for it.
func (w *widener) needsLanes(b *ir.Block) bool {
	cost := 0
	for _, block := range w.Dominated(b) {
		cost += len(block.Values) - 1
		if cost > maxIdle || w.IsHeader(block) {
			return true
		}
		for _, v := range block.Values[:len(block.Values)-1] {
			harmless := v.Op == ir.OpLoad && v.Order == ir.NotAtomic && v.Flags&ir.Safe != 0 && !w.IsVarying(v.Args[0])
			if v.Effects() != 0 && !harmless && !builtin.Of(v).Is(builtin.Anchor) {
				return true
			}
		}
	}
	return false
}

func (w *widener) phiVariable(phi *ir.Value) *wide {
	if w.phiVariables[phi] == nil {
		w.phiVariables[phi] = w.newParts(phi.Type, w.of(phi), func(t *ir.Type) *ir.Value {
			v := w.b.Alloca(t)
			v.Name = phi.Name
			return v
		})
	}
	return w.phiVariables[phi]
}

// leave ends a block, when d is due.
func (w *widener) leave(block *ir.Block, d due) {
	b, last := w.b, block.Terminator()
	b.Pos = last.Pos
	for _, child := range w.Children(block) {
		if w.IsParted(child) {
			b.Store(w.maskVariable(child), b.Zero(w.maskType()), 0)
		}
		for _, phi := range child.Phis() {
			variables := w.phiVariable(phi)
			variables.each(func(variable *ir.Value) *ir.Value {
				if w.Blends(phi) && variable != variables.vector { // speculation fails until an edge shows otherwise
					return b.Store(variable, b.Zero(variable.Elem), 0)
				}
				return b.Store(variable, b.Undef(variable.Elem), 0)
			})
		}
	}
	switch {
	case last.Op == ir.OpCondBr && w.Diverges(block):
		cond := w.vector(last.Args[0])
		d = d.with(w.takeEdge(block, 0, b.And(w.mask, cond))...)
		b.Br(w.next(d.with(w.takeEdge(block, 1, b.And(w.mask, b.Not(cond)))...)))
	case last.Op == ir.OpCondBr:
		edges := [2]*ir.Block{b.Func.NewBlock(""), b.Func.NewBlock("")}
		b.CondBr(w.scalar(last.Args[0], 0), edges[0], edges[1])
		for i, edge := range edges {
			b.Block = edge
			b.Br(w.next(d.with(w.takeEdge(block, i, w.mask)...)))
		}
	case last.Op != ir.OpBr:
		b.Br(w.next(d))
	default:
		targets := w.takeEdge(block, 0, w.mask)
		if loop := w.LoopOf(block); loop != nil && loop.Latch == block && !w.IsDivergent(loop) {
			b.Br(w.head(w.placeOf(loop.Header)))
		} else {
			b.Br(w.next(d.with(targets...)))
		}
	}
}

// takeEdge sends the masked lanes along an edge. It returns the place that this
// makes due now, which is none if they wait for a divergent loop's end.
func (w *widener) takeEdge(from *ir.Block, edge int, mask *ir.Value) []place {
	b, to := w.b, from.Succs[edge]
	if w.IsHeader(to) && w.IsDivergent(w.LoopOf(to)) {
		b.Store(w.maskVariable(to), mask, 0)
	} else if w.IsParted(to) {
		b.Store(w.maskVariable(to), b.Or(b.Load(w.maskType(), w.maskVariable(to), 0), mask), 0)
	}
	position := from.PredIndex(edge)
	for _, phi := range to.Phis() {
		w.assign(phi, phi.Args[position], mask)
	}
	var waitsFor *analysis.Loop
	for loop := w.LoopOf(from); loop != nil && !loop.Holds(to); loop = loop.Parent {
		if w.IsDivergent(loop) {
			waitsFor = loop
		}
	}
	if waitsFor != nil {
		w.pending[w.endOf(waitsFor)] = w.pending[w.endOf(waitsFor)].with(w.placeOf(to))
	}
	if waitsFor != nil || w.placeOf(to) <= w.placeOf(from) {
		return nil
	}
	return []place{w.placeOf(to)}
}

func (w *widener) assign(phi, x, mask *ir.Value) {
	b, variables := w.b, w.phiVariable(phi)
	if x.Op == ir.OpUndef {
		return
	}
	if variable := variables.vector; variable != nil && w.Blends(phi) {
		b.Store(variable, b.Select(mask, w.vector(x), b.Load(variable.Elem, variable, 0)), 0)
	} else if variable != nil {
		b.Store(variable, w.vector(x), 0)
	}
	set := func(variable, x *ir.Value) { b.Store(variable, x, 0) }
	if w.Blends(phi) && variables.holds != nil {
		isWhole := b.Not(w.any(b.And(w.masks[w.Parent(phi.Block).ID], b.Not(mask))))
		set = func(variable, x *ir.Value) { b.Store(variable, b.Select(isWhole, x, b.Load(x.Type, variable, 0)), 0) }
	}
	for i, variable := range variables.firsts {
		set(variable, w.scalar(x, i*w.of(phi).run))
	}
	if variables.holds != nil {
		set(variables.holds, w.holds(x))
	}
}
