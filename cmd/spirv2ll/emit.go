package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/internal/cheader"
	"github.com/spirv2ll/spirv2ll/internal/emit"
	"github.com/spirv2ll/spirv2ll/internal/host/atomicfile"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// stageFunc keeps a stage for --save-temps, under the input's name and a suffix.
type stageFunc = func(suffix string, data []byte)

func (j *translateJob) stagePath(input, suffix string) string {
	return filepath.Join(j.saveTemps, stem(input)+suffix)
}

// stageSuffixes lists what --save-temps keeps of an input, as far as that is known before it is read.
func (j *translateJob) stageSuffixes() []string {
	switch {
	case j.saveTemps == "":
		return nil
	case j.perEntry || !j.emit.NeedsLLVM():
		return []string{".in.spv"}
	case j.emit == emit.Shared:
		return []string{".in.spv", ".ll", ".opt.ll", ".o"}
	}
	return []string{".in.spv", ".ll", ".opt.ll"}
}

// translate takes one input to its output, and to the files that go with it.
func (j *translateJob) translate(ctx context.Context, input, output string) error {
	m, read, err := j.input.readModule(ctx, input)
	if err != nil {
		return err
	}
	opts := j.opts
	if opts.SymbolPrefix == "" && opts.Target == spirv2ll.TargetCPU {
		opts.SymbolPrefix = symbolPrefix(input)
	}
	if j.input.remarks {
		opts.Remarks = originsOf(input, m).printRemark
	}
	if j.input.passes.wantsRemarks {
		opts.PassRemarks = originsOf(input, m).printPassRemark
	}
	addTime, showTimes := j.input.passes.timer()
	opts.PassTimes = addTime
	defer showTimes()
	var passes []string
	if len(j.printAfter) > 0 {
		opts.AfterPass = func(pass string, ir *ir.Module) {
			passes = append(passes, pass)
			if slices.Contains(j.printAfter, pass) || slices.Contains(j.printAfter, "all") {
				fmt.Fprintf(stderr, "; after %s\n%s", pass, ir.Dump())
			}
		}
	}
	// Stages are written as they come, since they are most wanted when a later one fails.
	var keep stageFunc
	var keepErr error
	if j.saveTemps != "" {
		if err := os.MkdirAll(j.saveTemps, 0o777); err != nil {
			return err
		}
		keep = func(suffix string, data []byte) {
			if keepErr == nil {
				keepErr = writeFiles(atomicfile.File{Path: j.stagePath(input, suffix), Data: data})
			}
		}
		keep(".in.spv", m.Encode())
	}
	var files []atomicfile.File
	if j.perEntry {
		files, err = j.renderEntries(ctx, m, opts, output, keep)
	} else {
		files = make([]atomicfile.File, 1)
		files[0], err = j.render(ctx, m, opts, output, keep)
	}
	if err != nil {
		return inFile(input, err)
	}
	if keepErr != nil {
		return keepErr
	}
	for _, pass := range j.printAfter {
		if pass != "all" && !slices.Contains(passes, pass) {
			return usagef("--print-after: %s", suggest.NoneOf(pass, passes))
		}
	}
	if j.depfile != "" {
		rule, err := makeRule(output, read)
		if err != nil {
			return err
		}
		files = append(files, atomicfile.File{Path: j.depfile, Data: rule})
	}
	return writeFiles(files...)
}

// symbolPrefix names kernels after their file, so that shaders called main can
// be linked together. It is the same for blur.comp, blur.comp.spv and blur.spv.
func symbolPrefix(input string) string {
	name := stem(input)
	for _, extension := range append(slices.Clone(toolchain.Languages), "comp") {
		if extensionOf(name) == "."+extension {
			name = strings.TrimSuffix(name, filepath.Ext(name))
		}
	}
	name = cheader.Identifier(name)
	if name == "" || input == "-" {
		return ""
	}
	return name + "_"
}

// render returns the module in the chosen format. keep, if not nil, gets the stages.
func (j *translateJob) render(
	ctx context.Context, m *spirv.Module, opts spirv2ll.Options, path string, keep stageFunc,
) (file atomicfile.File, err error) {
	file = atomicfile.File{Path: path, Executable: j.emit == emit.Shared}
	file.Data, err = j.emit.Render(ctx, m, opts, keep)
	return file, err
}

// makeRule returns a dependency file as Make and Ninja read one.
func makeRule(target string, prerequisites []string) ([]byte, error) {
	escape := strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$", ":", `\:`)
	var rule []byte
	for i, path := range append([]string{target}, prerequisites...) {
		switch {
		case strings.ContainsAny(path, "\n\r\t"):
			return nil, fmt.Errorf("a depfile cannot name %q", path)
		case i == 0:
			rule = fmt.Appendf(rule, "%s:", escape.Replace(path))
		case path != "-":
			rule = fmt.Appendf(rule, " %s", escape.Replace(path))
		}
	}
	return append(rule, '\n'), nil
}
