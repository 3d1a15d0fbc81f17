package graph_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/graph"
)

// The files of testdata/version2 have every field that it added. They stand for what users have stored: never change them.
const version2 = "testdata/version2"

func openVersion2(t *testing.T, name string, changes ...string) *graph.Graph {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(version2, name+".graph.json"))
	if err != nil {
		t.Fatal(err)
	}
	g, err := graph.Parse([]byte(strings.NewReplacer(changes...).Replace(string(text))))
	if err != nil {
		t.Fatal(err)
	}
	g.Dir = version2
	return g
}

func expect(t *testing.T, p *graph.Program, outputs graph.Buffers, name, want string) {
	t.Helper()
	if err := p.Expect(name, outputs[name], want); err != nil {
		t.Error(err)
	}
}

func TestARepeatSortsWithBuffersThatTakeTurns(t *testing.T) {
	t.Parallel()
	random, keys := rand.New(rand.NewPCG(1, 2)), make([]uint32, 64)
	for i := range keys {
		keys[i] = random.Uint32()
	}
	for _, c := range []struct {
		rounds, kernels int
		options         graph.Options
	}{{2, 0, graph.Options{}}, {2, 2, graph.Options{Check: true}}, {32, 2, graph.Options{}}} {
		p := compile(t, openVersion2(t, "sort", `"repeat": 32`, fmt.Sprint(`"repeat": `, c.rounds)), c.options)
		want, mask := slices.Clone(keys), uint32(1<<c.rounds-1)
		slices.SortStableFunc(want, func(a, b uint32) int { return int(a&mask) - int(b&mask) })
		got := make([]uint32, len(keys))
		_, _ = binary.Decode(run(t, p, graph.Buffers{"keys": bytesOf(keys)})["keys"], binary.LittleEndian, got)
		if !slices.Equal(got, want) || c.kernels != 0 && p.Kernels() != c.kernels {
			t.Errorf("%+v: %d kernels gave %x", c, p.Kernels(), got)
		}
	}
}

func TestJSONTakesCountersAndPorts(t *testing.T) {
	t.Parallel()
	g := graph.New().Input("a", "f32", 64).Output("b", "f32", 64).Define("step", graph.Subgraph{
		Ports: map[string]graph.Port{"from": {}, "to": {}, "weight": {}},
		Nodes: []graph.Node{{Name: "n", Module: filepath.Join(version2, "smooth.comp"), Groups: []uint32{1}, Args: args(`from from to to push {"weight":"weight"}`)}},
	}).Add(graph.Node{
		Name: "steps", Graph: "step", Repeat: 3, Swap: [][]string{{"a", "b"}}, Counters: map[string]string{"w": "i32:-1,2,..."}, Args: args(`from a to b weight "w"`),
	})
	ones := graph.Buffers{"a": bytesOf(tabulate(64, func(int) float32 { return 1 }))}
	if got := floatsOf(run(t, compile(t, g, graph.Options{}), ones)["b"])[0]; got != -2*4*10 {
		t.Errorf("got %v", got)
	}
}

func TestImagesSamplersAndIndirectCounts(t *testing.T) {
	t.Parallel()
	for _, options := range []graph.Options{{}, {Check: true}} {
		p := compile(t, openVersion2(t, "images"), options)
		outputs := run(t, p, nil)
		expect(t, p, outputs, "half", "f32:25,45")
		expect(t, p, outputs, "found", `{"lanes": 8, "spots": [{"at": [1, 0], "value": 145}, {"at": [0, 0], "value": 0}]}`)
		dark, err := p.Read("photo", "[[[0], [0], [0], [0]], [[0], [0], [4], [0]]]")
		if err != nil {
			t.Fatal(err)
		}
		expect(t, p, run(t, p, graph.Buffers{"photo": dark}), "found", "zero") // no workgroup is launched
	}
}

func TestVersion2FilesKeepEveryField(t *testing.T) {
	for _, name := range []string{"sort", "images"} {
		g := openVersion2(t, name)
		checkRoundTrip(t, g)
		if _, err := graph.Dot(t.Context(), g, graph.Options{}); err != nil {
			t.Error(err)
		}
		if _, err := graph.Parse([]byte(strings.Replace(string(marshal(t, g)), `"version":2`, `"version":1`, 1))); err == nil || !strings.Contains(err.Error(), `needs "version": 2`) {
			t.Errorf("as version 1: %v", err)
		}
	}
}

