package graph_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/graph"
	"github.com/spirv2ll/spirv2ll/internal/graph/source"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

func TestChainExample(t *testing.T) {
	t.Parallel()
	for i, got := range floatsOf(run(t, compile(t, example(t, "chain"), graph.Options{}), nil)["y"]) {
		if want := min(max(3-math.Pow(2*math.Sin(float64(i)/40)+0.5, 2), 0), 2.5); !(math.Abs(float64(got)-want) < 1e-5) {
			t.Fatalf("y[%d] is %v, want %v", i, got, want)
		}
	}
}

func TestDigitsExampleReadsDigits(t *testing.T) {
	t.Parallel()
	odds, right := floatsOf(run(t, compile(t, example(t, "digits"), graph.Options{}), nil)["odds"]), 0
	for row := range 64 {
		if odds[10*row+row%10] > 0.5 {
			right++
		}
	}
	if right < 60 {
		t.Errorf("it reads %d of 64 digits", right)
	}
}

func TestPhotoExampleLiftsTheShadows(t *testing.T) {
	t.Parallel()
	before, err := source.Read(examples, "data/hills1.png", datafile.Array{})
	if err != nil {
		t.Fatal(err)
	}
	after := run(t, compile(t, example(t, "photo"), graph.Options{}), nil)["result"]
	const sky, ground = 4*(5*256+5) + 1, 4*(188*256+128) + 1
	if after[sky] >= before.Data[sky] || after[ground] < before.Data[ground]+20 || after[3] != 255 {
		t.Errorf("the sky goes from %d to %d, and the ground from %d to %d", before.Data[sky], after[sky], before.Data[ground], after[ground])
	}
}

// The assembly is compared by what it computes, which does not depend on glslang's version.
func TestExamplesEqualTheirGLSLUnoptimised(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"chain", "digits", "photo"} {
		g := example(t, name)
		want := run(t, compile(t, g, graph.Options{}), nil)
		for _, nodes := range [][]graph.Node{g.Nodes, g.Graphs["layer"].Nodes} {
			for i, n := range nodes {
				nodes[i].Module = strings.Replace(n.Module, ".spvasm", ".comp", 1)
			}
		}
		for output, got := range run(t, compile(t, g, graph.Options{NoOptimize: true}), nil) {
			if !bytes.Equal(got, want[output]) {
				t.Errorf("%s differs; for each changed kernel in %s, run spirv2ll dis K.comp -o K.spvasm", name, filepath.Join(examples, "kernels"))
			}
		}
	}
}

func TestBuiltGraphIsAFile(t *testing.T) {
	t.Parallel()
	inner := cases(t, "mirror in a out own", "mirror in own out b").Nodes
	g := graph.New().Input("x", "f32", 64).Intermediate("t", "f32", 64).Output("y", "f32", 64).
		Define("there and back", graph.Subgraph{
			Ports: map[string]graph.Port{"a": {}, "b": {}}, Buffers: map[string]graph.Buffer{"own": {Type: "f32", Shape: []int{64}}}, Nodes: inner,
		}).
		Add(graph.Node{Name: "one", Graph: "there and back", Args: args("a x b t")}, graph.Node{Name: "two", Graph: "there and back", Args: args("a t b y")})
	read, err := graph.Parse(marshal(t, g))
	if err != nil {
		t.Fatal(err)
	}
	checkY(t, compile(t, read, graph.Options{}), counting)
}

func TestStreamKeepsOrderAndStopsAtAnError(t *testing.T) {
	t.Parallel()
	p, broken := compile(t, cases(t, "mirror in x out t", "mirror in x out u", "add a t b u out v", "mirror in v out y"), graph.Options{}), errors.New("broken")
	inputs := func(yield func(graph.Buffers, error) bool) {
		for i := 0; i < 200 && yield(graph.Buffers{"x": bytesOf(tabulate(64, func(int) float32 { return float32(i) }))}, nil); i++ {
			if i == 149 {
				yield(nil, broken)
				return
			}
		}
	}
	var got []float32
	var last error
	for outputs, err := range p.Stream(t.Context(), inputs) {
		last = err
		if err == nil {
			got = append(got, floatsOf(outputs["y"])[63])
		}
	}
	if !slices.Equal(got, tabulate(150, func(i int) float32 { return float32(2 * i) })) || !errors.Is(last, broken) {
		t.Errorf("got %v and %v", got, last)
	}
}

func TestMemoryThatRunIsGiven(t *testing.T) {
	t.Parallel()
	p := compile(t, cases(t, "twice values x", "copy in x out y"), graph.Options{})
	x, unaligned := bytesOf(tabulate(64, counting)), make([]byte, 257)[1:]
	run(t, p, graph.Buffers{"x": x, "y": unaligned})
	if floatsOf(x)[63] != 64 || floatsOf(unaligned)[63] != 128 {
		t.Errorf("x is %v and y is %v", floatsOf(x), floatsOf(unaligned))
	}
	p = compile(t, cases(t, "mirror in x out y"), graph.Options{})
	for want, given := range map[string]graph.Buffers{"size mismatch": {"x": x[4:]}, "no input or output": {"t": x}, "overlap": {"x": x, "y": x}} {
		if _, err := p.Run(t.Context(), given); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Run(ended, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gives %v", err)
	}
	p.Close()
	if _, err := p.Run(t.Context(), nil); err == nil {
		t.Error("a closed program runs")
	}
}
