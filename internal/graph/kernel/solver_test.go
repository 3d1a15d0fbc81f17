package kernel

import (
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/spirv"
)

var expressions = flag.Uint64("expressions", 2000, "how many random expressions to solve")

// expression builds integers from a seed. Over constant ids, the builder folds them to their values.
type expression struct {
	*rand.Rand
	*ir.Builder
	id func(which spirv.BuiltIn, d int) *ir.Value
}

func (e *expression) constant(t *ir.Type) *ir.Value {
	choices := []int64{1, 2, 3, 4, 6, 7, 8, 12, 15, 16, 100, 127, -1, -2, -4, -8, 1 << 30, 1<<31 - 1}
	return e.Builder.Int(t, choices[e.IntN(len(choices))])
}

func (e *expression) integer(t *ir.Type, depth int) *ir.Value {
	if depth == 0 {
		return e.Resize(e.id(ids[e.IntN(len(ids))], e.IntN(2)), t, false)
	}
	x, small := e.integer(t, depth-1), func() *ir.Value { return e.Builder.Int(t, 1+e.Int64N(6)) }
	among := func(ops ...ir.Op) ir.Op { return ops[e.IntN(len(ops))] }
	switch e.IntN(8) {
	case 0:
		return e.Binary(among(ir.OpAdd, ir.OpSub, ir.OpOr), x, e.integer(t, e.IntN(depth)))
	case 1, 2:
		return e.Binary(among(ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr), x, e.constant(t))
	case 3:
		return e.Binary(among(ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem), x, small())
	case 4:
		return e.Intrinsic([]ir.Intrinsic{ir.SMin, ir.SMax, ir.UMin, ir.UMax}[e.IntN(4)], x, e.constant(t))
	case 5:
		return e.Resize(e.Resize(x, e.integerType(), e.IntN(2) == 0), t, e.IntN(2) == 0)
	}
	// The digits of x, which add up to it only if the signs suit.
	divide := func(x, y *ir.Value) *ir.Value { return e.Binary(among(ir.OpUDiv, ir.OpSDiv), x, y) }
	remainder := func(x, y *ir.Value) *ir.Value { return e.Binary(among(ir.OpURem, ir.OpSRem), x, y) }
	a, b := small(), small()
	return e.Add(e.Mul(e.Add(e.Mul(divide(x, e.Mul(a, b)), b), remainder(divide(x, a), b)), a), remainder(x, a))
}

func (e *expression) integerType() *ir.Type {
	return []*ir.Type{ir.I8, ir.I32, ir.I32, ir.I64}[e.IntN(4)]
}

func (e *expression) build(seed uint64) (v, cond *ir.Value) {
	e.Rand = rand.New(rand.NewPCG(seed, 0))
	t := e.integerType()
	v = e.integer(t, 1+e.IntN(4))
	p := []ir.Predicate{ir.EQ, ir.NE, ir.ULT, ir.UGE, ir.SLE, ir.SGT}[e.IntN(6)]
	if e.IntN(2) == 0 {
		return v, e.Compare(p, v, e.constant(t))
	}
	return v, e.Compare(p, v, e.integer(t, e.IntN(2)))
}

// Every proof rests on the solver and on assume, so they are checked at each invocation of small grids.
func TestFormsAndBoxesHoldForEveryInvocation(t *testing.T) {
	solved, narrowed := 0, 0
	for seed := range *expressions {
		r := rand.New(rand.NewPCG(seed, 1))
		grid := Grid{Groups: [3]uint32{1 + r.Uint32N(4), 1 + r.Uint32N(2), 1}, Local: [3]uint32{1 + r.Uint32N(8), 1 + r.Uint32N(2), 1}}
		who := grid.everyone().meet(box{between(r.Int64N(3), 2+r.Int64N(40)), between(0, 3)})
		if who.isEmpty() {
			continue
		}
		e := &expression{Builder: pass.At(ir.NewModule().NewFunc("f", ir.Void).NewBlock("entry"))}
		e.id = func(which spirv.BuiltIn, d int) *ir.Value { return readID(e.Builder, which, d) }
		v, cond := e.build(seed)
		signed, truth := r.IntN(2) == 0, r.IntN(2) == 0
		form, known := grid.solver(who).Exact(v, signed)
		allowed := (&reach{grid: grid, steps: maxAssumptions}).assume(cond, truth, who)
		if known {
			solved++
		}
		if allowed != who {
			narrowed++
		}
		for n := range grid.total() {
			global, want := [2]int64{n % grid.size()[0], n / grid.size()[0]}, form.Constant
			here := box{between(global[0], global[0]), between(global[1], global[1])}
			if who.meet(here).isEmpty() {
				continue
			}
			for d, id := range global {
				want += form.Steps[d]*(id%int64(grid.Local[d])) + form.Steps[group+d]*(id/int64(grid.Local[d]))
			}
			e.id = func(which spirv.BuiltIn, d int) *ir.Value {
				id, local := global[d], int64(grid.Local[d])
				return e.Builder.Int(ir.I32, map[spirv.BuiltIn]int64{ids[0]: id, ids[1]: id % local, ids[2]: id / local}[which])
			}
			value, holds := e.build(seed)
			got := int64(value.Imm)
			if signed {
				got = value.Signed()
			}
			if value.Op != ir.OpConst || known && got != want || holds.Is(1) == truth && allowed.meet(here).isEmpty() {
				t.Fatalf("seed %d: at %v of %v the value is %d and the form %d; the box is %v\n%v", seed, global, grid, got, want, allowed, e.Block.Func)
			}
		}
	}
	t.Logf("%d solved, %d narrowed", solved, narrowed)
	if min(solved, narrowed) < int(*expressions/10) {
		t.Error("too few expressions say anything")
	}
}
