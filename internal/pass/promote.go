package pass

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Promote turns the allocas that are only loaded and stored whole into SSA
// values (Cytron et al., TOPLAS 1991). What is read before it is written is
// zero. Dead phis are left for DeadCode.
func Promote(f *ir.Func) { promote(f, f.Module.Zero) }

// PromoteTemporaries is Promote for a pass's own variables, whose unwritten
// values do not matter, and are undef.
func PromoteTemporaries(f *ir.Func) { promote(f, f.Module.Undef) }

type promoter struct {
	dom      *ir.Dominators
	variable []int32 // by value ID: one more than the number of a promotable alloca
	current  []*ir.Value
	phis     [][]placedPhi // by block ID
	undo     []placedPhi
}

type placedPhi struct {
	variable int32
	value    *ir.Value
}

func promote(f *ir.Func, initial func(*ir.Type) *ir.Value) {
	f.SortBlocks()
	p := &promoter{variable: make([]int32, f.NumValues())}
	allocas := p.findAllocas(f)
	if len(allocas) == 0 {
		return
	}
	p.dom, p.phis = f.Dominators(), make([][]placedPhi, f.NumBlocks())
	for _, v := range allocas {
		p.current = append(p.current, initial(v.Elem))
	}
	p.placePhis(f, allocas)
	p.rename(f.Blocks[0])
	for _, b := range f.Blocks {
		if placed := p.phis[b.ID]; len(placed) > 0 {
			values := make([]*ir.Value, 0, len(placed)+len(b.Values))
			for _, phi := range placed {
				values = append(values, phi.value)
			}
			b.Values = append(values, b.Values...)
		}
	}
	f.Resolve()
}

func (p *promoter) findAllocas(f *ir.Func) []*ir.Value {
	escapes := make([]bool, f.NumValues())
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for i, arg := range v.Args {
				if arg.Op == ir.OpAlloca && (i > 0 || !analysis.IsPlainAccess(v) || v.AccessType() != arg.Elem) {
					escapes[arg.ID] = true
				}
			}
		}
	}
	var allocas []*ir.Value
	for _, v := range f.Blocks[0].Values {
		if v.Op == ir.OpAlloca && !escapes[v.ID] {
			allocas = append(allocas, v)
			p.variable[v.ID] = int32(len(allocas))
		}
	}
	return allocas
}

// accessed returns the number of the variable that v loads or stores, or -1.
func (p *promoter) accessed(v *ir.Value) int32 {
	if v.Op != ir.OpLoad && v.Op != ir.OpStore || v.Args[0].Op != ir.OpAlloca {
		return -1
	}
	return p.variable[v.Args[0].ID] - 1
}

func (p *promoter) frontiers(f *ir.Func) [][]*ir.Block {
	frontiers := make([][]*ir.Block, f.NumBlocks())
	for _, b := range f.Blocks {
		for _, runner := range b.Preds {
			for ; runner != p.dom.Parent(b); runner = p.dom.Parent(runner) {
				known := frontiers[runner.ID]
				if len(known) > 0 && known[len(known)-1] == b {
					break
				}
				frontiers[runner.ID] = append(known, b)
			}
		}
	}
	return frontiers
}

func (p *promoter) placePhis(f *ir.Func, allocas []*ir.Value) {
	stores := make([][]*ir.Block, len(allocas))
	crossesBlocks := make([]bool, len(allocas))
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			n := p.accessed(v)
			if n < 0 || len(stores[n]) > 0 && stores[n][len(stores[n])-1] == b {
				continue
			}
			if v.Op == ir.OpStore {
				stores[n] = append(stores[n], b)
			} else {
				crossesBlocks[n] = true
			}
		}
	}
	frontiers, hasPhi := p.frontiers(f), make([]int, f.NumBlocks())
	for n, work := range stores {
		for crossesBlocks[n] && len(work) > 0 {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			for _, join := range frontiers[b.ID] {
				if hasPhi[join.ID] == n+1 {
					continue
				}
				hasPhi[join.ID] = n + 1
				phi := f.NewValue(ir.OpPhi, allocas[n].Elem)
				phi.Args, phi.Block, phi.Name = make([]*ir.Value, len(join.Preds)), join, allocas[n].Name
				phi.Pos = join.Values[0].Pos
				p.phis[join.ID] = append(p.phis[join.ID], placedPhi{int32(n), phi})
				work = append(work, join)
			}
		}
	}
}