func TestFaultsOfVersion2HaveTheirPlace(t *testing.T) {
	t.Parallel()
	for _, c := range [][4]string{
		{"sort", `"u32:0,1,..."`, `"u32:0,1"`, `$.nodes[0].counters.bit: node "sort": it has 2 values for 32 rounds`},
		{"sort", `"u32:0,1,..."`, `"u32:3,2,..."`, `leaves the range of u32 in round 5`},
		{"sort", `["keys", "spare"]`, `["keys", "spar"]`, `$.nodes[0].swap[0]`},
		{"sort", `"repeat": 32`, `"repeat": 9000`, `at most`},
		{"images", `photo+sampler:linear`, `photo`, `takes an image with a sampler`},
		{"images", `"r32f,2x1"`, `"r32ui,2x1"`, `its texels are used as f32`},
		{"images", `"indirect_offset": 4`, `"indirect_offset": 24`, `$.nodes[2].indirect`},
		{"images", `"threshold"`, `"treshold"`, `$.treshold: there is no such field`},
		{"images", `"subgroup_size": 8`, `"subgroup_size": 7`, `$.nodes[2].subgroup_size`},
		{"images", `"levels[1]": "half",`, ``, `the port "levels[1]" is unbound`},
	} {
		_, err := graph.Dot(t.Context(), openVersion2(t, c[0], c[1], c[2]), graph.Options{})
		if err == nil || !strings.Contains(err.Error(), c[3]) {
			t.Errorf("with %s: %v", c[2], err)
		}
	}
	if _, err := graph.Build(t.Context(), openVersion2(t, "images"), graph.BuildOptions{ModuleOnly: true}); err == nil || !strings.Contains(err.Error(), `"list": not supported: an indirect dispatch`) {
		t.Errorf("building images: %v", err)
	}
}

func TestCheckNamesTheNodeOnceAndDeliversOutputs(t *testing.T) {
	t.Parallel()
	p := compile(t, openVersion2(t, "sort", `"spare": {"elements": 64}`, `"spare": {"elements": 60}`), graph.Options{Check: true})
	outputs, err := p.Run(t.Context(), nil)
	if _, isFinding := errors.AsType[*compute.CheckError](err); !isFinding || outputs["keys"] == nil {
		t.Fatalf("%v, with the outputs %v", err, outputs)
	}
	if text := err.Error(); strings.Count(text, "/scatter") != 1 || !strings.Contains(text, `"sort/1/scatter"`) || !strings.Contains(text, "sort.comp:") {
		t.Error(text)
	}
}

// smoothing is a chain of stencils, which cannot be fused. Each has its own buffer and a weight.
func smoothing(nodes int, weight func(i int) float32) *graph.Graph {
	g := graph.New().Input("b0", "f32", 64)
	for i := range nodes {
		g.Intermediate(fmt.Sprint("b", i+1), "f32", 64).Add(graph.Node{
			Name: fmt.Sprint("n", i), Module: filepath.Join(version2, "smooth.comp"), Groups: []uint32{1},
			Args: args(fmt.Sprintf("from b%d to b%d weight f32:%g", i, i+1, weight(i))),
		})
	}
	return g.Output(fmt.Sprint("b", nodes), "f32", 64)
}

func TestEqualNodesShareOneKernel(t *testing.T) {
	t.Parallel()
	for kernels, weights := range map[int][]float32{1: {0.5}, 2: {0.5, 0.25}} {
		weight := func(i int) float32 { return weights[i%len(weights)] }
		nodes := 100 / kernels / kernels
		p, want := compile(t, smoothing(nodes, weight), graph.Options{}), tabulate(64, func(i int) float32 { return float32(i * i % 7) })
		got := floatsOf(run(t, p, graph.Buffers{"b0": bytesOf(want)})[fmt.Sprint("b", nodes)])
		for n := range nodes {
			before := want
			want = tabulate(64, func(i int) float32 { return (before[i] + before[(i+1)%64]) * weight(n) })
		}
		if p.Kernels() != kernels || !slices.Equal(got, want) {
			t.Errorf("%d kernels, not %d, gave %v, not %v", p.Kernels(), kernels, got, want)
		}
	}
}

func TestOpenCLImagesMeetBuffersInAFusedChain(t *testing.T) {
	t.Parallel()
	node := func(name, entry, bound string) graph.Node {
		return graph.Node{Name: name, Module: filepath.Join(version2, "images.cl"), Entry: entry, Groups: []uint32{1}, Local: []uint32{2}, Args: args(bound)}
	}
	g := graph.New().Input("x", "f32", 2).Intermediate("a", "f32", 2).Intermediate("b", "f32", 2).Output("y", "f32", 2).Add(
		node("sample", "sample", "from row how sampler:linear,unnormalized to y"), node("paint", "paint", "from b to row"),
		node("first", "twice", "from x to a"), node("second", "twice", "from a to b"),
	)
	g.Buffers["row"] = graph.Buffer{Image: "r32f,2x1"}
	p := compile(t, g, graph.Options{})
	expect(t, p, run(t, p, graph.Buffers{"x": bytesOf([]float32{1, 2})}), "y", "f32:406,808")
	if p.Kernels() != 3 {
		t.Errorf("%d kernels:\n%s", p.Kernels(), report(p))
	}
}
