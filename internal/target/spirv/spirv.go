// Package spirv finishes target-neutral, SPIR-V friendly LLVM IR: builtins
// become declared functions, and the facts of the interface become attributes
// and metadata. docs/mapping.md defines the form.
package spirv

import (
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/lower"
)

const vectorLayout = "-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"

// Finish completes p's module.
func Finish(p *lower.Program) {
	m := p.Module
	switch {
	case p.Shader:
		m.Triple, m.DataLayout = "spirv-unknown-unknown", "e"+vectorLayout
	case m.PointerBytes == 4:
		m.Triple, m.DataLayout = "spir-unknown-unknown", "e-p:32:32"+vectorLayout
	default:
		m.Triple, m.DataLayout = "spir64-unknown-unknown", "e"+vectorLayout
	}
	declareBuiltins(m)
	m.IndirectCallConv = "spir_func"
	for _, f := range m.Funcs {
		f.CallConv = m.IndirectCallConv
	}
	describeInterface(p)
}

func declareBuiltins(m *llvmgen.Module) {
	for _, f := range m.Funcs {
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				if call := builtin.Of(v); call != nil {
					v.Op, v.Ref, v.Flags = llvmgen.OpCall, declare(m, call, v), 0
				}
			}
		}
	}
}

func declare(m *llvmgen.Module, call *builtin.Call, use *llvmgen.Value) *llvmgen.Func {
	params := make([]*llvmgen.Type, call.FixedArgs(len(use.Args)))
	for i := range params {
		params[i] = use.Args[i].Type
	}
	f := m.Declare(call.Symbol, call.Effects(), use.Type, params...)
	f.Variadic = call.IsVariadic()
	return f
}
