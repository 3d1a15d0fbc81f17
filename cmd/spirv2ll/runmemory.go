package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/atomicfile"
	"github.com/spirv2ll/spirv2ll/internal/runarg"
)

func (j *runJob) addResourceFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&j.binds, "bind", nil, "bind `PLACE=SOURCE`; repeatable")
	flags.StringVar(&j.push, "push", "", "the push constants' `SOURCE`")
	flags.StringArrayVar(&j.buffers, "buffer", nil, "make a buffer `NAME=SOURCE` to reach by address:NAME; repeatable")
}

func (j *runJob) addResultFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&j.saves, "save", nil, "write `PLACE=FILE` afterwards: raw, .npy, .json or .png; repeatable")
	flags.StringArrayVar(&j.prints, "print", nil, "print `PLACE[=TYPE]` afterwards; repeatable")
}

// bindings loads the sources, in the order in which address: can refer to them.
func (j *runJob) bindings(set *runarg.Set) ([]compute.Binding, error) {
	for _, text := range j.buffers {
		if err := set.Buffer(text); err != nil {
			return nil, inFlag("buffer", text, err)
		}
	}
	for _, text := range j.binds {
		if err := set.Bind(text); err != nil {
			return nil, inFlag("bind", text, err)
		}
	}
	for i, text := range j.args {
		if err := set.Bind(fmt.Sprintf("%d=%s", i, text)); err != nil {
			return nil, inFlag("arg", text, err)
		}
	}
	if j.push != "" {
		if err := set.Push(j.push); err != nil {
			return nil, inFlag("push", j.push, err)
		}
	}
	bindings, err := set.Bindings()
	if j.shared > 0 {
		bindings = append(bindings, compute.Shared(j.shared))
	}
	return bindings, err
}

func inFlag(name, text string, err error) error { return fmt.Errorf("--%s %.80s: %w", name, text, err) }

// runOutput is a file to write after the dispatches.
type runOutput struct {
	path     string
	contents runarg.Output
}

func (j *runJob) outputs(set *runarg.Set, stats *runStats) (outputs []runOutput, err error) {
	for _, text := range j.prints {
		contents, err := set.Print(text)
		if err != nil {
			return nil, inFlag("print", text, err)
		}
		outputs = append(outputs, runOutput{"-", contents})
	}
	for _, text := range j.saves {
		path, contents, err := set.Save(text)
		if err != nil {
			return nil, inFlag("save", text, err)
		}
		outputs = append(outputs, runOutput{path, contents})
	}
	if j.stats != "" {
		outputs = append(outputs, runOutput{j.stats, stats.encode})
	}
	paths := make([]string, len(outputs))
	for i, out := range outputs {
		paths[i] = out.path
	}
	return outputs, ledger.check(append(paths, j.expect.diff)...)
}

func filesOf(outputs []runOutput) (files []atomicfile.File, err error) {
	files = make([]atomicfile.File, len(outputs))
	for i, out := range outputs {
		files[i].Path = out.path
		files[i].Data, err = out.contents()
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
