// Package gpu holds what the nvptx and amdgpu targets share: it turns entry
// points into kernels, and leaves a Vendor the intrinsics. docs/gpu.md
// describes the result.
package gpu

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// MaxInvocations is the size of the largest workgroup on both vendors' GPUs.
const MaxInvocations = 1024

// Options says how to compile.
type Options struct {
	Vendor Vendor
	Local  [3]uint32 // for kernels that do not fix it; zeros leave it to the launch
	Robust bool
	// Verify checks the IR after each step.
	Verify    bool
	AfterStep func(name string) // may be nil
}

// LowerOptions returns the lowering's choices for a vendor.
func LowerOptions(vendor Vendor) lower.Options {
	return lower.Options{
		Concrete: true, AddressSpace: func(spirv.StorageClass) int { return FlatSpace }, SubgroupSize: vendor.Machine().Lanes,
	}
}

// program is what the functions of one module share.
type program struct {
	*lower.Program
	Options
	machine   Machine
	m         *ir.Module
	variables map[*ir.Global]*lower.Variable
	// spaces holds the globals that are still flat, and where each belongs.
	spaces map[*ir.Global]int
	// dynamic and scratch are workgroup memory that is made on demand.
	dynamic, scratch *ir.Global
}

// function is the state of compiling a kernel, or a function that stays one.
type function struct {
	*program
	f      *ir.Func
	entry  *lower.Entry     // of the kernel that reaches it
	launch *spirv.GPUKernel // nil unless f is the kernel
	bounds Bounds
	// active holds Vendor.Converge's answer, and lanes that for the instruction at hand.
	active map[*ir.Block]*ir.Value
	lanes  *ir.Value
	err    error
}

type step struct {
	name string
	run  func(*function)
}

// steps follow inlining. The meetings are found before anything is expanded,
// since a body's own branches are no part of the program's structure.
var steps = []step{
	{"bind", (*function).bind},
	{"bounds", (*function).guard},
	{"converge", (*function).converge},
	{"expand", (*function).expand},
	{"legalise", (*function).legalise},
}

// Compile replaces p's module by one with a kernel for each compute entry
// point. The reflected entry points are those of p's source.
func Compile(p *lower.Program, reflected []spirv.EntryPoint, options Options) error {
	return p.Bounded(func() error { return compileKernels(p, reflected, options) })
}

func compileKernels(p *lower.Program, reflected []spirv.EntryPoint, options Options) error {
	m, machine := p.Module, options.Vendor.Machine()
	if m.PointerBytes != 8 {
		return p.Source.Errorf(spirv.Unsupported, nil, "32-bit addressing on the %s target; compile the kernel for spirv64", machine.Target)
	}
	if err := refuseStructors(p, machine); err != nil {
		return err
	}
	m.Triple = machine.Triple
	copy(m.ScopeNames[:], machine.ScopeNames)
	shared := &program{Program: p, Options: options, machine: machine, m: m}
	shared.describeVariables()
	functions, err := shared.findFunctions(reflected)
	if err != nil {
		return err
	}
	for _, s := range steps {
		for _, k := range functions {
			if err := p.BoundedKernel(k.f.Pos, func() error { return k.run(s) }); err != nil {
				return err
			}
		}
	}
	var kernels []*ir.Func
	for _, k := range functions {
		if k.finish(); k.err != nil {
			return k.err
		}
		if k.launch != nil {
			kernels = append(kernels, k.f)
		}
	}
	pass.DeadSymbols(m, kernels...)
	if err := shared.placeGlobals(); err != nil {
		return err
	}
	for _, k := range functions {
		narrowPointers(k.f)
	}
	if err := m.Verify(); err != nil {
		return fmt.Errorf("internal error: %w", err)
	}
	return nil
}

// findFunctions makes the kernels, and inlines all that it can. What is recursive
// or has its address taken stays a function.
func (p *program) findFunctions(reflected []spirv.EntryPoint) (functions []*function, err error) {
	found := map[*ir.Func]bool{}
	for i, e := range p.Entries {
		launch := reflected[i].GPU
		switch {
		case e.Model != spirv.ExecutionModelGLCompute && e.Model != spirv.ExecutionModelKernel:
			continue
		case launch == nil:
			return nil, p.Errorf(spirv.Unsupported, e.Func.Pos, "images, samplers and other handles on the %s target", p.machine.Target)
		case slices.ContainsFunc(functions, func(k *function) bool { return k.launch != nil && k.launch.Symbol == launch.Symbol }):
			return nil, p.Errorf(spirv.Unsupported, e.Func.Pos, "two kernels would be called %s; pick one with --entry", launch.Symbol)
		}
		kernel := p.m.NewFunc(launch.Symbol, ir.Void)
		kernel.Pos, kernel.Effects = e.Func.Pos, kernel.Effects|ir.Convergent
		p.m.Rename(kernel, launch.Symbol)
		for k := (&function{program: p, entry: e, launch: launch, f: kernel}); k != nil; {
			if err := k.run(step{"inline", (*function).inline}); err != nil {
				return nil, err
			}
			found[k.f], functions, k = true, append(functions, k), nil
			reached := pass.Reachable(kernel)
			if next := slices.IndexFunc(p.m.Funcs, func(f *ir.Func) bool { return reached[f] && !found[f] }); next >= 0 {
				k = &function{program: p, entry: e, f: p.m.Funcs[next]}
			}
		}
	}
	if len(functions) == 0 {
		return nil, p.Source.Errorf(spirv.Unsupported, nil, "the %s target needs a GLCompute or Kernel entry point, and the module has none", p.machine.Target)
	}
	return functions, nil
}

