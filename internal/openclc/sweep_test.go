package openclc_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
)

var (
	wide = flag.Bool("wide", false, "sweep every overload, and not a sample of each builtin's")
	seed = flag.Uint64("seed", 1, "of the sweep's sample and its values")
)

// The sweep runs one workgroup, whose last subgroup is partly filled.
const (
	invocations = 20
	lanes       = 8
	slotBytes   = 128 // of the largest vector
	slots       = 4   // arguments of a check
)

// operands has the components of each argument of one invocation.
type operands [][]uint64

// A check compares one overload of a builtin with an evaluation in Go.
type check struct {
	builtin string
	// code sets r from the arguments a, b, c and d. It may use the invocation's number i,
	// and its 512 bytes at in_global, in_local and in_private.
	code    string
	result  vector
	args    []vector
	domains []domain // of the arguments; the last serves for the rest, and none means anything
	// want gives nil where the result is not defined.
	want func(all []operands, i int) []uint64
	// ulps is the error allowed, as if no result were less than 1.
	ulps float64
}

func call(builtin string, result vector, args ...vector) check {
	return check{
		builtin: builtin, result: result, args: args,
		code: fmt.Sprintf("r = %s(%s);", builtin, strings.Join([]string{"a", "b", "c", "d"}[:len(args)], ", ")),
	}
}

func (c check) as(format string, args ...any) check {
	c.code = fmt.Sprintf(format, args...)
	return c
}

func (c check) from(domains ...domain) check {
	c.domains = domains
	return c
}

func (c check) within(ulps float64) check {
	c.ulps = ulps
	return c
}

// together expects a result that depends on other invocations.
func (c check) together(f func(all []operands, i int) []uint64) check {
	c.want = f
	return c
}

// whole expects a result that depends on the invocation's whole arguments.
func (c check) whole(f func(x operands) []uint64) check {
	return c.together(func(all []operands, i int) []uint64 { return f(all[i]) })
}

// each expects every component to depend on the same component of the arguments.
func (c check) each(f func(x []uint64) uint64) check {
	return c.whole(func(args operands) []uint64 {
		return tabulate(c.result.length, func(k int) uint64 {
			return f(tabulate(len(args), func(n int) uint64 { return args[n][k%len(args[n])] }))
		})
	})
}

// eachFloat is each, by way of doubles.
func (c check) eachFloat(f func(x ...float64) float64) check {
	return c.each(func(x []uint64) uint64 {
		return c.result.of(f(tabulate(len(x), func(n int) float64 { return c.args[n].float(x[n]) })...))
	})
}

func tabulate[T any](n int, at func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = at(i)
	}
	return values
}

var lengths = []int{1, 2, 3, 4, 8, 16}

// eachVector calls f with every length of each of the scalars.
func eachVector(scalars []scalar, f func(t vector)) {
	for _, s := range scalars {
		for _, length := range lengths {
			f(s.times(length))
		}
	}
}

type checks []check

func (cs *checks) add(more ...check) { *cs = append(*cs, more...) }

// sample keeps some overloads of each builtin.
func (cs checks) sample(perBuiltin int, random *rand.Rand) checks {
	random.Shuffle(len(cs), func(i, j int) { cs[i], cs[j] = cs[j], cs[i] })
	kept := map[string]int{}
	return slices.DeleteFunc(cs, func(c check) bool {
		kept[c.builtin]++
		return kept[c.builtin] > perBuiltin
	})
}

func TestSweep(t *testing.T) {
	for _, family := range []struct {
		name       string
		list       func(*checks)
		perBuiltin int
	}{
		{"conversions", (*checks).conversions, 2},
		{"integers", (*checks).integers, 4},
		{"math", (*checks).math, 1},
		{"geometry", (*checks).geometry, 3},
		{"relations", (*checks).relations, 4},
		{"vectors", (*checks).vectors, 2},
		{"atomics", (*checks).atomics, 3},
		{"groups", (*checks).groups, 2},
	} {
		t.Run(family.name, func(t *testing.T) {
			t.Parallel()
			var list checks
			family.list(&list)
			random := rand.New(rand.NewPCG(*seed, 0))
			if !*wide {
				list = list.sample(family.perBuiltin, random)
			}
			t.Logf("%d overloads", len(list))
			const perKernel = 40
			for batch := range slices.Chunk(list, perKernel) {
				inputs := tabulate(len(batch), func(n int) []operands { return batch[n].draw(random) })
				for name, producer := range producers {
					batch.run(t, name, producer, inputs)
				}
			}
		})
	}
}

