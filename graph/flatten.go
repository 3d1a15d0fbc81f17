package graph

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/graph/source"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/strictjson"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// maxLocalBytes limits the workgroup memory of one argument.
const maxLocalBytes = 16 << 20

// flat is a graph with its files read and its inner nodes replaced by their leaves.
type flat struct {
	plan.Graph
	file     *Graph
	contents map[string][]byte                // of the inputs, but those that are zeros
	modules  map[string]module                // by path
	nodes    int                              // inner ones too
	sums     map[*plan.Node][sha256.Size]byte // of the leaves' modules
}

type module struct {
	*spirv.Module
	sum [sha256.Size]byte
}

// scope is one use of a graph.
type scope struct {
	prefix string // of its names
	path   strictjson.Path
	values map[string]plan.Arg // its buffers and ports
	target string
	within []string // the subgraphs round it
}

func flatten(ctx context.Context, g *Graph) (*flat, error) {
	if err := strictjson.CheckVersion(g.Version, graphVersion); err != nil {
		return nil, fromJSON(err)
	}
	f := &flat{file: g, contents: map[string][]byte{}, modules: map[string]module{}, sums: map[*plan.Node][sha256.Size]byte{}}
	f.Paths = map[*kernel.Buffer]strictjson.Path{}
	top := &scope{path: strictjson.Root, values: map[string]plan.Arg{}, target: plan.TargetNames[options.CPU]}
	if len(g.Nodes) == 0 {
		return nil, plan.Errorf("", top.path.Key("nodes"), "a graph needs a node")
	}
	return f, f.addGraph(ctx, top, g.Buffers, g.Nodes)
}

func (f *flat) addGraph(ctx context.Context, s *scope, buffers map[string]Buffer, nodes []Node) error {
	for _, name := range sortedKeys(buffers) {
		if err := f.addBuffer(s, name, buffers[name]); err != nil {
			return err
		}
	}
	leaves := map[string][]*plan.Node{}
	for i := range nodes {
		n, at, first := &nodes[i], s.path.Key("nodes").Index(i), len(f.Nodes)
		if _, taken := leaves[n.Name]; taken {
			return plan.Errorf(s.prefix+n.Name, at.Key("name"), "another node has this name")
		}
		if err := f.addNode(ctx, s, n, at); err != nil {
			return err
		}
		leaves[n.Name] = f.Nodes[first:]
	}
	for i, n := range nodes {
		for j, name := range n.After {
			earlier, exists := leaves[name]
			if !exists {
				return plan.Errorf(s.prefix+n.Name, s.path.Key("nodes").Index(i).Key("after").Index(j), "there is no node %q%s", name, suggest.Hint(name, sortedKeys(leaves)))
			}
			for _, leaf := range leaves[n.Name] {
				if !slices.Contains(n.After[:j], name) {
					leaf.After = append(leaf.After, earlier...)
				}
			}
		}
	}
	return nil
}

func (f *flat) addBuffer(s *scope, name string, b Buffer) (err error) {
	at, a := s.path.Key("buffers").Key(name), datafile.Array{Shape: b.Shape}
	fault := func(at strictjson.Path, err error) error {
		return &Error{Node: strings.TrimSuffix(s.prefix, "/"), Path: string(at), Err: err}
	}
	switch _, isPort := s.values[name]; {
	case checkName(name) != nil:
		return fault(at, checkName(name))
	case isPort:
		return fault(at, errors.New("a port has this name too"))
	case s.prefix != "" && (b.Input != "" || b.Output != ""):
		return fault(at, errors.New("a subgraph's inputs and outputs are its ports"))
	case b.Samples != nil && b.Input == "":
		return fault(at.Key("samples"), errors.New("only an input has samples"))
	case len(f.Buffers) == maxBuffers:
		return fault(at, fmt.Errorf("a graph has at most %d buffers", maxBuffers))
	}
	a.Type, err = parseType(b.Type)
	if err != nil {
		return fault(at.Key("type"), err)
	}
	if b.Input != "" && b.Input != source.Zero {
		a, err = source.Read(f.file.Dir, b.Input, a)
		if err != nil {
			return fault(at.Key("input"), err)
		}
		f.contents[name] = a.Data
	} else if a.Type == 0 || len(a.Shape) == 0 {
		return fault(at, errors.New(`it needs a "type" and a "shape"`))
	}
	bytes, fits := datafile.ShapeBytes(a.Type, a.Shape)
	if !fits || bytes == 0 || bytes > abi.MaxBufferBytes {
		return fault(at.Key("shape"), fmt.Errorf("a buffer has 1 to %d bytes", abi.MaxBufferBytes))
	}
	if b.Output != "" {
		if err := f.checkOutput(name, b.Output, a); err != nil {
			return fault(at.Key("output"), err)
		}
	}
	buffer := &kernel.Buffer{Name: s.prefix + name, Type: a.Type, Shape: a.Shape, Bytes: int64(bytes), Input: b.Input != "", Output: b.Output != ""}
	arg := plan.Arg{Buffer: buffer}
	if b.Type == "" {
		arg.Unstated = a
	}
	f.Buffers, f.Paths[buffer], s.values[name] = append(f.Buffers, buffer), at, arg
	return nil
}

