package graph_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/graph"
)

func checkError(t *testing.T, err error, want string) {
	t.Helper()
	place, cause, _ := strings.Cut(want, " … ")
	if _, ok := errors.AsType[*graph.Error](err); !ok || !strings.HasPrefix(err.Error(), place) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v\nwant %s", err, want)
	}
}

// Each row changes the first of some words in an example.
func TestErrorsInFiles(t *testing.T) {
	t.Parallel()
	for _, c := range [][4]string{
		{"chain", `"version": 1,`, `"version": 3, "new": 1,`, `$.version: version 3 is newer`},
		{"chain", `"version": 1,`, ``, `$.version: … is needed`},
		{"chain", `"buffers": {`, `"buffers" {`, `$: line 3, column 13`},
		{"chain", `"groups"`, `"Groups"`, `$.nodes[0].Groups: there is no such field; did you mean "groups"?`},
		{"chain", `"squared": {`, `"scaled": {`, `$.buffers.scaled: it is given twice`},
		{"chain", `[4]`, `[-4]`, `$.nodes[0].groups[0]: it must be a whole number`},
		{"chain", `[4]`, `[0]`, `$.nodes[0].groups: node "scale"`},
		{"chain", `[4]`, `[4000000000]`, `$.nodes[0].groups: node "scale" … at most`},
		{"chain", `[4]`, `[4], "local": [64]`, `$.nodes[0].local: node "scale": size mismatch`},
		{"chain", `[4]`, `[4], "target": "nvptz"`, `$.nodes[0].target: … did you mean "nvptx"?`},
		{"chain", `[4]`, `[4], "after": ["clamp"]`, `$.nodes[0]: node "scale": a cycle: it runs after "clamp", which needs "flipped" from "flip"`},
		{"chain", `[4]`, `[4], "after": ["clam"]`, `$.nodes[0].after[0]: … did you mean "clamp"?`},
		{"chain", `[4]`, `[4], "cut": true`, `$.nodes[0].cut: node "scale" … no barrier`},
		{"chain", `[4]`, `[4], "spec": {"n": 1}`, `$.nodes[0].spec: node "scale"`},
		{"chain", `[4]`, `[4], "approximate": {"perforate": 2}`, `$.nodes[0].approximate: node "scale": nothing to approximate`},
		{"chain", `[4]`, `[4], "approximate": {"math_degree": 9}`, `$.nodes[0].approximate.math_degree: node "scale"`},
		{"chain", `"source": "x"`, `"source": "flipped"`, `$.nodes[0].args.source: node "scale": a cycle`},
		{"chain", `"source": "x"`, `"source": "y2"`, `$.nodes[0].args.source: node "scale": there is no buffer "y2"`},
		{"chain", `"source": "x", `, ``, `$.nodes[0].args: node "scale": the port "source" is unbound`},
		{"chain", `"source": "x"`, `"source": "x", "0:0": "x"`, `$.nodes[0].args.source: … bound twice`},
		{"chain", `"source": "x"`, `"sorce": "x"`, `$.nodes[0].args.sorce: … did you mean "source"?`},
		{"chain", `"source": "x"`, `"0:0": "raw:u8:1,2,3"`, `$.nodes[0].args["0:0"]: node "scale": size mismatch`},
		{"chain", `"result": "scaled"`, `"result": "f32:1"`, `$.nodes[0]: node "scale": it may write to`},
		{"chain", `, "bias": "f32:0.5"`, ``, `$.nodes[0].args: … "bias" is unbound`},
		{"chain", `"f32:2"`, `"u32:0x40000000"`, `$.nodes[0].args.gain: … it takes f32, not u32`},
		{"chain", `"f32:2"`, `"x"`, `$.nodes[0].args.gain: … not a buffer`},
		{"chain", `"name": "square"`, `"name": "scale"`, `$.nodes[1].name: … another node`},
		{"chain", `"name": "square"`, `"name": "../a"`, `$.nodes[1].name: … a name has`},
		{"chain", `"nodes": [`, `"nodes": [{"name": "too", "module": "kernels/square.spvasm", "groups": [4], "args": {"source": "x", "result": "y"}},`,
			`$.nodes[4].args.result: node "clamp": unordered writers: it and "too" both write "y"`},
		{"chain", `"input": "data/wave.npy"`, `"type": "f32", "shape": [1000]`, `$.nodes[0].args.source: … no node writes`},
		{"chain", `"input": "data/wave.npy"`, `"input": "data/wave.npy", "shape": [999]`, `$.buffers.x.input: size mismatch`},
		{"chain", `"data/wave.npy"`, `"f64:1,2"`, `$.nodes[0].args.source: node "scale" … it takes f32, not f64`},
		{"chain", `"data/wave.npy"`, `"f64:1,2", "type": "f64"`, `$.nodes[0]: node "scale": it uses "x" as f32, but that holds f64`},
		{"chain", `wave.npy`, `absent.npy`, `$.buffers.x.input: … absent.npy`},
		{"chain", `affine.spvasm`, `../chain.graph.json`, `$.nodes[0].module: node "scale"`},
		{"chain", `"chain.out.npy"`, `"../chain.npy"`, `$.buffers.y.output: it must be a plain file name`},
		{"chain", `"chain.out.npy"`, `"/tmp/chain.npy"`, `$.buffers.y.output: it must be a plain file name`},
		{"chain", `"chain.out.npy"`, `"Makefile"`, `$.buffers.y.output: it must end in`},
		{"digits", `, "out": "hidden1"`, ``, `$.nodes[0].args: node "first": the port "out" is unbound`},
		{"digits", `"out": "hidden2"`, `"out": "scores"`, `$.nodes[1].args.out: node "second": size mismatch`},
		{"digits", `"units": "u32:32"`, `"units": "f32:32"`, `$.graphs.layer.nodes[0].args.units: node "first/dense"`},
		{"digits", `{"name": "dense",`, `{"name": "again", "graph": "layer"}, {"name": "dense",`, `$.graphs.layer.nodes[0].graph: node "first/again": a cycle`},
	} {
		text, err := os.ReadFile(filepath.Join(examples, c[0]+".graph.json"))
		if err != nil {
			t.Fatal(err)
		}
		g, err := graph.Parse([]byte(strings.Replace(string(text), c[1], c[2], 1)))
		if err == nil {
			g.Dir = examples
			_, err = graph.Dot(t.Context(), g, graph.Options{})
		}
		checkError(t, err, c[3])
	}
}

