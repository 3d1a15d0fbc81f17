package piglit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/conform/internal/harness"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// unwritten fills an output that has no input, so that a missing store is not
// mistaken for a zero.
const unwritten = 0xa5

// Run builds the program and runs every case. The error is that of the first
// case to fail or, if none does, to be skipped.
func (p *Program) Run(ctx context.Context, s *harness.Session) error {
	module, err := p.build(ctx, s)
	switch {
	case p.expectError && err == nil:
		return errors.New("the program builds, and should not")
	case p.expectError && errors.Is(err, toolchain.ErrRejected):
		return nil
	case err != nil:
		return err
	case len(p.cases) == 0:
		return harness.Needs("a [test] section; the program builds, but nothing is run")
	}
	entries, err := entryPoints(module)
	if err != nil {
		return err
	}
	program := s.Program(module, s.Options)
	var failures []error
	var skipped error
	for _, c := range p.cases {
		err := c.run(ctx, s, program, entries[c.kernel])
		if _, skip := errors.AsType[harness.SkipError](err); skip {
			skipped = err
		} else if err != nil {
			failures = append(failures, fmt.Errorf("%w, in %q", err, c.name))
		}
	}
	if len(failures) > 0 {
		return fmt.Errorf("%w; %d of %d cases failed", failures[0], len(failures), len(p.cases))
	}
	return skipped
}

func (p *Program) build(ctx context.Context, s *harness.Session) (module []byte, err error) {
	source := toolchain.Source{Text: []byte(p.source), IncludeDir: s.Dir, Options: s.CompileOptions}
	if p.sourceFile != "" {
		source.Text, err = s.ReadFile(p.sourceFile)
		if err != nil {
			return nil, err
		}
	}
	options := append([]string{fmt.Sprintf("-cl-std=CL%d.%d", p.version/10, p.version%10)}, p.options...)
	out, err := toolchain.OpenCL(ctx, source, s.Producer, options)
	return out.SPIRV, err
}

// entryPoints describes a module's kernels, by name.
func entryPoints(module []byte) (map[string]spirv.EntryPoint, error) {
	m, err := spirv.Parse(module)
	if err == nil {
		err = m.Check()
	}
	if err != nil {
		return nil, err
	}
	properties, err := m.Reflect(spirv.ReflectOptions{})
	if err != nil {
		return nil, err
	}
	entries := map[string]spirv.EntryPoint{}
	for _, entry := range properties.EntryPoints {
		entries[entry.Name] = entry
	}
	return entries, nil
}

func (c *testCase) run(ctx context.Context, s *harness.Session, program *compute.Program, declared spirv.EntryPoint) error {
	local, err := c.localSize(declared)
	if err != nil {
		return harness.AtLine(c.line, err)
	}
	kernel, err := program.Compile(ctx, compute.Entry{Name: c.kernel, Local: local, GlobalOffset: c.offset != [3]uint64{}})
	if err != nil {
		return harness.AtLine(c.line, err)
	}
	memory, err := c.dispatch(ctx, s, kernel)
	if err != nil {
		return harness.AtLine(c.line, err)
	}
	for _, out := range c.out {
		if out.values != nil && err == nil {
			err = harness.AtLine(out.line, out.check(memory[out.index]))
		}
	}
	switch {
	case !c.expectFailure:
		return err
	case err == nil:
		return harness.AtLine(c.line, errors.New("the values match, and should not"))
	}
	return nil
}

// localSize returns the case's workgroup size, or chooses one if it has none.
func (c *testCase) localSize(declared spirv.EntryPoint) (local [3]uint32, err error) {
	invocations := 1.0
	for i := range c.dimensions {
		local[i], invocations = uint32(c.local[i]), invocations*float64(c.local[i])
	}
	switch {
	case invocations > abi.MaxInvocations:
		return local, harness.Needs("workgroups of more than %d invocations", abi.MaxInvocations)
	case invocations > 0:
		return local, nil
	case declared.WorkgroupSize != [3]uint32{}:
		return declared.WorkgroupSize, nil
	}
	// Wide workgroups test the most. But a kernel that has local variables and
	// cannot know how many invocations share them is free of races only alone.
	room := uint64(64)
	if declared.WorkgroupBytes > 0 {
		room = 1
	}
	for i := range c.dimensions {
		size := room
		for c.global[i]%size != 0 {
			size--
		}
		local[i], room = uint32(size), room/size
	}
	return local, nil
}

// dispatch runs the kernel, and returns the memory of its arguments by index.
func (c *testCase) dispatch(ctx context.Context, s *harness.Session, kernel *compute.Kernel) (map[int][]byte, error) {
	var launch compute.Launch
	for i := range c.dimensions {
		size := uint64(kernel.Local()[i])
		if c.global[i] == 0 || c.global[i]%size != 0 || c.global[i]/size > math.MaxUint32 {
			return nil, fmt.Errorf("a global size of %d cannot be made of workgroups of %d", c.global[i], size)
		}
		launch.Groups, launch.Offset[i] = append(launch.Groups, uint32(c.global[i]/size)), c.offset[i]
	}
	memory, params := map[int][]byte{}, kernel.Params()
	var bindings []compute.Binding
	for i, a := range slices.Concat(c.in, c.out) {
		isInput := i < len(c.in)
		if data, bound := memory[a.index]; bound && !isInput {
			if a.values != nil && a.bytes() > len(data) {
				return nil, fmt.Errorf("argument %d has %d bytes going in, and %d coming out", a.index, len(data), a.bytes())
			}
			continue
		}
		isLocal := slices.ContainsFunc(params, func(p compute.Param) bool { return p.Arg == a.index && p.Kind == compute.KindLocal })
		r, data, err := a.resource(s, isInput, isLocal)
		if err != nil {
			return nil, err
		}
		bindings, memory[a.index] = append(bindings, compute.Arg(a.index, r)), data
	}
	call, err := kernel.Bind(bindings...)
	if err != nil {
		return nil, err
	}
	return memory, call.Dispatch(ctx, launch)
}

func (a *argument) resource(s *harness.Session, isInput, isLocal bool) (r compute.Resource, data []byte, err error) {
	switch {
	case a.kind == compute.KindSampler:
		return a.sampler.Resource(), nil, nil
	case a.values == nil && isLocal:
		return compute.Local(a.bytes()), nil, nil
	case a.values == nil && a.kind == compute.KindBuffer:
		return compute.Buffer[byte](nil), nil, nil
	}
	data, err = s.Alloc(a.bytes())
	if err != nil {
		return r, nil, err
	}
	if isInput && a.values != nil {
		a.store(data)
	} else {
		for i := range data {
			data[i] = unwritten
		}
	}
	r = compute.Buffer(data)
	if a.kind == compute.KindImage {
		a.image.Texels = r
		r = a.image.Resource()
	}
	return r, data, nil
}
