package graph_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/graph"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// A style is a kernel of styles.cl, or a number for styles.comp. All those of one family must fuse, in any order.
var (
	scalarStyles = strings.Fields("guarded wide by_hand pointers clamped divided nested image rows strided strided_wide strided_by_hand 0 1 2 3")
	vectorStyles = strings.Fields("vectors vector_loads fours strided_vectors 4")
	otherStyles  = strings.Fields("tiled carried chained stopped skipping owned late halved permuted below_zero transposed")
)

// styled is a node in some style, with a grid that suits it.
type styled struct {
	graph.Node
	width, height uint32
}

func newStyled(t *testing.T, r *rand.Rand, style string, optimised []byte, width, height uint32) styled {
	n := styled{graph.Node{Name: style, Code: module(t, "styles.cl"), Entry: style, Local: []uint32{8 << r.IntN(4), 1}}, width, height}
	size := []uint32{width * height, 1}
	switch {
	case slices.Contains(strings.Fields("image rows transposed 2"), style):
		size, n.Local = []uint32{width, height}, []uint32{4 << r.IntN(3), 1 << r.IntN(3)}
	case strings.HasPrefix(style, "strided") || slices.Contains(strings.Fields("carried chained stopped skipping owned late 3"), style):
		size[0] = 1 + r.Uint32N(size[0])>>r.IntN(4)
	case slices.Contains(vectorStyles, style):
		size[0] /= 4
	}
	n.Groups = []uint32{(size[0] + n.Local[0] - 1) / n.Local[0], (size[1] + n.Local[1] - 1) / n.Local[1]}
	if len(style) == 1 {
		n.Code, n.Entry, n.Spec = module(t, "styles.comp"), "main", map[string]string{"0": fmt.Sprint(n.Local[0]), "1": fmt.Sprint(n.Local[1]), "2": style}
	} else if r.IntN(2) == 0 {
		n.Name, n.Code = style+" -O2", optimised
	}
	return n
}

func (n styled) bind(from, to string) graph.Node {
	n.Name, n.Args = fmt.Sprintf("%s, %v of %v to %s", n.Name, n.Groups, n.Local, to), args(fmt.Sprintf("width i32:%d height i32:%d gain f32:0.5", n.width, n.height))
	if n.Spec == nil {
		n.Args["0"], n.Args["1"] = from, to
	} else {
		n.Args["0:0"], n.Args["0:1"] = from, to
	}
	return n.Node
}

// alone runs the node through package compute.
func (n styled) alone(t *testing.T, from []float32) []float32 {
	options, to := compute.Options{NoCache: true}, make([]float32, len(from))
	for key, value := range n.Spec {
		options.Specs = append(options.Specs, spirv.SpecValue{Key: key, Value: value})
	}
	program := compute.NewProgram(n.Code, options)
	defer program.Close()
	kernel, err := program.Compile(t.Context(), compute.Entry{Name: n.Entry, Local: [3]uint32{n.Local[0], n.Local[1], 1}})
	if err != nil {
		t.Fatal(err)
	}
	bindings := []compute.Binding{
		compute.Named("in", compute.Buffer(from)), compute.Named("out", compute.Buffer(to)),
		compute.Named("width", compute.Value(n.width)), compute.Named("height", compute.Value(n.height)), compute.Named("gain", compute.Value(float32(0.5))),
	}
	if n.Spec != nil {
		bindings = []compute.Binding{
			compute.Named("source", compute.Buffer(from)), compute.Named("result", compute.Buffer(to)),
			compute.Push(compute.Value([...]uint32{n.width, n.height, 0x3f000000})),
		}
	}
	call, err := kernel.Bind(bindings...)
	if err == nil {
		err = call.Dispatch(t.Context(), compute.Launch{Groups: n.Groups})
	}
	if err != nil {
		t.Fatal(err)
	}
	return to
}

func optimisedStyles(t *testing.T) []byte {
	clang, err := toolchain.Clang.Find()
	if err != nil {
		t.Fatal(err)
	}
	code, err := exec.CommandContext(t.Context(), clang, "-x", "cl", "-cl-std=CL1.2", "-O2", "--target=spirv64", "-fno-discard-value-names",
		"-c", "testdata/styles.cl", "-o", "-").Output()
	if err != nil {
		t.Fatal(err)
	}
	return code
}

// Two seeds in three make a chain of one family. The third mixes all the styles.
func TestStylesFuseAndEqualTheirNodesOneByOne(t *testing.T) {
	t.Parallel()
	optimised := optimisedStyles(t)
	for seed := *firstSeed; seed < *firstSeed+*graphsToTry/3; seed++ {
		r := rand.New(rand.NewPCG(seed, 1))
		width, height := 4*(1+r.Uint32N(20)), 1+r.Uint32N(12)
		styles := [...][]string{scalarStyles, vectorStyles, slices.Concat(scalarStyles, vectorStyles, otherStyles, otherStyles)}[seed%3]
		names, size := []string{"x", "t", "u", "y"}, int(width*height)
		g := graph.New().Input("x", "f32", size).Intermediate("t", "f32", size).Intermediate("u", "f32", size).Output("y", "f32", size)
		want := tabulate(size, func(int) float32 { return float32(r.IntN(8)) / 2 })
		given := graph.Buffers{"x": bytesOf(want), "y": bytesOf(want)}
		for i := range 3 {
			n := newStyled(t, r, styles[r.IntN(len(styles))], optimised, width, height)
			want = n.alone(t, want)
			g.Add(n.bind(names[i], names[i+1]))
		}
		p := compile(t, g, graph.Options{})
		if got := run(t, p, given)["y"]; !bytes.Equal(got, bytesOf(want)) {
			t.Errorf("seed %d: y is\n%v\nand one by one\n%v\n%s", seed, floatsOf(got), want, report(p))
		}
		if seed%3 != 2 && strings.Count(report(p), "is gone") != 2 {
			t.Errorf("seed %d: %d × %d does not all fuse:\n%s", seed, width, height, report(p))
		}
		p.Close()
	}
}
