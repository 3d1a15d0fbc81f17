package plan

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/byname"
	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
	"github.com/spirv2ll/spirv2ll/internal/layout"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/strictjson"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// binder matches a node's arguments with what reflection says of its entry point.
type binder struct {
	*Node
	params []*param
	names  []byname.Names // of each param
	launch kernel.Launch
}

// param is something that an entry point takes.
type param struct {
	aliases    []*spirv.DataType // the types of the other blocks at its binding
	isArgument bool              // of an OpenCL kernel
	name       string            // for messages
	t          *spirv.DataType
	access     spirv.Access // empty for a value
	// within is the push constants, if this is one of their members.
	within *param
	set    func(kernel.Argument)
	given  bool

	kind    spirv.BindingKind
	isArray bool // of descriptors
	count   int  // of those, or 0 for any number
	// bind and resources are for a whole entry point. Push constants have no bind.
	bind      func(compute.Resource) compute.Binding
	resources []Resource
}

func newBinder(n *Node, known descriptions) (*binder, error) {
	entry, err := n.reflect(known)
	if err != nil {
		return nil, err
	}
	b := &binder{Node: n, launch: kernel.Launch{
		Module: n.Module, Bindings: map[kernel.Place]kernel.Argument{},
		Options: pipeline.Options{Target: n.Target, Entry: entry.Name + ":" + entry.Model, Specs: n.Specs, Lanes: n.Lanes},
	}}
	b.launch.Grid, err = n.grid(entry.WorkgroupSize)
	b.listParams(entry)
	return b, err
}

// Layouts returns the types that nodes declare for a buffer, those with fields first.
func (g *Graph) Layouts(buffer *kernel.Buffer) ([]*layout.Layout, error) {
	var structured, plain []*layout.Layout
	known, seen := descriptions{}, map[strictjson.Path]bool{}
	for _, n := range g.Nodes {
		for _, arg := range n.Args {
			if at := n.Path.Key(arg.Key); arg.Buffer != buffer || seen[at] {
				continue
			}
			seen[n.Path.Key(arg.Key)] = true
			b, err := newBinder(n, known)
			if err != nil {
				return nil, err
			}
			p, _, err := b.find(arg.Key)
			if err != nil {
				return nil, Errorf(n.Name, n.Path.Key("args").Key(arg.Key), "%w", err)
			}
			switch l := p.layout(); {
			case l == nil || p.isHandle():
			case l.HasStructs():
				structured = append(structured, l)
			default:
				plain = append(plain, l)
			}
		}
	}
	return append(structured, plain...), nil
}

func (p *Plan) bind(n *Node) (*Step, error) {
	b, err := newBinder(n, p.descriptions)
	if err != nil {
		return nil, err
	}
	o := &b.launch.Options
	if p.Options.OnCPU {
		o.Target = options.CPU
	}
	if n.Lanes != 0 && o.Target != options.CPU {
		return nil, Errorf(n.Name, n.Path.Key("subgroup_size"), "a GPU's subgroups have their own size")
	}
	o.CPU, b.launch.Approximation = p.Options.Processors[o.Target], p.approximation(n)
	if err := b.assign(); err != nil {
		return nil, err
	}
	isPlain := !n.Cut && b.launch.Approximation == kernel.Approximation{}
	if cause := b.needsWhole(); cause != "" || p.Options.Check || n.Rounds > maxSpecialised && isPlain && !p.Options.ForBuild {
		return p.wholeStep(b, cause)
	}
	k, err := kernel.New(&b.launch)
	if err == nil {
		err = k.CheckTypes()
	}
	switch {
	case errors.Is(err, kernel.ErrNoEffect):
		return nil, Errorf(n.Name, n.Path.Key("approximate"), "%w", err)
	case err != nil:
		return nil, Errorf(n.Name, n.Path, "%w", err)
	}
	return newStep(n.Name, k, n), nil
}

