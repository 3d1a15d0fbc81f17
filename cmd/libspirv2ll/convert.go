//go:build linux

package main

// #include <stdlib.h>
// #include <string.h>
// #include "spirv2ll.h"
import "C"

import (
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/spf13/cobra"
	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/render"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// guarded runs one of the API's functions, and returns its error or its panic as C's.
func guarded(work func() error) (failure *C.spirv2ll_error) {
	var err error
	defer func() { failure = newError(err) }()
	defer pipeline.Recover(&err)
	err = work()
	return nil
}

// newError puts the message in the same allocation.
func newError(err error) *C.spirv2ll_error {
	if err == nil {
		return nil
	}
	whole := C.CBytes(slices.Concat(make([]byte, C.sizeof_spirv2ll_error), []byte(err.Error()), []byte{0}))
	e := (*C.spirv2ll_error)(whole)
	e.kind, e.message = C.SPIRV2LL_FAILED, (*C.char)(unsafe.Add(whole, C.sizeof_spirv2ll_error))
	for cause, kind := range map[error]C.spirv2ll_error_kind{
		spirv2ll.ErrOptions: C.SPIRV2LL_WRONG_CALL, compute.ErrClosed: C.SPIRV2LL_WRONG_CALL, compute.ErrLaunch: C.SPIRV2LL_WRONG_LAUNCH,
		compute.ErrNoLLVM: C.SPIRV2LL_NO_LLVM, compute.ErrTrap: C.SPIRV2LL_TRAPPED, render.ErrInterface: C.SPIRV2LL_WRONG_BINDING,
	} {
		if errors.Is(err, cause) {
			e.kind = kind
		}
	}
	if fault, ok := errors.AsType[*spirv.Error](err); ok {
		e.kind, e.word, e.line = C.SPIRV2LL_MALFORMED+C.spirv2ll_error_kind(fault.Kind), C.uint32_t(fault.Offset), C.uint32_t(fault.Line)
	}
	if found, ok := errors.AsType[*compute.CheckError](err); ok {
		e.kind, e.word, e.line = C.SPIRV2LL_CHECKS_FAILED, C.uint32_t(found.Findings[0].Offset), C.uint32_t(found.Findings[0].Line)
	}
	if _, ok := errors.AsType[*compute.BindingError](err); ok {
		e.kind = C.SPIRV2LL_WRONG_BINDING
	}
	return e
}

// returning stores what work makes. After an error the result is zero.
func returning[T any](result *T, work func() (T, error)) *C.spirv2ll_error {
	return guarded(func() error {
		if result == nil {
			return options.Wrong("the address for the result is null")
		}
		*result = *new(T)
		made, err := work()
		if err == nil {
			*result = made
		}
		return err
	})
}

func returningBytes(result *C.spirv2ll_bytes, work func() ([]byte, error)) *C.spirv2ll_error {
	return returning(result, func() (C.spirv2ll_bytes, error) {
		data, err := work()
		if err != nil {
			return C.spirv2ll_bytes{}, err
		}
		return C.spirv2ll_bytes{data: unsafe.Pointer(C.CString(string(data))), size: C.size_t(len(data))}, nil
	})
}

func arrayOf[T any](what string, first *T, count C.size_t) ([]T, error) {
	if first == nil && count > 0 {
		return nil, options.Wrong("the address of %s is null", what)
	}
	return unsafe.Slice(first, count), nil
}

// bytesOf returns the caller's memory, which is nil if its address is null.
func bytesOf(what string, memory C.spirv2ll_bytes) ([]byte, error) {
	return arrayOf(what, (*byte)(memory.data), memory.size)
}

func parseModule(module C.spirv2ll_bytes) (*spirv.Module, error) {
	data, err := bytesOf("the module", module)
	if err != nil {
		return nil, err
	}
	return spirv.Parse(data)
}

// parseFlags reads a list that ends with null, by the flags that a command has been given.
func parseFlags(command *cobra.Command, list **C.char) error {
	const maxBytes = 2 << 20 // as on a command line
	var words []string
	for left := C.size_t(maxBytes); list != nil && *list != nil; list = (**C.char)(unsafe.Add(unsafe.Pointer(list), unsafe.Sizeof(*list))) {
		length := C.strnlen(*list, left)
		if length == left {
			return options.Wrong("a call's flags have at most %d bytes", maxBytes)
		}
		words, left = append(words, C.GoStringN(*list, C.int(length))), left-length-1
	}
	flags := command.Flags()
	flags.SetOutput(io.Discard)
	if err := flags.Parse(words); err != nil {
		return options.Wrong("%v", err)
	}
	if flags.NArg() > 0 {
		return options.Wrong("%q is not a flag", flags.Arg(0))
	}
	return nil
}

// objects has what C refers to, by numbers that are never used twice.
var (
	objects    sync.Map
	lastObject atomic.Uintptr
)

func newHandle(object any) C.uintptr_t {
	handle := C.uintptr_t(lastObject.Add(1))
	objects.Store(handle, object)
	return handle
}

func objectOf[T any](what string, handle C.uintptr_t) (T, error) {
	value, _ := objects.Load(handle)
	object, ok := value.(T)
	if !ok {
		return object, options.Wrong("the %s is null, has been freed, or is something else", what)
	}
	return object, nil
}

// takeObject ends a handle, which may be null.
func takeObject[T any](what string, handle C.uintptr_t) (object T, err error) {
	if handle != 0 {
		object, err = objectOf[T](what, handle)
	}
	if err == nil {
		objects.Delete(handle)
	}
	return object, err
}
