// Package pipeline takes a module through checking, lowering and a target's passes.
package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/backend/amdgpu"
	"github.com/spirv2ll/spirv2ll/internal/backend/cpu"
	"github.com/spirv2ll/spirv2ll/internal/backend/gpu"
	"github.com/spirv2ll/spirv2ll/internal/backend/nvptx"
	friendly "github.com/spirv2ll/spirv2ll/internal/backend/spirv"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Options says what to make of a module.
type Options = options.Options

// Result is a translated module.
type Result struct {
	Module    *ir.Module
	Kernels   []abi.Kernel // for the CPU target
	Optimiser Optimiser
}

// Passes lists a target's passes in order, from the lowering on. They are not to be run.
func Passes(target options.Target) []pass.Pass {
	first := []pass.Pass{lowering(nil)}
	switch target {
	case options.SPIRV:
		return append(first, friendly.Passes(nil, nil)...)
	case options.CPU:
		return append(first, cpu.Passes()...)
	}
	return append(first, gpu.Passes()...)
}

// Check reports the first option that is out of range or does not suit the target.
func Check(o *Options) error {
	if err := options.Check(o); err != nil || len(o.DisablePasses) == 0 {
		return err
	}
	optional := map[string]bool{}
	for _, p := range Passes(o.Target) {
		optional[p.Name] = p.IsOptional
	}
	for _, name := range o.DisablePasses {
		if isOptional, exists := optional[name]; !exists {
			return options.Wrong("the target has no pass %q%s", name, suggest.Hint(name, slices.Sorted(maps.Keys(optional))))
		} else if !isOptional {
			return options.Wrong("the pass %q is required", name)
		}
	}
	return nil
}

// Compile checks the options and translates m.
func Compile(ctx context.Context, m *spirv.Module, o Options) (*Result, error) {
	return CompileVariant(ctx, m, o, abi.Variant{})
}

// Translator is CompileVariant, or something that stands in for it.
type Translator func(context.Context, *spirv.Module, Options, abi.Variant) (*Result, error)

// CompileVariant is Compile for kernels that the engine launches.
func CompileVariant(ctx context.Context, m *spirv.Module, o Options, variant abi.Variant) (_ *Result, err error) {
	if err := cmp.Or(Check(&o), ctx.Err()); err != nil {
		return nil, err
	}
	defer Recover(&err)
	o.Local = options.FullSize(o.Local)
	p, err := lowerModule(m, &o, true)
	if err != nil {
		return nil, err
	}
	result, err := Finish(p, &o, variant, nil)
	if err == nil && o.Target == options.CPU {
		nameBuffers(result.Kernels, m, &o)
		addInfo(result, &o)
	}
	if err == nil && o.EmbedProperties {
		err = embedProperties(result.Module, m, &o)
	}
	if err != nil {
		return nil, err
	}
	return result, ctx.Err()
}

// showsVariables reports whether a debugger is to see the variables of a CPU kernel, which slows it down.
func showsVariables(o *Options) bool {
	return o.Debug && o.Target == options.CPU && o.Lanes == 1 && o.Optimization == options.O0
}

func vendor(o *Options) (gpu.Vendor, error) {
	version := cmp.Or(o.LLVMVersion, ir.DefaultLLVM)
	if o.Target == options.AMDGPU {
		return amdgpu.New(o.CPU, o.Triple, version)
	}
	return nvptx.New(o.CPU, o.Triple, version)
}

// Finish is the second half of Compile. On a GPU, launches describes the entry points, or is nil for the source's own.
func Finish(p *lower.Program, o *Options, variant abi.Variant, launches []spirv.EntryPoint) (*Result, error) {
	result := &Result{Module: p.Module, Optimiser: Standard}
	switch o.Target {
	case options.SPIRV:
		return result, (&pass.Unit{Program: p, Options: o}).Run(friendly.Passes(p, o)...)
	case options.CPU:
		return finishCPU(p, o, variant)
	}
	v, err := vendor(o)
	if err != nil {
		return nil, err
	}
	if launches == nil {
		properties, err := p.Source.Reflect(spirv.ReflectOptions{})
		if err != nil {
			return nil, err
		}
		launches = properties.EntryPoints
	}
	return result, gpu.Compile(p, launches, v, o)
}

func finishCPU(p *lower.Program, o *Options, variant abi.Variant) (*Result, error) {
	if showsVariables(o) {
		pass.ShadowVariables(p.Module)
	}
	kernels, err := cpu.Compile(p, o, variant)
	result := &Result{Module: p.Module, Kernels: kernels, Optimiser: TidyWide}
	switch {
	case err != nil:
		return nil, err
	case showsVariables(o):
		pass.DeclareShadows(p.Module)
		result.Optimiser = NoOptimiser // it would merge lines
	case slices.ContainsFunc(kernels, func(k abi.Kernel) bool { return k.Lanes == 1 }):
		result.Optimiser = VectoriseScalar
	}
	return result, nil
}

// Recover is deferred, to keep a bug of ours from taking the caller down. Bad input is caught by checks.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
	}
}
