package main

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"
)

const squares = `{"version": 1,
  "buffers": {"x": {"input": "f32:1,2"}, "y": {"type": "f32", "shape": [2], "output": "OUTPUT"}},
  "nodes": [{"name": "square", "module": "examples/graph/kernels/square.spvasm", "groups": [1], "args": {"source": "x", "result": "y"}}]}`

func TestGraphExamplesRunFromAnywhere(t *testing.T) {
	s := newSandbox(t)
	files := s.shell(`mkdir elsewhere && cd elsewhere
		for graph in ../examples/graph/*.graph.json; do spirv2ll graph run $graph; done; ls`)
	if files != "chain.out.npy\ndigits.out.npy\nphoto.out.png\n" {
		t.Errorf("they write\n%s", files)
	}
}

func TestGraphStreamsAndRefuses(t *testing.T) {
	s := newSandbox(t)
	s.shell("true")
	s.write("print.json", []byte(strings.Replace(squares, "OUTPUT", "-", 1)))
	s.write("save.json", []byte(strings.Replace(squares, "OUTPUT", "y.bin", 1)))
	s.prints("graph run print.json --input x=f32:3,4 --input x=f32:5,6", "y: 9 16\ny: 25 36\n")
	s.prints("graph run save.json --input x=f32:1,2 --input x=f32:2,0 -o out", "")
	s.prints("graph run print.json --input x=out/*.bin", "y: 1 16\ny: 16 0\n")
	s.prints("graph run save.json", "")
	if !bytes.Equal(s.read("y.bin"), s.read(filepath.Join("out", "y.0001.bin"))) {
		t.Error("a stream's first output differs from a single run's")
	}
	s.expect("graph run save.json --input x=y.bin", statusUsage, "would replace the input")
	s.expect("graph run save.json --input x=f32:1", statusFailed, "size mismatch")
	s.expect("graph run save.json --input z=f32:1", statusUsage, `the graph's inputs are ["x"]`)
	s.expect("graph run save.json --tuning save.json", statusFailed, "save.json: $.buffers: there is no such field")
	s.expect("graph run save.json -o y.npy", statusUsage, "a folder")
	s.prints("graph run print.json --input x=zero", "y: 0 0\n")
	s.expect("graph tune save.json", statusUsage, "needs a bound")
	s.expect("graph tune save.json --psnr 40", statusFailed, "at least two samples")
	s.expect("graph build save.json -o save.o", statusUsage, "a folder")
	s.expect("graph rnu save.json", statusUsage, `did you mean "run"?`)
}

func TestAGraphIsATestWithExpectAndCheck(t *testing.T) {
	s := newSandbox(t)
	s.writeAll(map[string]string{
		"step.comp": `#version 460
layout(local_size_x = 2) in;
struct Cell { float heat; uint steps; };
layout(binding = 0) buffer B { Cell cells[]; };
void main() { uint i = gl_GlobalInvocationID.x; cells[i].heat *= COOLING; cells[i].steps++; }`,
		"g.json": `{"version": 2, "defines": {"COOLING": 0.5}, "buffers": {"cells": {"input": "cells.json", "output": "after.json"}},
"nodes": [{"name": "cool", "module": "step.comp", "groups": [1], "repeat": 3, "args": {"cells": "cells"}}]}`,
		"cells.json": `[{"heat": 8, "steps": 0}]`,
		"want.json":  `[{"heat": 1.001, "steps": 3}]`,
	})
	s.expect("graph run g.json --expect cells=want.json --tolerance 0.2%", 0, "")
	s.expect("graph run g.json --expect cells=after.json", statusUsage, "would replace the input")
	s.expect("graph run g.json --expect cells=want.json -D COOLING=2", statusFailed, "cells[0].heat: expected 1.001, got 64")
	s.expect("graph run g.json --check", statusFailed, `node "cool/1": step.comp:5: out of range`)
	if got := string(s.read("after.json")); !strings.Contains(got, `{"heat": 1, "steps": 3}`) {
		t.Errorf("saved %s", got)
	}
}
