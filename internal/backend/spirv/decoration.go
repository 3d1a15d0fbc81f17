package spirv

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// describeDecorations writes those of a kernel module as llvm-spirv's metadata.
func describeDecorations(p *lower.Program) {
	named := func(ds []lower.Decoration) ir.NamedNode {
		return ir.NamedNode{Name: "spirv.Decorations", Node: decorationList(p, ds)}
	}
	for _, v := range p.Variables {
		if node := named(v.Decorations); len(node.Node.Items) > 0 {
			v.Global.Metadata = append(v.Global.Metadata, node)
		}
	}
	params := map[*ir.Value][]lower.Decoration{}
	for _, d := range p.Decorated {
		switch v := d.Value.Resolved(); {
		case d.Value.Op == ir.OpParam:
			params[v] = d.Decorations
		case v.Block != nil:
			if node := named(d.Decorations); len(node.Node.Items) > 0 {
				p.Module.Attach(v, node)
			}
		}
	}
	for _, e := range p.Entries { // its function may be a wrapper
		for i, arg := range e.Args {
			params[e.Func.Params[i]] = arg.Decorations
		}
	}
	for _, f := range p.Module.Funcs {
		if slices.ContainsFunc(f.Params, func(param *ir.Value) bool { return len(params[param]) > 0 }) {
			lists := make([]ir.Node, len(f.Params))
			for i, param := range f.Params {
				lists[i] = decorationList(p, params[param])
			}
			f.Metadata = append(f.Metadata, ir.NamedNode{Name: "spirv.ParameterDecorations", Node: ir.Tuple(lists...)})
		}
	}
}

// decorationList has a tuple for each decoration: its number, then its operands.
// It leaves out those of members, and those with an id, which means nothing outside the module.
func decorationList(p *lower.Program, ds []lower.Decoration) ir.Node {
	var list []ir.Node
	for _, d := range ds {
		in := spirv.Instruction{Op: spirv.OpDecorate, Operands: append([]uint32{0, uint32(d.Kind)}, d.Operands...)}
		operands := p.Source.Operands(&in)[1:]
		if d.Member >= 0 || slices.ContainsFunc(operands, func(o spirv.Operand) bool { return o.Kind.IsID() }) {
			continue
		}
		var items []ir.Node
		for _, operand := range operands {
			if operand.Kind == spirv.OperandLiteralString {
				text, _ := spirv.DecodeString(operand.Words)
				items = append(items, ir.StringNode(text))
			} else {
				items = append(items, numberTuple(p.Module, ir.I32, operand.Words...).Items...)
			}
		}
		list = append(list, ir.Tuple(items...))
	}
	return ir.Tuple(list...)
}
