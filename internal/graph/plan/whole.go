package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/picture"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// maxSpecialised is the most rounds of a repeat whose launches each get a kernel of their own to optimise.
const maxSpecialised = 16

// Whole is a node's entry point as its module has it, which takes its arguments as it is launched.
// Nothing is optimised across it.
type Whole struct {
	Entry    string
	Grid     kernel.Grid
	Bindings []Binding
}

// Binding is what one parameter of a whole entry point is given.
type Binding struct {
	To func(compute.Resource) compute.Binding
	// Elements has one, unless IsArray.
	Elements []Resource
	IsArray  bool
}

// Resource is an argument, with its constants as bytes.
type Resource struct {
	kernel.Argument
	Image   *compute.Image
	Sampler *compute.Sampler
}

// WholeIdentity returns a text that two whole steps share only if one's code serves the other.
func (s *Step) WholeIdentity() string {
	n := s.Nodes[0]
	return fmt.Sprintf("%p %q %d %q %v", n.Module, n.Specs, n.Lanes, s.Whole.Entry, s.Whole.Grid.Local)
}

// needsWhole says what a node has that a kernel of ours cannot, or is empty.
func (b *binder) needsWhole() string {
	switch {
	case slices.ContainsFunc(b.params, func(p *param) bool { return p.isHandle() }):
		return "an image or a sampler"
	case slices.ContainsFunc(b.params, func(p *param) bool { return p.isArray }):
		return "a descriptor array"
	case b.Indirect != nil:
		return "an indirect dispatch"
	}
	return ""
}

// wholeStep takes the direction of each edge from a survey of the entry point, or else from its declarations.
func (p *Plan) wholeStep(b *binder, cause string) (*Step, error) {
	switch {
	case p.Options.ForBuild && b.Indirect != nil: // the launch table has the counts
		return nil, Errorf(b.Name, b.Path, "not supported: an indirect dispatch in graph build; graph run has it")
	case p.Options.ForBuild && b.Target != options.CPU:
		return nil, Errorf(b.Name, b.Path, "not supported: %s on %s in graph build; the target cpu has it", cause, TargetNames[b.Target])
	case cause != "" && b.Cut:
		return nil, Errorf(b.Name, b.Path.Key("cut"), "it cannot be cut: it has %s", cause)
	case cause != "" && b.launch.Approximation != kernel.Approximation{}:
		return nil, Errorf(b.Name, b.Path.Key("approximate"), "%w: a node with %s is launched as it is", kernel.ErrNoEffect, cause)
	}
	survey, err := p.survey(b, cause != "")
	if err != nil {
		return nil, Errorf(b.Name, b.Path, "%w", err)
	}
	s := &Step{Name: b.Name, Nodes: []*Node{b.Node}, Whole: &Whole{Entry: b.launch.Options.Entry, Grid: b.launch.Grid}, prints: survey.prints}
	for i, param := range b.params {
		if param.bind != nil && param.resources != nil {
			s.Whole.Bindings = append(s.Whole.Bindings, Binding{param.bind, param.resources, param.isArray})
		}
		for _, r := range param.resources {
			s.addUse(r.Buffer, survey.uses[i])
		}
	}
	if b.launch.Push != nil {
		s.Whole.Bindings = append(s.Whole.Bindings, Binding{To: compute.Push, Elements: []Resource{{Argument: kernel.Argument{Data: b.launch.Push}}}})
	}
	s.addUse(b.Indirect, kernel.Use{Reads: true})
	if cause != "" && !p.explained[b.Path] {
		p.explained[b.Path] = true
		p.note("%q is launched as it is: it has %s", b.Name, cause)
	}
	return s, nil
}

func (s *Step) addUse(b *kernel.Buffer, use kernel.Use) {
	i := slices.IndexFunc(s.Uses, func(u kernel.Use) bool { return u.Buffer == b })
	switch {
	case b == nil:
	case i < 0:
		s.Uses = append(s.Uses, kernel.Use{Buffer: b, Reads: use.Reads, Writes: use.Writes})
	default:
		s.Uses[i].Reads, s.Uses[i].Writes = s.Uses[i].Reads || use.Reads, s.Uses[i].Writes || use.Writes
	}
}

// survey is what an entry point does, whatever buffers it is given.
type survey struct {
	uses   []kernel.Use // of each param
	prints bool
}

// survey makes a kernel with a buffer of its own for each parameter, once for all the launches that are alike.
func (p *Plan) survey(b *binder, allowsHandles bool) (*survey, error) {
	var key strings.Builder
	fmt.Fprintf(&key, "%p %q %q", b.Module, b.launch.Options.Entry, b.Specs)
	standIns := make([]*kernel.Buffer, len(b.params))
	for i, param := range b.params {
		if param.isHandle() || param.isArray || param.resources == nil || param.resources[0].Buffer == nil {
			continue
		}
		given := param.resources[0].Argument
		standIns[i] = new(*given.Buffer)
		given.Buffer = standIns[i]
		param.set(given)
		fmt.Fprint(&key, " ", i, given.Buffer.Type, given.Buffer.IsInternal())
	}
	if known := p.surveys[key.String()]; known != nil {
		return known, nil
	}
	b.launch.OnlySurveys, b.launch.Approximation = allowsHandles, kernel.Approximation{}
	k, err := kernel.New(&b.launch)
	if err == nil {
		err = k.CheckTypes()
	}
	if err != nil {
		return nil, err
	}
	s, surveyed := &survey{prints: k.Prints()}, &Step{Uses: k.Uses()}
	for i, param := range b.params {
		use := surveyed.Use(standIns[i])
		if standIns[i] == nil {
			use.Reads = param.access == spirv.AccessRead || param.access == spirv.AccessReadWrite
			use.Writes = param.access == spirv.AccessWrite || param.access == spirv.AccessReadWrite
		}
		s.uses = append(s.uses, use)
	}
	p.surveys[key.String()] = s
	return s, nil
}

func (p *param) isHandle() bool { return p.t.Kind == spirv.DataImage || p.t.Kind == spirv.DataOpaque }

// checkHandle holds an argument to the kind of handle that a port takes.
func (p *param) checkHandle(arg Arg) error {
	needsSampler := p.kind == spirv.BindingCombinedImageSampler || p.t.Kind == spirv.DataOpaque
	switch {
	case p.t.Kind == spirv.DataOpaque && p.t.Name != "Sampler":
		return fmt.Errorf("not supported: a handle of the type %s in a graph", p.t.Name)
	case p.t.Kind == spirv.DataImage && arg.Image == nil:
		return errors.New(`it takes an image: a buffer that has an "image"`)
	case needsSampler && arg.Sampler == nil && p.t.Kind == spirv.DataImage:
		return errors.New("it takes an image with a sampler, as in photo+sampler:linear")
	case needsSampler && arg.Sampler == nil:
		return errors.New("it takes a sampler, as in sampler:linear,repeat")
	case p.t.Kind != spirv.DataImage || p.t.Element == nil:
		return nil
	}
	format, err := abi.FormatNamed(arg.Image.Format)
	if sampled := datafile.ParseType(p.t.Element.Name); err == nil && sampled != 0 && sampled.IsFloat() == picture.IsInteger(format) {
		return fmt.Errorf("its texels are used as %v, which those of %s are not", sampled, format.Name)
	}
	return err
}
