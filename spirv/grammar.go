package spirv

// This file has the row types of the generated tables, and the look-ups in them.

import (
	"fmt"
	"sort"
	"strconv"
	"strings"
)

// Op is an opcode.
type Op uint16

type opClass uint8

type opInfo struct {
	op                 Op
	hasType, hasResult bool
	isType, isConstant bool
	class              opClass
	name               string
	aliases            []string
	// operands are those after the type and the result.
	operands []operandSpec
}

// info returns the opcode's row, which is empty for an unknown opcode.
func (op Op) info() *opInfo {
	if int(op) >= len(opRows) {
		return &opTable[0]
	}
	return &opTable[opRows[op]]
}

func (info *opInfo) known() bool { return info.name != "" }

// String returns the opcode's canonical name, as in "OpIAdd".
func (op Op) String() string {
	if info := op.info(); info.known() {
		return info.name
	}
	return fmt.Sprintf("Op(%d)", uint16(op))
}

// Class returns the grammar's class of the opcode, as in "Arithmetic" or "Non-Uniform".
func (op Op) Class() string { return classNames[op.info().class] }

// Ops returns every opcode of the grammar, in order.
func Ops() []Op {
	ops := make([]Op, len(opTable)-1)
	for i := range ops {
		ops[i] = opTable[i+1].op
	}
	return ops
}

type quantifier uint8

const (
	once quantifier = iota
	optional
	repeated
)

type operandSpec struct {
	kind       OperandKind
	quantifier quantifier
}

// OperandKind is one of the grammar's kinds of operand.
type OperandKind uint8

type category uint8

const (
	categoryLiteral category = iota
	categoryID
	categoryValueEnum
	categoryBitEnum
	categoryComposite
)

type kindInfo struct {
	name     string
	category category
	// enumerants are in order of value.
	enumerants []enumerant
}

type enumerant struct {
	value   uint32
	name    string
	aliases []string
	// operands are the parameters that follow the enumerant.
	operands []operandSpec
}

func (k OperandKind) info() *kindInfo {
	if int(k) >= len(kindTable) {
		return &kindTable[0]
	}
	return &kindTable[k]
}

// String returns the grammar's name for the kind.
func (k OperandKind) String() string { return k.info().name }

// IsID reports whether an operand of this kind is an id.
func (k OperandKind) IsID() bool { return k.info().category == categoryID }

func (k OperandKind) enumerant(value uint32) *enumerant {
	all := k.info().enumerants
	if value < uint32(len(all)) && all[value].value == value {
		return &all[value]
	}
	i := sort.Search(len(all), func(i int) bool { return all[i].value >= value })
	if i < len(all) && all[i].value == value {
		return &all[i]
	}
	return nil
}

// format spells a value of an enumeration or a mask. What has no name is a number.
func (k OperandKind) format(value uint32) string {
	if k.info().category != categoryBitEnum || value&(value-1) == 0 {
		if e := k.enumerant(value); e != nil {
			return e.name
		}
		return strconv.FormatUint(uint64(value), 10)
	}
	var names []string
	for rest := value; rest != 0; rest &= rest - 1 {
		names = append(names, k.format(rest&-rest))
	}
	return strings.Join(names, "|")
}

// pairParts returns the two halves of a composite kind.
func (k OperandKind) pairParts() [2]operandSpec {
	switch k {
	case operandPairLiteralIntegerIDRef:
		return [2]operandSpec{{kind: OperandLiteralInteger}, {kind: OperandIDRef}}
	case operandPairIDRefLiteralInteger:
		return [2]operandSpec{{kind: OperandIDRef}, {kind: OperandLiteralInteger}}
	default:
		return [2]operandSpec{{kind: OperandIDRef}, {kind: OperandIDRef}}
	}
}

type extendedSet struct {
	// name ends in a dot when a version number follows it in the import.
	name string
	// instructions are in order of number.
	instructions []extendedInfo
}

type extendedInfo struct {
	number   uint32
	name     string
	operands []operandSpec
}

func findExtendedSet(importName string) *extendedSet {
	for i := range extendedSets {
		set := &extendedSets[i]
		if set.name == importName || strings.HasSuffix(set.name, ".") && strings.HasPrefix(importName, set.name) {
			return set
		}
	}
	return nil
}

// instruction returns nil when the number, or the set itself, is unknown.
func (s *extendedSet) instruction(number uint32) *extendedInfo {
	if s == nil {
		return nil
	}
	all := s.instructions
	i := sort.Search(len(all), func(i int) bool { return all[i].number >= number }) // by index, since a row is costly to copy
	if i < len(all) && all[i].number == number {
		return &all[i]
	}
	return nil
}

func (s *extendedSet) instructionName(number uint32) string {
	if info := s.instruction(number); info != nil {
		return info.name
	}
	return strconv.FormatUint(uint64(number), 10)
}

// isNonSemanticSet reports whether a consumer may ignore the instructions of the set with this import name.
func isNonSemanticSet(name string) bool { return strings.HasPrefix(name, "NonSemantic.") }

// isDebugSet reports whether the set only describes the module, as debug information and reflection do.
func isDebugSet(name string) bool {
	return isNonSemanticSet(name) || name == "DebugInfo" || name == "OpenCL.DebugInfo.100" || name == "SPIRV.debug"
}

func (op Op) isExtInst() bool { return op == OpExtInst || op == OpExtInstWithForwardRefsKHR }

func (op Op) isTerminator() bool {
	switch op {
	case OpBranch, OpBranchConditional, OpSwitch, OpReturn, OpReturnValue, OpKill, OpUnreachable,
		OpTerminateInvocation, OpIgnoreIntersectionKHR, OpTerminateRayKHR, OpEmitMeshTasksEXT, OpAbortKHR:
		return true
	default:
		return false
	}
}

// isType reports whether op defines a type.
func (op Op) isType() bool { return op.info().isType }

// isConstant reports whether op defines a constant or a specialization constant.
func (op Op) isConstant() bool { return op.info().isConstant }

// ExtInstName returns the name of the extended instruction that an OpExtInst
// of a checked module uses, or "" if its set's grammar is not known.
func (m *Module) ExtInstName(in *Instruction) string {
	if !in.Op.isExtInst() || len(in.Operands) < 2 {
		return ""
	}
	if info := m.setOf(in).grammar.instruction(in.Operands[1]); info != nil {
		return info.name
	}
	return ""
}