func (f *flat) checkOutput(name, output string, a datafile.Array) error {
	for _, earlier := range f.Buffers {
		if output != "-" && earlier.Name != name && strings.EqualFold(f.file.Buffers[earlier.Name].Output, output) {
			return fmt.Errorf("%q is written to this file too", earlier.Name)
		}
	}
	return checkOutput(output, a)
}

func (f *flat) addNode(ctx context.Context, s *scope, n *Node, at strictjson.Path) error {
	name := s.prefix + n.Name
	if field, err := n.check(); err != nil {
		return plan.Errorf(name, at.Key(field), "%w", err)
	}
	f.nodes++
	if f.nodes > maxNodes {
		return plan.Errorf(name, at, "a graph has at most %d nodes", maxNodes)
	}
	leaf := &plan.Node{
		Name: name, Path: at, Entry: n.Entry, Groups: n.Groups, Local: n.Local, Cut: n.Cut, Approximation: kernel.Approximation(n.Approximate),
	}
	for _, key := range sortedKeys(n.Args) {
		arg, err := s.argument(n.Args[key])
		if err != nil {
			return plan.Errorf(name, at.Key("args").Key(key), "%w", err)
		}
		arg.Key = key
		leaf.Args = append(leaf.Args, arg)
	}
	target := n.Target
	if target == "" {
		target = s.target
	}
	if n.Graph != "" {
		return f.addInner(ctx, &scope{prefix: name + "/", target: target, within: s.within}, n.Graph, leaf)
	}
	leaf.Target = options.Target(slices.Index(plan.TargetNames, target))
	return f.addLeaf(ctx, n, leaf)
}

// addInner takes the name, the path and the arguments from use.
func (f *flat) addInner(ctx context.Context, s *scope, name string, use *plan.Node) error {
	g, exists := f.file.Graphs[name]
	switch {
	case !exists:
		return plan.Errorf(use.Name, use.Path.Key("graph"), "there is no graph %q%s", name, suggest.Hint(name, sortedKeys(f.file.Graphs)))
	case slices.Contains(s.within, name):
		return plan.Errorf(use.Name, use.Path.Key("graph"), "a cycle: the graph %q is part of itself", name)
	}
	s.path, s.values, s.within = strictjson.Root.Key("graphs").Key(name), map[string]plan.Arg{}, append(slices.Clip(s.within), name)
	for _, arg := range use.Args {
		port, exists := g.Ports[arg.Key]
		at := use.Path.Key("args").Key(arg.Key)
		if !exists {
			return plan.Errorf(use.Name, at, "the graph %q has no such port%s", name, suggest.Hint(arg.Key, sortedKeys(g.Ports)))
		}
		if err := checkName(arg.Key); err != nil {
			return plan.Errorf(use.Name, s.path.Key("ports").Key(arg.Key), "%w", err)
		}
		if err := port.accepts(arg); err != nil {
			return plan.Errorf(use.Name, at, "%w", err)
		}
		s.values[arg.Key] = arg
	}
	for _, port := range sortedKeys(g.Ports) {
		if _, isBound := s.values[port]; !isBound {
			return plan.Errorf(use.Name, use.Path.Key("args"), "the port %q is unbound", port)
		}
	}
	return f.addGraph(ctx, s, g.Buffers, g.Nodes)
}

