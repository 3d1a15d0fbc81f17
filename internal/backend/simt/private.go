package simt

import (
	"cmp"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// LocalisePrivates turns the variables that each invocation of a shader has to
// itself into allocas of f, which calls nothing.
func LocalisePrivates(p *lower.Program, f *ir.Func) {
	locals := map[*ir.Global]*ir.Value{}
	used := pass.Reachable(f)
	var prologue []*ir.Value
	for _, v := range p.Variables {
		if g := v.Global; used[g] && p.Shader && (v.Class == spirv.StorageClassPrivate || v.Class == spirv.StorageClassFunction) {
			local := f.NewValue(ir.OpAlloca, ir.Ptr)
			local.Elem, local.Align, local.Name, local.Pos = g.Type, uint32(g.Align), v.Name, v.Pos
			locals[g], prologue = local, append(prologue, local)
			if v.IsInitialised {
				store := f.NewValue(ir.OpStore, ir.Void, local, g.Init)
				store.Align, store.Pos, prologue = local.Align, v.Pos, append(prologue, store)
			}
		}
	}
	if len(locals) == 0 {
		return
	}
	for i, v := range prologue {
		f.Blocks[0].Insert(i, v)
	}
	pass.SubstituteGlobals(f, func(_ *ir.Builder, g *ir.Global) *ir.Value { return cmp.Or(locals[g], g.Address) })
}
