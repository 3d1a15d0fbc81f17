package cpu_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestDivisionNeverTraps(t *testing.T) {
	runAll(t, []program{{
		name: "by zero and by minus one", local: 32, groups: 1, runs: []parameters{{0, 1 << 31}, {1<<32 - 1, 1 << 31}, {1<<32 - 1, 77}, {1<<32 - 7, 1<<32 - 16}},
		glsl: `int x = int(p.y + i), y = int(p.x); int q = x / y; dst[i] = y == 0 || x == -2147483647 - 1 ? min(uint(q), 0) + 5 : uint(q);`,
		want: func(_ []uint32, p parameters, i uint32) uint32 {
			if p[0] == 0 || p[1]+i == 1<<31 {
				return 5
			}
			return uint32(int32(p[1]+i) / int32(p[0]))
		},
	}})
}

func TestShiftedProductsOfShortsKeepTheirSign(t *testing.T) {
	var programs []program
	for _, shift := range []int{17, 20, 31, 40} {
		programs = append(programs, program{
			name: fmt.Sprint("by ", shift), local: 64, groups: 1,
			opencl: fmt.Sprintf("dst[i] = (ushort)((long)(short)src[i] * (short)(i - 32) >> %d);", shift),
			want: func(src []uint32, _ parameters, i uint32) uint32 {
				return uint32(uint16(int64(int16(src[i])) * int64(int16(i-32)) >> shift))
			},
		})
	}
	runAll(t, programs)
}

func TestCooperativeMatrix(t *testing.T) {
	runAll(t, []program{{
		name: "multiply and add", local: 32, groups: 1, lanes: []int{4, 16, 32},
		glsl: `#use KHR_cooperative_matrix
			#use KHR_memory_scope_semantics
			#use KHR_shader_subgroup_basic
			main:
			coopmat<uint, gl_ScopeSubgroup, 8, 4, gl_MatrixUseA> a;
			coopmat<uint, gl_ScopeSubgroup, 4, 16, gl_MatrixUseB> b;
			coopmat<uint, gl_ScopeSubgroup, 8, 16, gl_MatrixUseAccumulator> c = coopmat<uint, gl_ScopeSubgroup, 8, 16, gl_MatrixUseAccumulator>(7);
			coopMatLoad(a, src, 0, 5, gl_CooperativeMatrixLayoutRowMajor);
			coopMatLoad(b, src, 100, 6, gl_CooperativeMatrixLayoutColumnMajor);
			c = coopMatMulAdd(a, b, c) * 2u;
			if (gl_SubgroupID == 0) coopMatStore(c, dst, 0, 20, gl_CooperativeMatrixLayoutRowMajor);`,
		whole: func(src []uint32, _ parameters, dst []uint32) {
			for cell := range 8 * 16 {
				row, column, sum := cell/16, cell%16, uint32(7)
				for k := range 4 {
					sum += src[row*5+k] * src[100+column*6+k]
				}
				dst[row*20+column] = 2 * sum
			}
		},
	}})
}

func TestAMDInstructions(t *testing.T) {
	runAll(t, []program{{
		name: "of three", local: 16, groups: 2,
		glsl: `#use AMD_shader_trinary_minmax
			main: uint a = src[i], b = src[i + 1], c = src[i + 2];
			dst[i] = mid3(a, b, c) + 3 * uint(min3(int(a), int(b), int(c))) + uint(max3(float(a & 255), float(b & 255), float(c & 255)));`,
		want: func(src []uint32, _ parameters, i uint32) uint32 {
			a, b, c := src[i], src[i+1], src[i+2]
			return slices.Sorted(slices.Values(src[i : i+3]))[1] + 3*uint32(min(int32(a), int32(b), int32(c))) + max(a&255, b&255, c&255)
		},
	}, {
		name: "across lanes", local: 32, groups: 1, lanes: []int{32, 64},
		glsl: `#use AMD_shader_ballot
			#use ARB_gpu_shader_int64
			main: uint x = src[i], sum = writeInvocationAMD(x, 1u, 6) + mbcntAMD(0xf0f0f0f0ul);
			if (i % 5 != 0) sum += swizzleInvocationsAMD(x, uvec4(3, 3, 0, 1)) + 3 * swizzleInvocationsMaskedAMD(x, uvec3(27, 2, 9));
			dst[i] = sum;`,
		want: func(src []uint32, _ parameters, i uint32) uint32 {
			from := func(lane uint32) uint32 { return src[lane] * min(lane%5, 1) }
			sum := src[i]
			if i == 6 {
				sum = 1
			}
			sum += uint32(bits.OnesCount32(0xf0f0f0f0 & (1<<i - 1)))
			if i%5 != 0 {
				sum += from(i&^3+[...]uint32{3, 3, 0, 1}[i%4]) + 3*from((i&27|2)^9)
			}
			return sum
		},
	}})
}

