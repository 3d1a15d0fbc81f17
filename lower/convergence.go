package lower

import (
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// callGraph is what decides which functions are convergent.
type callGraph struct {
	callers map[*ir.Func][]*ir.Func
	// convergent holds the functions that are so whatever they call.
	convergent []*ir.Func
}

// add takes each function as it is finished, since a later walk would find none of its values in the cache.
func (g *callGraph) add(f *ir.Func) {
	isConvergent := false
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if callee := v.Callee(); callee != nil {
				g.callers[callee] = append(g.callers[callee], f)
			} else if v.Op == ir.OpCallIndirect || builtin.Of(v) != nil && v.Effects()&ir.Convergent != 0 {
				isConvergent = true
			}
		}
	}
	if isConvergent {
		g.convergent = append(g.convergent, f)
	}
}

// propagateConvergence marks each function that reaches a convergent operation.
func (l *lowerer) propagateConvergence() {
	work := l.calls.convergent
	for _, f := range l.Module.Funcs {
		if f.IsDeclaration() { // nothing says that it is not
			work = append(work, f)
		}
	}
	for len(work) > 0 {
		f := work[len(work)-1]
		work = work[:len(work)-1]
		if f.Effects&ir.Convergent == 0 {
			f.Effects |= ir.Convergent
			work = append(work, l.calls.callers[f]...)
		}
	}
}
