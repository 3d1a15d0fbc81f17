package main

import (
	"bytes"
	"context"
	"encoding/json"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll/internal/host/atomicfile"
	"github.com/spirv2ll/spirv2ll/internal/optionflag"
	"github.com/spirv2ll/spirv2ll/spirv"
)

type reflectJob struct {
	options spirv.ReflectOptions
	input   inputOptions
	asJSON  bool
	output  string
}

func reflectCommand() *cobra.Command {
	job := new(reflectJob)
	command := &cobra.Command{
		Use:   "reflect INPUT [--json]",
		Short: "List a module's entry points, bindings, layouts, constants and symbols",
		Long:  "List what a host needs to know to use a module, after linking and specializing it.\n" + inputHelp,
		Example: `  spirv2ll reflect shader.spv
  spirv2ll reflect shader.spv --entry main --spec TILE=16 --json`,
		Args: operands(1, 1),
		RunE: func(command *cobra.Command, args []string) error { return job.run(command.Context(), args[0]) },
	}
	flags := command.Flags()
	flags.BoolVar(&job.asJSON, "json", false, "write JSON, not a table")
	flags.StringVar(&job.options.Entry, "entry", "", "only the entry point `NAME[:MODEL]`")
	optionflag.Spec(command, &job.options.Specs)
	job.input.addLinkFlag(command)
	job.input.Add(command)
	flags.StringVarP(&job.output, "output", "o", "", "write to `FILE` (default standard output)")
	return command
}

func (j *reflectJob) run(ctx context.Context, path string) error {
	j.input.Entry = j.options.Entry
	m, _, err := j.input.readModule(ctx, path)
	if err != nil {
		return err
	}
	properties, err := m.Reflect(j.options)
	if err != nil {
		return inFile(path, err)
	}
	var text bytes.Buffer
	if j.asJSON {
		encoder := json.NewEncoder(&text)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(properties)
	} else {
		table := propertiesTable{tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)}
		table.module(properties)
		err = table.Flush()
	}
	if err != nil {
		return err
	}
	return writeFiles(atomicfile.File{Path: j.output, Data: text.Bytes()})
}
