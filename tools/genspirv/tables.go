package main

import (
	"fmt"
	"slices"
	"strings"
)

func (g *generator) tables() {
	g.classes()
	g.opTable()
	g.line("var kindTable = [...]kindInfo{")
	g.kindRows(nil, g.core.Kinds)
	for i := range g.sets {
		g.kindRows(&g.sets[i], g.sets[i].grammar.Kinds)
	}
	g.line("}")
	for i, set := range g.sets {
		if set.goPrefix != "" {
			g.line("const set%s = %d", set.goPrefix, i)
		}
	}
	g.line("var extendedSets = [...]extendedSet{")
	for i, set := range g.sets {
		g.line("{name: %q, instructions: []extendedInfo{", set.importName)
		for _, in := range set.grammar.Instructions {
			g.line("{number: %d, name: %q%s},", in.Opcode, in.Name, g.operandsField(&g.sets[i], in.Operands))
		}
		g.line("}},")
	}
	g.line("}")
}

func classConstant(class string) string {
	return "class" + camelCase(strings.NewReplacer("-", "_", "@", "").Replace(class))
}

func (g *generator) classes() {
	var names []string
	for _, in := range g.core.Instructions {
		names = append(names, in.Class)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	g.line("const (\n_ opClass = iota")
	for _, name := range names {
		g.line("%s", classConstant(name))
	}
	g.line(")\n\nvar classNames = [...]string{")
	for _, name := range names {
		g.line("%s: %q,", classConstant(name), name)
	}
	g.line("}")
}

// definesField goes by name, because the grammar's classes miss some vendors' types and constants.
// leading counts the instruction's result and its type.
func definesField(in instruction, leading int) string {
	switch {
	case leading == 1 && strings.HasPrefix(in.Name, "OpType"):
		return ", isType: true"
	case leading == 2 && (strings.HasPrefix(in.Name, "OpConstant") || strings.HasPrefix(in.Name, "OpSpecConstant")):
		return ", isConstant: true"
	}
	return ""
}

func (g *generator) opTable() {
	g.line("// opTable is in opcode order, after a row for unknown opcodes.\nvar opTable = [...]opInfo{\n{},")
	for _, in := range g.core.Instructions {
		row := fmt.Sprintf("op: %s, name: %[1]q, class: %s", in.Name, classConstant(in.Class)) + aliasesField(in.Aliases)
		operands := in.Operands
		if len(operands) > 0 && operands[0].Kind == "IdResultType" {
			row, operands = row+", hasType: true", operands[1:]
		}
		if len(operands) > 0 && operands[0].Kind == "IdResult" {
			row, operands = row+", hasResult: true", operands[1:]
		}
		row += definesField(in, len(in.Operands)-len(operands)) + g.operandsField(nil, operands)
		g.line("{%s},", row)
	}
	g.line("}\n\n// opRows gives an opcode's row in opTable.\nvar opRows = [...]uint16{")
	for i, in := range g.core.Instructions {
		g.line("%s: %d,", in.Name, i+1)
	}
	g.line("}")
}

func (g *generator) kindRows(set *extendedSet, kinds []operandKind) {
	for _, kind := range kinds {
		head := fmt.Sprintf("%s: {name: %q, category: category%s", g.kindConstant(set, kind.Name), kind.Name, strings.Replace(kind.Category, "Id", "ID", 1))
		if !kind.isEnum() {
			g.line("%s},", head)
			continue
		}
		g.line("%s, enumerants: []enumerant{", head)
		for _, e := range kind.Enumerants {
			g.line("{value: %d, name: %q%s%s},", e.Value, e.Name, aliasesField(e.Aliases), g.operandsField(set, e.Parameters))
		}
		g.line("}},")
	}
}

func aliasesField(aliases []string) string {
	if len(aliases) == 0 {
		return ""
	}
	return fmt.Sprintf(", aliases: %#v", aliases)
}

func (g *generator) operandsField(set *extendedSet, operands []operand) string {
	if len(operands) == 0 {
		return ""
	}
	quantifiers := map[string]string{"": "once", "?": "optional", "*": "repeated"}
	specs := make([]string, len(operands))
	for i, o := range operands {
		specs[i] = fmt.Sprintf("{%s, %s}", g.kindConstant(set, o.Kind), quantifiers[o.Quantifier])
	}
	return ", operands: []operandSpec{" + strings.Join(specs, ", ") + "}"
}
