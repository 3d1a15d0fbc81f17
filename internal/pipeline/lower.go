package pipeline

import (
	"errors"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/backend/cpu"
	"github.com/spirv2ll/spirv2ll/internal/backend/gpu"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Lower is the first half of Compile, for a caller that changes the IR before Finish.
// Such a caller sees each element of a matrix that is accessed.
func Lower(m *spirv.Module, o *Options) (*lower.Program, error) { return lowerModule(m, o, false) }

func lowerModule(m *spirv.Module, o *Options, allowsWholeMatrices bool) (*lower.Program, error) {
	m, wanted, err := prepare(m, o)
	if err != nil {
		return nil, err
	}
	choices, err := lowerOptions(o)
	if err != nil {
		return nil, err
	}
	choices.WholeMatrices = choices.WholeMatrices && allowsWholeMatrices
	u := &pass.Unit{Options: o}
	err = u.Run(lowering(func() { u.Program, u.Err = lowerChecked(m, choices) }))
	if err == nil && wanted != nil {
		u.Program.Entries = slices.DeleteFunc(u.Program.Entries, func(e *lower.Entry) bool { return !hasEntry(wanted, e) })
	}
	return u.Program, err
}

func lowering(run func()) pass.Pass {
	return pass.Required("lower", "say what one invocation does in our IR", run)
}

func lowerOptions(o *Options) (choices lower.Options, err error) {
	switch o.Target {
	case options.SPIRV:
		choices = lower.Options{
			OpenCLForm: o.Builtins != options.SPIRVNames, BuiltinGlobals: o.BuiltinGlobals, AuxData: o.AuxData, LLVMSymbols: o.LLVMSymbols,
		}
	case options.CPU:
		choices = cpu.LowerOptions(o)
	default:
		v, err := vendor(o)
		if err != nil {
			return choices, err
		}
		choices = gpu.LowerOptions(v)
	}
	if o.Debug {
		choices.Debug = lower.DebugLines
	}
	if o.Debug && o.Target == options.SPIRV || showsVariables(o) {
		choices.Debug = lower.DebugVariables
	}
	return choices, nil
}

// prepare returns the module to lower. If that has entry points that are not wanted, wanted is one with the others.
func prepare(m *spirv.Module, o *Options) (whole, wanted *spirv.Module, err error) {
	if err := m.Check(); err != nil {
		return nil, nil, err
	}
	if err := checkStructorLists(m); err != nil && (o.Target != options.SPIRV || !o.LLVMSymbols) {
		return nil, nil, err
	}
	m, err = m.Specialize(o.Specs, o.OpenSpecs)
	if err != nil || o.Entry == "" {
		return m, nil, err
	}
	one, err := m.Extract(o.Entry)
	if err != nil || o.Target != options.CPU || !sharesVariables(m) {
		return one, nil, err
	}
	return m, one, nil // kernels that are compiled one by one must agree on the block of variables
}

// lowerChecked lowers m. Ill-typed IR at this stage means that the module was ill-typed.
func lowerChecked(m *spirv.Module, choices lower.Options) (*lower.Program, error) {
	p, err := lower.Lower(m, choices)
	if err != nil {
		return nil, err
	}
	if err := p.Module.Verify(); err != nil {
		var fault *ir.VerifyError
		if errors.As(err, &fault) {
			return nil, p.Errorf(spirv.Malformed, fault.Pos, "%s", fault.Cause)
		}
		return nil, m.Errorf(spirv.Malformed, nil, "%v", err)
	}
	return p, nil
}

func hasEntry(m *spirv.Module, e *lower.Entry) bool {
	return slices.ContainsFunc(m.Instructions, func(in spirv.Instruction) bool {
		if in.Op != spirv.OpEntryPoint {
			return false
		}
		name, _ := spirv.DecodeString(in.Operands[2:])
		return name == e.Name && spirv.ExecutionModel(in.Operands[0]) == e.Model
	})
}

// sharesVariables reports whether m may have variables that are set at run time and last from one launch to the next.
func sharesVariables(m *spirv.Module) bool {
	computed := map[uint32]bool{}
	for i := range m.Instructions {
		switch in := &m.Instructions[i]; in.Op {
		case spirv.OpFunction:
			return false
		case spirv.OpSpecConstantOp, spirv.OpConstantSampler:
			computed[uint32(in.Result)] = true
		case spirv.OpConstantComposite, spirv.OpSpecConstantComposite,
			spirv.OpConstantCompositeReplicateEXT, spirv.OpSpecConstantCompositeReplicateEXT:
			if slices.ContainsFunc(in.Operands, func(id uint32) bool { return computed[id] }) {
				computed[uint32(in.Result)] = true
			}
		case spirv.OpVariable, spirv.OpUntypedVariableKHR:
			class, last := spirv.StorageClass(in.Operands[0]), len(in.Operands)-1
			if class == spirv.StorageClassCrossWorkgroup || class == spirv.StorageClassUniformConstant && last > 0 && computed[in.Operands[last]] {
				return true
			}
		}
	}
	return false
}
