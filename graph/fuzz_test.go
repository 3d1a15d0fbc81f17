package graph_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/graph"
)

// FuzzParse reads a text as a graph and as a tuning. What is accepted must be
// read back as it is written, and a graph must be planned or refused with a path.
func FuzzParse(f *testing.F) {
	files, _ := filepath.Glob(filepath.Join(examples, "*.graph.json"))
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	f.Add([]byte(`{"version":1,"graphs":{"g":{"ports":{"p":{}},"nodes":[{"name":"n","graph":"g","args":{"p":"p+p"}}]}},
		"nodes":[{"name":"n","graph":"g","args":{"p":"f32:1e+2"},"after":["n"],"target":"nvptx"}]}`))
	f.Add([]byte(`{"version":1,"buffers":{"x":{"input":"f32:1,2"},"y":{"type":"u8","shape":[2,4],"output":"y.png"}},"nodes":[{"name":"n","code":"AA==",
		"groups":[1],"local":[256],"cut":false,"spec":{},"approximate":{"fast_math":true},"args":{"0:0":"x","result":"y"}}]}`))
	f.Add([]byte(`{"version":1,"metric":"psnr","limit":40,"choice":{"nodes":{"a":{"half":true}},"speedup":1.5},"trials":[{"value":3e1}]}`))
	f.Add([]byte(`{"version":2,"in_order":true,"subgroup_size":8,"buffers":{"x":{"input":"[1,2]"},"y":{"elements":4,"output":"y.json"},
		"i":{"image":"r32f,2x1","input":"f32:1,2"},"n":{"type":"u32","shape":[4],"input":"zero"}},"nodes":[{"name":"a","module":"affine.spvasm",
		"repeat":3,"swap":[["x","y"]],"counters":{"k":"i32:1,2,..."},"groups":[1],"args":{"source":"x","result":"y","gain":"k","bias":0.5}},
		{"name":"b","module":"affine.spvasm","indirect":"n","indirect_offset":4,"args":{"source[0]":"i","result":"y","push":{"gain":1,"bias":"inf"}}},
		{"name":"c","module":"affine.spvasm","groups":[1],"repeat":2,"counters":{"k":"f32:1,2"},"args":{"source":"x","result":"x","push":{"gain":"k","bias":0}}}]}`))
	f.Add([]byte(`{"version":2,"nodes":[{"name":"a","module":"affine.spvasm","repeat":3,"swap":[[]],"groups":[1]}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if tuning, err := graph.ParseTuning(text); err == nil {
			tuning.Plot()
		}
		g, err := graph.Parse(text)
		if err == nil {
			checkRoundTrip(t, g)
			keepToExamples(g)
			_, err = graph.Dot(t.Context(), g, graph.Options{})
		}
		if fault, ok := errors.AsType[*graph.Error](err); err != nil && (!ok || !strings.HasPrefix(fault.Path, "$")) {
			t.Fatalf("an error without a path: %v", err)
		}
	})
}

func checkRoundTrip(t *testing.T, g *graph.Graph) {
	written, _ := json.Marshal(g)
	again, err := graph.Parse(written)
	if rewritten, _ := json.Marshal(again); err != nil || !bytes.Equal(written, rewritten) {
		t.Fatalf("%s reads back as %s, %v", written, rewritten, err)
	}
}

// keepToExamples leaves a graph no file to read but those of the examples.
func keepToExamples(g *graph.Graph) {
	g.Dir = examples
	keep := func(buffers map[string]graph.Buffer, nodes []graph.Node) {
		for name, b := range buffers {
			if b.Input != "" && b.Input != "zero" && !strings.HasPrefix(b.Input, "f32:") && !json.Valid([]byte(b.Input)) {
				b.Input = filepath.Join("data", filepath.Base(b.Input))
			}
			buffers[name] = b
		}
		for i, n := range nodes {
			namesFile := func(_, text string) bool { return strings.Contains(text, "/") }
			maps.DeleteFunc(n.Args, namesFile)
			nodes[i].Indirect, nodes[i].Repeat = strings.ReplaceAll(n.Indirect, "/", ""), min(n.Repeat, 20)
			if n.Module != "" || n.Code != nil {
				nodes[i].Module, nodes[i].Code = filepath.Join("kernels", filepath.Base(n.Module)), nil
			}
			if n.Graph == "" && filepath.Ext(n.Module) != ".spvasm" {
				nodes[i].Module = "kernels/square.spvasm"
			}
		}
	}
	keep(g.Buffers, g.Nodes)
	for _, s := range g.Graphs {
		keep(s.Buffers, s.Nodes)
	}
}
