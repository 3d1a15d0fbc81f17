package main

import (
	"github.com/spf13/cobra"
)

func asCommand() *cobra.Command {
	var output string
	var in inputOptions
	command := &cobra.Command{
		Use:   "as INPUT [-o FILE]",
		Short: "Write a module as a SPIR-V binary",
		Long: `Assemble the text of SPIRV-Tools, or any other form of a module, to a little-endian binary.
An id that is a number keeps it. The version is that of a "; Version: 1.3" comment at the top, or else 1.6.
The module need not be valid.`,
		Example: "  spirv2ll as shader.spvasm -o shader.spv",
		Args:    operands(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			m, _, err := in.readModule(command.Context(), args[0])
			if err != nil {
				return err
			}
			return writeBinary(m, output)
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` (default standard output)")
	in.AddWithEntry(command)
	return command
}
