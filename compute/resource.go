package compute

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
)

// Resource is memory or a value that can be bound to a parameter.
type Resource struct {
	kind     Kind
	data     []byte
	scalar   reflect.Kind // what a Value is made of, if that is one kind of number
	size     int          // of Local
	elements []Resource   // not nil for an Array
	image    *abi.Image
	sampler  *abi.Sampler
	err      error // reported by Bind
}

// Buffer lets a kernel use the memory of s, without a copy. T must hold no
// pointers, and be laid out as the kernel expects. A nil slice is a null pointer.
func Buffer[T any](s []T) Resource {
	t := reflect.TypeFor[T]()
	data := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(t.Size()))
	return Resource{kind: KindBuffer, data: data, err: checkPlain(t)}
}

// Value is an argument or push constants: a number, an array as a vector, or a
// struct laid out as the kernel expects.
func Value[T any](v T) Resource {
	r, t := Buffer([]T{v}), reflect.TypeFor[T]()
	for t.Kind() == reflect.Array {
		t = t.Elem()
	}
	r.kind, r.scalar = KindValue, t.Kind()
	return r
}

// Local is workgroup memory of a size that the kernel leaves open.
func Local(bytes int) Resource { return Resource{kind: KindLocal, size: bytes} }

// Array is a descriptor array.
func Array(elements ...Resource) Resource {
	return Resource{elements: append([]Resource{}, elements...)}
}

// Address returns where a Buffer is, for a shader that reads addresses from
// memory. The buffer must also be bound, if only by [Indirect].
func (r Resource) Address() uint64 {
	var pins runtime.Pinner // a stack moves as it grows, and what can be pinned is not on one
	defer pins.Unpin()
	return uint64(pin(&pins, unsafe.SliceData(r.data)))
}

// checkPlain refuses types whose bits a kernel must not see or set.
func checkPlain(t reflect.Type) error {
	switch kind := t.Kind(); {
	case kind == reflect.Array:
		return checkPlain(t.Elem())
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if err := checkPlain(field.Type); err != nil {
				return err
			}
		}
	case slices.Contains([]reflect.Kind{reflect.Int, reflect.Uint}, kind):
		return fmt.Errorf("%v has no fixed size; use a type such as int32", t)
	case kind < reflect.Bool || kind > reflect.Complex128:
		return fmt.Errorf("%v is not plain data", t)
	}
	return nil
}
