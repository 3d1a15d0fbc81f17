package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/format"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// newestVulkan is the version that the driver claims. Its extensions are those that its source names.
const newestVulkan = "1.3"

type vulkanWriter struct {
	*registry
	*driver
	claimed []vkFeature
}

func generateVulkan(path, root string) (map[string][]byte, error) {
	r, err := readRegistry(path)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(root, "internal/vulkan")
	d, err := readDriver(dir, "vk")
	if err != nil {
		return nil, err
	}
	w := vulkanWriter{registry: r, driver: d}
	for _, f := range slices.Concat(r.Features, r.Extensions) {
		if f.Kind == "" && f.isOurs() && f.Number <= newestVulkan || f.Kind != "" && d.texts[f.Name] {
			w.claimed = append(w.claimed, f)
		}
	}
	definitions, definitionsErr := w.definitions()
	entries, c, entriesErr := w.entries()
	return map[string][]byte{
		filepath.Join(dir, "vk/vk_gen.go"):                  definitions,
		filepath.Join(dir, "entries_gen.go"):                entries,
		filepath.Join(root, "cmd/libspirv2ll/vulkan_gen.h"): c,
	}, cmp.Or(definitionsErr, entriesErr)
}

func (w vulkanWriter) definitions() ([]byte, error) {
	var constants, results, extensions, queried, formats strings.Builder
	structs := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(w.constants)) {
		switch value := w.values["VK_"+name]; {
		case strings.HasPrefix(name, "ERROR_") && value != "", slices.Contains(strings.Fields("SUCCESS NOT_READY TIMEOUT EVENT_SET EVENT_RESET INCOMPLETE"), name):
			fmt.Fprintf(&constants, "%s Result = %s\n", name, value)
			fmt.Fprintf(&results, "%s: \"VK_%[1]s\",\n", name)
		case value != "":
			fmt.Fprintf(&constants, "%s = %s\n", name, value)
		case w.types["Vk"+name] != nil && w.types["Vk"+name].Category == "struct":
			w.addStruct(structs, w.canonical("Vk"+name))
		}
	}
	isQueried := map[string]bool{}
	for _, f := range w.claimed {
		if f.Kind != "" {
			fmt.Fprintf(&extensions, "%q: %s,\n", f.Name, f.Enums[0].Value)
		}
		for _, t := range f.Types {
			name := w.canonical(t.Name)
			if t := w.types[name]; t != nil && (strings.Contains(t.Extends, "VkPhysicalDeviceFeatures2") || t.Extends == "VkPhysicalDeviceProperties2") {
				isQueried[name] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(isQueried)) {
		w.addStruct(structs, name)
		fmt.Fprintf(&queried, "(*%s)(nil),\n", name[2:])
	}
	for _, e := range w.Enums[slices.IndexFunc(w.Enums, func(e vkEnums) bool { return e.Name == "VkFormat" })].Enums {
		if name := strings.TrimPrefix(e.Name, "VK_FORMAT_"); !strings.HasSuffix(name, "_BLOCK") {
			fmt.Fprintf(&formats, "%s: %q,\n", e.Value, name)
		}
	}
	var types strings.Builder
	for _, name := range slices.Sorted(maps.Keys(structs)) {
		types.WriteString(structs[name])
	}
	return format.Source(fmt.Appendf(nil, notice+`package vk

const (
%s)

var resultNames = map[Result]string{
%s}

// ExtensionVersions has those that the driver names.
var ExtensionVersions = map[string]uint32{
%s}

// FormatNames has the formats that are not compressed.
var FormatNames = map[uint32]string{
%s}

// Queried has the structs of features and properties that the driver's version and extensions have.
var Queried = []Chained{
%s}
%s`, &constants, &results, &extensions, &formats, &queried, &types))
}

func (w vulkanWriter) addStruct(structs map[string]string, name string) {
	if _, isThere := structs[name]; isThere {
		return
	}
	structs[name] = ""
	members := w.types[name].Members
	var code strings.Builder
	fmt.Fprintf(&code, "\ntype %s struct {\n", name[2:])
	for _, m := range members {
		fmt.Fprintf(&code, "%s%s %s\n", strings.ToUpper(m.Inner[:1]), m.Inner[1:], w.goType(m, func(used string) { w.addStruct(structs, used) }))
	}
	code.WriteString("}\n")
	if members[0].Values != "" {
		fmt.Fprintf(&code, "\nfunc (*%s) StructureType() uint32 { return %s }\n", name[2:], w.values[members[0].Values])
	}
	structs[name] = code.String()
}

// entries has all the core's commands, since a loader expects them, and those of extensions that are written.
func (w vulkanWriter) entries() (goCode, cCode []byte, err error) {
	var names, cases, shims, table strings.Builder
	numbers, isNamed, most := map[string]int{}, map[string]bool{}, 0
	for _, f := range w.claimed {
		for _, required := range f.Commands {
			name := cmp.Or(w.commands[required.Name].Alias, required.Name)
			command, function := w.commands[name], w.functions[name[2:]]
			if isNamed[required.Name] || function == nil && f.Kind != "" && numbers[name] == 0 {
				continue
			}
			if numbers[name] == 0 {
				numbers[name], most = len(numbers)+1, max(most, len(command.Params))
				params, args := wordLists(len(command.Params))
				returnsResult := command.Proto.Type == "VkResult"
				fmt.Fprintf(&shims, "static word %s(%s) { return call(%d, %t, (words){%s}); }\n", name[2:], params, numbers[name], returnsResult, args)
				fmt.Fprintf(&table, "    (function)%s,\n", name[2:])
				if function != nil {
					code, err := vulkanCaller(name[2:], function, len(command.Params))
					if err != nil {
						return nil, nil, err
					}
					fmt.Fprintf(&cases, "case %d:\n%s\n", numbers[name], code)
				}
			}
			isNamed[required.Name] = true
			level := cmp.Or(map[string]string{
				"VkInstance": "ofInstance", "VkPhysicalDevice": "ofPhysicalDevice", "VkDevice": "ofDevice", "VkQueue": "ofDevice", "VkCommandBuffer": "ofDevice",
			}[command.Params[0].Type], "global")
			fmt.Fprintf(&names, "%q: {%d, %s, %q},\n", required.Name, numbers[name], level, map[string]string{"device": f.Name}[f.Kind])
		}
	}
	goCode, err = format.Source(fmt.Appendf(nil, notice+`package vulkan

import "github.com/spirv2ll/spirv2ll/internal/vulkan/vk"

// MaxWords is the most arguments that an entry point has.
const MaxWords = %d

var entries = map[string]entry{
%s}

func dispatch(number int, w *[MaxWords]uintptr) (result uintptr, err error) {
switch number {
%sdefault:
err = unimplemented(number)
}
return result, err
}
`, most, &names, &cases))
	return goCode, fmt.Appendf(nil, notice+"%s\nstatic const function functions[] = {\n    NULL,\n%s};\n", &shims, &table), err
}

// vulkanCaller returns the statement that calls a function, and checks its parameters against C's.
func vulkanCaller(name string, f *ast.FuncType, words int) (string, error) {
	var args []string
	n := 0
	for _, t := range typesOf(f.Params) {
		code, taken := t+"(w[%d])", 1
		switch {
		case strings.HasPrefix(t, "[]"):
			code, taken = "vk.Pointer["+t[2:]+"](w[%[2]d]).Slice(uint32(w[%[1]d]))", 2
		case strings.HasPrefix(t, "Room["):
			code, taken = t+"{vk.Pointer[uint32](w[%d]).Get(), vk.Pointer"+t[4:]+"(w[%d])}", 2
		case t[0] == '*' && ast.IsExported(t[1:]):
			code = "find[" + t[1:] + "](vk.Handle(w[%d]))"
		case t[0] == '*':
			code = "vk.Pointer[" + t[1:] + "](w[%d]).Get()"
		case t == "bool":
			code = "uint32(w[%d]) != 0"
		}
		args, n = append(args, fmt.Sprintf(code, []any{n, n + 1}[:taken]...)), n+taken
	}
	if n != words {
		return "", fmt.Errorf("%s takes %d of C's arguments, and vk%[1]s has %[3]d", name, n, words)
	}
	call := name + "(" + strings.Join(args, ", ") + ")"
	switch strings.Join(typesOf(f.Results), " ") {
	case "":
		return call, nil
	case "error":
		return "err = " + call, nil
	}
	return "result = " + call, nil
}
