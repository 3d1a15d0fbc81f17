package opencl

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/internal/observe"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
	"github.com/spirv2ll/spirv2ll/internal/openclc"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// outcome is what a build leaves.
type outcome struct {
	product
	executable *executable // nil for an object or a library
	log        string
}

// errOptions is for build options that OpenCL does not define.
var errOptions = errors.New("wrong options")

// rebuild replaces the program's outcome. If that fails, the log says why, and the error is one of the two codes.
func (p *Program) rebuild(options Text, done Callback, wrongOptions, failed cl.Status, build func(options []string) (outcome, error)) error {
	p.mu.Lock()
	isBusy, old := p.status == cl.BUILD_IN_PROGRESS || p.kernels > 0, p.executable
	if !isBusy {
		p.status, p.options, p.executable = cl.BUILD_IN_PROGRESS, options.String(), nil
	}
	p.mu.Unlock()
	if isBusy {
		return cl.INVALID_OPERATION
	}
	old.release()
	result, err := build(toolchain.SplitBuildOptions(options.String()))
	p.finishBuild(result, err)
	done.call(uintptr(p.handle))
	switch {
	case errors.Is(err, errOptions):
		return wrongOptions
	case errors.Is(err, toolchain.ErrMissing), errors.Is(err, llvm.ErrNotFound): // few programs show the log
		return p.context.report(fmt.Errorf("%w (%w)", err, failed))
	case err != nil:
		return failed
	}
	return nil
}

func (p *Program) finishBuild(result outcome, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil {
		p.status, p.outcome = cl.BUILD_SUCCESS, result
		return
	}
	p.status, p.log = cl.BUILD_ERROR, strings.TrimSpace(result.log+"\n"+err.Error())
	if failure, ok := errors.AsType[*toolchain.RunError](err); ok && errors.Is(err, toolchain.ErrRejected) {
		p.log = failure.Log
	}
	if p.hasInput() {
		p.product = product{}
	}
}

func (p *Program) hasInput() bool { return p.source != nil || p.il != nil }

// compile makes an object of the source or the IL.
func (p *Program) compile(options []string, headers map[string]string) (result outcome, err error) {
	if _, err := toolchain.CheckBuildOptions(options); err != nil {
		return result, fmt.Errorf("%w: %w", errOptions, err)
	}
	result.kind = cl.PROGRAM_BINARY_TYPE_COMPILED_OBJECT
	switch {
	case p.source != nil:
		result.module, result.log, err = compileSource(*p.source, options, headers)
	case p.il != nil:
		result.module, err = p.specialise()
	default:
		result.product = p.product // only a build writes it
	}
	return result, err
}

func compileSource(text string, options []string, headers map[string]string) (m *spirv.Module, log string, err error) {
	var hidden []string
	for _, name := range unclaimed {
		hidden = append(hidden, "-U"+name)
	}
	source := toolchain.Source{Text: []byte(text), Headers: headers, NotesKernels: true, Debug: slices.Contains(options, "-g") || observe.WantsLines()}
	out, err := toolchain.OpenCL(context.Background(), source, toolchain.ViaEither, append(hidden, options...))
	if err != nil {
		return nil, "", err
	}
	m, err = spirv.Decode(out.SPIRV)
	return m, out.Log, err
}

func (p *Program) specialise() (*spirv.Module, error) {
	m, err := spirv.Decode(p.il)
	if err != nil {
		return nil, err
	}
	if err := m.Check(); err != nil {
		return nil, err
	}
	m, err = openclc.Resolve(m)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return m.Specialize(slices.Collect(maps.Values(p.specs)), false)
}

func BuildProgram(p *Program, devices List[Handle], options Text, done Callback) error {
	if err := checkBuild(devices, done); err != nil {
		return err
	}
	p.mu.Lock()
	isEmpty := !p.hasInput() && p.module == nil
	p.mu.Unlock()
	if isEmpty {
		return cl.INVALID_BINARY
	}
	return p.rebuild(options, done, cl.INVALID_BUILD_OPTIONS, cl.BUILD_PROGRAM_FAILURE, func(options []string) (outcome, error) {
		object, err := p.compile(options, nil)
		if err != nil {
			return object, err
		}
		linked, err := linkExecutable([]*spirv.Module{object.module}, options)
		linked.log = object.log
		return linked, err
	})
}

