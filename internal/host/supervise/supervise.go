// Package supervise runs part of this program in a child process. A fault in
// kernel code or an abort inside LLVM kills a Go process whatever it does to
// recover; a parent can still say what happened.
package supervise

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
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
	cmd.WaitDelay = time.Second
	dieWithParent(cmd)
	return cmd, nil
}

// relayMark starts each line that a child means the user to see. Other lines on
// its standard error come from the Go runtime or from LLVM as they die.
const relayMark = '\x01'

// Relay returns the writer through which a child's messages reach the user.
func Relay() io.Writer { return relay{} }

type relay struct{}

func (relay) Write(text []byte) (int, error) {
	var marked []byte
	for line := range bytes.Lines(text) {
		marked = append(append(append(marked, relayMark), bytes.TrimSuffix(line, []byte("\n"))...), '\n')
	}
	_, err := os.Stderr.Write(marked)
	return len(text), err
}

// Stderr is a child's standard error. It passes on what came through Relay, and
// keeps the rest to explain a crash.
type Stderr struct {
	Messages io.Writer

	partial, log []byte
}

const maxLog = 16 << 10

func (s *Stderr) Write(data []byte) (int, error) {
	s.partial = append(s.partial, data...)
	for {
		end := bytes.IndexByte(s.partial, '\n') + 1
		if end == 0 {
			return len(data), nil
		}
		line := s.partial[:end]
		s.partial = s.partial[end:]
		if line[0] == relayMark {
			_, _ = s.Messages.Write(line[1:]) // the child must not block on a closed terminal
		} else if len(s.log) < maxLog {
			s.log = append(s.log, line...)
		}
	}
}

// Log returns what the child wrote that did not come through Relay.
func (s *Stderr) Log() string { return string(s.log) }

// Crash explains the death of a child, given what waiting for it returned.
func (s *Stderr) Crash(exit error) error {
	log := s.Log()
	if _, rest, ok := strings.Cut(log, "LLVM ERROR: "); ok {
		cause, _, _ := strings.Cut(rest, "\n")
		return fmt.Errorf("LLVM gave up: %s", cause)
	}
	if cause, _, _ := strings.Cut(log, "\ngoroutine "); strings.Contains(cause, "out of memory") || strings.Contains(cause, "cannot allocate memory") {
		return errors.New("out of memory")
	}
	// The first stack in a crash report is that of the goroutine at fault.
	_, stack, _ := strings.Cut(log, "\ngoroutine ")
	stack, _, _ = strings.Cut(stack, "\n\n")
	if inC := strings.Contains(stack, "internal/host/cfunc."); inC || strings.Contains(stack, "purego.") {
		if strings.Contains(stack, "internal/host/llvm.") {
			return fmt.Errorf("LLVM crashed: %s", describeSignal(log, false))
		}
		return fmt.Errorf("the kernel faulted: %s", describeSignal(log, true))
	}
	if log == "" {
		return fmt.Errorf("the child process ended early (%w); was it out of memory?", exit)
	}
	return fmt.Errorf("the child process crashed (%w):\n%s", exit, strings.TrimSpace(log))
}

func describeSignal(log string, kernel bool) string {
	header, _, _ := strings.Cut(log, "\ngoroutine ")
	first, _, _ := strings.Cut(strings.TrimSpace(header), "\n")
	switch {
	case !kernel:
		return first
	case strings.Contains(header, "SIGSEGV"), strings.Contains(header, "SIGBUS"):
		place := ""
		if _, rest, ok := strings.Cut(header, "addr="); ok && len(strings.Fields(rest)) > 0 {
			place = " at " + strings.Fields(rest)[0]
		}
		return "invalid memory access" + place + " (a wild or misaligned pointer, or a stack overflow)"
	case strings.Contains(header, "SIGILL"):
		return "illegal instruction (it reached unreachable code, or was compiled for a CPU that this is not)"
	}
	return first
}
