package gpu_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
)

// openCL32 compiles for clang's spir target.
func openCL32(t *testing.T, text, level string) []byte {
	tools := must(toolchain.FindTools(t.Context(), toolchain.ViaTranslator))(t)
	bitcode := irtest.Run(t, []byte(text), tools[0], "-x", "cl", "-cl-std=CL2.0", "--target=spir", level, "-emit-llvm", "-c", "-o", "-", "-")
	module := filepath.Join(t.TempDir(), "k.spv")
	irtest.Run(t, nil, tools[1], irtest.Write(t, "k.bc", bitcode), "-o", module)
	return irtest.Read(t, module)
}

func Test32BitAddressing(t *testing.T) {
	all := table(4000, func(i int32) int32 { return 3 * i })
	a, b := all[:2000], all[10:]
	kernels := []struct {
		name string
		want func(i int32) int32
	}{
		{"walks", func(i int32) int32 {
			sum := 1000*i + 1000000 + a[5]
			for _, n := range [][]int32{b, a}[i%2][:i%7] {
				sum += n
			}
			return sum
		}},
		{"layout", func(i int32) int32 { return [][]int32{b, a}[i%5%2][i%5+i] + 1000*(i%5) + 120000 }},
		{"casts", func(i int32) int32 { return a[i] + 1000*i }},
		{"overlaps", func(i int32) int32 { return 4*(3010+i) + all[3000] }},
		{"lists", func(i int32) int32 { return i % 40 * (i%40 + 1) / 2 }},
		{"remembers", func(i int32) int32 { return 3 + i%2*6 }},
		{"recalls", func(i int32) int32 { return 7 + []int32{-i, 1001 * a[i]}[i%2] }},
	}
	for level, options := range map[string]compute.Options{"-O0": {}, "-O1": {Lanes: 1}, "-O2": {Lanes: 8}} {
		p := device{}.load(t, openCL32(t, source(t, "address32.cl"), level), options)
		for _, k := range kernels {
			out := make([]int32, 120)
			bindings := []compute.Binding{
				compute.Arg(0, compute.Buffer(out)), compute.Arg(1, compute.Buffer(a)), compute.Arg(2, compute.Buffer(b)), compute.Arg(3, compute.Buffer([]int32(nil))),
			}
			if k.name == "lists" {
				bindings = append(bindings, compute.Arg(4, compute.Local(160)))
			}
			p.run(t, compute.Entry{Name: k.name, Local: [3]uint32{40}}, []uint32{3}, bindings...)
			equal(t, k.name+" at "+level, out, table(len(out), k.want))
		}
	}
}

func Test32BitOffsetsWrap(t *testing.T) {
	module := `
		OpCapability Kernel
		OpCapability Addresses
		OpMemoryModel Physical32 OpenCL
		OpEntryPoint Kernel %k "k"
		%void = OpTypeVoid
		%int = OpTypeInt 32 0
		%pointer = OpTypePointer CrossWorkgroup %int
		%signature = OpTypeFunction %void %pointer
		%k = OpFunction %void None %signature
		%p = OpFunctionParameter %pointer
		%start = OpLabel
		%index = OpLoad %int %p
		%q = OpPtrAccessChain %pointer %p %index
		OpStore %q %index
		OpReturn
		OpFunctionEnd`
	data := []int32{1<<30 + 1, 0}
	device{}.load(t, []byte(module), compute.Options{}).run(t, compute.Entry{Local: [3]uint32{1}}, []uint32{1}, compute.Arg(0, compute.Buffer(data)))
	equal(t, "the element 4 GiB on", data[1], data[0])
}

func Test32BitAddressingInRecursion(t *testing.T) {
	const text = `
		int sum(global int *p, int n) { return n && p ? TERM + sum(p + 1, n - 1) : 0; }
		kernel void k(global int *p) { p[0] = sum(p + 1, p[0]); }`
	entry, data := compute.Entry{Local: [3]uint32{1}}, []int32{3, 10, 20, 30, 40}
	module := openCL32(t, strings.Replace(text, "TERM", "*p", 1), "-O0")
	device{}.load(t, module, compute.Options{}).run(t, entry, []uint32{1}, compute.Arg(0, compute.Buffer(data)))
	equal(t, "the sum", data[0], 60)

	_, err := translate(t, module, spirv2ll.Options{CPU: "sm_90"})
	failsWith(t, err, "32-bit addressing on the nvptx target")
	_, err = device{}.load(t, openCL32(t, strings.Replace(text, "TERM", "(int)p", 1), "-O0"), compute.Options{}).Compile(t.Context(), entry)
	failsWith(t, err, "a pointer in memory or as an integer, in a recursive")
}
