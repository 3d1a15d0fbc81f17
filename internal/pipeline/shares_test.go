package pipeline_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// sharedFunctions is enough for three shares.
const sharedFunctions = 3000

// numberedThings returns a library whose functions keep bringing new attribute groups, metadata, loops and intrinsics.
func numberedThings(t *testing.T) []byte {
	var head, body strings.Builder
	for i := range sharedFunctions {
		fmt.Fprintf(&head, "OpDecorate %%f%d LinkageAttributes \"f%[1]d\" Export\n", i)
		late := i * 3 / sharedFunctions
		body.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "CONTROL", []string{"None", "Inline", "DontInline"}[late],
			"ACCESS", []string{"", "Volatile", "Nontemporal"}[late], "COUNT", fmt.Sprint(2+i/100),
			"MORE", []string{"", "OpLifetimeStart %v" + fmt.Sprint(i) + " 0", "OpCopyMemorySized %v" + fmt.Sprint(i) + " %p" + fmt.Sprint(i) + " %four"}[late],
		).Replace(`
			%f# = OpFunction %float CONTROL %unary
			%p# = OpFunctionParameter %pointer
			%start# = OpLabel
			%v# = OpVariable %pointer Function
			MORE
			OpBranch %loop#
			%loop# = OpLabel
			%x# = OpLoad %float %p# ACCESS
			%sine# = OpExtInst %float %cl sin %x#
			OpStore %v# %sine#
			%less# = OpFOrdLessThan %bool %x# %sine#
			OpLoopMerge %end# %loop# PartialCount COUNT
			OpBranchConditional %less# %loop# %end#
			%end# = OpLabel
			OpReturnValue %sine#
			OpFunctionEnd`))
	}
	return irtest.Parse(t, []byte(`OpCapability Kernel
		OpCapability Addresses
		OpCapability Linkage
		%cl = OpExtInstImport "OpenCL.std"
		OpMemoryModel Physical64 OpenCL
		`+head.String()+`%float = OpTypeFloat 32
		%bool = OpTypeBool
		%int = OpTypeInt 32 0
		%four = OpConstant %int 4
		%pointer = OpTypePointer Function %float
		%unary = OpTypeFunction %float %pointer`+body.String())).Encode()
}

// sameOnAnyProcessors returns what outcome gives, which must not depend on how many goroutines share the work.
func sameOnAnyProcessors(t *testing.T, outcome func() string) string {
	t.Helper()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := outcome()
	for processors := 2; processors <= 3; processors++ {
		runtime.GOMAXPROCS(processors)
		if got := outcome(); got != alone {
			t.Errorf("%d processors give %.200q, and one gives %.200q", processors, got, alone)
		}
	}
	return alone
}

func TestSharingChangesNothing(t *testing.T) {
	input := numberedThings(t)
	var module *ir.Module
	text := sameOnAnyProcessors(t, func() string {
		result, err := pipeline.Compile(t.Context(), irtest.Parse(t, input), pipeline.Options{})
		if err != nil {
			t.Fatal(err)
		}
		module = result.Module
		return module.String()
	})
	for _, want := range []string{"noinline", "!nontemporal !", `"llvm.loop.unroll.count", i32 31`, "declare void @llvm.memcpy"} {
		if !strings.Contains(text, want) {
			t.Errorf("the text has no %s", want)
		}
	}

	// Each new fault is earlier than the last, so it is the one to report.
	sound := irtest.Parse(t, input)
	faulty := slices.Clone(sound.Instructions)
	for _, function := range []int{sharedFunctions - 1, sharedFunctions / 2, sharedFunctions/2 - 1, 0} {
		var returns []*spirv.Instruction
		for i := range faulty {
			if faulty[i].Op == spirv.OpReturnValue {
				returns = append(returns, &faulty[i])
			}
		}
		returns[function].Operands = returns[(function+1)%sharedFunctions].Operands
		said := sameOnAnyProcessors(t, func() string {
			return fmt.Sprint((&spirv.Module{Version: sound.Version, Bound: sound.Bound, Instructions: faulty}).Check())
		})
		if !strings.HasPrefix(said, fmt.Sprintf("word %d ", returns[function].Offset)) {
			t.Errorf("Check says %s, of a fault at word %d", said, returns[function].Offset)
		}

		f := module.Funcs[function]
		f.Blocks[0].Values = nil
		said = sameOnAnyProcessors(t, func() string { return fmt.Sprint(module.Verify()) })
		if !strings.HasPrefix(said, "function "+f.Name+":") {
			t.Errorf("Verify says %s, of a fault in %s", said, f.Name)
		}
	}
}
