package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
	"github.com/spirv2ll/spirv2ll/spirv"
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

// flagFunc is a flag that a function parses.
type flagFunc struct {
	placeholder string
	set         func(string) error
}

func (f flagFunc) Set(text string) error { return f.set(text) }
func (f flagFunc) Type() string          { return f.placeholder }
func (flagFunc) String() string          { return "" }

// choiceFlag adds a flag whose value is the index of one of names. An empty name cannot be chosen.
func choiceFlag[T ~uint8](command *cobra.Command, value *T, name string, names []string, usage string) {
	choices := slices.DeleteFunc(slices.Clone(names), func(s string) bool { return s == "" })
	command.Flags().Var(flagFunc{"NAME", func(text string) error {
		if !slices.Contains(choices, text) {
			return fmt.Errorf("it is one of %s%s", strings.Join(choices, ", "), suggest.Hint(text, choices))
		}
		*value = T(slices.Index(names, text))
		return nil
	}}, name, strings.Join(choices, "|")+": "+usage)
	// This fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// sizeFlag adds a flag of the form X[,Y[,Z]].
func sizeFlag[T uint32 | uint64](command *cobra.Command, name string, least T, usage string, set func([]T)) {
	command.Flags().Var(flagFunc{"X[,Y[,Z]]", func(text string) error {
		var size []T
		for part := range strings.SplitSeq(text, ",") {
			n, err := strconv.ParseUint(part, 10, 64)
			if err != nil || uint64(T(n)) != n || T(n) < least || len(size) == 3 {
				return fmt.Errorf("it is up to three whole numbers from %d, with commas between", least)
			}
			size = append(size, T(n))
		}
		set(size)
		return nil
	}}, name, usage)
}

// codeFlags adds the flags that shape the code of a CPU kernel.
func codeFlags(command *cobra.Command, o *spirv2ll.Options) {
	command.Flags().IntVar(&o.Lanes, "lanes", 0, "SIMD width and subgroup size on the CPU: `N` is 1, 4, 8, 16, 32 or 64")
	choiceFlag(command, &o.Barrier, "barrier", []string{
		spirv2ll.BarrierConvergent: "convergent", spirv2ll.BarrierSplit: "split", spirv2ll.BarrierYield: "yield",
	}, "what a barrier becomes (default split on the CPU, else convergent)")
}

// moduleFlags adds the flags that translate and run share.
func moduleFlags(command *cobra.Command, o *spirv2ll.Options, in *inputOptions) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.Entry, "entry", "", "only the entry point `NAME[:MODEL]`")
	specFlag(command, &o.Specs)
	sizeFlag(command, "local", 1, "an OpenCL kernel's workgroup size", func(size []uint32) {
		o.Local = [3]uint32{}
		copy(o.Local[:], size)
	})
	flags.StringVar(&o.CPU, "cpu", "", "the processor `NAME`, such as x86-64-v3, sm_90 or gfx942 (default this machine's on the CPU)")
	codeFlags(command, o)
	choiceFlag(command, &o.Bounds, "bounds", []string{
		spirv2ll.BoundsRobust: "robust", spirv2ll.BoundsReport: "report", spirv2ll.BoundsOff: "off",
	}, "what a shader's access out of range does (default robust on the CPU)")
	check := flags.Bool("check", false, "report accesses out of range, divergent barriers, and unwritten or racing workgroup memory")
	command.PreRunE = func(*cobra.Command, []string) error {
		if *check && (o.Bounds == spirv2ll.BoundsRobust || o.Bounds == spirv2ll.BoundsOff) {
			return usagef("--check reports accesses out of range; leave --bounds out, or make it report")
		}
		if *check {
			o.Bounds = spirv2ll.BoundsChecked
		}
		in.lines = in.lines || o.Bounds == spirv2ll.BoundsReport || *check
		return nil
	}
	flags.VarP(flagFunc{"N", func(text string) error {
		level := slices.Index([]string{"0", "1", "2", "3"}, text)
		if level < 0 {
			return errors.New("it is 0, 1, 2 or 3")
		}
		o.Optimization = spirv2ll.O0 + spirv2ll.Optimization(level)
		return nil
	}}, "optimize", "O", "the level of optimisation, -O0 to -O3 (default 2)")
	flags.BoolVar(&in.remarks, "remarks", false, "say where the code needs a gather, a call for each lane or scalar code")
	flags.BoolVar(&in.passes.wantsRemarks, "pass-remarks", false, "say what each pass did to make the code faster")
	passFlags(command, o, &in.passes)
	flags.StringArrayVar(&in.links, "link", nil, "resolve imports from the module in `FILE`; repeatable")
	flags.StringVar(&in.targetEnv, "target-env", toolchain.DefaultEnvironment, "the environment `NAME` that GLSL is compiled for")
	flags.StringVar(&in.buildOptions, "cl-options", "", "the build `OPTIONS` that OpenCL C is compiled with")
	producerFlag(command, &in.producer)
}

func specFlag(command *cobra.Command, values *[]spirv.SpecValue) {
	command.Flags().Var(flagFunc{"ID=[TYPE:]VALUE", func(text string) error {
		key, value, _ := strings.Cut(text, "=")
		if key == "" || value == "" {
			return errors.New("write ID=VALUE or ID=TYPE:VALUE")
		}
		spec := spirv.SpecValue{Key: key, Value: value}
		if scalar, value, typed := strings.Cut(value, ":"); typed {
			spec.Type, spec.Value = scalar, value
		}
		*values = append(*values, spec)
		return nil
	}}, "spec", "set a specialization constant by SpecId or name; repeatable")
}

func producerFlag(command *cobra.Command, producer *toolchain.Producer) {
	choiceFlag(command, producer, "producer", []string{toolchain.ViaBackend: "backend", toolchain.ViaTranslator: "translator"},
		"OpenCL C goes through LLVM's SPIR-V back end or llvm-spirv (default llvm-spirv if it is installed)")
}
