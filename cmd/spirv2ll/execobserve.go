package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spirv2ll/spirv2ll/internal/bundle"
	"github.com/spirv2ll/spirv2ll/internal/host/atomicfile"
	"github.com/spirv2ll/spirv2ll/internal/host/supervise"
	"github.com/spirv2ll/spirv2ll/internal/observe"
)

// observe runs the program as a child, and then reports what its drivers have logged, even if a signal ended it.
func (j *execJob) observe(ctx context.Context, path string, args []string) error {
	defer supervise.Hold()()
	log, err := os.CreateTemp("", "spirv2ll-log-")
	if err != nil {
		return err
	}
	defer os.Remove(log.Name())
	defer log.Close()
	ledger.noteInputs(append([]string{path}, args[1:]...)...)
	logPath, err := filepath.Abs(log.Name())
	if err := cmp.Or(err, j.writeSettings(log)); err != nil {
		return err
	}
	child := exec.CommandContext(ctx, path)
	child.Args, child.Env = args, append(os.Environ(), observe.EnvLog+"="+logPath)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	child.Cancel = func() error { return child.Process.Signal(syscall.SIGTERM) }
	runErr := child.Run()
	summary, logErr := observe.ReadLog(log)
	reportErr := cmp.Or(j.report(summary), logErr)
	exit, hasFailed := errors.AsType[*exec.ExitError](runErr)
	if !hasFailed {
		return cmp.Or(runErr, reportErr)
	}
	if reportErr != nil {
		fmt.Fprintln(stderr, "spirv2ll:", reportErr)
	}
	if status, _ := exit.Sys().(syscall.WaitStatus); status.Signaled() {
		return statusError(128 + status.Signal()) // as a shell has it
	}
	return statusError(exit.ExitCode())
}

func (j *execJob) writeSettings(log io.Writer) (err error) {
	s := observe.Settings{Check: j.check, Profile: j.profile != ""}
	s.CPU, err = presentProcessor(j.cpu)
	if err != nil {
		return err
	}
	s.Suppressions, err = readSuppressions(j.suppress)
	if err := cmp.Or(err, ledger.check(j.profile)); err != nil {
		return err
	}
	if j.dump != "" {
		s.Dump, err = filepath.Abs(j.dump)
		err = cmp.Or(err, os.MkdirAll(j.dump, 0o777))
	}
	return cmp.Or(err, json.NewEncoder(log).Encode(s))
}

// presentProcessor returns LLVM's name for a processor. One that this machine cannot run would crash the program.
func presentProcessor(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	var names []string
	for _, p := range bundle.Present() {
		if p.Name == name {
			return p.CPU, nil
		}
		names = append(names, p.Name)
	}
	return "", usagef("--cpu %s is not one that this machine runs: %s", name, strings.Join(names, ", "))
}

func readSuppressions(path string) ([]observe.Suppression, error) {
	if path == "" {
		return nil, nil
	}
	data, err := readBounded(path)
	if err != nil {
		return nil, inFile(path, err)
	}
	list, err := observe.ParseSuppressions(data)
	return list, inFile(path, err)
}

func (j *execJob) report(summary *observe.Summary) error {
	if j.profile == "" {
		return summary.Err()
	}
	trace, err := summary.Trace()
	return errors.Join(summary.Err(), err, writeFiles(atomicfile.File{Path: j.profile, Data: trace}), summary.WriteTable(stderr))
}
