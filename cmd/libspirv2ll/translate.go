//go:build linux

package main

// #include <stdlib.h>
// #include "spirv2ll.h"
import "C"

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/internal/emit"
	"github.com/spirv2ll/spirv2ll/internal/host/thisbuild"
	"github.com/spirv2ll/spirv2ll/internal/optionflag"
	"github.com/spirv2ll/spirv2ll/spirv"
)

//export apiVersion
func apiVersion(text *C.spirv2ll_bytes) *C.spirv2ll_error {
	return returningBytes(text, func() ([]byte, error) { return []byte(thisbuild.Version()), nil })
}

//export apiTranslate
func apiTranslate(module C.spirv2ll_bytes, flags **C.char, output *C.spirv2ll_bytes) *C.spirv2ll_error {
	return returningBytes(output, func() ([]byte, error) {
		var o spirv2ll.Options
		var format emit.Format
		command := new(cobra.Command)
		optionflag.Choice(command, &format, "emit", emit.Names(), "")
		optionflag.Translation(command, &o)
		optionflag.Entry(command, &o)
		settle := optionflag.Kernel(command, &o)
		if err := parseFlags(command, flags); err != nil {
			return nil, err
		}
		if format == emit.Header && !command.Flags().Changed("target") {
			o.Target = spirv2ll.TargetCPU
		}
		if err := cmp.Or(settle(), format.Check(&o)); err != nil {
			return nil, err
		}
		m, err := parseModule(module)
		if err != nil {
			return nil, err
		}
		return format.Render(context.Background(), m, o, nil)
	})
}

//export apiReflect
func apiReflect(module C.spirv2ll_bytes, flags **C.char, output *C.spirv2ll_bytes) *C.spirv2ll_error {
	return returningBytes(output, func() ([]byte, error) {
		var o spirv.ReflectOptions
		command := new(cobra.Command)
		command.Flags().StringVar(&o.Entry, "entry", "", "")
		optionflag.Spec(command, &o.Specs)
		if err := parseFlags(command, flags); err != nil {
			return nil, err
		}
		m, err := parseModule(module)
		if err != nil {
			return nil, err
		}
		properties, err := m.Reflect(o)
		if err != nil {
			return nil, err
		}
		return json.Marshal(properties)
	})
}

//export apiLink
func apiLink(first *C.spirv2ll_bytes, count C.size_t, flags **C.char, output *C.spirv2ll_bytes) *C.spirv2ll_error {
	return returningBytes(output, func() ([]byte, error) {
		var o spirv.LinkOptions
		command := new(cobra.Command)
		command.Flags().BoolVar(&o.KeepUnresolved, "keep-unresolved", false, "")
		inputs, err := arrayOf("the modules", first, count)
		if err := cmp.Or(err, parseFlags(command, flags)); err != nil {
			return nil, err
		}
		modules := make([]*spirv.Module, len(inputs))
		for i, input := range inputs {
			modules[i], err = parseModule(input)
			if err != nil {
				return nil, fmt.Errorf("module %d: %w", i+1, err)
			}
		}
		linked, err := o.Link(modules...)
		if err != nil {
			return nil, err
		}
		return linked.Encode(), nil
	})
}
