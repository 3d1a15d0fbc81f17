package spirv

import (
	"fmt"
	"strings"
)

// typeText spells a type briefly for a message, as in "vec4<f32>" or "ptr<Function, u32>".
// The type and those that it uses must fit the grammar.
func (m *Module) typeText(id ID) string { return m.nestedTypeText(id, 3) }

func (m *Module) nestedTypeText(id ID, depth int) string {
	t := m.def(id)
	if s := scalarOf(t); s.op != 0 {
		return s.String()
	}
	if t == nil || !t.Op.isType() || depth == 0 {
		return fmt.Sprintf("%%%d", id)
	}
	inner := func(i int) string { return m.nestedTypeText(t.id(i), depth-1) }
	list := func(from int) string {
		var items []string
		for i := from; i < len(t.Operands); i++ {
			if len(items) == 12 {
				return strings.Join(items, ", ") + ", ..."
			}
			items = append(items, inner(i))
		}
		return strings.Join(items, ", ")
	}
	switch t.Op {
	case OpTypeVoid:
		return "void"
	case OpTypeVector:
		return fmt.Sprintf("vec%d<%s>", t.Operands[1], inner(0))
	case OpTypeMatrix:
		return fmt.Sprintf("mat%d<%s>", t.Operands[1], inner(0))
	case OpTypeArray:
		if length, known := m.constantValue(t.id(1)); known {
			return fmt.Sprintf("array<%s, %d>", inner(0), length)
		}
		return fmt.Sprintf("array<%s, %%%d>", inner(0), t.Operands[1])
	case OpTypeRuntimeArray:
		return fmt.Sprintf("array<%s>", inner(0))
	case OpTypeStruct:
		return "struct{" + list(0) + "}"
	case OpTypePointer:
		return fmt.Sprintf("ptr<%v, %s>", StorageClass(t.Operands[0]), inner(1))
	case OpTypeUntypedPointerKHR:
		return fmt.Sprintf("ptr<%v>", StorageClass(t.Operands[0]))
	case OpTypeFunction:
		return "fn(" + list(1) + ") " + inner(0)
	default:
		return strings.TrimPrefix(t.Op.String(), "OpType")
	}
}

// constantValue returns the bits of a plain integer constant.
func (m *Module) constantValue(id ID) (value uint64, known bool) {
	in := m.def(id)
	if in == nil || in.Op != OpConstant && in.Op != OpConstantNull {
		return 0, false
	}
	s := scalarOf(m.def(in.Type))
	if s.op != OpTypeInt || !s.fitsWord64() {
		return 0, false
	}
	if len(in.Operands) == 0 {
		return 0, true
	}
	return s.fromWords(in.Operands), true
}
