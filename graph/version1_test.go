package graph_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spirv2ll/spirv2ll/graph"
)

// The files of testdata/version1 have every field of their formats. They stand
// for what users have stored: never change them.
const version1 = "testdata/version1/whole"

func openVersion1(t *testing.T) (g *graph.Graph, tuning *graph.Tuning, tuningText []byte) {
	t.Helper()
	g, err := graph.Load(version1 + ".graph.json")
	if err == nil {
		tuningText, err = os.ReadFile(version1 + ".tuning.json")
	}
	if err == nil {
		tuning, err = graph.ParseTuning(tuningText)
	}
	if err != nil {
		t.Fatal(err)
	}
	return g, tuning, tuningText
}

func checkSameJSON(t *testing.T, want, got []byte) {
	t.Helper()
	var trees [2]map[string]any
	for i, text := range [...][]byte{want, got} {
		if err := json.Unmarshal(text, &trees[i]); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(trees[0], trees[1]); diff != "" {
		t.Error(diff)
	}
}

func TestVersion1FilesOpenWhole(t *testing.T) {
	t.Parallel()
	g, tuning, tuningText := openVersion1(t)
	text, err := os.ReadFile(version1 + ".graph.json")
	if err != nil {
		t.Fatal(err)
	}
	checkSameJSON(t, []byte(strings.NewReplacer(`"negates": true`, `"negates": "true"`, `"step": 0`, `"step": "0"`).Replace(string(text))), marshal(t, g))
	checkSameJSON(t, tuningText, marshal(t, tuning))
	for tuning, want := range map[*graph.Tuning][]float32{nil: {6, 7, 8, 9, 81, 75, 147, 96}, tuning: {3, 4, 5, 6, 51, 45, 117, 66}} {
		outputs := run(t, compile(t, g, graph.Options{Tuning: tuning}), nil)
		if got := floatsOf(slices.Concat(outputs["counts"], outputs["y"])); !slices.Equal(got, want) {
			t.Errorf("with the tuning %+v the outputs are %v, want %v", tuning, got, want)
		}
	}
	table := build(t, g, graph.BuildOptions{}).LaunchTable
	for field := range strings.FieldsSeq(`version scratch_bytes buffers name bytes input output scratch_offset
		steps after clear target symbol groups local arena_bytes slots buffer reads writes`) {
		if !bytes.Contains(table, []byte(`"`+field+`":`)) {
			t.Errorf("the launch table has no %q:\n%s", field, table)
		}
	}
}

func TestWhatMakesATuningStale(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change  func(nodes []graph.Node)
		isStale bool
	}{
		"the order":  {change: slices.Reverse[[]graph.Node]},
		"the target": {change: func(nodes []graph.Node) { nodes[0].Target, nodes[2].Cut = "nvptx", false }},
		"a grid":     {func(nodes []graph.Node) { nodes[0].Groups[0] = 1 }, true},
		"a spec":     {func(nodes []graph.Node) { nodes[3].Spec["step"] = "1" }, true},
		"a module":   {func(nodes []graph.Node) { nodes[0].Module = "../cases.cl" }, true},
		"an edge":    {func(nodes []graph.Node) { nodes[4].After = []string{"swap"} }, true},
	} {
		g, tuning, _ := openVersion1(t)
		c.change(g.Nodes)
		if _, err := graph.Dot(t.Context(), g, graph.Options{Tuning: tuning}); (err != nil) != c.isStale || c.isStale && !strings.Contains(err.Error(), "tune it again") {
			t.Errorf("changing %s gives %v", name, err)
		}
	}
}