// prologue reads %x, the invocation's word, and points %out at its result.
const prologue = `%all = OpLoad %ids %id
	%i = OpCompositeExtract %ulong %all 0
	%in = OpInBoundsPtrAccessChain %global %src %i
	%out = OpInBoundsPtrAccessChain %global %dst %i
	%x = OpLoad %uint %in
	`

func kernelText(modes, blocks string) string { return kernelWithVariables(modes, prologue+blocks) }

func kernelWithVariables(modes, blocks string) string {
	return fmt.Sprintf(`OpCapability Addresses
		OpCapability Kernel
		OpCapability Int64
		OpCapability DenormFlushToZero
		OpCapability RoundingModeRTZ
		OpExtension "SPV_KHR_float_controls"
		OpMemoryModel Physical64 OpenCL
		OpEntryPoint Kernel %%main "test" %%id
		%s
		OpDecorate %%id BuiltIn GlobalInvocationId
		%%void = OpTypeVoid
		%%bool = OpTypeBool
		%%uint = OpTypeInt 32 0
		%%ulong = OpTypeInt 64 0
		%%float = OpTypeFloat 32
		%%ids = OpTypeVector %%ulong 3
		%%input = OpTypePointer Input %%ids
		%%global = OpTypePointer CrossWorkgroup %%uint
		%%private = OpTypePointer Function %%uint
		%%signature = OpTypeFunction %%void %%global %%global
		%%id = OpVariable %%input Input
		%%one = OpConstant %%uint 1
		%%three = OpConstant %%uint 3
		%%seven = OpConstant %%uint 7
		%%main = OpFunction %%void None %%signature
		%%src = OpFunctionParameter %%global
		%%dst = OpFunctionParameter %%global
		%%entry = OpLabel
		%s
		OpReturn
		OpFunctionEnd`, modes, blocks)
}

func TestIrreducibleFlow(t *testing.T) {
	runAll(t, []program{{
		name: "a cycle with two entries", local: 48, groups: 2,
		spirv: kernelText("", `%n = OpBitwiseAnd %uint %x %seven
			%low = OpULessThan %bool %n %three
			OpBranchConditional %low %triple %step
			%triple = OpLabel
			%a = OpPhi %uint %x %entry %added %step
			%an = OpPhi %uint %n %entry %less %step
			%tripled = OpIMul %uint %a %three
			OpBranch %step
			%step = OpLabel
			%b = OpPhi %uint %x %entry %tripled %triple
			%bn = OpPhi %uint %n %entry %an %triple
			%added = OpIAdd %uint %b %bn
			%less = OpISub %uint %bn %one
			%again = OpUGreaterThan %bool %bn %one
			OpBranchConditional %again %triple %done
			%done = OpLabel
			OpStore %out %added`),
		want: func(src []uint32, _ parameters, i uint32) uint32 {
			x, n := src[i], src[i]&7
			if n < 3 {
				x *= 3
			}
			for x += n; n > 1; x = 3*x + n {
				n--
			}
			return x
		},
	}})
}

// Each block mixes the state and, while steps are left, goes to one of two blocks
// by a bit of it. Most such graphs have cycles with several entries, nested.
func TestRandomFlow(t *testing.T) {
	var programs []program
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		targets := make([][2]int, 3+random.IntN(6))
		var text strings.Builder
		text.WriteString("%state = OpVariable %private Function\n%left = OpVariable %private Function\n")
		text.WriteString(prologue + "OpStore %state %x\n%steps = OpBitwiseAnd %uint %x %seven\nOpStore %left %steps\nOpBranch %b0\n")
		for n := range targets {
			targets[n] = [2]int{random.IntN(len(targets)), random.IntN(len(targets))}
			fmt.Fprintf(&text, strings.ReplaceAll(`%%b# = OpLabel
				%%s# = OpLoad %%uint %%state
				%%m# = OpIMul %%uint %%s# %%%s
				%%t# = OpShiftRightLogical %%uint %%m# %%one
				OpStore %%state %%t#
				%%l# = OpLoad %%uint %%left
				%%k# = OpISub %%uint %%l# %%one
				OpStore %%left %%k#
				%%end# = OpULessThan %%bool %%l# %%one
				OpBranchConditional %%end# %%done %%c#
				%%c# = OpLabel
				%%bit# = OpBitwiseAnd %%uint %%t# %%one
				%%odd# = OpIEqual %%bool %%bit# %%one
				OpBranchConditional %%odd# %%b%d %%b%d
				`, "#", strconv.Itoa(n)), [...]string{"three", "seven"}[n%2], targets[n][1], targets[n][0])
		}
		text.WriteString("%done = OpLabel\n%result = OpLoad %uint %state\nOpStore %out %result")
		programs = append(programs, program{
			name: fmt.Sprint("seed ", seed), local: 16, groups: 4, lanes: []int{[...]int{16, 8, 1}[seed%3]}, spirv: kernelWithVariables("", text.String()),
			want: func(src []uint32, _ parameters, i uint32) uint32 {
				state, n := src[i], 0
				for range src[i]&7 + 1 {
					state = state * [...]uint32{3, 7}[n%2] >> 1
					n = targets[n][state&1]
				}
				return state
			},
		})
	}
	runAll(t, programs)
}

