// Package plan turns a flat graph into the launches that run it: it binds and
// orders the nodes, optimises across them, and places their buffers.
package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/layout"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/strictjson"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// TargetNames spells the targets as graph files do.
var TargetNames = []string{options.CPU: "cpu", options.NVPTX: "nvptx", options.AMDGPU: "amdgpu"}

// Graph is a graph whose inner nodes have been replaced by their leaves.
type Graph struct {
	Buffers []*kernel.Buffer
	Paths   map[*kernel.Buffer]strictjson.Path
	Nodes   []*Node
}

// Node is a leaf.
type Node struct {
	Name          string // with those of the nodes round it, joined by /
	Path          strictjson.Path
	Module        *spirv.Module
	Entry         string
	Specs         []spirv.SpecValue
	Groups, Local []uint32
	Args          []Arg
	Target        options.Target
	After         []*Node
	Cut           bool
	Approximation kernel.Approximation
	// Lanes is the size of a subgroup, or 0 for the default.
	Lanes int
	// Indirect has the three counts of workgroups at IndirectOffset, if it is not nil.
	Indirect       *kernel.Buffer
	IndirectOffset int
	// Rounds is how often the repeats round it run it.
	Rounds int
}

// Arg is what a node gives to one parameter: a buffer, an image, a sampler, constants or workgroup memory.
type Arg struct {
	Key        string
	Buffer     *kernel.Buffer
	Constants  []datafile.Array
	Named      *layout.Named // constants by name
	LocalBytes int64
	// Image says what the Buffer holds, if that is one.
	Image   *compute.Image
	Sampler *compute.Sampler
	// Unstated is the contents of an input that took its type from them, which a port's must then match.
	Unstated datafile.Array
}

// Error is a fault in a graph. The graph package documents it.
type Error struct {
	Node, Path string
	Err        error
}

func (e *Error) Error() string {
	if e.Node == "" {
		return fmt.Sprintf("%s: %v", e.Path, e.Err)
	}
	return fmt.Sprintf("%s: node %q: %v", e.Path, e.Node, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an error about a node, which may be "", at a path.
func Errorf(node string, at strictjson.Path, format string, args ...any) error {
	return &Error{node, string(at), fmt.Errorf(format, args...)}
}

// Options says how to plan.
type Options struct {
	NoOptimize, NoFusion bool
	// OnCPU ignores the nodes' targets.
	OnCPU bool
	// ForBuild makes a step Whole only if it must be, and allows no indirect dispatch. Check makes every step Whole.
	ForBuild, Check bool
	// Processors names the one for each target, or is empty for its default.
	Processors map[options.Target]string
	// Approximations replaces those of the nodes that it names.
	Approximations map[string]kernel.Approximation
}

// Step launches a kernel or a whole entry point, or else fills a buffer with zeros.
type Step struct {
	Name   string
	Nodes  []*Node
	Kernel *kernel.Kernel
	Whole  *Whole
	Uses   []kernel.Use
	// After has the earlier steps that must be done first.
	After []int

	prints bool
}

// Plan is a graph that is ready for its targets.
type Plan struct {
	Options Options
	// Steps may run in this order.
	Steps []*Step
	// Ports are the inputs and outputs, by name.
	Ports []*kernel.Buffer
	// Offsets places the other buffers in ScratchBytes of memory.
	Offsets      map[*kernel.Buffer]int64
	ScratchBytes int64
	// Report says what was done and what was not, a line each.
	Report []string
	// Halved has the nodes that now write a buffer in half precision.
	Halved map[*Node]bool

	descriptions descriptions
	surveys      map[string]*survey
	explained    map[strictjson.Path]bool
}

// Make plans a graph, and leaves it as it is.
func Make(ctx context.Context, g *Graph, opts Options) (p *Plan, err error) {
	defer pipeline.Recover(&err)
	p = &Plan{Options: opts, Halved: map[*Node]bool{}, descriptions: descriptions{}, surveys: map[string]*survey{}, explained: map[strictjson.Path]bool{}}
	for _, b := range g.Buffers {
		if !b.IsInternal() {
			p.Ports = append(p.Ports, b)
		}
	}
	for _, n := range g.Nodes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s, err := p.bind(n)
		if err != nil {
			return nil, err
		}
		p.Steps = append(p.Steps, s)
	}
	p.Steps, err = order(g, p.Steps)
	if err != nil {
		return nil, err
	}
	if err := p.optimise(ctx); err != nil {
		return nil, err
	}
	p.schedule()
	return p, nil
}

func newStep(name string, k *kernel.Kernel, nodes ...*Node) *Step {
	return &Step{Name: name, Nodes: nodes, Kernel: k, Uses: k.Uses(), prints: k.Prints()}
}

// Errorf returns an error about a step that launches a kernel.
func (s *Step) Errorf(format string, args ...any) error {
	return Errorf(s.Name, s.Nodes[0].Path, format, args...)
}

// Grid returns the workgroups of a step that launches a kernel.
func (s *Step) Grid() kernel.Grid {
	if s.Whole != nil {
		return s.Whole.Grid
	}
	return s.Kernel.Grid
}

// Target returns where a step runs.
func (s *Step) Target() options.Target {
	if s.Kernel != nil {
		return s.Kernel.Target
	}
	return options.CPU
}

// Use returns what the step does to a buffer, which may be nothing.
func (s *Step) Use(b *kernel.Buffer) kernel.Use {
	for _, u := range s.Uses {
		if u.Buffer == b {
			return u
		}
	}
	return kernel.Use{}
}

// users returns the steps that read or write a buffer.
func users(steps []*Step, b *kernel.Buffer) (found []*Step) {
	for _, s := range steps {
		if u := s.Use(b); u.Reads || u.Writes {
			found = append(found, s)
		}
	}
	return found
}

func (p *Plan) note(format string, args ...any) {
	p.Report = append(p.Report, fmt.Sprintf(format, args...))
}

func (p *Plan) approximation(n *Node) kernel.Approximation {
	if a, ok := p.Options.Approximations[n.Name]; ok {
		return a
	}
	return n.Approximation
}

// pathOf returns where a buffer is given to the node, or else the node's own path.
func (n *Node) pathOf(b *kernel.Buffer) strictjson.Path {
	for _, arg := range n.Args {
		if b != nil && arg.Buffer == b {
			return n.Path.Key("args").Key(arg.Key)
		}
	}
	return n.Path
}

// Writes reports whether a run may change a buffer.
func (p *Plan) Writes(b *kernel.Buffer) bool {
	return slices.ContainsFunc(p.Steps, func(s *Step) bool { return s.Use(b).Writes })
}
