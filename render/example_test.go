package render_test

import (
	"context"
	"fmt"
	"log"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/render"
)

// gradient shows each pixel's place. A module may be a binary too.
const gradient = `
	OpCapability Shader
	OpMemoryModel Logical GLSL450
	OpEntryPoint Fragment %main "main" %place %colour
	OpExecutionMode %main OriginUpperLeft
	OpDecorate %place Location 0
	OpDecorate %colour Location 0
	%void = OpTypeVoid
	%function = OpTypeFunction %void
	%float = OpTypeFloat 32
	%vec2 = OpTypeVector %float 2
	%input = OpTypePointer Input %vec2
	%output = OpTypePointer Output %vec2
	%place = OpVariable %input Input
	%colour = OpVariable %output Output
	%main = OpFunction %void None %function
	%entry = OpLabel
	OpCopyMemory %colour %place
	OpReturn
	OpFunctionEnd`

func Example() {
	ctx, state := context.Background(), render.State{Colours: []render.Colour{{Format: "R8G8_UNORM"}}}
	pipeline, err := render.NewPipeline(ctx, render.Shader{}, render.Shader{Module: []byte(gradient)}, state, compute.Options{})
	if err != nil {
		log.Fatal(err)
	}
	call, err := pipeline.Bind()
	if err != nil {
		log.Fatal(err)
	}
	target, err := state.NewTarget(2, 2)
	if err != nil {
		log.Fatal(err)
	}
	err = call.Draw(ctx, target, render.Draw{})
	fmt.Printf("%d %v %v\n", target.Colours[0], err, pipeline.Close())
	// Output: [64 64 191 64 64 191 191 191] <nil> <nil>
}
