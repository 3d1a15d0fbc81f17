// Package openclc is OpenCL C's library of builtins, in SPIR-V's instructions,
// and the list of the extensions that it implements.
package openclc

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/spirv"
)

// Resolve replaces the calls of imported builtins by the instructions that they
// stand for. It takes a module that has passed Check, and returns another such:
// the same one if there are no such calls.
func Resolve(m *spirv.Module) (*spirv.Module, error) {
	imports := importedBuiltins(m)
	if len(imports) == 0 {
		return m, nil
	}
	e := newEditor(m)
	// An import goes with the last of its uses, and a call without a value takes its id with it.
	unused := map[spirv.ID]bool{}
	for id := range imports {
		unused[id] = true
	}
	var code []spirv.Instruction
	var block spirv.ID
	ends := map[spirv.ID]spirv.ID{} // of the blocks that a builtin's branches have split
	for _, in := range m.Instructions {
		if in.Op == spirv.OpLabel {
			block = in.Result
		}
		if in.Op == spirv.OpFunctionCall {
			if c := e.newCall(in, imports[spirv.ID(in.Operands[0])]); c != nil {
				unused[in.Result] = !c.expand()
				code = append(code, c.code...)
				if c.lastBlock != 0 {
					ends[block] = c.lastBlock
				}
				continue
			}
		}
		if !annotates(in) && slices.ContainsFunc(in.Operands, func(word uint32) bool { return unused[spirv.ID(word)] }) {
			for _, id := range e.references(&in) {
				delete(unused, id)
			}
		}
		code = append(code, in)
	}
	redirectPhis(code, ends)
	resolved := e.finish(without(code, unused))
	return resolved, resolved.Check()
}

// redirectPhis has each phi take its value from the end of a predecessor that has been split.
func redirectPhis(code []spirv.Instruction, ends map[spirv.ID]spirv.ID) {
	for i := 0; i < len(code) && len(ends) > 0; i++ {
		if in := &code[i]; in.Op == spirv.OpPhi {
			in.Operands = slices.Clone(in.Operands)
			for pair := range slices.Chunk(in.Operands, 2) {
				if end, isSplit := ends[spirv.ID(pair[1])]; isSplit {
					pair[1] = uint32(end)
				}
			}
		}
	}
}

func importedBuiltins(m *spirv.Module) map[spirv.ID]builtin {
	imports := map[spirv.ID]builtin{}
	for _, in := range m.Instructions {
		if in.Op == spirv.OpFunction || in.Op == spirv.OpMemoryModel && spirv.MemoryModel(in.Operands[1]) != spirv.MemoryModelOpenCL {
			break
		}
		if in.Op == spirv.OpVariable {
			delete(imports, in.Result)
		}
		if in.Op != spirv.OpDecorate || spirv.Decoration(in.Operands[1]) != spirv.DecorationLinkageAttributes ||
			spirv.LinkageType(in.Operands[len(in.Operands)-1]) != spirv.LinkageTypeImport {
			continue
		}
		symbol, _ := spirv.DecodeString(in.Operands[2:])
		if b, found := find(symbol); found {
			imports[spirv.ID(in.Operands[0])] = b
		}
	}
	return imports
}

// annotates reports whether an instruction only says something about its first operand.
func annotates(in spirv.Instruction) bool {
	return in.Op == spirv.OpName || in.Op == spirv.OpDecorate || in.Op == spirv.OpDecorateId || in.Op == spirv.OpDecorateString
}

// without drops the functions among the unused ids, and the annotations of all of them.
func without(code []spirv.Instruction, unused map[spirv.ID]bool) []spirv.Instruction {
	var kept []spirv.Instruction
	dropping := false
	for _, in := range code {
		if in.Op == spirv.OpFunction {
			dropping = unused[in.Result]
		}
		if dropping {
			unused[in.Result] = true
		} else {
			kept = append(kept, in)
		}
		if in.Op == spirv.OpFunctionEnd {
			dropping = false
		}
	}
	return slices.DeleteFunc(kept, func(in spirv.Instruction) bool { return annotates(in) && unused[spirv.ID(in.Operands[0])] })
}
