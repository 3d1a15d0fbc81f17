// Randprog looks for miscompiles by running random programs against an evaluator.
//
//	go run ./tools/randprog --from 0 --count 20000 --configs 2
//
// Each failure is shrunk and left in a folder of its own, with a script that
// runs it through the spirv2ll on PATH and compares the buffers.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/pflag"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/testkit/randprog"
)

type options struct {
	from, count uint64
	configs     int
	without     []string
	eachPass    bool
	out         string
	shrink      time.Duration
	timeout     time.Duration
	peer        string
	peerLanes   int
}

func main() {
	if os.Getenv(workerVariable) != "" {
		serve()
		return
	}
	var o options
	pflag.Uint64Var(&o.from, "from", 0, "the first seed")
	pflag.Uint64Var(&o.count, "count", 1000, "how many seeds")
	pflag.IntVar(&o.configs, "configs", 0, "configurations for each program; 0 is every width and barrier mode")
	pflag.StringSliceVar(&o.without, "disable-pass", nil, "leave out the optional pass `NAME`; repeatable")
	pflag.BoolVar(&o.eachPass, "each-pass", false, "run each program once more for each optional pass, without that pass")
	pflag.StringVar(&o.out, "out", filepath.Join(os.TempDir(), "randprog"), "the folder for failures")
	pflag.DurationVar(&o.shrink, "shrink", 30*time.Second, "how long to shrink each failure")
	pflag.DurationVar(&o.timeout, "timeout", 30*time.Second, "how long a run may take before it counts as a hang")
	pflag.StringVar(&o.peer, "peer", "", "run portable programs with this command instead; it takes a module and the flags of spirv2ll run")
	pflag.IntVar(&o.peerLanes, "peer-lanes", 8, "the peer's subgroup size")
	jobs := pflag.IntP("jobs", "j", runtime.NumCPU(), "programs at once")
	pflag.Parse()
	if err := o.check(); err != nil {
		fmt.Fprintln(os.Stderr, "randprog:", err)
		os.Exit(2)
	}

	var next, programs, runs, repeats, failures atomic.Uint64
	var workers sync.WaitGroup
	for range *jobs {
		workers.Go(func() {
			w := worker{timeout: o.timeout}
			defer w.stop()
			for i := next.Add(1) - 1; i < o.count; i = next.Add(1) - 1 {
				n, ok := o.try(&w, o.from+i)
				runs.Add(n)
				programs.Add(min(n, 1))
				if !ok {
					failures.Add(1)
				}
			}
			repeats.Add(w.repeats)
		})
	}
	workers.Wait()
	fmt.Printf("%d programs, %d runs (%d of code that had passed), %d failed\n", programs.Load(), runs.Load(), repeats.Load(), failures.Load())
	if failures.Load() > 0 {
		os.Exit(1)
	}
}

func (o *options) check() error {
	if o.peer != "" && (o.eachPass || len(o.without) > 0) {
		return errors.New("--peer has none of our passes to leave out")
	}
	return pipeline.Check(&pipeline.Options{Target: spirv2ll.TargetCPU, DisablePasses: o.without})
}

// configsOf lists the ways in which to compile a program.
func (o *options) configsOf(p *randprog.Program, seed uint64) []randprog.Config {
	configs := randprog.Sample(p.Configs(), seed, o.configs)
	for i := range configs {
		configs[i].Without = o.without
	}
	if o.eachPass {
		configs = append(configs, randprog.WithoutEach(configs)...)
	}
	return configs
}

// try runs one program until a configuration fails.
func (o *options) try(w *worker, seed uint64) (runs uint64, ok bool) {
	p := randprog.Generate(seed)
	run, configs := w.run, o.configsOf(p, seed)
	if o.peer != "" {
		if !p.IsPortable() {
			return 0, true
		}
		run, configs = peer{strings.Fields(o.peer), o.timeout}.run, []randprog.Config{{Lanes: o.peerLanes}}
	}
	for _, config := range configs {
		runs++
		trial := p.Trial(config)
		failure := run(trial)
		if failure == nil {
			continue
		}
		deadline := time.Now().Add(o.shrink)
		p.Shrink(config, func(smaller *randprog.Trial) bool {
			if time.Now().After(deadline) {
				return false
			}
			err := run(smaller)
			if err == nil || kind(err) != kind(failure) {
				return false
			}
			trial, failure = smaller, err
			return true
		})
		dir := filepath.Join(o.out, fmt.Sprint(seed))
		if err := save(dir, trial, failure); err != nil {
			fmt.Fprintln(os.Stderr, "randprog:", err)
		}
		summary, _, _ := strings.Cut(failure.Error(), "\n")
		fmt.Printf("seed %d [%v]: %s (%s)\n", seed, config, summary, dir)
		return runs, false
	}
	return runs, true
}

// kind is how a message starts. Shrinking keeps that, so as not to drift to another fault.
func kind(err error) string {
	start, _, _ := strings.Cut(err.Error(), ":")
	return strings.TrimRight(start, "0123456789")
}

func save(dir string, t *randprog.Trial, failure error) error {
	flags, err := t.Write(dir)
	if err != nil {
		return err
	}
	script := fmt.Sprintf(`#!/bin/sh
# %s
cd "$(dirname "$0")" || exit
spirv2ll run program.spvasm %s "$@" || exit
for want in *.want; do cmp "$want" "${want%%want}got" || exit; done
`, strings.ReplaceAll(failure.Error(), "\n", "\n# "), strings.Join(append(t.Flags(), flags...), " "))
	return os.WriteFile(filepath.Join(dir, "run"), []byte(script), 0o777)
}
