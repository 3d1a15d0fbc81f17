package spirv

import (
	"fmt"
	"strconv"
	"strings"
)

// DisassembleOptions chooses the look of assembly text.
type DisassembleOptions struct {
	// RawIDs writes ids as their numbers, and not as names made from OpName, types and values.
	RawIDs bool
}

// opcodeColumn is where opcodes line up, after any result.
const opcodeColumn = 15

// Disassemble returns the module as the assembly text of SPIRV-Tools. The module need not pass [Module.Check]: only
// an instruction that does not fit the grammar is an error.
func (m *Module) Disassemble(options DisassembleOptions) ([]byte, error) {
	d := disassembler{m: m, text: make([]byte, 0, 48*len(m.Instructions))}
	reader := operandReader{m: m}
	if !options.RawIDs {
		for i := range m.Instructions {
			if _, err := reader.read(&m.Instructions[i]); err != nil {
				return nil, err
			}
		}
		d.names = m.friendlyNames()
	}
	d.text = fmt.Appendf(d.text, "; SPIR-V\n; Version: %s\n; Generator: %d; %d\n; Bound: %d\n; Schema: 0\n",
		versionText(m.Version), m.Generator>>16, m.Generator&0xFFFF, m.Bound)
	for i := range m.Instructions {
		in := &m.Instructions[i]
		operands, err := reader.read(in)
		if err == nil {
			err = d.instruction(in, operands)
		}
		if err != nil {
			return nil, err
		}
	}
	return d.text, nil
}

func versionText(word uint32) string { return fmt.Sprintf("%d.%d", word>>16&0xFF, word>>8&0xFF) }

type disassembler struct {
	m     *Module
	names idNames
	text  []byte
}

func (d *disassembler) instruction(in *Instruction, operands []Operand) *Error {
	info := in.Op.info()
	result := ""
	if info.hasResult {
		result = "%" + d.names.of(in.Result) + " = "
	}
	d.write(strings.Repeat(" ", max(0, opcodeColumn-len(result))), result, info.name)
	if info.hasType {
		d.write(" %", d.names.of(in.Type))
	}
	for _, operand := range operands {
		d.write(" ")
		if err := d.operand(in, operand); err != nil {
			return err
		}
	}
	d.write("\n")
	return nil
}

func (d *disassembler) write(parts ...string) {
	for _, part := range parts {
		d.text = append(d.text, part...)
	}
}

func (d *disassembler) operand(in *Instruction, operand Operand) *Error {
	switch kind, first := operand.Kind, operand.Words[0]; {
	case kind.IsID():
		d.write("%", d.names.of(ID(first)))
	case kind == OperandLiteralString:
		s, _ := DecodeString(operand.Words)
		d.text = appendQuoted(d.text, s)
	case kind == OperandLiteralContextDependentNumber || in.Op == OpSwitch:
		s := d.m.literalType(in)
		if !s.hasLiterals() || len(operand.Words) != literalWords(s.width) {
			return d.m.Errorf(Malformed, in, "a literal does not suit its type")
		}
		d.write(s.literalText(operand.Words))
	case kind == OperandLiteralFloat:
		d.write(scalarF32.literalText(operand.Words))
	case kind == OperandLiteralExtInstInteger:
		set := d.m.setOf(in)
		if set.name == "NonSemantic.DebugPrintf" || set.name == "NonSemantic.DebugBreak" {
			set.grammar = nil // spirv-as only knows their instructions by number.
		}
		d.write(set.grammar.instructionName(first))
	case kind == OperandLiteralSpecConstantOpInteger:
		d.write(strings.TrimPrefix(Op(first).String(), "Op"))
	case kind == OperandLiteralInteger:
		d.text = strconv.AppendUint(d.text, uint64(first), 10)
	default:
		d.write(kind.format(first))
	}
	return nil
}

// literalType returns the type of the number in a constant, or of the cases of an OpSwitch.
func (m *Module) literalType(in *Instruction) scalar {
	if in.Op == OpSwitch {
		in = m.def(in.id(0))
		if in == nil {
			return scalar{}
		}
	}
	return scalarOf(m.def(in.Type))
}
