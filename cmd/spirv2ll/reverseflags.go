package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

const reverseHelp = `Translate SPIR-V to LLVM bitcode as llvm-spirv -r does, with its flags and defaults.
The program does the same under the name llvm-spirv, and as llvm-spirv-N writes the bitcode of LLVM N.

Usage:
  spirv2ll -r [INPUT] [-o FILE] [flags]

A flag may have one dash or two. INPUT is standard input by default.

Flags:
  -o FILE                          the output (default INPUT with the extension .bc; - is standard output)
  --spirv-target-env ENV           CL1.2|CL2.0|SPV-IR: how builtins are named (default CL1.2)
  --spirv-builtin-format FORMAT    function|global: what a built-in variable is in SPV-IR (default function)
  --spec-const "ID:TYPE:VALUE..."  set specialization constants; TYPE is i1, i8, i16, i32, i64, f16, f32 or f64
  --spirv-ext +NAME,-NAME          allow or refuse modules with an extension, or with all (default +all)
  --spirv-max-version X.Y          refuse a module of a later version
  --spirv-gen-kernel-arg-name-md   write kernel_arg_name
  --preserve-ocl-kernel-arg-type-metadata-through-string
                                   take kernel_arg_type and kernel_arg_type_qual from the module's strings
  --spirv-preserve-auxdata         restore the attributes and metadata in NonSemantic.AuxData
  --spec-const-info                without -r, list the specialization constants
  --spirv-print-report             without -r, list the version, capabilities and extensions
`

// reverseModes are the flags that say what to do. Without one, llvm-spirv makes SPIR-V.
var reverseModes = []string{"r", "spec-const-info", "spirv-print-report"}

// These flags are for making SPIR-V, and llvm-spirv -r passes over them too.
var (
	idleSwitches = []string{
		"spirv-allow-unknown-intrinsics", "spirv-allow-extra-diexpressions", "spirv-replace-fmuladd-with-ocl-mad", "spirv-mem2reg",
		"spirv-lower-const-expr", "spirv-erase-cl-md", "spirv-verify-regularize-passes", "experimental-debuginfo-iterators",
	}
	idleSettings = []string{"spirv-debug-info-version", "spirv-ext-inst", "spirv-fp-contract"}
)

// refusedFlags has llvm-spirv's other flags, by why we have no such thing.
var refusedFlags = map[string][]string{
	"spirv2ll does not make SPIR-V from LLVM IR":                    {"s"},
	"for SPIR-V as text, spirv2ll as and dis have the standard one": {"spirv-text", "to-text", "to-binary", "spirv-tools-dis"},
	"functions stay in address space 0":                             {"spirv-emit-function-ptr-addr-space"},
	"step and smoothstep stay calls":                                {"spirv-expand-step"},
	"translate --print-after shows the stages":                      {"spirv-debug"},
	"SPV_INTEL_function_variants is not implemented": {
		"fnvar-spec-enable", "fnvar-spv-out", "fnvar-category", "fnvar-family", "fnvar-arch", "fnvar-target", "fnvar-features", "fnvar-capabilities",
	},
}

// parseReverse uses the standard library's parser, which like LLVM's takes one dash or two.
func parseReverse(args []string) (*reverseJob, error) {
	j := &reverseJob{input: "-", opts: spirv2ll.Options{Builtins: spirv2ll.BuiltinsOpenCL12, LLVMSymbols: true, Debug: true}}
	flags := j.flags()
	argNames := flags.Bool("spirv-gen-kernel-arg-name-md", false, "")
	recordedTypes := flags.Bool("preserve-ocl-kernel-arg-type-metadata-through-string", false, "")
	var refusal error
	for reason, names := range refusedFlags {
		for _, name := range names {
			flags.BoolFunc(name, "", func(string) error {
				refusal = usagef("--%s is not supported: %s", name, reason)
				return refusal
			})
		}
	}
	inputs, err := parseInterspersed(flags, args)
	switch {
	case refusal != nil:
		return nil, refusal
	case err != nil:
		return nil, err
	case len(inputs) > 1:
		return nil, usagef("there is more than one input: %s", strings.Join(inputs, ", "))
	case !j.translates && !j.listsSpecs && !j.reports && !j.showsVersion:
		return nil, usagef("-r is missing: spirv2ll stands in for llvm-spirv only from SPIR-V to LLVM IR")
	case len(inputs) == 1:
		j.input = inputs[0]
	}
	j.opts.NoArgNames, j.opts.NoRecordedArgTypes = !*argNames, !*recordedTypes
	j.opts.BuiltinGlobals = j.opts.BuiltinGlobals && j.opts.Builtins == spirv2ll.BuiltinsSPIRV
	return j, nil
}

