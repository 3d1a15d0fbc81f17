package main

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/spirv2ll/spirv2ll/internal/testkit/randprog"
	"github.com/spirv2ll/spirv2ll/spirv"
)

const workerVariable = "RANDPROG_WORKER"

// worker is a child process that runs trials, since a miscompile can crash or hang.
type worker struct {
	timeout time.Duration
	repeats uint64 // trials whose code had passed already
	process *exec.Cmd
	stderr  bytes.Buffer
	trials  *gob.Encoder
	results *gob.Decoder
}

type outcome struct {
	IsNew bool
	Error string
}

// serve is the child's side. It answers each trial with its outcome.
func serve() {
	var runner randprog.Runner
	trials, results := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	for {
		var t randprog.Trial
		if trials.Decode(&t) != nil {
			return
		}
		isNew, err := runner.Run(context.Background(), &t)
		result := outcome{IsNew: isNew}
		if err != nil {
			result.Error = err.Error()
		}
		if results.Encode(result) != nil {
			return
		}
	}
}

func (w *worker) start() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	process := exec.Command(self)
	process.Env, process.Stderr = append(os.Environ(), workerVariable+"=1"), &w.stderr
	w.stderr.Reset()
	in, inErr := process.StdinPipe()
	out, outErr := process.StdoutPipe()
	if err := errors.Join(inErr, outErr, process.Start()); err != nil {
		return err
	}
	w.process, w.trials, w.results = process, gob.NewEncoder(in), gob.NewDecoder(out)
	return nil
}

func (w *worker) stop() {
	if w.process != nil {
		_ = w.process.Process.Kill()
		_ = w.process.Wait()
		w.process = nil
	}
}

func (w *worker) run(t *randprog.Trial) error {
	if w.process == nil {
		if err := w.start(); err != nil {
			return err
		}
	}
	child := w.process.Process
	watchdog := time.AfterFunc(w.timeout, func() { _ = child.Kill() })
	var result outcome
	err := errors.Join(w.trials.Encode(t), w.results.Decode(&result))
	switch {
	case !watchdog.Stop():
		w.stop()
		return fmt.Errorf("timeout: no result in %v", w.timeout)
	case err != nil:
		w.stop()
		return fmt.Errorf("crash: %.4000s", w.stderr.String())
	case result.Error != "":
		return errors.New(result.Error)
	case !result.IsNew:
		w.repeats++
	}
	return nil
}

// peer is another implementation.
type peer struct {
	command []string
	timeout time.Duration
}

func (p peer) run(t *randprog.Trial) error {
	dir, err := os.MkdirTemp("", "randprog")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	flags, err := t.Write(dir)
	if err != nil {
		return err
	}
	m, err := spirv.Parse([]byte(t.Assembly))
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "program.spv"), m.Encode(), 0o666); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), p.timeout)
	defer cancel()
	command := exec.CommandContext(ctx, p.command[0], slices.Concat(p.command[1:], []string{"program.spv"}, flags)...)
	command.Dir, command.WaitDelay = dir, time.Second
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("the peer failed: %w: %s", err, output)
	}
	buffers := make([][]byte, len(t.After))
	for i := range buffers {
		buffers[i], err = os.ReadFile(filepath.Join(dir, fmt.Sprintf("%d.got", i)))
		if err != nil {
			return err
		}
	}
	return t.Check(buffers)
}
