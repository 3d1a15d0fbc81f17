package lower_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func TestExplicitLayouts(t *testing.T) {
	code := start(t, irtest.Module(t, "testdata/layout.comp", false), pipeline.Options{})
	const untouched = -1
	in, out := variable[float32](code, "u", 40), variable[float32](code, "o", 24)
	for i := range in {
		in[i] = float32(i)
	}
	for i := range out {
		out[i] = untouched
	}
	code.Func("main").Call()
	want := []float32{
		4, 17, 26, 9, 13, 17, 908, 1312, 1716, 2220, 2624, untouched,
		32, 33, 34, 35, 36,
		20, 24, 21, 25, 22, 26, untouched,
	}
	if diff := cmp.Diff(want, out); diff != "" {
		t.Error(diff)
	}
}

func TestSpecModes(t *testing.T) {
	m := irtest.Module(t, "testdata/spec.comp", false)
	options := pipeline.Options{Specs: []spirv.SpecValue{{Key: "0", Value: "8"}, {Key: "factor", Value: "10"}, {Key: "2", Value: "5"}}}
	check := func(code running, want ...int32) {
		t.Helper()
		code.Func("main").Call()
		if !slices.Equal(variable[int32](code, "o", 3), want) {
			t.Errorf("got %v, want %v", variable[int32](code, "o", 3), want)
		}
	}
	check(start(t, m, options), 21, 4, 8)

	options.OpenSpecs = true
	code := start(t, m, options)
	check(code, 21, 4, 8)
	variable[int32](code, "factor", 1)[0], variable[byte](code, "negate", 1)[0] = 50, 1
	check(code, -101, 4, 8)
}

func TestAliasedBlocksKeepTheirOrderThroughParameters(t *testing.T) {
	module := translate(t, irtest.Parse(t, []byte(function(`
		OpDecorate %block Block
		OpMemberDecorate %block 0 Offset 0
		OpDecorate %a Aliased
		OpDecorate %b Aliased`, `
		%block = OpTypeStruct %int
		%pointer = OpTypePointer StorageBuffer %block
		%element = OpTypePointer StorageBuffer %int
		%a = OpVariable %pointer StorageBuffer
		%b = OpVariable %pointer StorageBuffer
		%both = OpTypeFunction %int %element %element
		%g = OpFunction %int None %both
		%first = OpFunctionParameter %element
		%second = OpFunctionParameter %element
		%body = OpLabel
		OpStore %first %one
		OpStore %second %five
		%again = OpLoad %int %first
		OpReturnValue %again
		OpFunctionEnd`, `
		%p = OpAccessChain %element %a %zero
		%q = OpAccessChain %element %b %zero
		%r = OpFunctionCall %int %g %p %q
		OpReturnValue %r`))), pipeline.Options{})
	if text := irtest.Run(t, module.AppendLL(nil, 0), "opt-22", "-O2", "-S"); bytes.Contains(text, []byte("ret i32 1\n")) {
		t.Errorf("LLVM took the blocks to be apart:\n%s", text)
	}
}

func TestAliasedBlocksKeepTheirOrder(t *testing.T) {
	module := translate(t, irtest.Parse(t, []byte(function(`
		OpDecorate %block Block
		OpMemberDecorate %block 0 Offset 0
		OpDecorate %shared Aliased`, `
		%block = OpTypeStruct %int
		%pointer = OpTypePointer Workgroup %block
		%element = OpTypePointer Workgroup %int
		%shared = OpVariable %pointer Workgroup`, `
		%p = OpAccessChain %element %shared %zero
		%r = OpLoad %int %p
		OpReturnValue %r`))), pipeline.Options{})
	load := module.Funcs[0].Blocks[0].Terminator().Args[0]
	if load.Flags&ir.Volatile == 0 || module.Globals[0].Init != nil {
		t.Errorf("LLVM may take the block to be alone:\n%v", module)
	}
}

func TestStridesFollowASelect(t *testing.T) {
	code := startText(t, function(`
		OpName %buffer "buffer"
		OpMemberDecorate %block 0 Offset 0
		OpMemberDecorate %block 0 RowMajor
		OpMemberDecorate %block 0 MatrixStride 16
		OpMemberDecorate %block 1 Offset 32`, `
		%float2 = OpTypeVector %float 2
		%matrix = OpTypeMatrix %float2 2
		%block = OpTypeStruct %matrix %float2
		%pointer = OpTypePointer StorageBuffer %block
		%column = OpTypePointer StorageBuffer %float2
		%buffer = OpVariable %pointer StorageBuffer`, `
		%strided = OpAccessChain %column %buffer %zero %x
		%plain = OpAccessChain %column %buffer %one
		%isStrided = OpIEqual %bool %y %zero
		%chosen = OpSelect %column %isStrided %strided %plain
		%both = OpLoad %float2 %chosen
		%second = OpCompositeExtract %float %both 1
		%result = OpConvertFToS %int %second
		OpReturnValue %result`))
	copy(variable[float32](code, "buffer", 10), []float32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9})
	if got := []int32{code.call(0, 0), code.call(1, 0), code.call(1, 1)}; !slices.Equal(got, []int32{4, 5, 9}) {
		t.Errorf("the second components are %v", got)
	}
}
