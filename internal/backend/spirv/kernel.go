package spirv

import (
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// describeKernels gives each kernel its calling convention and metadata.
func describeKernels(p *lower.Program, o *options.Options) {
	var recorded recordedTypes
	if !p.Shader && !o.NoRecordedArgTypes {
		recorded = readRecordedTypes(p.Source)
	}
	for _, e := range p.Entries {
		if e.Model == spirv.ExecutionModelKernel {
			e.Func.CallConv = "spir_kernel"
			e.Func.Metadata = slices.Concat(argumentMetadata(p.Module, e, recorded, !o.NoArgNames), modeMetadata(p.Module, e), e.Func.Metadata)
		}
	}
}

// argumentMetadata returns what clang attaches to an OpenCL kernel.
func argumentMetadata(m *ir.Module, e *lower.Entry, recorded recordedTypes, hasNames bool) []ir.NamedNode {
	var spaces []uint32
	var access, types, qualifiers, names []string
	for i, arg := range e.Args {
		space := 0
		if arg.Resource != lower.SamplerHandle && arg.ByValue == nil {
			space = e.Func.Params[i].Type.Space
		}
		spaces, access = append(spaces, uint32(space)), append(access, accessName(arg))
		types, qualifiers = append(types, arg.TypeName), append(qualifiers, qualifierNames(arg))
		names = append(names, arg.Name)
	}
	nodes := []ir.NamedNode{
		{Name: "kernel_arg_addr_space", Node: numberTuple(m, ir.I32, spaces...)},
		{Name: "kernel_arg_access_qual", Node: stringTuple(access)},
		{Name: "kernel_arg_type", Node: stringTuple(recorded.or(types, "kernel_arg_type", e))},
		{Name: "kernel_arg_type_qual", Node: stringTuple(recorded.or(qualifiers, "kernel_arg_type_qual", e))},
		{Name: "kernel_arg_base_type", Node: stringTuple(types)},
	}
	if hasNames {
		nodes = append(nodes, ir.NamedNode{Name: "kernel_arg_name", Node: stringTuple(names)})
	}
	return nodes
}

// attachedModes names the metadata that an execution mode becomes on its kernel.
var attachedModes = map[spirv.ExecutionMode]string{
	spirv.ExecutionModeLocalSize: "reqd_work_group_size", spirv.ExecutionModeLocalSizeId: "reqd_work_group_size",
	spirv.ExecutionModeLocalSizeHint: "work_group_size_hint", spirv.ExecutionModeLocalSizeHintId: "work_group_size_hint",
	spirv.ExecutionModeVecTypeHint: "vec_type_hint", spirv.ExecutionModeSubgroupSize: "intel_reqd_sub_group_size",
}

func modeMetadata(m *ir.Module, e *lower.Entry) (nodes []ir.NamedNode) {
	attach := func(name string, node ir.Node) {
		if name != "" && !slices.ContainsFunc(nodes, func(n ir.NamedNode) bool { return n.Name == name }) {
			nodes = append(nodes, ir.NamedNode{Name: name, Node: node})
		}
	}
	if e.LocalSize != [3]uint32{} {
		attach(attachedModes[spirv.ExecutionModeLocalSize], numberTuple(m, ir.I32, e.LocalSize[:]...))
	}
	for _, mode := range e.Modes {
		if mode.Mode != spirv.ExecutionModeVecTypeHint {
			attach(attachedModes[mode.Mode], numberTuple(m, ir.I32, mode.Operands...))
		} else if t := hintedType(mode.Operands[0]); t != nil {
			attach(attachedModes[mode.Mode], ir.Tuple(ir.Node{Value: m.Undef(t)}, ir.Node{Value: m.Int(ir.I32, 1)}))
		}
	}
	return nodes
}

// hintedType decodes the operand of VecTypeHint, or returns nil.
func hintedType(word uint32) *ir.Type {
	scalars := [...]*ir.Type{ir.I8, ir.I16, ir.I32, ir.I64, ir.F16, ir.F32, ir.F64}
	switch code, count := int(word&0xffff), int(word>>16); {
	case code >= len(scalars):
		return nil
	case count > 1:
		return ir.Vector(scalars[code], count)
	default:
		return scalars[code]
	}
}

func accessName(arg lower.Arg) string {
	if arg.Resource != lower.ImageHandle && arg.TypeName != "pipe" {
		return "none"
	}
	switch arg.Access {
	case spirv.AccessQualifierWriteOnly:
		return "write_only"
	case spirv.AccessQualifierReadWrite:
		return "read_write"
	}
	return "read_only"
}

func qualifierNames(arg lower.Arg) string {
	var names []string
	for _, d := range arg.Decorations {
		switch {
		case d.Kind == spirv.DecorationVolatile:
			names = append(names, "volatile")
		case d.Kind == spirv.DecorationFuncParamAttr && d.Operands[0] == uint32(spirv.FunctionParameterAttributeNoAlias):
			names = append(names, "restrict")
		}
	}
	if arg.TypeName == "pipe" {
		names = append(names, "pipe")
	}
	return strings.Join(slices.Compact(names), " ")
}
