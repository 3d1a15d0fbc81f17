//go:build linux

package main

// #include <stdlib.h>
// #include "spirv2ll.h"
import "C"

import (
	"cmp"
	"context"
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

// parseOptions reads the flags that programs and pipelines share, with any that the command has already.
func parseOptions(command *cobra.Command, flags **C.char, output printer) (compute.Options, error) {
	o := spirv2ll.Options{Target: spirv2ll.TargetCPU}
	settle, noCache := optionflag.Kernel(command, &o), command.Flags().Bool("no-cache", false, "")
	err := cmp.Or(parseFlags(command, flags), settle(), pipeline.Check(&o))
	choices := optionflag.ForRunning(&o)
	choices.NoCache = *noCache
	if output.function != 0 {
		choices.Output = output
	}
	return choices, err
}

//export apiOpen
func apiOpen(module C.spirv2ll_bytes, flags **C.char, printFunction, printContext C.uintptr_t, result *C.uintptr_t) *C.spirv2ll_error {
	return returning(result, func() (C.uintptr_t, error) {
		data, err := bytesOf("the module", module)
		choices, flagsErr := parseOptions(new(cobra.Command), flags, printer{cfunc.Func(printFunction), uintptr(printContext)})
		if err := cmp.Or(err, flagsErr); err != nil {
			return 0, err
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
		bindings, bindingsErr := bindingsOf(first, count)
		if err := cmp.Or(err, bindingsErr); err != nil {
			return 0, err
		}
		call, err := k.Bind(bindings...)
		if err != nil {
			return 0, err
		}
		return newHandle(call), nil
	})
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
