package toolchain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spirv2ll/spirv2ll/internal/host/supervise"
)

// ErrRejected reports that a tool ran to its end, and refused its input.
var ErrRejected = errors.New("failed")

// errIncomplete is for a tool that reported success without writing all its output, as glslang does.
var errIncomplete = errors.New("the compiler's output is empty or cut short; is the folder for temporary files full?")

// RunError is the error of a tool that ran.
type RunError struct {
	Tool  string
	Cause error
	Log   string // all that it said
}

// Error has the start of what the tool said.
func (e *RunError) Error() string {
	const maxLines = 12
	lines := strings.SplitN(e.Log, "\n", maxLines+1)
	return fmt.Sprintf("%s %v: %s", e.Tool, e.Cause, strings.Join(lines[:min(len(lines), maxLines)], "\n"))
}

func (e *RunError) Unwrap() error { return e.Cause }

func run(ctx context.Context, dir, path string, args ...string) error {
	_, err := start(ctx, dir, nil, path, args...)()
	return err
}

// start starts a program, which reads input if there is one, and returns what waits for it to end.
func start(ctx context.Context, dir string, input io.Reader, path string, args ...string) (wait func() (log string, err error)) {
	var said messages
	cmd := supervise.Tool(ctx, path, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, input, &said, &said
	cmd.Env = append(cmd.Environ(), "TMPDIR="+dir) // so that the files of one that is killed go with the folder
	err := cmd.Start()
	return func() (string, error) {
		if err == nil {
			err = cmd.Wait()
		}
		log, err := outcome(ctx, cmd, said, err)
		if err != nil {
			return "", err
		}
		return log, checkSizes(dir, filepath.Base(path))
	}
}

// A few lines of macros can expand to any size, and what a tool writes is read whole.
const (
	maxMessageBytes = 1 << 20
	maxOutputBytes  = 512 << 20
)

// messages is the start of what a tool says.
type messages []byte

func (m *messages) Write(text []byte) (int, error) {
	*m = append(*m, text[:min(len(text), maxMessageBytes-len(*m))]...)
	return len(text), nil
}

func checkSizes(dir, tool string) error {
	entries, _ := os.ReadDir(dir) // reading the output says what is wrong
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Size() > maxOutputBytes {
			return fmt.Errorf("%s wrote %d bytes, and a compiler's output has at most %d", tool, info.Size(), maxOutputBytes)
		}
	}
	return nil
}

func outcome(ctx context.Context, cmd *exec.Cmd, output []byte, err error) (string, error) {
	path := cmd.Path
	output, _, _ = bytes.Cut(output, []byte("PLEASE submit a bug report")) // LLVM's stack dump follows
	log := string(bytes.TrimSpace(output))
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // the second if we were paused as it ended, or a child of the host has its pipe
		return log, nil
	case errors.Is(err, syscall.ECHILD) && !bytes.Contains(output, []byte("error:")):
		return log, nil // a host that reaps all children took its status. Had it failed, its output would be missing
	case errors.Is(err, syscall.ECHILD):
		return "", &RunError{filepath.Base(path), ErrRejected, log}
	case ctx.Err() != nil:
		return "", ctx.Err()
	case cmd.ProcessState.ExitCode() == 1, cmd.ProcessState.ExitCode() == 2: // the second is glslang's
		return "", &RunError{filepath.Base(path), ErrRejected, log}
	}
	return "", &RunError{filepath.Base(path), fmt.Errorf("ended with %w", err), log}
}

// inScratch calls f with a folder that is removed afterwards, and returns the
// file that f left there under the name output.
func inScratch(output string, f func(dir string) error) ([]byte, error) {
	defer supervise.Hold()()
	dir, err := os.MkdirTemp("", "spirv2ll-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	dir, err = filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := f(dir); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(filepath.Join(dir, output))
	if err == nil && len(data) == 0 {
		return nil, errIncomplete
	}
	return data, err
}

// convert runs the tool in a scratch folder that has data in the file input, and returns the file output.
func (t *Tool) convert(ctx context.Context, data []byte, input, output string, options ...string) ([]byte, error) {
	path, err := t.Find()
	if err != nil {
		return nil, err
	}
	return inScratch(output, func(dir string) error {
		if err := os.WriteFile(filepath.Join(dir, input), data, 0o600); err != nil {
			return err
		}
		return run(ctx, dir, path, append([]string{input, "-o", output}, options...)...)
	})
}
