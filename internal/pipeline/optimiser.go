package pipeline

import (
	"fmt"

	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

// Optimiser says what LLVM's own passes have left to do. Each does all that the one before does.
type Optimiser uint8

// The optimisers.
const (
	NoOptimiser Optimiser = iota
	// TidyWide is short because our passes have done most of the work, and LLVM's vectorisers have nothing to add to wide code.
	TidyWide
	// VectoriseScalar also vectorises within an invocation: its own loops, and its short vectors.
	VectoriseScalar
	// Standard is LLVM's pipeline for the level of optimisation.
	Standard
)

// Passes spells the optimiser as `opt -passes` does.
func (o Optimiser) Passes(level options.Optimization) string {
	const wide = "function(lower-expect,early-cse,simplifycfg,loop-mssa(licm),simplifycfg)"
	return [...]string{
		TidyWide: wide, VectoriseScalar: wide + ",function(loop(loop-rotate),loop-vectorize,slp-vectorizer)",
		Standard: fmt.Sprintf("default<O%d>", options.Level(level)),
	}[o]
}
