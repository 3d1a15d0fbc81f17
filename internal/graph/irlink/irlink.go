// Package irlink copies functions, with all that they reach, from one module to another.
package irlink

import (
	"reflect"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Linker copies into one module. Debug information is not carried.
type Linker struct {
	into    *ir.Module
	types   map[*ir.Type]*ir.Type
	funcs   map[*ir.Func]*ir.Func
	globals map[*ir.Global]*ir.Global
}

// Into returns a Linker that has copied nothing yet.
func Into(m *ir.Module) *Linker {
	return &Linker{m, map[*ir.Type]*ir.Type{}, map[*ir.Func]*ir.Func{}, map[*ir.Global]*ir.Global{}}
}

// Module copies all of a module that is for the same target as those before it.
func (l *Linker) Module(m *ir.Module) {
	l.into.Triple, l.into.DataLayout, l.into.ScopeNames = m.Triple, m.DataLayout, m.ScopeNames
	for _, f := range m.Funcs {
		l.Func(f)
	}
	for _, named := range l.attachments(m.Metadata) {
		i := slices.IndexFunc(l.into.Metadata, func(old ir.NamedNode) bool { return old.Name == named.Name })
		if i < 0 {
			l.into.Metadata = append(l.into.Metadata, named)
			continue
		}
		list := &l.into.Metadata[i].Node
		for _, item := range named.Node.Items {
			if !slices.ContainsFunc(list.Items, func(old ir.Node) bool { return reflect.DeepEqual(old, item) }) {
				list.Items = append(list.Items, item)
			}
		}
	}
}

// Func returns the copy of f. A definition gets another name if its own is taken.
func (l *Linker) Func(f *ir.Func) *ir.Func {
	if copied := l.funcs[f]; copied != nil {
		return copied
	}
	var g *ir.Func
	if result, params := l.typeOf(f.Result), each(f.ParamTypes(), l.typeOf); f.IsDeclaration() {
		g = l.into.Declare(f.Name, f.Effects, result, params...)
	} else {
		g = l.into.NewFunc(f.Name, result, params...)
	}
	l.funcs[f] = g
	g.Effects, g.Linkage, g.CallConv, g.Variadic, g.Pos = f.Effects, f.Linkage, f.CallConv, f.Variadic, f.Pos
	g.Attrs, g.ResultAttrs, g.ParamAttrs = l.attrs(f.Attrs), l.attrs(f.ResultAttrs), each(f.ParamAttrs, l.attrs)
	g.Metadata = l.attachments(f.Metadata)
	l.body(g, f)
	return g
}

func (l *Linker) body(g, f *ir.Func) {
	values, blocks := make([]*ir.Value, f.NumValues()), make([]*ir.Block, f.NumBlocks())
	for i, param := range f.Params {
		values[param.ID], g.Params[i].Name = g.Params[i], param.Name
	}
	for _, b := range f.Blocks {
		blocks[b.ID] = g.NewBlock(b.Name)
		for _, v := range b.Values {
			values[v.ID] = blocks[b.ID].Append(g.CloneValue(v))
		}
	}
	block := func(b *ir.Block) *ir.Block { return blocks[b.ID] }
	for _, b := range f.Blocks {
		block(b).Preds, block(b).Succs = each(b.Preds, block), each(b.Succs, block)
		for _, v := range block(b).Values {
			v.Type, v.Elem = l.typeOf(v.Type), l.typeOf(v.Elem)
			if callee := v.Callee(); callee != nil {
				v.Ref = l.Func(callee)
			}
			for i, arg := range v.Args {
				v.Args[i] = values[arg.ID]
				if arg.IsConstant() {
					v.Args[i] = l.Constant(arg)
				}
			}
		}
	}
}

// Global returns the copy of g.
func (l *Linker) Global(g *ir.Global) *ir.Global {
	if copied := l.globals[g]; copied != nil {
		return copied
	}
	h := l.into.NewGlobal(g.Name, l.typeOf(g.Type), g.Address.Type.Space)
	l.globals[g] = h
	h.Linkage, h.Constant, h.Align, h.Attrs, h.Metadata = g.Linkage, g.Constant, g.Align, l.attrs(g.Attrs), l.attachments(g.Metadata)
	if g.Init != nil {
		h.Init = l.Constant(g.Init)
	}
	return h
}

// Constant returns the copy of a constant.
func (l *Linker) Constant(c *ir.Value) *ir.Value {
	t := l.typeOf(c.Type)
	switch c.Op {
	case ir.OpConst:
		return l.into.Const(t, c.Imm)
	case ir.OpUndef:
		return l.into.Undef(t)
	case ir.OpWideConst:
		return l.into.BigInt(t, c.Big())
	case ir.OpAggregate:
		return l.into.Aggregate(t, each(c.Args, l.Constant))
	case ir.OpAddress:
		if f, isFunc := c.Ref.(*ir.Func); isFunc {
			return l.Func(f).Address
		}
		return l.Global(c.Global()).Address
	}
	expression := *c
	expression.Type, expression.Elem, expression.Args = t, l.typeOf(c.Elem), each(c.Args, l.Constant)
	return &expression
}

func (l *Linker) typeOf(t *ir.Type) *ir.Type {
	if t == nil || !t.IsAggregate() && t.Kind != ir.KindOpaque {
		return t
	}
	if l.types[t] == nil {
		switch fields := each(t.Fields, l.typeOf); {
		case t.Kind == ir.KindArray:
			l.types[t] = l.into.Array(l.typeOf(t.Elem), t.Len)
		case t.Kind == ir.KindOpaque:
			l.types[t] = l.into.Opaque(t.Name, t.Space, fields, t.Params...)
		case t.Name == "":
			l.types[t] = l.into.Struct(t.Packed, fields...)
		default:
			l.types[t] = l.into.NamedStruct(t.Name, t.Packed, fields...)
		}
	}
	return l.types[t]
}

func (l *Linker) attrs(attrs []ir.Attr) []ir.Attr {
	return each(attrs, func(a ir.Attr) ir.Attr {
		a.Type = l.typeOf(a.Type)
		return a
	})
}

func (l *Linker) attachments(attached []ir.NamedNode) []ir.NamedNode {
	return each(attached, func(n ir.NamedNode) ir.NamedNode { return ir.NamedNode{Name: n.Name, Node: l.node(n.Node)} })
}

func (l *Linker) node(n ir.Node) ir.Node {
	n.Items = each(n.Items, l.node)
	if n.Value != nil {
		n.Value = l.Constant(n.Value)
	}
	return n
}

func each[T any](items []T, change func(T) T) []T {
	changed := slices.Clone(items)
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}
