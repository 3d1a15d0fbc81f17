package gpu_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm/llvmtest"
	"github.com/spirv2ll/spirv2ll/native"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// These tests read what LLVM makes of the IR, for what running it cannot show.

func forGPU(options spirv2ll.Options) spirv2ll.Options {
	options.Target = spirv2ll.TargetAMDGPU
	if strings.HasPrefix(options.CPU, "sm_") {
		options.Target = spirv2ll.TargetNVPTX
	}
	return options
}

func assemble(t *testing.T, module []byte, options spirv2ll.Options) string {
	t.Helper()
	return string(must(native.Compile(t.Context(), must(spirv.Parse(module))(t), native.Options{Options: forGPU(options), Format: native.Assembly}))(t))
}

func translate(t *testing.T, module []byte, options spirv2ll.Options) (string, error) {
	ir, err := spirv2ll.TranslateModule(t.Context(), must(spirv.Parse(module))(t), forGPU(options))
	if err != nil {
		return "", err
	}
	return ir.String(), nil
}

// contains looks for patterns, where a space stands for any.
func contains(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(strings.ReplaceAll(pattern, " ", `\s+`)).MatchString(text) {
			t.Errorf("no %q in\n%.6000s", pattern, text)
		}
	}
}

func lacks(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if found := regexp.MustCompile(".*" + pattern + ".*").FindString(text); found != "" {
			t.Errorf("unwanted %q", found)
		}
	}
}

func failsWith(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want an error with %q", err, cause)
	}
}

func TestParametersAreWhereReflectionSays(t *testing.T) {
	integer := func(text string) uint64 { n, _ := strconv.ParseUint(text, 10, 64); return n }
	for entry, module := range map[string][]byte{"main": glsl(t, source(t, "bindings.comp")), "arguments": openCL(t, source(t, "kernels.cl"))} {
		var want, amd, nvidia [][2]uint64
		for _, p := range must(must(spirv.Parse(module))(t).Reflect(spirv.ReflectOptions{Entry: entry}))(t).EntryPoints[0].GPU.Parameters {
			want = append(want, [2]uint64{p.Offset, p.Size})
		}
		code := assemble(t, module, spirv2ll.Options{CPU: "gfx90a", Entry: entry})
		for _, m := range regexp.MustCompile(`\.offset: +(\d+)\s+\.size: +(\d+)\s+\.value_kind: +[bg]`).FindAllStringSubmatch(code, -1) {
			amd = append(amd, [2]uint64{integer(m[1]), integer(m[2])})
		}
		equal(t, entry+" on amdgpu", amd, want)
		var end uint64
		code = assemble(t, module, spirv2ll.Options{CPU: "sm_80", Entry: entry})
		for _, m := range regexp.MustCompile(`(?m)^\s\.param (?:\.align (\d+) )?\.[ubf](\d+) .*_param_\d+(?:\[(\d+)\])?`).FindAllStringSubmatch(code, -1) {
			align, size := max(integer(m[1]), integer(m[2])/8), max(integer(m[3]), integer(m[2])/8)
			start := (end + align - 1) / align * align
			nvidia, end = append(nvidia, [2]uint64{start, size}), start+size
		}
		equal(t, entry+" on nvptx", nvidia, want)
	}
}

func TestLaunchBoundsAndAddressSpaces(t *testing.T) {
	module := glsl(t, source(t, "bindings.comp"))
	contains(t, assemble(t, module, spirv2ll.Options{CPU: "sm_70"}), `\.entry main\(`, `\.reqntid 40, 1, 1`, `\.shared`, `st\.global`, `bar(rier)?\.sync`)
	contains(t, assemble(t, module, spirv2ll.Options{CPU: "gfx1030"}),
		`\.max_flat_workgroup_size: 40`, `\.wavefront_size: 32`, `\.group_segment_fixed_size: 4\n`, "global_store", "s_barrier")
}

func TestOnOldestLLVM(t *testing.T) {
	llvmtest.RerunOnOldest(t, "TestParameters|TestLaunchBounds|TestPTXAtomics|TestMathNeeds")
}

func TestPTXAtomicsKeepScopeAndOrder(t *testing.T) {
	module := openCL(t, source(t, "kernels.cl"))
	ptx := func(entry string) string { return assemble(t, module, spirv2ll.Options{CPU: "sm_80", Entry: entry}) }
	fenced := func(fence, atomic string) string { return fence + `;[^$]*` + atomic + `[^$]*` + fence }
	workgroup, device := ptx("in_workgroup"), ptx("in_device")
	contains(t, workgroup, `atom\.cta\.add`, `atom\.cta\.min\.s32`, `max\.u32`, fenced(`(membar|fence\.acq_rel)\.cta`, `atom\.cta\.xor`))
	contains(t, device, `min\.s32`, `max\.u32`, fenced(`(membar\.gl|fence\.acq_rel\.gpu)`, `atom\.global\.xor`))
	lacks(t, workgroup+device, `\.sys`)
	contains(t, ptx("in_system"), `atom\.sys\.add`, `atom\.sys\.cas`, fenced(`(membar|fence\.acq_rel)\.sys`, `atom\.sys\.xor`))
}

