package pipeline

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/backend/cpu"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm/processor"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// cpuPasses is short because our own passes have done most of the work, and
// LLVM's vectorisers have nothing to add to wide code.
const cpuPasses = "function(lower-expect,early-cse,simplifycfg,loop-mssa(licm),simplifycfg)"

// scalarPasses vectorise within an invocation: its own loops, and its short vectors.
const scalarPasses = ",function(loop(loop-rotate),loop-vectorize,slp-vectorizer)"

func compileCPU(m *spirv.Module, options Options) (*Result, error) {
	var p *lower.Program
	choices := cpu.Options{
		Machine: cpu.Describe(options.CPU, options.Triple, options.VectorBits),
		Lanes:   options.Lanes, Local: options.Local,
		Reports: options.Bounds == Report || options.Bounds == Checked, Checks: options.Bounds == Checked,
		Robust: options.Bounds != Off, Yield: options.Barrier == Yield,
		NoGlobalOffset: options.NoGlobalOffset, SmallBuffers: options.SmallBuffers,
		SymbolPrefix: options.SymbolPrefix, Verify: options.verifies(),
		AfterStep: func(name string) { options.after(name, p.Module) },
	}
	if err := checkCPU(options.CPU, choices.Machine); err != nil {
		return nil, err
	}
	if options.Remarks != nil {
		choices.Remark = func(pos uint32, message string) {
			line := p.LineAt(pos)
			options.Remarks(Remark{File: line.File, Line: int(line.Line), Offset: p.Module.Origin(pos), Message: message})
		}
	}
	p, err := lowerChecked(m, cpu.LowerOptions(choices), options)
	if err != nil {
		return nil, err
	}
	if options.showsVariables() {
		pass.ShadowVariables(p.Module)
	}
	kernels, err := cpu.Compile(p, choices)
	if err != nil {
		return nil, err
	}
	if options.showsVariables() { // LLVM's passes would merge lines
		pass.DeclareShadows(p.Module)
		return &Result{Module: p.Module, Kernels: kernels}, nil
	}
	return cpuResult(p, kernels), nil
}

// checkCPU catches a mistyped name even where LLVM will not see it.
func checkCPU(name string, machine cpu.Machine) (err error) {
	switch {
	case name == "" || name == "native":
	case machine.IsX86:
		_, err = processor.X86.Since(name)
	case machine.IsAArch64():
		_, err = processor.AArch64.Since(name)
	}
	return err
}

func cpuResult(p *lower.Program, kernels []abi.Kernel) *Result {
	result := &Result{Module: p.Module, Kernels: kernels, Passes: cpuPasses}
	if slices.ContainsFunc(kernels, func(k abi.Kernel) bool { return k.HasScalarCode }) {
		result.Passes += scalarPasses
	}
	return result
}
