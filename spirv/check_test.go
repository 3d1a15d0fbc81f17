package spirv

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Each case is a sound body, the text to change in it, what to change it to, and the error that that causes.
func TestCheckBodies(t *testing.T) {
	const (
		diamond = `OpSelectionMerge %end None OpBranchConditional %yes %a %b
%a = OpLabel %x = OpIAdd %u32 %u %u OpBranch %end %b = OpLabel OpBranch %end
%end = OpLabel %p = OpPhi %u32 %x %a %u %b %y = OpNot %u32 %p`
		loops = `OpBranch %outer %outer = OpLabel OpLoopMerge %exit %again None OpBranch %inner
%inner = OpLabel OpLoopMerge %after %next None OpBranchConditional %yes %next %after
%next = OpLabel OpBranch %inner %after = OpLabel OpBranch %again
%again = OpLabel OpBranchConditional %yes %outer %exit %exit = OpLabel`
	)
	for _, c := range [][4]string{
		{"%x = OpIAdd %i32 %u %u", "%u %u", "%u %f", "is f32, but must be of the result's type"},
		{"%x = OpIAdd %u32 %u %u", "%u32", "%u", "is a value (OpConstant), where a type is needed"},
		{"%x = OpNot %u32 %u", "%u32 %u", "%u32 %u32", "is a type (OpTypeInt), where a value is needed"},
		{"%x = OpNot %u32 %u", "%u32 %u", "%u32 %x", "used before it is defined"},
		{"%x = OpNot %u32 %u", "%u32 %u", "%u32 %999", "%999 is not defined"},
		{"%x = OpNot %u32 %u", "%x", "%f", "already defined by OpConstant"},
		{"%x = OpNot %u32 %u", "%u32 %u", "%u32 %u !5", "1 more words"},
		{"%x = OpFAdd %f32 %f %f", "FAdd", "IAdd", "the result is f32, but must be an integer"},
		{"%x = OpGroupFAddNonUniformAMD %f32 %u Reduce %f", "FAdd", "IAdd", "must be an integer"},
		{"%x = OpReadClockKHR %u64 %u", "%u64", "%void", "a type that has values"},
		{"%x = OpIEqual %bvec2 %uu %uu", "%bvec2", "%bool", "as many components as the result"},
		{"%x = OpSelect %vec2 %yes %ff %ff", "%yes", "%u", "must be a boolean"},
		{"%x = OpConvertUToF %vec2 %uu", "%uu", "%u", "as many components"},
		{"%x = OpBitcast %u64 %ff", "%ff", "%f", "f32 cannot be cast to u64"},
		{"%x = OpIAddCarry %Twins %u %u", "%Twins", "%Pair", "a pair that suits"},
		{"%x = OpMatrixTimesVector %vec4 %m %ff", "%ff", "%ffff", "mat2<vec4<f32>> times vec4<f32> does not give vec4<f32>"},
		{"%x = OpVectorTimesMatrix %vec2 %ffff %m", "%vec2", "%vec4", "does not give"},
		{"%x = OpCompositeExtract %f32 %m 1 3", "1 3", "2 3", "the index 2 is past the end"},
		{"%x = OpCompositeExtract %f32 %m 1 3", "1 3", "1 3 0", "too many indices"},
		{"%x = OpCompositeInsert %vec2 %f %ff 0", "%f ", "%u ", "must be f32"},
		{"%x = OpCompositeConstruct %vec4 %ff %f %f", "%f %f", "%f", "3 components are given"},
		{"%x = OpCompositeConstruct %Pair %u %f", "%u %f", "%f %u", "must be u32"},
		{"%x = OpVectorShuffle %vec2 %ff %ffff 5 0xffffffff", "5", "6", "the selector 6"},
		{"%x = OpAccessChain %UintPtr %pair %zero", "%zero", "%u", "must be a pointer to f32"},
		{"%i = OpNot %u32 %u %x = OpAccessChain %UintPtr %pair %zero", "%zero", "%i", "must be an OpConstant"},
		{"%x = OpLoad %u32 %cell Aligned 4", "%u32", "%f32", "must be a pointer to f32"},
		{"%x = OpLoad %u32 %cell Aligned 4", "4", "6", "not a power of two"},
		{"OpStore %cell %u", "%cell", "%u", "must be a pointer"},
		{"%x = OpAtomicIAdd %u32 %cell %u %zero %u", "%zero", "%f", "must be an integer"},
		{"%x = OpGroupNonUniformIAdd %u32 %three ClusteredReduce %u %u", "%u %u", "%u %three", "power of two"},
		{"%x = OpImageRead %vec4 %image %uuu", "%uuu", "%uu", "the image needs 3"},
		{"%x = OpExtInst %vec2 %glsl FMax %ff %ff", "%ff %ff", "%ff %f", "FMax: %"},
		{"%x = OpExtInst %u32 %glsl PackHalf2x16 %ff", "%ff", "%ffff", "not the packed form"},
		{"%x = OpExtInst %u32 %glsl UMax %u %u", "UMax %u %u", "200", "unsupported: GLSL.std.450 has no instruction 200"},
		{"%x = OpExtInst %uvec2 %cl vloadn %u %cell 2", " 2", " 4", "as long as the load"},
		{"%x = OpExtInst %u32 %cl u_max %u %u", "u_max", "fmax", "must be a float"},
		{"%x = OpFunctionCall %void %main", "%main", "%main %u", "the call has 1 arguments"},
		{"%x = OpFunctionCall %void %main %y = OpCopyObject %u32 %u", "%u32 %u", "%void %x", "has no value"},
		{"%x = OpUndef %Endless %y = OpCopyObject %u32 %u", "%u32 %u", "%u32 %x", "its type has no fixed size"},
		{"OpReturn %b = OpLabel", "OpReturn", "OpReturnValue %u", "must be void"},
		{"OpReturn %b = OpLabel", "OpReturn", "OpNop", "has no branch or return"},
		{"OpReturn %b = OpLabel", "OpReturn", "OpBranch %entry", "the first block"},
		{"OpReturn %b = OpLabel", "OpReturn", "OpBranch %u", "not a label in this function"},
		{"OpNop", "OpNop", "%t = OpTypeSampler", "must come before the functions"},
		{"OpSelectionMerge %b None OpSwitch %u %b 1 %b 2 %b %b = OpLabel", "2", "1", "two cases for 1"},
		{diamond, "%u32 %p", "%u32 %x", "not defined on every path to this use"},
		{diamond, "%u %b", "%x %b", "not defined on every path to %"},
		{diamond, " %u %b", "", "no value from the predecessor"},
		{diamond, "%u %b", "%u %entry", "not a predecessor"},
		{diamond, "%u %b", "%f %b", "is f32, but must be u32"},
		{diamond, "%p =", "%q = OpNot %u32 %u %p =", "at the start of its block"},
		{loops, "%next %after\n", "%next %exit\n", "leaves a selection or a loop"},
		{loops, "OpLoopMerge %after %next None", "", "has no OpLoopMerge"},
		{loops, "OpLoopMerge %after", "OpLoopMerge %exit", "merge block of another"},
	} {
		const globals = `%Twins = OpTypeStruct %u32 %u32 %zero = OpConstant %u32 0 %uvec3 = OpTypeVector %u32 3 %uuu = OpConstantNull %uvec3
%Endless = OpTypeRuntimeArray %u32`
		t.Run(c[3], func(t *testing.T) {
			checked(t, shader(globals, c[0]))
			wantError(t, assembled(t, shader(globals, strings.Replace(c[0], c[1], c[2], 1))).Check(), c[3])
		})
	}
}

