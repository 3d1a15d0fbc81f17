package pass

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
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
			clone.Preds[i] = c.blocks[pred]
			if clone.Preds[i] == nil {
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

// At returns a builder at the end of a block.
func At(block *ir.Block) *ir.Builder {
	b := ir.NewBuilder(block.Func)
	b.Block = block
	return b
}

// BeforeEnd builds straight-line code just before a block's terminator.
func BeforeEnd(block *ir.Block, build func(b *ir.Builder)) { before(block, len(block.Values)-1, build) }

// Before builds straight-line code just before an instruction.
func Before(v *ir.Value, build func(b *ir.Builder)) {
	before(v.Block, slices.Index(v.Block.Values, v), build)
}

func before(block *ir.Block, at int, build func(b *ir.Builder)) {
	rest, b := slices.Clone(block.Values[at:]), At(block)
	block.Values, b.Pos = block.Values[:at], rest[0].Pos
	build(b)
	block.Values = append(block.Values, rest...)
}

// EmptyLike returns a new internal function without a body, which has f's name and signature.
func EmptyLike(f *ir.Func) *ir.Func {
	like := f.Module.NewFunc(f.Name, f.Result, f.ParamTypes()...)
	for i, param := range f.Params {
		like.Params[i].Name, like.ParamAttrs[i] = param.Name, f.ParamAttrs[i]
	}
	like.Linkage, like.Pos = ir.Internal, f.Pos
	return like
}

// Copy returns a new internal function that is like f.
func Copy(f *ir.Func) *ir.Func {
	cloner := NewCloner(EmptyLike(f))
	for i, param := range f.Params {
		cloner.Map(param, cloner.into.Params[i])
	}
	cloner.Clone(f.Blocks)
	return cloner.into
}
