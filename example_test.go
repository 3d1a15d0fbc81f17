package spirv2ll_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/spirv"
)

const shader = `
	OpCapability Shader
	OpMemoryModel Logical GLSL450
	OpEntryPoint GLCompute %main "main"
	OpExecutionMode %main LocalSize 64 1 1
	%void = OpTypeVoid
	%signature = OpTypeFunction %void
	%main = OpFunction %void None %signature
	%start = OpLabel
	OpReturn
	OpFunctionEnd`

func ExampleTranslate() {
	ir, err := spirv2ll.Translate(context.Background(), []byte(shader), spirv2ll.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Contains(string(ir), "void @main()"))
	// Output: true
}

func ExampleTranslate_errors() {
	broken := strings.Replace(shader, "OpReturn", "OpBranch %nowhere", 1)
	_, err := spirv2ll.Translate(context.Background(), []byte(broken), spirv2ll.Options{})
	if fault, ok := errors.AsType[*spirv.Error](err); ok {
		fmt.Println(fault.Kind, "at line", fault.Line)
	}

	_, err = spirv2ll.Translate(context.Background(), []byte(shader), spirv2ll.Options{Lanes: 8})
	fmt.Println(errors.Is(err, spirv2ll.ErrOptions))
	// Output:
	// malformed at line 10
	// true
}
