package gpu

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// DynamicAlign is the alignment of workgroup memory that is sized at launch.
const DynamicAlign = 128

// describeVariables notes where each global belongs.
func (p *program) describeVariables() {
	p.variables, p.spaces = map[*ir.Global]*lower.Variable{}, map[*ir.Global]int{}
	for _, v := range p.Variables {
		g := v.Global
		p.variables[g] = v
		switch {
		case v.Class == spirv.StorageClassWorkgroup:
			p.spaces[g] = WorkgroupSpace
			if g.Init != nil {
				g.Init, g.Linkage = p.m.Undef(g.Type), ir.Internal
			}
		case v.Class == spirv.StorageClassCrossWorkgroup && g.Init != nil && isIdentifier(g.Name):
			// The host may find it by name and write to it, as hipMemcpyToSymbol does.
			g.Constant, g.Linkage = false, ir.External
		}
	}
}

func isIdentifier(name string) bool {
	matches, _ := regexp.MatchString(`^([A-Za-z]\w*|_\w+)$`, name)
	return matches
}

func (p *program) newWorkgroupMemory(name string, bytes, align int64) *ir.Global {
	g := p.m.NewGlobal(name, p.m.Array(ir.I8, int(bytes)), FlatSpace)
	g.Align, p.spaces[g] = align, WorkgroupSpace
	if bytes > 0 {
		g.Init, g.Linkage = p.m.Undef(g.Type), ir.Internal
	}
	return g
}

// dynamicMemory returns the workgroup memory that the launch sizes.
func (p *program) dynamicMemory() *ir.Global {
	if p.dynamic == nil {
		p.dynamic = p.newWorkgroupMemory("spirv2ll_dynamic_shared", 0, DynamicAlign)
	}
	return p.dynamic
}

// bind gives each module-scope variable its place, and leaves SSA form.
func (k *function) bind() {
	k.LoopLargeCopies()
	pass.MakeReducible(k.F)
	splits := k.Options.Bounds == options.Robust && k.Shader && analysis.Contains(k.F.Blocks, hidesPointer)
	if splits {
		pass.Scalarise(k.F)
	}
	// A variable that held a pointer may have hidden another.
	for before := -1; before != len(analysis.Allocas(k.F)); {
		before = len(analysis.Allocas(k.F))
		if splits {
			pass.SplitAllocas(k.F)
		}
		pass.Promote(k.F)
		pass.DeadCode(k.F)
	}
	k.bindWorkgroupMemory()
	k.bindResources()
	pass.Simplify(k.F)
}

// hidesPointer reports whether v puts a pointer in an aggregate or takes one out. Bounds follow only scalars.
func hidesPointer(v *ir.Value) bool {
	switch v.Op {
	case ir.OpStore:
		return pass.HoldsPointer(v.AccessType()) && (v.Args[0].Op == ir.OpGEP || v.AccessType() != ir.Ptr)
	case ir.OpExtractValue:
		return v.Type == ir.Ptr
	}
	return false
}

// bindWorkgroupMemory makes one of all that aliases, and clears what starts as zero.
func (k *function) bindWorkgroupMemory() {
	used, places := pass.Reachable(k.F), map[*ir.Global]*ir.Global{}
	var blocks, cleared []*ir.Global
	var bytes, align int64
	for _, v := range k.Variables {
		g := v.Global
		if !used[g] && (!v.IsOverlaid || !slices.Contains(k.entry.Interface, v)) || v.Class != spirv.StorageClassWorkgroup {
			continue
		}
		if g.Init == nil { // extern __shared__
			places[g] = k.dynamicMemory()
		} else if v.PerSubgroup {
			subgroups := (int64(cmp.Or(k.bounds.MaxInvocations, MaxInvocations))-1)/int64(k.Lanes()) + 1
			places[g] = k.newWorkgroupMemory(g.Name, subgroups*k.m.SizeOf(g.Type), g.Align)
		} else if v.IsOverlaid {
			blocks, bytes, align = append(blocks, g), max(bytes, k.m.SizeOf(g.Type)), max(align, g.Align)
		}
		if v.IsInitialised && k.launch != nil {
			cleared = append(cleared, g)
		}
	}
	if len(blocks) > 0 {
		all := k.newWorkgroupMemory("blocks", max(bytes, 1), align)
		for _, g := range blocks {
			places[g] = all
		}
		if i := slices.IndexFunc(cleared, func(g *ir.Global) bool { return places[g] == all }); i >= 0 {
			cleared[i] = all
		}
	}
	k.clear(cleared)
	addressOf := func(b *ir.Builder, g *ir.Global) *ir.Value {
		switch place := places[g]; {
		case place == nil:
			return g.Address
		case k.variables[g].PerSubgroup:
			return b.GEP(g.Type, place.Address, k.SubgroupID(b))
		default:
			return place.Address
		}
	}
	pass.SubstituteGlobals(k.F, addressOf)
}

