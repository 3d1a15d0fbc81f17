// Package gpu holds what the nvptx and amdgpu targets share: it turns entry
// points into kernels, and leaves a Vendor the intrinsics. docs/gpu.md
// describes the result.
package gpu

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// MaxInvocations is the size of the largest workgroup on both vendors' GPUs.
const MaxInvocations = 1024

// LowerOptions returns the lowering's choices for a vendor.
func LowerOptions(vendor Vendor) lower.Options {
	return lower.Options{
		Concrete: true, AddressSpace: func(spirv.StorageClass) int { return FlatSpace }, SubgroupSize: vendor.Machine().Lanes,
	}
}

// program is what the functions of one module share.
type program struct {
	*lower.Program
	Vendor    Vendor
	options   *options.Options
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
	pass.Unit
	entry  *lower.Entry     // of the kernel that reaches it
	launch *spirv.GPUKernel // nil unless f is the kernel
	bounds Bounds
	// active holds Vendor.Converge's answer, and lanes that for the instruction at hand.
	active map[*ir.Block]*ir.Value
	lanes  *ir.Value
}

// Passes lists the targets' passes, in order. They are not to be run.
func Passes() []pass.Pass { return new(function).passes() }

// passes finds the meetings before anything is expanded, since a body's own branches are no part of the program's structure.
func (k *function) passes() []pass.Pass {
	return []pass.Pass{
		pass.Required("inline", "make one function of the entry point", k.inline),
		pass.Optional("tables", "make a constant of a private array that is written once", k.ShareConstants),
		pass.Required("bind", "find variables through the parameters, and keep them in registers", k.bind),
		pass.Required("bounds", "guard the accesses to objects", k.guardAccesses),
		pass.Required("converge", "find which lanes meet at each subgroup operation", k.converge),
		pass.Required("expand", "turn builtins into instructions and the vendor's intrinsics", k.expand),
		k.IntegersPass(),
		pass.Required("legalise", "leave only what LLVM compiles rightly for the vendor", k.legalise),
	}
}

func (k *function) guardAccesses() {
	if k.Shader {
		k.GuardAccesses(pass.Bounds{Size: ir.I64, IsRobust: k.Options.Bounds == options.Robust})
		pass.DropMarks(k.F)
	}
}

func (p *program) newFunction(f *ir.Func, entry *lower.Entry, launch *spirv.GPUKernel) *function {
	return &function{program: p, Unit: pass.Unit{F: f, Program: p.Program, Options: p.options}, entry: entry, launch: launch}
}

// Compile replaces p's module by one with a kernel for each compute entry
// point. The reflected entry points are those of p's source.
func Compile(p *lower.Program, reflected []spirv.EntryPoint, vendor Vendor, o *options.Options) error {
	return p.Bounded(func() error { return compileKernels(p, reflected, vendor, o) })
}

