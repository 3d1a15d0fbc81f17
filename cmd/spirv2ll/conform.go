package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/conform"
	"github.com/spirv2ll/spirv2ll/internal/host/atomicfile"
	"github.com/spirv2ll/spirv2ll/internal/host/supervise"
	"github.com/spirv2ll/spirv2ll/internal/optionflag"
)

// conformJob is one conform command.
type conformJob struct {
	opts        conform.Options
	code        spirv2ll.Options
	json, junit string
	verbose     bool
	passes      passWatch
	compile     optionflag.Compiler
}

func conformCommand() *cobra.Command {
	job := new(conformJob)
	command := &cobra.Command{
		Use:   "conform PATH...",
		Short: "Run Amber scripts and piglit's OpenCL program tests",
		Long: `Run Amber scripts and piglit's OpenCL program tests on the CPU.
A folder is searched for .amber, .vkscript, .shader_test, .program_test and .cl files.
The status is 1 if a test failed or none ran.`,
		Example: `  spirv2ll conform tests/
  spirv2ll conform tests/ --shard 2/4 --junit report.xml`,
		Args: operands(1, -1),
		RunE: func(command *cobra.Command, paths []string) error { return job.run(command.Context(), paths) },
	}
	flags := command.Flags()
	flags.StringVar(&job.json, "json", "", "write the results to `FILE` as JSON")
	flags.StringVar(&job.junit, "junit", "", "write the results to `FILE` as JUnit XML")
	flags.Var(optionflag.Func{Placeholder: "I/N", Parse: func(text string) error {
		shard, shards, _ := strings.Cut(text, "/")
		job.opts.Shard, _ = strconv.Atoi(shard)
		job.opts.Shards, _ = strconv.Atoi(shards)
		if job.opts.Shard < 1 || job.opts.Shard > job.opts.Shards {
			return errors.New("write I/N, with I from 1 to N")
		}
		return nil
	}}, "shard", "run only the Ith of every N files, counting from 1")
	flags.IntVarP(&job.opts.Jobs, "jobs", "j", 0, "run `N` tests at a time (default one a core)")
	flags.DurationVar(&job.opts.Timeout, "timeout", conform.DefaultTimeout, "fail a file after `DURATION`")
	flags.BoolVarP(&job.verbose, "verbose", "v", false, "list the files that pass too")
	flags.StringVar(&job.opts.CPU, "cpu", "", "compile for the processor `NAME`, such as x86-64-v3")
	optionflag.Code(command, &job.code)
	timeFlag(command, &job.passes)
	optionflag.Producer(command, &job.opts.Producer)
	job.compile.Add(command)
	flags.StringVar(&job.opts.Root, "root", "", "let scripts read any file under `DIR`, and not only under their own folders")
	flags.BoolVar(&job.opts.Check, "check", false, "also fail a test whose kernel has a fault that run --check finds")
	return command
}

func (j *conformJob) run(ctx context.Context, paths []string) error {
	// A report on standard output has it to itself.
	lines := os.Stdout
	if isStandardOutput(j.json) || isStandardOutput(j.junit) {
		lines = os.Stderr
	}
	addTime, showTimes := j.passes.timer()
	defer showTimes()
	j.opts.CompileOptions = j.compile.Options()
	j.opts.Lanes, j.opts.Barrier = j.code.Lanes, j.code.Barrier
	j.opts.Tune, j.opts.DisablePasses, j.opts.PassTimes = j.code.Tune, j.code.DisablePasses, addTime
	j.opts.Progress = func(r conform.Result, done, total int) {
		if r.Status != conform.Pass {
			fmt.Fprintf(lines, "%s %s: %s\n", strings.ToUpper(string(r.Status)), r.File, strings.ReplaceAll(r.Reason, "\n", "\n    "))
		} else if j.verbose {
			fmt.Fprintf(lines, "PASS %s (%.2f s)\n", r.File, r.Seconds)
		}
		showProgress(done, total)
	}
	ledger.noteInputs(paths...)
	if err := ledger.check(j.json, j.junit); err != nil {
		return err
	}
	release := supervise.Hold()
	report, err := conform.Run(ctx, paths, j.opts)
	release()
	if err != nil {
		return err
	}
	var files []atomicfile.File
	if j.json != "" {
		files = append(files, atomicfile.File{Path: j.json, Data: report.JSON()})
	}
	if j.junit != "" {
		files = append(files, atomicfile.File{Path: j.junit, Data: report.JUnit()})
	}
	_, err = fmt.Fprintln(lines, report)
	if err := errors.Join(err, writeFiles(files...)); err != nil || report.OK() {
		return err
	}
	return statusError(statusFailed)
}
