package openclc_test

import (
	"maps"
	"math"
	"slices"
)

// These checks show that each name reaches the right function. Package builtin's tests measure accuracy.
const (
	looseULPs = 32
	quickULPs = 8192
)

var (
	moderate = between(-4, 4)
	positive = between(0.125, 4)
)

type formula = func(x ...float64) float64

func unary(f func(float64) float64) formula { return func(x ...float64) float64 { return f(x[0]) } }

func binaryOf(f func(x, y float64) float64) formula {
	return func(x ...float64) float64 { return f(x[0], x[1]) }
}

func inHalfTurns(f formula) formula { return func(x ...float64) float64 { return f(x...) / math.Pi } }

func ofHalfTurns(f func(float64) float64) formula {
	return func(x ...float64) float64 { return f(x[0] * math.Pi) }
}

func number(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// sorted visits a table in an order that the seed alone decides.
func sorted[T any](table map[string]T, visit func(name string, row T)) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		visit(name, table[name])
	}
}

func lgamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

var (
	// withQuickForms also have a half_ and a native_ form.
	withQuickForms = map[string]formula{
		"cos": unary(math.Cos), "sin": unary(math.Sin), "tan": unary(math.Tan), "sqrt": unary(math.Sqrt),
		"exp": unary(math.Exp), "exp2": unary(math.Exp2), "exp10": func(x ...float64) float64 { return math.Pow(10, x[0]) },
		"log": unary(math.Log), "log2": unary(math.Log2), "log10": unary(math.Log10),
		"rsqrt": func(x ...float64) float64 { return 1 / math.Sqrt(x[0]) },
	}
	inexactOfOne = map[string]formula{
		"acos": unary(math.Acos), "asin": unary(math.Asin), "atan": unary(math.Atan),
		"acospi": inHalfTurns(unary(math.Acos)), "asinpi": inHalfTurns(unary(math.Asin)), "atanpi": inHalfTurns(unary(math.Atan)),
		"acosh": unary(math.Acosh), "asinh": unary(math.Asinh), "atanh": unary(math.Atanh),
		"cosh": unary(math.Cosh), "sinh": unary(math.Sinh), "tanh": unary(math.Tanh),
		"cospi": ofHalfTurns(math.Cos), "sinpi": ofHalfTurns(math.Sin),
		"cbrt": unary(math.Cbrt), "erf": unary(math.Erf), "erfc": unary(math.Erfc), "expm1": unary(math.Expm1), "log1p": unary(math.Log1p),
		"degrees": func(x ...float64) float64 { return x[0] * 180 / math.Pi }, "radians": func(x ...float64) float64 { return x[0] * math.Pi / 180 },
	}
	exactOfOne = map[string]formula{
		"ceil": unary(math.Ceil), "floor": unary(math.Floor), "trunc": unary(math.Trunc), "round": unary(math.Round),
		"rint": unary(math.RoundToEven), "fabs": unary(math.Abs), "logb": unary(math.Logb),
	}
	ofTwo = map[string]formula{
		"atan2": binaryOf(math.Atan2), "atan2pi": inHalfTurns(binaryOf(math.Atan2)), "copysign": binaryOf(math.Copysign),
		"fdim": binaryOf(math.Dim), "fmod": binaryOf(math.Mod), "remainder": binaryOf(math.Remainder), "hypot": binaryOf(math.Hypot),
		"maxmag": func(x ...float64) float64 {
			return x[int(number(math.Abs(x[1]) > math.Abs(x[0]) || x[1] == math.Abs(x[0])))]
		},
		"minmag": func(x ...float64) float64 {
			return x[int(number(math.Abs(x[1]) < math.Abs(x[0]) || x[1] == -math.Abs(x[0])))]
		},
	}
)

func (cs *checks) math() {
	eachVector(floats, func(t vector) {
		ints := i32.times(t.length)
		loose := func(c check, f formula, domains ...domain) { cs.add(c.from(domains...).within(looseULPs).eachFloat(f)) }
		sorted(withQuickForms, func(name string, f formula) { loose(call(name, t, t), f, moderate) })
		sorted(inexactOfOne, func(name string, f formula) { loose(call(name, t, t), f, between(-1.5, 1.5)) })
		sorted(exactOfOne, func(name string, f formula) { cs.add(call(name, t, t).eachFloat(f)) })
		sorted(ofTwo, func(name string, f formula) { loose(call(name, t, t, t), f, moderate) })
		loose(call("tanpi", t, t), ofHalfTurns(math.Tan), between(-0.4, 0.4))
		loose(call("tgamma", t, t), unary(math.Gamma), positive)
		loose(call("lgamma", t, t), unary(lgamma), positive)
		loose(call("pow", t, t, t), binaryOf(math.Pow), positive, moderate)
		loose(call("powr", t, t, t), binaryOf(math.Pow), positive, moderate)
		loose(call("pown", t, t, ints), binaryOf(math.Pow), oneOf(-3, -1.5, 0.25, 2), moderate)
		loose(call("rootn", t, t, ints), func(x ...float64) float64 { return math.Pow(x[0], 1/x[1]) }, positive, oneOf(-3, -2, 1, 2, 5))
		loose(call("fma", t, t, t, t), func(x ...float64) float64 { return x[0]*x[1] + x[2] }, moderate)
		loose(call("mad", t, t, t, t), func(x ...float64) float64 { return x[0]*x[1] + x[2] }, moderate)
		cs.add(
			call("sign", t, t).from(oneOf(-2, 0, 0.5)).eachFloat(func(x ...float64) float64 { return number(x[0] > 0) - number(x[0] < 0) }),
			call("ilogb", ints, t).from(positive).eachFloat(unary(math.Logb)),
			call("nan", t, integerOf(t.bits, false).times(t.length)).eachFloat(func(...float64) float64 { return math.NaN() }),
			call("nextafter", t, t, t).from(positive, oneOf(-1, 5)).each(func(x []uint64) uint64 { return x[0] + 2*uint64(number(t.float(x[1]) > 0)) - 1 }),
		)
		cs.withScalars(t, t)
		if t.length > 1 {
			cs.withScalars(t, t.times(1))
		}
		cs.withSecondResults(t)
		if t.scalar == f32 {
			cs.quickMath(t)
		}
	})
}

