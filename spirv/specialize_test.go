package spirv

import (
	"fmt"
	"strings"
	"testing"
)

// valueText spells a plain constant, with a composite's members in braces.
func (m *Module) valueText(id ID) string {
	switch in := m.def(id); in.Op {
	case OpConstant:
		s := m.literalType(in)
		return s.text(s.fromWords(in.Operands))
	case OpConstantComposite:
		var members []string
		for _, member := range in.Operands {
			members = append(members, m.valueText(ID(member)))
		}
		return "{" + strings.Join(members, " ") + "}"
	default:
		return strings.TrimPrefix(in.Op.String(), "OpConstant")
	}
}

func specialized(t *testing.T, text string, keepOpen bool, values ...SpecValue) *Module {
	t.Helper()
	m, err := checked(t, text).Specialize(values, keepOpen)
	if err == nil {
		err = m.Check()
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestSpecConstantOps(t *testing.T) {
	const operands = `%m7 = OpSpecConstant %i32 -7  %p2 = OpSpecConstant %i32 2  %m2 = OpConstant %i32 -2  %z = OpConstantNull %i32
%min = OpConstant %i32 0x80000000  %m1 = OpConstant %i32 -1  %short = OpConstant %i16 -300  %no = OpSpecConstantFalse %bool
%odd = OpConstant %u64 0x8000008000000001  %neg = OpConstant %f32 -5.5  %pos = OpConstant %f32 2  %nan = OpConstant %f32 0x1.8p+128
%tenth = OpConstant %f64 0.1  %tiny = OpConstant %f32 1e-6  %big = OpConstant %f32 1e20
%v = OpSpecConstantComposite %uvec2 %u %three  %mixed = OpConstantComposite %bvec2 %no %yes
%threes = OpSpecConstantCompositeReplicateEXT %uvec2 %three
%999 = OpSpecConstantOp `
	for operation, want := range map[string]string{
		"%i32 IAdd %m7 %p2": "-5", "%u32 ISub %u %three": "4294967294", "%i16 IMul %short %short": "24464", "%i32 SNegate %min": "-2147483648",
		"%i32 SDiv %m7 %p2": "-3", "%i32 UDiv %m7 %p2": "2147483644", "%i32 SRem %m7 %p2": "-1", "%i32 SMod %m7 %p2": "1",
		"%i32 SMod %three %m2": "-1", "%i32 UMod %m7 %p2": "1", "%i32 SDiv %min %m1": "-2147483648", "%i32 UDiv %p2 %z": "0",
		"%i32 ShiftRightArithmetic %m7 %u": "-4", "%i16 ShiftRightLogical %short %three": "8154", "%i32 ShiftLeftLogical %m7 %p2": "-28",
		"%i32 Not %m7": "6", "%i32 BitwiseAnd %m7 %three": "1", "%i32 BitwiseOr %m7 %three": "-5", "%i32 BitwiseXor %m7 %three": "-6",
		"%i32 SConvert %short": "-300", "%i32 UConvert %short": "65236", "%u8 UConvert %m7": "249",
		"%bool SLessThan %m7 %p2": "True", "%bool ULessThan %m7 %p2": "False", "%bool IEqual %p2 %p2": "True",
		"%bool LogicalOr %no %yes": "True", "%bool LogicalAnd %no %yes": "False", "%bool LogicalNot %no": "True",
		"%i32 Select %no %m7 %p2": "2", "%uvec2 Select %yes %v %uu": "{1 3}", "%uvec2 Select %mixed %v %uu": "{0 3}",
		"%uvec2 IMul %v %threes": "{3 9}", "%bvec2 UGreaterThan %threes %v": "{True False}",
		"%u32 CompositeExtract %v 1": "3", "%vec4 CompositeExtract %m 1": "Null", "%f32 CompositeExtract %m 1 2": "0",
		"%mat CompositeInsert %pos %m 1 2": "{Null {0 0 2 0}}", "%uvec2 VectorShuffle %uu %v 3 0": "{3 0}",
		"%u64 Bitcast %v": "12884901889", "%u32 Bitcast %pos": "1073741824", "%uvec2 Bitcast %odd": "{1 2147483776}",
		"%f32 FAdd %neg %pos": "-3.5", "%f32 FDiv %neg %pos": "-2.75", "%f32 FRem %neg %pos": "-1.5", "%f32 FMod %neg %pos": "0.5",
		"%f32 FConvert %tenth": "0.1", "%f16 FConvert %tenth": "0.099975586", "%f32 QuantizeToF16 %tiny": "0", "%f32 QuantizeToF16 %big": "+Inf",
		"%i32 ConvertFToS %neg": "-5", "%i32 ConvertFToS %big": "2147483647", "%u32 ConvertFToU %nan": "0", "%f32 ConvertSToF %m7": "-7",
		"%f32 ConvertUToF %odd":          "9.223373e+18", // Rounding twice would give 2^63.
		"%bool FOrdNotEqual %nan %pos":   "False",
		"%bool FUnordLessThan %nan %pos": "True",
		"%u64 ConvertPtrToU %cell":       "OpSpecConstantOp",
	} {
		if got := specialized(t, shader(operands+operation, ""), false).valueText(999); got != want {
			t.Errorf("%s: got %s, want %s", operation, got, want)
		}
	}
}

func TestSpecializeSetsAndFolds(t *testing.T) {
	m := specialized(t, fixture(t, "shader"), false, SpecValue{Key: "WIDTH", Value: "3"}, SpecValue{"7", "f32", "-2.5"})
	text := listing(t, m)
	for _, want := range []string{"%WIDTH = OpConstant %uint 3", "%SCALE = OpConstant %float -2.5", "OpTypeArray %float %uint_6", "%gl_WorkGroupSize = OpConstantComposite"} {
		if !strings.Contains(text, want) || strings.Contains(text, "Spec") {
			t.Fatalf("want %q and no specialization in\n%s", want, text)
		}
	}
	if again, err := m.Specialize(nil, false); again != m || err != nil {
		t.Errorf("with nothing to do, got another module or %v", err)
	}
}

func TestKeepOpenFoldsOnlyWhatMustBeKnown(t *testing.T) {
	text := listing(t, specialized(t, fixture(t, "shader"), true, SpecValue{Key: "SCALE", Value: "4"}))
	for _, want := range []string{"%WIDTH = OpConstant %uint 8", "%SCALE = OpSpecConstant %float 4", "%SCALE SpecId 7"} {
		if !strings.Contains(text, want) || strings.Contains(text, "SpecId 0") {
			t.Fatalf("want %q in\n%s", want, text)
		}
	}
	const globals = "%901 = OpSpecConstant %u32 3 %902 = OpSpecConstant %u32 4 %903 = OpSpecConstant %u32 5 %904 = OpSpecConstantOp %u32 IAdd %902 %903"
	m := specialized(t, shader(globals, "%x = OpGroupNonUniformIAdd %u32 %901 ClusteredReduce %904 %902"), true)
	if got := fmt.Sprint(m.def(901).Op, m.def(902).Op, m.def(903).Op, m.def(904).Op); got != "OpConstant OpConstant OpSpecConstant OpSpecConstantOp" {
		t.Errorf("the scope, the cluster size and two plain operands are %s", got)
	}
}

func TestBadSpecValues(t *testing.T) {
	m := checked(t, fixture(t, "shader"))
	for value, want := range map[SpecValue]string{
		{"WIDHT", "", "1"}: `did you mean "WIDTH"?`, {"3", "", "1"}: `the module has 0 ("WIDTH"), 7 ("SCALE")`,
		{"0", "f32", "1"}: "is of type u32: the value is given as f32", {"0", "u64", "1"}: "given as u64",
		{"0", "", "1.5"}: "not a whole number", {"0", "", "-1"}: "out of range", {"0", "", "4294967296"}: "out of range",
		{"7", "", "one"}: "not a number", {"7", "", "1e39"}: "out of range",
	} {
		_, err := m.Specialize([]SpecValue{value}, false)
		wantError(t, err, want)
	}
}

func TestSpecializedLengthsAreChecked(t *testing.T) {
	for _, length := range []string{"0", "2"} {
		m := checked(t, shader("%n = OpSpecConstant %u32 "+length+" %A = OpTypeArray %u32 %n %a = OpUndef %A", "%x = OpCompositeExtract %u32 %a 2"))
		_, err := m.Specialize(nil, false)
		wantError(t, err, "the index 2 is past the end of array<u32, "+length+">")
	}
}
