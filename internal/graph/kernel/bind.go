package kernel

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Argument is a buffer, constant bytes, or else the size of workgroup memory.
type Argument struct {
	Buffer     *Buffer
	Data       []byte
	LocalBytes int64
	ReadOnly   bool // as the module declares
}

func (a Argument) isAbsent() bool { return a.Buffer == nil && a.Data == nil && a.LocalBytes == 0 }

// Place is a shader's set and binding.
type Place struct{ Set, Binding uint32 }

func placeOf(v *lower.Variable) (place Place) {
	place.Set, _ = v.Literal(spirv.DecorationDescriptorSet)
	place.Binding, _ = v.Literal(spirv.DecorationBinding)
	return place
}

func byPlace(v, w *lower.Variable) int {
	a, b := placeOf(v), placeOf(w)
	return cmp.Or(cmp.Compare(a.Set, b.Set), cmp.Compare(a.Binding, b.Binding))
}

// Launch is an entry point with all that it is given, already checked against its reflection.
type Launch struct {
	Module        *spirv.Module
	Options       pipeline.Options
	Grid          Grid
	Arguments     []Argument
	Bindings      map[Place]Argument
	Push          []byte
	Approximation Approximation
	// OnlySurveys leaves images, samplers and descriptor arrays unbound. The kernel then only tells its Uses, and whether it Prints.
	OnlySurveys bool
}

// blockAlign suits the widest vector that a constant argument may hold.
const blockAlign = 128

type binder struct {
	*Kernel
	program     *lower.Program
	onlySurveys bool
	blocks      []*ir.Global // constant arguments
	// writable has those that the module does not declare to be read-only.
	writable []*ir.Global
}

// New makes the kernel for a launch. It settles how floats are rounded, so that
// nothing that is done to the kernel afterwards changes a result.
func New(l *Launch) (*Kernel, error) {
	p, err := pipeline.Lower(l.Module, &l.Options)
	if err != nil {
		return nil, err
	}
	if p.Has32BitAddresses {
		return nil, p.Source.Errorf(spirv.Unsupported, nil, "32-bit addressing in a graph; compile the kernel for spirv64")
	}
	if len(p.Entries) != 1 || len(p.Initializers)+len(p.Finalizers) > 0 {
		return nil, p.Source.Errorf(spirv.Unsupported, nil, "code that initialises or finalises the module, in a graph")
	}
	entry := p.Entries[0]
	k := &binder{program: p, onlySurveys: l.OnlySurveys, Kernel: &Kernel{
		Target: l.Options.Target, Grid: l.Grid, Lanes: l.Options.Lanes, Robust: p.Shader, Func: p.Module.NewFunc("kernel", ir.Void),
		modes: entry.Modes, readOnly: map[*Buffer]bool{}, source: p.Source,
	}}
	k.Func.Pos, k.Func.Effects = entry.Func.Pos, entry.Func.Effects
	k.call(entry, l.Arguments)
	if pass.Inline(k.Func) != nil {
		return nil, p.Errorf(spirv.OverLimit, k.Func.Pos, "more than %d instructions after inlining", pass.MaxInlined)
	}
	if err := k.bindVariables(l); err != nil {
		return nil, err
	}
	if err := k.settle(l.Approximation); err != nil {
		return nil, err
	}
	k.foldLengths()
	if err := k.liftConstants(); err != nil {
		return nil, err
	}
	if k.isGivenAddresses() {
		return nil, errors.New("it reads an address from a buffer or a constant, and a graph cannot follow that edge")
	}
	return k.Clone(), nil // which leaves behind what it does not reach
}

// isGivenAddresses reports whether the kernel has a pointer that it did not get from another.
func (k *binder) isGivenAddresses() bool {
	roots := slices.Clone(k.Func.Params[:len(k.Buffers)])
	for _, g := range k.blocks {
		roots = append(roots, g.Address)
	}
	for _, t := range follow(k.Func, roots...) {
		if slices.ContainsFunc(t.accesses, func(v *ir.Value) bool { return v.Op == ir.OpLoad && v.Type.IsPointer() }) {
			return true
		}
	}
	has := func(op ir.Op) bool { return k.contains(func(v *ir.Value) bool { return v.Op == op }) }
	return has(ir.OpIntToPtr) && !has(ir.OpPtrToInt)
}

