package cpu

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/sanitize"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// program is what the kernels of one module share. Its mutable variables live
// in the caller's instance block, so that the code has none.
type program struct {
	*lower.Program
	options       *options.Options
	machine       machine
	variant       abi.Variant
	sanitizer     *sanitize.Sanitizer
	variables     map[*ir.Global]*lower.Variable
	instance      map[*ir.Global]int64 // offsets
	instanceBytes int64
	// scalarForms holds the functions that are called lane by lane, by their originals.
	scalarForms      map[*ir.Func]*ir.Func
	unbuilt          []*ir.Func
	scalarFormsPrint bool
	routines         map[any]*ir.Func
	vettedAccesses   map[string]bool // by their signatures
	pinned           pinned
	traps            bool            // some function so far may
	symbols          map[string]bool // of the kernels so far
	// What has been compiled so far.
	kernels  []abi.Kernel
	exported []*ir.Func
}

func newProgram(p *lower.Program, o *options.Options, machine machine, variant abi.Variant) *program {
	shared := &program{
		Program: p, options: o, machine: machine, variant: variant, sanitizer: sanitize.New(p),
		variables: map[*ir.Global]*lower.Variable{}, instance: map[*ir.Global]int64{}, symbols: map[string]bool{}, scalarForms: map[*ir.Func]*ir.Func{},
		routines: map[any]*ir.Func{}, vettedAccesses: map[string]bool{},
	}
	for _, v := range p.Variables {
		shared.variables[v.Global] = v
	}
	// A constant that holds such a variable's address moves there too.
	for again := !p.Shader; again; {
		again = false
		for _, v := range p.Variables {
			g := v.Global
			if _, placed := shared.instance[g]; placed || g.Init == nil || v.Class == spirv.StorageClassWorkgroup {
				continue
			}
			if !g.Constant || shared.pointsIntoInstance(g.Init) {
				shared.instance[g], again = reserve(&shared.instanceBytes, p.Module.SizeOf(g.Type), g.Align), true
			}
		}
	}
	shared.pinWorkgroupMemory()
	return shared
}

func (p *program) pointsIntoInstance(c *ir.Value) bool {
	_, placed := p.instance[c.Global()]
	return placed || slices.ContainsFunc(c.Args, p.pointsIntoInstance)
}

func (p *program) compileEntry(e *lower.Entry, role abi.Role) error {
	o := *p.options
	if role != abi.Dispatched {
		o.Local = cmp.Or(e.LocalSize, [3]uint32{1, 1, 1})
	}
	k := p.newKernel(e, &o)
	k.abi.Role = role
	if err := p.BoundedKernel(e.Func.Pos, k.compile); err != nil {
		return err
	}
	if role != abi.Dispatched && len(k.abi.Params) > 0 {
		return p.Errorf(spirv.Unsupported, e.Func.Pos, "an open spec constant or extern __shared__ memory in code that initialises or finalises the module")
	}
	p.kernels, p.exported = append(p.kernels, k.abi), append(p.exported, k.F)
	return nil
}

// compileStructors makes kernels of initializers or finalizers. Each is one invocation, unless it declares a size.
func (p *program) compileStructors(entries []*lower.Entry, role abi.Role) error {
	for _, e := range entries {
		if err := p.compileEntry(e, role); err != nil {
			return err
		}
	}
	return nil
}

// buildInitialiser returns the function that fills the instance block, or nil if the program needs no instance.
func (p *program) buildInitialiser() *ir.Func {
	if len(p.instance)+len(p.Initializers)+len(p.Finalizers) == 0 {
		return nil
	}
	name := "spirv2ll_init"
	if len(p.Initializers) > 0 { // a caller that would not run them fails to link
		name = "spirv2ll_fill"
	}
	f := p.Module.NewFunc("initialise", ir.Void, ir.Ptr)
	p.Module.Rename(f, p.options.SymbolPrefix+name)
	b := pass.At(f.NewBlock("entry"))
	addressOf := func(b *ir.Builder, g *ir.Global) *ir.Value {
		if offset, placed := p.instance[g]; placed {
			return b.Offset(f.Params[0], offset)
		}
		return g.Address
	}
	for _, v := range p.Variables {
		g := v.Global
		if _, placed := p.instance[g]; !placed {
			continue
		}
		switch bytes := b.Int(ir.I64, b.SizeOf(g.Type)); {
		case g.Init.Is(0):
			b.IntrinsicOf(ir.Void, ir.MemSet, addressOf(b, g), b.Zero(ir.I8), bytes)
		case p.pointsIntoInstance(g.Init):
			b.Store(addressOf(b, g), pass.Substitute(b, g.Init, addressOf), 1)
		default:
			g.Constant = true
			b.IntrinsicOf(ir.Void, ir.MemCopy, addressOf(b, g), g.Address, bytes)
		}
	}
	b.Ret()
	for _, g := range p.Module.Globals {
		if g.Init != nil {
			g.Linkage = ir.Internal
		}
	}
	return f
}

// hideConstants gives the module's own data names that C cannot have. LLVM would take a table called fmaf for libm's function.
func (p *program) hideConstants() {
	for _, g := range p.Module.Globals {
		if g.Init != nil && g.Constant {
			g.Name, g.Linkage = g.Name+".data", ir.Internal
		}
	}
}

// Where the fields of the dispatch record are.
const (
	dimensionsField   = unsafe.Offsetof(abi.Dispatch{}.Dimensions)
	groupsField       = unsafe.Offsetof(abi.Dispatch{}.Groups)
	localField        = unsafe.Offsetof(abi.Dispatch{}.Local)
	offsetField       = unsafe.Offsetof(abi.Dispatch{}.Offset)
	instanceField     = unsafe.Offsetof(abi.Dispatch{}.Instance)
	printField        = unsafe.Offsetof(abi.Dispatch{}.Print)
	printContextField = unsafe.Offsetof(abi.Dispatch{}.PrintContext)
	findingsField     = unsafe.Offsetof(abi.Dispatch{}.Findings)
	stopField         = unsafe.Offsetof(abi.ManagedDispatch{}.Stop)
	regionField       = unsafe.Offsetof(abi.ManagedDispatch{}.Region)
	baseField         = regionField + unsafe.Offsetof(abi.Region{}.Base)
	countField        = regionField + unsafe.Offsetof(abi.Region{}.Count)
	enqueuedField     = regionField + unsafe.Offsetof(abi.Region{}.Enqueued)
	invocationsField  = regionField + unsafe.Offsetof(abi.Region{}.Invocations)
	slotBytes         = int64(unsafe.Sizeof(abi.Slot{}))
	slotSizeField     = int64(unsafe.Offsetof(abi.Slot{}.Size))
)

// loadFixed reads what the caller has provided and leaves alone during the dispatch.
func loadFixed(b *ir.Builder, t *ir.Type, pointer *ir.Value) *ir.Value {
	v := b.Load(t, pointer, 0)
	v.Flags = ir.Invariant | ir.Safe
	return v
}

// dispatchField reads element i of a field of the dispatch record.
func dispatchField(b *ir.Builder, t *ir.Type, field uintptr, i int) *ir.Value {
	return loadFixed(b, t, b.Offset(b.Func.Params[dispatchParam], int64(field)+int64(i)*b.SizeOf(t)))
}