func (k *function) run(s step) error {
	if s.run(k); k.err != nil {
		return k.err
	}
	if k.AfterStep != nil {
		k.AfterStep(s.name)
	}
	if k.Verify {
		if err := k.f.Verify(); err != nil {
			return fmt.Errorf("internal error after the step %q: %w", s.name, err)
		}
	}
	return nil
}

func (k *function) finish() {
	k.Vendor.Describe(k.f)
	if k.mayFlush() {
		k.f.Attrs = append(k.f.Attrs, ir.StringAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign"))
	}
	if k.launch == nil {
		k.f.Linkage = ir.Internal
		return
	}
	k.checkVariables()
	k.Vendor.MakeKernel(k.f, k.bounds)
}

// refuse records the first error. The step goes on with any well-typed value.
func (k *function) refuse(kind spirv.ErrorKind, pos uint32, format string, args ...any) {
	if k.err == nil {
		k.err = k.Errorf(kind, pos, format, args...)
	}
}

// unsupported refuses something that this target lacks.
func (k *function) unsupported(pos uint32, what any) {
	k.refuse(spirv.Unsupported, pos, "%v on the %s target", what, k.machine.Target)
}

// check refuses what a vendor's error names.
func (k *function) check(pos uint32, err error) {
	if err != nil {
		k.unsupported(pos, err)
	}
}

func (k *function) inline() {
	switch {
	case k.launch != nil:
		k.readBounds()
		k.callEntry()
	case k.f.IsDeclaration():
		k.refuse(spirv.Malformed, k.f.Pos, "the function %q is imported, and no module that was linked exports it", k.f.Name)
		return
	case k.Shader:
		k.refuse(spirv.Malformed, k.f.Pos, "a shader's function calls itself")
	}
	if pass.Inline(k.f) != nil {
		k.refuse(spirv.OverLimit, k.f.Pos, "more than %d instructions after inlining", pass.MaxInlined)
	}
	builtin.BranchOnFormats(k.f)
}

func (k *function) readBounds() {
	size, pos := k.entry.LocalSize, k.f.Pos
	switch none := [3]uint32{}; {
	case size == none && k.Shader:
		k.refuse(spirv.Malformed, pos, "the compute shader has no workgroup size")
	case size != none && k.Local != none && k.Local != size:
		k.refuse(spirv.Unsupported, pos, "the workgroup size %v, since the entry point requires %v", k.Local, size)
	}
	product := func(size []uint32) float64 { return float64(size[0]) * float64(size[1]) * float64(size[2]) }
	if size = cmp.Or(size, k.Local); size != [3]uint32{} {
		if n := product(size[:]); n == 0 {
			k.refuse(spirv.Malformed, pos, "the workgroup size %v is empty", size)
		} else if n > MaxInvocations {
			k.refuse(spirv.OverLimit, pos, "the workgroup size %v has more than %d invocations", size, MaxInvocations)
		}
		k.bounds = Bounds{size, size[0] * size[1] * size[2]}
	} else if most, ok := k.entry.Mode(spirv.ExecutionModeMaxWorkgroupSizeINTEL); ok {
		k.bounds.MaxInvocations = uint32(min(product(most), MaxInvocations))
	}
	if required, ok := k.entry.Mode(spirv.ExecutionModeSubgroupSize); ok && int(required[0]) != k.machine.Lanes {
		k.refuse(spirv.Unsupported, pos, "the entry point requires subgroups of %d, and this processor's have %d", required[0], k.machine.Lanes)
	}
}

func (k *function) hasFloatMode(mode spirv.ExecutionMode, width uint32) bool {
	return slices.ContainsFunc(k.entry.Modes, func(m lower.Mode) bool { return m.Mode == mode && m.Operands[0] == width })
}

// mayFlush reports whether the hardware may flush floats, which makes its divisions and roots faster.
// The lowering's rounding towards zero needs denormals for its error terms.
func (k *function) mayFlush() bool {
	_, roundsTowardZero := k.entry.Mode(spirv.ExecutionModeRoundingModeRTZ)
	return k.hasFloatMode(spirv.ExecutionModeDenormFlushToZero, 32) && !roundsTowardZero
}

func i32(b *ir.Builder, n int) *ir.Value { return b.Int(ir.I32, int64(n)) }
