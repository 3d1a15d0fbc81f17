package graph

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/strictjson"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// flat is a graph with its files read and its inner nodes replaced by their leaves.
type flat struct {
	plan.Graph
	file    *Graph
	options Options
	edges   map[string]*edge
	modules map[string]module // by path and compilation
	// nodes counts inner ones too, and launches each round of them.
	nodes, launches int
	written         map[*plan.Node]written
}

// written is what a leaf's fingerprint needs beside the leaf.
type written struct {
	sum [sha256.Size]byte // of its module
	// settings has those of the graph and of the nodes round the leaf, then its own.
	settings []Settings
}

// scope is one use of a graph.
type scope struct {
	prefix   string // of its names
	path     strictjson.Path
	values   map[string]plan.Arg // its buffers, ports and counters
	target   string
	within   []string // the subgraphs round it
	settings []Settings
	// rounds is how often repeats run it, and isRepetition marks any but the first of those.
	rounds       int
	isRepetition bool
}

func flatten(ctx context.Context, g *Graph, o Options) (*flat, error) {
	if err := strictjson.CheckVersion(g.Version, graphVersion); err != nil {
		return nil, fromJSON(err)
	}
	f := &flat{file: g, options: o, edges: map[string]*edge{}, modules: map[string]module{}, written: map[*plan.Node]written{}}
	f.Paths = map[*kernel.Buffer]strictjson.Path{}
	top := &scope{path: strictjson.Root, values: map[string]plan.Arg{}, target: plan.TargetNames[options.CPU], settings: []Settings{g.Settings}, rounds: 1}
	if len(g.Nodes) == 0 {
		return nil, plan.Errorf("", top.path.Key("nodes"), "a graph needs a node")
	}
	if err := g.check("", top.path); err != nil {
		return nil, err
	}
	if err := f.addGraph(ctx, top, Subgraph{Buffers: g.Buffers, Nodes: g.Nodes, InOrder: g.InOrder}); err != nil {
		return nil, err
	}
	for _, b := range f.Buffers {
		if e := f.edges[b.Name]; e.awaitsLayout() {
			if err := f.layOut(e); err != nil {
				return nil, err
			}
		}
	}
	return f, f.checkIndirect()
}

func (f *flat) addGraph(ctx context.Context, s *scope, g Subgraph) error {
	for _, name := range sortedKeys(g.Buffers) {
		if err := f.addBuffer(s, name, g.Buffers[name]); err != nil {
			return err
		}
	}
	spans, previous := map[string]span{}, span{}
	for i := range g.Nodes {
		n, at := &g.Nodes[i], s.path.Key("nodes").Index(i)
		if _, taken := spans[n.Name]; taken {
			return plan.Errorf(s.prefix+n.Name, at.Key("name"), "another node has this name")
		}
		leaves, err := f.addRounds(ctx, s, n, at)
		if err != nil {
			return err
		}
		spans[n.Name] = leaves
		if g.InOrder && len(leaves.last) > 0 {
			leaves.follow(previous)
			previous = leaves
		}
	}
	for i, n := range g.Nodes {
		for j, name := range n.After {
			earlier, exists := spans[name]
			if !exists {
				return plan.Errorf(s.prefix+n.Name, s.path.Key("nodes").Index(i).Key("after").Index(j), "there is no node %q%s", name, suggest.Hint(name, sortedKeys(spans)))
			}
			if !slices.Contains(n.After[:j], name) {
				spans[n.Name].follow(earlier)
			}
		}
	}
	return nil
}