func (k *binder) call(entry *lower.Entry, arguments []Argument) {
	b := pass.At(k.Func.NewBlock("entry"))
	b.Pos = k.Func.Pos
	values := make([]*ir.Value, len(entry.Args))
	for i, arg := range entry.Args {
		if arguments[i].isAbsent() {
			values[i] = b.Undef(entry.Func.Params[i].Type)
			continue
		}
		values[i] = k.addressOf(arg.Name, arguments[i])
		if !arg.IsPointer && arg.ByValue == nil {
			values[i] = b.Load(entry.Func.Params[i].Type, values[i], 0)
		}
	}
	b.Call(entry.Func, values...)
	b.Ret()
}

func (k *binder) addressOf(name string, a Argument) *ir.Value {
	m := k.Func.Module
	if a.Buffer != nil {
		readOnly, seen := k.readOnly[a.Buffer]
		k.readOnly[a.Buffer] = a.ReadOnly && (readOnly || !seen)
		return k.pointerTo(a.Buffer)
	}
	g := m.NewGlobal(name, m.Array(ir.I8, max(len(a.Data), int(a.LocalBytes))), 0)
	g.Linkage, g.Align, g.Init = ir.Internal, blockAlign, m.Undef(g.Type)
	if a.Data != nil {
		g.Init, k.blocks = m.Bytes(a.Data), append(k.blocks, g)
		if !a.ReadOnly {
			k.writable = append(k.writable, g)
		}
	} else {
		k.workgroup = append(k.workgroup, &lower.Variable{Global: g, Name: name, Class: spirv.StorageClassWorkgroup, Bytes: a.LocalBytes})
	}
	return g.Address
}

func (k *binder) bindVariables(l *Launch) error {
	p, f := k.program, k.Func
	simt.LocalisePrivates(p, f)
	pass.Promote(f)
	pass.DeadCode(f)
	used, addresses := pass.Reachable(f), map[*ir.Global]*ir.Value{}
	for _, v := range slices.SortedStableFunc(slices.Values(p.Variables), byPlace) {
		argument, isBound := l.Bindings[placeOf(v)]
		switch g := v.Global; {
		case !used[g]:
		case v.Class == spirv.StorageClassWorkgroup && g.Init != nil:
			k.workgroup = append(k.workgroup, v)
		case v.Class == spirv.StorageClassPushConstant:
			addresses[g] = k.addressOf(v.Name, Argument{Data: l.Push, ReadOnly: true})
		case p.Shader && v.IsBlock && isBound:
			addresses[g] = k.addressOf(v.Name, argument)
		case l.OnlySurveys && (p.Shader && v.IsBlock || v.Class == spirv.StorageClassUniformConstant):
		case !p.Shader && g.Constant && g.Init != nil:
			g.Linkage = ir.Internal
		default:
			return p.Errorf(spirv.Unsupported, v.Pos, "the %v variable %q in a graph, whose nodes share only buffers", v.Class, g.Name)
		}
	}
	pass.SubstituteGlobals(f, func(_ *ir.Builder, g *ir.Global) *ir.Value { return cmp.Or(addresses[g], g.Address) })
	for _, v := range analysis.Find(f.Blocks, k.readsConstant) {
		v.Flags |= ir.Invariant
	}
	if v := simt.ReadBeyondGrid(f); v != nil {
		return p.Errorf(spirv.Unsupported, v.Pos, "%s in a graph", simt.BeyondGrid)
	}
	return nil
}

func (k *binder) readsConstant(v *ir.Value) bool {
	return v.Op == ir.OpLoad && slices.Contains(k.blocks, analysis.RootOf(v.Args[0]).Global())
}

