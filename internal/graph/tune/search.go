// Package tune searches a graph's approximations, by measuring them, for the
// fastest that stays within a bound on the error.
package tune

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
)

// Choice has the nodes that are not exact.
type Choice map[string]kernel.Approximation

// String is the choice as JSON.
func (c Choice) String() string {
	text, _ := json.Marshal(c) // it holds only numbers
	return string(text)
}

// Candidate is a choice, compiled.
type Candidate interface {
	// Run returns outputs that last until the next run.
	Run(sample int) ([]Output, error)
	Close() error
}

// Problem is what to search.
type Problem struct {
	Bound
	Nodes   []string
	Samples int
	// Compile wraps kernel.ErrNoEffect if a part of the choice changes nothing.
	Compile func(Choice) (Candidate, error)
	// Now, if set, stands in for the clock.
	Now func() time.Time
}

// Tuned returns how many samples the search sees. The rest check its choice.
func Tuned(samples int) int { return samples - max(1, samples/3) }

// Trial is a choice with its measures, on the samples that the search sees.
type Trial struct {
	Choice         Choice
	Speedup, Value float64
}

// Result is the outcome of a search.
type Result struct {
	Best     Trial
	Checked  float64
	Rejected int
	Trials   []Trial
}

// knob is one setting of one option.
type knob func(*kernel.Approximation)

// options lists each option's settings, the mildest first.
func options() [][]knob {
	each := func(set func(a *kernel.Approximation, n int), ns ...int) (knobs []knob) {
		for _, n := range ns {
			knobs = append(knobs, func(a *kernel.Approximation) { set(a, n) })
		}
		return knobs
	}
	return [][]knob{
		{func(a *kernel.Approximation) { a.FastMath = true }},
		{func(a *kernel.Approximation) { a.Half = true }},
		each(func(a *kernel.Approximation, n int) { a.MathDegree = n }, 5, 4, 3, 2),
		each(func(a *kernel.Approximation, n int) { a.Perforate, a.Sample = n, 0 }, 2, 3, 4, 6, 8),
		each(func(a *kernel.Approximation, n int) { a.Perforate, a.Sample = 0, n }, 2, 4),
	}
}

// move is a knob on a node, and what it did alone.
type move struct {
	node string
	knob knob
	*Trial
}

func (m move) applyTo(c Choice) Choice {
	a, next := c[m.node], maps.Clone(c)
	m.knob(&a)
	next[m.node] = a
	return next
}

const (
	// minGain is the least speedup that is told from noise, and is worth an error.
	minGain = 1.02
	// A trial is timed for this long, and each of the fastest few again for longer.
	trialTime, finalTime = 20 * time.Millisecond, 200 * time.Millisecond
	finalists            = 4
	minRuns              = 5
	// Timing takes up to patience times as long, until the two best times of each side are within
	// jitter of each other, and the exact graph's is within drift of its best ever.
	patience, jitter, drift = 8, 1.02, 1.05
)

type search struct {
	*Problem
	exact     Candidate
	reference [][]Output // for each sample
	trials    []*Trial
	tried     map[string]*Trial
	record    float64 // the exact graph's best time
}

// Search tries each setting alone, then combines them greedily in two orders.
// The fastest are timed again, and the first to hold on the samples that were kept back is chosen.
func Search(p *Problem) (*Result, error) {
	s := &search{Problem: p, tried: map[string]*Trial{}, record: math.Inf(1)}
	if p.Now == nil {
		p.Now = time.Now
	}
	var err error
	s.exact, err = p.Compile(Choice{})
	if err != nil {
		return nil, err
	}
	defer s.exact.Close()
	exact, err := s.start()
	if err != nil {
		return nil, err
	}
	moves, err := s.tryAlone()
	if err != nil {
		return nil, err
	}
	gain := func(m move) float64 { return 1 - 1/m.Speedup }
	thrift := func(m move) float64 {
		return gain(m) / (s.loss(m.Value) + s.loss(s.Limit)/100 + math.SmallestNonzeroFloat32)
	}
	for _, merit := range [...]func(move) float64{gain, thrift} {
		slices.SortStableFunc(moves, func(a, b move) int { return cmp.Compare(merit(b), merit(a)) })
		if err := s.combine(exact, moves); err != nil {
			return nil, err
		}
	}
	return s.choose(exact)
}

// start records the exact outputs.
func (s *search) start() (*Trial, error) {
	for sample := range s.Samples {
		outputs, err := s.exact.Run(sample)
		if err != nil {
			return nil, err
		}
		for i := range outputs {
			outputs[i].Data = bytes.Clone(outputs[i].Data)
		}
		s.reference = append(s.reference, outputs)
	}
	value, err := s.worst(s.reference[0], s.reference[0])
	s.trials = []*Trial{{Choice{}, 1, value}}
	return s.trials[0], err
}

