package openclc

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/spirv"
)

// completeInterfaces lists in each entry point the variables that it reaches:
// the inputs, and from SPIR-V 1.4 on all that are outside functions.
func (e *editor) completeInterfaces(m *spirv.Module) {
	uses := map[spirv.ID][]spirv.ID{}
	var function spirv.ID
	for i := range m.Instructions {
		in := &m.Instructions[i]
		if in.Op == spirv.OpFunction {
			function = in.Result
		}
		isGlobal := func(word uint32) bool { return e.isGlobal(spirv.ID(word)) }
		if function != 0 && slices.ContainsFunc(in.Operands, isGlobal) {
			uses[function] = append(uses[function], e.references(in)...)
		}
	}
	for i := range m.Instructions {
		entry := &m.Instructions[i]
		if entry.Op != spirv.OpEntryPoint {
			continue
		}
		listed, reached := e.references(entry), map[spirv.ID]bool{}
		for work := []spirv.ID{spirv.ID(entry.Operands[1])}; len(work) > 0; work = work[1:] {
			id := work[0]
			if reached[id] {
				continue
			}
			reached[id] = true
			work = append(work, uses[id]...)
			if e.belongsInInterface(e.defs[id]) && !slices.Contains(listed, id) {
				entry.Operands = append(slices.Clip(entry.Operands), uint32(id))
			}
		}
	}
}

func (e *editor) isGlobal(id spirv.ID) bool {
	def := e.defs[id]
	return def.Op == spirv.OpFunction || e.belongsInInterface(def)
}

func (e *editor) belongsInInterface(def spirv.Instruction) bool {
	if def.Op != spirv.OpVariable {
		return false
	}
	class := spirv.StorageClass(def.Operands[0])
	return class == spirv.StorageClassInput || e.version >= version14 && class != spirv.StorageClassFunction
}
