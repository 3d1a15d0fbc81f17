package graph_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/graph"
)

// cases builds a graph from lines like "copy in t out y", which launch 64
// invocations of a kernel of cases.cl. Of its buffers of 64 floats, x is an input and y the output.
func cases(t testing.TB, lines ...string) *graph.Graph {
	g := graph.New().Input("x", "f32", 64).Output("y", "f32", 64).Intermediate("t", "f32", 64).Intermediate("u", "f32", 64).Intermediate("v", "f32", 64)
	for i, line := range lines {
		entry, bound, _ := strings.Cut(line, " ")
		g.Add(graph.Node{Name: fmt.Sprint(entry, i), Code: module(t, "cases.cl"), Entry: entry, Groups: []uint32{4}, Local: []uint32{16}, Args: args(bound)})
	}
	return g
}

func counting(i int) float32 { return float32(i + 1) }

func checkY(t *testing.T, p *graph.Program, want func(i int) float32) {
	t.Helper()
	given := graph.Buffers{"x": bytesOf(tabulate(64, counting)), "y": bytesOf(tabulate(64, func(int) float32 { return -7 }))}
	if got := floatsOf(run(t, p, given)["y"]); !slices.Equal(got, tabulate(64, want)) {
		t.Errorf("y is %v, want %v\n%s", got, tabulate(64, want), report(p))
	}
}

func TestWhatFusesAndWhy(t *testing.T) {
	t.Parallel()
	reversed := func(i int) float32 { return 100*counting(i) + counting(i^15) }
	for name, c := range map[string]struct {
		nodes  []string
		change func(g *graph.Graph)
		want   func(i int) float32
		report string
	}{
		"own element":  {nodes: []string{"fill out t", "copy in t out y"}, want: counting, report: `fused "fill0" and "copy1"; "t" is gone`},
		"listed later": {nodes: []string{"copy in t out y", "twice values t", "fill out t"}, want: func(i int) float32 { return 2 * counting(i) }, report: `"t" is gone`},
		"not all written": {nodes: []string{"fill_most out t", "copy in t out y"}, report: `"t" is gone`, want: func(i int) float32 {
			return counting(i) * float32(min(1, max(0, 50-i)))
		}},
		"diamond": {
			nodes: []string{"fill out t", "copy in t out u", "copy in t out v", "add a u b v out y"},
			want:  func(i int) float32 { return 2 * counting(i) }, report: `"t" is gone`,
		},
		"other workgroups": {
			nodes: []string{"fill out t", "reverse in t out y tile local:64"}, want: reversed, report: `"t" is gone`,
			change: func(g *graph.Graph) { g.Nodes[0].Groups, g.Nodes[0].Local = []uint32{2}, []uint32{32} },
		},
		"neighbour":   {nodes: []string{"fill out t", "next in t out y"}, want: func(i int) float32 { return float32((i + 2) % 65) }, report: "another may touch"},
		"mirror":      {nodes: []string{"fill out t", "mirror in t out y"}, want: func(i int) float32 { return float32(64 - i) }, report: "another may touch"},
		"broadcast":   {nodes: []string{"fill out t", "first in t out y"}, want: func(int) float32 { return 1 }, report: "another may touch"},
		"index wraps": {nodes: []string{"fill out t", "wrap in t out y"}, want: func(i int) float32 { return counting(i % 32) }, report: "is not proved"},
		"chosen pointer": {
			nodes: []string{"fill out t", "chosen in t other x out y"}, want: counting, report: "through a pointer that is chosen",
		},
		"through another buffer": {
			nodes: []string{"mirror in x out t", "overwrite in t old x out y"}, want: func(i int) float32 { return float32(64 - i) },
			change: func(g *graph.Graph) { g.Nodes[1].After = []string{"mirror0"} }, report: `stay apart: "x" has elements`,
		},
		"a node between": {
			nodes: []string{"fill out t", "mirror in t out u", "mirror in u out v", "add a t b v out y"},
			want:  func(i int) float32 { return 2 * counting(i) }, report: `must run between`,
		},
		"another reader": {
			nodes: []string{"fill out t", "copy in t out u", "add a u b v out y", "mirror in t out v"}, want: func(int) float32 { return 65 },
			report: `"t" stays in memory`,
		},
		"other grid": {
			nodes: []string{"fill out t", "copy in t out y"}, change: func(g *graph.Graph) { g.Nodes[0].Groups = []uint32{3} },
			want: func(i int) float32 { return counting(i) * float32(1-i/48) }, report: `"t" is gone`,
		},
		"both need their workgroups": {
			nodes:  []string{"reverse in x out t tile local:128", "reverse in t out y tile local:64"},
			change: func(g *graph.Graph) { g.Nodes[0].Groups, g.Nodes[0].Local = []uint32{2}, []uint32{32} }, report: "grids differ",
			want: func(i int) float32 { return 100*(100*counting(i)+counting(i^31)) + 100*counting(i^15) + counting(i^16) },
		},
		"smaller pieces": {
			nodes: []string{"fill out t", "low_bits in t out y"}, want: func(i int) float32 { return float32(min(i, 1)) }, report: "pieces of different sizes",
		},
		"prints":            {nodes: []string{"fill out t", "say in t out y"}, want: counting, report: "the second prints"},
		"divergent barrier": {nodes: []string{"leave_early in x out t", "copy in t out y"}, want: counting, report: "may miss"},
		"constant buffer":   {nodes: []string{"first in f32:7 out t", "copy in t out y"}, want: func(int) float32 { return 7 }, report: `"t" is gone`},
		"dead output":       {nodes: []string{"fill_two out y unused t"}, want: counting, report: `dropped the output "t"`},
		"dead node":         {nodes: []string{"fill out y", "fill out t", "count in t total u"}, want: counting, report: `dropped "fill1"`},
		"memory is reused": {
			nodes: []string{"fill out t", "mirror in t out u", "mirror in u out v", "mirror in v out y"}, want: func(i int) float32 { return float32(64 - i) },
			report: `"v" reuses the memory of "t"`,
		},
		"cut": {
			nodes: []string{"reverse in x out y tile local:64"}, change: func(g *graph.Graph) { g.Nodes[0].Cut = true }, want: reversed,
			report: `cut "reverse0" into 2 kernels`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := cases(t, c.nodes...)
			if c.change != nil {
				c.change(g)
			}
			p := compile(t, g, graph.Options{})
			checkY(t, p, c.want)
			if !strings.Contains(report(p), c.report) {
				t.Errorf("the report lacks %q:\n%s", c.report, report(p))
			}
		})
	}
}