func TestAMDGPUAtomicsKeepScopeAndOrder(t *testing.T) {
	module := openCL(t, source(t, "kernels.cl"))
	for entry, scope := range map[string]string{"in_workgroup": ` syncscope\("workgroup"\)`, "in_device": ` syncscope\("agent"\)`, "in_system": ""} {
		contains(t, must(translate(t, module, spirv2ll.Options{CPU: "gfx942", Entry: entry}))(t), `atomicrmw xor ptr addrspace\(1\) \S+ i32 \S+`+scope+" acq_rel")
	}
}

func shader(declarations, body string) string {
	return `#version 450
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };
` + declarations + "\nvoid main() { " + body + " }"
}

func TestBarriersHaveTheirFences(t *testing.T) {
	const amdBarrier, ptxBarrier = ` call void @llvm.amdgcn.s.barrier\(\) `, ` call void @llvm.nvvm.barrier.*`
	for _, c := range []struct{ scope, semantics, amd, ptx string }{
		{"Workgroup", "AcquireRelease", `fence syncscope\("workgroup"\) release` + amdBarrier + `fence syncscope\("workgroup"\) acquire`, ":" + ptxBarrier + " ret"},
		{"Device", "AcquireRelease", `fence syncscope\("agent"\) release` + amdBarrier + `fence syncscope\("agent"\) acquire`,
			`fence syncscope\("device"\) release` + ptxBarrier + ` fence syncscope\("device"\) acquire`},
		{"Device", "Acquire", ":" + amdBarrier + `fence syncscope\("agent"\) acquire`, ":" + ptxBarrier + ` fence syncscope\("device"\) acquire`},
	} {
		module := glsl(t, shader("", "controlBarrier(gl_ScopeWorkgroup, gl_Scope"+c.scope+", gl_StorageSemanticsBuffer, gl_Semantics"+c.semantics+");"))
		contains(t, must(translate(t, module, spirv2ll.Options{CPU: "gfx942"}))(t), c.amd)
		contains(t, must(translate(t, module, spirv2ll.Options{CPU: "sm_90", LLVMVersion: 22}))(t), c.ptx)
	}
}

// A ballot on the way out of a loop meets only the lanes that leave together, so
// LLVM must keep it inside, and keep those of two arms apart.
func TestLLVMKeepsWaveOperationsInPlace(t *testing.T) {
	module := glsl(t, shader("", `uint i = gl_LocalInvocationIndex, b;
		for (;; i += 64u) if (data[i] > 0.0) { b = subgroupBallot(true).x; break; }
		if (b > i) b += subgroupBallot(true).x; else b *= subgroupBallot(true).x;
		data[i] = b;`))
	bitcode := must(native.Compile(t.Context(), must(spirv.Parse(module))(t),
		native.Options{Options: forGPU(spirv2ll.Options{CPU: "gfx942"}), Format: native.Bitcode}))(t)
	const ballot = `(call \S+ @llvm.amdgcn.ballot|call \S+ @llvm.read_register)`
	equal(t, "ballots", len(regexp.MustCompile(ballot).FindAll(tool(t, bitcode, "opt-22", "-S -o out"), -1)), 3)
	// The loop's own function has the first of them.
	extracted := tool(t, bitcode, "opt-22", "-passes=function(loop-simplify),loop-extract -S -o out")
	contains(t, string(extracted), `define internal [^}]*`+ballot)
}

func TestObjectsAreForTheGPU(t *testing.T) {
	module := must(spirv.Parse(glsl(t, source(t, "subgroups.comp"))))(t)
	for cpu, machine := range map[string]elf.Machine{"sm_90": elf.EM_CUDA, "gfx1100": elf.EM_AMDGPU} {
		object := must(native.Compile(t.Context(), module, native.Options{Options: forGPU(spirv2ll.Options{CPU: cpu})}))(t)
		// Package elf refuses a cubin's version.
		equal(t, "machine", elf.Machine(binary.LittleEndian.Uint16(object[18:])), machine)
		if !bytes.Contains(object, []byte("\x00main\x00")) {
			t.Errorf("the object for %s has no kernel", cpu)
		}
	}
}

func TestMathNeedsNoLibrary(t *testing.T) {
	module := glsl(t, source(t, "math.comp"))
	ptx, amd := assemble(t, module, spirv2ll.Options{CPU: "sm_80"}), assemble(t, module, spirv2ll.Options{CPU: "gfx90a"})
	contains(t, ptx, `ex2\.approx`, `lg2\.approx`, `sin\.approx`, `rsqrt\.approx`)
	contains(t, amd, "v_exp_f32", "v_log_f32", "v_sin_f32", "v_rsq_f32")
	lacks(t, ptx+amd, `\.extern`, "s_swappc")
}

