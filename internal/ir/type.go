package ir

import (
	"math/bits"
	"strconv"
	"sync"
	"sync/atomic"
)

// Kind tells the families of types apart.
type Kind uint8

// The kinds of type.
const (
	KindVoid Kind = iota
	KindInt
	KindFloat
	KindPointer
	KindVector
	KindArray
	KindStruct
	// KindOpaque is a target extension type, such as target("spirv.Image", ...).
	KindOpaque
)

// Type is an LLVM type. Types are interned, so == compares them. Scalars and
// vectors are shared by all modules; the others belong to one. Do not modify one.
type Type struct {
	Kind   Kind
	Packed bool     // of a struct
	Bits   int      // of an integer or a float
	Len    int      // of a vector or an array
	Space  int      // address space of a pointer, or of the one that stands for an opaque type
	Elem   *Type    // of a vector or an array
	Fields []*Type  // of a struct; the type parameters of an opaque type
	Params []uint32 // the integer parameters of an opaque type
	Name   string   // of a named struct or an opaque type

	text        string
	size, align int64
	offsets     []int64
}

// The common scalar types.
var (
	Void = &Type{Kind: KindVoid, text: "void"}
	I1   = &Type{Kind: KindInt, Bits: 1, text: "i1"}
	I8   = &Type{Kind: KindInt, Bits: 8, text: "i8"}
	I16  = &Type{Kind: KindInt, Bits: 16, text: "i16"}
	I32  = &Type{Kind: KindInt, Bits: 32, text: "i32"}
	I64  = &Type{Kind: KindInt, Bits: 64, text: "i64"}
	F16  = &Type{Kind: KindFloat, Bits: 16, text: "half"}
	BF16 = &Type{Kind: KindFloat, Bits: 16, text: "bfloat"}
	F32  = &Type{Kind: KindFloat, Bits: 32, text: "float"}
	F64  = &Type{Kind: KindFloat, Bits: 64, text: "double"}
	Ptr  = &Type{Kind: KindPointer, text: "ptr"}
)

type typeKey struct {
	kind Kind
	n    int
	elem *Type
}

type keyedType struct {
	key typeKey
	t   *Type
}

var sharedTypes struct {
	sync.Mutex
	byKey map[typeKey]*keyedType
	// recent spares most look-ups the lock and the map.
	recent [recentTypes]atomic.Pointer[keyedType]
}

const recentTypes = 1 << 11

// slot gives each pointer and each vector of up to 64 ordinary scalars its own place in recent.
func (k typeKey) slot() uint {
	row := 0
	if k.elem != nil {
		row = 9*int(k.elem.Kind) + k.elem.Bits/8
	}
	return uint(64*row+k.n) % recentTypes
}

func shared(key typeKey, create func() *Type) *Type {
	recent := &sharedTypes.recent[key.slot()]
	if found := recent.Load(); found != nil && found.key == key {
		return found.t
	}
	sharedTypes.Lock()
	defer sharedTypes.Unlock()
	found := sharedTypes.byKey[key]
	if found == nil {
		if sharedTypes.byKey == nil {
			sharedTypes.byKey = map[typeKey]*keyedType{}
		}
		found = &keyedType{key, create()}
		sharedTypes.byKey[key] = found
	}
	recent.Store(found)
	return found.t
}

// Int returns the integer type of a width.
func Int(width int) *Type {
	switch width {
	case 1:
		return I1
	case 8:
		return I8
	case 16:
		return I16
	case 32:
		return I32
	case 64:
		return I64
	}
	return shared(typeKey{KindInt, width, nil}, func() *Type {
		return &Type{Kind: KindInt, Bits: width, text: "i" + strconv.Itoa(width)}
	})
}

// Pointer returns the pointer type of an address space.
func Pointer(space int) *Type {
	if space == 0 {
		return Ptr
	}
	return shared(typeKey{KindPointer, space, nil}, func() *Type {
		return &Type{Kind: KindPointer, Space: space, text: "ptr addrspace(" + strconv.Itoa(space) + ")"}
	})
}

// Vector returns the type of n scalars.
func Vector(elem *Type, n int) *Type {
	return shared(typeKey{KindVector, n, elem}, func() *Type {
		return &Type{Kind: KindVector, Len: n, Elem: elem, text: "<" + strconv.Itoa(n) + " x " + elem.text + ">"}
	})
}

// String returns the type as LLVM writes it.
func (t *Type) String() string { return t.text }

// Scalar returns a vector's element type, and any other type itself.
func (t *Type) Scalar() *Type {
	if t.Kind == KindVector {
		return t.Elem
	}
	return t
}

// WithScalar returns the type that has t's shape and the given scalar.
func (t *Type) WithScalar(scalar *Type) *Type {
	if t.Kind == KindVector {
		return Vector(scalar, t.Len)
	}
	return scalar
}

// AsInt returns the integer type with the shape and width of a numeric type.
func (t *Type) AsInt() *Type { return t.WithScalar(Int(t.Scalar().Bits)) }

// IsInt reports whether t is an integer or a vector of them.
func (t *Type) IsInt() bool { return t.Scalar().Kind == KindInt }

// IsOddInt reports whether t is an integer, or a vector of them, of a width that machines do not have.
func (t *Type) IsOddInt() bool {
	s := t.Scalar()
	return s.Kind == KindInt && s != I32 && s != I1 && s != I64 && s != I8 && s != I16
}