// withScalars adds the functions that take a vector or a scalar, s, beside a vector.
func (cs *checks) withScalars(t, s vector) {
	low, high := between(-3, -1), between(1, 3)
	cs.add(
		call("fmin", t, t, s).from(moderate).eachFloat(binaryOf(math.Min)),
		call("fmax", t, t, s).from(moderate).eachFloat(binaryOf(math.Max)),
		call("min", t, t, s).from(moderate).eachFloat(binaryOf(math.Min)),
		call("max", t, t, s).from(moderate).eachFloat(binaryOf(math.Max)),
		call("clamp", t, t, s, s).from(moderate, low, high).eachFloat(func(x ...float64) float64 { return min(max(x[0], x[1]), x[2]) }),
		call("step", t, s, t).from(moderate).eachFloat(func(x ...float64) float64 { return number(x[1] >= x[0]) }),
		call("ldexp", t, t, i32.times(s.length)).from(moderate).eachFloat(func(x ...float64) float64 { return math.Ldexp(x[0], int(x[1])) }),
		call("mix", t, t, t, s).from(moderate, moderate, between(0, 1)).within(looseULPs).
			eachFloat(func(x ...float64) float64 { return x[0] + (x[1]-x[0])*x[2] }),
		call("smoothstep", t, s, s, t).from(low, high, moderate).within(looseULPs).eachFloat(func(x ...float64) float64 {
			u := min(max((x[2]-x[0])/(x[1]-x[0]), 0), 1)
			return u * u * (3 - 2*u)
		}),
	)
}

func (cs *checks) withSecondResults(t vector) {
	ints := i32.times(t.length)
	for _, row := range []struct {
		name, args    string
		stored        vector
		first, second formula
	}{
		{"fract", "a", t, func(x ...float64) float64 { return x[0] - math.Floor(x[0]) }, unary(math.Floor)},
		{"modf", "a", t, func(x ...float64) float64 { return x[0] - math.Trunc(x[0]) }, unary(math.Trunc)},
		{"sincos", "a", t, unary(math.Sin), unary(math.Cos)},
		{"lgamma_r", "a", ints, unary(lgamma), func(x ...float64) float64 { return math.Copysign(1, math.Gamma(x[0])) }},
		{
			"frexp", "a", ints, func(x ...float64) float64 { return math.Ldexp(x[0], -math.Ilogb(x[0])-1) },
			func(x ...float64) float64 { return math.Logb(x[0]) + 1 },
		},
		{"remquo", "a, b", ints, binaryOf(math.Remainder), func(x ...float64) float64 { return math.RoundToEven(x[0] / x[1]) }},
	} {
		for _, space := range spaces {
			use := func(result vector) check {
				return call(row.name, result, t, t).from(oneOf(-2.25, -1.5, -0.75, 0.5, 1.25, 3.5)).within(looseULPs)
			}
			pointer := space.pointer(row.stored.String())
			cs.add(use(t).as("r = %s(%s, %s);", row.name, row.args, pointer).eachFloat(row.first))
			second := use(row.stored).as("%s(%s, %s); r = *%[3]s;", row.name, row.args, pointer).eachFloat(row.second)
			second.builtin += " stores"
			cs.add(second)
		}
	}
}

func (cs *checks) quickMath(t vector) {
	for _, prefix := range []string{"half_", "native_"} {
		quick := func(c check, f formula) { cs.add(c.from(between(0.125, 1.25)).within(quickULPs).eachFloat(f)) }
		sorted(withQuickForms, func(name string, f formula) { quick(call(prefix+name, t, t), f) })
		quick(call(prefix+"recip", t, t), func(x ...float64) float64 { return 1 / x[0] })
		quick(call(prefix+"divide", t, t, t), func(x ...float64) float64 { return x[0] / x[1] })
		quick(call(prefix+"powr", t, t, t), binaryOf(math.Pow))
	}
}

