package mutate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/spirv"
)

// probeTypes each make %@ of the scalars, which a probe always has.
var probeTypes = []string{
	"OpTypeVector %u32 2", "OpTypeVector %u32 3", "OpTypeVector %u32 4", "OpTypeVector %f32 2", "OpTypeVector %f32 3", "OpTypeVector %f32 4",
	"OpTypeVector %f32 16", "OpTypeVector %f32 5", "OpTypeVector %bool 2", "OpTypeVector %bool 4", "OpTypeVector %u8 4", "OpTypeVector %u16 2",
	"OpTypeVector %u64 2", "OpTypeVector %f16 2", "OpTypeVector %f16 3", "OpTypeVector %f64 4",
	"OpTypeInt 1 0", "OpTypeInt 4 0", "OpTypeInt 24 0", "OpTypeInt 33 1", "OpTypeFloat 16 BFloat16KHR",
	"OpTypeStruct", "OpTypeStruct %u32 %u32", "OpTypeStruct %f32 %u32", "OpTypeArray %f32 %c2", "OpTypePointer Workgroup %u32",
	"OpTypePointer Generic %f32", "OpTypePointer CrossWorkgroup %f16", "OpTypePointer UniformConstant %u8", "OpTypeUntypedPointerKHR Workgroup",
	"OpTypeSampler", "OpTypeEvent", "OpTypeImage %f32 2D 0 0 0 2 Rgba8", "OpTypeImage %u32 3D 0 0 0 1 Unknown", "OpTypeImage %f32 Buffer 0 0 0 2 Unknown",
	"OpTypeSampledImage %picture", "OpTypeMatrix %column 2", "OpTypeCooperativeMatrixKHR %f32 %c3 %c16 %c16 %c2",
}

var probeScalars = []string{"bool", "u8", "u16", "u32", "u32", "u64", "f16", "f32", "f32", "f64"}

const probeText = `
	OpCapability WORLD
	%set = OpExtInstImport "SET"
	OpMemoryModel MEMORY
	OpEntryPoint MODEL %main "main"
	OpExecutionMode %main LocalSize 8 1 1
	OpDecorate %index BuiltIn LocalInvocationIndex
	%void = OpTypeVoid
	%bool = OpTypeBool
	%u8 = OpTypeInt 8 0
	%u16 = OpTypeInt 16 0
	%u32 = OpTypeInt 32 0
	%u64 = OpTypeInt 64 0
	%f16 = OpTypeFloat 16
	%f32 = OpTypeFloat 32
	%f64 = OpTypeFloat 64
	%column = OpTypeVector %f32 2
	%picture = OpTypeImage %f32 2D 0 0 0 1 Unknown
	%c0 = OpConstant %u32 0
	%c1 = OpConstant %u32 1
	%c2 = OpConstant %u32 2
	%c3 = OpConstant %u32 3
	%c16 = OpConstant %u32 16
	%action = OpTypeFunction %void
	%input = OpTypePointer Input %u32
	%index = OpVariable %input Input
	DECLARATIONS
	%main = OpFunction %void None %action
	%entry = OpLabel
	%id = OpLoad %u32 %index
	LOADS
	OpReturn
	OpFunctionEnd`

// probeOperand is a type, and the ids of what a probe has of it.
type probeOperand struct{ typ, value, pointer, null uint32 }

