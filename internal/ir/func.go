package ir

import "slices"

// Func is a function, or the declaration of one.
type Func struct {
	Module *Module
	Name   string
	Result *Type
	Params []*Value
	Blocks []*Block // the first is the entry
	// Effects is what a call does. It is printed as attributes.
	Effects  Effects
	Linkage  Linkage
	CallConv string // such as spir_kernel; empty is C's
	Variadic bool
	// IsRoutine marks finished code that many places share, and that is never inlined.
	IsRoutine   bool
	Attrs       []Attr
	ResultAttrs []Attr
	ParamAttrs  [][]Attr // one list for each parameter
	Metadata    []NamedNode
	Address     *Value
	Pos         uint32
	Debug       *DebugScope // the function of the source that it is, or nil; no two share one

	values, blocks int32
}

// Block is a basic block: its phis, other instructions, then one terminator.
// An edge that occurs twice is listed twice in Succs and in Preds.
type Block struct {
	ID     int32 // dense within its function
	Name   string
	Func   *Func
	Values []*Value
	Succs  []*Block
	Preds  []*Block
}

func (m *Module) addFunc(name string, result *Type, params []*Type) *Func {
	f := &Func{Module: m, Name: name, Result: result, Effects: Reads | Writes | Traps, values: 1}
	f.Address = &Value{Op: OpAddress, Type: Ptr, Ref: f}
	for _, t := range params {
		f.AddParam(t)
	}
	m.Funcs = append(m.Funcs, f)
	return f
}

// SymbolName returns the function's name.
func (f *Func) SymbolName() string { return f.Name }

// IsDeclaration reports whether f has no body.
func (f *Func) IsDeclaration() bool { return len(f.Blocks) == 0 }

// AddParam appends a parameter.
func (f *Func) AddParam(t *Type) *Value {
	param := f.NewValue(OpParam, t)
	param.Imm = uint64(len(f.Params))
	f.Params = append(f.Params, param)
	f.ParamAttrs = append(f.ParamAttrs, nil)
	return param
}

// ParamTypes returns the type of each parameter.
func (f *Func) ParamTypes() []*Type {
	types := make([]*Type, len(f.Params))
	for i, param := range f.Params {
		types[i] = param.Type
	}
	return types
}

// NumValues returns a bound on the IDs of f's values, to size a side table.
func (f *Func) NumValues() int { return int(f.values) }

// NumBlocks returns a bound on the IDs of f's blocks.
func (f *Func) NumBlocks() int { return int(f.blocks) }

// NewValue returns a value of f that is in no block yet.
func (f *Func) NewValue(op Op, t *Type, args ...*Value) *Value {
	v := f.Module.newValue()
	v.Op, v.Type, v.ID, v.Args = op, t, f.values, f.Module.copyArgs(args)
	f.values++
	return v
}

// CloneValue returns a copy of v that belongs to f and is in no block yet.
func (f *Func) CloneValue(v *Value) *Value {
	clone := f.NewValue(v.Op, v.Type, v.Args...)
	id, args := clone.ID, clone.Args
	*clone = *v
	clone.ID, clone.Args, clone.Block = id, args, nil
	return clone
}

// NewBlock appends an empty block.
func (f *Func) NewBlock(name string) *Block {
	b := &Block{ID: f.blocks, Name: name, Func: f}
	f.blocks++
	f.Blocks = append(f.Blocks, b)
	return b
}

// Resolve completes the work of Value.ReplaceWith: it rewrites every use and
// drops the replaced values.
func (f *Func) Resolve() {
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *Value) bool { return v.Op == OpCopy })
		for _, v := range b.Values {
			v.ResolveArgs()
		}
	}
}

// Terminator returns the last instruction of a finished block.
func (b *Block) Terminator() *Value { return b.Values[len(b.Values)-1] }

// isTerminated reports whether b has its terminator.
func (b *Block) isTerminated() bool { return len(b.Values) > 0 && b.Terminator().Op.IsTerminator() }

// Phis returns the phis at the start of b.
func (b *Block) Phis() []*Value {
	n := 0
	for n < len(b.Values) && b.Values[n].Op == OpPhi {
		n++
	}
	return b.Values[:n:n]
}

// Append adds v at the end of b.
func (b *Block) Append(v *Value) *Value {
	v.Block = b
	b.Values = append(b.Values, v)
	return v
}

