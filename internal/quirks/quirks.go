// Package quirks rewrites what llvm-spirv writes and reads back, but SPIR-V does not allow or we do not know.
package quirks

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/spirv"
)

// Remove returns a module that means the same as m, which need not have passed Check.
func Remove(m *spirv.Module) *spirv.Module {
	code := slices.DeleteFunc(joinContinued(m.Instructions), isInternalLinkage)
	blankImports(code)
	return &spirv.Module{Version: m.Version, Generator: m.Generator, Bound: m.Bound, Instructions: delayConstants(code)}
}

// isInternalLinkage finds a private number of llvm-spirv's, which says the same as no decoration.
func isInternalLinkage(in spirv.Instruction) bool {
	const internal = 0x7ffffffe
	return in.Op == spirv.OpDecorate && len(in.Operands) > 2 &&
		spirv.Decoration(in.Operands[1]) == spirv.DecorationLinkageAttributes && in.Operands[len(in.Operands)-1] == internal
}

// blankImports makes each debug record of a `using` or of a module say nothing, since we keep none.
// llvm-spirv gives the first an operand too many, and the second a literal in place of an id.
func blankImports(code []spirv.Instruction) {
	const debugInfoNone, debugImportedEntity, debugModule = 0, 34, 36
	var set spirv.ID
	for i, in := range code {
		if in.Op == spirv.OpExtInstImport {
			if name, _ := spirv.DecodeString(in.Operands); name == "OpenCL.DebugInfo.100" {
				set = in.Result
			}
		}
		if in.Op == spirv.OpExtInst && len(in.Operands) > 1 && spirv.ID(in.Operands[0]) == set &&
			(in.Operands[1] == debugImportedEntity || in.Operands[1] == debugModule) {
			code[i].Operands = []uint32{uint32(set), debugInfoNone}
		}
	}
}

// continuations has the instruction of SPV_INTEL_long_composites that goes on from each.
var continuations = map[spirv.Op]spirv.Op{
	spirv.OpTypeStruct:            spirv.OpTypeStructContinuedINTEL,
	spirv.OpConstantComposite:     spirv.OpConstantCompositeContinuedINTEL,
	spirv.OpSpecConstantComposite: spirv.OpSpecConstantCompositeContinuedINTEL,
}

// joinContinued makes instructions that may be too long to encode.
func joinContinued(code []spirv.Instruction) []spirv.Instruction {
	joined := make([]spirv.Instruction, 0, len(code))
	for _, in := range code {
		if last := len(joined) - 1; last >= 0 && in.Op != spirv.OpNop && continuations[joined[last].Op] == in.Op {
			joined[last].Operands = append(joined[last].Operands, in.Operands...)
			continue
		}
		in.Operands = slices.Clip(in.Operands)
		joined = append(joined, in)
	}
	return joined
}

// delayConstants moves each declaration behind the constants that it is made of.
// llvm-spirv writes those that hold a function's address, or a part of a constant expression, too early.
func delayConstants(code []spirv.Instruction) []spirv.Instruction {
	end := slices.IndexFunc(code, func(in spirv.Instruction) bool { return in.Op == spirv.OpFunction })
	if end < 0 || !slices.ContainsFunc(code[:end], func(in spirv.Instruction) bool {
		return in.Op == spirv.OpConstantFunctionPointerINTEL || in.Op == spirv.OpSpecConstantOp
	}) {
		return code
	}
	missing := map[uint32]bool{}
	for _, in := range code[:end] {
		missing[uint32(in.Result)] = in.Type != 0
	}
	const maxDepth = 16 // beyond which Check says what is out of order
	var placed []spirv.Instruction
	waiting := code[:end]
	for range maxDepth {
		var late []spirv.Instruction
		for _, in := range waiting {
			if slices.ContainsFunc(ingredients(in), func(id uint32) bool { return missing[id] }) {
				late = append(late, in)
			} else {
				placed, missing[uint32(in.Result)] = append(placed, in), false
			}
		}
		waiting = late
	}
	return slices.Concat(placed, waiting, code[end:])
}

// ingredients returns the ids of what a constant or a variable is made of.
func ingredients(in spirv.Instruction) []uint32 {
	switch in.Op {
	case spirv.OpConstantComposite, spirv.OpSpecConstantComposite:
		return in.Operands
	case spirv.OpSpecConstantOp:
		return operationIDs(in.Operands)
	case spirv.OpVariable:
		return in.Operands[min(1, len(in.Operands)):]
	}
	return nil
}

// operationIDs takes the words of an OpSpecConstantOp, and leaves out the opcode and any literals.
func operationIDs(words []uint32) []uint32 {
	if len(words) == 0 {
		return nil
	}
	switch spirv.Op(words[0]) {
	case spirv.OpCompositeExtract:
		return words[1:min(2, len(words))]
	case spirv.OpCompositeInsert, spirv.OpVectorShuffle:
		return words[1:min(3, len(words))]
	}
	return words[1:]
}
