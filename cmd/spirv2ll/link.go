package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll/spirv"
)

func linkCommand() *cobra.Command {
	var options spirv.LinkOptions
	var output string
	var in inputOptions
	command := &cobra.Command{
		Use:   "link INPUT... -o FILE",
		Short: "Join modules into one SPIR-V binary",
		Long:  "Join modules into one, with each import replaced by the export of that name.\n" + inputHelp,
		Example: `  spirv2ll link kernel.spv library.spv -o program.spv
  spirv2ll link a.spv b.spv --keep-unresolved -o part.spv`,
		Args: operands(1, -1),
		RunE: func(command *cobra.Command, inputs []string) error {
			return linkFiles(command.Context(), &in, inputs, output, options)
		},
	}
	command.Flags().BoolVar(&options.KeepUnresolved, "keep-unresolved", false, "leave an import that nothing exports for a later link")
	command.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` (default standard output)")
	in.AddWithEntry(command)
	return command
}

func linkFiles(ctx context.Context, in *inputOptions, inputs []string, output string, options spirv.LinkOptions) error {
	var modules []*spirv.Module
	for _, input := range inputs {
		m, _, err := in.readModule(ctx, input)
		if err != nil {
			return err
		}
		modules, options.Names = append(modules, m), append(options.Names, displayName(input))
	}
	linked, err := options.Link(modules...)
	if err != nil {
		return err
	}
	return writeBinary(linked, output)
}
