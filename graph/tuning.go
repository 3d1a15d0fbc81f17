package graph

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/graph/tune"
	"github.com/spirv2ll/spirv2ll/internal/strictjson"
)

const tuningVersion = 1

// Metric is a way to compare outputs with the exact ones.
type Metric string

// The metrics. Each is taken of every output of every sample, and the worst counts.
const (
	// PSNR is in decibels, and is to be at least the limit.
	PSNR Metric = tune.PSNR
	// RelativeError is the length of the difference over that of the output, and is to be at most the limit.
	RelativeError Metric = tune.RelativeError
	// Agreement is the share of rows whose largest element is in the same place, and is to be at least the limit.
	Agreement Metric = tune.Agreement
)

// Tuning is a choice of approximations for one graph. Its JSON form is the tuning file.
type Tuning struct {
	Version int `json:"version"`
	// Graph is a hash of the nodes, their modules and their arguments.
	Graph  string  `json:"graph"`
	Metric Metric  `json:"metric"`
	Limit  float64 `json:"limit"`
	// Choice is the fastest trial within the limit, and Checked its metric on the inputs that were held back.
	Choice  Trial   `json:"choice"`
	Checked float64 `json:"checked"`
	// Rejected counts the faster choices that failed that check.
	Rejected int     `json:"rejected"`
	Trials   []Trial `json:"trials,omitempty"`
}

// Trial is a set of approximations that was measured.
type Trial struct {
	// Nodes goes by the leaves' full names, as in "layer1/dense".
	Nodes map[string]Approximation `json:"nodes,omitempty"`
	// Speedup is over the exact graph, and Value is the metric.
	Speedup float64 `json:"speedup"`
	Value   float64 `json:"value"`
}

// ParseTuning reads the text of a tuning file.
func ParseTuning(text []byte) (*Tuning, error) {
	t := new(Tuning)
	if err := strictjson.Decode(text, tuningVersion, t); err != nil {
		return nil, fromJSON(err)
	}
	return t, nil
}

// applyTo returns an approximation for every node.
func (t *Tuning) applyTo(f *flat) (map[string]kernel.Approximation, error) {
	if t.Graph != f.fingerprint() {
		return nil, errors.New("the tuning is for another graph, or for this one before it changed; tune it again")
	}
	choice := tune.Choice{}
	for _, name := range sortedKeys(t.Choice.Nodes) {
		a, at := t.Choice.Nodes[name], strictjson.Root.Key("choice").Key("nodes").Key(name)
		if !slices.ContainsFunc(f.Nodes, func(n *plan.Node) bool { return n.Name == name }) {
			return nil, fmt.Errorf("in the tuning: %w", plan.Errorf("", at, "the graph has no such node"))
		}
		if err := a.check(name, at); err != nil {
			return nil, fmt.Errorf("in the tuning: %w", err)
		}
		choice[name] = kernel.Approximation(a)
	}
	return f.forEveryNode(choice), nil
}

func (f *flat) forEveryNode(choice tune.Choice) map[string]kernel.Approximation {
	all := map[string]kernel.Approximation{}
	for _, n := range f.Nodes {
		all[n.Name] = choice[n.Name]
	}
	return all
}

// Plot draws each trial's speed against its error, as SVG.
func (t *Tuning) Plot() []byte {
	trials := make([]tune.Trial, len(t.Trials))
	for i, trial := range t.Trials {
		trials[i] = trial.internal()
	}
	return tune.Plot(tune.Bound{Metric: string(t.Metric), Limit: t.Limit}, trials, t.Choice.internal())
}

func (t Trial) internal() tune.Trial {
	choice := tune.Choice{}
	for name, a := range t.Nodes {
		choice[name] = kernel.Approximation(a)
	}
	return tune.Trial{Choice: choice, Speedup: t.Speedup, Value: t.Value}
}

func publicTrial(t tune.Trial) Trial {
	nodes := map[string]Approximation{}
	for name, a := range t.Choice {
		nodes[name] = Approximation(a)
	}
	return Trial{nodes, t.Speedup, t.Value}
}
