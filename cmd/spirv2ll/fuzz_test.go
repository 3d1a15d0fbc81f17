package main

import (
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/internal/optionflag"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/renderflag"
)

// FuzzFlags parses a line as llvm-spirv's flags, and as those that the command shares with the C API. It runs nothing.
func FuzzFlags(f *testing.F) {
	f.Add("-r\nk.spv\n--spirv-ext=+all,-SPV_KHR_bit_instructions\n-spec-const\n1:i32:5 2:f16:1\n--spirv-max-version=1.4\n--\n-o")
	f.Add("--target=cpu\n--local\n4,2\n--spec=a=f32:1\n-O3\n--lanes=8\n--check\n--disable-pass=unroll,sink\n-DN=1\n--entry=k:Kernel\n--llvm-version=17")
	f.Add("--format=rgba16f\n--attribute=1=rg8,stride=4,instance\n--blend=one,zero,add\n--stencil=face=back,pass=keep,reference=3\n--depth-bias=1,2,3\n--write=rg")
	f.Fuzz(func(t *testing.T, line string) {
		words := strings.Split(line, "\n")
		if job, err := parseReverse(words); (job == nil) == (err == nil) {
			t.Errorf("%v, %v", job, err)
		}
		var o spirv2ll.Options
		command := new(cobra.Command)
		command.Flags().SetOutput(io.Discard)
		optionflag.Translation(command, &o)
		optionflag.Entry(command, &o)
		new(optionflag.Source).Add(command)
		settle := optionflag.Kernel(command, &o)
		if command.Flags().Parse(words) == nil && settle() == nil {
			_ = pipeline.Check(&o)
		}
		var state renderflag.Flags
		command = new(cobra.Command)
		command.Flags().SetOutput(io.Discard)
		state.Add(command)
		if command.Flags().Parse(words) == nil {
			state.State(1)
		}
	})
}