func (p Port) accepts(arg plan.Arg) error {
	var given datafile.Array
	if arg.Buffer != nil {
		given.Type, given.Shape = arg.Buffer.Type, arg.Buffer.Shape
	} else if len(arg.Constants) == 1 {
		given = arg.Constants[0]
	}
	switch t, err := parseType(p.Type); {
	case err != nil:
		return fmt.Errorf("the port's type: %w", err)
	case t != 0 && t != given.Type:
		return fmt.Errorf("the port takes %v, and this is of another type", t)
	case p.Shape != nil && !slices.Equal(p.Shape, given.Shape):
		return fmt.Errorf("size mismatch: the port takes the shape %v, not %v", p.Shape, given.Shape)
	}
	return nil
}

func (f *flat) addLeaf(ctx context.Context, n *Node, leaf *plan.Node) error {
	if err := n.Approximate.check(leaf.Name, leaf.Path.Key("approximate")); err != nil {
		return err
	}
	m, field, err := f.module(ctx, n)
	if err != nil {
		return plan.Errorf(leaf.Name, leaf.Path.Key(field), "%w", err)
	}
	leaf.Module, f.sums[leaf], f.Nodes = m.Module, m.sum, append(f.Nodes, leaf)
	for _, key := range sortedKeys(n.Spec) {
		spec := spirv.SpecValue{Key: key, Value: n.Spec[key]}
		if scalar, value, isTyped := strings.Cut(spec.Value, ":"); isTyped {
			spec.Type, spec.Value = scalar, value
		}
		leaf.Specs = append(leaf.Specs, spec)
	}
	return nil
}

func (f *flat) module(ctx context.Context, n *Node) (m module, field string, err error) {
	if n.Code != nil {
		m.Module, err = source.Parse(n.Code)
		return module{m.Module, moduleSum(n.Code)}, "code", err
	}
	path := source.Resolve(f.file.Dir, n.Module)
	m = f.modules[path]
	if m.Module == nil {
		var text []byte
		m.Module, text, err = source.Module(ctx, path)
		m.sum = moduleSum(text)
		f.modules[path] = m
	}
	return m, "module", err
}

// argument reads a name, local:BYTES, or constants and ports that hold them, joined by +.
func (s *scope) argument(text string) (arg plan.Arg, err error) {
	if value, exists := s.values[text]; exists {
		return value, nil
	}
	if size, isLocal := strings.CutPrefix(text, "local:"); isLocal {
		arg.LocalBytes, err = strconv.ParseInt(size, 10, 64)
		if err != nil || arg.LocalBytes < 1 || arg.LocalBytes > maxLocalBytes {
			return arg, fmt.Errorf("write local:BYTES, from 1 to %d", maxLocalBytes)
		}
		return arg, nil
	}
	for _, piece := range splitPieces(text) {
		switch value, exists := s.values[piece]; {
		case strings.Contains(piece, ":"):
			constant, err := source.Constant(piece)
			if err != nil {
				return arg, err
			}
			arg.Constants = append(arg.Constants, constant)
		case !exists:
			return arg, fmt.Errorf("there is no buffer %q, and a constant needs its type, as in f32:1.5%s", piece, suggest.Hint(piece, sortedKeys(s.values)))
		case value.Constants == nil:
			return arg, fmt.Errorf("only constants can be joined by +, and %q is not one", piece)
		default:
			arg.Constants = append(arg.Constants, value.Constants...)
		}
		if len(arg.Constants) > maxPieces {
			return arg, fmt.Errorf("at most %d constants can be joined", maxPieces)
		}
	}
	return arg, nil
}

// maxPieces stops ports that double a constant at each level.
const maxPieces = 256

// splitPieces cuts at each + that no digit follows, as one does in 1e+5.
func splitPieces(text string) (pieces []string) {
	start := 0
	for i := range len(text) {
		if text[i] == '+' && (i+1 == len(text) || text[i+1] < '0' || text[i+1] > '9') {
			pieces, start = append(pieces, text[start:i]), i+1
		}
	}
	return append(pieces, text[start:])
}
