package llvm

import "errors"

// Gate keeps work out of LLVM once C's exit has begun, since that destroys LLVM's tables under the threads that use them.
type Gate interface {
	// Enter reports whether work may start. If it may, Leave follows.
	Enter() bool
	Leave()
}

// ExitGate is set at the start by a library that lives in a C program. A Go program ends without destructors, and needs none.
var ExitGate Gate = openGate{}

var errExiting = errors.New("the process is exiting, so nothing more can be compiled")

type openGate struct{}

func (openGate) Enter() bool { return true }
func (openGate) Leave()      {}
