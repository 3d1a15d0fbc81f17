package graph_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/graph"
	"github.com/spirv2ll/spirv2ll/spirv"
)

var (
	firstSeed   = flag.Uint64("graph-seed", 0, "the seed of the first random graph")
	graphsToTry = flag.Uint64("graphs", 50, "how many random graphs to try")
)

// The indices of any.comp. Those below readOnly are one-to-one.
const (
	same, readOnly, fromData = 0, 10, 13
	pairs, readsPair         = 4, 5 // kinds of work
)

var constantNames = strings.Fields("width height fromA fromB to guard limit work")

// randomNode is a launch of any.comp, any.cl or meet.comp.
type randomNode struct {
	file          string
	groups, local [2]uint32
	buffers       [3]int
	constants     struct {
		Width, Height, FromA, FromB, To, Guard, Limit, Work uint32
		Gain                                                float32
	}
	cut bool
}

func (n *randomNode) integers() []uint32 {
	c := n.constants
	return []uint32{c.Width, c.Height, c.FromA, c.FromB, c.To, c.Guard, c.Limit, c.Work}
}

// randomGraph is free of races within each node. Its first two buffers are inputs.
type randomGraph struct {
	*rand.Rand
	width, height uint32
	hasOpenCL     bool
	sizes         []int
	outputs       []int
	nodes         []*randomNode
}

