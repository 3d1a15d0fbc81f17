package spirv

import "slices"

// Dominators are found as in Lengauer and Tarjan, "A fast algorithm for finding dominators in a flowgraph" (TOPLAS
// 1979), with simple path compression, so that no shape of graph takes quadratic time.

// dominance is a block's place in the depth-first and dominator trees. Each tree's numbers for the blocks under a
// block are a range that starts with its own. They are zero for a block that cannot be reached.
type dominance struct {
	visit, visitEnd int32
	rank, rankEnd   int32
	dominator       int32
}

// dominates reports whether every path to b passes a, which is so of any a if there is no path.
func (c *checker) dominates(a, b int32) bool {
	over, rank := &c.blocks[a], c.blocks[b].rank
	return b != 0 && rank == 0 || over.rank <= rank && rank < over.rankEnd
}

// vertex is a reachable block while dominators are being found. Vertices refer to each other by order of visit.
type vertex struct {
	block, parent, semi, dominator int32
	// ancestor and best are the forest of processed vertices, and the one with the least semi on the path to it.
	ancestor, best int32
	// bucket starts the list of vertices whose semidominator this is, and next continues it.
	bucket, next int32
	// size counts the vertices that this one dominates, and nextEdge the successors already visited.
	size, nextEdge int32
}

type vertices []vertex

// findDominators returns the current function's reachable blocks, each after its dominator.
func (c *checker) findDominators() []int32 {
	all := c.visitBlocks()
	var path []int32
	for w := int32(len(all) - 1); w > 1; w-- {
		v := &all[w]
		for _, predecessor := range c.blocks[v.block].predecessors {
			if visit := c.blocks[predecessor].visit; visit != 0 {
				v.semi = min(v.semi, all[all.eval(visit, &path)].semi)
			}
		}
		v.next, all[v.semi].bucket = all[v.semi].bucket, w
		v.ancestor = v.parent
		for u := all[v.parent].bucket; u != 0; u = all[u].next {
			best := all.eval(u, &path)
			all[u].dominator = pick(all[best].semi < all[u].semi, best, v.parent)
		}
		all[v.parent].bucket = 0
	}
	for w := 2; w < len(all); w++ {
		if v := &all[w]; v.dominator != v.semi {
			v.dominator = all[v.dominator].dominator
		}
	}
	return c.rankBlocks(all)
}

func (c *checker) visitBlocks() vertices {
	all := make(vertices, 1, c.function.end-c.function.first+1)
	enter := func(block, parent int32) int32 {
		visit := int32(len(all))
		all, c.blocks[block].visit = append(all, vertex{block: block, parent: parent, semi: visit, best: visit, size: 1}), visit
		return visit
	}
	for at := enter(c.function.first, 0); at != 0; {
		b := &c.blocks[all[at].block]
		if int(all[at].nextEdge) == len(b.successors) {
			b.visitEnd, at = int32(len(all)), all[at].parent
			continue
		}
		next := b.successors[all[at].nextEdge]
		all[at].nextEdge++
		if c.blocks[next].visit == 0 {
			at = enter(next, at)
		}
	}
	return all
}

// eval returns the vertex with the least semidominator on the forest's path to v. path is scratch space.
func (all vertices) eval(v int32, path *[]int32) int32 {
	stack := (*path)[:0]
	for u := v; all[all[u].ancestor].ancestor != 0; u = all[u].ancestor {
		stack = append(stack, u)
	}
	for _, index := range slices.Backward(stack) {
		u := &all[index]
		above := &all[u.ancestor]
		if all[above.best].semi < all[u.best].semi {
			u.best = above.best
		}
		u.ancestor = above.ancestor
	}
	*path = stack
	return all[v].best
}

// rankBlocks numbers the dominator tree. rankEnd grows as each child takes its range.
func (c *checker) rankBlocks(all vertices) []int32 {
	for w := len(all) - 1; w > 1; w-- {
		all[all[w].dominator].size += all[w].size
	}
	order := make([]int32, 0, len(all)-1)
	for _, v := range all[1:] {
		b := &c.blocks[v.block]
		b.rank, b.dominator = 1, all[v.dominator].block
		if b.dominator != 0 {
			b.rank = c.blocks[b.dominator].rankEnd
			c.blocks[b.dominator].rankEnd += v.size
		}
		b.rankEnd = b.rank + 1
		order = append(order, v.block)
	}
	return order
}
