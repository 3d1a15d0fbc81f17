// Package emit writes a plan out: as a picture, as one LLVM module for all
// targets, and as the code of each target with what a host needs to run it.
package emit

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/cheader"
	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// maxSymbolPart is how much of a step's name goes into its symbol.
const maxSymbolPart = 40

// kernelName is an identifier that its number makes unique.
func kernelName(i int, s *plan.Step) string {
	name := cheader.Identifier(s.Name)
	return fmt.Sprintf("k%d_%s", i, name[:min(len(name), maxSymbolPart)])
}

// Module returns the host function and every kernel. Name is an identifier.
func Module(p *plan.Plan, name string) (*ir.Module, error) {
	m := ir.NewModule()
	clear(m.ScopeNames[:])
	launch := m.Declare("spirv2ll_launch", ir.Reads|ir.Writes, ir.Void, ir.Ptr, ir.I32, ir.I32, ir.I32, ir.I32, ir.I32, ir.I32)
	// Argument 0 is called with the variadic arguments.
	launch.Variadic, launch.Metadata = true, []ir.NamedNode{{Name: "callback", Node: ir.Tuple(ir.Tuple(ir.Node{Value: m.Zero(ir.I64)}, ir.Node{Value: m.Bool(true)}))}}
	host := m.NewFunc(name+"_host", ir.Void)
	addresses := map[*kernel.Buffer]*ir.Value{}
	for _, port := range p.Ports {
		addresses[port] = addPointer(host, port.Name)
	}
	scratch, b := addPointer(host, "scratch"), pass.At(host.NewBlock("entry"))
	addressOf := func(buffer *kernel.Buffer) *ir.Value {
		if addresses[buffer] == nil {
			addresses[buffer] = b.Offset(scratch, p.Offsets[buffer])
		}
		return addresses[buffer]
	}
	for i, s := range p.Steps {
		if s.Nodes == nil {
			clearBuffer(b, s, addressOf)
			continue
		}
		f, buffers, constants := export(m, s, name+"_"+kernelName(i, s))
		f.Attrs = append(f.Attrs, ir.StringAttr("spirv2ll.target", plan.TargetNames[s.Target()]), ir.StringAttr("spirv2ll.node", s.Name))
		args, grid := []*ir.Value{f.Address}, s.Grid()
		for _, size := range append(grid.Groups[:], grid.Local[:]...) {
			args = append(args, b.Int(ir.I32, int64(size)))
		}
		for _, buffer := range buffers {
			args = append(args, addressOf(buffer))
		}
		b.Call(launch, append(args, constants...)...)
	}
	b.Ret()
	host.ParamAttrs[scratch.Imm] = append(host.ParamAttrs[scratch.Imm], ir.Attr{Key: "align", Value: strconv.Itoa(abi.ArenaAlign)})
	host.Attrs = []ir.Attr{ir.StringAttr("spirv2ll.target", "host"), ir.StringAttr("spirv2ll.scratch-bytes", strconv.FormatInt(p.ScratchBytes, 10))}
	return m, verify(m)
}

// export adds a step's kernel, and returns what that takes. A whole entry point is only declared, with the buffers that it uses.
func export(m *ir.Module, s *plan.Step, name string) (f *ir.Func, buffers []*kernel.Buffer, constants []*ir.Value) {
	if s.Kernel != nil {
		f, constants = s.Kernel.Export(m, name)
		return f, s.Kernel.Buffers, constants
	}
	f = m.Declare(name, ir.Reads|ir.Writes|ir.Convergent, ir.Void, slices.Repeat([]*ir.Type{ir.Ptr}, len(s.Uses))...)
	for i, u := range s.Uses {
		buffers = append(buffers, u.Buffer)
		if !u.Writes {
			f.ParamAttrs[i] = []ir.Attr{ir.Keyword("readonly")}
		}
	}
	return f, buffers, nil
}

func addPointer(f *ir.Func, name string) *ir.Value {
	param := f.AddParam(ir.Ptr)
	param.Name, f.ParamAttrs[param.Imm] = name, []ir.Attr{ir.Keyword("noalias")}
	return param
}

func clearBuffer(b *ir.Builder, s *plan.Step, addressOf func(*kernel.Buffer) *ir.Value) {
	buffer := s.Uses[0].Buffer
	b.IntrinsicOf(ir.Void, ir.MemSet, addressOf(buffer), b.Zero(ir.I8), b.Int(ir.I64, buffer.Bytes))
}

func verify(m *ir.Module) error {
	if err := m.Verify(); err != nil {
		return fmt.Errorf("internal error: %w", err)
	}
	return nil
}
