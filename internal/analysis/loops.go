package analysis

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Loop is a natural loop: a header, and the blocks that reach an edge back to it
// without passing it. A nil *Loop stands for the whole function.
type Loop struct {
	Header *ir.Block
	// Preheader and Latch are the header's two predecessors, once the loops are canonical.
	Preheader, Latch *ir.Block
	Parent           *Loop
	Depth            int         // 1 if it has no parent
	Blocks           []*ir.Block // in reverse postorder, with those of inner loops
	HasInner         bool

	forest *Loops
	// In a preorder of the forest, the loop and those inside it have count numbers from first on.
	first, count int
}

// Loops is the forest of a function's loops.
type Loops struct {
	Dom   *ir.Dominators
	All   []*Loop // each after its parent
	inner []*Loop // by block ID
}

// LoopOf returns the innermost loop that holds b, or nil.
func (ls *Loops) LoopOf(b *ir.Block) *Loop {
	if int(b.ID) >= len(ls.inner) {
		return nil
	}
	return ls.inner[b.ID]
}

// IsHeader reports whether b is the header of a loop.
func (ls *Loops) IsHeader(b *ir.Block) bool { return ls.LoopOf(b) != nil && ls.LoopOf(b).Header == b }

// Holds reports whether b is in the loop.
func (l *Loop) Holds(b *ir.Block) bool {
	if l == nil {
		return true
	}
	inner := l.forest.LoopOf(b)
	return inner != nil && l.first <= inner.first && inner.first < l.first+l.count
}

// IsInvariant reports whether v is defined outside the loop.
func (l *Loop) IsInvariant(v *ir.Value) bool { return v.Block == nil || !l.Holds(v.Block) }

// Exits returns the blocks outside the loop that it branches to.
func (l *Loop) Exits() (exits []*ir.Block) {
	for _, b := range l.Blocks {
		for _, s := range b.Succs {
			if !l.Holds(s) {
				exits = append(exits, s)
			}
		}
	}
	return exits
}

// FindLoops finds the natural loops of a function whose blocks are all reachable.
func FindLoops(f *ir.Func) *Loops {
	ls := &Loops{Dom: f.Dominators(), inner: make([]*Loop, f.NumBlocks())}
	for _, header := range slices.Backward(ls.Dom.Order) {
		loop := &Loop{Header: header, forest: ls}
		var work []*ir.Block
		for _, p := range header.Preds {
			if ls.Dom.Dominates(header, p) {
				loop.Latch, work = p, append(work, p)
			} else {
				loop.Preheader = p
			}
		}
		if loop.Latch != nil {
			ls.inner[header.ID] = loop
			ls.All = append(ls.All, loop)
			ls.claim(loop, work)
		}
	}
	slices.Reverse(ls.All)
	ls.number()
	for _, b := range ls.Dom.Order {
		for loop := ls.inner[b.ID]; loop != nil; loop = loop.Parent {
			loop.Blocks = append(loop.Blocks, b)
		}
	}
	return ls
}

func (ls *Loops) number() {
	// At first, a loop's number counts from its parent's.
	roots := 0
	for _, loop := range slices.Backward(ls.All) {
		loop.count++
		if loop.Parent == nil {
			loop.first, roots = roots, roots+loop.count
		} else {
			loop.first = loop.Parent.count + 1
			loop.Parent.count += loop.count
		}
	}
	for _, loop := range ls.All {
		loop.Depth = 1
		if loop.Parent != nil {
			loop.first += loop.Parent.first
			loop.Depth, loop.Parent.HasInner = loop.Parent.Depth+1, true
		}
	}
}

// claim walks back from the latches. Inner loops have claimed their blocks already.
func (ls *Loops) claim(loop *Loop, work []*ir.Block) {
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		outer := ls.inner[b.ID]
		for outer != nil && outer.Parent != nil {
			outer = outer.Parent
		}
		switch outer {
		case loop:
		case nil:
			ls.inner[b.ID] = loop
			work = append(work, b.Preds...)
		default:
			outer.Parent = loop
			work = append(work, outer.Header.Preds...)
		}
	}
}
