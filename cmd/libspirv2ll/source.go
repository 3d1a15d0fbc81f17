//go:build linux

package main

// #include <stdlib.h>
// #include "spirv2ll.h"
import "C"

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/internal/optionflag"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/spirv"
)

//export apiFromSource
func apiFromSource(name *C.char, text C.spirv2ll_bytes, flags **C.char, output *C.spirv2ll_bytes) *C.spirv2ll_error {
	return returningBytes(output, func() ([]byte, error) {
		var how optionflag.Source
		source, command := toolchain.Source{Path: C.GoString(name)}, new(cobra.Command)
		how.AddWithEntry(command)
		command.Flags().BoolVarP(&source.Debug, "debug", "g", false, "")
		var err error
		source.Text, err = bytesOf("the text", text)
		if err := cmp.Or(err, parseFlags(command, flags)); err != nil {
			return nil, err
		}
		if source.Path == "" || len(source.Text) > spirv.MaxModuleBytes {
			return nil, options.Wrong("a source has a name, and at most %d bytes", spirv.MaxModuleBytes)
		}
		out, err := how.Compile(context.Background(), source)
		var m *spirv.Module
		if err == nil {
			m, err = spirv.Parse(out.SPIRV)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source.Path, err)
		}
		return m.Encode(), nil
	})
}
