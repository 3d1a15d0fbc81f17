package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// flow tells where invocations that a branch has parted run apart, and where
// they meet again. It needs canonical loops.
//
// It sees the function as an acyclic graph, in which a latch leads to its
// loop's exits and not back to the header. Blocks are in an order in which each
// follows its predecessors, and both a loop and the blocks that one block
// dominates are unbroken runs (Moll and Hack, "Partial Control-Flow
// Linearization", PLDI 2018).
type flow struct {
	*pass.Loops
	order     []*ir.Block
	nodes     []flowNode // by block ID
	exits     map[*pass.Loop][]*ir.Block
	divergent map[*pass.Loop]bool // invocations may leave in different iterations
}

type flowNode struct {
	index, end int // the run that it dominates is order[index:end]
	// parent dominates it. After a loop, that is a block before the loop.
	parent   *ir.Block
	children []*ir.Block
	// meeting is the index of its nearest post-dominator; len(order) is the function's end.
	meeting     int
	isDivergent bool
	// partedBy is the index of the last divergent branch that may have sent
	// invocations elsewhere. joinOf also counts those that end here. Both start at -1.
	partedBy, joinOf int
}

func newFlow(f *ir.Func, loops *pass.Loops) *flow {
	fl := &flow{Loops: loops, nodes: make([]flowNode, f.NumBlocks()), exits: map[*pass.Loop][]*ir.Block{}, divergent: map[*pass.Loop]bool{}}
	for _, loop := range loops.All {
		fl.exits[loop] = loops.Exits(loop)
	}
	for _, b := range f.Blocks[1:] {
		parent := loops.Dom.Parent(b)
		for !loops.Holds(loops.Of(parent), b) {
			parent = loops.Of(parent).Preheader
		}
		fl.node(b).parent = parent
		fl.node(parent).children = append(fl.node(parent).children, b)
	}
	fl.number(f.Blocks[0])
	for _, b := range slices.Backward(fl.order) {
		meeting := len(fl.order)
		for i, s := range fl.successors(b) {
			if i == 0 {
				meeting = fl.node(s).index
			}
			meeting = fl.firstCommon(meeting, fl.node(s).index)
		}
		fl.node(b).meeting = meeting
	}
	return fl
}

func (fl *flow) node(b *ir.Block) *flowNode { return &fl.nodes[b.ID] }

func (fl *flow) number(b *ir.Block) {
	n := fl.node(b)
	n.index, n.partedBy, n.joinOf = len(fl.order), -1, -1
	fl.order = append(fl.order, b)
	for _, child := range n.children {
		fl.number(child)
	}
	n.end = len(fl.order)
}

func (fl *flow) successors(b *ir.Block) []*ir.Block {
	if loop := fl.Of(b); loop != nil && loop.Latch == b {
		return fl.exits[loop]
	}
	return b.Succs
}

func (fl *flow) firstCommon(a, b int) int {
	for a != b {
		if a < b {
			a = fl.node(fl.order[a]).meeting
		} else {
			b = fl.node(fl.order[b]).meeting
		}
	}
	return a
}

// diverge records that invocations may take different edges out of b.
func (fl *flow) diverge(b *ir.Block) {
	branch := fl.node(b)
	branch.isDivergent = true
	reached := make([]bool, branch.meeting-branch.index+1)
	reached[0] = true
	for i := branch.index; i < min(branch.meeting+1, len(fl.order)); i++ {
		if !reached[i-branch.index] {
			continue
		}
		block := fl.order[i]
		if n := fl.node(block); i > branch.index {
			if n.joinOf = max(n.joinOf, branch.index); i == branch.meeting {
				break
			}
			n.partedBy = max(n.partedBy, branch.index)
		}
		for _, s := range fl.successors(block) {
			reached[fl.node(s).index-branch.index] = true
		}
	}
	for loop := fl.Of(b); loop != nil && branch.meeting >= fl.node(loop.Header).end; loop = loop.Parent {
		fl.divergent[loop] = true
	}
}

// isJoin reports whether invocations that run b together may have come by
// different edges, or in different iterations.
func (fl *flow) isJoin(b *ir.Block) bool {
	n := fl.node(b)
	return n.parent != nil && !fl.isHeader(b) && n.joinOf >= fl.node(n.parent).index
}

// isParted reports whether fewer invocations may run b than ran its parent.
func (fl *flow) isParted(b *ir.Block) bool {
	n := fl.node(b)
	return n.parent != nil && !fl.isHeader(b) && n.partedBy >= fl.node(n.parent).index
}

// isTogether reports whether all the invocations that started run b, or none.
func (fl *flow) isTogether(b *ir.Block) bool {
	for loop := fl.Of(b); loop != nil; loop = loop.Parent {
		if fl.divergent[loop] {
			return false
		}
	}
	return fl.node(b).partedBy < 0
}

func (fl *flow) isHeader(b *ir.Block) bool { return fl.Of(b) != nil && fl.Of(b).Header == b }

// leavesLoop reports whether b is the block on an edge out of a loop.
func (fl *flow) leavesLoop(b *ir.Block) bool {
	return len(b.Preds) == 1 && !fl.Holds(fl.Of(b.Preds[0]), b)
}

// dominated returns b and the blocks that it is an ancestor of.
func (fl *flow) dominated(b *ir.Block) []*ir.Block {
	return fl.order[fl.node(b).index:fl.node(b).end]
}

// blends reports whether a phi takes its lanes from different edges or iterations.
func (fl *flow) blends(phi *ir.Value) bool {
	return fl.isJoin(phi.Block) && (fl.leavesLoop(phi.Block) || pass.OnlyIncoming(phi) == nil)
}
