// Package optionflag spells the options as flags, for the command and for the C library.
package optionflag

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Func is a flag that a function parses.
type Func struct {
	Placeholder string
	Parse       func(string) error
}

// Set parses the flag's text.
func (f Func) Set(text string) error { return f.Parse(text) }

// Type is what the help shows after the flag's name.
func (f Func) Type() string { return f.Placeholder }

// String is empty, so that the help shows no default.
func (Func) String() string { return "" }

// Choice adds a flag whose value is the index of one of names. An empty name cannot be chosen.
func Choice[T ~uint8](command *cobra.Command, value *T, name string, names []string, usage string) {
	choose(command, name, names, usage, func(index int) { *value = T(index) })
}

func choose(command *cobra.Command, name string, names []string, usage string, set func(index int)) {
	choices := slices.DeleteFunc(slices.Clone(names), func(s string) bool { return s == "" })
	command.Flags().Var(Func{"NAME", func(text string) error {
		if !slices.Contains(choices, text) {
			return fmt.Errorf("it is one of %s%s", strings.Join(choices, ", "), suggest.Hint(text, choices))
		}
		set(slices.Index(names, text))
		return nil
	}}, name, strings.Join(choices, "|")+": "+usage)
	// This fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// Size adds a flag of the form X[,Y[,Z]].
func Size[T uint32 | uint64](command *cobra.Command, name string, least T, usage string, set func([]T)) {
	command.Flags().Var(Func{"X[,Y[,Z]]", func(text string) error {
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

// Code adds the flags that shape the code of a CPU kernel.
func Code(command *cobra.Command, o *spirv2ll.Options) {
	command.Flags().IntVar(&o.Lanes, "lanes", 0, "SIMD width and subgroup size on the CPU: `N` is 1, 4, 8, 16, 32 or 64")
	Choice(command, &o.Barrier, "barrier", []string{
		spirv2ll.BarrierConvergent: "convergent", spirv2ll.BarrierSplit: "split", spirv2ll.BarrierYield: "yield",
	}, "what a barrier becomes (default split on the CPU, else convergent)")
	command.Flags().StringVar(&o.Tune, "tune", "", "shape CPU code for `NAME`: avx512, avx2, sse or neon (default by the processor)")
	command.Flags().StringSliceVar(&o.DisablePasses, "disable-pass", nil, "leave out the optional pass `NAME`; repeatable")
}

// Spec adds --spec.
func Spec(command *cobra.Command, values *[]spirv.SpecValue) {
	command.Flags().Var(Func{"ID=[TYPE:]VALUE", func(text string) error {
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

// Entry adds the flags that pick an entry point.
func Entry(command *cobra.Command, o *spirv2ll.Options) {
	command.Flags().StringVar(&o.Entry, "entry", "", "only the entry point `NAME[:MODEL]`")
	Size(command, "local", 1, "an OpenCL kernel's workgroup size", func(size []uint32) {
		o.Local = [3]uint32{}
		copy(o.Local[:], size)
	})
}

// Kernel adds the flags that translating and running share. settle is to be called once they are parsed.
func Kernel(command *cobra.Command, o *spirv2ll.Options) (settle func() error) {
	flags := command.Flags()
	Spec(command, &o.Specs)
	flags.StringVar(&o.CPU, "cpu", "", "the processor `NAME`, such as x86-64-v3, sm_90 or gfx942 (default this machine's on the CPU)")
	Code(command, o)
	Choice(command, &o.Bounds, "bounds", []string{
		spirv2ll.BoundsRobust: "robust", spirv2ll.BoundsReport: "report", spirv2ll.BoundsOff: "off",
	}, "what a shader's access out of range does (default robust on the CPU)")
	check := flags.Bool("check", false, "report accesses out of range, divergent barriers, and unwritten or racing workgroup memory")
	flags.VarP(Func{"N", func(text string) error {
		level := slices.Index([]string{"0", "1", "2", "3"}, text)
		if level < 0 {
			return errors.New("it is 0, 1, 2 or 3")
		}
		o.Optimization = spirv2ll.O0 + spirv2ll.Optimization(level)
		return nil
	}}, "optimize", "O", "the level of optimisation, -O0 to -O3 (default 2)")
	return func() error {
		if *check && (o.Bounds == spirv2ll.BoundsRobust || o.Bounds == spirv2ll.BoundsOff) {
			return options.Wrong("--check reports accesses out of range; leave --bounds out, or make it report")
		}
		if *check {
			o.Bounds = spirv2ll.BoundsChecked
		}
		return nil
	}
}

// ForRunning returns what the flags of [Kernel] have set, as compute and render take it.
func ForRunning(o *spirv2ll.Options) compute.Options {
	return compute.Options{
		Specs: o.Specs, CPU: o.CPU, Lanes: o.Lanes, Barrier: o.Barrier, Bounds: o.Bounds, Optimization: o.Optimization,
		Tune: o.Tune, DisablePasses: o.DisablePasses,
	}
}

// Translation adds the flags that only translating has.
func Translation(command *cobra.Command, o *spirv2ll.Options) {
	flags := command.Flags()
	Choice(command, &o.Target, "target", []string{
		spirv2ll.TargetSPIRV: "spirv", spirv2ll.TargetCPU: "cpu", spirv2ll.TargetNVPTX: "nvptx", spirv2ll.TargetAMDGPU: "amdgpu",
	}, "what the code is for (default spirv, which is target-neutral)")
	flags.StringVar(&o.Triple, "triple", "", "the target `TRIPLE`, such as aarch64-linux-gnu")
	flags.IntVar(&o.LLVMVersion, "llvm-version", 0, "write IR that LLVM `N` and later can read (default 19 for text, and the library's own for bitcode)")
	Choice(command, &o.Builtins, "builtins", []string{
		spirv2ll.BuiltinsSPIRV: "spirv", spirv2ll.BuiltinsOpenCL12: "opencl1.2", spirv2ll.BuiltinsOpenCL20: "opencl2.0",
	}, "how target spirv names a kernel's builtins (default spirv)")
	choose(command, "spec-mode", []string{"fold", "global"}, "global leaves specialization constants open (default fold)", func(mode int) { o.OpenSpecs = mode != 0 })
	flags.BoolVar(&o.NoGlobalOffset, "no-global-offset", false, "promise that no dispatch has a global offset")
	flags.BoolVar(&o.SmallBuffers, "small-buffers", false, "promise that no OpenCL buffer is over 2047 MiB, for faster addressing")
	flags.StringVar(&o.SymbolPrefix, "prefix", "", "start the C names of CPU kernels with `TEXT` (default the input's name and _)")
	flags.BoolVar(&o.EmbedProperties, "embed-properties", false, "put what reflect --json gives in the module, as metadata")
	flags.BoolVarP(&o.Debug, "debug", "g", false, "keep source lines and variables; on the CPU, variables need --lanes 1 -O0")
}
