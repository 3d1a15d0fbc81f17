// Package pipeline takes a module through checking, lowering and a target.
package pipeline

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	friendly "github.com/spirv2ll/spirv2ll/internal/backend/spirv"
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

// StandIn takes the place of the CPU target if it is set. The GPU emulator sets it,
// so that all that runs kernels can check a GPU target's IR. The product never does.
var StandIn func(m *spirv.Module, options Options) (*Result, error)

// Compile translates m.
func Compile(m *spirv.Module, options Options) (*Result, error) {
	if StandIn != nil && options.Target == CPU {
		return StandIn(m, options)
	}
	m, err := prepare(m, &options)
	if err != nil {
		return nil, err
	}
	switch options.Target {
	case SPIRV:
		return compileFriendly(m, options)
	case CPU:
		if options.Lanes == 0 && usesWaves(m) {
			options.Lanes = waveLanes
		}
		return compileCPU(m, options)
	}
	return compileGPU(m, options)
}

func prepare(m *spirv.Module, options *Options) (*spirv.Module, error) {
	if err := m.Check(); err != nil {
		return nil, err
	}
	if err := checkStructorLists(m); err != nil {
		return nil, err
	}
	m, err := m.Specialize(options.Specs, options.OpenSpecs)
	if err != nil || options.Entry == "" {
		return m, err
	}
	one, err := m.Extract(options.Entry)
	if err != nil || options.Target != CPU || !sharesVariables(m) {
		return one, err
	}
	// Kernels that are compiled one by one must agree on the block of variables.
	options.only = one
	return m, nil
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
	if options.only != nil {
		p.Entries = slices.DeleteFunc(p.Entries, func(e *lower.Entry) bool { return !hasEntry(options.only, e) })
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

func hasEntry(m *spirv.Module, e *lower.Entry) bool {
	return slices.ContainsFunc(m.Instructions, func(in spirv.Instruction) bool {
		if in.Op != spirv.OpEntryPoint {
			return false
		}
		name, _ := spirv.DecodeString(in.Operands[2:])
		return name == e.Name && spirv.ExecutionModel(in.Operands[0]) == e.Model
	})
}

func compileFriendly(m *spirv.Module, options Options) (*Result, error) {
	p, err := lowerChecked(m, lower.Options{}, options)
	if err != nil {
		return nil, err
	}
	friendly.Finish(p)
	return &Result{Module: p.Module, Passes: options.defaultPasses()}, nil
}

// Recover is deferred, to keep a bug of ours from taking the caller down. Bad input is caught by checks.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
	}
}
