package graph

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/graph/run"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
)

// Options says how to compile. The zero value optimises all that it can without changing a result.
type Options struct {
	// NoFusion keeps the nodes apart. NoOptimize also keeps dead work, and gives each buffer its own memory.
	NoFusion, NoOptimize bool
	// Tuning, if set, replaces the nodes' own approximations.
	Tuning *Tuning
	// Threads is the most that one kernel uses, and the most kernels that run at once. Zero is one for each core.
	// [Build] and [Dot] have no use for it.
	Threads int
	// CompileOptions, such as -DN=4 and -Ishaders, go to the compiler of each source after the graph's own.
	CompileOptions []string
	// Check runs each node apart and exact, with the checks of [spirv2ll.BoundsChecked]. What they
	// find is a [*compute.CheckError] within the error of [Program.Run], which returns the outputs too.
	Check bool
}

// prepare checks a graph and the options, and returns both as the planner takes them.
func prepare(ctx context.Context, g *Graph, o Options) (f *flat, options plan.Options, err error) {
	f, err = flatten(ctx, g, o)
	if err != nil {
		return nil, options, err
	}
	if o.Threads < 0 || o.Threads > engine.MaxThreads {
		return nil, options, fmt.Errorf("there can be 1 to %d threads, not %d", engine.MaxThreads, o.Threads)
	}
	options = plan.Options{NoFusion: o.NoFusion, NoOptimize: o.NoOptimize || o.Check}
	if o.Tuning != nil {
		options.Approximations, err = o.Tuning.applyTo(f)
	}
	return f, options, err
}

// Buffers holds the bytes of inputs and outputs, by name. Numbers are little-endian.
type Buffers map[string][]byte

// Program is a graph that is compiled for this machine. It is safe for concurrent use.
type Program struct {
	flat   *flat
	loaded *run.Program
}

// Compile checks and optimises a graph, for the CPU whatever its nodes' targets.
// It reads the files that the graph names. A fault in the graph is an [*Error].
func Compile(ctx context.Context, g *Graph, o Options) (*Program, error) {
	f, options, err := prepare(ctx, g, o)
	if err != nil {
		return nil, err
	}
	options.OnCPU, options.Check = true, o.Check
	p, err := plan.Make(ctx, &f.Graph, options)
	if err != nil {
		return nil, err
	}
	return f.load(ctx, p, o.Threads)
}

func (f *flat) load(ctx context.Context, p *plan.Plan, threads int) (*Program, error) {
	loaded, err := run.Load(ctx, p, threads)
	if err != nil {
		return nil, err
	}
	for _, e := range f.edges { // a file's header may have left it unaligned
		if hostmem.Address(e.Data)%abi.ArenaAlign != 0 {
			e.Data = allocate(len(e.Data), e.Data)
		}
	}
	return &Program{f, loaded}, nil
}

func allocate(bytes int, contents []byte) []byte {
	memory := hostmem.Aligned(bytes, abi.ArenaAlign)
	copy(memory, contents)
	return memory
}

// Report says what was optimised, and why nodes stay apart, a line each. It is for people, and its wording may change.
func (p *Program) Report() []string { return slices.Clone(p.loaded.Report) }

// Kernels returns how many were compiled. Nodes that are alike share one.
func (p *Program) Kernels() int { return p.loaded.Kernels }

// Ports returns the type and the shape of each input and output.
func (p *Program) Ports() map[string]Port {
	ports := map[string]Port{}
	for _, b := range p.loaded.Ports {
		ports[b.Name] = Port{b.Type.String(), slices.Clone(b.Shape)}
	}
	return ports
}

// Run runs the graph once, and returns its outputs. An input that is not given
// has the contents that the graph names. An output that is given is written in
// place, and the others get new memory. An input that is no output is left as it is.
func (p *Program) Run(ctx context.Context, given Buffers) (Buffers, error) {
	ports, outputs := make([][]byte, len(p.loaded.Ports)), Buffers{}
	for name := range given {
		if _, err := p.port(name); err != nil {
			return nil, err
		}
	}
	for i, b := range p.loaded.Ports {
		data, isGiven := given[b.Name]
		if !isGiven {
			data = p.flat.edges[b.Name].Data
		} else if int64(len(data)) != b.Bytes {
			return nil, fmt.Errorf("size mismatch: the buffer %q has %d bytes, not %d", b.Name, b.Bytes, len(data))
		}
		needsAligning := hostmem.Address(data)%uintptr(min(run.PortAlign, b.Bytes&-b.Bytes)) != 0
		ports[i] = data
		if data == nil || needsAligning || b.Output && !isGiven || !b.Output && p.loaded.Writes(b) {
			ports[i] = allocate(int(b.Bytes), data)
		}
	}
	err := p.loaded.Run(ctx, ports)
	if _, isFinding := errors.AsType[*compute.CheckError](err); err != nil && !isFinding {
		return nil, err
	}
	for i, b := range p.loaded.Ports {
		if !b.Output {
			continue
		}
		outputs[b.Name] = given[b.Name]
		if outputs[b.Name] == nil {
			outputs[b.Name] = ports[i]
		} else if &outputs[b.Name][0] != &ports[i][0] {
			copy(outputs[b.Name], ports[i])
		}
	}
	return outputs, err
}

// Stream runs the graph on each of a sequence of inputs, as Run does, and yields
// the outputs in order. It stops at the first error. Two runs are under way at
// once, beside the reading of inputs and the use of outputs, so memory that is
// given must be left alone until its outputs have been yielded, and an
// input cannot wait for the outputs of the one before it.
func (p *Program) Stream(ctx context.Context, inputs iter.Seq2[Buffers, error]) iter.Seq2[Buffers, error] {
	type result struct {
		outputs Buffers
		err     error
	}
	const depth = 2
	return func(yield func(Buffers, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		var pending []chan result
		defer func() {
			cancel()
			for _, c := range pending {
				<-c
			}
		}()
		yieldFirst := func() bool {
			r := <-pending[0]
			pending = pending[1:]
			return yield(r.outputs, r.err) && r.err == nil
		}
		for given, err := range inputs {
			c := make(chan result, 1)
			pending = append(pending, c)
			if err != nil {
				c <- result{nil, err}
				break
			}
			go func() {
				outputs, err := p.Run(ctx, given)
				c <- result{outputs, err}
			}()
			if len(pending) == depth && !yieldFirst() {
				return
			}
		}
		for len(pending) > 0 {
			if !yieldFirst() {
				return
			}
		}
	}
}

// Close waits for runs to end, then frees the program's code and memory. It may be called again, and always returns nil.
func (p *Program) Close() error {
	p.loaded.Close()
	return nil
}
