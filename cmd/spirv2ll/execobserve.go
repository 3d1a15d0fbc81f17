package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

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
	settings, err := j.settings(log.Name())
	if err != nil {
		return err
	}
	child := exec.CommandContext(ctx, path)
	child.Args, child.Env = args, append(os.Environ(), observe.EnvSettings+"="+string(settings))
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	child.Cancel = func() error { return child.Process.Signal(syscall.SIGTERM) }
	runErr := child.Run()
	records, logErr := observe.ReadLog(log)
	reportErr := cmp.Or(j.report(records), logErr)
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

func (j *execJob) settings(log string) (text []byte, err error) {
	s := observe.Settings{Check: j.check, Profile: j.profile != ""}
	s.Suppressions, err = readSuppressions(j.suppress)
	if err := cmp.Or(err, ledger.check(j.profile)); err != nil {
		return nil, err
	}
	s.Log, err = filepath.Abs(log)
	if err == nil && j.dump != "" {
		s.Dump, err = filepath.Abs(j.dump)
		err = cmp.Or(err, os.MkdirAll(j.dump, 0o777))
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(s)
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

func (j *execJob) report(records []observe.Record) (failure error) {
	findings := 0
	for _, r := range records {
		switch r.Kind {
		case observe.Found:
			findings++
		case observe.Failed:
			failure = errors.Join(failure, fmt.Errorf("kernel %s: %s", r.Kernel, r.Text))
		}
	}
	if findings > 0 {
		failure = errors.Join(failure, fmt.Errorf("findings in the program's kernels: %d", findings))
	}
	if j.profile == "" {
		return failure
	}
	trace, err := observe.Trace(records)
	return errors.Join(failure, err, writeFiles(atomicfile.File{Path: j.profile, Data: trace}), observe.WriteTable(stderr, records))
}
