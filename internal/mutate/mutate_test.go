package mutate

import (
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/irtest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// originals have images, subgroups, barriers, matrices, debug information and OpenCL's library among them.
func originals(t testing.TB) (modules []*spirv.Module) {
	for i, path := range []string{
		"spirv/testdata/shader.spvasm", "spirv/testdata/kernel.spvasm", "examples/saxpy.spvasm", "examples/shaders/edges.comp",
		"examples/shaders/histogram.comp", "examples/shaders/sum.cl", "lower/testdata/layout.comp", "lower/testdata/spec.comp",
		"internal/target/gpu/testdata/subgroups.comp", "internal/target/spirv/testdata/cutout.frag", "internal/target/spirv/testdata/builtins.cl",
	} {
		modules = append(modules, irtest.Module(t, filepath.Join("../..", path), i%4 == 3))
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
	const count = 300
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
