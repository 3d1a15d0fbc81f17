// Package codegen takes our IR through libLLVM. It is the one way from IR to machine code.
package codegen

import (
	"cmp"
	"context"
	"time"

	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

// Generate optimises and compiles what a target's passes left, for the processor that o names.
// If stage is set, it is given the IR before and after LLVM's passes, as ".ll" and ".opt.ll".
func Generate(ctx context.Context, r *pipeline.Result, o *options.Options, output llvm.Output, stage func(suffix string, data []byte)) ([]byte, error) {
	library, err := llvm.Load()
	if err != nil {
		return nil, err
	}
	job := llvm.Job{
		IR: r.Module.AppendLL(nil, library.Version), Passes: r.Optimiser.Passes(o.Optimization), Target: Target(library, o), Output: output,
	}
	if stage != nil {
		stage(".ll", job.IR)
		job.Optimised = func(text string) { stage(".opt.ll", []byte(text)) }
	}
	if o.PassTimes != nil {
		defer func(start time.Time) { o.PassTimes("llvm", time.Since(start)) }(time.Now())
	}
	return library.Compile(ctx, job)
}

// Target names the processor of o as LLVM does. It is nil for the neutral target.
func Target(library *llvm.Library, o *options.Options) *llvm.Target {
	t := &llvm.Target{Triple: o.Triple, CPU: o.CPU, OptLevel: options.Level(o.Optimization)}
	switch o.Target {
	case options.SPIRV:
		return nil
	case options.NVPTX:
		t.Triple, t.Features = cmp.Or(t.Triple, "nvptx64-nvidia-cuda"), llvm.PTXVersion(library.Version, o.CPU)
	case options.AMDGPU:
		t.Triple = cmp.Or(t.Triple, "amdgcn-amd-amdhsa")
	}
	return t
}
