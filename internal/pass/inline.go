package pass

import (
	"errors"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// MaxInlined is the most instructions that a function may have after inlining.
const MaxInlined = 1 << 19

// ErrTooLarge says that inlining would pass MaxInlined.
var ErrTooLarge = errors.New("too many instructions after inlining")

// Inline replaces each direct call in f by the callee's body, unless the callee
// is recursive or a routine. Afterwards all of f's allocas are in its entry block.
func Inline(f *ir.Func) error {
	graph := &callGraph{state: map[*ir.Func]visitState{}, size: map[*ir.Func]int{}, recursive: map[*ir.Func]bool{}}
	if graph.visit(f) > MaxInlined {
		return ErrTooLarge
	}
	var allocas []*ir.Value
	for i := 0; i < len(f.Blocks); i++ { //nolint:intrange // the list grows
		b := f.Blocks[i]
		// From the end, so that each instruction is moved to a new block only once.
		for at := range slices.Backward(b.Values) {
			if callee := b.Values[at].Callee(); callee != nil && !callee.IsDeclaration() && !callee.IsRoutine && !graph.recursive[callee] {
				allocas = inlineCall(b, at, allocas)
			}
		}
	}
	entry := f.Blocks[0]
	for _, v := range allocas {
		v.Block = entry
	}
	entry.Values = append(allocas, entry.Values...)
	f.SortBlocks()
	f.Resolve()
	return nil
}

type visitState uint8

const (
	unvisited visitState = iota
	visiting
	visited
)

// callGraph picks a function on each cycle of calls to stay a function.
type callGraph struct {
	state     map[*ir.Func]visitState
	size      map[*ir.Func]int
	recursive map[*ir.Func]bool
}

// visit returns f's size with its calls inlined.
func (g *callGraph) visit(f *ir.Func) int {
	if g.state[f] == visiting {
		g.recursive[f] = true
	}
	if g.state[f] != unvisited {
		return g.size[f]
	}
	g.state[f] = visiting
	size := analysis.Size(f.Blocks)
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if callee := v.Callee(); callee != nil && !callee.IsRoutine {
				size = min(size+g.visit(callee), MaxInlined+1)
			}
		}
	}
	g.state[f], g.size[f] = visited, size
	return size
}

func inlineCall(block *ir.Block, at int, allocas []*ir.Value) []*ir.Value {
	f, call := block.Func, block.Values[at]
	callee := call.Callee()
	after := block.SplitAt(at+1, "")
	block.Values = block.Values[:at]
	b, cloner := At(block), NewCloner(f)
	b.Pos = call.Pos
	for i, param := range callee.Params {
		arg := call.Args[i]
		if t := ByValue(callee.ParamAttrs[i]); t != nil {
			own := f.NewValue(ir.OpAlloca, param.Type)
			own.Elem, own.Align = t, uint32(b.AlignOf(t))
			b.Store(own, b.Load(t, arg, 1), 1)
			arg, allocas = own, append(allocas, own)
		}
		cloner.Map(param, arg)
	}
	cloner.Clone(callee.Blocks)
	entry := cloner.Block(callee.Blocks[0])
	b.Br(entry)
	entry.Values = slices.DeleteFunc(entry.Values, func(v *ir.Value) bool {
		if v.Op == ir.OpAlloca {
			allocas = append(allocas, v)
		}
		return v.Op == ir.OpAlloca
	})
	var results []*ir.Value
	for _, original := range callee.Blocks {
		b.Block = cloner.Block(original)
		for _, v := range b.Block.Values {
			v.Pos = f.Module.Inlined(v.Pos, call.Pos)
		}
		if last := b.Block.Terminator(); last.Op == ir.OpRet {
			results = append(results, last.Args...)
			b.Block.Unterminate()
			b.Br(after)
		}
	}
	switch {
	case call.Type == ir.Void:
	case len(results) == 0:
		call.ReplaceWith(b.Zero(call.Type))
	default:
		call.ReplaceWith(after.NewPhi(call.Type, results...))
	}
	return allocas
}

// ByValue returns the type that a pointer parameter passes a copy of, or nil.
func ByValue(attrs []ir.Attr) *ir.Type {
	for _, attr := range attrs {
		if attr.Key == "byval" {
			return attr.Type
		}
	}
	return nil
}

// Inline is the function Inline as a pass.
func (u *Unit) Inline() {
	if Inline(u.F) != nil {
		u.Refuse(spirv.OverLimit, u.F.Pos, "more than %d instructions after inlining", MaxInlined)
	}
	builtin.BranchOnFormats(u.F)
}
