package cheader

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/spirv"
)

// cType is a C type with the layout that C gives it.
type cType struct {
	name, dimensions string // as in float and [4][2]
	size, align      uint64
}

func (t cType) declare(name string) string { return t.name + " " + name + t.dimensions }

// arrayOf takes a count of 0 for a flexible array.
func arrayOf(element cType, count uint64) cType {
	length := ""
	if count > 0 {
		length = fmt.Sprint(count)
	}
	return cType{element.name, "[" + length + "]" + element.dimensions, element.size * count, element.align}
}

func (t cType) isFlexible() bool { return strings.HasPrefix(t.dimensions, "[]") }

// unsigned stands for any bits.
func unsigned(bytes uint64) cType {
	if !slices.Contains([]uint64{1, 2, 4, 8}, bytes) {
		return arrayOf(unsigned(1), bytes)
	}
	return cType{name: fmt.Sprintf("uint%d_t", 8*bytes), size: bytes, align: bytes}
}

// scalar takes a name as spirv.DataType has it. Floats that C lacks are their bits.
func scalar(name string, bytes uint64) cType {
	t := unsigned(bytes)
	switch name {
	case "f32":
		t.name = "float"
	case "f64":
		t.name = "double"
	case "i8", "i16", "i32", "i64":
		t.name = t.name[1:]
	}
	return t
}

// typeWriter defines the structs of one kernel.
type typeWriter struct {
	out     *strings.Builder
	prefix  string
	globals namespace
	defined map[string]cType // by name and body
}

func (w *typeWriter) convert(t *spirv.DataType) cType {
	switch t.Kind {
	case spirv.DataScalar:
		return scalar(t.Name, t.Size)
	case spirv.DataVector, spirv.DataStruct:
		return w.padded(t, t.Size)
	case spirv.DataArray:
		return arrayOf(w.strided(t.Element, t.Stride), t.Count)
	case spirv.DataMatrix:
		line, count := *t.Element, t.Count
		if t.RowMajor {
			line.Count, line.Size, count = t.Count, t.Count*line.Element.Size, line.Count
		}
		return arrayOf(w.strided(&line, t.Stride), count)
	}
	return unsigned(t.Size)
}

// strided returns a type of exactly this size, to make an array of.
func (w *typeWriter) strided(t *spirv.DataType, stride uint64) cType {
	if t.Kind == spirv.DataArray || t.Kind == spirv.DataMatrix {
		if plain := w.convert(t); plain.size == stride && stride > 0 {
			return plain
		}
	}
	if element := w.padded(t, stride); element.size == stride {
		return element
	}
	return w.structure("bytes", nil, stride)
}

// padded returns a type that is no array, of at least this size.
func (w *typeWriter) padded(t *spirv.DataType, size uint64) cType {
	name, members := cmp.Or(t.Name, string(t.Kind)), t.Members
	switch t.Kind {
	case spirv.DataStruct:
	case spirv.DataVector:
		name = fmt.Sprintf("%sx%d", t.Element.Name, t.Count)
		for i := range t.Count {
			member := spirv.Member{Name: fmt.Sprintf("s%x", i), Offset: i * t.Element.Size, Type: t.Element}
			if t.Count <= 4 {
				member.Name = "xyzw"[i : i+1]
			}
			members = append(members, member)
		}
	default:
		if plain := w.convert(t); plain.size == size && plain.dimensions == "" {
			return plain
		}
		members = []spirv.Member{{Name: "value", Type: t}}
	}
	if size > t.Size && t.Kind != spirv.DataStruct {
		name = fmt.Sprintf("%s_in%d", name, size)
	}
	return w.structure(strings.TrimPrefix(strings.TrimPrefix(name, "struct."), "type."), members, size)
}

// structure pads the members to their offsets. One that C cannot place there is left as bytes.
func (w *typeWriter) structure(name string, members []spirv.Member, size uint64) cType {
	members = slices.SortedStableFunc(slices.Values(members), func(a, b spirv.Member) int { return cmp.Compare(a.Offset, b.Offset) })
	var body strings.Builder
	var last string // if it is in its place, all are
	var lastOffset, end uint64
	fields, result := namespace{}, cType{align: 1}
	padTo := func(offset uint64) {
		if offset > end {
			fmt.Fprintf(&body, "  uint8_t _pad%d[%d];\n", end, offset-end)
		}
	}
	isOpen := false
	for i, m := range members {
		t, limit := w.convert(m.Type), size
		if i+1 < len(members) {
			limit = min(limit, members[i+1].Offset)
		}
		isLast := i == len(members)-1 && i > 0 && m.Offset > 0 && m.Offset == size
		isOpen = t.isFlexible() && isLast && m.Offset%t.align == 0
		if !isOpen {
			if m.Offset < end || m.Offset >= limit || t.size == 0 {
				continue
			}
			if m.Offset%t.align != 0 || m.Offset+t.size > limit {
				t = arrayOf(unsigned(1), min(t.size, limit-m.Offset))
			}
		}
		padTo(m.Offset)
		field := fields.claim(m.Name, fmt.Sprint("member", i))
		fmt.Fprintf(&body, "  %s;\n", t.declare(field))
		last, lastOffset, end, result.align = field, m.Offset, m.Offset+t.size, max(result.align, t.align)
	}
	if !isOpen {
		padTo(max(size, 1))
	}
	// C rounds the size up, and whoever holds this struct goes by that.
	result.size = (max(size, 1) + result.align - 1) / result.align * result.align
	key := name + "\n" + body.String()
	if known, ok := w.defined[key]; ok {
		return known
	}
	result.name = w.globals.claim(w.prefix+name, "")
	w.defined[key] = result
	if isOpen {
		w.out.WriteString("SPIRV2LL_EXTENSION ")
	}
	fmt.Fprintf(w.out, "typedef struct %s {\n%s} %[1]s;\n", result.name, &body)
	if lastOffset > 0 {
		fmt.Fprintf(w.out, "static_assert(offsetof(%s, %s) == %d, \"layout\");\n", result.name, last, lastOffset)
	}
	w.out.WriteString("\n")
	return result
}
