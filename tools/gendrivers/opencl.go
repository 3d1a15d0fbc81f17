package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/format"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// aliases are the extensions' names for functions of the core.
var aliases = map[string]string{
	"IcdGetPlatformIDsKHR": "GetPlatformIDs", "CreateProgramWithILKHR": "CreateProgramWithIL", "GetKernelSubGroupInfoKHR": "GetKernelSubGroupInfo",
	"CreateCommandQueueWithPropertiesKHR": "CreateCommandQueueWithProperties",
}

func generateOpenCL(headers, root string) (map[string][]byte, error) {
	a, err := readHeaders(headers)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(root, "internal/opencl")
	d, err := readDriver(dir, "cl")
	if err != nil {
		return nil, err
	}
	delete(d.constants, "Status")
	var names []string
	for _, name := range slices.Sorted(maps.Keys(a.functions)) {
		// The library finds addresses itself, in C.
		if aliases[name] == "" && !strings.HasPrefix(name, "GetExtensionFunctionAddress") && (d.functions[name] != nil || slices.Contains(a.table, name)) {
			names = append(names, name)
		}
	}
	entries, entriesErr := goEntries(a, d, names)
	constants, constantsErr := goConstants(a, d)
	return map[string][]byte{
		filepath.Join(dir, "entries_gen.go"):                entries,
		filepath.Join(dir, "cl/constants_gen.go"):           constants,
		filepath.Join(root, "cmd/libspirv2ll/opencl_gen.h"): cEntries(a, names),
	}, cmp.Or(entriesErr, constantsErr)
}

func goEntries(a *api, d *driver, names []string) ([]byte, error) {
	var forms, cases strings.Builder
	most := 0
	for i, name := range names {
		p := a.functions[name]
		most = max(most, p.words)
		fmt.Fprintf(&forms, "{%d, %s}, // cl%s\n", p.words, p.returns, name)
		if f := d.functions[name]; f != nil {
			code, err := caller(name, f, p)
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(&cases, "case %d:\n%s", i, code)
		}
	}
	return format.Source(fmt.Appendf(nil, notice+`package opencl

import (
"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

// MaxWords is the most arguments that an entry point has.
const MaxWords = %d

var entries = [...]entry{
%s}

func dispatch(entry int, a *arguments) (result uintptr) {
switch entry {
%sdefault:
a.err = cl.INVALID_OPERATION
}
return result
}
`, most, &forms, &cases))
}

var states = strings.Fields("SUCCESS COMPLETE RUNNING SUBMITTED QUEUED BUILD_SUCCESS BUILD_NONE BUILD_ERROR BUILD_IN_PROGRESS")

var number = regexp.MustCompile(`^[-(\d][-\dxA-Fa-f<() ]*$`)

func goConstants(a *api, d *driver) ([]byte, error) {
	var constants, errors strings.Builder
	for _, name := range slices.Sorted(maps.Keys(d.constants)) {
		value, isState := a.constants[name], slices.Contains(states, name)
		if !number.MatchString(value) {
			return nil, fmt.Errorf("the headers give CL_%s no plain value", name)
		}
		if value[0] == '-' && !isState {
			fmt.Fprintf(&errors, "%s: \"CL_%[1]s\",\n", name)
		}
		if value[0] == '-' || isState {
			name += " Status"
		}
		fmt.Fprintf(&constants, "%s = %s\n", name, value)
	}
	return format.Source(fmt.Appendf(nil, notice+"package cl\n\nconst (\n%s)\n\nvar errorNames = map[Status]string{\n%s}\n", &constants, &errors))
}

func cEntries(a *api, names []string) []byte {
	var c strings.Builder
	c.WriteString(notice)
	for i, name := range names {
		p := a.functions[name]
		params, args := wordLists(p.words)
		fmt.Fprintf(&c, "static word %s(%s) { return call(%d, %s, %d, (words){%s}); }\n", name, params, i, p.returns, p.words, args)
	}
	c.WriteString("\nstatic const function dispatch_table[] = {\n")
	for _, name := range a.table {
		if _, isDeclared := a.functions[name]; isDeclared {
			fmt.Fprintf(&c, "    (function)%s,\n", cmp.Or(aliases[name], name))
		} else {
			fmt.Fprintf(&c, "    NULL, // cl%s is for Windows\n", name)
		}
	}
	c.WriteString("};\n\nstatic const struct named_function by_name[] = {\n")
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(aliases)), names) {
		// Some loaders ask for clGetPlatformInfo by name.
		if strings.HasSuffix(name, "KHR") && (aliases[name] != "" || !slices.Contains(a.table, name)) || name == "GetPlatformInfo" {
			fmt.Fprintf(&c, "    {\"cl%s\", (function)%s},\n", name, cmp.Or(aliases[name], name))
		}
	}
	c.WriteString("};\n")
	return []byte(c.String())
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
	switch strings.Join(typesOf(f.Results), " ") {
	case "":
	case "error":
		call = "a.err = " + call
	case "uintptr":
		call = "result = " + call
	case "Info error":
		call, words = "a.reply("+call+")", words+3
	case "uintptr error":
		call, words = "result, a.err = "+call, words+1
	default:
		call, words = "result = a.created("+call+")", words+1
	}
	if words != p.words {
		return "", fmt.Errorf("%s takes %d of C's arguments, and cl%[1]s has %[3]d", name, words, p.words)
	}
	return fmt.Sprintf("%sif a.err == nil {\n%s\n}\n", &code, call), nil
}
