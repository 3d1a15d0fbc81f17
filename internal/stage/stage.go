// Package stage puts round a vertex or a fragment shader what a pipeline does before and after it: fetching
// and projecting, or coverage, interpolation, tests and blending. All but the rasteriser's loops is
// the scalar code of one invocation, which is widened together with the shader.
package stage

import (
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

type value = expr.X

// Frame is what a stage needs of the kernel that it becomes.
type Frame interface {
	// Job gives the address of the abi.VertexBatch or abi.Tile, and Turn the number of the current set of lanes.
	Job(b *ir.Builder) *ir.Value
	Turn(b *ir.Builder) *ir.Value
	// Queue gives QueueBytes of the thread's memory.
	Queue(b *ir.Builder) *ir.Value
	// Reserve sets more of it aside, and returns what builds the address.
	Reserve(bytes int64) func(*ir.Builder) *ir.Value
	// NewFunc returns an empty function, in which the other methods work too.
	NewFunc(name string) *ir.Func
}

// Stage is one entry point on its way to being a kernel.
type Stage struct {
	abi.Interface
	// Sieve, if there is one, is to be widened too. pack.go explains it.
	Sieve *ir.Func
	// shader is set if it is a fragment shader.
	shader *fragment
	unit   *pass.Unit
	frame  Frame
	entry  *lower.Entry
	state  abi.Stage
	// b is where the code round the shader is being built.
	b *ir.Builder
	// inputs and outputs are the variables that the shader uses, each with the private memory that stands for it.
	inputs, outputs []variable
	// privates are the other variables that an invocation has to itself.
	privates map[*ir.Global]bool
	// perSample says that a fragment shader runs for each sample.
	perSample bool
}

type variable struct {
	*lower.Variable
	local *ir.Value
}

// KindOf returns the stage of an execution model, if we have it.
func KindOf(model spirv.ExecutionModel) abi.StageKind {
	switch model {
	case spirv.ExecutionModelVertex:
		return abi.VertexStage
	case spirv.ExecutionModelFragment:
		return abi.FragmentStage
	}
	return abi.NoStage
}

// Wrap takes a function into which the entry point has been inlined, and whose first block only
// has variables and a jump. It leaves one that does all of an invocation's work, and has no stage's builtins.
func Wrap(u *pass.Unit, frame Frame, entry *lower.Entry, state abi.Stage) *Stage {
	s := &Stage{Interface: abi.Interface{Kind: KindOf(entry.Model)}, unit: u, frame: frame, entry: entry, state: state}
	pass.Promote(u.F)
	s.localise()
	first := u.F.Blocks[0]
	shader := first.Succs[0]
	end := u.F.NewBlock("shaded")
	for _, block := range u.F.Blocks {
		switch {
		case block == end:
		case block.Terminator().Op == ir.OpRet:
			block.Unterminate()
			pass.At(block).Br(end)
		case block.Terminator().Op == ir.OpUnreachable: // as after OpKill
			block.Unterminate()
			pass.At(block).Ret()
		}
	}
	pass.At(end).Ret()
	switch {
	case u.Err != nil:
	case s.Kind == abi.VertexStage:
		s.wrapVertex(shader, end)
	default:
		s.wrapFragment(shader, end)
	}
	u.F.SortBlocks()
	return s
}

// localise gives the inputs and outputs private memory, and describes them.
func (s *Stage) localise() {
	f, locals := s.unit.F, map[*ir.Global]*ir.Value{}
	used := pass.Reachable(f)
	s.privates = map[*ir.Global]bool{}
	for _, v := range s.unit.Program.Variables {
		s.privates[v.Global] = v.Class == spirv.StorageClassPrivate || v.Class == spirv.StorageClassFunction
		isOutput := v.Class == spirv.StorageClassOutput
		if !isOutput && v.Class != spirv.StorageClassInput || !used[v.Global] && (!isOutput || !slices.Contains(s.entry.Interface, v)) {
			continue
		}
		local := ir.NewBuilder(f).Alloca(v.Global.Type)
		local.Name, local.Pos, locals[v.Global] = v.Name, v.Pos, local
		switch {
		case !isOutput:
			s.inputs, s.Inputs = append(s.inputs, variable{v, local}), s.describe(s.Inputs, v)
		case s.Kind == abi.VertexStage || used[v.Global] || v.IsInitialised:
			s.outputs, s.Outputs = append(s.outputs, variable{v, local}), s.describe(s.Outputs, v)
		}
	}
	pass.SubstituteGlobals(f, func(_ *ir.Builder, g *ir.Global) *ir.Value {
		if local := locals[g]; local != nil {
			return local
		}
		return g.Address
	})
}

func (s *Stage) describe(ports []abi.Port, v *lower.Variable) []abi.Port {
	const maxLocation = 1 << 16
	for _, p := range v.Ports {
		switch {
		case p.IsBuiltIn, p.IsPerVertex && p.Element > 0:
		case !p.IsPlaced || p.Location > maxLocation || p.Component > 3 || p.Index > 1:
			s.unit.Refuse(spirv.Malformed, v.Pos, "the %v %q has no Location, or is out of range", v.Class, v.Name)
		case !isPlain(p.Scalar) || p.Count > 4:
			s.unit.Refuse(spirv.Unsupported, v.Pos, "the %v %q, of a type that stages cannot pass", v.Class, v.Name)
		default:
			ports = append(ports, abi.Port{
				Name: v.Name, Location: p.Location, Component: p.Component, Index: p.Index, Scalar: scalarName(p), Count: p.Count, IsFlat: isFlat(p),
			})
		}
	}
	return ports
}

func isPlain(t *ir.Type) bool {
	return slices.Contains([]*ir.Type{ir.I8, ir.I16, ir.I32, ir.I64, ir.F16, ir.BF16, ir.F32, ir.F64}, t)
}

func scalarName(p lower.Port) string {
	switch {
	case p.Scalar.IsFloat():
		return fmt.Sprint("f", p.Scalar.Bits)
	case p.Signed:
		return fmt.Sprint("i", p.Scalar.Bits)
	}
	return fmt.Sprint("u", p.Scalar.Bits)
}

// reopen has the builder go on from the end of a block.
func (s *Stage) reopen(block *ir.Block) {
	block.Unterminate()
	s.b = pass.At(block)
	s.b.Pos = s.unit.F.Pos
}

// enter goes on in a new block if a condition holds, and otherwise ends the invocation.
func (s *Stage) enter(cond value) {
	inside, outside := s.b.Func.NewBlock("on"), s.b.Func.NewBlock("off")
	s.b.CondBr(cond.V, inside, outside)
	pass.At(outside).Ret()
	s.b.Block = inside
}

func (s *Stage) startOutputs() {
	for _, v := range s.outputs {
		first := s.b.Zero(v.Global.Type)
		if v.IsInitialised {
			first = v.Global.Init
		}
		s.b.Store(v.local, first, 0)
	}
}

// component gives the address of a scalar of a port, in a copy of its variable.
func (s *Stage) component(base *ir.Value, p lower.Port, i int) value {
	return s.of(s.b.Offset(base, p.Offset+int64(i)*s.b.SizeOf(p.Scalar)))
}

// rewriteBuiltins visits each use of a builtin, with the stage's builder there.
func (s *Stage) rewriteBuiltins(visit func(call *builtin.Call, v *ir.Value) *ir.Value) {
	s.unit.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		call := builtin.Of(v)
		if call == nil {
			return v
		}
		b.FloatFlags, s.b = 0, b
		return visit(call, v)
	})
}

