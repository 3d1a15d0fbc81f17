package gpu_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
)

var matrixRoutes = map[string]string{
	"selects": `
		%low = OpSelect %toMatrix %isEven %m0 %m1
		%high = OpSelect %toMatrix %isEven %m2 %m3
		%chosen = OpSelect %toMatrix %isLow %low %high
		%matrix = OpCopyObject %toMatrix %chosen`,
	"calls": `
		%low = OpFunctionCall %toMatrix %choose %isEven %m0 %m1
		%high = OpFunctionCall %toMatrix %choose %isEven %m2 %m3
		%matrix = OpFunctionCall %toMatrix %choose %isLow %low %high`,
	"phis that rotate": `
		OpBranch %loop
		%loop = OpLabel
		%i = OpPhi %int %0i %start %j %loop
		%matrix = OpPhi %toMatrix %m0 %start %b %loop
		%b = OpPhi %toMatrix %m1 %start %c %loop
		%c = OpPhi %toMatrix %m2 %start %d %loop
		%d = OpPhi %toMatrix %m3 %start %matrix %loop
		%j = OpIAdd %int %i %1i
		%again = OpULessThan %bool %i %which
		OpLoopMerge %done %loop None
		OpBranchConditional %again %loop %done
		%done = OpLabel`,
	"arrays": `
		%p0 = OpAccessChain %toPair %in %0i
		%p1 = OpAccessChain %toPair %in %1i
		%p2 = OpAccessChain %toPair %in %2i
		%p3 = OpAccessChain %toPair %in %3i
		%low = OpSelect %toPair %isEven %p0 %p1
		%high = OpSelect %toPair %isEven %p2 %p3
		%pair = OpSelect %toPair %isLow %low %high
		%matrix = OpAccessChain %toMatrix %pair %1i`,
}

func routed(t *testing.T, file, route string) string {
	return strings.Replace(source(t, file), "\nROUTE", "\n"+route, 1)
}

func TestPointersKeepTheirMatrixLayouts(t *testing.T) {
	strides := [4]struct{ column, row int }{{2, 1}, {4, 1}, {1, 4}, {1, 8}}
	place := func(matrix, column, row int) int {
		return 32*matrix + 16 + column*strides[matrix].column + row*strides[matrix].row
	}
	numbered := make([]float32, 128)
	for i := range numbered {
		numbered[i] = float32(i)
	}
	swapped, read := slices.Clone(numbered), []float32{}
	for n := range 24 {
		matrix, column, row := n%4, n/4%3, n/12
		read = append(read, float32(place(matrix, column, row)), float32(place(matrix, 2, 1)))
		swapped[place(matrix, column, row)] = float32(place(matrix, column, 1-row))
	}
	for name, route := range matrixRoutes {
		module := []byte(routed(t, "strides.spvasm", route))
		onEach(t, everyTarget, func(t *testing.T, d device) {
			in, out := slices.Clone(numbered), make([]float32, len(read))
			d.load(t, module, compute.Options{}).run(t, compute.Entry{}, []uint32{1},
				compute.At(0, 0, compute.Buffer(in)), compute.At(0, 1, compute.Buffer(out)))
			equal(t, "read through "+name, out, read)
			equal(t, "written through "+name, in, swapped)
		})
	}
}

func TestAStoredPointerIntoARowMajorMatrixIsRefused(t *testing.T) {
	module := routed(t, "strides.spvasm", "OpStore %held %m2\n%matrix = OpLoad %toMatrix %held")
	_, err := translate(t, []byte(module), spirv2ll.Options{CPU: "sm_90"})
	failsWith(t, err, "goes where the layout cannot follow")
}

var tableRoutes = map[string]string{
	"a variable": `
		%place = OpAccessChain %toPointer %table %pick %1i
		%pointer = OpLoad %toInt %place`,
	"a whole entry, after a barrier": `
		OpControlBarrier %2i %2i %0i
		%place = OpAccessChain %toEntry %table %pick
		%whole = OpLoad %Entry %place
		%pointer = OpCompositeExtract %toInt %whole 1`,
	"a copy": `
		OpCopyMemory %copy %table
		%place = OpAccessChain %toPointer %copy %pick %1i
		%pointer = OpLoad %toInt %place`,
	"a private copy": `
		%whole = OpLoad %Table %table
		OpStore %private %whole
		%place = OpAccessChain %toPrivatePointer %private %pick %1i
		%pointer = OpLoad %toInt %place`,
}

func TestStoredPointersKeepTheirBounds(t *testing.T) {
	for name, route := range tableRoutes {
		for _, length := range []int32{4, 300} { // in registers, and in memory
			module := []byte(strings.Replace(routed(t, "stored_pointers.spvasm", route), "LENGTH", strconv.Itoa(int(length)), 1))
			// Each buffer is bound without its end. Some picks are outside the table.
			bound := [2]int32{40*length - 60, 40*length/2 - 20}
			pick := func(n int32) int32 { return n*7%(length+2)*(1+length/40)%(length+2) - 1 }
			numbered := func(buffer int32) []int32 {
				return table(40*int(length), func(i int32) int32 { return 2*i + buffer + 1 })
			}
			want := [2][]int32{numbered(0), numbered(1)}
			found := table(40, func(n int32) int32 {
				buffer, at := pick(n)&1, 40*pick(n)+n
				if at < 0 || at >= bound[buffer] {
					return 0
				}
				want[buffer][at] *= -1
				return -want[buffer][at]
			})
			t.Run(fmt.Sprint(name, " of ", length), func(t *testing.T) {
				onEach(t, everyTarget, func(t *testing.T, d device) {
					buffers, picks := [2][]int32{numbered(0), numbered(1)}, table(40, pick)
					d.load(t, module, compute.Options{}).run(t, compute.Entry{}, []uint32{1},
						compute.At(0, 0, compute.Buffer(buffers[0][:bound[0]])), compute.At(0, 1, compute.Buffer(buffers[1][:bound[1]])),
						compute.At(0, 2, compute.Buffer(picks)))
					equal(t, "found", picks, found)
					equal(t, "buffers", buffers, want)
				})
			})
		}
	}
}
