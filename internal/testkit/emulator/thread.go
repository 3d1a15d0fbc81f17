package emulator

import (
	"sync"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
)

// A thread is one of glibc's user contexts, with a stack of its own. Switching
// between those of the system is too slow for a shuffle.
type thread struct {
	id          [3]uint32
	lane, lanes int
	memory      []byte // its context, then its stack
	waiting     *request
	result      uintptr
	hasExited   bool
}

const (
	contextBytes = 8 << 10
	stackBytes   = 128 << 10
)

// userContext is the start of a ucontext_t.
type userContext struct{ flags, link, stack, stackFlags, stackBytes uintptr }

type request struct {
	op    operation
	place uintptr
	args  [4]uintptr
}

// mailbox is where the running thread leaves a request, and finds the result.
var mailbox struct {
	request
	result uintptr
	// The contexts of that thread and of the scheduler.
	own, scheduler uintptr
}

type contextCalls struct{ get, make, swap cfunc.Func }

var libc = sync.OnceValue(func() contextCalls {
	l, err := cfunc.Open(cfunc.RuntimeName())
	if err != nil {
		panic(err)
	}
	return contextCalls{l.Lookup("getcontext"), l.Lookup("makecontext"), l.Lookup("swapcontext")}
})

// memories holds that of the scheduler, then those of the threads so far.
var memories [][]byte

func memoryFor(n int) []byte {
	for len(memories) <= n {
		memories = append(memories, hostmem.Aligned(contextBytes+stackBytes, 64))
	}
	return memories[n]
}

// start makes t, the nth of its workgroup, ready to call the kernel.
func (l *launch) start(t *thread, n int) {
	t.memory = memoryFor(1 + n)
	libc().get.Call(hostmem.Address(t.memory))
	context := (*userContext)(unsafe.Pointer(&t.memory[0]))
	context.stack, context.stackBytes = hostmem.Address(t.memory[contextBytes:]), stackBytes
	libc().make.Call(hostmem.Address(t.memory), uintptr(l.function), 1, hostmem.Address(l.params))
}

// step runs a thread until it waits or exits.
func (l *launch) step(t *thread) {
	mailbox.own, mailbox.scheduler, mailbox.result = hostmem.Address(t.memory), hostmem.Address(memoryFor(0)), t.result
	for {
		libc().swap.Call(mailbox.scheduler, mailbox.own)
		r := mailbox.request
		if r.op >= opExit {
			t.waiting, t.hasExited = &r, r.op == opExit
			return
		}
		mailbox.result = l.answer(t, r)
	}
}
