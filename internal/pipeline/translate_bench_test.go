package pipeline_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
)

// chainOfFunctions returns a library in which each function has a variable, a branch and a builtin, and calls the last.
func chainOfFunctions(b *testing.B, count int) []byte {
	var text strings.Builder
	text.WriteString("OpCapability Kernel\nOpCapability Addresses\nOpCapability Linkage\n%cl = OpExtInstImport \"OpenCL.std\"\nOpMemoryModel Physical64 OpenCL\n")
	for i := range count {
		fmt.Fprintf(&text, "OpDecorate %%f%d LinkageAttributes \"f%[1]d\" Export\n", i)
	}
	text.WriteString("%float = OpTypeFloat 32\n%bool = OpTypeBool\n%pointer = OpTypePointer Function %float\n%unary = OpTypeFunction %float %float\n")
	for i := range count {
		text.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprint(max(i-1, 0))).Replace(`
			%f# = OpFunction %float None %unary
			%x# = OpFunctionParameter %float
			%start# = OpLabel
			%v# = OpVariable %pointer Function
			OpStore %v# %x#
			%y# = OpLoad %float %v#
			%square# = OpFMul %float %x# %y#
			%less# = OpFOrdLessThan %bool %x# %square#
			OpBranchConditional %less# %then# %join#
			%then# = OpLabel
			%sine# = OpExtInst %float %cl sin %square#
			%call# = OpFunctionCall %float %f@ %sine#
			OpBranch %join#
			%join# = OpLabel
			%result# = OpPhi %float %x# %start# %call# %then#
			OpReturnValue %result#
			OpFunctionEnd`))
	}
	return irtest.Parse(b, []byte(text.String())).Encode()
}

// BenchmarkTranslate goes from bytes to text. The rate should not fall as the module grows.
func BenchmarkTranslate(b *testing.B) {
	for _, count := range []int{10, 10_000, 100_000} {
		input := chainOfFunctions(b, count)
		for _, printer := range []struct {
			name  string
			print func(*ir.Module) []byte
		}{
			{"ll", func(m *ir.Module) []byte { return m.AppendLL(nil, 0) }},
			{"mlir", func(m *ir.Module) []byte { return m.AppendMLIR(nil) }},
		} {
			b.Run(fmt.Sprintf("%s/%dkB", printer.name, len(input)/1000), func(b *testing.B) {
				b.SetBytes(int64(len(input)))
				b.ReportAllocs()
				for b.Loop() {
					result, err := pipeline.Compile(context.Background(), irtest.Parse(b, input), pipeline.Options{})
					if err != nil {
						b.Fatal(err)
					}
					printer.print(result.Module)
				}
			})
		}
	}
}
