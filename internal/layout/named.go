package layout

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/strictjson"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
)

// Named is values that go by the names of fields, and so have no bytes until they meet a layout.
type Named struct {
	json    []byte
	records *datafile.Records
}

// IsInline reports whether a source is spelled out in JSON.
func IsInline(source string) bool {
	return strings.HasPrefix(source, "{") || strings.HasPrefix(source, "[")
}

// InJSON returns the values in a text.
func InJSON(text string) *Named { return &Named{json: []byte(text)} }

// JSON returns the text that the values were read from, which is empty for records.
func (n *Named) JSON() string { return string(n.json) }

// ReadNamed returns the values in a JSON file or in a structured .npy file. For any other file it returns nil.
func ReadNamed(name string, data []byte) (*Named, error) {
	switch {
	case datafile.IsJSON(name):
		return &Named{json: data}, nil
	case datafile.HasRecords(data):
		records, err := datafile.DecodeRecords(data)
		return &Named{records: records}, err
	}
	return nil, nil
}

// Fill returns the memory that the values mean in l. addressOf may be nil.
func (l *Layout) Fill(n *Named, addressOf AddressFunc) ([]byte, error) {
	switch {
	case l == nil:
		return nil, errors.New("the module declares no one type to lay it out by; give it numbers of a stated type")
	case n.records != nil:
		return l.fromRecords(n.records)
	}
	return l.FromJSON(n.json, addressOf)
}

// SizeWith returns the size of memory that has so many elements in its run-time array. A layout without one has 1 element.
func (l *Layout) SizeWith(elements int) (int, error) {
	if l == nil {
		return 0, errors.New("the module declares no one type to count elements of")
	}
	if !l.isOpen() && elements != 1 {
		return 0, errors.New("it has no run-time array, and so is 1 element")
	}
	offset, run := 0, l
	for run.isOpen() && run.fields != nil {
		last := run.fields[len(run.fields)-1]
		offset, run = offset+last.offset, last.Layout
	}
	if !run.isOpen() {
		return l.size, nil
	}
	if elements < 0 || elements > (datafile.MaxBytes-offset)/max(run.stride, 1) {
		return 0, fmt.Errorf("it cannot have %d elements", elements)
	}
	return max(l.size, offset+elements*run.stride), nil
}

// fault gets its path on the way out, so that values without one cost no strings.
type fault = strictjson.Error

func faultf(format string, args ...any) *fault { return &fault{Err: fmt.Errorf(format, args...)} }

func inField(name string, f *fault) *fault {
	f.Path = strictjson.Path("").Key(name) + f.Path
	return f
}

func inElement(i int, f *fault) *fault {
	f.Path = strictjson.Path("").Index(i) + f.Path
	return f
}

func rooted(f *fault) error {
	if f == nil {
		return nil
	}
	f.Path = strictjson.Root + f.Path
	return f
}

// builder is memory that grows as values are stored.
type builder struct{ data []byte }

func (b *builder) reach(size int) *fault {
	if size < 0 || size > abi.MaxBufferBytes {
		return faultf("values by name fill at most %d bytes", abi.MaxBufferBytes)
	}
	if size > len(b.data) {
		b.data = append(b.data, make([]byte, size-len(b.data))...)
	}
	return nil
}

func (b *builder) store(scalar *Layout, at int, bits uint64) *fault {
	if err := b.reach(at + scalar.size); err != nil {
		return err
	}
	scalar.stored().Store(b.data[at:], bits)
	return nil
}

// stored returns a scalar's type. One that no file has goes by its bits, and is 0 if no integer has its size.
func (l *Layout) stored() datafile.Type {
	if l.scalar != 0 {
		return l.scalar
	}
	return datafile.ParseType("u" + strconv.Itoa(8*l.size))
}

func (l *Layout) describe() string {
	switch {
	case l.fields != nil:
		return fmt.Sprintf("a struct with the fields %s", strings.Join(l.fieldNames(), ", "))
	case l.element != nil && l.count > 0:
		return fmt.Sprintf("an array of %d", l.count)
	case l.element != nil:
		return "an array"
	case l.isPointer:
		return "an address"
	case l.scalar == 0:
		return "the bits of " + l.name
	}
	return "a number, of type " + l.scalar.String()
}

func (l *Layout) fieldNames() []string {
	names := make([]string, len(l.fields))
	for i, f := range l.fields {
		names[i] = f.name
	}
	return names
}

// isUnnamed reports whether a struct's members have only numbers, as OpenCL's do, or a name that a compiler made up.
func (l *Layout) isUnnamed() bool {
	return l.fields[0].name == "0" || l.fields[0].name == "@data" || l.fields[0].name == "_m0" || l.fields[0].name == "__member0"
}

// isWrapperOf reports whether a field of some name can only belong to what a struct's one member holds.
func (l *Layout) isWrapperOf(name string) bool {
	return len(l.fields) == 1 && l.fields[0].name != name && l.fields[0].hasFields()
}

// claim finds a field, and marks it as given.
func (l *Layout) claim(name string, isGiven []bool) (int, *fault) {
	i := slices.IndexFunc(l.fields, func(f field) bool { return f.name == name })
	switch {
	case i < 0:
		return i, faultf("there is no such field: %s", suggest.NoneOf(name, l.fieldNames()))
	case isGiven[i]:
		return i, faultf("it is given twice")
	}
	isGiven[i] = true
	return i, nil
}

func (l *Layout) checkGiven(isGiven []bool) *fault {
	if i := slices.Index(isGiven, false); i >= 0 {
		return inField(l.fields[i].name, faultf("it is missing, and takes %s", l.fields[i].describe()))
	}
	return nil
}

// items returns a run's elements, or if flat, a matrix's numbers a column at a time.
func (l *Layout) items(flat bool) (element *Layout, count int, offsetOf func(i int) int) {
	if column := l.element; flat {
		return column.element, l.count * column.count, func(i int) int { return i/column.count*l.stride + i%column.count*column.stride }
	}
	return l.element, l.count, func(i int) int { return i * l.stride }
}

// itemsIn counts the items of a run that start within some bytes.
func (l *Layout) itemsIn(bytes int, flat bool) int {
	_, count, _ := l.items(flat)
	switch {
	case l.stride == 0:
		return 0
	case l.isMatrix:
		return count
	case count == 0:
		return (bytes + l.stride - 1) / l.stride
	}
	return min(count, (bytes+l.stride-1)/l.stride)
}

func from(data []byte, offset int) []byte { return data[min(offset, len(data)):] }