func TestCheckGlobals(t *testing.T) {
	for globals, want := range map[string]string{
		"%a = OpTypeStruct %a":                                          "used before it is defined",
		"%c = OpConstantComposite %uvec2 %u %c":                         "used before it is defined",
		"%c = OpConstantComposite %uvec2 %u":                            "1 members are given",
		"%c = OpConstant %u64 !1":                                       "its type needs 2",
		"%c = OpSpecConstantOp %u32 IAdd %u %f":                         "must be of the result's type",
		"%a = OpTypeArray %u32 %f":                                      "an integer constant",
		"%a = OpTypeArray %void %u":                                     "can be stored",
		"%a = OpTypeVector %Pair 2":                                     "a scalar",
		"%a = OpTypeFloat 24":                                           "unsupported",
		"%a = OpTypePointer 999 %u32":                                   "unsupported: unknown StorageClass 999",
		"%v = OpVariable %UintPtr Workgroup":                            "the variable's storage class",
		"%v = OpVariable %UintPtr Private %f":                           "must be u32",
		"%x = OpIAdd %u32 %u %u":                                        "must be in a block",
		"OpDecorate %cell Binding 0":                                    "must come before the types",
		"%n = OpConstant %i32 -1 %a = OpTypeArray %u32 %n":              "is -1",
		"%a = OpTypeRuntimeArray %u32 %c = OpConstantNull %a":           "fixed size",
		"OpTypeForwardPointer %p Private %p = OpTypePointer Private %p": "used before it is defined",
	} {
		wantError(t, assembled(t, shader(globals, "")).Check(), want)
	}
}

func TestCheckDescriptions(t *testing.T) {
	for _, c := range [][3]string{
		{"%Data 1 Offset", "%Data 2 Offset", "not a struct with a member 2"},
		{"%id BuiltIn", "%colour BuiltIn", "must be a vector of three integers"},
		{"Fragment %paint", "GLCompute %paint", "two entry points"},
		{"Fragment %paint", "Fragment %shrink", "must return void"},
		{`"main" %id`, `"main" %one`, "not a module-scope variable"},
		{"OpMemoryModel Logical GLSL450", "", "0 OpMemoryModel"},
		{"FMin %value", "FMin %held", "belongs to another function"},
		{"OpDecorate %colour Location 3", "OpDecorateId %colour AlignmentId %x", "cannot be used outside it"},
		{"OpExecutionMode %main", "OpExecutionModeId %main", "LocalSize needs OpExecutionMode"},
		{"OpDecorate %colour", "OpDecorateId %colour", "Location takes no id"},
		{"Version: 1.3", "Version: 1.7", "unsupported: SPIR-V version 1.7"},
	} {
		wantError(t, assembled(t, fixture(t, "shader", c[0], c[1])).Check(), c[2])
	}
}

