package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll/internal/host/atomicfile"
	"github.com/spirv2ll/spirv2ll/internal/optionflag"
	"github.com/spirv2ll/spirv2ll/internal/runarg"
)

// expectations are the flags that make a test of a command.
type expectations struct {
	texts      []string
	tolerance  runarg.Tolerance
	tolerances []string // as they were written
	diff       string
}

func (e *expectations) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&e.texts, "expect", nil, "fail unless `PLACE=SOURCE` holds afterwards; repeatable")
	flags.Var(optionflag.Func{Placeholder: "T,...", Parse: func(text string) error {
		e.tolerances = append(e.tolerances, text)
		return e.tolerance.Set(text)
	}}, "tolerance", "let a value be within any of these: 1e-6, 0.1% or 4ulp; for a picture, 2/255, and 10px that are not")
	flags.StringVar(&e.diff, "diff", "", "if a picture is not the expected one, show where in `FILE`, a PNG")
}

// check refuses flags that would test nothing.
func (e *expectations) check() error {
	if e.texts == nil && (e.tolerances != nil || e.diff != "") {
		return usagef("--tolerance and --diff need --expect")
	}
	return nil
}

// load reads what is expected of a set's memory, before the kernel runs.
func (e *expectations) load(set *runarg.Set) (checks []runarg.Check, err error) {
	for _, text := range e.texts {
		check, err := set.Expect(text, e.tolerance)
		if err != nil {
			return nil, inFlag("expect", text, err)
		}
		checks = append(checks, check)
	}
	return checks, nil
}

// verify runs every check, and writes the file of --diff if there is something to show.
func (e *expectations) verify(checks []runarg.Check) (err error) {
	for _, check := range checks {
		err = errors.Join(err, check())
	}
	if file := runarg.DifferenceIn(err); file != nil && e.diff != "" {
		err = errors.Join(err, writeFiles(atomicfile.File{Path: e.diff, Data: file}))
	}
	return err
}
