package supervise

import (
	"errors"
	"fmt"
	"strings"
)

// Crash explains the death of a child, given what waiting for it returned.
func (s *Stderr) Crash(exit error) error {
	log := s.Log()
	if _, rest, ok := strings.Cut(log, "LLVM ERROR: "); ok {
		cause, _, _ := strings.Cut(rest, "\n")
		return fmt.Errorf("LLVM gave up: %s", cause)
	}
	// The Go runtime gives the cause first, and then the stacks.
	cause, _, _ := strings.Cut(log, "\ngoroutine ")
	switch {
	case log == "":
		return fmt.Errorf("the child process ended early (%w); was it out of memory?", exit)
	case strings.Contains(cause, "out of memory"), strings.Contains(cause, "cannot allocate memory"):
		return errors.New("out of memory")
	case len(s.phases) == 0, !strings.Contains(cause, "SIG"), strings.Contains(cause, "panic: "):
		return fmt.Errorf("the child process crashed (%w):\n%s", exit, strings.TrimSpace(log))
	case s.phases[len(s.phases)-1] == LLVM:
		return fmt.Errorf("LLVM crashed: %s", firstLine(cause))
	}
	return fmt.Errorf("the kernel faulted: %s", describeFault(cause))
}

func describeFault(cause string) string {
	switch {
	case strings.Contains(cause, "SIGSEGV"), strings.Contains(cause, "SIGBUS"):
		place := ""
		if _, rest, ok := strings.Cut(cause, "addr="); ok && len(strings.Fields(rest)) > 0 {
			place = " at " + strings.Fields(rest)[0]
		}
		return "invalid memory access" + place + " (a wild or misaligned pointer, or a stack overflow)"
	case strings.Contains(cause, "SIGILL"):
		return "illegal instruction (it reached unreachable code, or was compiled for a CPU that this is not)"
	}
	return firstLine(cause)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}
