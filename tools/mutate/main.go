// Mutate looks for crashes, hangs and invalid IR by translating mutants of
// good modules for every target.
//
//	go run ./tools/mutate --count 100000 FOLDER_OF_MODULES
//
// Without modules, it tries one instruction at a time on operands of all sorts.
// It keeps the smallest module for each kind of fault, with the flags and the
// message. With --replay it translates modules as they are, and with --run it
// runs the mutants of shaders.
package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io/fs"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/metrics"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/spirv2ll/spirv2ll/internal/host/supervise"
	"github.com/spirv2ll/spirv2ll/internal/testkit/mutate"
	"github.com/spirv2ll/spirv2ll/spirv"
)

const (
	workerVariable = "MUTATE_WORKER"
	maxModuleBytes = 16 << 10 // larger ones are slow to try many of
	maxHeapBytes   = 2 << 30
)

var (
	from     = pflag.Uint64("from", 0, "the first seed")
	count    = pflag.Uint64("count", 10000, "how many mutants")
	duration = pflag.Duration("for", 0, "stop after this long")
	backEnd  = pflag.Uint64("back-end", 50, "one mutant in so many goes on to MLIR and LLVM's code generators; 0 is none")
	replay   = pflag.Bool("replay", false, "try each module a few times, unchanged")
	run      = pflag.Bool("run", false, "run shaders between pages that fault, and do not try the other targets")
	patience = pflag.Duration("patience", 30*time.Second, "how long a translation may take")
	out      = pflag.String("out", filepath.Join(os.TempDir(), "mutate"), "the folder for faults")
)

// event is what a worker says before a trial, and after one that is not refused.
type event struct {
	Seed     uint64
	Flags    string
	Accepted bool
	Fault    string
}

func main() {
	pflag.Parse()
	modules := read(pflag.Args())
	if len(modules) == 0 && pflag.NArg() > 0 {
		log.Fatal("there are no .spv modules there")
	}
	if _, err := fmt.Sscan(os.Getenv(workerVariable), from, count); err == nil {
		work(modules)
		return
	}
	c := &campaign{modules: modules, smallest: map[string]int{}, accepted: map[string]int{}}
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(*duration, math.MaxInt64))
	next := *from
	for next < *from+*count && ctx.Err() == nil {
		next = c.supervise(ctx, next, *from+*count)
	}
	cancel()
	fmt.Printf("%d mutants, accepted %v, %d faults of %d kinds\n", next-*from, c.accepted, c.faults, len(c.smallest))
	if c.faults > 0 {
		os.Exit(1)
	}
}

func read(paths []string) (modules []*spirv.Module) {
	for _, root := range paths {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".spv" {
				return err
			}
			data, err := os.ReadFile(path)
			if m, bad := spirv.Parse(data); bad == nil && (*replay || len(data) <= maxModuleBytes) {
				modules = append(modules, m)
			}
			return err
		})
		if err != nil {
			log.Fatal(err)
		}
	}
	return modules
}

func mutant(modules []*spirv.Module, seed uint64) (*spirv.Module, *rand.Rand) {
	random := rand.New(rand.NewPCG(seed, 0))
	if len(modules) == 0 {
		return mutate.Probe(random), random
	}
	m := modules[seed%uint64(len(modules))]
	if *replay {
		return m, random
	}
	return mutate.Mutant(m, random), random
}

func work(modules []*spirv.Module) {
	events := json.NewEncoder(os.Stdout)
	say := func(e event) { _ = events.Encode(e) } // if it fails, the parent has gone
	go watchHeap()
	for seed := *from; seed < *from+*count; seed++ {
		m, random := mutant(modules, seed)
		if *run {
			dispatch(m, random, seed, say)
			continue
		}
		judge := mutate.LLVMVerifier
		if *backEnd > 0 && random.Uint64N(*backEnd) == 0 {
			judge = mutate.BackEnd
		}
		for _, trial := range mutate.Trials(random, judge) {
			e := event{Seed: seed, Flags: trial.String()}
			say(e)
			timer := time.AfterFunc(*patience, func() { die("too slow") })
			var err error
			e.Accepted, err = trial.Run(context.Background(), m)
			if err != nil {
				e.Fault = err.Error()
			}
			timer.Stop()
			if e.Accepted || err != nil {
				say(e)
			}
		}
	}
}