// descriptions has the properties of each module, as it is specialised.
type descriptions map[string]*spirv.Properties

func (d descriptions) of(n *Node) (properties *spirv.Properties, err error) {
	key := fmt.Sprintf("%p %q", n.Module, n.Specs)
	if d[key] == nil {
		d[key], err = n.Module.Reflect(spirv.ReflectOptions{Specs: n.Specs, InferPointees: true})
	}
	return d[key], err
}

func (n *Node) reflect(known descriptions) (*spirv.EntryPoint, error) {
	all, err := known.of(n)
	if err != nil && len(n.Specs) > 0 {
		return nil, Errorf(n.Name, n.Path.Key("spec"), "%w", err)
	} else if err != nil {
		return nil, Errorf(n.Name, n.Path.Key("module"), "%w", err)
	}
	var names []string
	var found []*spirv.EntryPoint
	for i, e := range all.EntryPoints {
		if e.IsDispatchable() {
			names = append(names, e.Name)
			if n.Entry == "" || n.Entry == e.Name {
				found = append(found, &all.EntryPoints[i])
			}
		}
	}
	switch {
	case len(names) == 0:
		return nil, Errorf(n.Name, n.Path.Key("module"), "it has no compute entry point")
	case len(found) != 1:
		return nil, Errorf(n.Name, n.Path.Key("entry"), "name one of the entry points: %s", strings.Join(names, ", "))
	}
	return found[0], nil
}

func (n *Node) grid(declared [3]uint32) (kernel.Grid, error) {
	g := kernel.Grid{Groups: [3]uint32{1, 1, 1}, Local: [3]uint32{1, 1, 1}, Dimensions: len(n.Groups)}
	copy(g.Groups[:], n.Groups)
	copy(g.Local[:], n.Local)
	switch isDeclared := declared != [3]uint32{}; {
	case n.Local == nil && !isDeclared:
		return g, Errorf(n.Name, n.Path.Key("local"), "the entry point declares no workgroup size, so it is needed here")
	case n.Local == nil:
		g.Local = declared
	case isDeclared && g.Local != declared:
		return g, Errorf(n.Name, n.Path.Key("local"), "size mismatch: the entry point declares the workgroup size %v", declared)
	}
	invocations, groups := 1.0, 1.0
	for d, size := range g.Local {
		invocations, groups = invocations*float64(size), groups*float64(g.Groups[d])
		if size > 1 {
			g.Dimensions = max(g.Dimensions, d+1)
		}
	}
	switch {
	case invocations == 0 || invocations > abi.MaxInvocations:
		return g, Errorf(n.Name, n.Path.Key("local"), "a workgroup has 1 to %d invocations, not %v", abi.MaxInvocations, g.Local)
	case invocations*groups > math.MaxInt32:
		return g, Errorf(n.Name, n.Path.Key("groups"), "a node has at most %d invocations", math.MaxInt32)
	}
	return g, nil
}

// add takes the number or word that stands for a param that has no name.
func (b *binder) add(p *param, number string, names byname.Names) *param {
	names.Own = append(names.Own, number)
	p.name = cmp.Or(names.Own...)
	b.params, b.names = append(b.params, p), append(b.names, names)
	return p
}

