package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// doubling calls a function with this body 2ⁿ times.
func doubling(n int, declarations, body string) string {
	first := "%f0 = OpFunction %void None %action\n%start0 = OpLabel\n%i = OpLoad %u32 %index\n%at = OpAccessChain %pword %buffer %zero %i\n"
	return shader(declarations, first+body+"\nOpReturn\nOpFunctionEnd\n"+repeat(n, `%f# = OpFunction %void None %action
		%start# = OpLabel
		%left# = OpFunctionCall %void %f@
		%right# = OpFunctionCall %void %f@
		OpReturn
		OpFunctionEnd`), numbered(n, "%call = OpFunctionCall %void %f#"))
}

// arrays declares two arrays, %a and %b, of the type %array.
func arrays(class, element string, length int) string {
	return fmt.Sprintf(`%%length = OpConstant %%u32 %d
		%%array = OpTypeArray %s %%length
		%%parray = OpTypePointer %s %%array
		%%pelement = OpTypePointer %[3]s %[2]s
		%%a = OpVariable %%parray %[3]s
		%%b = OpVariable %%parray %[3]s
		`, length, element, class)
}

const touchArrays = "%pa = OpAccessChain %pelement %a %v0\n%pb = OpAccessChain %pelement %b %id\n%e = OpLoad %u32 %pa\nOpStore %pb %id\nOpStore %sum %e\n"

// nest declares %t0 to %tn, each twice the one before, and a constant %kn of each.
func nest(n int) string {
	return "%t0 = OpTypeStruct %u32\n%k0 = OpConstantComposite %t0 %one\n" +
		repeat(n, "%t# = OpTypeArray %t@ %two\n%k# = OpConstantComposite %t# %k@ %k@") + numbered(n, "%pt = OpTypePointer Private %t#\n")
}

func structs(n int, first string) string {
	return "%t0 = OpTypeStruct " + first + "\n" + repeat(n, "%t# = OpTypeStruct %t@ %t@") +
		numbered(n, "%pt = OpTypePointer Private %t#\n%a = OpVariable %pt Private\n%b = OpVariable %pt Private")
}

