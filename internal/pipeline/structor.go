package pipeline

import "github.com/spirv2ll/spirv2ll/spirv"

// checkStructorLists refuses a module that lists constructors or destructors only in a copy of LLVM's
// variable, as LLVM's SPIR-V back end does. Nothing would run them. Extracting an entry point drops the evidence.
func checkStructorLists(m *spirv.Module) error {
	lists := map[string]spirv.ExecutionMode{
		"llvm.global_ctors": spirv.ExecutionModeInitializer, "llvm.global_dtors": spirv.ExecutionModeFinalizer,
	}
	declared := map[spirv.ExecutionMode]bool{}
	for i := range m.Instructions {
		switch in := &m.Instructions[i]; {
		case in.Op == spirv.OpFunction:
			return nil
		case in.Op == spirv.OpExecutionMode:
			declared[spirv.ExecutionMode(in.Operands[1])] = true
		case in.Op == spirv.OpDecorate && spirv.Decoration(in.Operands[1]) == spirv.DecorationLinkageAttributes:
			name, _ := spirv.DecodeString(in.Operands[2:])
			if mode, isList := lists[name]; isList && !declared[mode] {
				return m.Errorf(spirv.Unsupported, in, "%s with no %v entry point; llvm-spirv makes one", name, mode)
			}
		}
	}
	return nil
}
