package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
)

// driver is what the source of a driver has and uses.
type driver struct {
	functions map[string]*ast.FuncType
	// constants has the names that it takes from its generated package, and texts its string literals.
	constants, texts map[string]bool
}

func readDriver(dir, generated string) (*driver, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	d := &driver{functions: map[string]*ast.FuncType{}, constants: map[string]bool{}, texts: map[string]bool{}}
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_gen.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for node := range ast.Preorder(file) {
			if f, ok := node.(*ast.FuncDecl); ok && f.Recv == nil {
				d.functions[f.Name.Name] = f.Type
			}
			if s, ok := node.(*ast.SelectorExpr); ok && types.ExprString(s.X) == generated {
				d.constants[s.Sel.Name] = true
			}
			if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				for word := range strings.FieldsSeq(strings.Trim(literal.Value, "\"`")) {
					d.texts[word] = true
				}
			}
		}
	}
	return d, nil
}

func typesOf(fields *ast.FieldList) (names []string) {
	if fields == nil {
		return nil
	}
	for _, field := range fields.List {
		names = append(names, slices.Repeat([]string{types.ExprString(field.Type)}, max(len(field.Names), 1))...)
	}
	return names
}
