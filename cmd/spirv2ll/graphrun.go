package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll/graph"
	"github.com/spirv2ll/spirv2ll/internal/graph/source"
	"github.com/spirv2ll/spirv2ll/internal/host/atomicfile"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/runarg"
)

// graphRunJob is one graph run command.
type graphRunJob struct {
	graphJob
	inputs  []string
	repeat  int
	stats   string
	expect  expectations
	program *graph.Program
	// isDeep gives a picture of floats 16 bits, since an input has them.
	isDeep bool
}

const inputFlagHelp = "give the input `NAME=SOURCE`: a .npy, .json, .png or raw file, a pattern of files, TYPE:V1,V2,... or zero; repeatable"

func graphRunCommand() *cobra.Command {
	j := new(graphRunJob)
	command := j.command("run FILE", "Run a graph on this machine", j.run)
	command.Long = command.Short + `, whatever its nodes' targets.
An input that is given more than once, or by a pattern, makes a stream: the graph runs on each in turn,
and the outputs' files are numbered from 0001.`
	command.Example = `  spirv2ll graph run examples/graph/photo.graph.json --report
  spirv2ll graph run photo.graph.json --input 'picture=frames/*.png' -o results`
	flags := command.Flags()
	flags.StringArrayVar(&j.inputs, "input", nil, inputFlagHelp)
	flags.StringVarP(&j.output, "output", "o", ".", "write the outputs' files into `DIR`")
	j.expect.add(command)
	flags.BoolVar(&j.opts.Check, "check", false, "run each node apart, and report what run --check does")
	j.optimiseFlags(command)
	j.reportFlag(command)
	runningFlags(command, &j.opts.Threads, &j.timeout)
	flags.IntVar(&j.repeat, "repeat", 1, "run `N` times, for --stats")
	flags.StringVar(&j.stats, "stats", "", "write the times of compiling and of each run to `FILE`, as JSON")
	return command
}

func (j *graphRunJob) run(ctx context.Context) error {
	items, err := inputSequence(j.graph, j.inputs)
	switch {
	case err != nil:
		return err
	case slices.Contains([]string{".npy", ".json", ".png", ".bin"}, extensionOf(j.output)), j.output == "-":
		return usagef("-o takes a folder; the graph's file names each output")
	case j.repeat < 1:
		return usagef("--repeat must be positive")
	case len(items) > 1 && (j.repeat > 1 || j.stats != "" || j.expect.texts != nil):
		return usagef("--repeat, --stats and --expect are for one run, not for a stream")
	}
	if err := cmp.Or(j.checkExpectations(), j.checkOutputs(items)); err != nil {
		return err
	}
	j.isDeep = slices.ContainsFunc(items, j.hasDeepPicture)
	if _, err := llvm.Load(); err != nil { // now, to keep it out of the time of compiling
		return err
	}
	start := time.Now()
	program, err := graph.Compile(ctx, j.graph, j.opts)
	if err != nil {
		return inFile(j.path, err)
	}
	stats := runStats{Version: statsVersion, CompileMS: milliseconds(start)}
	j.printReport(program.Report())
	j.program = program
	if len(items) > 1 {
		return j.stream(ctx, program, items)
	}
	inputs, err := readInputs(program, items[0])
	if err != nil {
		return err
	}
	var outputs graph.Buffers
	var findings error // the results are delivered all the same
	for range j.repeat {
		given := j.reuse(inputs, outputs)
		start := time.Now()
		outputs, findings = program.Run(ctx, given)
		if outputs == nil {
			return inFile(j.path, findings)
		}
		stats.DispatchMS = append(stats.DispatchMS, milliseconds(start))
	}
	var others []atomicfile.File
	if j.stats != "" {
		text, err := stats.encode()
		if err != nil {
			return err
		}
		others = append(others, atomicfile.File{Path: j.stats, Data: text})
	}
	return cmp.Or(j.save(outputs, 0, others...), errors.Join(inFile(j.path, fromHere(findings)), j.expect.verify(j.checks(outputs))))
}

// fromHere has findings name their sources from the working folder.
func fromHere(findings error) error {
	here, err := os.Getwd()
	if findings == nil || err != nil {
		return findings
	}
	return errors.New(strings.NewReplacer(" "+here+string(os.PathSeparator), " ", "\n"+here+string(os.PathSeparator), "\n").Replace(findings.Error()))
}

