package pass

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// MakeReducible gives each cycle that has several entries a single one, which
// goes on to the entry that was meant. No code is copied.
func MakeReducible(f *ir.Func) {
	f.SortBlocks()
	dom := f.Dominators()
	for _, b := range f.Blocks {
		for _, s := range b.Succs {
			if dom.Rank(s) <= dom.Rank(b) && !dom.Dominates(s, b) {
				reduceCycles(f.Blocks)
				f.SortBlocks()
				f.Resolve()
				return
			}
		}
	}
}

func reduceCycles(blocks []*ir.Block) {
	for _, cycle := range components(blocks) {
		inside := setOf(cycle)
		var entries []*ir.Block
		for _, b := range cycle {
			if slices.ContainsFunc(b.Preds, func(p *ir.Block) bool { return !inside[p] }) {
				entries = append(entries, b)
			}
		}
		if len(entries) > 1 {
			dispatch(entries, inside)
		} else {
			cycle = slices.DeleteFunc(cycle, func(b *ir.Block) bool { return b == entries[0] })
		}
		reduceCycles(cycle)
	}
}

func setOf(blocks []*ir.Block) map[*ir.Block]bool {
	set := make(map[*ir.Block]bool, len(blocks))
	for _, b := range blocks {
		set[b] = true
	}
	return set
}

// components returns the strongly connected components that have several
// blocks, by Kosaraju's algorithm.
func components(blocks []*ir.Block) [][]*ir.Block {
	var walk func(b *ir.Block, unseen map[*ir.Block]bool, forwards bool, done []*ir.Block) []*ir.Block
	walk = func(b *ir.Block, unseen map[*ir.Block]bool, forwards bool, done []*ir.Block) []*ir.Block {
		if !unseen[b] {
			return done
		}
		delete(unseen, b)
		next := b.Preds
		if forwards {
			next = b.Succs
		}
		for _, n := range next {
			done = walk(n, unseen, forwards, done)
		}
		return append(done, b)
	}
	var postorder []*ir.Block
	unseen := setOf(blocks)
	for _, b := range blocks {
		postorder = walk(b, unseen, true, postorder)
	}
	var found [][]*ir.Block
	unseen = setOf(blocks)
	for _, b := range slices.Backward(postorder) {
		if component := walk(b, unseen, false, nil); len(component) > 1 {
			found = append(found, component)
		}
	}
	return found
}

// dispatch routes every edge into the entries through one new block. Edges from
// inside the cycle and from outside meet no sooner, or the meeting would be an entry.
func dispatch(entries []*ir.Block, inside map[*ir.Block]bool) {
	b := At(entries[0].Func.NewBlock("dispatch"))
	hub := b.Block
	which := hub.NewPhi(ir.I32)
	var cases []*ir.Value
	for n, entry := range entries {
		cases = append(cases, b.Int(ir.I32, int64(n)))
		gates := [...]*ir.Block{
			MergePreds(entry, "enter", func(p *ir.Block) bool { return !inside[p] }),
			MergePreds(entry, "again", func(p *ir.Block) bool { return inside[p] }),
		}
		joined := make([]*ir.Value, len(entry.Phis()))
		for i, phi := range entry.Phis() {
			joined[i] = hub.NewPhi(phi.Type, slices.Repeat([]*ir.Value{b.Zero(phi.Type)}, len(gates)*len(entries))...)
		}
		for _, gate := range gates {
			for i, x := range analysis.Incoming(entry, gate) {
				joined[i].Args[len(hub.Preds)] = x
			}
			gate.Unterminate()
			At(gate).Br(hub)
			which.Args = append(which.Args, cases[n])
		}
		for i, phi := range entry.Phis() {
			phi.Args = []*ir.Value{joined[i]}
		}
	}
	b.Switch(which, entries[0], cases[1:], entries[1:])
}