// excesses are small modules that ask for a great deal.
var excesses = []struct {
	name string
	text func() string
}{
	{"calls", func() string { return doubling(40, "", "OpStore %at %i") }},
	{"fewer-calls", func() string { return doubling(16, "", "OpStore %at %i") }},
	{"calls-of-barriers", func() string { return doubling(15, "", "OpStore %at %i\n"+barrier) }},
	{"calls-of-copies", func() string { return doubling(12, arrays("Workgroup", "%u32", 8192), "OpCopyMemory %a %b") }},
	{"huge-copy", func() string { return shader(arrays("Private", "%u32", 1<<28), "", "OpCopyMemory %a %b\n"+touchArrays) }},
	{"large-copy", func() string { return shader(arrays("Private", "%u32", 1<<18), "", "OpCopyMemory %a %b\n"+touchArrays) }},
	{"many-copies", func() string {
		return shader(arrays("Private", "%u32", 1<<18), "", repeat(1000, "OpCopyMemory %a %b")+touchArrays)
	}},
	{"many-copies-of-bools", func() string {
		return shader(arrays("Private", "%bool", 1<<18), "", repeat(1000, "OpCopyMemory %a %b"))
	}},
	{"many-insertions", func() string {
		return shader(arrays("Private", "%u32", 1<<18)+"%null = OpConstantNull %array", "",
			repeat(2000, "%with# = OpCompositeInsert %array %id %null #\n%again# = OpCompositeExtract %u32 %with# 7\nOpStore %out %again#"))
	}},
	{"constant-insertions", func() string {
		return shader(arrays("Private", "%u32", 1<<18)+"%null = OpConstantNull %array", "",
			repeat(2000, "%with# = OpCompositeInsert %array %one %null #\nOpStore %a %with#"))
	}},
	{"many-stores-of-a-constant", func() string {
		return shader(nest(18)+"%a = OpVariable %pt Private", "", repeat(1000, "OpStore %a %k18"))
	}},
	{"many-initialisers", func() string { return shader(nest(21)+repeat(1000, "%a# = OpVariable %pt Private %k21"), "", "") }},
	{"tree-of-structs", func() string { return shader(structs(36, "%u32"), "", "") }},
	{"tree-of-empty-structs", func() string { return shader(structs(200, ""), "", "OpCopyMemory %a %b") }},
	{"workgroup-memory", func() string { return shader(arrays("Workgroup", "%u32", 1<<31), "", touchArrays) }},
	{"private-memory", func() string { return shader(arrays("Private", "%u32", 1<<31), "", touchArrays) }},
	{"zeroed-memory", func() string {
		return shader(strings.Replace(arrays("Workgroup", "%u32", 1<<26), "%a = OpVariable %parray Workgroup", "%null = OpConstantNull %array\n%a = OpVariable %parray Workgroup %null", 1), "", touchArrays)
	}},
	{"specialised-length", func() string {
		return shader(strings.Replace(arrays("Private", "%u32", 1<<30), "OpConstant", "OpSpecConstant", 1), "", "%all = OpLoad %array %a\nOpStore %b %all")
	}},
	{"math-on-long-vectors", func() string {
		text := shader("%f32 = OpTypeFloat 32\n%long = OpTypeVector %f32 4096\n"+arrays("Workgroup", "%long", 1), "",
			"%p = OpAccessChain %pelement %a %zero\n%x0 = OpLoad %long %p\n"+repeat(200, "%x# = OpExtInst %long %glsl Pow %x@ %x0")+"OpStore %p %x200")
		return strings.Replace(text, "OpMemoryModel", "%glsl = OpExtInstImport \"GLSL.std.450\"\nOpMemoryModel", 1)
	}},
	{"entry-points", func() string {
		return strings.Replace(doubling(12, "", "OpStore %at %i"), "OpExecutionMode", repeat(2000, `OpEntryPoint GLCompute %main "e#"`)+"OpExecutionMode", 1)
	}},
	{"one-name", func() string {
		return strings.Replace(shader("%pprivate = OpTypePointer Private %u32\n"+repeat(50000, "%g# = OpVariable %pprivate Private"), "", repeat(50000, "%l# = OpIAdd %u32 %id %id")),
			"OpDecorate", repeat(50000, "OpName %g# \"x\"\nOpName %l# \"x\"")+"OpDecorate", 1)
	}},
	{"long-name", func() string {
		return strings.Replace(shader("", "", repeat(30000, "OpStore %out %id")), "OpDecorate", `OpName %out "`+strings.Repeat("x", 200000)+"\"\nOpDecorate", 1)
	}},
	{"deepest-loops", func() string {
		return shader(repeat(1000, constants), "", repeat(1000, openLoop)+repeatBackward(1000, closeLoop))
	}},
	{"variables-in-loops", func() string {
		const n = 1000
		return shader("%pprivate = OpTypePointer Private %u32\n"+repeat(n, constants)+repeat(10*n, "%g# = OpVariable %pprivate Private"), "",
			repeat(n, openLoop)+repeat(10*n, "%was# = OpLoad %u32 %g#\n%is# = OpIAdd %u32 %was# %id\nOpStore %g# %is#\nOpStore %out %is#")+repeatBackward(n, closeLoop))
	}},
}

func overLimit(t testing.TB, input []byte, target options.Target) bool {
	result, err := pipeline.Compile(context.Background(), irtest.Parse(t, input), pipeline.Options{Target: target})
	if refusal, ok := errors.AsType[*spirv.Error](err); ok && refusal.Kind == spirv.OverLimit {
		return true
	} else if err != nil {
		t.Fatal(err)
	}
	result.Module.AppendLL(nil, 0)
	return false
}

func TestExcessesAreRefused(t *testing.T) {
	isQuick := strings.Fields("calls huge-copy many-stores-of-a-constant many-initialisers tree-of-empty-structs workgroup-memory private-memory specialised-length math-on-long-vectors")
	for _, e := range excesses {
		if slices.Contains(isQuick, e.name) && !overLimit(t, []byte(e.text()), options.CPU) {
			t.Errorf("%s is accepted", e.name)
		}
	}
}

// BenchmarkExcesses shows how long it takes to refuse each, or to translate it after all.
func BenchmarkExcesses(b *testing.B) {
	for _, e := range excesses {
		for target, name := range [...]string{options.SPIRV: "spirv", options.CPU: "cpu", options.NVPTX: "nvptx"} {
			b.Run(name+"/"+e.name, func(b *testing.B) {
				input := irtest.Parse(b, []byte(e.text())).Encode()
				b.ReportAllocs()
				for b.Loop() {
					if overLimit(b, input, options.Target(target)) {
						defer b.ReportMetric(1, "refused")
					}
				}
			})
		}
	}
}
