package spirv

import (
	"errors"
	"flag"
	"os"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	// The same cases on every run, unless the command line chooses others.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

var fixtures = []string{"shader", "kernel", "library"}

// fixture returns a file of testdata with each old text, which must be there, replaced by the new one after it.
func fixture(t testing.TB, name string, oldAndNew ...string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name + ".spvasm")
	if err != nil {
		t.Fatal(err)
	}
	text := string(data)
	for i := 0; i < len(oldAndNew); i += 2 {
		if !strings.Contains(text, oldAndNew[i]) {
			t.Fatalf("%s lacks %q", name, oldAndNew[i])
		}
		text = strings.ReplaceAll(text, oldAndNew[i], oldAndNew[i+1])
	}
	return text
}

func assembled(t testing.TB, text string) *Module {
	t.Helper()
	m, err := Assemble([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func checked(t testing.TB, text string) *Module {
	t.Helper()
	m := assembled(t, text)
	if err := m.Check(); err != nil {
		t.Fatal(err)
	}
	return m
}

func listing(t testing.TB, m *Module) string {
	t.Helper()
	text, err := m.Disassemble(DisassembleOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func wantKind(t *testing.T, err error, kind ErrorKind) {
	t.Helper()
	if e, ok := errors.AsType[*Error](err); !ok || e.Kind != kind {
		t.Errorf("got the error %v, want one that is %v", err, kind)
	}
}

// shader wraps globals and the body of a function in a module with common types, constants and variables.
func shader(globals, body string) string {
	return `OpCapability Shader
%glsl = OpExtInstImport "GLSL.std.450"
%cl = OpExtInstImport "OpenCL.std"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
%void = OpTypeVoid  %bool = OpTypeBool  %Main = OpTypeFunction %void
%u8 = OpTypeInt 8 0  %i16 = OpTypeInt 16 1  %u32 = OpTypeInt 32 0  %i32 = OpTypeInt 32 1  %u64 = OpTypeInt 64 0
%f16 = OpTypeFloat 16  %f32 = OpTypeFloat 32  %f64 = OpTypeFloat 64
%bvec2 = OpTypeVector %bool 2  %uvec2 = OpTypeVector %u32 2  %vec2 = OpTypeVector %f32 2  %vec4 = OpTypeVector %f32 4
%mat = OpTypeMatrix %vec4 2  %Pair = OpTypeStruct %u32 %f32
%PairPtr = OpTypePointer Private %Pair  %UintPtr = OpTypePointer Private %u32
%Image = OpTypeImage %f32 2D 0 1 0 2 Rgba8
%yes = OpConstantTrue %bool  %u = OpConstant %u32 1  %three = OpConstant %u32 3  %f = OpConstant %f32 1
%uu = OpConstantNull %uvec2  %ff = OpConstantNull %vec2  %ffff = OpConstantNull %vec4  %m = OpConstantNull %mat
%image = OpUndef %Image  %pair = OpVariable %PairPtr Private  %cell = OpVariable %UintPtr Private
` + globals + `
%main = OpFunction %void None %Main
%entry = OpLabel
` + body + `
OpReturn
OpFunctionEnd
`
}