func (b *binder) listParams(e *spirv.EntryPoint) {
	b.launch.Arguments = make([]kernel.Argument, len(e.Arguments))
	for i, a := range e.Arguments {
		b.add(&param{
			t: a.Type, isArgument: true, access: a.Access, set: func(given kernel.Argument) { b.launch.Arguments[i] = given },
			bind: func(r compute.Resource) compute.Binding { return compute.Arg(i, r) },
		}, strconv.Itoa(i), byname.Names{Own: []string{a.Name}})
	}
	for _, binding := range e.Bindings {
		number := fmt.Sprintf("%d:%d", binding.Set, binding.Binding)
		place, names := kernel.Place{Set: binding.Set, Binding: binding.Binding}, byname.Of(binding)
		if i, err := byname.Find(number, b.names); err == nil {
			alias := b.params[i]
			b.names[i] = byname.Names{Own: append(b.names[i].Own, names.Own...), Members: append(b.names[i].Members, names.Members...)}
			alias.aliases = append(alias.aliases, binding.Type)
			if binding.Access != alias.access {
				alias.access = spirv.AccessReadWrite
			}
			continue
		}
		b.add(&param{
			t: binding.Type, access: binding.Access, kind: binding.Kind, isArray: binding.Count != 1, count: int(binding.Count),
			set:  func(given kernel.Argument) { b.launch.Bindings[place] = given },
			bind: func(r compute.Resource) compute.Binding { return compute.At(place.Set, place.Binding, r) },
		}, number, names)
	}
	if len(e.PushConstants) > 0 {
		b.listPushConstants(slices.MaxFunc(e.PushConstants, func(x, y spirv.Variable) int { return int(x.Type.Size) - int(y.Type.Size) }).Type)
	}
}

// listPushConstants lets the block be given whole or member by member.
func (b *binder) listPushConstants(t *spirv.DataType) {
	at := func(offset uint64) func(kernel.Argument) {
		return func(given kernel.Argument) {
			b.launch.Push = append(b.launch.Push, make([]byte, max(0, int(offset)+len(given.Data)-len(b.launch.Push)))...)
			copy(b.launch.Push[offset:], given.Data)
		}
	}
	whole := b.add(&param{t: t, set: at(0)}, "push", byname.Names{})
	if t.Size > maxConstantBytes || slices.ContainsFunc(t.Members, func(m spirv.Member) bool { return m.Name == "" }) {
		return
	}
	b.launch.Push = make([]byte, t.Size)
	for _, m := range t.Members {
		b.add(&param{t: m.Type, within: whole, set: at(m.Offset)}, m.Name, byname.Names{})
	}
}

// maxConstantBytes is the size of the largest constant argument, which is compiled into the kernel.
const maxConstantBytes = 1 << 16

func (b *binder) assign() error {
	for _, arg := range b.Args {
		if err := b.give(arg); err != nil {
			return Errorf(b.Name, b.Path.Key("args").Key(arg.Key), "%w", err)
		}
	}
	for _, p := range b.params {
		hasMembers := slices.ContainsFunc(b.params, func(member *param) bool { return member.within == p })
		if !p.given && !hasMembers && (p.within == nil || !p.within.given) {
			return Errorf(b.Name, b.Path.Key("args"), "the port %q is unbound", p.name)
		}
		for i := 0; p.isArray && i < max(p.count, len(p.resources)); i++ {
			if i >= len(p.resources) || !p.resources[i].isGiven() {
				return Errorf(b.Name, b.Path.Key("args"), `the port "%s[%d]" is unbound`, p.name, i)
			}
		}
	}
	return nil
}

func (r Resource) isGiven() bool {
	return r.Buffer != nil || r.Data != nil || r.LocalBytes > 0 || r.Sampler != nil
}

// maxElements is the length of the longest descriptor array.
const maxElements = 4096

// find returns the param for a port, and the element of it that PORT[N] names.
func (b *binder) find(key string) (p *param, element int, err error) {
	name, index, hasIndex := strings.Cut(key, "[")
	if _, unknown := byname.Find(key, b.names); unknown == nil {
		name, hasIndex = key, false
	}
	found, err := byname.Find(name, b.names)
	if err != nil {
		var ports []string
		for _, p := range b.params {
			ports = append(ports, p.name)
		}
		return nil, 0, fmt.Errorf("%w (its ports are %q)", err, ports)
	}
	p = b.params[found]
	element, err = strconv.Atoi(strings.TrimSuffix(index, "]"))
	switch most := min(cmp.Or(p.count, maxElements), maxElements); {
	case !p.isArray && (!hasIndex || index == "0]"):
		return p, 0, nil
	case !p.isArray:
		return nil, 0, errors.New("it is no descriptor array")
	case err != nil || element < 0 || element >= most:
		return nil, 0, fmt.Errorf("it is a descriptor array; give its elements as %s[0] to %[1]s[%d]", name, most-1)
	}
	return p, element, nil
}

