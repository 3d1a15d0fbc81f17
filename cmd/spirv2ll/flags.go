package main

import (
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/internal/optionflag"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
)

// flagError makes a bad flag wrong usage, and offers the nearest good one.
func flagError(command *cobra.Command, err error) error {
	name, unknown := strings.CutPrefix(err.Error(), "unknown flag: ")
	if !unknown {
		return usageError(err.Error())
	}
	var names []string
	command.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	return usageError(err.Error() + suggest.Hint(name, names))
}

// operands checks that a command has from least to most operands, or any number
// above least if most is negative.
func operands(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return usagef("usage: %s", command.UseLine())
		}
		return nil
	}
}

// moduleFlags adds the flags that translate and run share.
func moduleFlags(command *cobra.Command, o *spirv2ll.Options, in *inputOptions) {
	flags := command.Flags()
	flags.SortFlags = false
	optionflag.Entry(command, o)
	settle := optionflag.Kernel(command, o)
	command.PreRunE = func(*cobra.Command, []string) error {
		err := settle()
		in.Entry = o.Entry
		in.lines = in.lines || options.Reports(o.Bounds)
		return err
	}
	flags.BoolVar(&in.remarks, "remarks", false, "say where the code needs a gather, a call for each lane or scalar code")
	flags.BoolVar(&in.passes.wantsRemarks, "pass-remarks", false, "say what each pass did to make the code faster")
	timeFlag(command, &in.passes)
	in.addLinkFlag(command)
	in.Add(command)
}

func (o *inputOptions) addLinkFlag(command *cobra.Command) {
	command.Flags().StringArrayVar(&o.links, "link", nil, "resolve imports from the module in `FILE`; repeatable")
}

func runningFlags(command *cobra.Command, threads *int, timeout *time.Duration) {
	command.Flags().IntVar(threads, "threads", 0, "use `N` threads (default all cores)")
	command.Flags().DurationVar(timeout, "timeout", 0, "give up after `DURATION`, such as 30s")
}
