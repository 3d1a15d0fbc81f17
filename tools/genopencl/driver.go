package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
)

// driver is what the source of internal/opencl has and uses.
type driver struct {
	functions map[string]*ast.FuncType
	constants map[string]bool
}

func readDriver(dir string) (*driver, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	d := &driver{functions: map[string]*ast.FuncType{}, constants: map[string]bool{}}
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_gen.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for node := range ast.Preorder(file) {
			if f, ok := node.(*ast.FuncDecl); ok && f.Recv == nil {
				d.functions[f.Name.Name] = f.Type
			}
			if s, ok := node.(*ast.SelectorExpr); ok && types.ExprString(s.X) == "cl" && s.Sel.Name != "Status" {
				d.constants[s.Sel.Name] = true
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

var objects = strings.Fields("*Platform *Device *Context *Queue *Memory *Sampler *Program *Kernel *Event")

// reader returns the code that reads a parameter of a type, and how many of C's arguments that takes.
func reader(t string) (code string, words int) {
	switch {
	case slices.Contains(objects, t):
		return "readObject[" + t + "](a)", 1
	case strings.HasPrefix(t, "List["), t == "Callback":
		return "read" + t + "(a)", 2
	case strings.HasPrefix(t, "Room["), t == "Order":
		return "read" + t + "(a)", 3
	case t == "Sized":
		return "Sized(a.words[0])", 0
	case t == "bool":
		return "uint32(a.word()) != 0", 1
	case t == "uintptr":
		return "a.word()", 1
	case t[0] == '*':
		return "pointerTo[" + t[1:] + "](a.word())", 1
	}
	return t + "(a.word())", 1
}

// caller returns the statements that call a function, and checks its parameters against C's.
func caller(name string, f *ast.FuncType, p prototype) (string, error) {
	var code strings.Builder
	var params []string
	words := 0
	for i, t := range typesOf(f.Params) {
		read, n := reader(t)
		params, words = append(params, fmt.Sprint("p", i)), words+n
		fmt.Fprintf(&code, "p%d := %s\n", i, read)
	}
	call := name + "(" + strings.Join(params, ", ") + ")"
	switch results := strings.Join(typesOf(f.Results), " "); {
	case results == "":
	case results == "error":
		call = "a.err = " + call
	case results == "uintptr":
		call = "result = " + call
	case results == "Info error":
		call, words = "a.reply("+call+")", words+3
	case results == "uintptr error":
		call, words = "result, a.err = "+call, words+1
	default:
		call, words = "result = a.created("+call+")", words+1
	}
	if words != p.words {
		return "", fmt.Errorf("%s takes %d of C's arguments, and cl%[1]s has %[3]d", name, words, p.words)
	}
	return fmt.Sprintf("%sif a.err == nil {\n%s\n}\n", &code, call), nil
}
