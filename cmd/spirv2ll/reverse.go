package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/internal/host/atomicfile"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/host/thisbuild"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/quirks"
	"github.com/spirv2ll/spirv2ll/spirv"
)

var translatorName = regexp.MustCompile(`^llvm-spirv(?:-(\d+))?(?:\.exe)?$`)

// asTranslator reports whether the program was started under llvm-spirv's name, and any version of LLVM in that name.
func asTranslator() (llvmVersion int, ok bool) {
	match := translatorName.FindStringSubmatch(filepath.Base(os.Args[0]))
	if match == nil {
		return 0, false
	}
	llvmVersion, _ = strconv.Atoi(match[1])
	return llvmVersion, true
}

// wantsReverse reports whether a command line is llvm-spirv's and not ours.
func wantsReverse(root *cobra.Command, args []string) bool {
	if _, ok := asTranslator(); ok {
		return true
	}
	if command, _, _ := root.Find(args); command != root || len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		return false
	}
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.ContainsFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "-") && slices.Contains(reverseModes, strings.TrimLeft(arg, "-"))
	})
}

func reverseCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "spirv2ll -r",
		Annotations:        map[string]string{cobra.CommandDisplayNameAnnotation: "spirv2ll -r"},
		DisableFlagParsing: true,
		SilenceErrors:      true,
		SilenceUsage:       true,
		CompletionOptions:  cobra.CompletionOptions{DisableDefaultCmd: true},
		RunE: func(command *cobra.Command, args []string) error {
			job, err := parseReverse(args)
			if errors.Is(err, flag.ErrHelp) {
				_, err = fmt.Print(reverseHelp)
				return err
			}
			if err != nil {
				return err
			}
			return job.start(command.Context())
		},
	}
}

// reverseJob is one command line of llvm-spirv.
type reverseJob struct {
	translates, listsSpecs, reports, showsVersion bool
	input, output                                 string
	opts                                          spirv2ll.Options
	specs                                         []sizedSpec
	extensions                                    extensionRules
	maxVersion                                    uint32 // as a module's header has it; 0 allows any
}

func (j *reverseJob) start(ctx context.Context) error {
	if j.showsVersion {
		_, err := fmt.Println("spirv2ll", thisbuild.Version())
		return err
	}
	if !j.translates {
		return j.describe(ctx)
	}
	if j.output == "" && j.input != "-" {
		j.output = strings.TrimSuffix(j.input, filepath.Ext(j.input)) + ".bc"
	}
	if j.output == "" && isTerminal(os.Stdout) {
		return usagef("bitcode is not text; use -o FILE, or -o - to see it anyway")
	}
	if _, isChild := childTask(); !isChild { // LLVM can end the process that it is in
		return superviseChild(ctx, j.input, 0, j.output)
	}
	m, err := j.read(ctx)
	if err != nil {
		return err
	}
	bitcode, err := j.translate(ctx, m)
	if err != nil {
		return inFile(j.input, err)
	}
	return writeFiles(atomicfile.File{Path: j.output, Data: bitcode})
}

func (j *reverseJob) read(ctx context.Context) (*spirv.Module, error) {
	m, _, err := new(inputOptions).readModule(ctx, j.input)
	if err != nil {
		return nil, err
	}
	return quirks.Remove(m), nil
}

func (j *reverseJob) translate(ctx context.Context, m *spirv.Module) (bitcode []byte, err error) {
	if j.maxVersion != 0 && m.Version > j.maxVersion {
		return nil, fmt.Errorf("the module is SPIR-V %s, which --spirv-max-version=%s does not allow", versionText(m.Version), versionText(j.maxVersion))
	}
	if err := j.extensions.check(m); err != nil {
		return nil, err
	}
	j.opts.Specs, err = resolveSpecs(m, j.specs)
	if err != nil {
		return nil, err
	}
	code, err := spirv2ll.TranslateModule(ctx, m, j.opts)
	if err != nil {
		return nil, err
	}
	// Old tools cannot read new bitcode, so the newest library is only the last resort.
	named, _ := asTranslator()
	library, err := llvm.LoadVersion(cmp.Or(named, ir.DefaultLLVM))
	if err != nil && named == 0 {
		library, err = llvm.Load()
	}
	if err != nil {
		return nil, err
	}
	return library.Compile(ctx, llvm.Job{IR: code.AppendLL(nil, library.Version), Output: llvm.Bitcode})
}

func versionText(version uint32) string {
	return fmt.Sprintf("%d.%d", version>>16&0xff, version>>8&0xff)
}

// describe prints what was asked about the module, in llvm-spirv's words, which scripts read.
func (j *reverseJob) describe(ctx context.Context) error {
	m, err := j.read(ctx)
	if err != nil {
		return err
	}
	var text []byte
	if j.listsSpecs {
		text, err = appendSpecInfo(text, m)
	}
	if err != nil {
		return inFile(j.input, err)
	}
	if j.reports {
		text = appendReport(text, m)
	}
	return writeFiles(atomicfile.File{Data: text})
}

// appendReport takes even a module that fails its check, since the report may tell why.
func appendReport(text []byte, m *spirv.Module) []byte {
	text = fmt.Appendf(text, "SPIR-V module report:\n Version: %s\n", versionText(m.Version))
	items := map[spirv.Op][]string{}
	for _, in := range m.Instructions {
		switch {
		case in.Op == spirv.OpMemoryModel && len(in.Operands) == 2:
			text = fmt.Appendf(text, " Memory model: %v\n Addressing model: %v\n", spirv.MemoryModel(in.Operands[1]), spirv.AddressingModel(in.Operands[0]))
		case in.Op == spirv.OpCapability && len(in.Operands) == 1:
			items[in.Op] = append(items[in.Op], spirv.Capability(in.Operands[0]).String())
		case in.Op == spirv.OpExtension, in.Op == spirv.OpExtInstImport:
			name, _ := spirv.DecodeString(in.Operands)
			items[in.Op] = append(items[in.Op], name)
		}
	}
	list := func(op spirv.Op, plural, label string) {
		text = fmt.Appendf(text, " Number of %s: %d\n", plural, len(items[op]))
		for _, item := range items[op] {
			text = fmt.Appendf(text, "  %s: %s\n", label, item)
		}
	}
	list(spirv.OpCapability, "capabilities", "Capability")
	list(spirv.OpExtension, "extensions", "Extension")
	list(spirv.OpExtInstImport, "extended instruction sets", "Extended Instruction Set")
	return text
}
