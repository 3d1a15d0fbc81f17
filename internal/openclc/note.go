package openclc

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/spirv"
)

// Note is what a driver is asked about a kernel's source, and SPIR-V has no word for. It travels as JSON in an OpString,
// so it lasts through linking and is part of the format of program binaries.
type Note struct {
	Kernel string `json:"kernel"`
	// These have an item for each argument, as the source spells it.
	Names      []string `json:"names"`
	Types      []string `json:"types"`
	Qualifiers []string `json:"qualifiers"`
	Attributes []string `json:"attributes"`
	// IsUniform says that the workgroup size must divide the grid.
	IsUniform bool `json:"uniform"`
}

const notePrefix = "spirv2ll.kernel "

var (
	kernelHead     = regexp.MustCompile(`(?m)^define [^@\n]*spir_kernel [^@\n]*@"?([^"(\n]+)"?\(.* (#\d+) (.*)\{$`)
	attachment     = regexp.MustCompile(`!(\w+) (!\d+)`)
	numberedLine   = regexp.MustCompile(`(?m)^(?:attributes )?([!#]\d+) = (.*)$`)
	metadataString = regexp.MustCompile(`!"([^"]*)"`)
	metadataNumber = regexp.MustCompile(`i32 (\d+)`)
	hintedType     = regexp.MustCompile(`^!\{(?:<(\d+) x )?(\w+)>? \w+, i32 (\d)`)
	uniformity     = regexp.MustCompile(`"uniform-work-group-size"(="true"| )`)
)

// TakeNotes reads them from the metadata of clang's LLVM IR.
func TakeNotes(ir string) (notes []Note) {
	numbered := map[string]string{}
	for _, line := range numberedLine.FindAllStringSubmatch(ir, -1) {
		numbered[line[1]] = line[2]
	}
	for _, head := range kernelHead.FindAllStringSubmatch(ir, -1) {
		note := Note{Kernel: unescape(head[1]), IsUniform: uniformity.MatchString(numbered[head[2]])}
		for _, attached := range attachment.FindAllStringSubmatch(head[3], -1) {
			switch name, node := attached[1], numbered[attached[2]]; name {
			case "kernel_arg_name":
				note.Names = items(metadataString, node)
			case "kernel_arg_type":
				note.Types = items(metadataString, node)
			case "kernel_arg_type_qual":
				note.Qualifiers = items(metadataString, node)
			case "reqd_work_group_size", "work_group_size_hint", "intel_reqd_sub_group_size":
				note.Attributes = append(note.Attributes, fmt.Sprintf("%s(%s)", name, strings.Join(items(metadataNumber, node), ",")))
			case "vec_type_hint":
				note.Attributes = append(note.Attributes, fmt.Sprintf("%s(%s)", name, spellHint(node)))
			}
		}
		notes = append(notes, note)
	}
	return notes
}

func items(item *regexp.Regexp, node string) (found []string) {
	for _, match := range item.FindAllStringSubmatch(node, -1) {
		found = append(found, unescape(match[1]))
	}
	return found
}

// unescape undoes LLVM's spelling of bytes in hexadecimal.
func unescape(text string) string {
	plain, _ := strconv.Unquote(`"` + strings.ReplaceAll(text, `\`, `\x`) + `"`)
	return plain
}

func spellHint(node string) string {
	match := hintedType.FindStringSubmatch(node)
	if match == nil {
		return ""
	}
	length, scalar, isSigned := match[1], match[2], match[3] == "1"
	integer, isInteger := map[string]string{"i8": "char", "i16": "short", "i32": "int", "i64": "long"}[scalar]
	switch {
	case !isInteger:
		return scalar + length
	case isSigned:
		return integer + length
	}
	return "u" + integer + length
}

// AddNotes returns a module that has them.
func AddNotes(m *spirv.Module, notes []Note) *spirv.Module {
	if len(notes) == 0 {
		return m
	}
	e := newEditor(m)
	var texts []spirv.Instruction
	for _, note := range notes {
		text, _ := json.Marshal(note) // strings cannot fail
		texts = append(texts, e.define(spirv.Instruction{Op: spirv.OpString, Operands: stringWords(notePrefix + string(text))}))
	}
	afterModes := slices.IndexFunc(m.Instructions, func(in spirv.Instruction) bool { return sectionOf(in) >= sectionEntries && !isOfEntries(in.Op) })
	return e.finish(slices.Concat(m.Instructions[:afterModes], texts, m.Instructions[afterModes:]))
}

func isOfEntries(op spirv.Op) bool {
	return op == spirv.OpMemoryModel || op == spirv.OpEntryPoint || op == spirv.OpExecutionMode || op == spirv.OpExecutionModeId
}

// ReadNotes returns a module's notes by their kernels.
func ReadNotes(m *spirv.Module) map[string]Note {
	notes := map[string]Note{}
	for _, in := range m.Instructions {
		if in.Op != spirv.OpString {
			continue
		}
		text, _ := spirv.DecodeString(in.Operands)
		var note Note
		if text, isNote := strings.CutPrefix(text, notePrefix); isNote && json.Unmarshal([]byte(text), &note) == nil {
			notes[note.Kernel] = note
		}
	}
	return notes
}
