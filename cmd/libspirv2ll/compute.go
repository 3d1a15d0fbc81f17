//go:build linux

package main

// #include <stdlib.h>
// #include "spirv2ll.h"
import "C"

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"unsafe"

	"github.com/spf13/cobra"
	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/optionflag"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

type program struct {
	*compute.Program
	functions sync.Map // the handle of each kernel
}

// printer is a spirv2ll_printer with its context.
type printer struct {
	function cfunc.Func
	context  uintptr
}

func (p printer) Write(text []byte) (int, error) {
	p.function.Call(p.context, uintptr(unsafe.Pointer(cfunc.CString(string(text)))), uintptr(len(text)))
	return len(text), nil
}

//export apiOpen
func apiOpen(module C.spirv2ll_bytes, flags **C.char, printFunction, printContext C.uintptr_t, result *C.uintptr_t) *C.spirv2ll_error {
	return returning(result, func() (C.uintptr_t, error) {
		o, command := spirv2ll.Options{Target: spirv2ll.TargetCPU}, new(cobra.Command)
		settle, noCache := optionflag.Kernel(command, &o), command.Flags().Bool("no-cache", false, "")
		data, err := arrayOf("the module", (*byte)(module.data), module.size)
		if err := cmp.Or(err, parseFlags(command, flags), settle(), pipeline.Check(&o)); err != nil {
			return 0, err
		}
		choices := compute.Options{
			Specs: o.Specs, CPU: o.CPU, Lanes: o.Lanes, Barrier: o.Barrier, Bounds: o.Bounds, Optimization: o.Optimization,
			Tune: o.Tune, DisablePasses: o.DisablePasses, NoCache: *noCache,
		}
		if printFunction != 0 {
			choices.Output = printer{cfunc.Func(printFunction), uintptr(printContext)}
		}
		return newHandle(&program{Program: compute.NewProgram(data, choices)}), nil
	})
}

//export apiClose
func apiClose(handle C.uintptr_t) *C.spirv2ll_error {
	return guarded(func() error {
		p, err := takeObject[*program]("program", handle)
		if p == nil {
			return err
		}
		err = p.Close()
		for _, function := range p.functions.Range {
			objects.Delete(function)
		}
		return err
	})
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

//export apiCompile
func apiCompile(handle C.uintptr_t, flags **C.char, result *C.uintptr_t) *C.spirv2ll_error {
	return returning(result, func() (C.uintptr_t, error) {
		var o spirv2ll.Options
		command := new(cobra.Command)
		optionflag.Entry(command, &o)
		hasOffset := command.Flags().Bool("global-offset", false, "")
		p, err := objectOf[*program]("program", handle)
		if err := cmp.Or(err, parseFlags(command, flags)); err != nil {
			return 0, err
		}
		entry := compute.Entry{Name: o.Entry, Local: o.Local, GlobalOffset: *hasOffset}
		k, err := p.Compile(context.Background(), entry)
		if err != nil {
			return 0, err
		}
		fresh := newHandle(k)
		function, isOld := p.functions.LoadOrStore(entry, fresh)
		if isOld {
			objects.Delete(fresh)
		}
		return function.(C.uintptr_t), nil
	})
}

//export apiBind
func apiBind(handle C.uintptr_t, first *C.spirv2ll_binding, count C.size_t, result *C.uintptr_t) *C.spirv2ll_error {
	return returning(result, func() (C.uintptr_t, error) {
		k, err := objectOf[*compute.Kernel]("function", handle)
		given, arrayErr := arrayOf("the bindings", first, count)
		if err := cmp.Or(err, arrayErr); err != nil {
			return 0, err
		}
		bindings := make([]compute.Binding, len(given))
		for i := range given {
			bindings[i], err = bindingOf(&given[i])
			if err != nil {
				return 0, fmt.Errorf("item %d of the bindings: %w", i, err)
			}
		}
		call, err := k.Bind(bindings...)
		if err != nil {
			return 0, err
		}
		return newHandle(call), nil
	})
}

func bindingOf(b *C.spirv2ll_binding) (compute.Binding, error) {
	r, err := resourceOf(b)
	switch {
	case b.place == C.SPIRV2LL_NAMED && b.name != nil:
		return compute.Named(C.GoString(b.name), r), err
	case b.place == C.SPIRV2LL_AT:
		return compute.At(uint32(b.set), uint32(b.number), r), err
	case b.place == C.SPIRV2LL_ARGUMENT:
		return compute.Arg(int(b.number), r), err
	case b.place == C.SPIRV2LL_PUSH:
		return compute.Push(r), err
	case b.place == C.SPIRV2LL_SHARED:
		return compute.Shared(int(b.size)), err
	}
	return compute.Binding{}, options.Wrong("it has neither a name nor another place")
}

func resourceOf(b *C.spirv2ll_binding) (compute.Resource, error) {
	if b.elements != nil {
		var elements []compute.Resource
		for _, element := range unsafe.Slice(b.elements, b.element_count) {
			element.elements = nil // arrays do not nest
			r, err := resourceOf(&element)
			if err != nil {
				return r, err
			}
			elements = append(elements, r)
		}
		return compute.Array(elements...), nil
	}
	data, err := arrayOf("its texels", (*byte)(b.data), b.size)
	switch t := b.texture; {
	case t != nil:
		image := compute.Image{
			Format: C.GoString(t.format), Width: uint32(t.width), Height: uint32(t.height), Depth: uint32(t.depth),
			Layers: uint32(t.layers), Levels: uint32(t.levels), Samples: uint32(t.samples), Texels: compute.Buffer(data),
		}
		if b.sampling != nil {
			return image.With(samplerOf(b.sampling)), err
		}
		return image.Resource(), err
	case b.sampling != nil:
		return samplerOf(b.sampling).Resource(), nil
	case b.data == nil && b.size > 0:
		return compute.Local(int(b.size)), nil
	}
	return compute.Buffer(data), nil
}

func samplerOf(s *C.spirv2ll_sampling) compute.Sampler {
	return compute.Sampler{
		Mag: compute.Filter(s.mag), Min: compute.Filter(s.min), Mip: compute.Filter(s.mip),
		Address:      *(*[3]compute.AddressMode)(unsafe.Pointer(&s.address)),
		Unnormalized: s.unnormalized != 0, Compare: compute.CompareOp(s.compare),
		LodBias: float32(s.lod_bias), MinLod: float32(s.min_lod), MaxLod: float32(s.max_lod),
		Border: *(*[4]float32)(unsafe.Pointer(&s.border)),
	}
}

//export apiUnbind
func apiUnbind(handle C.uintptr_t) *C.spirv2ll_error {
	return guarded(func() error {
		_, err := takeObject[*compute.Call]("call", handle)
		return err
	})
}

//export apiRun
func apiRun(handle C.uintptr_t, grid *C.spirv2ll_grid) *C.spirv2ll_error {
	return guarded(func() error {
		call, err := objectOf[*compute.Call]("call", handle)
		if err != nil {
			return err
		}
		if grid == nil || grid.dimensions < 1 || grid.dimensions > 3 {
			return options.Wrong("a grid has 1 to 3 dimensions")
		}
		return call.Dispatch(context.Background(), compute.Launch{
			Groups: (*[3]uint32)(unsafe.Pointer(&grid.groups))[:grid.dimensions],
			Offset: *(*[3]uint64)(unsafe.Pointer(&grid.offset)), Threads: int(grid.threads),
		})
	})
}
