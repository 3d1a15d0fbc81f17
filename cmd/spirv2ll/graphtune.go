package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll/graph"
	"github.com/spirv2ll/spirv2ll/internal/graph/tune"
	"github.com/spirv2ll/spirv2ll/internal/host/atomicfile"
	"github.com/spirv2ll/spirv2ll/internal/optionflag"
)

// graphTuneJob is one graph tune command.
type graphTuneJob struct {
	graphJob
	tune   graph.TuneOptions
	inputs []string
	plot   string
}

func graphTuneCommand() *cobra.Command {
	j := new(graphTuneJob)
	command := j.command("tune FILE --psnr DB|--relative-error X|--agreement X", "Find the fastest approximations within a bound on the error", j.run)
	command.Long = command.Short + `.
The samples are those of --input, or else the graph's own. The last third is held back to check the choice.
Give the result to graph run or graph build, with --tuning.`
	command.Example = "  spirv2ll graph tune photo.graph.json --psnr 40 --input 'picture=samples/*.png'"
	j.boundFlag(command, "psnr", graph.PSNR, "keep the peak signal-to-noise ratio at `DB` or more")
	j.boundFlag(command, "relative-error", graph.RelativeError, "keep the error at `X` of the output's length or less")
	j.boundFlag(command, "agreement", graph.Agreement, "keep the top result of this share `X` of the rows, or more")
	flags := command.Flags()
	flags.StringArrayVar(&j.inputs, "input", nil, inputFlagHelp)
	flags.StringVarP(&j.output, "output", "o", "", "write the choice to `FILE` (default NAME.tuning.json)")
	flags.StringVar(&j.plot, "plot", "", "draw speed against error in `FILE` (default the choice's, as .svg)")
	runningFlags(command, &j.opts.Threads, &j.timeout)
	return command
}

func (j *graphTuneJob) boundFlag(command *cobra.Command, name string, metric graph.Metric, usage string) {
	command.Flags().Var(optionflag.Func{Placeholder: "X", Parse: func(text string) (err error) {
		if j.tune.Metric != "" {
			return usagef("there is a bound already")
		}
		j.tune.Limit, err = strconv.ParseFloat(text, 64)
		if err != nil {
			return usagef("it is a number")
		}
		j.tune.Metric = metric
		return tune.Bound{Metric: string(metric), Limit: j.tune.Limit}.Check()
	}}, name, usage)
}

func (j *graphTuneJob) run(ctx context.Context) error {
	if j.tune.Metric == "" {
		return usagef("tune needs a bound: --psnr, --relative-error or --agreement")
	}
	output := cmp.Or(j.output, j.stem()+".tuning.json")
	plot := cmp.Or(j.plot, strings.TrimSuffix(output, filepath.Ext(output))+".svg")
	if output == "-" || plot == "-" || filepath.Clean(output) == filepath.Clean(plot) {
		return usagef("the choice and the plot each need a file")
	}
	if err := j.readSamples(ctx); err != nil {
		return err
	}
	if err := ledger.check(output, plot); err != nil {
		return err
	}
	j.tune.Threads, j.tune.CompileOptions = j.opts.Threads, j.opts.CompileOptions
	t, err := graph.Tune(ctx, j.graph, j.tune)
	if err != nil {
		return inFile(j.path, err)
	}
	text, err := json.MarshalIndent(t, "", "  ")
	if err != nil {
		return err
	}
	if err := writeFiles(atomicfile.File{Path: output, Data: append(text, '\n')}, atomicfile.File{Path: plot, Data: t.Plot()}); err != nil {
		return err
	}
	return writeFiles(atomicfile.File{Data: fmt.Appendf(summarise(t), "wrote %s and %s\n", output, plot)})
}

func (j *graphTuneJob) readSamples(ctx context.Context) error {
	items, err := inputSequence(j.graph, j.inputs)
	if err != nil || j.inputs == nil {
		return err
	}
	program, err := graph.Compile(ctx, j.graph, graph.Options{CompileOptions: j.opts.CompileOptions})
	if err != nil {
		return inFile(j.path, err)
	}
	defer program.Close()
	for _, item := range items {
		sample, err := readInputs(program, item)
		if err != nil {
			return err
		}
		j.tune.Samples = append(j.tune.Samples, sample)
	}
	return nil
}

func summarise(t *graph.Tuning) (text []byte) {
	for _, name := range slices.Sorted(maps.Keys(t.Choice.Nodes)) {
		options, _ := json.Marshal(t.Choice.Nodes[name]) // it holds only numbers
		text = fmt.Appendf(text, "%s: %s\n", name, options)
	}
	if t.Rejected > 0 {
		text = fmt.Appendf(text, "%d faster choices broke the bound on the samples that were held back\n", t.Rejected)
	}
	if len(t.Choice.Nodes) == 0 {
		return fmt.Appendf(text, "none of %d trials is faster within the bound, so the graph stays exact\n", len(t.Trials))
	}
	return fmt.Appendf(text, "%.2f times as fast, the best of %d trials; %s is %.4g, and %.4g on the samples that were held back\n",
		t.Choice.Speedup, len(t.Trials), t.Metric, t.Choice.Value, t.Checked)
}