func (b *binder) give(arg Arg) error {
	p, element, err := b.find(arg.Key)
	if err != nil {
		return err
	}
	p.resources = append(p.resources, make([]Resource, max(0, element+1-len(p.resources)))...)
	if p.resources[element].isGiven() || slices.ContainsFunc(b.params, func(q *param) bool { return q.given && (q == p.within || q.within == p) }) {
		return errors.New("this port is bound twice")
	}
	p.given = true
	if p.isHandle() {
		p.resources[element] = Resource{kernel.Argument{Buffer: arg.Buffer}, arg.Image, arg.Sampler}
		return p.checkHandle(arg)
	}
	if arg.Sampler != nil {
		return errors.New("it takes no sampler")
	}
	given := kernel.Argument{Buffer: arg.Buffer, LocalBytes: arg.LocalBytes, ReadOnly: p.access == "" || p.access == spirv.AccessRead || p.access == spirv.AccessNone}
	given.Data, err = p.fit(arg)
	if err != nil {
		return err
	}
	if err := p.check(arg, &given); err != nil {
		return err
	}
	p.resources[element].Argument = given
	if !p.isArray {
		p.set(given)
	}
	return nil
}

// check also pads a value to its type's size.
func (p *param) check(arg Arg, given *kernel.Argument) error {
	size := uint64(len(given.Data))
	switch isLocal := p.t.StorageClass == spirv.StorageClassWorkgroup.String(); {
	case isLocal && arg.LocalBytes == 0:
		return errors.New("it takes workgroup memory, as in local:1024")
	case !isLocal && arg.LocalBytes > 0:
		return errors.New("it does not take workgroup memory")
	case isLocal:
		return nil
	case size > maxConstantBytes:
		return fmt.Errorf("a constant has at most %d bytes; make it an input buffer", maxConstantBytes)
	case p.access == "" && arg.Buffer != nil:
		return errors.New("it takes a constant, as in f32:1.5, and not a buffer")
	case p.access == "":
		if err := checkValue(p.t, size); err != nil {
			return err
		}
		given.Data = append(given.Data, make([]byte, p.t.Size-size)...)
		return nil
	case arg.Buffer != nil:
		size = uint64(arg.Buffer.Bytes)
	}
	return checkBuffer(p.t, size)
}

func checkValue(t *spirv.DataType, size uint64) error {
	unpadded := t.Size
	if t.Kind == spirv.DataVector {
		unpadded = t.Element.Size * t.Count
	}
	if size != t.Size && size != unpadded {
		return fmt.Errorf("size mismatch: it takes %d bytes, not %d", unpadded, size)
	}
	return nil
}

// checkBuffer needs room for all that has a fixed size, and whole elements after that.
func checkBuffer(t *spirv.DataType, size uint64) error {
	if t.Kind == spirv.DataPointer {
		return nil // its pointee may be a cast's
	}
	if size < t.Size {
		return fmt.Errorf("size mismatch: it takes at least %d bytes, not %d", t.Size, size)
	}
	if last := len(t.Members) - 1; last >= 0 {
		if array := t.Members[last].Type; array.Kind == spirv.DataArray && array.Count == 0 && array.Stride > 0 {
			if left := (size - min(size, t.Members[last].Offset)) % array.Stride; left != 0 && left < array.Element.Size {
				return fmt.Errorf("size mismatch: %d bytes end inside one of its elements, which have %d", size, array.Stride)
			}
		}
	}
	return nil
}
