package spirv_test

import (
	"bytes"
	"context"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func translate(t *testing.T, m *spirv.Module) *ir.Module {
	t.Helper()
	result, err := pipeline.Compile(context.Background(), m, pipeline.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result.Module
}

func TestGraphicsShadersRun(t *testing.T) {
	for _, test := range []struct{ shader, harness, want string }{
		{"wave.vert", "wave.c", "11 23 32 1; 70; 2.5 1\n"},
		{"cutout.frag", "cutout.c", "3 6 0.25 4.5\nterminated 0 0 0 0\ndemoted 6 -3 0.5 4.5\n"},
	} {
		m := translate(t, irtest.Module(t, "testdata/"+test.shader, false))
		m.Rename(m.Funcs[0], "shade")
		// For LLVM 15 an image is a pointer, which C can be given.
		text := bytes.ReplaceAll(m.AppendLL(nil, ir.OldestLLVM), []byte("spir_func "), nil)
		program := filepath.Join(t.TempDir(), "harness")
		irtest.Run(t, text, "clang-22", "-O2", "-Wno-override-module", "testdata/"+test.harness, "-x", "ir", "-", "-o", program)
		if got := irtest.Run(t, nil, program); string(got) != test.want {
			t.Errorf("%s gives\n%swant\n%s", test.shader, got, test.want)
		}
	}
}

func TestGolden(t *testing.T) {
	irtest.Golden(t, "wave.ll", translate(t, irtest.Module(t, "testdata/wave.vert", false)).AppendLL(nil, 0))
}

// inlineAttributes puts each attribute group where it is used, so that one line says all of a symbol.
func inlineAttributes(text []byte) []byte {
	for _, group := range regexp.MustCompile(`attributes (#\d+) = \{(.*)\}`).FindAllSubmatch(text, -1) {
		text = regexp.MustCompile(` `+string(group[1])+`\b`).ReplaceAllLiteral(text, group[2])
	}
	return text
}

func TestEveryStageKeepsItsInterface(t *testing.T) {
	for shader, patterns := range map[string][]string{
		"wave.vert": {
			`@serial = .*"spirv.Flat".*"spirv.Location"="2"`, `@uv = .*"spirv.Component"="2".*"spirv.NoPerspective"`,
			`@camera = .*"spirv.Binding"="4" "spirv.DescriptorSet"="1"`, `"spirv.member0.BuiltIn"="Position"`,
		},
		"cutout.frag": {
			`@main.* convergent .*"spirv.ExecutionModel"="Fragment".*"spirv.OriginUpperLeft"`, `@uv = .*"spirv.Centroid"`,
			`declare .*DPdx.* convergent`, `declare .*SampleImplicitLod.* convergent`, `declare .*TerminateInvocation.* noreturn`,
		},
		"patch.tesc":  {`"spirv.OutputVertices"="3"`, `@bias = .*"spirv.Patch"`, `declare .*ControlBarrier.* convergent`},
		"patch.tese":  {`"spirv.SpacingFractionalOdd".*"spirv.Triangles".*"spirv.VertexOrderCw"`, `@__spirv_BuiltInTessCoord = `},
		"point.geom":  {`"spirv.XfbBuffer"="1".*"spirv.member1.Offset"="8"`, `(?s)call .*EmitVertex.*call .*EndPrimitive`},
		"spawn.task":  {`"spirv.LocalSize"="4,1,1"`, `"spirv.StorageClass"="TaskPayloadWorkgroupEXT"`, `declare .*EmitMeshTasksEXT.* noreturn`},
		"spawn.mesh":  {`"spirv.OutputPrimitivesEXT"="1"`, `@shade = .*"spirv.PerPrimitiveEXT"`},
		"trace.rgen":  {`"spirv.ExecutionModel"="RayGenerationKHR"`, `call .*RayQueryProceedKHR`, `call .*TraceRayKHR.*@payload`},
		"trace.rahit": {`"spirv.StorageClass"="HitAttributeKHR"`, `declare .*IgnoreIntersectionKHR.* noreturn`},
	} {
		source := irtest.Module(t, "testdata/"+shader, false)
		m, again := translate(t, source), translate(t, source)
		ll, mlir := m.AppendLL(nil, 0), m.AppendMLIR(nil)
		if !bytes.Equal(ll, again.AppendLL(nil, 0)) || !bytes.Equal(mlir, again.AppendMLIR(nil)) {
			t.Errorf("%s: two translations differ", shader)
		}
		for printer, text := range map[string][]byte{"ll": ll, "mlir": irtest.FromMLIR(t, mlir)} {
			text = inlineAttributes(irtest.Run(t, text, "opt-22", "-O2", "-S"))
			for _, pattern := range patterns {
				if !regexp.MustCompile(pattern).Match(text) {
					t.Errorf("%s, optimised from %s, lacks %s", shader, printer, pattern)
				}
			}
		}
	}
}