// Insert adds v at position i of b.
func (b *Block) Insert(i int, v *Value) *Value {
	v.Block = b
	b.Values = slices.Insert(b.Values, i, v)
	return v
}

// NewPhi adds a phi. The caller gives it one argument for each predecessor.
func (b *Block) NewPhi(t *Type, args ...*Value) *Value {
	return b.Insert(len(b.Phis()), b.Func.NewValue(OpPhi, t, args...))
}

// AddEdge makes to the next successor of b. The caller extends to's phis.
func (b *Block) AddEdge(to *Block) {
	b.Succs = append(b.Succs, to)
	to.Preds = append(to.Preds, b)
}

// PredIndex returns the position in Succs[i].Preds of b's edge number i.
func (b *Block) PredIndex(i int) int {
	to, earlier := b.Succs[i], 0
	for _, s := range b.Succs[:i] {
		if s == to {
			earlier++
		}
	}
	for j, p := range to.Preds {
		if p == b {
			if earlier == 0 {
				return j
			}
			earlier--
		}
	}
	return -1
}

// RemovePred drops predecessor i and what the phis take from it.
func (b *Block) RemovePred(i int) {
	b.Preds = slices.Delete(b.Preds, i, i+1)
	for _, v := range b.Values {
		if v.Op == OpPhi {
			v.Args = slices.Delete(v.Args, i, i+1)
		} else if v.Op != OpCopy {
			break
		}
	}
}

// Unterminate removes b's terminator and the edges that leave it.
func (b *Block) Unterminate() {
	for _, s := range b.Succs {
		s.RemovePred(slices.Index(s.Preds, b))
	}
	b.Succs = nil
	b.Values = b.Values[:len(b.Values)-1]
}

// MoveSuccs hands b's outgoing edges to a block that has none.
func (b *Block) MoveSuccs(to *Block) {
	to.Succs, b.Succs = b.Succs, nil
	for _, s := range to.Succs {
		s.Preds[slices.Index(s.Preds, b)] = to
	}
}

// SplitAt moves b's instructions from position i on, with its outgoing edges,
// to a new block. It leaves b without a terminator.
func (b *Block) SplitAt(i int, name string) *Block {
	rest := b.Func.NewBlock(name)
	for _, v := range b.Values[i:] {
		rest.Append(v)
	}
	b.Values = b.Values[:i]
	b.MoveSuccs(rest)
	return rest
}

// SplitEdge puts a new block on b's edge number i.
func (b *Block) SplitEdge(i int) *Block {
	to, middle := b.Succs[i], b.Func.NewBlock("edge")
	to.Preds[b.PredIndex(i)] = middle
	b.Succs[i] = middle
	middle.Preds, middle.Succs = []*Block{b}, []*Block{to}
	middle.Append(b.Func.NewValue(OpBr, Void)).Pos = b.Terminator().Pos
	return middle
}

// Rewrite rebuilds f's blocks in their order. It calls visit for each
// instruction, with the builder placed where that instruction stood and its
// arguments already replaced. Visit returns the instruction to keep it, another
// value to replace it, or nil to drop it. It may build control flow, except
// for a phi, and must keep a terminator.
func (f *Func) Rewrite(visit func(b *Builder, v *Value) *Value) {
	b := NewBuilder(f)
	blocks := f.Blocks
	f.Blocks = make([]*Block, 0, len(blocks))
	var old []*Value
	for _, block := range blocks {
		f.Blocks = append(f.Blocks, block)
		old = append(old[:0], block.Values...)
		exits := block.Succs
		b.Block, block.Values, block.Succs = block, block.Values[:0], nil
		for _, v := range old {
			if v.Op == OpCopy {
				continue
			}
			v.ResolveArgs()
			b.Pos, b.FloatFlags = v.Pos, v.Flags&FastMath
			switch w := visit(b, v); w {
			case v:
				b.Block.Append(v)
			case nil:
			default:
				if w.Name == "" && !w.IsConstant() {
					w.Name = v.Name
				}
				v.ReplaceWith(w)
			}
		}
		// Finding an edge among a block's predecessors is slow where many meet.
		b.Block.Succs = exits
		if b.Block != block {
			for _, s := range exits {
				s.Preds[slices.Index(s.Preds, block)] = b.Block
			}
		}
	}
	f.Resolve()
}
