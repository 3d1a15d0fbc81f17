package main

// These are the tests of as, dis, link and reflect.

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/spirv"
)

const (
	linkHeader = "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n"

	importingShader = linkHeader + `OpEntryPoint GLCompute %main "main"
OpExecutionModeId %main LocalSizeId %n %one %one
OpName %n "N"  OpDecorate %n SpecId 4  OpDecorate %fill LinkageAttributes "fill" Import
%void = OpTypeVoid  %F = OpTypeFunction %void  %u32 = OpTypeInt 32 0  %one = OpConstant %u32 1  %n = OpSpecConstant %u32 8
%fill = OpFunction %void None %F  OpFunctionEnd
%main = OpFunction %void None %F  %entry = OpLabel  %call = OpFunctionCall %void %fill  OpReturn  OpFunctionEnd`

	exportingShader = linkHeader + "OpName %data \"da\tta\x1b\"" + `
OpMemberName %Data 0 "count"  OpDecorate %Data Block  OpMemberDecorate %Data 0 Offset 12
OpDecorate %data DescriptorSet 2  OpDecorate %data Binding 5  OpDecorate %fill LinkageAttributes "fill" Export
%void = OpTypeVoid  %F = OpTypeFunction %void  %u32 = OpTypeInt 32 0  %Data = OpTypeStruct %u32  %zero = OpConstantNull %Data
%P = OpTypePointer StorageBuffer %Data  %data = OpVariable %P StorageBuffer
%fill = OpFunction %void None %F  %entry = OpLabel  OpStore %data %zero  OpReturn  OpFunctionEnd`
)

func newLinkSandbox(t *testing.T) *sandbox {
	s := newSandbox(t)
	s.write("main.spvasm", []byte(importingShader))
	s.write("fill.spvasm", []byte(exportingShader))
	return s
}

func TestAsAndDisUndoEachOther(t *testing.T) {
	s := newLinkSandbox(t)
	s.expect("as main.spvasm -o a.spv", 0, "")
	s.expect("dis a.spv --raw-id -o a.spvasm", 0, "")
	s.prints("as a.spvasm", string(s.read("a.spv")))
	if text := s.expect("dis a.spv", 0, ""); !strings.Contains(text, "%N = OpSpecConstant %uint 8") {
		t.Errorf("want names in\n%s", text)
	}
	s.write("bad.spvasm", []byte("OpNop\nOpCapability Shadr"))
	s.expect("as bad.spvasm -o a.spv", statusFailed, "bad.spvasm: line 2")
	s.prints("as a.spvasm", string(s.read("a.spv")))
}

func TestLinkNamesFiles(t *testing.T) {
	s := newLinkSandbox(t)
	s.expect("link main.spvasm -o all.spv", statusFailed, `no module exports "fill" (imported by main.spvasm)`)
	s.expect("link main.spvasm --keep-unresolved -o part.spv", 0, "")
	s.expect("link part.spv fill.spvasm -o all.spv", 0, "")
	s.expect("link all.spv fill.spvasm -o twice.spv", statusFailed, "defined in both all.spv and fill.spvasm")
}

func TestReflectDescribesTheFinalModule(t *testing.T) {
	s := newLinkSandbox(t)
	const line = "reflect main.spvasm --link fill.spvasm --spec N=32"
	var p spirv.Properties
	if err := json.Unmarshal([]byte(s.expect(line+" --json", 0, "")), &p); err != nil {
		t.Fatal(err)
	}
	if e := p.EntryPoints[0]; p.Version != 1 || e.WorkgroupSize != [3]uint32{32, 1, 1} || e.Bindings[0].Type.Members[0].Offset != 12 {
		t.Errorf("got %+v", p)
	}
	table := strings.Join(strings.Fields(s.expect(line, 0, "")), " ")
	for _, want := range []string{"32 x 1 x 1", `binding 2:5 da\tta\x1b struct storage_buffer, read_write +12 count u32`, "4 N u32 32 (default 8)"} {
		if !strings.Contains(table, want) {
			t.Errorf("want %q in %s", want, table)
		}
	}
	s.expect(line+" --entry mian", statusFailed, `did you mean "main"?`)
}
