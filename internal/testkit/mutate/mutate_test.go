package mutate

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// originals have images, subgroups, barriers, matrices, debug information and OpenCL's library among them.
func originals(t testing.TB) (modules []*spirv.Module) {
	for i, path := range []string{
		"spirv/testdata/shader.spvasm", "spirv/testdata/kernel.spvasm", "examples/saxpy.spvasm", "examples/shaders/edges.comp",
		"examples/shaders/histogram.comp", "examples/shaders/sum.cl", "lower/testdata/layout.comp", "lower/testdata/spec.comp",
		"internal/backend/gpu/testdata/subgroups.comp", "internal/backend/spirv/testdata/cutout.frag", "internal/backend/spirv/testdata/builtins.cl",
	} {
		modules = append(modules, irtest.Module(t, filepath.Join("../../..", path), i%4 == 3))
	}
	return modules
}

func judge(t *testing.T, m *spirv.Module, random *rand.Rand, by Judge) (accepted int) {
	for _, trial := range Trials(random, by) {
		isAccepted, err := trial.Run(t.Context(), m)
		if err != nil {
			listing, _ := m.Disassemble(spirv.DisassembleOptions{})
			t.Fatalf("%v: %v\n%s", trial, err, listing)
		}
		if isAccepted {
			accepted++
		}
	}
	return accepted
}

func TestMutantsAreRefusedOrGiveValidIR(t *testing.T) {
	const count = 150
	modules, accepted := originals(t), 0
	for seed := range uint64(count) {
		random, by := rand.New(rand.NewPCG(seed, 0)), LLVMVerifier
		if seed%50 == 0 {
			by = BackEnd
		}
		accepted += judge(t, Mutant(modules[int(seed)%len(modules)], random), random, by)
	}
	if accepted < count {
		t.Errorf("only %d translations of %d mutants were accepted, which tests little", accepted, count)
	}
}

func TestProbesAreRefusedOrGiveValidIR(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		judge(t, Probe(random), random, LLVMVerifier)
	}
}

func TestNamesStayNames(t *testing.T) {
	modules := []*spirv.Module{irtest.Module(t, "../../../examples/shaders/histogram.comp", true), irtest.Module(t, "testdata/named.cl", false)}
	for i, name := range names {
		original := modules[i%2]
		m := irtest.Parse(t, original.Encode())
		for j := range m.Instructions {
			switch in := &m.Instructions[j]; in.Op {
			case spirv.OpName, spirv.OpMemberName, spirv.OpEntryPoint, spirv.OpString, spirv.OpDecorate:
				in.Operands = slices.Clone(in.Operands)
				setString(original, in, name)
			}
		}
		if judge(t, irtest.Parse(t, m.Encode()), rand.New(rand.NewPCG(uint64(i), 0)), BackEnd) < 2 && name != "llvm.global_ctors" { // which, as an export, lists code that nothing would run
			t.Errorf("the name %q is refused", name)
		}
	}
}

// FuzzTranslate changes bytes, and unless the seed is 0, the structure too.
func FuzzTranslate(f *testing.F) {
	for _, m := range originals(f) {
		f.Add(m.Encode(), uint64(0))
	}
	f.Fuzz(func(t *testing.T, data []byte, seed uint64) {
		m, err := spirv.Decode(data)
		if err != nil || m.Bound > 1<<12 || m.Check() != nil {
			return
		}
		random := rand.New(rand.NewPCG(seed, 0))
		if seed != 0 {
			m = Mutant(m, random)
		}
		judge(t, m, random, LLVMVerifier)
	})
}

// TestFindings holds modules that once crashed the translator or gave IR that LLVM rejects.
func TestFindings(t *testing.T) {
	const kernel = `OpCapability Kernel OpMemoryModel Physical64 OpenCL OpEntryPoint Kernel %main "k" DECORATION
		%void = OpTypeVoid %u32 = OpTypeInt 32 0 %u1 = OpTypeInt 1 0 %zero = OpConstant %u32 0 %bit = OpConstant %u1 1
		%most = OpConstant %u32 4000000000 %huge = OpTypeArray %u32 %most %block = OpTypeStruct %huge
		%push = OpTypePointer PushConstant %block %element = OpTypePointer PushConstant %u32 %pushed = OpVariable %push PushConstant
		%pointer = OpTypePointer CrossWorkgroup %u32 %action = OpTypeFunction %void %pointer
		%main = OpFunction %void None %action %p = OpFunctionParameter %pointer %entry = OpLabel CODE OpReturn OpFunctionEnd`
	for _, changes := range [][]string{
		{"CODE", "%x = OpGroupIAdd %u32 %bit Reduce %zero OpStore %p %x"},
		{"CODE", "%x = OpAtomicCompareExchange %pointer %p %zero %zero %zero %p %p OpStore %x %zero"},
		{
			"CODE", "%q = OpAccessChain %element %pushed %zero %zero %x = OpLoad %u32 %q", "Capability Kernel", "Capability Shader",
			"Physical64 OpenCL", "Logical GLSL450", "Point Kernel", "Point GLCompute", "%void %pointer", "%void", "%p = OpFunctionParameter %pointer", "",
			"DECORATION", "OpExecutionMode %main LocalSize 1 1 1 OpDecorate %block Block OpMemberDecorate %block 0 Offset 0",
		},
	} {
		text := strings.NewReplacer(append(changes, "DECORATION", "")...).Replace(kernel)
		judge(t, irtest.Parse(t, []byte(text)), rand.New(rand.NewPCG(1, 0)), BackEnd)
	}
}
