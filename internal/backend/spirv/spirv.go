// Package spirv finishes target-neutral, SPIR-V friendly LLVM IR: builtins
// become declared functions, and the facts of the interface become attributes
// and metadata. docs/mapping.md defines the form.
package spirv

import (
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/backend/spirv/openclname"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/lower"
)

const vectorLayout = "-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"

// Passes complete p's module.
func Passes(p *lower.Program, o *options.Options) []pass.Pass {
	return []pass.Pass{
		pass.Required("name", "call a kernel's builtins by OpenCL C's names, if that is asked for", func() {
			if !p.Shader && o.Builtins != options.SPIRVNames {
				openclname.Rewrite(p.Module, o.Builtins == options.OpenCL20Names)
			}
		}),
		pass.Required("declare", "turn builtins into calls of declared functions", func() { declareEntries(p) }),
		pass.Required("describe", "add the attributes and metadata of kernels and interfaces", func() { describe(p, o) }),
	}
}

func declareEntries(p *lower.Program) {
	m := p.Module
	switch {
	case p.Shader:
		m.Triple, m.DataLayout = "spirv-unknown-unknown", "e"+vectorLayout
	case m.PointerBytes == 4:
		m.Triple, m.DataLayout = "spir-unknown-unknown", "e-p:32:32"+vectorLayout
	default:
		m.Triple, m.DataLayout = "spir64-unknown-unknown", "e"+vectorLayout
	}
	listStructors(p)
	declareBuiltins(m)
	m.IndirectCallConv, m.CallsRepeatEffects = "spir_func", !p.Shader
	for _, f := range m.Funcs {
		if !hasCConvention(f.Name) {
			f.CallConv = m.IndirectCallConv
		}
	}
}

func hasCConvention(symbol string) bool {
	return symbol == samplerInitialiser || strings.HasPrefix(symbol, openclname.KernelQueryPrefix) || strings.HasPrefix(symbol, "llvm.")
}

func describe(p *lower.Program, o *options.Options) {
	describeKernels(p, o)
	if !p.Shader {
		describeDecorations(p)
		annotate(p)
		describeKernelModule(p)
	}
	describeInterface(p)
	if o.AuxData { // it repeats some of the above
		for _, f := range p.Module.Funcs {
			f.Metadata = firstOfEachName(f.Metadata)
		}
	}
}

func firstOfEachName(nodes []ir.NamedNode) []ir.NamedNode {
	seen := map[string]bool{}
	return slices.DeleteFunc(nodes, func(n ir.NamedNode) bool {
		isRepeated := seen[n.Name]
		seen[n.Name] = true
		return isRepeated
	})
}
