package kernel

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Code is a kernel that has been through its target.
type Code struct {
	*pipeline.Result
	Symbol string
	// Slots has the buffer for each abi.Slot. A GPU kernel takes their addresses and sizes as parameters.
	Slots []*Buffer
	// ArenaBytes is what each thread needs for a CPU kernel.
	ArenaBytes uint64
}

// Finish compiles a copy of the kernel for its target. Its symbol is the
// prefix and the name, which are identifiers.
func (k *Kernel) Finish(prefix, name string, o pipeline.Options, variant abi.Variant) (*Code, error) {
	k = k.Clone()
	k.Propagate()
	k.DropUnused()
	k.markInvariant()
	p, launch := k.program(name), &spirv.GPUKernel{Symbol: prefix + name}
	for i, b := range k.Buffers {
		for _, kind := range [...]spirv.GPUParameterKind{spirv.GPUAddress, spirv.GPUBufferBytes} {
			launch.Parameters = append(launch.Parameters, spirv.GPUParameter{
				Kind: kind, Name: b.Name, Size: 8, Alignment: 8, Set: new(uint32(0)), Binding: new(uint32(i)),
			})
		}
	}
	o.Target, o.SymbolPrefix, o.Bounds, o.NoGlobalOffset, o.SmallBuffers = k.Target, prefix, options.Robust, true, true
	o.Lanes = k.Lanes
	result, err := pipeline.Finish(p, &o, variant, []spirv.EntryPoint{{GPU: launch}})
	if err != nil {
		return nil, err
	}
	code := &Code{Result: result, Symbol: launch.Symbol, Slots: k.Buffers}
	if k.Target == options.CPU {
		compiled := result.Kernels[0]
		code.Symbol, code.ArenaBytes, code.Slots = compiled.Symbol, compiled.ArenaBytes(k.Grid.Local), nil
		for _, param := range compiled.Params {
			code.Slots = append(code.Slots, k.Buffers[max(param.Arg, int(param.Binding))])
		}
	}
	return code, nil
}

// markInvariant uses the fact that buffers do not alias: one that is not written does not change.
func (k *Kernel) markInvariant() {
	trails := k.trails()
	for i, use := range k.Uses() {
		if !use.Writes && trails[i].isPlain() {
			for _, load := range trails[i].accesses {
				load.Flags |= ir.Invariant
			}
		}
	}
}

// program gives the kernel the interface of a shader, or else of an OpenCL kernel.
func (k *Kernel) program(name string) *lower.Program {
	m := k.Func.Module
	entry := &lower.Entry{Name: name, Model: spirv.ExecutionModelKernel, Func: m.NewFunc("entry", ir.Void), Modes: k.modes, LocalSize: k.Grid.Local}
	p := &lower.Program{Source: k.source, Module: m, Shader: k.Robust, Entries: []*lower.Entry{entry}, Variables: k.workgroup}
	if k.Robust {
		entry.Model = spirv.ExecutionModelGLCompute
	}
	var pointers []*ir.Value
	for i, buffer := range k.Buffers {
		if k.Robust {
			g := m.NewGlobal(buffer.Name, m.Array(ir.I8, 0), 0)
			pointers, p.Variables = append(pointers, g.Address), append(p.Variables, &lower.Variable{
				Global: g, Name: buffer.Name, Class: spirv.StorageClassStorageBuffer, IsBlock: true,
				Decorations: []lower.Decoration{{Kind: spirv.DecorationBinding, Member: -1, Operands: []uint32{uint32(i)}}},
			})
			continue
		}
		pointers = append(pointers, entry.Func.AddParam(ir.Ptr))
		entry.Args = append(entry.Args, lower.Arg{Name: buffer.Name, IsPointer: true, Class: spirv.StorageClassCrossWorkgroup})
		if k.Target != options.CPU {
			entry.Func.AddParam(ir.I64)
			entry.Args = append(entry.Args, lower.Arg{})
		}
	}
	b := pass.At(entry.Func.NewBlock("entry"))
	b.Call(k.Func, pointers...)
	b.Ret()
	entry.Func.Pos, entry.Func.Effects, entry.Interface = k.Func.Pos, k.Func.Effects, p.Variables
	return p
}

// Export copies the kernel into a module as plain LLVM IR, with the constants that it takes.
func (k *Kernel) Export(m *ir.Module, name string) (f *ir.Func, constants []*ir.Value) {
	funcs, globals := len(m.Funcs), len(m.Globals)
	c := k.copyInto(m)
	m.Rename(c.Func, name)
	meets := c.contains(func(v *ir.Value) bool {
		return v.Effects()&ir.Convergent != 0 || v.Op == ir.OpFence || v.Order != ir.NotAtomic
	})
	for i, use := range c.Uses() {
		attrs := []ir.Attr{{Key: "dereferenceable", Value: strconv.FormatInt(use.Buffer.Bytes, 10)}}
		if !use.Writes {
			attrs = append(attrs, ir.Keyword("readonly"))
		}
		if !use.Writes || !meets { // or another invocation may rightly write to it during this one
			attrs = append(attrs, ir.Keyword("noalias"))
		}
		c.Func.ParamAttrs[i] = attrs
	}
	if c.Robust {
		c.Func.Attrs = append(c.Func.Attrs, ir.StringAttr("spirv2ll.bounds", "robust"))
	}
	for _, g := range m.Globals[globals:] {
		g.Linkage = ir.Internal
		if slices.ContainsFunc(c.workgroup, func(v *lower.Variable) bool { return v.Global == g }) {
			// External, since other invocations write to it.
			g.Linkage, g.Attrs = ir.External, append(g.Attrs, ir.StringAttr("spirv2ll.storage", "workgroup"))
		}
	}
	for _, f := range m.Funcs[funcs:] {
		if !f.IsDeclaration() {
			f.Linkage = ir.Internal
			f.Rewrite(expandPrint)
			f.Rewrite(withoutExtensions)
		}
	}
	return c.Func, c.Constants
}

func expandPrint(b *ir.Builder, v *ir.Value) *ir.Value {
	if isPrint(v) {
		if body, err := builtin.Expand(b, v); err == nil { // else the target reports it
			return body
		}
	}
	return v
}

// withoutExtensions turns a builtin into a call, and a guard into a branch.
func withoutExtensions(b *ir.Builder, v *ir.Value) *ir.Value {
	if call := builtin.Of(v); call != nil {
		name, params := "spirv."+strings.ReplaceAll(call.String(), " ", ".")+"."+v.Type.String(), make([]*ir.Type, len(v.Args))
		for i, arg := range v.Args {
			params[i], name = arg.Type, fmt.Sprintf("%s.%v", name, arg.Type)
		}
		v.Op, v.Ref, v.Flags = ir.OpCall, b.Declare(name, call.Effects(), v.Type, params...), 0
	}
	return pass.ExpandGuard(b, v)
}
