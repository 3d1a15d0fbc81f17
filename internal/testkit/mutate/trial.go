package mutate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/cheader"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Judge is who looks at the IR of a module that is accepted. Each includes those before it.
type Judge uint8

// The judges.
const (
	OwnVerifier Judge = iota
	LLVMVerifier
	BackEnd // LLVM's code generator, or MLIR for the target that has no code
)

// Trial is one way to translate a module.
type Trial struct {
	pipeline.Options
	Judge Judge
}

// Trials returns one for each target, with random options.
func Trials(random *rand.Rand, judge Judge) []Trial {
	sometimes := func() bool { return random.IntN(4) == 0 }
	var trials []Trial
	for _, target := range []options.Target{options.SPIRV, options.CPU, options.NVPTX, options.AMDGPU} {
		o := pipeline.Options{Target: target, Debug: sometimes(), OpenSpecs: sometimes()}
		if target != options.SPIRV && sometimes() {
			o.Bounds = []options.Bounds{options.Robust, options.Off, options.Report}[random.IntN(3)]
		}
		if target == options.CPU {
			o.CPU, o.Lanes = []string{"x86-64-v2", "x86-64-v3", "x86-64-v4"}[random.IntN(3)], []int{0, 0, 1, 4, 32}[random.IntN(5)]
			if sometimes() {
				o.Barrier = options.Yield
			}
		}
		trials = append(trials, Trial{o, judge})
	}
	return trials
}

// String returns the command's flags for the trial.
func (t Trial) String() string {
	flags := []string{"--target " + [...]string{"spirv", "cpu", "nvptx", "amdgpu"}[t.Target]}
	add := func(wanted bool, flag string) {
		if wanted {
			flags = append(flags, flag)
		}
	}
	add(t.CPU != "", "--cpu "+t.CPU)
	add(t.Lanes != 0, fmt.Sprint("--lanes ", t.Lanes))
	add(t.Barrier == options.Yield, "--barrier yield")
	add(t.Bounds != options.BoundsDefault, "--bounds "+[...]string{"", "robust", "report", "off"}[t.Bounds])
	add(t.OpenSpecs, "--spec-mode global")
	add(t.Debug, "-g")
	return strings.Join(flags, " ")
}

// Run reports whether m is accepted. The error is a broken promise: anything but valid IR or a refusal.
func (t Trial) Run(ctx context.Context, m *spirv.Module) (accepted bool, err error) {
	var library *llvm.Library
	if t.Judge > OwnVerifier {
		library, err = llvm.Load()
		if err != nil {
			return false, err
		}
		t.LLVMVersion = library.Version
	}
	result, err := pipeline.Compile(ctx, m, t.Options)
	if refusal := (*spirv.Error)(nil); errors.As(err, &refusal) && !strings.Contains(err.Error(), "internal error") {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if err := result.Module.Verify(); err != nil {
		return true, err
	}
	if properties, err := m.Reflect(spirv.ReflectOptions{}); err == nil && t.Target == options.CPU {
		cheader.Write(result.Kernels, properties)
	}
	text, mlir := result.Module.AppendLL(nil, t.LLVMVersion), result.Module.AppendMLIR(nil)
	if t.Judge == OwnVerifier {
		return true, nil
	}
	module, err := library.Parse(text)
	if err != nil {
		return true, err
	}
	defer module.Close()
	switch {
	case t.Judge == LLVMVerifier:
		return true, nil
	case t.Target == options.SPIRV:
		return true, checkMLIR(ctx, mlir)
	}
	return true, t.generate(library, module, result.Optimiser.Passes(t.Optimization))
}

func checkMLIR(ctx context.Context, mlir []byte) error {
	command := exec.CommandContext(ctx, "mlir-translate-22", "--mlir-to-llvmir", "-o", "/dev/null")
	command.Stdin = bytes.NewReader(mlir)
	if complaints, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("MLIR: %s%w", complaints, err)
	}
	return nil
}

func (t Trial) generate(library *llvm.Library, module *llvm.Module, passes string) error {
	target := llvm.Target{Triple: module.Triple(), CPU: t.CPU, OptLevel: 2}
	switch t.Target {
	case options.NVPTX:
		target.CPU, target.Features = "sm_80", "+ptx78"
	case options.AMDGPU:
		target.CPU = "gfx942"
	}
	machine, err := library.NewMachine(target)
	if err != nil {
		return err
	}
	defer machine.Close()
	if err := module.RunPasses(passes, machine); err != nil {
		return err
	}
	_, err = module.Assembly(machine)
	return err
}
