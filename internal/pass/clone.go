package pass

import (
	"slices"

	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// Cloner copies blocks into a function, their own or another.
type Cloner struct {
	into   *ir.Func
	values map[*ir.Value]*ir.Value
	blocks map[*ir.Block]*ir.Block
}

// NewCloner returns a Cloner that has copied nothing yet.
func NewCloner(into *ir.Func) *Cloner {
	return &Cloner{into: into, values: map[*ir.Value]*ir.Value{}, blocks: map[*ir.Block]*ir.Block{}}
}

// Map makes the copies use w wherever the originals use v.
func (c *Cloner) Map(v, w *ir.Value) { c.values[v] = w }

// Value returns the copy of v, or v if it has none.
func (c *Cloner) Value(v *ir.Value) *ir.Value {
	if w, ok := c.values[v]; ok {
		return w
	}
	return v
}

// Block returns the copy of b, or nil.
func (c *Cloner) Block(b *ir.Block) *ir.Block { return c.blocks[b] }

// Clone copies the blocks. A copy keeps only the predecessors among them. An
// edge that leaves them is added to its target, whose phis take the copied values.
func (c *Cloner) Clone(blocks []*ir.Block) {
	for _, b := range blocks {
		clone := c.into.NewBlock(b.Name)
		clone.Values = make([]*ir.Value, 0, len(b.Values))
		c.blocks[b] = clone
		for _, v := range b.Values {
			c.values[v] = clone.Append(c.into.CloneValue(v))
		}
	}
	for _, b := range blocks {
		clone := c.blocks[b]
		for _, v := range clone.Values {
			for i, arg := range v.Args {
				v.Args[i] = c.Value(arg)
			}
		}
		clone.Preds = slices.Clone(b.Preds)
		for i, pred := range slices.Backward(b.Preds) {
			if clone.Preds[i] = c.blocks[pred]; clone.Preds[i] == nil {
				clone.RemovePred(i)
			}
		}
		for i, s := range b.Succs {
			if inside := c.blocks[s]; inside != nil {
				clone.Succs = append(clone.Succs, inside)
				continue
			}
			from := b.PredIndex(i)
			clone.AddEdge(s)
			for _, phi := range s.Phis() {
				phi.Args = append(phi.Args, c.Value(phi.Args[from]))
			}
		}
	}
}

// Size returns the number of instructions in the blocks.
func Size(blocks []*ir.Block) int {
	n := 0
	for _, b := range blocks {
		n += len(b.Values)
	}
	return n
}

// Contains reports whether match holds for an instruction in the blocks.
func Contains(blocks []*ir.Block, match func(*ir.Value) bool) bool {
	return slices.ContainsFunc(blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, match) })
}

// CountUses returns how often each value of f is used, by ID.
func CountUses(f *ir.Func) []int32 {
	uses := make([]int32, f.NumValues())
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for _, arg := range v.Args {
				uses[arg.ID]++
			}
		}
	}
	return uses
}

// At returns a builder at the end of a block.
func At(block *ir.Block) *ir.Builder {
	b := ir.NewBuilder(block.Func)
	b.Block = block
	return b
}

// BeforeEnd builds straight-line code just before a block's terminator.
func BeforeEnd(block *ir.Block, build func(b *ir.Builder)) {
	last := block.Terminator()
	block.Values = block.Values[:len(block.Values)-1]
	b := At(block)
	b.Pos = last.Pos
	build(b)
	block.Append(last)
}

// Before builds straight-line code just before an instruction.
func Before(v *ir.Value, build func(b *ir.Builder)) {
	block := v.Block
	at := slices.Index(block.Values, v)
	rest := slices.Clone(block.Values[at:])
	block.Values = block.Values[:at]
	b := At(block)
	b.Pos = v.Pos
	build(b)
	block.Values = append(block.Values, rest...)
}

// Copy fills an empty function that has f's signature with a copy of f's body.
func Copy(into, f *ir.Func) {
	cloner := NewCloner(into)
	for i, param := range f.Params {
		cloner.Map(param, into.Params[i])
	}
	cloner.Clone(f.Blocks)
}

// OrZero runs an operation only if cond holds, and otherwise gives zero, or nil for no type.
func OrZero(b *ir.Builder, cond *ir.Value, t *ir.Type, operate func() *ir.Value) *ir.Value {
	if t == ir.Void {
		b.When(cond, func() { operate() })
		return nil
	}
	return b.If(cond, func() []*ir.Value { return []*ir.Value{operate()} }, func() []*ir.Value { return []*ir.Value{b.Zero(t)} })[0]
}
