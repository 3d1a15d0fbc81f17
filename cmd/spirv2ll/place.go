package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// origins leads from a word offset in the module that was compiled back to the
// user's file, and to the line if that is assembly text.
type origins struct {
	input string
	// modules are alike but for their offsets. Only a message needs them.
	modules func() (compiled, read *spirv.Module)
}

func originsOf(input string, m *spirv.Module) origins {
	return origins{input, func() (compiled, read *spirv.Module) { return m, m }}
}

// originsOfBytes is for a module that is compiled from bytes: the input's own, or those of linked.
func originsOfBytes(input string, data []byte, linked *spirv.Module) origins {
	return origins{input, sync.OnceValues(func() (compiled, read *spirv.Module) {
		compiled, _ = spirv.Parse(data) // if it fails, there is no instruction to find
		return compiled, cmp.Or(linked, compiled)
	})}
}

// find returns an error without a cause, which has the place.
func (o origins) find(offset uint32) *spirv.Error {
	if compiled, read := o.modules(); compiled != nil {
		if i := slices.IndexFunc(compiled.Instructions, func(in spirv.Instruction) bool { return in.Offset == offset }); i >= 0 {
			return read.Errorf(spirv.Malformed, &read.Instructions[i], "")
		}
	}
	return &spirv.Error{Offset: offset}
}

// placeError corrects the place of a fault in a linked module, and names the input.
func (o origins) placeError(err error) error {
	if fault, ok := errors.AsType[*spirv.Error](err); ok && fault.Offset != 0 {
		if place := o.find(fault.Offset); place.Module != "" {
			place.Kind, place.Cause = fault.Kind, fault.Cause
			err = place
		}
	}
	return inFile(o.input, err)
}

func (o origins) printPassRemark(r spirv2ll.Remark) {
	r.Message = r.Pass + ": " + r.Message
	o.printRemark(r)
}

func (o origins) printRemark(r spirv2ll.Remark) {
	place := fmt.Sprintf("%s:%d", r.File, r.Line)
	if r.Line <= 0 {
		at := o.find(r.Offset)
		file := cmp.Or(at.Module, displayName(o.input))
		place = fmt.Sprintf("%s: word %d", file, at.Offset)
		if at.Line != 0 {
			place = fmt.Sprintf("%s:%d", file, at.Line)
		}
	}
	fmt.Fprintf(stderr, "%s: remark: %s\n", place, r.Message)
}

func (o origins) printFinding(f compute.Finding) {
	here, _ := os.Getwd()
	f.File = strings.TrimPrefix(f.File, here+string(os.PathSeparator))
	if f.Line == 0 {
		at := o.find(f.Offset)
		f.File, f.Line, f.Offset = cmp.Or(at.Module, displayName(o.input)), at.Line, at.Offset
	}
	if f.Line == 0 {
		fmt.Fprintf(stderr, "spirv2ll: %s: %v\n", f.File, f)
	} else {
		fmt.Fprintln(stderr, "spirv2ll:", f)
	}
}
