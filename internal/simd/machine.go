package simd

import (
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// Machine is the cost model's table for a family of processors. A wrong table costs only speed.
type Machine struct {
	Name      string
	Bits      int // of a vector register
	Registers int
	// hasMasks says that there are mask registers, and that a masked access costs no more than a plain one.
	hasMasks, hasGathers bool
	// unmaskBudget is the instructions that are worth copying to run without masks.
	unmaskBudget pass.Budget
	// tableBytes is the largest constant that permutations look up faster than a gather.
	tableBytes int64

	// Costs, in the time of an instruction on a full register. A gather's is for each lane.
	scalar, gather, shuffle float64
	// latency is what instructions wait for each other, with no second register's worth to fill the gaps.
	latency float64
	// spill is for an instruction whose operands are on the stack.
	spill float64
}

// The tables.
var (
	AVX512 = Machine{"avx512", 512, 32, true, true, 50, 1024, 0.4, 1.2, 1, 0.6, 0.6}
	AVX2   = Machine{"avx2", 256, 16, false, true, 400, 64, 0.6, 1.8, 1.5, 0.8, 0.8}
	SSE    = Machine{"sse", 128, 16, false, false, 400, 0, 0.7, 2.5, 1, 0.8, 0.8}
	NEON   = Machine{"neon", 128, 32, false, false, 400, 0, 0.7, 2.5, 1, 1.2, 0.8}
)

// Machines has all the tables.
var Machines = []*Machine{&AVX512, &AVX2, &SSE, &NEON}

// Costs that the families share.
const (
	// missCost is for a load that has lost its cache line to another lane's, of which a set holds cacheWays.
	missCost, cacheWays = 10, 8
	// chainCost is the latency of a load that the next one waits for. The lanes of up to two registers share it.
	chainCost = 16
	// mispredictCost is the share of a misprediction that a branch on data has.
	mispredictCost = 6
	// lockedCost is for an atomic exchange, and shufflesPerRecord for a field of long records that lie side by side.
	lockedCost, shufflesPerRecord = 10, 10
	// usualRow is how many lanes are taken to lie in a row, where speculation has them all in one. Most rows are a multiple of rowAlignment.
	usualRow, rowAlignment = 64, 16
	// unevenness is how much longer the longest lane stays in a divergent loop than the mean, for each doubling of the lanes.
	unevenness = 0.2
	// enoughChains keep two multipliers busy, each with a latency of four.
	enoughChains = 8
	// callCost is the scalar instructions of calling a Shared. Its size counts sharedSizeFactor times, for the ways of its accesses.
	callCost, sharedSizeFactor = 20, 3
	// maxWidenedSize bounds the instructions on registers that several registers' worth of lanes may take, for the time to compile them.
	// An access counts accessSize more, for its tests and its fallbacks.
	maxWidenedSize, accessSize = 6000, 8
)

// Lanes returns how many 32-bit values a register holds.
func (m *Machine) Lanes() int { return m.Bits / 32 }

func (m *Machine) registersFor(width int) float64 { return max(1, float64(width)/float64(m.Lanes())) }

// hasMaskedAccess reports whether an instruction loads or stores elements of a size under a mask.
func (m *Machine) hasMaskedAccess(bytes int64) bool { return m.hasMasks || m.hasGathers && bytes >= 4 }
