package graph

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/graph/source"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/strictjson"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
)

// span is a node's leaves, as far as ordering it needs: those of its first round and those of its last.
type span struct{ first, last []*plan.Node }

func (s span) follow(earlier span) {
	for _, leaf := range s.first {
		leaf.After = append(leaf.After, earlier.last...)
	}
}

// addRounds adds a node once, or once for each round of its repeat.
func (f *flat) addRounds(ctx context.Context, outer *scope, n *Node, at strictjson.Path) (whole span, err error) {
	name := outer.prefix + n.Name
	if field, err := n.check(); err != nil {
		return whole, plan.Errorf(name, at.Key(field), "%w", err)
	}
	s, counters := outer, map[string]datafile.Array{}
	if n.Repeat > 0 {
		s = new(*outer)
		s.values, s.rounds = maps.Clone(outer.values), min(outer.rounds*n.Repeat, maxLaunches)
	}
	for i, ring := range n.Swap {
		if err := s.checkRing(ring, n.Swap[:i]); err != nil {
			return whole, plan.Errorf(name, at.Key("swap").Index(i), "%w", err)
		}
	}
	for _, key := range sortedKeys(n.Counters) {
		counters[key], err = s.counter(key, n.Counters[key], n.Repeat)
		if err != nil {
			return whole, plan.Errorf(name, at.Key("counters").Key(key), "%w", err)
		}
	}
	for round := range max(1, n.Repeat) {
		roundName, before := name, len(f.Nodes)
		if n.Repeat > 0 {
			roundName, s.isRepetition = name+"/"+strconv.Itoa(round+1), outer.isRepetition || round > 0
		}
		for key, values := range counters {
			values.Shape, values.Data = []int{1}, values.Data[round*values.Type.Size():][:values.Type.Size()]
			s.values[key] = plan.Arg{Constants: []datafile.Array{values}}
		}
		if err := f.addNode(ctx, s, n, roundName, at); err != nil {
			return whole, err
		}
		leaves := f.Nodes[before:]
		span{first: leaves}.follow(whole)
		whole.last = leaves
		if round == 0 {
			whole.first = leaves
		}
		s.turn(n.Swap)
	}
	return whole, nil
}

func (s *scope) checkRing(ring []string, earlier [][]string) error {
	if len(ring) < 2 {
		return errors.New("it needs two or more names")
	}
	for i, name := range ring {
		if _, exists := s.values[name]; !exists {
			return fmt.Errorf("there is no buffer %q%s", name, suggest.Hint(name, sortedKeys(s.values)))
		}
		if slices.Contains(ring[:i], name) || slices.ContainsFunc(earlier, func(other []string) bool { return slices.Contains(other, name) }) {
			return fmt.Errorf("%q is swapped twice", name)
		}
	}
	return nil
}

// turn has each name of a ring mean what the next one did.
func (s *scope) turn(rings [][]string) {
	for _, ring := range rings {
		for i := 1; i < len(ring); i++ {
			s.values[ring[i-1]], s.values[ring[i]] = s.values[ring[i]], s.values[ring[i-1]]
		}
	}
}

// counter reads a value for each round. After "...", integers go on by the step between the last two.
func (s *scope) counter(name, text string, rounds int) (datafile.Array, error) {
	if _, taken := s.values[name]; taken {
		return datafile.Array{}, errors.New("a buffer, a port or another counter has this name")
	}
	list, goesOn := strings.CutSuffix(text, ",...")
	a, err := source.Constant(list)
	if err := errors.Join(checkName(name), err); err != nil {
		return a, err
	}
	t, given := a.Type, a.Shape[0]
	switch {
	case !goesOn && given != rounds:
		return a, fmt.Errorf("it has %d values for %d rounds; to go on in equal steps, end it with ,...", given, rounds) //nolint:revive,staticcheck // the dots are a spelling
	case goesOn && (given < 2 || t.IsFloat()):
		return a, errors.New("only two or more integers can go on in equal steps")
	}
	at := func(i int) uint64 { return t.Load(a.Data[i*t.Size():]) }
	for i := given; i < rounds; i++ {
		next := (2*at(i-1) - at(i-2)) & t.Mask()
		before, _ := datafile.Order(t, at(i-1), at(i-2))
		if now, _ := datafile.Order(t, next, at(i-1)); now != before {
			return a, fmt.Errorf("it leaves the range of %v in round %d", t, i+1)
		}
		a.Data = t.Append(a.Data, next)
	}
	return a, nil
}
