// Command coverage writes docs/coverage.md from the grammar and the lowering's tables.
//
// Usage: coverage GRAMMAR_FOLDER OUTPUT
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/family"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: coverage GRAMMAR_FOLDER OUTPUT")
	}
	page, err := generate(os.Args[1])
	if err == nil {
		err = os.WriteFile(os.Args[2], []byte(page), 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}

type grammar struct {
	Instructions []instruction
	Kinds        []struct {
		Kind       string
		Enumerants []struct {
			Enumerant  string
			Extensions []string
		}
	} `json:"operand_kinds"`
}

type instruction struct {
	Name                     string `json:"opname"`
	Opcode                   uint32
	Class, Version           string
	Capabilities, Extensions []string
}

func load(folder, name string) (*grammar, error) {
	data, err := os.ReadFile(filepath.Join(folder, name+".grammar.json"))
	if err != nil {
		return nil, err
	}
	g := new(grammar)
	return g, json.Unmarshal(data, g)
}

// The forms, in the order of the tables.
const (
	native     = "native"
	inShaders  = "native in shaders"
	call       = "builtin"
	convergent = "convergent builtin"
	dropped    = "dropped"
	refused    = "refused"
)

var forms = []string{native, inShaders, call, convergent, dropped, refused}

func builtinForm(c *builtin.Call) string {
	switch {
	case c.IsPlain() && c.IsInlineInKernels():
		return native
	case c.IsPlain():
		return inShaders
	case c.Effects()&ir.Convergent != 0:
		return convergent
	}
	return call
}

func coreForm(in instruction) string {
	switch op := spirv.Op(in.Opcode); {
	case slices.Contains([]string{"Type-Declaration", "Annotation", "Debug", "Mode-Setting", "Extension"}, in.Class):
		return native
	case family.Of(op) == family.Builtin:
		return builtinForm(builtin.NewCore(op))
	case family.Of(op) == family.Hint:
		return dropped
	case family.Of(op) == family.Refused:
		return refused
	}
	return native
}

// table holds the names of instructions by group and form.
type table map[string]map[string][]string

func (t table) add(group, form, name string) {
	if t[group] == nil {
		t[group] = map[string][]string{}
	}
	t[group][form] = append(t[group][form], name)
}

func (t table) write(page *strings.Builder, title, heading string) {
	fmt.Fprintf(page, "\n## %s\n\n| %s | form | instructions |\n|---|---|---|\n", title, heading)
	for _, group := range slices.Sorted(maps.Keys(t)) {
		label := group
		for _, form := range forms {
			if names := t[group][form]; names != nil {
				fmt.Fprintf(page, "| %s | %s | %s |\n", label, form, strings.Join(names, ", "))
				label = ""
			}
		}
	}
}

func isPortable(extension string) bool {
	return strings.HasPrefix(extension, "SPV_KHR_") || strings.HasPrefix(extension, "SPV_EXT_")
}

// extensionsOf returns the extensions that bring an instruction, itself or through a capability.
func (g *grammar) extensionsOf(in instruction) []string {
	extensions := slices.Clone(in.Extensions)
	for _, kind := range g.Kinds {
		for _, e := range kind.Enumerants {
			if kind.Kind == "Capability" && len(in.Extensions) == 0 && slices.Contains(in.Capabilities, e.Enumerant) {
				extensions = append(extensions, e.Extensions...)
			}
		}
	}
	return extensions
}

// portableExtensions returns those that the grammar names for an operand.
func (g *grammar) portableExtensions() map[string]bool {
	names := map[string]bool{}
	for _, kind := range g.Kinds {
		for _, e := range kind.Enumerants {
			for _, name := range e.Extensions {
				names[name] = isPortable(name)
			}
		}
	}
	maps.DeleteFunc(names, func(_ string, portable bool) bool { return !portable })
	return names
}

const introduction = `# Coverage

<!-- Made by tools/coverage: run go generate ./lower. -->

What each instruction becomes with ` + "`--target spirv`" + `. [mapping.md](mapping.md) defines the forms.
The other targets give builtins a body, or refuse them by name.

| form | meaning |
|---|---|
| native | LLVM's own instructions, intrinsics, types, constants or attributes |
| native in shaders | the same in a shader; a builtin in a kernel, as in llvm-spirv |
| builtin | a call of a declared function |
| convergent builtin | such a call, which LLVM will not move across control flow |
| dropped | a hint that changes no result |
| refused | an error that names the instruction |

A native instruction is a builtin where LLVM cannot say it: on a cooperative matrix, as a conversion with a rounding
mode, saturation or 8-bit floats, as ` + "`OpArrayLength`, and as a kernel's `OpMemoryBarrier`" + `.
`

func generate(folder string) (string, error) {
	g, err := load(folder, "spirv.core")
	if err != nil {
		return "", err
	}
	core, portable, sets := table{}, table{}, table{}
	others := g.portableExtensions()
	vendors := 0
	var refusals []string
	for _, in := range g.Instructions {
		name, form, extensions := strings.TrimPrefix(in.Name, "Op"), coreForm(in), g.extensionsOf(in)
		switch i := slices.IndexFunc(extensions, isPortable); {
		case in.Version != "None":
			core.add(strings.ReplaceAll(in.Class, "_", " "), form, name)
		case i >= 0:
			portable.add(extensions[i], form, name)
			delete(others, extensions[i])
		default:
			vendors++
			if form == refused {
				refusals = append(refusals, in.Name)
			}
		}
	}
	for _, set := range []struct {
		file, name string
		set        builtin.Set
	}{{"extinst.glsl.std.450", "GLSL.std.450", builtin.GLSL}, {"extinst.opencl.std.100", "OpenCL.std", builtin.OpenCL}} {
		extended, err := load(folder, set.file)
		if err != nil {
			return "", err
		}
		for _, in := range extended.Instructions {
			sets.add(set.name, builtinForm(builtin.New(set.set, in.Opcode)), in.Name)
		}
	}
	var page strings.Builder
	page.WriteString(introduction)
	core.write(&page, "SPIR-V 1.6", "class")
	sets.write(&page, "Extended instruction sets", "set")
	portable.write(&page, "KHR and EXT extensions", "extension")
	fmt.Fprintf(&page, "\nThese add only types, storage classes, decorations, built-ins or modes, or have their instructions above:\n%s.\n",
		strings.Join(slices.Sorted(maps.Keys(others)), ", "))
	fmt.Fprintf(&page, "\n## Vendors' extensions\n\nThe grammar has %d more instructions. Each is a builtin if its operands are values, "+
		"types, strings and literals,\nand is otherwise refused by name. These are always refused: %s.\n", vendors, strings.Join(refusals, ", "))
	return page.String(), nil
}