func TestCheckIsLaxAboutKernelPointees(t *testing.T) {
	checked(t, fixture(t, "kernel", "OpLoad %f32 %where", "OpLoad %f32 %list", "%weigh %mine", "%weigh %out"))
	wantError(t, assembled(t, fixture(t, "kernel", "%weigh %mine", "%weigh %packed")).Check(), "must be ptr<CrossWorkgroup")
}

func TestErrorsPointIntoTheInput(t *testing.T) {
	m := assembled(t, "OpMemoryModel Logical Simple\n\n%1 = OpTypeBool\n%2 = OpConstantTrue %3")
	want := "word 10 (OpConstantTrue %2): malformed: %3 is not defined"
	if err := m.Check(); err == nil || err.Error() != "line 4, "+want {
		t.Errorf("from text: %v", err)
	}
	m, err := Decode(m.Encode())
	if err != nil {
		t.Fatal(err)
	}
	if err := m.Check(); err == nil || err.Error() != want {
		t.Errorf("from a binary: %v", err)
	}
}

func TestLimits(t *testing.T) {
	repeat := func(n int, format string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, format, i, i+1)
		}
		return text.String()
	}
	nestedTypes := func(n int) string {
		return shader("%t0 = OpTypeSampler "+repeat(n, "%%t%[2]d = OpTypeStruct %%t%[1]d\n"), "")
	}
	nestedSelections := func(n int) string {
		return shader("", repeat(n, "OpSelectionMerge %%m%[1]d None OpBranchConditional %%yes %%b%[2]d %%m%[1]d %%m%[1]d = OpLabel OpReturn %%b%[2]d = OpLabel\n"))
	}
	checked(t, nestedTypes(maxTypeDepth))
	checked(t, nestedSelections(maxNestingDepth))
	const big = "%n = OpConstant %u32 0x1000000 %big = OpTypeArray %u32 %n "
	checked(t, shader(big+"%zeros = OpConstantNull %big", ""))
	for _, text := range []string{
		nestedTypes(maxTypeDepth + 1), nestedSelections(maxNestingDepth + 1),
		shader("%4194303 = OpTypeSampler", ""), shader("%wide = OpTypeInt 5000 0", ""),
		shader(big+"%vast = OpTypeArray %big %n", ""), shader(big, "%x = OpUndef %big"),
		shader(big+"%ones = OpConstantCompositeReplicateEXT %big %u", ""),
	} {
		wantKind(t, assembled(t, text).Check(), OverLimit)
	}
}

// A use is accepted exactly when no path from the entry gets to it without passing the definition.
func TestDominanceOnAnyGraph(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(2, 12).Draw(t, "blocks")
		edges := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(1, n-1), 2, 2), n, n).Draw(t, "edges")
		for def := range n {
			reached := []int{0}
			for i := 0; i < len(reached); i++ {
				for _, to := range edges[reached[i]] {
					if reached[i] != def && !slices.Contains(reached, to) {
						reached = append(reached, to)
					}
				}
			}
			for use := def + 1; use < n; use++ {
				m, err := Assemble([]byte(graphKernel(edges, def, use)))
				if err != nil {
					t.Fatal(err)
				}
				if err := m.Check(); (err != nil) != slices.Contains(reached, use) {
					t.Fatalf("defined in %d and used in %d: %v", def, use, err)
				}
			}
		}
	})
}

func graphKernel(edges [][]int, def, use int) string {
	var text strings.Builder
	text.WriteString(`OpCapability Kernel OpMemoryModel Physical64 OpenCL %bool = OpTypeBool %yes = OpConstantTrue %bool
%void = OpTypeVoid %F = OpTypeFunction %void %f = OpFunction %void None %F`)
	for b, to := range edges {
		extra := map[int]string{def: "%x = OpLogicalNot %bool %yes", use: "%y = OpLogicalNot %bool %x"}[b]
		fmt.Fprintf(&text, "\n%%b%d = OpLabel %s OpBranchConditional %%yes %%b%d %%b%d", b, extra, to[0], to[1])
	}
	return text.String() + " OpFunctionEnd"
}

func TestTransformsCheckFirst(t *testing.T) {
	m := assembled(t, fixture(t, "shader", "IMul %width %two", "IMul %width %999"))
	_, specialize := m.Specialize(nil, false)
	_, extract := m.Extract("main:Fragment")
	_, reflect := m.Reflect(ReflectOptions{})
	_, link := Link(m)
	for _, err := range []error{specialize, extract, reflect, link} {
		wantError(t, err, "%999 is not defined")
	}
}
