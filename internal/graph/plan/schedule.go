package plan

import (
	"math/big"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
)

// stagger keeps buffers of round sizes out of each other's cache sets.
const stagger = 9 * abi.ArenaAlign

// room is memory that buffers have in turn.
type room struct {
	buffers []*kernel.Buffer
	bytes   int64
}

// schedule places the buffers, clears those that need it, and says what each step waits for.
func (p *Plan) schedule() {
	rooms := p.share()
	p.Offsets = map[*kernel.Buffer]int64{}
	for _, r := range rooms {
		for _, b := range r.buffers {
			p.Offsets[b] = p.ScratchBytes
		}
		p.ScratchBytes += (r.bytes+abi.ArenaAlign-1)&^(abi.ArenaAlign-1) + stagger
	}
	p.addClears()
	overlap := func(u, v kernel.Use) bool {
		return u.Buffer != v.Buffer && u.Buffer.IsInternal() && v.Buffer.IsInternal() && p.Offsets[u.Buffer] == p.Offsets[v.Buffer]
	}
	p.link(func(s, earlier *Step) bool {
		return s.mustFollow(earlier) || slices.ContainsFunc(s.Uses, func(u kernel.Use) bool {
			return slices.ContainsFunc(earlier.Uses, func(v kernel.Use) bool { return overlap(u, v) })
		})
	})
}

// link sets each After to the fewest steps that imply a relation, and returns each step's ancestors.
func (p *Plan) link(follows func(s, earlier *Step) bool) []big.Int {
	ancestors := make([]big.Int, len(p.Steps))
	for j, s := range p.Steps {
		s.After = nil
		for i, earlier := range slices.Backward(p.Steps[:j]) {
			if all := &ancestors[j]; all.Bit(i) == 0 && follows(s, earlier) {
				all.SetBit(all.Or(all, &ancestors[i]), i, 1)
				s.After = append(s.After, i)
			}
		}
	}
	return ancestors
}

// share lets a buffer have the memory of one that is sure to be finished with,
// so that no two steps that could run side by side have to wait for each other.
func (p *Plan) share() (rooms []*room) {
	ancestors, holders := p.link((*Step).mustFollow), map[*kernel.Buffer][]int{}
	var buffers []*kernel.Buffer
	for i, s := range p.Steps {
		for _, u := range s.Uses {
			if b := u.Buffer; b.IsInternal() {
				holders[b] = append(holders[b], i)
				if len(holders[b]) == 1 {
					buffers = append(buffers, b)
				}
			}
		}
	}
	for _, b := range buffers {
		i := slices.IndexFunc(rooms, func(r *room) bool {
			return !p.Options.NoOptimize && !slices.ContainsFunc(holders[r.buffers[len(r.buffers)-1]], func(old int) bool {
				return slices.ContainsFunc(holders[b], func(user int) bool { return ancestors[user].Bit(old) == 0 })
			})
		})
		if i < 0 {
			i, rooms = len(rooms), append(rooms, &room{})
		} else {
			p.note("%q reuses the memory of %q", b.Name, rooms[i].buffers[0].Name)
		}
		rooms[i].buffers, rooms[i].bytes = append(rooms[i].buffers, b), max(rooms[i].bytes, b.Bytes)
	}
	return rooms
}

// addClears has each buffer but the inputs start as zeros, unless no one can tell.
func (p *Plan) addClears() {
	var steps []*Step
	seen := map[*kernel.Buffer]bool{}
	clearBuffer := func(b *kernel.Buffer) {
		steps = append(steps, &Step{Name: "clear:" + b.Name, Uses: []kernel.Use{{Buffer: b, Writes: true}}})
	}
	for _, s := range p.Steps {
		k := s.Kernel
		if p.Options.NoOptimize && k != nil {
			k = k.Clone()
			k.Propagate()
		}
		for _, u := range s.Uses {
			if b := u.Buffer; !seen[b] && !b.Input && (k == nil || !k.Overwrites(b)) {
				clearBuffer(b)
			}
			seen[u.Buffer] = true
		}
		steps = append(steps, s)
	}
	for _, b := range p.Ports {
		if !seen[b] && !b.Input {
			clearBuffer(b)
		}
	}
	p.Steps = steps
}
