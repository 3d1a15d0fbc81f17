package pass

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// A shadow lets a debugger see variables that the passes take apart and keep in
// registers. Each variable gets a global that the program never reads, and that
// is written whenever the variable may have changed. No pass needs to know: a
// store to a global is an effect. Afterwards the globals move to the stack.
// This shows one invocation, so it suits code with one lane.

// IsShadow reports whether g, which may be nil, is a shadow.
func IsShadow(g *ir.Global) bool { return g != nil && g.Debug != nil && g.Debug.Scope != nil }

// maxShadowBytes bounds what is copied at each store.
const maxShadowBytes = 512

// shadowed is a variable in memory, and where it was declared.
type shadowed struct {
	address, shadow *ir.Value
	t               *ir.Type
	declaration     *ir.Value
}

// ShadowVariables replaces all descriptions of variables in m by shadows.
func ShadowVariables(m *ir.Module) {
	globals := map[*ir.DebugVariable]*ir.Global{}
	shadowOf := func(variable *ir.DebugVariable, t *ir.Type) *ir.Value {
		g := globals[variable]
		if g == nil {
			g = m.NewGlobal(variable.Name+".shadow", t, 0)
			g.Init, g.Linkage, g.Align = m.Zero(t), ir.Internal, m.AlignOf(t)
			globals[variable], g.Debug = g, variable
		}
		if m.SizeOf(t) > m.SizeOf(g.Type) {
			g.Type, g.Init = t, m.Zero(t)
		}
		return g.Address
	}
	line := shadowOf(&ir.DebugVariable{Scope: &ir.DebugScope{}}, ir.I32)
	for _, f := range m.Funcs {
		markLines(f, line)
		shadowIn(f, shadowOf)
	}
}

// markLines starts each line with a store to a shadow that has no name, so that
// a breakpoint has a place even where the line's own code is folded away.
func markLines(f *ir.Func, shadow *ir.Value) {
	var last ir.Location
	var block *ir.Block
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		at := b.Location(v.Pos)
		if at != nil && v.Op != ir.OpPhi && v.Op != ir.OpAlloca && (b.Block != block || at.Line != last.Line || at.Scope != last.Scope) {
			last, block = *at, b.Block
			b.Store(shadow, b.Const(ir.I32, uint64(at.Line)), 0).Flags = ir.Volatile
		}
		return v
	})
}

func shadowIn(f *ir.Func, shadowOf func(*ir.DebugVariable, *ir.Type) *ir.Value) {
	var variables []shadowed
	for _, block := range f.Blocks {
		for _, v := range block.Values {
			if v.Op != ir.OpDebugDeclare {
				continue
			}
			if t := declaredType(f.Module, v); t != nil {
				variables = append(variables, shadowed{v.Args[0], shadowOf(v.Variable(), t), t, v})
			}
		}
	}
	isDefined := map[*ir.Value]bool{} // the allocas are all in the first block
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		isDefined[v] = v.Op == ir.OpAlloca
		if v.Op == ir.OpDebugValue {
			x := v.Args[0]
			if x.Type == ir.I1 {
				x = b.Resize(x, ir.I8, false)
			}
			b.Store(shadowOf(v.Variable(), x.Type), x, 1).Flags = ir.Volatile
			return nil
		}
		if v.Op.IsTerminator() || v.Effects()&ir.Writes == 0 {
			return v
		}
		if v.Op != ir.OpDebugDeclare {
			v = b.Like(v, v.Type, v.Args...) // so that the copies come after it
		}
		for _, s := range variables {
			if (s.address.Op == ir.OpParam || isDefined[s.address]) && (v == s.declaration || mayWrite(v, s.address)) {
				b.Store(s.shadow, b.Load(s.t, s.address, 1), 1).Flags = ir.Volatile
			}
		}
		if v.Op == ir.OpDebugDeclare {
			return nil
		}
		return v
	})
}

// declaredType returns the type to copy a declared variable as, or nil.
func declaredType(m *ir.Module, declaration *ir.Value) *ir.Type {
	address := declaration.Args[0]
	t := address.Elem
	if address.Op == ir.OpParam {
		t = storageOf(m, declaration.Variable().Type)
	} else if address.Op != ir.OpAlloca {
		return nil
	}
	if t == nil || m.SizeOf(t) > maxShadowBytes {
		return nil
	}
	return t
}

// storageOf returns a type of the size of t, or nil if that is too large.
func storageOf(m *ir.Module, t *ir.DebugType) *ir.Type {
	switch {
	case t.Bits > 8*maxShadowBytes || t.Bits < 8:
		return nil
	case t.Bits%32 == 0:
		return m.Array(ir.I32, int(t.Bits/32))
	}
	return m.Array(ir.I8, int(t.Bits/8))
}

// mayWrite reports whether the variable at an address must be copied after v.
// After a barrier all must, since other invocations have run meanwhile.
func mayWrite(v, address *ir.Value) bool {
	if v.Op != ir.OpStore {
		return v.Op != ir.OpDebugDeclare && (v.Effects()&ir.Convergent != 0 ||
			slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return arg.Type.IsPointer() && mayPointInto(arg, address) }))
	}
	return mayPointInto(v.Args[0], address)
}

func mayPointInto(pointer, address *ir.Value) bool {
	pointer = analysis.RootOf(pointer)
	return pointer == address || pointer.Op != ir.OpAlloca && !pointer.IsConstant()
}

// DeclareShadows moves each shadow to the stack of the functions that write it, and
// declares its variable there, once for each place where its function was inlined.
func DeclareShadows(m *ir.Module) {
	for _, f := range m.Funcs {
		declareShadowsIn(f)
	}
	m.Retain(func(symbol ir.Symbol) bool {
		g, _ := symbol.(*ir.Global)
		return !IsShadow(g)
	})
}

func declareShadowsIn(f *ir.Func) {
	type instance struct {
		shadow *ir.Global
		call   ir.Location
	}
	homes, declared := map[*ir.Global]*ir.Value{}, map[instance]bool{}
	entry := At(&ir.Block{Func: f})
	for _, block := range f.Blocks {
		for _, v := range block.Values {
			if v.Op == ir.OpStore {
				g := analysis.RootOf(v.Args[0]).Global()
				if key := (instance{g, inlinedCall(f.Module, v.Pos)}); IsShadow(g) && g.Debug.Name != "" && !declared[key] {
					declared[key], entry.Pos = true, v.Pos
					entry.Describe(g.Debug, shadowHome(entry, homes, g), true)
				}
			}
		}
	}
	for _, block := range f.Blocks {
		for _, v := range block.Values {
			if v.Effects()&ir.Writes == 0 || v.Op.IsTerminator() { // it may have been moved far from its line
				v.Pos = f.Module.Origin(v.Pos)
			}
			for i, arg := range v.Args {
				if g := arg.Global(); IsShadow(g) {
					v.Args[i] = shadowHome(entry, homes, g)
				}
			}
		}
	}
	for i, v := range entry.Block.Values {
		f.Blocks[0].Insert(i, v)
	}
}

func shadowHome(entry *ir.Builder, homes map[*ir.Global]*ir.Value, g *ir.Global) *ir.Value {
	if homes[g] == nil {
		v := entry.Block.Append(entry.Func.NewValue(ir.OpAlloca, ir.Ptr))
		v.Elem, v.Align, v.Name, homes[g] = g.Type, uint32(g.Align), g.Name, v
	}
	return homes[g]
}

func inlinedCall(m *ir.Module, pos uint32) ir.Location {
	if at := m.Location(pos); at != nil && at.InlinedAt != nil {
		return *at.InlinedAt
	}
	return ir.Location{}
}
