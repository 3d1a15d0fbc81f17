package ir

import "slices"

// ReversePostorder returns the reachable blocks, each after its dominators.
// Of a branch's successors, the first comes first where it can.
func (f *Func) ReversePostorder() []*Block {
	type frame struct {
		block *Block
		left  int
	}
	seen := make([]bool, f.NumBlocks())
	order := make([]*Block, 0, len(f.Blocks))
	entry := f.Blocks[0]
	seen[entry.ID] = true
	stack := []frame{{entry, len(entry.Succs)}}
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if top.left == 0 {
			order = append(order, top.block)
			stack = stack[:len(stack)-1]
			continue
		}
		top.left--
		if s := top.block.Succs[top.left]; !seen[s.ID] {
			seen[s.ID] = true
			stack = append(stack, frame{s, len(s.Succs)})
		}
	}
	slices.Reverse(order)
	return order
}

// SortBlocks puts the blocks in reverse postorder and drops the unreachable ones.
func (f *Func) SortBlocks() {
	order := f.ReversePostorder()
	if len(order) < len(f.Blocks) {
		reached := make([]bool, f.NumBlocks())
		for _, b := range order {
			reached[b.ID] = true
		}
		for _, b := range order {
			for i, p := range slices.Backward(b.Preds) {
				if !reached[p.ID] {
					b.RemovePred(i)
				}
			}
		}
	}
	f.Blocks = order
}

// Dominators is the dominator tree of a function's reachable blocks, found as
// in Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".
type Dominators struct {
	Order []*Block // reverse postorder
	nodes []domNode
}

type domNode struct {
	parent      *Block
	children    []*Block
	rank        int32 // in Order, from 1; 0 if unreachable
	first, size int32 // the subtree's span in a preorder walk
}

// Dominators computes f's dominator tree.
func (f *Func) Dominators() *Dominators {
	d := &Dominators{Order: f.ReversePostorder(), nodes: make([]domNode, f.NumBlocks())}
	for i, b := range d.Order {
		d.nodes[b.ID].rank = int32(i + 1)
	}
	entry := d.Order[0]
	for changed := true; changed; {
		changed = false
		for _, b := range d.Order[1:] {
			var parent *Block
			for _, p := range slices.Backward(b.Preds) {
				if p == entry || d.nodes[p.ID].parent != nil {
					parent = d.Common(parent, p)
				}
			}
			if d.nodes[b.ID].parent != parent {
				d.nodes[b.ID].parent, changed = parent, true
			}
		}
	}
	for _, b := range slices.Backward(d.Order) {
		node := &d.nodes[b.ID]
		node.size++
		if node.parent != nil {
			parent := &d.nodes[node.parent.ID]
			parent.size += node.size
			parent.children = append(parent.children, b)
		}
	}
	for _, b := range d.Order {
		node := &d.nodes[b.ID]
		slices.Reverse(node.children)
		next := node.first + 1
		for _, child := range node.children {
			d.nodes[child.ID].first = next
			next += d.nodes[child.ID].size
		}
	}
	return d
}

// Parent returns b's immediate dominator, or nil for the entry.
func (d *Dominators) Parent(b *Block) *Block { return d.nodes[b.ID].parent }

// Children returns the blocks that b immediately dominates, in Order.
func (d *Dominators) Children(b *Block) []*Block { return d.nodes[b.ID].children }

// Rank returns b's position in Order, or -1 if it is unreachable.
func (d *Dominators) Rank(b *Block) int { return int(d.nodes[b.ID].rank) - 1 }

// Dominates reports whether every path to the reachable block b passes a.
func (d *Dominators) Dominates(a, b *Block) bool {
	outer, inner := &d.nodes[a.ID], &d.nodes[b.ID]
	return outer.first <= inner.first && inner.first < outer.first+outer.size
}

// Common returns the nearest block that dominates both. If a is nil, that is b.
func (d *Dominators) Common(a, b *Block) *Block {
	if a == nil || d.Dominates(b, a) {
		return b
	}
	if d.Dominates(a, b) {
		return a
	}
	for a != b {
		if d.nodes[a.ID].rank > d.nodes[b.ID].rank {
			a = d.nodes[a.ID].parent
		} else {
			b = d.nodes[b.ID].parent
		}
	}
	return a
}
