package pass

import (
	"slices"

	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// Loop is a natural loop.
type Loop struct {
	Header *ir.Block
	// Preheader and Latch are the header's two predecessors, once the loops are canonical.
	Preheader, Latch *ir.Block
	Parent           *Loop
	Depth            int         // 1 if it has no parent
	Blocks           []*ir.Block // in reverse postorder, with those of inner loops
	HasInner         bool
	// In a preorder of the forest, the loop and those inside it have count numbers from first on.
	first, count int
}

// Loops is the forest of a function's loops.
type Loops struct {
	Dom   *ir.Dominators
	All   []*Loop // each after its parent
	inner []*Loop // by block ID
}

// Of returns the innermost loop that holds b, or nil.
func (ls *Loops) Of(b *ir.Block) *Loop {
	if int(b.ID) >= len(ls.inner) {
		return nil
	}
	return ls.inner[b.ID]
}

// Holds reports whether b is in the loop. A nil loop is the whole function.
func (ls *Loops) Holds(loop *Loop, b *ir.Block) bool {
	inner := ls.Of(b)
	return loop == nil || inner != nil && loop.first <= inner.first && inner.first < loop.first+loop.count
}

// Exits returns the blocks outside the loop that it branches to.
func (ls *Loops) Exits(loop *Loop) []*ir.Block {
	var exits []*ir.Block
	for _, b := range loop.Blocks {
		for _, s := range b.Succs {
			if !ls.Holds(loop, s) {
				exits = append(exits, s)
			}
		}
	}
	return exits
}

// FindLoops sorts f's blocks and finds its natural loops.
func FindLoops(f *ir.Func) *Loops {
	f.SortBlocks()
	ls := &Loops{Dom: f.Dominators(), inner: make([]*Loop, f.NumBlocks())}
	for _, header := range slices.Backward(f.Blocks) {
		loop := &Loop{Header: header}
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
	for _, loop := range ls.All {
		if loop.Depth = 1; loop.Parent != nil {
			loop.Depth, loop.Parent.HasInner = loop.Parent.Depth+1, true
		}
	}
	ls.number()
	for _, b := range f.Blocks {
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
		if loop.count++; loop.Parent == nil {
			loop.first, roots = roots, roots+loop.count
		} else {
			loop.first = loop.Parent.count + 1
			loop.Parent.count += loop.count
		}
	}
	for _, loop := range ls.All {
		if loop.Parent != nil {
			loop.first += loop.Parent.first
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

// CanonicalLoops gives each loop one preheader and one latch, both of which
// jump to the header and nowhere else, and a block of its own on each edge
// that leaves it.
func CanonicalLoops(f *ir.Func) *Loops {
	ls := FindLoops(f)
	if len(ls.All) == 0 {
		return ls
	}
	for _, loop := range ls.All {
		header := loop.Header
		inside := map[*ir.Block]bool{}
		for _, p := range header.Preds {
			inside[p] = ls.Dom.Dominates(header, p)
		}
		simple := len(header.Preds) == 2
		if !simple || len(loop.Latch.Succs) > 1 || ls.Of(loop.Latch) != loop {
			inside[MergePreds(header, "latch", func(p *ir.Block) bool { return inside[p] })] = true
		}
		if !simple || len(loop.Preheader.Succs) > 1 {
			MergePreds(header, "preheader", func(p *ir.Block) bool { return !inside[p] })
		}
	}
	ls = FindLoops(f)
	for _, b := range f.Blocks {
		for i, s := range b.Succs {
			if !ls.Holds(ls.Of(b), s) && len(s.Preds) > 1 {
				b.SplitEdge(i).Name = "exit"
			}
		}
	}
	return FindLoops(f)
}

// CloseLoops makes each value that outlives its loop pass through a phi in the
// blocks that leave it. The loops are canonical, and stay valid.
func CloseLoops(f *ir.Func, ls *Loops) {
	if len(ls.All) == 0 {
		return
	}
	for depth := closeAtOnlyExits(f, ls); depth > 0; depth = closeAtOnlyExits(f, ls) {
		closeLoopsAt(f, ls, depth)
	}
}

// closeAtOnlyExits closes the loops that have one exit, which dominates every use
// outside. It returns the depth of the deepest loop that is still open, or 0.
func closeAtOnlyExits(f *ir.Func, ls *Loops) (open int) {
	exits, closed := map[*Loop][]*ir.Block{}, map[*ir.Value]*ir.Value{}
	var phis []*ir.Value
	closeFor := func(v *ir.Value, user *ir.Block) *ir.Value {
		for v.Block != nil && !ls.Holds(ls.Of(v.Block), user) {
			if closed[v] == nil {
				loop := ls.Of(v.Block)
				if exits[loop] == nil {
					exits[loop] = ls.Exits(loop)
				}
				if len(exits[loop]) != 1 {
					open = max(open, loop.Depth)
					break
				}
				phi := f.NewValue(ir.OpPhi, v.Type, v)
				phi.Block, phi.Name, phi.Pos = exits[loop][0], v.Name, v.Pos
				closed[v], phis = phi, append(phis, phi)
			}
			v = closed[v]
		}
		return v
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for i, arg := range v.Args {
				if v.Op == ir.OpPhi {
					v.Args[i] = closeFor(arg, b.Preds[i])
				} else {
					v.Args[i] = closeFor(arg, b)
				}
			}
		}
	}
	for _, phi := range phis {
		phi.Block.Insert(len(phi.Block.Phis()), phi)
	}
	return open
}

func closeLoopsAt(f *ir.Func, ls *Loops, depth int) {
	variables := map[*ir.Value]*ir.Value{}
	var escaping []*ir.Value
	ReadThrough(f, func(v *ir.Value, user *ir.Block) *ir.Value {
		if v.Block == nil {
			return nil
		}
		loop := ls.Of(v.Block)
		if loop == nil || loop.Depth != depth || ls.Holds(loop, user) {
			return nil
		}
		if variables[v] == nil {
			variables[v] = f.NewValue(ir.OpAlloca, ir.Ptr)
			variables[v].Elem, variables[v].Name = v.Type, v.Name
			escaping = append(escaping, v)
		}
		return variables[v]
	})
	for _, v := range escaping {
		f.Blocks[0].Insert(0, variables[v])
		for _, exit := range ls.Exits(ls.Of(v.Block)) {
			if ls.Dom.Dominates(v.Block, exit) {
				phi := exit.NewPhi(v.Type, v)
				phi.Name, phi.Pos = v.Name, v.Pos
				exit.Insert(len(exit.Phis()), f.NewValue(ir.OpStore, ir.Void, variables[v], phi))
			}
		}
	}
	if len(escaping) > 0 {
		PromoteTemporaries(f)
		DeadCode(f)
	}
}
