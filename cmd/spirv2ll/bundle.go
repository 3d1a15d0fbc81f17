package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/internal/host/atomicfile"
	"github.com/spirv2ll/spirv2ll/internal/optionflag"
	"github.com/spirv2ll/spirv2ll/native"
)

// bundleJob is one bundle command.
type bundleJob struct {
	opts       spirv2ll.Options
	input      inputOptions
	processors []string
	output     string
}

func bundleCommand() *cobra.Command {
	job := new(bundleJob)
	command := &cobra.Command{
		Use:     "bundle INPUT -o FILE",
		Short:   "Compile kernels for a Go program to embed, which then needs no libLLVM",
		Long:    "Compile a module's kernels for several processors, into one file for compute.OpenBundle.\n" + inputHelp,
		Example: "  //go:generate spirv2ll bundle blur.comp -o blur.kernels",
		Args:    operands(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			if job.output == "" {
				return usagef("bundle needs -o FILE")
			}
			if _, isChild := childTask(); isChild {
				return job.run(command.Context(), args[0])
			}
			return superviseChild(command.Context(), args[0], 0, job.output)
		},
	}
	flags := command.Flags()
	flags.StringVarP(&job.output, "output", "o", "", "write to `FILE`")
	flags.StringSliceVar(&job.processors, "cpu", nil, "compile for these `NAMES` of x86-64-v4, x86-64-v3, x86-64 and aarch64 (default all of this machine's architecture)")
	job.input.addLinkFlag(command)
	optionflag.Entry(command, &job.opts)
	optionflag.Spec(command, &job.opts.Specs)
	optionflag.Code(command, &job.opts)
	job.input.Add(command)
	return command
}

func (j *bundleJob) run(ctx context.Context, path string) error {
	j.input.Entry = j.opts.Entry
	m, _, err := j.input.readModule(ctx, path)
	if err != nil {
		return err
	}
	file, err := native.Bundle(ctx, m, j.opts, j.processors...)
	if err != nil {
		return inFile(path, err)
	}
	return writeFiles(atomicfile.File{Path: j.output, Data: file})
}
