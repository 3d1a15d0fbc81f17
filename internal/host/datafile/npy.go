package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const npyMagic = "\x93NUMPY"

// dtype is NumPy's name for a type, without the byte order.
func (t Type) dtype() string { return t.String()[:1] + strconv.Itoa(t.Size()) }

// DecodeNPY reads a NumPy file of numbers or booleans in either byte order, and in C or Fortran order.
// The result may share data's memory.
func DecodeNPY(data []byte) (Array, error) {
	rest, ok := bytes.CutPrefix(data, []byte(npyMagic))
	if !ok || len(rest) < 6 {
		return Array{}, errors.New("not a .npy file")
	}
	if rest[0] < 1 || rest[0] > 3 {
		return Array{}, fmt.Errorf(".npy version %d is not supported", rest[0])
	}
	lengthType := U32
	if rest[0] == 1 {
		lengthType = U16
	}
	length, rest := lengthType.Load(rest[2:]), rest[2+lengthType.Size():]
	if length > uint64(len(rest)) {
		return Array{}, errors.New("the .npy header is cut short")
	}
	header := strings.NewReplacer(" ", "", `"`, "'").Replace(string(rest[:length]))
	a := Array{Data: rest[length:]}

	descr, _ := between(header, "'descr':'", "'")
	for t := I8; t <= F64; t++ {
		if strings.TrimLeft(descr, "<>|=") == t.dtype() || descr == "|b1" && t == U8 {
			a.Type = t
		}
	}
	if a.Type == 0 {
		return Array{}, fmt.Errorf("the .npy type %q is not supported; use integers or floats", descr)
	}
	if descr == "|b1" {
		a.Meaning = Booleans
	}
	shape, ok := between(header, "'shape':(", ")")
	for extent := range strings.FieldsFuncSeq(shape, func(r rune) bool { return r == ',' }) {
		n, err := strconv.Atoi(strings.TrimSuffix(extent, "L"))
		ok = ok && err == nil
		a.Shape = append(a.Shape, n)
	}
	if size, fits := ShapeBytes(a.Type, a.Shape); !ok || !fits || size != len(a.Data) {
		return Array{}, fmt.Errorf("the .npy shape (%s) does not match its %d bytes of %v", shape, len(a.Data), a.Type)
	}
	if strings.Contains(header, "'fortran_order':True") && len(a.Shape) > 1 {
		a.Data = inCOrder(a)
	}
	if descr[0] == '>' {
		a.Data = slices.Clone(a.Data)
		for value := range slices.Chunk(a.Data, a.Type.Size()) {
			slices.Reverse(value)
		}
	}
	return a, nil
}

// inCOrder returns the data of an array whose first dimension varies fastest, with the last doing so.
func inCOrder(a Array) []byte {
	size, out := a.Type.Size(), make([]byte, len(a.Data))
	for i := range len(out) / size {
		to, rest := 0, i
		for _, extent := range a.Shape {
			to, rest = to*extent+rest%extent, rest/extent
		}
		copy(out[to*size:][:size], a.Data[i*size:])
	}
	return out
}

func between(s, start, end string) (string, bool) {
	_, s, _ = strings.Cut(s, start)
	s, _, ok := strings.Cut(s, end)
	return s, ok
}

// EncodeNPY writes a as a NumPy file.
func EncodeNPY(a Array) []byte {
	header := fmt.Appendf(nil, "{'descr': '<%s', 'fortran_order': False, 'shape': (", a.Type.dtype())
	for _, extent := range a.Shape {
		header = fmt.Appendf(header, "%d,", extent)
	}
	header = append(header, "), }"...)
	const preamble, alignment = len(npyMagic) + 4, 64
	for (preamble+len(header)+1)%alignment != 0 {
		header = append(header, ' ')
	}
	return slices.Concat(U16.Append([]byte(npyMagic+"\x01\x00"), uint64(len(header)+1)), header, []byte("\n"), a.Data)
}
