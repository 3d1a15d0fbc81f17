package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"github.com/spirv2ll/spirv2ll/internal/host/atomicfile"
	"github.com/spirv2ll/spirv2ll/internal/host/supervise"
)

// envChild marks a supervised child, which gets its parent's arguments. The
// value is the index of the input that it is to work on. Setting it to 0 by
// hand keeps the work in one process, for a debugger or a profiler.
const envChild = "SPIRV2LL_CHILD"

// childStatusBase is added to a child's failing status, to tell it from those
// with which LLVM and the Go runtime exit.
const childStatusBase = 64

// childInterrupted is the status of a child that a signal has ended.
const childInterrupted = childStatusBase + 3

func childTask() (input int, isChild bool) {
	input, err := strconv.Atoi(os.Getenv(envChild))
	return input, err == nil
}

func childStatus(status int) int {
	if status == 0 {
		return 0
	}
	return childStatusBase + status
}

// inChild runs this command again in a child, for one input. If the child
// dies, it says why, and clears up beside the outputs.
func inChild(ctx context.Context, input int, outputs []string) error {
	defer supervise.Hold()()
	child, err := supervise.Command(ctx, os.Args[1:], envChild+"="+strconv.Itoa(input))
	if err != nil {
		return err
	}
	log := &supervise.Stderr{Messages: stderr}
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, log
	err = child.Run()
	exit, ran := errors.AsType[*exec.ExitError](err)
	if !ran {
		_, _ = stderr.Write([]byte(log.Log())) // LLVM's warnings
		return err
	}
	if status := exit.ExitCode() - childStatusBase; status == statusFailed || status == statusUsage {
		return statusError(status)
	}
	for _, path := range outputs {
		atomicfile.Sweep(path, exit.Pid())
	}
	switch status, _ := exit.Sys().(syscall.WaitStatus); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case exit.ExitCode() == childInterrupted:
		return errors.New("interrupted by a signal")
	case status.Signaled() && status.Signal() == syscall.SIGPIPE:
		return statusError(statusFailed) // whoever was reading has had enough
	}
	return log.Crash(exit)
}

// superviseChild has a child do the work for a command's one input, until a signal or the timeout, unless that is 0.
func superviseChild(ctx context.Context, input string, timeout time.Duration, outputs ...string) error {
	if timeout > 0 {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no result within the timeout of %v", timeout))
		defer stop()
	}
	return inFile(input, inChild(ctx, 0, outputs))
}
