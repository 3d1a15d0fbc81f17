package simd

import (
	"math/bits"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
)

// shape says how a value's lanes relate. They fall into runs of equal length,
// and within a run each lane differs from the first by a constant.
//
// One run without offsets is a uniform value, and one with offsets 0, 1, 2...
// is a contiguous index. Several runs are the rows of a two-dimensional
// workgroup. Runs of one lane say nothing: the value is varying.
type shape struct {
	run     int     // lanes in a run; 0 while nothing has reached the value
	offsets []int64 // by lane; nil if all are zero
	// known low bits are the same whenever the value is computed. low has them,
	// for each lane or once for all.
	known int
	low   []uint64
	// risk, unless it is none, says that the offsets hold only if a test at run
	// time shows it. The known bits hold regardless.
	risk risk
}

// risk is how often a shape turns out to be wrong.
type risk uint8

const (
	noRisk risk = iota
	// atEdges is for an integer that wraps, or a coordinate that is clamped.
	atEdges
	// atRowEnds is for an index that is divided into coordinates.
	atRowEnds
	// atSmallSteps is for the bit tricks of butterfly networks.
	atSmallSteps
)

// looksLikeIndex reports whether a value looks like an index, or like a coordinate taken from one.
func (s shape) looksLikeIndex() bool { return s.run > 1 && (s.offsets != nil || s.risk >= atRowEnds) }

// prevailsOver reports whether a choice between two values mostly has the first's offsets: if only it has any, or if it rises while the other falls.
func (s shape) prevailsOver(t shape) bool {
	least, _ := s.extent()
	fall, rise := t.extent()
	return s.offsets != nil && (t.offsets == nil || least >= 0 && rise <= 0 && fall > -exactSlack)
}

func (s shape) isGuarded() bool { return s.risk != noRisk }

// maxRuns bounds the scalar copies of one instruction.
const maxRuns = 8

var varying = shape{run: 1}

func (s shape) offset(lane int) int64 {
	if s.offsets == nil {
		return 0
	}
	return s.offsets[lane]
}

func (s shape) lowBits(lane int) uint64 {
	switch len(s.low) {
	case 0:
		return 0
	case 1:
		return s.low[0]
	}
	return s.low[lane]
}

func (s shape) isFlat() bool { return s.offsets == nil && !s.isGuarded() }

func (s shape) equal(t shape) bool {
	return s.run == t.run && s.known == t.known && s.risk == t.risk && slices.Equal(s.offsets, t.offsets) && slices.Equal(s.low, t.low)
}

// extent returns the least and the greatest offset.
func (s shape) extent() (least, greatest int64) {
	if s.offsets == nil {
		return 0, 0
	}
	return slices.Min(s.offsets), slices.Max(s.offsets)
}

// stepsOver reports whether all offsets are multiples of a power of two above some bits, so that a run's lanes agree in those.
func (s shape) stepsOver(some uint64) bool {
	return !slices.ContainsFunc(s.offsets, func(offset int64) bool { return uint64(offset)&analysis.LowMask(bits.Len64(some)) != 0 })
}

// zeros returns how many low bits are zero in every lane.
func (s shape) zeros() int {
	n := s.known
	for _, low := range s.low {
		n = min(n, bits.TrailingZeros64(low))
	}
	return n
}

// lanes is the width of the vectors, with the operations on shapes that need it.
type lanes int

func (w lanes) uniform() shape { return shape{run: int(w)} }

func (w lanes) isUniform(s shape) bool { return s.run == int(w) && s.isFlat() }

// withOffsets returns the shape whose lanes differ as at says, in integers of a width.
func (w lanes) withOffsets(run, width int, at func(lane int) int64) shape {
	if run == 1 || run*maxRuns < int(w) {
		return varying
	}
	s := shape{run: run}
	for lane := range int(w) {
		if offset := (at(lane) - at(lane-lane%run)) << (64 - width) >> (64 - width); offset != 0 {
			if s.offsets == nil {
				s.offsets = make([]int64, w)
			}
			s.offsets[lane] = offset
		}
	}
	return s
}

// withLow returns s with its known low bits set.
func (w lanes) withLow(s shape, known int, at func(lane int) uint64) shape {
	s.known, s.low = 0, nil
	if known <= 0 || s.run == 1 && w > 1 {
		return s
	}
	first := at(0) & analysis.LowMask(known)
	s.known, s.low = known, []uint64{first}
	for lane := 1; lane < int(w); lane++ {
		if low := at(lane) & analysis.LowMask(known); low != first || len(s.low) > 1 {
			s.low = append(append(s.low, slices.Repeat(s.low[:1], lane-len(s.low))...), low)
		}
	}
	return s
}

// constant returns the shape of a value whose every lane is known.
func (w lanes) constant(width int, at func(lane int) uint64) shape {
	return w.withLow(w.withOffsets(int(w), width, func(lane int) int64 { return int64(at(lane)) }), width, at)
}

// longestRun returns the longest run, up to limit, in which each lane agrees with the first.
func (w lanes) longestRun(limit int, agrees func(first, lane int) bool) int {
	run := limit
	for lane := 0; lane < int(w) && run > 1; lane++ {
		if !agrees(lane-lane%run, lane) {
			run, lane = run/2, -1
		}
	}
	if run*maxRuns < int(w) {
		return 1
	}
	return run
}

// flatRun returns the longest run in which the lanes are equal.
func (w lanes) flatRun(s shape) int {
	switch {
	case s.isGuarded():
		return 1
	case s.offsets == nil:
		return s.run
	}
	return w.longestRun(s.run, func(first, lane int) bool { return s.offsets[first] == s.offsets[lane] })
}

// carryFreeRun returns the longest run in which the lanes differ only in their n low bits, which are known.
func (w lanes) carryFreeRun(s shape, n int) int {
	if s.isGuarded() {
		return 1
	}
	n = min(n, 62)
	return w.longestRun(s.run, func(first, lane int) bool {
		return int64(s.lowBits(first)&analysis.LowMask(n))+s.offset(lane)-s.offset(first) == int64(s.lowBits(lane)&analysis.LowMask(n))
	})
}

// meet returns what holds of a value that is either of two.
func (w lanes) meet(a, b shape) shape {
	switch {
	case a.run == 0:
		return b
	case b.run == 0 || a.equal(b):
		return a
	}
	run := w.longestRun(min(a.run, b.run), func(first, lane int) bool {
		return a.offset(lane)-a.offset(first) == b.offset(lane)-b.offset(first)
	})
	known := min(a.known, b.known)
	for lane := range max(len(a.low), len(b.low)) {
		known = min(known, bits.TrailingZeros64(a.lowBits(lane)^b.lowBits(lane)))
	}
	s := w.withLow(w.withOffsets(run, 64, a.offset), known, a.lowBits)
	if run > 1 {
		s.risk = max(a.risk, b.risk)
	}
	return s
}