func (p *promoter) set(variable int32, v *ir.Value) {
	p.undo = append(p.undo, placedPhi{variable, p.current[variable]})
	p.current[variable] = v
}

func (p *promoter) rename(b *ir.Block) {
	mark := len(p.undo)
	for _, phi := range p.phis[b.ID] {
		p.set(phi.variable, phi.value)
	}
	b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
		n := p.accessed(v)
		switch {
		case n < 0:
			return v.Op == ir.OpAlloca && p.variable[v.ID] != 0
		case v.Op == ir.OpStore:
			p.set(n, v.Args[1])
		default:
			v.ReplaceWith(p.current[n])
		}
		return true
	})
	for i, s := range b.Succs {
		if phis := p.phis[s.ID]; len(phis) > 0 {
			from := b.PredIndex(i)
			for _, phi := range phis {
				phi.value.Args[from] = p.current[phi.variable]
			}
		}
	}
	for _, child := range p.dom.Children(b) {
		p.rename(child)
	}
	for _, old := range slices.Backward(p.undo[mark:]) {
		p.current[old.variable] = old.value
	}
	p.undo = p.undo[:mark]
}

// ReadThrough makes each use of a value read a variable instead, where
// variableFor gives one. The block that it is told of is where the use counts,
// which for a phi is the predecessor.
func ReadThrough(f *ir.Func, variableFor func(v *ir.Value, user *ir.Block) *ir.Value) {
	var old []*ir.Value
	for _, block := range f.Blocks {
		b := At(block)
		read := func(v *ir.Value) *ir.Value {
			if v.IsConstant() {
				return v
			}
			if variable := variableFor(v, block); variable != nil {
				return b.Load(v.Type, variable, 0)
			}
			return v
		}
		old = append(old[:0], block.Values...)
		block.Values = block.Values[:0]
		for _, v := range old {
			for i := 0; v.Op != ir.OpPhi && i < len(v.Args); i++ {
				v.Args[i] = read(v.Args[i])
			}
			for i := 0; v.Op.IsTerminator() && i < len(block.Succs); i++ {
				from := block.PredIndex(i)
				for _, phi := range block.Succs[i].Phis() {
					phi.Args[from] = read(phi.Args[from])
				}
			}
			block.Append(v)
		}
	}
}

// Demote has the chosen uses read a variable, which is stored where the value is defined.
// Whatever is then done to the flow, PromoteTemporaries repairs SSA form. It reports whether there was such a use.
func Demote(f *ir.Func, chosen func(v *ir.Value, user *ir.Block) bool) bool {
	demoted, variables := readThroughNew(f, chosen)
	for _, v := range demoted {
		BeforeEnd(v.Block, func(b *ir.Builder) { b.Store(variables[v], v, 0) })
	}
	return len(demoted) > 0
}

// readThroughNew has the chosen uses of instructions read new variables, which the caller stores.
func readThroughNew(f *ir.Func, chosen func(v *ir.Value, user *ir.Block) bool) (values []*ir.Value, variables map[*ir.Value]*ir.Value) {
	variables = map[*ir.Value]*ir.Value{}
	ReadThrough(f, func(v *ir.Value, user *ir.Block) *ir.Value {
		if v.Block == nil || v.Block == user || !chosen(v, user) {
			return nil
		}
		if variables[v] == nil {
			variable := f.NewValue(ir.OpAlloca, ir.Ptr)
			variable.Elem, variable.Name = v.Type, v.Name
			values, variables[v] = append(values, v), variable
		}
		return variables[v]
	})
	for _, v := range values {
		f.Blocks[0].Insert(0, variables[v])
	}
	return values, variables
}
