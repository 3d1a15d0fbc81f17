package cpu

import (
	"cmp"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/stage"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// A vertex or a fragment shader has no grid. Its function takes the number of turns in place of a
// workgroup's x, and package stage says what each turn and lane holds.

// chooseEntries returns the entry points to compile: a stage if one is asked for, or else the compute ones,
// or else, for a caller of the C ABI, the stages.
func chooseEntries(p *lower.Program, variant abi.Variant) ([]*lower.Entry, error) {
	those := func(wanted func(spirv.ExecutionModel) bool) []*lower.Entry {
		return slices.DeleteFunc(slices.Clone(p.Entries), func(e *lower.Entry) bool { return !wanted(e.Model) })
	}
	asked := variant.Stage.Kind
	kernels := those(func(m spirv.ExecutionModel) bool {
		return m == spirv.ExecutionModelGLCompute || m == spirv.ExecutionModelKernel
	})
	stages := those(func(m spirv.ExecutionModel) bool {
		return stage.KindOf(m) != abi.NoStage && p.Shader && (asked == abi.NoStage || stage.KindOf(m) == asked)
	})
	switch {
	case asked == abi.NoStage && len(kernels) > 0:
		return kernels, nil
	case len(stages) > 0 && (asked != abi.NoStage || !variant.Managed):
		return stages, nil
	case len(stages) > 0:
		return nil, p.Source.Errorf(spirv.Unsupported, nil, "dispatching needs a GLCompute or Kernel entry point; a %v shader is drawn with render", stages[0].Model)
	case len(kernels) == 0 && len(p.Entries) > 0 && stage.KindOf(p.Entries[0].Model) == abi.NoStage:
		return nil, p.Source.Errorf(spirv.Unsupported, nil, "the stage %v on the cpu target", p.Entries[0].Model)
	case asked != abi.NoStage:
		return nil, p.Source.Errorf(spirv.Unsupported, nil, "the module has no %v shader", asked)
	}
	return nil, p.Source.Errorf(spirv.Unsupported, nil,
		"the cpu target needs a GLCompute or Kernel entry point that is no Initializer or Finalizer, and has none")
}

// adaptPasses gives a stage its own form of the passes that know the grid.
func (k *kernel) adaptPasses(passes []pass.Pass) []pass.Pass {
	if stage.KindOf(k.entry.Model) == abi.NoStage {
		return passes
	}
	own := map[string]func(){
		"inline": k.inlineStage, "stage": k.wrapStage, "waits": k.resolveStageWaits, "check": func() {}, "width": k.chooseStageWidth, "place": k.placeStage,
	}
	for i, p := range passes {
		if run := own[p.Name]; run != nil {
			passes[i].Run = run
		}
	}
	return passes
}

func (k *kernel) stagePass() pass.Pass {
	return pass.Required("stage", "put a pipeline's work round a vertex or a fragment shader, and take derivatives", func() {
		stage.GroupInQuads(&k.Unit, k.entry, primitives{kernel: k})
	})
}

func (k *kernel) inlineStage() {
	k.F = k.newFunc(k.entry.Name+".subgroup", k.entry.Func.Pos)
	k.abi.Entry, k.abi.Shader, k.abi.Local = k.entry.Name, true, [3]uint32{1, 1, 1}
	k.abi.Params = []abi.Param{{Kind: abi.Value}}
	k.arena, k.grid = k.pinned.arena, grid{lanes: k.Options.Lanes, isStage: true, constants: k.Module}
	if k.entry.Model == spirv.ExecutionModelFragment && k.grid.lanes != 0 {
		k.grid.lanes = max(k.grid.lanes, stage.QuadLanes)
	}
	if len(k.entry.Args) > 0 {
		k.Refuse(spirv.Malformed, k.F.Pos, "a shader's entry point has parameters")
		return
	}
	first, b := k.F.NewBlock("entry"), pass.At(k.F.NewBlock("shader"))
	pass.At(first).Br(b.Block)
	b.Pos = k.F.Pos
	b.Call(k.entry.Func)
	b.Ret()
	k.Inline()
	isLeft := func(v *ir.Value) bool {
		return v.Op == ir.OpCallIndirect || v.Op == ir.OpCall && !v.Callee().IsDeclaration()
	}
	if calls := analysis.Find(k.F.Blocks, isLeft); len(calls) > 0 && k.Err == nil {
		k.Refuse(spirv.Unsupported, calls[0].Pos, "recursion or a call through a pointer in a %v shader on the cpu target", stage.KindOf(k.entry.Model))
	}
}

func (k *kernel) wrapStage() {
	k.stage = stage.Wrap(&k.Unit, frame{k, k.arena.forWorkgroup(stage.QueueBytes, 0)}, k.entry, k.variant.Stage)
	k.abi.Stage = &k.stage.Interface
	if k.stage.Sieve != nil {
		k.Applied(k.F.Pos, "the fragments of small primitives are packed into full lanes")
	}
}

// frame is the stage.Frame of a kernel, and of the function that launches it.
type frame struct {
	kernel *kernel
	queue  int64
}

func (frame) Job(b *ir.Builder) *ir.Value { return loadFixed(b, ir.Ptr, slotAt(b, 0)) }

func (frame) Turn(b *ir.Builder) *ir.Value { return b.Func.Params[subgroupParam] }

func (f frame) Queue(b *ir.Builder) *ir.Value { return b.Offset(b.Func.Params[arenaParam], f.queue) }

func (f frame) Reserve(bytes int64) func(*ir.Builder) *ir.Value {
	return frame{queue: f.kernel.arena.forWorkgroup(bytes, abi.ArenaAlign)}.Queue
}

func (f frame) NewFunc(name string) *ir.Func {
	return f.kernel.newFunc(f.kernel.entry.Name+"."+name, f.kernel.F.Pos)
}

// resolveStageWaits lets lanes give way to each other. Vulkan promises no progress between a stage's subgroups.
func (k *kernel) resolveStageWaits() {
	if found := analysis.Find(k.F.Blocks, func(v *ir.Value) bool { return pass.IsBarrier(v) || opLocalID.matches(v) }); len(found) > 0 {
		k.Refuse(spirv.Malformed, found[0].Pos, "a %v shader has no workgroup", k.stage.Kind)
	}
	k.ResolveWaits(func(*ir.Builder) {})
}

// chooseStageWidth asks the cost model only for large primitives and packed fragments. A small primitive fills no more than a register.
// Shading is mostly long chains of arithmetic, which one narrow register would wait for.
func (k *kernel) chooseStageWidth() {
	if k.grid.lanes != 0 {
		return
	}
	register, state := k.Machine.Lanes(), &k.variant.Stage
	k.grid.lanes = register
	if k.stage.Kind == abi.FragmentStage && (state.IsLarge || state.Kind == abi.NoStage || k.stage.Sieve != nil) {
		least := max(register, k.twoRegisters())
		t := *k
		t.Function = k.Trial()
		t.Launcher = &t
		if t.Run(t.adaptPasses(t.shapePasses())...) == nil {
			k.grid.lanes = max(least, t.Measure().BestWidth(k.Machine, func(width int) bool { return width >= least }))
		}
	}
	k.Applied(k.F.Pos, "%d lanes", k.grid.lanes)
}

// twoRegisters is their lanes, up to a block of 4 by 4.
func (k *kernel) twoRegisters() int {
	return min(max(2*k.Machine.Lanes(), stage.QuadLanes), stage.MaxSieveLanes)
}

func (k *kernel) block() stage.Block {
	return stage.Block{Lanes: k.grid.lanes, InQuads: k.grid.isObserved}
}

func (k *kernel) placeStage() {
	if k.grid.lanes == 0 {
		k.grid.lanes = k.Machine.Lanes()
	}
	k.abi.Lanes, k.Width = k.grid.lanes, k.grid.lanes
	k.block().Lay(k.F)
	pass.Simplify(k.F)
}

// launchStage calls the body and does not inline it, since the body takes the queue not to change.
func (k *kernel) launchStage(b *ir.Builder, body *ir.Func) {
	params, zero := b.Func.Params, i32(b, 0)
	widened := func(block stage.Block, f *ir.Func) stage.Widened {
		return stage.Widened{Block: block, Call: func(turns *ir.Value) {
			b.Call(f, params[slotsParam], params[dispatchParam], params[arenaParam], turns, zero, zero, zero)
		}}
	}
	var sieve stage.Widened
	if k.stage.Sieve != nil {
		t := k.compileSieve()
		sieve = widened(t.block(), t.F)
	}
	k.stage.Launch(b, widened(k.block(), body), sieve)
}

// compileSieve takes it through the passes that are not about a module's variables and builtins, of which it has none.
func (k *kernel) compileSieve() *kernel {
	t := k.newKernel(k.entry, k.Options)
	t.F, t.stage, t.arena, t.IsTrial = k.stage.Sieve, k.stage, k.arena, true
	t.grid = grid{lanes: k.twoRegisters(), isStage: true, constants: k.Module}
	t.F.SortBlocks()
	passes := t.adaptPasses(t.passes())[len(t.firstPasses()):]
	if t.Run(slices.DeleteFunc(passes, func(p pass.Pass) bool { return p.Name == "bounds" || p.Name == "launch" })...) == nil {
		t.finishBody()
	}
	k.Err, k.abi.WorkgroupBytes = cmp.Or(k.Err, t.Err), max(k.abi.WorkgroupBytes, t.abi.WorkgroupBytes)
	return t
}

// stageChecks has a finding name its vertex or its pixel.
type stageChecks struct{ primitives }

func (k stageChecks) GroupID(b *ir.Builder, d int) *ir.Value { return k.stage.Place(b, d) }

func (stageChecks) LocalID(b *ir.Builder, _ int) *ir.Value { return i32(b, 0) }
