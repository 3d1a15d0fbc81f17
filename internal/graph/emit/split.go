package emit

import (
	"context"

	"github.com/spirv2ll/spirv2ll/internal/codegen"
	"github.com/spirv2ll/spirv2ll/internal/graph/irlink"
	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

// Split is a plan with each kernel compiled for its target.
type Split struct {
	*plan.Plan
	launches []*launch                   // of each step; nil for one that clears
	wholes   map[string]*pipeline.Result // by identity
	name     string
	triple   string // of the CPU
	library  *llvm.Library
}

// ByTarget takes the kernels through their targets. Name is an identifier, and an empty triple is this machine's.
func ByTarget(ctx context.Context, p *plan.Plan, name, triple string) (s *Split, err error) {
	defer pipeline.Recover(&err)
	s = &Split{Plan: p, launches: make([]*launch, len(p.Steps)), wholes: map[string]*pipeline.Result{}, name: name, triple: triple}
	s.library, err = llvm.Load()
	if err != nil {
		return nil, err
	}
	amdPrints := false
	for i, step := range p.Steps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if step.Target() == options.AMDGPU && step.Kernel.Prints() {
			if amdPrints { // their formats would have the same numbers
				return nil, step.Errorf("not supported: a second node that prints on amdgpu")
			}
			amdPrints = true
		}
		switch {
		case step.Kernel != nil:
			s.launches[i], err = s.compileKernel(i, step)
		case step.Whole != nil:
			s.launches[i], err = s.compileWhole(ctx, i, step)
		}
		if err != nil {
			return nil, step.Errorf("%w", err)
		}
	}
	return s, nil
}

func (s *Split) options(t options.Target) *options.Options {
	o := &options.Options{Target: t, CPU: s.Options.Processors[t], LLVMVersion: s.library.Version}
	if t == options.CPU {
		o.Triple = s.triple
	}
	return o
}

// link joins the kernels of a target.
func (s *Split) link(t options.Target) *pipeline.Result {
	linked, seen := &pipeline.Result{Module: ir.NewModule()}, map[*pipeline.Result]bool{}
	for i, l := range s.launches {
		if l != nil && s.Steps[i].Target() == t && !seen[l.code] {
			irlink.Into(linked.Module).Module(l.code.Module)
			linked.Optimiser, seen[l.code] = max(linked.Optimiser, l.code.Optimiser), true
		}
	}
	return linked
}

// Object returns the CPU's kernels and the host function.
func (s *Split) Object(ctx context.Context) ([]byte, error) {
	linked := s.link(options.CPU)
	m := linked.Module
	s.addHost(m)
	fingerprint := m.NewGlobal(s.name+"_fingerprint", ir.I64, 0)
	fingerprint.Init, fingerprint.Constant = m.Const(ir.I64, s.fingerprint()), true
	if err := verify(m); err != nil {
		return nil, err
	}
	return codegen.Generate(ctx, linked, s.options(options.CPU), llvm.Object, nil)
}

// Device returns PTX, or an AMDGPU object. It is nil if no kernel has that target.
func (s *Split) Device(ctx context.Context, t options.Target) ([]byte, error) {
	linked, output := s.link(t), llvm.Object
	if len(linked.Module.Funcs) == 0 {
		return nil, nil
	}
	if t == options.NVPTX {
		output = llvm.Assembly
	}
	return codegen.Generate(ctx, linked, s.options(t), output, nil)
}
