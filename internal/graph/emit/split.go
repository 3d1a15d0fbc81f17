package emit

import (
	"context"
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/codegen"
	"github.com/spirv2ll/spirv2ll/internal/graph/irlink"
	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

// Split is a plan with each kernel compiled for its target.
type Split struct {
	*plan.Plan
	// Codes has each step's kernel, or nil.
	Codes   []*kernel.Code
	name    string
	triple  string // of the CPU
	library *llvm.Library
}

// ByTarget takes the kernels through their targets. Name is an identifier, and an empty triple is this machine's.
func ByTarget(ctx context.Context, p *plan.Plan, name, triple string) (s *Split, err error) {
	defer pipeline.Recover(&err)
	s = &Split{Plan: p, Codes: make([]*kernel.Code, len(p.Steps)), name: name, triple: triple}
	s.library, err = llvm.Load()
	if err != nil {
		return nil, err
	}
	amdPrints := false
	for i, step := range p.Steps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if step.Kernel == nil {
			continue
		}
		if step.Kernel.Target == options.AMDGPU && step.Kernel.Prints() {
			if amdPrints { // their formats would have the same numbers
				return nil, step.Errorf("not supported: a second node that prints on amdgpu")
			}
			amdPrints = true
		}
		s.Codes[i], err = step.Kernel.Finish(name+"_", kernelName(i, step), *s.options(step.Kernel.Target), abi.Variant{})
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
	linked := &pipeline.Result{Module: ir.NewModule()}
	for i, code := range s.Codes {
		if code != nil && s.Steps[i].Kernel.Target == t {
			irlink.Into(linked.Module).Module(code.Module)
			linked.Optimiser = max(linked.Optimiser, code.Optimiser)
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

// addHost builds the function that the header declares. It returns the first status that is not zero.
func (s *Split) addHost(m *ir.Module) {
	const slotBytes, sizeField = int64(unsafe.Sizeof(abi.Slot{})), int64(unsafe.Offsetof(abi.Slot{}.Size))
	host := m.NewFunc("host", ir.I32, ir.Ptr, ir.Ptr, ir.Ptr, ir.Ptr)
	m.Rename(host, s.name+"_host")
	ports, scratch, launcher, context := host.Params[0], host.Params[1], host.Params[2], host.Params[3]
	b := pass.At(host.NewBlock("entry"))
	addressOf := func(buffer *kernel.Buffer) *ir.Value {
		if i := slices.Index(s.Ports, buffer); i >= 0 {
			return b.Load(ir.Ptr, b.Offset(ports, int64(i)*m.PointerBytes), 0)
		}
		return b.Offset(scratch, s.Offsets[buffer])
	}
	launches := int64(0)
	for i, code := range s.Codes {
		if code == nil {
			clearBuffer(b, s.Steps[i], addressOf)
			continue
		}
		slots, function := b.Alloca(m.Array(m.Struct(false, ir.Ptr, ir.I64), len(code.Slots))), b.Zero(ir.Ptr)
		for n, buffer := range code.Slots {
			b.Store(b.Offset(slots, int64(n)*slotBytes), addressOf(buffer), 0)
			b.Store(b.Offset(slots, int64(n)*slotBytes+sizeField), b.Int(ir.I64, buffer.Bytes), 0)
		}
		if n := slices.IndexFunc(m.Funcs, func(f *ir.Func) bool { return f.Name == code.Symbol }); n >= 0 {
			function = m.Funcs[n].Address
		}
		status := b.Emit(ir.OpCallIndirect, ir.I32, launcher, context, b.Int(ir.I32, launches), function, slots)
		failed, next := host.NewBlock("failed"), host.NewBlock("next")
		b.CondBr(b.Compare(ir.NE, status, b.Zero(ir.I32)), failed, next)
		pass.At(failed).Ret(status)
		b.Block, launches = next, launches+1
	}
	b.Ret(b.Zero(ir.I32))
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
