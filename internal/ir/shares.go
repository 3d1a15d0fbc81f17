package ir

// This file shares a walk over a large module's functions between the processors.

import (
	"runtime"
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

// countValues measures functions, by their instructions and parameters.
func countValues(funcs []*Func) (values int) {
	for _, f := range funcs {
		values += len(f.Params) + 2
		for _, b := range f.Blocks {
			values += len(b.Values)
		}
	}
	return values
}

// shares cuts the functions into runs of about one size, one for each goroutine that is worth having.
func (m *Module) shares() (shares [][]*Func) {
	rest, left := m.Funcs, countValues(m.Funcs)
	for count := shareCount(left); count > 1; count-- {
		n := 0
		for others := left - left/count; left > others; n++ {
			left -= countValues(rest[n : n+1])
		}
		shares, rest = append(shares, rest[:n]), rest[n:]
	}
	return append(shares, rest)
}
