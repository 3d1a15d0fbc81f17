package amber

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/conform/internal/harness"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

// dataType is the layout of a buffer's items: scalars, vectors, matrices, structs or texels.
type dataType struct {
	scalar        datafile.Type
	rows, columns int
	columnBytes   int
	format        string // of the items as texels, or empty
	// A STRUCT is one column, whose values are counted from its slot numbered first.
	record *record
	first  int
}

// byteType stands in until a buffer has a type, and after an error.
var byteType = newType(datafile.U8, 1, 1)

// newType lays out a type by the std430 rules.
func newType(scalar datafile.Type, columns, rows int) dataType {
	t := dataType{scalar: scalar, rows: rows, columns: columns, columnBytes: scalar.Size() * rows}
	if rows == 3 {
		t.columnBytes += scalar.Size()
	} else if columns == 1 {
		for _, letter := range "RGBA"[:rows] {
			t.format += fmt.Sprintf("%c%d", letter, 8*scalar.Size())
		}
		t.format += map[byte]string{'i': "_SINT", 'u': "_UINT", 'f': "_SFLOAT"}[scalar.String()[0]]
	}
	return t
}

// std140 pads the columns of a matrix, and the elements of an array, to 16 bytes.
func (t dataType) std140(isArray bool) dataType {
	if t.columns > 1 || isArray {
		t.columnBytes = (t.columnBytes + 15) &^ 15
	}
	return t
}

func (t dataType) itemValues() int { return t.rows * t.columns }
func (t dataType) itemBytes() int  { return t.columnBytes * t.columns }

// hasThreeChannels is false for a vector of three, which is padded.
func (t dataType) hasThreeChannels() bool { return t.format != "" && t.rows == 3 }

// asTexel has only what sizes an image, so that it serves for any type.
func (t dataType) asTexel() *abi.Format {
	return &abi.Format{Name: t.format, TexelLayout: abi.TexelLayout{Bytes: uint32(t.itemBytes())}}
}

// offset is where the value numbered i lies.
func (t dataType) offset(i int) int {
	if t.record != nil {
		return (t.first+i)/t.rows*t.columnBytes + t.record.slots[(t.first+i)%t.rows].offset
	}
	return i/t.rows*t.columnBytes + i%t.rows*t.scalar.Size()
}

// scalarOf is the type of the value numbered i.
func (t dataType) scalarOf(i int) datafile.Type {
	if t.record != nil {
		return t.record.slots[(t.first+i)%t.rows].scalar
	}
	return t.scalar
}

// bytes is the size of the whole items that hold n values.
func (t dataType) bytes(n int) int { return (n + t.itemValues() - 1) / t.itemValues() * t.itemBytes() }

func (t dataType) store(data []byte, values []uint64) {
	for i, bits := range values {
		t.scalarOf(i).Store(data[t.offset(i):], bits)
	}
}

// shape reads the "3" of a vector, or the "3" or "3x2" of a matrix.
func shape(text string, matrix bool) (columns, rows int, ok bool) {
	first, second, oblong := strings.Cut(text, "x")
	if !oblong {
		second = first
	}
	columns, _ = strconv.Atoi(first)
	rows, _ = strconv.Atoi(second)
	ok = min(columns, rows) >= 2 && max(columns, rows) <= 4 && (matrix || !oblong)
	if !matrix {
		columns = 1
	}
	return columns, rows, ok
}

func scalarNamed(name string) datafile.Type {
	if short := map[string]string{"float": "f32", "double": "f64", "float16": "f16", "int": "i32", "uint": "u32"}[name]; short != "" {
		return datafile.ParseType(short)
	}
	if bits, ok := strings.CutPrefix(strings.TrimPrefix(name, "u"), "int"); ok {
		return datafile.ParseType(name[:1] + bits)
	}
	return 0
}

// amberType reads a type of AmberScript, such as vec3<float> or R8G8_UNORM, and its layout.
func (r *reader) amberType() dataType {
	name, isArray := strings.CutSuffix(r.word(), "[]")
	if s := r.structs[name]; s != nil {
		return r.structType(s)
	}
	t := byteType
	outer, inner, composite := strings.Cut(strings.TrimSuffix(name, ">"), "<")
	switch scalar := scalarNamed(inner); {
	case !composite && scalarNamed(name) != 0:
		t = newType(scalarNamed(name), 1, 1)
	case !composite && strings.Contains(name, "_"):
		t = r.texelType(name)
	default:
		size, matrix := strings.CutPrefix(outer, "mat")
		if columns, rows, ok := shape(strings.TrimPrefix(size, "vec"), matrix); ok && scalar != 0 {
			t = newType(scalar, columns, rows)
		} else {
			r.failf("%q is not a data type", name)
		}
	}
	if !r.accept("STD430") && r.accept("STD140") {
		t = t.std140(isArray)
	}
	return t
}

// texelType lays out a format. A script gives each channel's bits in memory
// order, or all of a packed texel as one number.
func (r *reader) texelType(name string) dataType {
	if words := map[string]int{"D16_UNORM_S8_UINT": 1, "D24_UNORM_S8_UINT": 1, "D32_SFLOAT_S8_UINT": 2}[name]; words > 0 {
		return dataType{scalar: datafile.U32, rows: words, columns: 1, columnBytes: 4 * words, format: name}
	}
	format, err := abi.FormatNamed(name)
	if err != nil {
		r.stop(harness.Needs("the texel format %s", name))
		return byteType
	}
	letter, bits := "u", int(max(format.Channels[0].Bits, format.Channels[3].Bits))
	switch {
	case strings.Contains(name, "_PACK"):
		bits = 8 * int(format.Bytes)
	case format.Numeric == abi.Snorm || format.Numeric == abi.Sint:
		letter = "i"
	case format.Numeric == abi.Float || format.Numeric == abi.SmallFloat:
		letter = "f"
	}
	scalar := datafile.ParseType(letter + strconv.Itoa(bits))
	return dataType{scalar: scalar, rows: int(format.Bytes) / scalar.Size(), columns: 1, columnBytes: int(format.Bytes), format: format.Name}
}

// glslType reads a type of VkScript, such as uint8_t, ivec2 or dmat3x2.
func (r *reader) glslType() dataType {
	name := r.word()
	if scalar := scalarNamed(strings.TrimSuffix(name, "_t")); scalar != 0 {
		return newType(scalar, 1, 1)
	}
	prefix, size, matrix := strings.Cut(name, "mat")
	if !matrix {
		prefix, size, _ = strings.Cut(name, "vec")
	}
	if full, short := map[string]string{"": "f32", "d": "f64", "i": "i32", "u": "u32"}[prefix]; short {
		prefix = full
	}
	columns, rows, ok := shape(size, matrix)
	if scalar := datafile.ParseType(prefix); ok && scalar != 0 {
		return newType(scalar, columns, rows)
	}
	r.failf("%q is not a data type", name)
	return byteType
}
