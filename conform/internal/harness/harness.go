// Package harness is what the readers of the test formats share: the state of
// one test file as it runs, and the comparison of values.
package harness

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/internal/host/textfile"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
)

// MaxBytes is the size of the largest buffer that a test can ask for.
const MaxBytes = 1 << 30

// Session is one run of one test file.
type Session struct {
	Dir            string // the file's folder
	Root           string // another folder under which the test may read, or empty
	Options        compute.Options
	CompileOptions []string
	Producer       toolchain.Producer
	// FilesRead lists what ReadFile was asked for.
	FilesRead []string

	cleanups []func()
}

// Alloc returns zeroed memory away from the Go heap, which a kernel that
// overruns it would corrupt for the tests that follow.
func (s *Session) Alloc(n int) ([]byte, error) {
	data, free, err := hostmem.Map(n)
	if err == nil {
		s.Defer(free)
	}
	return data, err
}

// Defer has the end of the session call a function.
func (s *Session) Defer(cleanup func()) { s.cleanups = append(s.cleanups, cleanup) }

// Program returns a program that lasts as long as the session.
func (s *Session) Program(module []byte, opts compute.Options) *compute.Program {
	p := compute.NewProgram(module, opts)
	s.Defer(func() { p.Close() })
	return p
}

// Resolve returns the path of a file that the test names, which must be under its folder or under the root.
func (s *Session) Resolve(name string) (string, error) {
	path := filepath.Join(s.Dir, name)
	if filepath.IsLocal(name) {
		return path, nil
	}
	if s.Root == "" {
		return "", fmt.Errorf("%s is outside the test's folder; name a root that holds it, as with --root", name)
	}
	root, rootErr := filepath.Abs(s.Root)
	whole, err := filepath.Abs(path)
	if err := cmp.Or(rootErr, err); err != nil {
		return "", err
	}
	if within, err := filepath.Rel(root, whole); err != nil || filepath.IsAbs(name) || !filepath.IsLocal(within) {
		return "", fmt.Errorf("%s is outside the test's folder, and outside the root %s", name, s.Root)
	}
	return path, nil
}

// OptionsWith returns the user's options for a compiler, then the test's, whose -I start at its folder.
func (s *Session) OptionsWith(own []string) ([]string, error) {
	own, err := toolchain.Anchor(own, s.Dir)
	return slices.Concat(s.CompileOptions, own), err
}

// ReadFile reads a file that the test names.
func (s *Session) ReadFile(name string) ([]byte, error) {
	path, err := s.Resolve(name)
	if err != nil {
		return nil, err
	}
	s.FilesRead = append(s.FilesRead, path)
	data, err := os.ReadFile(path)
	if err := textfile.CheckPresent(data); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return data, err
}

// Close frees the session's memory and code.
func (s *Session) Close() {
	for _, cleanup := range s.cleanups {
		cleanup()
	}
	s.cleanups = nil
}

// Test is a parsed file. It passes if Run returns nil.
type Test interface {
	Run(ctx context.Context, s *Session) error
}

// SkipError names a feature that a test needs and that we lack.
type SkipError string

func (e SkipError) Error() string { return string(e) }

// Needs returns a SkipError.
func Needs(format string, args ...any) error {
	return SkipError("needs " + fmt.Sprintf(format, args...))
}

// AtLine puts a line of the file before an error.
func AtLine(line int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", line, err)
}
