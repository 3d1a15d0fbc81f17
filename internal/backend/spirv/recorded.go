package spirv

import (
	"strings"

	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// recordedTypes has the strings in which llvm-spirv keeps the source's spelling of arguments' types.
// Each is METADATA.KERNEL.LIST, with a comma after each item of the list.
type recordedTypes []string

func readRecordedTypes(m *spirv.Module) (recorded recordedTypes) {
	for i := 0; i < len(m.Instructions) && m.Instructions[i].Op != spirv.OpFunction; i++ {
		if in := &m.Instructions[i]; in.Op == spirv.OpString {
			if text, _ := spirv.DecodeString(in.Operands); strings.HasPrefix(text, "kernel_arg_type") {
				recorded = append(recorded, text)
			}
		}
	}
	return recorded
}

// or returns the recorded items of a kernel's metadata, or derived if there is not one for each argument.
func (r recordedTypes) or(derived []string, metadata string, e *lower.Entry) []string {
	for _, text := range r {
		if list, found := strings.CutPrefix(text, metadata+"."+e.Name+"."); found {
			if items := splitTypes(list); len(items) == len(derived) {
				return items
			}
		}
	}
	return derived
}

// splitTypes passes over the commas between a template's arguments.
func splitTypes(list string) (items []string) {
	depth, start := 0, 0
	for i, c := range list {
		switch {
		case c == '<':
			depth++
		case c == '>':
			depth--
		case c == ',' && depth == 0:
			items, start = append(items, list[start:i]), i+1
		}
	}
	return items
}
