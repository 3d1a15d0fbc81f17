// Package cpu turns what one invocation does into a function that runs whole
// workgroups, with a subgroup's invocations on the lanes of SIMD vectors.
// docs/architecture.md explains the passes.
package cpu

import (
	"cmp"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/simd"
	"github.com/spirv2ll/spirv2ll/internal/stage"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// DefaultSubgroupSize is the width of a kernel that can observe its subgroup. Much real code is wrong with fewer.
const DefaultSubgroupSize = 32

// LowerOptions returns the lowering's choices for this target.
func LowerOptions(o *options.Options) lower.Options {
	machine, _ := describeMachine(o) // Compile reports the error
	return lower.Options{
		Concrete: true, AddressSpace: func(spirv.StorageClass) int { return 0 }, SubgroupSize: cmp.Or(o.Lanes, DefaultSubgroupSize),
		HasFlushControl: machine.isX86 || machine.isAArch64,
		WholeMatrices:   !options.Reports(o.Bounds), // a check must see each element
	}
}

// Compile replaces p's module by one that has a function of the C ABI for each
// entry point that it can run.
func Compile(p *lower.Program, o *options.Options, variant abi.Variant) (kernels []abi.Kernel, err error) {
	err = p.Bounded(func() error {
		kernels, err = compileKernels(p, o, variant)
		return err
	})
	return kernels, err
}

func compileKernels(p *lower.Program, o *options.Options, variant abi.Variant) ([]abi.Kernel, error) {
	m := p.Module
	if p.Has32BitAddresses && p.Shader {
		return nil, p.Source.Errorf(spirv.Unsupported, nil, "32-bit addressing in a shader")
	}
	machine, err := describeMachine(o)
	if err != nil {
		return nil, err
	}
	m.Triple = machine.triple
	clear(m.ScopeNames[:ir.ScopeThread])
	shared := newProgram(p, o, machine, variant)
	entries, err := chooseEntries(p, variant)
	if err != nil {
		return nil, err
	}
	// In the order in which they run, so that each knows the functions whose addresses the earlier ones stored.
	if err := shared.compileStructors(p.Initializers, abi.Initializer); err != nil {
		return nil, err
	}
	for _, e := range entries {
		if err := shared.compileEntry(e, abi.Dispatched); err != nil {
			return nil, err
		}
	}
	if err := shared.compileStructors(p.Finalizers, abi.Finalizer); err != nil {
		return nil, err
	}
	kernels, exported := shared.kernels, shared.exported
	if initialiser := shared.buildInitialiser(); initialiser != nil {
		exported = append(exported, initialiser)
		for i := range kernels {
			kernels[i].InstanceBytes, kernels[i].InitSymbol = uint64(max(shared.instanceBytes, 1)), initialiser.Name
		}
	}
	pass.DeadSymbols(m, exported...)
	shared.hideConstants()
	return kernels, nil
}

// The parameters of a kernel's function until the loop over workgroups is put round it.
const (
	slotsParam = iota
	dispatchParam
	arenaParam
	groupParam    // x, y and z
	subgroupParam = groupParam + 3
)

// kernel is the state of compiling one entry point.
type kernel struct {
	simd.Function
	*program
	entry *lower.Entry
	abi   abi.Kernel
	grid  grid
	arena arena
	// isOrdered says that barriers are left, so that subgroups keep state between turns.
	isOrdered bool
	// isResumable says that the function runs one subgroup up to its next barrier.
	isResumable bool
	// isSpecialised says that what the variant knows may be used, and isPerLane that the function is called for each lane.
	isSpecialised, isPerLane bool
	// isShared marks, by ID, the values that are the same in every subgroup.
	isShared []bool
	// arguments holds what the entry point was called with.
	arguments []*ir.Value
	// taken holds the functions whose addresses the function may see.
	taken []*ir.Func
	// stage is nil but for a vertex or a fragment shader.
	stage *stage.Stage
}

func (p *program) newKernel(entry *lower.Entry, o *options.Options) *kernel {
	k := &kernel{program: p, entry: entry}
	k.Function = simd.Function{
		Unit: pass.Unit{Program: p.Program, Options: o}, Machine: p.machine.costs, Launcher: k,
		TurnParam: subgroupParam, PlaceParams: []int{groupParam, groupParam + 1, groupParam + 2}, ScratchParam: arenaParam,
	}
	if p.variant.Managed { // other IR may yet be compiled for any processor
		k.PermuteBits = p.machine.permuteBits
	}
	return k
}

// Passes lists the target's passes, in order. They are not to be run.
func Passes() []pass.Pass { return new(kernel).passes() }

// firstPasses refuse nearly all that is refused.
func (k *kernel) firstPasses() []pass.Pass {
	return slices.Concat(
		[]pass.Pass{pass.Required("inline", "make one function of the entry point", k.inline), k.stagePass()},
		k.bindingPasses(),
		[]pass.Pass{pass.Required("outline", "compile recursive and address-taken functions, to be called for each lane", k.compileOutlined)})
}

func (k *kernel) passes() []pass.Pass {
	return slices.Concat(
		k.firstPasses(),
		k.ScalarPasses(),
		k.SettlePasses(),
		[]pass.Pass{
			pass.Optional("specialise", "fold what launches have shown to be constant", k.specialise),
			pass.Required("images", "read, write and sample by shared functions, or in place where that is short", k.expandTexelAccesses),
			pass.Required("matrices", "keep cooperative matrices in memory, and multiply them in blocks of registers", k.placeMatrices),
			k.legalisePass(),
			pass.Required("waits", "let a loop that waits give way to the invocation that it waits for", func() {
				k.ResolveWaits(func(b *ir.Builder) { emit(b, opYield, ir.Void) })
			}),
			pass.Required("bounds", "guard the accesses to objects", k.guardAccesses),
			pass.Required("check", "add the code of --check", k.addChecks),
			k.SpeculationPass(),
			pass.Optional("width", "choose the lanes and their axis by the cost model", k.chooseWidth),
		},
		k.shapePasses(),
		k.WidenPasses(),
		[]pass.Pass{
			pass.Required("order", "find whether all subgroups come to the same barriers", k.findOrder),
			pass.Optional("rotate", "move a barrier that ends a loop's body to its top", k.rotateBarriers),
			pass.Required("barriers", "cut the function at barriers, and run each region for all subgroups", k.splitAtBarriers),
			pass.Optional("sink", "compute each value in the block that needs it", func() { pass.Sink(k.F) }),
			pass.Optional("masks", "keep masks in 32-bit lanes where there are no mask registers", k.SpreadMasks),
			pass.Required("launch", "add the loop over workgroups, and the ABI", k.launch),
		})
}

func (k *kernel) bindingPasses() []pass.Pass {
	return []pass.Pass{
		pass.Required("address32", "give objects the 32-bit addresses that a kernel can see", k.resolveAddresses),
		pass.Required("bind", "find variables through the slots, the arena and the instance", k.bind),
		pass.Required("expand", "turn builtins into instructions", k.expand),
	}
}

func (k *kernel) legalisePass() pass.Pass {
	return pass.Required("legalise", "remove what vectors cannot hold, or LLVM would call a library for", k.legalise)
}

func (k *kernel) shapePasses() []pass.Pass {
	return append([]pass.Pass{pass.Required("place", "put invocations on lanes", k.placeInvocations)}, k.ShapePasses()...)
}

func (k *kernel) compile() error {
	if k.variant.OnlyVets {
		return k.Run(k.adaptPasses(k.firstPasses())...)
	}
	if k.Run(k.adaptPasses(k.passes())...) == nil {
		k.Verify("launch")
	}
	return k.Err
}

// newFunc returns a function with the parameters that a kernel has before its launch.
func (p *program) newFunc(name string, pos uint32) *ir.Func {
	f := p.Module.NewFunc(name, ir.Void, ir.Ptr, ir.Ptr, ir.Ptr, ir.I32, ir.I32, ir.I32, ir.I32)
	for i, name := range [...]string{"slots", "dispatch", "arena", "group.x", "group.y", "group.z", "subgroup"} {
		f.Params[i].Name = name
	}
	f.Linkage, f.Pos = ir.Internal, pos
	return f
}

func (k *kernel) inline() {
	k.F = k.newFunc(k.entry.Name+".subgroup", k.entry.Func.Pos)
	k.abi.Entry, k.abi.Shader = k.entry.Name, k.entry.Model == spirv.ExecutionModelGLCompute
	k.arena = k.pinned.arena
	k.readLocalSize()
	b := pass.At(k.F.NewBlock("entry"))
	b.Pos = k.F.Pos
	k.arguments = k.loadArguments(b)
	b.Call(k.entry.Func, k.arguments...)
	b.Ret()
	k.Inline()
}