func isOfSubgroup(which spirv.BuiltIn) bool {
	return which == spirv.BuiltInSubgroupSize || which == spirv.BuiltInSubgroupLocalInvocationId ||
		which >= spirv.BuiltInSubgroupEqMask && which <= spirv.BuiltInSubgroupLtMask
}

// answer replaces a query by what scalarOf gives for each of its components, which is false for a built-in that the stage lacks.
func (s *Stage) answer(call *builtin.Call, v *ir.Value, scalarOf func(which spirv.BuiltIn, i int) (value, bool)) *ir.Value {
	which := spirv.BuiltIn(call.Code)
	if isOfSubgroup(which) || which == spirv.BuiltInDeviceIndex {
		return v // as in any kernel
	}
	members := make([]*ir.Value, v.Type.Count())
	for i := range members {
		t, index := v.Type, i
		if t.IsAggregate() || t.IsVector() {
			t = t.Member(i)
		}
		if len(v.Args) > 0 {
			index = int(v.Args[0].Imm)
		}
		x, ok := scalarOf(which, index)
		if !ok || t != x.Type() && (!isPlain(t) || t.IsFloat() != x.Type().IsFloat()) {
			s.unit.Refuse(spirv.Unsupported, v.Pos, "%v, as %v, in a %v shader on the cpu target", call, v.Type, s.Kind)
			return v
		}
		members[i] = resized(x, t, false).V
	}
	return s.b.Compose(v.Type, members...)
}

// Place gives the vertex and the instance, or the pixel, of an invocation.
func (s *Stage) Place(b *ir.Builder, dimension int) *ir.Value {
	if dimension > 1 {
		return b.Zero(ir.I32)
	}
	s.b = b
	if s.Kind == abi.VertexStage {
		return s.vertexIndices()[dimension].V
	}
	return s.shader.pixel()[dimension].V
}
