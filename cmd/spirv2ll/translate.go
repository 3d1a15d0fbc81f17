package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/internal/emit"
	"github.com/spirv2ll/spirv2ll/internal/optionflag"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
)

// translateJob is one translate command.
type translateJob struct {
	opts       spirv2ll.Options
	input      inputOptions
	output     string
	emit       emit.Format
	perEntry   bool
	listPasses bool
	saveTemps  string
	depfile    string
	printAfter []string
}

func translateCommand() *cobra.Command {
	job := new(translateJob)
	command := &cobra.Command{
		Use:   "translate INPUT... [-o FILE|DIR]",
		Short: "Translate modules to LLVM IR or machine code (the default command)",
		Long:  "Translate modules to LLVM IR or machine code.\n" + inputHelp,
		Example: `  spirv2ll shader.spv                                  # target-neutral LLVM IR
  spirv2ll shader.spv --target cpu -o shader.o         # an object for this machine
  spirv2ll shader.spv -o shader.h                      # and its C header
  spirv2ll k.spv --target nvptx --cpu sm_90 -o k.ptx
  spirv2ll *.spv -o out/                               # side by side`,
		Args: func(command *cobra.Command, args []string) error {
			if job.listPasses {
				return operands(0, 0)(command, args)
			}
			return operands(1, -1)(command, args)
		},
		RunE: job.start,
	}
	flags := command.Flags()
	flags.StringVarP(&job.output, "output", "o", "", "write to `FILE`, or into this folder (default standard output)")
	optionflag.Choice(command, &job.emit, "emit", emit.Names(), "what to write (default by the output's extension, else ll)")
	optionflag.Translation(command, &job.opts)
	moduleFlags(command, &job.opts, &job.input)
	flags.BoolVar(&job.perEntry, "per-entry", false, "write each entry point with its properties into -o DIR, and a table of them")
	flags.StringVar(&job.saveTemps, "save-temps", "", "keep each stage in the folder `DIR`")
	flags.StringVar(&job.depfile, "depfile", "", "write a Make rule for the output to `FILE`")
	flags.StringArrayVar(&job.printAfter, "print-after", nil, "print the IR after `PASS`, or after all; repeatable")
	flags.BoolVar(&job.listPasses, "list-passes", false, "list the target's passes, and translate nothing")
	return command
}

func (j *translateJob) start(command *cobra.Command, inputs []string) error {
	if j.listPasses {
		return listPasses(os.Stdout, j.opts.Target)
	}
	if _, err := os.Stat(inputs[0]); err != nil && !command.HasParent() {
		var names []string
		for _, sub := range command.Commands() {
			names = append(names, sub.Name())
		}
		if hint := suggest.Hint(inputs[0], names); hint != "" && !strings.ContainsAny(inputs[0], "./-") {
			return usagef("%q is neither a command nor a file%s", inputs[0], hint)
		}
	}
	j.input.lines = j.opts.Debug
	outputs, err := j.plan(inputs, command.Flags().Changed)
	if err != nil {
		return err
	}
	ctx := command.Context()
	if task, isChild := childTask(); isChild && task >= 0 && task < len(inputs) {
		return j.translate(ctx, inputs[task], outputs[task])
	}
	work := func(i int) error { return j.translate(ctx, inputs[i], outputs[i]) }
	if j.emit.NeedsLLVM() { // which can end the process that it is in
		work = func(i int) error { return inFile(inputs[i], inChild(ctx, i, outputs[i:i+1])) }
	}
	if len(inputs) == 1 {
		prepareHeap(inputs[0])
		return work(0)
	}
	defer roomyHeap()()
	return sideBySide(ctx, command, len(inputs), work)
}

// plan settles the format, checks the options and names each input's output.
func (j *translateJob) plan(inputs []string, given func(flag string) bool) (outputs []string, err error) {
	info, statErr := os.Stat(j.output)
	intoFolder := len(inputs) > 1 || j.perEntry || statErr == nil && info.IsDir() ||
		j.output != "" && os.IsPathSeparator(j.output[len(j.output)-1])
	if !given("emit") && !intoFolder {
		if slices.Contains([]string{".spv", ".spvasm"}, extensionOf(j.output)) {
			return nil, usagef("translating writes LLVM IR; for SPIR-V in %s, use the command as or dis", j.output)
		}
		j.emit = emit.ByExtension(extensionOf(j.output))
	}
	if j.emit == emit.Header && !given("target") {
		j.opts.Target = spirv2ll.TargetCPU
	}
	if err := j.emit.Check(&j.opts); err != nil {
		return nil, err
	}
	toStdout := j.output == "" || j.output == "-"
	switch {
	case intoFolder && (toStdout || statErr == nil && !info.IsDir()):
		return nil, usagef("several inputs, or --per-entry, need -o DIR")
	case j.depfile != "" && (toStdout || len(inputs) > 1):
		return nil, usagef("--depfile needs one input and -o")
	case j.output == "" && j.emit.IsBinary() && isTerminal(os.Stdout):
		return nil, usagef("--emit %s is not text; use -o FILE, or -o - to see it anyway", j.emit)
	case !intoFolder:
		return []string{j.output}, j.checkFiles(inputs, []string{j.output})
	}
	sourceOf := make(map[string]string, len(inputs))
	for _, input := range inputs {
		output := filepath.Join(j.output, stem(input)+j.emit.Extension(j.opts.Target))
		if j.perEntry {
			output = filepath.Join(j.output, stem(input)+entryTableSuffix)
		}
		if other, taken := sourceOf[output]; taken {
			return nil, usagef("%s and %s would both be written to %s", other, input, output)
		}
		outputs, sourceOf[output] = append(outputs, output), input
	}
	if err := j.checkFiles(inputs, outputs); err != nil {
		return nil, err
	}
	return outputs, os.MkdirAll(j.output, 0o777)
}

// checkFiles looks at the files of all the inputs together, which no one child writes.
func (j *translateJob) checkFiles(inputs, outputs []string) error {
	ledger.noteInputs(slices.Concat(inputs, j.input.links)...)
	if _, isChild := childTask(); isChild { // the parent has looked
		return nil
	}
	files := append([]string{j.depfile}, outputs...)
	for _, input := range inputs {
		for _, suffix := range j.stageSuffixes() {
			files = append(files, j.stagePath(input, suffix))
		}
	}
	return ledger.check(files...)
}

// stem is an input's name without its folder, and without .spv or .spvasm.
// Other extensions stay: they tell blur.vert from blur.frag.
func stem(input string) string {
	if input == "-" {
		return "stdin"
	}
	name := filepath.Base(input)
	if slices.Contains([]string{".spv", ".spvasm"}, extensionOf(name)) {
		return strings.TrimSuffix(name, filepath.Ext(name))
	}
	return name
}

// sideBySide does work for each input on all cores. One failure does not stop the others.
func sideBySide(ctx context.Context, command *cobra.Command, total int, work func(i int) error) error {
	var (
		mu                 sync.Mutex
		next, done, failed int
		workers            sync.WaitGroup
	)
	for range min(total, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			mu.Lock()
			defer mu.Unlock()
			for next < total && ctx.Err() == nil {
				i := next
				next++
				mu.Unlock()
				err := work(i)
				mu.Lock()
				if ctx.Err() == nil && report(command, err) != 0 {
					failed++
				}
				done++
				showProgress(done, total)
			}
		})
	}
	workers.Wait()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d inputs failed", failed, total)
	}
	return nil
}
