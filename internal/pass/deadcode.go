package pass

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// DeadCode removes the instructions that nothing with an effect depends on.
func DeadCode(f *ir.Func) {
	live := make([]bool, f.NumValues())
	var work []*ir.Value
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Effects()&ir.Writes != 0 {
				live[v.ID], work = true, append(work, v)
			}
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		for _, arg := range v.Args {
			if !arg.IsConstant() && !live[arg.ID] {
				live[arg.ID], work = true, append(work, arg)
			}
		}
	}
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return !live[v.ID] })
	}
}

// Reachable returns the functions and globals that the roots refer to, at any
// remove, and the roots.
func Reachable(roots ...*ir.Func) map[ir.Symbol]bool {
	reached, _ := walkSymbols(roots)
	return reached
}

// AddressTaken returns the functions whose addresses f refers to, at any remove.
func AddressTaken(f *ir.Func) []*ir.Func {
	_, taken := walkSymbols([]*ir.Func{f})
	return taken
}

func walkSymbols(roots []*ir.Func) (reached map[ir.Symbol]bool, taken []*ir.Func) {
	reached = map[ir.Symbol]bool{}
	var work []ir.Symbol
	reach := func(s ir.Symbol) {
		if !reached[s] {
			reached[s], work = true, append(work, s)
		}
	}
	var scan func(v *ir.Value)
	scan = func(v *ir.Value) {
		if v.Op == ir.OpAddress || v.Op == ir.OpCall {
			reach(v.Ref)
		}
		if f, ok := v.Ref.(*ir.Func); ok && v.Op == ir.OpAddress && !slices.Contains(taken, f) {
			taken = append(taken, f)
		}
		for _, arg := range v.Args {
			if arg.IsConstant() {
				scan(arg)
			}
		}
	}
	for _, f := range roots {
		reach(f)
	}
	for i := 0; i < len(work); i++ { //nolint:intrange // the list grows
		switch s := work[i].(type) {
		case *ir.Global:
			if s.Init != nil {
				scan(s.Init)
			}
		case *ir.Func:
			for _, b := range s.Blocks {
				for _, v := range b.Values {
					scan(v)
				}
			}
		}
	}
	return reached, taken
}

// DeadSymbols removes the functions and globals that the roots do not reach.
func DeadSymbols(m *ir.Module, roots ...*ir.Func) {
	reached := Reachable(roots...)
	m.Retain(func(s ir.Symbol) bool { return reached[s] })
}
