package lower_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/host/llvm/llvmtest"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func debugKernel(t *testing.T, format string) *spirv.Module {
	t.Helper()
	bitcode := irtest.Run(t, nil, "clang-19", "--target=spir64", "-emit-llvm", "-g", "-O0", "-c", "testdata/debug.cl", "-o", "-")
	return irtest.Parse(t, irtest.Run(t, bitcode, "llvm-spirv-19", "--spirv-ext=+SPV_KHR_non_semantic_info", "--spirv-debug-info-version="+format))
}

// verifyDebugInfo fails the test if LLVM drops the debug information, as it does when any is wrong.
func verifyDebugInfo(t *testing.T, m *ir.Module) {
	t.Helper()
	parsed, err := llvmtest.Library(t).Parse(m.AppendLL(nil, 0))
	if err != nil {
		t.Fatal(err)
	}
	defer parsed.Close()
	if !strings.Contains(parsed.Text(), "!llvm.dbg.cu") {
		t.Fatalf("LLVM dropped the debug information of\n%v", m)
	}
}

func TestKernelDebugInfo(t *testing.T) {
	for _, format := range []string{"ocl-100", "nonsemantic-shader-100"} {
		m := debugKernel(t, format)
		module := translate(t, m, pipeline.Options{Debug: true})
		// LLVM drops all debug information if any is wrong, so look at what it keeps.
		for printer, text := range map[string][]byte{"ll": module.AppendLL(nil, 0), "mlir": irtest.FromMLIR(t, module.AppendMLIR(nil))} {
			text = irtest.Run(t, text, "opt-22", "-passes=verify", "-S")
			for _, want := range []string{
				`define spir_kernel void @walk\(.* !dbg `,
				`DISubprogram\(name: "walk", .*line: 4,`,
				`DILocalVariable\(name: "count", arg: 2, .*line: 4,`,
				`DILocalVariable\(name: "i", .*line: 6,`,
				`DIBasicType\(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned`,
				`DW_TAG_member, name: "grid", .*size: 192, offset: 64`,
				`DW_TAG_array_type, .*size: 96,`,
				`DIGlobalVariable\(name: "table"`,
				`DILocation\(line: 7, column: \d+`,
				`#dbg_declare\(ptr `,
			} {
				if !regexp.MustCompile(want).Match(text) {
					t.Errorf("%s as %s lacks %s", format, printer, want)
				}
			}
		}
		if text := translate(t, m, pipeline.Options{}).String(); regexp.MustCompile(`dbg|!DI`).MatchString(text) {
			t.Errorf("%s has debug information that was not asked for", format)
		}
	}
}

func TestLinesAlone(t *testing.T) {
	text := function(`%a = OpString "a.glsl"`+"\n"+`%b = OpString "b.glsl"`, "", `
		OpLine %a 3 1
		%sum = OpIAdd %int %x %y
		OpLine %b 9 2
		%product = OpIMul %int %sum %y
		OpNoLine
		OpReturnValue %product`)
	text = regexp.MustCompile(`(OpDecorate.*\n)(.*\n.*\n)`).ReplaceAllString(text, "$2$1") // strings come first
	module := translate(t, irtest.Parse(t, []byte(text)), pipeline.Options{Debug: true})
	verifyDebugInfo(t, module)
	code := module.Funcs[0].Blocks[0].Values
	sum, product := module.Location(code[0].Pos), module.Location(code[1].Pos)
	if sum.Line != 3 || sum.Scope.File != "a.glsl" || product.Line != 9 || product.Scope.File != "b.glsl" || module.Location(code[2].Pos) != nil {
		t.Errorf("wrong lines in\n%v", module)
	}
}

// Nothing checks the operands of debug instructions, so any of them may name anything.
func TestDamagedDebugInfoStillGivesValidIR(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, whole := range []*spirv.Module{debugKernel(t, "ocl-100"), irtest.Module(t, "testdata/layout.comp", true)} {
		translated := 0
		for range 150 {
			m := irtest.Parse(t, whole.Encode())
			var records []*spirv.Instruction
			for i := range m.Instructions {
				if in := &m.Instructions[i]; in.Op == spirv.OpExtInst && len(in.Operands) > 2 {
					records = append(records, in)
				}
			}
			for range 3 {
				in, other := records[random.IntN(len(records))], records[random.IntN(len(records))]
				candidates := append(slices.Clone(other.Operands[2:]), uint32(other.Result))
				in.Operands[2+random.IntN(len(in.Operands)-2)] = candidates[random.IntN(len(candidates))]
			}
			m = irtest.Parse(t, m.Encode())
			if m.Check() == nil {
				verifyDebugInfo(t, translate(t, m, pipeline.Options{Debug: true}))
				translated++
			}
		}
		if translated < 50 {
			t.Errorf("only %d modules passed Check", translated)
		}
	}
}