func (k *binder) settle(a Approximation) error {
	if a.MathDegree != 0 && !k.lowerDegree(a.MathDegree) {
		return fmt.Errorf("%w: math_degree needs exp, log, pow, sin, cos or tanh of a float", ErrNoEffect)
	}
	k.relaxes = a.FastMath
	if a.FastMath && !k.useNativeMath() {
		return fmt.Errorf("%w: fast_math needs floating-point arithmetic", ErrNoEffect)
	}
	if err := k.expand(); err != nil {
		return err
	}
	if a.Perforate != 0 || a.Sample != 0 {
		u := pass.Alone(k.Func)
		if u.Run(u.ScalarPasses()...) != nil || !thinLoops(k.Func, max(a.Perforate, a.Sample), a.Perforate != 0) {
			return fmt.Errorf("%w: perforate and sample need a counted inner loop that only sums, or finds a minimum or maximum", ErrNoEffect)
		}
	}
	pass.Settle(k.Func)
	return nil
}

// expand shows what builtins do to memory. A GPU keeps its math, for which it has instructions.
func (k *binder) expand() (err error) {
	k.Func.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		call := builtin.Of(v)
		switch {
		case v.IsIntrinsic(ir.MemCopy):
			pass.CopyBytes(b, v.Args[0], v.Args[1], v.Args[2])
			return nil
		case call == nil, call.IsVariadic(), err != nil, k.Target != options.CPU && call.Effects() == 0:
			return v
		case k.onlySurveys && !slices.ContainsFunc(v.Args, leadsToBuffer):
			return v
		}
		if body := builtin.ExpandAtomic(b, v); body != v {
			return body
		}
		body, failure := builtin.Expand(b, v)
		if failure != nil {
			err = k.program.Errorf(spirv.Unsupported, v.Pos, "%v", failure)
			return v
		}
		return body
	})
	return err
}

func leadsToBuffer(v *ir.Value) bool {
	return v.Type.IsPointer() && analysis.RootOf(v).Op == ir.OpParam
}

// foldLengths answers how long the buffers' run-time arrays are.
func (k *binder) foldLengths() {
	k.Func.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if builtin.Of(v).Is(builtin.BytesLeft) {
			if a := analysis.Decompose(b.Module, v.Args[0]); a.Root.Op == ir.OpParam && len(a.Terms) == 0 && a.Offset >= 0 {
				return b.Int(v.Type, max(0, k.Buffers[a.Root.Imm].Bytes-a.Offset))
			}
		}
		return v
	})
}

// liftConstants makes a parameter of each number that is read from a constant argument.
func (k *binder) liftConstants() error {
	for _, g := range k.blocks {
		if t := follow(k.Func, g.Address)[0]; slices.ContainsFunc(t.accesses, writes) || t.escapes && slices.Contains(k.writable, g) {
			return fmt.Errorf("it may write to %q, which is given a constant and not a buffer", g.Name)
		}
	}
	if k.controlsFloats() {
		return nil
	}
	k.Func.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !k.readsConstant(v) || v.Guard() != nil {
			return v
		}
		constant := loadedBytes(b.Module, v)
		if constant == nil {
			return v
		}
		k.Constants = append(k.Constants, constant)
		return k.Func.AddParam(v.Type)
	})
	for _, g := range k.blocks {
		g.Constant = true
	}
	pass.DeadCode(k.Func)
	return nil
}

// loadedBytes returns the number that a load finds at a fixed place in a global array of bytes, or nil.
func loadedBytes(m *ir.Module, load *ir.Value) *ir.Value {
	a, size := analysis.Decompose(m, load.Args[0]), m.SizeOf(load.Type)
	g := a.Root.Global()
	if len(a.Terms) > 0 || g.Type.Elem != ir.I8 || a.Offset < 0 || a.Offset > m.SizeOf(g.Type)-size || size > 8 ||
		load.Type.Kind != ir.KindInt && load.Type.Kind != ir.KindFloat {
		return nil
	}
	var bytes [8]byte
	for i := range size {
		bytes[i] = byte(m.Member(g.Init, int(a.Offset+i)).Imm)
	}
	return m.Const(load.Type, binary.LittleEndian.Uint64(bytes[:]))
}