func dispatch(m *spirv.Module, random *rand.Rand, seed uint64, say func(event)) {
	e := event{Seed: seed, Flags: "--target run"}
	say(e)
	timer := time.AfterFunc(*patience, func() { die("too slow") })
	var err error
	e.Accepted, err = mutate.Dispatch(context.Background(), m, random, func() {
		timer.Stop()
		timer = time.AfterFunc(time.Second, func() { os.Exit(0) }) // an endless loop is no fault of ours
	})
	timer.Stop()
	if err != nil {
		e.Fault = err.Error()
	}
	if e.Accepted || err != nil {
		say(e)
	}
}

func watchHeap() {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(50 * time.Millisecond) {
		metrics.Read(sample)
		if sample[0].Value.Uint64() > maxHeapBytes {
			die("too much memory")
		}
	}
}

func die(cause string) {
	stacks := make([]byte, 8<<10)
	_, rest, _ := strings.Cut(string(stacks[:runtime.Stack(stacks, true)]), "\n\n")
	fmt.Fprintf(os.Stderr, "%s\n%s", cause, rest)
	os.Exit(1)
}

type campaign struct {
	modules  []*spirv.Module
	smallest map[string]int // of each kind of fault, in bytes
	accepted map[string]int // by target
	faults   int
}

// supervise runs a worker until it ends or dies, and returns the next seed.
func (c *campaign) supervise(ctx context.Context, next, end uint64) uint64 {
	worker, err := supervise.Command(ctx, os.Args[1:], fmt.Sprintf("%s=%d %d", workerVariable, next, end-next))
	if err != nil {
		log.Fatal(err)
	}
	var lastWords strings.Builder
	worker.Stderr = &lastWords
	pipe, err := worker.StdoutPipe()
	if err != nil || worker.Start() != nil {
		log.Fatal("cannot start a worker")
	}
	last := event{Seed: next, Flags: "while mutating"}
	for events := json.NewDecoder(bufio.NewReader(pipe)); events.Decode(&last) == nil; {
		if last.Fault != "" {
			c.keep(last)
		} else if last.Accepted {
			c.accepted[strings.Fields(last.Flags)[1]]++
		}
	}
	if err := worker.Wait(); err != nil && ctx.Err() == nil {
		last.Fault = "died: " + lastWords.String()
		c.keep(last)
	}
	return last.Seed + 1
}

var (
	frame      = regexp.MustCompile(`(?m)^\t\S*/((?:lower|spirv|ir|simd|analysis|pass|cpu|gpu|simt|builtin|expr|texel|fmath|nvptx|amdgpu|cheader)/\w+\.go:\d+)`)
	particular = regexp.MustCompile(`function \S+:|[%@]"?[\w.]+|'[^']*'|\[.*\]|\d+`)
)

// keep saves a fault unless a smaller one of its kind is known.
func (c *campaign) keep(e event) {
	c.faults++
	kind, _, _ := strings.Cut(e.Fault, "\n")
	kind = particular.ReplaceAllString(kind, "_")
	if *run { // a fault in a kernel says nothing of its cause
		kind += fmt.Sprint(" ", e.Seed)
	}
	for _, place := range frame.FindAllStringSubmatch(e.Fault, 3) {
		kind += " " + place[1]
	}
	m, _ := mutant(c.modules, e.Seed)
	data, name := m.Encode(), filepath.Join(*out, fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(kind))))
	size, known := c.smallest[kind]
	if !known {
		fmt.Printf("%s.spv: %s\n", name, kind)
	} else if size <= len(data) {
		return
	}
	c.smallest[kind] = len(data)
	if os.MkdirAll(*out, 0o777) != nil || os.WriteFile(name+".spv", data, 0o666) != nil ||
		os.WriteFile(name+".txt", []byte(e.Flags+"\n"+e.Fault), 0o666) != nil {
		log.Fatalf("cannot write %s.spv", name)
	}
}
