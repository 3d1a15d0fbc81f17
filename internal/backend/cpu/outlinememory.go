package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// pinned is the workgroup memory that scalar forms name. Any kernel may call
// them, so it has the same place in the arenas of all.
type pinned struct {
	arena   arena
	offsets map[*ir.Global]int64
	// viaPointer says that a function whose address is taken names the memory that the dispatch sizes.
	viaPointer bool
}

func (p *program) pinWorkgroupMemory() {
	p.pinned = pinned{arena: newArena(), offsets: map[*ir.Global]int64{}}
	var named map[ir.Symbol]bool
	for _, v := range p.Variables {
		if p.Shader || v.Class != spirv.StorageClassWorkgroup {
			continue
		}
		if named == nil {
			recursive, taken := p.stayingFunctions()
			named, p.pinned.viaPointer = pass.Reachable(append(recursive, taken...)...), p.namesDynamicMemory(taken...)
		}
		if g := v.Global; named[g] && g.Init != nil {
			p.pinned.offsets[g] = p.pinned.arena.forWorkgroup(p.Module.SizeOf(g.Type), g.Align)
			if v.IsInitialised {
				p.pinned.arena.cleared = append(p.pinned.arena.cleared, extent{offset: p.pinned.offsets[g], bytes: p.Module.SizeOf(g.Type)})
			}
		}
	}
	p.pinned.arena.cleared = slices.Clip(p.pinned.arena.cleared)
}

// stayingFunctions returns one function on each cycle of calls, and those whose address is taken.
func (p *program) stayingFunctions() (recursive, taken []*ir.Func) {
	taken, isOpen := p.instanceFunctions(), map[*ir.Func]bool{}
	var visit func(f *ir.Func)
	visit = func(f *ir.Func) {
		if open, seen := isOpen[f]; seen {
			if open {
				recursive = append(recursive, f)
			}
			return
		}
		isOpen[f] = true
		for _, block := range f.Blocks {
			for _, v := range block.Values {
				if callee := v.Callee(); callee != nil {
					visit(callee)
				}
			}
		}
		isOpen[f] = false
	}
	// Not only from the entry points: those of the module may be compiled one by one.
	for _, f := range p.Module.Funcs {
		if _, seen := isOpen[f]; !seen {
			visit(f)
			taken = append(taken, pass.AddressTaken(f)...)
		}
	}
	return recursive, taken
}

// instanceFunctions returns the functions that the instance block starts with the addresses of.
func (p *program) instanceFunctions() (functions []*ir.Func) {
	seen := map[*ir.Global]bool{}
	var scan func(c *ir.Value)
	scan = func(c *ir.Value) {
		if f, ok := c.Ref.(*ir.Func); ok {
			functions = append(functions, f)
		} else if g := c.Global(); g != nil && g.Init != nil && !seen[g] {
			seen[g] = true
			scan(g.Init)
		}
		for _, arg := range c.Args {
			scan(arg)
		}
	}
	for _, v := range p.Variables {
		if _, placed := p.instance[v.Global]; placed {
			scan(v.Global.Address)
		}
	}
	return functions
}

func (p *program) namesDynamicMemory(functions ...*ir.Func) bool {
	named := pass.Reachable(functions...)
	return slices.ContainsFunc(p.Variables, func(v *lower.Variable) bool { return named[v.Global] && isDynamic(v) })
}

// isDynamic recognises an extern __shared__ array.
func isDynamic(v *lower.Variable) bool {
	return v != nil && v.Class == spirv.StorageClassWorkgroup && v.Global.Init == nil
}

// dynamicMemory gives the workgroup memory that all extern __shared__ arrays start at.
func (k *kernel) dynamicMemory(b *ir.Builder) *ir.Value {
	if len(k.F.Params) > dynamicParam {
		return k.F.Params[dynamicParam]
	}
	return localMemory(b, (&binder{kernel: k}).addParam(abi.Param{Kind: abi.Local, Arg: -1}))
}
