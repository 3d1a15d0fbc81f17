package kernel

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// reduction is a counted loop whose only work is to sum, or to find minima and maxima.
type reduction struct {
	analysis.ExitTest // the only way out
	counters, sums    []analysis.Induction
	// testsLast says that the test follows an iteration's work.
	testsLast bool
}

// thinLoops has each innermost reduction run one iteration in so many, and scale
// its sums to make up: evenly spread ones, or else the first. It reports whether it found any.
func thinLoops(f *ir.Func, factor int, spread bool) (found bool) {
	loops := pass.CanonicalLoops(f)
	pass.CloseLoops(f, loops)
	for _, loop := range loops.All {
		if r := findReduction(loop); r != nil && r.classify() {
			found = true
			r.thin(int64(factor), spread)
		}
	}
	return found
}

func (r *reduction) incoming(phi *ir.Value, from *ir.Block) **ir.Value {
	return &phi.Args[slices.Index(r.Loop.Header.Preds, from)]
}

func findReduction(loop *analysis.Loop) *reduction {
	if loop.HasInner || len(loop.Exits()) != 1 || analysis.Contains(loop.Blocks, hasEffect) {
		return nil
	}
	for _, i := range loop.Inductions() {
		for _, test := range i.ExitTests() {
			if i.Step != nil && i.Phi.Type.IsInt() && test.Stays != ir.EQ && test.Block.Terminator().Args[0].Op == ir.OpICmp {
				return &reduction{ExitTest: test}
			}
		}
	}
	return nil
}

// classify reports whether each of the loop's variables is a counter or is reduced, and only the latter outlive it.
func (r *reduction) classify() bool {
	var before, after []*ir.Value
	for _, i := range r.Loop.Inductions() {
		switch {
		case i.Step != nil:
			r.counters = append(r.counters, i)
			continue
		case accumulates(i, addend):
			r.sums = append(r.sums, i)
		case !accumulates(i, extreme):
			return false
		}
		before, after = append(before, i.Phi), append(after, i.Next)
	}
	results := r.Loop.Exits()[0].Phis()
	allAmong := func(values []*ir.Value) bool {
		return !slices.ContainsFunc(results, func(phi *ir.Value) bool { return !slices.Contains(values, phi.Args[0]) })
	}
	r.testsLast = allAmong(after)
	return len(results) > 0 && (r.testsLast || allAmong(before))
}

// addend and extreme report whether an instruction carries on a reduction through an operand.
func addend(v *ir.Value, operand int) bool {
	return v.Op == ir.OpFAdd || v.Op == ir.OpAdd || (v.Op == ir.OpFSub || v.Op == ir.OpSub) && operand == 0 ||
		(v.IsIntrinsic(ir.FMulAdd) || v.IsIntrinsic(ir.FMA)) && operand == 2
}

func extreme(v *ir.Value, _ int) bool {
	return slices.ContainsFunc([]ir.Intrinsic{ir.MinNum, ir.MaxNum, ir.SMin, ir.SMax, ir.UMin, ir.UMax}, v.IsIntrinsic)
}

// accumulates reports whether a variable goes round the loop only through steps of one kind, and choices among them.
func accumulates(variable analysis.Induction, carries func(v *ir.Value, operand int) bool) bool {
	chain := map[*ir.Value]bool{variable.Phi: true}
	for _, b := range variable.Loop.Blocks {
		for _, v := range b.Values {
			var operands []int
			for i, arg := range v.Args {
				if chain[arg] {
					operands = append(operands, i)
				}
			}
			switch {
			case len(operands) == 0:
			case v.Op == ir.OpPhi && len(operands) == len(v.Args), v.Op == ir.OpSelect && slices.Equal(operands, []int{1, 2}),
				len(operands) == 1 && carries(v, operands[0]):
				chain[v] = true
			default:
				return false
			}
		}
	}
	return chain[variable.Next] && !slices.ContainsFunc(variable.Loop.Inductions(), func(other analysis.Induction) bool { return other != variable && chain[other.Next] })
}

