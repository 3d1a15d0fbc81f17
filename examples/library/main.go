// Library compiles a shader once and runs it many times on Go slices.
//
//	go run ./examples/library examples/saxpy.spvasm
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/spirv2ll/spirv2ll/compute"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: library saxpy.spvasm")
	}
	if err := run(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, path string) error {
	module, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	program := compute.NewProgram(module, compute.Options{})
	defer program.Close()
	kernel, err := program.Compile(ctx, compute.Entry{})
	if err != nil {
		return err
	}
	fmt.Println("it takes", kernel.Params())

	const count = 1000
	x, y := make([]float32, count), make([]float32, count)
	for i := range x {
		x[i] = float32(i)
	}
	call, err := kernel.Bind(
		compute.Named("x", compute.Buffer(x)),
		compute.Named("y", compute.Buffer(y)),
		compute.Push(compute.Value(float32(0.5))),
	)
	if err != nil {
		return err
	}
	// The last workgroup runs past the end, where a store is dropped.
	size := kernel.Local()[0]
	launch := compute.Launch{Groups: []uint32{(count + size - 1) / size}}
	for range 10 {
		if err := call.Dispatch(ctx, launch); err != nil {
			return err
		}
	}
	fmt.Println("y:", y[0], y[1], "...", y[count-1])
	return nil
}
