package plan

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
)

// precedence says which nodes run before which.
type precedence struct {
	steps []*Step
	// before has, for each step, those that it follows directly, and why.
	before map[*Step][]edge
	sorted []*Step
	// ancestors has a bit for each step in sorted.
	ancestors map[*Step]*big.Int
	rank      map[*Step]int
}

type edge struct {
	from    *Step
	through *kernel.Buffer // nil for "after"
}

// order sorts the steps, of one node each. Unless "after" says otherwise, a
// buffer's readers follow its writers, and those that update it follow one that only writes.
func order(g *Graph, steps []*Step) ([]*Step, error) {
	p := &precedence{steps: steps, before: map[*Step][]edge{}}
	stepOf := map[*Node]*Step{}
	for _, s := range steps {
		stepOf[s.Nodes[0]] = s
	}
	for _, s := range steps {
		for _, earlier := range s.Nodes[0].After {
			p.before[s] = append(p.before[s], edge{from: stepOf[earlier]})
		}
	}
	// Each rule yields to what those before it have settled, and to nothing else.
	for _, rule := range [...]func(*kernel.Buffer){p.followOnlyWriter, p.followFirstWriter, p.followAllWriters} {
		if err := p.sort(); err != nil {
			return nil, err
		}
		for _, b := range g.Buffers {
			if !p.isChain(users(p.sorted, b)) {
				rule(b)
			}
		}
	}
	if err := p.sort(); err != nil {
		return nil, err
	}
	for _, b := range g.Buffers {
		if err := p.checkWriters(g, b); err != nil {
			return nil, err
		}
	}
	return p.sorted, nil
}

// split returns the steps that only read a buffer, and those that write it.
func split(steps []*Step, b *kernel.Buffer) (readers, writers []*Step) {
	for _, s := range users(steps, b) {
		if s.Use(b).Writes {
			writers = append(writers, s)
		} else {
			readers = append(readers, s)
		}
	}
	return readers, writers
}

func (p *precedence) precedes(a, b *Step) bool { return p.ancestors[b].Bit(p.rank[a]) == 1 }

// isChain reports whether each of some sorted steps follows the one before, so that no rule has anything to add.
func (p *precedence) isChain(steps []*Step) bool {
	for i := 1; i < len(steps); i++ {
		if !p.precedes(steps[i-1], steps[i]) {
			return false
		}
	}
	return true
}

func (p *precedence) follow(later []*Step, first *Step, b *kernel.Buffer) {
	for _, s := range later {
		if s != first && !p.precedes(s, first) {
			p.before[s] = append(p.before[s], edge{first, b})
		}
	}
}

func (p *precedence) followOnlyWriter(b *kernel.Buffer) {
	if readers, writers := split(p.steps, b); len(writers) == 1 {
		p.follow(readers, writers[0], b)
	}
}

func (p *precedence) followFirstWriter(b *kernel.Buffer) {
	_, writers := split(p.steps, b)
	if fresh := slices.DeleteFunc(slices.Clone(writers), func(s *Step) bool { return s.Use(b).Reads }); len(fresh) == 1 && !b.Input {
		p.follow(writers, fresh[0], b)
	}
}

func (p *precedence) followAllWriters(b *kernel.Buffer) {
	readers, writers := split(p.steps, b)
	for _, writer := range writers {
		p.follow(readers, writer, b)
	}
}

func (p *precedence) checkWriters(g *Graph, b *kernel.Buffer) error {
	readers, writers := split(p.sorted, b)
	switch {
	case b.Input, len(writers) > 0:
	case len(readers) > 0:
		return Errorf(readers[0].Name, readers[0].Nodes[0].pathOf(b), "it reads %q, which is no input, and which no node writes", b.Name)
	case b.Output:
		return Errorf("", g.Paths[b], "no node writes the output %q", b.Name)
	}
	for i := 1; i < len(writers); i++ {
		if s := writers[i]; !p.precedes(writers[i-1], s) {
			return Errorf(s.Name, s.Nodes[0].pathOf(b), `unordered writers: it and %q both write %q; order them with "after"`, writers[i-1].Name, b.Name)
		}
	}
	// A reader that comes before every writer sees only zeros, which no one means.
	for _, s := range readers {
		if !b.Input && p.precedes(s, writers[0]) {
			return Errorf(s.Name, s.Nodes[0].pathOf(b), "a cycle: it reads %q, and must run before %q, which first writes that", b.Name, writers[0].Name)
		}
	}
	return nil
}

// sort keeps the order of the file where it can.
func (p *precedence) sort() error {
	p.sorted, p.ancestors, p.rank = nil, map[*Step]*big.Int{}, map[*Step]int{}
	for _, s := range p.steps {
		if err := p.visit([]edge{{from: s}}); err != nil {
			return err
		}
	}
	return nil
}

// visit sorts the step at the end of a path that goes against the edges.
func (p *precedence) visit(path []edge) error {
	s := path[len(path)-1].from
	if p.ancestors[s] != nil {
		return nil
	}
	if start := slices.IndexFunc(path, func(e edge) bool { return e.from == s }); start < len(path)-1 {
		return cycleError(path[start+1:])
	}
	ancestors := new(big.Int)
	for _, e := range p.before[s] {
		if err := p.visit(append(path, e)); err != nil {
			return err
		}
		ancestors.SetBit(ancestors.Or(ancestors, p.ancestors[e.from]), p.rank[e.from], 1)
	}
	p.ancestors[s], p.rank[s], p.sorted = ancestors, len(p.sorted), append(p.sorted, s)
	return nil
}

func cycleError(cycle []edge) error {
	var reasons []string
	for _, e := range cycle {
		if e.through == nil {
			reasons = append(reasons, fmt.Sprintf("runs after %q", e.from.Name))
		} else {
			reasons = append(reasons, fmt.Sprintf("needs %q from %q", e.through.Name, e.from.Name))
		}
	}
	s := cycle[len(cycle)-1].from
	return Errorf(s.Name, s.Nodes[0].pathOf(cycle[0].through), "a cycle: it %s", strings.Join(reasons, ", which "))
}
