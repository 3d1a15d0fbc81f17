package analysis

import (
	"math"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Address is a pointer as a sum: Root + Offset + each term, in bytes.
type Address struct {
	Root   *ir.Value
	Offset int64
	Terms  []Term
}

// Term is a signed index times a stride.
type Term struct {
	Index  *ir.Value
	Stride int64
}

// Decompose looks through the GEPs that a pointer was made by.
func Decompose(m *ir.Module, pointer *ir.Value) Address {
	var a Address
	for ; pointer.Op == ir.OpGEP; pointer = pointer.Args[0] {
		a.AddGEP(m, pointer)
	}
	a.Root = pointer
	return a
}

// OffsetWithin returns how far Offset, even a negative one, lies past a multiple of a size.
func (a *Address) OffsetWithin(size int64) int64 { return (a.Offset%size + size) % size }

// RootOf returns the Root of a pointer's Address.
func RootOf(pointer *ir.Value) *ir.Value {
	for pointer.Op == ir.OpGEP {
		pointer = pointer.Args[0]
	}
	return pointer
}

// StepsBack reports whether an index may rightly be negative, as the element of an
// OpPtrAccessChain may. Robust bounds then test only the sum, and otherwise each index too.
func StepsBack(pointer *ir.Value) bool {
	for ; pointer.Op == ir.OpGEP; pointer = pointer.Args[0] {
		if element := pointer.Args[1]; element.Op != ir.OpConst || element.Signed() < 0 {
			return true
		}
	}
	return false
}

// AddGEP adds what one GEP adds to its base.
func (a *Address) AddGEP(m *ir.Module, gep *ir.Value) {
	t := gep.Elem
	a.Terms = slices.Clip(a.Terms)
	for i, index := range gep.Args[1:] {
		if i > 0 && t.Kind == ir.KindStruct {
			a.Offset += m.OffsetOf(t, int(index.Imm))
			t = t.Fields[index.Imm]
			continue
		}
		if i > 0 {
			t = t.Elem
		}
		// A constant that might wrap stays a term, so that bounds tests see it.
		if stride := m.SizeOf(t); index.Op == ir.OpConst && math.Abs(float64(index.Signed())*float64(stride)) < maxConstant {
			a.Offset += index.Signed() * stride
		} else if stride != 0 {
			a.Terms = append(a.Terms, Term{index, stride})
		}
	}
}

// ConstantAt returns the scalar of type t that lies at an offset in a constant, or nil.
func ConstantAt(m *ir.Module, c *ir.Value, offset int64, t *ir.Type) *ir.Value {
	for offset >= 0 && offset+m.SizeOf(t) <= m.SizeOf(c.Type) {
		if c.Is(0) {
			return m.Zero(t)
		}
		if c.Type == t {
			return c
		}
		i := 0
		switch c.Type.Kind {
		case ir.KindStruct:
			for i+1 < len(c.Type.Fields) && m.OffsetOf(c.Type, i+1) <= offset {
				i++
			}
		case ir.KindArray, ir.KindVector:
			i = int(offset / m.SizeOf(c.Type.Elem))
		default:
			return nil
		}
		if i >= c.Type.Count() {
			return nil
		}
		c, offset = m.Member(c, i), offset-m.OffsetOf(c.Type, i)
	}
	return nil
}

// Object is a root with all that is done through the pointers that GEPs make of it.
// If it has no Others, no other access touches it.
type Object struct {
	Root     *ir.Value
	Accesses []Access
	// Others are the instructions that do more with such a pointer: choose, compare, store or pass it.
	Others []*ir.Value
}

// Access is a load, store or atomic, and where it goes.
type Access struct {
	*ir.Value
	Address
}

// Objects returns an Object for each root.
func Objects(f *ir.Func, roots ...*ir.Value) []*Object {
	objects, byRoot := make([]*Object, len(roots)), make(map[*ir.Value]*Object, len(roots))
	for i, root := range roots {
		objects[i] = &Object{Root: root}
		byRoot[root] = objects[i]
	}
	for i := 0; len(roots) > 0 && i < len(f.Blocks); i++ {
		for _, v := range f.Blocks[i].Values {
			for n, arg := range v.Args {
				if arg.Type.Kind != ir.KindPointer || v.Op == ir.OpGEP {
					continue
				}
				switch object := byRoot[RootOf(arg)]; {
				case object == nil:
				case n == 0 && v.Op.IsAccess():
					object.Accesses = append(object.Accesses, Access{v, Decompose(f.Module, arg)})
				default:
					object.Others = append(object.Others, v)
				}
			}
		}
	}
	return objects
}

// Allocas returns an Object for each alloca of f.
func Allocas(f *ir.Func) []*Object {
	return Objects(f, Find(f.Blocks, func(v *ir.Value) bool { return v.Op == ir.OpAlloca })...)
}

// All reports whether the object has nothing but accesses, and holds is true of each.
func (o *Object) All(holds func(Access) bool) bool {
	return len(o.Others) == 0 && !slices.ContainsFunc(o.Accesses, func(a Access) bool { return !holds(a) })
}

// IsPlainAccess reports whether v is a load or a store that is neither atomic nor guarded.
func IsPlainAccess(v *ir.Value) bool {
	return (v.Op == ir.OpLoad || v.Op == ir.OpStore) && v.Order == ir.NotAtomic && v.Guard() == nil
}

// GCD returns the greatest common divisor.
func GCD(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

// StrideWithin returns the largest part of a size that all the strides are multiples of.
func (a *Address) StrideWithin(size int64) int64 {
	for _, term := range a.Terms {
		size = GCD(size, term.Stride)
	}
	return size
}
