package spirv

import (
	"strings"
	"testing"
)

func linked(t *testing.T, options LinkOptions, texts ...string) (*Module, error) {
	t.Helper()
	var modules []*Module
	for _, text := range texts {
		modules = append(modules, checked(t, text))
	}
	return options.Link(modules...)
}

func mustLink(t *testing.T, options LinkOptions, texts ...string) *Module {
	t.Helper()
	m, err := linked(t, options, texts...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestLinkResolvesImportsAndMergesTypes(t *testing.T) {
	kernel, library := fixture(t, "kernel"), fixture(t, "library")
	for _, texts := range [][]string{{kernel, library}, {library, kernel}} {
		m := mustLink(t, LinkOptions{}, texts...)
		for op, want := range map[Op]int{OpFunction: 2, OpVariable: 3, OpTypeStruct: 2, OpTypeFloat: 1, OpExtInstImport: 1, OpCapability: 5, OpBitcast: 0} {
			if got := m.count(op); got != want {
				t.Errorf("%d %v, want %d", got, op, want)
			}
		}
		if text := listing(t, m); !strings.Contains(text, "OpFunctionCall %float %weigh") || strings.Count(text, " Import") != 1 || m.Version != 0x10200 {
			t.Errorf("want a call to the export, only the built-in imported, and the newer version:\n%s", text)
		}
	}
}

func TestLinkCastsKernelPointers(t *testing.T) {
	// The recursive types differ only behind the pointer.
	m := mustLink(t, LinkOptions{}, fixture(t, "kernel"), fixture(t, "library", "%u8 %vec3", "%f32 %vec3"))
	if m.count(OpBitcast) != 1 || m.count(OpTypeStruct) != 3 {
		t.Errorf("want the structs apart and the argument cast:\n%s", listing(t, m))
	}
}

func TestLinkKeepsOneOfLinkOnce(t *testing.T) {
	once := fixture(t, "library", "Export", "LinkOnceODR")
	m := mustLink(t, LinkOptions{}, once, fixture(t, "kernel"), once, fixture(t, "library", "sqrt", "cbrt"))
	if text := listing(t, m); m.count(OpFunction) != 2 || !strings.Contains(text, "cbrt") {
		t.Errorf("want only the exported definition:\n%s", text)
	}
}

func TestLinkErrors(t *testing.T) {
	kernel, library := fixture(t, "kernel"), fixture(t, "library")
	for want, texts := range map[string][]string{
		`no module exports "weigh" (imported by a); did you mean "weight"?`:   {kernel, fixture(t, "library", `"weigh" Export`, `"weight" Export`)},
		`symbol "bias" is defined in both b and module 3`:                     {kernel, library, library},
		`is ptr<CrossWorkgroup, f32> in a, but ptr<CrossWorkgroup, f64> in b`: {kernel, fixture(t, "library", "Float 32", "Float 64")},
		`entry point "walk:Kernel" is in both a and b`:                        {kernel, kernel},
		`but b has Physical32 OpenCL`:                                         {kernel, fixture(t, "library", "Physical64", "Physical32")},
		"no modules":                                                          {},
	} {
		_, err := linked(t, LinkOptions{Names: []string{"a", "b"}}, texts...)
		wantError(t, err, want)
	}
}

func TestLinkLeavesSomeImports(t *testing.T) {
	part := mustLink(t, LinkOptions{KeepUnresolved: true}, fixture(t, "kernel"))
	if _, err := Link(part, checked(t, fixture(t, "library"))); err != nil {
		t.Error(err)
	}
	// An operation, and a variable that no entry point reaches.
	mustLink(t, LinkOptions{}, fixture(t, "kernel", `"weigh"`, `"_Z13__spirv_Weighf"`, "CrossWorkgroup %bias", "CrossWorkgroup"))
}

func TestLinkKeepsEachWorkgroupSize(t *testing.T) {
	other := fixture(t, "shader", `"main"`, `"other"`, "%u32 8", "%u32 5", "%width %two %one", "%width %one %one")
	p, err := mustLink(t, LinkOptions{}, fixture(t, "shader"), other).Reflect(ReflectOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if first, second := p.EntryPoints[0].WorkgroupSize, p.EntryPoints[2].WorkgroupSize; first != [3]uint32{8, 2, 1} || second != [3]uint32{5, 1, 1} {
		t.Errorf("the sizes are %v and %v", first, second)
	}
}

func TestLinkCopiesBetweenMergedTypes(t *testing.T) {
	m := mustLink(t, LinkOptions{}, shader("%Twin = OpTypeStruct %u32 %f32 %twin = OpUndef %Twin", "%x = OpCopyLogical %Pair %twin"))
	if m.count(OpTypeStruct) != 1 || m.count(OpCopyObject) != 1 {
		t.Errorf("want one struct and a plain copy:\n%s", listing(t, m))
	}
}

func TestLinkMergesArraysOfEqualLength(t *testing.T) {
	m := mustLink(t, LinkOptions{}, shader("%long = OpConstant %u64 3 %a = OpTypeArray %f32 %long %b = OpTypeArray %f32 %three %c = OpTypeArray %f32 %u", ""))
	if got := m.count(OpTypeArray); got != 2 {
		t.Errorf("%d array types, want 2", got)
	}
}