func (s *search) tryAlone() (moves []move, err error) {
	for _, node := range s.Nodes {
		for _, knobs := range options() {
			for _, knob := range knobs {
				m := move{node: node, knob: knob}
				m.Trial, err = s.try(m.applyTo(Choice{}))
				if err != nil {
					return nil, err
				}
				if m.Trial == nil || !s.holds(m.Value) {
					break
				}
				moves = append(moves, m)
			}
		}
	}
	return moves, nil
}

func (s *search) combine(best *Trial, moves []move) error {
	for _, m := range moves {
		if m.Speedup <= 1 {
			continue
		}
		t, err := s.try(m.applyTo(best.Choice))
		if err != nil {
			return err
		}
		if t != nil && s.holds(t.Value) && t.Speedup > best.Speedup*minGain {
			best = t
		}
	}
	return nil
}

// try returns nil for a choice that has no effect.
func (s *search) try(choice Choice) (*Trial, error) {
	if t, seen := s.tried[choice.String()]; seen {
		return t, nil
	}
	c, err := s.Compile(choice)
	if errors.Is(err, kernel.ErrNoEffect) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer c.Close()
	t := &Trial{Choice: choice}
	t.Value, err = s.value(c, 0, Tuned(s.Samples))
	if err != nil {
		return nil, err
	}
	t.Speedup, err = s.speedup(c, trialTime)
	s.tried[choice.String()], s.trials = t, append(s.trials, t)
	return t, err
}

func (s *search) value(c Candidate, first, end int) (float64, error) {
	values := make([]float64, end-first)
	for i := range values {
		outputs, err := c.Run(first + i)
		if err == nil {
			values[i], err = s.worst(s.reference[first+i], outputs)
		}
		if err != nil {
			return 0, err
		}
	}
	return s.worstOf(values), nil
}

// speedup runs the exact graph and a candidate by turns on the first sample, and
// returns the ratio of their best times, since other work on the machine only adds to a time.
// While it is plain that there is such work, it goes on for longer.
func (s *search) speedup(c Candidate, span time.Duration) (float64, error) {
	var times [2][]float64 // sorted
	for start := s.Now(); ; {
		for i, candidate := range [...]Candidate{s.exact, c} {
			before := s.Now()
			if _, err := candidate.Run(0); err != nil {
				return 0, err
			}
			taken := float64(max(s.Now().Sub(before), 1))
			at, _ := slices.BinarySearch(times[i], taken)
			times[i] = slices.Insert(times[i], at, taken)
		}
		exact, other, spent := times[0], times[1], s.Now().Sub(start)
		s.record = min(s.record, exact[0])
		if len(exact) < minRuns || spent < span {
			continue
		}
		if exact[0] <= s.record*drift && exact[1] <= exact[0]*jitter && other[1] <= other[0]*jitter || spent >= patience*span {
			return min(exact[0], s.record*drift) / other[0], nil
		}
	}
}

func (s *search) choose(exact *Trial) (*Result, error) {
	fastestFirst := func(a, b *Trial) int { return cmp.Compare(b.Speedup, a.Speedup) }
	ranked := slices.DeleteFunc(slices.Clone(s.trials), func(t *Trial) bool { return !s.holds(t.Value) || t.Speedup < minGain })
	slices.SortStableFunc(ranked, fastestFirst)
	best, result, passed := exact, &Result{Checked: exact.Value}, 0
	for _, t := range ranked {
		checked, err := s.check(t)
		switch {
		case err != nil:
			return nil, err
		case !s.holds(checked) && passed == 0:
			result.Rejected++
		case s.holds(checked):
			passed++
			if t.Speedup >= minGain && t.Speedup > best.Speedup {
				best, result.Checked = t, checked
			}
		}
		if passed == finalists {
			break
		}
	}
	result.Best = *best
	for _, t := range s.trials {
		result.Trials = append(result.Trials, *t)
	}
	return result, nil
}

// check measures a trial on the samples that were held back, and if it holds there, times it again.
func (s *search) check(t *Trial) (float64, error) {
	c, err := s.Compile(t.Choice)
	if err != nil {
		return 0, err
	}
	defer c.Close()
	checked, err := s.value(c, Tuned(s.Samples), s.Samples)
	if err == nil && s.holds(checked) {
		t.Speedup, err = s.speedup(c, finalTime)
	}
	return checked, err
}