func (j *reverseJob) flags() *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&j.translates, "r", false, "")
	flags.BoolVar(&j.listsSpecs, "spec-const-info", false, "")
	flags.BoolVar(&j.reports, "spirv-print-report", false, "")
	flags.BoolVar(&j.showsVersion, "version", false, "")
	flags.BoolVar(&j.opts.AuxData, "spirv-preserve-auxdata", false, "")
	flags.StringVar(&j.output, "o", "", "")
	oneOf := func(name string, choices []string, choose func(i int)) {
		flags.Func(name, "", func(text string) error {
			if !slices.Contains(choices, text) {
				return fmt.Errorf("it is one of %s", strings.Join(choices, ", "))
			}
			choose(slices.Index(choices, text))
			return nil
		})
	}
	oneOf("spirv-target-env", []string{spirv2ll.BuiltinsSPIRV: "SPV-IR", spirv2ll.BuiltinsOpenCL12: "CL1.2", spirv2ll.BuiltinsOpenCL20: "CL2.0"},
		func(i int) { j.opts.Builtins = spirv2ll.Builtins(i) })
	oneOf("spirv-builtin-format", []string{"function", "global"}, func(i int) { j.opts.BuiltinGlobals = i == 1 })
	oneOf("spirv-max-version", strings.Fields("1.0 1.1 1.2 1.3 1.4 1.5 1.6"), func(minor int) { j.maxVersion = 1<<16 | uint32(minor)<<8 })
	flags.Func("spirv-ext", "", j.extensions.add)
	flags.Func("spec-const", "", func(text string) error {
		specs, err := parseSizedSpecs(text)
		j.specs = append(j.specs, specs...)
		return err
	})
	for _, name := range idleSwitches {
		flags.BoolFunc(name, "", func(string) error { return nil })
	}
	for _, name := range idleSettings {
		flags.String(name, "", "")
	}
	return flags
}

// parseInterspersed returns the operands, which may stand between flags.
func parseInterspersed(flags *flag.FlagSet, args []string) (operands []string, err error) {
	for len(args) > 0 {
		if err := flags.Parse(args); err != nil {
			return nil, explainFlag(flags, err)
		}
		if parsed := len(args) - flags.NArg(); flags.NArg() == 0 || parsed > 0 && args[parsed-1] == "--" {
			return append(operands, flags.Args()...), nil
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
	return operands, nil
}

func explainFlag(flags *flag.FlagSet, err error) error {
	if errors.Is(err, flag.ErrHelp) {
		return err
	}
	name, isUnknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !isUnknown {
		return usageError(err.Error())
	}
	var names []string
	flags.VisitAll(func(f *flag.Flag) { names = append(names, "--"+f.Name) })
	return usagef("--%s is not a flag of -r%s", name, suggest.Hint("--"+name, names))
}

// extensionRules has the items of --spirv-ext, such as +all. The last that names an extension decides.
type extensionRules []string

func (r *extensionRules) add(list string) error {
	for rule := range strings.SplitSeq(list, ",") {
		if len(rule) < 2 || rule[0] != '+' && rule[0] != '-' || rule[1:] != "all" && !strings.HasPrefix(rule[1:], "SPV_") {
			return fmt.Errorf("%q is not + or - with an extension's name or all", rule)
		}
		*r = append(*r, rule)
	}
	return nil
}

func (r extensionRules) check(m *spirv.Module) error {
	for i := range m.Instructions {
		in := &m.Instructions[i]
		if in.Op != spirv.OpExtension {
			continue
		}
		name, _ := spirv.DecodeString(in.Operands)
		isAllowed := true
		for _, rule := range r {
			if rule[1:] == name || rule[1:] == "all" {
				isAllowed = rule[0] == '+'
			}
		}
		if !isAllowed {
			return fmt.Errorf("input SPIR-V module uses extension '%s' which was disabled by --spirv-ext", name)
		}
	}
	return nil
}
