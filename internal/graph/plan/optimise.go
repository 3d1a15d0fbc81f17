package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

func (p *Plan) optimise(ctx context.Context) error {
	halves, err := p.chooseHalves()
	if err != nil {
		return err
	}
	for _, s := range p.Steps {
		if err := p.propagate(s); err != nil {
			return err
		}
	}
	if err := p.cut(); err != nil {
		return err
	}
	if !p.Options.NoOptimize {
		p.dropDeadWork()
	}
	if !p.Options.NoOptimize && !p.Options.NoFusion {
		p.fuse(ctx)
	}
	p.halve(halves)
	return ctx.Err()
}

// propagate checks sizes whether or not it may change the kernel.
func (p *Plan) propagate(s *Step) error {
	k := s.Kernel
	if k == nil {
		return nil
	}
	if p.Options.NoOptimize {
		k = k.Clone()
	}
	k.Propagate()
	if err := k.CheckSizes(); err != nil {
		return s.Errorf("%w", err)
	}
	if !p.Options.NoOptimize {
		for _, b := range k.DropUnused() {
			p.note("dropped the argument %q of %q: it is not used", b.Name, s.Name)
		}
		s.Uses = k.Uses()
	}
	return nil
}

func (p *Plan) cut() error {
	var steps []*Step
	for _, s := range p.Steps {
		if !s.Nodes[0].Cut || s.Kernel == nil {
			steps = append(steps, s)
			continue
		}
		parts, err := s.Kernel.Cut(s.Name)
		if err != nil {
			return Errorf(s.Name, s.Nodes[0].Path.Key("cut"), "it cannot be cut: %w", err)
		}
		for i, part := range parts {
			steps = append(steps, newStep(fmt.Sprintf("%s:%d", s.Name, i+1), part, s.Nodes...))
		}
		p.note("cut %q into %d kernels", s.Name, len(parts))
	}
	p.Steps = steps
	return nil
}

// dropDeadWork goes from the end, so that what only dead work reads is dead too.
func (p *Plan) dropDeadWork() {
	for i, s := range slices.Backward(p.Steps) {
		if s.Kernel == nil {
			continue
		}
		for _, u := range s.Uses {
			isRead := slices.ContainsFunc(p.Steps[i+1:], func(later *Step) bool { return later.Use(u.Buffer).Reads })
			if u.Writes && u.Buffer.IsInternal() && !isRead && s.Kernel.DropStores(u.Buffer) {
				p.note("dropped the output %q of %q: nothing reads it", u.Buffer.Name, s.Name)
			}
		}
		s.Uses = s.Kernel.Uses()
		isNeeded := func(u kernel.Use) bool {
			return u.Writes && (!u.Buffer.IsInternal() || len(users(p.Steps[i+1:], u.Buffer)) > 0)
		}
		if !slices.ContainsFunc(s.Uses, isNeeded) && s.Kernel.OnlyUsesBuffers() {
			p.note("dropped %q: no output depends on it", s.Name)
			p.Steps = slices.Delete(p.Steps, i, i+1)
		}
	}
}

type halfBuffer struct {
	*kernel.Buffer
	writer *Node
}

// chooseHalves lists the buffers that their writers ask to keep in half precision.
func (p *Plan) chooseHalves() (halves []halfBuffer, err error) {
	for _, s := range p.Steps {
		n, before := s.Nodes[0], len(halves)
		if !p.approximation(n).Half || s.Kernel == nil {
			continue
		}
		for _, u := range s.Uses {
			if u.Writes && u.Buffer.IsInternal() && p.holdsFloats(u.Buffer) {
				halves = append(halves, halfBuffer{u.Buffer, n})
			}
		}
		if len(halves) == before {
			return nil, Errorf(n.Name, n.Path.Key("approximate"),
				"%w: half needs an intermediate buffer that the node writes, and that all nodes use only for floats", kernel.ErrNoEffect)
		}
	}
	return halves, nil
}

func (p *Plan) holdsFloats(b *kernel.Buffer) bool {
	return !slices.ContainsFunc(p.Steps, func(s *Step) bool {
		if s.Kernel == nil {
			return s.Use(b).Buffer != nil
		}
		return !s.Kernel.HoldsFloats(b)
	})
}

// halve follows fusion, since a buffer that is gone needs no rounding.
func (p *Plan) halve(chosen []halfBuffer) {
	for _, floats := range chosen {
		if len(users(p.Steps, floats.Buffer)) == 0 || !p.holdsFloats(floats.Buffer) {
			continue
		}
		halves := &kernel.Buffer{Name: floats.Name, Type: datafile.F16, Shape: []int{int(floats.Bytes / 4)}, Bytes: floats.Bytes / 2}
		for _, s := range p.Steps {
			if s.Kernel != nil && slices.Contains(s.Kernel.Buffers, floats.Buffer) {
				s.Kernel.Halve(floats.Buffer, halves)
				s.Uses = s.Kernel.Uses()
			}
		}
		p.Halved[floats.writer] = true
		p.note("%q is kept in half precision", floats.Name)
	}
}
