package gpu_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/native"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func tool(t *testing.T, input []byte, name, args string) []byte {
	t.Helper()
	command, stderr := exec.CommandContext(t.Context(), name, strings.Fields(args)...), new(bytes.Buffer)
	command.Dir, command.Stdin, command.Stderr = t.TempDir(), bytes.NewReader(input), stderr
	if err := command.Run(); err != nil {
		t.Fatalf("%s: %v\n%s", name, err, stderr)
	}
	return must(os.ReadFile(filepath.Join(command.Dir, "out")))(t)
}

func hip(t *testing.T, text string, producer toolchain.Producer) []byte {
	const flags = "-x hip --offload-arch=amdgcnspirv --offload-device-only --no-gpu-bundle-output -nogpuinc -nogpulib -O2 - -o out "
	tools := must(toolchain.FindTools(t.Context(), producer))(t)
	if producer == toolchain.ViaBackend {
		return tool(t, []byte(text), tools[0], flags+"-use-spirv-backend -c")
	}
	// Khronos's translator takes neither an empty array nor clang's list of used symbols as they are.
	ir := strings.ReplaceAll(string(tool(t, []byte(text), tools[0], flags+"-S -emit-llvm -DLIBRARIES")), "[0 x ", "[1 x ")
	ir = regexp.MustCompile(`(?m)^@llvm.compiler.used.*`).ReplaceAllStringFunc(ir, strings.NewReplacer(
		"x ptr]", "x ptr addrspace(4)]", "ptr addrspacecast", "ptr addrspace(4) addrspacecast", "to ptr)", "to ptr addrspace(4))").Replace)
	bitcode := tool(t, []byte(ir), tools[0], "-cc1 -triple spirv64-amd-amdhsa -emit-llvm-bc -disable-llvm-passes -x ir - -o out")
	return tool(t, bitcode, tools[1], "--spirv-ext=+all --spirv-allow-unknown-intrinsics --spirv-lower-const-expr --spirv-preserve-auxdata - -o out")
}

func TestHIP(t *testing.T) {
	for name, producer := range map[string]toolchain.Producer{"back end": toolchain.ViaBackend, "translator": toolchain.ViaTranslator} {
		t.Run(name, func(t *testing.T) {
			module := hip(t, source(t, "kernels.hip"), producer)
			devices := []device{{"", 32}, gpus[1]}
			if producer == toolchain.ViaBackend {
				devices = append(devices, gpus[0])
			}
			onEach(t, devices, func(t *testing.T, d device) { checkHIP(t, d.load(t, module, compute.Options{})) })

			code := assemble(t, module, spirv2ll.Options{CPU: "gfx942"})
			contains(t, code, ".max_flat_workgroup_size: 1024", ".uses_dynamic_stack: true", ".globl\tcounter", "hidden_heap_v1")
			lacks(t, code, "cmdline", "embedded")
			parsed := must(spirv.Parse(module))(t)
			// It has a trap, which needs care on this processor.
			must(native.Compile(t.Context(), parsed, native.Options{Options: forGPU(spirv2ll.Options{CPU: "gfx1100", Entry: "intrinsics"})}))(t)
			_, err := spirv2ll.TranslateModule(t.Context(), parsed, spirv2ll.Options{Target: spirv2ll.TargetCPU, Entry: "heap"})
			failsWith(t, err, "not about the grid")
		})
	}
}

