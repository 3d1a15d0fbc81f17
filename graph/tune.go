package graph

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/graph/tune"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

// TuneOptions says how much error is allowed, and on which inputs.
type TuneOptions struct {
	Metric Metric
	Limit  float64
	// Samples are inputs as [Program.Run] takes them. Nil is the graph's inputs,
	// and then each of their Samples. The last third is held back, to check the choice.
	Samples []Buffers
	// These are as in [Options].
	Threads        int
	CompileOptions []string
}

// Tune measures approximations of a graph on this machine, and returns the
// fastest that stays within a bound. The exact graph always does.
func Tune(ctx context.Context, g *Graph, o TuneOptions) (*Tuning, error) {
	bound := tune.Bound{Metric: string(o.Metric), Limit: o.Limit}
	if err := bound.Check(); err != nil {
		return nil, err
	}
	f, _, err := prepare(ctx, g, Options{Threads: o.Threads, CompileOptions: o.CompileOptions})
	if err != nil {
		return nil, err
	}
	if o.Samples == nil {
		o.Samples, err = f.samples()
		if err != nil {
			return nil, err
		}
	}
	if err := checkSamples(o.Samples); err != nil {
		return nil, err
	}
	problem := &tune.Problem{Bound: bound, Samples: len(o.Samples), Compile: func(choice tune.Choice) (tune.Candidate, error) {
		return f.candidate(ctx, choice, &o)
	}}
	for _, n := range f.Nodes {
		problem.Nodes = append(problem.Nodes, n.Name)
	}
	result, err := tune.Search(problem)
	if err != nil {
		return nil, err
	}
	t := &Tuning{
		Version: tuningVersion, Graph: f.fingerprint(), Metric: o.Metric, Limit: o.Limit,
		Choice: publicTrial(result.Best), Checked: result.Checked, Rejected: result.Rejected,
	}
	for _, trial := range result.Trials {
		t.Trials = append(t.Trials, publicTrial(trial))
	}
	return t, nil
}

func (f *flat) samples() ([]Buffers, error) {
	samples := []Buffers{{}}
	for _, b := range f.Buffers {
		texts, at := f.file.Buffers[b.Name].Samples, f.Paths[b].Key("samples")
		if len(texts) > 0 && len(samples) > 1 && len(texts) != len(samples)-1 {
			return nil, plan.Errorf("", at, "it has %d samples, and another input %d", len(texts), len(samples)-1)
		}
		for i, text := range texts {
			data, err := f.edges[b.Name].load(f.file.Dir, text)
			if err != nil {
				return nil, plan.Errorf("", at.Index(i), "%w", err)
			}
			if i+1 == len(samples) {
				samples = append(samples, Buffers{})
			}
			samples[i+1][b.Name] = data
		}
	}
	return samples, nil
}

func checkSamples(samples []Buffers) error {
	if len(samples) < 2 {
		return errors.New("tuning needs at least two samples, so that one can be held back to check the choice")
	}
	tuned := samples[:tune.Tuned(len(samples))]
	for _, held := range samples[len(tuned):] {
		if slices.ContainsFunc(tuned, func(s Buffers) bool { return maps.EqualFunc(s, held, bytes.Equal) }) {
			return errors.New("a sample that is held back to check the choice is the same as one that is tuned on")
		}
	}
	return nil
}

// candidate is a compiled choice, with memory for the outputs that it keeps from run to run.
type candidate struct {
	*Program
	ctx     context.Context
	samples []Buffers
	outputs Buffers
}

func (f *flat) candidate(ctx context.Context, choice tune.Choice, o *TuneOptions) (tune.Candidate, error) {
	p, err := plan.Make(ctx, &f.Graph, plan.Options{OnCPU: true, Approximations: f.forEveryNode(choice)})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(f.Nodes, func(n *plan.Node) bool { return choice[n.Name].Half && !p.Halved[n] }) {
		return nil, kernel.ErrNoEffect
	}
	program, err := f.load(ctx, p, o.Threads)
	if err != nil {
		return nil, err
	}
	return &candidate{program, ctx, o.Samples, Buffers{}}, nil
}

func (c *candidate) Run(sample int) ([]tune.Output, error) {
	given := Buffers{}
	maps.Copy(given, c.samples[sample])
	for _, b := range c.loaded.Ports {
		if b.Output && !b.Input && c.outputs[b.Name] != nil {
			given[b.Name] = c.outputs[b.Name]
		} else if b.Output && given[b.Name] != nil {
			given[b.Name] = bytes.Clone(given[b.Name])
		}
	}
	var err error
	c.outputs, err = c.Program.Run(c.ctx, given)
	if err != nil {
		return nil, err
	}
	var outputs []tune.Output
	for _, b := range c.loaded.Ports {
		if b.Output {
			outputs = append(outputs, tune.Output{
				Array:     datafile.Array{Type: b.Type, Shape: b.Shape, Data: c.outputs[b.Name]},
				IsPicture: strings.EqualFold(filepath.Ext(c.flat.file.Buffers[b.Name].Output), ".png"),
			})
		}
	}
	return outputs, nil
}