func (cs *checks) geometry() {
	eachVector(floats, func(t vector) {
		if t.length > 4 {
			return
		}
		add := func(c check, ulps float64, f func(k int, a, b []float64) float64) {
			cs.add(c.from(oneOf(-3, -1.5, -0.25, 0.5, 1, 2)).within(ulps).whole(func(x operands) []uint64 {
				values := func(arg []uint64) []float64 {
					return tabulate(len(arg), func(k int) float64 { return t.float(arg[k]) })
				}
				return tabulate(c.result.length, func(k int) uint64 { return t.of(f(k, values(x[0]), values(x[len(x)-1]))) })
			}))
		}
		add(call("dot", t.times(1), t, t), looseULPs, func(_ int, a, b []float64) float64 { return dot(a, b) })
		if t.length >= 3 {
			add(call("cross", t, t, t), looseULPs, func(k int, a, b []float64) float64 {
				return number(k < 3) * (a[(k+1)%3]*b[(k+2)%3] - a[(k+2)%3]*b[(k+1)%3])
			})
		}
		variants := map[string]float64{"": looseULPs}
		if t.scalar == f32 {
			variants["fast_"] = quickULPs
		}
		sorted(variants, func(prefix string, ulps float64) {
			add(call(prefix+"length", t.times(1), t), ulps, func(_ int, a, _ []float64) float64 { return math.Sqrt(dot(a, a)) })
			add(call(prefix+"normalize", t, t), ulps, func(k int, a, _ []float64) float64 { return a[k] / math.Sqrt(dot(a, a)) })
			add(call(prefix+"distance", t.times(1), t, t), ulps, func(_ int, a, b []float64) float64 { return math.Sqrt(dot(a, a) - 2*dot(a, b) + dot(b, b)) })
		})
	})
}

func dot(a, b []float64) (total float64) {
	for k := range a {
		total += a[k] * b[k]
	}
	return total
}

func (cs *checks) relations() {
	eachVector(floats, func(t vector) {
		result, truth := integerOf(t.bits, true).times(t.length), -1.0
		if t.length == 1 {
			result, truth = i32.times(1), 1
		}
		_, maxExponent := t.format()
		sorted(map[string]func(x float64) bool{
			"isnan": math.IsNaN, "isinf": func(x float64) bool { return math.IsInf(x, 0) },
			"isfinite": func(x float64) bool { return math.Abs(x) <= math.MaxFloat64 },
			"isnormal": func(x float64) bool { return math.Abs(x) >= math.Ldexp(1, 1-maxExponent) && !math.IsInf(x, 0) },
		}, func(name string, holds func(float64) bool) {
			cs.add(call(name, result, t).eachFloat(func(x ...float64) float64 { return truth * number(holds(x[0])) }))
		})
		cs.add(call("signbit", result, t).each(func(x []uint64) uint64 { return result.of(truth * float64(x[0]>>(t.bits-1))) }))
		sorted(map[string]func(x, y float64) bool{
			"isequal": func(x, y float64) bool { return x == y }, "isnotequal": func(x, y float64) bool { return x != y },
			"isless": func(x, y float64) bool { return x < y }, "islessequal": func(x, y float64) bool { return x <= y },
			"isgreater": func(x, y float64) bool { return x > y }, "isgreaterequal": func(x, y float64) bool { return x >= y },
			"islessgreater": func(x, y float64) bool { return x < y || x > y },
			"isordered":     func(x, y float64) bool { return !math.IsNaN(x) && !math.IsNaN(y) },
			"isunordered":   func(x, y float64) bool { return math.IsNaN(x) || math.IsNaN(y) },
		}, func(name string, holds func(x, y float64) bool) {
			cs.add(call(name, result, t, t).from(oneOf(-1, 0, 2, math.NaN())).
				eachFloat(func(x ...float64) float64 { return truth * number(holds(x[0], x[1])) }))
		})
	})
	eachVector([]scalar{i8, i16, i32, i64}, func(t vector) {
		isNegative := func(x uint64) bool { return x>>(t.bits-1) == 1 }
		isNatural := func(x uint64) bool { return !isNegative(x) }
		cs.add(
			call("any", i32.times(1), t).from(oneOf(-2, 0, 1, 2, 3, 4, 5, 100)).
				whole(func(x operands) []uint64 { return flagOf(slices.ContainsFunc(x[0], isNegative)) }),
			call("all", i32.times(1), t).from(oneOf(1, -1, -2, -3, -4, -5, -6, -100)).
				whole(func(x operands) []uint64 { return flagOf(!slices.ContainsFunc(x[0], isNatural)) }),
		)
	})
	eachVector(numbers, func(t vector) {
		cs.add(call("bitselect", t, t, t, t).each(func(x []uint64) uint64 { return x[0]&^x[2] | x[1]&x[2] }))
		for _, signed := range []bool{true, false} {
			cs.add(call("select", t, t, t, integerOf(t.bits, signed).times(t.length)).each(func(x []uint64) uint64 {
				if t.length == 1 {
					return x[min(x[2], 1)]
				}
				return x[x[2]>>(t.bits-1)]
			}))
		}
	})
}

func flagOf(holds bool) []uint64 { return []uint64{uint64(number(holds))} }
