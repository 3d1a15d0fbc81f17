package texel

import (
	"cmp"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// A filter adds up weighted texels, in the same order for every layout. A tap that is in the border is moved to the
// edge and given no weight, so that all are read without a test. Unorm channels are divided by their unit only at the end.

// borderShare is the place, after the four channels, of the weight that fell on the border.
const borderShare = 4

// filterLevels returns the sums of a level, and of the next if that is blended in.
func (k *Lookup) filterLevels(level, blend, linear value) []value {
	const round = borderShare + 1
	nothing := blend.Num(0).Neg() // adding to a negative zero changes nothing
	initial := []value{nothing, nothing, nothing, nothing, blend.Num(0)}
	if level.V.IsConstant() && blend.V.Is(0) && linear.V.IsConstant() {
		return k.filter(initial, level, blend.Num(1), linear)
	}
	return expr.Loop(append(initial, k.constant(0)), func(state []value) ([]value, value) {
		// Those that agree on the level and the filter go together, so that all that depends on these is scalar.
		isFirst, own := state[round].Is(0), level.Add(state[round]).Shl(1).Or(linear.Resize(ir.I32, false))
		chosen := own
		if k.Lanes != nil {
			chosen = own.With(k.Lanes.AnyLane(own.B, own.V))
		}
		next := own.Eq(chosen).If(func() []value {
			sums := k.filter(state[:round], chosen.Shr(1), isFirst.Pick(blend.From(1), blend), chosen.Has(1))
			return append(sums, isFirst.And(blend.Above(0)).Pick(k.constant(1), k.constant(2)))
		}, func() []value { return state })
		return next, next[round].Below(2)
	})[:round]
}

// span is the two taps along an axis.
type span struct{ at, weights []value }

// filter adds a share of one level to the sums. Away from the edges, the four texels of a
// plain image lie in two pairs, whatever the address modes.
func (k *Lookup) filter(sums []value, level, share, linear value) []value {
	firsts, fractions := make([]value, k.Axes), make([]value, k.Axes)
	for axis := range firsts {
		firsts[axis], fractions[axis] = k.corner(axis, k.Size(axis, level), linear)
	}
	anywhere := func() []value { return k.filterAnywhere(sums, level, share, linear, firsts, fractions) }
	format := cmp.Or(k.Format, k.Likely)
	if k.Lanes == nil || format == nil || k.Axes != 2 || k.Cube {
		return anywhere()
	}
	last := func(axis int) value { return k.Size(axis, level).Plus(-1) }
	isInside := firsts[0].ULt(last(0)).And(firsts[1].ULt(last(1)))
	isPlain := linear.And(isInside.With(k.Lanes.All(level.B, isInside.V)))
	if k.Format == nil {
		isPlain = isPlain.And(HasFormat(k.Descriptor, format))
	}
	return isPlain.If(func() []value {
		spans := make([]span, k.Axes)
		for axis, first := range firsts {
			first = first.Call(ir.UMin, last(axis).Plus(-1)) // for the lanes that are off
			spans[axis] = span{[]value{first, first.Plus(1)}, []value{fractions[axis].From(1), fractions[axis]}}
		}
		spans[1].weights = expr.Map(spans[1].weights, share.Mul)
		channels := sums[:borderShare]
		for tap := range uint32(4) {
			channels = k.addTap(k.knownLayout(format), channels, level, spans, k.constant(tap))
		}
		return append(channels, sums[borderShare])
	}, anywhere)
}

func (k *Lookup) filterAnywhere(sums []value, level, share, linear value, firsts, fractions []value) []value {
	spans, kept := make([]span, k.Axes), share.Num(1)
	for axis := range spans {
		size := k.Size(axis, level)
		at, weights := k.wrap(axis, firsts[axis], size), []value{fractions[axis].From(1), fractions[axis]}
		if !k.Cube {
			inside := k.Sampler.mode(axis).Is(float64(abi.ClampToBorder)).If(func() []value {
				low, high := weights[0].Unless(at[0].ULt(size).Not(), 0), weights[1].Unless(at[1].ULt(size).Not(), 0)
				return []value{low, high, at[0].ULt(size).And(at[1].ULt(size)).Pick(kept, kept.Mul(low.Add(high)))}
			}, func() []value { return append(weights, kept) })
			weights, kept = inside[:2], inside[2]
			at = expr.Map(at, func(i value) value { return i.Call(ir.UMin, size.Plus(-1)) })
		}
		spans[axis] = span{at, weights}
	}
	last := &spans[k.Axes-1]
	last.weights = expr.Map(last.weights, share.Mul)
	channels := k.withLayout(func(l *layout) []value {
		return expr.Loop(append(slices.Clone(sums[:borderShare]), k.constant(0)), func(state []value) ([]value, value) {
			next := state[borderShare].Plus(1)
			return append(k.addTap(l, state[:borderShare], level, spans, state[borderShare]), next), linear.And(next.Below(float64(int(1) << k.Axes)))
		})[:borderShare]
	})
	return append(channels, kept.From(1).MulAdd(share, sums[borderShare]))
}

// addTap takes a number that has a bit for each axis.
func (k *Lookup) addTap(l *layout, sums []value, level value, spans []span, tap value) []value {
	at, weights := make([]value, k.Axes), make([]value, k.Axes)
	for axis, s := range spans {
		upper := tap.Has(1 << axis)
		at[axis], weights[axis] = upper.Pick(s.at[1], s.at[0]), upper.Pick(s.weights[1], s.weights[0])
	}
	place, weight := k.locate(k.place(level, at)), expr.Fold(weights, value.Mul)
	place.isClamped = !k.Cube
	color := k.decode(l, place, k.isUnscaled(l))
	if k.Reference != nil {
		color[0] = k.Sampler.passes(*k.Reference, color[0])
	}
	// An infinity that has no weight must not make a NaN.
	isLeftOut := weight.Is(0).And(l.isNormalized().Not())
	return eachChannel(func(i int) value { return isLeftOut.Pick(sums[i], color[i].MulAdd(weight, sums[i])) })
}

func (k *Lookup) isUnscaled(l *layout) value {
	return l.is(abi.Unorm).And(l.bytes.With(l.bytes.B.Bool(k.Reference == nil)))
}

// finish scales the sums, and adds the border.
func (k *Lookup) finish(sums []value) []value {
	return k.withLayout(func(l *layout) []value {
		color := k.isUnscaled(l).If(func() []value {
			return eachChannel(func(i int) value { return l.scaled(i, sums[i]) })
		}, func() []value { return sums[:borderShare] })
		if !k.Cube {
			color = k.Sampler.hasBorder(k.Axes).If(func() []value {
				border := *k.Sampler.border(ir.F32)
				if k.Reference != nil {
					border[0] = k.Sampler.passes(*k.Reference, border[0])
				}
				share := sums[borderShare]
				return eachChannel(func(i int) value { return share.Is(0).Pick(color[i], border[i].MulAdd(share, color[i])) })
			}, func() []value { return color })
		}
		return eachChannel(func(i int) value { return color[i].Unless(l.bits[i].Is(0), float64(i/3)) })
	})
}

func (s Sampler) hasBorder(axes int) value {
	has := s.mode(0).Is(float64(abi.ClampToBorder))
	for axis := 1; axis < axes; axis++ {
		has = has.Or(s.mode(axis).Is(float64(abi.ClampToBorder)))
	}
	return has
}
