package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// extendedSet says how a module imports the instructions of one grammar file.
type extendedSet struct {
	file string
	// importName ends in a dot when a version number follows it.
	importName string
	// goPrefix starts the names of the set's Go type and constants, if it has any.
	goPrefix string
	grammar  *grammar
}

var extendedSets = []extendedSet{
	{file: "glsl.std.450", importName: "GLSL.std.450", goPrefix: "GLSL"},
	{file: "opencl.std.100", importName: "OpenCL.std", goPrefix: "OpenCL"},
	{file: "debuginfo", importName: "DebugInfo"},
	{file: "opencl.debuginfo.100", importName: "OpenCL.DebugInfo.100"},
	{file: "nonsemantic.shader.debuginfo", importName: "NonSemantic.Shader.DebugInfo."},
	{file: "nonsemantic.debugprintf", importName: "NonSemantic.DebugPrintf"},
	{file: "nonsemantic.debugbreak", importName: "NonSemantic.DebugBreak"},
	{file: "nonsemantic.clspvreflection", importName: "NonSemantic.ClspvReflection."},
	{file: "nonsemantic.vkspreflection", importName: "NonSemantic.VkspReflection."},
	{file: "spv-amd-gcn-shader", importName: "SPV_AMD_gcn_shader"},
	{file: "spv-amd-shader-ballot", importName: "SPV_AMD_shader_ballot"},
	{file: "spv-amd-shader-explicit-vertex-parameter", importName: "SPV_AMD_shader_explicit_vertex_parameter"},
	{file: "spv-amd-shader-trinary-minmax", importName: "SPV_AMD_shader_trinary_minmax"},
	{file: "tosa.001000.1", importName: "TOSA.001000.1"},
	{file: "arm.motion-engine.100", importName: "Arm.MotionEngine.100"},
}

type grammar struct {
	Instructions []instruction `json:"instructions"`
	Kinds        []operandKind `json:"operand_kinds"`
}

type instruction struct {
	Name     string    `json:"opname"`
	Class    string    `json:"class"`
	Opcode   uint32    `json:"opcode"`
	Aliases  []string  `json:"aliases"`
	Operands []operand `json:"operands"`
}

type operand struct {
	Kind       string `json:"kind"`
	Quantifier string `json:"quantifier"`
}

type operandKind struct {
	Category   string      `json:"category"`
	Name       string      `json:"kind"`
	Enumerants []enumerant `json:"enumerants"`
}

func (k operandKind) isEnum() bool { return strings.HasSuffix(k.Category, "Enum") }

type enumerant struct {
	Name       string    `json:"enumerant"`
	Value      number    `json:"value"`
	Aliases    []string  `json:"aliases"`
	Parameters []operand `json:"parameters"`
}

// number is written as a JSON number or as a string in C syntax.
type number uint32

func (n *number) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseUint(strings.Trim(string(text), `"`), 0, 32)
	*n = number(value)
	return err
}

func loadGrammar(dir, name string) (*grammar, error) {
	path := filepath.Join(dir, name+".grammar.json")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var g grammar
	if err := json.Unmarshal(text, &g); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &g, nil
}