func newRandomGraph(seed uint64) *randomGraph {
	g := &randomGraph{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.width, g.height, g.hasOpenCL = pick[uint32](g, 32, 32, 21, 45), pick[uint32](g, 1, 1, 4, 3), g.IntN(2) == 0
	g.addBuffer()
	g.addBuffer()
	for range 2 + g.IntN(4) {
		g.addNode()
	}
	g.outputs = []int{g.nodes[len(g.nodes)-1].buffers[2]}
	for _, n := range g.nodes {
		if g.IntN(6) == 0 {
			g.outputs = append(g.outputs, n.buffers[2])
		}
	}
	return g
}

func pick[T any](g *randomGraph, choices ...T) T { return choices[g.IntN(len(choices))] }

// rarely returns the usual value, or one time in so many any below a limit.
func (g *randomGraph) rarely(times int, usual, limit uint32) uint32 {
	if g.IntN(times) == 0 {
		return g.Uint32N(limit)
	}
	return usual
}

// addBuffer gives OpenCL room for any index, and shaders sizes that fit, fall short or have room to spare.
func (g *randomGraph) addBuffer() int {
	n := int(g.width * g.height)
	size := pick(g, n, n, n, 2*n, n-5, 2*n-1, n+3)
	if g.hasOpenCL {
		size = 2 * int((g.width+16)*g.height)
	}
	g.sizes = append(g.sizes, size)
	return len(g.sizes) - 1
}

func (g *randomGraph) addNode() {
	n := &randomNode{file: "any.comp", local: pick(g, [2]uint32{16, 1}, [2]uint32{16, 1}, [2]uint32{16, 1}, [2]uint32{8, 1}, [2]uint32{16, 2})}
	c, written := &n.constants, uint32(same)
	c.Width, c.Height = g.width-g.rarely(8, 0, 4), g.height
	n.groups = [2]uint32{(g.width + 15) / 16 * 16 / n.local[0], (c.Height + n.local[1] - 1) / n.local[1]}
	n.buffers = [3]int{len(g.sizes) - 1, g.IntN(len(g.sizes)), g.IntN(len(g.sizes))}
	if len(g.nodes) > 0 {
		last := g.nodes[g.rarely(4, uint32(len(g.nodes)-1), uint32(len(g.nodes)))]
		n.buffers[0], written = last.buffers[2], last.constants.To
	}
	c.FromA, c.FromB, c.To = g.rarely(4, written, fromData+1), g.rarely(6, same, fromData+1), g.rarely(4, same, readOnly)
	c.Guard, c.Limit, c.Work, c.Gain = g.rarely(3, 0, 5), g.Uint32N(c.Width*c.Height), g.Uint32N(7), pick[float32](g, 0.3, -1.1, 0.7)
	switch {
	case g.hasOpenCL && g.IntN(3) > 0:
		n.file = "any.cl"
	case g.IntN(7) == 0:
		n.file, n.cut = "meet.comp", g.IntN(2) == 0
	}
	inPlace := n.buffers[0] == n.buffers[2] || n.buffers[1] == n.buffers[2]
	if g.IntN(5) > 0 || inPlace && (n.file == "meet.comp" || c.Work == pairs || c.Work == readsPair || c.FromA == fromData || c.FromB == fromData) {
		n.buffers[2] = g.addBuffer()
	} else if inPlace {
		c.FromA, c.FromB = c.To, c.To
	}
	g.nodes = append(g.nodes, n)
}

func bufferName(i int) string { return fmt.Sprint("b", i) }

func (g *randomGraph) build(t *testing.T) *graph.Graph {
	built := graph.New()
	for i, size := range g.sizes {
		b := graph.Buffer{Type: "f32", Shape: []int{size}}
		if i < 2 {
			b.Input = "zero"
		}
		if slices.Contains(g.outputs, i) {
			b.Output = "-"
		}
		built.Intermediate(bufferName(i), "").Buffers[bufferName(i)] = b
	}
	for i, n := range g.nodes {
		node := graph.Node{
			Name: fmt.Sprint("n", i), Code: module(t, n.file), Groups: n.groups[:], Local: n.local[:], Cut: n.cut,
			Args: map[string]string{"gain": fmt.Sprint("f32:", n.constants.Gain)},
		}
		for j, port := range []string{"a", "b", "c"} {
			node.Args[port] = bufferName(n.buffers[j])
		}
		for j, value := range n.integers() {
			node.Args[constantNames[j]] = fmt.Sprint("u32:", value)
		}
		if n.file != "any.cl" {
			node.Spec = map[string]string{"0": fmt.Sprint(n.local[0]), "1": fmt.Sprint(n.local[1])}
		}
		for j := range i {
			node.After = append(node.After, fmt.Sprint("n", j))
		}
		built.Add(node)
	}
	return built
}

// oneByOne runs nodes through package compute, which knows nothing of graphs.
type oneByOne map[string]*compute.Program

func (programs oneByOne) run(t *testing.T, n *randomNode, memory [][]float32) {
	key := fmt.Sprint(n.file, n.local)
	if programs[key] == nil {
		options := compute.Options{NoCache: true}
		if n.file != "any.cl" {
			options.Specs = []spirv.SpecValue{{Key: "0", Value: fmt.Sprint(n.local[0])}, {Key: "1", Value: fmt.Sprint(n.local[1])}}
		}
		programs[key] = compute.NewProgram(module(t, n.file), options)
	}
	kernel, err := programs[key].Compile(t.Context(), compute.Entry{Local: [3]uint32{n.local[0], n.local[1], 1}})
	if err != nil {
		t.Fatal(err)
	}
	bindings := []compute.Binding{compute.Push(compute.Value(n.constants))}
	for i, port := range []string{"a", "b", "c"} {
		bindings = append(bindings, compute.Named(port, compute.Buffer(memory[n.buffers[i]])))
	}
	if n.file == "any.cl" {
		bindings[0] = compute.Named("gain", compute.Value(n.constants.Gain))
		for i, value := range n.integers() {
			bindings = append(bindings, compute.Named(constantNames[i], compute.Value(value)))
		}
	}
	call, err := kernel.Bind(bindings...)
	if err == nil {
		err = call.Dispatch(t.Context(), compute.Launch{Groups: n.groups[:]})
	}
	if err != nil {
		t.Fatal(err)
	}
}

// check runs twice, and gives outputs that hold rubbish, so that what is not cleared shows.
func (g *randomGraph) check(t *testing.T, p *graph.Program, reference oneByOne) error {
	noise := func(int) float32 { return 2*g.Float32() - 1 }
	for range 2 {
		given, memory := graph.Buffers{}, make([][]float32, len(g.sizes))
		for i, size := range g.sizes {
			memory[i] = make([]float32, size)
			if i < 2 {
				memory[i] = tabulate(size, noise)
				given[bufferName(i)] = bytesOf(memory[i])
			} else if slices.Contains(g.outputs, i) {
				given[bufferName(i)] = bytesOf(tabulate(size, noise))
			}
		}
		for _, n := range g.nodes {
			reference.run(t, n, memory)
		}
		got := run(t, p, given)
		for _, i := range g.outputs {
			if name := bufferName(i); !bytes.Equal(got[name], bytesOf(memory[i])) {
				return fmt.Errorf("%s is\n%v\nand one by one\n%v", name, floatsOf(got[name]), memory[i])
			}
		}
	}
	return nil
}

func TestRandomGraphsEqualTheirNodesOneByOne(t *testing.T) {
	t.Parallel()
	reference, reports := oneByOne{}, new(strings.Builder)
	for seed := *firstSeed; seed < *firstSeed+*graphsToTry; seed++ {
		g := newRandomGraph(seed)
		built := g.build(t)
		p, err := graph.Compile(t.Context(), built, graph.Options{NoFusion: seed%20 == 7, NoOptimize: seed%20 == 17})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if err := g.check(t, p, reference); err != nil {
			for i := range built.Nodes {
				built.Nodes[i].Code, built.Nodes[i].Module = nil, g.nodes[i].file
			}
			text, _ := json.Marshal(built)
			t.Fatalf("seed %d: %v\n%s\n%s", seed, err, report(p), text)
		}
		fmt.Fprintln(reports, report(p))
		p.Close()
	}
	for _, p := range reference {
		p.Close()
	}
	for _, outcome := range []string{
		"fused", "is gone", "stays in memory", "another may touch", "is not proved", "grids differ", "must run between", "cut apart",
		"reuses the memory", "dropped the argument", "no output depends",
	} {
		count := strings.Count(reports.String(), outcome)
		t.Logf("%5d × %s", count, outcome)
		if count == 0 {
			t.Errorf("no graph's report says %q", outcome)
		}
	}
}
