package graph_test

import (
	"context"
	"fmt"
	"log"

	"github.com/spirv2ll/spirv2ll/graph"
)

func Example() {
	g := graph.New().Input("x", "f32", 4).Intermediate("t", "f32", 4).Output("y", "f32", 4).Add(
		graph.Node{Name: "scale", Module: "../examples/graph/kernels/affine.spvasm", Groups: []uint32{1},
			Args: map[string]string{"source": "x", "result": "t", "gain": "f32:2", "bias": "f32:1"}},
		graph.Node{Name: "square", Module: "../examples/graph/kernels/square.spvasm", Groups: []uint32{1},
			Args: map[string]string{"source": "t", "result": "y"}},
	)
	program, err := graph.Compile(context.Background(), g, graph.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer program.Close()
	outputs, err := program.Run(context.Background(), graph.Buffers{"x": bytesOf([]float32{1, 2, 3, 4})})
	fmt.Println(floatsOf(outputs["y"]), err)
	fmt.Println(program.Report()[0])
	// Output:
	// [9 25 49 81] <nil>
	// fused "scale" and "square"; "t" is gone
}
