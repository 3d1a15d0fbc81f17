package ir

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// VerifyError is a fault in a function.
type VerifyError struct {
	Func  string
	Pos   uint32 // of the instruction at fault, or of the function
	Cause string
}

func (e *VerifyError) Error() string { return "function " + e.Func + ": " + e.Cause }

// Verify checks every function and global.
func (m *Module) Verify() error {
	for _, g := range m.Globals {
		if g.Init != nil && (g.Init.Type != g.Type || !g.Init.IsConstant()) {
			return fmt.Errorf("global %s: the initialiser is not a constant %s", g.Name, g.Type)
		}
	}
	shares := m.shares()
	faults := make([]error, len(shares))
	sideBySide(len(shares), func(i int) {
		for _, f := range shares[i] {
			if err := f.Verify(); err != nil {
				faults[i] = err
				return
			}
		}
	})
	return cmp.Or(faults...)
}

// Verify checks f's edges, types and dominance. It returns nil or a *VerifyError.
func (f *Func) Verify() error {
	if f.IsDeclaration() {
		return nil
	}
	// position is one more than a value's place in its block, or 0 if it is in none.
	position := make([]int32, f.NumValues())
	listed := make([]bool, f.NumBlocks())
	for _, b := range f.Blocks {
		listed[b.ID] = true
		for i, v := range b.Values {
			position[v.ID] = int32(i + 1)
		}
	}
	for _, b := range f.Blocks {
		if err := verifyBlock(b, listed); err != nil {
			return &VerifyError{f.Name, f.Pos, fmt.Sprintf("block %s.%d: %v", b.Name, b.ID, err)}
		}
	}
	if err := matchEdges(f); err != nil {
		return &VerifyError{f.Name, f.Pos, err.Error()}
	}
	var dom *Dominators // one block needs none
	if len(f.Blocks) > 1 {
		dom = f.Dominators()
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			err := verifyUses(v, dom, position)
			if err == nil && !wellTyped(v) {
				err = fmt.Errorf("operands %v do not suit the result %s", argTypes(v), v.Type)
			}
			if err != nil {
				return &VerifyError{f.Name, v.Pos, fmt.Sprintf("%s %s: %v", v.Op, v.Name, err)}
			}
		}
	}
	return nil
}

func argTypes(v *Value) []*Type {
	types := make([]*Type, len(v.Args))
	for i, arg := range v.Args {
		types[i] = arg.Type
	}
	return types
}

func verifyBlock(b *Block, listed []bool) error {
	if !b.isTerminated() {
		return errors.New("no terminator")
	}
	if b == b.Func.Blocks[0] && len(b.Preds) > 0 {
		return errors.New("the entry has a predecessor")
	}
	phis := len(b.Phis())
	for i, v := range b.Values {
		switch {
		case v.Block != b:
			return fmt.Errorf("%s thinks that it is in another block", v.Op)
		case v.Op == OpPhi && (i >= phis || len(v.Args) != len(b.Preds) || len(b.Preds) == 0):
			return errors.New("a phi is misplaced or does not match the predecessors")
		case v.Op.IsTerminator() && i < len(b.Values)-1:
			return errors.New("a terminator is not last")
		}
	}
	want := 0
	switch last := b.Terminator(); last.Op {
	case OpBr:
		want = 1
	case OpCondBr:
		want = 2
	case OpSwitch:
		want = len(last.Args)
	}
	if len(b.Succs) != want {
		return fmt.Errorf("%d successors, not %d", len(b.Succs), want)
	}
	return verifyEdges(b, listed)
}

// verifyEdges checks that b's neighbours are in the function, and that its phis agree on an edge that comes twice.
func verifyEdges(b *Block, listed []bool) error {
	isStray := func(other *Block) bool { return other.Func != b.Func || !listed[other.ID] }
	if slices.ContainsFunc(b.Preds, isStray) || slices.ContainsFunc(b.Succs, isStray) {
		return errors.New("a neighbour is not in the function")
	}
	phis := b.Phis()
	if len(phis) == 0 {
		return nil
	}
	first := map[*Block]int{}
	for i, p := range b.Preds {
		j, repeated := first[p]
		if !repeated {
			first[p] = i
		} else if slices.ContainsFunc(phis, func(phi *Value) bool { return phi.Args[i] != phi.Args[j] }) {
			return errors.New("a phi has two values for one predecessor")
		}
	}
	return nil
}

// matchEdges checks that Succs and Preds list the same edges.
func matchEdges(f *Func) error {
	var out, in []uint64
	for _, b := range f.Blocks {
		for _, s := range b.Succs {
			out = append(out, uint64(b.ID)<<32|uint64(s.ID))
		}
		for _, p := range b.Preds {
			in = append(in, uint64(p.ID)<<32|uint64(b.ID))
		}
	}
	slices.Sort(out)
	slices.Sort(in)
	for i := range max(len(out), len(in)) {
		switch {
		case i == len(in) || i < len(out) && out[i] < in[i]:
			return fmt.Errorf("block %d: its successor %d does not list this block", out[i]>>32, uint32(out[i]))
		case i == len(out) || in[i] < out[i]:
			return fmt.Errorf("block %d: its predecessor %d does not lead here", uint32(in[i]), in[i]>>32)
		}
	}
	return nil
}

func verifyUses(v *Value, dom *Dominators, position []int32) error {
	f := v.Block.Func
	for i, arg := range v.Args {
		user := v.Block
		if v.Op == OpPhi {
			user = user.Preds[i]
		}
		switch {
		case arg == nil || arg.Type == Void:
			return fmt.Errorf("operand %d has no value", i)
		case arg.IsConstant():
		case arg.Op == OpParam:
			if arg.Imm >= uint64(len(f.Params)) || f.Params[arg.Imm] != arg {
				return fmt.Errorf("operand %d is another function's parameter", i)
			}
		case arg.Block == nil || arg.Block.Func != f || position[arg.ID] == 0:
			return fmt.Errorf("operand %d (%s %s) is not in the function", i, arg.Op, arg.Name)
		case arg.Block == user && (v.Op == OpPhi || position[arg.ID] < position[v.ID]), dom != nil && dom.Rank(user) < 0:
		case dom == nil, !dom.Dominates(arg.Block, user), arg.Block == user:
			return fmt.Errorf("operand %d (%s %s) does not dominate its use", i, arg.Op, arg.Name)
		}
	}
	return nil
}
