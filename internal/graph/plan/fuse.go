package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
)

type fuser struct {
	*Plan
	refused map[[2]*Step]error
}

// fuse joins producers to their consumers until none can be, and reports on the rest.
func (p *Plan) fuse(ctx context.Context) {
	f := &fuser{p, map[[2]*Step]error{}}
	for again := true; again && ctx.Err() == nil; {
		again = false
		for j := 0; j < len(p.Steps) && ctx.Err() == nil; j++ {
			for i := j - 1; i >= 0 && p.Steps[j].Kernel != nil; i-- {
				if f.feeds(i, j) && f.join(i, j) {
					again, j = true, j-1
					break
				}
			}
		}
	}
	for j, consumer := range p.Steps {
		if consumer.Kernel == nil {
			continue
		}
		for i, producer := range p.Steps[:j] {
			if f.feeds(i, j) {
				p.note("%q and %q stay apart: %v", producer.Name, consumer.Name, f.refused[[2]*Step{producer, consumer}])
			}
		}
		f.explainKept(consumer)
	}
}

// feeds reports whether step j reads a buffer that step i, a kernel, is the last before it to write.
func (f *fuser) feeds(i, j int) bool {
	return f.Steps[i].Kernel != nil && slices.ContainsFunc(f.Steps[j].Uses, func(u kernel.Use) bool {
		writes := func(s *Step) bool { return s.Use(u.Buffer).Writes }
		return u.Reads && writes(f.Steps[i]) && !slices.ContainsFunc(f.Steps[i+1:j], writes)
	})
}

// mustFollow reports whether two steps have to keep their order.
func (s *Step) mustFollow(earlier *Step) bool {
	return s.prints && earlier.prints || len(kernel.Conflicts(earlier.Uses, s.Uses)) > 0
}

// join puts the fused step after those between that do not depend on the producer, and before those that do.
func (f *fuser) join(i, j int) bool {
	producer, consumer := f.Steps[i], f.Steps[j]
	pair := [2]*Step{producer, consumer}
	var free []*Step
	bound := []*Step{producer}
	for _, s := range f.Steps[i+1 : j] {
		if !slices.ContainsFunc(bound, s.mustFollow) {
			free = append(free, s)
			continue
		}
		bound = append(bound, s)
		if consumer.mustFollow(s) {
			f.refused[pair] = fmt.Errorf("%q must run between them", s.Name)
			return false
		}
	}
	if slices.ContainsFunc(producer.Nodes, func(n *Node) bool { return slices.Contains(consumer.Nodes, n) }) {
		f.refused[pair] = errors.New("they were cut apart")
	}
	if f.refused[pair] != nil {
		return false
	}
	k, err := kernel.Fuse(producer.Kernel, consumer.Kernel)
	if err != nil {
		f.refused[pair] = err
		return false
	}
	fused := newStep(producer.Name+"+"+consumer.Name, k, slices.Concat(producer.Nodes, consumer.Nodes)...)
	f.Steps = slices.Concat(f.Steps[:i], free, []*Step{fused}, bound[1:], f.Steps[j+1:])
	var gone strings.Builder
	for _, b := range kernel.Conflicts(producer.Uses, consumer.Uses) {
		if b.IsInternal() && len(users(f.Steps, b)) == 1 && k.Privatise(b) == nil {
			fmt.Fprintf(&gone, "; %q is gone", b.Name)
		}
	}
	fused.Uses = k.Uses()
	f.note("fused %q and %q%s", producer.Name, consumer.Name, gone.String())
	return true
}

// explainKept says why a buffer between fused nodes is still in memory.
func (f *fuser) explainKept(s *Step) {
	for _, u := range s.Uses {
		b, others := u.Buffer, slices.DeleteFunc(users(f.Steps, u.Buffer), func(other *Step) bool { return other == s })
		switch {
		case len(s.Nodes) == 1 || !u.Reads || !u.Writes || !b.IsInternal():
		case len(others) > 0:
			f.note("%q stays in memory: %q uses it too", b.Name, others[0].Name)
		default:
			if err := s.Kernel.Clone().Privatise(b); err != nil {
				f.note("%q stays in memory: it %v", b.Name, err)
			}
		}
	}
}
