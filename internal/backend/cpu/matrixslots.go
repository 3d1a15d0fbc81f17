package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/simd"
)

// Matrices share slots as variables share registers. Each phi is first isolated by copies, so that it can have one slot with
// its operands, and copies go away where lifetimes allow (Sreedhar et al., Translating Out of Static Single Assignment Form, 1999).

// lifetime is where a matrix must stay in its slot.
type lifetime struct {
	matrix *ir.Value
	// until has, for each block, the place of the last use there. It is past the end if the matrix is live out.
	until map[*ir.Block]int
	// sharers are those that have the same slot, this one among them.
	sharers *[]*lifetime
}

type slotAssigner struct {
	places    map[*ir.Value]int // in their blocks
	lifetimes map[*ir.Value]*lifetime
}

// assignSlots returns what builds the address of each matrix's slot.
func (k *kernel) assignSlots() map[*ir.Value]func(*ir.Builder) *ir.Value {
	mayYield := k.MayWait()
	copies := isolatePhis(k.F)
	matrices := analysis.Find(k.F.Blocks, func(v *ir.Value) bool { return v.Type.IsVector() })
	s := findLifetimes(k.F, matrices)
	for _, v := range matrices {
		for i := 0; v.Op == ir.OpPhi && i < len(v.Args); i++ {
			s.merge(v, v.Args[i])
		}
	}
	for _, v := range matrices {
		if whole, ok := v.Ref.(builtin.Matrix); ok && whole.Op == builtin.MatrixProduct {
			s.mergeIfFree(v, v.Args[2])
		}
	}
	for _, v := range slices.Backward(copies) {
		if s.mergeIfFree(v, v.Args[0].Args[0]) {
			v.Args = nil // nothing is left to store
		}
	}
	// What lives within a block is no subgroup's for long, so all subgroups use one slot, which stays in the cache.
	var passing []*ir.Value
	for _, v := range matrices {
		if !mayYield && !slices.ContainsFunc(*s.lifetimes[v].sharers, s.outlastsTurn) {
			_ = slices.ContainsFunc(passing, func(earlier *ir.Value) bool { return s.mergeIfFree(v, earlier) })
			passing = append(passing, v)
		}
	}
	slots := map[*ir.Value]func(*ir.Builder) *ir.Value{}
	for _, v := range matrices {
		if slots[v] != nil {
			continue
		}
		slot := k.reserveSlot(v, slices.Contains(passing, v))
		for _, sharer := range *s.lifetimes[v].sharers {
			slots[sharer.matrix] = slot
		}
	}
	return slots
}

func (k *kernel) reserveSlot(matrix *ir.Value, isShared bool) func(*ir.Builder) *ir.Value {
	bytes := int64(matrix.Type.Len*k.grid.lanes) * k.Module.SizeOf(matrix.Type.Elem)
	if !isShared {
		return k.Reserve(matrix.Pos, bytes, simd.CacheLine)
	}
	offset := k.arena.forWorkgroup(bytes, 0)
	return func(b *ir.Builder) *ir.Value { return b.Offset(b.Func.Params[arenaParam], offset) }
}

// isolatePhis gives each phi of matrices a copy after it and one on each edge, and returns the copies.
func isolatePhis(f *ir.Func) (copies []*ir.Value) {
	copyOf := func(b *ir.Builder, matrix *ir.Value) *ir.Value {
		components := make([]*ir.Value, matrix.Type.Len)
		for i := range components {
			components[i] = b.Emit(ir.OpExtractElement, matrix.Type.Elem, matrix, i32(b, i))
		}
		copies = append(copies, b.Builtin(matrixOp{}, matrix.Type, components...))
		return copies[len(copies)-1]
	}
	for _, phi := range analysis.Find(f.Blocks, func(v *ir.Value) bool { return v.Op == ir.OpPhi && v.Type.IsVector() }) {
		block := phi.Block
		isolated := block.NewPhi(phi.Type, phi.Args...)
		for edge, arg := range isolated.Args {
			pass.BeforeEnd(block.Preds[edge], func(b *ir.Builder) { isolated.Args[edge] = copyOf(b, arg) })
		}
		block.Values = slices.DeleteFunc(block.Values, func(v *ir.Value) bool { return v == phi })
		pass.Before(block.Values[len(block.Phis())], func(b *ir.Builder) { phi.ReplaceWith(copyOf(b, isolated)) })
	}
	f.Resolve()
	return copies
}

func findLifetimes(f *ir.Func, matrices []*ir.Value) *slotAssigner {
	s := &slotAssigner{map[*ir.Value]int{}, map[*ir.Value]*lifetime{}}
	for _, v := range matrices {
		l := &lifetime{matrix: v, until: map[*ir.Block]int{}}
		l.sharers, s.lifetimes[v] = &[]*lifetime{l}, l
	}
	for _, block := range f.Blocks {
		for place, v := range block.Values {
			s.places[v] = place
			for i, arg := range v.Args {
				if matrix, _ := source(arg); matrix != nil {
					arg = matrix
				}
				switch l := s.lifetimes[arg]; {
				case l == nil || v.Op == ir.OpExtractElement:
				case v.Op == ir.OpPhi:
					l.extend(block.Preds[i], len(block.Preds[i].Values))
				case isMatrixBuiltin(v) && i < 2:
					l.extend(block, place+1) // a routine reads it after it has begun to write its result
				default:
					l.extend(block, place)
				}
			}
		}
	}
	return s
}

func (l *lifetime) extend(block *ir.Block, place int) {
	last, isLive := l.until[block]
	l.until[block] = max(last, place)
	if !isLive && block != l.matrix.Block {
		for _, pred := range block.Preds {
			l.extend(pred, len(pred.Values))
		}
	}
}

// isOverwrittenBy reports whether l is still needed when another matrix is made.
func (s *slotAssigner) isOverwrittenBy(l, other *lifetime) bool {
	block, place := other.matrix.Block, s.places[other.matrix]
	if other.matrix.Op == ir.OpPhi { // all of a block's are made at once
		place = len(block.Phis()) - 1
	}
	return l.until[block] > place && (l.matrix.Block != block || s.places[l.matrix] <= place)
}

func (s *slotAssigner) outlastsTurn(l *lifetime) bool {
	block := l.matrix.Block
	first, last := s.places[l.matrix], l.until[block]
	return l.matrix.Op == ir.OpPhi || last == len(block.Values) || last > first && slices.ContainsFunc(block.Values[first:last], pass.IsBarrier)
}

func (s *slotAssigner) merge(x, y *ir.Value) {
	kept, joined := s.lifetimes[x].sharers, s.lifetimes[y].sharers
	if kept == joined {
		return
	}
	*kept = append(*kept, *joined...)
	for _, l := range *joined {
		l.sharers = kept
	}
}

// mergeIfFree reports whether the two now have one slot.
func (s *slotAssigner) mergeIfFree(x, y *ir.Value) bool {
	ours, theirs := s.lifetimes[x].sharers, s.lifetimes[y].sharers
	isFree := ours == theirs || x.Type == y.Type && !slices.ContainsFunc(*ours, func(a *lifetime) bool {
		return slices.ContainsFunc(*theirs, func(b *lifetime) bool { return s.isOverwrittenBy(a, b) || s.isOverwrittenBy(b, a) })
	})
	if isFree {
		s.merge(x, y)
	}
	return isFree
}
