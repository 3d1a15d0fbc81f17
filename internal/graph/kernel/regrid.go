package kernel

import (
	"fmt"
	"math"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// A kernel is loose if it knows its invocations by their global ids alone. Any
// grid will do for it that has each of those that write.

func (k *Kernel) isLoose() bool {
	return len(k.workgroup) == 0 && !k.contains(func(v *ir.Value) bool {
		call := builtin.Of(v)
		return v.Scope != ir.ScopeSystem && v.Scope != ir.ScopeDevice ||
			call != nil && (call.Set == builtin.Query || call.Effects() != 0) && globalID(v) < 0
	})
}

// globalID returns the dimension of the global id that a value reads, or -1.
func globalID(v *ir.Value) int {
	if builtin.Of(v).IsQuery(spirv.BuiltInGlobalInvocationId) && len(v.Args) == 1 && v.Args[0].Op == ir.OpConst && v.Args[0].Imm < 3 {
		return int(v.Args[0].Imm)
	}
	return -1
}

// affine is a sum of multiples of the global ids.
type affine struct {
	steps    [3]int64
	constant int64
}

// affine rewrites a form with the global ids, if it can be.
func (g Grid) affine(x linear) (a affine, ok bool) {
	for _, d := range g.digits(x, g.everyone()) {
		if !d.isGlobal {
			return a, false
		}
		a.steps[d.dimension] = d.step
	}
	a.constant = x.Constant
	return a, true
}

// affineOf returns what an integer is for every invocation, modulo two to the power of its width.
func (g Grid) affineOf(v *ir.Value) (affine, bool) {
	x, known := g.solver(g.everyone()).Congruent(v)
	a, ok := g.affine(x)
	return a, known && ok
}

func (a affine) build(b *ir.Builder, t *ir.Type) *ir.Value {
	sum := b.Zero(t)
	for d, step := range a.steps {
		if step != 0 {
			sum = b.Add(b.Mul(b.Resize(readID(b, spirv.BuiltInGlobalInvocationId, d), t, false), b.Int(t, step)), sum)
		}
	}
	return b.Add(sum, b.Int(t, a.constant))
}

// loosen returns a loose copy of a kernel that only works out its global id
// from the other ids, as CUDA's do. Any other it returns as it is.
func (k *Kernel) loosen() *Kernel {
	if k.isLoose() || len(k.workgroup) > 0 {
		return k
	}
	c, forms := k.Clone(), map[*ir.Value]affine{}
	var values []*ir.Value
	for _, b := range c.Func.Blocks {
		for _, v := range b.Values {
			if a, ok := c.Grid.affineOf(v); ok {
				values, forms[v] = append(values, v), a
			}
		}
	}
	c.replace(values, func(b *ir.Builder, v *ir.Value) *ir.Value { return forms[v].build(b, v.Type) })
	c.tidy()
	if !c.isLoose() {
		return k
	}
	return c
}

func (k *Kernel) tidy() {
	shareIDs(k.Func)
	pass.Simplify(k.Func)
	k.prune()
}

func hasEffect(v *ir.Value) bool { return v.Effects()&ir.Writes != 0 && !v.Op.IsTerminator() }

// extent returns the size of the least grid that has every invocation that may write.
func (k *Kernel) extent() [3]int64 {
	r, size := newReach(k.Func, k.Grid, k.Grid.everyone()), [3]int64{1, 1, 1}
	for _, b := range k.Func.Blocks {
		if who := r.blocks[b.ID]; !who.isEmpty() && slices.ContainsFunc(b.Values, hasEffect) {
			for d := range size {
				size[d] = max(size[d], who[d].High+1)
			}
		}
	}
	return size
}

// covering returns the least grid of a size with g's workgroups, unless that is too large.
func (g Grid) covering(size [3]int64) (Grid, bool) {
	count := float64(g.invocations())
	for d, local := range g.Local {
		groups := (size[d] + int64(local) - 1) / int64(local)
		g.Groups[d], count = uint32(groups), count*float64(groups)
		if size[d] > 1 {
			g.Dimensions = max(g.Dimensions, d+1)
		}
	}
	return g, count <= math.MaxInt32
}

func (g Grid) total() int64 { return int64(g.Count()) * g.invocations() }

// guard lets only the invocations run for which a condition holds.
func (k *Kernel) guard(holds func(b *ir.Builder) *ir.Value) {
	entry := k.Func.Blocks[0]
	body, done := entry.SplitAt(0, "body"), k.Func.NewBlock("idle")
	for _, v := range body.Values {
		if v.Op == ir.OpAlloca {
			entry.Append(v)
		}
	}
	body.Values = slices.DeleteFunc(body.Values, func(v *ir.Value) bool { return v.Op == ir.OpAlloca })
	b := pass.At(entry)
	b.CondBr(holds(b), body, done)
	pass.At(done).Ret()
}

func isBelow(b *ir.Builder, d int, limit int64) *ir.Value {
	return b.Compare(ir.ULT, readID(b, spirv.BuiltInGlobalInvocationId, d), b.Int(ir.I32, limit))
}

// moveTo gives a loose kernel another grid, whose invocations past a size do nothing.
func (k *Kernel) moveTo(grid Grid, size [3]int64) {
	k.Grid = grid
	for d, all := range grid.size() {
		if all > size[d] {
			k.guard(func(b *ir.Builder) *ir.Value { return isBelow(b, d, size[d]) })
		}
	}
	k.tidy()
}

// renumber replaces each read of a global id.
func (k *Kernel) renumber(id func(b *ir.Builder, d int) *ir.Value) {
	k.Func.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if d := globalID(v); d >= 0 {
			return b.Resize(id(b, d), v.Type, false)
		}
		return v
	})
}

