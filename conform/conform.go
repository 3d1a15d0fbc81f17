// Package conform runs Amber scripts and piglit's OpenCL program tests on the
// CPU, without a GPU or a driver.
//
// Tests run in worker processes, so that a crash or a hang fails one test only.
// A worker is the calling program, started again. In a Go test, [Test] sees to
// that. Any other program calls [Serve] before it does anything else.
package conform

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/internal/host/readlog"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

// Producer is a way from OpenCL C to SPIR-V.
type Producer = toolchain.Producer

// The producers.
const (
	ViaEither     Producer = toolchain.ViaEither     // the translator if it is installed, and else the back end
	ViaBackend    Producer = toolchain.ViaBackend    // clang with LLVM's own SPIR-V back end
	ViaTranslator Producer = toolchain.ViaTranslator // clang, then Khronos's llvm-spirv
)

// DefaultTimeout is how long one file may take unless Options says otherwise.
const DefaultTimeout = time.Minute

// Options says how to run tests. The zero value runs them all.
type Options struct {
	// These are as in [spirv2ll.Options]. A script that requires a subgroup size
	// overrides Lanes. PassTimes is called as each file ends, one call at a time.
	Lanes         int
	Barrier       spirv2ll.Barrier
	CPU, Tune     string
	DisablePasses []string
	PassTimes     func(pass string, took time.Duration)

	// Check fails a test whose kernel has a fault that [spirv2ll.BoundsChecked] finds.
	Check    bool
	Producer Producer
	// CompileOptions, such as -DN=4 and -Ishaders, go to the compiler of each source, before the script's own.
	CompileOptions []string
	// Root is a folder under which scripts may read any file. Otherwise each has only its own folder.
	Root string
	// Shard, from 1 to Shards, picks every Shards-th file.
	Shard, Shards int
	// Jobs is the number of workers, or 0 for one a core.
	Jobs int
	// Timeout is for each file, or 0 for [DefaultTimeout].
	Timeout time.Duration
	// Progress, if set, is called as each file ends, one call at a time.
	Progress func(result Result, done, total int)
}

// Status is the outcome of a file.
type Status string

// The outcomes.
const (
	Pass Status = "pass"
	Fail Status = "fail"
	Skip Status = "skip" // it needs a feature that we lack
)

// Result is the outcome of one file.
type Result struct {
	File    string  `json:"file"`
	Status  Status  `json:"status"`
	Reason  string  `json:"reason"`
	Seconds float64 `json:"seconds"`
}

// Run runs the files among paths, and the tests in the folders among them. A
// test that fails is in the report, and is not an error.
func Run(ctx context.Context, paths []string, opts Options) (*Report, error) {
	Serve() // a worker that got this far must not start workers of its own
	return run(ctx, paths, opts, nil)
}

func run(ctx context.Context, paths []string, opts Options, workerArgs []string) (*Report, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	files, err := find(paths)
	if err != nil {
		return nil, err
	}
	readlog.Note(ctx, files...)
	report := &Report{Results: []Result{}}
	for i, file := range files {
		if opts.Shards == 0 || i%opts.Shards == opts.Shard-1 {
			report.Results = append(report.Results, Result{File: file})
		}
	}
	queue := make(chan *Result, len(report.Results))
	for i := range report.Results {
		queue <- &report.Results[i]
	}
	close(queue)
	var (
		workers  sync.WaitGroup
		progress sync.Mutex
		done     int
	)
	for range min(cmp.Or(opts.Jobs, runtime.GOMAXPROCS(0)), len(queue)) {
		workers.Go(func() {
			w := worker{args: workerArgs, timeout: cmp.Or(opts.Timeout, DefaultTimeout)}
			defer func() { _ = w.stop() }() // it is idle, so how it ends says nothing
			for result := range queue {
				answer := w.run(ctx, opts.request(result.File))
				*result = answer.Result
				if ctx.Err() != nil {
					return
				}
				progress.Lock()
				for _, t := range answer.Times {
					opts.PassTimes(t.Pass, t.Took)
				}
				done++
				if opts.Progress != nil {
					opts.Progress(*result, done, len(report.Results))
				}
				progress.Unlock()
			}
		})
	}
	workers.Wait()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return report, nil
}

func (o *Options) check() error {
	switch {
	case o.Shards < 0 || o.Shard > o.Shards || o.Shard < min(o.Shards, 1):
		return options.Wrong("there is no shard %d of %d; they count from 1", o.Shard, o.Shards)
	case o.Jobs < 0 || o.Timeout < 0 || o.Producer > ViaTranslator:
		return options.Wrong("the jobs, the timeout or the producer is out of range")
	}
	return pipeline.Check(&pipeline.Options{Target: spirv2ll.TargetCPU, Lanes: o.Lanes, Barrier: o.Barrier, Tune: o.Tune, DisablePasses: o.DisablePasses})
}

// T is the part of [testing.T] that Test uses.
type T interface {
	Helper()
	Name() string
	Context() context.Context
	Logf(format string, args ...any)
	Errorf(format string, args ...any)
}

// Test runs tests from a Go test, which fails if one of them does or none ran.
// Each worker runs the same Go test again, as far as its first call of Test.
func Test(t T, opts Options, paths ...string) *Report {
	t.Helper()
	Serve()
	report, err := run(t.Context(), paths, opts, []string{"-test.run=" + exactly(t.Name())})
	if err != nil {
		t.Errorf("%v", err)
		return &Report{}
	}
	for _, r := range report.Results {
		switch r.Status {
		case Fail:
			t.Errorf("%s: %s", r.File, r.Reason)
		case Skip:
			t.Logf("%s is skipped: %s", r.File, r.Reason)
		}
	}
	if report.Count(Pass)+report.Count(Fail) == 0 {
		t.Errorf("no test ran in %s", paths)
	}
	return report
}
