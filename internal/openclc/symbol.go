package openclc

import (
	"strconv"
	"strings"
)

// kind is a class of OpenCL C's types. Its letter stands for it in a signature.
type kind byte

// The kinds. In a signature, n also stands for an integer or a float.
const (
	kindOther   kind = '?'
	kindVoid    kind = 'v'
	kindBool    kind = 'b'
	kindInt     kind = 'i'
	kindFloat   kind = 'f'
	kindPointer kind = 'p'
	kindImage   kind = 'm'
	kindSampler kind = 's'
	kindEvent   kind = 'e'
)

// cType is a type of OpenCL C, without its qualifiers.
type cType struct {
	kind    kind
	bits    uint32 // of a component
	count   uint32 // of components; 1 for a scalar
	signed  bool
	pointee *cType
}

func integer(bits uint32, signed bool) cType {
	return cType{kind: kindInt, bits: bits, count: 1, signed: signed}
}

func float(bits uint32) cType { return cType{kind: kindFloat, bits: bits, count: 1} }

var (
	cVoid = cType{kind: kindVoid}
	cBool = cType{kind: kindBool, count: 1}
	cInt  = integer(32, true)
	cUint = integer(32, false)
)

func (t cType) times(count uint32) cType {
	t.count = count
	return t
}

// numberTypes has the scalars by their names, and codes has those names by Itanium's codes.
var (
	numberTypes = map[string]cType{
		"char": integer(8, true), "uchar": integer(8, false), "short": integer(16, true), "ushort": integer(16, false),
		"int": cInt, "uint": cUint, "long": integer(64, true), "ulong": integer(64, false),
		"half": float(16), "float": float(32), "double": float(64),
	}
	codes = map[string]string{
		"c": "char", "a": "char", "h": "uchar", "s": "short", "t": "ushort", "i": "int", "j": "uint", "l": "long", "m": "ulong",
		"Dh": "half", "f": "float", "d": "double",
	}
)

// demangle splits the Itanium symbol of a free function. It fails on a type that no builtin takes.
func demangle(symbol string) (name string, params []cType, ok bool) {
	d := demangler{rest: symbol}
	if !d.take("_Z") {
		return "", nil, false
	}
	name = d.name()
	if d.rest == "v" {
		return name, nil, true
	}
	for d.rest != "" {
		t := d.next(0)
		if t.kind == kindOther {
			return "", nil, false
		}
		params = append(params, t)
	}
	return name, params, len(params) > 0
}

type demangler struct {
	rest string
	seen []cType // the compound types so far, which later ones abbreviate
}

func (d *demangler) take(prefix string) (found bool) {
	d.rest, found = strings.CutPrefix(d.rest, prefix)
	return found
}

// number reads a length, or gives 0.
func (d *demangler) number() int {
	after := strings.TrimLeft(d.rest, "0123456789")
	n, err := strconv.ParseUint(d.rest[:len(d.rest)-len(after)], 10, 16)
	if err != nil {
		return 0
	}
	d.rest = after
	return int(n)
}

func (d *demangler) name() string {
	length := d.number()
	if length > len(d.rest) {
		return ""
	}
	name := d.rest[:length]
	d.rest = d.rest[length:]
	return name
}

// maxDepth is more than the nesting of any builtin's parameter.
const maxDepth = 8

func (d *demangler) next(depth int) cType {
	for code, name := range codes {
		if d.take(code) {
			return numberTypes[name]
		}
	}
	switch {
	case depth > maxDepth:
		return cType{kind: kindOther}
	case d.take("v"):
		return cVoid
	case d.take("S"):
		return d.substitution()
	}
	t := d.compound(depth + 1)
	d.seen = append(d.seen, t)
	return t
}

func (d *demangler) substitution() cType {
	digits, rest, _ := strings.Cut(d.rest, "_")
	d.rest = rest
	index := uint64(0)
	if digits != "" {
		n, err := strconv.ParseUint(digits, 36, 16)
		if err != nil {
			return cType{kind: kindOther}
		}
		index = n + 1
	}
	if index >= uint64(len(d.seen)) {
		return cType{kind: kindOther}
	}
	return d.seen[index]
}

func (d *demangler) compound(depth int) cType {
	switch {
	case d.take("P"):
		if pointee := d.next(depth); pointee.kind != kindOther {
			return cType{kind: kindPointer, pointee: &pointee}
		}
		return cType{kind: kindOther}
	case d.take("Dv"):
		count := d.number()
		d.take("_")
		return d.next(depth).times(uint32(count))
	case d.take("U7_Atomic"), d.qualifiers():
		return d.next(depth)
	}
	switch name := d.name(); {
	case strings.HasPrefix(name, "ocl_image"):
		return cType{kind: kindImage}
	case name == "ocl_sampler":
		return cType{kind: kindSampler}
	case name == "ocl_event":
		return cType{kind: kindEvent}
	case name == "memory_order", name == "memory_scope":
		return cUint
	}
	return cType{kind: kindOther}
}

// qualifiers skips an address space, volatile and const, and reports whether there were any.
func (d *demangler) qualifiers() bool {
	before := len(d.rest)
	if d.take("U") {
		d.name()
	}
	d.take("V")
	d.take("K")
	return len(d.rest) < before
}
