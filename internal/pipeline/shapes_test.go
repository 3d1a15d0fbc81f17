package pipeline_test

import (
	"strconv"
	"strings"
)

// shader puts declarations, functions and a body into a compute shader. The body has the invocation's index in %id
// and a pointer to its word of a buffer in %out.
func shader(declarations, functions, body string) string {
	return `OpCapability Shader
	OpMemoryModel Logical GLSL450
	OpEntryPoint GLCompute %main "main"
	OpExecutionMode %main LocalSize 64 1 1
	OpDecorate %index BuiltIn LocalInvocationIndex
	OpDecorate %words ArrayStride 4
	OpDecorate %block Block
	OpMemberDecorate %block 0 Offset 0
	OpDecorate %buffer DescriptorSet 0
	OpDecorate %buffer Binding 0
	%void = OpTypeVoid
	%bool = OpTypeBool
	%u32 = OpTypeInt 32 0
	%words = OpTypeRuntimeArray %u32
	%block = OpTypeStruct %words
	%action = OpTypeFunction %void
	%unary = OpTypeFunction %u32 %u32
	%pblock = OpTypePointer StorageBuffer %block
	%pword = OpTypePointer StorageBuffer %u32
	%plocal = OpTypePointer Function %u32
	%pinput = OpTypePointer Input %u32
	%zero = OpConstant %u32 0
	%one = OpConstant %u32 1
	%two = OpConstant %u32 2
	%semantics = OpConstant %u32 264
	%buffer = OpVariable %pblock StorageBuffer
	%index = OpVariable %pinput Input
	` + declarations + "\n" + functions + `
	%main = OpFunction %void None %action
	%entry = OpLabel
	%sum = OpVariable %plocal Function
	%id = OpLoad %u32 %index
	%out = OpAccessChain %pword %buffer %zero %id
	%v0 = OpLoad %u32 %out
	` + body + `
	%total = OpLoad %u32 %sum
	OpStore %out %total
	OpReturn
	OpFunctionEnd`
}

// repeat gives text for 1 to n, with # for the number and @ for the one before.
func repeat(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(numbered(i+1, text))
	}
	return all.String()
}

func repeatBackward(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(numbered(n-i, text))
	}
	return all.String()
}

func numbered(i int, text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "#", strconv.Itoa(i)), "@", strconv.Itoa(i-1)) + "\n"
}

const (
	constants = "%c# = OpConstant %u32 #"
	// work reads the buffer and updates the sum.
	work = `%p# = OpAccessChain %pword %buffer %zero %c#
		%v# = OpLoad %u32 %p#
		%old# = OpLoad %u32 %sum
		%product# = OpIMul %u32 %old# %v#
		%new# = OpIAdd %u32 %product# %id
		OpStore %sum %new#
		`
	openSelection = `%test# = OpULessThan %bool %new# %c#
		OpSelectionMerge %join# None
		OpBranchConditional %test# %then# %join#
		%then# = OpLabel
		`
	closeSelection = "OpStore %out %new#\nOpBranch %join#\n%join# = OpLabel\n"
	openLoop       = `OpBranch %head#
		%head# = OpLabel
		` + work + `%test# = OpULessThan %bool %new# %c#
		OpLoopMerge %exit# %next# None
		OpBranchConditional %test# %body# %exit#
		%body# = OpLabel
		`
	closeLoop = "OpBranch %next#\n%next# = OpLabel\nOpBranch %head#\n%exit# = OpLabel\n"
	barrier   = "OpControlBarrier %two %two %semantics\n"
	function  = `%f# = OpFunction %u32 None %unary
		%x# = OpFunctionParameter %u32
		%start# = OpLabel
		%local# = OpVariable %plocal Function
		OpStore %local# %x#
		%y# = OpLoad %u32 %local#
		%z# = OpIMul %u32 %y# %x#
		`
	firstFunction = "%f0 = OpFunction %u32 None %unary\n%x0 = OpFunctionParameter %u32\n%start0 = OpLabel\nOpReturnValue %x0\nOpFunctionEnd\n"
)

// shapes are the ways in which a module grows. Usual is a count that a large real module has.
var shapes = []struct {
	name  string
	usual int
	text  func(n int) string
}{
	{"straight", 1000, func(n int) string { return shader(repeat(n, constants), "", repeat(n, work)) }},
	{"selections", 300, func(n int) string {
		return shader(repeat(n, constants), "", repeat(n, work+openSelection+closeSelection))
	}},
	{"loops", 100, func(n int) string { return shader(repeat(n, constants), "", repeat(n, openLoop+closeLoop)) }},
	{"returns", 100, func(n int) string {
		return shader(repeat(n, constants), "", repeat(n, work+openSelection+"OpReturn\n%join# = OpLabel"))
	}},
	{"cases", 200, func(n int) string {
		return shader(repeat(n, constants), "", "OpSelectionMerge %join None\nOpSwitch %v0 %join "+repeat(n, "# %case#")+
			repeat(n, "%case# = OpLabel\n"+work+"OpBranch %join")+"%join = OpLabel")
	}},
	{"nested-selections", 30, func(n int) string {
		return shader(repeat(n, constants), "", repeat(n, work+openSelection)+repeatBackward(n, closeSelection))
	}},
	{"nested-loops", 10, func(n int) string {
		return shader(repeat(n, constants), "", repeat(n, openLoop)+repeatBackward(n, closeLoop))
	}},
	{"barriers", 100, func(n int) string {
		return shader(repeat(n, constants), "", repeat(n, work+"OpStore %out %new#\n"+barrier))
	}},
	{"functions", 300, func(n int) string {
		return shader("", repeat(n, function+"OpReturnValue %z#\nOpFunctionEnd"), repeat(n, "%v# = OpFunctionCall %u32 %f# %v@\nOpStore %sum %v#"))
	}},
	{"nested-calls", 100, func(n int) string {
		return shader("", firstFunction+repeat(n, function+"%r# = OpFunctionCall %u32 %f@ %z#\nOpReturnValue %r#\nOpFunctionEnd"),
			numbered(n, "%v = OpFunctionCall %u32 %f# %v0\nOpStore %sum %v"))
	}},
	{"variables", 300, func(n int) string {
		return shader("%pprivate = OpTypePointer Private %u32\n"+repeat(n, constants+"\n%g# = OpVariable %pprivate Private"), "",
			repeat(n, work+"OpStore %g# %new#")+repeat(n, "%again# = OpLoad %u32 %g#\n%q# = OpAccessChain %pword %buffer %zero %again#\nOpStore %q# %id"))
	}},
}
