// Package amber reads and runs the tests of Google's Amber, in both its
// syntaxes: AmberScript and VkScript.
package amber

import (
	"context"
	"errors"
	"strings"

	"github.com/spirv2ll/spirv2ll/conform/internal/harness"
)

// Script is a parsed test. It can be run once.
type Script struct {
	buffers []*buffer
	steps   []step
}

// step is one command.
type step struct {
	line int
	do   func(ctx context.Context, s *harness.Session) error
}

// IsAmberScript reports whether text starts as AmberScript must.
func IsAmberScript(text string) bool { return strings.HasPrefix(text, "#!amber") }

// Parse reads a script of either syntax. The error is a [harness.SkipError] if
// the script needs what we lack.
func Parse(text string) (*Script, error) {
	r, script := newReader(text), new(Script)
	if IsAmberScript(text) {
		parseAmberScript(r, script)
	} else {
		parseVkScript(r, script)
	}
	if r.err == nil && len(script.steps) == 0 {
		return nil, errors.New("the script has no commands")
	}
	return script, r.err
}

// Run runs the commands up to the first that fails.
func (script *Script) Run(ctx context.Context, s *harness.Session) error {
	for _, b := range script.buffers {
		if err := b.create(s); err != nil {
			return harness.AtLine(b.line, err)
		}
	}
	return runSteps(ctx, s, script.steps)
}

func runSteps(ctx context.Context, s *harness.Session, steps []step) error {
	for _, step := range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := step.do(ctx, s); err != nil {
			return harness.AtLine(step.line, err)
		}
	}
	return nil
}

// check makes a step of a function that only looks at memory, or sets it.
func check(line int, f func() error) step {
	return step{line, func(context.Context, *harness.Session) error { return f() }}
}
