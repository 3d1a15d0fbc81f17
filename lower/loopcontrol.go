package lower

import (
	"github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// loopProperties names the core loop controls, in the order of their operands. Those
// that LLVM has are spelt as it does.
var loopProperties = [...]struct {
	control    spirv.LoopControl
	name       string
	hasOperand bool
}{
	{spirv.LoopControlUnroll, "llvm.loop.unroll.enable", false},
	{spirv.LoopControlDontUnroll, "llvm.loop.unroll.disable", false},
	{spirv.LoopControlDependencyInfinite, "spirv.DependencyInfinite", false},
	{spirv.LoopControlDependencyLength, "spirv.DependencyLength", true},
	{spirv.LoopControlMinIterations, "spirv.MinIterations", true},
	{spirv.LoopControlMaxIterations, "spirv.MaxIterations", true},
	{spirv.LoopControlIterationMultiple, "spirv.IterationMultiple", true},
	{spirv.LoopControlPeelCount, "spirv.PeelCount", true},
	{spirv.LoopControlPartialCount, "llvm.loop.unroll.count", true},
}

// describeLoops puts each loop's controls on the branches back to its header.
func (l *lowerer) describeLoops() {
	var dom *llvmgen.Dominators
	for _, loop := range l.loops {
		properties := l.propertiesOf(loop.controls)
		if len(properties) == 0 {
			continue
		}
		if dom == nil || dom.Order[0].Func != loop.header.Func {
			dom = loop.header.Func.Dominators()
		}
		description := &llvmgen.Loop{Properties: properties}
		for _, latch := range loop.header.Preds {
			if dom.Dominates(loop.header, latch) {
				latch.Terminator().Ref = description
			}
		}
	}
}

// propertiesOf takes a mask of loop controls and its operands.
func (l *lowerer) propertiesOf(controls []uint32) (properties []llvmgen.LoopProperty) {
	mask, operands := spirv.LoopControl(controls[0]), controls[1:]
	for _, row := range loopProperties {
		if mask&row.control == 0 {
			continue
		}
		property := llvmgen.LoopProperty{Name: row.name}
		if row.hasOperand {
			property.Value, operands = l.b.Const(llvmgen.I32, uint64(operands[0])), operands[1:]
		}
		properties = append(properties, property)
	}
	return properties
}
