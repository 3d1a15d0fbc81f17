package lower_test

import (
	"context"
	"strings"
	"testing"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm/llvmtest"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// library is the start of a module whose functions a test exports and calls.
const library = `
	OpCapability Shader
	OpCapability Linkage
	OpCapability Int8
	OpCapability Int64
	OpMemoryModel Logical GLSL450
	DECORATIONS
	%void = OpTypeVoid
	%bool = OpTypeBool
	%char = OpTypeInt 8 0
	%int = OpTypeInt 32 1
	%float = OpTypeFloat 32
	%int2 = OpTypeVector %int 2
	%zero = OpConstant %int 0
	%one = OpConstant %int 1
	%five = OpConstant %int 5
	%binary = OpTypeFunction %int %int %int
`

// function returns a module that exports f(x, y), whose code ends in a return.
func function(decorations, declarations, code string) string {
	return strings.Replace(library, "DECORATIONS", `OpDecorate %f LinkageAttributes "f" Export`+"\n"+decorations, 1) + declarations + `
	%f = OpFunction %int None %binary
	%x = OpFunctionParameter %int
	%y = OpFunctionParameter %int
	%start = OpLabel
	` + code + "\nOpFunctionEnd"
}

func translate(t *testing.T, m *spirv.Module, options pipeline.Options) *ir.Module {
	t.Helper()
	result, err := pipeline.Compile(context.Background(), m, options)
	if err != nil {
		t.Fatal(err)
	}
	return result.Module
}

// running is target-neutral IR, optimised and compiled for this machine.
type running struct {
	llvmtest.Code
}

// tail is the room that a buffer gets for its run-time array.
const tail = 256

// start gives each variable that the module imports a definition, and compiles it.
func start(t *testing.T, m *spirv.Module, options pipeline.Options) running {
	t.Helper()
	module := translate(t, m, options)
	module.Triple, module.DataLayout = "", ""
	for _, f := range module.Funcs {
		f.CallConv = ""
	}
	for _, g := range module.Globals {
		if g.Init == nil {
			g.Type = module.Array(ir.I8, int(module.SizeOf(g.Type))+tail)
			g.Init, g.Align = module.Zero(g.Type), 16
		}
	}
	return running{llvmtest.Compile(t, module.AppendLL(nil, 0), "default<O2>")}
}

func startText(t *testing.T, text string) running {
	t.Helper()
	return start(t, irtest.Parse(t, []byte(text)), pipeline.Options{})
}

func (r running) call(x, y int32) int32 {
	return int32(r.Func("f").Call(uintptr(x), uintptr(y)))
}

// variable returns the first n elements of a global.
func variable[T any](r running, name string, n int) []T {
	var element T
	data := cfunc.Bytes(uintptr(r.Func(name)), uintptr(n)*unsafe.Sizeof(element))
	return unsafe.Slice((*T)(unsafe.Pointer(&data[0])), n)
}
