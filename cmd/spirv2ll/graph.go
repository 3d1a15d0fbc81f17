package main

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll/graph"
	"github.com/spirv2ll/spirv2ll/internal/graph/source"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/host/supervise"
	"github.com/spirv2ll/spirv2ll/internal/optionflag"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
)

// graphJob is what the graph commands share.
type graphJob struct {
	opts    graph.Options
	compile optionflag.Compiler
	tuning  string
	output  string
	report  bool
	timeout time.Duration
	path    string
	graph   *graph.Graph
}

func graphCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "graph run|build|tune|dot FILE",
		Short: "Run, build, tune or draw several kernels as one program",
		Long:  "Run, build, tune or draw several kernels as one program. FILE is a graph, as docs/graph.md describes it.",
		RunE: func(command *cobra.Command, args []string) error {
			return usagef("usage: %s%s", command.UseLine(), suggest.Hint(strings.Join(args[:min(1, len(args))], ""), []string{"run", "build", "tune", "dot"}))
		},
	}
	command.AddCommand(graphRunCommand(), graphBuildCommand(), graphTuneCommand(), graphDotCommand())
	return command
}

// command makes a subcommand whose work a supervised child does, since LLVM and kernels can kill a process.
func (j *graphJob) command(use, short string, work func(context.Context) error) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: operands(1, 1)}
	command.Flags().SortFlags = false
	j.compile.Add(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		j.path, j.opts.CompileOptions = args[0], j.compile.Options()
		if j.opts.Threads < 0 || j.timeout < 0 {
			return usagef("--threads and --timeout cannot be negative")
		}
		if _, isChild := childTask(); isChild {
			if err := j.read(); err != nil {
				return err
			}
			defer supervise.During(supervise.Kernel)()
			return work(command.Context())
		}
		return superviseChild(command.Context(), j.path, j.timeout, j.output)
	}
	return command
}

func (j *graphJob) optimiseFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&j.tuning, "tuning", "", "approximate as the `FILE` from graph tune says")
	flags.BoolVar(&j.opts.NoFusion, "no-fusion", false, "keep the nodes apart")
	flags.BoolVar(&j.opts.NoOptimize, "no-optimize", false, "optimise nothing across launches")
}

func (j *graphJob) reportFlag(command *cobra.Command) {
	command.Flags().BoolVar(&j.report, "report", false, "say what was fused, dropped and reused, and why nodes stay apart")
}

func (j *graphJob) read() (err error) {
	if j.path != "-" {
		j.graph, err = graph.Load(j.path)
	} else {
		j.graph, err = parseFile(j.path, graph.Parse)
	}
	if err != nil {
		return inFile(j.path, err)
	}
	j.noteInputs()
	if j.tuning == "" {
		return nil
	}
	j.opts.Tuning, err = parseFile(j.tuning, graph.ParseTuning)
	return inFile(j.tuning, err)
}

// noteInputs records the files that the graph names. Those that they include are noted as they are compiled.
func (j *graphJob) noteInputs() {
	var names []string
	for _, b := range j.graph.Buffers {
		names = append(append(names, b.Input), b.Samples...)
	}
	nodes := slices.Clone(j.graph.Nodes)
	for _, subgraph := range j.graph.Graphs {
		nodes = append(nodes, subgraph.Nodes...)
	}
	for _, n := range nodes {
		names = slices.AppendSeq(append(names, n.Module), maps.Values(n.Args))
	}
	ledger.noteInputs(j.path)
	for _, name := range names {
		ledger.noteInputs(source.Resolve(j.graph.Dir, strings.TrimPrefix(name, datafile.RawPrefix)))
	}
}

func parseFile[T any](path string, parse func([]byte) (*T, error)) (*T, error) {
	text, err := readBounded(path)
	if err != nil {
		return nil, err
	}
	return parse(text)
}

// stem is the graph file's name without its folder and extensions.
func (j *graphJob) stem() string {
	if stem := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(j.path), ".json"), ".graph"); stem != "" && stem != "-" {
		return stem
	}
	return "graph"
}

func (j *graphJob) printReport(lines []string) {
	for i := 0; j.report && i < len(lines); i++ {
		fmt.Fprintln(stderr, lines[i])
	}
}
