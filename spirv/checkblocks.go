package spirv

// This file builds a function's graph of blocks, and checks a shader's against its selections and loops.

import (
	"cmp"
	"slices"
)

// block is a basic block. Blocks refer to each other by index in checker.blocks, and zero is none.
type block struct {
	// function is the position of the OpFunction. A declaration has one block, with no label, for its parameters.
	function          int
	label             ID
	merge, terminator *Instruction

	successors, predecessors []int32
	dominance

	// mergeOf and continueOf are the headers that name this block.
	mergeOf, continueOf int32
	// inside is the header of the innermost construct around the block; loop and breakable those of the innermost
	// loop, and loop or switch. A header is not inside its own construct.
	inside, loop, breakable int32
	depth                   int32

	// phi is the position of the last phi that this block is a predecessor for, and incoming its value from here.
	phi      int
	incoming ID
}

func (c *checker) blockOf(id uint32) int32 { return c.facts[c.index.position(ID(id))].block }

// target returns the block that a branch or a merge instruction of the current function names.
func (c *checker) target(id uint32) int32 {
	position := c.index.position(ID(id))
	if position >= 0 && c.facts[position].role == roleLabel {
		if b := c.facts[position].block; b > c.function.first && b < c.function.end {
			return b
		} else if b == c.function.first {
			c.fail("%%%d is the first block, which nothing may branch to", id)
		}
	}
	c.fail("%%%d is not a label in this function", id)
	return 0
}

func (c *checker) analyzeBlocks() {
	function := c.in
	for b := c.function.first; b < c.function.end && c.err == nil; b++ {
		c.addEdges(b)
	}
	if c.err == nil {
		order := c.findDominators()
		if !c.kernel {
			c.checkConstructs(order)
		}
	}
	c.in = function
}

func (c *checker) addEdges(from int32) {
	c.in = c.blocks[from].terminator
	add := func(label uint32) {
		to := c.target(label)
		c.blocks[from].successors = append(c.blocks[from].successors, to)
		if known := c.blocks[to].predecessors; len(known) == 0 || known[len(known)-1] != from {
			c.blocks[to].predecessors = append(c.blocks[to].predecessors, from)
		}
	}
	switch words := c.in.Operands; c.in.Op {
	case OpBranch:
		add(words[0])
	case OpBranchConditional:
		add(words[1])
		add(words[2])
	case OpSwitch:
		for i, step := 1, c.m.caseWords(c.in)+1; i < len(words); i += step {
			add(words[i])
		}
	}
}

func (b *block) isLoop() bool { return b.merge != nil && b.merge.Op == OpLoopMerge }

// checkConstructs takes the reachable blocks, each after its dominator.
func (c *checker) checkConstructs(order []int32) {
	for b := c.function.first; b < c.function.end && c.err == nil; b++ {
		if c.blocks[b].merge != nil {
			c.nameMergeBlocks(b)
		}
	}
	for i := 1; i < len(order) && c.err == nil; i++ {
		c.placeInConstruct(order[i])
	}
	slices.SortFunc(order, cmp.Compare) // So that the first fault in the module is the one reported.
	for i := 0; i < len(order) && c.err == nil; i++ {
		for _, to := range c.blocks[order[i]].successors {
			c.checkEdge(order[i], to)
		}
	}
}

func (c *checker) nameMergeBlocks(header int32) {
	c.in = c.blocks[header].merge
	merge := c.target(c.in.Operands[0])
	switch {
	case merge == header || c.blocks[merge].mergeOf != 0:
		c.fail("%%%d cannot be this construct's merge block: it is its header, or the merge block of another", c.in.Operands[0])
	case !c.dominates(header, merge):
		c.fail("the merge block %%%d can be reached without entering the construct", c.in.Operands[0])
	}
	c.blocks[merge].mergeOf = header
	if c.in.Op != OpLoopMerge {
		return
	}
	next := c.target(c.in.Operands[1])
	switch {
	case next == header:
		return
	case next == merge || c.blocks[next].continueOf != 0:
		c.fail("%%%d cannot be this loop's continue target: it is its merge block, or the continue target of another", c.in.Operands[1])
	case !c.dominates(header, next):
		c.fail("the continue target %%%d can be reached without entering the loop", c.in.Operands[1])
	}
	c.blocks[next].continueOf = header
}

// within returns the place of the code that follows a block: inside its construct if it is a header.
func (c *checker) within(index int32) (inside, loop, breakable, depth int32) {
	switch b := &c.blocks[index]; {
	case b.merge == nil:
		return b.inside, b.loop, b.breakable, b.depth
	case b.isLoop():
		return index, index, index, b.depth + 1
	case b.terminator.Op == OpSwitch:
		return index, b.loop, index, b.depth + 1
	default:
		return index, b.loop, b.breakable, b.depth + 1
	}
}

func (c *checker) placeInConstruct(index int32) {
	b := &c.blocks[index]
	switch header := &c.blocks[b.mergeOf]; {
	case b.continueOf != 0:
		b.inside, b.loop, b.breakable, b.depth = c.within(b.continueOf)
	case b.mergeOf != 0:
		b.inside, b.loop, b.breakable, b.depth = header.inside, header.loop, header.breakable, header.depth
	default:
		b.inside, b.loop, b.breakable, b.depth = c.within(b.dominator)
	}
	if b.depth > maxNestingDepth {
		c.in = c.m.def(b.label)
		c.failAs(OverLimit, "selections and loops nest more than %d deep", maxNestingDepth)
	}
}

func (c *checker) checkEdge(from, to int32) {
	c.in = c.blocks[from].terminator
	inside, loop, breakable, _ := c.within(from)
	target := &c.blocks[to]
	exits := func(header int32) bool { return header != 0 && target.mergeOf == header }
	switch {
	case target.visit <= c.blocks[from].visit && c.blocks[from].visit < target.visitEnd:
		if !c.dominates(to, from) || !target.isLoop() {
			c.fail("the branch to %%%d makes a loop that has no OpLoopMerge", target.label)
		} else if to != loop {
			c.fail("the branch to %%%d leaves an inner loop without passing its merge block", target.label)
		}
	case exits(inside) || exits(loop) || exits(breakable) || loop != 0 && target.continueOf == loop:
	case target.inside != inside || target.mergeOf != 0:
		c.fail("the branch to %%%d leaves a selection or a loop other than by a break or a continue", target.label)
	}
}
