package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll/graph"
	"github.com/spirv2ll/spirv2ll/internal/host/atomicfile"
)

func graphBuildCommand() *cobra.Command {
	j, opts := new(graphJob), graph.BuildOptions{}
	command := j.command("build FILE [-o FILE.ll|DIR]", "Compile a graph to one LLVM module, and split that by target", func(ctx context.Context) error {
		return j.build(ctx, opts)
	})
	command.Long = command.Short + `.
Without -o, or with a FILE.ll, it writes the module alone. Into DIR it writes, named after the graph's file:
  NAME.ll            the module: the host function and every kernel
  NAME.o, NAME.h     the host function and the CPU's kernels, for C and C++
  NAME.ptx           the kernels for nvptx, if there are any
  NAME.amdgpu.o      those for amdgpu
  NAME.launch.json   the launch table`
	flags := command.Flags()
	flags.StringVarP(&j.output, "output", "o", "-", "write the module to a FILE.ll, or everything into a `DIR`")
	flags.StringVar(&opts.Name, "name", "", "start the C names with `NAME` (default the file's)")
	flags.StringVar(&opts.CPU, "cpu", "", "the processor `NAME`, such as x86-64-v3 (default this machine's)")
	flags.StringVar(&opts.Triple, "triple", "", "the CPU's target `TRIPLE` (default this machine's)")
	flags.StringVar(&opts.NVPTX, "nvptx", "", "the processor `NAME` for nvptx nodes, such as sm_90")
	flags.StringVar(&opts.AMDGPU, "amdgpu", "", "the processor `NAME` for amdgpu nodes, such as gfx942")
	j.optimiseFlags(command)
	j.reportFlag(command)
	return command
}

func (j *graphJob) build(ctx context.Context, opts graph.BuildOptions) error {
	stem := j.stem()
	opts.Options, opts.Name, opts.ModuleOnly = j.opts, cmp.Or(opts.Name, stem), isStream(j.output) || extensionOf(j.output) == ".ll"
	if extension := extensionOf(j.output); slices.Contains([]string{".o", ".h", ".so", ".bc", ".s", ".ptx", ".json"}, extension) {
		return usagef("-o takes a FILE.ll or a folder, not a %s file; the object and the rest are written into the folder", extension)
	}
	built, err := graph.Build(ctx, j.graph, opts)
	if err != nil {
		return inFile(j.path, err)
	}
	j.printReport(built.Report)
	if opts.ModuleOnly {
		return writeFiles(atomicfile.File{Path: j.output, Data: built.Module})
	}
	return writeInto(j.output, slices.DeleteFunc([]atomicfile.File{
		{Path: stem + ".ll", Data: built.Module}, {Path: stem + ".o", Data: built.Object}, {Path: stem + ".h", Data: built.Header},
		{Path: stem + ".ptx", Data: built.PTX}, {Path: stem + ".amdgpu.o", Data: built.AMDGPU},
		{Path: stem + ".launch.json", Data: built.LaunchTable},
	}, func(f atomicfile.File) bool { return f.Data == nil }))
}
