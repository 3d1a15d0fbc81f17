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
		if code.Func("main").Call(); !slices.Equal(variable[int32](code, "o", 3), want) {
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
