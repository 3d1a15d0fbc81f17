package optionflag

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
)

// Compiler is the flags for the compiler of a source, in any language.
type Compiler struct{ defines, includeDirs, others []string }

// Add adds -D, -I and --compile-options.
func (c *Compiler) Add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVarP(&c.defines, "define", "D", nil, "define the macro `NAME[=VALUE]` in a source; repeatable")
	flags.StringArrayVarP(&c.includeDirs, "include-dir", "I", nil, "look for a source's included files in `DIR`; repeatable")
	flags.StringArrayVar(&c.others, "compile-options", nil, "give a source's compiler these `OPTIONS`; repeatable")
}

// Options returns them as a compiler takes them.
func (c *Compiler) Options() []string {
	return toolchain.Options(c.defines, c.includeDirs, toolchain.SplitBuildOptions(strings.Join(c.others, " "))...)
}

// Source is all that says how a source becomes SPIR-V.
type Source struct {
	// Entry is that of a source whose compiler has to be told. Each command has its own flag for it.
	Entry string

	compiler      Compiler
	language      string
	environment   string
	openCLOptions string
	producer      toolchain.Producer
}

// Add adds the flags.
func (s *Source) Add(command *cobra.Command) {
	flags := command.Flags()
	s.compiler.Add(command)
	flags.StringVarP(&s.language, "language", "x", "", "the input is in `LANGUAGE`, whatever its name: "+strings.Join(toolchain.Languages, ", "))
	flags.StringVar(&s.environment, "target-env", toolchain.DefaultEnvironment, "the environment `NAME` that a shader's source is compiled for")
	flags.StringVar(&s.openCLOptions, "cl-options", "", "compile `OPTIONS` that only OpenCL C gets")
	Producer(command, &s.producer)
}

// AddWithEntry is Add for a command that keeps every entry point of a module.
func (s *Source) AddWithEntry(command *cobra.Command) {
	command.Flags().StringVar(&s.Entry, "entry", "", "compile the function `NAME[:MODEL]` of an HLSL, Slang or WGSL source")
	s.Add(command)
}

// Compile compiles a file's text in the language that its path shows.
func (s *Source) Compile(ctx context.Context, source toolchain.Source) (toolchain.Output, error) {
	source.IncludeDir, source.Options, source.Entry = filepath.Dir(source.Path), s.compiler.Options(), s.Entry
	return toolchain.Compile(ctx, source, toolchain.Route{
		Language: s.language, Environment: s.environment, Producer: s.producer, OpenCLOptions: toolchain.SplitBuildOptions(s.openCLOptions),
	})
}

// Producer adds --producer.
func Producer(command *cobra.Command, producer *toolchain.Producer) {
	Choice(command, producer, "producer", []string{toolchain.ViaBackend: "backend", toolchain.ViaTranslator: "translator"},
		"OpenCL C goes through LLVM's SPIR-V back end or llvm-spirv (default llvm-spirv if it is installed)")
}
