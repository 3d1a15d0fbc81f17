// Package supervise runs part of this program in a child process. A fault in
// kernel code or an abort inside LLVM kills a Go process whatever it does to
// recover; a parent can still say what happened.
package supervise

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// Command prepares a copy of this program, with one more environment variable,
// that ends when ctx or this process does.
func Command(ctx context.Context, args []string, env string) (*exec.Cmd, error) {
	self, err := Executable()
	if err != nil {
		return nil, fmt.Errorf("cannot start a child process: %w", err)
	}
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Args[0] = os.Args[0]
	cmd.Env = append(os.Environ(), env)
	cmd.WaitDelay = cleanUpTime
	askToEnd(cmd)
	return cmd, nil
}

// cleanUpTime is how long a child that was asked to end has, before it is killed.
const cleanUpTime = 2 * time.Second

// Tool prepares another program. It and all that it starts are killed when ctx ends.
func Tool(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.WaitDelay = cleanUpTime
	killAsGroup(cmd)
	return cmd
}