func (c check) draw(random *rand.Rand) []operands {
	return tabulate(invocations, func(int) operands {
		return tabulate(len(c.args), func(n int) []uint64 {
			from := anything
			if len(c.domains) > 0 {
				from = c.domains[min(n, len(c.domains)-1)]
			}
			return tabulate(c.args[n].length, func(int) uint64 { return from(c.args[n].scalar, random) })
		})
	})
}

// slot returns where an argument lies in the input, and, for argument 0, the result in the output.
func slot(check, arg, invocation int) int {
	return ((check*slots+arg)*invocations + invocation) * slotBytes
}

func (cs checks) source() string {
	var text strings.Builder
	fmt.Fprintf(&text, `#pragma OPENCL EXTENSION all : disable
		#pragma OPENCL EXTENSION cl_khr_fp16 : enable
		kernel void sweep(global uchar *in, global uchar *out, global ulong16 *scratch) {
		uint i = get_local_id(0);
		local ulong16 shared[4 * %d]; ulong16 own[4];
		global void *in_global = scratch + 4 * i; local void *in_local = shared + 4 * i; private void *in_private = own;
		in += %[2]d * i; out += %[2]d * i;`, invocations, slotBytes)
	for n, c := range cs {
		text.WriteString("\n{ ")
		for arg, t := range c.args {
			fmt.Fprintf(&text, "%v %c = *(global %[1]v *)(in + %[3]d); ", t, 'a'+arg, slot(n, arg, 0))
		}
		fmt.Fprintf(&text, "%v r = 0; %s *(global %[1]v *)(out + %[3]d) = r; }", c.result, c.code, slot(n, 0, 0))
	}
	return text.String() + "\n}"
}

func (cs checks) run(t *testing.T, route string, producer toolchain.Producer, inputs [][]operands) {
	in, out := aligned(slot(len(cs), 0, 0)), aligned(slot(len(cs), 0, 0))
	for n, c := range cs {
		for i, args := range inputs[n] {
			for arg, components := range args {
				size := c.args[arg].bits / 8
				for k, x := range components {
					copy(in[slot(n, arg, i)+k*size:], binary.LittleEndian.AppendUint64(nil, x)[:size])
				}
			}
		}
	}
	module := compile(t, producer, cs.source(), "-cl-std=CL3.0")
	irtest.Run(t, module, "spirv-val", "-")
	dispatch(t, module, compute.Options{Lanes: lanes, Optimization: spirv2ll.O0}, invocations,
		compute.Buffer(in), compute.Buffer(out), compute.Buffer(aligned(4*slotBytes*invocations)))
	for n, c := range cs {
		defined := 0
		for i := range invocations {
			got := tabulate(c.result.length, func(k int) uint64 {
				return binary.LittleEndian.Uint64(out[slot(n, 0, i)+k*c.result.bits/8:]) & c.result.mask()
			})
			want := c.want(inputs[n], i)
			if want == nil {
				continue
			}
			defined++
			if !slices.EqualFunc(got, want, c.matches) {
				t.Errorf("%s: %s of %v %x gives the %v %x in invocation %d, not %x", route, c.code, c.args, inputs[n][i], c.result, got, i, want)
				break
			}
		}
		if defined == 0 {
			t.Errorf("%s of %v was given nothing for which it is defined", c.code, c.args)
		}
	}
}

func (c check) matches(got, want uint64) bool {
	if got == want || !c.result.isFloat {
		return got == want
	}
	x, y := c.result.float(got), c.result.float(want)
	precision, _ := c.result.format()
	return math.IsNaN(x) && math.IsNaN(y) || c.ulps > 0 && !math.IsInf(y, 0) && math.Abs(x-y) <= math.Ldexp(c.ulps, 1-precision)*max(1, math.Abs(y))
}
