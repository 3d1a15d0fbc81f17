package lower

import (
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// controlledLoop is a loop's header, with a mask of loop controls and their operands.
type controlledLoop struct {
	header   *ir.Block
	controls []uint32
}

// loopProperties names the loop controls, in the order of their operands. Those that
// LLVM or llvm-spirv has are spelt as there. One without a name is left out.
var loopProperties = [...]struct {
	control spirv.LoopControl
	name    string
	words   int
}{
	{spirv.LoopControlUnroll, "llvm.loop.unroll.enable", 0},
	{spirv.LoopControlDontUnroll, "llvm.loop.unroll.disable", 0},
	{spirv.LoopControlDependencyInfinite, "llvm.loop.ivdep.enable", 0},
	{spirv.LoopControlDependencyLength, "llvm.loop.ivdep.safelen", 1},
	{spirv.LoopControlMinIterations, "spirv.MinIterations", 1},
	{spirv.LoopControlMaxIterations, "spirv.MaxIterations", 1},
	{spirv.LoopControlIterationMultiple, "spirv.IterationMultiple", 1},
	{spirv.LoopControlPeelCount, "spirv.PeelCount", 1},
	{spirv.LoopControlPartialCount, "llvm.loop.unroll.count", 1},
	{spirv.LoopControlInitiationIntervalINTEL, "llvm.loop.ii.count", 1},
	{spirv.LoopControlMaxConcurrencyINTEL, "llvm.loop.max_concurrency.count", 1},
	{spirv.LoopControlDependencyArrayINTEL, "", 1}, // and as many pairs as that word says
	{spirv.LoopControlPipelineEnableINTEL, "llvm.loop.intel.pipelining.enable", 1},
	{spirv.LoopControlLoopCoalesceINTEL, "llvm.loop.coalesce.count", 1},
	{spirv.LoopControlMaxInterleavingINTEL, "llvm.loop.max_interleaving.count", 1},
	{spirv.LoopControlSpeculatedIterationsINTEL, "llvm.loop.intel.speculated.iterations.count", 1},
	{spirv.LoopControlNoFusionINTEL, "llvm.loop.fusion.disable", 0},
	{spirv.LoopControlLoopCountINTEL, "", 6},
	{spirv.LoopControlMaxReinvocationDelayINTEL, "llvm.loop.intel.max_reinvocation_delay.count", 1},
}

// describeLoops puts each loop's controls on the branches back to its header.
func (l *lowerer) describeLoops() {
	var dom *ir.Dominators
	for _, loop := range l.controlled {
		properties := l.propertiesOf(loop.controls)
		if len(properties) == 0 {
			continue
		}
		if dom == nil || dom.Order[0].Func != loop.header.Func {
			dom = loop.header.Func.Dominators()
		}
		description := &ir.Loop{Properties: properties}
		for _, latch := range loop.header.Preds {
			if dom.Dominates(loop.header, latch) {
				latch.Terminator().Ref = description
			}
		}
	}
}

// propertiesOf takes a mask of loop controls and its operands.
func (l *lowerer) propertiesOf(controls []uint32) (properties []ir.LoopProperty) {
	if len(controls) == 0 {
		return nil
	}
	mask, operands := spirv.LoopControl(controls[0]), controls[1:]
	for _, row := range loopProperties {
		if mask&row.control == 0 {
			continue
		}
		words := row.words
		if row.control == spirv.LoopControlDependencyArrayINTEL && len(operands) > 0 {
			words += 2 * int(operands[0])
		}
		if words > len(operands) { // the grammar does not count those of OpLoopControlINTEL
			break
		}
		property := ir.LoopProperty{Name: row.name}
		if words > 0 {
			property.Value, operands = l.b.Const(ir.I32, uint64(operands[0])), operands[words:]
		}
		property = l.asProducersMean(property, mask)
		if property.Name != "" {
			properties = append(properties, property)
		}
	}
	return properties
}

// asProducersMean reads the controls by which llvm-spirv writes the properties that SPIR-V lacks.
func (l *lowerer) asProducersMean(p ir.LoopProperty, mask spirv.LoopControl) ir.LoopProperty {
	const counted = spirv.LoopControlUnroll | spirv.LoopControlPartialCount
	switch {
	case l.Shader:
	case p.Name == "llvm.loop.unroll.enable" && mask&counted == counted:
		return ir.LoopProperty{}
	case p.Name == "llvm.loop.unroll.count" && mask&counted == counted && p.Value.Is(1):
		return ir.LoopProperty{Name: "llvm.loop.unroll.full"}
	case p.Name == "llvm.loop.coalesce.count" && p.Value.Is(0):
		return ir.LoopProperty{Name: "llvm.loop.coalesce.enable"}
	}
	return p
}
