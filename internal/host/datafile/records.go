package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Field is a part of a record: an array of numbers, or of further records.
type Field struct {
	Name   string
	Offset int
	Shape  []int // empty for one element
	// Size is that of one element.
	Size int

	Type        Type
	Meaning     Meaning
	IsBigEndian bool

	Fields []Field
}

// Load returns the bits of the number at the start of b.
func (f *Field) Load(b []byte) uint64 {
	if !f.IsBigEndian {
		return f.Type.Load(b)
	}
	var bits uint64
	for _, c := range b[:f.Size] {
		bits = bits<<8 | uint64(c)
	}
	return bits
}

// Records is a structured NumPy array. Its Field describes the whole.
type Records struct {
	Field
	Data []byte
}

// HasRecords reports whether data is a .npy file of a structured type.
func HasRecords(data []byte) bool {
	header, _, err := splitNPY(data)
	_, isList := header["descr"].([]any)
	return err == nil && isList
}

// StartsWithRecords is HasRecords for a file, of which it reads only the header.
func StartsWithRecords(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	const preamble = 12
	start, _ := io.ReadAll(io.LimitReader(file, preamble+maxHeaderBytes))
	return HasRecords(start)
}

// DecodeRecords reads a .npy file of a structured type. The result shares data's memory.
func DecodeRecords(data []byte) (*Records, error) {
	header, data, err := splitNPY(data)
	if err != nil {
		return nil, err
	}
	whole, size, err := parseField(header["descr"], header["shape"])
	switch {
	case err != nil:
		return nil, err
	case size != len(data):
		return nil, fmt.Errorf("the .npy shape %v does not match its %d bytes of records, which have %d each", whole.Shape, len(data), whole.Size)
	case header["fortran_order"] == true && len(whole.Shape) > 1:
		data = inCOrder(data, whole.Size, whole.Shape)
	}
	return &Records{whole, data}, nil
}

// parseField also returns the size of all the elements. Padding has neither a Type nor Fields.
func parseField(descr, shape any) (f Field, size int, err error) {
	switch descr := descr.(type) {
	case string:
		err = f.setType(descr)
	case []any:
		err = f.setFields(descr)
	default:
		err = errors.New("the .npy header has no type")
	}
	if err != nil {
		return f, 0, err
	}
	extents, ok := shape.([]any)
	for _, extent := range extents {
		n, isNumber := extent.(int)
		f.Shape, ok = append(f.Shape, n), ok && isNumber
	}
	size, fits := shapeSize(f.Size, f.Shape)
	if !ok || !fits {
		return f, 0, fmt.Errorf("the .npy shape %.60s is no list of sizes, or is too large", fmt.Sprint(shape))
	}
	return f, size, nil
}

func (f *Field) setType(descr string) error {
	name := strings.TrimLeft(descr, "<>|=")
	for t := I8; t <= F64; t++ {
		if name == t.dtype() || name == "b1" && t == U8 {
			f.Type, f.Size, f.IsBigEndian = t, t.Size(), descr[0] == '>'
		}
	}
	if name == "b1" {
		f.Meaning = Booleans
	}
	if digits, isVoid := strings.CutPrefix(name, "V"); isVoid {
		size, _ := strconv.ParseUint(digits, 10, 31)
		f.Size = int(size)
	}
	if f.Size == 0 {
		return fmt.Errorf("the .npy type %.20q is not supported; use integers or floats", descr)
	}
	return nil
}

func (f *Field) setFields(list []any) error {
	seen := map[string]bool{}
	for _, item := range list {
		parts, _ := item.([]any)
		if len(parts) != 2 && len(parts) != 3 {
			return errors.New("a field in the .npy header is not (name, type[, shape])")
		}
		if titled, _ := parts[0].([]any); len(titled) == 2 {
			parts[0] = titled[1]
		}
		name, _ := parts[0].(string)
		member, size, err := parseField(parts[1], append(parts, []any{})[2])
		isPadding := member.Type == 0 && member.Fields == nil
		switch {
		case err != nil:
			return fmt.Errorf("the field %q: %w", name, err)
		case isPadding && name != "":
			return fmt.Errorf("the field %q holds no numbers", name)
		case size > MaxBytes-f.Size:
			return errors.New("the .npy records are too large")
		case seen[name] && !isPadding:
			return fmt.Errorf("the field %q is given twice", name)
		case !isPadding:
			member.Name, member.Offset = name, f.Size
			f.Fields, seen[name] = append(f.Fields, member), true
		}
		f.Size += size
	}
	if f.Fields == nil || f.Size == 0 {
		return errors.New("the .npy records hold no numbers")
	}
	return nil
}

// EncodeRecords writes records that have no padding as a NumPy file.
func EncodeRecords(r *Records) []byte { return encodeNPY(r.appendDescr(nil), r.Shape, r.Data) }

func (f *Field) appendDescr(out []byte) []byte {
	if f.Fields == nil {
		return fmt.Appendf(out, "'<%s'", f.Type.dtype())
	}
	out = append(out, '[')
	for _, member := range f.Fields {
		out = append(member.appendDescr(fmt.Appendf(out, "(%+q, ", member.Name)), ", "...)
		out = append(appendShape(out, member.Shape), "), "...)
	}
	return slices.Concat(bytes.TrimSuffix(out, []byte(", ")), []byte("]"))
}
