package spirv

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/lower"
)

// defaultPriority is what C++ gives a constructor that asks for none.
const defaultPriority = 65535

// listStructors names what starts and ends the program in LLVM's two lists, and
// counts the module's own among its entry points again, as llvm-spirv does.
func listStructors(p *lower.Program) {
	finalizers := slices.Clone(p.Finalizers)
	slices.Reverse(finalizers) // LLVM runs them from the end
	listEntries(p.Module, "llvm.global_ctors", p.Initializers)
	listEntries(p.Module, "llvm.global_dtors", finalizers)
	p.Entries = slices.DeleteFunc(slices.Concat(p.Entries, p.Initializers, finalizers), func(e *lower.Entry) bool { return e.IsImplicit })
}

// listEntries makes a list unless the module has its own, with their priorities.
func listEntries(m *ir.Module, name string, entries []*lower.Entry) {
	if len(entries) == 0 || slices.ContainsFunc(m.Globals, func(g *ir.Global) bool { return g.Name == name }) {
		return
	}
	row := m.Struct(false, ir.I32, ir.Ptr, ir.Ptr)
	rows := make([]*ir.Value, len(entries))
	for i, e := range entries {
		rows[i] = m.Aggregate(row, []*ir.Value{m.Int(ir.I32, defaultPriority), e.Func.Address, m.Zero(ir.Ptr)})
	}
	addList(m, name, rows)
}

func addList(m *ir.Module, name string, rows []*ir.Value) *ir.Global {
	g := m.NewGlobal("", m.Array(rows[0].Type, len(rows)), 0)
	// The name is set here, since a module's own symbols are kept out of LLVM's namespace.
	g.Name, g.Linkage, g.Init = name, ir.Appending, m.Aggregate(g.Type, rows)
	return g
}
