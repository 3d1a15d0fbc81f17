// Generate ships a shader as machine code, and so runs where there is no libLLVM.
//
//	go mod tidy && go generate && go run .
package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"os"

	"github.com/spirv2ll/spirv2ll/compute"
)

//go:generate spirv2ll bundle scale.comp -o scale.kernels
//go:embed scale.kernels
var kernels []byte

func main() {
	values := []float32{1, 2, 3}
	if err := scale(context.Background(), values, 2.5); err != nil {
		log.Fatal(err)
	}
	fmt.Println(values)
}

func scale(ctx context.Context, values []float32, factor float32) error {
	program, err := compute.OpenBundle(kernels, os.Stdout)
	if err != nil {
		return err
	}
	defer program.Close()
	kernel, err := program.Compile(ctx, compute.Entry{})
	if err != nil {
		return err
	}
	call, err := kernel.Bind(compute.Named("values", compute.Buffer(values)), compute.Push(compute.Value(factor)))
	if err != nil {
		return err
	}
	size := kernel.Local()[0]
	return call.Dispatch(ctx, compute.Launch{Groups: []uint32{(uint32(len(values)) + size - 1) / size}})
}
