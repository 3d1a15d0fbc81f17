package spirv

// This file shares the second pass between goroutines. A function's check reads what is known of the module scope, and writes
// only the facts of its own ids and blocks, so the outcome is that of checking them in order.

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
)

// leastShare is how many instructions repay waking a thread.
const leastShare = 8192

// shareCount returns how many goroutines should walk so many instructions.
func shareCount(instructions int) int {
	if instructions < 2*leastShare {
		return 1
	}
	return min(instructions/leastShare, runtime.GOMAXPROCS(0))
}

// sideBySide calls work for each share, the first on this goroutine. A panic in any becomes the caller's, who may recover from it.
// The IR has its like, since it imports nothing of ours.
func sideBySide(shares int, work func(share int)) {
	panics := make([]any, shares)
	var others sync.WaitGroup
	defer others.Wait() // if the first panics
	for share := 1; share < shares; share++ {
		others.Go(func() {
			defer func() { panics[share] = recover() }()
			work(share)
		})
	}
	work(0)
	others.Wait()
	for _, cause := range panics {
		if cause != nil {
			panic(cause)
		}
	}
}

// checkRange is the second pass over the instructions between two positions.
func (c *checker) checkRange(from, to int) {
	for i := from; i < to && c.err == nil; i++ {
		c.visit(i)
		c.checkIDs()
		if c.err == nil {
			c.checkInstruction()
		}
	}
}

// functionFrom returns the position and the first block of the first function at or after a position, or else the ends of both.
func (c *checker) functionFrom(position int) (start int, first int32) {
	i, _ := slices.BinarySearchFunc(c.blocks[1:], position, func(b block, position int) int { return cmp.Compare(b.function, position) })
	if i+1 == len(c.blocks) {
		return len(c.m.Instructions), int32(len(c.blocks))
	}
	return c.blocks[i+1].function, int32(i + 1)
}

func (c *checker) checkInstructions() {
	start, _ := c.functionFrom(0)
	c.checkRange(0, start)
	if c.err != nil {
		return
	}
	size := len(c.m.Instructions) - start
	shares := make([]struct {
		checker
		from, to int
	}, shareCount(size))
	for i := range shares {
		share := &shares[i]
		share.checker = *c
		share.reader, share.deferred, share.logicalMatches = operandReader{m: c.m}, nil, map[[2]*typeInfo]bool{}
		share.from, share.function.end = c.functionFrom(start + size*i/len(shares))
		share.to, _ = c.functionFrom(start + size*(i+1)/len(shares))
	}
	sideBySide(len(shares), func(i int) {
		own := shares[i].checker // apart from its neighbours in the cache
		own.checkRange(shares[i].from, shares[i].to)
		shares[i].checker = own
	})
	for i := range shares {
		c.err = cmp.Or(c.err, shares[i].err)
		c.deferred = append(c.deferred, shares[i].deferred...)
	}
}