func TestFloatControls(t *testing.T) {
	// The shift makes a small positive float of a random word; by seven, one in four is a denormal.
	multiply := func(shift, factor string) string {
		return `%bits = OpShiftRightLogical %uint %x ` + shift + `
			%f = OpBitcast %float %bits
			%g = OpConvertUToF %float ` + factor + `
			%product = OpFMul %float %f %g
			%result = OpBitcast %uint %product
			OpStore %out %result`
	}
	runAll(t, []program{{
		name: "towards zero", local: 32, groups: 1, spirv: kernelText("OpExecutionMode %main RoundingModeRTZ 32", multiply("%three", "%seven")),
		want: func(src []uint32, _ parameters, i uint32) uint32 {
			exact := float64(math.Float32frombits(src[i]>>3)) * 7
			if nearest := float32(exact); float64(nearest) <= exact {
				return math.Float32bits(nearest)
			}
			return math.Float32bits(float32(exact)) - 1
		},
	}, {
		name: "flush to zero", local: 32, groups: 4, spirv: kernelText("OpExecutionMode %main DenormFlushToZero 32", multiply("%seven", "%three")),
		want: func(src []uint32, _ parameters, i uint32) uint32 {
			if src[i]>>7 < 1<<23 {
				return 0
			}
			return math.Float32bits(math.Float32frombits(src[i]>>7) * 3)
		},
	}})
}

func TestAtomicsThatMostlyChangeNothing(t *testing.T) {
	runAll(t, []program{{
		name: "least and or", local: 64, groups: 8,
		glsl: `atomicMin(dst[src[i] % 7], src[i + 1]); atomicOr(dst[8 + src[i] % 3], 1u << i % 32);`,
		whole: func(src []uint32, _ parameters, dst []uint32) {
			for i := range 512 {
				dst[src[i]%7] = min(dst[src[i]%7], src[i+1])
				dst[8+src[i]%3] |= 1 << (i % 32)
			}
		},
	}})
}

func TestSmallPrivateArrays(t *testing.T) {
	const insert = `uint best[6]; for (int k = 0; k < 6; k++) best[k] = 0;
		for (uint j = 0; j < p.x; j++) { uint v = src[i + j]; if (v <= best[5]) continue; int k = 5; LOOP best[k] = v; }
		uint sum = 0; for (uint k = 0; k < p.y; k++) sum = 3 * sum + best[k]; dst[i] = sum;`
	var programs []program
	for _, loop := range []string{
		"while (k > 0 && best[k - 1] < v) { best[k] = best[k - 1]; k--; }",
		"for (;; k--) { if (k == 0 || best[k - 1] >= v) break; best[k] = best[k - 1]; }",
		"for (; k > 3 && v == 0 || k > 0 && best[k - 1] < v; k--) best[k] = best[k - 1];",
	} {
		programs = append(programs, program{
			name: loop, local: 32, groups: 2, runs: []parameters{{3, 6}, {40, 4}}, both: strings.Replace(insert, "LOOP", loop, 1),
			want: func(src []uint32, p parameters, i uint32) (sum uint32) {
				sorted := slices.Concat(src[i:i+p[0]], make([]uint32, 6))
				slices.Sort(sorted)
				slices.Reverse(sorted)
				for _, v := range sorted[:p[1]] {
					sum = 3*sum + v
				}
				return sum
			},
		})
	}
	runAll(t, programs)
}

func TestPrivateArraysInOtherUnits(t *testing.T) {
	runAll(t, []program{{
		name: "bytes, halves and a step back", local: 48, groups: 2, runs: []parameters{{0, 1}, {7, 5}, {80, 19}},
		opencl: `uint own[20], sum = 0; for (uint k = 0; k < 20; k++) own[k] = src[i + k];
			for (uint k = 0; k < p.x; k++) ((uchar *)own)[k] = k + lid;
			for (uint k = 1; k <= p.y; k++) sum = 3 * sum + (own + k)[-1] + ((ushort *)own)[(k + lid) % 40];
			dst[i] = sum;`,
		want: func(src []uint32, p parameters, i uint32) (sum uint32) {
			own, _ := binary.Append(nil, binary.LittleEndian, src[i:i+20])
			for k := range p[0] {
				own[k] = byte(k + i%48)
			}
			for k := uint32(1); k <= p[1]; k++ {
				sum = 3*sum + binary.LittleEndian.Uint32(own[4*k-4:]) + uint32(binary.LittleEndian.Uint16(own[(k+i%48)%40*2:]))
			}
			return sum
		},
	}})
}