// iterations builds the number of times that the loop does its work, as an i64.
func (r *reduction) iterations(b *ir.Builder) *ir.Value {
	first, step := r.Start, r.Step
	if r.IsStepped {
		first = b.Add(first, step)
	}
	one, rises := b.Int(ir.I64, 1), b.Compare(ir.SGT, step, b.Zero(step.Type))
	distance := b.Resize(b.Select(rises, b.Sub(r.Bound, first), b.Sub(first, r.Bound)), ir.I64, false)
	if !r.Stays.Holds(64, 0, 0) {
		distance = b.Sub(distance, one)
	}
	stride := b.Intrinsic(ir.UMax, b.Resize(b.Select(rises, step, b.Sub(b.Zero(step.Type), step)), ir.I64, false), one)
	passes := b.Select(b.Compare(r.Stays, first, r.Bound), b.Add(b.Binary(ir.OpUDiv, distance, stride), one), b.Zero(ir.I64))
	if r.testsLast {
		return b.Add(passes, one)
	}
	return passes
}

func (r *reduction) thin(factor int64, spread bool) {
	var all, kept *ir.Value
	starts := map[*ir.Value]*ir.Value{}
	pass.BeforeEnd(r.Loop.Preheader, func(b *ir.Builder) {
		all = r.iterations(b)
		n, one := b.Int(ir.I64, factor), b.Int(ir.I64, 1)
		kept = b.Binary(ir.OpUDiv, b.Add(all, b.Sub(n, one)), n)
		// As many iterations are skipped before the first as after the last.
		skipped := b.Binary(ir.OpLShr, b.Binary(ir.OpURem, b.Intrinsic(ir.USubSat, all, one), n), one)
		for i := 0; spread && i < len(r.counters); i++ {
			*r.incoming(r.counters[i].Phi, r.Loop.Preheader) = r.counters[i].After(b, r.counters[i].Start, skipped)
		}
		for _, sum := range r.sums {
			starts[sum.Phi], starts[sum.Next], *r.incoming(sum.Phi, r.Loop.Preheader) = sum.Start, sum.Start, b.Zero(sum.Phi.Type)
		}
	})
	m := r.Loop.Header.Func.Module
	done := r.Loop.Header.NewPhi(ir.I64, m.Zero(ir.I64), m.Zero(ir.I64))
	pass.BeforeEnd(r.Loop.Latch, func(b *ir.Builder) {
		*r.incoming(done, r.Loop.Latch) = b.Add(done, b.Int(ir.I64, 1))
		for i := 0; spread && i < len(r.counters); i++ {
			*r.incoming(r.counters[i].Phi, r.Loop.Latch) = r.counters[i].After(b, r.counters[i].Phi, b.Int(ir.I64, factor))
		}
	})
	exit, branch := r.Loop.Exits()[0], r.Block.Terminator()
	pass.BeforeEnd(r.Block, func(b *ir.Builder) {
		branch.Args[0] = b.Compare(ir.ULT, b.Add(done, b.Resize(b.Bool(r.testsLast), ir.I64, false)), kept)
		if r.Block.Succs[0] == exit {
			branch.Args[0] = b.Not(branch.Args[0])
		}
	})
	for _, result := range slices.Clone(exit.Phis()) {
		if start := starts[result.Args[0]]; start != nil {
			partial := exit.NewPhi(result.Type, result.Args[0])
			pass.Before(exit.Values[len(exit.Phis())], func(b *ir.Builder) { result.ReplaceWith(rescale(b, start, partial, all, kept)) })
			exit.Func.Resolve()
		}
	}
}

// rescale is start + partial·all/kept. An integer is taken to be signed.
func rescale(b *ir.Builder, start, partial, all, kept *ir.Value) *ir.Value {
	t := partial.Type
	kept = b.Intrinsic(ir.UMax, kept, b.Int(ir.I64, 1))
	if t.IsInt() {
		return b.Add(start, b.Resize(b.Binary(ir.OpSDiv, b.Mul(b.Resize(partial, ir.I64, true), all), kept), t, true))
	}
	scale := b.FDiv(b.Cast(ir.OpSIToFP, all, ir.F64), b.Cast(ir.OpSIToFP, kept, ir.F64))
	return b.Intrinsic(ir.FMulAdd, partial, b.FResize(scale, t), start)
}
