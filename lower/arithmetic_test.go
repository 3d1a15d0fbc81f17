package lower_test

import (
	"math"
	"strings"
	"testing"
)

func truth(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

var edgeInts = []int32{0, 1, -1, 3, -3, 7, -7, 31, math.MinInt32, math.MaxInt32}

func TestIntegerTwins(t *testing.T) {
	divides := func(x, y int32) bool { return y != 0 && (x != math.MinInt32 || y != -1) }
	shifts := func(_, y int32) bool { return y >= 0 && y < 32 }
	for op, test := range map[string]struct {
		isDefined func(x, y int32) bool
		want      func(x, y int32) int32
	}{
		"SDiv": {divides, func(x, y int32) int32 { return x / y }},
		"UDiv": {divides, func(x, y int32) int32 { return int32(uint32(x) / uint32(y)) }},
		"SRem": {divides, func(x, y int32) int32 { return x % y }},
		"SMod": {divides, func(x, y int32) int32 { return int32((int64(x%y) + int64(y)) % int64(y)) }},
		"UMod": {divides, func(x, y int32) int32 { return int32(uint32(x) % uint32(y)) }},

		"ShiftLeftLogical":     {shifts, func(x, y int32) int32 { return x << y }},
		"ShiftRightLogical":    {shifts, func(x, y int32) int32 { return int32(uint32(x) >> y) }},
		"ShiftRightArithmetic": {shifts, func(x, y int32) int32 { return x >> y }},
	} {
		code := startText(t, function("", "", "%r = Op"+op+" %int %x %y\nOpReturnValue %r"))
		for _, x := range edgeInts {
			for _, y := range edgeInts {
				// The call is made either way: an undefined result must not trap.
				if got := code.call(x, y); test.isDefined(x, y) && got != test.want(x, y) {
					t.Errorf("%s(%d, %d) = %d, want %d", op, x, y, got, test.want(x, y))
				}
			}
		}
	}
}

func TestAnUndefinedRuntimeArrayIsHarmless(t *testing.T) {
	code := startText(t, function("", "%endless = OpTypeRuntimeArray %int %global = OpUndef %endless", "%local = OpUndef %endless\nOpReturnValue %y"))
	if got := code.call(1, 2); got != 2 {
		t.Errorf("got %d, want 2", got)
	}
}

func TestALongVectorMayHaveOneComponent(t *testing.T) {
	code := startText(t, "OpCapability LongVectorEXT"+function("", "%int1 = OpTypeVector %int 1", `
		%a = OpCompositeConstruct %int1 %x
		%square = OpIMul %int1 %a %a
		%r = OpCompositeExtract %int %square 0
		OpReturnValue %r`))
	if got := code.call(-7, 0); got != 49 {
		t.Errorf("got %d, want 49", got)
	}
}

const asFloats = "%a = OpBitcast %float %x\n%b = OpBitcast %float %y\n"

func bitsOf(x float64) int32 { return int32(math.Float32bits(float32(x))) }

func TestFloatRemainders(t *testing.T) {
	for op, want := range map[string][4]float64{"FRem": {1.5, -1.5, 1.5, -1.5}, "FMod": {1.5, 0.5, -0.5, -1.5}} {
		code := startText(t, function("", "", asFloats+"%c = Op"+op+" %float %a %b\n%r = OpBitcast %int %c\nOpReturnValue %r"))
		for i, args := range [][2]float64{{5.5, 2}, {-5.5, 2}, {5.5, -2}, {-5.5, -2}} {
			if got := code.call(bitsOf(args[0]), bitsOf(args[1])); got != bitsOf(want[i]) {
				t.Errorf("%s%v = %v, want %v", op, args, math.Float32frombits(uint32(got)), want[i])
			}
		}
	}
}

func TestComparisons(t *testing.T) {
	const decide = "\n%r = OpSelect %int %c %one %zero\nOpReturnValue %r"
	floats := []float64{-1, 0, 2, math.Inf(1), math.NaN()}
	for relation, holds := range map[string]func(x, y float64) bool{
		"Equal": func(x, y float64) bool { return x == y }, "NotEqual": func(x, y float64) bool { return x < y || x > y },
		"LessThan": func(x, y float64) bool { return x < y }, "LessThanEqual": func(x, y float64) bool { return x <= y },
		"GreaterThan": func(x, y float64) bool { return x > y }, "GreaterThanEqual": func(x, y float64) bool { return x >= y },
	} {
		for _, order := range []string{"FOrd", "FUnord"} {
			code := startText(t, function("", "", asFloats+"%c = Op"+order+relation+" %bool %a %b"+decide))
			for _, x := range floats {
				for _, y := range floats {
					if want := truth(holds(x, y) || order == "FUnord" && (math.IsNaN(x) || math.IsNaN(y))); code.call(bitsOf(x), bitsOf(y)) != want {
						t.Errorf("%s%s(%v, %v) is not %d", order, relation, x, y, want)
					}
				}
			}
		}
		for sign, widen := range map[string]func(int32) float64{
			"S": func(x int32) float64 { return float64(x) }, "U": func(x int32) float64 { return float64(uint32(x)) },
		} {
			if relation == "Equal" || relation == "NotEqual" {
				sign = "I"
			}
			code := startText(t, function("", "", "%c = Op"+sign+relation+" %bool %x %y"+decide))
			for _, x := range edgeInts {
				for _, y := range edgeInts {
					if want := truth(holds(widen(x), widen(y))); code.call(x, y) != want {
						t.Errorf("%s%s(%d, %d) is not %d", sign, relation, x, y, want)
					}
				}
			}
		}
	}
}

// Were the value poison, LLVM could take the branch on it to be unreachable.
func TestAnUndefinedValueIsSomeValue(t *testing.T) {
	const declarations = `
		%wide = OpConstant %int 40
		%huge = OpConstant %float 1e30
		%pair = OpConstantComposite %int2 %one %five`
	for _, undefined := range []string{
		"%u = OpUndef %int",
		"%u = OpPoisonKHR %int",
		"%u = OpShiftLeftLogical %int %x %wide",
		"%u = OpSDiv %int %x %zero",
		"%u = OpUMod %int %x %zero",
		"%u = OpConvertFToS %int %huge",
		"%u = OpVectorExtractDynamic %int %pair %wide",
		"%v = OpVectorInsertDynamic %int2 %pair %x %wide\n%u = OpCompositeExtract %int %v 0",
		"%v = OpVectorShuffle %int2 %pair %pair 0xffffffff 0\n%u = OpCompositeExtract %int %v 0",
	} {
		code := startText(t, function("", declarations, undefined+`
			%c = OpSLessThan %bool %u %y
			OpSelectionMerge %join None
			OpBranchConditional %c %then %join
			%then = OpLabel
			%same = OpISub %int %u %u
			%five2 = OpIAdd %int %same %five
			OpBranch %join
			%join = OpLabel
			%r = OpPhi %int %five2 %then %five %start
			OpReturnValue %r`))
		if low, high := code.call(3, math.MinInt32), code.call(3, math.MaxInt32); low != 5 || high != 5 {
			t.Errorf("%s: got %d and %d, want 5", undefined, low, high)
		}
	}
}

func TestAFenceStopsReassociation(t *testing.T) {
	code := startText(t, function("OpDecorate %sum FPFastMathMode Fast\nOpDecorate %c FPFastMathMode Fast", "", asFloats+`
		%sum = OpFAdd %float %a %b
		%kept = OpArithmeticFenceEXT %float %sum
		%c = OpFSub %float %kept %b
		%r = OpBitcast %int %c
		OpReturnValue %r`))
	if got := code.call(bitsOf(1), bitsOf(1e20)); got != 0 {
		t.Errorf("(1 + 1e20) - 1e20 has the bits %#x", got)
	}
}

func TestExtremesOrderZerosWhenAsked(t *testing.T) {
	const minus = math.MinInt32
	for op, want := range map[string]int32{"FMin %a %b": minus, "NMin %a %b": minus, "FMax %a %b": 0, "NMax %a %b": 0, "FClamp %a %a %b": minus} {
		text := function("OpDecorate %c FPFastMathMode NotInf", "", asFloats+"%c = OpExtInst %float %glsl "+op+"\n%r = OpBitcast %int %c\nOpReturnValue %r")
		code := startText(t, strings.Replace(text, "OpMemoryModel", `%glsl = OpExtInstImport "GLSL.std.450" OpMemoryModel`, 1))
		for _, zeros := range [][2]int32{{0, minus}, {minus, 0}} {
			if got := code.call(zeros[0], zeros[1]); got != want {
				t.Errorf("%s of %#x has the bits %#x, want %#x", op, zeros, got, want)
			}
		}
	}
}

func TestPhisSwapAndRepeatEdges(t *testing.T) {
	code := startText(t, function("", "", `
		OpBranch %loop
		%loop = OpLabel
		%a = OpPhi %int %one %start %b %next
		%b = OpPhi %int %five %start %a %next
		%n = OpPhi %int %x %start %less %next
		OpLoopMerge %done %next None
		OpBranch %next
		%next = OpLabel
		%less = OpISub %int %n %one
		%again = OpSGreaterThan %bool %n %zero
		OpBranchConditional %again %loop %done
		%done = OpLabel
		OpSelectionMerge %end None
		OpSwitch %y %other 1 %end -2 %end
		%other = OpLabel
		OpBranch %end
		%end = OpLabel
		%r = OpPhi %int %a %done %b %other
		OpReturnValue %r`))
	for _, test := range [][3]int32{{0, 1, 1}, {1, 1, 5}, {2, -2, 1}, {3, -2, 5}, {3, 0, 1}} {
		if got := code.call(test[0], test[1]); got != test[2] {
			t.Errorf("f%v = %d, want %d", test[:2], got, test[2])
		}
	}
}

func TestConstantData(t *testing.T) {
	code := startText(t, function("", `
		%text = OpTypeArray %char %five
		%private = OpTypePointer Private %text
		%element = OpTypePointer Private %char
		%data = OpConstantDataKHR %text 0x04030201 0x05
		%table = OpVariable %private Private %data`, `
		%p = OpAccessChain %element %table %x
		%c = OpLoad %char %p
		%r = OpSConvert %int %c
		OpReturnValue %r`))
	for i := range int32(5) {
		if got := code.call(i, 0); got != i+1 {
			t.Errorf("byte %d is %d", i, got)
		}
	}
}
