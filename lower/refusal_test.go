package lower_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/host/llvm/llvmtest"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func TestRefusalsNameTheCause(t *testing.T) {
	const done = "\nOpReturnValue %x"
	importing := func(set, code string) string {
		return strings.Replace(function("", "", code+done), "OpMemoryModel", "%set = OpExtInstImport \""+set+"\"\nOpMemoryModel", 1)
	}
	for _, test := range []struct {
		kind       spirv.ErrorKind
		want, text string
	}{
		{spirv.Unsupported, "OpSaveMemoryINTEL", function("", "%p = OpTypePointer Function %char", "%s = OpSaveMemoryINTEL %p"+done)},
		{spirv.Malformed, "are not the data of", function("", "%a = OpTypeArray %int %five\n%d = OpConstantDataKHR %a 1 2", done)},
		{spirv.Malformed, "both as zeroext and as signext", function("OpDecorate %x FuncParamAttr Zext OpDecorate %x FuncParamAttr Sext", "", done)},
	} {
		_, err := pipeline.Compile(context.Background(), irtest.Parse(t, []byte(test.text)), pipeline.Options{})
		if refusal, ok := errors.AsType[*spirv.Error](err); !ok || refusal.Kind != test.kind || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %v: %s", err, test.kind, test.want)
		}
	}

	// A vendor's instruction is a builtin, which only a target that runs it refuses.
	m := irtest.Parse(t, []byte(importing("SPV_AMD_gcn_shader", "%r = OpExtInst %int %set CubeFaceIndexAMD %x")))
	if text := translate(t, m, pipeline.Options{}).String(); !strings.Contains(text, "@_Z24__spirv_CubeFaceIndexAMDi(") {
		t.Errorf("no builtin in\n%s", text)
	}
	if _, err := pipeline.Compile(context.Background(), m, pipeline.Options{Target: options.CPU}); err == nil || !strings.Contains(err.Error(), "CubeFaceIndexAMD") {
		t.Errorf("on the CPU: %v", err)
	}
}

func TestEntryPointsThatLLVMWouldNotTake(t *testing.T) {
	for _, name := range []string{"", "llvm.trap"} {
		m := translate(t, irtest.Parse(t, []byte(`
			OpCapability Kernel
			OpCapability Addresses
			OpMemoryModel Physical64 OpenCL
			OpEntryPoint Kernel %f "`+name+`"
			OpDecorate %p FuncParamAttr Sret
			OpDecorate %q FuncParamAttr Sret
			%void = OpTypeVoid
			%int = OpTypeInt 32 0
			%pointer = OpTypePointer CrossWorkgroup %int
			%signature = OpTypeFunction %void %pointer %pointer
			%f = OpFunction %void None %signature
			%p = OpFunctionParameter %pointer
			%q = OpFunctionParameter %pointer
			%start = OpLabel
			OpReturn
			OpFunctionEnd`)), pipeline.Options{})
		llvmtest.Verify(t, m.AppendLL(nil, 0))
		llvmtest.Verify(t, irtest.FromMLIR(t, m.AppendMLIR(nil)))
	}
}