func (j *graphRunJob) checkExpectations() error {
	for _, text := range j.expect.texts {
		name, expected, _ := strings.Cut(text, "=")
		if expected == "" || j.graph.Buffers[name].Output == "" {
			return usagef("--expect %.80s: write NAME=SOURCE, where NAME is one of the graph's outputs", text)
		}
		ledger.noteInputs(strings.TrimPrefix(expected, datafile.RawPrefix))
	}
	return j.expect.check()
}

func (j *graphRunJob) checks(outputs graph.Buffers) (checks []runarg.Check) {
	for _, text := range j.expect.texts {
		name, expected, _ := strings.Cut(text, "=")
		checks = append(checks, func() error { return j.program.Expect(name, outputs[name], expected, j.expect.tolerances...) })
	}
	return checks
}

func (j *graphRunJob) hasDeepPicture(item map[string]string) bool {
	for name, b := range j.graph.Buffers {
		if b.Input != "" && datafile.IsDeepPNG(cmp.Or(item[name], source.Resolve(j.graph.Dir, b.Input))) {
			return true
		}
	}
	return false
}

// reuse gives a run the memory of the last one's outputs, and a fresh copy of what it updates in place.
func (j *graphRunJob) reuse(inputs, outputs graph.Buffers) graph.Buffers {
	given := maps.Clone(inputs)
	for name, b := range j.graph.Buffers {
		if b.Input == "" && outputs[name] != nil {
			given[name] = outputs[name]
		} else if b.Output != "" && given[name] != nil {
			given[name] = bytes.Clone(given[name])
		}
	}
	return given
}

func (j *graphRunJob) stream(ctx context.Context, program *graph.Program, items []map[string]string) error {
	done := 0
	for outputs, err := range program.Stream(ctx, func(yield func(graph.Buffers, error) bool) {
		for _, item := range items {
			if !yield(readInputs(program, item)) {
				return
			}
		}
	}) {
		done++
		if outputs != nil {
			err = cmp.Or(j.save(outputs, done), err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// numbered names an output's file for an item of a stream, from 1, or for a single run, at 0.
func numbered(name string, item int) string {
	if item == 0 || name == "-" {
		return name
	}
	return fmt.Sprintf("%s.%04d%s", strings.TrimSuffix(name, filepath.Ext(name)), item, filepath.Ext(name))
}

func (j *graphRunJob) checkOutputs(items []map[string]string) error {
	paths := []string{j.stats}
	for _, b := range j.graph.Buffers {
		for i := 0; b.Output != "" && b.Output != "-" && i < len(items); i++ {
			paths = append(paths, filepath.Join(j.output, numbered(b.Output, min(len(items)-1, 1)*(i+1))))
		}
	}
	// A name that the graph gives to two outputs is a fault of its file, which compiling places.
	slices.Sort(paths[1:])
	return ledger.check(append(paths[:1], slices.Compact(paths[1:])...)...)
}

// save writes all of the outputs and the other files, or none.
func (j *graphRunJob) save(outputs graph.Buffers, item int, others ...atomicfile.File) (err error) {
	var files []atomicfile.File
	ports := j.program.Ports()
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		path := j.graph.Buffers[name].Output
		file := atomicfile.File{Path: numbered(path, item)}
		if path == "-" {
			file.Data = printArray(name, datafile.Array{Type: datafile.ParseType(ports[name].Type), Shape: ports[name].Shape, Data: outputs[name]})
		} else {
			file.Data, err = j.program.Encode(name, outputs[name], path, j.isDeep)
		}
		if err != nil {
			return inFile(path, err)
		}
		files = append(files, file)
	}
	return writeInto(j.output, files, others...)
}

// printArray gives each row of the last dimension a line.
func printArray(name string, a datafile.Array) (text []byte) {
	row := a.Type.Size()
	if len(a.Shape) > 0 {
		row *= a.Shape[len(a.Shape)-1]
	}
	for line := range slices.Chunk(a.Data, row) {
		text = append(append(text, name...), ':')
		for number := range slices.Chunk(line, a.Type.Size()) {
			text = append(append(text, ' '), a.Type.Format(a.Type.Load(number))...)
		}
		text = append(text, '\n')
	}
	return text
}
