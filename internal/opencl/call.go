// Package opencl is an OpenCL 3.0 driver over the engine, without its C entry points.
//
// Each exported function is the API's function of that name after "cl". Its parameters are those of
// C in order, and tools/gendrivers writes the code that converts them from their types: an object for a
// handle, and [List], [Room], [Callback] and [Order] for the runs of parameters that recur. An object
// or an address that it returns takes errcode_ret, and an [Info] the three parameters of a query.
package opencl

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

//go:generate go run ../../tools/gendrivers opencl /usr/include/CL ../..

// Call runs an entry point, given its number and its arguments as words. No panic leaves it.
func Call(entry int, words *[MaxWords]uintptr) (result uintptr) {
	e := &entries[entry]
	a := arguments{words: words[:e.words]}
	defer func() {
		if cause := recover(); cause != nil {
			a.err = internalError(cause)
		}
		switch status := statusOf(a.err); e.returns {
		case returnsStatus:
			result = uintptr(status)
		case returnsWithCode:
			store(pointerTo[cl.Status](words[e.words-1]), status)
		}
	}()
	return dispatch(entry, &a)
}

// entry is the form of an entry point in C.
type entry struct {
	words   int
	returns uint8
}

const (
	returnsStatus = iota
	returnsWithCode
	returnsPlain
)

func internalError(cause any) error {
	return fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
}

// statusOf returns an error's code. An error that is more than a code is shown, since no code can say as much.
func statusOf(err error) cl.Status {
	status, isPlain := err.(cl.Status) //nolint:errorlint // a code that is wrapped has more to say
	if isPlain || err == nil {
		return status
	}
	fmt.Fprintln(os.Stderr, "spirv2ll:", err)
	if status, ok := errors.AsType[cl.Status](err); ok {
		return status
	}
	return cl.OUT_OF_RESOURCES
}

// arguments reads a call's words in order, and keeps the first error.
type arguments struct {
	words []uintptr
	err   error
}

func (a *arguments) word() uintptr {
	word := a.words[0]
	a.words = a.words[1:]
	return word
}

func (a *arguments) fail(err error) {
	if a.err == nil {
		a.err = err
	}
}

// created returns the handle of a new object, which a failed link also has.
func (a *arguments) created(o Object, err error) uintptr {
	a.fail(err)
	return uintptr(handleOf(o))
}

func pointerTo[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

func addressOf[T any](pointer *T) uintptr { return uintptr(unsafe.Pointer(pointer)) }

func readObject[T Object](a *arguments) T {
	o, err := find[T](Handle(a.word()))
	a.fail(err)
	return o
}

// List is a count and an array, in that order.
type List[T any] struct {
	Count uint32
	First *T
}

func readList[T any](a *arguments) List[T] { return List[T]{uint32(a.word()), pointerTo[T](a.word())} }

// isConsistent reports whether the list has both a count and an array, or neither.
func (l List[T]) isConsistent() bool { return (l.Count == 0) == (l.First == nil) }

// items is empty unless the list has both.
func (l List[T]) items() []T { return arrayAt(l.First, l.Count) }

func arrayAt[T any](first *T, count uint32) []T {
	if first == nil {
		return nil
	}
	return unsafe.Slice(first, count)
}

// Room is an array for a function to fill, and where it is to say how many items it has.
type Room[T any] struct {
	List[T]
	Total *uint32
}

func readRoom[T any](a *arguments) Room[T] {
	return Room[T]{readList[T](a), pointerTo[uint32](a.word())}
}

func (r Room[T]) fill(items ...T) error {
	if r.Count == 0 && r.First != nil {
		return cl.INVALID_VALUE
	}
	copy(r.items(), items)
	store(r.Total, uint32(len(items)))
	return nil
}

// store writes a result that the caller may not have asked for.
func store[T any](to *T, value T) {
	if to != nil {
		*to = value
	}
}

// Callback is a C function, and the last argument that it takes.
type Callback struct {
	Function cfunc.Func
	Data     uintptr
}

func readCallback(a *arguments) Callback { return Callback{cfunc.Func(a.word()), a.word()} }

func (c Callback) isConsistent() bool { return c.Function != 0 || c.Data == 0 }

func (c Callback) call(args ...uintptr) {
	if c.Function == 0 {
		return
	}
	hostCalls.Add(1)
	defer hostCalls.Add(-1)
	c.Function.Call(append(args, c.Data)...)
}

// Order is the events that a command waits for, and where its own goes if the caller wants one.
type Order struct {
	After []*Event
	Event *Handle
}

func readOrder(a *arguments) Order {
	list := readList[Handle](a)
	after, err := findAll[*Event](list.items())
	if err != nil || !list.isConsistent() {
		a.fail(cl.INVALID_EVENT_WAIT_LIST)
	}
	return Order{after, pointerTo[Handle](a.word())}
}

// Property is a name or a value in a list that ends at the name 0.
type Property = uint64

// readProperties returns a list by its names, and a copy of it as it is. Only the known names may be in it, once each.
func readProperties(first *Property, invalid cl.Status, known ...Property) (values map[Property]Property, whole []Property, err error) {
	if first == nil {
		return nil, nil, nil
	}
	values = map[Property]Property{}
	for n := 0; ; n += 2 {
		name := unsafe.Slice(first, n+1)[n]
		if name == 0 {
			return values, append(whole, 0), nil
		}
		if _, isRepeated := values[name]; isRepeated || !slices.Contains(known, name) {
			return nil, nil, invalid
		}
		values[name] = unsafe.Slice(first, n+2)[n+1]
		whole = append(whole, name, values[name])
	}
}

// Text is the address of a C string.
type Text uintptr

func (t Text) String() string { return cfunc.String(uintptr(t)) }
