package gpu_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/compute"
)

func TestBindings(t *testing.T) {
	module := glsl(t, source(t, "bindings.comp"))
	onEach(t, gpus, func(t *testing.T, d device) {
		// Both the second row and the results are too short, so bounds count too.
		rows := [][]int32{table(40, func(i int32) int32 { return i }), {0, 9, 0}}
		results := make([]int32, 80)
		d.load(t, module, compute.Options{}).run(t, compute.Entry{}, []uint32{2},
			compute.At(1, 0, compute.Buffer(results[:70])), compute.At(0, 1, compute.Buffer([]int32{3})),
			compute.At(0, 3, compute.Array(compute.Buffer(rows[0]), compute.Buffer(rows[1]))),
			compute.Push(compute.Value([4]int32{1000, 100, 200, 300})))
		equal(t, "results", results, table(80, func(n int32) int32 {
			i := n % 40
			row := rows[i%2]
			want := 1100 + i%3*100 + 10000*int32(len(row)) + 100000*780
			if int(i) < len(row) {
				want += 3 * row[i]
			}
			return want * number(n < 70)
		}))
	})
}

func TestOpenCL(t *testing.T) {
	module := openCL(t, source(t, "kernels.cl"))
	onEach(t, gpus, func(t *testing.T, d device) {
		var printed strings.Builder
		p := d.load(t, module, compute.Options{Output: &printed})
		run := func(name string, groups uint32, out []int32, rest ...compute.Resource) []int32 {
			bindings := []compute.Binding{compute.Arg(0, compute.Buffer(out))}
			for i, r := range rest {
				bindings = append(bindings, compute.Arg(i+1, r))
			}
			p.run(t, compute.Entry{Name: name, Local: [3]uint32{70}}, []uint32{groups}, bindings...)
			return out
		}
		got := run("arguments", 2, make([]int32, 140), compute.Value(int8(-3)), compute.Value([4]int32{1, 2, 50}),
			compute.Value([2]int64{4, 100000}), compute.Value(int16(-600)), compute.Local(280), compute.Local(280), compute.Value(float32(4.5)))
		equal(t, "arguments", got, table(140, func(i int32) int32 { return -3 + 50 + 4 + 100000 - 600 + 101*(69-i%70) + 9 }))

		var sum int32
		equal(t, "collectives", run("collectives", 1, table(70, func(i int32) int32 { return i })), table(70, func(i int32) int32 {
			sum += max((69-i)*(i%2), 1-i%2)
			return sum + 500000
		}))
		for _, name := range []string{"in_workgroup", "in_device", "in_system"} {
			equal(t, name, run(name, 1, make([]int32, 4)), []int32{-69 * 35, -49, -1, 1})
		}
		equal(t, "printf's result", run("prints", 1, []int32{0}), []int32{7})
		equal(t, "printf", printed.String(), "-4: four 1.50 1099511627776%\n")
	})
}

func TestAMDKernelsSeeTheirLaunch(t *testing.T) {
	module := openCL(t, `kernel void k(global ulong *out) {
		out += 4 * get_local_id(0);
		out[0] = get_global_id(0), out[1] = get_global_offset(1), out[2] = get_global_linear_id(), out[3] = get_work_dim();
	}`)
	onEach(t, gpus[1:], func(t *testing.T, d device) {
		out := make([]uint64, 8)
		kernel := must(d.load(t, module, compute.Options{}).Compile(t.Context(), compute.Entry{Local: [3]uint32{2}, GlobalOffset: true}))(t)
		call := must(kernel.Bind(compute.Arg(0, compute.Buffer(out))))(t)
		if err := call.Dispatch(t.Context(), compute.Launch{Groups: []uint32{1, 1}, Offset: [3]uint64{1 << 40, 7}}); err != nil {
			t.Fatal(err)
		}
		equal(t, "ids", out, []uint64{1 << 40, 7, 0, 2, 1<<40 + 1, 7, 1, 2})
	})
}

func TestHardwareMath(t *testing.T) {
	module := glsl(t, source(t, "math.comp"))
	functions := []func(float64) float64{
		math.Exp, math.Exp2, math.Log, math.Log2, math.Sin, math.Cos, func(x float64) float64 { return 1 / math.Sqrt(x) }, math.Atan,
		math.RoundToEven,
	}
	onEach(t, gpus, func(t *testing.T, d device) {
		values := slices.Repeat([]float32{2.5}, len(functions))
		d.load(t, module, compute.Options{}).run(t, compute.Entry{}, []uint32{1}, compute.At(0, 0, compute.Buffer(values)))
		for i, f := range functions {
			if !(math.Abs(float64(values[i])/f(2.5)-1) < 1e-6) {
				t.Errorf("function %d gives %v, not %v", i, values[i], f(2.5))
			}
		}
	})
}

func TestSubgroupsMultiplyTheirOwnMatrices(t *testing.T) {
	module := glsl(t, source(t, "matrices.comp"))
	onEach(t, gpus, func(t *testing.T, d device) {
		item := func(i int32) int32 { return i*i%17 - 8 }
		items := table(64*128/d.lanes, item)
		d.load(t, module, compute.Options{}).run(t, compute.Entry{}, []uint32{1}, compute.At(0, 0, compute.Buffer(items)))
		equal(t, "squares", items, table(len(items), func(i int32) (sum int32) {
			for k := range int32(8) {
				sum += item(i&^7+k) * item(i&^63+8*k+i%8)
			}
			return sum
		}))
	})
}