func checkBuild(devices List[Handle], done Callback) error {
	if !done.isConsistent() {
		return cl.INVALID_VALUE
	}
	return checkDevices(devices)
}

func CompileProgram(p *Program, devices List[Handle], options Text, headers List[Handle], names *Text, done Callback) error {
	if err := checkBuild(devices, done); err != nil {
		return err
	}
	if !headers.isConsistent() || (headers.Count == 0) != (names == nil) {
		return cl.INVALID_VALUE
	}
	programs, err := findAll[*Program](headers.items())
	if err != nil {
		return err
	}
	if !p.hasInput() || slices.ContainsFunc(programs, func(header *Program) bool { return header.source == nil }) {
		return cl.INVALID_OPERATION
	}
	texts := map[string]string{}
	for i, name := range slices.Backward(arrayAt(names, headers.Count)) { // the first of a name counts
		texts[name.String()] = *programs[i].source
	}
	return p.rebuild(options, done, cl.INVALID_COMPILER_OPTIONS, cl.COMPILE_PROGRAM_FAILURE, func(options []string) (outcome, error) {
		return p.compile(options, texts)
	})
}

// LinkProgram returns a program with the error too, if that has a log to read.
func LinkProgram(c *Context, devices List[Handle], options Text, inputs List[Handle], done Callback) (*Program, error) {
	if err := checkBuild(devices, done); err != nil {
		return nil, err
	}
	if len(inputs.items()) == 0 {
		return nil, cl.INVALID_VALUE
	}
	modules, err := linkInputs(inputs.items())
	if err != nil {
		return nil, err
	}
	isLibrary, err := readLinkOptions(toolchain.SplitBuildOptions(options.String()))
	if err != nil {
		return nil, err
	}
	p, err := new(Program).publish(c)
	if err != nil {
		return nil, err
	}
	return p, p.rebuild(options, done, cl.INVALID_LINKER_OPTIONS, cl.LINK_PROGRAM_FAILURE, func(options []string) (outcome, error) {
		if !isLibrary {
			return linkExecutable(modules, options)
		}
		m, err := spirv.LinkOptions{KeepUnresolved: true}.Link(modules...)
		return outcome{product: product{cl.PROGRAM_BINARY_TYPE_LIBRARY, m}}, err
	})
}

func linkInputs(inputs []Handle) (modules []*spirv.Module, err error) {
	programs, err := findAll[*Program](inputs)
	for _, p := range programs {
		p.mu.Lock()
		made := p.product
		p.mu.Unlock()
		if made.kind != cl.PROGRAM_BINARY_TYPE_COMPILED_OBJECT && made.kind != cl.PROGRAM_BINARY_TYPE_LIBRARY {
			return nil, cl.INVALID_OPERATION
		}
		modules = append(modules, made.module)
	}
	return modules, err
}

// readLinkOptions passes over those that only allow less accuracy.
func readLinkOptions(options []string) (isLibrary bool, err error) {
	known := strings.Fields(`-create-library -enable-link-options -cl-denorms-are-zero -cl-no-signed-zeros -cl-no-signed-zeroes
		-cl-unsafe-math-optimizations -cl-finite-math-only -cl-fast-relaxed-math -cl-no-subgroup-ifp`)
	isLibrary = slices.Contains(options, "-create-library")
	if slices.ContainsFunc(options, func(option string) bool { return !slices.Contains(known, option) }) ||
		!isLibrary && slices.Contains(options, "-enable-link-options") {
		return false, cl.INVALID_LINKER_OPTIONS
	}
	return isLibrary, nil
}

func linkExecutable(modules []*spirv.Module, options []string) (outcome, error) {
	m, err := spirv.Link(modules...)
	if err != nil {
		return outcome{}, err
	}
	e, err := newExecutable(m, slices.Contains(options, "-cl-uniform-work-group-size"))
	return outcome{product: product{cl.PROGRAM_BINARY_TYPE_EXECUTABLE, m}, executable: e}, err
}
