package builtin

import (
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

const (
	pure     ir.Effects = 0
	reads               = ir.Reads | ir.Traps
	anything            = ir.Reads | ir.Writes | ir.Traps
	// A group operation also counts as a write: otherwise LLVM merges two equal
	// ones that different invocations reach.
	collective = anything | ir.Convergent
)

func effectsOf(set Set, code uint32) ir.Effects {
	switch set {
	case Core:
		return coreEffects(spirv.Op(code))
	case GLSL:
		switch op := spirv.GLSLOp(code); op {
		case spirv.GLSLModf, spirv.GLSLFrexp:
			return anything
		case spirv.GLSLInterpolateAtCentroid, spirv.GLSLInterpolateAtSample, spirv.GLSLInterpolateAtOffset:
			return reads | ir.Convergent
		}
		return pure
	case OpenCL:
		return openCLEffects(spirv.OpenCLOp(code))
	case Query:
		return pure
	}
	return anything
}

func openCLEffects(op spirv.OpenCLOp) ir.Effects {
	switch name := op.String(); name {
	case "fract", "frexp", "lgamma_r", "modf", "remquo", "sincos", "printf", "prefetch":
		return anything
	default:
		if strings.HasPrefix(name, "vstore") {
			return anything
		}
		if strings.HasPrefix(name, "vload") {
			return reads
		}
	}
	return pure
}

// coreEffects goes by the grammar's class. What it does not know may do anything.
func coreEffects(op spirv.Op) ir.Effects {
	switch op {
	case spirv.OpSampledImage, spirv.OpImage, spirv.OpConstantSampler, spirv.OpImageSparseTexelsResident,
		spirv.OpGenericPtrMemSemantics, spirv.OpExpectKHR,
		spirv.OpFDot2MixAcc32VALVE, spirv.OpFDot2MixAcc16VALVE, spirv.OpFDot4MixAcc32VALVE:
		return pure
	case spirv.OpImageWrite:
		return anything
	case spirv.OpArrayLength, spirv.OpUntypedArrayLengthKHR, spirv.OpImageTexelPointer:
		return reads
	case spirv.OpImageQueryLod:
		return collective
	}
	name := op.String()
	switch class := op.Class(); {
	case strings.Contains(name, "Cooperative"), strings.Contains(name, "ImplicitLod"):
		return collective
	case class == "Arithmetic", class == "Bit", class == "Relational_and_Logical", class == "Conversion", class == "Composite":
		return pure
	case class == "Image":
		return reads
	case class == "Atomic", class == "Memory":
		return anything
	}
	return collective
}
