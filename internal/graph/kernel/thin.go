package kernel

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// reduction is a counted loop whose only work is to sum, or to find minima and maxima.
type reduction struct {
	*pass.Loop
	loops    *pass.Loops
	test     *ir.Block // the only one that leaves
	counters []*ir.Value
	sums     []*ir.Value
	// The loop goes on while stays holds of bound and a counter, which may have taken its step.
	stays          ir.Predicate
	counter, bound *ir.Value
	isStepped      bool
	// testsLast says that the test follows an iteration's work.
	testsLast bool
}

// thinLoops has each innermost reduction run one iteration in so many, and scale
// its sums to make up: evenly spread ones, or else the first. It reports whether it found any.
func thinLoops(f *ir.Func, factor int, spread bool) (found bool) {
	loops := pass.CanonicalLoops(f)
	pass.CloseLoops(f, loops)
	for _, loop := range loops.All {
		r := &reduction{Loop: loop, loops: loops}
		if !loop.HasInner && r.findTest() && r.classify() {
			found = true
			r.thin(int64(factor), spread)
		}
	}
	return found
}

func (r *reduction) isInvariant(v *ir.Value) bool {
	return v.Block == nil || !r.loops.Holds(r.Loop, v.Block)
}

func (r *reduction) incoming(phi *ir.Value, from *ir.Block) **ir.Value {
	return &phi.Args[slices.Index(r.Header.Preds, from)]
}

func (r *reduction) next(phi *ir.Value) *ir.Value { return *r.incoming(phi, r.Latch) }

// step returns what each iteration adds to an integer or a pointer, or nil if that varies.
func (r *reduction) step(phi *ir.Value) *ir.Value {
	next := r.next(phi)
	switch {
	case next.Op == ir.OpAdd && next.Args[1] == phi && r.isInvariant(next.Args[0]):
		return next.Args[0]
	case (next.Op == ir.OpAdd || next.Op == ir.OpGEP) && len(next.Args) == 2 && next.Args[0] == phi && r.isInvariant(next.Args[1]):
		return next.Args[1]
	}
	return nil
}

func (r *reduction) findTest() bool {
	exits := r.loops.Exits(r.Loop)
	if len(exits) != 1 || pass.Contains(r.Blocks, hasEffect) {
		return false
	}
	r.test = exits[0].Preds[0]
	cond := r.test.Terminator().Args[0]
	if cond.Op != ir.OpICmp || !r.loops.Dom.Dominates(r.test, r.Latch) {
		return false
	}
	tested := cond.Args[0]
	if r.stays, r.bound = cond.Predicate(), cond.Args[1]; r.isInvariant(tested) {
		r.stays, r.bound, tested = r.stays.Swapped(), tested, r.bound
	}
	if r.test.Succs[0] == exits[0] {
		r.stays = r.stays.Inverse()
	}
	for _, phi := range r.Header.Phis() {
		if (phi == tested || r.next(phi) == tested) && phi.Type.IsInt() && r.step(phi) != nil {
			r.counter, r.isStepped = phi, phi != tested
		}
	}
	return r.counter != nil && r.stays != ir.EQ && r.isInvariant(r.bound)
}

// classify reports whether each of the loop's variables is a counter or is reduced, and only the latter outlive it.
func (r *reduction) classify() bool {
	var before, after []*ir.Value
	for _, phi := range r.Header.Phis() {
		switch {
		case r.step(phi) != nil:
			r.counters = append(r.counters, phi)
			continue
		case r.accumulates(phi, addend):
			r.sums = append(r.sums, phi)
		case !r.accumulates(phi, extreme):
			return false
		}
		before, after = append(before, phi), append(after, r.next(phi))
	}
	results := r.loops.Exits(r.Loop)[0].Phis()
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
func (r *reduction) accumulates(phi *ir.Value, carries func(v *ir.Value, operand int) bool) bool {
	chain := map[*ir.Value]bool{phi: true}
	for _, b := range r.Blocks {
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
	return chain[r.next(phi)] && !slices.ContainsFunc(r.Header.Phis(), func(other *ir.Value) bool { return other != phi && chain[r.next(other)] })
}

// iterations builds the number of times that the loop does its work, as an i64.
func (r *reduction) iterations(b *ir.Builder) *ir.Value {
	first, step := *r.incoming(r.counter, r.Preheader), r.step(r.counter)
	if r.isStepped {
		first = b.Add(first, step)
	}
	one, rises := b.Int(ir.I64, 1), b.Compare(ir.SGT, step, b.Zero(step.Type))
	distance := b.Resize(b.Select(rises, b.Sub(r.bound, first), b.Sub(first, r.bound)), ir.I64, false)
	if !slices.Contains([]ir.Predicate{ir.ULE, ir.UGE, ir.SLE, ir.SGE}, r.stays) {
		distance = b.Sub(distance, one)
	}
	stride := b.Intrinsic(ir.UMax, b.Resize(b.Select(rises, step, b.Sub(b.Zero(step.Type), step)), ir.I64, false), one)
	passes := b.Select(b.Compare(r.stays, first, r.bound), b.Add(b.Binary(ir.OpUDiv, distance, stride), one), b.Zero(ir.I64))
	if r.testsLast {
		return b.Add(passes, one)
	}
	return passes
}

func (r *reduction) thin(factor int64, spread bool) {
	var all, kept *ir.Value
	starts := map[*ir.Value]*ir.Value{}
	pass.BeforeEnd(r.Preheader, func(b *ir.Builder) {
		all = r.iterations(b)
		n, one := b.Int(ir.I64, factor), b.Int(ir.I64, 1)
		kept = b.Binary(ir.OpUDiv, b.Add(all, b.Sub(n, one)), n)
		// As many iterations are skipped before the first as after the last.
		skipped := b.Binary(ir.OpLShr, b.Binary(ir.OpURem, b.Intrinsic(ir.USubSat, all, one), n), one)
		for i := 0; spread && i < len(r.counters); i++ {
			start := r.incoming(r.counters[i], r.Preheader)
			*start = r.advance(b, r.counters[i], *start, skipped)
		}
		for _, sum := range r.sums {
			start := r.incoming(sum, r.Preheader)
			starts[sum], starts[r.next(sum)], *start = *start, *start, b.Zero(sum.Type)
		}
	})
	m := r.Header.Func.Module
	done := r.Header.NewPhi(ir.I64, m.Zero(ir.I64), m.Zero(ir.I64))
	pass.BeforeEnd(r.Latch, func(b *ir.Builder) {
		*r.incoming(done, r.Latch) = b.Add(done, b.Int(ir.I64, 1))
		for i := 0; spread && i < len(r.counters); i++ {
			*r.incoming(r.counters[i], r.Latch) = r.advance(b, r.counters[i], r.counters[i], b.Int(ir.I64, factor))
		}
	})
	exit, branch := r.loops.Exits(r.Loop)[0], r.test.Terminator()
	pass.BeforeEnd(r.test, func(b *ir.Builder) {
		branch.Args[0] = b.Compare(ir.ULT, b.Add(done, b.Resize(b.Bool(r.testsLast), ir.I64, false)), kept)
		if r.test.Succs[0] == exit {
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

// advance builds a counter's value some iterations on from another.
func (r *reduction) advance(b *ir.Builder, counter, from, iterations *ir.Value) *ir.Value {
	step := r.step(counter)
	distance := b.Mul(step, b.Resize(iterations, step.Type, false))
	if next := r.next(counter); next.Op == ir.OpGEP {
		return b.GEP(next.Elem, from, distance)
	}
	return b.Add(from, distance)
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
