package analysis

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Divergence tells where invocations that a branch has parted run apart, and where
// they meet again. It needs canonical loops. Where it says that they are together, they are.
//
// It sees the function as an acyclic graph, in which a latch leads to its
// loop's exits and not back to the header (Moll and Hack, "Partial Control-Flow
// Linearization", PLDI 2018).
type Divergence struct {
	*Loops
	// In Order each block follows its predecessors, and both a loop and the blocks that one block dominates are unbroken runs.
	Order     []*ir.Block
	nodes     []flowNode // by block ID
	exits     map[*Loop][]*ir.Block
	divergent map[*Loop]bool
}

type flowNode struct {
	index, end int // the run that it dominates is Order[index:end]
	parent     *ir.Block
	children   []*ir.Block
	// meeting is the index of its nearest post-dominator; len(Order) is the function's end.
	meeting  int
	diverges bool
	// partedBy is the index of the last divergent branch that may have sent
	// invocations elsewhere. joinOf also counts those that end here. Both start at -1.
	partedBy, joinOf int
}

// NewDivergence starts from the best case, in which no branch diverges.
func NewDivergence(loops *Loops) *Divergence {
	d := &Divergence{Loops: loops, nodes: make([]flowNode, len(loops.inner)), exits: map[*Loop][]*ir.Block{}, divergent: map[*Loop]bool{}}
	for _, loop := range loops.All {
		d.exits[loop] = loop.Exits()
	}
	for _, b := range loops.Dom.Order[1:] {
		parent := loops.Dom.Parent(b)
		for !loops.LoopOf(parent).Holds(b) {
			parent = loops.LoopOf(parent).Preheader
		}
		d.node(b).parent = parent
		d.node(parent).children = append(d.node(parent).children, b)
	}
	d.number(loops.Dom.Order[0])
	for _, b := range slices.Backward(d.Order) {
		meeting := len(d.Order)
		for i, s := range d.successors(b) {
			if i == 0 {
				meeting = d.Index(s)
			}
			meeting = d.firstCommon(meeting, d.Index(s))
		}
		d.node(b).meeting = meeting
	}
	return d
}

// Solve calls update on each instruction until it reports no more changes, which must only
// make values less uniform. A branch diverges once isUniform is false of its condition.
func (d *Divergence) Solve(update, isUniform func(*ir.Value) bool) {
	for changed := true; changed; {
		changed = false
		for _, b := range d.Order {
			for _, v := range b.Values {
				changed = update(v) || changed
			}
			if len(b.Succs) > 1 && !d.Diverges(b) && !isUniform(b.Terminator().Args[0]) {
				d.diverge(b)
				changed = true
			}
		}
	}
}

// Uniformity solves for the simplest lattice. It returns, by ID, the values that every invocation computes
// alike and equally often, given that only those for which isSource holds differ of themselves.
func (d *Divergence) Uniformity(isSource func(*ir.Value) bool) (isUniform []bool) {
	isUniform = slices.Repeat([]bool{true}, d.Order[0].Func.NumValues())
	for _, param := range d.Order[0].Func.Params {
		isUniform[param.ID] = !isSource(param)
	}
	differs := func(v *ir.Value) bool { return !isUniform[v.ID] }
	d.Solve(func(v *ir.Value) bool {
		if differs(v) {
			return false
		}
		isUniform[v.ID] = !isSource(v) && d.IsTogether(v.Block) && (v.Op != ir.OpPhi || !d.IsJoin(v.Block)) && !slices.ContainsFunc(v.Args, differs)
		return differs(v)
	}, func(v *ir.Value) bool { return !differs(v) })
	return isUniform
}

func (d *Divergence) node(b *ir.Block) *flowNode { return &d.nodes[b.ID] }

func (d *Divergence) number(b *ir.Block) {
	n := d.node(b)
	n.index, n.partedBy, n.joinOf = len(d.Order), -1, -1
	d.Order = append(d.Order, b)
	for _, child := range n.children {
		d.number(child)
	}
	n.end = len(d.Order)
}

func (d *Divergence) successors(b *ir.Block) []*ir.Block {
	if loop := d.LoopOf(b); loop != nil && loop.Latch == b {
		return d.exits[loop]
	}
	return b.Succs
}

func (d *Divergence) firstCommon(a, b int) int {
	for a != b {
		if a < b {
			a = d.node(d.Order[a]).meeting
		} else {
			b = d.node(d.Order[b]).meeting
		}
	}
	return a
}

func (d *Divergence) diverge(b *ir.Block) {
	branch := d.node(b)
	branch.diverges = true
	reached := make([]bool, branch.meeting-branch.index+1)
	reached[0] = true
	for i := branch.index; i < min(branch.meeting+1, len(d.Order)); i++ {
		if !reached[i-branch.index] {
			continue
		}
		if n := d.node(d.Order[i]); i > branch.index {
			n.joinOf = max(n.joinOf, branch.index)
			if i == branch.meeting {
				break
			}
			n.partedBy = max(n.partedBy, branch.index)
		}
		for _, s := range d.successors(d.Order[i]) {
			reached[d.Index(s)-branch.index] = true
		}
	}
	for loop := d.LoopOf(b); loop != nil && branch.meeting >= d.node(loop.Header).end; loop = loop.Parent {
		d.divergent[loop] = true
	}
}

// Index returns b's place in Order.
func (d *Divergence) Index(b *ir.Block) int { return d.node(b).index }

// Parent returns the block that dominates b, or nil for the entry. After a loop, that is a block before the loop.
func (d *Divergence) Parent(b *ir.Block) *ir.Block { return d.node(b).parent }

// Children returns the blocks whose Parent b is.
func (d *Divergence) Children(b *ir.Block) []*ir.Block { return d.node(b).children }

// Dominated returns b and the blocks that it is an ancestor of.
func (d *Divergence) Dominated(b *ir.Block) []*ir.Block { return d.Order[d.Index(b):d.node(b).end] }

// Diverges reports whether invocations may take different edges out of b.
func (d *Divergence) Diverges(b *ir.Block) bool { return d.node(b).diverges }

// IsDivergent reports whether invocations may leave a loop in different iterations.
func (d *Divergence) IsDivergent(loop *Loop) bool { return d.divergent[loop] }

// IsJoin reports whether invocations that run b together may have come by different edges, or in different iterations.
func (d *Divergence) IsJoin(b *ir.Block) bool {
	return d.Parent(b) != nil && !d.IsHeader(b) && d.node(b).joinOf >= d.Index(d.Parent(b))
}

// IsParted reports whether fewer invocations may run b than ran its parent.
func (d *Divergence) IsParted(b *ir.Block) bool {
	return d.Parent(b) != nil && !d.IsHeader(b) && d.node(b).partedBy >= d.Index(d.Parent(b))
}

// IsTogether reports whether all the invocations that started run b, or none.
func (d *Divergence) IsTogether(b *ir.Block) bool {
	for loop := d.LoopOf(b); loop != nil; loop = loop.Parent {
		if d.divergent[loop] {
			return false
		}
	}
	return d.node(b).partedBy < 0
}

// Blends reports whether a phi takes its lanes from different edges or iterations.
func (d *Divergence) Blends(phi *ir.Value) bool {
	b := phi.Block
	leavesLoop := len(b.Preds) == 1 && !d.LoopOf(b.Preds[0]).Holds(b)
	return d.IsJoin(b) && (leavesLoop || OnlyIncoming(phi) == nil)
}
