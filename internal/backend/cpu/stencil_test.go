package cpu_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var stencilCount = flag.Int("stencils", 12, "how many random stencils TestRandomStencils runs")

// variables are what a stencil's expressions read: its index, a loop's counter and the parameters.
type variables struct {
	i, k uint32
	p    parameters
}

// formula is an expression in GLSL, beside its meaning.
type formula struct {
	text  string
	value func(*variables) uint32
}

type operator struct {
	format string
	apply  func(x, y uint32) uint32
}

func (o operator) of(x, y formula) formula {
	return formula{fmt.Sprintf(o.format, x.text, y.text), func(v *variables) uint32 { return o.apply(x.value(v), y.value(v)) }}
}

func comparison(format string, holds func(x, y uint32) bool) operator {
	return operator{format, func(x, y uint32) uint32 {
		if holds(x, y) {
			return 1
		}
		return 0
	}}
}

var (
	additive = []operator{
		{"(%s + %s)", func(x, y uint32) uint32 { return x + y }},
		{"(%s - %s)", func(x, y uint32) uint32 { return x - y }},
	}
	arithmetic = append([]operator{
		{"(%s * %s)", func(x, y uint32) uint32 { return x * y }},
		{"min(%s, %s)", func(x, y uint32) uint32 { return min(x, y) }},
		{"max(%s, %s)", func(x, y uint32) uint32 { return max(x, y) }},
		{"uint(min(int(%s), int(%s)))", func(x, y uint32) uint32 { return uint32(min(int32(x), int32(y))) }},
		{"uint(max(int(%s), int(%s)))", func(x, y uint32) uint32 { return uint32(max(int32(x), int32(y))) }},
	}, slices.Repeat(additive, 3)...)
	// byPositive take a second operand from 1 to MaxInt32.
	byPositive = []operator{
		{"(%s / %s)", func(x, y uint32) uint32 { return x / y }},
		{"(%s %% %s)", func(x, y uint32) uint32 { return x % y }},
		{"uint(int(%s) / int(%s))", func(x, y uint32) uint32 { return uint32(int32(x) / int32(y)) }},
		{"(%s & %s)", func(x, y uint32) uint32 { return x & y }},
		{"(%s >> (%s & 3))", func(x, y uint32) uint32 { return x >> (y & 3) }},
		{"uint(int(%s) >> (%s & 3))", func(x, y uint32) uint32 { return uint32(int32(x) >> (y & 3)) }},
		{"(%s << (%s & 3))", func(x, y uint32) uint32 { return x << (y & 3) }},
	}
	below = []operator{
		comparison("%s < %s", func(x, y uint32) bool { return x < y }),
		comparison("%s <= %s", func(x, y uint32) bool { return x <= y }),
		comparison("int(%s) < int(%s)", func(x, y uint32) bool { return int32(x) < int32(y) }),
		comparison("int(%s) <= int(%s)", func(x, y uint32) bool { return int32(x) <= int32(y) }),
		comparison("%s != %s", func(x, y uint32) bool { return x != y }),
	}
)

type stencilMaker struct{ *rand.Rand }

func literal(n uint32) formula {
	return formula{fmt.Sprintf("%du", n), func(*variables) uint32 { return n }}
}

func parameter(n int) formula {
	return formula{"p." + "xyzw"[n:n+1], func(v *variables) uint32 { return v.p[n] }}
}

var counter = formula{"k", func(v *variables) uint32 { return v.k }}

// uniform returns something that all invocations share.
func (m stencilMaker) uniform() formula {
	if m.IntN(5) == 0 {
		return oneOf(m.Rand, arithmetic...).of(m.uniform(), m.uniform())
	}
	return oneOf(m.Rand, counter, parameter(m.IntN(4)), parameter(m.IntN(2)), literal(m.Uint32N(4)), literal(oneOf[uint32](m.Rand, 63, 200, 1<<31, math.MaxUint32)))
}

// coordinate returns something that depends on the invocation.
func (m stencilMaker) coordinate(depth int) formula {
	switch choice := m.IntN(10); {
	case depth == 0 || choice == 0:
		return formula{"i", func(v *variables) uint32 { return v.i }}
	case choice <= 3:
		return oneOf(m.Rand, byPositive...).of(m.coordinate(depth-1), oneOf(m.Rand, parameter(0), literal(oneOf[uint32](m.Rand, 1, 2, 3, 9, 18, 127, 300))))
	case choice == 4:
		return oneOf(m.Rand, arithmetic...).of(oneOf(m.Rand, m.uniform(), m.coordinate(depth-1)), m.coordinate(depth-1))
	}
	return oneOf(m.Rand, arithmetic...).of(m.coordinate(depth-1), m.uniform())
}

func (m stencilMaker) test() formula {
	if m.IntN(2) == 0 {
		return oneOf(m.Rand, below...).of(m.uniform(), m.coordinate(2))
	}
	return oneOf(m.Rand, below...).of(m.coordinate(2), m.uniform())
}

// parameters have a positive x, and a w that bounds a short loop.
func (m stencilMaker) parameters() parameters {
	number := func() uint32 {
		return oneOf(m.Rand, m.Uint32N(8), m.Uint32N(1100), m.Uint32N(1100), -m.Uint32N(1100), 1<<31-m.Uint32N(1100), 1<<m.IntN(32))
	}
	return parameters{max(number()&math.MaxInt32, 1), number(), number(), 1 + m.Uint32N(4)}
}

func (m stencilMaker) program() program {
	first, step, stays := oneOf[uint32](m.Rand, 0, 0, math.MaxUint32-1), 1+m.Uint32N(2), oneOf(m.Rand, below...)
	if strings.Contains(stays.format, "!=") {
		step = 1
	}
	goesOn, isTestedFirst := stays.of(counter, parameter(3)), m.IntN(3) > 0
	type tap struct{ first, second, index formula }
	var taps []tap
	body := ""
	for range 1 + m.IntN(3) {
		t := tap{m.test(), m.test(), m.coordinate(3)}
		taps, body = append(taps, t), body+fmt.Sprintf("if (%s && %s) sum = 3 * sum + src[%s] + %[3]s;\n", t.first.text, t.second.text, t.index.text)
	}
	loop := fmt.Sprintf("do { %s k += %d; } while (%s);", body, step, goesOn.text)
	if isTestedFirst {
		loop = fmt.Sprintf("for (; %s; k += %d) { %s }", goesOn.text, step, body)
	}
	p := program{local: oneOf[uint32](m.Rand, 64, 64, 40), groups: 16, lanes: []int{0, 0, 4}}
	p.glsl = fmt.Sprintf("uint sum = 0, k = %du; %s dst[i] = sum;", first, loop)
	for range 60 {
		p.runs = append(p.runs, m.parameters())
	}
	p.want = func(src []uint32, given parameters, i uint32) (sum uint32) {
		v := &variables{i, first, given}
		for more := !isTestedFirst || goesOn.value(v) != 0; more; more = goesOn.value(v) != 0 {
			for _, t := range taps {
				if index := t.index.value(v); t.first.value(v)&t.second.value(v) != 0 {
					sum = 3*sum + at(src, index) + index
				}
			}
			v.k += step
		}
		return sum
	}
	return p
}

// The tests, clamps and bounds of these stencils hold for some subgroups, and their sums wrap for others.
func TestRandomStencils(t *testing.T) {
	var programs []program
	for seed := range uint64(*stencilCount) {
		p := stencilMaker{rand.New(rand.NewPCG(seed, 0))}.program()
		p.name = fmt.Sprint(seed)
		programs = append(programs, p)
	}
	runAll(t, programs)
}