func TestErrorsInKernels(t *testing.T) {
	t.Parallel()
	approximated := cases(t, "horner in x out y n i32:9")
	approximated.Nodes[0].Approximate.Sample = 2
	for want, g := range map[string]*graph.Graph{
		`$.nodes[0]: node "fill0": size mismatch: its grid uses 256 bytes of "y", which has 252`: cases(t, "fill out y").Output("y", "f32", 63),
		`$.nodes[0].entry: … name one of`:                     cases(t, "absent out y"),
		`$.nodes[0].args.tile: … workgroup memory`:            cases(t, "reverse in x out y tile t"),
		`$.nodes[2].args.values: … unordered writers`:         cases(t, "fill out y", "twice values y", "twice values y"),
		`$.nodes[0]: … it reads an address`:                   cases(t, "raw out y address u64:4096"),
		`$.nodes[0]: node "twice0": it may write to "values"`: cases(t, "twice values f32:1", "fill out y"),
		`$.nodes[0]: … uses 260 bytes of "y"`:                 cases(t, "fill_strided out y n i32:65"),
		`$.buffers.y: no node writes the output`:              cases(t, "fill out t"),
		`$.nodes[0].approximate: … need a counted inner loop`: approximated,
	} {
		_, err := graph.Compile(t.Context(), g, graph.Options{})
		checkError(t, err, want)
	}
}