// clear has the workgroup set variables to zero before anything else.
func (k *function) clear(variables []*ir.Global) {
	k.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.OpAlloca || len(variables) == 0 {
			return v
		}
		own, step := k.LocalID(b, simt.LinearIndex), simt.Invocations(k, b)
		for _, g := range variables {
			unit := ir.I8
			if b.SizeOf(g.Type)%4 == 0 {
				unit, g.Align = ir.I32, max(g.Align, 4)
			}
			count := b.Int(ir.I32, b.SizeOf(g.Type)/b.SizeOf(unit))
			b.When(b.Compare(ir.ULT, own, count), func() {
				b.Loop([]*ir.Value{own}, func(state []*ir.Value) ([]*ir.Value, *ir.Value) {
					b.Store(b.GEP(unit, g.Address, state[0]), b.Zero(unit), 0)
					next := b.Add(state[0], step)
					return []*ir.Value{next}, b.Compare(ir.ULT, next, count)
				})
			})
		}
		k.Barrier(b)
		variables = nil
		return v
	})
}

// checkVariables refuses the globals of a finished kernel that have no place on a GPU.
func (k *function) checkVariables() {
	used := pass.Reachable(k.F)
	var workgroupBytes int64
	for _, g := range k.m.Globals {
		v := k.variables[g]
		switch {
		case !used[g]:
		case k.spaces[g] == WorkgroupSpace:
			workgroupBytes += k.m.SizeOf(g.Type)
		case g.Init != nil && k.namesWorkgroupMemory(g.Init):
			k.unsupported(k.F.Pos, "an initialiser that holds the address of workgroup memory")
		case v == nil:
		case k.Shader:
			k.unsupported(v.Pos, "a variable of this type in the storage class "+v.Class.String())
		case g.Init == nil:
			k.Refuse(spirv.Malformed, v.Pos, "the variable %q is imported, and no module that was linked exports it", g.Name)
		}
	}
	if most := k.machine.MaxWorkgroupBytes; workgroupBytes > most {
		k.Refuse(spirv.OverLimit, k.F.Pos, "workgroup variables take %d bytes, and this processor allows %d", workgroupBytes, most)
	}
}

func (p *program) namesWorkgroupMemory(c *ir.Value) bool {
	return p.spaces[c.Global()] == WorkgroupSpace || slices.ContainsFunc(c.Args, p.namesWorkgroupMemory)
}

// placeGlobals moves each flat global to its address space. Its old address
// becomes a cast of the new one in place, which keeps every use well-typed.
func (p *program) placeGlobals() error {
	for _, g := range p.m.Globals {
		if g.Linkage != ir.Internal && !isIdentifier(g.Name) {
			if err := p.respell(g); err != nil {
				return err
			}
		}
		if old := g.Address; old.Type == ir.Ptr {
			g.Address = &ir.Value{Op: ir.OpAddress, Type: ir.Pointer(max(p.spaces[g], GlobalSpace)), Ref: g}
			*old = ir.Value{Op: ir.OpAddrSpaceCast, Type: ir.Ptr, Args: []*ir.Value{g.Address}}
		}
	}
	return nil
}

// respell deals with a visible global whose name PTX cannot spell. Only a spec constant must stay visible.
func (p *program) respell(g *ir.Global) error {
	if g.Init != nil && !slices.ContainsFunc(p.Specs, func(spec *lower.Spec) bool { return spec.Global == g }) {
		g.Linkage = ir.Internal
		return nil
	}
	name := regexp.MustCompile(`\W`).ReplaceAllString(g.Name, "_")
	if !isIdentifier(name) || slices.ContainsFunc(p.m.Globals, func(other *ir.Global) bool { return other.Name == name }) {
		return p.Source.Errorf(spirv.Unsupported, nil, "the name %q on the %s target", g.Name, p.machine.Target)
	}
	g.Name = name
	return nil
}

// refuseStructors refuses code that must run before or after the kernels, since no launch would run it.
func refuseStructors(p *lower.Program, machine Machine) error {
	structors := slices.Concat(p.Initializers, p.Finalizers)
	if len(structors) == 0 {
		return nil
	}
	what := "an Initializer or Finalizer entry point"
	if structors[0].IsImplicit {
		what = "an initialiser that must be computed, for a variable that is written, exported or pointed to,"
	}
	return p.Errorf(spirv.Unsupported, structors[0].Func.Pos, "%s on the %s target", what, machine.Target)
}