// probeBase returns a module that loads values of a few types, differently in each invocation.
func probeBase(e *editor) (*spirv.Module, []probeOperand) {
	var declarations, loads strings.Builder
	var operands []probeOperand
	for i := range 3 {
		first := uint32(10 * (i + 1))
		o, typ := probeOperand{first, first + 1, first + 2, first + 3}, "%"+one(e, probeScalars...)
		if e.IntN(2) == 0 {
			typ = fmt.Sprint("%", o.typ)
			fmt.Fprintf(&declarations, "%s = %s\n", typ, one(e, probeTypes...))
		}
		names := strings.NewReplacer("#", fmt.Sprint(i), "TYPE", typ, "VALUE", fmt.Sprint(o.value), "POINTER", fmt.Sprint(o.pointer), "NULL", fmt.Sprint(o.null))
		declarations.WriteString(names.Replace(`%array# = OpTypeArray TYPE %c16
			%whole# = OpTypePointer Workgroup %array#
			%element# = OpTypePointer Workgroup TYPE
			%variable# = OpVariable %whole# Workgroup
			%NULL = OpUndef TYPE
			`))
		loads.WriteString(names.Replace("%POINTER = OpAccessChain %element# %variable# %id\n%VALUE = OpLoad TYPE %POINTER\n"))
		operands = append(operands, o)
	}
	world := []string{"WORLD", "Shader", "MEMORY", "Logical GLSL450", "MODEL", "GLCompute", "SET", one(e, "GLSL.std.450", "GLSL.std.450", "GLSL.std.450", "SPV_AMD_shader_ballot", "SPV_AMD_shader_trinary_minmax")}
	if e.IntN(2) == 0 {
		world = []string{"WORLD", "Kernel", "MEMORY", "Physical64 OpenCL", "MODEL", "Kernel", "SET", "OpenCL.std"}
	}
	m, err := spirv.Assemble([]byte(strings.NewReplacer(append(world, "DECLARATIONS", declarations.String(), "LOADS", loads.String())...).Replace(probeText)))
	if err != nil {
		panic(err)
	}
	for i := range operands {
		at := slices.IndexFunc(m.Instructions, func(in spirv.Instruction) bool { return uint32(in.Result) == operands[i].value })
		operands[i].typ = uint32(m.Instructions[at].Type)
	}
	return m, operands
}

// Probe returns a small module that passes Check, with one instruction of any
// opcode on operands of any sort. Real modules have few of those to mutate.
func Probe(random *rand.Rand) *spirv.Module {
	e := &editor{Rand: random}
	for {
		base, operands := probeBase(e)
		e.original, e.bound = base, base.Bound+1
		op, number := one(e, e.opcode(), e.opcode(), spirv.OpExtInst), e.Uint32N(one[uint32](e, 82, 205))
		for range 30 {
			e.code = slices.Clone(base.Instructions)
			e.addProbe(op, number, operands)
			if m, err := spirv.Decode(e.module().Encode()); err == nil && m.Check() == nil {
				return m
			}
		}
	}
}

func (e *editor) addProbe(op spirv.Op, number uint32, operands []probeOperand) {
	end, result := len(e.code)-2, one(e, operands...)
	in := spirv.Instruction{Op: op, Type: spirv.ID(result.typ), Result: spirv.ID(e.bound - 1), Operands: make([]uint32, 8)}
	first := 0
	if op == spirv.OpExtInst {
		in.Operands[0], in.Operands[1], first = e.id(end, is(spirv.OpExtInstImport)), number, 2
	}
	// The grammar says what each word is, and how many there can be.
	all := e.original.Operands(&in)
	count := len(all) - min(one(e, 0, 0, 1, 2, 6), max(len(all)-first, 0))
	for _, operand := range all[min(first, count):count] {
		o := one(e, append(operands, result, result)...)
		switch word := &operand.Words[0]; {
		case operand.Kind == spirv.OperandIDRef:
			*word = one(e, o.value, o.value, o.value, o.value, o.value, o.pointer, o.null, e.id(end, is(spirv.OpConstant)))
		case operand.Kind.IsID():
			*word = e.id(end, is(spirv.OpConstant))
		default:
			*word = one(e, 0, e.Uint32N(5))
		}
	}
	in.Operands = in.Operands[:count]
	added := []spirv.Instruction{in, {Op: spirv.OpStore, Operands: []uint32{result.pointer, uint32(in.Result)}}}
	if e.IntN(4) == 0 { // it may have no result, or a void one
		added[0].Type = spirv.ID(e.id(end, is(spirv.OpTypeVoid)))
		added = added[:1]
	}
	e.code = slices.Insert(e.code, end, added...)
}
