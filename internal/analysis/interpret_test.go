package analysis_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// subject is a random function with the analyses that the others build on.
type subject struct {
	*testing.T
	*analysis.Divergence
	f         *ir.Func
	seed      uint64
	isUniform []bool
}

// forRandomFunctions calls check, which returns how many claims it tested. They must not be few, or a test could pass by claiming nothing.
func forRandomFunctions(t *testing.T, least int, check func(s *subject) (claims int)) {
	t.Parallel()
	claims := 0
	for seed := range uint64(functions) {
		f, loops := randomFunction(seed)
		s := &subject{T: t, Divergence: analysis.NewDivergence(loops), f: f, seed: seed}
		s.isUniform = s.Uniformity(func(v *ir.Value) bool { return v == f.Params[laneParam] })
		claims += check(s)
	}
	if claims < least {
		t.Errorf("only %d claims were tested, not %d", claims, least)
	}
}

const functions = 400

// require counts as one claim.
func (s *subject) require(holds bool, format string, args ...any) int {
	if !holds {
		for i, arg := range args {
			switch arg := arg.(type) {
			case *ir.Value:
				args[i] = fmt.Sprintf("%v number %d", arg.Op, arg.ID)
			case *ir.Block:
				args[i] = arg.Name
			}
		}
		s.Fatalf("seed %d: %s\n%s", s.seed, fmt.Sprintf(format, args...), s.f)
	}
	return 1
}

func (s *subject) Range(v *ir.Value) (analysis.Interval, bool) {
	return analysis.Interval{High: lanes - 1}, v == s.f.Params[laneParam]
}

func (s *subject) IsUniform(v *ir.Value) bool {
	return int(v.ID) >= len(s.isUniform) || s.isUniform[v.ID]
}

func (s *subject) IsVarying(v *ir.Value) bool {
	if v.Op == ir.OpPhi {
		i, _ := s.LoopOf(v.Block).Induction(v)
		return !s.IsUniform(v) && (i.Stride() == 0 || !i.Start.IsConstant() && i.Start.Op != ir.OpParam)
	}
	return !s.IsUniform(v) && v.Op != ir.OpParam
}

// inputs are places and sizes: small ones, and those at which arithmetic wraps.
var inputs = [][2]int64{{0, 0}, {4, 3}, {8, 7}, {17, 1}, {40, 12}, {-5, -2}, {1<<31 - 4, 5}, {1 << 28, 1<<31 - 1}, {3, -1 << 31}}

// invocation is the state of an interpreter.
type invocation struct {
	*subject
	values      map[*ir.Value]*ir.Value
	block, from *ir.Block
	trips       map[*analysis.Loop]int
}

// run calls visit at the end of each block, and reports whether the function returned in time.
func (s *subject) run(lane int, input [2]int64, visit func(*invocation)) bool {
	const maxBlocks = 400
	in := &invocation{subject: s, values: map[*ir.Value]*ir.Value{}, block: s.f.Blocks[0], trips: map[*analysis.Loop]int{}}
	for i, n := range []int64{int64(lane), input[0], input[1]} {
		in.values[s.f.Params[i]] = s.f.Module.Int(ir.I32, n)
	}
	for range maxBlocks {
		in.runBlock()
		visit(in)
		if in.next() == nil {
			return true
		}
		in.from, in.block = in.block, in.next()
	}
	return false
}

func (s *subject) runAll(visit func(*invocation)) {
	for _, input := range inputs {
		for lane := range lanes {
			s.run(lane, input, visit)
		}
	}
}

func (in *invocation) runBlock() {
	b := in.block
	if loop := in.LoopOf(b); in.IsHeader(b) {
		in.trips[loop]++
		if in.from == loop.Preheader {
			in.trips[loop] = 0
		}
	}
	if len(b.Phis()) > 0 {
		incoming := analysis.Incoming(b, in.from)
		for i, v := range incoming {
			incoming[i] = in.of(v)
		}
		for i, v := range incoming {
			in.values[b.Values[i]] = v
		}
	}
	for _, v := range computed(b)[len(b.Phis()):] {
		probe := *v
		probe.Args = slices.Clone(v.Args)
		for i, arg := range v.Args {
			probe.Args[i] = in.of(arg)
		}
		in.values[v] = in.f.Module.Fold(&probe)
	}
}

func computed(b *ir.Block) []*ir.Value { return b.Values[:len(b.Values)-1] }

func (in *invocation) of(v *ir.Value) *ir.Value {
	if v.IsConstant() {
		return v
	}
	return in.values[v]
}

func (in *invocation) signed(v *ir.Value) int64 { return in.of(v).Signed() }

func (in *invocation) next() *ir.Block {
	switch last := in.block.Terminator(); {
	case last.Op == ir.OpRet:
		return nil
	case last.Op == ir.OpCondBr && in.of(last.Args[0]).Is(0):
		return in.block.Succs[1]
	}
	return in.block.Succs[0]
}

// instance names one execution of a block. Lanes that have the same run it together.
type instance struct {
	block *ir.Block
	trips [3]int
}

func (in *invocation) instanceOf(b *ir.Block) instance {
	i := instance{block: b}
	for loop := in.LoopOf(b); loop != nil; loop = loop.Parent {
		i.trips[loop.Depth-1] = in.trips[loop]
	}
	return i
}

// integers returns the results and operands in the block, but for truth values and what phis take.
func integers(b *ir.Block) (all []*ir.Value) {
	for _, v := range computed(b) {
		all = append(all, v)
		if v.Op != ir.OpPhi {
			all = append(all, v.Args...)
		}
	}
	return slices.DeleteFunc(all, func(v *ir.Value) bool { return v.Type == ir.I1 || v.IsConstant() })
}
