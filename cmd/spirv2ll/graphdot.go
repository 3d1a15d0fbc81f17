package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll/graph"
	"github.com/spirv2ll/spirv2ll/internal/host/atomicfile"
)

func graphDotCommand() *cobra.Command {
	j := new(graphJob)
	command := j.command("dot FILE [-o FILE]", "Draw a graph before and after fusion, for Graphviz", func(ctx context.Context) error {
		text, err := graph.Dot(ctx, j.graph, j.opts)
		if err != nil {
			return inFile(j.path, err)
		}
		return writeFiles(atomicfile.File{Path: j.output, Data: text})
	})
	command.Example = "  spirv2ll graph dot chain.graph.json | dot -Tsvg > chain.svg"
	command.Flags().StringVarP(&j.output, "output", "o", "-", "write to `FILE`")
	j.optimiseFlags(command)
	return command
}
