package lower_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/spirv2ll/spirv2ll/internal/driver"
	"github.com/spirv2ll/spirv2ll/internal/irtest"
	"github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func TestExplicitLayouts(t *testing.T) {
	code := start(t, irtest.Module(t, "testdata/layout.comp", false), driver.Options{})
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
	options := driver.Options{Specs: []spirv.SpecValue{{Key: "0", Value: "8"}, {Key: "factor", Value: "10"}, {Key: "2", Value: "5"}}}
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
		OpReturnValue %r`))), driver.Options{})
	load := module.Funcs[0].Blocks[0].Terminator().Args[0]
	if load.Flags&llvmgen.Volatile == 0 || module.Globals[0].Init != nil {
		t.Errorf("LLVM may take the block to be alone:\n%v", module)
	}
}