// foldLike returns a copy of a loose kernel of one dimension, with its
// invocations in the rows and planes by which another kernel indexes a buffer.
// If there is no such kernel or no such index, it returns the kernel as it is.
func (k *Kernel) foldLike(other *Kernel, shared []*Buffer) *Kernel {
	size := k.Grid.size()
	if size[1]*size[2] > 1 || !k.isLoose() {
		return k
	}
	steps, ok := other.rowSteps(shared)
	if !ok {
		return k
	}
	length := k.extent()[0]
	shape := [3]int64{steps[1], (length + steps[1] - 1) / steps[1], 1}
	if steps[2] != 0 {
		shape[1], shape[2] = steps[2]/steps[1], (length+steps[2]-1)/steps[2]
	}
	grid, ok := other.Grid.covering(shape)
	if !ok {
		return k
	}
	c, index := k.Clone(), affine{steps: steps}
	c.renumber(func(b *ir.Builder, d int) *ir.Value {
		if d > 0 {
			return b.Zero(ir.I32)
		}
		return index.build(b, ir.I32)
	})
	c.guard(func(b *ir.Builder) *ir.Value { return b.Compare(ir.ULT, index.build(b, ir.I32), b.Int(ir.I32, length)) })
	c.moveTo(grid, shape)
	return c
}

// rowSteps finds an index in which x counts elements, y rows and z planes, and returns their steps in elements.
func (k *Kernel) rowSteps(buffers []*Buffer) (steps [3]int64, ok bool) {
	for _, b := range buffers {
		touches, _ := k.touches(b)
		for _, t := range touches {
			a, ok := k.Grid.affine(t.index)
			if x, y, z := a.steps[0], a.steps[1], a.steps[2]; ok && x > 0 && y > 0 && z >= 0 && y%x == 0 && z%y == 0 && max(y, z)/x <= math.MaxInt32 {
				return [3]int64{1, y / x, z / x}, true
			}
		}
	}
	return steps, false
}

// onOneGrid returns kernels that do what two do, and have the same grid.
func onOneGrid(first, second *Kernel, shared []*Buffer) (_, _ *Kernel, err error) {
	a, b := first.Grid, second.Grid
	if a.Groups == b.Groups && a.Local == b.Local {
		return first, second, nil
	}
	if !first.isLoose() && !second.isLoose() {
		return nil, nil, fmt.Errorf("their grids differ, and both depend on their workgroups: %v of %v, and %v of %v", a.Groups, a.Local, b.Groups, b.Local)
	}
	pair := [...]*Kernel{first.foldLike(second, shared), second.foldLike(first, shared)}
	var needed [3]int64
	for _, k := range pair {
		for d, size := range k.extent() {
			needed[d] = max(needed[d], size)
		}
	}
	grid, fits := pair[0].Grid.covering(needed)
	for _, k := range pair {
		if !k.isLoose() {
			size := k.Grid.size()
			grid, fits = k.Grid, needed[0] <= size[0] && needed[1] <= size[1] && needed[2] <= size[2]
		}
	}
	if !fits || grid.total() > 2*(a.total()+b.total()) { // most would be idle
		return nil, nil, fmt.Errorf("their grids differ: %v invocations and %v", a.size(), b.size())
	}
	for i, k := range pair {
		if k.isLoose() {
			pair[i] = k.Clone()
			pair[i].moveTo(grid, k.Grid.size())
		}
	}
	return pair[0], pair[1], nil
}
