package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll/internal/host/atomicfile"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func disCommand() *cobra.Command {
	var options spirv.DisassembleOptions
	var output string
	var in inputOptions
	command := &cobra.Command{
		Use:   "dis INPUT [--raw-id] [-o FILE]",
		Short: "Write a module as SPIR-V assembly text",
		Long:  "Write a module as the assembly text of SPIRV-Tools. The module need not be valid.\n" + inputHelp,
		Example: `  spirv2ll dis shader.spv
  spirv2ll dis shader.spv --raw-id -o shader.spvasm   # ids as error messages give them`,
		Args: operands(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return disassemble(command.Context(), &in, args[0], output, options)
		},
	}
	command.Flags().BoolVar(&options.RawIDs, "raw-id", false, "write ids as numbers, not names")
	command.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` (default standard output)")
	in.AddWithEntry(command)
	return command
}

func disassemble(ctx context.Context, in *inputOptions, input, output string, options spirv.DisassembleOptions) error {
	m, _, err := in.readModule(ctx, input)
	if err != nil {
		return err
	}
	text, err := m.Disassemble(options)
	if err != nil {
		return inFile(input, err)
	}
	return writeFiles(atomicfile.File{Path: output, Data: text})
}
