// Package parallel shares a walk over a large module between the processors.
package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
)

// leastShare is how many instructions repay waking a thread.
const leastShare = 8192

// Shares returns how many goroutines should walk so many instructions.
func Shares(instructions int) int {
	if instructions < 2*leastShare {
		return 1
	}
	return min(instructions/leastShare, runtime.GOMAXPROCS(0))
}

// Do calls work for each share, the first on the caller's goroutine, and returns when all have ended.
// A panic in any of them becomes the caller's, who may recover from it.
func Do(shares int, work func(share int)) {
	if shares == 1 {
		work(0)
		return
	}
	panics := make([]string, shares)
	var others sync.WaitGroup
	defer others.Wait() // if the first panics
	for share := 1; share < shares; share++ {
		others.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					panics[share] = fmt.Sprintf("%v\n%s", cause, debug.Stack())
				}
			}()
			work(share)
		})
	}
	work(0)
	others.Wait()
	for _, cause := range panics {
		if cause != "" {
			panic(cause)
		}
	}
}
