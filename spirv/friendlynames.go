package spirv

// This file names ids for the disassembler, in the style of spirv-dis.

import (
	"fmt"
	"strconv"
	"strings"
)

// maxDerivedName keeps the names of deeply nested types from growing with their depth.
const maxDerivedName = 256

// idNames gives ids distinct names. An id that it lacks goes by its number.
type idNames map[ID]string

func (n idNames) of(id ID) string {
	if name, found := n[id]; found {
		return name
	}
	return strconv.FormatUint(uint64(id), 10)
}

// friendlyNames needs every instruction to fit the grammar.
func (m *Module) friendlyNames() idNames {
	names := idNames{}
	// nextSuffix has the names that are taken, each with the suffix to try next.
	nextSuffix := map[string]int{}
	for i := range m.Instructions {
		id, wish := m.wishedName(&m.Instructions[i], names)
		if _, named := names[id]; named || wish == "" {
			continue
		}
		wish = sanitizeName(wish)
		name := wish
		for {
			if _, taken := nextSuffix[name]; !taken {
				break
			}
			name = wish + "_" + strconv.Itoa(nextSuffix[wish])
			nextSuffix[wish]++
		}
		names[id], nextSuffix[name] = name, 0
	}
	return names
}

// sanitizeName leaves letters, digits and underscores, and never only digits, which would be another id's number.
func sanitizeName(name string) string {
	clean := []byte(name)
	for i, c := range clean {
		if isLetter, isDigit := 'a' <= c|0x20 && c|0x20 <= 'z', '0' <= c && c <= '9'; !isLetter && !isDigit {
			clean[i] = '_'
		}
	}
	if strings.Trim(name, "0123456789") == "" {
		return "_" + name
	}
	return string(clean)
}

func (m *Module) wishedName(in *Instruction, names idNames) (ID, string) {
	var name string
	switch in.Op {
	case OpName:
		return in.id(0), sanitizeName(in.stringAt(1))
	case OpDecorate:
		if Decoration(in.Operands[1]) == DecorationBuiltIn {
			return in.id(0), builtInName(BuiltIn(in.Operands[2]))
		}
	case OpConstantTrue:
		name = "true"
	case OpConstantFalse:
		name = "false"
	case OpConstant:
		if s := m.literalType(in); s.hasLiterals() {
			name = names.of(in.Type) + "_" + strings.ReplaceAll(s.literalText(in.Operands), "-", "n")
		}
	default:
		name = typeName(in, names)
	}
	if len(name) > maxDerivedName {
		return 0, ""
	}
	return in.Result, name
}

// builtInName gives a built-in of GLSL the name that it has there.
func builtInName(b BuiltIn) string {
	name := b.String()
	switch {
	case b >= BuiltInWorkDim && b <= BuiltInSubgroupLocalInvocationId || b >= BuiltInSubgroupEqMask && b <= BuiltInSubgroupLtMask:
		return name
	case b > BuiltInInstanceIndex && b != BuiltInBaseInstance:
		return ""
	}
	return "gl_" + strings.NewReplacer("Id", "ID", "Workgroup", "WorkGroup").Replace(name)
}

func typeName(in *Instruction, names idNames) string {
	switch in.Op {
	case OpTypeVoid:
		return "void"
	case OpTypeBool, OpTypeInt, OpTypeFloat:
		return scalarTypeName(scalarOf(in))
	case OpTypeVector:
		return fmt.Sprintf("v%d%s", in.Operands[1], names.of(in.id(0)))
	case OpTypeMatrix:
		return fmt.Sprintf("mat%d%s", in.Operands[1], names.of(in.id(0)))
	case OpTypeArray:
		return "_arr_" + names.of(in.id(0)) + "_" + names.of(in.id(1))
	case OpTypeRuntimeArray:
		return "_runtimearr_" + names.of(in.id(0))
	case OpTypePointer:
		return fmt.Sprintf("_ptr_%v_%s", StorageClass(in.Operands[0]), names.of(in.id(1)))
	case OpTypeUntypedPointerKHR:
		return fmt.Sprintf("_ptr_%v", StorageClass(in.Operands[0]))
	case OpTypeStruct:
		return fmt.Sprintf("_struct_%d", in.Result)
	case OpTypeOpaque:
		return "Opaque_" + in.stringAt(0)
	case OpTypePipe:
		return fmt.Sprintf("Pipe%v", AccessQualifier(in.Operands[0]))
	case OpTypeEvent, OpTypeDeviceEvent, OpTypeReserveId, OpTypeQueue, OpTypePipeStorage, OpTypeNamedBarrier:
		return strings.TrimPrefix(in.Op.String(), "OpType")
	default:
		return ""
	}
}

func scalarTypeName(s scalar) string {
	cNames := map[string]string{
		"i8": "char", "u8": "uchar", "i16": "short", "u16": "ushort", "i32": "int", "u32": "uint", "i64": "long", "u64": "ulong",
		"f16": "half", "f32": "float", "f64": "double", "bf16": "bfloat16", "f8e4m3": "fp8e4m3", "f8e5m2": "fp8e5m2",
	}
	if name, found := cNames[s.String()]; found {
		return name
	}
	return s.String()
}