func checkHIP(t *testing.T, p program) {
	const threads, all = 64, 128
	launch := func(name string, n int, more ...compute.Binding) []int32 {
		out := make([]int32, n)
		p.run(t, compute.Entry{Name: name, Local: [3]uint32{threads}}, []uint32{all / threads}, append(more, compute.Arg(0, compute.Buffer(out)))...)
		return out
	}
	check := func(name string, want func(i int32) int32, more ...compute.Binding) {
		t.Helper()
		equal(t, name, launch(name, all, more...), table(all, want))
	}

	cells := make([]int32, 15*8)
	p.run(t, compute.Entry{Name: "grid", Local: [3]uint32{5, 2}}, []uint32{3, 4}, compute.Arg(0, compute.Buffer(cells)))
	equal(t, "grid", cells, table(len(cells), func(i int32) int32 {
		y, groups := i/15, [...]int32{3, 4, 1, 1}
		return i%15 + 100*y + 10000*groups[y%2] + 100000*groups[y%4]
	}))

	type terms struct {
		Sign    int8
		Scale   float64
		Offsets [4]int16
	}
	check("by_value", func(i int32) int32 { return -2 * (60 + i) }, compute.Arg(1, compute.Value(terms{-1, 2, [4]int16{10, 20, 30}})))
	check("shared", func(i int32) int32 { return i ^ 63 + 1000*(i%threads^1) + 100000*(i&^63+1) }, compute.Shared(4*threads))
	check("generic", func(i int32) int32 { return [...]int32{1011, 121, 31}[i%3] })
	check("recursion", func(i int32) int32 {
		first, n := [...]int32{0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89}[i%12], i%5
		if i%3 == 0 {
			first = 1 - i%2
		}
		return first + 100*(n*(n+1)/2+max(n-1, 0)) + 10000*n + 100000*min(n, 1)
	})
	var tree func(node int32) int32
	tree = func(node int32) int32 {
		if node >= threads {
			return 0
		}
		return node + 1000 + tree(2*node+1) + tree(2*node+2)
	}
	check("shared_recursion", func(i int32) int32 { return tree(i % threads) }, compute.Shared(4*threads))
	check("pointers", func(i int32) int32 {
		return [...]int32{2 * i, [...]int32{2, 3, 5, 7}[i%4] + i%threads}[i%2] + 1000*i*[...]int32{3, i, i}[i%3]
	})
	if p.name == "" { // the emulator loads each kernel with variables of its own
		launch("count", 1)
		check("counted", func(i int32) int32 { return 5 + all*(all-1)/2 - 10000*i })
	}

	size := int32(p.lanes)
	equal(t, "waves", launch("waves", 6*all), table(6*all, func(n int32) int32 {
		thread := n / 6 % threads
		first, votes := thread/size*size, number(thread%size%3 == 2)
		return [...]int32{size, size*first + size*(size-1)/2, first + 3, thread ^ 3, votes * (size / 6), votes * (first + 2)}[n%6]
	}))

	want := []int32{
		8, 23, 0x04030201, 0x18, 0x7fffffff, 1, 1, -11, 7, 32, 8, -3, 9, 11, 79, 479, 124, 3, 81,
		0x01010101, 0x01010101, 0x0101, 7,
	}
	got := make([]int32, len(want))
	p.run(t, compute.Entry{Name: "intrinsics", Local: [3]uint32{1}}, []uint32{1}, compute.Arg(0, compute.Buffer(got)))
	equal(t, "intrinsics", got, want)
}

func TestImportInATableIsRefused(t *testing.T) {
	module := must(spirv.Parse(hip(t, `#define DEVICE __attribute__((device))
		extern "C" DEVICE int missing();
		DEVICE int one() { return 1; }
		DEVICE int (*table[])() = {missing, one};
		extern "C" __attribute__((global)) void k(int *out) { *out = table[*out](); }`, toolchain.ViaTranslator)))(t)
	for _, target := range []spirv2ll.Target{spirv2ll.TargetCPU, spirv2ll.TargetAMDGPU} {
		_, err := spirv2ll.TranslateModule(t.Context(), module, spirv2ll.Options{Target: target})
		failsWith(t, err, `"missing" is imported`)
	}
}

func TestWrongHIPImportsAreRefused(t *testing.T) {
	for name, cause := range map[string]string{
		"spirv.llvm_amdgcn_s_getreg": `"spirv.llvm_amdgcn_s_getreg" is imported`,
		"llvm.amdgcn.ds.bpermute":    "a type that it does not have",
	} {
		module := must(spirv.Parse([]byte(`OpCapability Kernel
			OpCapability Addresses
			OpCapability Linkage
			OpMemoryModel Physical64 OpenCL
			OpEntryPoint Kernel %main "main"
			OpDecorate %import LinkageAttributes "` + name + `" Import
			%void = OpTypeVoid
			%type = OpTypeFunction %void
			%import = OpFunction %void None %type
			OpFunctionEnd
			%main = OpFunction %void None %type
			%entry = OpLabel
			%call = OpFunctionCall %void %import
			OpReturn
			OpFunctionEnd`)))(t)
		for _, target := range []spirv2ll.Target{spirv2ll.TargetCPU, spirv2ll.TargetAMDGPU} {
			_, err := spirv2ll.TranslateModule(t.Context(), module, spirv2ll.Options{Target: target})
			failsWith(t, err, cause)
		}
	}
}