func TestPreciseProductsAreNotFused(t *testing.T) {
	module := glsl(t, shader("", "precise float x = data[0] * data[1] + data[2]; data[3] = x;"))
	contains(t, assemble(t, module, spirv2ll.Options{CPU: "sm_80"}), `mul\.rn\.f32`, `add\.rn\.f32`)
	contains(t, assemble(t, module, spirv2ll.Options{CPU: "gfx942"}), "v_mul_f32", "v_add_f32")
}

func TestMLIRHasTheVendorsOperations(t *testing.T) {
	module := must(spirv.Parse(glsl(t, `#version 450
		#extension GL_KHR_shader_subgroup_arithmetic : require
		layout(local_size_x = 96) in;
		layout(binding = 0) buffer Data { uint data[]; };
		void main() { barrier(); data[gl_GlobalInvocationID.x] = subgroupInclusiveAdd(data[gl_SubgroupInvocationID]); subgroupBarrier(); }`)))(t)
	calls := func(text []byte) []string {
		names := regexp.MustCompile(`@llvm\.(nvvm|amdgcn)\.[\w.]+\(`).FindAllString(string(text), -1)
		slices.Sort(names)
		return slices.Compact(names)
	}
	for cpu, want := range map[string][]string{
		"sm_90": {"nvvm.kernel", "nvvm.barrier0", "nvvm.read.ptx.sreg.tid.x", "nvvm.vote.sync", "nvvm.shfl.sync", "nvvm.bar.warp.sync",
			`ptx_kernel void @main`, `"nvvm.reqntid"="96,1,1"`},
		"gfx942": {"rocdl.kernel", "rocdl.s.barrier", "rocdl.workitem.id.x", "rocdl.workgroup.id.x", "rocdl.ballot", "rocdl.ds_bpermute",
			`amdgpu_kernel void @main`, `"amdgpu-flat-work-group-size"="96,96"`},
	} {
		ir := must(spirv2ll.TranslateModule(t.Context(), module, forGPU(spirv2ll.Options{CPU: cpu, LLVMVersion: 22})))(t)
		mlir := tool(t, ir.AppendMLIR(nil), "mlir-opt-22", "--canonicalize --cse -o out")
		contains(t, string(mlir), want[:6]...)
		lacks(t, string(mlir), `llvm\.nvvm`)
		text := tool(t, mlir, "mlir-translate-22", "--mlir-to-llvmir -o out")
		contains(t, string(text), want[6:]...)
		equal(t, "intrinsics", calls(text), calls([]byte(ir.String())))
		contains(t, string(tool(t, text, "llc-22", "-mcpu="+cpu+" -o out")), "main")
	}
}

func TestMLIRIsAccepted(t *testing.T) {
	module := must(spirv.Parse(openCL(t, source(t, "kernels.cl"))))(t)
	for cpu, convention := range map[string]string{"sm_90": "ptx_kernel", "gfx942": "amdgpu_kernel"} {
		ir := must(spirv2ll.TranslateModule(t.Context(), module, forGPU(spirv2ll.Options{CPU: cpu})))(t)
		text := tool(t, ir.AppendMLIR(nil), "mlir-translate-22", "--mlir-to-llvmir -o out")
		contains(t, string(text), "define "+convention+" void @arguments")
		contains(t, string(tool(t, text, "llc-22", "-mcpu="+cpu+" -o out")), "arguments")
	}
}

func TestRefusals(t *testing.T) {
	plain := glsl(t, shader("", "data[0] = subgroupBroadcastFirst(data[1]);"))
	for _, c := range []struct {
		module  []byte
		options spirv2ll.Options
		cause   string
	}{
		{plain, spirv2ll.Options{CPU: "sm_9O"}, `unknown nvptx64 CPU "sm_9O"`},
		{plain, spirv2ll.Options{CPU: "x86-64"}, `unknown amdgcn CPU "x86-64"`},
		{plain, spirv2ll.Options{CPU: "sm_52"}, "the oldest is sm_70"},
		{plain, spirv2ll.Options{CPU: "gfx900", Triple: "amdgcn-amd-amdpal"}, "use amdgcn-amd-amdhsa"},
		{plain, spirv2ll.Options{CPU: "gfx900", LLVMVersion: 15}, "subgroup operations, before LLVM 19"},
		{plain, spirv2ll.Options{CPU: "gfx900", Local: [3]uint32{8}}, "requires [64 1 1]"},
		{openCL(t, "kernel void k(read_only pipe int p) {}"), spirv2ll.Options{CPU: "sm_90"}, "pipes"},
		{glsl(t, shader("shared float s[13000];", "data[0] = s[int(data[1])];")), spirv2ll.Options{CPU: "sm_90"}, "take 52000 bytes"},
	} {
		_, err := translate(t, c.module, c.options)
		failsWith(t, err, c.cause)
	}
}