func (f *flat) addNode(ctx context.Context, s *scope, n *Node, name string, at strictjson.Path) error {
	f.launches++
	if !s.isRepetition {
		f.nodes++
	}
	switch {
	case f.nodes > maxNodes:
		return plan.Errorf(name, at, "a graph has at most %d nodes", maxNodes)
	case f.launches > maxLaunches:
		return plan.Errorf(name, at, "a graph has at most %d nodes, when each round of a repeat counts", maxLaunches)
	}
	if err := n.Settings.check(name, at); err != nil {
		return err
	}
	leaf := &plan.Node{
		Name: name, Path: at, Entry: n.Entry, Groups: n.Groups, Local: n.Local, Cut: n.Cut, Approximation: kernel.Approximation(n.Approximate), Rounds: s.rounds,
	}
	for _, key := range sortedKeys(n.Args) {
		arg, err := f.argument(s, n.Args[key])
		if err != nil {
			return plan.Errorf(name, at.Key("args").Key(key), "%w", err)
		}
		arg.Key = key
		leaf.Args = append(leaf.Args, arg)
	}
	inner := *s
	inner.prefix, inner.target, inner.settings = name+"/", cmp.Or(n.Target, s.target), append(slices.Clip(s.settings), n.Settings)
	if n.Graph != "" {
		return f.addInner(ctx, &inner, n.Graph, leaf)
	}
	leaf.Target = options.Target(slices.Index(plan.TargetNames, inner.target))
	if n.Indirect != "" {
		if err := f.setIndirect(s, n, leaf); err != nil {
			return plan.Errorf(name, at.Key("indirect"), "%w", err)
		}
	}
	return f.addLeaf(ctx, n, leaf, inner.settings)
}

// setIndirect takes the counts of workgroups at once from constants, such as a counter, and else leaves them to a buffer.
func (f *flat) setIndirect(s *scope, n *Node, leaf *plan.Node) error {
	arg, err := f.argument(s, n.Indirect)
	if err != nil {
		return err
	}
	if arg.Buffer != nil {
		leaf.Indirect, leaf.IndirectOffset, leaf.Groups = arg.Buffer, n.IndirectOffset, []uint32{1}
		return nil
	}
	for _, constant := range arg.Constants {
		constant, err = constant.Convert(datafile.Target{Type: datafile.U32, Alone: true})
		if err != nil {
			return err
		}
		for count := range slices.Chunk(constant.Data, datafile.U32.Size()) {
			leaf.Groups = append(leaf.Groups, uint32(datafile.U32.Load(count)))
		}
	}
	if len(leaf.Groups) < 1 || len(leaf.Groups) > 3 || slices.Contains(leaf.Groups, 0) || n.IndirectOffset != 0 {
		return errors.New("it is a buffer, or one to three constants from 1, which have no offset")
	}
	return nil
}

// checkIndirect waits until every buffer has its size.
func (f *flat) checkIndirect() error {
	const countsBytes = 12
	for _, n := range f.Nodes {
		switch b := n.Indirect; {
		case b == nil:
		case b.Type != datafile.U32 && b.Type != datafile.I32 && b.Type != datafile.U8:
			return plan.Errorf(n.Name, n.Path.Key("indirect"), "the counts are u32, and %q holds %v", b.Name, b.Type)
		case n.IndirectOffset < 0 || n.IndirectOffset%4 != 0 || int64(n.IndirectOffset) > b.Bytes-countsBytes:
			return plan.Errorf(n.Name, n.Path.Key("indirect"), "three u32 at a multiple of 4 bytes must lie within %q, which has %d", b.Name, b.Bytes)
		}
	}
	return nil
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
	return f.addGraph(ctx, s, g)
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

func (f *flat) addLeaf(ctx context.Context, n *Node, leaf *plan.Node, settings []Settings) error {
	if err := n.Approximate.check(leaf.Name, leaf.Path.Key("approximate")); err != nil {
		return err
	}
	m, field, err := f.module(ctx, n, settings)
	if err != nil {
		return plan.Errorf(leaf.Name, leaf.Path.Key(field), "%w", err)
	}
	leaf.Module, f.written[leaf], f.Nodes = m.Module, written{m.sum, settings}, append(f.Nodes, leaf)
	for _, s := range settings {
		leaf.Lanes = cmp.Or(s.SubgroupSize, leaf.Lanes)
	}
	for _, key := range sortedKeys(n.Spec) {
		spec := spirv.SpecValue{Key: key, Value: n.Spec[key]}
		if scalar, value, isTyped := strings.Cut(spec.Value, ":"); isTyped {
			spec.Type, spec.Value = scalar, value
		}
		leaf.Specs = append(leaf.Specs, spec)
	}
	return nil
}
