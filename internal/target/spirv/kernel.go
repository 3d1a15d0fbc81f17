package spirv

import (
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// kernelMetadata returns what clang attaches to an OpenCL kernel.
func kernelMetadata(m *llvmgen.Module, e *lower.Entry) []llvmgen.NamedNode {
	number := func(n uint32) llvmgen.Node { return llvmgen.Node{Value: m.Const(llvmgen.I32, uint64(n))} }
	var spaces, access, types, qualifiers, names []llvmgen.Node
	for i, arg := range e.Args {
		space := 0
		if arg.Resource != lower.SamplerHandle && arg.ByValue == nil {
			space = e.Func.Params[i].Type.Space
		}
		spaces = append(spaces, number(uint32(space)))
		access = append(access, llvmgen.StringNode(accessName(arg)))
		types = append(types, llvmgen.StringNode(arg.TypeName))
		qualifiers = append(qualifiers, llvmgen.StringNode(qualifierNames(arg)))
		names = append(names, llvmgen.StringNode(arg.Name))
	}
	nodes := []llvmgen.NamedNode{
		{Name: "kernel_arg_addr_space", Node: llvmgen.Tuple(spaces...)},
		{Name: "kernel_arg_access_qual", Node: llvmgen.Tuple(access...)},
		{Name: "kernel_arg_type", Node: llvmgen.Tuple(types...)},
		{Name: "kernel_arg_type_qual", Node: llvmgen.Tuple(qualifiers...)},
		{Name: "kernel_arg_base_type", Node: llvmgen.Tuple(types...)},
	}
	if len(e.Args) > 0 && !slices.ContainsFunc(e.Args, func(arg lower.Arg) bool { return arg.Name == "" }) {
		nodes = append(nodes, llvmgen.NamedNode{Name: "kernel_arg_name", Node: llvmgen.Tuple(names...)})
	}
	attach := func(name string, words []uint32) {
		var items []llvmgen.Node
		for _, word := range words {
			items = append(items, number(word))
		}
		nodes = append(nodes, llvmgen.NamedNode{Name: name, Node: llvmgen.Tuple(items...)})
	}
	if e.LocalSize != [3]uint32{} {
		attach("reqd_work_group_size", e.LocalSize[:])
	}
	if hint, ok := e.Mode(spirv.ExecutionModeLocalSizeHint); ok {
		attach("work_group_size_hint", hint)
	}
	if size, ok := e.Mode(spirv.ExecutionModeSubgroupSize); ok {
		attach("intel_reqd_sub_group_size", size)
	}
	return nodes
}

func accessName(arg lower.Arg) string {
	if arg.Resource != lower.ImageHandle && !strings.HasPrefix(arg.TypeName, "__spirv_Pipe") {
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
	return strings.Join(slices.Compact(names), " ")
}
