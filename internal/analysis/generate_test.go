package analysis_test

import (
	"math/rand/v2"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// A random function takes its lane, a place in the grid and a size. The last two are uniform.
const (
	laneParam = iota
	placeParam
	sizeParam
	lanes = 4
)

// generator writes structured code on integer variables, free of poison.
type generator struct {
	*ir.Builder
	rand      *rand.Rand
	variables []*ir.Value
	counters  []*ir.Value
	exits     []*ir.Block
}

// randomFunction returns a function in SSA form whose second block is empty, with its canonical, closed loops.
func randomFunction(seed uint64) (*ir.Func, *analysis.Loops) {
	f := ir.NewModule().NewFunc("f", ir.Void, ir.I32, ir.I32, ir.I32)
	g := &generator{Builder: ir.NewBuilder(f), rand: rand.New(rand.NewPCG(seed, 0))}
	g.Block = f.NewBlock("entry")
	for range 3 {
		g.variables = append(g.variables, g.Alloca(ir.I32))
	}
	for _, name := range []string{"limits", "body"} {
		next := f.NewBlock(name)
		g.Br(next)
		g.Block = next
	}
	g.statements(3)
	g.Ret()
	pass.Promote(f)
	loops := pass.CanonicalLoops(f)
	pass.CloseLoops(f, loops)
	return f, loops
}

func pick[T any](g *generator, from ...T) T { return from[g.rand.IntN(len(from))] }

func (g *generator) between(low, high int) *ir.Value {
	return g.Int(ir.I32, int64(low+g.rand.IntN(high-low+1)))
}

func (g *generator) leaf() *ir.Value {
	switch n := g.rand.IntN(12); {
	case n < 4 && len(g.counters) > 0:
		return g.Load(ir.I32, pick(g, g.counters...), 4)
	case n < 5:
		return g.Load(ir.I32, pick(g, g.variables...), 4)
	case n < 9:
		return pick(g, g.Func.Params...)
	case n < 10:
		return g.Int(ir.I32, pick[int64](g, 1<<31-1, -1<<31, 1<<31-9, 1<<20, 1<<28, 255, -256))
	}
	return g.between(-4, 20)
}

func (g *generator) expression(depth int) *ir.Value {
	if depth == 0 {
		return g.leaf()
	}
	x, other := g.expression(depth-1), func() *ir.Value { return g.expression(g.rand.IntN(depth)) }
	switch g.rand.IntN(12) {
	case 0, 1, 2:
		return g.Binary(pick(g, ir.OpAdd, ir.OpAdd, ir.OpSub), x, other())
	case 3:
		return g.Binary(pick(g, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor), x, other())
	case 4:
		return g.Binary(pick(g, ir.OpMul, ir.OpAnd), x, g.Int(ir.I32, pick[int64](g, 3, 4, 7, 8, 15, -1, -4, -8, 1<<28)))
	case 5:
		return g.Binary(pick(g, ir.OpShl, ir.OpLShr, ir.OpAShr), x, pick(g, g.between(1, 4), g.between(0, 31), g.And(other(), g.between(3, 3))))
	case 6:
		positive := g.Add(g.And(other(), g.between(15, 15)), g.between(1, 1))
		return g.Binary(pick(g, ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem), x, pick(g, g.between(1, 9), g.between(4, 40), positive))
	case 7:
		return g.Intrinsic(pick(g, ir.SMin, ir.SMax, ir.UMin, ir.UMax), x, other())
	case 8:
		return g.Resize(g.Resize(x, pick(g, ir.I8, ir.I16), false), ir.I32, pick(g, true, false))
	case 9:
		wide := func(x *ir.Value) *ir.Value { return g.Resize(x, ir.I64, pick(g, true, false)) }
		return g.Resize(g.Binary(pick(g, ir.OpAdd, ir.OpSub, ir.OpMul), wide(x), wide(other())), ir.I32, false)
	case 10:
		width := g.between(2, 8)
		return g.Add(g.Mul(g.Binary(pick(g, ir.OpUDiv, ir.OpSDiv), x, width), width), g.Binary(pick(g, ir.OpURem, ir.OpSRem), x, width))
	}
	return g.Select(g.condition(), x, other())
}

func (g *generator) predicate() ir.Predicate { return ir.Predicate(g.rand.IntN(int(ir.SLE) + 1)) }

func (g *generator) condition() *ir.Value {
	cond := g.Compare(g.predicate(), g.expression(g.rand.IntN(2)), g.leaf())
	if g.rand.IntN(5) == 0 {
		return g.Binary(pick(g, ir.OpAnd, ir.OpOr), cond, g.condition())
	}
	return cond
}

func (g *generator) statements(depth int) {
	arm := func() []*ir.Value {
		g.statements(depth - 1)
		return nil
	}
	for range 1 + g.rand.IntN(3) {
		switch n := g.rand.IntN(8); {
		case n < 2 && depth > 0:
			g.If(g.condition(), arm, pick(g, arm, nil))
		case n < 4 && depth > 0:
			g.loop(depth)
		case n < 5 && len(g.exits) > 0:
			g.stayIf(g.condition(), pick(g, g.exits...))
		default:
			g.Store(pick(g, g.variables...), g.expression(1+g.rand.IntN(3)), 4)
		}
	}
}

func (g *generator) stayIf(cond *ir.Value, exit *ir.Block) {
	next := g.Func.NewBlock("stay")
	g.CondBr(cond, next, exit)
	g.Block = next
}

// loop tests its counter first, or last before or after the step.
func (g *generator) loop(depth int) {
	counter, header, exit := g.Alloca(ir.I32), g.Func.NewBlock("header"), g.Func.NewBlock("exit")
	g.Store(counter, pick(g, g.between(0, 3), g.between(-3, 9), g.Func.Params[laneParam], g.leaf()), 4)
	bound, form := pick(g, g.between(0, 9), g.between(0, 9), g.Func.Params[sizeParam], g.expression(1)), g.rand.IntN(3)
	stays := pick(g, ir.SLT, ir.ULT, ir.SLE, ir.ULE, ir.NE, g.predicate())
	test := func(i *ir.Value) {
		if g.rand.IntN(4) == 0 {
			g.stayIf(g.Compare(stays.Swapped(), bound, i), exit)
		} else {
			g.stayIf(g.Compare(stays, i, bound), exit)
		}
	}
	g.Br(header)
	g.Block = header
	i := g.Load(ir.I32, counter, 4)
	if form == 0 {
		test(i)
	}
	g.counters, g.exits = append(g.counters, counter), append(g.exits, exit)
	g.statements(depth - 1)
	g.counters, g.exits = g.counters[:len(g.counters)-1], g.exits[:len(g.exits)-1]
	next := g.Add(i, pick(g, g.between(1, 1), g.between(1, 4), g.between(-2, 3)))
	if g.rand.IntN(8) == 0 {
		next = g.Binary(pick(g, ir.OpShl, ir.OpLShr), i, g.between(1, 1))
	}
	g.Store(counter, next, 4)
	if form > 0 {
		test([]*ir.Value{i, next}[form-1])
	}
	g.Br(header)
	g.Block = exit
	g.Store(pick(g, g.variables...), g.Load(ir.I32, counter, 4), 4)
}
