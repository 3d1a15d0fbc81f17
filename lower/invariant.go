package lower

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// keepInvariance takes all freedom from the arithmetic that may feed an Invariant
// output, so that two shaders with the same expression compute the same value.
func (l *lowerer) keepInvariance() {
	var roots []*ir.Value
	for _, v := range l.Variables {
		if v.Class == spirv.StorageClassOutput &&
			slices.ContainsFunc(v.Decorations, func(d Decoration) bool { return d.Kind == spirv.DecorationInvariant }) {
			roots = append(roots, v.Global.Address)
		}
	}
	if len(roots) == 0 {
		return
	}
	feeds := backwardSlice(l.Module, roots)
	for _, f := range l.Module.Funcs {
		f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if !feeds[v] {
				return v
			}
			v.Flags &^= ir.FastMath
			if v.IsIntrinsic(ir.FMulAdd) {
				b.FloatFlags = 0
				return b.FAdd(b.FMul(v.Args[0], v.Args[1]), v.Args[2])
			}
			return v
		})
	}
}

// backwardSlice returns the values that the roots may depend on. A pointer stands for
// all of the object that it points into, and every branch counts as a dependence.
func backwardSlice(m *ir.Module, roots []*ir.Value) map[*ir.Value]bool {
	sources := indirectSources(m)
	slice := map[*ir.Value]bool{}
	for work := slices.Concat(roots, sources[nil]); len(work) > 0; {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		if slice[v] {
			continue
		}
		slice[v], work = true, append(work, sources[v]...)
		if callee := v.Callee(); callee == nil || callee.IsDeclaration() {
			work = append(work, v.Args...)
		} else {
			work = append(work, callee.Address)
		}
	}
	return slice
}

// indirectSources returns what each value depends on besides its operands. A function's
// address stands for its result, and nil has the branches.
func indirectSources(m *ir.Module) map[*ir.Value][]*ir.Value {
	sources := map[*ir.Value][]*ir.Value{}
	add := func(v, source *ir.Value) { sources[v] = append(sources[v], source) }
	// What is written through either of two pointers is read through the other.
	pass := func(to, from *ir.Value) {
		add(to, from)
		if from.Type.IsPointer() {
			add(from, to)
		}
	}
	for _, f := range m.Funcs {
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				switch callee := v.Callee(); {
				case v.Op == ir.OpRet && len(v.Args) > 0:
					pass(f.Address, v.Args[0])
				case v.Op.IsTerminator():
					add(nil, v)
				case callee != nil && !callee.IsDeclaration():
					for i, param := range callee.Params {
						pass(param, v.Args[i])
					}
					if v.Type.IsPointer() {
						add(callee.Address, v)
					}
				case v.Type.IsPointer() || v.Effects()&ir.Writes != 0:
					for _, arg := range v.Args {
						if arg.Type.IsPointer() {
							add(arg, v)
						}
					}
				}
			}
		}
	}
	return sources
}
