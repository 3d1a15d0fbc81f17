package conform

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/readlog"
	"github.com/spirv2ll/spirv2ll/internal/host/supervise"
)

const (
	// envWorker marks a worker, which reads requests from standard input.
	envWorker = "SPIRV2LL_CONFORM_WORKER"
	// replyMark starts a reply, since a test binary may print lines of its own.
	replyMark = "\x01reply "
)

// request asks a worker to run one file.
type request struct {
	File           string
	Lanes          int
	Barrier        spirv2ll.Barrier
	Bounds         spirv2ll.Bounds
	CPU, Tune      string
	DisablePasses  []string
	WantsTimes     bool
	Producer       Producer
	CompileOptions []string
	Root           string
}

func (o *Options) request(file string) request {
	r := request{
		File: file, Lanes: o.Lanes, Barrier: o.Barrier, CPU: o.CPU, Tune: o.Tune,
		DisablePasses: o.DisablePasses, WantsTimes: o.PassTimes != nil, Producer: o.Producer,
		CompileOptions: o.CompileOptions, Root: o.Root,
	}
	if o.Check {
		r.Bounds = spirv2ll.BoundsChecked
	}
	return r
}

// reply is a worker's answer to a request.
type reply struct {
	Result
	Read  []string // the other files that the test read
	Times []passTime
}

type passTime struct {
	Pass string
	Took time.Duration
}

// Serve returns at once unless this process is a worker that [Run] started.
// Then it runs tests until there are no more, and exits.
func Serve() {
	if os.Getenv(envWorker) == "" {
		return
	}
	supervise.Relay()
	supervise.During(supervise.Kernel) // to the end
	ctx := supervise.OnSignal(func(error) { os.Exit(1) })
	for requests := json.NewDecoder(os.Stdin); ; {
		var r request
		if requests.Decode(&r) != nil {
			os.Exit(1) // not 0, which a test binary takes for a mistake; nobody reads the status
		}
		var answer reply
		opts := compute.Options{Lanes: r.Lanes, Barrier: r.Barrier, Bounds: r.Bounds, CPU: r.CPU, Tune: r.Tune, DisablePasses: r.DisablePasses, NoCache: true}
		if r.WantsTimes {
			opts.PassTimes = func(pass string, took time.Duration) { answer.Times = append(answer.Times, passTime{pass, took}) }
		}
		noting := readlog.With(ctx, func(paths ...string) { answer.Read = append(answer.Read, paths...) })
		answer.Status, answer.Reason = runFile(noting, r, opts)
		text, _ := json.Marshal(answer) // strings always encode
		fmt.Printf("\n%s%s\n", replyMark, text)
	}
}

// worker is the parent's side of a worker, which is replaced when it dies.
type worker struct {
	args    []string
	timeout time.Duration

	process  *exec.Cmd
	end      context.CancelFunc // asks the process to end
	requests io.WriteCloser
	replies  *bufio.Reader
	stderr   *supervise.Stderr
}

func (w *worker) start(ctx context.Context) error {
	ctx, w.end = context.WithCancel(ctx)
	process, err := supervise.Command(ctx, w.args, envWorker+"=1")
	if err != nil {
		return err
	}
	w.stderr = &supervise.Stderr{Messages: io.Discard}
	process.Stderr = w.stderr
	w.requests, err = process.StdinPipe()
	if err != nil {
		return err
	}
	replies, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	w.process, w.replies = process, bufio.NewReader(replies)
	return nil
}

// stop ends the process, if there is one, and returns how it ended.
func (w *worker) stop() error {
	if w.process == nil {
		return nil
	}
	process := w.process
	w.process = nil
	w.end()
	return process.Wait()
}

func (w *worker) run(ctx context.Context, r request) reply {
	start := time.Now()
	answer, err := w.exchange(ctx, r)
	readlog.Note(ctx, answer.Read...)
	if err != nil {
		answer.Result = Result{Status: Fail, Reason: err.Error()}
	}
	answer.File, answer.Seconds = r.File, time.Since(start).Round(time.Millisecond).Seconds()
	return answer
}

func (w *worker) exchange(ctx context.Context, r request) (answer reply, err error) {
	if w.process == nil {
		if err := w.start(ctx); err != nil {
			return answer, err
		}
	}
	timer := time.AfterFunc(w.timeout, w.end)
	err = json.NewEncoder(w.requests).Encode(r)
	for err == nil {
		var line []byte
		line, err = w.replies.ReadBytes('\n')
		if text, ok := bytes.CutPrefix(line, []byte(replyMark)); ok && err == nil {
			err = json.Unmarshal(text, &answer)
			break
		}
	}
	if !timer.Stop() {
		_ = w.stop() // the timer has ended it
		return answer, fmt.Errorf("no result within the timeout of %v", w.timeout)
	}
	if err == nil {
		return answer, nil
	}
	exit := w.stop()
	if _, failed := errors.AsType[*exec.ExitError](exit); failed {
		return answer, w.stderr.Crash(exit)
	}
	return answer, errors.New("the worker ended without an answer; does the program call conform.Serve?")
}

// exactly returns the value of -test.run that matches one test.
func exactly(name string) string {
	return `^\Q` + strings.ReplaceAll(name, "/", `\E$/^\Q`) + `\E$`
}
