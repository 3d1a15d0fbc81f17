// Package vk has the constants and structs of Vulkan that the driver uses, under their names in C without the prefix.
package vk

import (
	"iter"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/handle"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
)

// Handle is any object's.
type Handle = handle.Handle

// Result is a VkResult. Those that are no errors, such as TIMEOUT, travel as errors too.
type Result int32 //nolint:errname // the API's term, and success is one

func (r Result) Error() string { return resultNames[r] }

// Pointer is one of C's. A member that a call ignores may hold any bits, which Go's collector must not see as a pointer.
type Pointer[T any] uintptr

// Get is nil for a null pointer.
func (p Pointer[T]) Get() *T { return *(**T)(unsafe.Pointer(&p)) }

// Slice is empty for a null pointer.
func (p Pointer[T]) Slice(count uint32) []T {
	if p == 0 || count == 0 {
		return nil
	}
	return unsafe.Slice(p.Get(), count)
}

// Text is a C string.
type Text = Pointer[byte]

// String copies one.
func String(text Text) string { return cfunc.String(uintptr(text)) }

// Chained is a pointer to a struct that starts with its type and pNext.
type Chained interface{ StructureType() uint32 }

type link struct {
	structureType uint32
	next          Pointer[byte]
}

// Chain yields the type and the address of each struct from one on.
func Chain(first Pointer[byte]) iter.Seq2[uint32, Pointer[byte]] {
	return func(yield func(uint32, Pointer[byte]) bool) {
		for at := first; at != 0 && yield(Pointer[link](at).Get().structureType, at); {
			at = Pointer[link](at).Get().next
		}
	}
}

// Find returns the struct of a type in a chain, or nil.
func Find[T any, P interface {
	*T
	Chained
}](first Pointer[byte]) *T {
	for structureType, at := range Chain(first) {
		if structureType == P(nil).StructureType() {
			return Pointer[T](at).Get()
		}
	}
	return nil
}

// FindOrZero returns a struct of zeros if the chain has none, to read defaults from or to write to in vain.
func FindOrZero[T any, P interface {
	*T
	Chained
}](first Pointer[byte]) *T {
	if found := Find[T, P](first); found != nil {
		return found
	}
	return new(T)
}
