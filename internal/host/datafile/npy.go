package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"golang.org/x/text/encoding/charmap"
)

const (
	npyMagic       = "\x93NUMPY"
	maxHeaderBytes = 1 << 20
)

// dtype is NumPy's name for a type, without the byte order.
func (t Type) dtype() string { return t.String()[:1] + strconv.Itoa(t.Size()) }

// splitNPY returns a file's header, and the data after it.
func splitNPY(file []byte) (header map[string]any, data []byte, err error) {
	rest, ok := bytes.CutPrefix(file, []byte(npyMagic))
	if !ok || len(rest) < 6 {
		return nil, nil, errors.New("not a .npy file")
	}
	version, lengthType := rest[0], U32
	if version < 1 || version > 3 {
		return nil, nil, fmt.Errorf(".npy version %d is not supported", version)
	}
	if version == 1 {
		lengthType = U16
	}
	length, rest := lengthType.Load(rest[2:]), rest[2+lengthType.Size():]
	switch {
	case length > uint64(len(rest)):
		return nil, nil, errors.New("the .npy header is cut short")
	case length > maxHeaderBytes:
		return nil, nil, fmt.Errorf("a .npy header has at most %d bytes", maxHeaderBytes)
	}
	text := rest[:length]
	if version < 3 {
		text, _ = charmap.ISO8859_1.NewDecoder().Bytes(text) // every byte is a character
	}
	value, err := (&literal{string(text)}).value(0)
	header, _ = value.(map[string]any)
	return header, rest[length:], err
}

// DecodeNPY reads a NumPy file of numbers or booleans in either byte order, and in C or Fortran order.
// The result may share data's memory.
func DecodeNPY(data []byte) (Array, error) {
	header, data, err := splitNPY(data)
	if err != nil {
		return Array{}, err
	}
	f, size, err := parseField(header["descr"], header["shape"])
	switch {
	case err != nil:
		return Array{}, err
	case f.Type == 0:
		return Array{}, errors.New("a .npy file of records is not supported here; use integers or floats")
	case size != len(data):
		return Array{}, fmt.Errorf("the .npy shape %v does not match its %d bytes of %v", f.Shape, len(data), f.Type)
	}
	if header["fortran_order"] == true && len(f.Shape) > 1 {
		data = inCOrder(data, f.Size, f.Shape)
	}
	if f.IsBigEndian {
		data = slices.Clone(data)
		for value := range slices.Chunk(data, f.Size) {
			slices.Reverse(value)
		}
	}
	return Array{Type: f.Type, Shape: f.Shape, Data: data, Meaning: f.Meaning}, nil
}

// inCOrder returns the data of an array whose first dimension varies fastest, with the last doing so.
func inCOrder(data []byte, size int, shape []int) []byte {
	shape = slices.DeleteFunc(slices.Clone(shape), func(extent int) bool { return extent == 1 })
	out := make([]byte, len(data))
	for i := range len(out) / size {
		to, rest := 0, i
		for _, extent := range shape {
			to, rest = to*extent+rest%extent, rest/extent
		}
		copy(out[to*size:][:size], data[i*size:])
	}
	return out
}

// EncodeNPY writes a as a NumPy file.
func EncodeNPY(a Array) []byte {
	return encodeNPY((&Field{Type: a.Type}).appendDescr(nil), a.Shape, a.Data)
}

func encodeNPY(descr []byte, shape []int, data []byte) []byte {
	const alignment = 64
	header := append(appendShape(fmt.Appendf(nil, "{'descr': %s, 'fortran_order': False, 'shape': ", descr), shape), ", }"...)
	start, lengthType := npyMagic+"\x01\x00", U16
	if len(header)+alignment > math.MaxUint16 {
		start, lengthType = npyMagic+"\x02\x00", U32
	}
	for (len(start)+lengthType.Size()+len(header)+1)%alignment != 0 {
		header = append(header, ' ')
	}
	return slices.Concat(lengthType.Append([]byte(start), uint64(len(header)+1)), header, []byte("\n"), data)
}

func appendShape(out []byte, shape []int) []byte {
	out = append(out, '(')
	for _, extent := range shape {
		out = fmt.Appendf(out, "%d,", extent)
	}
	return append(out, ')')
}
