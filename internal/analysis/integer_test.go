package analysis_test

import (
	"math/bits"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// perBlock gathers the checks of each block once, and makes them whenever it has run. It returns how many said something.
func (s *subject) perBlock(run func(func(*invocation)), gather func(b *ir.Block) []func(*invocation) int) (claims int) {
	checks := map[*ir.Block][]func(*invocation) int{}
	for _, b := range s.Order {
		checks[b] = gather(b)
	}
	run(func(in *invocation) {
		for _, check := range checks[in.block] {
			claims += check(in)
		}
	})
	return claims
}

func TestValuesStayInTheirRanges(t *testing.T) {
	forRandomFunctions(t, 200_000, func(s *subject) int {
		ranges := analysis.NewRanges(s.Divergence, s)
		return s.perBlock(s.runAll, func(b *ir.Block) (checks []func(*invocation) int) {
			for _, v := range integers(b) {
				if values, known := ranges.At(v, b); known && values.High-values.Low < 1<<32-1 {
					checks = append(checks, func(in *invocation) int {
						n := in.signed(v)
						return s.require(values.Low <= n && n <= values.High, "%v is %d in %v, outside %v", v, n, b, values)
					})
				}
			}
			for _, v := range analysis.Find([]*ir.Block{b}, func(v *ir.Value) bool { return v.Op == ir.OpICmp }) {
				if outcome, settled := ranges.Decide(v); settled {
					checks = append(checks, func(in *invocation) int { return s.require(in.of(v).Is(0) != outcome, "%v is not %v", v, outcome) })
				}
			}
			return checks
		})
	})
}

func TestTrailingZerosAreZero(t *testing.T) {
	forRandomFunctions(t, 20_000, func(s *subject) int {
		return s.perBlock(s.runAll, func(b *ir.Block) (checks []func(*invocation) int) {
			for _, v := range integers(b) {
				if zeros := min(analysis.TrailingZeros(v), 64); zeros > 0 {
					checks = append(checks, func(in *invocation) int {
						return s.require(bits.TrailingZeros64(in.of(v).Imm) >= zeros, "%v is %d, without %d zeros", v, in.signed(v), zeros)
					})
				}
			}
			return checks
		})
	})
}

// box is the domain in which each parameter is from 0 to its limit.
type box [3]int64

func (box) Variable(v *ir.Value) (x analysis.Affine, ok bool) {
	if v.Op == ir.OpParam {
		x.Steps[v.Imm] = 1
	}
	return x, v.Op == ir.OpParam
}

func (b box) Bounds(x analysis.Affine) analysis.Interval {
	sum := analysis.Interval{Low: x.Constant, High: x.Constant}
	for i, limit := range b {
		sum = sum.Plus(analysis.Interval{High: limit}.Times(x.Steps[i]))
	}
	return sum
}

func (in *invocation) affine(x analysis.Affine) int64 {
	for i, param := range in.f.Params {
		x.Constant += x.Steps[i] * in.signed(param)
	}
	return x.Constant
}

func TestAffineFormsEqualTheirValues(t *testing.T) {
	forRandomFunctions(t, 200_000, func(s *subject) int {
		domain := box{lanes - 1, []int64{3, 40, 300, 1<<31 - 1}[s.seed%4], 2}
		everywhere := func(visit func(*invocation)) {
			for point := range int64(lanes * 12) {
				s.run(int(point%lanes), [2]int64{domain[placeParam] * (point / lanes % 4) / 3, point / lanes / 4}, visit)
			}
		}
		return s.perBlock(everywhere, func(b *ir.Block) (checks []func(*invocation) int) {
			for _, v := range integers(b) {
				mask := analysis.LowMask(v.Type.Bits)
				add := func(x analysis.Affine, ok bool, equals func(value *ir.Value, n int64) bool) {
					if ok && v.Op != ir.OpParam {
						checks = append(checks, func(in *invocation) int {
							return s.require(equals(in.of(v), in.affine(x)), "%v is %d, but its form %v is %d", v, in.signed(v), x, in.affine(x))
						})
					}
				}
				x, ok := (&analysis.Solver{Domain: domain}).Congruent(v)
				add(x, ok, func(value *ir.Value, n int64) bool { return value.Imm&mask == uint64(n)&mask })
				x, ok = (&analysis.Solver{Domain: domain}).Exact(v, true)
				add(x, ok, func(value *ir.Value, n int64) bool { return value.Signed() == n })
				x, ok = (&analysis.Solver{Domain: domain}).Exact(v, false)
				add(x, ok, func(value *ir.Value, n int64) bool { return n >= 0 && value.Imm&mask == uint64(n) })
			}
			return checks
		})
	})
}

func (in *invocation) limit(l analysis.Limit) int64 {
	if l.Base == nil {
		return l.Offset
	}
	return in.signed(l.Base) + l.Offset
}

func TestSymbolicRangesHoldOnTheirPremises(t *testing.T) {
	forRandomFunctions(t, 200_000, func(s *subject) int {
		checks := map[*ir.Block][]func(*invocation) int{}
		pass.BeforeEnd(s.Order[1], func(b *ir.Builder) {
			ranges := analysis.NewSymbolicRanges(s.Divergence, s, b, func(v *ir.Value) bool { return v == s.f.Params[placeParam] }, lanes)
			for _, block := range s.Order[2:] {
				if ranges.Covers(block) {
					checks[block] = s.symbolicChecks(ranges, block)
				}
			}
		})
		return s.perBlock(s.runAll, func(b *ir.Block) []func(*invocation) int { return checks[b] })
	})
}

func (s *subject) symbolicChecks(ranges *analysis.SymbolicRanges, b *ir.Block) (checks []func(*invocation) int) {
	given := func(x *analysis.SymbolicRange, v *ir.Value, holds func(*invocation) bool) {
		premises := ranges.Test(x.Premises)
		checks = append(checks, func(in *invocation) int {
			if in.of(premises).Is(0) {
				return 0
			}
			return s.require(holds(in), "%v is %d in %v, against %d to %d", v, in.signed(v), b, in.limit(x.Low), in.limit(x.High))
		})
	}
	for _, v := range integers(b) {
		if x := ranges.Of(v); x != nil {
			given(x, v, func(in *invocation) bool {
				low, high := in.limit(x.Low), in.limit(x.High)
				return low <= high && uint64(in.signed(v)-low)&analysis.LowMask(v.Type.Bits) <= uint64(high-low)
			})
		}
	}
	for _, v := range analysis.Find([]*ir.Block{b}, func(v *ir.Value) bool { return v.Op == ir.OpICmp }) {
		x, y, p := ranges.Of(v.Args[0]), ranges.Of(v.Args[1]), v.Predicate()
		if x != nil && y != nil && p > ir.NE && analysis.Differences(p).High <= 0 {
			given(x.Below(p, y), v, func(in *invocation) bool { return !in.of(v).Is(0) })
		}
	}
	return checks
}
