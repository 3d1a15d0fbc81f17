package compute_test

import (
	"context"
	"fmt"
	"log"

	"github.com/spirv2ll/spirv2ll/compute"
)

// scale is kernel void scale(global float *values, float factor), which
// multiplies the value at each invocation's global id.
const scale = `
	OpCapability Addresses
	OpCapability Kernel
	OpCapability Int64
	OpMemoryModel Physical64 OpenCL
	OpEntryPoint Kernel %scale "scale" %ids
	OpName %values "values"
	OpName %factor "factor"
	OpDecorate %ids BuiltIn GlobalInvocationId
	%void = OpTypeVoid
	%float = OpTypeFloat 32
	%long = OpTypeInt 64 0
	%long3 = OpTypeVector %long 3
	%input = OpTypePointer Input %long3
	%pointer = OpTypePointer CrossWorkgroup %float
	%signature = OpTypeFunction %void %pointer %float
	%ids = OpVariable %input Input
	%scale = OpFunction %void None %signature
	%values = OpFunctionParameter %pointer
	%factor = OpFunctionParameter %float
	%start = OpLabel
	%id = OpLoad %long3 %ids
	%x = OpCompositeExtract %long %id 0
	%element = OpPtrAccessChain %pointer %values %x
	%old = OpLoad %float %element
	%new = OpFMul %float %old %factor
	OpStore %element %new
	OpReturn
	OpFunctionEnd`

func Example() {
	ctx := context.Background()
	program := compute.NewProgram([]byte(scale), compute.Options{NoCache: true})
	defer program.Close()
	kernel, err := program.Compile(ctx, compute.Entry{Local: [3]uint32{4}})
	if err != nil {
		log.Panic(err)
	}
	values := []float32{1, 2, 3, 4, 5, 6, 7, 8}
	call, err := kernel.Bind(
		compute.Named("values", compute.Buffer(values)),
		compute.Named("factor", compute.Value(float32(10))),
	)
	if err != nil {
		log.Panic(err)
	}
	for range 2 {
		if err := call.Dispatch(ctx, compute.Launch{Groups: []uint32{2}}); err != nil {
			log.Panic(err)
		}
	}
	fmt.Println(values)
	// Output: [100 200 300 400 500 600 700 800]
}
