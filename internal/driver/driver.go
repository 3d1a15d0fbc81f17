// Package driver takes a module through checking, lowering and a target.
package driver

import (
	"errors"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	friendly "github.com/spirv2ll/spirv2ll/internal/target/spirv"
	"github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Result is a translated module.
type Result struct {
	Module  *llvmgen.Module
	Kernels []abi.Kernel // for the CPU target
	Passes  string       // the pipeline for LLVM's optimiser that suits the module
}

// Compile translates m.
func Compile(m *spirv.Module, options Options) (*Result, error) {
	m, err := prepare(m, options)
	if err != nil {
		return nil, err
	}
	switch options.Target {
	case SPIRV:
		return compileFriendly(m, options)
	case CPU:
		return compileCPU(m, options)
	}
	return compileGPU(m, options)
}

func prepare(m *spirv.Module, options Options) (*spirv.Module, error) {
	if err := m.Check(); err != nil {
		return nil, err
	}
	m, err := m.Specialize(options.Specs, options.OpenSpecs)
	if err != nil || options.Entry == "" {
		return m, err
	}
	return m.Extract(options.Entry)
}

// lowerChecked lowers m. Ill-typed IR at this stage means that the module was ill-typed.
func lowerChecked(m *spirv.Module, choices lower.Options, options Options) (*lower.Program, error) {
	if options.Debug {
		choices.Debug = lower.DebugLines
		if options.Target == SPIRV || options.showsVariables() {
			choices.Debug = lower.DebugVariables
		}
	}
	p, err := lower.Lower(m, choices)
	if err != nil {
		return nil, err
	}
	if err := p.Module.Verify(); err != nil {
		var fault *llvmgen.VerifyError
		if errors.As(err, &fault) {
			return nil, p.Errorf(spirv.Malformed, fault.Pos, "%s", fault.Cause)
		}
		return nil, m.Errorf(spirv.Malformed, nil, "%v", err)
	}
	options.after("lower", p.Module)
	return p, nil
}

// showsVariables reports whether a debugger is to see the variables of a CPU kernel, which slows it down.
func (o *Options) showsVariables() bool {
	return o.Debug && o.Target == CPU && o.Lanes == 1 && o.OptLevel == 0
}

func (o *Options) after(pass string, m *llvmgen.Module) {
	if o.AfterPass != nil {
		o.AfterPass(pass, m)
	}
}

func compileFriendly(m *spirv.Module, options Options) (*Result, error) {
	p, err := lowerChecked(m, lower.Options{}, options)
	if err != nil {
		return nil, err
	}
	friendly.Finish(p)
	return &Result{Module: p.Module, Passes: "default<O2>"}, nil
}
