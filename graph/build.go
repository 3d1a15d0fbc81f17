package graph

import (
	"cmp"
	"context"

	"github.com/spirv2ll/spirv2ll/internal/cheader"
	"github.com/spirv2ll/spirv2ll/internal/graph/emit"
	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

// BuildOptions says what to build a graph for.
type BuildOptions struct {
	Options
	// Name starts the C names, and is made an identifier. The default is "graph".
	Name string
	// CPU and Triple default to this machine. NVPTX and AMDGPU are processors, such as sm_90 and gfx942.
	CPU, Triple, NVPTX, AMDGPU string
	// ModuleOnly stops before the module is split, and needs no LLVM.
	ModuleOnly bool
}

// Built is a graph as files. A target that no node has is nil.
type Built struct {
	// Module is LLVM assembly, with the host function and every kernel.
	Module []byte
	// Object has the host function and the CPU's kernels, and Header is for C and C++.
	Object, Header []byte
	// PTX is text, and AMDGPU an object for ld.lld to make a code object of.
	PTX, AMDGPU []byte
	// LaunchTable is JSON.
	LaunchTable []byte
	// Report is as [Program.Report].
	Report []string
}

// Build optimises a graph as one module, and splits that by target.
func Build(ctx context.Context, g *Graph, o BuildOptions) (built *Built, err error) {
	defer pipeline.Recover(&err)
	f, opts, err := prepare(ctx, g, o.Options)
	if err != nil {
		return nil, err
	}
	opts.ForBuild = true
	opts.Processors = map[options.Target]string{options.CPU: o.CPU, options.NVPTX: o.NVPTX, options.AMDGPU: o.AMDGPU}
	p, err := plan.Make(ctx, &f.Graph, opts)
	if err != nil {
		return nil, err
	}
	name := cmp.Or(cheader.Identifier(o.Name), "graph")
	module, err := emit.Module(p, name)
	if err != nil {
		return nil, err
	}
	built = &Built{Module: module.AppendLL(nil, 0), Report: p.Report}
	if o.ModuleOnly {
		return built, nil
	}
	split, err := emit.ByTarget(ctx, p, name, o.Triple)
	if err == nil {
		err = built.fill(ctx, split)
	}
	if err != nil {
		return nil, err
	}
	return built, nil
}

func (b *Built) fill(ctx context.Context, split *emit.Split) (err error) {
	b.Header = split.Header()
	b.Object, err = split.Object(ctx)
	if err != nil {
		return err
	}
	b.PTX, err = split.Device(ctx, options.NVPTX)
	if err != nil {
		return err
	}
	b.AMDGPU, err = split.Device(ctx, options.AMDGPU)
	if err != nil {
		return err
	}
	b.LaunchTable, err = split.Table()
	return err
}

// Dot draws a graph as it is written and as it is optimised, in Graphviz's language. It needs no LLVM.
func Dot(ctx context.Context, g *Graph, o Options) ([]byte, error) {
	f, opts, err := prepare(ctx, g, o)
	if err != nil {
		return nil, err
	}
	before, err := plan.Make(ctx, &f.Graph, plan.Options{NoOptimize: true, Approximations: opts.Approximations})
	if err != nil {
		return nil, err
	}
	pictures := []emit.Picture{{Caption: "before", Plan: before}}
	if !o.NoOptimize {
		after, err := plan.Make(ctx, &f.Graph, opts)
		if err != nil {
			return nil, err
		}
		pictures = append(pictures, emit.Picture{Caption: "after", Plan: after})
	}
	return emit.Dot(pictures...), nil
}