// IsFloat reports whether t is a float or a vector of them.
func (t *Type) IsFloat() bool { return t.Scalar().Kind == KindFloat }

// IsPointer reports whether t is a pointer or a vector of them.
func (t *Type) IsPointer() bool { return t.Scalar().Kind == KindPointer }

// IsVector reports whether t is a vector.
func (t *Type) IsVector() bool { return t.Kind == KindVector }

// IsAggregate reports whether t is an array or a struct.
func (t *Type) IsAggregate() bool { return t.Kind == KindArray || t.Kind == KindStruct }

// hasZero reports whether LLVM has a zeroinitializer of t. Where it has none, the printers write undef.
func (t *Type) hasZero() bool {
	return t.Kind != KindOpaque || t.Name != "spirv.Image" && t.Name != "spirv.SignedImage"
}

// Count returns the number of members of a vector or an aggregate, and 1 otherwise.
func (t *Type) Count() int {
	switch t.Kind {
	case KindVector, KindArray:
		return t.Len
	case KindStruct:
		return len(t.Fields)
	}
	return 1
}

// Member returns the type of member i of a vector or an aggregate.
func (t *Type) Member(i int) *Type {
	if t.Kind == KindStruct {
		return t.Fields[i]
	}
	return t.Elem
}

// Array returns the type of n elements.
func (m *Module) Array(elem *Type, n int) *Type {
	return m.intern(&Type{
		Kind: KindArray, Len: n, Elem: elem,
		text: "[" + strconv.Itoa(n) + " x " + elem.text + "]",
		size: m.SizeOf(elem) * int64(n), align: m.AlignOf(elem),
	})
}

// Struct returns the unnamed struct type with these fields.
func (m *Module) Struct(packed bool, fields ...*Type) *Type {
	t := m.newStruct(packed, fields)
	t.text = string(appendStructBody(nil, t, func(t *Type) string { return t.text }))
	return m.intern(t)
}

// NamedStruct returns a new struct type. Its name is made unique.
func (m *Module) NamedStruct(name string, packed bool, fields ...*Type) *Type {
	t := m.newStruct(packed, fields)
	t.Name = m.typeNames.claim(name)
	t.text = string(appendName(nil, '%', t.Name))
	m.structs = append(m.structs, t)
	return t
}

// Opaque returns a target extension type. An LLVM that lacks them reads a
// pointer in the given address space instead.
func (m *Module) Opaque(name string, space int, types []*Type, params ...uint32) *Type {
	text := appendQuoted([]byte("target("), name)
	for _, t := range types {
		text = append(append(text, ", "...), t.text...)
	}
	for _, p := range params {
		text = strconv.AppendUint(append(text, ", "...), uint64(p), 10)
	}
	return m.intern(&Type{Kind: KindOpaque, Name: name, Space: space, Fields: types, Params: params, text: string(text) + ")"})
}

func (m *Module) intern(t *Type) *Type {
	if old := m.types[t.text]; old != nil {
		return old
	}
	m.types[t.text] = t
	return t
}

func (m *Module) newStruct(packed bool, fields []*Type) *Type {
	t := &Type{Kind: KindStruct, Packed: packed, Fields: fields, align: 1, offsets: make([]int64, len(fields))}
	for i, field := range fields {
		if !packed {
			align := m.AlignOf(field)
			t.size, t.align = roundUp(t.size, align), max(t.align, align)
		}
		t.offsets[i] = t.size
		t.size += m.SizeOf(field)
	}
	t.size = roundUp(t.size, t.align)
	return t
}

// SizeOf returns the distance in bytes between two elements of an array of t.
// Scalars and vectors are rounded up to a power of two, as in OpenCL C. As in LLVM, an integer
// of over 64 bits is rounded up to a multiple of those, and a vector of odd integers has no bits between them.
func (m *Module) SizeOf(t *Type) int64 {
	switch t.Kind {
	case KindInt, KindFloat:
		if t.Bits > 64 {
			return roundUp(int64(t.Bits), 64) / 8
		}
		return powerOfTwo(int64(t.Bits+7) / 8)
	case KindPointer, KindOpaque:
		return m.PointerBytes
	case KindVector:
		if t.IsOddInt() {
			return powerOfTwo(int64(t.Elem.Bits*t.Len+7) / 8)
		}
		return powerOfTwo(m.SizeOf(t.Elem) * int64(t.Len))
	}
	return t.size
}

// AlignOf returns the natural alignment of t in bytes.
func (m *Module) AlignOf(t *Type) int64 {
	if t.IsAggregate() {
		return t.align
	}
	if t.Bits > 64 {
		return 8
	}
	return max(1, m.SizeOf(t))
}

// OffsetOf returns where member i of a vector or an aggregate starts, in bytes. It is not for a vector of odd integers.
func (m *Module) OffsetOf(t *Type, i int) int64 {
	if t.Kind == KindStruct {
		return t.offsets[i]
	}
	return m.SizeOf(t.Elem) * int64(i)
}

func roundUp(n, multiple int64) int64 { return (n + multiple - 1) / multiple * multiple }

func powerOfTwo(n int64) int64 { return 1 << bits.Len64(uint64(n-1)) }
