package observe

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Program is the engine's, for a driver. Unless exec has asked for something, it adds nothing.
type Program struct {
	*engine.Program
	observer *observer
	input    []byte
	config   engine.Config
	// suffix tells shaders apart, which are nearly all called main.
	suffix string
}

// NewProgram needs a config with the decoded module.
func NewProgram(input []byte, config engine.Config) *Program {
	p := &Program{observer: theObserver(), input: input}
	if o := p.observer; o != nil {
		p.suffix, config.CPU = suffixOf(input, config), o.CPU
		if o.Check {
			config.Bounds = options.Checked
		}
		if o.Profile {
			config.Compiled = p.noteCompile
		}
	}
	p.config, p.Program = config, engine.NewProgram(input, config)
	return p
}

// suffixOf is a shader's file if it names one, and else a digest that stays the same from run to run.
func suffixOf(input []byte, config engine.Config) string {
	code := config.Module.Instructions
	if slices.ContainsFunc(code, func(in spirv.Instruction) bool {
		return in.Op == spirv.OpEntryPoint && spirv.ExecutionModel(in.Operands[0]) == spirv.ExecutionModelKernel
	}) {
		return ""
	}
	if i := slices.IndexFunc(code, func(in spirv.Instruction) bool { return in.Op == spirv.OpSource && len(in.Operands) > 2 }); i >= 0 {
		text := code[slices.IndexFunc(code, func(in spirv.Instruction) bool { return in.Result == spirv.ID(code[i].Operands[2]) })]
		file, _ := spirv.DecodeString(text.Operands)
		return "@" + filepath.Base(file)
	}
	return fmt.Sprintf("@%08x", crc32.ChecksumIEEE(fmt.Append(slices.Clip(input), config.Specs)))
}

func (p *Program) nameOf(entry engine.Entry) string {
	return strings.TrimSuffix(entry.Name, ":"+spirv.ExecutionModelGLCompute.String()) + p.suffix
}

func (p *Program) noteCompile(entry engine.Entry, start time.Time, remarks []options.Remark) {
	name := p.nameOf(entry)
	p.observer.write(Record{Kind: Compiled, Kernel: name, Start: start.UnixNano(), Took: time.Since(start)})
	for _, r := range remarks {
		text := r.Message
		if r.Line != 0 {
			text = fmt.Sprintf("%s:%d: %s", r.File, r.Line, text)
		}
		if p.observer.isNew(name, text) {
			p.observer.write(Record{Kind: Remarked, Kernel: name, Text: text})
		}
	}
}

// Dispatch is the engine's, by one of the program's versions. Findings are told, and are no error.
func (p *Program) Dispatch(ctx context.Context, versions *engine.Versions, call *engine.Call, bind func(*engine.Call), l *engine.Launch) error {
	o := p.observer
	if o == nil {
		return versions.Dispatch(ctx, call, bind, l)
	}
	var name string
	var start time.Time
	err := versions.Dispatch(ctx, call, func(call *engine.Call) {
		bind(call)
		name = p.nameOf(call.Kernel.Made)
		if o.Dump != "" && o.isNew(name, crc32.ChecksumIEEE(p.input), p.config.Specs) {
			p.dump(name, call, l)
		}
		start = time.Now()
	}, l)
	if o.Profile && name != "" {
		o.write(Record{Kind: Dispatched, Kernel: name, Start: start.UnixNano(), Took: time.Since(start)})
	}
	found, ok := errors.AsType[*engine.CheckError](err)
	if !ok {
		return err
	}
	for _, f := range found.Findings {
		if !IsSuppressed(o.Suppressions, name, f) && o.isNew(name, f.Kind, f.File, f.Line, f.Offset) {
			fmt.Fprintf(os.Stderr, "spirv2ll: kernel %s: %v\n", name, f)
			o.write(Record{Kind: Found, Kernel: name, Text: f.String()})
		}
	}
	return nil
}