func compileKernels(p *lower.Program, reflected []spirv.EntryPoint, vendor Vendor, o *options.Options) error {
	m, machine := p.Module, vendor.Machine()
	if options.Reports(o.Bounds) {
		return p.Source.Errorf(spirv.Unsupported, nil, "--bounds report or --check on a GPU; use robust or off")
	}
	if p.Has32BitAddresses {
		return p.Source.Errorf(spirv.Unsupported, nil, "32-bit addressing on the %s target; compile the kernel for spirv64", machine.Target)
	}
	if err := refuseStructors(p, machine); err != nil {
		return err
	}
	m.Triple = machine.Triple
	copy(m.ScopeNames[:], machine.ScopeNames)
	shared := &program{Program: p, Vendor: vendor, options: o, machine: machine, m: m}
	shared.describeVariables()
	functions, err := shared.findFunctions(reflected)
	if err != nil {
		return err
	}
	for i := 1; i < len(Passes()); i++ { // the first has run
		for _, k := range functions {
			if err := p.BoundedKernel(k.F.Pos, func() error { return k.Run(k.passes()[i]) }); err != nil {
				return err
			}
		}
	}
	var kernels []*ir.Func
	for _, k := range functions {
		k.finish()
		if k.Err != nil {
			return k.Err
		}
		if k.launch != nil {
			kernels = append(kernels, k.F)
		}
	}
	pass.DeadSymbols(m, kernels...)
	if err := shared.placeGlobals(); err != nil {
		return err
	}
	for _, k := range functions {
		narrowPointers(k.F)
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
			return nil, p.Errorf(spirv.Unsupported, e.Func.Pos, "pipes, queues, input attachments and acceleration structures on the %s target", p.machine.Target)
		case slices.ContainsFunc(functions, func(k *function) bool { return k.launch != nil && k.launch.Symbol == launch.Symbol }):
			return nil, p.Errorf(spirv.Unsupported, e.Func.Pos, "two kernels would be called %s; pick one with --entry", launch.Symbol)
		}
		kernel := p.m.NewFunc(launch.Symbol, ir.Void)
		kernel.Pos, kernel.Effects = e.Func.Pos, kernel.Effects|ir.Convergent
		p.m.Rename(kernel, launch.Symbol)
		for k := p.newFunction(kernel, e, launch); k != nil; {
			if err := k.Run(k.passes()[0]); err != nil {
				return nil, err
			}
			found[k.F], functions, k = true, append(functions, k), nil
			reached := pass.Reachable(kernel)
			if next := slices.IndexFunc(p.m.Funcs, func(f *ir.Func) bool { return reached[f] && !found[f] }); next >= 0 {
				k = p.newFunction(p.m.Funcs[next], e, nil)
			}
		}
	}
	if len(functions) == 0 {
		return nil, p.Source.Errorf(spirv.Unsupported, nil, "the %s target needs a GLCompute or Kernel entry point, and the module has none", p.machine.Target)
	}
	return functions, nil
}

func (k *function) finish() {
	k.Vendor.Describe(k.F)
	if k.mayFlush() {
		k.F.Attrs = append(k.F.Attrs, ir.StringAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign"))
	}
	if k.launch == nil {
		k.F.Linkage = ir.Internal
		return
	}
	k.checkVariables()
	k.Vendor.MakeKernel(k.F, k.bounds)
}

// unsupported refuses something that this target lacks.
func (k *function) unsupported(pos uint32, what any) {
	k.Refuse(spirv.Unsupported, pos, "%v on the %s target", what, k.machine.Target)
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
	case k.F.IsDeclaration():
		k.Refuse(spirv.Malformed, k.F.Pos, "the function %q is imported, and no module that was linked exports it", k.F.Name)
		return
	case k.Shader:
		k.Refuse(spirv.Malformed, k.F.Pos, "a shader's function calls itself")
	}
	k.Inline()
	if k.Shader && k.Err == nil {
		simt.LocalisePrivates(k.program.Program, k.F)
	}
}

func (k *function) readBounds() {
	size, pos := k.entry.LocalSize, k.F.Pos
	switch none := [3]uint32{}; {
	case size == none && k.Shader:
		k.Refuse(spirv.Malformed, pos, "the compute shader has no workgroup size")
	case size != none && k.Options.Local != none && k.Options.Local != size:
		k.Refuse(spirv.Unsupported, pos, "the workgroup size %v, since the entry point requires %v", k.Options.Local, size)
	}
	product := func(size []uint32) float64 { return float64(size[0]) * float64(size[1]) * float64(size[2]) }
	size = cmp.Or(size, k.Options.Local)
	if size != [3]uint32{} {
		if n := product(size[:]); n == 0 {
			k.Refuse(spirv.Malformed, pos, "the workgroup size %v is empty", size)
		} else if n > MaxInvocations {
			k.Refuse(spirv.OverLimit, pos, "the workgroup size %v has more than %d invocations", size, MaxInvocations)
		}
		k.bounds = Bounds{size, size[0] * size[1] * size[2]}
	} else if most, ok := k.entry.Mode(spirv.ExecutionModeMaxWorkgroupSizeINTEL); ok {
		k.bounds.MaxInvocations = uint32(min(product(most), MaxInvocations))
	}
	if required, ok := k.entry.RequiredSubgroupSize(); ok && required != k.machine.Lanes {
		k.Refuse(spirv.Unsupported, pos, "the entry point requires subgroups of %d, and this processor's have %d", required, k.machine.Lanes)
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
